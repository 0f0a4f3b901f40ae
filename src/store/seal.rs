//! The seal: SHA-256 over the text that `sql/seal.sql` describes and prints.

use std::path::Path;

use rayon::prelude::*;
use rusqlite::Connection;
use rusqlite::types::ValueRef;
use sha2::{Digest, Sha256};

use super::pages::read::{Leaf, PageReader};
use super::seal_text::SealText;
use super::{identifier, rows};
use crate::error::{Error, Result, fail};
use crate::model::words::{clip, hex};

/// Pages turned to text by one task, and tasks at a time: enough to keep the cores busy in little memory.
const LEAVES_PER_TASK: usize = 16;
const TASKS: usize = 12;

/// `connection` must be open on `path`.
pub fn compute(path: &Path, connection: &Connection) -> Result<String> {
    let pages = PageReader::open(path).map_err(|error| Error::Failed(error.to_string()))?;
    compute_over(&pages.claiming_pages(), connection)
}

/// Also checks the pages of every table that is keyed by its rowid, and the types of its values.
pub(super) fn compute_over(pages: &PageReader, connection: &Connection) -> Result<String> {
    let mut hasher = Sha256::new();
    hasher.update("tripseal seal 1\n");
    let schema =
        "SELECT 'schema,' || hex(type) || ',' || hex(name) || ',' || hex(tbl_name) || ',' || hex(sql)
                  FROM sqlite_schema ORDER BY name, type";
    for line in rows(connection, schema, [], |row| row.get::<_, String>(0))? {
        hasher.update(line + "\n");
    }

    for table in Table::all(connection)? {
        hasher.update(format!(
            "table,{}\n",
            hex(table.name.as_bytes()).to_uppercase()
        ));
        if table.keyed_by_rowid {
            hash_pages(&mut hasher, pages, &table)
                .map_err(|error| Error::Failed(format!("in {}, {error}", clip(&table.name))))?;
        } else {
            hash_rows(&mut hasher, connection, &table, pages.file_size())?;
        }
    }
    Ok(hex(&hasher.finalize()))
}

pub struct Table {
    pub name: String,
    /// Quoted, without generated columns.
    pub columns: Vec<String>,
    /// What each of `columns` may hold.
    types: Vec<Types>,
    key: Vec<String>,
    pub(super) root_page: u32,
    pub(super) keyed_by_rowid: bool,
}

struct Column {
    name: String,
    declared_type: String,
    is_required: bool,
    /// From 1; 0 if it is not in the key.
    place_in_key: u32,
}

impl Table {
    pub fn all(connection: &Connection) -> Result<Vec<Self>> {
        let query = "SELECT s.name, s.rootpage, l.wr
                     FROM sqlite_schema AS s JOIN pragma_table_list AS l ON l.name = s.name AND l.schema = 'main'
                     WHERE s.type = 'table' ORDER BY s.name";
        Ok(rows(connection, query, [], |row| {
            Self::describe(connection, row.get(0)?, row.get(1)?, row.get(2)?)
        })?)
    }

    fn describe(
        connection: &Connection,
        name: String,
        root_page: u32,
        without_rowid: bool,
    ) -> rusqlite::Result<Self> {
        let query =
            r#"SELECT name, type, "notnull", pk FROM pragma_table_info(?, 'main') ORDER BY cid"#;
        let columns = rows(connection, query, [&name], |row| {
            Ok(Column {
                name: identifier(row.get_ref(0)?.as_str()?),
                declared_type: row.get(1)?,
                is_required: row.get(2)?,
                place_in_key: row.get(3)?,
            })
        })?;
        let mut key: Vec<_> = columns
            .iter()
            .filter(|column| column.place_in_key > 0)
            .collect();
        key.sort_by_key(|column| column.place_in_key);
        let first_is_key =
            key.len() == 1 && columns[0].place_in_key == 1 && columns[0].declared_type == "INTEGER";
        Ok(Self {
            key: key.iter().map(|column| column.name.clone()).collect(),
            types: columns.iter().map(Types::of).collect(),
            columns: columns.into_iter().map(|column| column.name).collect(),
            keyed_by_rowid: first_is_key && !without_rowid,
            name,
            root_page,
        })
    }
}

/// A set of SQLite's types, a bit each.
#[derive(Clone, Copy)]
struct Types(u8);

impl Types {
    const NULL: u8 = 1;
    const INTEGER: u8 = 2;
    const TEXT: u8 = 4;
    const BLOB: u8 = 8;
    const REAL: u8 = 16;

    /// As STRICT and NOT NULL have it.
    fn of(column: &Column) -> Self {
        let declared = match column.declared_type.as_str() {
            "INTEGER" => Self::INTEGER,
            "TEXT" => Self::TEXT,
            "BLOB" => Self::BLOB,
            _ => !Self::NULL,
        };
        Self(declared | if column.is_required { 0 } else { Self::NULL })
    }

    #[inline(always)]
    fn admit(self, value: ValueRef<'_>) -> bool {
        let own = match value {
            ValueRef::Null => Self::NULL,
            ValueRef::Integer(_) => Self::INTEGER,
            ValueRef::Text(_) => Self::TEXT,
            ValueRef::Blob(_) => Self::BLOB,
            ValueRef::Real(_) => Self::REAL,
        };
        self.0 & own != 0
    }
}

/// Through SQLite. A WITHOUT ROWID table keeps real rows in its inner pages, so a scan sees all that a look-up can.
fn hash_rows(
    hasher: &mut Sha256,
    connection: &Connection,
    table: &Table,
    file_size: u64,
) -> Result<()> {
    // A virtual table could run for ever.
    if table.root_page == 0 {
        fail!("{} is not a stored table", clip(&table.name));
    }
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
    let columns = table.columns.join(", ");
    let name = identifier(&table.name);
    let mut statement = connection.prepare(&format!(
        "SELECT {columns} FROM {name} {filter} ORDER BY {key}"
    ))?;
    let mut rows = statement.query([])?;
    let mut line = SealText::default();
    let mut bytes_read = 0;
    while let Some(row) = rows.next()? {
        let values: Vec<ValueRef<'_>> = (0..table.columns.len())
            .map(|column| row.get_ref(column))
            .collect::<Result<_, _>>()?;
        let size = values
            .iter()
            .map(|value| value.as_bytes().map_or(0, <[u8]>::len))
            .sum();
        // Damaged pages can lead to the same rows over and over.
        bytes_read += (size + values.len()) as u64;
        if bytes_read > file_size {
            fail!("{} holds more than the file does", clip(&table.name));
        }
        line.clear();
        line.push_values(size, &values)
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
            // A copy can stay in registers.
            let mut rest = values.clone();
            text.push_row(rest.size(), columns, |line| {
                for types in &table.types {
                    rest.with_next(
                        #[inline(always)]
                        |value| {
                            line.value(types.admit(value).then_some(value)?);
                            Some(())
                        },
                    )?;
                }
                Some(())
            })?;
            *values = rest;
            Some(())
        })
    };
    let mut ready = vec![SealText::default(); TASKS];
    let mut next = ready.clone();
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
