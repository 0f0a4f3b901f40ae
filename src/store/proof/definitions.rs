//! The tables and views are the ones that the migrations of the file's format make, and there is nothing else.

use rusqlite::Connection;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::mismatch::{Mismatch, Proved, mismatch, require};
use crate::model::words::{clip, hex};
use crate::store::formats::earlier_release;
use crate::store::row;
use crate::store::{rows, schema};

/// refinery's list of migrations, which no answer reads.
const HISTORY: &str = "refinery_schema_history";

/// Of today's definitions. A file that has it is spared running the migrations, which takes a fifth of a small file's check.
const DIGEST: &str = "0a343330efd8064a65ead942249787badc7b19c0569bda9f2fe1b765e57e3482";

#[derive(PartialEq, Deserialize, Serialize)]
struct Definition {
    name: String,
    #[serde(rename = "type")]
    kind: String,
    #[serde(rename = "tbl_name")]
    table: String,
    sql: Option<String>,
}

pub fn check(connection: &Connection, format: u64) -> Proved {
    require!(format > 0, "meta", "format_version is not a format");
    let last = earlier_release(format).map(|release| release.last_migration);
    let stated = definitions(connection).map_err(|error| error.within("sqlite_schema"))?;
    if last.is_none() && digest(&stated) == DIGEST {
        return Ok(());
    }
    let mut expected = definitions(&schema::in_memory(last)?)?;
    expected.retain(|known| known.name != HISTORY);
    for found in stated {
        if found.name == HISTORY && found.kind == "table" {
            continue;
        }
        let Some(place) = expected.iter().position(|known| known.name == found.name) else {
            return Err(not_made_by_ingest(&found));
        };
        require!(
            expected.remove(place) == found,
            &found.name,
            "the definition is not the one that ingest writes"
        );
    }
    if let Some(missing) = expected.first() {
        mismatch!(
            "sqlite_schema",
            "the {} {} is missing",
            missing.kind,
            missing.name
        );
    }
    require_stored(connection, HISTORY)
        .map_err(|_| Mismatch::new(HISTORY, "the definition is not the one that ingest writes"))
}

/// Fails unless `name` is a table that only stores values: not a view, not virtual, and with no generated column.
pub fn require_stored(connection: &Connection, name: &str) -> rusqlite::Result<()> {
    let query = "SELECT 1 FROM sqlite_schema
                 WHERE name = ?1 AND type = 'table' AND sql LIKE 'CREATE TABLE %'
                   AND NOT EXISTS (SELECT 1 FROM pragma_table_xinfo(?1, 'main') WHERE hidden)";
    connection.query_row(query, [name], |_| Ok(()))
}

fn not_made_by_ingest(found: &Definition) -> Box<Mismatch> {
    let what = format!(
        "the {} {} is not one that ingest makes",
        clip(&found.kind),
        clip(&found.name)
    );
    Mismatch::new(&found.table, what)
}

fn definitions(connection: &Connection) -> Proved<Vec<Definition>> {
    let query = "SELECT name, type, tbl_name, sql FROM sqlite_schema ORDER BY name";
    Ok(rows(connection, query, [], row::read)?)
}

fn digest(definitions: &[Definition]) -> String {
    hex(&Sha256::digest(
        serde_json::to_vec(definitions).unwrap_or_default(),
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_digest_is_that_of_the_migrations() {
        let made = definitions(&schema::in_memory(None).unwrap()).ok().unwrap();
        assert_eq!(digest(&made), DIGEST);
    }
}
