//! The arguments that choose rows.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::dimension::{DIMENSIONS, Dimension};
use crate::answer::argument::{Argument, Kind, arguments};

arguments! {
    #[derive(Debug, Clone, Default, Serialize, Deserialize)]
    pub struct Selection {
        pub route_id: Option<String> = Argument::text(
            "A route, by id, number or label.\nFor example R-12, r12, 12 or Route 12."
        ).with_flag("route").positional() => ROUTE,
        pub date_range: Option<String> = Argument::text(
            "2026-06-15, 2026-06-15..2026-06-19, 2026-06, July, last 2 weeks or Friday. Default: all.\n\
             Also 2026-W25, 2026-Q3, 2026, this week, last month and yesterday. Words count from the file's last trip."
        ) => DATE_RANGE,
        pub late_threshold_min: Option<f64> = Argument::number(
            0.0,
            1440.0,
            "A what-if: minutes at which a trip is late.\nIt takes the place of the sealed threshold, and the answer says so."
        ).with_flag("threshold") => THRESHOLD,
        #[serde(default, rename = "where", skip_serializing_if = "Vec::is_empty")]
        pub only: Vec<String> = Argument::list(
            "Only trips with these, such as depot=North.\nA name is a kept column, or route, vehicle, device or date."
        ).named("where") => WHERE,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub without: Vec<String> = Argument::list(
            "A what-if: leave out trips with any name=value.\nThe official figure is given beside it."
        ) => WITHOUT,
    } with {
        /// By the name of a [`Dimension`].
        #[serde(flatten)]
        pub filters: BTreeMap<String, String>,
    }
}

/// Those that say who ran a trip come first, and then those that say when.
pub fn filtering() -> impl Iterator<Item = &'static Dimension<'static>> {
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
    let mut lists = Selection::arguments();
    lists.retain(|argument| matches!(argument.kind, Kind::List));
    [before, &filters, &lists, after].concat()
}
