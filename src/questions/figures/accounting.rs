//! Rows by status.

use schemars::JsonSchema;
use serde::Serialize;

use super::tally::{Tally, part, total_part};
use crate::answer::context::Context;
use crate::error::Result;
use crate::model::words::{agree, count, list, number};
use crate::store::meta::Meta;
use crate::store::sql;

/// Rows by status; they add up to `rows_read`.
#[derive(Debug, Clone, Copy, Default, Serialize, JsonSchema)]
pub struct Accounting {
    pub rows_read: u64,
    pub clean_count: u64,
    pub flagged_count: u64,
    pub duplicate_count: u64,
    /// Rows marked so. Where the export marks none, 0 does not mean that every trip ran.
    pub cancelled_count: u64,
    pub not_in_service_count: u64,
    pub superseded_count: u64,
}

pub struct Accounts {
    pub total: Accounting,
    /// By key, without the rows that lack it.
    pub groups: Vec<(String, Accounting)>,
}

impl Accounting {
    /// Of a whole file. The seal check proves these counts.
    pub fn in_meta(meta: &Meta) -> Self {
        Self::read(|name| Ok(meta.count(name))).unwrap_or_default()
    }

    /// "135 measured", "4 flagged" and so on, of each status that has a row.
    fn kinds(&self) -> Vec<String> {
        let kinds = self.by_status().into_iter().filter(|(rows, _)| *rows > 0);
        Vec::from_iter(kinds.map(|(rows, name)| format!("{} {name}", number(rows))))
    }

    /// "140 rows`which`: 135 measured, 4 flagged and 1 duplicate".
    pub fn in_words(&self, which: &str) -> String {
        match &self.kinds()[..] {
            [] => format!("no row{which}"),
            [only] if self.not_in_service_count == 0 => {
                format!("{only} {}{which}", agree(self.rows_read, "row", "rows"))
            }
            kinds => format!(
                "{}{which}: {}",
                count(self.rows_read, "row"),
                list(kinds, kinds.len())
            ),
        }
    }

    fn by_status(&self) -> [(u64, &'static str); 6] {
        [
            (self.clean_count, "measured"),
            (self.flagged_count, "flagged"),
            (self.duplicate_count, "duplicate"),
            (self.cancelled_count, "cancelled"),
            (self.not_in_service_count, "not in service"),
            (self.superseded_count, "superseded"),
        ]
    }

    pub fn read(count: impl Fn(&str) -> rusqlite::Result<u64>) -> rusqlite::Result<Self> {
        Ok(Self {
            rows_read: count("rows_read")?,
            clean_count: count("clean_count")?,
            flagged_count: count("flagged_count")?,
            duplicate_count: count("duplicate_count")?,
            cancelled_count: count("cancelled_count")?,
            not_in_service_count: count("not_in_service_count")?,
            superseded_count: count("superseded_count")?,
        })
    }
}

impl Tally<'_> {
    pub fn accounts(&self, cx: &Context<'_>, groups_path: &str) -> Result<Accounts> {
        let mut accounts = Accounts {
            total: Accounting::default(),
            groups: Vec::new(),
        };
        self.rows(
            cx,
            sql!("figures/statuses.sql"),
            &[total_part("answer"), part(groups_path)],
            |row| {
                let accounting = Accounting::read(|name| row.get(name))?;
                match row.get("key")? {
                    _ if row.get("is_total")? => accounts.total = accounting,
                    Some(key) => accounts.groups.push((key, accounting)),
                    None => {}
                }
                Ok(())
            },
        )?;
        Ok(accounts)
    }
}

/// "140 rows = 135 measured + 4 flagged + 1 duplicate".
impl std::fmt::Display for Accounting {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        const ALWAYS_SAID: usize = 3;
        let terms = self.by_status().into_iter().enumerate();
        let terms = terms
            .filter(|&(place, (rows, _))| place < ALWAYS_SAID || rows > 0)
            .map(|(_, (rows, name))| format!("{} {name}", number(rows)));
        let sum = Vec::from_iter(terms).join(" + ");
        write!(f, "{} = {sum}", count(self.rows_read, "row"))
    }
}
