//! What would change the verdict?

use schemars::JsonSchema;
use serde::Serialize;

use crate::answer::argument::{CURSOR, LIMIT};
use crate::answer::ask::Ask;
use crate::answer::refusal::Outcome;
use crate::answer::tool::{Show, Tool, body, schema_of};
use crate::model::capability::TRIPS;
use crate::model::day::Day;
use crate::model::delays::Sorted;
use crate::model::named_enum;
use crate::model::policy::{Evidence, Policy, Verdict};
use crate::model::rounding::minutes;
use crate::model::stats::{Share, compare_shares};
use crate::model::words::{count, duration, number};
use crate::questions::scope::audit;
use crate::questions::scope::figures::{Figures, LateShare};
use crate::questions::scope::filters::{
    DATE_RANGE, ROUTE, THRESHOLD, TIME_OF_DAY, VEHICLE, WEEKDAY,
};
use crate::questions::scope::scope::Scope;
use crate::questions::scope::tally::{Counts, Groups, Tally};
use crate::store::sql;

const THRESHOLDS_MIN: [i32; 8] = [3, 5, 8, 10, 12, 15, 20, 30];
const MAX_THRESHOLD_S: i32 = 86_400;
const MIN_DAYS: usize = 3;

pub const TOOL: Tool = Tool {
    name: "challenge_verdict",
    command: "challenge",
    title: "What would change the verdict?",
    description: "Tests one route's verdict as its critics will: at other thresholds and the range over which it \
                  holds, with flagged trips all late and all on time, without each single day (which tells a \
                  chronic route from one bad day), and how many trips would have to be wrong.",
    example: "12",
    arguments: &[
        ROUTE.required(),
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
            title: "At other thresholds",
            path: "thresholds",
            columns: &[
                ("Minutes", "late_threshold_min"),
                ("Late", "late_count"),
                ("Late %", "late_pct"),
                ("Verdict", "verdict"),
            ],
        },
        Show::List {
            title: "Without each day",
            path: "without_each_day",
            columns: &[
                ("Left out", "service_date"),
                ("Trips", "trip_count"),
                ("Late", "late_count"),
                ("Late %", "late_pct"),
                ("Verdict", "verdict"),
            ],
        },
        Show::Facts(&[
            ("Late %, flagged all late", "if_flagged_all_late/late_pct"),
            (
                "Late %, flagged all on time",
                "if_flagged_all_on_time/late_pct",
            ),
        ]),
    ],
    answer: |ask| body(answer(ask)?),
    body_schema: schema_of::<Challenge>,
};

named_enum! {
    Shape {
        Chronic = "chronic",
        OneBadDay = "one_bad_day",
        SeveralBadDays = "several_bad_days",
        WithinTarget = "within_target",
        CannotBeTold = "cannot_be_told",
    }
}

#[derive(Serialize, JsonSchema)]
struct Challenge {
    route_id: String,
    #[serde(flatten)]
    figures: Figures,
    /// The thresholds between which the verdict is the same; null with too few trips.
    holds_for_thresholds: Option<Holds>,
    thresholds: Vec<AtThreshold>,
    /// Cancelled trips count as late here too.
    if_flagged_all_late: Case,
    if_flagged_all_on_time: Case,
    /// Clean trips that would have to be on the other side of the threshold; null unless it met or missed.
    trips_to_change_verdict: Option<u64>,
    shape: Shape,
    late_days: usize,
    service_days: usize,
    /// The day whose absence helps most comes first.
    without_each_day: Vec<WithoutDay>,
}

/// Both ends are included. A null end means that no higher threshold changes it.
#[derive(Serialize, JsonSchema)]
struct Holds {
    from_min: f64,
    to_min: Option<f64>,
    from_s: i32,
    to_s: Option<i32>,
}

#[derive(Serialize, JsonSchema)]
struct AtThreshold {
    late_threshold_s: i32,
    late_threshold_min: f64,
    #[serde(flatten)]
    share: LateShare,
    verdict: Verdict,
}

#[derive(Serialize, JsonSchema)]
struct Case {
    #[serde(flatten)]
    share: LateShare,
    meets_target: bool,
}

