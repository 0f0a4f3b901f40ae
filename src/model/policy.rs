//! The settings sealed at ingest, and the verdict that follows from them.

use super::named_enum;
use super::stats::Share;
use super::zone::Zone;

/// A trip that is not late but this close to the threshold is a near miss.
pub const NEAR_MISS_S: i32 = 120;
/// Leaving more than this early is an early departure.
pub const EARLY_DEPARTURE_S: i32 = 60;

named_enum! {
    Boundary {
        Inclusive = "inclusive",
        Exclusive = "exclusive",
    }
}

named_enum! {
    OddOffset {
        Flag = "flag",
        Trust = "trust",
        WallClock = "wall-clock",
    }
}

named_enum! {
    Corrections {
        Conflict = "conflict",
        LaterWins = "later-wins",
    }
}

named_enum! {
    /// What trips with no usable arrival do to a verdict.
    Treatment {
        Against = "against",
        Apart = "apart",
        Doubtful = "doubtful",
    }
}

named_enum! {
    #[derive(Default)]
    Verdict {
        MissedTarget = "missed_target",
        MetTarget = "met_target",
        Undetermined = "undetermined",
        #[default]
        TooFewTrips = "too_few_trips",
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Policy {
    pub threshold_s: i32,
    pub boundary: Boundary,
    /// The share of trips that should not be late: 8000 is 80%.
    pub target_basis_points: u64,
    pub target_is_default: bool,
    pub min_trips: u64,
    pub corrections: Corrections,
    pub cancelled: Treatment,
    /// Of flagged trips.
    pub unmeasured: Treatment,
    /// Rules 1 took rows that share an id for one trip, and a row with no route for nobody's.
    pub is_first_rules: bool,
    pub rows: RowPolicy,
}

/// The settings that decide a single row's flags, and so cannot change without its export.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct RowPolicy {
    pub max_delay_s: i64,
    pub odd_offset: OddOffset,
    pub timezone: Option<Zone>,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            threshold_s: 600,
            boundary: Boundary::Inclusive,
            target_basis_points: 8000,
            target_is_default: true,
            min_trips: 5,
            corrections: Corrections::Conflict,
            cancelled: Treatment::Against,
            unmeasured: Treatment::Doubtful,
            is_first_rules: false,
            rows: RowPolicy {
                max_delay_s: 12 * 3600,
                odd_offset: OddOffset::Flag,
                timezone: None,
            },
        }
    }
}

/// The counts on which a verdict rests.
#[derive(Debug, Clone, Copy, Default)]
pub struct Evidence {
    pub clean: u64,
    pub late: u64,
    /// Flagged trips, with each set of conflicting rows counted once.
    pub doubtful: u64,
    pub cancelled: u64,
}

impl Evidence {
    /// Of the clean trips.
    pub fn share(self) -> Share {
        Share::new(self.late, self.clean)
    }

    /// Late and total, if every flagged and cancelled trip was late.
    pub fn worst_case(self) -> Share {
        let unknown = self.doubtful + self.cancelled;
        Share::new(self.late + unknown, self.clean + unknown)
    }

    /// Late and total, if every flagged trip was on time.
    pub fn best_case(self) -> Share {
        Share::new(self.late, self.clean + self.doubtful)
    }
}

impl Policy {
    /// With a what-if threshold, if there is one.
    pub fn at_threshold(self, minutes: Option<f64>) -> Self {
        let threshold_s =
            minutes.map_or(self.threshold_s, |minutes| (minutes * 60.0).round() as i32);
        Self {
            threshold_s,
            ..self
        }
    }

    /// What sealing the same rows today would give, where the rules of the time offered no choice.
    pub fn todays(self) -> Self {
        match self.is_first_rules {
            true => Self {
                cancelled: Self::default().cancelled,
                is_first_rules: false,
                ..self
            },
            false => self,
        }
    }

    /// The smallest delay that is late.
    pub fn late_from_s(&self) -> i32 {
        self.threshold_s + i32::from(self.boundary == Boundary::Exclusive)
    }

    /// The most trips out of `total` that may be late with the target still met.
    pub fn late_allowed(&self, total: u64) -> u64 {
        total * 10_000_u64.saturating_sub(self.target_basis_points) / 10_000
    }

    pub fn meets_target(&self, Share { late, total }: Share) -> bool {
        late <= self.late_allowed(total)
    }

    pub fn verdict(&self, evidence: Evidence) -> Verdict {
        if evidence.clean < self.min_trips {
            Verdict::TooFewTrips
        } else if self.meets_target(evidence.worst_case()) {
            Verdict::MetTarget
        } else if self.meets_target(evidence.best_case()) {
            Verdict::Undetermined
        } else {
            Verdict::MissedTarget
        }
    }

    pub fn target_pct(&self) -> f64 {
        self.target_basis_points as f64 / 100.0
    }

    pub fn threshold_min(&self) -> f64 {
        (f64::from(self.threshold_s) / 0.06).round() / 1000.0
    }

    /// "10 min or more", or "over 10 min".
    pub fn late_in_words(&self) -> String {
        match self.boundary {
            Boundary::Inclusive => format!("{} min or more", self.threshold_min()),
            Boundary::Exclusive => format!("over {} min", self.threshold_min()),
        }
    }

    /// "the default target of 80% on time".
    pub fn target_in_words(&self) -> String {
        let default = if self.target_is_default {
            "default "
        } else {
            ""
        };
        format!("the {default}target of {}% on time", self.target_pct())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn verdict(clean: u64, late: u64, doubtful: u64, cancelled: u64) -> Verdict {
        Policy::default().verdict(Evidence {
            clean,
            late,
            doubtful,
            cancelled,
        })
    }

    #[test]
    fn exactly_on_target_meets_it() {
        assert_eq!(verdict(5, 1, 0, 0), Verdict::MetTarget);
        assert_eq!(verdict(9, 2, 0, 0), Verdict::MissedTarget);
        assert_eq!(verdict(4, 4, 0, 0), Verdict::TooFewTrips);
    }

    #[test]
    fn unknown_trips_that_could_tip_it_leave_it_undetermined() {
        assert_eq!(verdict(5, 0, 4, 0), Verdict::Undetermined);
        assert_eq!(verdict(5, 0, 0, 2), Verdict::Undetermined);
        assert_eq!(verdict(9, 2, 1, 0), Verdict::Undetermined);
        assert_eq!(verdict(9, 2, 0, 1), Verdict::MissedTarget);
        assert_eq!(verdict(8, 0, 2, 0), Verdict::MetTarget);
    }
}
