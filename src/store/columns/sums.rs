//! Aggregates, part of the way through and finished.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashSet;

use super::arithmetic::{Arithmetic, NONE, wide};
use super::blocks::Rows;
use super::lookup::Lookup;
use crate::error::Result;
use crate::store::block::NULL;

pub const MOST_DISTINCT_COLUMNS: usize = 4;

pub enum Kind {
    Count,
    Folded(Fold, Arithmetic),
    /// How many different sets of values these columns have.
    Distinct(Vec<usize>),
    /// Of a column, each in hundredths. It fills a column of the totals for each.
    Percentiles(usize, Vec<usize>),
}

#[derive(Clone, Copy)]
pub enum Fold {
    Sum,
    Min,
    Max,
}

pub struct Aggregate {
    pub kind: Kind,
    /// It leaves out a row that failed any of these bits.
    pub filter: u32,
}

/// Some rows, ready to be added up.
pub struct Batch<'a> {
    pub rows: &'a Rows<'a>,
    /// For each row, a bit for each filter that it fails.
    pub failed: &'a [u32],
    /// Each row's group.
    pub groups: &'a [u32],
    /// The stretches of rows in one group, where they are long enough to take several rows at a time.
    pub stretches: Option<&'a [(u32, Range<usize>)]>,
}

/// One aggregate's state for every group.
#[derive(Default)]
pub struct Sums {
    pub numbers: Vec<i64>,
    lists: Vec<Vec<i32>>,
    /// Each with its group.
    seen: HashSet<(u32, [i32; MOST_DISTINCT_COLUMNS])>,
}

/// The rows that fail none of the bits in `filter`.
pub fn passing(failed: &[u32], filter: u32) -> Vec<u16> {
    if !failed
        .iter()
        .fold(false, |any, bits| any | (bits & filter == 0))
    {
        return Vec::new();
    }
    // Each is written and may be overwritten, which saves a branch that no processor could predict.
    let mut rows = vec![0; failed.len()];
    let mut length = 0;
    for (row, bits) in failed.iter().enumerate() {
        rows[length] = row as u16;
        length += usize::from(bits & filter == 0);
    }
    rows.truncate(length);
    rows
}

pub fn values_on(arithmetic: &Arithmetic, rows: &Rows<'_>, chosen: &[u16]) -> Vec<i64> {
    if chosen.is_empty() {
        return Vec::new();
    }
    arithmetic.values(chosen.len(), &|column| {
        let numbers = rows.column(column);
        chosen
            .iter()
            .map(|&row| wide(numbers[usize::from(row)]))
            .collect()
    })
}

impl Fold {
    #[inline]
    pub fn join(self, a: i64, b: i64) -> i64 {
        match self {
            _ if a == NONE => b,
            _ if b == NONE => a,
            Self::Sum => a.wrapping_add(b),
            Self::Min => a.min(b),
            Self::Max => a.max(b),
        }
    }

    /// Written so that the processor can take several at a time.
    fn all(self, numbers: &[i32], failed: &[u32], filter: u32) -> i64 {
        let each = numbers.iter().zip(failed);
        let each = each.map(|(&number, bits)| if bits & filter == 0 { number } else { NULL });
        match self {
            // NULL is the least of all, and the greatest once 1 is taken from it.
            Self::Max => wide(each.fold(NULL, i32::max)),
            Self::Min => wide(
                each.fold(i32::MAX, |least, number| least.min(number.wrapping_sub(1)))
                    .wrapping_add(1),
            ),
            Self::Sum if each.clone().all(|number| number == NULL) => NONE,
            Self::Sum => each
                .map(|number| i64::from(if number == NULL { 0 } else { number }))
                .sum(),
        }
    }
}

impl Aggregate {
    /// How many columns of the totals it fills.
    pub fn width(&self) -> usize {
        match &self.kind {
            Kind::Percentiles(_, pcts) => pcts.len(),
            _ => 1,
        }
    }

    pub fn make_room(&self, sums: &mut Sums, group_count: usize) {
        match self.kind {
            Kind::Count | Kind::Distinct(_) => sums.numbers.resize(group_count, 0),
            Kind::Folded(..) => sums.numbers.resize(group_count, NONE),
            Kind::Percentiles(..) => sums.lists.resize(group_count, Vec::new()),
        }
    }

