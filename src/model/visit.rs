//! A trip's call at a stop.

use super::named_enum;

/// A visit's id is its trip's `row_id` times this, plus its order.
pub const ID_SPAN: i64 = 10_000_000;

named_enum! {
    /// What became of a visit. Only clean ones enter figures.
    VisitStatus {
        Clean = "clean",
        Flagged = "flagged",
        Duplicate = "duplicate",
        Skipped = "skipped",
        Unmeasured = "unmeasured",
        NotInService = "not_in_service",
        Superseded = "superseded",
    }
}

named_enum! {
    /// Why a visit is flagged.
    Fault {
        InvalidTimestamp = "invalid_timestamp",
        ImplausibleDelay = "implausible_delay",
        LeavesBeforeArriving = "leaves_before_arriving",
        NoScheduledTime = "no_scheduled_time",
        ConflictingVisit = "conflicting_visit",
        UnusableRow = "unusable_row",
        SealedWithoutTimes = "sealed_without_times",
        ConflictingCopy = "conflicting_copy",
        UnusableTrip = "unusable_trip",
        TimesRunBackwards = "times_run_backwards",
        UnknownStatus = "unknown_status",
        HeadwayOnly = "headway_only",
    }
}

named_enum! {
    StopRole {
        First = "first",
        Between = "between",
        Last = "last",
        Only = "only",
    }
}

impl Fault {
    /// It comes of comparing trips with each other, and is worked out afresh at each ingest.
    pub fn is_of_the_trip(self) -> bool {
        matches!(self, Self::ConflictingCopy | Self::UnusableTrip)
    }
}

/// A visit is on time from `early_s` before it is due to `late_s` after, both included.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct StopWindow {
    pub early_s: u32,
    pub late_s: u32,
}

impl Default for StopWindow {
    fn default() -> Self {
        Self {
            early_s: 60,
            late_s: 300,
        }
    }
}

impl StopWindow {
    /// `1,5`, in minutes.
    pub fn parse(text: &str) -> Option<Self> {
        let seconds = |minutes: &str| {
            let minutes = minutes
                .trim()
                .parse::<f64>()
                .ok()
                .filter(|minutes| (0.0..=1440.0).contains(minutes))?;
            Some((60.0 * minutes).round() as u32)
        };
        let (early, late) = text.split_once(',')?;
        Some(Self {
            early_s: seconds(early)?,
            late_s: seconds(late)?,
        })
    }
}

/// "1 min early to 5 min late".
impl std::fmt::Display for StopWindow {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let [early, late] =
            [self.early_s, self.late_s].map(|seconds| super::words::duration(seconds as i32));
        write!(f, "{early} early to {late} late")
    }
}
