//! The trips behind a figure, one by one.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use schemars::JsonSchema;
use serde::Serialize;

use crate::answer::argument::{Argument, CURSOR, Kind, LIMIT};
use crate::answer::ask::Ask;
use crate::answer::refusal::{Outcome, Refusal};
use crate::answer::tool::{Show, Tool, body, schema_of};
use crate::error::Error;
use crate::model::capability::{CANCELLATIONS, TRIPS};
use crate::model::id::{compare_folded, trim};
use crate::model::trip::Status;
use crate::model::words::{agree, clip, count, list, number, quoted};
use crate::questions::scope::audit;
use crate::questions::scope::detail::{Detail, detail};
use crate::questions::scope::filters::{
    DATE_RANGE, ROUTE, THRESHOLD, TIME_OF_DAY, VEHICLE, WEEKDAY,
};
use crate::questions::scope::scan::Trip;
use crate::questions::scope::scope::Scope;
use crate::questions::scope::tally::Counts;
use crate::store::cache::block::{Column, id_tag};
use crate::store::sql;

pub const TOOL: Tool = Tool {
    name: "list_trip_details",
    command: "trips",
    title: "List the trips behind a figure",
    description: "Lists rows of every status with their four times, delays, flags and the export line that each \
                  came from, by route, date and time. Use it to show the evidence for a figure or to look up one \
                  trip. Do not add these up yourself: the other tools give the totals.",
    example: "12 --late-only",
    arguments: &[
        ROUTE,
        DATE_RANGE,
        VEHICLE,
        Argument::new(
            "trip_id",
            "trip-id",
            Kind::Text,
            "Only rows with this trip id, on any date.",
        ),
        Argument::new(
            "late_only",
            "late-only",
            Kind::Switch,
            "Only clean trips that were late.",
        ),
        Argument::new(
            "status",
            "status",
            Kind::Choice(Status::NAMES),
            "Only rows of this status.",
        ),
        Argument::new(
            "worst_first",
            "worst-first",
            Kind::Switch,
            "Clean trips by delay, the longest first, then other rows.",
        ),
        THRESHOLD,
        WEEKDAY,
        TIME_OF_DAY,
        LIMIT,
        CURSOR,
    ],
    needs: &[TRIPS],
    shows: &[Show::List {
        title: "",
        path: "trips",
        columns: &[
            ("Trip", "trip_id"),
            ("Route", "route_id"),
            ("Due in", "scheduled_arrival"),
            ("Delay", "arrival_delay_min"),
            ("Late", "is_late"),
            ("Status", "status"),
            ("Line", "source_line"),
            ("Flags", "flags"),
            ("Exceptions", "exception_ids"),
            ("Vehicle", "vehicle_plate"),
            ("Left late", "departure_delay_min"),
        ],
    }],
    answer: |ask| body(answer(ask)?),
    body_schema: schema_of::<TripList>,
};

#[derive(Serialize, JsonSchema)]
struct TripList {
    /// Matching rows, on all pages.
    total: u64,
    late_count: u64,
    /// The same without rows under a disclosed exception, where there are any.
    #[serde(skip_serializing_if = "Option::is_none")]
    adjusted: Option<Adjusted>,
    trips: Vec<Detail>,
}

#[derive(Default, Serialize, JsonSchema)]
struct Adjusted {
    total: u64,
    late_count: u64,
}

