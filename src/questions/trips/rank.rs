//! Which routes were worst?

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::rank_order::{Order, Scored};
use super::rank_scores::{self, Scores};
use super::rank_summary;
use crate::answer::argument::{Argument, CURSOR, LIMIT, arguments};
use crate::answer::context::Context;
use crate::answer::declaration::{Declaration, Show};
use crate::answer::envelope::Question;
use crate::answer::refusal::{Outcome, Refusal};
use crate::answer::reply::{Remarks, Reply};
use crate::model::capability::TRIPS;
use crate::model::named_enum;
use crate::model::policy::Verdict;
use crate::questions::figures::disclose::Summary;
use crate::questions::figures::measures::{Figures, Interval, Riders};
use crate::questions::scope::rows::Scope;
use crate::questions::scope::selection::{DATE_RANGE, Selection, THRESHOLD, with_filters};

const TOOL: Declaration = Declaration {
    name: "rank_routes",
    command: "rank",
    title: "Which routes were worst?",
    description: "Ranks routes worst first by share not on time, then median delay, each with a 95% interval, and says \
                  where neighbours are too close to call. Routes with too few trips or no late trip are listed \
                  apart, so the list may be shorter than asked for. It names every route that missed the target, also by \
                  cancelling, and gives the whole network's figures.",
    example: "--top 3",
    arguments: RankRoutes::arguments,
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
                ("Likely range", "late_pct_interval"),
                ("Close to next", "close_call_with_next"),
                ("Left early", "early_departure_count"),
                ("Riders' min", "rider_minutes_lost"),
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
            ],
        },
    ],
};

