//! Whatever `PRAGMA integrity_check` calls corrupt is damage, even where every value still reads the same.
//!
//! That check takes longer than ingest. So the seal's own pass checks the pages of the large tables, SQLite checks
//! the other tables one by one, and the pages of both are counted to show that each has one use.

use rusqlite::{Connection, ffi};

use crate::error::{Error, Result, fail};
use crate::model::words::{clip_to, inert};
use crate::store::pages::read::PageReader;
use crate::store::seal::Table;
use crate::store::{identifier, rows};

/// Where the file's header gives its free pages (first and count) and its auto-vacuum settings.
const SPARE_PAGE_FIELDS: [usize; 4] = [32, 36, 52, 64];
const TEXT_ENCODING_FIELD: usize = 56;
const UTF_8: u32 = 1;

/// Has SQLite check the tables whose pages the seal does not read, and claims those pages.
pub fn check_other_tables(
    connection: &Connection,
    tables: &[Table],
    pages: &PageReader,
) -> Result<()> {
    let others = tables
        .iter()
        .filter(|table| !table.keyed_by_rowid)
        .map(|table| table.name.as_str());
    for name in others.chain(["sqlite_schema"]) {
        let damage = |cause: String| Error::Failed(format!("in {name}, {cause}"));
        check_table(connection, name).map_err(|error| damage(error.to_string()))?;
        let query = "SELECT pageno FROM dbstat WHERE name = ?";
        for page in rows(connection, query, [name], |row| row.get(0))? {
            pages
                .claim(page)
                .map_err(|error| damage(error.to_string()))?;
        }
    }
    Ok(())
}

/// Once every table's pages are claimed. Ingest leaves no other page; where there is one, SQLite judges the whole file.
pub fn check_whole_file(connection: &Connection, pages: &PageReader) -> Result<()> {
    let header = pages
        .header()
        .map_err(|error| Error::Failed(error.to_string()))?;
    let field = |offset: usize| u32::from_be_bytes(header.as_chunks().0[offset / 4]);
    if field(TEXT_ENCODING_FIELD) != UTF_8 {
        fail!("its text is not marked as UTF-8");
    }
    let page_count: usize = connection.pragma_query_value(None, "page_count", |row| row.get(0))?;
    let is_accounted_for = pages.is_all_claimed()
        && page_count == pages.page_count()
        && SPARE_PAGE_FIELDS.iter().all(|&offset| field(offset) == 0);
    if !is_accounted_for {
        ask_sqlite(connection, "PRAGMA integrity_check(1)")?;
    }
    Ok(())
}

/// Its pages, its rows' order and its values' types. It has no index for the longer check to compare.
pub fn check_table(connection: &Connection, name: &str) -> rusqlite::Result<()> {
    ask_sqlite(
        connection,
        &format!("PRAGMA quick_check({})", identifier(name)),
    )
}

/// Stops at the first complaint, since to read on through damaged pages could take for ever.
fn ask_sqlite(connection: &Connection, pragma: &str) -> rusqlite::Result<()> {
    let verdict: String = connection.query_row(pragma, [], |row| row.get(0))?;
    if verdict == "ok" {
        return Ok(());
    }
    let complaint = verdict.lines().find(|line| !line.starts_with("***"));
    Err(rusqlite::Error::SqliteFailure(
        ffi::Error::new(ffi::SQLITE_CORRUPT),
        complaint.map(|line| clip_to(&inert(line), 200)),
    ))
}
