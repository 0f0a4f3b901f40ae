//! The same figures by day, week, month, weekday, hour, time of day, vehicle or device.

use std::cmp::{Ordering, Reverse};
use std::sync::LazyLock;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::histogram::{self, Histogram};
use crate::answer::argument::{Argument, CURSOR, Kind, LIMIT};
use crate::answer::context::Context;
use crate::answer::declaration::{Declaration, Show};
use crate::answer::envelope::Question;
use crate::answer::refusal::Outcome;
use crate::answer::reply::{Remarks, Reply};
use crate::model::capability::TRIPS;
use crate::model::stats::{Share, compare_shares};
use crate::model::words::{clip, count, number};
use crate::questions::figures::disclose::judge;
use crate::questions::figures::measures::{Figures, Grouped, Riders};
use crate::questions::figures::tally::Tally;
use crate::questions::scope::dimension::{DIMENSIONS, Dimension};
use crate::questions::scope::rows::Scope;
use crate::questions::scope::selection::{DATE_RANGE, ROUTE, Selection, THRESHOLD, with_filters};
use crate::store::grouping::Grouping;

/// In place of a dimension, it asks for the histogram.
pub const DELAY: &str = "delay";

static CHOICES: LazyLock<Vec<&str>> = LazyLock::new(|| {
    DIMENSIONS
        .iter()
        .map(|dimension| dimension.name)
        .chain([DELAY])
        .collect()
});

const TOOL: Declaration = Declaration {
    name: "break_down",
    command: "breakdown",
    title: "When, and on which bus, was it late?",
    description: "Gives the same figures as get_route_performance for each day, week, month, weekday, hour, time \
                  of day, vehicle or device, for one route or the network, with early departures, near misses, booked seats on \
                  late trips and load. by=delay gives the histogram of delays, and whether the threshold sits in a \
                  gap.",
    example: "day 12",
    arguments: || {
        let by = Argument::new(
            "by",
            "by",
            Kind::Choice(&CHOICES),
            "What to group trips by.",
        );
        let worst_first = Argument::new(
            "worst_first",
            "worst-first",
            Kind::Switch,
            "By late share, with groups of too few trips last.",
        );
        with_filters(
            &[by.required().positional(), ROUTE, DATE_RANGE, THRESHOLD],
            &[worst_first, LIMIT, CURSOR],
        )
    },
    needs: &[TRIPS],
    shows: &[
        Show::List {
            title: "",
            path: "groups",
            columns: &[
                ("Group", "key"),
                ("Trips", "trip_count"),
                ("Late", "late_count"),
                ("Late %", "late_pct"),
                ("Adjusted %", "adjusted/late_pct"),
                ("Cancelled", "cancelled_count"),
                ("Median", "median_delay_min"),
                ("p90", "p90_delay_min"),
                ("Verdict", "verdict"),
                ("Excluded", "flagged_or_excluded_count"),
                ("Near", "near_miss_count"),
                ("Left early", "early_departure_count"),
                ("Late seats", "seats_on_late_trips"),
                ("Load %", "load_pct"),
            ],
        },
        Show::List {
            title: "",
            path: "histogram",
            columns: &[
                ("From, min", "from_min"),
                ("Under, min", "to_min"),
                ("Trips", "trip_count"),
                ("Late", "late_count"),
            ],
        },
    ],
};

#[derive(Serialize, JsonSchema)]
pub struct Breakdown {
    #[schemars(extend("enum" = *CHOICES))]
    by: String,
    route_id: Option<String>,
    overall: Group,
    group_count: usize,
    /// In time order or by id, unless worst_first. Empty for by=delay.
    pub groups: Vec<Group>,
    #[serde(flatten)]
    pub delays: Option<Histogram>,
}

#[derive(Serialize, JsonSchema)]
pub struct Group {
    /// Null for rows that lack what they are grouped by.
    pub key: Option<String>,
    #[serde(flatten)]
    pub figures: Figures,
    #[serde(flatten)]
    riders: Riders,
}

impl Group {
    fn new(key: Option<String>, figures: Figures) -> Self {
        Self {
            key,
            riders: figures.riders,
            figures,
        }
    }

    fn share(&self) -> Share {
        self.figures.share()
    }

