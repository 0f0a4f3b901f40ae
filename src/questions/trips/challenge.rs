//! What would change the verdict?

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::delays::Delays;
use super::shape::Shaped;
use super::{histogram, pattern};
use crate::answer::argument::{CURSOR, LIMIT};
use crate::answer::context::Context;
use crate::answer::declaration::{Declaration, Show};
use crate::answer::envelope::Question;
use crate::answer::refusal::Outcome;
use crate::answer::reply::{Remarks, Reply};
use crate::error::Result;
use crate::model::capability::TRIPS;
use crate::model::day::Day;
use crate::model::policy::{Policy, Treatment, Verdict, VerdictCounts};
use crate::model::rounding::minutes;
use crate::model::search::first_where;
use crate::model::stats::{Share, compare_shares};
use crate::model::words::{count, duration};
use crate::questions::figures::counts::{LateShare, evidence};
use crate::questions::figures::disclose::{Summary, judge};
use crate::questions::figures::measures::Figures;
use crate::questions::figures::tally::Tally;
use crate::questions::scope::dimension;
use crate::questions::scope::rows::Scope;
use crate::questions::scope::selection::{DATE_RANGE, ROUTE, Selection, THRESHOLD, with_filters};
use crate::store::grouping::Grouping;
use crate::store::sql;
use crate::store::statement::json_list;

const THRESHOLDS_MIN: [i32; 8] = [3, 5, 8, 10, 12, 15, 20, 30];
const MAX_THRESHOLD_S: i32 = 86_400;

const TOOL: Declaration = Declaration {
    name: "challenge_verdict",
    command: "challenge",
    title: "What would change the verdict?",
    description: "Tests one route's verdict as its critics will: at other thresholds and the range over which it \
                  holds, with flagged trips all late and all on time, without each single day (which tells a \
                  chronic route from one bad day), and how many trips would have to be wrong.",
    example: "12",
    arguments: || with_filters(&[ROUTE.required(), DATE_RANGE, THRESHOLD], &[LIMIT, CURSOR]),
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
};

#[derive(Serialize, JsonSchema)]
pub struct Challenge {
    route_id: String,
    #[serde(flatten)]
    figures: Figures,
    /// The thresholds between which the verdict is the same; null with too few trips.
    holds_for_thresholds: Option<Holds>,
    thresholds: Vec<AtThreshold>,
    /// Cancelled trips count as late here too.
    if_flagged_all_late: Case,
    if_flagged_all_on_time: Case,
    /// Clean trips that would have to be on the other side of the threshold; null unless it met or missed, and they could change that.
    trips_to_change_verdict: Option<u64>,
    #[serde(flatten)]
    shape: Shaped,
    /// The day whose absence helps most comes first.
    without_each_day: Vec<WithoutDay>,
}

impl Challenge {
    pub fn worst_day(&self) -> Option<Day> {
        self.without_each_day.first().map(|day| day.service_date)
    }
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
    #[serde(skip)]
    evidence: VerdictCounts,
}

#[derive(Default, Serialize, Deserialize)]
pub struct ChallengeVerdict {
    #[serde(flatten)]
    pub selection: Selection,
}

impl Question for ChallengeVerdict {
    const TOOL: Declaration = TOOL;
    type Body = Challenge;

    fn threshold_min(&self) -> Option<f64> {
        self.selection.late_threshold_min
    }

    fn answer(&self, cx: &Context<'_>) -> Outcome<Reply<Challenge>> {
        let (scope, route) = Scope::choose_route(cx, &self.selection)?;
        let groupings = [
            Grouping::measured(None),
            Grouping::counted([dimension::DAY.term()]),
            histogram::by_delay(),
        ];
        let ([all, by_day, by_delay], disclosures) = judge(cx, &scope, groupings)?;
        let figures = all.figures(cx, &disclosures, ["answer", ""])?.total;
        let policy = &cx.policy;
        let evidence = figures.evidence;
        let days = by_day.late_days(cx, "answer")?;
        let without = without_each_day(cx, &by_day)?;
        let each_day = by_day.counts(cx, "each day")?;
        let (pattern, _) = pattern::find(cx, &scope, &disclosures)?;
        let without_worst_day = without.first().map(|day| day.evidence);
        // Whatever was sealed, a critic will ask about the flagged trips both ways.
        let doubting = Policy {
            unmeasured: Treatment::Doubtful,
            ..*policy
        };
        let all_against = Policy {
            cancelled: Treatment::Against,
            ..doubting
        };
        let case = |share: Share| Case {
            share: share.into(),
            meets_target: policy.meets_target(share),
        };
        let delays = Delays::of(cx, &by_delay)?;
        let mut challenge = Challenge {
            route_id: route.id.to_string(),
            holds_for_thresholds: holds(policy, &delays, evidence),
            thresholds: at_thresholds(cx, &by_delay, &delays, evidence)?,
            if_flagged_all_late: case(all_against.worst_case(evidence)),
            if_flagged_all_on_time: case(doubting.best_case(evidence)),
            trips_to_change_verdict: trips_to_change(policy, evidence),
            shape: Shaped::of(
                policy,
                evidence,
                days,
                &each_day,
                without_worst_day,
                pattern.finding,
            ),
            without_each_day: without,
            figures,
        };
        let summary = in_words(&challenge, challenge.figures.sentences(&scope, policy));
        let mut remarks = Remarks::default();
        remarks.extend(challenge.figures.caveats(&scope));
        challenge.without_each_day =
            remarks.page_of(cx.page, "without_each_day", challenge.without_each_day);
        Ok(disclosures.reply(cx, remarks, summary, challenge)?)
    }
}

