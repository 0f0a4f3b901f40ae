//! What sql/stops/quantiles.sql gives one set of samples.

use crate::store::cache::delays::Delays;

pub const COLUMNS: [&str; 6] = ["kind", "key", "max_s", "median_s", "p10_s", "p90_s"];

pub type Quantiles = (&'static str, String, i64, f64, i64, i64);

#[derive(Default)]
pub struct Samples(Delays);

impl Samples {
    #[inline]
    pub fn add(&mut self, seconds: Option<i64>) {
        // Only a flagged visit can be out by 68 years, and then its size no longer matters.
        if let Some(seconds) = seconds {
            self.0
                .add(seconds.clamp(i32::MIN.into(), i32::MAX.into()) as i32);
        }
    }

    /// `None` where there are none.
    pub fn quantiles(&self, kind: &'static str, key: &str) -> Option<Quantiles> {
        let sorted = self.0.sorted();
        let at_tenths = |tenths| Some(sorted.percentile_ds(tenths)? as f64 / 10.0);
        let median_s = at_tenths(5)?;
        let [p10_s, p90_s] = [at_tenths(1)?, at_tenths(9)?].map(|seconds| seconds.round() as i64);
        Some((kind, key.into(), sorted.max()?, median_s, p10_s, p90_s))
    }
}
