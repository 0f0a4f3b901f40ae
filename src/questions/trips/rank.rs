//! Which routes were worst?

use std::cmp::Ordering;

use schemars::JsonSchema;
use serde::Serialize;

use crate::answer::argument::{Argument, CURSOR, Kind, LIMIT};
use crate::answer::ask::Ask;
use crate::answer::refusal::Outcome;
use crate::answer::tool::{Show, Tool, body, schema_of};
use crate::model::capability::TRIPS;
use crate::model::named_enum;
use crate::model::policy::Verdict;
use crate::model::stats::{compare_shares, newcombe};
use crate::model::words::{agree, clip, count, list};
use crate::questions::scope::audit;
use crate::questions::scope::figures::{Figures, Interval, Measures};
use crate::questions::scope::filters::{DATE_RANGE, THRESHOLD, TIME_OF_DAY, VEHICLE, WEEKDAY};
use crate::questions::scope::routes::Route;
use crate::questions::scope::scope::Scope;
use crate::questions::scope::tally::Tally;

/// How many routes a sentence names before it counts the rest.
const NAMED: usize = 12;

pub const TOOL: Tool = Tool {
    name: "rank_routes",
    command: "rank",
    title: "Which routes were worst?",
    description: "Ranks routes worst first by late share, then median delay, each with a 95% interval, and says \
                  where neighbours are too close to call. Routes with too few trips or no late trip are listed \
                  apart, so the list may be shorter than asked for. Also gives the whole network's figures.",
    example: "--top 3",
    arguments: &[
        Argument::new(
            "top",
            "top",
            Kind::Integer(1, 1_000_000),
            "Only the worst so many, with any that tie for the last place.",
        ),
        DATE_RANGE,
        THRESHOLD,
        VEHICLE,
        WEEKDAY,
        TIME_OF_DAY,
        LIMIT,
        CURSOR,
    ],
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
    answer: |ask| body(answer(ask)?),
    body_schema: schema_of::<Ranking>,
};

named_enum! {
    WhyUnranked {
        TooFewTrips = "too_few_trips",
        NoLateTrips = "no_late_trips",
    }
}

#[derive(Serialize, JsonSchema)]
struct Ranking {
    network: Figures,
    /// Routes with a late trip and enough trips, whatever `top` is.
    ranked_count: usize,
    ranked: Vec<Ranked>,
    unranked: Vec<Unranked>,
    /// Routes whose flagged or cancelled trips could tip the verdict.
    undetermined_routes: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
struct Ranked {
    route_id: String,
    route_label: Option<String>,
    /// Equal routes share one.
    rank: usize,
    #[serde(flatten)]
    figures: Figures,
    /// Wilson's 95% interval.
    late_pct_interval: Option<Interval>,
    /// True where the gap to the next route in the full ranking could be chance.
    close_call_with_next: bool,
    /// Newcombe's 95% interval for that gap, in percentage points.
    gap_to_next_interval: Option<Interval>,
}

#[derive(Serialize, JsonSchema)]
struct Unranked {
    route_id: String,
    route_label: Option<String>,
    reason: WhyUnranked,
    #[serde(flatten)]
    figures: Figures,
}

type Scored<'a> = (&'a Route, Figures);

fn worse_first(a: &Measures, b: &Measures) -> Ordering {
    compare_shares(b.share(), a.share()).then(b.median_cs.cmp(&a.median_cs))
}

