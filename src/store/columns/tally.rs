//! One pass over the blocks, which puts each row in its group.

use std::hash::BuildHasher;
use std::sync::Arc;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use hashbrown::HashTable;
use rayon::prelude::*;

use super::arithmetic::{Arithmetic, NONE};
use super::blocks::{Piece, ROUTE, Read, Rows};
use super::lookup::{Lookup, Term};
use super::sums::{Aggregate, Batch, Finished, Fold, Key, Sums, Totals, passing, values_on};
use crate::error::{Error, Result};

/// The bit of the `WHERE` clause, which is part of every aggregate's filter.
pub const WHERE: u32 = 1;
/// Codes of up to this many bits find their group in a table, and longer ones by their hash.
/// It is fewer in a debug build, so that the tests' small files take both ways.
const MOST_TABLE_BITS: u32 = if cfg!(debug_assertions) { 8 } else { 18 };
const FEW_VALUES_BITS: u32 = 4;
/// Below this mean length, a stretch of rows in one group costs more to start than it saves.
const SHORT_STRETCH: usize = 8;

/// A `GROUP BY` over cached columns.
#[derive(Default)]
pub struct Tally {
    /// The keys, then the terms of the `WHERE` clause, then those of the aggregates' filters.
    pub terms: Vec<Term>,
    pub key_count: usize,
    pub where_count: usize,
    /// The key that is the route. Rows come by route, so each route's groups are finished before the next begins.
    pub route_key: Option<usize>,
    /// Conditions over several columns, each with the bit of its filter.
    pub tests: Vec<(u32, Arithmetic)>,
    /// The first counts the rows.
    pub aggregates: Vec<Aggregate>,
    /// If any, a route's groups are summed in these ways into one.
    pub route_sums: Vec<Arithmetic>,
    /// By what the query calls them, the places of keys, and of columns of the totals.
    pub key_names: HashMap<String, usize>,
    pub column_names: HashMap<String, usize>,
}

impl Tally {
    /// With a lookup for each of its terms. `None` where a code cannot hold the keys.
    pub fn run(
        &self,
        lookups: &[Arc<Lookup>],
        pieces: &[Piece],
        cores: usize,
        read: Read<'_>,
    ) -> Result<Option<Totals>> {
        let (of_keys, of_filters) = lookups.split_at(self.key_count);
        let mut keys = Vec::from_iter(of_keys.iter().map(|lookup| Key {
            bits: lookup.results.len().next_power_of_two().ilog2(),
            lookup: lookup.clone(),
            shift: 0,
        }));
        let mut bits = 0;
        for (place, key) in keys.iter_mut().enumerate() {
            if Some(place) != self.route_key {
                key.shift = bits;
                bits += key.bits;
            }
        }
        let route_bits = self.route_key.map_or(0, |place| {
            keys[place].shift = bits;
            keys[place].bits
        });
        if bits + route_bits >= u64::BITS {
            return Ok(None);
        }

        let of_where = self.terms[self.key_count..][..self.where_count]
            .iter()
            .zip(of_filters);
        let of_route = of_where
            .filter(|(term, _)| matches!(term.source, Arithmetic::Column(ROUTE)))
            .map(|(_, own)| own)
            .next();
        let is_of_a_wanted_route =
            |piece: &Piece| of_route.is_none_or(|own| own.get(piece.route_no) == 0);
        // Merging a million groups would take longer than making them. So where there may be so many, each core reads
        // every row, and keeps its own share of the groups.
        let shares_groups = self.route_key.is_none() && bits > MOST_TABLE_BITS && cores > 1;
        let work = |(core, pieces): (usize, &&[Piece])| {
            let mut worker = Worker::new(self, &keys, of_filters, bits);
            worker.share = shares_groups.then_some((core as u64, cores as u64));
            for piece in pieces.iter().filter(|piece| is_of_a_wanted_route(piece)) {
                worker.add(Rows::of(read(piece)?, piece), piece.route_no);
            }
            Ok::<_, Error>(worker)
        };
        let shares = match shares_groups {
            true => vec![pieces; cores],
            false => self.share(pieces, cores),
        };
        let mut workers = match &shares[..] {
            [all] => vec![work((0, all))?],
            _ => shares
                .par_iter()
                .enumerate()
                .map(work)
                .collect::<Result<_>>()?,
        };
        while self.route_key.is_none()
            && !shares_groups
            && workers.len() > 1
            && let Some(other) = workers.pop()
        {
            workers[0].merge(other);
        }
        let parts = workers.into_iter().flat_map(Worker::finish).collect();
        Ok(Some(Totals { keys, parts }))
    }

