//! Gives every stop of a trip a time, or excludes the trip's stop times.

use std::ops::Range;

use super::checks::STOP;
use super::column::Column;
use super::fault::Code;
use super::file::FeedFile;
use crate::model::flag::Severity;

/// The values of `gtfs_stop_times.filled`.
const COPIED: i64 = 1;
const INTERPOLATED: i64 = 2;

/// `stop_times` must be in order of key. Each trip is given its range of them.
pub fn settle(stop_times: &mut FeedFile, trips: &mut FeedFile, stops: &FeedFile) {
    let kinds = &stops["location_type"];
    stop_times.exclude_where(|table, row| {
        let stop = table["stop_id"].target(row)?;
        (kinds.at(stop) != STOP).then_some((Code::WrongReference, "stop_id"))
    });

    let mut take = |field| std::mem::replace(&mut stop_times[field], Column::EMPTY);
    let mut times = Times {
        arrivals: take("arrival_time"),
        departures: take("departure_time"),
        filled: Column::EMPTY,
    };
    let mut unusable = Vec::new();
    for trip in stop_times.groups("trip_id") {
        if let Err((culprit, code)) =
            times.complete(trip.clone(), &stop_times["shape_dist_traveled"])
        {
            let code = |row| {
                if row == culprit {
                    code
                } else {
                    Code::UnusableTrip
                }
            };
            unusable.extend(
                trip.map(|row| (row, stop_times.fault(row, code(row), "", Severity::Exclude))),
            );
        }
    }
    stop_times["arrival_time"] = times.arrivals;
    stop_times["departure_time"] = times.departures;
    stop_times.derived.push(times.filled);
    stop_times.exclude(unusable);
    if stop_times.has_column("timepoint") {
        stop_times.warn_where(|table, row| {
            let is_untimed =
                table.derived[0].at(row) == INTERPOLATED && table["timepoint"].at(row) == 1;
            is_untimed.then_some((Code::UntimedTimepoint, "arrival_time"))
        });
    }

    let owners = &stop_times["trip_id"];
    trips.derive_ranges(stop_times.rows().map(|row| owners.target(row)));
    trips.warn_where(|trips, row| {
        trips
            .range(row)
            .is_empty()
            .then_some((Code::UnusableTrip, "trip_id"))
    });
}

struct Times {
    arrivals: Column,
    departures: Column,
    filled: Column,
}

impl Times {
    /// The error is the row that makes the trip unusable, and why.
    fn complete(&mut self, trip: Range<usize>, distances: &Column) -> Result<(), (usize, Code)> {
        if trip.len() < 2 {
            return Err((trip.start, Code::UnusableTrip));
        }
        let mut last_timed = None;
        for row in trip.clone() {
            let (arrival, departure) = match (self.arrivals.get(row), self.departures.get(row)) {
                (Some(arrival), Some(departure)) => (arrival, departure),
                (Some(only), None) | (None, Some(only)) => {
                    self.fill(row, only, COPIED);
                    (only, only)
                }
                (None, None) if row == trip.start || row + 1 == trip.end => {
                    return Err((row, Code::UntimedEnd));
                }
                (None, None) => continue,
            };
            if departure < arrival
                || last_timed.is_some_and(|before| arrival < self.departures.at(before))
            {
                return Err((row, Code::TimeGoesBack));
            }
            if let Some(before) = last_timed.replace(row).filter(|before| before + 1 < row) {
                self.interpolate(before, row, distances);
            }
        }
        Ok(())
    }

    /// By distance travelled where the feed gives it all the way, else in equal steps.
    fn interpolate(&mut self, before: usize, after: usize, distances: &Column) {
        let rises = |row: usize| {
            distances
                .get(row)
                .zip(distances.get(row + 1))
                .is_some_and(|(a, b)| a <= b)
        };
        let by_distance = (before..after).all(rises) && distances.at(before) < distances.at(after);
        let along = |row: usize| match by_distance {
            true => i128::from(distances.at(row) - distances.at(before)),
            false => (row - before) as i128,
        };
        let left = self.departures.at(before);
        let duration = i128::from(self.arrivals.at(after) - left);
        for row in before + 1..after {
            self.fill(
                row,
                left + (duration * along(row) / along(after)) as i64,
                INTERPOLATED,
            );
        }
    }

    fn fill(&mut self, row: usize, time: i64, how: i64) {
        self.arrivals.set(row, time);
        self.departures.set(row, time);
        self.filled.set(row, how);
    }
}
