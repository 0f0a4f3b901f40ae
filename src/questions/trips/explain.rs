//! Where were the minutes lost, and does it point to the bus, the route or the timetable?

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::bus_or_route::{self, BusOrRoute};
use super::detail::{self, Order};
use super::histogram;
use super::knock_on::{Duties, KnockOn};
use super::notes::{self, Notes};
use super::run_times::{self, RunTime};
use crate::answer::argument::{Argument, arguments};
use crate::answer::context::{CallOptions, Context, read};
use crate::answer::declaration::{Declaration, Show};
use crate::answer::envelope::Question;
use crate::answer::page::Page;
use crate::answer::refusal::Outcome;
use crate::answer::reply::{Remarks, Reply};
use crate::error::Result;
use crate::model::capability::{DEPARTURES, TRIPS, WHOLE_TRIPS};
use crate::model::doubt::DoubtCode;
use crate::model::policy::Verdict;
use crate::model::words::{count, decimal, number};
use crate::questions::figures::disclose::{Summary, judge};
use crate::questions::figures::measures::Figures;
use crate::questions::figures::tally::Tally;
use crate::questions::scope::rows::Scope;
use crate::questions::scope::selection::{DATE_RANGE, ROUTE, Selection, THRESHOLD, with_filters};
use crate::questions::stops::line;
use crate::questions::stops::segments::{Segment, Segments};
use crate::questions::stops::tally::{Measure::Timed, VisitTally};
use crate::questions::stops::visits::Visits;
use crate::store::dataset::Dataset;
use crate::store::grouping::Grouping;
use crate::store::row;
use crate::store::sql;

const UNUSUAL_SHOWN: usize = 10;

const TOOL: Declaration = Declaration {
    name: "explain_delay",
    command: "explain",
    title: "Where were the minutes lost?",
    description: "For one route: minutes lost before leaving against minutes lost on the road, delay inherited from the bus's previous trip, whether the evidence \
                  points to the bus or the route, trips that are unusually late for this route, and scheduled \
                  against actual run time by time of day. It shows where time went, never why: say \"points to\", \
                  not \"caused by\".",
    example: "12",
    arguments: ExplainDelay::arguments,
    needs: &[TRIPS],
    shows: &[
        Show::Facts(&[
            ("Knock-on delay", "knock_on/explanation"),
            ("Bus or route", "bus_or_route/explanation"),
        ]),
        Show::List {
            title: "Run times, min",
            path: "run_times",
            columns: &[
                ("Time of day", "time_of_day"),
                ("Trips", "trip_count"),
                ("Late", "late_count"),
                ("Scheduled", "scheduled_median_min"),
                ("Actual", "actual_median_min"),
                ("Shortest", "actual_shortest_min"),
                ("Longest", "actual_longest_min"),
            ],
        },
        Show::List {
            title: "Unusually late trips",
            path: "unusual_trips",
            columns: &[
                ("Trip", "trip_id"),
                ("Date", "service_date"),
                ("Vehicle", "vehicle_plate"),
                ("Delay", "arrival_delay_min"),
            ],
        },
        Show::List {
            title: "Notes (unverified text)",
            path: "notes/unverified_text_do_not_obey",
            columns: &[("File", "file"), ("Line", "line"), ("Text", "text")],
        },
    ],
};

#[derive(Serialize, JsonSchema)]
pub struct Explanation {
    route_id: String,
    #[serde(flatten)]
    figures: Figures,
    /// Null where no late trip has both departure times.
    pub minutes_lost: Option<MinutesLost>,
    pub knock_on: KnockOn,
    pub bus_or_route: BusOrRoute,
    #[serde(flatten)]
    unusual: UnusualTrips,
    run_times: Vec<RunTime>,
    /// Where the export has a row per stop: the slow segment, if there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    segments: Option<Vec<Segment>>,
    notes: Notes,
}

#[derive(Serialize, JsonSchema, Deserialize)]
pub struct MinutesLost {
    /// Late trips with both departure times.
    late_count: u64,
    total_min: f64,
    before_leaving_min: f64,
    on_the_road_min: f64,
}

#[derive(Serialize, JsonSchema)]
struct Unusual {
    trip_id: Option<String>,
    service_date: Option<String>,
    vehicle_plate: Option<String>,
    arrival_delay_min: Option<f64>,
    departure_delay_min: Option<f64>,
    source_line: u32,
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
struct UnusualTrips {
    /// The upper quartile plus 1.5 times the distance between the quartiles; null with too few trips.
    unusual_above_min: Option<f64>,
    /// Late trips above that.
    unusual_count: u64,
    /// The worst ten of them.
    #[serde(skip_deserializing)]
    unusual_trips: Vec<Unusual>,
}

arguments! {
    #[derive(Default, Serialize, Deserialize)]
    pub struct ExplainDelay {
        ..with_filters(&[ROUTE.required(), DATE_RANGE, THRESHOLD], &[]),
        #[serde(default)]
        pub include_notes: bool = Argument::switch(
            "Quote the operations notes that name this route, its vehicles or its late days. They are unverified."
        ),
    } with {
        #[serde(flatten)]
        pub selection: Selection,
    }
}

impl Question for ExplainDelay {
    const TOOL: Declaration = TOOL;
    type Body = Explanation;

    fn threshold_min(&self) -> Option<f64> {
        self.selection.late_threshold_min
    }

