//! Fills the timetable's rowid tables a page at a time.

use std::io;
use std::path::Path;

use foldhash::HashMap;

use crate::error::{Error, Result, fail};
use crate::store::pages::write::{PageFile, Record, TableWriter};
use crate::store::{rows, schema};

/// No connection may be open on the file until [`Self::finish`].
pub struct Bulk {
    file: PageFile,
    root_pages: HashMap<String, u32>,
}

impl Bulk {
    pub fn open(path: &Path) -> Result<Self> {
        let query = "SELECT name, rootpage FROM sqlite_schema WHERE type = 'table'";
        let root_pages = rows(&schema::open_for_writing(path)?, query, [], |row| {
            row.tuple()
        })?;
        Ok(Self {
            file: PageFile::open(path).map_err(failed)?,
            root_pages: root_pages.into_iter().collect(),
        })
    }

    /// Fills the empty table `name` with the rows that `fill` adds.
    pub fn table(
        &mut self,
        name: &str,
        fill: impl FnOnce(&mut Rows<'_>) -> Result<()>,
    ) -> Result<()> {
        let Some(&root_page) = self.root_pages.get(name) else {
            fail!("the schema has no table {name}")
        };
        let mut rows = Rows {
            table: self.file.table(root_page),
            record: Record::default(),
            last_key: 0,
        };
        fill(&mut rows)?;
        rows.table.finish().map_err(failed)
    }

    pub fn finish(self) -> Result<()> {
        self.file.finish().map_err(failed)
    }
}

pub struct Rows<'a> {
    table: TableWriter<'a>,
    record: Record,
    last_key: i64,
}

impl Rows<'_> {
    /// Adds a row with the next key.
    pub fn add(&mut self, values: impl FnOnce(&mut Record) -> &mut Record) -> Result<()> {
        self.add_at(self.last_key + 1, values)
    }

    /// Keys must rise.
    pub fn add_at(
        &mut self,
        key: i64,
        values: impl FnOnce(&mut Record) -> &mut Record,
    ) -> Result<()> {
        self.last_key = key;
        self.table
            .push(key, values(self.record.start()))
            .map_err(failed)
    }
}

fn failed(error: io::Error) -> Error {
    Error::Failed(error.to_string())
}
