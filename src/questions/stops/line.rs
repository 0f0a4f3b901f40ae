//! The stops of a route, named and in running order.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::Serialize;

use crate::answer::context::Context;
use crate::error::Result;
use crate::model::words::quoted;
use crate::store::row::Row;
use crate::store::sql;
use crate::store::statement::json_list;

/// A stop in one direction. A loop calls at some twice, and those calls are two places.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
pub struct Place {
    pub direction: String,
    pub stop_id: String,
    pub call_no: u32,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct AtStop<T> {
    #[serde(flatten)]
    pub place: Place,
    pub stop_name: Option<String>,
    #[serde(flatten)]
    pub figures: T,
}

/// The figures of one stop or one route.
pub struct Group<K, T> {
    pub key: K,
    /// Where in a trip its visits come, on average.
    pub mean_order: i64,
    pub figures: T,
}

impl<T> Group<String, T> {
    pub fn read(row: &Row<'_>, figures: T) -> rusqlite::Result<Self> {
        Ok(Self {
            key: row.get("key")?,
            mean_order: row.get("mean_order")?,
            figures,
        })
    }
}

impl Place {
    /// From `place` in sql/stops/visited.sql; `None` where the export names no stop.
    fn from_key(key: &str) -> Option<Self> {
        let (direction, stop_id, call_no) = serde_json::from_str(key).ok()?;
        Some(Self {
            direction,
            stop_id,
            call_no,
        })
    }
}

/// The groups of one route that name a stop.
pub fn placed<T>(groups: Vec<Group<String, T>>) -> Vec<Group<Place, T>> {
    let place = |group: Group<String, T>| {
        Some(Group {
            key: Place::from_key(&group.key)?,
            mean_order: group.mean_order,
            figures: group.figures,
        })
    };
    groups.into_iter().filter_map(place).collect()
}

pub type StopNames = BTreeMap<String, String>;

pub fn names<'a>(cx: &Context<'_>, places: impl Iterator<Item = &'a Place>) -> Result<StopNames> {
    names_of(cx, &places.map(|place| place.stop_id.as_str()).collect())
}

pub fn names_of(cx: &Context<'_>, ids: &BTreeSet<&str>) -> Result<StopNames> {
    let found = cx.rows(
        sql!("stops/names.sql"),
        &[(":stop_ids", json_list(ids))],
        |row| {
            let id: String = row.get("stop_id")?;
            let name: Option<String> = row.get("stop_name")?;
            Ok(name.map(|name| (id, name)))
        },
    )?;
    Ok(found.into_iter().flatten().collect())
}

/// For a sentence.
pub fn in_words(id: &str, name: &Option<String>) -> String {
    quoted(name.as_deref().unwrap_or(id))
}

/// Trips that run only part of the route pull a stop's mean order down. So where `steps` say which
/// stop follows which, those decide, and a branch is followed to its end before another is begun.
pub fn in_running_order<T>(
    mut stops: Vec<Group<Place, T>>,
    steps: &[[&Place; 2]],
    names: &StopNames,
) -> Vec<AtStop<T>> {
    stops.sort_by(|a, b| {
        (&a.key.direction, a.mean_order, &a.key).cmp(&(&b.key.direction, b.mean_order, &b.key))
    });
    let places: Vec<&Place> = stops.iter().map(|stop| &stop.key).collect();
    let order = follow(&places, steps);
    let mut stops: Vec<_> = stops.into_iter().map(Some).collect();
    let named = |stop: Group<Place, T>| AtStop {
        stop_name: names.get(&stop.key.stop_id).cloned(),
        place: stop.key,
        figures: stop.figures,
    };
    order
        .into_iter()
        .filter_map(|own| stops[own].take())
        .map(named)
        .collect()
}

/// The indexes of `stops`, each after those that have a step to it.
fn follow(stops: &[&Place], steps: &[[&Place; 2]]) -> Vec<usize> {
    let numbers: BTreeMap<&Place, usize> = stops.iter().copied().zip(0..).collect();
    let mut next = vec![Vec::new(); stops.len()];
    let mut waiting_for = vec![0; stops.len()];
    for (&from, &to) in steps
        .iter()
        .filter_map(|[from, to]| numbers.get(from).zip(numbers.get(to)))
    {
        next[from].push(to);
        waiting_for[to] += 1;
    }
    let mut order: Vec<usize> = Vec::new();
    // Stops sort by direction, and then with those that wait for no other first. So the first can
    // go next, unless the steps run in a circle.
    let entry = |own: usize, is_waiting| (stops[own].direction.as_str(), is_waiting, own);
    let mut left: BTreeSet<_> = (0..stops.len())
        .map(|own| entry(own, waiting_for[own] > 0))
        .collect();
    while let Some(&(_, _, first)) = left.first() {
        let onward = order.last().and_then(|&last| {
            next[last]
                .iter()
                .copied()
                .filter(|&own| left.contains(&entry(own, false)))
                .min()
        });
        let own = onward.unwrap_or(first);
        left.remove(&entry(own, false));
        left.remove(&entry(own, true));
        order.push(own);
        for &after in &next[own] {
            waiting_for[after] -= 1;
            if waiting_for[after] == 0 && left.remove(&entry(after, true)) {
                left.insert(entry(after, false));
            }
        }
    }
    order
}
