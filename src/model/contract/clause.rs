//! One clause. Whatever its kind, its bands say what counts against a party.

use std::ops::RangeInclusive;

use super::money::{Caps, Sum};
use crate::model::day::Day;
use crate::model::named_enum;
use crate::model::times::{Weekdays, Window};

/// Further from the timetable than any trip can be.
pub const ENDLESS_S: i64 = 1 << 40;

named_enum! {
    ClauseKind {
        TripCharge = "trip_charge",
        BusDayCharge = "bus_day_charge",
        Target = "target",
    }
}

named_enum! {
    /// A charge's event, or a target's measure.
    Subject {
        LateArrival = "late_arrival",
        LateDeparture = "late_departure",
        EarlyDeparture = "early_departure",
        Cancelled = "cancelled",
        Unmeasured = "unmeasured",
        Absent = "absent",
        BusDay = "bus_day",
        Arrival = "arrival",
        Departure = "departure",
        Operated = "operated",
        Stops = "stops",
        ExcessWait = "excess_wait",
    }
}

impl Subject {
    /// It judges visits to stops, where the others judge trips.
    pub fn is_of_visits(self) -> bool {
        matches!(self, Self::Stops | Self::ExcessWait)
    }

    pub fn unit(self) -> &'static str {
        if self.is_of_visits() {
            "stop visit"
        } else {
            "trip"
        }
    }
}

named_enum! {
    /// The end of a trip whose delay a clause reads.
    End {
        Arrival = "arrival",
        Departure = "departure",
    }
}

named_enum! {
    Breach {
        Late = "late",
        Early = "early",
        Cancelled = "cancelled",
        Unmeasured = "unmeasured",
        Absent = "absent",
        BusDay = "bus_day",
    }
}

#[derive(Debug, Clone)]
pub struct Clause {
    pub id: String,
    pub line: usize,
    pub kind: ClauseKind,
    pub subject: Subject,
    pub limits: Limits,
    pub bands: Vec<Band>,
    /// A trip is also in the late band if it is delayed by more than this share of its scheduled run.
    pub grace_ppm: Option<i64>,
    pub timepoints_only: bool,
    pub target: Option<Target>,
    pub buses: Buses,
    pub caps: Caps,
}

#[derive(Debug, Clone)]
pub struct Band {
    pub breach: Breach,
    /// Of a late or early band. Early ones are negative.
    pub delays_s: Option<RangeInclusive<i64>>,
    /// For each; 0 under a target.
    pub amount_minor: i64,
}

#[derive(Debug, Clone, Copy)]
pub struct Target {
    pub aim: Aim,
    /// Part of a step short counts as a step.
    pub part_steps: bool,
    pub min_trips: i64,
    pub penalty: Option<Sum>,
    pub bonus: Option<Sum>,
}

/// Where the penalty starts, where the bonus does, and one step.
#[derive(Debug, Clone, Copy)]
pub enum Aim {
    Share {
        target_ppm: i64,
        bonus_from_ppm: i64,
        step_ppm: i64,
    },
    Wait {
        target_s: i64,
        bonus_below_s: i64,
        step_s: i64,
    },
}

/// How many are due each day. With neither, those that have a trip listed that day.
#[derive(Debug, Clone, Default)]
pub struct Buses {
    pub named: Vec<(String, i64)>,
    pub each: Option<i64>,
}

#[derive(Debug, Clone)]
pub struct Limits {
    pub from: Option<Day>,
    pub to: Option<Day>,
    pub weekdays: Weekdays,
    pub window: Option<Window>,
    pub conditions: Vec<Condition>,
    /// A condition may name a value that no trip has.
    pub may_match_nothing: bool,
}

/// What `where` or `without` says of one name.
#[derive(Debug, Clone)]
pub struct Condition {
    pub line: usize,
    pub is_without: bool,
    pub name: String,
    pub values: Vec<String>,
}

impl Clause {
    pub fn reads(&self) -> Option<End> {
        let end = match self.subject {
            Subject::LateDeparture | Subject::EarlyDeparture | Subject::Departure => End::Departure,
            Subject::Stops => return None,
            _ => End::Arrival,
        };
        self.bands
            .iter()
            .any(|band| band.delays_s.is_some())
            .then_some(end)
    }

    pub fn counts(&self, breach: Breach) -> bool {
        self.bands.iter().any(|band| band.breach == breach)
    }
}

impl Limits {
    pub fn holds_on(&self, day: Day) -> bool {
        self.from.is_none_or(|from| from <= day)
            && self.to.is_none_or(|to| day <= to)
            && self.weekdays.bits() >> day.weekday() & 1 == 1
    }
}
