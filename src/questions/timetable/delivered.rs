//! Which timetabled trips does the export account for, and which did it leave out?

use foldhash::HashMap;
use schemars::JsonSchema;
use serde::Serialize;

use crate::answer::argument::{Argument, CURSOR, LIMIT};
use crate::answer::ask::Ask;
use crate::answer::ask::Page;
use crate::answer::refusal::{Outcome, Refusal};
use crate::answer::tool::{Show, Tool, body, schema_of};
use crate::error::Result;
use crate::model::capability::DEPARTURES;
use crate::model::capability::SERVICE_DELIVERED;
use crate::model::day::{DateRange, Day};
use crate::model::rounding::percent;
use crate::model::trip::iso_time;
use crate::model::words::{agree, clip, count, inert, list, number};
use crate::questions::scope::filters::DATE_RANGE;
use crate::questions::scope::scope::date_range;
use crate::questions::timetable::shared::delivered::{
    Counts, RouteDay, Subject, compare, compared_part,
};
use crate::questions::timetable::shared::note_exclusions;
use crate::questions::timetable::shared::routes::{self, ROUTE};
use crate::questions::timetable::shared::when::{calendar_dates, service_day};
use crate::store::meta::Meta;
use crate::store::sql;

pub const TOOL: Tool = Tool {
    name: "get_service_delivered",
    command: "delivered",
    title: "Which timetabled trips does the export account for?",
    description: "Sets the export against the timetable, by route and day: trips observed, flagged, cancelled, or \
                  absent from the export, and the export's trips that the timetable lacks. Use it for missing or \
                  unreported trips. Absent means only that no row matches: never call an absent trip cancelled.",
    example: "12 --date-range \"this week\"",
    arguments: &[
        Argument {
            help: "A route of the export or of the timetable. Without it, every route.",
            ..ROUTE
        }
        .positional(),
        DATE_RANGE,
        LIMIT,
        CURSOR,
    ],
    needs: &[SERVICE_DELIVERED],
    shows: &[
        Show::List {
            title: "",
            path: "routes",
            columns: &[
                ("Route", "route_id"),
                ("Timetabled", "timetabled_count"),
                ("Observed", "observed_count"),
                ("Flagged", "flagged_count"),
                ("Cancelled", "cancelled_count"),
                ("Absent", "absent_count"),
                ("Not timetabled", "untimetabled_count"),
            ],
        },
        Show::List {
            title: "Absent from the export",
            path: "absent_trips",
            columns: &[
                ("Trip", "trip_id"),
                ("Or", "or_trip_id"),
                ("Route", "route_id"),
                ("Due to leave", "scheduled_departure"),
            ],
        },
        Show::List {
            title: "Not in the timetable",
            path: "untimetabled_trips",
            columns: &[
                ("Trip", "trip_id"),
                ("Route", "route_id"),
                ("Due to leave", "scheduled_departure"),
                ("Line", "source_line"),
            ],
        },
        Show::List {
            title: "By day",
            path: "route_days",
            columns: &[
                ("Route", "route_id"),
                ("Date", "service_date"),
                ("Timetabled", "timetabled_count"),
                ("Observed", "observed_count"),
                ("Absent", "absent_count"),
            ],
        },
    ],
    answer: |ask| body(answer(ask)?),
    body_schema: schema_of::<Delivered>,
};

#[derive(Serialize, JsonSchema)]
struct Delivered {
    #[serde(flatten)]
    counts: Counts,
    /// Of the timetabled trips.
    observed_pct: Option<f64>,
    absent_pct: Option<f64>,
    /// Other routes of the export that are in these counts, because the timetable has them as one with this.
    counted_with: Vec<String>,
    routes: Vec<RouteTotal>,
    absent_trips: Vec<Absent>,
    untimetabled_trips: Vec<Untimetabled>,
    route_days: Vec<RouteDay>,
}

#[derive(Serialize, JsonSchema)]
struct RouteTotal {
    /// The timetable's; null for routes of the export that it lacks.
    route_id: Option<String>,
    #[serde(flatten)]
    counts: Counts,
}

#[derive(Serialize, JsonSchema)]
struct Absent {
    trip_id: String,
    /// A trip at the same time that a row was matched to. That row could as well be this trip.
    or_trip_id: Option<String>,
    route_id: Option<String>,
    service_date: Day,
    scheduled_departure: String,
}

#[derive(Serialize, JsonSchema)]
struct Untimetabled {
    trip_id: Option<String>,
    /// The export's.
    route_id: Option<String>,
    service_date: Day,
    scheduled_departure: Option<String>,
    status: String,
    source_line: u32,
}

/// The route-days that hold one page of a list whose items are counted by route-day.
#[derive(Default)]
struct Holders {
    total: usize,
    /// Each with the place of its first item in the whole list.
    days: Vec<(usize, RouteDay)>,
}

