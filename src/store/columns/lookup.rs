//! What SQLite makes of each value of a column, worked out once and remembered.

use std::sync::{Arc, Mutex, PoisonError};

use foldhash::{HashMap, HashSet};
use rusqlite::Connection;
use rusqlite::types::ValueRef;
use serde_json::Value;

use super::arithmetic::Arithmetic;
use super::blocks::{Piece, Read, Rows};
use crate::error::Result;
use crate::store::block::NULL;
use crate::store::statement::{Parameter, bound, json_list};

/// Numbers from here are found by their place in a table, and the rest by their hash.
const TABLE_FROM: i32 = -8192;
const LONGEST_TABLE: usize = 1 << 20;
const UNKNOWN: u32 = u32::MAX;
/// For each million rows, as a larger file has more buses and drivers.
const MOST_HELD_BYTES: usize = 24 << 20;

/// A SQL expression over one number of each row.
pub struct Term {
    pub source: Arithmetic,
    /// Gives each of `:numbers`, and what the expression makes of it.
    pub statement: String,
    pub parameters: Vec<String>,
    /// A key's results are numbered as they come. Any other term gives bits.
    pub is_key: bool,
}

#[derive(Clone)]
pub struct Lookup {
    source: Arithmetic,
    table: Vec<u32>,
    of_null: u32,
    beyond: HashMap<i32, u32>,
    /// The blocks whose every number it knows.
    blocks: HashSet<usize>,
    /// Of a key, by place.
    pub results: Vec<Value>,
    places: HashMap<Value, u32>,
}

impl Lookup {
    #[inline(always)]
    pub fn get(&self, number: i32) -> u32 {
        match self
            .table
            .get(number.wrapping_sub(TABLE_FROM) as u32 as usize)
        {
            Some(&found) => found,
            None if number == NULL => self.of_null,
            None => self.beyond.get(&number).copied().unwrap_or(UNKNOWN),
        }
    }

    /// Gives `add` each row's item of `into`, and what its value comes to.
    #[inline]
    pub fn apply<T>(&self, rows: &Rows<'_>, into: &mut [T], add: impl Fn(&mut T, u32)) {
        match rows.same_of(&self.source).map(|number| self.get(number)) {
            Some(0) => {}
            Some(found) => into.iter_mut().for_each(|item| add(item, found)),
            None => {
                for (item, &number) in into.iter_mut().zip(rows.numbers(&self.source).iter()) {
                    add(item, self.get(number));
                }
            }
        }
    }

    fn set(&mut self, number: i32, found: u32) {
        match number.wrapping_sub(TABLE_FROM) as u32 as usize {
            _ if number == NULL => self.of_null = found,
            place @ ..LONGEST_TABLE => {
                if place >= self.table.len() {
                    self.table.resize((place + 1).next_power_of_two(), UNKNOWN);
                }
                self.table[place] = found;
            }
            _ => _ = self.beyond.insert(number, found),
        }
    }

    fn place_of(&mut self, result: ValueRef<'_>) -> u32 {
        let result = match result {
            ValueRef::Integer(number) => number.into(),
            ValueRef::Real(number) => number.into(),
            ValueRef::Text(text) => String::from_utf8_lossy(text).into(),
            ValueRef::Null | ValueRef::Blob(_) => Value::Null,
        };
        *self.places.entry(result).or_insert_with_key(|result| {
            self.results.push(result.clone());
            self.results.len() as u32 - 1
        })
    }

    /// Roughly.
    fn bytes(&self) -> usize {
        4 * self.table.len()
            + 16 * (self.beyond.len() + self.blocks.len())
            + 250 * self.results.len()
    }
}

/// By a term's statement and the values bound to it.
pub struct Lookups {
    held: Mutex<HashMap<String, Arc<Lookup>>>,
    most_bytes: usize,
}

impl Lookups {
    pub fn for_rows(rows: u64) -> Self {
        Self {
            held: Mutex::default(),
            most_bytes: MOST_HELD_BYTES * (rows / 1_000_000).max(1) as usize,
        }
    }

    /// One that knows every value in `pieces`.
    pub fn learn(
        &self,
        connection: &Connection,
        term: &Term,
        parameters: &[Parameter],
        pieces: &[Piece],
        read: Read<'_>,
    ) -> Result<Arc<Lookup>> {
        let is_named = |(name, _): &&Parameter| term.parameters.iter().any(|own| own == name);
        let mut parameters = Vec::from_iter(parameters.iter().filter(is_named).cloned());
        let name = format!("{} {parameters:?} {}", term.is_key, term.statement);
        let held = || self.held.lock().unwrap_or_else(PoisonError::into_inner);
        let known = held().get(&name).cloned();
        let knows = |known: &&Arc<Lookup>| {
            pieces
                .iter()
                .all(|piece| known.blocks.contains(&piece.block_no))
        };
        if let Some(known) = known.as_ref().filter(knows) {
            return Ok(known.clone());
        }

        // It is taken out while it grows, so that a call that fails leaves nothing half known.
        held().remove(&name);
        let mut lookup =
            known.map_or_else(|| Lookup::of(term.source.clone()), Arc::unwrap_or_clone);
        let mut numbers = Vec::new();
        for piece in pieces {
            if !lookup.blocks.insert(piece.block_no) {
                continue;
            }
            let rows = Rows::of(read(piece)?, piece).whole_block();
            let same = rows.same_of(&term.source).map(|number| vec![number].into());
            for &number in same.unwrap_or_else(|| rows.numbers(&term.source)).iter() {
                if lookup.get(number) == UNKNOWN {
                    lookup.set(number, 0);
                    numbers.push((number != NULL).then_some(number));
                }
            }
        }
        if !numbers.is_empty() {
            numbers.sort_unstable();
            parameters.push((":numbers", json_list(numbers)));
            let mut statement = bound(connection, &term.statement, &parameters)?;
            let mut results = statement.raw_query();
            while let Some(row) = results.next()? {
                let found = match term.is_key {
                    true => lookup.place_of(row.get_ref(1)?),
                    false => row.get(1)?,
                };
                lookup.set(row.get::<_, Option<i32>>(0)?.unwrap_or(NULL), found);
            }
        }

        let lookup = Arc::new(lookup);
        let mut held = held();
        if held
            .iter()
            .map(|(name, own)| name.len() + own.bytes())
            .sum::<usize>()
            > self.most_bytes
        {
            held.clear();
        }
        held.insert(name, lookup.clone());
        Ok(lookup)
    }
}

impl Lookup {
    fn of(source: Arithmetic) -> Self {
        Self {
            source,
            table: Vec::new(),
            of_null: UNKNOWN,
            beyond: HashMap::default(),
            blocks: HashSet::default(),
            results: Vec::new(),
            places: HashMap::default(),
        }
    }
}
