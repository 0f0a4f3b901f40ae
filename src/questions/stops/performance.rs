//! Early, on time and late at stops, and where along a route the time is lost.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::line::{self, AtStop, Group, Place};
use super::segments::{Segment, Segments};
use super::tally::{Measure, VisitTally};
use super::visits::{Beside, VisitSelection, Visits};
use crate::answer::context::Context;
use crate::answer::declaration::{Declaration, Show};
use crate::answer::envelope::Question;
use crate::answer::refusal::Outcome;
use crate::answer::reply::{Remarks, Reply};
use crate::error::Result;
use crate::model::capability::{STOPS, WHOLE_TRIPS};
use crate::model::id::natural_order;
use crate::model::stats::{Share, compare_shares};
use crate::model::words::{count, list, number, were};
use crate::questions::figures::disclose::{self, Summary};
use crate::questions::figures::tally::part;
use crate::store::row::{self, Row};
use crate::store::sql;

const POSITIONS: [&str; 3] = ["start", "middle", "end"];

const TOOL: Declaration = Declaration {
    name: "get_stop_performance",
    command: "along",
    title: "Was it on time at the stops, and where is the time lost?",
    description: "Visits to stops that were early, on time and late, for the network, a route or a stop, and at the start, middle \
        and end of trips. For a route: each stop in running order, and each segment's scheduled and actual run time and dwell.",
    example: "12 --date-range \"this week\"",
    arguments: VisitSelection::arguments,
    needs: &[STOPS],
    shows: &[
        Show::List {
            title: "Stops",
            path: "stops",
            columns: &[
                ("Way", "direction"),
                ("Stop", "stop_id"),
                ("Name", "stop_name"),
                ("Visits", "measured_count"),
                ("On time %", "on_time_pct"),
                ("Early", "early_count"),
                ("Late", "late_count"),
                ("Median, s", "median_delay_s"),
                ("Unmeasured", "unmeasured_count"),
            ],
        },
        Show::List {
            title: "From stop to stop, in seconds; 8 runs in 10 lie between Quick and Slow",
            path: "segments",
            columns: &[
                ("Way", "direction"),
                ("From", "from_stop_name|from_stop_id"),
                ("To", "to_stop_name|to_stop_id"),
                ("Trips", "trip_count"),
                ("Due", "scheduled_median_s"),
                ("Actual", "actual_median_s"),
                ("Quick", "actual_p10_s"),
                ("Slow", "actual_p90_s"),
                ("Dwell", "dwell_median_s"),
                ("Lost", "mean_lost_s"),
            ],
        },
        Show::List {
            title: "Routes, worst first",
            path: "routes",
            columns: &[
                ("Route", "route_id"),
                ("Visits", "measured_count"),
                ("On time %", "on_time_pct"),
                ("Early", "early_count"),
                ("Late", "late_count"),
                ("Median, s", "median_delay_s"),
                ("Unmeasured", "unmeasured_count"),
            ],
        },
    ],
};

#[derive(Clone, Copy, Default, Serialize, JsonSchema, Deserialize)]
pub struct Punctuality {
    /// Clean visits: the only ones in any figure.
    pub measured_count: u64,
    on_time_count: u64,
    early_count: u64,
    late_count: u64,
    on_time_pct: Option<f64>,
    pub median_delay_s: Option<f64>,
    pub p10_delay_s: Option<i64>,
    pub p90_delay_s: Option<i64>,
    /// Visits with no actual time.
    unmeasured_count: u64,
    flagged_count: u64,
    /// Visits that were skipped, or whose trip was cancelled.
    skipped_count: u64,
}

#[derive(Serialize, JsonSchema)]
pub struct StopFigures {
    route_id: Option<String>,
    #[serde(flatten)]
    all: Punctuality,
    /// The same without trips under a disclosed exception. Not the official figure.
    #[serde(skip_serializing_if = "Option::is_none")]
    adjusted: Option<Punctuality>,
    /// In a what-if, with nothing left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    official: Option<Punctuality>,
    positions: Vec<AtPosition>,
    /// Of a route, at the stops between its ends.
    dwell_median_s: Option<f64>,
    /// Of a route, by direction and in running order.
    pub stops: Vec<AtStop<Punctuality>>,
    pub segments: Vec<Segment>,
    /// Where no route was named; the worst first.
    pub routes: Vec<OnRoute>,
    #[serde(skip)]
    pub where_time_goes: String,
}

