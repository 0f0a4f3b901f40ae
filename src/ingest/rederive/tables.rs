//! Compares a freshly derived file with the sealed one, table by table.
//!
//! The seal check has shown that the sealed file's tables are those of its format. Where that is an older one, whatever
//! the fresh file has in addition is no difference.

use std::path::Path;

use rusqlite::Connection;
use sha2::{Digest, Sha256};

use super::rows::{edited, on_one_side, only_in, row_count, side_by_side};
use crate::error::Result;
use crate::model::words::{clip, count, hex, list};
use crate::store::open::Sealed;
use crate::store::seal::Table;
use crate::store::{identifier, rows};

/// The SHA-256 of the table `rules` as rules 1 wrote it: on each line, a row's three values.
const FIRST_RULES_TEXT: &str = "37b8142193368990db0e5a3b62f0125ded4ca44e27abcd5c46b8d30d77f69962";

/// What the checks of a feed found in it. Today's checks look for more than those of rules 1.
const FEED_ACCOUNTS: [&str; 2] = ["gtfs_files", "gtfs_faults"];

#[derive(Default)]
pub struct Comparison {
    pub differences: Vec<String>,
    pub notes: Vec<String>,
}

pub fn compare(fresh: &Path, sealed: &Sealed) -> Result<Comparison> {
    let connection = side_by_side(fresh, &sealed.path)?;
    let is_first_format =
        sealed.meta.count("format_version") == 1 && sealed.meta.count("rules_version") == 1;
    let mut found = Comparison::default();
    for table in Table::all(&sealed.connect()?)? {
        let name = table.name.as_str();
        let columns = table.columns.join(", ");
        let differing = match name {
            "trips" => {
                found.differences.extend(edited(&connection)?);
                continue;
            }
            "meta" => {
                found
                    .differences
                    .extend(meta(&connection, is_first_format)?);
                continue;
            }
            "rules" if is_first_format => {
                found.differences.extend(first_rules(&connection)?);
                continue;
            }
            "refinery_schema_history" if is_first_format => only_in("sealed", &columns, name),
            "sources" if is_first_format => on_one_side(
                &columns.replace("\"rows_read\"", "iif(kind = 'gtfs', 0, rows_read)"),
                name,
            ),
            _ => on_one_side(&columns, &identifier(name)),
        };
        match row_count(&connection, &differing)? {
            0 => {}
            _ if is_first_format && FEED_ACCOUNTS.contains(&name) => {
                found.notes.push(format!("{name} is not what today's checks of the timetable give, and was taken on trust."));
            }
            rows => found.differences.push(format!(
                "{name} differs: {} on one side only.",
                count(rows, "row")
            )),
        }
    }
    Ok(found)
}

fn meta(connection: &Connection, is_first_format: bool) -> Result<Option<String>> {
    let query = match is_first_format {
        false => format!("SELECT DISTINCT key FROM ({}) WHERE key <> 'seal' ORDER BY key", on_one_side("key, value", "meta")),
        // Each capability that the file states must hold, and there may be new ones. Fares v2 was not read then.
        true => "SELECT key FROM sealed.meta AS old LEFT JOIN main.meta AS new USING (key)
                 WHERE CASE key
                     WHEN 'capabilities' THEN json_patch(new.value, json_remove(old.value, '$.fares')) IS NOT json(new.value)
                     ELSE old.value IS NOT new.value END
                   AND key NOT IN ('seal', 'format_version', 'rules_version', 'feed_warnings', 'feed_rows_read',
                                   'feed_rows_excluded')
                 ORDER BY key".into(),
    };
    let keys: Vec<String> = rows(connection, &query, [], |row| row.get(0))?;
    Ok((!keys.is_empty()).then(|| {
        format!(
            "meta differs in {}.",
            list(keys.iter().map(|key| clip(key)), 20)
        )
    }))
}

fn first_rules(connection: &Connection) -> Result<Option<String>> {
    let query =
        "SELECT code || severity || explanation || char(10) FROM sealed.rules ORDER BY code";
    let lines: Vec<String> = rows(connection, query, [], |row| row.get(0))?;
    Ok((hex(&Sha256::digest(lines.concat())) != FIRST_RULES_TEXT)
        .then(|| "rules is not what rules 1 wrote.".into()))
}
