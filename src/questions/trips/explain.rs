//! Where were the minutes lost, and does it point to the bus, the route or the timetable?

use schemars::JsonSchema;
use serde::Serialize;

use super::bus_or_route::{self, BusOrRoute};
use super::notes::{self, Notes};
use super::run_times::{RunTime, RunTimes};
use crate::answer::argument::{Argument, Kind};
use crate::answer::ask::Ask;
use crate::answer::refusal::Outcome;
use crate::answer::tool::{Show, Tool, body, schema_of};
use crate::error::Result;
use crate::model::capability::{DEPARTURES, TRIPS};
use crate::model::policy::Verdict;
use crate::model::rounding::{minutes, tenths};
use crate::model::words::{count, number};
use crate::questions::scope::audit;
use crate::questions::scope::detail::detail;
use crate::questions::scope::figures::Figures;
use crate::questions::scope::filters::{DATE_RANGE, ROUTE, THRESHOLD, TIME_OF_DAY, WEEKDAY};
use crate::questions::scope::scope::Scope;
use crate::questions::scope::tally::{Counts, Groups, Tally};
use crate::store::cache::block::Column;
use crate::store::sql;

const UNUSUAL_SHOWN: usize = 10;

pub const TOOL: Tool = Tool {
    name: "explain_delay",
    command: "explain",
    title: "Where were the minutes lost?",
    description: "For one route: minutes lost before leaving against minutes lost on the road, whether the evidence \
                  points to the bus or the route, trips that are unusually late for this route, and scheduled \
                  against actual run time by time of day. It shows where time went, never why: say \"points to\", \
                  not \"caused by\".",
    example: "12",
    arguments: &[
        ROUTE.required(),
        DATE_RANGE,
        THRESHOLD,
        WEEKDAY,
        TIME_OF_DAY,
        Argument::new(
            "include_notes",
            "include-notes",
            Kind::Switch,
            "Quote the operations notes that name this route, its vehicles or its late days. They are unverified.",
        ),
    ],
    needs: &[TRIPS],
    shows: &[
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
                ("To meet target", "run_time_to_meet_target_min"),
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
    answer: |ask| body(answer(ask)?),
    body_schema: schema_of::<Explanation>,
};

#[derive(Serialize, JsonSchema)]
struct Explanation {
    route_id: String,
    #[serde(flatten)]
    figures: Figures,
    /// Null where no late trip has both departure times.
    minutes_lost: Option<MinutesLost>,
    bus_or_route: BusOrRoute,
    /// The upper quartile plus 1.5 times the distance between the quartiles; null with too few trips.
    unusual_above_min: Option<f64>,
    /// Late trips above that.
    unusual_count: u64,
    /// The worst ten of them.
    unusual_trips: Vec<Unusual>,
    run_times: Vec<RunTime>,
    notes: Notes,
}

#[derive(Serialize, JsonSchema)]
struct MinutesLost {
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

fn answer(ask: &mut Ask<'_>) -> Outcome<Explanation> {
    let (scope, route) = Scope::of_route(ask)?;
    let (policy, late_from_s) = (ask.policy, ask.policy.late_from_s());
    let (mut tally, mut runs) = (Tally::default(), RunTimes::default());
    let [mut by_vehicle, mut by_device, mut by_day]: [Groups<Counts>; 3] = Default::default();
    let (mut late_trips, mut total_s, mut before_s) = (0, 0_i64, 0_i64);
    scope.scan(ask, |trip| {
        tally.add(trip, late_from_s);
        runs.add(trip, late_from_s);
        by_vehicle
            .at(trip.get(Column::VehicleNo))
            .add(trip, late_from_s);
        by_device
            .at(trip.get(Column::DeviceNo))
            .add(trip, late_from_s);
        let late_s = by_day
            .at(trip.get(Column::Day))
            .add(trip, late_from_s)
            .filter(|&delay_s| delay_s >= late_from_s);
        if let Some((late_s, departure_s)) = late_s.zip(trip.get(Column::DepartureDelayS)) {
            late_trips += 1;
            total_s += i64::from(late_s);
            before_s += i64::from(departure_s.clamp(0, late_s));
        }
    })?;
    let figures = Figures::of(&tally, &policy, ask.data);
    let minutes_lost = (late_trips > 0).then(|| MinutesLost {
        late_count: late_trips,
        total_min: minutes(total_s),
        before_leaving_min: minutes(before_s),
        on_the_road_min: minutes(total_s - before_s),
    });
    ask.summary = format!(
        "{} was late on {}{}.",
        scope.subject(),
        figures.official.late_in_words(),
        scope.when(ask)
    );
    if matches!(
        figures.official.verdict,
        Verdict::Undetermined | Verdict::TooFewTrips
    ) {
        ask.summary += &format!(" {}", figures.official.verdict_in_words(&policy));
    }
    ask.summary += &figures.adjusted_in_words();
    state_minutes_lost(ask, minutes_lost.as_ref(), figures.official.late_count);
    figures.note_exclusions(ask, &scope);

    audit::select(ask, &scope);
    audit::grouped(ask, "all", "answer", &[audit::FIGURES]);
    ask.script
        .run(sql!("audit/minutes_lost.sql"))
        .run(sql!("audit/run_times.sql"));
    let bus_or_route = bus_or_route::weigh(ask, &scope, route, tally.counts(), &by_vehicle)?;
    let run_times = runs.finish(ask);

    let sorted = tally.official.delays.sorted();
    let quartiles = sorted
        .percentile_cs(25)
        .zip(sorted.percentile_cs(75))
        .filter(|_| sorted.len() >= policy.min_trips);
    // In two-hundredths of a second, so that it is exact.
    let fence = quartiles.map(|(lower, upper)| 5 * upper - 3 * lower);
    let (unusual_count, unusual_trips) =
        fence.map_or(Ok((0, Vec::new())), |fence| unusual(ask, &scope, fence))?;
    Ok(Explanation {
        route_id: route.id.to_string(),
        figures,
        minutes_lost,
        bus_or_route,
        unusual_above_min: fence.map(|fence| tenths(fence, 12_000)),
        unusual_count,
        unusual_trips,
        run_times,
        notes: notes::about(ask, route, [&by_vehicle, &by_device, &by_day])?,
    })
}

fn state_minutes_lost(ask: &mut Ask<'_>, lost: Option<&MinutesLost>, late_count: u64) {
    let Some(MinutesLost {
        late_count: late_trips,
        total_min,
        before_leaving_min: before,
        on_the_road_min: road,
    }) = lost
    else {
        if !ask.data.capabilities.has(DEPARTURES) {
            ask.summary += &format!(" {}", DEPARTURES.without);
        }
        return;
    };
    ask.summary += &if road >= before {
        format!(
            " {road} of the {total_min} late minutes were lost on the road, and {before} before leaving."
        )
    } else {
        format!(
            " {before} of the {total_min} late minutes were lost before leaving, and {road} on the road."
        )
    };
    if *late_trips < late_count {
        let (known, late) = (number(*late_trips), count(late_count, "late trip"));
        ask.caveat(format!(
            "Minutes lost cover the {known} of {late} that have both departure times."
        ));
    }
}

fn unusual(ask: &Ask<'_>, scope: &Scope<'_>, fence: i64) -> Result<(u64, Vec<Unusual>)> {
    let (late_from_s, mut found) = (ask.policy.late_from_s(), Vec::new());
    scope.scan_again(ask, |trip| {
        let delay_s = trip
            .scored_delay_s()
            .filter(|&delay_s| delay_s >= late_from_s && 200 * i64::from(delay_s) > fence);
        found.extend(delay_s.map(|delay_s| (-delay_s, trip.row_id)));
    })?;
    found.sort_unstable();
    let describe = |&(_, row_id): &(i32, i64)| {
        let row = detail(ask, row_id)?;
        Ok(Unusual {
            trip_id: row.trip_id,
            service_date: row.service_date,
            vehicle_plate: row.vehicle_plate,
            arrival_delay_min: row.arrival_delay_min,
            departure_delay_min: row.departure_delay_min,
            source_line: row.source_line,
        })
    };
    Ok((
        found.len() as u64,
        found
            .iter()
            .take(UNUSUAL_SHOWN)
            .map(describe)
            .collect::<Result<_>>()?,
    ))
}
