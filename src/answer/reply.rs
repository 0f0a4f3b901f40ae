//! What a question gives back.

use schemars::JsonSchema;
use serde::Serialize;

use super::caveat::Caveat;
use super::page::{Page, PagedList};
use crate::model::day::DateRange;
use crate::model::doubt::DoubtCode;

pub struct Reply<T> {
    pub summary: String,
    pub body: T,
    pub remarks: Remarks,
}

/// All that a reply says beside its summary and its own fields.
#[derive(Debug, Clone, Default)]
pub struct Remarks {
    pub caveats: Vec<Caveat>,
    /// The dates that the answer covers.
    pub dates: Option<DateRange>,
    pub exceptions: Vec<Exception>,
    /// `None` in an answer that gives no verdict.
    pub doubts: Option<Vec<Doubt>>,
    pub lists: Vec<PagedList>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Exception {
    pub exception_id: u32,
    pub scope: String,
    pub reason: String,
    pub approver: String,
    /// Rows in its whole scope, late or not.
    pub row_count: u64,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Doubt {
    pub route_id: String,
    pub code: DoubtCode,
    /// What was seen, and what it could mean.
    pub explanation: String,
    pub suspect_count: u64,
    /// The clean trips that were looked at.
    pub trip_count: u64,
}

impl Remarks {
    pub fn caveat(&mut self, caveat: impl Into<Caveat>) {
        let caveat = caveat.into();
        if !self.caveats.contains(&caveat) {
            self.caveats.push(caveat);
        }
    }

    /// Declares that the answer's `field` holds one page of a list of `total` items.
    pub fn is_page_of(&mut self, field: &'static str, total: usize) {
        self.lists.push(PagedList { field, total });
    }

    /// One page of `items`, declared as `field`.
    pub fn page_of<T>(&mut self, page: Page, field: &'static str, items: Vec<T>) -> Vec<T> {
        self.is_page_of(field, items.len());
        items
            .into_iter()
            .skip(page.offset)
            .take(page.limit)
            .collect()
    }

    pub fn reply<T>(self, summary: String, body: T) -> Reply<T> {
        Reply {
            summary,
            body,
            remarks: self,
        }
    }
}

impl<C: Into<Caveat>> Extend<C> for Remarks {
    fn extend<I: IntoIterator<Item = C>>(&mut self, caveats: I) {
        caveats.into_iter().for_each(|caveat| self.caveat(caveat));
    }
}
