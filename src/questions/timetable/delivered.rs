//! Which timetabled trips does the export account for, and which did it leave out?

use foldhash::HashMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::shared::delivered::{Counts, Delivery, RouteDay, RouteTotal, Subject, compared_part};
use super::shared::excluded::excluded_rows;
use super::shared::routes::{self, ROUTE};
use super::shared::versions;
use super::shared::when::{calendar_dates, service_day};
use crate::answer::argument::{CURSOR, LIMIT, arguments};
use crate::answer::caveat::Pointer;
use crate::answer::context::Context;
use crate::answer::declaration::{Declaration, Show};
use crate::answer::envelope::Question;
use crate::answer::page::Page;
use crate::answer::refusal::{Outcome, Refusal};
use crate::answer::reply::{Remarks, Reply};
use crate::error::Result;
use crate::model::capability::{DEPARTURES, DERIVED, SERVICE_DELIVERED};
use crate::model::day::{DateRange, Day};
use crate::model::trip::iso_time;
use crate::model::words::{agree, clip, count, inert, list, number};
use crate::questions::scope::dates::Dates;
use crate::questions::scope::route_name;
use crate::questions::scope::rows::Scope;
use crate::questions::scope::selection::DATE_RANGE;
use crate::store::meta::Meta;
use crate::store::sql;

const TOOL: Declaration = Declaration {
    name: "get_service_delivered",
    command: "delivered",
    title: "Which timetabled trips does the export account for?",
    description: "Sets the export against the timetable, by route and day: trips observed, flagged, cancelled, or \
                  absent from the export, and the export's trips that the timetable lacks. Use it for missing or \
                  unreported trips. Absent means only that no row matches: never call an absent trip cancelled.",
    example: "12 --date-range \"this week\"",
    arguments: ServiceDelivered::arguments,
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
};

#[derive(Serialize, JsonSchema)]
pub struct Delivered {
    #[serde(flatten)]
    counts: Counts,
    /// Of the timetabled trips.
    observed_pct: Option<f64>,
    absent_pct: Option<f64>,
    /// Other routes of the export that are in these counts, because the timetable has them as one with this.
    counted_with: Vec<String>,
    pub routes: Vec<RouteTotal>,
    absent_trips: Vec<Absent>,
    untimetabled_trips: Vec<Untimetabled>,
    route_days: Vec<RouteDay>,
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
        let first = self.total;
        let end = first + items as usize;
        if first.max(page.offset) < end.min(page.offset + page.limit) {
            self.days.push((first, day.clone()));
        }
        self.total = end;
    }

    fn page<T>(
        self,
        cx: &Context<'_>,
        remarks: &mut Remarks,
        field: &'static str,
        items: fn(&Context<'_>, &RouteDay) -> Result<Vec<T>>,
    ) -> Result<Vec<T>> {
        remarks.is_page_of(field, self.total);
        let mut shown = Vec::new();
        for (first, day) in &self.days {
            let numbered = (*first..).zip(items(cx, day)?);
            shown.extend(numbered.filter_map(|(place, item)| cx.page.holds(place).then_some(item)));
        }
        Ok(shown)
    }
}

arguments! {
    #[derive(Default, Serialize, Deserialize)]
    pub struct ServiceDelivered {
        pub route_id: Option<String> = ROUTE.meaning(
            "A route of the export or of the timetable. Without it, every route."
        ).positional(),
        pub date_range: Option<String> = DATE_RANGE,
        ..[LIMIT, CURSOR],
    }
}

impl Question for ServiceDelivered {
    const TOOL: Declaration = TOOL;
    type Body = Delivered;

