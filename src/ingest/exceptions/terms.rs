//! One exception, as it was read.

use crate::ingest::parse::date::DateOrder;
use crate::ingest::side_table::Unread;
use crate::model::contract::dealings::Waiver;
use crate::model::day::Day;

#[derive(Debug, Clone)]
pub struct Exception {
    pub source: u16,
    pub line: u32,
    pub terms: ExceptionTerms,
}

/// A row is covered when it matches every part of the scope that is given.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct ExceptionTerms {
    pub trip_ids: Option<String>,
    pub vehicle: Option<String>,
    pub route: Option<String>,
    pub first_date: Option<Day>,
    pub last_date: Option<Day>,
    pub reason: String,
    pub approver: String,
    /// What one party's statement shows in place of the reason.
    pub public_reason: Option<String>,
    pub waiver: Option<Waiver>,
}

pub struct ExceptionFile {
    pub exceptions: Vec<Exception>,
    /// The order that was given, if any date needed one.
    pub date_order: Option<DateOrder>,
    pub unread: Unread,
}
