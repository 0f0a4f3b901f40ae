//! The part of each paged list that a call asks for.

use crate::store::statement::Parameter;

#[derive(Debug, Clone, Copy)]
pub struct Page {
    pub offset: usize,
    pub limit: usize,
}

impl Page {
    pub const WHOLE: Self = Self::first(u32::MAX as usize);

    pub const fn first(limit: usize) -> Self {
        Self { offset: 0, limit }
    }

    pub fn parameters(self) -> [Parameter; 2] {
        [
            (":limit", (self.limit as i64).into()),
            (":offset", (self.offset as i64).into()),
        ]
    }

    /// Whether the item at `place`, from 0, is on this page.
    pub fn holds(self, place: usize) -> bool {
        place >= self.offset && place - self.offset < self.limit
    }
}

/// A field of an answer that holds one page of a list. All of an answer's advance together, under one cursor.
#[derive(Debug, Clone, Copy)]
pub struct PagedList {
    pub field: &'static str,
    pub total: usize,
}
