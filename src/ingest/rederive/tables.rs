//! Compares a freshly derived file with the sealed one, table by table.

use std::path::Path;

use rusqlite::Connection;

use super::rows::{differing, on_one_side, row_count, side_by_side};
use crate::error::Result;
use crate::model::words::{clip, count, list};
use crate::store::open::Sealed;
use crate::store::seal::Table;
use crate::store::{identifier, rows};

/// They tell how a release read the sources, or follow from other tables by a proof. So between two releases they may
/// differ where every row is the same. A name that ends in `_` stands for all that start with it.
const OF_A_RELEASE: [&str; 12] = [
    "meta",
    "sources",
    "refinery_schema_history",
    "rules",
    "flags",
    "skipped_lines",
    "trip_packs",
    "kept_",
    "contract_",
    "gtfs_files",
    "gtfs_faults",
    "archive_items",
];

/// `is_earlier` where another release sealed the file, or judged some of its rows.
pub fn compare(fresh: &Path, sealed: &Sealed, is_earlier: bool) -> Result<Vec<String>> {
    let connection = side_by_side(fresh, &sealed.path)?;
    let is_of_a_release = |name: &str| {
        let is_it =
            |known: &&str| name == *known || known.ends_with('_') && name.starts_with(known);
        OF_A_RELEASE.iter().any(is_it)
    };
    let mut found = Vec::new();
    let mut differs = |name: &str, query: &str| -> Result<()> {
        let rows = row_count(&connection, query)?;
        found.extend(
            (rows > 0).then(|| format!("{name} differs: {} on one side only.", count(rows, "row"))),
        );
        Ok(())
    };
    for table in Table::all(&sealed.connect()?)? {
        match table.name.as_str() {
            "kept_trips" if is_earlier => {
                // A later release may keep more columns.
                let values = "trip_values WHERE name IN (SELECT name FROM sealed.kept_columns)";
                differs("trip_values", &on_one_side("row_id, name, value", values))?
            }
            "trips" | "meta" => {}
            name if is_earlier && is_of_a_release(name) => {}
            name => differs(
                name,
                &on_one_side(&table.columns.join(", "), &identifier(name)),
            )?,
        }
    }
    // Those two are numbered through the file, so one change moves many.
    let numbered = ["conflict_group", "exception_set"];
    let mut trips = differing(&connection, if is_earlier { &numbered } else { &[] })?;
    trips.append(&mut found);
    if !is_earlier {
        trips.extend(meta(&connection)?);
    }
    Ok(trips)
}

fn meta(connection: &Connection) -> Result<Option<String>> {
    let query = format!(
        "SELECT DISTINCT key FROM ({}) WHERE key <> 'seal' ORDER BY key",
        on_one_side("key, value", "meta")
    );
    let keys: Vec<String> = rows(connection, &query, [], |row| row.get(0))?;
    let named = list(keys.iter().map(|key| clip(key)), 20);
    Ok((!keys.is_empty()).then(|| format!("meta differs in {named}.")))
}
