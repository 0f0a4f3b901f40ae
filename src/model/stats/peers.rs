//! Is one bus, or one owner, late more often than others who run like trips?

use statrs::distribution::{ContinuousCDF, Normal, StudentsT};
use statrs::function::factorial::ln_binomial;

use super::days::Days;
use super::share::{Share, pooled, proportion};

/// A count this unlikely is dropped from a distribution.
const NEGLIGIBLE: f64 = 1e-14;

/// From this variance on, the normal curve is as good as the exact sum, and far quicker.
const NORMAL_FROM: f64 = 400.0;

/// One member's trips within a set of like trips, such as those of one hour or one day.
#[derive(Debug, Clone, Copy)]
pub struct Part {
    pub own: Share,
    /// Its own included.
    pub all: Share,
}

impl Part {
    fn expected(self) -> f64 {
        self.own.total as f64 * proportion(self.all)
    }

    fn variance(self) -> f64 {
        let others = (self.all.total - self.own.total) as f64;
        self.expected() * (1.0 - proportion(self.all)) * others / (self.all.total - 1).max(1) as f64
    }

    /// The chance of each count of own late trips, were the late ones dealt at random.
    fn chances(self) -> Chances {
        let Self { own, all } = self;
        let fewest = (own.total + all.late).saturating_sub(all.total);
        let ways = |late| {
            ln_binomial(all.late, late) + ln_binomial(all.total - all.late, own.total - late)
        };
        let all_ways = ln_binomial(all.total, own.total);
        let each = (fewest..=own.total.min(all.late)).map(|late| (ways(late) - all_ways).exp());
        Chances::trimmed(fewest, each.collect())
    }
}

/// The chances of consecutive counts.
struct Chances {
    first: u64,
    each: Vec<f64>,
}

impl Chances {
    fn trimmed(first: u64, mut each: Vec<f64>) -> Self {
        let skipped = each
            .iter()
            .take_while(|&&chance| chance < NEGLIGIBLE)
            .count();
        each.retain(|&chance| chance >= NEGLIGIBLE);
        Self {
            first: first + skipped as u64,
            each,
        }
    }

    /// Of the sum of two counts.
    fn plus(self, other: Self) -> Self {
        let mut each = vec![0.0; self.each.len() + other.each.len()];
        for (place, chance) in other.each.iter().enumerate() {
            each[place..]
                .iter_mut()
                .zip(&self.each)
                .for_each(|(sum, own)| *sum += own * chance);
        }
        Self::trimmed(self.first + other.first, each)
    }
}

/// One member's trips, by sets of like trips.
pub struct Member(pub Vec<Part>);

impl Member {
    pub fn share(&self) -> Share {
        pooled(&self.0.iter().map(|part| part.own).collect::<Vec<_>>())
    }

    /// Its late trips, were it late as often as everyone in each set.
    pub fn expected(&self) -> f64 {
        self.0.iter().map(|part| part.expected()).sum()
    }

    /// How many of its trips have one of another member's to be set against.
    pub fn comparable_trips(&self) -> u64 {
        self.0
            .iter()
            .map(|part| part.own.total.min(part.all.total - part.own.total))
            .sum()
    }

    /// Its late trips beyond those expected, in standard deviations.
    pub fn score(&self) -> f64 {
        (self.share().late as f64 - self.expected()) / self.variance().max(1e-9).sqrt()
    }

    fn variance(&self) -> f64 {
        self.0.iter().map(|part| part.variance()).sum()
    }

    /// The same trips with late and on time swapped, to ask whether it does better than others.
    pub fn mirrored(&self) -> Self {
        let swap = |share: Share| Share::new(share.total - share.late, share.total);
        Self(
            self.0
                .iter()
                .map(|part| Part {
                    own: swap(part.own),
                    all: swap(part.all),
                })
                .collect(),
        )
    }

    /// The chance of this many late trips or more, were it like the others. `day_effect` discounts its excess.
    pub fn chance(&self, day_effect: f64) -> f64 {
        let expected = self.expected();
        let at_least =
            (expected + (self.share().late as f64 - expected) / day_effect.sqrt()).round() as u64;
        if self.variance() >= NORMAL_FROM {
            return Normal::standard()
                .sf((at_least as f64 - 0.5 - expected) / self.variance().sqrt());
        }
        let Some(sum) = self
            .0
            .iter()
            .map(|part| part.chances())
            .reduce(Chances::plus)
        else {
            return 1.0;
        };
        sum.each
            .iter()
            .skip(at_least.saturating_sub(sum.first) as usize)
            .sum::<f64>()
            .min(1.0)
    }
}

/// A day effect that was judged from so few `days` may be too small. This is by how much to raise it, for a test at
/// `level`.
pub fn few_days_factor(days: usize, level: f64) -> f64 {
    let student = StudentsT::new(0.0, 1.0, days.saturating_sub(1).max(1) as f64);
    student.map_or(1.0, |t| {
        (t.inverse_cdf(level) / Normal::standard().inverse_cdf(level)).powi(2)
    })
}

/// How much more a member's excess varies because its trips come in whole days. It is at least 1.
/// `days` has every day on which anyone ran.
pub fn day_effect(days: &[Part]) -> f64 {
    let everyone = Days::of(days.iter().map(|day| day.all));
    let own = Days::of(days.iter().map(|day| day.own)).share;
    let p = proportion(everyone.share);
    let part = own.total as f64 / everyone.share.total as f64;
    let weights = own.total as f64 * (1.0 - part);
    if weights * p * (1.0 - p) == 0.0 {
        return 1.0;
    }
    // A member that runs whole days alone takes their luck with it.
    let uneven = |day: &Part| (day.own.total as f64 - part * day.all.total as f64).powi(2);
    let from_days =
        1.0 + everyone.correlation() * (days.iter().map(uneven).sum::<f64>() / weights - 1.0);
    // And one late trip makes its next one late.
    let others = proportion(everyone.share.minus(own));
    let beyond = |share: Share, usual: f64| share.late as f64 - usual * share.total as f64;
    let swing = |day: &Part| {
        ((1.0 - part) * beyond(day.own, proportion(own))
            - part * beyond(day.all.minus(day.own), others))
        .powi(2)
    };
    let spread =
        (1.0 - part) * proportion(own) * (1.0 - proportion(own)) + part * others * (1.0 - others);
    let observed = days.iter().map(swing).sum::<f64>() / (weights * spread.max(p * (1.0 - p)));
    from_days.max(observed).max(1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The sum over `hypergeom.pmf` of both sets, in SciPy 1.17.
    #[test]
    fn the_exact_test_agrees_with_scipy() {
        let member = Member(vec![
            Part {
                own: Share::new(4, 8),
                all: Share::new(6, 20),
            },
            Part {
                own: Share::new(3, 5),
                all: Share::new(4, 15),
            },
        ]);
        assert!((member.chance(1.0) - 0.017_993_702_204).abs() < 1e-9);
    }
}
