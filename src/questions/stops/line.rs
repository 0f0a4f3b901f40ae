//! The stops of a route, named and in running order.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::Serialize;

use crate::answer::context::Context;
use crate::error::Result;
use crate::model::words::quoted;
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

impl Place {
    /// From `place` in sql/stops/visited.sql; `None` where the export names no stop.
    pub fn from_key(key: &str) -> Option<Self> {
        let (direction, stop_id, call_no) = serde_json::from_str(key).ok()?;
        Some(Self {
            direction,
            stop_id,
            call_no,
        })
    }
}

pub type StopNames = BTreeMap<String, String>;

pub fn names<'a>(cx: &Context<'_>, places: impl Iterator<Item = &'a Place>) -> Result<StopNames> {
    let ids: BTreeSet<&str> = places.map(|place| place.stop_id.as_str()).collect();
    let found = cx.rows(
        sql!("stops/names.sql"),
        &[(":stop_ids", json_list(ids))],
        |row| {
            Ok(row
                .get::<_, Option<String>>("stop_name")?
                .zip(row.get("stop_id")?))
        },
    )?;
    Ok(found
        .into_iter()
        .flatten()
        .map(|(name, id)| (id, name))
        .collect())
}

/// For a sentence.
pub fn in_words(id: &str, name: &Option<String>) -> String {
    quoted(name.as_deref().unwrap_or(id))
}

/// `stops` have their figures and their mean order in a trip, which a short working drags down. So where `steps` say
/// which stop follows which, those decide, and a branch is followed to its end before another is begun.
pub fn in_running_order<T>(
    mut stops: Vec<(Place, i64, T)>,
    steps: &[[&Place; 2]],
    names: &StopNames,
) -> Vec<AtStop<T>> {
    stops.sort_by(|a, b| (&a.0.direction, a.1, &a.0).cmp(&(&b.0.direction, b.1, &b.0)));
    let numbers: BTreeMap<&Place, usize> = stops.iter().map(|stop| &stop.0).zip(0..).collect();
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
    // The first is of the direction in hand, and is free to go unless the steps run in a circle.
    let mut left: BTreeSet<(&str, bool, usize)> = (0..stops.len())
        .map(|own| (stops[own].0.direction.as_str(), waiting_for[own] > 0, own))
        .collect();
    let entry = |own: usize, is_waiting| (stops[own].0.direction.as_str(), is_waiting, own);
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
    let mut stops: Vec<_> = stops.into_iter().map(Some).collect();
    let named = |(place, _, figures): (Place, i64, T)| AtStop {
        stop_name: names.get(&place.stop_id).cloned(),
        place,
        figures,
    };
    order
        .into_iter()
        .filter_map(|own| stops[own].take())
        .map(named)
        .collect()
}
