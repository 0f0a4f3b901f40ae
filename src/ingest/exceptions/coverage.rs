//! The rows that each exception covers, and the scopes that must be a slip.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::{Exception, ExceptionTerms};
use crate::error::{Error, Result};
use crate::ingest::ledger::{Ledger, Row};
use crate::ingest::read::input::Input;
use crate::model::contract::dealings::Decision;
use crate::model::id::fold;
use crate::model::trip::Status;
use crate::model::words::quoted;
use crate::store::derive::cover::{Cover, Scope};

#[derive(Debug, Default)]
pub struct Coverage {
    pub exceptions: Vec<Exception>,
    pub row_counts: Vec<u64>,
    /// Each distinct set of exception ids, and its number from 1.
    pub sets: BTreeMap<Vec<u32>, u32>,
    /// For each exception, a trip id that it names but no row in its scope has.
    unmatched_ids: Vec<Option<String>>,
    /// By place in the ledger; empty where there are no exceptions.
    set_of_row: Vec<u32>,
}

fn trip_ids(terms: &ExceptionTerms) -> impl Iterator<Item = &str> {
    terms.trip_ids.iter().flat_map(|ids| ids.split(';'))
}

/// It names only days, and the exports have trips before them and after.
fn is_a_holiday(terms: &ExceptionTerms, ledger: &Ledger) -> bool {
    let days = || ledger.rows.iter().filter_map(Row::service_day);
    terms.vehicle.is_none()
        && terms.route.is_none()
        && days().any(|day| Some(day) < terms.first_date)
        && days().any(|day| terms.last_date.is_some_and(|last| last < day))
}

impl Coverage {
    /// An exception that is given again, as a running list of them would, counts once.
    pub fn new(mut exceptions: Vec<Exception>, ledger: &Ledger) -> Self {
        let mut seen = HashSet::default();
        exceptions.retain(|exception| seen.insert(exception.terms.clone()));
        if exceptions.is_empty() {
            return Self::default();
        }
        let mut cover = Cover::default();
        for Exception { terms, .. } in &exceptions {
            cover.add(&Scope {
                trip_ids: terms.trip_ids.as_deref(),
                vehicle_no: terms
                    .vehicle
                    .as_ref()
                    .map(|name| ledger.vehicles.find(name)),
                route_no: terms.route.as_ref().map(|name| ledger.routes.find(name)),
                first_date: terms.first_date,
                last_date: terms.last_date,
            });
        }
        let set_of = |row: &Row| {
            cover.count(
                &row.trip_id,
                [row.vehicle, row.route],
                row.service_day(),
                |_| {},
            )
        };
        let set_of_row = ledger.rows.iter().map(set_of).collect();
        let matches = cover.matches();
        let unmatched = move |(id, exception): (u32, &Exception)| {
            let mut ids = trip_ids(&exception.terms);
            ids.find(|trip_id| !matches(id, trip_id)).map(Into::into)
        };
        Self {
            unmatched_ids: (1..).zip(&exceptions).map(unmatched).collect(),
            exceptions,
            row_counts: cover.row_counts(),
            sets: cover.sets,
            set_of_row,
        }
    }

    #[inline]
    pub fn set_of(&self, place: usize) -> Option<u32> {
        self.set_of_row.get(place).copied().filter(|&set| set != 0)
    }

    /// Trip ids often repeat from day to day, and one day's excuse must not cover them all.
    pub fn check_ids_have_dates(&self, ledger: &Ledger) -> Result<()> {
        let is_undated = |id: &&u32| {
            let terms = &self.exceptions[**id as usize - 1].terms;
            terms.trip_ids.is_some() && terms.first_date.or(terms.last_date).is_none()
        };
        let undated: HashMap<u32, Vec<u32>> = self
            .sets
            .iter()
            .map(|(ids, &set)| (set, ids.iter().filter(is_undated).copied().collect()))
            .collect();
        let mut first_days = HashMap::default();
        for (row, set) in ledger.rows.iter().zip(&self.set_of_row) {
            let Some((ids, day)) = undated.get(set).zip(row.service_day()) else {
                continue;
            };
            for &id in ids {
                let first_day = *first_days.entry((id, fold(&row.trip_id))).or_insert(day);
                if first_day != day {
                    let exception = &self.exceptions[id as usize - 1];
                    let why = format!(
                        "the exception {}, on line {} of its file, has no dates, and trip id {} runs on {first_day} and \
                         on {day}. Give it the dates that it is for. If it is in a sealed file already, seal that \
                         file's exports again with the new list.",
                        quoted(&exception.terms.reason),
                        exception.line,
                        quoted(&row.trip_id)
                    );
                    return Err(Error::Failed(why).in_source(exception.source));
                }
            }
        }
        Ok(())
    }

    /// Ids may restart on each route, and one route's excuse must not cover them all.
    pub fn check_ids_have_routes(&self, ledger: &Ledger) -> Result<()> {
        let is_unplaced = |id: &&u32| {
            let terms = &self.exceptions[**id as usize - 1].terms;
            let has_party = terms
                .waiver
                .as_ref()
                .is_some_and(|waiver| waiver.party.is_some());
            terms.trip_ids.is_some()
                && terms.route.is_none()
                && terms.vehicle.is_none()
                && !has_party
        };
        let sets = self.sets.iter();
        let unplaced: HashMap<u32, u32> = sets
            .filter_map(|(ids, &set)| Some((set, *ids.iter().find(is_unplaced)?)))
            .collect();
        let mut first_routes = HashMap::default();
        for (row, set) in ledger.rows.iter().zip(&self.set_of_row) {
            let Some(&id) = unplaced.get(set).filter(|_| row.status == Status::Clean) else {
                continue;
            };
            let first = *first_routes
                .entry((row.day, fold(&row.trip_id)))
                .or_insert(row.route);
            if first != row.route {
                let exception = &self.exceptions[id as usize - 1];
                let why = format!(
                    "the exception {}, on line {} of its file, names trip id {}, which both {} and {} use. Give it its route.",
                    quoted(&exception.terms.reason),
                    exception.line,
                    quoted(&row.trip_id),
                    quoted(ledger.routes.name(first)),
                    quoted(ledger.routes.name(row.route))
                );
                return Err(Error::Failed(why).in_source(exception.source));
            }
        }
        Ok(())
    }

    /// A new exception that covers nothing is nearly always a misspelt id.
    pub fn check_each_covers_something(
        &self,
        source: u16,
        input: &Input,
        ledger: &Ledger,
    ) -> Result<()> {
        for (place, exception) in self
            .exceptions
            .iter()
            .enumerate()
            .filter(|(_, exception)| exception.source == source)
            // A claim may be about a trip that the export lacks.
            .filter(|(_, exception)| {
                exception
                    .terms
                    .waiver
                    .as_ref()
                    .is_none_or(|own| own.status == Decision::Approved)
            })
        {
            let idle = match &self.unmatched_ids[place] {
                Some(trip_id) => format!("trip id {}", quoted(trip_id)),
                None if self.row_counts[place] == 0 && !is_a_holiday(&exception.terms, ledger) => {
                    "this exception".into()
                }
                None => continue,
            };
            return Err(input.problem(format!(
                "line {}: {idle} covers no row. Write ids as the export does and check the dates, or remove it.",
                exception.line
            )));
        }
        Ok(())
    }
}
