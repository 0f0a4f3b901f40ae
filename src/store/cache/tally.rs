//! The figures for each group, from the column cache in place of the rows.

use std::ops::Range;

use foldhash::HashMap;
use rusqlite::Connection;
use serde_json::Value;

use super::block::{Block, Column, NULL};
use super::daily::Daily;
use super::measured::Measured;
use super::signs::Signs;
use super::stand_in::StandIn;
use super::sums::{Columns, Counted, OF_CONFLICTS, Sums};
use super::terms::{Evaluator, Origin};
use crate::error::{Error, Result};
use crate::model::policy::Policy;
use crate::store::grouping::{Grouping, MAX_KEYS, Measure, RowRun, Term};
use crate::store::sql;
use crate::store::statement::Parameter;

/// The group of a row that a filter left out.
const LEFT_OUT: u32 = u32::MAX;

pub struct Request<'a> {
    pub runs: &'a [RowRun],
    pub groupings: &'a [Grouping],
    /// For the groupings' terms.
    pub parameters: &'a [Parameter],
    pub policy: &'a Policy,
    /// Fails when the call should stop.
    pub watch: &'a dyn Fn() -> Result<()>,
}

/// `tallied` for each grouping, all in one pass. `None` where one needs a column that the cache lacks.
pub fn tally(connection: &Connection, request: &Request<'_>) -> Result<Option<Vec<StandIn>>> {
    let mut tallies = Vec::new();
    for grouping in request.groupings {
        let Some(tally) = Tally::new(connection, grouping, request.parameters)? else {
            return Ok(None);
        };
        tallies.push(tally);
    }
    let needed = tallies.iter().flat_map(Tally::reads).collect();
    for_each_block(
        connection,
        request.runs,
        needed,
        request.watch,
        |route_no, columns, length| {
            tallies
                .iter_mut()
                .try_for_each(|tally| tally.add(route_no, columns, length, request.policy))
        },
    )?;
    Ok(Some(tallies.iter().map(Tally::finish).collect()))
}

/// Gives `visit` each block's route, the `needed` columns of its rows within `runs`, and how many rows that is.
pub(super) fn for_each_block(
    connection: &Connection,
    runs: &[RowRun],
    mut needed: Vec<usize>,
    watch: &dyn Fn() -> Result<()>,
    mut visit: impl FnMut(i32, &Columns, usize) -> Result<()>,
) -> Result<()> {
    needed.sort_unstable();
    needed.dedup();

    let mut columns = Columns::default();
    let mut statement = connection.prepare_cached(sql!("scope/cache_blocks.sql").text)?;
    for run in runs {
        let mut blocks = statement.query([run.first, run.last])?;
        while let Some(row) = blocks.next()? {
            watch()?;
            let first_row_id: i64 = row.get(0)?;
            let block = row.get_ref(2)?.as_blob().ok().and_then(Block::read);
            let block = block.ok_or_else(|| {
                Error::SealBroken(format!("trip_packs is unreadable at row {first_row_id}."))
            })?;
            let place = |row_id: i64| (row_id - first_row_id).clamp(0, block.rows as i64) as usize;
            let rows = place(run.first)..place(run.last + 1);
            for &column in &needed {
                block.decode(column, rows.clone(), &mut columns[column]);
            }
            if columns[Column::ConflictGroup]
                .iter()
                .fold(false, |any, &group| any | (group != NULL))
            {
                for column in OF_CONFLICTS {
                    block.decode(column, rows.clone(), &mut columns[column]);
                }
            }
            visit(row.get(1)?, &columns, rows.len())?;
        }
    }
    Ok(())
}

/// One grouping, part of the way through.
struct Tally<'a> {
    keys: Vec<Evaluator<'a>>,
    filters: Vec<Evaluator<'a>>,
    /// For each group, the place of each of its keys.
    groups: Vec<[u32; MAX_KEYS]>,
    by_places: HashMap<[u32; MAX_KEYS], u32>,
    sums: Box<dyn GroupSums>,
    /// For each row in hand, the place of each of its keys.
    row_places: Vec<[u32; MAX_KEYS]>,
}

impl<'a> Tally<'a> {
    fn new(
        connection: &'a Connection,
        grouping: &Grouping,
        parameters: &[Parameter],
    ) -> Result<Option<Self>> {
        let evaluators = |terms: &[Term]| -> Result<Option<Vec<_>>> {
            terms
                .iter()
                .map(|term| Evaluator::new(connection, term, parameters))
                .collect()
        };
        let terms = evaluators(&grouping.keys)?.zip(evaluators(&grouping.filters)?);
        Ok(terms.map(|(keys, filters)| Self {
            keys,
            filters,
            groups: Vec::new(),
            by_places: HashMap::default(),
            sums: match grouping.measure {
                Measure::Counted | Measure::Rows => Box::new(Vec::<Counted>::new()),
                Measure::Measured => Box::new(Vec::<Measured>::new()),
                Measure::Daily => Box::new(Vec::<Daily>::new()),
                Measure::Signs => Box::new(Vec::<Signs>::new()),
            },
            row_places: Vec::new(),
        }))
    }