fn at_thresholds(
    cx: &Context<'_>,
    by_delay: &Tally<'_>,
    delays: &Delays,
    evidence: VerdictCounts,
) -> Result<Vec<AtThreshold>> {
    let usual = THRESHOLDS_MIN.iter().map(|minutes| minutes * 60);
    let thresholds_s: BTreeSet<i32> = usual.chain([cx.policy.threshold_s]).collect();
    by_delay.rows(
        cx,
        sql!("trips/thresholds.sql"),
        &[(":thresholds_s", json_list(thresholds_s))],
        |row| {
            let policy = Policy {
                threshold_s: row.get("key")?,
                ..cx.policy
            };
            let share = LateShare::read(row)?;
            Ok(AtThreshold {
                late_threshold_s: policy.threshold_s,
                late_threshold_min: policy.threshold_min(),
                share,
                verdict: policy.verdict(delays.judged_by(&policy, evidence)),
            })
        },
    )
}

/// A higher threshold only ever makes fewer trips late, so each verdict holds over one unbroken range.
fn holds(policy: &Policy, delays: &Delays, evidence: VerdictCounts) -> Option<Holds> {
    let verdict =
        Some(policy.verdict(evidence)).filter(|&verdict| verdict != Verdict::TooFewTrips)?;
    let is_same = |threshold_s: usize| {
        let policy = Policy {
            threshold_s: threshold_s as i32,
            ..*policy
        };
        policy.verdict(delays.judged_by(&policy, evidence)) == verdict
    };
    let own_s = policy.threshold_s as usize;
    let from_s = first_where(own_s, is_same) as i32;
    let above_s = (MAX_THRESHOLD_S as usize).saturating_sub(own_s);
    let to_s = (own_s + first_where(above_s, |more| !is_same(own_s + more + 1))) as i32;
    let to_s = Some(to_s).filter(|&to_s| to_s < MAX_THRESHOLD_S);
    Some(Holds {
        from_min: minutes(from_s),
        to_min: to_s.map(minutes),
        from_s,
        to_s,
    })
}

fn trips_to_change(policy: &Policy, evidence: VerdictCounts) -> Option<u64> {
    let best = policy.best_case(evidence);
    let worst = policy.worst_case(evidence);
    match policy.verdict(evidence) {
        Verdict::MissedTarget => Some(best.late - policy.late_allowed(best.total))
            .filter(|&trips| trips <= evidence.late),
        Verdict::MetTarget => Some(policy.late_allowed(worst.total) - worst.late + 1)
            .filter(|&trips| trips <= evidence.clean - evidence.late),
        Verdict::Undetermined | Verdict::TooFewTrips => None,
    }
}

fn without_each_day(cx: &Context<'_>, by_day: &Tally<'_>) -> Result<Vec<WithoutDay>> {
    let mut days = by_day.rows(cx, sql!("trips/without_each_day.sql"), &[], |row| {
        Ok(WithoutDay {
            service_date: row.get("key")?,
            share: LateShare::read(row)?,
            verdict: cx.policy.verdict(evidence(row)?),
            evidence: evidence(row)?,
        })
    })?;
    days.sort_by(|a, b| compare_shares(cx.policy.judged(a.evidence), cx.policy.judged(b.evidence)));
    Ok(days)
}

fn in_words(challenge: &Challenge, totals: String) -> Summary {
    let Some(holds) = &challenge.holds_for_thresholds else {
        return totals.into();
    };
    let is_undetermined = challenge.figures.verdict == Verdict::Undetermined;
    let lead = match challenge.figures.verdict {
        Verdict::MetTarget => "The pass holds",
        Verdict::MissedTarget => "The miss holds",
        _ => "The verdict stays undetermined",
    };
    let mut text = match (holds.from_s, holds.to_s) {
        (0, None) => format!("{lead} at any threshold"),
        (0, Some(to)) => format!("{lead} at any threshold up to {}", duration(to)),
        (from, None) => format!("{lead} at any threshold from {}", duration(from)),
        (from, Some(to)) => format!(
            "{lead} at thresholds from {} to {}",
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
    let mut rest = format!(" {totals}");
    if is_undetermined {
        let worst = challenge.if_flagged_all_late.share;
        let best = challenge.if_flagged_all_on_time.share;
        rest += &format!(" At worst {worst} were late, and at best {best}.");
    }
    let worst_day = challenge.without_each_day.first();
    rest += &challenge
        .shape
        .in_words(worst_day.map(|day| (day.service_date, day.share)));
    Summary { lead: text, rest }
}
