//! Intervals and tests. Their shares must each have a trip.

use std::cmp::Ordering;

/// The normal quantile for a two-sided 95% interval.
const Z: f64 = 1.959_963_984_540_054;
/// Up to this many ways to split the days are all tried; past it, this many are drawn.
const SPLITS: u64 = 10_000;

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

fn proportion(Share { late, total }: Share) -> f64 {
    late as f64 / total as f64
}

/// The score interval around a proportion moved `correction` trips outwards on each side.
fn score_interval(Share { late, total }: Share, correction: f64) -> Interval {
    let n = total as f64;
    let bound = |late: f64, side: f64| {
        let late = late.clamp(0.0, n);
        let spread = Z * (late * (n - late) / n + Z * Z / 4.0).sqrt();
        ((late + Z * Z / 2.0 + side * spread) / (n + Z * Z)).clamp(0.0, 1.0)
    };
    Interval {
        low: bound(late as f64 - correction, -1.0),
        high: bound(late as f64 + correction, 1.0),
    }
}

/// Wilson's 95% interval for a share.
pub fn wilson(share: Share) -> Interval {
    score_interval(share, 0.0)
}

/// Newcombe's 95% interval, with continuity correction, for share `a` minus share `b`.
pub fn newcombe(a: Share, b: Share) -> Interval {
    let (p, q) = (proportion(a), proportion(b));
    let (a, b) = (score_interval(a, 0.5), score_interval(b, 0.5));
    Interval {
        low: p - q - (p - a.low).hypot(b.high - q),
        high: p - q + (a.high - p).hypot(q - b.low),
    }
}

/// The two-sided p-value for the difference in late share between two sets of days, found by
/// dealing whole days to the two sets at random. The same days always give the same value.
pub fn permutation_p(a: &[Share], b: &[Share]) -> f64 {
    let mut days = [a, b].concat();
    days.sort_unstable();
    let all = pooled(&days);
    let gap = |part: Share| (proportion(part) - proportion(all.minus(part))).abs();
    // The slack lets splits that tie with the observed one count despite float error.
    let observed = gap(pooled(a)) - 1e-12;
    let size = a.len().min(b.len());

    if let Some(ways) = ways_to_choose(days.len() as u64, size as u64) {
        return count_splits(&days, size, Share::default(), &|part| gap(part) >= observed) as f64
            / ways as f64;
    }
    let mut random = fastrand::Rng::with_seed(0);
    let mut as_far = 0;
    for _ in 0..SPLITS {
        for place in 0..size {
            let other = random.u32(place as u32..days.len() as u32);
            days.swap(place, other as usize);
        }
        as_far += u64::from(gap(pooled(&days[..size])) >= observed);
    }
    (as_far + 1) as f64 / (SPLITS + 1) as f64
}

/// `n` choose `k` for `k <= n / 2`, unless that is over [`SPLITS`].
fn ways_to_choose(n: u64, k: u64) -> Option<u64> {
    (0..k).try_fold(1, |ways, taken| {
        Some(ways * (n - taken) / (taken + 1)).filter(|&ways| ways <= SPLITS)
    })
}

fn count_splits(
    days: &[Share],
    size: usize,
    chosen: Share,
    counts: &impl Fn(Share) -> bool,
) -> u64 {
    if size == 0 {
        return counts(chosen).into();
    }
    let with = |place: usize| chosen.plus(days[place]);
    (0..days.len())
        .map(|place| count_splits(&days[place + 1..], size - 1, with(place), counts))
        .sum()
}

/// Expected values are from statsmodels 0.15 and SciPy 1.17.
#[cfg(test)]
mod tests {
    use super::*;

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
        assert_near(
            wilson(Share::new(6, 8)),
            0.409_275_430_310,
            0.928_520_787_248,
        );
        assert_near(
            wilson(Share::new(2, 5)),
            0.117_620_774_233,
            0.769_275_718_724,
        );
        assert_near(wilson(Share::new(0, 30)), 0.0, 0.113_513_393_174);
        assert_near(wilson(Share::new(1, 1)), 0.206_549_314_377, 1.0);
        assert_near(
            wilson(Share::new(81, 263)),
            0.255_288_519_878,
            0.366_209_576_983,
        );
    }

    /// Two of `binomtest(late, total).proportion_ci(method="wilsoncc")`, squared and added.
    #[test]
    fn newcombe_agrees_with_scipy() {
        assert_near(
            newcombe(Share::new(6, 8), Share::new(2, 5)),
            -0.233_065_085_244,
            0.736_540_313_847,
        );
        assert_near(
            newcombe(Share::new(2, 8), Share::new(6, 8)),
            -0.790_558_783_577,
            0.057_546_399_080,
        );
        assert_near(
            newcombe(Share::new(56, 70), Share::new(48, 80)),
            0.042_767_872_003,
            0.342_186_278_438,
        );
        assert_near(
            newcombe(Share::new(10, 10), Share::new(0, 20)),
            0.601_393_128_100,
            1.0,
        );
        assert_near(
            newcombe(Share::new(0, 10), Share::new(0, 20)),
            -0.200_453_345_013,
            0.344_537_218_307,
        );
    }

    /// `permutation_test` of the absolute difference: exact for the first, 100,000 draws for the second.
    #[test]
    fn the_day_test_agrees_with_scipy() {
        let (a, b) = (
            [
                Share::new(1, 10),
                Share::new(0, 12),
                Share::new(2, 9),
                Share::new(1, 10),
                Share::new(3, 11),
            ],
            [
                Share::new(4, 10),
                Share::new(6, 12),
                Share::new(2, 10),
                Share::new(5, 9),
                Share::new(7, 10),
                Share::new(3, 10),
            ],
        );
        assert!((permutation_p(&a, &b) - 0.017_316_017_316).abs() < 1e-9);
        assert_eq!(permutation_p(&a, &b), permutation_p(&b, &a));
        let days = |step: u64, cycle: u64| {
            (0..15)
                .map(|day| Share::new(day * step % cycle, 10))
                .collect::<Vec<_>>()
        };
        assert!((permutation_p(&days(7, 5), &days(3, 7)) - 0.2816).abs() < 0.015);
    }
}