named_enum! {
    WhyUnranked {
        TooFewTrips = "too_few_trips",
        NoLateTrips = "no_late_trips",
        NoCancellations = "no_cancellations",
        NoEarlyDepartures = "no_early_departures",
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Ranking {
    order_by: Order,
    pub network: Figures,
    /// Routes with enough trips and something to rank them by, whatever `top` is.
    pub ranked_count: usize,
    pub ranked: Vec<Ranked>,
    pub unranked: Vec<Unranked>,
    /// Every route that missed the target, whatever the cause and wherever it ranks.
    missed_routes: Vec<String>,
    /// Routes whose trips of unknown outcome could tip the verdict.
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
    /// It allows for trips on one day being alike.
    pub late_pct_interval: Option<Interval>,
    /// True where the gap to the next route in the full ranking could be chance.
    close_call_with_next: bool,
    /// The 95% interval for that gap, in percentage points.
    gap_to_next_interval: Option<Interval>,
    #[serde(flatten)]
    riders: Riders,
}

#[derive(Serialize, JsonSchema)]
pub struct Unranked {
    pub route_id: String,
    route_label: Option<String>,
    reason: WhyUnranked,
    #[serde(flatten)]
    pub figures: Figures,
    #[serde(flatten)]
    riders: Riders,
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
            .sort_by_key(|route| !route.figures.needs_explaining());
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

arguments! {
    #[derive(Default, Serialize, Deserialize)]
    pub struct RankRoutes {
        pub top: Option<usize> = Argument::integer(
            1, 1_000_000,
            "Only the worst so many, with any that tie for the last place."
        ),
        ..with_filters(&[DATE_RANGE, THRESHOLD], &[]),
        pub order_by: Option<Order> = Argument::choice(
            Order::NAMES,
            "not_on_time (the default) is late and cancelled trips; late_share is only the late; cancellations and \
             early_departures are shares of trips; rider_minutes is seats times delay; firm_evidence is the low end of \
             the late share's interval."
        ),
        ..[LIMIT, CURSOR],
    } with {
        #[serde(flatten)]
        pub selection: Selection,
    }
}

impl Question for RankRoutes {
    const TOOL: Declaration = TOOL;
    type Body = Ranking;

    fn threshold_min(&self) -> Option<f64> {
        self.selection.late_threshold_min
    }

    fn answer(&self, cx: &Context<'_>) -> Outcome<Reply<Ranking>> {
        let order = self.order_by.unwrap_or_default();
        if let Some(lacking) = order
            .needs()
            .filter(|&need| !cx.data.capabilities.has(need))
        {
            return Err(Refusal::new(lacking.without, "Rank them in another order.").into());
        }
        let policy = &cx.policy;
        let scope = Scope::choose(cx, &self.selection)?;
        let Scores {
            network,
            routes,
            disclosures,
        } = rank_scores::of(cx, &scope, order, self.top)?;

        let with = |verdict| {
            routes
                .iter()
                .filter(|own| own.figures.verdict == verdict)
                .collect::<Vec<_>>()
        };
        let [missed, undetermined] = [Verdict::MissedTarget, Verdict::Undetermined].map(with);
        let has_too_few = |own: &Scored<'_>| own.has_too_few(policy);
        let [ranked, unranked] = rank_scores::in_order(cx, routes.iter(), order);
        let is_shown = |&place: &usize| {
            self.top
                .is_none_or(|top| rank_at(order, &ranked, place) <= top)
        };
        let shown = (0..ranked.len()).take_while(is_shown).count();

        let lead = rank_summary::worst(order, &ranked, shown, self.top);
        let sentences = [
            rank_summary::missed(policy, &missed),
            Some(network.sentences(&scope, policy)),
            rank_summary::undetermined(&undetermined),
            rank_summary::too_few(&unranked[..unranked.partition_point(|own| has_too_few(own))]),
            rank_summary::early_running(&routes),
        ];
        let mut remarks = Remarks::default();
        remarks.extend(network.caveats(&scope));
        let places = remarks.page_of(cx.page, "ranked", (0..shown).collect());
        let unranked = remarks.page_of(cx.page, "unranked", unranked);
        let mut ids = |field, routes: Vec<&Scored<'_>>| {
            remarks
                .page_of(cx.page, field, routes)
                .iter()
                .map(|own| own.route.id.to_string())
                .collect()
        };
        let ranking = Ranking {
            order_by: order,
            network,
            ranked_count: ranked.len(),
            ranked: places
                .into_iter()
                .map(|place| Ranked::at(order, &ranked, place))
                .collect(),
            unranked: unranked
                .into_iter()
                .map(|own| Unranked::of(order, own, has_too_few(own)))
                .collect(),
            missed_routes: ids("missed_routes", missed),
            undetermined_routes: ids("undetermined_routes", undetermined),
        };
        let rest = sentences
            .into_iter()
            .flatten()
            .map(|own| format!(" {own}"))
            .collect();
        Ok(disclosures.reply(cx, remarks, Summary { lead, rest }, ranking)?)
    }
}

fn rank_at(order: Order, ranked: &[&Scored<'_>], place: usize) -> usize {
    1 + ranked[..place].partition_point(|other| order.worse_first(other, ranked[place]).is_lt())
}

impl Ranked {
    fn at(order: Order, ranked: &[&Scored<'_>], place: usize) -> Self {
        let own = ranked[place];
        let gap = ranked.get(place + 1).map(|next| own.gap_to(next));
        Self {
            route_id: own.route.id.to_string(),
            route_label: own.route.label(),
            rank: rank_at(order, ranked, place),
            late_pct_interval: own.interval.map(Into::into),
            close_call_with_next: gap.is_some_and(|gap| gap.includes_zero()),
            gap_to_next_interval: gap.map(Into::into),
            riders: own.figures.riders,
            figures: own.figures.clone(),
        }
    }
}

impl Unranked {
    fn of(order: Order, own: &Scored<'_>, has_too_few: bool) -> Self {
        Self {
            route_id: own.route.id.to_string(),
            route_label: own.route.label(),
            reason: match order {
                _ if has_too_few => WhyUnranked::TooFewTrips,
                Order::Cancellations => WhyUnranked::NoCancellations,
                Order::EarlyDepartures => WhyUnranked::NoEarlyDepartures,
                _ => WhyUnranked::NoLateTrips,
            },
            riders: own.figures.riders,
            figures: own.figures.clone(),
        }
    }
}