    fn name(&self) -> String {
        clip(self.key.as_deref().unwrap_or_default())
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct BreakDown {
    pub by: String,
    #[serde(default)]
    pub worst_first: bool,
    #[serde(flatten)]
    pub selection: Selection,
}

impl BreakDown {
    pub fn by(by: &str, selection: &Selection) -> Self {
        Self {
            by: by.into(),
            worst_first: false,
            selection: selection.clone(),
        }
    }
}

impl Question for BreakDown {
    const TOOL: Declaration = TOOL;
    type Body = Breakdown;

    fn threshold_min(&self) -> Option<f64> {
        self.selection.late_threshold_min
    }

    fn answer(&self, cx: &Context<'_>) -> Outcome<Reply<Breakdown>> {
        let by = Dimension::named(&self.by);
        if let Some(by) = by {
            by.check(cx, "Break it down by day, weekday, hour or delay.")?;
        }
        let scope = Scope::choose(cx, &self.selection)?;
        let ([tally], disclosures) =
            judge(cx, &scope, [Grouping::measured(by.map(Dimension::term))])?;
        let Grouped { total, groups } = tally.figures(cx, &disclosures, ["overall", "groups.*"])?;
        let mut groups: Vec<Group> = groups
            .into_iter()
            .map(|(key, figures)| Group::new(key, figures))
            .collect();
        let group_count = groups.len();
        let mut summary = total.sentences(&scope, &cx.policy);
        let mut remarks = Remarks::default();
        remarks.extend(total.caveats(&scope, &cx.policy));

        let mut delays = None;
        if let Some(by) = by {
            let min_trips = cx.policy.min_trips;
            groups.sort_by(|a, b| by.compare(a.key.as_deref(), b.key.as_deref()));
            let measured: Vec<&Group> = groups
                .iter()
                .filter(|group| group.key.is_some() && group.share().total > 0)
                .collect();
            let small = measured
                .iter()
                .filter(|group| group.share().total < min_trips)
                .count() as u64;
            if small > 0 {
                remarks.caveat(format!(
                    "Too few clean trips to judge alone (under {min_trips}): {}.",
                    by.counted(small)
                ));
            }
            summary += &worst_in_words(by, &measured, min_trips);
            if self.worst_first {
                groups.sort_by(|a, b| worse_first(a.share(), b.share(), min_trips));
            }
            groups = remarks.page_of(cx.page, "groups", groups);
        } else {
            let (histogram, sentence) =
                histogram::of(cx, &Tally::of(cx, &scope, histogram::by_delay())?)?;
            summary += &sentence;
            delays = Some(histogram);
        }
        let breakdown = Breakdown {
            by: self.by.clone(),
            route_id: scope.route.map(|route| route.id.to_string()),
            overall: Group::new(Some("all".into()), total),
            group_count,
            groups,
            delays,
        };
        Ok(disclosures.reply(cx, remarks, summary, breakdown)?)
    }
}

/// One late trip in a quiet hour is not the worst, so groups with too few trips come last.
fn worse_first(a: Share, b: Share, min_trips: u64) -> Ordering {
    let standing = |share: Share| (share.total >= min_trips, share.total > 0);
    standing(b)
        .cmp(&standing(a))
        .then(compare_shares(b, a))
        .then(b.late.cmp(&a.late))
}

/// Names the group with the most late trips and, where it is another, the one with the highest share.
fn worst_in_words(by: &Dimension, groups: &[&Group], min_trips: u64) -> String {
    let with_late = || groups.iter().filter(|group| group.share().late > 0);
    let Some(most) =
        with_late().min_by_key(|group| (Reverse(group.share().late), group.share().total))
    else {
        return String::new();
    };
    let ties = with_late()
        .filter(|group| group.share() == most.share())
        .count() as u64
        - 1;
    let mut text = format!(
        " There were late trips in {} of {}; {}{} had the most, {}.",
        number(with_late().count() as u64),
        by.counted(groups.len() as u64),
        most.name(),
        if ties > 0 {
            format!(" and {} each", count(ties, "other"))
        } else {
            String::new()
        },
        most.figures.late_in_words(),
    );
    let highest = groups
        .iter()
        .min_by(|a, b| worse_first(a.share(), b.share(), min_trips));
    if let Some(highest) = highest
        && highest.share().total >= min_trips
        && compare_shares(highest.share(), most.share()).is_gt()
    {
        text += &format!(
            " The highest share was {}, with {}.",
            highest.name(),
            highest.figures.late_in_words()
        );
    }
    text
}
