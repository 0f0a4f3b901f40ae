//! Sets the exports against the timetable at ingest, so that every match is sealed and can be audited.
//!
//! It reads both sides from the written file: the code that makes `trips` knows nothing of it.

mod days;
mod export;
mod export_trip;
mod links;
mod matching;
mod schedule;

use std::collections::BTreeMap;
use std::path::Path;

use rusqlite::Connection;

use self::links::Links;
use self::matching::{Match, MatchedBy};
use self::schedule::Schedule;
use super::bulk::{Bulk, Rows};
use crate::error::Result;
use crate::model::clock::{DATE_SPAN, date_number};
use crate::model::day::Day;
use crate::store::derive::delivery::{Outcomes, RunCounts};
use crate::store::meta::Meta;
use crate::store::schema;

pub const TABLES: [&str; 4] = [
    "gtfs_route_links",
    "gtfs_matches",
    "gtfs_delivery",
    "gtfs_compared_dates",
];

type Days = BTreeMap<Day, Totals>;

/// A row of `gtfs_compared_dates`.
#[derive(Default)]
struct Totals {
    timetabled: i64,
    matched: i64,
    untimetabled: i64,
}

/// No connection may be open on `path`.
pub fn write(path: &Path, meta: &mut Meta) -> Result<()> {
    let mut connection = schema::open_for_writing(path)?;
    let clock = meta.feed_clock();
    let mut schedule = Schedule::read(&connection, clock)?;
    let Some(calendar_dates) = schedule.calendar.dates() else {
        return Ok(());
    };
    let (route_ids, trips) = export::read(&connection, &schedule)?;
    schedule.prepare_for(&trips);
    let links = links::find(&connection, &schedule, &route_ids, &trips)?;
    let mut matches = matching::match_all(&schedule, &trips, &links);
    let compared = days::compared(&mut matches, schedule.clock, calendar_dates);
    let uncounted = matches
        .iter()
        .filter(|found| found.run.is_some() && !compared.contains(&found.day));
    meta.set("feed_uncounted_matches", uncounted.count());
    meta.set_optional("feed_first_compared_date", compared.first());
    meta.set_optional("feed_last_compared_date", compared.last());
    let mut days: Days = compared
        .into_iter()
        .map(|day| (day, Totals::default()))
        .collect();
    matches.retain(|found| days.contains_key(&found.day));
    matches.sort_unstable_by_key(|found| (found.route_no, found.day, found.trip.row_id));

    write_links(&mut connection, &route_ids, &links)?;
    drop(connection);

    let mut bulk = Bulk::open(path)?;
    bulk.table("gtfs_matches", |rows| {
        matches.iter().try_for_each(|found| {
            rows.add(|row| {
                row.integer(found.trip.row_id)
                    .integer(found.route_no)
                    .integer(date_number(found.day));
                row.optional(found.run.map(|run| run.run_no))
                    .text_or_null(found.run.map_or("", |run| run.by.name()));
                row.integer(found.retimed)
            })
        })
    })?;
    bulk.table("gtfs_delivery", |rows| {
        write_counts(&schedule, &mut days, &matches, rows)
    })?;
    bulk.table("gtfs_compared_dates", |rows| {
        days.iter().try_for_each(|(&day, totals)| {
            rows.add_at(date_number(day), |row| {
                row.integer(day.weekday() as i64).integer(totals.timetabled);
                row.integer(totals.matched).integer(totals.untimetabled)
            })
        })
    })?;
    bulk.finish()
}

fn write_links(connection: &mut Connection, route_ids: &[String], links: &Links) -> Result<()> {
    let transaction = connection.transaction()?;
    for (route_id, routes) in route_ids.iter().zip(links) {
        for route_no in routes {
            transaction
                .prepare_cached("INSERT INTO gtfs_route_links VALUES (?, ?)")?
                .execute((route_id, route_no))?;
        }
    }
    Ok(transaction.commit()?)
}

fn write_counts(
    schedule: &Schedule,
    days: &mut Days,
    matches: &[Match<'_>],
    rows: &mut Rows<'_>,
) -> Result<()> {
    let mut runs_by_service = BTreeMap::from([(0, RunCounts::default())]);
    for run in &schedule.runs {
        runs_by_service
            .entry(run.route_no)
            .or_default()
            .add(run.service_no, 1);
    }
    for found in matches {
        runs_by_service.entry(found.route_no).or_default();
    }
    let mut written = 0;
    for (&route_no, services) in &runs_by_service {
        for (&day, totals) in days.iter_mut() {
            let timetabled = services.on(day, &schedule.calendar);
            let rest = &matches[written..];
            let own = &rest
                [..rest.partition_point(|found| (found.route_no, found.day) <= (route_no, day))];
            if timetabled == 0 && own.is_empty() {
                continue;
            }
            let first_no = (!own.is_empty()).then_some(written as i64 + 1);
            written += own.len();
            let last_no = first_no.map(|_| written as i64);
            let mut outcomes = Outcomes::default();
            for found in own {
                let by_trip_id = found.run.map(|run| run.by == MatchedBy::TripId);
                outcomes.add(found.trip.status, by_trip_id, found.retimed);
            }
            let counts @ [.., untimetabled] = outcomes.columns();
            totals.timetabled += timetabled;
            totals.matched += own.len() as i64 - untimetabled;
            totals.untimetabled += untimetabled;
            rows.add_at(i64::from(route_no) * DATE_SPAN + date_number(day), |row| {
                row.integer(route_no)
                    .integer(date_number(day))
                    .integer(timetabled);
                let row = counts
                    .into_iter()
                    .fold(row, |row, count| row.integer(count));
                row.optional(first_no).optional(last_no)
            })?;
        }
    }
    Ok(())
}
