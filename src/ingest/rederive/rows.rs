//! Names the trips that differ between a freshly derived file and an earlier one.

use std::path::Path;

use rusqlite::Connection;

use crate::error::Result;
use crate::ingest::ledger::Origin;
use crate::model::words::{clip, count, number};
use crate::store::open::{connect, read_only_uri};
use crate::store::rows;

const ROWS_NAMED: usize = 20;

/// Opens `fresh` as `main`, with `earlier` beside it as `sealed`.
pub fn side_by_side(fresh: &Path, earlier: &Path) -> Result<Connection> {
    let connection = connect(fresh)?;
    connection.execute("ATTACH ? AS sealed", [read_only_uri(earlier)?])?;
    Ok(connection)
}

pub fn only_in(side: &str, columns: &str, table: &str) -> String {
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

/// What is said of a row that has changed, that only the fresh file has, and that only the earlier one has.
struct Wording {
    gives: &'static str,
    new: &'static str,
    gone: &'static str,
}

pub fn edited(connection: &Connection) -> Result<Vec<String>> {
    let wording = Wording {
        gives: "the source gives",
        new: "is in the source but not in the file",
        gone: "is in the file but not in the source",
    };
    differing(connection, &[], &wording, &|_| String::new())
}

/// `cause` names what was corrected, for a source's id.
pub fn corrected(
    fresh: &Path,
    earlier: &Path,
    cause: &dyn Fn(u16) -> String,
) -> Result<Vec<String>> {
    let connection = side_by_side(fresh, earlier)?;
    let wording = Wording {
        gives: "would be",
        new: "would start on this line",
        gone: "would start on another line",
    };
    let ending = |origin: Origin| {
        let codes = new_codes(&connection, origin).unwrap_or_default();
        let named = (!codes.is_empty()).then(|| format!(" ({})", codes.join(", ")));
        format!(", by {}{}", cause(origin.source), named.unwrap_or_default())
    };
    // Those two are numbered through the file, so one change moves many.
    let ignored = ["conflict_group", "exception_set"];
    let mut found = differing(&connection, &ignored, &wording, &ending)?;
    let matches = row_count(
        &connection,
        &only_in("main", "row_id, run_no, retimed", "gtfs_matches"),
    )?;
    if found.is_empty() && matches > 0 {
        found.push(format!(
            "{} would be matched to the timetable differently, by {}.",
            count(matches, "trip"),
            cause(1)
        ));
    }
    Ok(found)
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
fn differing(
    connection: &Connection,
    ignored: &[&str],
    wording: &Wording,
    ending: &dyn Fn(Origin) -> String,
) -> Result<Vec<String>> {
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
                        "{} is {}, but {} {}",
                        columns[at],
                        clip(&sealed[at]),
                        wording.gives,
                        clip(&derived[at])
                    )
                });
                each.collect::<Vec<_>>().join("; ")
            }
            None if *is_derived => wording.new.into(),
            _ => wording.gone.into(),
        };
        format!(
            "Trip {} (source {source}, line {line}): {what}{}.",
            clip(trip_id),
            ending(Origin {
                source: *source,
                line: *line
            })
        )
    };
    let mut differing = versions.chunk_by(|a, b| (a.source, a.line) == (b.source, b.line));
    let mut found: Vec<String> = differing.by_ref().take(ROWS_NAMED).map(describe).collect();
    let rest = differing.count() as u64;
    found.extend((rest > 0).then(|| format!("{} more trips differ.", number(rest))));
    Ok(found)
}
