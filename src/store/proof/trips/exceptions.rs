//! Each row's set of exceptions is the one that their scopes give, and each exception's count is right.
//!
//! To try every scope on every row would take too long. Instead each exception gets a random 64-bit weight, new on
//! every run, and the weights of a row's set must add up to those of the scopes that cover it. A few look-ups give
//! that sum however many exceptions there are, and a wrong set passes once in 2^64 tries.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{BuildHasher, RandomState};
use std::num::Wrapping;

use foldhash::{HashMap, HashSet};
use rusqlite::{Connection, Row};

use super::look_ups::{LookUps, Names};
use crate::model::day::Day;
use crate::model::id::{self, fold};
use crate::store::derive::trip::Trip;
use crate::store::proof::mismatch::{Proved, mismatch, require};
use crate::store::proof::scan::{each_row, place_of};

type Weight = Wrapping<u64>;

/// Before every date, so that only a scope with no dates covers a row with none.
const NO_DATE: i32 = i32::MIN;

#[derive(Default)]
pub struct Exceptions {
    /// In order of id.
    stated: Vec<Exception>,
    sets: BTreeMap<u32, Set>,
    /// A number from 1 for each folded trip id that a scope names.
    trip_ids: HashMap<String, u32>,
    /// Their hashes, which spare most rows the folding.
    trip_hashes: HashSet<u32>,
    /// Whether any scope names a vehicle, and a route.
    names_vehicles: bool,
    names_routes: bool,
    /// For each subject, the weight that covers it from each day on.
    cover: HashMap<Subject, BTreeMap<i32, Weight>>,
}

struct Exception {
    weight: Weight,
    row_count: i64,
}

#[derive(Default)]
struct Set {
    weight: Weight,
    /// Places in [`Exceptions::stated`].
    members: Vec<usize>,
}

/// A scope without its dates, and with one of its trip ids. A part that is 0 covers everything.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Subject {
    trip: u32,
    vehicle_no: u32,
    route_no: u32,
}

impl Exceptions {
    pub fn read(connection: &Connection, look_ups: &LookUps) -> Proved<Self> {
        let mut all = Self::default();
        let random = RandomState::new();
        let columns =
            "exception_id, row_count, trip_ids, vehicle_plate, route_id, first_date, last_date";
        each_row(connection, "exceptions", columns, |row| {
            let id: i64 = row.get(0)?;
            require!(
                place_of(id) == all.stated.len(),
                "exceptions",
                "exception {id} is not numbered in order from 1"
            );
            let weight = Wrapping(random.hash_one(id));
            all.stated.push(Exception {
                weight,
                row_count: row.get(1)?,
            });
            all.add_scope(row, weight, look_ups)
        })?;
        for changes in all.cover.values_mut() {
            let mut sum = Weight::default();
            for weight in changes.values_mut() {
                sum += *weight;
                *weight = sum;
            }
        }
        let columns = "exception_set, exception_id";
        each_row(connection, "exception_sets", columns, |row| {
            let id: i64 = row.get(1)?;
            let Some(exception) = all.stated.get(place_of(id)) else {
                mismatch!("exception_sets", "exception {id} is not in exceptions");
            };
            let set = all.sets.entry(row.get(0)?).or_default();
            set.weight += exception.weight;
            set.members.push(place_of(id));
            Ok(())
        })?;
        Ok(all)
    }

    /// Notes by how much the cover changes on the scope's first day, and on the day after its last.
    fn add_scope(&mut self, row: &Row<'_>, weight: Weight, look_ups: &LookUps) -> Proved {
        let text = |column| -> Proved<Option<&str>> { Ok(row.get_ref(column)?.as_str_or_null()?) };
        let date = |column| -> Proved<Option<Day>> {
            let Some(text) = text(column)? else {
                return Ok(None);
            };
            match Day::parse(text).filter(|day| day.to_string() == text) {
                Some(day) => Ok(Some(day)),
                None => mismatch!("exceptions", "a scope has a date that is not one"),
            }
        };
        // A name that the rows lack covers none of them.
        let number =
            |names: &Names, name: Option<&str>| name.map_or(Some(0), |name| names.find(name));
        let (Some(vehicle_no), Some(route_no)) = (
            number(&look_ups.vehicles, text(3)?),
            number(&look_ups.routes, text(4)?),
        ) else {
            return Ok(());
        };
        let until = date(6)?.map(|last| last.0 + 1);
        let from = match date(5)? {
            Some(first) => first.0,
            None => NO_DATE + i32::from(until.is_some()),
        };
        if until.is_some_and(|until| until <= from) {
            return Ok(());
        }
        let mut trip_number = |id: &str| {
            let next = self.trip_ids.len() as u32 + 1;
            self.trip_hashes.insert(id::hash(id::trim(id)));
            *self.trip_ids.entry(fold(id)).or_insert(next)
        };
        let trips: BTreeSet<u32> = match text(2)? {
            Some(ids) => ids.split(';').map(&mut trip_number).collect(),
            None => [0].into(),
        };
        self.names_vehicles |= vehicle_no != 0;
        self.names_routes |= route_no != 0;
        for trip in trips {
            let subject = Subject {
                trip,
                vehicle_no,
                route_no,
            };
            let changes = self.cover.entry(subject).or_default();
            *changes.entry(from).or_default() += weight;
            if let Some(until) = until {
                *changes.entry(until).or_default() -= weight;
            }
        }
        Ok(())
    }

    #[inline]
    pub fn check_row(&self, trip: &Trip) -> Proved {
        let stated = match trip.exception_set {
            Some(set) => self.sets.get(&set).map(|set| set.weight),
            None if self.cover.is_empty() => return Ok(()),
            None => Some(Weight::default()),
        };
        require!(
            stated == Some(self.weight_covering(trip)),
            "exception_sets",
            "the set of row {} of trips is not what the scopes in exceptions give",
            trip.row_id
        );
        Ok(())
    }

    fn weight_covering(&self, row: &Trip) -> Weight {
        let any_or = |own: u32| (0..=usize::from(own != 0)).map(move |place| [0, own][place]);
        let own_trip = match self.trip_ids.is_empty()
            || !self.trip_hashes.contains(&id::hash(id::trim(&row.trip_id)))
        {
            true => None,
            false => self.trip_ids.get(&fold(&row.trip_id)).copied(),
        };
        let day = row.day.map_or(NO_DATE, |day| day.0);
        let mut sum = Weight::default();
        for trip in any_or(own_trip.unwrap_or(0)) {
            for vehicle_no in any_or(row.vehicle_no * u32::from(self.names_vehicles)) {
                for route_no in any_or(row.route_no * u32::from(self.names_routes)) {
                    let cover = self.cover.get(&Subject {
                        trip,
                        vehicle_no,
                        route_no,
                    });
                    let latest = cover.and_then(|cover| cover.range(..=day).next_back());
                    sum += latest.map_or(Weight::default(), |(_, &weight)| weight);
                }
            }
        }
        sum
    }

    pub fn check_counts(&self, rows_by_set: &HashMap<u32, i64>) -> Proved {
        let mut row_counts = vec![0; self.stated.len()];
        for (number, set) in &self.sets {
            let Some(rows) = rows_by_set.get(number) else {
                mismatch!("exception_sets", "no row of trips has set {number}");
            };
            for &member in &set.members {
                row_counts[member] += rows;
            }
        }
        for ((id, exception), rows) in (1..).zip(&self.stated).zip(row_counts) {
            require!(
                exception.row_count == rows,
                "exceptions",
                "row_count of exception {id} is {}, but the rows give {rows}",
                exception.row_count
            );
        }
        Ok(())
    }
}
