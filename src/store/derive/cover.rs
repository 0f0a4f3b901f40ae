//! Which exceptions cover which rows, at a few look-ups a row however many exceptions there are.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use foldhash::{HashMap, HashSet};

use crate::model::day::Day;
use crate::model::id::{self, fold};

/// Before every date, so that only a scope with no dates covers a row with none.
const NO_DATE: i32 = i32::MIN;

/// The rows that an exception is for. A part that is unset covers everything.
pub struct Scope<'a> {
    /// With `;` between them.
    pub trip_ids: Option<&'a str>,
    /// `Some(None)` for a name that no row has.
    pub vehicle_no: Option<Option<u32>>,
    pub route_no: Option<Option<u32>>,
    pub first_date: Option<Day>,
    pub last_date: Option<Day>,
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
    /// The days on which any of them begins or ends. Between two, the same ones hold.
    changes: BTreeSet<i32>,
}

/// The days between two of a subject's changes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Stretch {
    subject: Subject,
    start: i32,
}

/// Exceptions are numbered from 1 as they are added, and sets of them as rows first have them.
#[derive(Default)]
pub struct Cover {
    exception_count: u32,
    /// A number from 1 for each folded trip id that a scope names.
    trips: HashMap<String, u32>,
    /// Their hashes, which spare most rows the folding.
    trip_hashes: HashSet<u32>,
    timelines: HashMap<Subject, Timeline>,
    /// Which of trip, vehicle and route the subjects name.
    shapes: BTreeSet<[bool; 3]>,
    in_stretch: HashMap<Stretch, Vec<u32>>,
    /// Rows that are in the same stretches have the same set.
    known: HashMap<Vec<Stretch>, u32>,
    /// The exceptions of each set, and its number.
    pub sets: BTreeMap<Vec<u32>, u32>,
    rows_by_set: Vec<u64>,
}

impl Cover {
    pub fn add(&mut self, scope: &Scope<'_>) {
        self.exception_count += 1;
        let [vehicle, route] = [scope.vehicle_no, scope.route_no]
            .map(|named| named.map_or(0, |number| number.unwrap_or(u32::MAX)));
        let from = scope
            .first_date
            .map_or(NO_DATE + i32::from(scope.last_date.is_some()), |day| day.0);
        let days = from..scope.last_date.map_or(i32::MAX, |day| day.0 + 1);
        let ids = scope.trip_ids.iter().flat_map(|ids| ids.split(';'));
        let mut trips: BTreeSet<u32> = ids.map(|id| self.number_trip(id)).collect();
        trips.extend(trips.is_empty().then_some(0));
        for trip in trips {
            self.shapes
                .insert([trip, vehicle, route].map(|part| part != 0));
            let timeline = self
                .timelines
                .entry(Subject {
                    trip,
                    vehicle,
                    route,
                })
                .or_default();
            timeline.changes.extend([days.start, days.end]);
            timeline.days.push((self.exception_count, days.clone()));
        }
    }

    fn number_trip(&mut self, trip_id: &str) -> u32 {
        let next = self.trips.len() as u32 + 1;
        self.trip_hashes.insert(id::hash(id::trim(trip_id)));
        *self.trips.entry(fold(trip_id)).or_insert(next)
    }

    /// Counts a row, and gives its set: 0 for none. `on_new` is shown the exceptions of a set that no row had yet.
    #[inline]
    pub fn count(
        &mut self,
        trip_id: &str,
        [vehicle, route]: [u32; 2],
        day: Option<Day>,
        on_new: impl FnOnce(&[u32]),
    ) -> u32 {
        let stretches = Vec::from_iter(self.stretches(trip_id, vehicle, route, day));
        let set = match self.known.get(&stretches) {
            _ if stretches.is_empty() => 0,
            Some(&set) => set,
            None => self.learn(stretches, on_new),
        };
        if set > 0 {
            self.rows_by_set[set as usize - 1] += 1;
        }
        set
    }

    fn stretches(
        &self,
        trip_id: &str,
        vehicle: u32,
        route: u32,
        day: Option<Day>,
    ) -> impl Iterator<Item = Stretch> {
        let may_be_named =
            !self.trips.is_empty() && self.trip_hashes.contains(&id::hash(id::trim(trip_id)));
        let trip = may_be_named.then(|| self.trips.get(&fold(trip_id)).copied());
        let trip = trip.flatten().unwrap_or(0);
        let day = day.map_or(NO_DATE, |day| day.0);
        self.shapes
            .iter()
            .filter_map(move |&[by_trip, by_vehicle, by_route]| {
                let part = |is_named: bool, own: u32| match is_named {
                    true => (own != 0).then_some(own),
                    false => Some(0),
                };
                let subject = Subject {
                    trip: part(by_trip, trip)?,
                    vehicle: part(by_vehicle, vehicle)?,
                    route: part(by_route, route)?,
                };
                let changes = &self.timelines.get(&subject)?.changes;
                let start = *changes.range(..=day).next_back()?;
                Some(Stretch { subject, start })
            })
    }

    fn learn(&mut self, stretches: Vec<Stretch>, on_new: impl FnOnce(&[u32])) -> u32 {
        let mut ids = Vec::new();
        for &stretch in &stretches {
            ids.extend_from_slice(self.in_stretch.entry(stretch).or_insert_with(|| {
                let all = self.timelines[&stretch.subject].days.iter();
                let holding = all.filter(|(_, days)| days.contains(&stretch.start));
                holding.map(|(exception, _)| *exception).collect()
            }));
        }
        ids.sort_unstable();
        let set = match ids.is_empty() {
            true => 0,
            false => *self.sets.entry(ids).or_insert_with_key(|ids| {
                on_new(ids);
                self.rows_by_set.push(0);
                self.rows_by_set.len() as u32
            }),
        };
        self.known.insert(stretches, set);
        set
    }

    /// For each exception, the rows so far that it covers.
    pub fn row_counts(&self) -> Vec<u64> {
        let mut counts = vec![0; self.exception_count as usize];
        for (ids, &set) in &self.sets {
            for &id in ids {
                counts[id as usize - 1] += self.rows_by_set[set as usize - 1];
            }
        }
        counts
    }

    /// Tells whether an exception covers a row with one of the trip ids that it names.
    pub fn matches(&self) -> impl Fn(u32, &str) -> bool {
        let each = self.in_stretch.iter();
        let pairs =
            each.flat_map(|(stretch, ids)| ids.iter().map(|&id| (id, stretch.subject.trip)));
        let matched = HashSet::from_iter(pairs);
        move |id, trip_id| {
            (self.trips.get(&fold(trip_id))).is_some_and(|&trip| matched.contains(&(id, trip)))
        }
    }
}