    fn reads(&self) -> impl Iterator<Item = usize> {
        let terms = self.keys.iter().chain(&self.filters);
        let of_terms = terms.filter_map(|term| term.origin.column());
        of_terms.chain(self.sums.reads().iter().map(|&column| column.into()))
    }

    fn add(
        &mut self,
        route_no: i32,
        columns: &Columns,
        length: usize,
        policy: &Policy,
    ) -> Result<()> {
        let by_route = |term: &Evaluator<'_>| matches!(term.origin, Origin::Route);
        // Where only the route counts, the first row speaks for the block.
        let is_uniform = self.keys.iter().chain(&self.filters).all(by_route);
        self.place_rows(
            route_no,
            columns,
            if is_uniform { length.min(1) } else { length },
        )?;
        let mut end = 0;
        for alike in self.row_places.chunk_by(|a, b| a == b) {
            let start = end;
            end += if is_uniform { length } else { alike.len() };
            if alike[0][0] != LEFT_OUT {
                let group = *self.by_places.entry(alike[0]).or_insert_with(|| {
                    self.groups.push(alike[0]);
                    self.groups.len() as u32 - 1
                });
                self.sums.add(group as usize, columns, start..end, policy);
            }
        }
        Ok(())
    }

    /// Fills `row_places` for the first `length` rows.
    fn place_rows(&mut self, route_no: i32, columns: &Columns, length: usize) -> Result<()> {
        self.row_places.clear();
        self.row_places.resize(length, [0; MAX_KEYS]);
        let numbers = |origin| match origin {
            Origin::Route => std::slice::from_ref(&route_no).iter().cycle(),
            Origin::Column(column) => columns[column].iter().cycle(),
        };
        for (slot, key) in self.keys.iter_mut().enumerate() {
            for (places, &number) in self.row_places.iter_mut().zip(numbers(key.origin)) {
                places[slot] = key.place(number)?;
            }
        }
        for filter in &mut self.filters {
            for (places, &number) in self.row_places.iter_mut().zip(numbers(filter.origin)) {
                let place = filter.place(number)?;
                if !filter.holds(place) {
                    *places = [LEFT_OUT; MAX_KEYS];
                }
            }
        }
        Ok(())
    }

    fn finish(&self) -> StandIn {
        let keys = |group: usize| {
            let mut keys = [Value::from("all"), Value::Null, Value::Null];
            for (slot, key) in self.keys.iter().enumerate() {
                keys[slot] = key.results[self.groups[group][slot] as usize].clone();
            }
            keys
        };
        let names = ["is_total", "key", "key_2", "key_3", "status"]
            .iter()
            .chain(self.sums.names());
        let rows = self.sums.rows(&keys, !self.keys.is_empty());
        StandIn::default().with_table("tallied", names.copied(), &rows)
    }
}

/// The sums of every group, whatever their measure.
trait GroupSums {
    fn names(&self) -> &'static [&'static str];
    fn reads(&self) -> &'static [Column];
    fn add(&mut self, group: usize, columns: &Columns, rows: Range<usize>, policy: &Policy);
    fn rows(&self, keys: &dyn Fn(usize) -> [Value; MAX_KEYS], is_keyed: bool) -> Vec<Vec<Value>>;
}

impl<S: Sums> GroupSums for Vec<S> {
    fn names(&self) -> &'static [&'static str] {
        S::NAMES
    }

    fn reads(&self) -> &'static [Column] {
        S::READS
    }

    fn add(&mut self, group: usize, columns: &Columns, rows: Range<usize>, policy: &Policy) {
        if group == self.len() {
            self.last_mut().into_iter().for_each(S::pause);
            self.push(S::default());
        }
        self[group].add(columns, rows, policy);
    }

    fn rows(&self, keys: &dyn Fn(usize) -> [Value; MAX_KEYS], is_keyed: bool) -> Vec<Vec<Value>> {
        let mut rows = Vec::new();
        let mut add = |is_total: bool, [key, key_2, key_3]: &[Value; MAX_KEYS], sums: &S| {
            for row in sums.rows() {
                let head = [
                    u8::from(is_total).into(),
                    key.clone(),
                    key_2.clone(),
                    key_3.clone(),
                    row.status.name().into(),
                ];
                let cells = head
                    .into_iter()
                    .chain(row.values.into_iter().map(Value::from));
                rows.push(cells.collect());
            }
        };
        let total = S::total(self);
        if is_keyed || total.is_none() {
            self.iter()
                .enumerate()
                .for_each(|(group, sums)| add(false, &keys(group), sums));
        }
        if let Some(total) = &total {
            add(true, &["all".into(), Value::Null, Value::Null], total);
        }
        rows
    }
}
