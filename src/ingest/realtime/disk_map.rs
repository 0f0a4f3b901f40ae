//! A sorted map in a temporary file, for what is noted of every snapshot: a year has a million.

use rusqlite::Connection;

use crate::error::{Error, Result};

pub struct DiskMap(Connection);

fn failed(error: rusqlite::Error) -> Error {
    Error::writing(&std::env::temp_dir(), error)
}

impl DiskMap {
    pub fn new() -> Result<Self> {
        // With no name, SQLite holds a few pages in memory and deletes the file itself.
        let scratch = Connection::open("").map_err(failed)?;
        let schema = "PRAGMA journal_mode = OFF; PRAGMA cache_size = -500;
                      CREATE TABLE entries (key BLOB PRIMARY KEY, value BLOB) WITHOUT ROWID; BEGIN";
        scratch.execute_batch(schema).map_err(failed)?;
        Ok(Self(scratch))
    }

    /// Gives whether `key` is new. If not, its first value stays.
    pub fn insert(&self, key: &[u8], value: &[u8]) -> Result<bool> {
        let insert = self
            .0
            .prepare_cached("INSERT OR IGNORE INTO entries VALUES (?, ?)");
        let added = insert.and_then(|mut insert| insert.execute([key, value]));
        Ok(added.map_err(failed)? == 1)
    }

    /// Each value, in the order of the keys.
    pub fn for_each(&self, mut visit: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        let mut query = self.0.prepare("SELECT value FROM entries ORDER BY key")?;
        let mut values = query.query_map([], |row| row.get::<_, Vec<u8>>(0))?;
        values.try_for_each(|value| visit(&value.map_err(failed)?))
    }
}