    // Inlined, its loops run a third slower.
    #[inline(never)]
    pub fn add(&self, sums: &mut Sums, batch: &Batch<'_>) {
        let &Batch {
            rows,
            failed,
            groups,
            stretches,
        } = batch;
        let filter = self.filter;
        let group_of = |row: u16| groups[usize::from(row)] as usize;
        match (&self.kind, stretches) {
            (Kind::Count, Some(stretches)) => {
                for (group, own) in stretches {
                    let passes = failed[own.clone()]
                        .iter()
                        .map(|bits| u32::from(bits & filter == 0));
                    sums.numbers[*group as usize] += i64::from(passes.sum::<u32>());
                }
            }
            (Kind::Count, None) => {
                for (&group, bits) in groups.iter().zip(failed) {
                    sums.numbers[group as usize] += i64::from(bits & filter == 0);
                }
            }
            (Kind::Folded(fold, Arithmetic::Column(column)), Some(stretches)) => {
                let numbers = rows.column(*column);
                for (group, own) in stretches {
                    let sum = &mut sums.numbers[*group as usize];
                    *sum = fold.join(
                        *sum,
                        fold.all(&numbers[own.clone()], &failed[own.clone()], filter),
                    );
                }
            }
            (Kind::Folded(fold, arithmetic), _) => {
                let chosen = passing(failed, filter);
                for (&row, value) in chosen.iter().zip(values_on(arithmetic, rows, &chosen)) {
                    let sum = &mut sums.numbers[group_of(row)];
                    *sum = fold.join(*sum, value);
                }
            }
            (Kind::Percentiles(column, _), _) => {
                let numbers = rows.column(*column);
                let passes = |bits: &u32| bits & filter == 0;
                let mut start = 0;
                for alike in groups.chunk_by(u32::eq) {
                    let own = start..start + alike.len();
                    let (list, failed) = (&mut sums.lists[alike[0] as usize], &failed[own.clone()]);
                    start = own.end;
                    match failed.iter().fold(true, |all, bits| all & passes(bits)) {
                        true => list.extend_from_slice(&numbers[own]),
                        false => list.extend(
                            numbers[own]
                                .iter()
                                .zip(failed)
                                .filter(|(_, bits)| passes(bits))
                                .map(|(number, _)| number),
                        ),
                    }
                }
            }
            (Kind::Distinct(columns), _) => {
                let chosen = passing(failed, filter);
                let mut sets = vec![[0; MOST_DISTINCT_COLUMNS]; chosen.len()];
                for (place, &column) in columns.iter().enumerate().filter(|_| !chosen.is_empty()) {
                    let numbers = rows.column(column);
                    for (set, &row) in sets.iter_mut().zip(&chosen) {
                        set[place] = numbers[usize::from(row)];
                    }
                }
                for (set, row) in sets.into_iter().zip(chosen) {
                    sums.see(group_of(row), set);
                }
            }
        }
    }

    /// `groups` says which of its own each of the other's groups is.
    pub fn merge(&self, sums: &mut Sums, other: Sums, groups: &[u32]) {
        let fold = match self.kind {
            Kind::Count => Fold::Sum,
            Kind::Folded(fold, _) => fold,
            Kind::Distinct(_) => {
                for (group, set) in other.seen {
                    sums.see(groups[group as usize] as usize, set);
                }
                return;
            }
            Kind::Percentiles(..) => {
                for (&group, list) in groups.iter().zip(other.lists) {
                    sums.lists[group as usize].extend(list);
                }
                return;
            }
        };
        for (&group, number) in groups.iter().zip(other.numbers) {
            let sum = &mut sums.numbers[group as usize];
            *sum = fold.join(*sum, number);
        }
    }

    /// Adds its columns to `columns`, and leaves `sums` empty.
    pub fn finish(&self, sums: &mut Sums, columns: &mut Vec<Vec<i64>>) {
        sums.seen.clear();
        let Kind::Percentiles(_, pcts) = &self.kind else {
            return columns.push(std::mem::take(&mut sums.numbers));
        };
        let mut lists = std::mem::take(&mut sums.lists);
        for &pct in pcts {
            columns.push(lists.iter_mut().map(|list| percentile(list, pct)).collect());
        }
    }
}

impl Sums {
    fn see(&mut self, group: usize, set: [i32; MOST_DISTINCT_COLUMNS]) {
        self.numbers[group] += i64::from(self.seen.insert((group as u32, set)));
    }
}

/// As sql/common/list_percentile.sql has it.
fn percentile(list: &mut [i32], pct: usize) -> i64 {
    let nulls = list.iter().filter(|&&number| number == NULL).count();
    if nulls == list.len() {
        return NONE;
    }
    let at = pct * (list.len() - nulls - 1);
    let (_, &mut low, higher) = list.select_nth_unstable(nulls + at / 100);
    let high = higher.iter().copied().min().unwrap_or(low);
    100 * i64::from(low) + (i64::from(high) - i64::from(low)) * (at % 100) as i64
}

/// A key, and where a group's code holds the place of its value.
pub struct Key {
    pub lookup: Arc<Lookup>,
    pub shift: u32,
    pub bits: u32,
}

impl Key {
    pub fn place(&self, code: u64) -> usize {
        (code >> self.shift & ((1 << self.bits) - 1)) as usize
    }
}

/// Some finished groups, by column.
#[derive(Default)]
pub struct Finished {
    pub codes: Vec<u64>,
    pub columns: Vec<Vec<i64>>,
}

/// A finished tally.
pub struct Totals {
    pub keys: Vec<Key>,
    pub parts: Vec<Finished>,
}

impl Totals {
    /// A list with a list for each group: its keys, and then its columns.
    pub fn as_json(&self) -> Result<String> {
        let mut json = vec![b'['];
        for part in &self.parts {
            for (group, &code) in part.codes.iter().enumerate() {
                let mut before: &[u8] = if json.len() == 1 { b"[" } else { b",[" };
                for key in &self.keys {
                    json.extend(std::mem::replace(&mut before, b","));
                    serde_json::to_writer(&mut json, &key.lookup.results.get(key.place(code)))?;
                }
                for column in &part.columns {
                    json.push(b',');
                    serde_json::to_writer(
                        &mut json,
                        &Some(column[group]).filter(|&number| number != NONE),
                    )?;
                }
                json.push(b']');
            }
        }
        json.push(b']');
        Ok(String::from_utf8(json).unwrap_or_default())
    }
}
