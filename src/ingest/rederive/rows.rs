//! Names the trips that differ between a freshly derived file and an earlier one.

use std::path::Path;

use rusqlite::Connection;

use crate::error::Result;
use crate::ingest::ledger::Origin;
use crate::model::words::{clip, number};
use crate::store::open::{connect, read_only_uri};
use crate::store::rows;

const ROWS_NAMED: usize = 20;

/// Opens `fresh` as `main`, with `earlier` beside it as `sealed`.
pub fn side_by_side(fresh: &Path, earlier: &Path) -> Result<Connection> {
    let connection = connect(fresh)?;
    connection.execute("ATTACH ? AS sealed", [read_only_uri(earlier)?])?;
    Ok(connection)
}

fn only_in(side: &str, columns: &str, table: &str) -> String {
    let other = if side == "main" { "sealed" } else { "main" };
    format!(
        "SELECT '{side}' AS side, * FROM (SELECT {columns} FROM {side}.{table} EXCEPT SELECT {columns} FROM {other}.{table})"
    )
}

pub fn on_one_side(columns: &str, table: &str) -> String {
    ["main", "sealed"]
        .map(|side| only_in(side, columns, table))
        .join(" UNION ALL ")
}

pub fn row_count(connection: &Connection, query: &str) -> Result<u64> {
    Ok(
        connection.query_row(&format!("SELECT count(*) FROM ({query})"), [], |row| {
            row.get(0)
        })?,
    )
}

/// A row as only one of the two files has it.
struct Version {
    is_derived: bool,
    source: u16,
    line: u32,
    trip_id: String,
    values: Vec<String>,
}

/// The flags that a row has in the fresh file alone.
fn new_codes(connection: &Connection, origin: Origin) -> rusqlite::Result<Vec<String>> {
    let [fresh, earlier] = ["main", "sealed"].map(|side| {
        format!("SELECT code FROM {side}.flags CROSS JOIN {side}.trips USING (row_id) WHERE source_id = ?1 AND source_line = ?2")
    });
    let query = format!("{fresh} EXCEPT {earlier}");
    rows(connection, &query, (origin.source, origin.line), |row| {
        row.get(0)
    })
}

/// Paired by source and line, not by `row_id`: removing one row renumbers all those after it.
pub fn differing(connection: &Connection, ignored: &[&str]) -> Result<Vec<String>> {
    let query = "SELECT name FROM pragma_table_info('trips', 'sealed') WHERE NOT pk";
    let mut columns: Vec<String> = rows(connection, query, [], |row| row.get(0))?;
    columns.retain(|column| !ignored.contains(&column.as_str()));
    let quoted: Vec<String> = columns
        .iter()
        .map(|column| format!("quote({column})"))
        .collect();
    let query = format!(
        "SELECT side = 'main', source_id, source_line, coalesce(trip_id, '(no id)'), {} FROM ({})
         ORDER BY source_id, source_line, side",
        quoted.join(", "),
        on_one_side(&columns.join(", "), "trips")
    );
    let versions = rows(connection, &query, [], |row| {
        let values = (0..columns.len())
            .map(|column| row.get(4 + column))
            .collect::<Result<_, _>>()?;
        Ok(Version {
            is_derived: row.get(0)?,
            source: row.get(1)?,
            line: row.get(2)?,
            trip_id: row.get(3)?,
            values,
        })
    })?;
    let describe = |versions: &[Version]| {
        let Version {
            is_derived,
            source,
            line,
            trip_id,
            values: derived,
        } = &versions[0];
        let what = match versions.get(1) {
            Some(Version { values: sealed, .. }) if *is_derived => {
                let changed =
                    (0..columns.len()).filter(|&column| derived[column] != sealed[column]);
                let each = changed.map(|at| {
                    format!(
                        "{} is {}, but the source gives {}",
                        columns[at],
                        clip(&sealed[at]),
                        clip(&derived[at])
                    )
                });
                each.collect::<Vec<_>>().join("; ")
            }
            None if *is_derived => "is in the source but not in the file".into(),
            _ => "is in the file but not in the source".into(),
        };
        let origin = Origin {
            source: *source,
            line: *line,
        };
        let codes = new_codes(connection, origin).unwrap_or_default();
        let named = (!codes.is_empty()).then(|| format!(" ({})", codes.join(", ")));
        format!(
            "Trip {} (source {source}, line {line}): {what}{}.",
            clip(trip_id),
            named.unwrap_or_default()
        )
    };
    let mut differing = versions.chunk_by(|a, b| (a.source, a.line) == (b.source, b.line));
    let mut found: Vec<String> = differing.by_ref().take(ROWS_NAMED).map(describe).collect();
    let rest = differing.count() as u64;
    found.extend((rest > 0).then(|| format!("{} more trips differ.", number(rest))));
    Ok(found)
}