    /// Where the route is a key, no two shares have a route in common.
    fn share<'a>(&self, mut pieces: &'a [Piece], cores: usize) -> Vec<&'a [Piece]> {
        let mut shares = Vec::new();
        for left in (1..=cores).rev() {
            let mut end = pieces.len().div_ceil(left);
            while self.route_key.is_some()
                && end < pieces.len()
                && pieces[end].route_no == pieces[end - 1].route_no
            {
                end += 1;
            }
            shares.extend(pieces.split_off(..end));
        }
        shares
    }
}

/// One core's share of a tally.
struct Worker<'a> {
    tally: &'a Tally,
    keys: &'a [Key],
    filters: &'a [Arc<Lookup>],
    /// Its number and how many cores there are, where it keeps only some of the groups.
    share: Option<(u64, u64)>,
    route_no: i32,
    /// For each open group, the places of its keys, less the route's.
    codes: Vec<u64>,
    /// By code, one more than the group's number. Codes beyond it are in `by_hash`.
    by_code: Vec<u32>,
    /// A map would hold each code again, and there may be one for each row. One table of them all would not fit the
    /// processor's cache, so there is one for every few values of the widest key: a route has only some buses and drivers.
    by_hash: Vec<HashTable<u32>>,
    table_shift: u32,
    hasher: RandomState,
    sums: Vec<Sums>,
    finished: Vec<Finished>,
}

impl<'a> Worker<'a> {
    fn new(tally: &'a Tally, keys: &'a [Key], filters: &'a [Arc<Lookup>], bits: u32) -> Self {
        let widest = keys
            .iter()
            .max_by_key(|key| key.bits)
            .filter(|_| tally.route_key.is_none() && bits > MOST_TABLE_BITS);
        let (table_shift, table_bits) = widest.map_or((0, 0), |key| {
            let table_bits = key.bits.saturating_sub(FEW_VALUES_BITS);
            (key.shift + key.bits - table_bits, table_bits)
        });
        Self {
            table_shift,
            tally,
            keys,
            filters,
            share: None,
            route_no: 0,
            codes: Vec::new(),
            by_code: vec![0; 1 << bits.min(MOST_TABLE_BITS)],
            by_hash: vec![HashTable::new(); 1 << table_bits],
            hasher: RandomState::default(),
            sums: tally.aggregates.iter().map(|_| Sums::default()).collect(),
            finished: Vec::new(),
        }
    }

    fn add(&mut self, rows: Rows<'_>, route_no: i32) {
        if self.tally.route_key.is_some() && route_no != self.route_no {
            self.close();
            self.route_no = route_no;
        }
        let Some((rows, failed)) = self.own_rows(rows).and_then(|rows| self.filter(rows)) else {
            return;
        };
        let codes = self.codes_of(&rows);
        let groups = Vec::from_iter(codes.into_iter().map(|code| self.group(code)));
        self.make_room();

        let changes: u32 = groups
            .iter()
            .zip(&groups[1..])
            .map(|(a, b)| u32::from(a != b))
            .sum();
        let stretches = (changes as usize * SHORT_STRETCH < groups.len()).then(|| {
            let mut end = 0;
            Vec::from_iter(groups.chunk_by(u32::eq).map(|alike| {
                end += alike.len();
                (alike[0], end - alike.len()..end)
            }))
        });
        let batch = Batch {
            rows: &rows,
            failed: &failed,
            groups: &groups,
            stretches: stretches.as_deref(),
        };
        for (aggregate, sums) in self.tally.aggregates.iter().zip(&mut self.sums) {
            aggregate.add(sums, &batch);
        }
    }

    fn codes_of(&self, rows: &Rows<'_>) -> Vec<u64> {
        let mut codes = vec![0; rows.count()];
        for (place, key) in self.keys.iter().enumerate() {
            if Some(place) != self.tally.route_key {
                let shift = key.shift;
                key.lookup.apply(rows, &mut codes, |code, found| {
                    *code |= u64::from(found) << shift
                });
            }
        }
        codes
    }

