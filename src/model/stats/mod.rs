//! Intervals and tests. docs/verdicts.md explains each, and tests/cli/calibration.rs counts how often they err.

pub mod change;
pub mod days;
pub mod drift;
pub mod mean;
pub mod peers;
pub mod percentile;
mod share;

pub use self::share::{Independent, Interval, Share, compare_shares, newcombe, wilson};

/// How often a finding may come up on pure noise.
pub const SIGNIFICANCE: f64 = 0.05;
