//! The `aliases` table.

use rusqlite::Connection;

use super::{insert, rows};
use crate::error::{Error, Result};
use crate::model::aliases::{Alias, Aliases};

pub fn read(connection: &Connection) -> Result<Aliases> {
    if !connection.table_exists(None, "aliases")? {
        return Ok(Aliases::strict());
    }
    let query = "SELECT * FROM aliases ORDER BY source_id, source_line";
    let lines = rows(connection, query, [], |row| {
        Ok(Alias {
            source: row.get("source_id")?,
            line: row.get("source_line")?,
            column: row.get("column_name")?,
            alias: row.get("alias")?,
            name: row.get("name")?,
        })
    })?;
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