#[derive(Serialize, JsonSchema)]
struct AtPosition {
    /// start, middle or end.
    position: &'static str,
    #[serde(flatten)]
    figures: Punctuality,
}

#[derive(Serialize, JsonSchema)]
pub struct OnRoute {
    pub route_id: String,
    #[serde(flatten)]
    pub figures: Punctuality,
}

#[derive(Default)]
struct Counted {
    all: Punctuality,
    by_position: BTreeMap<String, Punctuality>,
    /// Each stop of a route, or each route of the network.
    groups: Vec<Group<String, Punctuality>>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct StopPerformance {
    #[serde(flatten)]
    pub selection: VisitSelection,
}

impl Question for StopPerformance {
    const TOOL: Declaration = TOOL;
    type Body = StopFigures;

    fn answer(&self, cx: &Context<'_>) -> Outcome<Reply<StopFigures>> {
        let visits = Visits::choose(cx, &self.selection)?;
        let scope = &visits.scope;
        let disclosures = disclose::of_visits(cx, scope)?;
        let [counted, timed] =
            VisitTally::of_each(cx, &visits, [Measure::Counted, Measure::Timed])?;
        let (counted, segments) = cx.both(
            visits.row_count(cx),
            |cx| Counted::of(cx, &counted, "answer"),
            |cx| scope.route.map(|_| Segments::of(cx, &timed)).transpose(),
        )?;
        let Counted {
            all,
            by_position,
            groups,
        } = counted;
        if all.measured_count == 0 {
            let hint = if all.skipped_count > 0 && all.unmeasured_count + all.flagged_count == 0 {
                "Every bus was cancelled or did not call. list_trip_details lists them."
            } else if self.selection.timepoints_only {
                "Ask without timepoints_only: the export or a timetable must mark them."
            } else {
                "Ask about the route alone to see its stops and directions."
            };
            let reason = format!(
                "{} has no measured visit{}.",
                visits.subject(),
                scope.when()
            );
            return Err(scope.refusal(reason, hint));
        }
        let Beside { adjusted, official } = visits.beside(&disclosures, |visits, path| {
            let tally = VisitTally::of(cx, visits, Measure::Counted)?;
            Ok(Counted::of(cx, &tally, path)?.all)
        })?;
        let mut found = StopFigures {
            route_id: scope.route.map(|route| route.id.to_string()),
            all,
            adjusted,
            official,
            positions: POSITIONS
                .into_iter()
                .filter_map(|position| {
                    Some(AtPosition {
                        position,
                        figures: *by_position.get(position)?,
                    })
                })
                .collect(),
            dwell_median_s: None,
            stops: Vec::new(),
            segments: Vec::new(),
            routes: Vec::new(),
            where_time_goes: String::new(),
        };
        let mut remarks = Remarks::default();
        if let Some(segments) = segments {
            found.lay_out_line(cx, &visits, groups, segments, &mut remarks)?;
        } else {
            found.routes = remarks.page_of(cx.page, "routes", worst_first(groups));
        }
        remarks.extend(all.what_is_left_out());
        remarks.extend((!cx.data.capabilities.has(WHOLE_TRIPS)).then_some(WHOLE_TRIPS.without));
        Ok(disclosures.reply(cx, remarks, found.summary(cx, &visits), found)?)
    }
}

/// A route with no measured visit stands with those that were always on time.
fn worst_first(groups: Vec<Group<String, Punctuality>>) -> Vec<OnRoute> {
    let on_time = |own: &OnRoute| match own.figures.measured_count {
        0 => Share::new(1, 1),
        visits => Share::new(own.figures.on_time_count, visits),
    };
    let mut routes: Vec<OnRoute> = groups
        .into_iter()
        .map(|group| OnRoute {
            route_id: group.key,
            figures: group.figures,
        })
        .collect();
    routes.sort_by(|a, b| {
        compare_shares(on_time(a), on_time(b)).then_with(|| natural_order(&a.route_id, &b.route_id))
    });
    routes
}

impl Counted {
    fn of(cx: &Context<'_>, tally: &VisitTally<'_>, path: &str) -> Result<Self> {
        let mut counted = Self::default();
        tally.rows(cx, sql!("stops/punctuality.sql"), &[part(path)], |row| {
            let figures = Punctuality::read(row)?;
            match row.get_ref("kind")?.as_str()? {
                "all" => counted.all = figures,
                "position" => _ = counted.by_position.insert(row.get("key")?, figures),
                _ => counted.groups.push(Group::read(row, figures)?),
            }
            Ok(())
        })?;
        Ok(counted)
    }
}

impl Punctuality {
    fn read(row: &Row<'_>) -> rusqlite::Result<Self> {
        row::read::<Self>(row)
    }

