//! The seal: SHA-256 over the text that `sql/seal.sql` describes and prints.

use std::path::Path;

use rayon::prelude::*;
use rusqlite::Connection;
use sha2::{Digest, Sha256};

use super::pages::read::{Leaf, PageReader};
use super::seal_text::SealText;
use super::{identifier, rows};
use crate::error::{Error, Result};
use crate::model::words::hex;

/// Pages turned to text by one task, and tasks at a time: enough to keep the cores busy in little memory.
const LEAVES_PER_TASK: usize = 16;
const TASKS: usize = 12;

/// `connection` must be open on `path`.
pub fn compute(path: &Path, connection: &Connection) -> Result<String> {
    let mut hasher = Sha256::new();
    hasher.update("tripseal seal 1\n");
    let schema =
        "SELECT 'schema,' || hex(type) || ',' || hex(name) || ',' || hex(tbl_name) || ',' || hex(sql)
                  FROM sqlite_schema ORDER BY name, type";
    for line in rows(connection, schema, [], |row| row.get::<_, String>(0))? {
        hasher.update(line + "\n");
    }

    let pages = PageReader::open(path).map_err(damage)?;
    for table in Table::all(connection)? {
        hasher.update(format!(
            "table,{}\n",
            hex(table.name.as_bytes()).to_uppercase()
        ));
        if table.keyed_by_rowid {
            hash_pages(&mut hasher, &pages, &table).map_err(damage)?;
        } else {
            hash_rows(&mut hasher, connection, &table)?;
        }
    }
    Ok(hex(&hasher.finalize()))
}

fn damage(error: std::io::Error) -> Error {
    Error::Failed(error.to_string())
}

pub struct Table {
    pub name: String,
    /// Quoted, without generated columns.
    pub columns: Vec<String>,
    key: Vec<String>,
    root_page: u32,
    keyed_by_rowid: bool,
}

impl Table {
    pub fn all(connection: &Connection) -> Result<Vec<Self>> {
        let query = "SELECT s.name, s.rootpage, l.wr
                     FROM sqlite_schema AS s JOIN pragma_table_list AS l ON l.name = s.name AND l.schema = 'main'
                     WHERE s.type = 'table' ORDER BY s.name";
        let tables: Vec<(String, u32, bool)> = rows(connection, query, [], |row| row.try_into())?;
        let mut described = Vec::new();
        for (name, root_page, without_rowid) in tables {
            let query = "SELECT name, type, pk FROM pragma_table_info(?, 'main') ORDER BY cid";
            let columns: Vec<(String, String, u32)> =
                rows(connection, query, [&name], |row| row.try_into())?;
            let mut key: Vec<_> = columns.iter().filter(|column| column.2 > 0).collect();
            key.sort_by_key(|column| column.2);
            let first_is_key = key.len() == 1 && columns[0].2 == 1 && columns[0].1 == "INTEGER";
            described.push(Self {
                key: key.iter().map(|column| identifier(&column.0)).collect(),
                columns: columns.iter().map(|column| identifier(&column.0)).collect(),
                keyed_by_rowid: first_is_key && !without_rowid,
                name,
                root_page,
            });
        }
        Ok(described)
    }
}

/// Through SQLite. A WITHOUT ROWID table keeps real rows in its inner pages, so a scan sees all that a look-up can.
fn hash_rows(hasher: &mut Sha256, connection: &Connection, table: &Table) -> Result<()> {
    let filter = if table.name == "meta" {
        "WHERE key IS NOT 'seal'"
    } else {
        ""
    };
    let key = if table.key.is_empty() {
        "rowid".to_owned()
    } else {
        table.key.join(", ")
    };
    let (columns, name) = (table.columns.join(", "), identifier(&table.name));
    let mut statement = connection.prepare(&format!(
        "SELECT {columns} FROM {name} {filter} ORDER BY {key}"
    ))?;
    let mut rows = statement.query([])?;
    let mut line = SealText::default();
    while let Some(row) = rows.next()? {
        let values = || (0..table.columns.len()).filter_map(|column| row.get_ref(column).ok());
        let size = values()
            .map(|value| value.as_bytes().map_or(0, <[u8]>::len))
            .sum();
        line.clear();
        line.push_row(size, table.columns.len(), values())
            .ok_or_else(|| Error::Failed(format!("a row of {} is incomplete", table.name)))?;
        hasher.update(line.as_bytes());
    }
    Ok(())
}

/// From the pages themselves: several times faster, and it checks the inner keys that look-ups
/// follow and scans never see. One batch is hashed while the next is turned to text.
fn hash_pages(hasher: &mut Sha256, pages: &PageReader, table: &Table) -> std::io::Result<()> {
    let columns = table.columns.len();
    let to_text = |(text, leaves): (&mut SealText, &[Leaf])| {
        pages.visit(leaves, |values| {
            text.push_row(values.size(), columns, values)
        })
    };
    let (mut ready, mut next) = (
        vec![SealText::default(); TASKS],
        vec![SealText::default(); TASKS],
    );
    for batch in pages
        .leaves(table.root_page)?
        .chunks(LEAVES_PER_TASK * TASKS)
    {
        next.iter_mut().for_each(SealText::clear);
        let ((), read) = rayon::join(
            || ready.iter().for_each(|text| hasher.update(text.as_bytes())),
            || {
                next.par_iter_mut()
                    .zip(batch.par_chunks(LEAVES_PER_TASK))
                    .try_for_each(to_text)
            },
        );
        read?;
        std::mem::swap(&mut ready, &mut next);
    }
    ready.iter().for_each(|text| hasher.update(text.as_bytes()));
    Ok(())
}