fn answer(ask: &mut Ask<'_>) -> Outcome<Ranking> {
    let scope = Scope::of(ask)?;
    let (network, routes) = score_routes(ask, &scope)?;
    let with_verdict = |test: fn(&Measures) -> bool| {
        routes
            .iter()
            .filter(move |(_, figures)| test(&figures.official))
    };
    let undetermined: Vec<&Scored<'_>> =
        with_verdict(|route| route.verdict == Verdict::Undetermined).collect();
    let mut ranked: Vec<_> =
        with_verdict(|route| route.verdict != Verdict::TooFewTrips && route.late_count > 0)
            .collect();
    let mut unranked: Vec<_> =
        with_verdict(|route| route.verdict == Verdict::TooFewTrips || route.late_count == 0)
            .collect();
    ranked.sort_by(|a, b| worse_first(&a.1.official, &b.1.official));
    unranked.sort_by_key(|(_, Figures { official, .. })| {
        (
            official.verdict != Verdict::TooFewTrips,
            std::cmp::Reverse(official.late_count),
        )
    });

    let rank_of = |place: usize| {
        1 + ranked[..place].partition_point(|other| {
            worse_first(&other.1.official, &ranked[place].1.official).is_lt()
        })
    };
    let top = ask
        .arguments
        .integer("top")
        .map_or(usize::MAX, |top| top as usize);
    let shown = (0..ranked.len())
        .take_while(|&place| rank_of(place) <= top)
        .count();
    let entry = |place: usize| {
        let (route, figures) = ranked[place];
        let gap = ranked
            .get(place + 1)
            .map(|next| newcombe(figures.official.share(), next.1.official.share()));
        Ranked {
            route_id: route.id.to_string(),
            route_label: route.label(),
            rank: rank_of(place),
            late_pct_interval: figures.official.interval(),
            close_call_with_next: gap.is_some_and(|gap| gap.includes_zero()),
            gap_to_next_interval: gap.map(Into::into),
            figures: figures.clone(),
        }
    };
    let apart = |(route, figures): &Scored<'_>| Unranked {
        route_id: route.id.to_string(),
        route_label: route.label(),
        reason: if figures.official.verdict == Verdict::TooFewTrips {
            WhyUnranked::TooFewTrips
        } else {
            WhyUnranked::NoLateTrips
        },
        figures: figures.clone(),
    };

    ask.summary = [
        worst_in_words(&ranked, shown, top),
        network.sentences(&scope.subject(), &scope.when(ask), &ask.policy),
        unjudged_in_words(&undetermined, &unranked),
    ]
    .join(" ")
    .trim_end()
    .to_owned();
    network.note_exclusions(ask, &scope);
    audit::select(ask, &scope);
    audit::grouped(ask, "all", "network", &[audit::FIGURES]);
    audit::grouped(ask, "route", "ranked|unranked.*", &[audit::FIGURES]);
    Ok(Ranking {
        network,
        ranked_count: ranked.len(),
        ranked: ask
            .page_of("ranked", (0..shown).collect())
            .into_iter()
            .map(entry)
            .collect(),
        unranked: ask
            .page_of("unranked", unranked)
            .into_iter()
            .map(apart)
            .collect(),
        undetermined_routes: ask
            .page_of("undetermined_routes", undetermined)
            .iter()
            .map(|route| route.0.id.to_string())
            .collect(),
    })
}

fn score_routes<'a>(ask: &mut Ask<'a>, scope: &Scope<'_>) -> Outcome<(Figures, Vec<Scored<'a>>)> {
    let (data, policy) = (ask.data, ask.policy);
    let (mut network, mut routes) = (Tally::default(), Vec::new());
    scope.tally_routes(ask, |route_no, tally| {
        network.merge(tally);
        routes.extend(
            data.routes
                .numbered(route_no)
                .map(|route| (route, Figures::of(tally, &policy, data))),
        );
    })?;
    Ok((Figures::of(&network, &policy, data), routes))
}

fn worst_in_words(ranked: &[&Scored<'_>], shown: usize, top: usize) -> String {
    if ranked.is_empty() {
        return "No route with enough trips had a late one, so none is ranked.".into();
    }
    let each = ranked[..shown].iter().map(|(route, figures)| {
        format!(
            "{}, late on {}",
            route.name(),
            figures.official.late_in_words()
        )
    });
    let mut text = format!(
        "Worst first: {}",
        each.take(5).collect::<Vec<_>>().join("; ")
    );
    text += &if shown > 5 {
        format!("; and {} more.", shown - 5)
    } else {
        ".".into()
    };
    if top != usize::MAX && top > ranked.len() {
        let next = ["second", "third", "fourth", "fifth"]
            .get(ranked.len() - 1)
            .unwrap_or(&"other");
        text += &format!(" There is no {next}: no other route with enough trips had a late one.");
    }
    if let [first, second, ..] = ranked
        && newcombe(first.1.official.share(), second.1.official.share()).includes_zero()
    {
        text += &format!(
            " {} against {} is a close call.",
            first.0.name(),
            second.0.name()
        );
    }
    text
}

/// So that a dead tracker never reads as good news.
fn unjudged_in_words(undetermined: &[&Scored<'_>], unranked: &[&Scored<'_>]) -> String {
    let mut sentences = Vec::new();
    if !undetermined.is_empty() {
        let names = list(
            undetermined.iter().map(|route| clip(&route.0.id)),
            4 * NAMED,
        );
        let verb = agree(undetermined.len() as u64, "is", "are");
        sentences.push(format!(
            "{names} {verb} undetermined: flagged or cancelled trips could tip the verdict."
        ));
    }
    let few = unranked
        .iter()
        .filter(|route| route.1.official.verdict == Verdict::TooFewTrips);
    let few = few.map(
        |(route, Figures { official, .. })| match official.max_delay_min {
            Some(worst) => format!(
                "{} ({} of {} late, worst {worst:+} min)",
                route.name(),
                official.late_count,
                official.trip_count
            ),
            None => format!(
                "{} (no clean trip, {})",
                route.name(),
                count(official.flagged_or_excluded_count, "excluded row")
            ),
        },
    );
    let few = list(few, NAMED);
    sentences.extend((!few.is_empty()).then(|| format!("Too few trips to rank: {few}.")));
    sentences.join(" ")
}
