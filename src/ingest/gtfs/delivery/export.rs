//! The export's side of the comparison.

use foldhash::{HashMap, HashSet};
use rusqlite::Connection;

use super::export_trip::ExportTrip;
use super::schedule::Schedule;
use crate::error::Result;
use crate::model::day::Day;
use crate::model::flag::Code;
use crate::model::trip::Status;
use crate::store::rows;

/// The export's route ids, and its rows that have a date and have not been replaced.
pub fn read(
    connection: &Connection,
    schedule: &Schedule,
) -> Result<(Vec<String>, Vec<ExportTrip>)> {
    let route_ids: Vec<String> = rows(
        connection,
        "SELECT route_id FROM routes ORDER BY route_no",
        [],
        |row| row.get(0),
    )?;
    let places: HashMap<&str, u32> = route_ids.iter().map(String::as_str).zip(0..).collect();
    let query = "SELECT row_id FROM flags WHERE code = ?";
    let ambiguous = HashSet::<u32>::from_iter(rows(
        connection,
        query,
        [Code::AmbiguousLocalTime.name()],
        |row| row.get(0),
    )?);
    let query = "SELECT row_id, service_date, status, route_id, coalesce(scheduled_trip_id, trip_id), conflict_group + 1,
                        scheduled_departure_unix, scheduled_arrival_unix, utc_offset_min IS NULL
                 FROM trips LEFT JOIN trip_links USING (row_id)
                 WHERE service_date NOT NULL AND status <> 'superseded' ORDER BY row_id";
    let trips = rows(connection, query, [], |row| {
        let text = |column| {
            row.get_ref(column)
                .map(|value| value.as_str().unwrap_or_default())
        };
        let row_id: u32 = row.get(0)?;
        let is_wall_clock: bool = row.get(8)?;
        let clock = schedule.clock;
        let readings = |time: i64| {
            if is_wall_clock {
                clock.first_and_last(time)
            } else if ambiguous.contains(&row_id) {
                [time, clock.first_and_last(time + clock.offset_s(time))[1]]
            } else {
                [time; 2]
            }
        };
        let [departures, arrivals] = [row.get(6)?, row.get(7)?].map(|time: Option<i64>| {
            time.map_or([None; 2], |time| {
                readings(time).map(|at| i32::try_from(at.div_euclid(60)).ok())
            })
        });
        let mut trip = ExportTrip {
            row_id,
            day: Day::parse(text(1)?).ok_or(rusqlite::Error::InvalidColumnIndex(1))?,
            status: Status::from_name(text(2)?).ok_or(rusqlite::Error::InvalidColumnIndex(2))?,
            route: places.get(text(3)?).copied(),
            known_id: schedule.known_id(text(4)?),
            conflict_group: row.get(5)?,
            departure_min: departures[0],
            arrival_min: arrivals[0],
            an_hour_on: None,
        };
        if departures[0].or(arrivals[0]) != departures[1].or(arrivals[1]) {
            let later = ExportTrip {
                departure_min: departures[1],
                arrival_min: arrivals[1],
                ..trip.clone()
            };
            trip.an_hour_on = Some(later.into());
        }
        Ok(trip)
    })?;
    Ok((route_ids, trips))
}
