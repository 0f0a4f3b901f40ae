//! Fills a large table from the ledger's rows. One batch goes to the file while the next is encoded, on every core.

use std::io;
use std::ops::Range;

use rayon::prelude::*;

use crate::store::pages::write::{Record, TableWriter};

const TASKS: usize = 8;
/// For a table with a record for each row.
pub const ROWS_PER_TASK: usize = 1024;

/// What one task encodes. Its records keep their room from batch to batch.
#[derive(Default)]
pub struct Encoded {
    records: Vec<(i64, Record)>,
    count: usize,
}

impl Encoded {
    /// Keys must rise.
    #[inline]
    pub fn start(&mut self, key: i64) -> &mut Record {
        if self.count == self.records.len() {
            self.records.push(Default::default());
        }
        let (own_key, record) = &mut self.records[self.count];
        self.count += 1;
        *own_key = key;
        record.start()
    }
}

/// `encode` is given the places of up to `rows_per_task` of the `row_count` rows.
pub fn write(
    mut table: TableWriter<'_>,
    row_count: usize,
    rows_per_task: usize,
    encode: impl Fn(Range<usize>, &mut Encoded) -> io::Result<()> + Sync,
) -> io::Result<()> {
    let mut ready: [Encoded; TASKS] = Default::default();
    let mut next: [Encoded; TASKS] = Default::default();
    for first in (0..row_count)
        .step_by(TASKS * rows_per_task)
        .chain([row_count])
    {
        let mut records = ready.iter().flat_map(|task| &task.records[..task.count]);
        let encode_task = |(task, encoded): (usize, &mut Encoded)| {
            let start = |task| row_count.min(first + task * rows_per_task);
            encoded.count = 0;
            encode(start(task)..start(task + 1), encoded)
        };
        let (written, encoded) = rayon::join(
            || records.try_for_each(|(key, record)| table.push(*key, record)),
            || next.par_iter_mut().enumerate().try_for_each(encode_task),
        );
        written.and(encoded)?;
        std::mem::swap(&mut ready, &mut next);
    }
    table.finish()
}
