//! Which routes were worst?

use std::cmp::{Ordering, Reverse};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::answer::argument::{Argument, CURSOR, Kind, LIMIT};
use crate::answer::context::Context;
use crate::answer::declaration::{Declaration, Show};
use crate::answer::envelope::Question;
use crate::answer::refusal::Outcome;
use crate::answer::reply::{Remarks, Reply};
use crate::model::capability::TRIPS;
use crate::model::named_enum;
use crate::model::policy::Verdict;
use crate::model::stats::{compare_shares, newcombe};
use crate::model::words::{agree, count, list};
use crate::questions::figures::disclose::scan;
use crate::questions::figures::measures::{Figures, Grouped, Interval, Measures};
use crate::questions::scope::dimension;
use crate::questions::scope::rows::Scope;
use crate::questions::scope::selection::{DATE_RANGE, Selection, THRESHOLD, with_filters};
use crate::store::grouping::Grouping;
use crate::store::routes::Route;

/// How many routes a sentence names before it counts the rest.
const NAMED: usize = 12;

const TOOL: Declaration = Declaration {
    name: "rank_routes",
    command: "rank",
    title: "Which routes were worst?",
    description: "Ranks routes worst first by late share, then median delay, each with a 95% interval, and says \
                  where neighbours are too close to call. Routes with too few trips or no late trip are listed \
                  apart, so the list may be shorter than asked for. Also gives the whole network's figures.",
    example: "--top 3",
    arguments: || {
        let top = Argument::new(
            "top",
            "top",
            Kind::Integer(1, 1_000_000),
            "Only the worst so many, with any that tie for the last place.",
        );
        with_filters(&[top, DATE_RANGE, THRESHOLD], &[LIMIT, CURSOR])
    },
    needs: &[TRIPS],
    shows: &[
        Show::List {
            title: "Ranked",
            path: "ranked",
            columns: &[
                ("Rank", "rank"),
                ("Route", "route_id"),
                ("Trips", "trip_count"),
                ("Late", "late_count"),
                ("Late %", "late_pct"),
                ("Adjusted %", "adjusted/late_pct"),
                ("Cancelled", "cancelled_count"),
                ("Median", "median_delay_min"),
                ("Verdict", "verdict"),
                ("95% interval", "late_pct_interval"),
                ("Close call", "close_call_with_next"),
            ],
        },
        Show::List {
            title: "Not ranked",
            path: "unranked",
            columns: &[
                ("Route", "route_id"),
                ("Trips", "trip_count"),
                ("Late", "late_count"),
                ("Adjusted %", "adjusted/late_pct"),
                ("Cancelled", "cancelled_count"),
                ("Median", "median_delay_min"),
                ("Worst", "max_delay_min"),
                ("Verdict", "verdict"),
                ("Why", "reason"),
            ],
        },
    ],
};

