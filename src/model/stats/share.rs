//! A share of late trips, and its intervals. Each must have a trip.

use std::cmp::Ordering;

/// The normal quantile for a two-sided 95% interval.
pub(super) const Z: f64 = 1.959_963_984_540_054;
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Share {
    pub late: u64,
    pub total: u64,
}

impl Share {
    pub const fn new(late: u64, total: u64) -> Self {
        Self { late, total }
    }

    pub fn plus(self, other: Self) -> Self {
        Self::new(self.late + other.late, self.total + other.total)
    }

    pub fn minus(self, part: Self) -> Self {
        Self::new(self.late - part.late, self.total - part.total)
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Interval {
    pub low: f64,
    pub high: f64,
}

impl Interval {
    pub fn includes_zero(self) -> bool {
        self.low <= 0.0 && 0.0 <= self.high
    }
}

pub fn pooled(shares: &[Share]) -> Share {
    shares.iter().copied().fold(Share::default(), Share::plus)
}

/// On exact values: two shares that round alike need not tie.
pub fn compare_shares(a: Share, b: Share) -> Ordering {
    (a.late * b.total).cmp(&(b.late * a.total))
}

pub(super) fn proportion(Share { late, total }: Share) -> f64 {
    late as f64 / total as f64
}

/// A share as so many trips that have nothing to do with each other.
#[derive(Debug, Clone, Copy)]
pub struct Independent {
    pub late: f64,
    pub total: f64,
}

impl Independent {
    /// Where it takes `worth` of its trips to tell as much as one.
    pub fn of(share: Share, worth: f64) -> Self {
        Self {
            late: share.late as f64 / worth,
            total: share.total as f64 / worth,
        }
    }
}

/// The score interval around a proportion moved `correction` trips outwards on each side.
fn score_interval(Independent { late, total: n }: Independent, correction: f64) -> Interval {
    let bound = |late: f64, side: f64| {
        let late = late.clamp(0.0, n);
        let spread = Z * (late * (n - late) / n + Z * Z / 4.0).sqrt();
        ((late + Z * Z / 2.0 + side * spread) / (n + Z * Z)).clamp(0.0, 1.0)
    };
    Interval {
        low: bound(late - correction, -1.0),
        high: bound(late + correction, 1.0),
    }
}

/// Wilson's 95% interval for a share.
pub fn wilson(share: Independent) -> Interval {
    score_interval(share, 0.0)
}

/// Newcombe's 95% interval, with continuity correction, for share `a` minus share `b`.
pub fn newcombe(a: Independent, b: Independent) -> Interval {
    let p = a.late / a.total;
    let q = b.late / b.total;
    let a = score_interval(a, 0.5);
    let b = score_interval(b, 0.5);
    Interval {
        low: p - q - (p - a.low).hypot(b.high - q),
        high: p - q + (a.high - p).hypot(q - b.low),
    }
}

/// Expected values are from statsmodels 0.15 and SciPy 1.17.
#[cfg(test)]
mod tests {
    use super::*;

    fn share(late: u64, total: u64) -> Independent {
        Independent::of(Share::new(late, total), 1.0)
    }

    #[track_caller]
    fn assert_near(interval: Interval, low: f64, high: f64) {
        assert!(
            (interval.low - low).abs() < 1e-9 && (interval.high - high).abs() < 1e-9,
            "{interval:?}"
        );
    }

    /// `proportion_confint(late, total, method="wilson")`.
    #[test]
    fn wilson_agrees_with_statsmodels() {
        assert_near(wilson(share(6, 8)), 0.409_275_430_310, 0.928_520_787_248);
        assert_near(wilson(share(2, 5)), 0.117_620_774_233, 0.769_275_718_724);
        assert_near(wilson(share(0, 30)), 0.0, 0.113_513_393_174);
        assert_near(wilson(share(1, 1)), 0.206_549_314_377, 1.0);
        assert_near(wilson(share(81, 263)), 0.255_288_519_878, 0.366_209_576_983);
    }

    /// Two of `binomtest(late, total).proportion_ci(method="wilsoncc")`, squared and added.
    #[test]
    fn newcombe_agrees_with_scipy() {
        assert_near(
            newcombe(share(6, 8), share(2, 5)),
            -0.233_065_085_244,
            0.736_540_313_847,
        );
        assert_near(
            newcombe(share(2, 8), share(6, 8)),
            -0.790_558_783_577,
            0.057_546_399_080,
        );
        assert_near(
            newcombe(share(56, 70), share(48, 80)),
            0.042_767_872_003,
            0.342_186_278_438,
        );
        assert_near(
            newcombe(share(10, 10), share(0, 20)),
            0.601_393_128_100,
            1.0,
        );
        assert_near(
            newcombe(share(0, 10), share(0, 20)),
            -0.200_453_345_013,
            0.344_537_218_307,
        );
    }
}
