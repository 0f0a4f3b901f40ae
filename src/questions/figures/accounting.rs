//! Rows by status.

use schemars::JsonSchema;
use serde::Serialize;

use super::tally::{Tally, part, total_part};
use crate::answer::context::Context;
use crate::error::Result;
use crate::model::words::{count, number};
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
        let [clean, flagged, duplicate] =
            [self.clean_count, self.flagged_count, self.duplicate_count].map(number);
        write!(
            f,
            "{} = {clean} measured + {flagged} flagged + {duplicate} duplicate",
            count(self.rows_read, "row")
        )?;
        let rarer = [
            (self.cancelled_count, "cancelled"),
            (self.not_in_service_count, "not in service"),
            (self.superseded_count, "superseded"),
        ];
        rarer
            .iter()
            .filter(|(rows, _)| *rows > 0)
            .try_for_each(|(rows, name)| write!(f, " + {} {name}", number(*rows)))
    }
}
