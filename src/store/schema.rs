//! Makes an empty sealed file from `migrations/`.

use std::path::Path;

use include_dir::{Dir, File, include_dir};
use refinery_core::{Migration, Runner};
use rusqlite::Connection;

use super::uri::uri;
use crate::error::{Error, Result};

/// Raised by a release that adds a migration.
pub const FORMAT_VERSION: u32 = 3;
/// "TRSL" in the file's header, which marks it as ours even when `meta` has been removed.
pub const APPLICATION_ID: i32 = 0x5452_534c;

static MIGRATIONS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/migrations");

/// Made ahead of refinery, whose own definition would bring the file's only index.
const HISTORY: &str = "CREATE TABLE refinery_schema_history (
    version    INTEGER PRIMARY KEY, -- the migration's number
    name       TEXT NOT NULL,       -- its name
    applied_on TEXT NOT NULL,       -- always the epoch: no wall-clock time goes into the file
    checksum   TEXT NOT NULL        -- refinery's checksum of its text
) STRICT, WITHOUT ROWID";

/// In order.
fn migrations() -> Vec<Migration> {
    let read = |file: &File<'_>| {
        Migration::unapplied(file.path().file_stem()?.to_str()?, file.contents_utf8()?).ok()
    };
    let mut all = Vec::from_iter(MIGRATIONS.files().filter_map(read));
    all.sort_by_key(Migration::version);
    all
}

pub fn create(path: &Path) -> Result<()> {
    let mut connection = open_for_writing(path)?;
    connection.pragma_update(None, "page_size", super::pages::PAGE_SIZE as i64)?;
    connection.pragma_update(None, "application_id", APPLICATION_ID)?;
    connection.execute_batch(HISTORY)?;
    Runner::new(&migrations())
        .set_grouped(true)
        .run(&mut connection)
        .map_err(|error| Error::Failed(error.to_string()))?;
    // VACUUM clears the bytes that the real time left behind.
    connection.execute_batch(
        "UPDATE refinery_schema_history SET applied_on = '1970-01-01T00:00:00Z'; VACUUM",
    )?;
    Ok(())
}

/// The tables as the migrations up to `last` make them, or as all do.
pub fn in_memory(last: Option<i64>) -> rusqlite::Result<Connection> {
    let mut migrations = migrations();
    migrations.retain(|migration| last.is_none_or(|last| i64::from(migration.version()) <= last));
    let empty = Connection::open_in_memory()?;
    empty.execute_batch(HISTORY)?;
    for migration in migrations {
        empty.execute_batch(migration.sql().unwrap_or_default())?;
    }
    Ok(empty)
}

/// A staged file needs no journal, syncs or locks: it has one writer, and is thrown away unless it is finished.
pub fn open_for_writing(path: &Path) -> Result<Connection> {
    let connection = Connection::open(uri(path, "mode=rwc&nolock=1")?)?;
    connection.execute_batch(
        "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA temp_store = MEMORY",
    )?;
    Ok(connection)
}

pub fn root_page(connection: &Connection, table: &str) -> Result<u32> {
    Ok(connection.query_row(
        "SELECT rootpage FROM sqlite_schema WHERE name = ?",
        [table],
        |row| row.get(0),
    )?)
}
