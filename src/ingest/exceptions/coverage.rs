//! Which exceptions cover which rows, at a few look-ups a row however many exceptions there are.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::{Exception, Terms};
use crate::error::{Error, Result};
use crate::ingest::ledger::{Ledger, Row};
use crate::ingest::names::Names;
use crate::ingest::read::input::Input;
use crate::model::contract::dealings::Decision;
use crate::model::id::{self, fold};
use crate::model::trip::Status;
use crate::model::words::quoted;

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

/// A scope without its dates, and with one of its trip ids. A part that is 0 covers everything.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
struct Subject {
    trip: u32,
    vehicle: u32,
    route: u32,
}

/// The exceptions that have one subject.
#[derive(Default)]
struct Timeline {
    days: Vec<(u32, Range<i32>)>,
    /// In order, the days on which any of them begins or ends. Between two, the same ones hold.
    changes: Vec<i32>,
}

/// The days between two of a subject's changes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Stretch {
    subject: Subject,
    start: i32,
}

#[derive(Default)]
struct Index {
    /// A number from 1 for each folded trip id that a scope names.
    trips: HashMap<String, u32>,
    trip_hashes: HashSet<u32>,
    timelines: HashMap<Subject, Timeline>,
    /// Which of trip, vehicle and route the subjects name.
    shapes: BTreeSet<[bool; 3]>,
}

/// Before every date, so that only a scope with no dates covers a row with none.
const NO_DATE: i32 = i32::MIN;

fn trip_ids(terms: &Terms) -> impl Iterator<Item = &str> {
    terms.trip_ids.iter().flat_map(|ids| ids.split(';'))
}

/// It names only days, and the exports have trips before them and after.
fn is_a_holiday(terms: &Terms, ledger: &Ledger) -> bool {
    let days = || ledger.rows.iter().filter_map(Row::service_day);
    terms.vehicle.is_none()
        && terms.route.is_none()
        && days().any(|day| Some(day) < terms.first_date)
        && days().any(|day| terms.last_date.is_some_and(|last| last < day))
}

impl Index {
    fn new(exceptions: &[Exception], ledger: &Ledger) -> Self {
        let mut index = Self::default();
        // A name that the exports lack matches no row.
        let number = |names: &Names, name: &Option<String>| {
            name.as_ref()
                .map_or(0, |name| names.find(name).unwrap_or(u32::MAX))
        };
        for (exception, terms) in (1..).zip(exceptions.iter().map(|exception| &exception.terms)) {
            let vehicle = number(&ledger.vehicles, &terms.vehicle);
            let route = number(&ledger.routes, &terms.route);
            let from = terms
                .first_date
                .map_or(NO_DATE + i32::from(terms.last_date.is_some()), |day| day.0);
            let days = from..terms.last_date.map_or(i32::MAX, |day| day.0 + 1);
            let mut trips: BTreeSet<u32> =
                trip_ids(terms).map(|id| index.number_trip(id)).collect();
            trips.extend(trips.is_empty().then_some(0));
            for trip in trips {
                index
                    .shapes
                    .insert([trip, vehicle, route].map(|part| part != 0));
                let timeline = index
                    .timelines
                    .entry(Subject {
                        trip,
                        vehicle,
                        route,
                    })
                    .or_default();
                timeline.changes.extend([days.start, days.end]);
                timeline.days.push((exception, days.clone()));
            }
        }
        index
            .timelines
            .values_mut()
            .for_each(|timeline| timeline.changes.sort_unstable());
        index
    }

    fn number_trip(&mut self, trip_id: &str) -> u32 {
        let next = self.trips.len() as u32 + 1;
        self.trip_hashes.insert(id::hash(trip_id));
        *self.trips.entry(fold(trip_id)).or_insert(next)
    }

    /// Rows that are in the same stretches have the same exceptions.
    fn stretches(&self, row: &Row) -> impl Iterator<Item = Stretch> {
        let may_be_named =
            !self.trips.is_empty() && self.trip_hashes.contains(&id::hash(&row.trip_id));
        let trip = may_be_named
            .then(|| self.trips.get(&fold(&row.trip_id)).copied())
            .flatten()
            .unwrap_or(0);
        let day = row.service_day().map_or(NO_DATE, |day| day.0);
        self.shapes
            .iter()
            .filter_map(move |&[by_trip, by_vehicle, by_route]| {
                let part = |is_named: bool, own: u32| {
                    if is_named {
                        (own != 0).then_some(own)
                    } else {
                        Some(0)
                    }
                };
                let subject = Subject {
                    trip: part(by_trip, trip)?,
                    vehicle: part(by_vehicle, row.vehicle)?,
                    route: part(by_route, row.route)?,
                };
                let changes = &self.timelines.get(&subject)?.changes;
                let passed = changes.partition_point(|&change| change <= day);
                (1..changes.len()).contains(&passed).then(|| Stretch {
                    subject,
                    start: changes[passed - 1],
                })
            })
    }

    fn exceptions_in(&self, stretch: Stretch) -> Vec<u32> {
        let all = self.timelines[&stretch.subject].days.iter();
        all.filter(|(_, days)| days.contains(&stretch.start))
            .map(|(exception, _)| *exception)
            .collect()
    }
}

impl Coverage {
    /// An exception that is given again, as a running list of them would, counts once.
    pub fn new(mut exceptions: Vec<Exception>, ledger: &Ledger) -> Self {
        let mut seen = HashSet::default();
        exceptions.retain(|exception| seen.insert(exception.terms.clone()));
        if exceptions.is_empty() {
            return Self::default();
        }
        let index = Index::new(&exceptions, ledger);
        let mut sets = BTreeMap::new();
        let mut in_stretch: HashMap<Stretch, Vec<u32>> = HashMap::default();
        let mut known: HashMap<Vec<Stretch>, u32> = HashMap::default();
        let mut stretches = Vec::new();
        let set_of = |row: &Row| {
            stretches.clear();
            stretches.extend(index.stretches(row));
            if let Some(&set) = known.get(&stretches) {
                return set;
            }
            let mut ids = Vec::new();
            for &stretch in &stretches {
                ids.extend_from_slice(
                    in_stretch
                        .entry(stretch)
                        .or_insert_with(|| index.exceptions_in(stretch)),
                );
            }
            ids.sort_unstable();
            let next = sets.len() as u32 + 1;
            let set = if ids.is_empty() {
                0
            } else {
                *sets.entry(ids).or_insert(next)
            };
            known.insert(stretches.clone(), set);
            set
        };
        let set_of_row: Vec<u32> = ledger.rows.iter().map(set_of).collect();
        let mut rows_by_set = vec![0; sets.len() + 1];
        set_of_row
            .iter()
            .for_each(|&set| rows_by_set[set as usize] += 1);
        let mut row_counts = vec![0; exceptions.len()];
        for (ids, &set) in &sets {
            ids.iter()
                .for_each(|&id| row_counts[id as usize - 1] += rows_by_set[set as usize]);
        }
        let matched: HashSet<(u32, u32)> = in_stretch
            .iter()
            .flat_map(|(stretch, ids)| ids.iter().map(|&id| (id, stretch.subject.trip)))
            .collect();
        let unmatched = |(id, exception): (u32, &Exception)| {
            trip_ids(&exception.terms)
                .find(|trip| !matched.contains(&(id, index.trips[&fold(trip)])))
                .map(Into::into)
        };
        Self {
            unmatched_ids: (1..).zip(&exceptions).map(unmatched).collect(),
            exceptions,
            row_counts,
            sets,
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
