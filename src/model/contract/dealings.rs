//! What passes between the parties beside the contract: claims, waivers, payments, fines and credits.

use serde::Deserialize;

use crate::model::day::Day;
use crate::model::named_enum;

/// The column of a party's workbook that it may write in.
pub const CLAIM_HEADING: &str = "Your claim";

named_enum! {
    Decision {
        Approved = "approved",
        Claimed = "claimed",
        Rejected = "rejected",
    }
}

named_enum! {
    EntryKind {
        Paid = "paid",
        Fine = "fine",
        Credit = "credit",
    }
}

/// What makes an exception a waiver, which only statements heed.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Waiver {
    pub status: Decision,
    pub party: Option<String>,
    pub clause: Option<String>,
    /// Its first minute, and its length.
    pub hours: Option<(i32, i32)>,
}

/// A line of a ledger.
#[derive(Debug, Clone, Deserialize)]
pub struct Entry {
    pub source: u16,
    pub line: u32,
    pub party: String,
    pub date: Day,
    pub kind: EntryKind,
    pub thousandths: i64,
    pub reason: String,
    pub approver: String,
}
