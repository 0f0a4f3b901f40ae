//! Settings as a user or a profile gives them, each optional.

use serde::Deserialize;

use super::parse::date::DateOrder;
use crate::error::{Result, misuse};
use crate::model::policy::{Boundary, Corrections, OddOffset, Policy, Treatment};
use crate::model::visit::StopWindow;
use crate::model::words::quoted;
use crate::model::zone::zone_named;

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    /// Minutes.
    pub threshold: Option<f64>,
    pub boundary: Option<Boundary>,
    /// Percent.
    pub target: Option<f64>,
    pub min_trips: Option<u32>,
    pub cancelled: Option<Treatment>,
    pub unmeasured: Option<Treatment>,
    /// Minutes early and late, as `1,5`.
    pub stop_window: Option<String>,
    /// Hours.
    pub max_delay: Option<f64>,
    pub odd_offset: Option<OddOffset>,
    pub timezone: Option<String>,
    pub corrections: Option<Corrections>,
    pub date_order: Option<DateOrder>,
    pub provider: Option<String>,
    pub license: Option<String>,
}

impl Settings {
    /// Overrides `policy` with whatever is set here.
    pub fn apply(&self, policy: &mut Policy) -> Result<()> {
        if let Some(minutes) = self.threshold {
            policy.threshold_s = scaled("--threshold", minutes, 0.0..=1440.0, 60.0)? as i32;
        }
        if let Some(percent) = self.target {
            policy.target_basis_points = scaled("--target", percent, 0.0..=100.0, 100.0)? as u64;
            policy.target_is_default = false;
        }
        if let Some(trips) = self.min_trips {
            policy.min_trips = scaled("--min-trips", trips.into(), 1.0..=1e9, 1.0)? as u64;
        }
        if let Some(hours) = self.max_delay {
            policy.rows.max_delay_s = scaled("--max-delay", hours, 0.01..=8760.0, 3600.0)?;
        }
        if let Some(name) = &self.timezone {
            let Some(zone) = zone_named(name) else {
                misuse!(
                    "--timezone {} is not a time zone. Give an IANA name such as Asia/Kolkata.",
                    quoted(name)
                );
            };
            policy.rows.timezone = Some(zone);
        }
        if let Some(text) = &self.stop_window {
            let Some(window) = StopWindow::parse(text) else {
                misuse!(
                    "--stop-window takes the minutes early and late that are on time, as in 1,5; not {}.",
                    quoted(text)
                );
            };
            policy.stop_window = window;
        }
        policy.cancelled = self.cancelled.unwrap_or(policy.cancelled);
        policy.unmeasured = self.unmeasured.unwrap_or(policy.unmeasured);
        policy.boundary = self.boundary.unwrap_or(policy.boundary);
        policy.corrections = self.corrections.unwrap_or(policy.corrections);
        policy.rows.odd_offset = self.odd_offset.unwrap_or(policy.rows.odd_offset);
        if i64::from(policy.late_from_s()) > policy.rows.max_delay_s {
            misuse!(
                "--threshold is above --max-delay, so no trip could be late. Raise --max-delay."
            );
        }
        Ok(())
    }
}

fn scaled(
    flag: &str,
    value: f64,
    allowed: std::ops::RangeInclusive<f64>,
    unit: f64,
) -> Result<i64> {
    if !allowed.contains(&value) {
        misuse!(
            "{flag} takes a number from {} to {}, not {value}.",
            allowed.start(),
            allowed.end()
        );
    }
    Ok((value * unit).round() as i64)
}
