//! Which trip the export has each bus on, for pings that name none of the timetable's.

use foldhash::HashMap;
use rusqlite::Connection;

use super::schedule::{Journey, Schedule};
use crate::error::Result;
use crate::ingest::names::Names;
use crate::model::clock::day_of;
use crate::store::rows;

/// A trip's pings start this long before the export has it leave.
const LEAD_S: i64 = 180;
/// The export's arrival is what is in question, so they go on until the bus's next trip, or for this long.
const OVERRUN_S: i64 = 2 * 3600;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Duty {
    from: i64,
    /// `None` for a trip that the timetable lacks.
    journey: Option<Journey>,
    to: i64,
}

#[derive(Default)]
pub struct Duties {
    /// Plates and trackers.
    buses: Names,
    by_bus: HashMap<u32, Vec<Duty>>,
    /// Of each spelling in the archive.
    numbers: HashMap<String, Option<u32>>,
}

impl Duties {
    /// Of the exports that were sealed before the source `witness`, so that later ones cannot change what it saw.
    pub fn read(file: &Connection, schedule: &mut Schedule<'_>, witness: u16) -> Result<Self> {
        let query = "SELECT row_id, trip_no, date, start_s, headway_s NOT NULL FROM gtfs_matches CROSS JOIN gtfs_runs USING (run_no)";
        let runs = rows(file, query, [], |row| {
            Ok((
                row.get(0)?,
                (row.get(1)?, row.get(2)?, row.get(3)?, row.get(4)?),
            ))
        })?;
        let runs: HashMap<i64, (u32, i64, i64, bool)> = runs.into_iter().collect();
        let mut duties = Self::default();
        let query = "SELECT row_id, coalesce(by_row_id, kept_row_id, row_id), coalesce(vehicle_plate, ''), coalesce(device_id, ''),
                            coalesce(actual_departure_unix, scheduled_departure_unix), scheduled_departure_unix,
                            coalesce(actual_arrival_unix, scheduled_arrival_unix)
                     FROM trips LEFT JOIN corrections USING (row_id) LEFT JOIN duplicates USING (row_id)
                     WHERE source_id < ? AND declared IS NOT 'cancelled'";
        rows(file, query, [witness], |row| {
            let (due_out, arrived): (Option<i64>, Option<i64>) = (row.get(5)?, row.get(6)?);
            let run = runs.get(&row.get(0)?).or(runs.get(&row.get(1)?));
            let journey = run.and_then(|&(trip_no, date, start_s, is_nominal)| {
                let trip = schedule
                    .trips
                    .binary_search_by_key(&trip_no, |trip| trip.trip_no)
                    .ok()? as u32;
                let journey = schedule.journey(trip, day_of(date)?, start_s);
                let shift_s = if is_nominal {
                    due_out? - journey.due_out
                } else {
                    0
                };
                Some(schedule.journey(trip, journey.day, start_s + shift_s))
            });
            let Some(left) = row
                .get::<_, Option<i64>>(4)?
                .or(journey.map(|journey| journey.due_out))
            else {
                return Ok(());
            };
            for name in [row.get_ref(2)?.as_str()?, row.get_ref(3)?.as_str()?]
                .into_iter()
                .filter(|name| !name.is_empty())
            {
                let duty = Duty {
                    from: left - LEAD_S,
                    journey,
                    to: arrived.unwrap_or(left) + OVERRUN_S,
                };
                duties
                    .by_bus
                    .entry(duties.buses.number(name))
                    .or_default()
                    .push(duty);
            }
            Ok(())
        })?;
        duties
            .by_bus
            .values_mut()
            .for_each(|own| own.sort_unstable());
        Ok(duties)
    }

    pub fn journey_of(&mut self, name: &str, at: i64) -> Option<Journey> {
        if self.by_bus.is_empty() {
            return None;
        }
        let bus = match self.numbers.get(name) {
            Some(&known) => known,
            None => *self
                .numbers
                .entry(name.into())
                .or_insert(self.buses.find(name)),
        };
        let own = self.by_bus.get(&bus?)?;
        let (latest, earlier) = own[..own.partition_point(|duty| duty.from <= at)].split_last()?;
        let is_contested = earlier
            .last()
            .is_some_and(|other| other.from == latest.from && other.journey != latest.journey);
        latest.journey.filter(|_| at <= latest.to && !is_contested)
    }
}
