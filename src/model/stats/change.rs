//! Did the late share change between two periods, by more than days and weeks vary anyway?

use statrs::distribution::{ContinuousCDF, StudentsT};

use super::share::{Share, pooled, proportion};

/// Up to this many ways to split the days are all tried; past it, this many are drawn.
const SPLITS: u64 = 10_000;
/// Fewer weeks than this, in both periods together, cannot show how much weeks vary.
const MIN_WEEKS: usize = 6;

/// The two-sided p-value of Student's test between two sets of weeks, each weighed by its trips.
pub fn week_p(a: &[Share], b: &[Share]) -> Option<f64> {
    let weeks = a.len() + b.len();
    if weeks < MIN_WEEKS {
        return None;
    }
    let scatter = |period: &[Share]| -> f64 {
        let mean = proportion(pooled(period));
        period
            .iter()
            .map(|&week| week.total as f64 * (proportion(week) - mean).powi(2))
            .sum()
    };
    let freedom = (weeks - 2) as f64;
    let [all_a, all_b] = [a, b].map(pooled);
    let variance =
        (scatter(a) + scatter(b)) / freedom * (1.0 / all_a.total as f64 + 1.0 / all_b.total as f64);
    let t = (proportion(all_a) - proportion(all_b)).abs() / variance.max(1e-18).sqrt();
    Some(2.0 * StudentsT::new(0.0, 1.0, freedom).ok()?.sf(t))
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

/// Expected values are from SciPy 1.17.
#[cfg(test)]
mod tests {
    use super::*;

    /// `ttest_ind` of the weeks' shares.
    #[test]
    fn the_week_test_agrees_with_scipy() {
        let weeks = |late: &[u64]| {
            late.iter()
                .map(|&late| Share::new(late, 50))
                .collect::<Vec<_>>()
        };
        let p = week_p(&weeks(&[5, 9, 7]), &weeks(&[12, 8, 15, 17])).unwrap();
        assert!((p - 0.062_352_416_002).abs() < 1e-9, "{p}");
        assert_eq!(week_p(&weeks(&[5, 9]), &weeks(&[12, 8, 15])), None);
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
