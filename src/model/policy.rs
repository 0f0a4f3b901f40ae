//! The settings sealed at ingest, and the verdict that follows from them.

use super::named_enum;
use super::stats::Share;
use super::visit::StopWindow;
use super::zone::Zone;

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
    pub stop_window: StopWindow,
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
            stop_window: StopWindow::default(),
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
pub struct VerdictCounts {
    pub clean: u64,
    pub late: u64,
    pub cancelled: u64,
    /// Flagged trips. Rows that share a date, an id and their scheduled times count once.
    pub flagged_trips: u64,
    /// Of those, the ones that arrived late and whose fault is in something else.
    pub seen_late: u64,
    pub strays: Strays,
    /// Clean trips whose derived arrival is too close to the threshold to call, by the side on which they are counted.
    pub close_on_time: u64,
    pub close_late: u64,
}

/// Flagged rows that lack a route or a date, and may belong among some trips.
#[derive(Debug, Clone, Copy, Default)]
pub struct Strays {
    /// Those whose own times do not show them on time.
    pub may_be_late: u64,
    pub may_be_on_time: u64,
}

impl VerdictCounts {
    /// Of the clean trips.
    pub fn share(self) -> Share {
        Share::new(self.late, self.clean)
    }

    /// For a day among others, which would each count the same undated rows.
    pub fn without_strays(self) -> Self {
        Self {
            strays: Strays::default(),
            ..self
        }
    }

    /// With other trips that have the same strays.
    pub fn plus(self, other: Self) -> Self {
        Self {
            clean: self.clean + other.clean,
            late: self.late + other.late,
            cancelled: self.cancelled + other.cancelled,
            flagged_trips: self.flagged_trips + other.flagged_trips,
            seen_late: self.seen_late + other.seen_late,
            strays: other.strays,
            close_on_time: self.close_on_time + other.close_on_time,
            close_late: self.close_late + other.close_late,
        }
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

    /// The share of trips that may be late.
    pub fn allowed(&self) -> f64 {
        1.0 - self.target_pct() / 100.0
    }

    /// The cancelled and flagged trips that are treated so.
    fn treated(&self, evidence: VerdictCounts, treatment: Treatment) -> u64 {
        u64::from(self.cancelled == treatment) * evidence.cancelled
            + u64::from(self.unmeasured == treatment) * evidence.flagged_trips
    }

    /// Nobody is charged for a row that may be another's, so strays can only leave a verdict open.
    pub fn strays(&self, evidence: VerdictCounts) -> Strays {
        match self.unmeasured == Treatment::Apart {
            true => Strays::default(),
            false => evidence.strays,
        }
    }

    /// The trips that are known to be on time or not.
    pub fn judged(&self, evidence: VerdictCounts) -> Share {
        let against = self.treated(evidence, Treatment::Against);
        evidence.share().plus(Share::new(against, against))
    }

    /// With every doubtful trip late.
    pub fn worst_case(&self, evidence: VerdictCounts) -> Share {
        let unknown =
            self.treated(evidence, Treatment::Doubtful) + self.strays(evidence).may_be_late;
        self.judged(evidence)
            .plus(Share::new(unknown + evidence.close_on_time, unknown))
    }

    /// With every doubtful trip that ran on time, unless it was seen to be late.
    pub fn best_case(&self, evidence: VerdictCounts) -> Share {
        let flagged = u64::from(self.unmeasured == Treatment::Doubtful) * evidence.flagged_trips;
        let late = evidence.late - evidence.close_late;
        self.judged(VerdictCounts { late, ..evidence })
            .plus(Share::new(
                evidence.seen_late.min(flagged),
                flagged + self.strays(evidence).may_be_on_time,
            ))
    }

    /// For the cases that a question tries. sql/figures/judged.sql gives the verdict on the rows as they are.
    pub fn verdict(&self, evidence: VerdictCounts) -> Verdict {
        if self.judged(evidence).total < self.min_trips {
            Verdict::TooFewTrips
        } else if self.meets_target(self.worst_case(evidence)) {
            Verdict::MetTarget
        } else if self.meets_target(self.best_case(evidence)) {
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

    pub fn treatments_in_words(&self) -> String {
        let [cancelled, flagged] =
            [self.cancelled, self.unmeasured].map(|treatment| match treatment {
                Treatment::Against => "counts as not on time",
                Treatment::Apart => "is left out",
                Treatment::Doubtful => "can leave a verdict undetermined",
            });
        format!("A cancelled trip {cancelled}, and a flagged one {flagged}.")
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
