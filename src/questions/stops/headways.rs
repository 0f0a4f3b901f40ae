//! How long do riders wait, and where do the buses bunch?

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::line::{self, AtStop, Place};
use super::segments::Segments;
use super::tally::{Measure, VisitTally};
use super::visits::{Beside, TIMEPOINTS_ONLY, VisitSelection, Visits};
use super::waits::{self, FREQUENT_GAP_S, Waits, in_minutes};
use crate::answer::context::Context;
use crate::answer::declaration::{Declaration, Show, object};
use crate::answer::envelope::Question;
use crate::answer::refusal::{Outcome, Refusal};
use crate::answer::reply::{Remarks, Reply};
use crate::error::misuse;
use crate::model::capability::STOPS;
use crate::model::words::{count, number, quoted, were};
use crate::questions::figures::disclose;

/// Buses bunch at a stop where one gap in this many is bunched, and at least so many gaps.
const BUNCHED_ONE_IN: u64 = 10;
const LEAST_BUNCHED: u64 = 5;

const TOOL: Declaration = Declaration {
    name: "get_headways",
    command: "headways",
    title: "How long do riders wait?",
    description: "For a frequent route, at one stop or all along it, or for any bus at a stop: the scheduled, actual and excess wait of a rider who comes \
        at random, bunching and where it begins, long gaps and regularity. It refuses where too few buses were measured.",
    example: "7 --time-of-day 07:00-19:00",
    arguments: || {
        let mut arguments = VisitSelection::arguments();
        arguments.retain(|argument| argument.name != TIMEPOINTS_ONLY.name);
        arguments
    },
    needs: &[STOPS],
    shows: &[Show::List {
        title: "Waits, in seconds",
        path: "stops",
        columns: &[
            ("Way", "direction"),
            ("Stop", "stop_name|stop_id"),
            ("Due", "due_count"),
            ("Seen", "seen_count"),
            ("Scheduled", "scheduled_wait_s"),
            ("Actual", "actual_wait_s"),
            ("Excess", "excess_wait_s"),
            ("Bunched", "bunched_count"),
            ("Long", "long_gap_count"),
            ("Regular %", "regular_pct"),
            ("Id", "stop_id"),
        ],
    }],
};

#[derive(Serialize, JsonSchema)]
pub struct Headways {
    /// Null where the wait is for any bus.
    route_id: Option<String>,
    #[serde(flatten)]
    all: Waits,
    /// The same without trips under a disclosed exception. Not the official figure.
    #[serde(skip_serializing_if = "Option::is_none")]
    adjusted: Option<Waits>,
    /// In a what-if, with nothing left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    official: Option<Waits>,
    /// For each direction in which buses bunch, the stop from which they do so to the end.
    bunching_begins: Vec<AtStop<Waits>>,
    /// By direction and in running order. Nobody waits at a last stop.
    stops: Vec<AtStop<Waits>>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct GetHeadways {
    #[serde(flatten)]
    pub selection: VisitSelection,
}

impl Question for GetHeadways {
    const TOOL: Declaration = TOOL;
    type Body = Headways;

