//! Our trips under somebody else's definition of on time, where that is a fair comparison.

use std::cmp::Ordering;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::standard_score::{Score, score};
use crate::answer::argument::{Argument, CURSOR, LIMIT, arguments};
use crate::answer::context::Context;
use crate::answer::declaration::{Declaration, Show, object};
use crate::answer::envelope::Question;
use crate::answer::refusal::{Outcome, Refusal};
use crate::answer::reply::{Remarks, Reply};
use crate::model::capability::TRIPS;
use crate::model::id::{fold, natural_order, squash};
use crate::model::standard::{Grade, Grading, Measure, Standard};
use crate::model::words::{clip, count, list, number, quoted};
use crate::questions::figures::disclose::judge;
use crate::questions::figures::measures::unexcepted;
use crate::questions::scope::rows::Scope;
use crate::questions::scope::selection::{DATE_RANGE, ROUTE, Selection, with_filters};
use crate::questions::stops::waits::in_minutes;
use crate::store::grouping::Grouping;

const TOOL: Declaration = Declaration {
    name: "benchmark",
    command: "benchmark",
    title: "How do we do under a published standard?",
    description: "Scores the trips under a published definition of on time, such as us-dot (arrival within 15 \
                  minutes), mbta-bus, uk-bus, sbb or tfl-excess-wait. Each is graded against this file as DIRECT, \
                  PROXY, RANK-ONLY, CONTEXT or BLOCKED; only the first two get a figure, and the rest a refusal \
                  that names the difference. An unknown name lists them all.",
    example: "us-dot 12",
    arguments: ScoreByStandard::arguments,
    needs: &[TRIPS],
    shows: &[
        Show::List {
            title: "",
            path: "routes",
            columns: &[
                ("Route", "route_id"),
                ("Measured", "measured_count"),
                ("On time", "on_time_count"),
                ("On time %", "on_time_pct"),
                ("Excess wait, s", "excess_wait_s"),
                ("Adjusted %", "adjusted/on_time_pct"),
            ],
        },
        Show::Facts(&[
            ("Grade", "grade"),
            ("Source", "standard/source"),
            ("Note", "standard/note"),
            ("Graded by", "standard/graded_by"),
        ]),
    ],
};

#[derive(Serialize, JsonSchema)]
pub struct Benchmark {
    standard: Standard,
    grade: Grade,
    /// How this file's measurement differs from the standard's.
    differences: Vec<&'static str>,
    route_id: Option<String>,
    #[serde(flatten)]
    scores: Scores,
    /// Null where the standard publishes no target, there are too few trips, or flagged ones could tip it.
    meets_target: Option<bool>,
    /// Worst first.
    routes: Vec<RouteScores>,
}

#[derive(Serialize, JsonSchema)]
struct RouteScores {
    route_id: String,
    #[serde(flatten)]
    scores: Scores,
}

#[derive(Serialize, JsonSchema)]
struct Scores {
    #[serde(flatten)]
    official: Score,
    /// The same without trips under a disclosed exception.
    #[serde(skip_serializing_if = "Option::is_none")]
    adjusted: Option<Score>,
}

arguments! {
    #[derive(Default, Serialize, Deserialize)]
    pub struct ScoreByStandard {
        pub standard: String = Argument::text(
            "A standard's id, or words of its name.\nFor example us-dot or uk-bus. An unknown name lists them all."
        ).positional(),
        ..with_filters(&[ROUTE, DATE_RANGE], &[LIMIT, CURSOR]),
    } with {
        #[serde(flatten)]
        pub selection: Selection,
    }
}

impl Question for ScoreByStandard {
    const TOOL: Declaration = TOOL;
    type Body = Benchmark;

