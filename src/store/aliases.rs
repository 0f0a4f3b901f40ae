//! The `aliases` table.

use rusqlite::Connection;

use super::{insert, rows};
use crate::error::{Error, Result};
use crate::model::aliases::Aliases;
use crate::store::row;

pub fn read(connection: &Connection) -> Result<Aliases> {
    if !connection.table_exists(None, "aliases")? {
        return Ok(Aliases::strict());
    }
    let query =
        "SELECT source_id AS source, source_line AS line, column_name AS \"column\", alias, name
                 FROM aliases ORDER BY source_id, source_line";
    let lines = rows(connection, query, [], row::read)?;
    Aliases::new(lines).map_err(|lines| {
        let [a, b] = lines.map(|line| line.line);
        Error::Failed(format!("lines {a} and {b} give one thing two names"))
    })
}

pub fn write(aliases: &Aliases, connection: &Connection) -> Result<()> {
    let lines = (aliases.all.iter()).map(|line| {
        (
            line.source,
            line.line,
            &line.column,
            &line.alias,
            &line.name,
        )
    });
    insert(connection, "aliases", lines)
}
