//! The tables that stand in for indexes. They are made from the feed's own tables, and sealed with them.

use std::path::Path;

use rusqlite::Connection;

use super::checks::STATION;
use crate::error::Result;
use crate::model::geo::Point;
use crate::model::id::fold;
use crate::model::place_name::plain;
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
    let mut bands = Vec::new();
    let query = "SELECT stop_no, parent_no, stop_id, coalesce(stop_code, ''), coalesce(stop_name, ''), lat_e7, lon_e7,
                        coalesce(location_type, 0)
                 FROM gtfs_stops";
    rows(connection, query, [], |row| {
        let stop_no: u32 = row.get(0)?;
        let parent_no: Option<u32> = row.get(1)?;
        keys.push(("id", fold(row.get_ref(2)?.as_str()?), stop_no));
        // Entrances and the like are not places that anything calls at.
        if row.get::<_, i64>(7)? > STATION {
            return Ok(());
        }
        let name = plain(row.get_ref(4)?.as_str()?);
        let place_no = parent_no.unwrap_or(stop_no);
        keys.push(("code", fold(row.get_ref(3)?.as_str()?), stop_no));
        keys.extend(
            name.split(' ')
                .map(|word| ("word", word.to_owned(), place_no)),
        );
        keys.push(("name", name, place_no));
        let point = Point::new(row.get(5)?, row.get(6)?).filter(|_| parent_no.is_none());
        bands.extend(point.map(|point| (point.band(), point.lon_e7, stop_no)));
        Ok(())
    })?;
    keys.retain(|(_, key, _)| !key.is_empty());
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