    /// Those whose groups it keeps. `None` where there are none.
    fn own_rows<'b>(&self, rows: Rows<'b>) -> Option<Rows<'b>> {
        const SCATTER: u64 = 0x9e37_79b9_7f4a_7c15;
        let Some((core, cores)) = self.share else {
            return Some(rows);
        };
        let is_anothers =
            |code: u64| u32::from(((code.wrapping_mul(SCATTER) >> 32) * cores) >> 32 != core);
        let own = passing(
            &Vec::from_iter(self.codes_of(&rows).into_iter().map(is_anothers)),
            1,
        );
        (!own.is_empty()).then(|| rows.only(own))
    }

    /// The filters that each row fails. Where most fail the `WHERE` clause, they are dropped. `None` where all do.
    fn filter<'b>(&self, mut rows: Rows<'b>) -> Option<(Rows<'b>, Vec<u32>)> {
        let (of_where, of_aggregates) = self.filters.split_at(self.tally.where_count);
        let mut failed = vec![0; rows.count()];
        let mut left = failed.len();
        for lookup in of_where {
            lookup.apply(&rows, &mut failed, |bits, found| *bits |= found);
            left = failed.iter().map(|&bits| u32::from(bits == 0)).sum::<u32>() as usize;
            if left == 0 {
                return None;
            }
        }
        if 2 * left < failed.len() {
            rows = rows.only(passing(&failed, WHERE));
            failed = vec![0; left];
        }
        for lookup in of_aggregates {
            lookup.apply(&rows, &mut failed, |bits, found| *bits |= found);
        }
        for (bit, test) in &self.tally.tests {
            let chosen = passing(&failed, bit | WHERE);
            for (&row, value) in chosen.iter().zip(values_on(test, &rows, &chosen)) {
                failed[usize::from(row)] |= bit * u32::from(value == 0 || value == NONE);
            }
        }
        Some((rows, failed))
    }

    #[inline(always)]
    fn group(&mut self, code: u64) -> u32 {
        let known = match self.by_code.get_mut(code as usize) {
            Some(known) => known,
            None => {
                let code_of = |known: &u32| self.codes[*known as usize - 1];
                let hash = |known: &u32| self.hasher.hash_one(code_of(known));
                let table = (code >> self.table_shift) as usize & (self.by_hash.len() - 1);
                let entry = self.by_hash[table].entry(
                    self.hasher.hash_one(code),
                    |known| code_of(known) == code,
                    hash,
                );
                entry.or_insert(0).into_mut()
            }
        };
        if *known == 0 {
            self.codes.push(code);
            *known = self.codes.len() as u32;
        }
        *known - 1
    }

    fn make_room(&mut self) {
        for (aggregate, sums) in self.tally.aggregates.iter().zip(&mut self.sums) {
            aggregate.make_room(sums, self.codes.len());
        }
    }

    fn merge(&mut self, other: Self) {
        drop(other.by_hash);
        let groups = Vec::from_iter(other.codes.into_iter().map(|code| self.group(code)));
        self.make_room();
        let pairs = self.sums.iter_mut().zip(other.sums);
        for (aggregate, (own, other)) in self.tally.aggregates.iter().zip(pairs) {
            aggregate.merge(own, other, &groups);
        }
    }

    /// Finishes the open groups.
    fn close(&mut self) {
        let mut codes = std::mem::take(&mut self.codes);
        for &code in &codes {
            if let Some(known) = self.by_code.get_mut(code as usize) {
                *known = 0;
            }
        }
        self.by_hash.iter_mut().for_each(HashTable::clear);
        let mut columns = Vec::new();
        for (aggregate, sums) in self.tally.aggregates.iter().zip(&mut self.sums) {
            aggregate.finish(sums, &mut columns);
        }
        // A row that failed the `WHERE` clause may have opened a group that no other joined.
        if columns[0].contains(&0) {
            let has_rows = Vec::from_iter(columns[0].iter().map(|&rows| rows > 0));
            keep(&mut codes, &has_rows);
            columns
                .iter_mut()
                .for_each(|column| keep(column, &has_rows));
        }
        if codes.is_empty() {
            return;
        }
        if !self.tally.route_sums.is_empty() {
            let sum = |each: &Arithmetic| {
                let values = each.values(codes.len(), &|place| columns[place].clone());
                vec![values.into_iter().fold(NONE, |a, b| Fold::Sum.join(a, b))]
            };
            columns = self.tally.route_sums.iter().map(sum).collect();
            codes = vec![codes[0]];
        }
        if let Some(key) = self.tally.route_key.map(|place| &self.keys[place]) {
            let route = u64::from(key.lookup.get(self.route_no)) << key.shift;
            codes.iter_mut().for_each(|code| *code |= route);
        }
        self.finished.push(Finished { codes, columns });
    }

    fn finish(mut self) -> Vec<Finished> {
        self.close();
        self.finished
    }
}

fn keep<T>(items: &mut Vec<T>, wanted: &[bool]) {
    let mut wanted = wanted.iter();
    items.retain(|_| wanted.next() == Some(&true));
}
