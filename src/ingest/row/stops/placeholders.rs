//! What a row per stop writes where a bus has no arrival or no departure.

use crate::ingest::layout::raw::RawTrip;
use crate::ingest::parse::is_null_marker;
use crate::ingest::parse::time::is_zero;
use crate::ingest::row::times::TimeReader;
use crate::model::day::DAY_S;
use crate::model::trip::Field::{self, *};

/// A zero is midnight only where the bus would have stood at the stop no longer than this.
const LONGEST_STAND_S: i64 = 30 * 60;

/// Each arrival, with the departure that follows it.
const PAIRS: [[Field; 2]; 2] = [
    [ScheduledArrival, ScheduledDeparture],
    [ActualArrival, ActualDeparture],
];

/// Empties the zeros that mean "none", as for a trip's first arrival and last departure. In a file with no arrivals,
/// the departures stand in for them.
#[inline]
pub fn settle(raw: &mut RawTrip<'_>, times: &mut TimeReader<'_>) {
    for [arrival, departure] in PAIRS {
        for (zero, other, sign) in [(arrival, departure, 1), (departure, arrival, -1)] {
            if is_zero(raw.get(zero))
                && !times.layout.is_given_as_delay(zero)
                && let Some(other) = times.rough(raw, other)
                && (sign * other.seconds).rem_euclid(DAY_S) > LONGEST_STAND_S
            {
                raw.fields[zero as usize] = "".into();
            }
        }
        if !times.evidence.has_stop_arrival {
            times.evidence.has_stop_arrival = !is_null_marker(raw.get(arrival));
        }
        if times.conventions.has_only_departures {
            raw.fields[arrival as usize] = raw.fields[departure as usize].clone();
            raw.forecast.arrival |= raw.forecast.departure;
        }
    }
}
