//! `gtfs_stop_keys` has each stop's id, code, name and words, and nothing else.

use std::hash::{BuildHasher, RandomState};

use rusqlite::Connection;

use crate::model::words::quoted;
use crate::store::derive::stop_keys;
use crate::store::proof::mismatch::{Proved, require};
use crate::store::proof::scan::each_row;

const TABLE: &str = "gtfs_stop_keys";

/// A country's keys would fill the memory, so they are held as digests, under a key that is new on every run.
pub fn check(connection: &Connection) -> Proved {
    let random = RandomState::new();
    let digest = |kind: &str, key: &str, stop_no: i64| random.hash_one((kind, key, stop_no));
    let mut derived = Vec::new();
    stop_keys::each(connection, |kind, key, stop_no| {
        derived.push(digest(kind, key, stop_no))
    })?;
    derived.sort_unstable();
    derived.dedup();

    let mut row_count = 0;
    each_row(connection, TABLE, "kind, key, stop_no", |row| {
        let key = row.get_ref(1)?.as_str()?;
        let stated = digest(row.get_ref(0)?.as_str()?, key, row.get(2)?);
        require!(
            derived.binary_search(&stated).is_ok(),
            TABLE,
            "{} leads to a stop that gtfs_stops does not call so",
            quoted(key)
        );
        row_count += 1;
        Ok(())
    })?;
    require!(
        row_count == derived.len(),
        TABLE,
        "a key that gtfs_stops gives is missing"
    );
    Ok(())
}
