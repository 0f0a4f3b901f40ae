//! The tables that stand in for indexes. They are made from the feed's own tables, and sealed with them.

use std::path::Path;

use rusqlite::Connection;

use super::checks::STATION;
use crate::error::Result;
use crate::model::geo::Point;
use crate::store::derive::stop_keys;
use crate::store::pattern_cache::Call;
use crate::store::{insert, rows, schema};

pub const TABLES: [&str; 5] = [
    "gtfs_pattern_stops",
    "gtfs_platforms",
    "gtfs_stop_keys",
    "gtfs_stop_bands",
    "gtfs_fare_origins",
];

pub fn write(path: &Path) -> Result<()> {
    let mut connection = schema::open_for_writing(path)?;
    let transaction = connection.transaction()?;
    write_stops(&transaction)?;
    write_pattern_stops(&transaction)?;
    transaction.execute_batch(
        "INSERT INTO gtfs_platforms
         SELECT parent_no, stop_no FROM gtfs_stops
         WHERE parent_no IS NOT NULL AND coalesce(location_type, 0) = 0 ORDER BY 1, 2;
         INSERT INTO gtfs_fare_origins
         SELECT coalesce(origin_id, ''), min(rule_no), max(rule_no) FROM gtfs_fare_rules GROUP BY 1",
    )?;
    Ok(transaction.commit()?)
}

fn write_stops(connection: &Connection) -> Result<()> {
    let mut keys = Vec::new();
    stop_keys::each(connection, |kind, key, stop_no| {
        keys.push((kind, key.to_owned(), stop_no))
    })?;
    let query = "SELECT stop_no, lat_e7, lon_e7 FROM gtfs_stops WHERE parent_no IS NULL AND coalesce(location_type, 0) <= ?";
    let bands = rows(connection, query, [STATION], |row| {
        let stop_no: u32 = row.get(0)?;
        Ok(Point::new(row.get(1)?, row.get(2)?).map(|point| (point.band(), point.lon_e7, stop_no)))
    })?;
    let mut bands = Vec::from_iter(bands.into_iter().flatten());
    keys.sort_unstable();
    keys.dedup();
    bands.sort_unstable();
    insert(connection, "gtfs_stop_keys", keys)?;
    insert(connection, "gtfs_stop_bands", bands)
}

fn write_pattern_stops(connection: &Connection) -> Result<()> {
    let mut calls = Vec::new();
    rows(
        connection,
        "SELECT pattern_no, calls FROM gtfs_patterns",
        [],
        |row| {
            let pattern_no: u32 = row.get(0)?;
            let its_calls = Call::unpack(row.get_ref(1)?.as_blob()?).zip(0u32..);
            calls.extend(
                its_calls.map(|(call, position)| (call.stop_no(), pattern_no, position, call)),
            );
            Ok(())
        },
    )?;
    calls.sort_unstable();
    let calls = calls
        .into_iter()
        .map(|(stop_no, pattern_no, position, call)| {
            (
                stop_no,
                pattern_no,
                position,
                call.can_board(),
                call.can_alight(),
            )
        });
    insert(connection, "gtfs_pattern_stops", calls)
}
