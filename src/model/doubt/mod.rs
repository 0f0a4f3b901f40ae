//! Reasons to distrust the export itself. Each says what was seen and what it could mean, and blames nobody.

pub mod absences;
mod near_names;
pub mod renames;
pub mod run;
use serde::Deserialize;

use super::named_enum;
use super::rounding::minutes;
use super::words::{count, number};

named_enum! {
    DoubtCode {
        CopiedSchedule = "copied_schedule",
        PiledUnderThreshold = "piled_under_threshold",
        ConstantDelay = "constant_delay",
        ClockShift = "clock_shift",
        ImpossibleRunTime = "impossible_run_time",
        UnevenSchedule = "uneven_schedule",
        ClonedTrips = "cloned_trips",
        PlaceholderTime = "placeholder_time",
        DiffersFromTimetable = "differs_from_timetable",
        DiffersFromPositions = "differs_from_positions",
        Renamed = "renamed",
        MissingDepartures = "missing_departures",
    }
}

impl DoubtCode {
    /// What of a route or a party it is about.
    pub fn subject(self) -> &'static str {
        match self {
            Self::Renamed => "name",
            Self::MissingDepartures => "rows",
            _ => "times",
        }
    }
}

named_enum! {
    /// What sql/figures/doubts.sql, off_timetable.sql and sql/archive/off_positions.sql can see.
    Sign {
        OnTheDot = "on_the_dot",
        JustUnder = "just_under",
        SameDelay = "same_delay",
        AlwaysLeavesLate = "always_leaves_late",
        AlwaysLeavesEarly = "always_leaves_early",
        FarEarly = "far_early",
        AlwaysFarLate = "always_far_late",
        TooFast = "too_fast",
        Stretched = "stretched",
        Moved = "moved",
        Repeated = "repeated",
        AtMidnight = "at_midnight",
        OffTimetable = "off_timetable",
        OffPositions = "off_positions",
    }
}

/// A sign, as one route shows it.
#[derive(Debug, Clone, Copy, Deserialize)]
pub struct Sighting {
    pub sign: Sign,
    pub suspect_count: u64,
    pub trip_count: u64,
    /// For the signs that have a size.
    pub size_s: i64,
}

impl Sighting {
    pub fn code(self) -> DoubtCode {
        match self.sign {
            Sign::OnTheDot => DoubtCode::CopiedSchedule,
            Sign::JustUnder => DoubtCode::PiledUnderThreshold,
            Sign::SameDelay => DoubtCode::ConstantDelay,
            Sign::AlwaysLeavesLate
            | Sign::AlwaysLeavesEarly
            | Sign::FarEarly
            | Sign::AlwaysFarLate => DoubtCode::ClockShift,
            Sign::TooFast => DoubtCode::ImpossibleRunTime,
            Sign::Stretched | Sign::Moved => DoubtCode::UnevenSchedule,
            Sign::Repeated => DoubtCode::ClonedTrips,
            Sign::AtMidnight => DoubtCode::PlaceholderTime,
            Sign::OffTimetable => DoubtCode::DiffersFromTimetable,
            Sign::OffPositions => DoubtCode::DiffersFromPositions,
        }
    }

    pub fn explanation(self) -> String {
        let trips = format!(
            "{} of {}",
            number(self.suspect_count),
            count(self.trip_count, "trip")
        );
        let size = minutes(self.size_s.abs());
        let way = if self.size_s < 0 { "early" } else { "late" };
        match self.sign {
            Sign::OnTheDot => format!(
                "{trips} arrived exactly when due, which is far more than came a minute early or late. The \
                 scheduled time may have been written where no arrival was recorded."
            ),
            Sign::JustUnder => format!(
                "{trips} arrived in the last {size} min before they would have been late, far more than just before or \
                 after that. Later times may have been capped or changed."
            ),
            Sign::SameDelay => format!(
                "{trips} arrived {size} min {way}, to the second. These may be estimates and not observations."
            ),
            Sign::AlwaysLeavesLate | Sign::AlwaysLeavesEarly => format!(
                "{trips} left 5 min or more {way}; the average was {size}. Either it always leaves that {way}, or the \
                 clock or the timetable is wrong."
            ),
            Sign::FarEarly => format!(
                "{trips} ran 25 min or more ahead of time, arriving {size} min early on average. A clock may be slow, \
                 or in another time zone."
            ),
            Sign::AlwaysFarLate => format!(
                "{trips} arrived 55 min or more late. Either it is always that late, or the clock is fast or in \
                 another time zone."
            ),
            Sign::TooFast => format!(
                "{trips} took under a quarter of their scheduled time. The arrival may have been recorded at the start, \
                 or the trip cut short."
            ),
            Sign::Stretched => format!(
                "{trips} were allowed longer than the same departure on other days, and would be late on its usual time. \
                 The schedule may have been changed after they ran."
            ),
            Sign::Moved => format!(
                "{trips} were due out at an unusual time, and left 5 min or more before it. The schedule may have been \
                 changed after they ran."
            ),
            Sign::Repeated => format!(
                "{trips} repeat another's date, scheduled start and delays, under a different id. One trip may be \
                 counted more than once."
            ),
            Sign::AtMidnight => format!(
                "{trips} arrived at midnight, half an hour or more from their time. 00:00 may stand for no arrival, and \
                 a profile's `null` can say so."
            ),
            Sign::OffPositions => format!(
                "{trips} that the buses' own reports show have other times in the export, by up to {size} min. The export \
                 may have been changed, or a tracker may have been on the wrong trip."
            ),
            Sign::OffTimetable => format!(
                "{trips} that match the sealed timetable are scheduled differently in the export, by up to {size} min. \
                 One of the two may be out of date, or changed."
            ),
        }
    }
}
