//! Is something above zero day after day?

use statrs::distribution::{ContinuousCDF, StudentsT};
use statrs::statistics::Statistics;

/// Fewer cannot show how much days vary.
pub const LEAST_DAYS: usize = 3;

/// Student's one-sided test: the chance of a mean this far above zero, were the true one zero.
pub fn chance_above_zero(days: &[f64]) -> Option<f64> {
    let freedom = days
        .len()
        .checked_sub(1)
        .filter(|_| days.len() >= LEAST_DAYS)?;
    let error = (days.variance() / days.len() as f64).sqrt().max(1e-9);
    Some(
        StudentsT::new(0.0, 1.0, freedom as f64)
            .ok()?
            .sf(days.mean() / error),
    )
}
