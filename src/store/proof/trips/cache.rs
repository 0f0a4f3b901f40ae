//! Proves that the column cache holds every row of `trips` once, with the same numbers.

use rusqlite::{Connection, OptionalExtension};

use crate::store::block::{Block, COLUMNS, Column, MAX_ROWS, NULL};
use crate::store::derive::trip::Trip;
use crate::store::proof::mismatch::{Proved, mismatch, require};

const TABLE: &str = "trip_packs";

/// Reads the blocks in step with the rows.
pub struct CacheProof<'a> {
    connection: &'a Connection,
    current: StoredBlock,
    /// How many rows of `current` have been checked.
    rows_checked: usize,
    blocks_read: i64,
}

#[derive(Default)]
struct StoredBlock {
    first_row_id: i64,
    route_no: i64,
    first_day_no: i64,
    last_day_no: i64,
    /// With no rows where it cannot be read.
    block: Block,
}

impl<'a> CacheProof<'a> {
    pub fn new(connection: &'a Connection) -> Self {
        Self {
            connection,
            current: StoredBlock::default(),
            rows_checked: 0,
            blocks_read: 0,
        }
    }

    /// `trips` must be the next rows in order, and `kept` their rows of `kept_trips`, each `width` long.
    pub fn check_rows(&mut self, mut trips: &[Trip], mut kept: &[u32], width: usize) -> Proved {
        while let Some(first) = trips.first() {
            if self.rows_checked == self.current.block.rows {
                self.current = StoredBlock::starting_at(self.connection, first.row_id)?;
                self.rows_checked = 0;
                self.blocks_read += 1;
            }
            let (in_block, rest) =
                trips.split_at(trips.len().min(self.current.block.rows - self.rows_checked));
            let kept = kept.split_off(..width * in_block.len()).unwrap_or_default();
            self.current.check_rows(self.rows_checked, in_block, kept)?;
            self.rows_checked += in_block.len();
            trips = rest;
        }
        Ok(())
    }

    pub fn finish(self) -> Proved {
        let query = "SELECT count(*) FROM trip_packs";
        let blocks: i64 = self.connection.query_row(query, [], |row| row.get(0))?;
        require!(
            blocks == self.blocks_read && self.rows_checked == self.current.block.rows,
            TABLE,
            "there are rows that trips lacks"
        );
        Ok(())
    }
}

impl StoredBlock {
    fn starting_at(connection: &Connection, first_row_id: i64) -> Proved<Self> {
        let query = "SELECT route_no, first_day_no, last_day_no, packed FROM trip_packs WHERE first_row_id = ?";
        let found = connection
            .prepare_cached(query)?
            .query_row([first_row_id], |row| {
                Ok(Self {
                    first_row_id,
                    route_no: row.get(0)?,
                    first_day_no: row.get(1)?,
                    last_day_no: row.get(2)?,
                    block: Block::read(row.get(3)?).unwrap_or_default(),
                })
            });
        match found.optional()? {
            Some(block) => Ok(block),
            None => mismatch!(TABLE, "no block starts at row {first_row_id} of trips"),
        }
    }

    /// `trips` are the block's rows from `skipped` on.
    fn check_rows(&self, skipped: usize, trips: &[Trip], kept: &[u32]) -> Proved {
        let start = self.first_row_id;
        let block = &self.block;
        require!(
            (1..=MAX_ROWS).contains(&block.rows) && block.kept_count * trips.len() == kept.len(),
            TABLE,
            "the block at row {start} cannot be read"
        );
        let day_no = |row| i64::from(block.get(Column::Day, row).unwrap_or(0));
        require!(
            trips
                .iter()
                .all(|trip| i64::from(trip.route_no) == self.route_no)
                && self.first_day_no == day_no(0)
                && self.last_day_no == day_no(block.rows - 1),
            TABLE,
            "the route or dates of the block at row {start} are not those of its rows in trips"
        );

        for (row, numbers) in (skipped..).zip(kept.chunks(block.kept_count.max(1))) {
            let is_cached = |(place, &number): (usize, &u32)| {
                block.get(place, row) == (number != 0).then_some(number as i32)
            };
            require!(
                (COLUMNS..).zip(numbers).all(is_cached),
                TABLE,
                "a kept value of row {} is not what kept_trips gives",
                start + row as i64
            );
        }
        for (row, trip) in (skipped..).zip(trips) {
            for (column, derived) in trip.packed() {
                let cached = block.get(column, row);
                require!(
                    cached != Some(NULL) && cached.map(i64::from) == derived,
                    TABLE,
                    "{column:?} of row {} is not what trips gives",
                    trip.row_id
                );
            }
        }
        Ok(())
    }
}