    fn answer(&self, cx: &Context<'_>) -> Outcome<Reply<Benchmark>> {
        let standard = choose(cx, &self.standard)?;
        let Grading { grade, differences } = standard.grade(&cx.data.capabilities);
        let scope = Scope::choose(cx, &self.selection)?;
        let ([all], disclosures) = judge(cx, &scope, [Grouping::counted([])])?;
        let official = score(cx, &scope, &standard, "")?;
        let without_excepted = || {
            score(
                cx,
                &scope.narrowed(unexcepted(), &[]),
                &standard,
                ".adjusted",
            )
        };
        let adjusted = disclosures
            .has_exceptions()
            .then(without_excepted)
            .transpose()?;
        let scores_of = |route: &Option<String>| {
            let official = official.get(route).copied().unwrap_or_default();
            let left = adjusted
                .as_ref()
                .map(|adjusted| adjusted.get(route).copied().unwrap_or_default());
            Scores {
                official,
                adjusted: left.filter(|left| left.row_count < official.row_count),
            }
        };
        let scores = scores_of(&None);
        if scores.official.measured_count == 0 {
            let reason = format!(
                "{} has no {} that can be measured{}.",
                scope.subject(),
                if standard.measure == Measure::Headway {
                    "service of five buses an hour"
                } else {
                    "trip"
                },
                scope.when()
            );
            return Err(scope.refusal(reason, "get_data_quality_report says what was left out."));
        }
        let mut routes: Vec<RouteScores> = official
            .keys()
            .filter_map(|route| {
                Some(RouteScores {
                    route_id: route.clone()?,
                    scores: scores_of(route),
                })
            })
            .collect();
        routes.sort_by(worse_first);
        let (flagged, evidence) = all
            .counts_by::<u64>(cx, "what could tip it", |row| row.get("flagged_count"))?
            .pop()
            .map(|all| (all.key, all.evidence))
            .unwrap_or_default();
        let has_enough = evidence.clean >= cx.policy.min_trips;
        let mut remarks = Remarks::default();
        remarks.caveat("This is not the official figure, which uses the sealed threshold.");
        if let Some(unknown) = scores.official.unknown_count {
            remarks.extend((unknown > 0).then(|| {
                format!(
                    "It leaves out {} that could not be measured.",
                    count(unknown, "visit")
                )
            }));
        } else if flagged > 0 {
            remarks.caveat(format!(
                "It leaves out {}, which could have been on time or not.",
                count(flagged, "flagged row")
            ));
        }
        let found = Benchmark {
            route_id: scope.route.map(|route| route.id.to_string()),
            meets_target: meets_target(&standard, scores.official, evidence.flagged_trips)
                .filter(|_| has_enough),
            scores,
            routes: remarks.page_of(cx.page, "routes", routes),
            standard,
            grade,
            differences,
        };
        Ok(disclosures.reply(cx, remarks, summary(&scope, &found, has_enough), found)?)
    }
}

/// By excess wait where there is one, and then by the share on time.
fn worse_first(a: &RouteScores, b: &RouteScores) -> Ordering {
    let wait_s = |score: Score| score.excess_wait_s.unwrap_or(0.0);
    let share =
        |score: Score| score.on_time_count.unwrap_or(0) as f64 / score.measured_count.max(1) as f64;
    let [of_a, of_b] = [a, b].map(|route| route.scores.official);
    wait_s(of_b)
        .total_cmp(&wait_s(of_a))
        .then(share(of_a).total_cmp(&share(of_b)))
        .then_with(|| natural_order(&a.route_id, &b.route_id))
}

/// The answer that holds whether the `doubtful` trips and those too close to call were all on time or none was.
fn meets_target(standard: &Standard, score: Score, doubtful: u64) -> Option<bool> {
    let windows = [standard.arrival, standard.departure]
        .iter()
        .flatten()
        .count() as u64;
    let unknown = score.unknown_count.unwrap_or(doubtful * windows);
    let needed = (standard.target_pct? * 100.0).round() as u64 * (score.measured_count + unknown);
    let [close_inside, close_outside] = score.close_counts;
    let [at_worst, at_best] = [
        score
            .on_time_count
            .unwrap_or(0)
            .saturating_sub(close_inside),
        score.on_time_count.unwrap_or(0) + close_outside + unknown,
    ]
    .map(|on_time| on_time * 10_000 >= needed);
    (at_worst == at_best && standard.measure != Measure::Headway).then_some(at_worst)
}

