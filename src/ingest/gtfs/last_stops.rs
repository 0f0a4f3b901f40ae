//! Flags the trips whose arrival is at a stop from which the timetable has them go on.

use foldhash::HashMap;
use rusqlite::Connection;

use crate::error::Result;
use crate::ingest::ledger::{Flag, Ledger, Row};
use crate::model::flag::Code;
use crate::model::id::{compare_folded, fold};
use crate::model::trip::{Field, Status};
use crate::store::rows;

/// `feed` is a file that holds the timetable's tables.
pub fn flag_short_trips(feed: &Connection, ledger: &mut Ledger) -> Result<()> {
    if ledger.links.is_empty() {
        return Ok(());
    }
    let names_its_stop = |row: &Row| {
        let link = ledger.links.get(&row.origin());
        link.is_some_and(|link| !link.stop_id.is_empty())
    };
    let mut places_by_id: HashMap<String, Vec<usize>> = HashMap::default();
    for (place, row) in ledger.rows.iter().enumerate() {
        if row.status == Status::Clean && names_its_stop(row) {
            let id = ledger.timetabled_id(row);
            places_by_id.entry(id).or_default().push(place);
        }
    }
    let query = "SELECT trip_id, first_stop_time_no, last_stop_time_no FROM gtfs_trips WHERE first_stop_time_no";
    let trips: Vec<(String, i64, i64)> = rows(feed, query, [], |row| row.try_into())?;
    for (id, first, last) in trips {
        let Some(places) = places_by_id.remove(&fold(&id)) else {
            continue;
        };
        let query = "SELECT stop_id FROM gtfs_stop_times JOIN gtfs_stops USING (stop_no)
                     WHERE stop_time_no BETWEEN ? AND ? ORDER BY stop_time_no";
        let stops: Vec<String> = rows(feed, query, [first, last], |row| row.get(0))?;
        for place in places {
            let stop_id = ledger.links[&ledger.rows[place].origin()].stop_id.clone();
            let last_call = stops
                .iter()
                .rposition(|stop| compare_folded(stop, &stop_id).is_eq());
            if last_call.is_some_and(|call| call + 1 < stops.len()) {
                ledger.amend(place, |_, flags| {
                    flags.push(Flag::new(
                        Code::ShortOfTimetable,
                        Some(Field::StopId),
                        &stop_id,
                    ))
                });
            }
        }
    }
    Ok(())
}