named_enum! {
    WhyUnranked {
        TooFewTrips = "too_few_trips",
        NoLateTrips = "no_late_trips",
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Ranking {
    pub network: Figures,
    /// Routes with a late trip and enough trips, whatever `top` is.
    ranked_count: usize,
    pub ranked: Vec<Ranked>,
    pub unranked: Vec<Unranked>,
    /// Routes whose flagged or cancelled trips could tip the verdict.
    undetermined_routes: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Ranked {
    pub route_id: String,
    route_label: Option<String>,
    /// Equal routes share one.
    rank: usize,
    #[serde(flatten)]
    pub figures: Figures,
    /// Wilson's 95% interval.
    pub late_pct_interval: Option<Interval>,
    /// True where the gap to the next route in the full ranking could be chance.
    close_call_with_next: bool,
    /// Newcombe's 95% interval for that gap, in percentage points.
    gap_to_next_interval: Option<Interval>,
}

#[derive(Serialize, JsonSchema)]
pub struct Unranked {
    pub route_id: String,
    route_label: Option<String>,
    reason: WhyUnranked,
    #[serde(flatten)]
    pub figures: Figures,
}

/// A route's place in a ranking.
#[derive(Serialize)]
#[serde(untagged)]
pub enum Standing {
    Ranked(Ranked),
    Unranked(Unranked),
}

impl Ranking {
    /// Every route. One that cannot be judged stands above those with nothing late, so that it never reads as
    /// good news.
    pub fn take_standings(&mut self) -> Vec<Standing> {
        self.unranked
            .sort_by_key(|route| !route.figures.official.needs_explaining());
        let ranked = self.ranked.drain(..).map(Standing::Ranked);
        ranked
            .chain(self.unranked.drain(..).map(Standing::Unranked))
            .collect()
    }
}

impl Standing {
    pub fn route_id(&self) -> &str {
        match self {
            Self::Ranked(Ranked { route_id, .. }) | Self::Unranked(Unranked { route_id, .. }) => {
                route_id
            }
        }
    }

    pub fn figures(&self) -> &Figures {
        match self {
            Self::Ranked(Ranked { figures, .. }) | Self::Unranked(Unranked { figures, .. }) => {
                figures
            }
        }
    }
}

struct Scored<'a> {
    route: &'a Route,
    figures: Figures,
}

impl std::ops::Deref for Scored<'_> {
    type Target = Measures;

    fn deref(&self) -> &Measures {
        &self.figures.official
    }
}

fn worse_first(a: &Measures, b: &Measures) -> Ordering {
    compare_shares(b.share(), a.share()).then(b.median_ds.cmp(&a.median_ds))
}

#[derive(Default, Serialize, Deserialize)]
pub struct RankRoutes {
    pub top: Option<usize>,
    #[serde(flatten)]
    pub selection: Selection,
}

impl Question for RankRoutes {
    const TOOL: Declaration = TOOL;
    type Body = Ranking;

    fn threshold_min(&self) -> Option<f64> {
        self.selection.late_threshold_min
    }

    fn answer(&self, cx: &Context<'_>) -> Outcome<Reply<Ranking>> {
        let scope = Scope::choose(cx, &self.selection)?;
        let ([by_route], disclosures) = scan(
            cx,
            &scope,
            [Grouping::measured(Some(dimension::ROUTE.term()))],
        )?;
        let Grouped {
            total: network,
            groups,
        } = by_route.figures(cx, &disclosures, ["network", "ranked|unranked.*"])?;
        let score = |(id, figures): (Option<String>, Figures)| {
            Some(Scored {
                route: cx.data.routes.with_id(&id?)?,
                figures,
            })
        };
        let mut routes: Vec<Scored<'_>> = groups.into_iter().filter_map(score).collect();
        routes.sort_by_key(|scored| scored.route.number);

        let undetermined: Vec<_> = routes
            .iter()
            .filter(|route| route.verdict == Verdict::Undetermined)
            .collect();
        let (mut ranked, mut unranked): (Vec<_>, Vec<_>) = routes
            .iter()
            .partition(|route| route.verdict != Verdict::TooFewTrips && route.late_count > 0);
        ranked.sort_by(|a, b| worse_first(a, b));
        unranked.sort_by_key(|route| {
            (
                route.verdict != Verdict::TooFewTrips,
                Reverse(route.late_count),
            )
        });
        let shown = (0..ranked.len())
            .take_while(|&place| self.top.is_none_or(|top| rank_at(&ranked, place) <= top))
            .count();

        let sentences = [
            worst_in_words(&ranked, shown, self.top),
            network.sentences(&scope, &cx.policy),
            unjudged_in_words(&undetermined, &unranked),
        ];
        let mut remarks = Remarks::default();
        remarks.extend(network.exclusions(&scope));
        let places = remarks.page_of(cx.page, "ranked", (0..shown).collect());
        let unranked = remarks.page_of(cx.page, "unranked", unranked);
        let undetermined = remarks.page_of(cx.page, "undetermined_routes", undetermined);
        let ranking = Ranking {
            network,
            ranked_count: ranked.len(),
            ranked: places
                .into_iter()
                .map(|place| Ranked::at(&ranked, place))
                .collect(),
            unranked: unranked.into_iter().map(Unranked::of).collect(),
            undetermined_routes: undetermined
                .iter()
                .map(|scored| scored.route.id.to_string())
                .collect(),
        };
        Ok(disclosures.reply(
            cx,
            remarks,
            sentences.join(" ").trim_end().to_owned(),
            ranking,
        )?)
    }
}

fn rank_at(ranked: &[&Scored<'_>], place: usize) -> usize {
    1 + ranked[..place].partition_point(|other| worse_first(other, ranked[place]).is_lt())
}

impl Ranked {
    fn at(ranked: &[&Scored<'_>], place: usize) -> Self {
        let own = ranked[place];
        let gap = ranked
            .get(place + 1)
            .map(|next| newcombe(own.share(), next.share()));
        Self {
            route_id: own.route.id.to_string(),
            route_label: own.route.label(),
            rank: rank_at(ranked, place),
            late_pct_interval: own.interval(),
            close_call_with_next: gap.is_some_and(|gap| gap.includes_zero()),
            gap_to_next_interval: gap.map(Into::into),
            figures: own.figures.clone(),
        }
    }
}

impl Unranked {
    fn of(own: &Scored<'_>) -> Self {
        Self {
            route_id: own.route.id.to_string(),
            route_label: own.route.label(),
            reason: match own.verdict {
                Verdict::TooFewTrips => WhyUnranked::TooFewTrips,
                _ => WhyUnranked::NoLateTrips,
            },
            figures: own.figures.clone(),
        }
    }
}

fn worst_in_words(ranked: &[&Scored<'_>], shown: usize, top: Option<usize>) -> String {
    if ranked.is_empty() {
        return "No route with enough trips had a late one, so none is ranked.".into();
    }
    let each = ranked[..shown]
        .iter()
        .map(|own| format!("{}, late on {}", own.route.name(), own.late_in_words()));
    let mut text = format!(
        "Worst first: {}",
        each.take(5).collect::<Vec<_>>().join("; ")
    );
    text += &if shown > 5 {
        format!("; and {} more.", shown - 5)
    } else {
        ".".into()
    };
    if top > Some(ranked.len()) {
        let next = ["second", "third", "fourth", "fifth"]
            .get(ranked.len() - 1)
            .unwrap_or(&"other");
        text += &format!(" There is no {next}: no other route with enough trips had a late one.");
    }
    if let [first, second, ..] = ranked
        && newcombe(first.share(), second.share()).includes_zero()
    {
        text += &format!(
            " {} against {} is a close call.",
            first.route.name(),
            second.route.name()
        );
    }
    text
}

/// So that a dead tracker never reads as good news.
fn unjudged_in_words(undetermined: &[&Scored<'_>], unranked: &[&Scored<'_>]) -> String {
    let mut sentences = Vec::new();
    if !undetermined.is_empty() {
        let names = list(undetermined.iter().map(|own| own.route.name()), 4 * NAMED);
        let verb = agree(undetermined.len() as u64, "is", "are");
        sentences.push(format!(
            "{names} {verb} undetermined: flagged or cancelled trips could tip the verdict."
        ));
    }
    let few = unranked
        .iter()
        .filter(|own| own.verdict == Verdict::TooFewTrips);
    let few = few.map(|own| match own.max_delay_min {
        Some(worst) => format!(
            "{} ({} of {} late, worst {worst:+} min)",
            own.route.name(),
            own.late_count,
            own.trip_count
        ),
        None => format!(
            "{} (no clean trip, {})",
            own.route.name(),
            count(own.flagged_or_excluded_count, "excluded row")
        ),
    });
    let few = list(few, NAMED);
    sentences.extend((!few.is_empty()).then(|| format!("Too few trips to rank: {few}.")));
    sentences.join(" ")
}
