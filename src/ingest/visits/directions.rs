//! Which way each trip goes, where the export does not say. A short working goes the way of the trips that it follows.

use foldhash::{HashMap, HashSet};

use super::calls::Calls;
use crate::error::Result;
use crate::ingest::kept::values::Kept;
use crate::ingest::ledger::{Ledger, Row};
use crate::model::kept::DIRECTION;
use crate::model::words::clip_to;

/// A route with more is a whole network under one name, and its further trips go by their own ends.
const MAX_DIRECTIONS: usize = 64;
const UNKNOWN: &str = "unknown";

struct Direction {
    name: String,
    /// Where each stop first comes in its commonest trip.
    places: HashMap<u32, usize>,
    steps: HashSet<[u32; 2]>,
}

impl Direction {
    /// How many more of `stops`' steps go its way than against it.
    fn agreement(&self, stops: &[u32]) -> i64 {
        let known: Vec<u32> = stops
            .iter()
            .copied()
            .filter(|stop| self.places.contains_key(stop))
            .collect();
        let is_forwards = |&[from, to]: &[u32; 2]| {
            self.steps.contains(&[from, to])
                || (self.places[&from] < self.places[&to] && !self.steps.contains(&[to, from]))
        };
        known
            .array_windows()
            .map(|step| if is_forwards(step) { 1 } else { -1 })
            .sum()
    }
}

/// Gives `take` the place and direction of each row that has visits.
pub fn each(
    ledger: &Ledger,
    kept: &Kept,
    mut take: impl FnMut(usize, &str) -> Result<()>,
) -> Result<()> {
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
    let name = |stop: &u32| {
        clip_to(
            calls
                .names
                .get(stop)
                .map_or(calls.stop_id(*stop), |name| name),
            40,
        )
    };
    let mut directions: Vec<Direction> = Vec::new();
    let direction_of = |(stops, _): (Vec<u32>, usize)| {
        let scored = directions
            .iter()
            .rev()
            .map(|direction| (direction.agreement(&stops), direction));
        if let Some((_, direction)) = scored
            .filter(|(agreement, _)| *agreement > 0)
            .max_by_key(|(agreement, _)| *agreement)
        {
            return (stops, direction.name.clone());
        }
        let own = match &stops[..] {
            [first, second, .., last] if first == last => {
                format!("{} round by {}", name(first), name(second))
            }
            [first, .., last] => format!("{} to {}", name(first), name(last)),
            _ => UNKNOWN.into(),
        };
        if stops.len() > 1 && directions.len() < MAX_DIRECTIONS {
            let places = stops
                .iter()
                .enumerate()
                .rev()
                .map(|(place, &stop)| (stop, place))
                .collect();
            directions.push(Direction {
                name: own.clone(),
                places,
                steps: stops.array_windows().copied().collect(),
            });
        }
        (stops, own)
    };
    patterns.into_iter().map(direction_of).collect()
}
