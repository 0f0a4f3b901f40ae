//! Which of many routes have moved away from their own recent weeks?

use statrs::distribution::{ContinuousCDF, Normal};

use super::days::Days;
use super::{Independent, SIGNIFICANCE, Share};

/// Each has a trip.
#[derive(Debug, Clone, Copy)]
pub struct History {
    pub now: Days,
    pub before: Days,
}

/// A search among routes for those that changed.
pub struct Search {
    /// How alike one day's trips are over all the routes. A route's own few days may have missed its bad ones.
    correlation: f64,
    level: f64,
}

impl Search {
    /// `looks` is how many periods of these routes one answer searches.
    pub fn among(routes: &[History], looks: usize) -> Self {
        let shown: Vec<f64> = routes
            .iter()
            .filter_map(|route| route.before.observed_correlation())
            .collect();
        Self {
            correlation: shown.iter().sum::<f64>() / shown.len().max(1) as f64,
            // Each route may be found worse or better, and all of that shares the one time in twenty.
            level: SIGNIFICANCE / (2 * looks * routes.len().max(1)) as f64,
        }
    }

    /// Whether chance cannot explain `share` against the route's past. It stands for the period's own share, with
    /// doubtful trips added in whichever way goes against the finding.
    pub fn has_moved(&self, route: &History, share: Share) -> bool {
        let correlation = self
            .correlation
            .max(route.before.correlation())
            .max(route.now.correlation());
        let now = Independent::of(share, route.now.worth_at(correlation));
        let before = Independent::of(route.before.share, route.before.worth_at(correlation));
        Normal::standard().sf(deviance(now, before).sqrt()) <= self.level
    }
}

/// The likelihood-ratio statistic for two shares being one. Unlike Pearson's, it holds far out in the tail.
fn deviance(a: Independent, b: Independent) -> f64 {
    let pooled = (a.late + b.late) / (a.total + b.total);
    let term = |seen: f64, expected: f64| {
        if seen > 0.0 {
            2.0 * seen * (seen / expected).ln()
        } else {
            0.0
        }
    };
    let side = |own: Independent| {
        term(own.late, own.total * pooled) + term(own.total - own.late, own.total * (1.0 - pooled))
    };
    (side(a) + side(b)).max(0.0)
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    const ROUTES: usize = 200;
    const REVIEWS: usize = 200;

    /// Days of ten trips, late with a chance around `usual`, such that two of one day have this `correlation`.
    fn day(random: &mut Rng, usual: f64, correlation: f64) -> Share {
        // Pólya's urn draws exactly that.
        let weight = 1.0 / correlation - 1.0;
        let late = (0..10).fold(0, |late, drawn| {
            late + u64::from(
                random.f64() * (weight + f64::from(drawn)) < weight * usual + late as f64,
            )
        });
        Share::new(late, 10)
    }

    /// Three days in ten are bad.
    fn stormy_day(random: &mut Rng) -> Share {
        let chance = if random.f64() < 0.3 { 0.7 } else { 0.08 };
        day(random, chance, 1e-9)
    }

    /// The percentages of reviews that name the first route as worse, and any other as worse or better.
    fn rates(
        name: &str,
        weeks_before: usize,
        draw: impl Fn(&mut Rng, usize, bool) -> Share,
    ) -> [f64; 2] {
        let mut random = Rng::with_seed(14);
        let mut hits = [0, 0];
        for _ in 0..REVIEWS {
            let mut history = |route| {
                let mut days =
                    |count, is_now| Days::of((0..count).map(|_| draw(&mut random, route, is_now)));
                History {
                    now: days(5, true),
                    before: days(5 * weeks_before, false),
                }
            };
            let routes: Vec<History> = (0..ROUTES).map(&mut history).collect();
            let search = Search::among(&routes, 1);
            let has_moved = |route: &History| search.has_moved(route, route.now.share);
            hits[0] += usize::from(has_moved(&routes[0]));
            hits[1] += usize::from(routes[1..].iter().any(has_moved));
        }
        println!(
            "rate: {name}: the first route in {} of {REVIEWS} reviews, any other in {}",
            hits[0], hits[1]
        );
        hits.map(|hits| 100.0 * hits as f64 / REVIEWS as f64)
    }

    #[test]
    fn a_collapse_is_found_among_200_routes_and_the_unchanged_ones_are_seldom_named() {
        let usual = |route: usize, is_now: bool| {
            if route == 0 && is_now {
                0.65
            } else {
                0.12 + route as f64 / 1000.0
            }
        };
        let [found, false_alarms] = rates("eight weeks before", 8, |random, route, is_now| {
            day(random, usual(route, is_now), 0.1)
        });
        assert!(
            found >= 85.0 && false_alarms <= 5.0,
            "{found} {false_alarms}"
        );
        let [found, false_alarms] = rates("one week before", 1, |random, route, is_now| {
            day(random, usual(route, is_now), 0.1)
        });
        assert!(
            found >= 30.0 && false_alarms <= 5.0,
            "{found} {false_alarms}"
        );
    }

    #[test]
    fn bad_days_that_come_at_random_are_no_change() {
        for weeks in [1, 8] {
            let [_, false_alarms] = rates(
                &format!("three bad days in ten, {weeks} before"),
                weeks,
                |random, _, _| stormy_day(random),
            );
            assert!(false_alarms <= 5.0, "{false_alarms}");
        }
    }
}