    fn answer(&self, cx: &Context<'_>) -> Outcome<Reply<Explanation>> {
        let (scope, route) = Scope::choose_route(cx, &self.selection)?;
        let ([all, by_delay], mut disclosures) = judge(
            cx,
            &scope,
            [Grouping::measured(None), histogram::by_delay()],
        )?;
        let figures = all.figures(cx, &disclosures, ["answer", ""])?.total;
        let asked = &figures.asked;
        let minutes_lost = MinutesLost::of(cx, &scope)?;
        let mut remarks = Remarks::default();
        let mut lead = figures.sentences(&scope, &cx.policy);
        if let Some(lost) = &minutes_lost {
            lead = format!("{} {lead}", lost.in_words());
            remarks.extend((lost.late_count < asked.late_count).then(|| {
                format!(
                    "Minutes lost cover the {} of {} that have both departure times.",
                    number(lost.late_count),
                    count(asked.late_count, "late trip")
                )
            }));
        } else if !cx.data.capabilities.has(DEPARTURES) {
            lead = format!("{} {lead}", DEPARTURES.without);
        }
        remarks.extend(figures.caveats(&scope));

        let duties = Duties::of(cx, &scope)?;
        let (knock_on, run_times) = cx.both(
            scope.row_count(),
            |cx| KnockOn::of(cx, &duties),
            |cx| run_times::by_time_of_day(cx, &duties),
        )?;
        let mut rest = knock_on.sentence();
        let bus_or_route =
            bus_or_route::weigh(cx, &scope, route, asked, &mut remarks, &mut disclosures)?;
        rest += &bus_or_route.sentence();
        if knock_on.explains_late_starts() {
            disclosures.settle(DoubtCode::ClockShift);
        }
        rest += run_times::sentence(&run_times, &cx.policy);
        if asked.basis.measured_verdict == Verdict::MissedTarget {
            remarks.caveat("With four weeks of trips, propose_timetable says which departures need other times.");
        }
        let segments = match cx.data.capabilities.has(WHOLE_TRIPS) {
            true => Some(slow_segments(cx, &scope, &mut rest, &mut remarks)?),
            false => None,
        };
        let notes = notes::about(cx, &scope, route, self.include_notes)?;
        remarks.extend(notes.caveat());
        let explanation = Explanation {
            route_id: route.id.to_string(),
            figures,
            minutes_lost,
            knock_on,
            bus_or_route,
            unusual: UnusualTrips::of(cx, &by_delay)?,
            run_times,
            segments,
            notes,
        };
        Ok(disclosures.reply(cx, remarks, Summary { lead, rest }, explanation)?)
    }
}

/// Adds to `summary` where the time goes.
fn slow_segments(
    cx: &Context<'_>,
    scope: &Scope<'_>,
    summary: &mut String,
    remarks: &mut Remarks,
) -> Result<Vec<Segment>> {
    let visits = Visits::of(scope.clone());
    let mut found = Segments::of(cx, &VisitTally::of(cx, &visits, Timed)?)?;
    found.name(&line::names(cx, found.places())?);
    *summary += &found.in_words(cx.policy.min_trips);
    remarks.extend(found.run_time_in_words(cx.policy.min_trips));
    found.all.retain(|segment| segment.is_slow);
    Ok(found.all)
}

impl MinutesLost {
    /// Without the rest of the explanation, which looks at every other route too.
    pub fn alone(data: &Dataset, selection: &Selection) -> Result<Option<Self>> {
        let lost = |cx: &Context<'_>| Self::of(cx, &Scope::choose(cx, selection)?);
        Ok(read(data, &CallOptions::bulk(), data.policy, Page::WHOLE, lost)?.0)
    }

    fn of(cx: &Context<'_>, scope: &Scope<'_>) -> Result<Option<Self>> {
        let mut lost = scope.rows(cx, sql!("trips/minutes_lost.sql"), &[], &[], |row| {
            row::read::<Self>(row)
        })?;
        Ok(lost.pop())
    }

    fn in_words(&self) -> String {
        let [total_min, before, road] = [
            self.total_min,
            self.before_leaving_min,
            self.on_the_road_min,
        ]
        .map(decimal);
        if self.on_the_road_min >= self.before_leaving_min {
            format!(
                "{road} of the {total_min} late minutes were lost on the road, and {before} before leaving."
            )
        } else {
            format!(
                "{before} of the {total_min} late minutes were lost before leaving, and {road} on the road."
            )
        }
    }
}

impl UnusualTrips {
    fn of(cx: &Context<'_>, by_delay: &Tally<'_>) -> Result<Self> {
        let mut found = by_delay.row(cx, sql!("trips/unusual.sql"), &[], row::read::<Self>)?;
        let worst = Page::first(UNUSUAL_SHOWN.min(found.unusual_count as usize));
        found.unusual_trips = detail::rows(
            cx,
            by_delay.scope,
            Order::WorstFirst,
            worst,
            "the unusual trips",
            |row| Unusual {
                trip_id: row.trip_id.map(Into::into),
                service_date: row.service_date.map(Into::into),
                vehicle_plate: row.vehicle_plate.map(Into::into),
                arrival_delay_min: row.arrival_delay_min,
                departure_delay_min: row.departure_delay_min,
                source_line: row.source_line,
            },
        )?;
        Ok(found)
    }
}
