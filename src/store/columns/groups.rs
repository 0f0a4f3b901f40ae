//! The groups of a tally that may have a million, held in little memory.

use std::cmp::Ordering;

use foldhash::HashMap;
use rusqlite::Rows;
use rusqlite::types::ValueRef;

use super::sums::Totals;
use crate::error::Result;

/// In no order.
pub struct Groups<const K: usize, const N: usize> {
    /// For each key, values that it may have. `None` is for rows that lack it.
    pub values: [Vec<Option<String>>; K],
    pub each: Vec<Group<K, N>>,
}

#[derive(Clone, Copy)]
pub struct Group<const K: usize, const N: usize> {
    /// Places in [`Groups::values`].
    pub keys: [u32; K],
    pub counts: [u32; N],
}

impl<const K: usize, const N: usize> Groups<K, N> {
    /// From a query's rows.
    pub fn read(mut rows: Rows<'_>, keys: [&str; K], counts: [&str; N]) -> Result<Self> {
        let mut values = [(); K].map(|()| Vec::new());
        let mut places = [(); K].map(|()| HashMap::default());
        let mut each = Vec::new();
        while let Some(row) = rows.next()? {
            let mut group = Group {
                keys: [0; K],
                counts: [0; N],
            };
            for (key, name) in keys.into_iter().enumerate() {
                let value: Option<String> = match row.get_ref(name)? {
                    ValueRef::Integer(number) => Some(number.to_string()),
                    _ => row.get(name)?,
                };
                group.keys[key] = *places[key].entry(value).or_insert_with_key(|value| {
                    values[key].push(value.clone());
                    values[key].len() as u32 - 1
                });
            }
            for (count, name) in group.counts.iter_mut().zip(counts) {
                *count = row.get(name)?;
            }
            each.push(group);
        }
        Ok(Self { values, each })
    }

    pub(super) fn of(totals: Totals, keys: [usize; K], counts: [usize; N]) -> Self {
        let keys = keys.map(|place| &totals.keys[place]);
        let text = |value: &serde_json::Value| match value.as_str() {
            Some(text) => Some(text.to_owned()),
            None => value.as_i64().map(|number| number.to_string()),
        };
        let mut each = Vec::with_capacity(totals.parts.iter().map(|part| part.codes.len()).sum());
        for part in totals.parts {
            each.extend(part.codes.iter().enumerate().map(|(group, &code)| Group {
                keys: keys.map(|key| key.place(code) as u32),
                counts: counts.map(|place| part.columns[place][group] as u32),
            }));
        }
        Self {
            values: keys.map(|key| key.lookup.results.iter().map(text).collect()),
            each,
        }
    }

    /// Puts a key's values in order, so that groups can be compared by their places.
    pub fn sort_values(
        &mut self,
        key: usize,
        order: impl Fn(Option<&str>, Option<&str>) -> Ordering,
    ) {
        let mut values = Vec::from_iter(
            std::mem::take(&mut self.values[key])
                .into_iter()
                .zip(0_usize..),
        );
        values.sort_by(|(a, _), (b, _)| order(a.as_deref(), b.as_deref()).then_with(|| a.cmp(b)));
        let mut places = vec![0; values.len()];
        for ((value, was), place) in values.into_iter().zip(0..) {
            places[was] = place;
            self.values[key].push(value);
        }
        for group in &mut self.each {
            group.keys[key] = places
                .get(group.keys[key] as usize)
                .copied()
                .unwrap_or_default();
        }
    }

    pub fn value(&self, group: &Group<K, N>, key: usize) -> Option<&str> {
        self.values[key].get(group.keys[key] as usize)?.as_deref()
    }
}

impl<const N: usize> Groups<2, N> {
    /// The two values of each group that has both.
    pub fn pairs(&self) -> impl Iterator<Item = (&str, &str)> {
        let both = |group| self.value(group, 0).zip(self.value(group, 1));
        self.each.iter().filter_map(both)
    }
}
