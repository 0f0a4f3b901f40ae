//! The `meta` table, and the settings that it holds.

use std::collections::BTreeMap;
use std::str::FromStr;

use rusqlite::Connection;

use super::formats;
use crate::error::Result;
use crate::model::capability::{Capabilities, Capability};
use crate::model::clock::Clock;
use crate::model::day::{DateRange, Day};
use crate::model::policy::{Boundary, Corrections, OddOffset, Policy, RowPolicy, Treatment};
use crate::model::visit::{StopWindow, VisitStatus};

#[derive(Debug, Clone, Default)]
pub struct Meta(BTreeMap<String, String>);

impl Meta {
    /// The keys that are settings, as `diff` and `verify` list them.
    pub const SETTINGS: [&str; 13] = [
        "late_threshold_s",
        "boundary",
        "target_basis_points",
        "min_trips",
        "cancelled",
        "unmeasured",
        "stop_early_s",
        "stop_late_s",
        "max_delay_s",
        "odd_offset",
        "timezone",
        "corrections",
        "rules_version",
    ];

    pub fn read(connection: &Connection) -> rusqlite::Result<Self> {
        let query = "SELECT CAST(key AS TEXT), CAST(value AS TEXT) FROM meta";
        let pairs = super::rows(connection, query, [], |row| Ok((row.get(0)?, row.get(1)?)))?;
        Ok(Self(pairs.into_iter().collect()))
    }

    pub fn write(&self, connection: &Connection) -> Result<()> {
        let mut insert = connection.prepare("INSERT OR REPLACE INTO meta VALUES (?, ?)")?;
        self.0
            .iter()
            .try_for_each(|pair| insert.execute(pair).map(drop))?;
        Ok(())
    }

    pub fn set(&mut self, key: &str, value: impl ToString) {
        self.0.insert(key.to_owned(), value.to_string());
    }

    pub fn set_optional(&mut self, key: &str, value: Option<impl ToString>) {
        self.set(
            key,
            value.map(|value| value.to_string()).unwrap_or_default(),
        );
    }

    /// The value of `key`, unless it is absent or empty.
    pub fn text(&self, key: &str) -> Option<&str> {
        self.0
            .get(key)
            .map(String::as_str)
            .filter(|value| !value.is_empty())
    }

    pub fn parsed<T: FromStr>(&self, key: &str) -> Option<T> {
        self.text(key)?.parse().ok()
    }

    pub fn count(&self, key: &str) -> u64 {
        self.parsed(key).unwrap_or(0)
    }

    pub fn day(&self, key: &str) -> Option<Day> {
        self.text(key).and_then(Day::parse)
    }

    /// The first and last service date of any row.
    pub fn dates(&self) -> Option<DateRange> {
        Some(DateRange {
            from: self.day("first_service_date")?,
            to: self.day("last_service_date")?,
        })
    }

    /// The time zone database that the file was sealed with.
    pub fn tzdb_version(&self) -> &str {
        self.text("tzdb_version").unwrap_or(formats::FIRST_TZDB)
    }

    /// Of each status that any visit has.
    pub fn visit_counts(&self) -> impl Iterator<Item = (VisitStatus, u64)> {
        let counts = VisitStatus::ALL
            .iter()
            .map(|&status| (status, self.count(&format!("{status}_visit_count"))));
        counts.filter(|&(_, visits)| visits > 0)
    }

    /// The zone of the timetable.
    pub fn feed_clock(&self) -> Clock {
        self.parsed("feed_timezone").map(Clock).unwrap_or_default()
    }

    pub fn capabilities(&self) -> Capabilities {
        self.text("capabilities")
            .and_then(|json| serde_json::from_str(json).ok())
            .unwrap_or_default()
    }

    pub fn set_capability(&mut self, capability: Capability, holds: bool) {
        let mut capabilities = self.capabilities();
        capabilities.set(capability, holds);
        self.set("capabilities", serde_json::json!(capabilities));
    }

    pub fn set_policy(&mut self, policy: &Policy) {
        self.set("late_threshold_s", policy.threshold_s);
        self.set("boundary", policy.boundary);
        self.set("target_basis_points", policy.target_basis_points);
        self.set("target_is_default", policy.target_is_default);
        self.set("min_trips", policy.min_trips);
        self.set("corrections", policy.corrections);
        self.set("cancelled", policy.cancelled);
        self.set("unmeasured", policy.unmeasured);
        self.set("stop_early_s", policy.stop_window.early_s);
        self.set("stop_late_s", policy.stop_window.late_s);
        self.set("max_delay_s", policy.rows.max_delay_s);
        self.set("odd_offset", policy.rows.odd_offset);
        self.set_optional("timezone", policy.rows.timezone);
    }

    pub fn policy(&self) -> Option<Policy> {
        let setting = |key| {
            let implied = formats::implied_setting(self.count("format_version"), key);
            // A format that had no such setting must not state one, or SQL would read it.
            self.text(key).xor(implied)
        };
        Some(Policy {
            threshold_s: self
                .parsed("late_threshold_s")
                .filter(|s| (0..=86_400).contains(s))?,
            boundary: Boundary::from_name(self.text("boundary")?)?,
            target_basis_points: self.parsed("target_basis_points")?,
            target_is_default: self.parsed("target_is_default")?,
            min_trips: self.parsed("min_trips").filter(|&trips| trips > 0)?,
            corrections: Corrections::from_name(self.text("corrections")?)?,
            cancelled: Treatment::from_name(setting("cancelled")?)?,
            unmeasured: Treatment::from_name(setting("unmeasured")?)?,
            stop_window: StopWindow {
                early_s: setting("stop_early_s")?.parse().ok()?,
                late_s: setting("stop_late_s")?.parse().ok()?,
            },
            rows: RowPolicy {
                max_delay_s: self.parsed("max_delay_s")?,
                odd_offset: OddOffset::from_name(self.text("odd_offset")?)?,
                timezone: self.parsed("timezone"),
            },
        })
    }
}