    fn answer(&self, cx: &Context<'_>) -> Outcome<Reply<Delivered>> {
        let mut remarks = Remarks::default();

        let asked = self
            .date_range
            .as_ref()
            .map(|text| Dates::parse(cx.meta, DATE_RANGE.name, text))
            .transpose()?;
        let asked = asked.map(|dates| {
            remarks.extend(dates.caveats);
            dates.range
        });
        let Some(dates) = service_dates(cx.meta, asked) else {
            return Err(Refusal::new(
                "No row of the export has a usable date.",
                "See get_data_quality_report.",
            )
            .into());
        };
        let subject = subject(cx, self.route_id.as_deref())?;
        let page = cx.page;
        let mut days = Holders::default();
        let mut absent = Holders::default();
        let mut untimetabled = Holders::default();
        let delivery = Delivery::of(cx, &mut remarks, &subject, dates, "answer")?;
        let counts = delivery.counts;
        let routes = delivery.by_route(cx)?;
        delivery.each_day(cx, |day| {
            days.offer(page, &day, 1);
            absent.offer(page, &day, day.counts.absent_count);
            untimetabled.offer(page, &day, day.counts.untimetabled_count);
        })?;
        let dates = compared_part(cx, dates);
        let summary = summary(&subject.name, dates, &counts);
        remarks.dates = Some(dates);
        add_caveats(cx, &mut remarks, &counts, &routes)?;
        let absent_trips = absent.page(cx, &mut remarks, "absent_trips", absent_trips)?;
        if absent_trips.iter().any(|trip| trip.or_trip_id.is_some()) {
            remarks.caveat("Where two trips are due at one time, the export does not show which is absent; or_trip_id names the other.");
        }
        let found = Delivered {
            counts,
            observed_pct: delivery.observed_pct,
            absent_pct: delivery.absent_pct,
            counted_with: remarks.page_of(cx.page, "counted_with", subject.counted_with),
            routes: remarks.page_of(cx.page, "routes", routes),
            absent_trips,
            untimetabled_trips: untimetabled.page(
                cx,
                &mut remarks,
                "untimetabled_trips",
                untimetabled_trips,
            )?,
            route_days: days.page(cx, &mut remarks, "route_days", |_, day| {
                Ok(vec![day.clone()])
            })?,
        };
        Ok(remarks.reply(summary, found))
    }
}

/// Of the export's service days, those asked for. They may begin or end a day from its dates.
/// Days outside the calendar stay in, so that the answer says that they were not compared.
fn service_dates(meta: &Meta, asked: Option<DateRange>) -> Option<DateRange> {
    let held = meta.dates()?;
    let calendar = calendar_dates(meta);
    let end = |dated: Day, key| match meta.day(key) {
        Some(compared)
            if (compared.0 - dated.0).abs() == 1
                && calendar.is_some_and(|all| all.contains(dated)) =>
        {
            compared
        }
        _ => dated,
    };
    let served = DateRange {
        from: end(held.from, "feed_first_compared_date"),
        to: end(held.to, "feed_last_compared_date"),
    };
    match asked {
        Some(asked) => asked.overlap(served).or(asked.overlap(held)),
        None => Some(served),
    }
}

