//! Which way each trip goes, where the export does not say. A short working goes the way of the trips that it follows.

use foldhash::{HashMap, HashSet};

use super::calls::Calls;
use crate::ingest::kept::values::Kept;
use crate::ingest::ledger::{Ledger, Row};
use crate::model::kept::DIRECTION;
use crate::model::words::clip_to;

/// A route with more is a whole network under one name, and its further trips go by their own ends.
const MAX_DIRECTIONS: usize = 64;
const UNKNOWN: &str = "unknown";

/// A trip may join a direction through one that joined before it, but only this many deep.
const ROUNDS: usize = 3;

struct Direction {
    /// Where each stop first comes in its commonest trip.
    places: HashMap<u32, usize>,
    /// From stop to stop, in any of its trips.
    steps: HashSet<[u32; 2]>,
}

impl Direction {
    fn of(stops: &[u32]) -> Self {
        Self {
            places: stops
                .iter()
                .enumerate()
                .rev()
                .map(|(place, &stop)| (stop, place))
                .collect(),
            steps: stops.array_windows().copied().collect(),
        }
    }

    /// 1 for a step that goes this way, -1 for one against it, and 0 where there is no telling.
    fn agreement(&self, [from, to]: [u32; 2]) -> i64 {
        if self.steps.contains(&[from, to]) {
            1
        } else if self.steps.contains(&[to, from]) {
            -1
        } else {
            let places = self.places.get(&from).zip(self.places.get(&to));
            places.map_or(0, |(from, to)| to.cmp(from) as i64)
        }
    }

    /// Takes in a trip if more of its steps go this way than against it.
    fn admit(&mut self, stops: &[u32]) -> bool {
        let agreement = |&step: &[u32; 2]| self.agreement(step);
        let agrees = stops.array_windows().map(agreement).sum::<i64>() > 0;
        self.steps.extend(stops.array_windows().filter(|_| agrees));
        agrees
    }
}

/// Gives `take` the place and direction of each row that has visits.
pub fn each<E>(
    ledger: &Ledger,
    kept: &Kept,
    mut take: impl FnMut(usize, &str) -> Result<(), E>,
) -> Result<(), E> {
    let calls = &ledger.calls;
    let column = kept.columns.iter().find(|column| column.name == DIRECTION);
    let stated = |place: usize| {
        column?
            .values
            .get(column?.value_nos[place].checked_sub(column?.first_value_no)? as usize)
    };
    let stops_of = |row: &Row| -> Vec<u32> {
        ledger
            .calls_of(row)
            .iter()
            .map(|call| call.stop)
            .filter(|&stop| !calls.stop_id(stop).is_empty())
            .collect()
    };
    let mut first = 0;
    for route in ledger.rows.chunk_by(|a, b| a.route == b.route) {
        let visited = || {
            (first..)
                .zip(route)
                .filter(|(_, row)| !ledger.calls_of(row).is_empty())
        };
        let unstated = visited().filter(|&(place, _)| stated(place).is_none());
        let names = name_each(calls, unstated.map(|(_, row)| stops_of(row)));
        for (place, row) in visited() {
            take(
                place,
                stated(place).unwrap_or_else(|| &names[&stops_of(row)]),
            )?;
        }
        first += route.len();
    }
    Ok(())
}

/// The direction of each list of stops. The lists that carry most visits come first, and give their names.
fn name_each(calls: &Calls, trips: impl Iterator<Item = Vec<u32>>) -> HashMap<Vec<u32>, String> {
    let mut visits = HashMap::<Vec<u32>, usize>::default();
    for stops in trips {
        *visits.entry(stops.clone()).or_default() += stops.len();
    }
    let mut patterns: Vec<_> = visits.into_iter().collect();
    patterns.sort_by_cached_key(|(stops, visits)| {
        (
            std::cmp::Reverse(*visits),
            Vec::from_iter(stops.iter().map(|&stop| calls.stop_id(stop))),
        )
    });
    let mut left: Vec<Vec<u32>> = patterns.into_iter().map(|(stops, _)| stops).collect();
    let mut named = HashMap::default();
    for _ in 0..MAX_DIRECTIONS {
        let Some(commonest) = left.iter().find(|stops| stops.len() > 1) else {
            break;
        };
        let own = by_its_ends(calls, commonest);
        let mut direction = Direction::of(commonest);
        for _ in 0..ROUNDS {
            named.extend(
                left.extract_if(.., |stops| direction.admit(stops))
                    .map(|stops| (stops, own.clone())),
            );
        }
    }
    named.extend(
        left.into_iter()
            .map(|stops| (stops.clone(), by_its_ends(calls, &stops))),
    );
    named
}

/// "Quay to Hill", or for a loop "Quay round by Mill".
fn by_its_ends(calls: &Calls, stops: &[u32]) -> String {
    let name = |stop: &u32| {
        let name = calls.names.get(stop).map(|name| name.as_str());
        clip_to(name.unwrap_or(calls.stop_id(*stop)), 40)
    };
    match stops {
        [first, second, .., last] if first == last => {
            format!("{} round by {}", name(first), name(second))
        }
        [first, .., last] => format!("{} to {}", name(first), name(last)),
        _ => UNKNOWN.into(),
    }
}
