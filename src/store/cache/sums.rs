//! One group's running totals: what sql/figures/counted.sql gives it, and what every measure has in common.

use std::ops::{Index, IndexMut};

use super::block::{Column, MOST_COLUMNS};

/// What tells contested trips apart. These are read only of a block that has one.
pub const OF_CONFLICTS: [Column; 2] = [Column::LocalMinute, Column::ScheduledRunS];

/// The columns of some rows, with [`NULL`] for no value. Those that nothing needs are empty.
#[derive(Default)]
pub struct Columns([Vec<i32>; MOST_COLUMNS]);

/// By a [`Column`], or by its place in a block.
impl<C: Into<usize>> Index<C> for Columns {
    type Output = Vec<i32>;

    #[inline]
    fn index(&self, column: C) -> &Vec<i32> {
        &self.0[column.into()]
    }
}

impl<C: Into<usize>> IndexMut<C> for Columns {
    fn index_mut(&mut self, column: C) -> &mut Vec<i32> {
        &mut self.0[column.into()]
    }
}
