//! The contract tables are what the contracts' sealed text gives.

use rusqlite::Connection;

use super::mismatch::{Mismatch, Proved, require};
use crate::model::capability::CONTRACT;
use crate::store::contract::File;
use crate::store::contract::tables::{TABLES, select};
use crate::store::meta::Meta;
use crate::store::source::Source;

/// It reads the look-ups of routes, vehicles and kept values, so those must have been proved.
pub fn check(connection: &Connection, meta: &Meta) -> Proved {
    let terms = Source::read_all(connection)
        .and_then(|sources| {
            File {
                connection,
                meta,
                sources: &sources,
            }
            .sealed_terms()
        })
        .map_err(|error| {
            Mismatch::new(
                "contracts",
                format!("the text is not one that ingest would take: {error}"),
            )
        })?;
    require!(
        terms.is_some() == meta.capabilities().has(CONTRACT),
        "meta",
        "capabilities does not have contract as contracts gives it"
    );
    let json = terms.map(|terms| terms.as_json());
    for table in TABLES {
        // An older format lacks some, as its definitions show.
        if !connection.table_exists(None, table)? {
            continue;
        }
        let given = select(connection, table)?;
        let query = format!(
            "SELECT EXISTS (SELECT * FROM {table} EXCEPT {given}) OR EXISTS ({given} EXCEPT SELECT * FROM {table})"
        );
        let differs: bool = connection.query_row(&query, [&json], |row| row.get(0))?;
        require!(
            !differs,
            table,
            "the rows are not what the text in contracts gives"
        );
    }
    Ok(())
}