impl Holders {
    fn offer(&mut self, page: Page, day: &RouteDay, items: u64) {
        let (first, end) = (self.total, self.total + items as usize);
        if first.max(page.offset) < end.min(page.offset + page.limit) {
            self.days.push((first, day.clone()));
        }
        self.total = end;
    }

    fn page<T>(
        self,
        ask: &mut Ask<'_>,
        field: &'static str,
        items: fn(&Ask<'_>, &RouteDay) -> Result<Vec<T>>,
    ) -> Result<Vec<T>> {
        ask.is_page_of(field, self.total);
        let mut shown = Vec::new();
        for (first, day) in &self.days {
            shown.extend(
                (*first..)
                    .zip(items(ask, day)?)
                    .filter(|item| ask.page.holds(item.0))
                    .map(|item| item.1),
            );
        }
        Ok(shown)
    }
}

fn answer(ask: &mut Ask<'_>) -> Outcome<Delivered> {
    let asked = date_range(ask, "date_range")?;
    let Some(dates) = service_dates(&ask.data.sealed.meta, asked) else {
        return Err(Refusal::new(
            "No row of the export has a usable date.",
            "See get_data_quality_report.",
        )
        .into());
    };
    let subject = subject(ask)?;
    let (page, mut routes) = (ask.page, Vec::<RouteTotal>::new());
    let [mut days, mut absent, mut untimetabled] = [(); 3].map(|()| Holders::default());
    let counts = compare(ask, &subject.route_numbers, dates, |day| {
        match routes
            .last_mut()
            .filter(|route| route.route_id == day.route_id)
        {
            Some(route) => route.counts.add(&day.counts),
            None => routes.push(RouteTotal {
                route_id: day.route_id.clone(),
                counts: day.counts,
            }),
        }
        days.offer(page, &day, 1);
        absent.offer(page, &day, day.counts.absent_count);
        untimetabled.offer(page, &day, day.counts.untimetabled_count);
    })?;
    let dates = compared_part(ask, dates);
    (ask.summary, ask.dates) = (summary(ask, &subject.name, dates, &counts), Some(dates));
    add_caveats(ask, &counts, &routes);
    let absent_trips = absent.page(ask, "absent_trips", absent_trips)?;
    if absent_trips.iter().any(|trip| trip.or_trip_id.is_some()) {
        ask.caveat("Where two trips are due at one time, the export does not show which is absent; or_trip_id names the other.");
    }
    Ok(Delivered {
        counts,
        observed_pct: percent(counts.observed_count, counts.timetabled_count),
        absent_pct: percent(counts.absent_count, counts.timetabled_count),
        counted_with: ask.page_of("counted_with", subject.counted_with),
        routes: ask.page_of("routes", routes),
        absent_trips,
        untimetabled_trips: untimetabled.page(ask, "untimetabled_trips", untimetabled_trips)?,
        route_days: days.page(ask, "route_days", |_, day| Ok(vec![day.clone()]))?,
    })
}

/// Of the export's service days, those asked for. They may begin or end a day from its dates.
/// Days outside the calendar stay in, so that the answer says that they were not compared.
fn service_dates(meta: &Meta, asked: Option<DateRange>) -> Option<DateRange> {
    let (held, calendar) = (meta.dates()?, calendar_dates(meta));
    let end = |dated: Day, key| match meta.day(key) {
        Some(compared)
            if (compared.0 - dated.0).abs() == 1
                && calendar.is_some_and(|all| all.contains(dated)) =>
        {
            compared
        }
        _ => dated,
    };
    let (from, to) = (
        end(held.from, "feed_first_compared_date"),
        end(held.to, "feed_last_compared_date"),
    );
    match asked {
        Some(asked) => asked
            .overlap(DateRange { from, to })
            .or(asked.overlap(held)),
        None => Some(DateRange { from, to }),
    }
}

fn subject(ask: &Ask<'_>) -> Outcome<Subject> {
    let Some(text) = ask.arguments.text("route_id") else {
        return Ok(Subject::network(ask));
    };
    let Ok(exported) = ask.data.routes.find(text) else {
        let route = routes::find(ask, text)?;
        return Ok(Subject {
            name: route.spoken(),
            route_numbers: vec![route.route_no],
            counted_with: Vec::new(),
        });
    };
    Subject::linked_to(ask, &exported.id)?.ok_or_else(|| {
        let reason = format!(
            "The timetable has no route that matches the export's {}.",
            exported.name()
        );
        Refusal::new(
            reason,
            "Ask without route_id; its trips are among those not timetabled.",
        )
        .into()
    })
}

fn summary(ask: &Ask<'_>, subject: &str, dates: DateRange, counts: &Counts) -> String {
    let outcomes = [
        (counts.observed_count, "observed", true),
        (counts.flagged_count, "flagged", false),
        (counts.cancelled_count, "cancelled", false),
        (counts.not_in_service_count, "not in service", false),
        (counts.absent_count, "absent from the export", true),
    ];
    let outcomes = outcomes.iter().filter(|outcome| outcome.0 > 0 || outcome.2);
    format!(
        "{subject} had {} for {dates}: {}. The export has {} that the timetable lacks; {} matched by trip id, and {} \
         by route and scheduled departure{}.",
        count(counts.timetabled_count, "timetabled trip"),
        list(
            outcomes.map(|(trips, outcome, _)| format!("{} {outcome}", number(*trips))),
            5
        ),
        count(counts.untimetabled_count, "trip"),
        number(counts.matched_by_trip_id),
        number(counts.matched_by_route_and_departure),
        if ask.data.capabilities.has(DEPARTURES) {
            ""
        } else {
            " (or arrival, where a row has no departure)"
        }
    )
}

fn add_caveats(ask: &mut Ask<'_>, counts: &Counts, routes: &[RouteTotal]) {
    if counts.absent_count > 0 {
        ask.caveat(
            "Absent means that no row of the export matches. Whether such a trip ran is not known.",
        );
    }
    let silent = routes
        .iter()
        .filter(|route| route.counts.matched() + route.counts.untimetabled_count == 0);
    let silent_trips: u64 = silent.clone().map(|route| route.counts.absent_count).sum();
    if silent_trips > 0 {
        let ids = list(
            silent
                .filter_map(|route| route.route_id.as_deref())
                .map(|id| inert(&clip(id))),
            5,
        );
        let trips = count(silent_trips, "absent trip");
        ask.caveat(format!(
            "The export has no row at all for {ids} ({trips}); it may not be meant to cover them."
        ));
    }
    if counts.retimed_count > 0 {
        let (trips, has) = (
            count(counts.retimed_count, "trip"),
            agree(counts.retimed_count, "has", "have"),
        );
        ask.caveat(format!(
            "{trips} matched by id {has} another scheduled departure in the timetable than in the export."
        ));
    }
    let uncounted = ask.data.sealed.meta.count("feed_uncounted_matches");
    if uncounted > 0 {
        ask.caveat(format!(
            "The whole export also has {} after midnight, of a service day that it does not otherwise cover. No count \
             here includes {}.",
            count(uncounted, "trip"),
            agree(uncounted, "it", "them")
        ));
    }
    let unplaced: u64 = ask.data.routes.unplaced.iter().map(|entry| entry.2).sum();
    if unplaced > 0 && counts.absent_count > 0 {
        let rows = count(unplaced, "flagged row");
        ask.caveat(format!(
            "The export has {rows} with no usable route or date, which an absent trip could be."
        ));
    }
    note_exclusions(ask);
}

fn absent_trips(ask: &Ask<'_>, day: &RouteDay) -> Result<Vec<Absent>> {
    let (clock, service_date) = (ask.data.sealed.meta.feed_clock(), day.service_date);
    let parameters = [
        &service_day(Some(service_date))[..],
        &day.match_range(),
        &[(":route_no", day.route_no.into())],
    ]
    .concat();
    // By the minutes of departure and arrival that a row's match rested on.
    let mut matched = HashMap::default();
    ask.rows(
        sql!("timetable/unsure_matches.sql"),
        &day.match_range()[..],
        |row| {
            let (trip_id, start, end, by_arrival, is_exact): (String, i64, i64, bool, bool) =
                row.try_into()?;
            matched.insert(
                (
                    (!by_arrival).then_some(start),
                    (by_arrival || is_exact).then_some(end),
                ),
                trip_id,
            );
            Ok(())
        },
    )?;
    ask.rows(sql!("timetable/absent_trips.sql"), &parameters[..], |row| {
        let (trip_id, start_s, end_s): (String, i64, i64) = row.try_into()?;
        let (start, end) = (Some(start_s / 60), Some(end_s / 60));
        Ok(Absent {
            trip_id,
            or_trip_id: [(start, end), (start, None), (None, end)]
                .iter()
                .find_map(|key| matched.get(key))
                .cloned(),
            route_id: day.route_id.clone(),
            service_date,
            scheduled_departure: clock.iso(clock.origin(service_date) + start_s),
        })
    })
}

fn untimetabled_trips(ask: &Ask<'_>, day: &RouteDay) -> Result<Vec<Untimetabled>> {
    ask.rows(
        sql!("timetable/untimetabled_trips.sql"),
        &day.match_range()[..],
        |row| {
            let (trip_id, route_id, departure, offset_min, status, source_line): (
                _,
                _,
                Option<i64>,
                _,
                _,
                _,
            ) = row.try_into()?;
            let scheduled_departure = departure.map(|instant| iso_time(instant, offset_min));
            Ok(Untimetabled {
                trip_id,
                route_id,
                service_date: day.service_date,
                scheduled_departure,
                status,
                source_line,
            })
        },
    )
}
