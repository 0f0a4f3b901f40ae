//! Every trip's calls at stops, in 32 bytes each.

use std::cmp::Reverse;
use std::num::NonZeroU32;

use ecow::EcoString;
use foldhash::HashMap;

use crate::ingest::names::Names;
use crate::ingest::origin::Origin;
use crate::model::archive::Evidence;
use crate::model::id::tidy;
use crate::model::trip::Field;
use crate::model::visit::{Fault, StopRole};

/// Starts the stand-in for a stop that the export only numbers.
const NUMBERED: &str = "\u{1}#";

/// It is aligned as the stop row that it comes from is, so that a trip's calls can take over its rows' memory.
#[derive(Debug, Clone, Copy)]
#[repr(align(8))]
pub struct Call {
    /// Unix seconds, in the order of [`Field::TIMES`].
    pub times: [Option<NonZeroU32>; 4],
    /// In [`Calls::stops`]; 0 for none.
    pub stop: u32,
    /// 0 for a stop that only the timetable has.
    pub line: u32,
    pub fault: Option<Fault>,
    pub role: StopRole,
    pub is_terminus: bool,
    pub is_timepoint: Option<bool>,
    pub is_skipped: bool,
    /// An earlier row of its trip is for the same call.
    pub is_repeat: bool,
    pub evidence: Evidence,
}

const _: () = assert!(size_of::<Call>() <= 32);

impl Call {
    pub fn untimed(line: u32, role: StopRole, fault: Option<Fault>) -> Self {
        Self {
            times: [None; 4],
            stop: 0,
            line,
            fault,
            role,
            is_terminus: false,
            is_timepoint: None,
            is_skipped: false,
            is_repeat: false,
            evidence: Evidence::default(),
        }
    }

    #[inline]
    pub fn time(&self, field: Field) -> Option<i64> {
        self.times[field as usize].map(|time| time.get().into())
    }

    #[inline]
    pub fn due(&self) -> Option<i64> {
        self.time(Field::ScheduledDeparture)
            .or(self.time(Field::ScheduledArrival))
    }

    #[inline]
    pub fn passed(&self) -> Option<i64> {
        self.time(Field::ActualDeparture)
            .or(self.time(Field::ActualArrival))
    }

    /// Of rows for one call, the least stands, so that their order in the file cannot choose it: one that was not
    /// skipped, and then one with a fault.
    pub fn precedence(&self) -> impl Ord + use<> {
        (
            self.is_skipped,
            Reverse(self.fault),
            self.times,
            self.is_timepoint,
        )
    }

    pub fn says_the_same(&self, other: &Self) -> bool {
        (self.stop, self.times, self.is_skipped) == (other.stop, other.times, other.is_skipped)
    }
}

#[derive(Debug, Default)]
pub struct Calls {
    /// By the trip's origin, in running order.
    pub by_trip: HashMap<Origin, Vec<Call>>,
    pub stops: Names,
    /// Of the names given for each stop, the one that sorts first, so that row order cannot choose it.
    pub names: HashMap<u32, EcoString>,
}

impl Calls {
    pub fn row_count(&self) -> usize {
        self.by_trip.values().map(Vec::len).sum()
    }

    pub fn of_mut(&mut self, trip: Origin) -> &mut [Call] {
        self.by_trip
            .get_mut(&trip)
            .map_or(&mut [], Vec::as_mut_slice)
    }

    /// The number of the stop `id`. An empty `name` is none.
    #[inline]
    pub fn stop(&mut self, id: &str, name: &str) -> u32 {
        let stop = self.stops.number(id);
        if stop != 0
            && !name.is_empty()
            && self
                .names
                .get(&stop)
                .is_none_or(|known| name < known.as_str())
        {
            self.names.insert(stop, tidy(name).into());
        }
        stop
    }

    /// Stands in for a stop until a timetable names it.
    pub fn numbered_stop(&mut self, sequence: u32) -> u32 {
        self.stops.number(&format!("{NUMBERED}{sequence}"))
    }

    pub fn sequence_of(&self, stop: u32) -> Option<u32> {
        self.stops.name(stop).strip_prefix(NUMBERED)?.parse().ok()
    }

    /// Empty where the export names none.
    #[inline]
    pub fn stop_id(&self, stop: u32) -> &str {
        Some(self.stops.name(stop))
            .filter(|id| !id.starts_with(NUMBERED))
            .unwrap_or_default()
    }

    pub fn append(&mut self, mut other: Self) {
        let numbers: Vec<u32> = std::iter::once(0)
            .chain(other.stops.iter().map(|(stop, id)| {
                self.stop(id, other.names.get(&stop).map_or("", EcoString::as_str))
            }))
            .collect();
        for call in other.by_trip.values_mut().flatten() {
            call.stop = numbers[call.stop as usize];
        }
        self.by_trip.extend(other.by_trip);
    }
}
