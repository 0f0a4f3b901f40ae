//! The figures for each group, from the column cache in place of the rows.

use rusqlite::Connection;

use super::block::{Block, Column, NULL};
use super::sums::{Columns, OF_CONFLICTS};
use crate::error::{Error, Result};
use crate::store::grouping::RowRun;
use crate::store::sql;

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
