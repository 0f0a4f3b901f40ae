//! Each group's clean and late trips, and the others that bear on its verdict.

use foldhash::HashMap;
use rusqlite::types::FromSql;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::tally::{Tally, part};
use crate::answer::context::Context;
use crate::error::Result;
use crate::model::day::Day;
use crate::model::policy::{Strays, VerdictCounts};
use crate::model::rounding::percent;
use crate::model::stats::Share;
use crate::model::stats::days::Days;
use crate::model::words::{count, number};
use crate::store::grouping::Term;
use crate::store::row::{self, Row};
use crate::store::sql;

#[derive(Debug, Clone)]
pub struct Counts<K> {
    pub key: K,
    pub evidence: VerdictCounts,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema)]
pub struct LateDays {
    /// Service days on which the target was missed.
    pub late_days: u64,
    /// Dates with a clean trip.
    pub service_days: u64,
}

/// A bare count of late trips.
#[derive(Debug, Clone, Copy, Serialize, JsonSchema, Deserialize)]
pub struct LateShare {
    pub trip_count: u64,
    pub late_count: u64,
    pub late_pct: Option<f64>,
    pub on_time_pct: Option<f64>,
}

pub fn clean() -> Term {
    Term::new("status", "{} = 'clean'")
}

pub fn evidence(row: &Row<'_>) -> rusqlite::Result<VerdictCounts> {
    Ok(VerdictCounts {
        clean: row.get("trip_count")?,
        late: row.get("late_count")?,
        flagged_trips: row.get("flagged_trips")?,
        seen_late: row.get("seen_late")?,
        strays: Strays {
            may_be_late: row.get("strays_late")?,
            may_be_on_time: row.get("strays_on_time")?,
        },
        cancelled: row.get("cancelled")?,
        close_on_time: row.get("close_on_time")?,
        close_late: row.get("close_late")?,
    })
}

impl FromSql for Day {
    fn column_result(value: rusqlite::types::ValueRef<'_>) -> rusqlite::types::FromSqlResult<Self> {
        Self::parse(value.as_str()?).ok_or(rusqlite::types::FromSqlError::InvalidType)
    }
}

impl Tally<'_> {
    /// In order of key, without the rows that lack it. `purpose` tells an auditor what they are for.
    pub fn counts<K: FromSql>(&self, cx: &Context<'_>, purpose: &str) -> Result<Vec<Counts<K>>> {
        self.counts_by(cx, purpose, |row| row.get("key"))
    }

    /// The same, with whatever `key` reads from the columns key, key_2 and key_3.
    pub fn counts_by<K>(
        &self,
        cx: &Context<'_>,
        purpose: &str,
        key: impl Fn(&Row<'_>) -> rusqlite::Result<Option<K>>,
    ) -> Result<Vec<Counts<K>>> {
        let groups = self.rows(cx, sql!("figures/counts.sql"), &[part(purpose)], |row| {
            let Some(key) = key(row)? else {
                return Ok(None);
            };
            Ok(Some(Counts {
                key,
                evidence: evidence(row)?,
            }))
        })?;
        Ok(groups.into_iter().flatten().collect())
    }

    /// Of a daily tally.
    pub fn days_by_route(&self, cx: &Context<'_>) -> Result<HashMap<String, Days>> {
        let routes = self.rows(cx, sql!("figures/days.sql"), &[], |row| {
            let days = Days {
                count: row.get("day_count")?,
                share: Share::new(row.get("late_count")?, row.get("trip_count")?),
                late_squares: row.get("late_squares")?,
                products: row.get("products")?,
                total_squares: row.get("trip_squares")?,
            };
            Ok((row.get("key")?, days))
        })?;
        Ok(routes.into_iter().collect())
    }

    /// Of a tally by day.
    pub fn late_days(&self, cx: &Context<'_>, path: &str) -> Result<LateDays> {
        self.row(cx, sql!("figures/late_days.sql"), &[part(path)], row::read)
    }
}

impl LateShare {
    pub fn read(row: &Row<'_>) -> rusqlite::Result<Self> {
        row::read::<Self>(row)
    }

    pub fn share(self) -> Share {
        Share::new(self.late_count, self.trip_count)
    }
}

/// For a sentence, and for the cases that a test tries.
impl From<Share> for LateShare {
    fn from(Share { late, total }: Share) -> Self {
        Self {
            trip_count: total,
            late_count: late,
            late_pct: percent(late, total),
            on_time_pct: percent(total - late, total),
        }
    }
}

/// "6 of 8 trips (75%)".
impl std::fmt::Display for LateShare {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            f,
            "{} of {}",
            number(self.late_count),
            count(self.trip_count, "trip")
        )?;
        self.late_pct.map_or(Ok(()), |pct| write!(f, " ({pct}%)"))
    }
}
