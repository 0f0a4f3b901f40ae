//! Whatever `PRAGMA integrity_check` calls corrupt is damage, even where every value still reads the same.
//!
//! That check takes longer than ingest. So the seal's own pass checks the pages of the large tables, SQLite checks
//! the other tables one by one, and the pages of both are counted to show that each has one use.

use std::io;

use rusqlite::{Connection, ffi};

use crate::error::{Error, Result, fail};
use crate::model::words::{clip_to, inert};
use crate::store::pages::read::PageReader;
use crate::store::seal::Table;
use crate::store::{identifier, rows};

/// Places among the words of the file's header.
const FIRST_FREE_PAGE: usize = 8;
const FREE_PAGE_COUNT: usize = 9;
const AUTO_VACUUM: usize = 13;
const TEXT_ENCODING: usize = 14;
const INCREMENTAL_VACUUM: usize = 16;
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

/// Once every table's pages are claimed, the rest must be free.
pub fn check_whole_file(connection: &Connection, pages: &PageReader) -> Result<()> {
    let failed = |error: io::Error| Error::Failed(error.to_string());
    let header = pages.words(1).map_err(failed)?;
    if header[TEXT_ENCODING] != UTF_8 {
        fail!("its text is not marked as UTF-8");
    }
    // Such a copy also has pages that map the others, which only SQLite's whole check reads.
    if header[AUTO_VACUUM] != 0 {
        return Ok(ask_sqlite(connection, "PRAGMA integrity_check(1)")?);
    }
    let page_count: usize = connection.pragma_query_value(None, "page_count", |row| row.get(0))?;
    let free_pages = claim_free_pages(pages, header[FIRST_FREE_PAGE]).map_err(failed)?;
    if page_count != pages.page_count()
        || free_pages != header[FREE_PAGE_COUNT] as usize
        || header[INCREMENTAL_VACUUM] != 0
    {
        fail!("its header does not describe its pages");
    }
    match pages.first_unclaimed() {
        Some(page) => fail!("page {page} is never used"),
        None => Ok(()),
    }
}

/// Each page of the list holds the number of the next, a count, and that many more free pages.
fn claim_free_pages(pages: &PageReader, mut next: u32) -> io::Result<usize> {
    let mut count = 0;
    while next != 0 {
        pages.claim(next)?;
        let words = pages.words(next)?;
        for &page in words[2..].iter().take(words[1] as usize) {
            pages.claim(page)?;
        }
        count += 1 + words[1] as usize;
        next = words[0];
    }
    Ok(count)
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
