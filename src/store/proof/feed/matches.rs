//! Each row of `gtfs_matches` is a match that could be made. That it is the best one, only the sources can show.

use foldhash::{HashMap, HashSet, HashSetExt};
use rusqlite::Connection;

use super::patterns::Pattern;
use crate::model::day::Day;
use crate::store::derive::calendar::Calendar;
use crate::store::derive::delivery::Outcomes;
use crate::store::pages::read::Values;
use crate::store::proof::mismatch::{Proved, require};
use crate::store::proof::scan::{each_row, place_of};
use crate::store::proof::trips::Export;

const TABLE: &str = "gtfs_matches";

#[derive(Clone, Copy)]
pub struct Match {
    pub match_no: i64,
    row_id: i64,
    pub route_no: i64,
    pub date: i64,
    run_no: Option<i64>,
    is_by_trip_id: bool,
    is_retimed: bool,
}

impl Match {
    pub fn read(values: &mut Values<'_>) -> Proved<Self> {
        let match_no = values.integer().unwrap_or_default();
        let row_id = values.integer().unwrap_or_default();
        let route_no = values.integer().unwrap_or_default();
        let date = values.integer().unwrap_or_default();
        let run_no = values.integer();
        let matched_by = values.text();
        let retimed = values.integer();
        let is_valid = match matched_by {
            Some(b"trip_id" | b"route_and_departure" | b"route_and_arrival") => {
                run_no.is_some() && matches!(retimed, Some(0 | 1))
            }
            Some(_) => false,
            None => run_no.is_none() && retimed == Some(0),
        };
        require!(
            is_valid,
            TABLE,
            "matched_by or retimed of match {match_no} does not fit its run_no"
        );
        Ok(Self {
            match_no,
            row_id,
            route_no,
            date,
            run_no,
            is_by_trip_id: matched_by == Some(b"trip_id"),
            is_retimed: retimed == Some(1),
        })
    }
}

pub struct MatchProof<'a> {
    calendar: &'a Calendar,
    patterns: &'a [Pattern],
    /// A row's status is taken out of it as the row is matched.
    export: Export,
    /// For each route of the export, the first route of the timetable that it stands for.
    first_links: HashMap<String, i64>,
}

impl<'a> MatchProof<'a> {
    pub fn new(
        connection: &Connection,
        calendar: &'a Calendar,
        patterns: &'a [Pattern],
        export: Export,
    ) -> Proved<Self> {
        let mut first_links = HashMap::default();
        each_row(
            connection,
            "gtfs_route_links",
            "export_route_id, route_no",
            |row| {
                first_links.entry(row.get(0)?).or_insert(row.get(1)?);
                Ok(())
            },
        )?;
        Ok(Self {
            calendar,
            patterns,
            export,
            first_links,
        })
    }

    /// `matches` are all those of one route on `day`.
    pub fn check(&mut self, matches: &[Match], day: Day) -> Proved<Outcomes> {
        let mut outcomes = Outcomes::default();
        let mut runs_taken = HashSet::with_capacity(matches.len());
        for found in matches {
            let match_no = found.match_no;
            let row = self.export.dated_statuses.get_mut(place_of(found.row_id));
            let by_trip_id = found.run_no.map(|_| found.is_by_trip_id);
            let status = row.and_then(Option::take);
            require!(
                status
                    .and_then(|status| outcomes.add(status, by_trip_id, found.is_retimed))
                    .is_some(),
                TABLE,
                "match {match_no} is of a row of trips that is missing, matched already or no trip of a date"
            );
            match found.run_no {
                Some(run_no) => require!(
                    self.is_due(run_no, found.route_no, day) && runs_taken.insert(run_no),
                    TABLE,
                    "match {match_no} is to a run that is taken already, or not due on its route and date"
                ),
                None => require!(
                    found.route_no == self.linked_route(found.row_id),
                    TABLE,
                    "match {match_no} is not under the route that gtfs_route_links gives"
                ),
            }
        }
        Ok(outcomes)
    }

    fn is_due(&self, run_no: i64, route_no: i64, day: Day) -> bool {
        let place = self
            .patterns
            .partition_point(|pattern| pattern.last_run_no < run_no);
        self.patterns.get(place).is_some_and(|pattern| {
            pattern.first_run_no <= run_no
                && i64::from(pattern.route_no) == route_no
                && self.calendar.runs(pattern.service_no, day)
        })
    }

    /// 0 if the timetable lacks the row's route.
    fn linked_route(&self, row_id: i64) -> i64 {
        let routes = &self.export.routes;
        routes
            .get(routes.partition_point(|route| route.last_row_id < row_id))
            .filter(|route| route.first_row_id <= row_id)
            .and_then(|route| self.first_links.get(&route.route_id).copied())
            .unwrap_or(0)
    }
}
