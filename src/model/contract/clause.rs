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
        Rate = "rate",
    }
}

named_enum! {
    /// A charge's event, a target's measure, or what a rate is for.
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
        KmOperated = "km_operated",
        Km = "km",
        Trip = "trip",
    }
}

impl Subject {
    /// It judges visits to stops, where the others judge trips.
    pub fn is_of_visits(self) -> bool {
        matches!(self, Self::Stops | Self::ExcessWait)
    }

    pub fn is_by_km(self) -> bool {
        matches!(self, Self::Km | Self::KmOperated)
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
        Contested = "contested",
    }
}

named_enum! {
    /// What becomes of the amount that an unmeasured trip could cost.
    Unmeasured {
        Held = "held",
        Apart = "apart",
        Against = "against",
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
    /// Due each day. With no number, those that have a trip listed that day.
    pub buses: ByParty,
    pub rate: Option<Rate>,
    pub caps: Caps,
    pub unmeasured: Unmeasured,
    /// A timetabled trip that the export lacks is held for, as an unmeasured one is.
    pub holds_absent: bool,
    /// Cancelled trips count against it by default, and not because it says so.
    pub implies_cancelled: bool,
}

#[derive(Debug, Clone)]
pub struct Rate {
    pub minor: ByParty,
    /// In thousandths of a unit, for each period.
    pub assured: ByParty,
    /// The shares of the rate for assured units that were not run, and for units beyond them.
    pub shortfall_ppm: i64,
    pub excess_ppm: i64,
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

/// A number for each party that is named, and for any other.
#[derive(Debug, Clone, Default)]
pub struct ByParty {
    pub named: Vec<(String, i64)>,
    pub each: Option<i64>,
}

impl ByParty {
    pub fn of_named(&self, party: &str) -> Option<i64> {
        let own = self.named.iter().find(|(named, _)| named == party);
        own.map(|&(_, number)| number)
    }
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

    /// It makes no sense for an export that cannot mark a cancellation.
    pub fn needs_cancellations(&self) -> bool {
        self.counts(Breach::Cancelled) && !self.implies_cancelled
    }

    /// It charges for each bus that has a trip listed and did not run, and not against a number.
    pub fn counts_listed_buses(&self) -> bool {
        self.counts(Breach::BusDay) && self.buses.each.is_none() && self.buses.named.is_empty()
    }

    /// Its buses, rates and assured units.
    pub fn by_party(&self) -> impl Iterator<Item = &ByParty> {
        let of_rate = self
            .rate
            .iter()
            .flat_map(|rate| [&rate.minor, &rate.assured]);
        of_rate.chain([&self.buses])
    }

    pub fn named_parties_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let of_rate = self.rate.iter_mut();
        of_rate
            .flat_map(|rate| [&mut rate.minor, &mut rate.assured])
            .chain([&mut self.buses])
            .flat_map(|numbers| &mut numbers.named)
            .map(|(party, _)| party)
    }
}
