//! The blocks of `trip_packs`, and their columns by name.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::ops::Range;
use std::sync::OnceLock;

use rusqlite::Connection;

use super::arithmetic::{Arithmetic, wide};
use crate::error::{Error, Result};
use crate::model::search::first_where;
use crate::model::trip::Status;
use crate::store::block::{Block, COLUMNS, Column, MOST_COLUMNS, NULL};
use crate::store::dataset::Dataset;
use crate::store::kept::SLOTS;
use crate::store::{rows, sql};

/// The place of the route, which is the same for a whole block.
pub const ROUTE: usize = MOST_COLUMNS;
/// What SQL calls a column's number, from which it gets the value.
pub const NUMBER: &str = "cached_no";

/// The place of a column of `scoped`, and the SQL that gives its value.
pub fn cached(name: &str) -> Option<(usize, String)> {
    let listed =
        |table: &str, key: &str| format!("(SELECT {name} FROM {table} WHERE {key} = {NUMBER})");
    let plain = |column: Column| (column.into(), NUMBER.into());
    Some(match name {
        "route_id" => (ROUTE, listed("routes", "route_no")),
        "vehicle_plate" => (Column::VehicleNo.into(), listed("vehicles", "vehicle_no")),
        "device_id" => (Column::DeviceNo.into(), listed("devices", "device_no")),
        "service_date" => (
            Column::Day.into(),
            format!("date({NUMBER} * 86400, 'unixepoch')"),
        ),
        "status" => (
            Column::Status.into(),
            format!("'{}' ->> {NUMBER}", serde_json::Value::from(Status::NAMES)),
        ),
        "offset_mark" => plain(Column::Offset),
        "arrival_delay_s" => plain(Column::ArrivalDelayS),
        "departure_delay_s" => plain(Column::DepartureDelayS),
        "local_minute" => plain(Column::LocalMinute),
        "scheduled_run_s" => plain(Column::ScheduledRunS),
        "booked_seats" => plain(Column::BookedSeats),
        "capacity" => plain(Column::Capacity),
        "conflict_group" => plain(Column::ConflictGroup),
        "exception_set" => plain(Column::ExceptionSet),
        _ => (
            COLUMNS + SLOTS.iter().position(|slot| *slot == name)?,
            format!("(SELECT value FROM kept_values WHERE value_no = {NUMBER})"),
        ),
    })
}

/// Some rows of one block.
pub struct Piece {
    pub block_no: usize,
    pub route_no: i32,
    pub rows: Range<usize>,
}

/// Gives a piece's block.
pub type Read<'a> = &'a (dyn Fn(&Piece) -> Result<&'a Block> + Sync);

struct Entry {
    row_ids: Range<i64>,
    route_no: i32,
    held: OnceLock<Block>,
}

/// A block is held once it has been read. Each takes about 30 bytes a row.
pub struct Blocks {
    entries: Vec<Entry>,
}

impl Blocks {
    pub fn list(connection: &Connection) -> Result<Self> {
        let entries = rows(connection, sql!("scope/blocks.sql").text, [], |row| {
            Ok(Entry {
                row_ids: row.get("first_row_id")?..row.get("next_row_id")?,
                route_no: row.get("route_no")?,
                held: OnceLock::new(),
            })
        })?;
        Ok(Self { entries })
    }

    /// Each run is its first row and its last.
    pub fn holding(&self, runs: &[[i64; 2]]) -> Vec<Piece> {
        let mut pieces = Vec::new();
        for &[first, last] in runs.iter().filter(|[first, last]| first <= last) {
            let passed = self
                .entries
                .partition_point(|entry| entry.row_ids.end <= first);
            let onwards = (passed..).zip(&self.entries[passed..]);
            for (block_no, entry) in onwards.take_while(|(_, entry)| entry.row_ids.start <= last) {
                let Range { start, end } = entry.row_ids;
                pieces.push(Piece {
                    block_no,
                    route_no: entry.route_no,
                    rows: (first.max(start) - start) as usize..(end.min(last + 1) - start) as usize,
                });
            }
        }
        pieces
    }

    pub fn block(&self, data: &Dataset, piece: &Piece) -> Result<&Block> {
        let entry = &self.entries[piece.block_no];
        if let Some(block) = entry.held.get() {
            return Ok(block);
        }
        let bytes = data.with_connection(|connection| {
            // The last call to use it may be past its deadline.
            connection.progress_handler(0, None::<fn() -> bool>)?;
            let mut block = connection.prepare_cached(sql!("scope/block.sql").text)?;
            Ok(block.query_row([entry.row_ids.start], |row| row.get(0))?)
        })?;
        let block = Block::read(bytes)
            .filter(|block| block.rows as i64 >= entry.row_ids.end - entry.row_ids.start);
        let block = block.ok_or_else(|| Error::SealBroken("trip_packs is unreadable.".into()))?;
        Ok(entry.held.get_or_init(|| block))
    }
}

/// The rows in hand. A column is decoded when it is first asked for.
pub struct Rows<'a> {
    block: &'a Block,
    route_no: i32,
    range: Range<usize>,
    /// Places in `range`, where not all of it is in hand.
    only: Option<Vec<u16>>,
    columns: [OnceCell<Vec<i32>>; ROUTE + 1],
}

impl<'a> Rows<'a> {
    pub fn of(block: &'a Block, piece: &Piece) -> Self {
        Self {
            block,
            route_no: piece.route_no,
            range: piece.rows.clone(),
            only: None,
            columns: [const { OnceCell::new() }; ROUTE + 1],
        }
    }

    pub fn whole_block(self) -> Self {
        Self {
            range: 0..self.block.rows,
            ..self
        }
    }

    /// By their places among those in hand.
    pub fn only(self, mut rows: Vec<u16>) -> Self {
        if let Some(in_hand) = &self.only {
            rows.iter_mut()
                .for_each(|row| *row = in_hand[usize::from(*row)]);
        }
        Self {
            only: Some(rows),
            columns: [const { OnceCell::new() }; ROUTE + 1],
            ..self
        }
    }

    pub fn count(&self) -> usize {
        self.only.as_ref().map_or(self.range.len(), Vec::len)
    }

    /// Of a column that is in order, with NULL first.
    pub fn count_below(&self, column: Column, number: i32) -> usize {
        let is_reached = |row| self.block.get(column, self.range.start + row) >= Some(number);
        first_where(self.range.len(), is_reached)
    }

    /// The number that the whole block has in `column`, if there is one.
    pub fn same(&self, column: usize) -> Option<i32> {
        match column {
            ROUTE => Some(self.route_no),
            _ => self.block.same(column),
        }
    }

    pub fn same_of(&self, source: &Arithmetic) -> Option<i32> {
        match *source {
            Arithmetic::Column(column) => self.same(column),
            _ => None,
        }
    }

    /// What is too large for a column counts as NULL.
    pub fn numbers(&self, source: &Arithmetic) -> Cow<'_, [i32]> {
        if let Arithmetic::Column(column) = *source {
            return self.column(column).into();
        }
        let of_column = |column| self.column(column).iter().copied().map(wide).collect();
        let values = source.values(self.count(), &of_column).into_iter();
        values
            .map(|value| value.try_into().unwrap_or(NULL))
            .collect()
    }

    pub fn column(&self, column: usize) -> &[i32] {
        self.columns[column].get_or_init(|| {
            if let Some(number) = self.same(column) {
                return vec![number; self.count()];
            }
            let all = self.block.decode(column, self.range.clone());
            match &self.only {
                Some(rows) => rows.iter().map(|&row| all[usize::from(row)]).collect(),
                None => all,
            }
        })
    }
}