pub fn subject(cx: &Context<'_>, route_id: Option<&str>) -> Outcome<Subject> {
    let Some(text) = route_id else {
        return Ok(Subject::network(cx));
    };
    let Ok(exported) = route_name::find(cx, text) else {
        let route = routes::find(cx, text)?;
        return Ok(Subject {
            name: route.spoken(),
            route_numbers: vec![route.route_no],
            counted_with: Vec::new(),
        });
    };
    Subject::linked_to(cx, &exported.id)?.ok_or_else(|| {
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

fn summary(subject: &str, dates: DateRange, counts: &Counts) -> String {
    let outcomes = [
        (counts.observed_count, "observed", true),
        (counts.flagged_count, "flagged", false),
        (counts.cancelled_count, "cancelled", false),
        (counts.not_in_service_count, "not in service", false),
        (counts.absent_count, "absent from the export", true),
    ];
    let outcomes = outcomes
        .iter()
        .filter(|&&(trips, _, is_always_said)| trips > 0 || is_always_said);
    let mut text = format!(
        "{subject} had {} for {dates}: {}.",
        count(counts.timetabled_count, "timetabled trip"),
        list(
            outcomes.map(|(trips, outcome, _)| format!("{} {outcome}", number(*trips))),
            5
        ),
    );
    if counts.untimetabled_count > 0 {
        let trips = count(counts.untimetabled_count, "trip");
        text += &format!(" The export has {trips} that the timetable lacks.");
    }
    text
}

fn add_caveats(
    cx: &Context<'_>,
    remarks: &mut Remarks,
    counts: &Counts,
    routes: &[RouteTotal],
) -> Result<()> {
    if cx.data.capabilities.has(DERIVED) {
        let statement = "Here the export is the trips that were derived from a realtime archive. A gap in its recording is no missed trip";
        remarks.caveat(Pointer::ArchiveGaps.after(statement.into()));
    }
    if counts.absent_count > 0 {
        remarks.caveat(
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
        remarks.caveat(format!(
            "The export has no row at all for {ids} ({trips}); it may not be meant to cover them."
        ));
    }
    if counts.retimed_count > 0 {
        let trips = count(counts.retimed_count, "trip");
        let has = agree(counts.retimed_count, "has", "have");
        remarks.caveat(format!(
            "{trips} matched by id {has} another scheduled departure in the timetable than in the \
             export."
        ));
    }
    let uncounted = cx.meta.count("feed_uncounted_matches");
    if uncounted > 0 {
        remarks.caveat(format!(
            "The whole export also has {} after midnight, of a service day that it does not \
             otherwise cover. No count here includes {}.",
            count(uncounted, "trip"),
            agree(uncounted, "it", "them")
        ));
    }
    let unplaced = Scope::choose_all(cx)?.unplaced_count(cx)?;
    if unplaced > 0 && counts.absent_count > 0 {
        let rows = count(unplaced, "flagged row");
        remarks.caveat(format!(
            "The export has {rows} with no usable route or date, which an absent trip could be."
        ));
    }
    remarks.caveat(format!(
        "{} matched by trip id, and {} by route and scheduled departure{}.",
        count(counts.matched_by_trip_id, "trip"),
        number(counts.matched_by_route_and_departure),
        match cx.data.capabilities.has(DEPARTURES) {
            true => "",
            false => " (or arrival, where a row has no departure)",
        }
    ));
    remarks.extend(excluded_rows(cx));
    let version = versions::named(cx, remarks.dates);
    remarks.extend(version);
    Ok(())
}

fn absent_trips(cx: &Context<'_>, day: &RouteDay) -> Result<Vec<Absent>> {
    let clock = cx.meta.feed_clock();
    let service_date = day.service_date;
    let parameters = [
        &service_day(Some(service_date))[..],
        &day.match_range(),
        &[(":route_no", day.route_no.into())],
    ]
    .concat();
    let matched = matched_by_time(cx, day)?;
    cx.rows(sql!("timetable/absent_trips.sql"), &parameters[..], |row| {
        let start_s: i64 = row.get("start_s")?;
        let start = Some(start_s / 60);
        let end = Some(row.get::<_, i64>("end_s")? / 60);
        let alike = [[start, end], [start, None], [None, end]];
        Ok(Absent {
            trip_id: row.get("trip_id")?,
            or_trip_id: alike.iter().find_map(|key| matched.get(key)).cloned(),
            route_id: day.route_id.clone(),
            service_date,
            scheduled_departure: clock.iso(clock.origin(service_date) + start_s),
        })
    })
}

/// The ids of the trips that rows were matched to by time, under the minutes of departure and of
/// arrival. One that the match did not rest on is `None`.
fn matched_by_time(cx: &Context<'_>, day: &RouteDay) -> Result<HashMap<[Option<i64>; 2], String>> {
    let matched = cx.rows(
        sql!("timetable/unsure_matches.sql"),
        &day.match_range(),
        |row| {
            let by_arrival: bool = row.get("by_arrival")?;
            let is_exact: bool = row.get("is_exact")?;
            let start = (!by_arrival).then_some(row.get(1)?);
            let end = (by_arrival || is_exact).then_some(row.get(2)?);
            Ok(([start, end], row.get("trip_id")?))
        },
    )?;
    Ok(matched.into_iter().collect())
}

fn untimetabled_trips(cx: &Context<'_>, day: &RouteDay) -> Result<Vec<Untimetabled>> {
    cx.rows(
        sql!("timetable/untimetabled_trips.sql"),
        &day.match_range(),
        |row| {
            let departure: Option<i64> = row.get("scheduled_departure_unix")?;
            let offset_min = row.get("utc_offset_min")?;
            Ok(Untimetabled {
                trip_id: row.get("trip_id")?,
                route_id: row.get("route_id")?,
                service_date: day.service_date,
                scheduled_departure: departure.map(|instant| iso_time(instant, offset_min)),
                status: row.get("status")?,
                source_line: row.get("source_line")?,
            })
        },
    )
}
