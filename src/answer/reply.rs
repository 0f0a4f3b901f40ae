//! What a question gives back.

use schemars::JsonSchema;
use serde::Serialize;

use super::caveat::Caveat;
use super::page::{Page, PagedList};
use crate::model::day::DateRange;
use crate::model::doubt::DoubtCode;
use crate::model::words::{count, number, quoted, route_in_words};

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
    pub too_close_count: Option<u64>,
    /// Makes the answer a what-if.
    pub left_out: Option<LeftOut>,
    /// For any other reason, which its own summary gives.
    pub is_what_if: bool,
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
    /// Of one that only statements heed: approved, claimed or rejected.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<String>,
    #[serde(skip)]
    pub limits: Limits,
}

impl Exception {
    /// In place of a reason that a party may not read.
    pub const WITHHELD: &str = "Not shown, as it may concern another party";
}

/// The part of an exception's scope that names nobody's trips or buses.
#[derive(Debug, Clone, Serialize)]
pub struct Limits {
    pub from: Option<String>,
    pub to: Option<String>,
    pub hours: Option<String>,
    pub is_of_named_trips: bool,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Doubt {
    pub route_id: String,
    /// Where it is about a party, and not the route.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub party: Option<String>,
    pub code: DoubtCode,
    /// What was seen, and what it could mean.
    pub explanation: String,
    pub suspect_count: u64,
    /// The trips that were looked at.
    pub trip_count: u64,
}

#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
pub struct LeftOut {
    /// What was asked to be left out, in words.
    pub without: String,
    /// Of every status.
    pub row_count: u64,
    /// The clean trips among them.
    pub trip_count: u64,
    pub late_count: u64,
    /// With them, under the sealed settings.
    pub official_trip_count: u64,
    pub official_late_count: u64,
    /// The answer is about stops, and gives an official figure of its own.
    #[serde(skip)]
    pub is_of_visits: bool,
}

impl Doubt {
    /// The party or the route, for a sentence.
    pub fn whose(&self) -> String {
        match &self.party {
            Some(party) => quoted(party),
            None => route_in_words(&self.route_id),
        }
    }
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

impl LeftOut {
    /// Opens the summary.
    pub(super) fn in_words(&self) -> String {
        format!(
            "What if {} were left out ({}, {} of them late):",
            self.without,
            count(self.row_count, "row"),
            number(self.late_count)
        )
    }

    pub(super) fn caveat(&self) -> String {
        if self.is_of_visits {
            return format!(
                "This is a what-if without {}, not the official figure.",
                self.without
            );
        }
        format!(
            "This is a what-if without {}. The official figure, with them, is {} late of {}.",
            self.without,
            number(self.official_late_count),
            count(self.official_trip_count, "trip")
        )
    }
}
