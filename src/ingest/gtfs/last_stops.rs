//! Flags the trips whose arrival is at a stop from which the timetable has them go on, and clears those that it
//! shows to end where their rows do.

use foldhash::HashMap;
use rusqlite::Connection;

use crate::error::Result;
use crate::ingest::ledger::{Flag, Ledger, Row};
use crate::model::flag::Code;
use crate::model::id::{compare_folded, fold};
use crate::model::trip::{Field, Status};
use crate::store::rows;
use crate::store::versions::Versions;

/// `feed` is a file that holds the timetable's tables.
pub fn flag_short_trips(feed: &Connection, ledger: &mut Ledger) -> Result<()> {
    if ledger.links.is_empty() {
        return Ok(());
    }
    let names_its_stop = |row: &Row| {
        let link = ledger.links.get(&row.origin());
        link.is_some_and(|link| !link.stop_id.is_empty())
    };
    let may_stop_short = |flag: &Flag| flag.code == Code::MayStopShort;
    let versions = Versions::read(feed)?;
    let mut places_by_id: HashMap<(usize, String), Vec<usize>> = HashMap::default();
    for (place, row) in ledger.rows.iter().enumerate() {
        let is_in_doubt = || ledger.flags_of(row).iter().any(may_stop_short);
        if (row.status == Status::Clean || is_in_doubt()) && names_its_stop(row) {
            let id = (
                versions.number_on(row.service_day()),
                ledger.timetabled_id(row),
            );
            places_by_id.entry(id).or_default().push(place);
        }
    }
    let query = "SELECT trip_no, trip_id, first_stop_time_no, last_stop_time_no FROM gtfs_trips WHERE first_stop_time_no";
    let trips: Vec<(u32, String, i64, i64)> = rows(feed, query, [], |row| row.tuple())?;
    for (trip_no, id, first, last) in trips {
        let Some(places) = places_by_id.remove(&(versions.number_of_trip(trip_no), fold(&id)))
        else {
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
            let Some(last_call) = last_call else {
                continue;
            };
            if last_call + 1 < stops.len() {
                let flag = Flag::new(Code::ShortOfTimetable, Some(Field::StopId), &stop_id);
                ledger.amend(place, |_, flags| flags.push(flag));
            } else if ledger
                .flags_of(&ledger.rows[place])
                .iter()
                .any(may_stop_short)
            {
                ledger.amend(place, |_, flags| flags.retain(|flag| !may_stop_short(flag)));
            }
        }
    }
    Ok(())
}
