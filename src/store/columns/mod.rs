//! Makes a query's tallies from the columns in `trip_packs`, where SQLite would take seconds over the rows.
//!
//! It knows no rule. It reads the query, and takes over each step of the form
//! `SELECT keys, aggregates FROM scoped WHERE conditions GROUP BY keys`. SQLite still works out the keys and
//! conditions, once for each value of a column, and runs the rest of the query on the totals.

mod arithmetic;
mod blocks;
mod groups;
mod lookup;
mod plan;
mod sums;
mod tally;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use foldhash::HashMap;
use rusqlite::Connection;
use rusqlite::types::Value;

use self::blocks::{Blocks, Piece, Rows};
pub use self::groups::{Group, Groups};
use self::lookup::Lookups;
use self::plan::{Plan, TOTALS};
use self::sums::Totals;
use self::tally::Tally;
use super::block::Column;
use super::dataset::Dataset;
use super::grouping::RowRun;
use super::statement::Parameter;
use crate::error::Result;
use crate::model::day::Day;
use crate::model::trip::Status;

const MOST_PLANS: usize = 200;
/// A tally of more rows than this uses every core, and may hold a group for each row. So they take turns.
/// It is far fewer in a debug build, so that the tests' small files are shared between cores too.
const LARGE_ROWS: usize = if cfg!(debug_assertions) { 300 } else { 40_000 };

/// What is remembered for as long as the file is open.
struct Shared {
    blocks: Blocks,
    lookups: Lookups,
    plans: Mutex<HashMap<String, Option<Arc<Plan>>>>,
    /// Totals by status, which stand beside every ranking and breakdown.
    of_whole_file: Mutex<HashMap<String, String>>,
    turn: Mutex<()>,
}

impl Shared {
    fn of(data: &Dataset, connection: &Connection) -> Result<Arc<Self>> {
        data.memo.get(|| {
            Ok(Self {
                blocks: Blocks::list(connection)?,
                lookups: Lookups::for_rows(data.sealed.meta.count("rows_read")),
                plans: Mutex::default(),
                of_whole_file: Mutex::default(),
                turn: Mutex::default(),
            })
        })
    }
}

/// The first of a route's rows that is of `day` or later; else the row after its last. They are in order of date, with
/// those that have none first. The seal check proves it.
pub fn first_row_from(
    data: &Dataset,
    connection: &Connection,
    route: RowRun,
    day: Day,
) -> Result<i64> {
    let blocks = &Shared::of(data, connection)?.blocks;
    let mut row_id = route.first;
    for piece in blocks.holding(&[[route.first, route.last]]) {
        let earlier = Rows::of(blocks.block(data, &piece)?, &piece).count_below(Column::Day, day.0);
        row_id += earlier as i64;
        if earlier < piece.rows.len() {
            break;
        }
    }
    Ok(row_id)
}

/// A statement about to be run.
pub struct Request<'a> {
    pub data: &'a Dataset,
    pub connection: &'a Connection,
    pub text: &'a str,
    /// Its `:row_runs` say which rows to read.
    pub parameters: &'a [Parameter],
    /// Fails when the call should stop.
    pub watch: &'a (dyn Fn() -> Result<()> + Sync),
}

/// One that has tallies to make.
pub struct Job<'a> {
    request: Request<'a>,
    shared: Arc<Shared>,
    plan: Arc<Plan>,
    pieces: Vec<Piece>,
}

impl<'a> Request<'a> {
    /// `None` where the rows are few, or no step has the form.
    pub fn job(self) -> Result<Option<Job<'a>>> {
        let runs = self
            .parameters
            .iter()
            .find(|(name, _)| *name == ":row_runs");
        let Some((_, Value::Text(runs))) = runs else {
            return Ok(None);
        };
        let runs: Vec<[i64; 2]> = serde_json::from_str(runs)?;
        let row_count: i64 = runs.iter().map(|[first, last]| last - first + 1).sum();
        if row_count <= self.data.cache_above_rows {
            return Ok(None);
        }
        let shared = Shared::of(self.data, self.connection)?;
        let known = lock(&shared.plans).get(self.text).cloned();
        let plan = known.unwrap_or_else(|| {
            let plan = Plan::of(self.connection, self.text).map(Arc::new);
            let mut plans = lock(&shared.plans);
            if plans.len() >= MOST_PLANS {
                plans.clear();
            }
            plans.insert(self.text.into(), plan.clone());
            plan
        });
        Ok(plan.map(|plan| Job {
            pieces: shared.blocks.holding(&runs),
            request: self,
            shared,
            plan,
        }))
    }
}