#[derive(Serialize, JsonSchema)]
struct WithoutDay {
    service_date: Day,
    #[serde(flatten)]
    share: LateShare,
    verdict: Verdict,
}

fn answer(ask: &mut Ask<'_>) -> Outcome<Challenge> {
    let (scope, route) = Scope::of_route(ask)?;
    let (policy, late_from_s) = (ask.policy, ask.policy.late_from_s());
    let (mut tally, mut by_day) = (Tally::default(), Groups::<Counts>::default());
    scope.scan(ask, |trip| {
        tally.add(trip, late_from_s);
        by_day
            .at(trip.day().map(|day| day.0))
            .add(trip, late_from_s);
    })?;
    let (figures, sorted, days) = (
        Figures::of(&tally, &policy, ask.data),
        tally.official.delays.sorted(),
        by_day.shares(),
    );
    let (evidence, verdict) = (figures.official.evidence, figures.official.verdict);

    let mut thresholds_s: Vec<i32> = THRESHOLDS_MIN
        .iter()
        .map(|minutes| minutes * 60)
        .chain([policy.threshold_s])
        .collect();
    thresholds_s.sort_unstable();
    thresholds_s.dedup();
    let at = |threshold_s| {
        at_threshold(
            Policy {
                threshold_s,
                ..policy
            },
            evidence,
            &sorted,
        )
    };
    let without = without_each_day(&policy, evidence, &by_day);
    let late_days = days
        .iter()
        .filter(|&&day| !policy.meets_target(day))
        .count();
    let case = |share: Share| Case {
        share: share.into(),
        meets_target: policy.meets_target(share),
    };
    let mut challenge = Challenge {
        route_id: route.id.to_string(),
        holds_for_thresholds: (verdict != Verdict::TooFewTrips).then(|| {
            holds(policy.threshold_s, |threshold_s| {
                at(threshold_s).verdict == verdict
            })
        }),
        thresholds: thresholds_s
            .iter()
            .map(|&threshold_s| at(threshold_s))
            .collect(),
        if_flagged_all_late: case(evidence.worst_case()),
        if_flagged_all_on_time: case(evidence.best_case()),
        trips_to_change_verdict: trips_to_change(&policy, evidence),
        shape: shape(&policy, evidence, late_days, &without),
        late_days,
        service_days: days.len(),
        without_each_day: without,
        figures,
    };
    ask.summary = challenge
        .figures
        .sentences(&scope.subject(), &scope.when(ask), &policy)
        + &in_words(&challenge);
    challenge.figures.note_exclusions(ask, &scope);
    challenge.without_each_day = ask.page_of("without_each_day", challenge.without_each_day);

    audit::select(ask, &scope);
    ask.script.set(":thresholds_s", format!("{thresholds_s:?}"));
    audit::grouped(
        ask,
        "all",
        "answer",
        &[
            audit::FIGURES,
            audit::LATE_DAYS,
            sql!("audit/challenge.sql"),
        ],
    );
    Ok(challenge)
}

fn at_threshold(policy: Policy, evidence: Evidence, delays: &Sorted) -> AtThreshold {
    let late = delays.len() - delays.count_below(policy.late_from_s().into());
    AtThreshold {
        late_threshold_s: policy.threshold_s,
        late_threshold_min: policy.threshold_min(),
        share: (late, evidence.clean).into(),
        verdict: policy.verdict(Evidence { late, ..evidence }),
    }
}

/// A higher threshold only ever makes fewer trips late, so each verdict holds over one unbroken range.
fn holds(threshold_s: i32, is_same: impl Fn(i32) -> bool) -> Holds {
    let edge = |mut inside: i32, mut outside: i32| {
        while (inside - outside).abs() > 1 {
            let middle = inside.midpoint(outside);
            if is_same(middle) {
                inside = middle
            } else {
                outside = middle
            }
        }
        inside
    };
    let from_s = edge(threshold_s, -1);
    let to_s = Some(edge(threshold_s, MAX_THRESHOLD_S + 1)).filter(|&to_s| to_s < MAX_THRESHOLD_S);
    Holds {
        from_min: minutes(from_s),
        to_min: to_s.map(minutes),
        from_s,
        to_s,
    }
}