    fn answer(&self, cx: &Context<'_>) -> Outcome<Reply<Headways>> {
        if self.selection.trips.route_id.is_none() && self.selection.stop.is_none() {
            misuse!("get_headways needs a route_id, or a stop for the wait for any bus there.");
        }
        let visits = Visits::choose(cx, &self.selection)?;
        let scope = &visits.scope;
        let disclosures = disclose::of_visits(cx, scope)?;
        let [gaps, timed] = VisitTally::of_each(cx, &visits, [Measure::Gaps, Measure::Timed])?;
        let is_whole_line = visits.stop_ids.is_none();
        let (waits::Grouped { all, groups }, steps) = cx.both(
            visits.row_count(cx),
            |cx| waits::of(cx, &gaps, false, "answer"),
            |cx| match is_whole_line {
                true => Segments::steps(cx, &timed),
                false => Ok(Vec::new()),
            },
        )?;
        refuse_unless_measured(&visits, &all).map_err(|halt| halt.about(scope.covered))?;

        let stops = line::placed(groups);
        let names = line::names(cx, stops.iter().map(|stop| &stop.key))?;
        let stops = line::in_running_order(
            stops,
            &steps.iter().map(<[Place; 2]>::each_ref).collect::<Vec<_>>(),
            &names,
        );
        let Beside { adjusted, official } = visits.beside(&disclosures, |visits, path| {
            let gaps = VisitTally::of(cx, visits, Measure::Gaps)?;
            Ok(waits::of(cx, &gaps, false, path)?.all)
        })?;
        let mut remarks = Remarks::default();
        if all.unsure_gap_count > 0 && all.sure_wait_s.is_some() {
            remarks.caveat(format!(
                "Without the {} in which an unmeasured bus was due, the wait is {}.",
                count(all.unsure_gap_count, "gap"),
                in_minutes(all.sure_wait_s)
            ));
        }
        let found = Headways {
            route_id: scope.route.map(|route| route.id.to_string()),
            all,
            adjusted,
            official,
            bunching_begins: if is_whole_line {
                bunching_begins(&stops)
            } else {
                Vec::new()
            },
            stops: remarks.page_of(cx.page, "stops", stops),
        };
        Ok(disclosures.reply(cx, remarks, found.summary(&visits), found)?)
    }
}

fn subject(visits: &Visits<'_>) -> String {
    match visits.are_of_any_bus() {
        true => visits.subject().replacen("The network", "Any bus", 1),
        false => visits.subject(),
    }
}

fn refuse_unless_measured(visits: &Visits<'_>, all: &Waits) -> Outcome<()> {
    let subject = subject(visits);
    let when = visits.scope.when();
    let reason = match (all.scheduled_wait_s, all.actual_wait_s) {
        _ if all.due_count == 0 && visits.are_of_any_bus() => {
            format!("{subject} has no wait{when}: none was due to go on from there.")
        }
        (Some(_), _) if all.cancelled_count == all.due_count => format!(
            "{subject} had no bus at all{when}: each of the {} due was cancelled or skipped.",
            count(all.due_count, "visit")
        ),
        (Some(_), Some(_)) => return Ok(()),
        (None, _) => format!(
            "{subject} has no two buses due within 90 minutes at a named stop{when}, so there is no wait to give."
        ),
        (_, None) => format!(
            "{subject} was measured on only {} of {}{when}. A bus that was not measured looks like a long gap, so \
             at least four in five must be.",
            number(all.seen_count),
            count(all.due_count - all.cancelled_count, "visit")
        ),
    };
    let mut refusal = Refusal::new(
        reason,
        "Ask about a time of day that was better covered. get_stop_performance gives punctuality, and shows the \
         stops at which visits were measured.",
    );
    refusal.known = object(&serde_json::json!({
        "due_count": all.due_count,
        "seen_count": all.seen_count,
        "scheduled_wait_s": all.scheduled_wait_s,
    }))?;
    Err(refusal.into())
}

/// Buses that have bunched stay so. One stop alone that shows it is more likely a fault of its timing.
fn bunching_begins(stops: &[AtStop<Waits>]) -> Vec<AtStop<Waits>> {
    let is_bunched = |stop: &&AtStop<Waits>| {
        stop.figures.bunched_count >= LEAST_BUNCHED
            && BUNCHED_ONE_IN * stop.figures.bunched_count >= stop.figures.gap_count
    };
    let first_of = |direction: &[AtStop<Waits>]| {
        // A stop that few buses serve says nothing either way.
        let busiest = direction.iter().map(|stop| stop.figures.gap_count).max()?;
        let from_the_end = direction
            .iter()
            .rev()
            .filter(|stop| 2 * stop.figures.gap_count > busiest);
        from_the_end.take_while(is_bunched).skip(1).last().cloned()
    };
    stops
        .chunk_by(|a, b| a.place.direction == b.place.direction)
        .filter_map(first_of)
        .collect()
}

impl Headways {
    fn summary(&self, visits: &Visits<'_>) -> String {
        let all = &self.all;
        let mut text = format!(
            "{} had a mean wait of {}{}, for a rider who came at random. By the timetable it is {}, so the excess is {}. \
             Of {} between buses, {} bunched and {} long.",
            subject(visits),
            in_minutes(all.actual_wait_s),
            visits.scope.when(),
            in_minutes(all.scheduled_wait_s),
            in_minutes(all.excess_wait_s),
            count(all.gap_count, "gap"),
            were(all.bunched_count),
            number(all.long_gap_count),
        );
        if all.cancelled_count > 0 {
            text += &format!(
                " On {} of the {} that were due, the bus was cancelled or did not call.",
                number(all.cancelled_count),
                count(all.due_count, "visit")
            );
        }
        for stop in self.bunching_begins.iter().take(4) {
            text += &format!(
                " In direction {}, bunching begins at {}.",
                quoted(&stop.place.direction),
                line::in_words(&stop.place.stop_id, &stop.stop_name)
            );
        }
        for (beside, lead) in [
            (self.official, "The official wait is"),
            (
                self.adjusted,
                "Without the trips under a disclosed exception it would be",
            ),
        ] {
            text.extend(
                beside
                    .and_then(|waits| waits.actual_wait_s)
                    .map(|wait_s| format!(" {lead} {}.", in_minutes(Some(wait_s)))),
            );
        }
        if let Some(gap_s) = all.scheduled_gap_s.filter(|&gap_s| gap_s > FREQUENT_GAP_S) {
            text += &format!(
                " With a bus every {}, riders go by the timetable, so waits mean less than punctuality does.",
                in_minutes(Some(gap_s as f64))
            );
        }
        text
    }
}