/// The one standard that the name fits, if its grade allows a figure.
fn choose(cx: &Context<'_>, name: &str) -> Outcome<Standard> {
    let own = &cx.conditions.standards;
    let mut all = Standard::built_in()?;
    all.retain(|standard| own.iter().all(|own| own.id != standard.id));
    all.extend(own.iter().cloned());
    let grade = |standard: &Standard| standard.grade(&cx.data.capabilities);
    let usable = list(
        all.iter()
            .filter(|standard| grade(standard).grade <= Grade::Proxy)
            .map(|standard| &standard.id),
        10,
    );
    let possible = format!(
        "On this file, benchmark gives a figure for {usable}; get_route_performance gives the sealed definition."
    );

    let mut fitting: Vec<&Standard> = all
        .iter()
        .filter(|standard| squash(&standard.id) == squash(name))
        .collect();
    if fitting.is_empty() {
        fitting = all.iter().filter(|standard| fits(standard, name)).collect();
    }
    let [standard] = fitting[..] else {
        let reason = if fitting.is_empty() {
            fitting = all.iter().collect();
            format!("No standard is known as {}.", quoted(name))
        } else {
            format!(
                "{} could mean {}.",
                quoted(name),
                list(fitting.iter().map(|standard| &standard.id), 10)
            )
        };
        let candidates = fitting.iter().map(|standard| {
            (
                &standard.id,
                format!("{}: {}", grade(standard).grade, standard.name),
            )
        });
        return Err(Refusal::new(reason, possible)
            .with_candidates(candidates)
            .into());
    };
    let Grading { grade, differences } = grade(standard);
    if grade <= Grade::Proxy {
        return Ok(standard.clone());
    }
    let order = if grade == Grade::RankOnly {
        "The order of routes in rank_routes may carry over, but not the level. "
    } else {
        ""
    };
    let reason = format!(
        "{} gets no figure from this file: {}.",
        clip(&standard.name),
        differences[0]
    );
    let mut refusal = Refusal::new(reason, format!("{order}{possible}"));
    refusal.known =
        object(&json!({ "standard": standard, "grade": grade, "differences": differences }))?;
    Err(refusal.into())
}

/// Every word of `name` that says anything starts a word of the standard's id, name or aliases.
fn fits(standard: &Standard, name: &str) -> bool {
    let words = |text: &str| {
        fold(text)
            .split(|c: char| !c.is_alphanumeric())
            .filter(|word| !word.is_empty())
            .map(String::from)
            .collect::<Vec<_>>()
    };
    let known = words(&format!(
        "{} {} {}",
        standard.id,
        standard.name,
        standard.aliases.join(" ")
    ));
    let mut asked = words(name);
    asked.retain(|word| !["the", "standard", "benchmark", "rule"].contains(&word.as_str()));
    let is_known = |word: &String| {
        known.iter().any(|known| {
            known == word || (word.len() >= 3 && known.starts_with(word.trim_end_matches('s')))
        })
    };
    !asked.is_empty() && asked.iter().all(is_known)
}

fn summary(scope: &Scope<'_>, found: &Benchmark, has_enough: bool) -> String {
    let standard = &found.standard;
    let noun = if found.scores.official.unknown_count.is_some() {
        "visits to stops"
    } else if standard.arrival.and(standard.departure).is_some() {
        "departures and arrivals"
    } else {
        "trips"
    };
    let state = |score: &Score| {
        if let Some(wait_s) = score.excess_wait_s {
            return format!("{} on its frequent service", in_minutes(Some(wait_s)));
        }
        let share = score
            .on_time_pct
            .map(|pct| format!(" ({pct}%)"))
            .unwrap_or_default();
        format!(
            "{} of {} {noun}{share}",
            number(score.on_time_count.unwrap_or(0)),
            number(score.measured_count)
        )
    };
    let subject = scope.subject();
    let when = scope.when();
    let mut text = format!(
        "{subject} {} {}{when} under the {}.",
        if standard.measure == Measure::Headway {
            "had an excess wait of"
        } else {
            "was on time on"
        },
        state(&found.scores.official),
        clip(&standard.name)
    );
    if !found.differences.is_empty() {
        let differences = found.differences.join("; ");
        text += &format!(" That is only a stand-in for its own figure: {differences}.");
    }
    text += &match (standard.target_pct, found.meets_target) {
        (None, _) => " The standard publishes no target.".into(),
        (Some(target), None) if !has_enough => {
            format!(" That is too few trips to judge against its target of {target}%.")
        }
        (Some(target), None) => {
            let close = if found.scores.official.close_counts == [0; 2] {
                ""
            } else {
                " or times too close to call"
            };
            format!(
                " Whether it met its target of {target}% is undetermined: flagged trips{close} could tip it."
            )
        }
        (Some(target), Some(meets)) => {
            format!(
                " That {} its target of {target}%.",
                if meets { "meets" } else { "misses" }
            )
        }
    };
    if let Some(adjusted) = &found.scores.adjusted {
        text += &format!(
            " Without the trips under a disclosed exception it would be {}.",
            state(adjusted)
        );
    }
    text
}