fn answer(ask: &mut Ask<'_>) -> Outcome<TripList> {
    let scope = Scope::of(ask)?;
    let (late_from_s, page) = (ask.policy.late_from_s(), ask.page);
    let late_only = ask.arguments.is_on("late_only");
    let status = ask.arguments.text("status").and_then(Status::from_name);
    if let Some(status) = status.filter(|&status| late_only && status != Status::Clean) {
        let why = format!(
            "late_only gives only clean trips, so it cannot go with the status {status}. Drop one."
        );
        return Err(Error::Usage(why).into());
    }
    let trip_id = ask.arguments.text("trip_id").map(trim);
    let named = trip_id
        .map(|trip_id| rows_named(ask, &scope, trip_id))
        .transpose()?;

    let is_wanted = |trip: Trip<'_>| {
        (!late_only || trip.scored_delay_s() >= Some(late_from_s))
            && status.is_none_or(|status| trip.status == status)
    };
    let (mut counts, mut total, mut on_page) = (Counts::default(), 0, Vec::new());
    let (mut adjusted, mut flagged) = (Adjusted::default(), 0);
    let (worst_first, mut worst) = (ask.arguments.is_on("worst_first"), BinaryHeap::new());
    let listed = Scope {
        only_rows: named.as_deref(),
        ..scope.clone()
    };
    listed.scan(ask, |trip| {
        flagged += u64::from(trip.status == Status::Flagged);
        if is_wanted(trip) {
            if worst_first {
                keep_least(
                    &mut worst,
                    (Reverse(trip.scored_delay_s()), trip.row_id),
                    page.offset + page.limit,
                );
            } else if page.holds(total) {
                on_page.push(trip.row_id);
            }
            total += 1;
            let delay_s = counts.add(trip, late_from_s);
            if !trip.is_excepted {
                adjusted.total += 1;
                adjusted.late_count += u64::from(delay_s >= Some(late_from_s));
            }
        }
    })?;
    if total == 0 && status == Some(Status::Cancelled) && !ask.data.capabilities.has(CANCELLATIONS)
    {
        let possible =
            "With a timetable sealed, get_service_delivered lists the trips that the export lacks.";
        return Err(Refusal::new(CANCELLATIONS.without, possible).into());
    }
    on_page.extend(
        worst
            .into_sorted_vec()
            .into_iter()
            .skip(page.offset)
            .map(|(_, row_id)| row_id),
    );
    let trips: Vec<_> = on_page
        .into_iter()
        .map(|row_id| detail(ask, row_id))
        .collect::<Result<_, _>>()?;
    ask.is_page_of("trips", total);
    if late_only && flagged > 0 {
        ask.caveat(format!(
            "This leaves out {}, which may have been late too.",
            count(flagged, "flagged row")
        ));
    }

    let (subject, when, late) = (scope.subject(), scope.when(ask), ask.policy.late_in_words());
    let with_id = trip_id
        .map(|trip_id| format!(" with the id {}", quoted(trip_id)))
        .unwrap_or_default();
    let with_id = with_id
        + &status
            .map(|status| format!(" under the status {status}"))
            .unwrap_or_default();
    let only = trips.first().filter(|_| total == 1 && trip_id.is_some());
    let accounting = counts.accounting();
    ask.summary = match (total as u64, only) {
        (_, Some(trip)) => one_trip_in_words(trip, counts.late > 0, &late),
        (total, _) if late_only => {
            format!(
                "{subject} has {}{with_id}{when}, each {late}.",
                count(total, "late trip")
            )
        }
        (0, _) => format!("{subject} has no such row{with_id}{when}."),
        _ if accounting.clean_count == 0 => {
            format!(
                "{subject} has {accounting}{with_id}{when}; only clean trips are judged late or not."
            )
        }
        _ => format!(
            "{subject} has {accounting}{with_id}{when}; {} {} late ({late}).",
            number(counts.late),
            agree(counts.late, "was", "were"),
        ),
    };
    let adjusted = Some(adjusted).filter(|adjusted| adjusted.total < total as u64);
    if let Some(Adjusted { total, late_count }) = adjusted {
        let (rows, late) = (count(total, "row"), number(late_count));
        ask.summary +=
            &format!(" Without those under a disclosed exception it would be {rows}, {late} late.");
    }
    audit::select(ask, &scope);
    ask.script
        .set_text(":trip_id", trip_id)
        .set_text(":status", status)
        .set(":late_only", late_only.then_some(1))
        .set(":worst_first", worst_first.then_some(1));
    ask.script.run(sql!("audit/trips.sql"));
    Ok(TripList {
        total: total as u64,
        late_count: counts.late,
        adjusted,
        trips,
    })
}

/// Holds no more than the pages up to this one, however many rows there are.
#[inline]
fn keep_least<T: Ord>(least: &mut BinaryHeap<T>, item: T, most_kept: usize) {
    if least.len() < most_kept {
        least.push(item);
    } else if let Some(mut greatest) = least.peek_mut().filter(|greatest| item < **greatest) {
        *greatest = item;
    }
}

fn one_trip_in_words(trip: &Detail, is_late: bool, late: &str) -> String {
    let id = |id: &Option<String>| quoted(id.as_deref().unwrap_or_default());
    let place: Vec<_> = [&trip.route_id, &trip.service_date]
        .into_iter()
        .flatten()
        .map(|text| clip(text))
        .collect();
    let place = if place.is_empty() {
        String::new()
    } else {
        format!(" ({})", place.join(", "))
    };
    let fate = match trip.status {
        Status::Clean => format!(
            "arrived with a delay of {} min, so it was {}late ({late})",
            trip.arrival_delay_min.unwrap_or_default(),
            if is_late { "" } else { "not " }
        ),
        Status::Flagged => {
            format!(
                "is flagged ({}) and in no figure; whether it was late is not known",
                list(&trip.flags, 12)
            )
        }
        Status::Duplicate => format!(
            "repeats {}, which stands in its place",
            id(&trip.kept_trip_id)
        ),
        Status::Superseded => "was replaced by a row of a later export".into(),
        Status::Cancelled => "is marked as cancelled".into(),
        Status::NotInService => "is marked as not in service, and is in no figure".into(),
    };
    format!("Trip {}{place} {fate}.", id(&trip.trip_id))
}

/// In `row_id` order. The packs' tags find the few rows worth fetching.
fn rows_named(ask: &Ask<'_>, scope: &Scope<'_>, trip_id: &str) -> Outcome<Vec<i64>> {
    let (tag, mut tagged, mut named) = (id_tag(trip_id), Vec::new(), Vec::new());
    scope.scan_again(ask, |trip| {
        tagged.extend((trip.get(Column::TripIdTag) == Some(tag)).then_some(trip.row_id))
    })?;
    for row_id in tagged {
        let written: Option<String> = ask.row(sql!("read/trip.sql"), [row_id], |row| row.get(0))?;
        named.extend(
            written
                .filter(|written| compare_folded(written, trip_id).is_eq())
                .map(|_| row_id),
        );
    }
    Ok(named)
}
