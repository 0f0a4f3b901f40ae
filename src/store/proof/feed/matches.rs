//! Each row of `gtfs_matches` is a match that could be made. That it is the best one, only the sources can show.

use foldhash::{HashMap, HashSet, HashSetExt};
use rusqlite::Connection;

use super::calendar::{Calendar, ServiceDay};
use super::patterns::Pattern;
use crate::model::trip::Status;
use crate::store::pages::read::Values;
use crate::store::proof::mismatch::{Proved, mismatch, require};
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

/// What the matches of one route and day come to, as `gtfs_delivery` names it.
#[derive(Default, PartialEq)]
pub struct Outcomes {
    pub observed: i64,
    pub flagged: i64,
    pub cancelled: i64,
    pub not_in_service: i64,
    pub by_trip_id: i64,
    pub retimed: i64,
    pub untimetabled: i64,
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
    pub fn check(&mut self, matches: &[Match], day: ServiceDay) -> Proved<Outcomes> {
        let mut outcomes = Outcomes::default();
        let mut runs_taken = HashSet::with_capacity(matches.len());
        for found in matches {
            let match_no = found.match_no;
            let row = self.export.dated_statuses.get_mut(place_of(found.row_id));
            let count = match (row.and_then(Option::take), found.run_no) {
                (Some(Status::Clean), Some(_)) => &mut outcomes.observed,
                (Some(Status::Flagged | Status::Duplicate), Some(_)) => &mut outcomes.flagged,
                (Some(Status::Cancelled), Some(_)) => &mut outcomes.cancelled,
                (Some(Status::NotInService), Some(_)) => &mut outcomes.not_in_service,
                (Some(Status::Clean | Status::Flagged | Status::Cancelled), None) => {
                    &mut outcomes.untimetabled
                }
                _ => mismatch!(
                    TABLE,
                    "match {match_no} is of a row of trips that is missing, matched already or no trip of a date"
                ),
            };
            *count += 1;
            outcomes.by_trip_id += i64::from(found.is_by_trip_id);
            outcomes.retimed += i64::from(found.is_retimed);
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

    fn is_due(&self, run_no: i64, route_no: i64, day: ServiceDay) -> bool {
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