fn trips_to_change(policy: &Policy, evidence: Evidence) -> Option<u64> {
    let ((best_late, best_total), (worst_late, worst_total)) =
        (evidence.best_case(), evidence.worst_case());
    match policy.verdict(evidence) {
        Verdict::MissedTarget => Some(best_late - policy.late_allowed(best_total)),
        Verdict::MetTarget => Some(policy.late_allowed(worst_total) - worst_late + 1)
            .filter(|&trips| trips <= evidence.clean - evidence.late),
        Verdict::Undetermined | Verdict::TooFewTrips => None,
    }
}

fn without_each_day(policy: &Policy, all: Evidence, by_day: &Groups<Counts>) -> Vec<WithoutDay> {
    let without = |(day, counts): (i32, &Counts)| {
        let own = Some(counts.evidence()).filter(|own| own.clean > 0)?;
        let rest = Evidence {
            clean: all.clean - own.clean,
            late: all.late - own.late,
            doubtful: all.doubtful.saturating_sub(own.doubtful),
            cancelled: all.cancelled - own.cancelled,
        };
        Some(WithoutDay {
            service_date: Day(day),
            share: (rest.late, rest.clean).into(),
            verdict: policy.verdict(rest),
        })
    };
    let mut days: Vec<WithoutDay> = by_day.keyed().filter_map(without).collect();
    days.sort_by(|a, b| compare_shares(a.share.share(), b.share.share()));
    days
}

fn shape(policy: &Policy, evidence: Evidence, late_days: usize, without: &[WithoutDay]) -> Shape {
    let meets = |day: &WithoutDay| policy.meets_target(day.share.share());
    match () {
        () if evidence.clean < policy.min_trips => Shape::CannotBeTold,
        () if policy.meets_target((evidence.late, evidence.clean)) => Shape::WithinTarget,
        () if without.len() < MIN_DAYS => Shape::CannotBeTold,
        () if late_days * 2 >= without.len() => Shape::Chronic,
        () if without.iter().any(meets) => Shape::OneBadDay,
        () => Shape::SeveralBadDays,
    }
}

fn in_words(challenge: &Challenge) -> String {
    let Some(holds) = &challenge.holds_for_thresholds else {
        return String::new();
    };
    let is_undetermined = challenge.figures.official.verdict == Verdict::Undetermined;
    let lead = if is_undetermined {
        "It stays undetermined"
    } else {
        "The verdict holds"
    };
    let mut text = match (holds.from_s, holds.to_s) {
        (0, None) => format!(" {lead} at any threshold"),
        (0, Some(to)) => format!(" {lead} at any threshold up to {}", duration(to)),
        (from, None) => format!(" {lead} at any threshold from {}", duration(from)),
        (from, Some(to)) => format!(
            " {lead} at thresholds from {} to {}",
            duration(from),
            duration(to)
        ),
    };
    text += &match challenge.trips_to_change_verdict {
        Some(trips) => format!(
            ", and {} would have to be wrong to change it.",
            count(trips, "trip")
        ),
        None => ".".into(),
    };
    if is_undetermined {
        let (worst, best) = (
            challenge.if_flagged_all_late.share,
            challenge.if_flagged_all_on_time.share,
        );
        text += &format!(" At worst {worst} were late, and at best {best}.");
    }
    let days = format!(
        "{} of {}",
        number(challenge.late_days as u64),
        count(challenge.service_days as u64, "day")
    );
    text + &match (challenge.shape, challenge.without_each_day.first()) {
        (Shape::Chronic, _) => {
            format!(" It is chronic, not one bad day: the target was missed on {days}.")
        }
        (Shape::OneBadDay, Some(day)) => format!(
            " It is one bad day: without {} it was late on {}, within the target.",
            day.service_date, day.share
        ),
        (Shape::SeveralBadDays, _) => {
            format!(" The target was missed on {days}, and no single day explains it.")
        }
        (Shape::CannotBeTold, _) => {
            format!(
                " Under {MIN_DAYS} service days, a chronic problem cannot be told from a bad day."
            )
        }
        _ => String::new(),
    }
}
