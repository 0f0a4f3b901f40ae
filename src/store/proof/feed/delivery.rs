//! `gtfs_delivery` and `gtfs_compared_dates`, against the calendar and the matches.

use std::collections::BTreeMap;

use foldhash::HashMap;
use rusqlite::{Connection, Row};

use super::matches::{Match, MatchProof};
use super::patterns::Pattern;
use crate::model::clock::{DATE_SPAN, LONGEST_SILENCE_DAYS, day_of};
use crate::model::day::Day;
use crate::store::derive::calendar::Calendar;
use crate::store::derive::delivery::{Outcomes, RunCounts};
use crate::store::proof::mismatch::{Proved, mismatch, require};
use crate::store::proof::scan::{Contents, RowByRow, each_row};
use crate::store::proof::trips::Export;

const DATES: &str = "gtfs_compared_dates";
const DELIVERY: &str = "gtfs_delivery";

struct ComparedDate {
    day: Day,
    stated: DayCounts,
    /// Summed over `gtfs_delivery`.
    delivered: DayCounts,
}

#[derive(Default, PartialEq)]
struct DayCounts {
    timetabled: i64,
    matched: i64,
    untimetabled: i64,
}

/// A row of `gtfs_delivery`.
struct Delivery {
    route_date_no: i64,
    route_no: u32,
    date: i64,
    timetabled: i64,
    outcomes: Outcomes,
    first_match_no: Option<i64>,
    last_match_no: Option<i64>,
}

impl Delivery {
    const COLUMNS: &str = "route_date_no, route_no, date, timetabled, observed, flagged, cancelled, \
                           not_in_service, by_trip_id, retimed, untimetabled, first_match_no, last_match_no";

    fn read(row: &Row<'_>) -> rusqlite::Result<Self> {
        Ok(Self {
            route_date_no: row.get(0)?,
            route_no: row.get(1)?,
            date: row.get(2)?,
            timetabled: row.get(3)?,
            outcomes: Outcomes {
                observed: row.get(4)?,
                flagged: row.get(5)?,
                cancelled: row.get(6)?,
                not_in_service: row.get(7)?,
                by_trip_id: row.get(8)?,
                retimed: row.get(9)?,
                untimetabled: row.get(10)?,
            },
            first_match_no: row.get(11)?,
            last_match_no: row.get(12)?,
        })
    }
}

pub fn check(
    contents: &Contents<'_>,
    connection: &Connection,
    calendar: &Calendar,
    patterns: &[Pattern],
    export: Export,
) -> Proved {
    let mut dates = read_dates(contents, connection, !export.dated_statuses.is_empty())?;
    let mut all_runs = RunCounts::default();
    let mut runs_by_route = HashMap::<u32, RunCounts>::default();
    for pattern in patterns {
        let runs = pattern.last_run_no - pattern.first_run_no + 1;
        all_runs.add(pattern.service_no, runs);
        runs_by_route
            .entry(pattern.route_no)
            .or_default()
            .add(pattern.service_no, runs);
    }

    let mut proof = MatchProof::new(connection, calendar, patterns, export)?;
    let leaves = contents.leaves("gtfs_matches")?;
    let mut matches = RowByRow::new(contents.scan("gtfs_matches", &leaves, Match::read));
    let mut own = Vec::new();
    let mut matches_before = 0;
    each_row(connection, DELIVERY, Delivery::COLUMNS, |row| {
        let stated = Delivery::read(row)?;
        let key = stated.route_date_no;
        let route_no = i64::from(stated.route_no);
        let Some(date) = dates
            .get_mut(&stated.date)
            .filter(|_| key == route_no * DATE_SPAN + stated.date)
        else {
            mismatch!(
                DELIVERY,
                "row {key} is not of its route and a date in {DATES}"
            );
        };
        own.clear();
        while let Some(found) =
            matches.next_if(|found| found.route_no == route_no && found.date == stated.date)?
        {
            matches_before += 1;
            require!(
                found.match_no == matches_before,
                "gtfs_matches",
                "match {} is not numbered in order from 1",
                found.match_no
            );
            own.push(found);
        }
        let runs = runs_by_route.get(&stated.route_no);
        require!(
            stated.timetabled == runs.map_or(0, |runs| runs.on(date.day, calendar)),
            DELIVERY,
            "timetabled of row {key} is not what the calendar gives"
        );
        require!(
            stated.outcomes == proof.check(&own, date.day)?
                && stated.first_match_no == own.first().map(|first| first.match_no)
                && stated.last_match_no == own.last().map(|last| last.match_no)
                && (stated.timetabled > 0 || !own.is_empty()),
            DELIVERY,
            "row {key} is not what gtfs_matches and trips give"
        );
        date.delivered.timetabled += stated.timetabled;
        date.delivered.matched += own.len() as i64 - stated.outcomes.untimetabled;
        date.delivered.untimetabled += stated.outcomes.untimetabled;
        Ok(())
    })?;
    if let Some(stray) = matches.next_if(|_| true)? {
        mismatch!(
            DELIVERY,
            "no row counts match {} of gtfs_matches",
            stray.match_no
        );
    }
    for (number, date) in dates {
        require!(
            date.delivered.timetabled == all_runs.on(date.day, calendar),
            DELIVERY,
            "a route that runs on {number} is missing"
        );
        require!(
            date.stated == date.delivered,
            DATES,
            "the counts of {number} are not the sums of {DELIVERY}"
        );
    }
    Ok(())
}

/// They lie within the calendar of a file with an export, and no short gap between two of them is left out.
fn read_dates(
    contents: &Contents<'_>,
    connection: &Connection,
    has_export: bool,
) -> Proved<BTreeMap<i64, ComparedDate>> {
    let calendar_start = contents.meta.day("feed_first_date");
    let calendar_end = contents.meta.day("feed_last_date");
    let is_in_calendar = |day: &Day| {
        has_export
            && calendar_start.is_some_and(|start| start <= *day)
            && Some(*day) <= calendar_end
    };
    let mut dates = BTreeMap::new();
    let mut first = None;
    let mut last = None::<Day>;
    let columns = "date, weekday, timetabled, matched, untimetabled";
    each_row(connection, DATES, columns, |row| {
        let date = row.get(0)?;
        let weekday: usize = row.get(1)?;
        let Some(day) = day_of(date).filter(is_in_calendar) else {
            mismatch!(
                DATES,
                "{date} is not a date on which an export and the calendar meet"
            );
        };
        require!(
            day.weekday() == weekday,
            DATES,
            "weekday of {date} is wrong"
        );
        let days_left_out = last.map_or(0, |last| day.0 - last.0 - 1);
        require!(
            !(1..=LONGEST_SILENCE_DAYS).contains(&days_left_out),
            DATES,
            "the day before {date} is missing"
        );
        first = first.or(Some(day));
        last = Some(day);
        let compared = ComparedDate {
            day,
            stated: DayCounts {
                timetabled: row.get(2)?,
                matched: row.get(3)?,
                untimetabled: row.get(4)?,
            },
            delivered: DayCounts::default(),
        };
        dates.insert(date, compared);
        Ok(())
    })?;
    for (key, day) in [
        ("feed_first_compared_date", first),
        ("feed_last_compared_date", last),
    ] {
        require!(
            contents.meta.text(key) == day.map(|day| day.to_string()).as_deref(),
            "meta",
            "{key} is not what {DATES} gives"
        );
    }
    Ok(dates)
}
