//! The arguments that choose rows.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::dimension::{DIMENSIONS, Dimension};
use crate::answer::argument::{Argument, Kind};

pub const ROUTE: Argument = Argument::new(
    "route_id",
    "route",
    Kind::Text,
    "A route, by id, number or label: R-12, r12, 12 or Route 12.",
)
.positional();
pub const DATE_RANGE: Argument = Argument::new(
    "date_range",
    "date-range",
    Kind::Text,
    "A date (2026-06-15), two dates (2026-06-15..2026-06-19), an ISO week (2026-W25), a month (2026-06), \"this \
     week\" or \"last week\". Weeks count from the file's last clean trip. Default: the whole file.",
);
pub const THRESHOLD: Argument = Argument::new(
    "late_threshold_min",
    "threshold",
    Kind::Number(0.0, 1440.0),
    "Minutes at which a trip is late, in place of the sealed threshold. The answer is then marked as a what-if.",
);

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Selection {
    pub route_id: Option<String>,
    pub date_range: Option<String>,
    pub late_threshold_min: Option<f64>,
    /// By the name of a [`Dimension`].
    #[serde(flatten)]
    pub filters: BTreeMap<String, String>,
}

/// Those that say who ran a trip come first, and then those that say when.
pub fn filtering() -> impl Iterator<Item = &'static Dimension> {
    let those = |is_listed| {
        DIMENSIONS
            .into_iter()
            .filter(move |dimension| dimension.is_listed() == is_listed)
    };
    those(true).chain(those(false))
}

/// A tool's arguments, with every filter between `before` and `after`.
pub fn with_filters(before: &[Argument], after: &[Argument]) -> Vec<Argument> {
    let filters: Vec<Argument> = filtering().filter_map(Dimension::argument).collect();
    [before, &filters, after].concat()
}
