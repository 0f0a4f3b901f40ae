//! What a sealed timetable adds to visits: names, timepoints, and the stops that the export leaves out.

use foldhash::HashMap;
use rusqlite::Connection;

use super::calls::{Call, Calls};
use crate::error::Result;
use crate::ingest::ledger::{Ledger, Origin, stored_time};
use crate::model::id::fold;
use crate::model::visit::StopRole;
use crate::store::rows;
use crate::store::versions::Versions;

struct Timetabled {
    stop: u32,
    sequence: u32,
    arrival_s: i64,
    departure_s: i64,
    is_timepoint: bool,
}

/// `feed` is a file that holds the timetable's tables. Trips are found in it by their ids, in the version of their date.
pub fn complete(feed: &Connection, ledger: &mut Ledger) -> Result<()> {
    if ledger.calls.by_trip.is_empty() {
        return Ok(());
    }
    let versions = Versions::read(feed)?;
    let mut by_id = HashMap::<(usize, String), Vec<Origin>>::default();
    for row in &ledger.rows {
        if !ledger.calls_of(row).is_empty() {
            let id = (
                versions.number_on(row.service_day()),
                ledger.timetabled_id(row),
            );
            by_id.entry(id).or_default().push(row.origin());
        }
    }
    let calls = &mut ledger.calls;
    let query = "SELECT trip_no, trip_id, first_stop_time_no, last_stop_time_no FROM gtfs_trips WHERE first_stop_time_no";
    for (trip_no, id, first, last) in
        rows::<(u32, String, i64, i64)>(feed, query, [], |row| row.tuple())?
    {
        let Some(origins) = by_id.remove(&(versions.number_of_trip(trip_no), fold(&id))) else {
            continue;
        };
        let query = "SELECT stop_id, stop_sequence, arrival_s, departure_s, timepoint IS NOT 0 AND filled IS NOT 2
                     FROM gtfs_stop_times JOIN gtfs_stops USING (stop_no) WHERE stop_time_no BETWEEN ? AND ? ORDER BY stop_time_no";
        let timetabled = rows(feed, query, [first, last], |row| {
            Ok(Timetabled {
                stop: calls.stops.number(row.get_ref(0)?.as_str()?),
                sequence: row.get(1)?,
                arrival_s: row.get(2)?,
                departure_s: row.get(3)?,
                is_timepoint: row.get(4)?,
            })
        })?;
        for origin in origins {
            let own = calls.by_trip.remove(&origin).unwrap_or_default();
            let merged = merge(calls, own, &timetabled);
            calls.by_trip.insert(origin, merged);
        }
    }
    name_stops(feed, calls)
}

/// The export's own names stand.
fn name_stops(feed: &Connection, calls: &mut Calls) -> Result<()> {
    let query = "SELECT stop_id, stop_name FROM gtfs_stops WHERE stop_name NOT NULL";
    rows(feed, query, [], |row| {
        if let Some(stop) = calls.stops.find(row.get_ref(0)?.as_str()?) {
            let name = row.get_ref(1)?.as_str()?;
            calls.names.entry(stop).or_insert(name.into());
        }
        Ok(())
    })?;
    Ok(())
}

impl Timetabled {
    /// Its times count from the instant `day_start`.
    fn unmeasured(&self, day_start: i64) -> Call {
        let due_out = stored_time(day_start + self.departure_s);
        let due_in = stored_time(day_start + self.arrival_s);
        Call {
            times: [due_out, None, due_in, None],
            stop: self.stop,
            is_timepoint: Some(true),
            ..Call::untimed(0, StopRole::Between, None)
        }
    }
}

/// A timepoint that lies between two of the trip's rows, and has none, becomes an unmeasured visit.
fn merge(calls: &Calls, own: Vec<Call>, mut ahead: &[Timetabled]) -> Vec<Call> {
    let mut merged = Vec::with_capacity(own.len());
    let mut day_start = None;
    for mut call in own {
        let sequence = calls.sequence_of(call.stop);
        let place = ahead
            .iter()
            .position(|stop| stop.stop == call.stop || Some(stop.sequence) == sequence);
        if let Some(place) = place.filter(|_| !call.is_repeat) {
            let missing = ahead[..place].iter().filter(|stop| stop.is_timepoint);
            merged.extend(missing.filter_map(|stop| Some(stop.unmeasured(day_start?))));
            let stop = &ahead[place];
            call.stop = stop.stop;
            call.is_timepoint.get_or_insert(stop.is_timepoint);
            day_start = call.due().map(|due| due - stop.departure_s).or(day_start);
            ahead = &ahead[place + 1..];
        }
        merged.push(call);
    }
    merged
}