    /// "4,900 of 9,413 visits (52.1%)".
    fn in_words(&self) -> String {
        format!(
            "{} of {} ({}%)",
            number(self.on_time_count),
            count(self.measured_count, "visit"),
            self.on_time_pct.unwrap_or_default()
        )
    }

    fn what_is_left_out(&self) -> Option<String> {
        let kinds = [
            (self.unmeasured_count, "unmeasured"),
            (self.flagged_count, "flagged"),
            (self.skipped_count, "skipped or cancelled"),
        ];
        let each = list(
            kinds
                .iter()
                .filter(|(visits, _)| *visits > 0)
                .map(|(visits, kind)| format!("{} {kind}", number(*visits))),
            kinds.len(),
        );
        (!each.is_empty()).then(|| format!("Visits that are in no figure: {each}."))
    }
}

impl StopFigures {
    fn lay_out_line(
        &mut self,
        cx: &Context<'_>,
        visits: &Visits<'_>,
        groups: Vec<Group<String, Punctuality>>,
        mut segments: Segments,
        remarks: &mut Remarks,
    ) -> Result<()> {
        let stops = line::placed(groups);
        if stops.is_empty() {
            remarks.caveat("The export names no stops, so they cannot be told apart. Give the profile a stop_id, or seal a timetable.");
        }
        let names = line::names(
            cx,
            stops.iter().map(|stop| &stop.key).chain(segments.places()),
        )?;
        segments.name(&names);
        if visits.stop_ids.is_none() {
            self.where_time_goes = segments.in_words(cx.policy.min_trips);
            remarks.extend(segments.run_time_in_words(cx.policy.min_trips));
        } else {
            // Only the stretches that lead to the stop are here, so none can be set against the rest.
            segments
                .all
                .iter_mut()
                .for_each(|segment| segment.is_slow = false);
        }
        let steps: Vec<[&Place; 2]> = segments
            .all
            .iter()
            .map(|segment| segment.ends.each_ref())
            .collect();
        let stops = line::in_running_order(stops, &steps, &names);
        let order: BTreeMap<&Place, usize> =
            stops.iter().map(|stop| &stop.place).zip(0..).collect();
        segments
            .all
            .sort_by_cached_key(|segment| [1, 0].map(|end| order.get(&segment.ends[end]).copied()));
        self.dwell_median_s = segments.dwell_median_s;
        self.stops = remarks.page_of(cx.page, "stops", stops);
        self.segments = remarks.page_of(cx.page, "segments", segments.all);
        Ok(())
    }

    fn summary(&self, cx: &Context<'_>, visits: &Visits<'_>) -> Summary {
        let mut lead = format!(
            "{} was on time ({}) on {}{}; {} early and {} late.",
            visits.subject(),
            cx.policy.stop_window,
            self.all.in_words(),
            visits.scope.when(),
            were(self.all.early_count),
            number(self.all.late_count)
        );
        lead.extend(
            self.official
                .map(|official| format!(" The official figure is {}.", official.in_words())),
        );
        let mut rest = self.where_time_goes.clone();
        if self.positions.len() > 1 {
            let each = self.positions.iter().filter_map(|own| {
                let preposition = if own.position == "middle" { "in" } else { "at" };
                Some(format!(
                    "{}% {preposition} the {}",
                    own.figures.on_time_pct?, own.position
                ))
            });
            rest += &format!(
                " The share on time was {} of a trip.",
                list(each, POSITIONS.len())
            );
        }
        rest.extend(self.adjusted.map(|adjusted| {
            format!(
                " Without the trips under a disclosed exception it would be {}.",
                adjusted.in_words()
            )
        }));
        Summary { lead, rest }
    }
}
