//! The ways in which the proofs read a file: from its pages, a table at a time, or by a query that must find nothing.

use std::fmt::Display;
use std::sync::mpsc;

use rayon::prelude::*;
use rusqlite::{Connection, OptionalExtension, Row};

use super::mismatch::{Mismatch, Proved, mismatch, require};
use crate::model::capability::Capability;
use crate::model::policy::Policy;
use crate::model::words::{clip_to, inert, quoted};
use crate::store::meta::Meta;
use crate::store::pages::read::{Leaf, PageReader, Values};
use crate::store::seal::Table;
use crate::store::statement::Sql;
use crate::store::threads;

/// Pages decoded by one task, and tasks at a time.
const LEAVES_PER_TASK: usize = 16;
const TASKS: usize = 16;
const USUAL_ROWS_PER_LEAF: usize = 48;

/// A file whose seal matches.
pub struct Contents<'a> {
    pub pages: &'a PageReader,
    pub tables: &'a [Table],
    pub meta: &'a Meta,
    pub policy: Policy,
}

impl Contents<'_> {
    pub fn leaves(&self, name: &str) -> Proved<Vec<Leaf>> {
        let Some(table) = self.tables.iter().find(|table| table.name == name) else {
            mismatch!("sqlite_schema", "the table {name} is missing");
        };
        self.pages
            .leaves(table.root_page)
            .map_err(|error| Mismatch::new(name, error))
    }

    /// What `decode` makes of each row on `leaves` of `table`, in order, with a few pages in memory at a time.
    pub fn scan<T: Send>(
        &self,
        table: &str,
        leaves: &[Leaf],
        decode: impl FnMut(&mut Values<'_>) -> Proved<T> + Clone + Send + Sync,
    ) -> impl Iterator<Item = Proved<Vec<T>>> + Send {
        let decode_all = move |leaves: &[Leaf]| {
            let mut decode = decode.clone();
            let mut rows = Vec::with_capacity(USUAL_ROWS_PER_LEAF * leaves.len());
            let mut mismatch = None;
            let visited = self.pages.visit(leaves, |values| {
                match decode(values) {
                    Ok(row) => rows.push(row),
                    Err(found) => {
                        mismatch = Some(found);
                        return None;
                    }
                }
                values.skip_rest();
                Some(())
            });
            match visited {
                Ok(()) => Ok(rows),
                Err(error) => Err(mismatch.unwrap_or_else(|| Mismatch::new(table, error))),
            }
        };
        leaves
            .chunks(LEAVES_PER_TASK * TASKS)
            .flat_map(move |batch| {
                let tasks = batch.par_chunks(LEAVES_PER_TASK);
                tasks.map(&decode_all).collect::<Vec<_>>()
            })
    }

    /// An absent key stands for `None`.
    pub fn require_meta(&self, key: &str, derived: Option<impl Display>) -> Proved {
        let stated = self.meta.text(key).unwrap_or_default();
        let derived = derived.map(|value| value.to_string()).unwrap_or_default();
        require!(
            stated == derived,
            "meta",
            "{key} is {}, but the rows give {}",
            quoted(stated),
            quoted(&derived)
        );
        Ok(())
    }

    pub fn require_capability(&self, capability: Capability, holds: bool) -> Proved {
        require!(
            self.meta.capabilities().has(capability) == holds,
            "meta",
            "capabilities should have {} as {holds}",
            capability.name
        );
        Ok(())
    }
}

/// Gives `visit` each batch of a [`Contents::scan`], while the next ones are decoded.
pub fn each_batch<T: Send>(
    mut scan: impl Iterator<Item = Proved<Vec<T>>> + Send,
    mut visit: impl FnMut(Vec<T>) -> Proved,
) -> Proved {
    std::thread::scope(|scope| {
        let (ahead, batches) = mpsc::sync_channel(TASKS);
        scope.spawn(move || scan.try_for_each(|batch| ahead.send(batch).ok()));
        batches.into_iter().try_for_each(|batch| visit(batch?))
    })
}

/// The rows of a [`Contents::scan`], to be read in step with another table's.
pub struct RowByRow<T, Scan> {
    scan: Scan,
    batch: std::vec::IntoIter<T>,
}

impl<T, Scan: Iterator<Item = Proved<Vec<T>>>> RowByRow<T, Scan> {
    pub fn new(scan: Scan) -> Self {
        Self {
            scan,
            batch: Vec::new().into_iter(),
        }
    }

    #[inline(always)]
    pub fn next_if(&mut self, is_wanted: impl FnOnce(&T) -> bool) -> Proved<Option<T>> {
        while self.batch.len() == 0
            && let Some(batch) = self.scan.next()
        {
            self.batch = batch?.into_iter();
        }
        let is_wanted = self.batch.as_slice().first().is_some_and(is_wanted);
        Ok(if is_wanted { self.batch.next() } else { None })
    }
}

/// Gives `visit` those `columns` of each row of `table`, in order of key. The first must start the key.
pub fn each_row(
    connection: &Connection,
    table: &str,
    columns: &str,
    mut visit: impl FnMut(&Row<'_>) -> Proved,
) -> Proved {
    let mut read = || -> Proved {
        let mut statement =
            connection.prepare(&format!("SELECT {columns} FROM {table} ORDER BY 1"))?;
        let mut rows = statement.query([])?;
        while let Some(row) = rows.next()? {
            visit(row)?;
        }
        Ok(())
    };
    read().map_err(|mismatch| mismatch.within(table))
}

/// Each query gives a table and what is wrong in it. The first row ends the search, so a later rule may rely on an
/// earlier one.
pub fn find_nothing(connection: &Connection, queries: &[Sql]) -> Proved {
    for query in queries {
        let found = connection.query_row(query.text, [], |row| {
            let what = String::from_utf8_lossy(row.get_ref(1)?.as_bytes()?);
            Ok(Mismatch::new(
                row.get_ref(0)?.as_str()?,
                clip_to(&inert(&what), 200),
            ))
        });
        match found.optional() {
            Ok(None) => {}
            Ok(Some(mismatch)) => return Err(mismatch),
            Err(error) => mismatch!(&format!("the tables of sql/{}", query.name), "{error}"),
        }
    }
    Ok(())
}

/// Where a row that is numbered from 1 stands in a list. A number below 1 is past the end of any list.
pub fn place_of(number: i64) -> usize {
    usize::try_from(number).map_or(usize::MAX, |number| number.wrapping_sub(1))
}

/// Does two jobs at once, each on its own connection.
pub fn side_by_side<A, B: Send>(
    [first, second]: [&mut Connection; 2],
    one: impl FnOnce(&Connection) -> A,
    other: impl FnOnce(&Connection) -> B + Send,
) -> (A, B) {
    threads::side_by_side(|| one(first), move || other(second))
}