impl Job<'_> {
    /// A statement that gives the same rows, and the further parameter that it takes.
    pub fn statement(&self) -> Result<Option<(String, Parameter)>> {
        let mut json = Vec::new();
        for tally in &self.plan.tallies {
            let name = self.name_if_of_whole_file(tally, json.len());
            let known = name
                .as_ref()
                .and_then(|name| lock(&self.shared.of_whole_file).get(name).cloned());
            if let Some(known) = known {
                json.push(known);
                continue;
            }
            let Some(totals) = self.totals(tally)? else {
                return Ok(None);
            };
            let own = totals.as_json()?;
            let groups: usize = totals.parts.iter().map(|part| part.codes.len()).sum();
            let mut held = lock(&self.shared.of_whole_file);
            if let Some(name) =
                name.filter(|_| groups <= Status::ALL.len() && held.len() < MOST_PLANS)
            {
                held.insert(name, own.clone());
            }
            json.push(own);
        }
        let json = format!("[{}]", json.join(","));
        Ok(Some((self.plan.text.clone(), (TOTALS, json.into()))))
    }

    /// The named columns of its last tally, without handing a million groups to SQLite and back.
    pub fn groups<const K: usize, const N: usize>(
        &self,
        keys: [&str; K],
        counts: [&str; N],
    ) -> Result<Option<Groups<K, N>>> {
        let Some(tally) = self.plan.tallies.last() else {
            return Ok(None);
        };
        let (Some(keys), Some(counts)) = (
            places(&tally.key_names, keys),
            places(&tally.column_names, counts),
        ) else {
            return Ok(None);
        };
        let totals = self.totals(tally)?;
        Ok(totals.map(|totals| Groups::of(totals, keys, counts)))
    }

    /// What tells a tally of every row from any other.
    fn name_if_of_whole_file(&self, tally: &Tally, number: usize) -> Option<String> {
        let Request {
            data,
            text,
            parameters,
            ..
        } = self.request;
        let row_count: usize = self.pieces.iter().map(|piece| piece.rows.len()).sum();
        let is_whole = tally.where_count == 0
            && tally.tests.iter().all(|(bit, _)| *bit != tally::WHERE)
            && row_count as u64 == data.sealed.meta.count("rows_read");
        let named = || tally.terms.iter().flat_map(|term| &term.parameters);
        let read = parameters
            .iter()
            .filter(|(name, _)| named().any(|own| own == name));
        is_whole.then(|| format!("{number} {:?} {text}", Vec::from_iter(read)))
    }

    /// `None` where the keys have too many values between them to number.
    fn totals(&self, tally: &Tally) -> Result<Option<Totals>> {
        let Request { data, watch, .. } = self.request;
        let Shared {
            blocks,
            lookups,
            turn,
            ..
        } = &*self.shared;
        let row_count: usize = self.pieces.iter().map(|piece| piece.rows.len()).sum();
        let _turn = (row_count > LARGE_ROWS).then(|| lock(turn));
        let read = |piece: &Piece| watch().and_then(|()| blocks.block(data, piece));
        let (connection, parameters) = (self.request.connection, self.request.parameters);
        let learnt = tally
            .terms
            .iter()
            .map(|term| lookups.learn(connection, term, parameters, &self.pieces, &read))
            .collect::<Result<Vec<_>>>()?;
        let cores = match row_count > LARGE_ROWS {
            true => rayon::current_num_threads(),
            false => 1,
        };
        tally.run(&learnt, &self.pieces, cores, &read)
    }
}

fn places<const N: usize>(known: &HashMap<String, usize>, names: [&str; N]) -> Option<[usize; N]> {
    let places = names.into_iter().map(|name| known.get(name).copied());
    places.collect::<Option<Vec<_>>>()?.try_into().ok()
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
