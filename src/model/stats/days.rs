//! Trips on one day share their weather and traffic, so they tell less than as many trips on different days.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use statrs::distribution::{ContinuousCDF, StudentsT};
use statrs::function::beta::checked_beta_reg;

use super::share::{Independent, Interval, Share, Z, newcombe, proportion, wilson};

/// How alike a route's trips on one day are taken to be, until its own days show it. Real rail data has this.
const USUAL_CORRELATION: f64 = 0.1;
/// That assumption weighs as much as this many days.
const ASSUMPTION_DAYS: f64 = 10.0;
/// With fewer days than give this, the assumption does the work and their own spread hardly any.
const LEAST_FREEDOM: u64 = 4;

/// What stands for [`Z`] with so many degrees of freedom. It takes a search, and routes share their numbers of days.
fn student_95(freedom: u64) -> f64 {
    static KNOWN: Mutex<BTreeMap<u64, f64>> = Mutex::new(BTreeMap::new());
    let search = || StudentsT::new(0.0, 1.0, freedom as f64).map_or(Z, |t| t.inverse_cdf(0.975));
    let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    *known.entry(freedom).or_insert_with(search)
}

/// Sums over the days that have a trip.
#[derive(Debug, Clone, Copy, Default)]
pub struct Days {
    pub count: u64,
    pub share: Share,
    pub late_squares: u64,
    /// Of each day's late trips and all its trips.
    pub products: u64,
    pub total_squares: u64,
}

impl Days {
    pub fn of(days: impl IntoIterator<Item = Share>) -> Self {
        let mut sums = Self::default();
        days.into_iter().for_each(|day| sums.add(day));
        sums
    }

    pub fn add(&mut self, day: Share) {
        self.count += u64::from(day.total > 0);
        self.share = self.share.plus(day);
        self.late_squares += day.late * day.late;
        self.products += day.late * day.total;
        self.total_squares += day.total * day.total;
    }

    /// The size of the day that the average trip ran on.
    fn day_size(&self) -> f64 {
        self.total_squares as f64 / self.share.total as f64
    }

    /// How much more the days vary than independent trips would make them. It is at least 1.
    fn observed_effect(&self) -> f64 {
        let p = proportion(self.share);
        let independent = self.share.total as f64 * p * (1.0 - p);
        if self.count < 2 || independent == 0.0 {
            return 1.0;
        }
        let squares = self.late_squares as f64 - 2.0 * p * self.products as f64
            + p * p * self.total_squares as f64;
        (squares * self.count as f64 / (self.count - 1) as f64 / independent).max(1.0)
    }

    /// The same, or what the usual correlation gives, if that is more.
    fn assumed_effect(&self) -> f64 {
        let weight = ASSUMPTION_DAYS / (ASSUMPTION_DAYS + (self.count - 1) as f64);
        self.observed_effect()
            .max(1.0 + (self.day_size() - 1.0) * USUAL_CORRELATION * weight)
    }

    /// How alike the trips of one day are, from 0 to 1.
    pub(super) fn correlation(&self) -> f64 {
        match self.day_size() - 1.0 {
            others if others > 0.0 => ((self.assumed_effect() - 1.0) / others).min(1.0),
            _ => 0.0,
        }
    }

    /// The same as its own days show it, with no assumption.
    pub(super) fn observed_correlation(&self) -> Option<f64> {
        let others = self.day_size() - 1.0;
        (self.count > 1 && others > 0.0).then(|| ((self.observed_effect() - 1.0) / others).min(1.0))
    }

    /// How many trips tell as much as one, where those of a day have this `correlation`.
    pub(super) fn worth_at(&self, correlation: f64) -> f64 {
        1.0 + (self.day_size() - 1.0) * correlation
    }

    /// An effect that was judged from few days may be too small. No day is worth less than one trip, though.
    fn allowing_for_few_days(&self, effect: f64, freedom: u64) -> f64 {
        let t = student_95(freedom.max(LEAST_FREEDOM));
        (effect * (t / Z).powi(2)).min(self.day_size())
    }

    /// How many of a route's trips it takes to tell as much as one independent trip. It must have a trip.
    pub fn worth(&self) -> f64 {
        self.allowing_for_few_days(self.assumed_effect(), self.count - 1)
    }

    pub fn independent(&self) -> Independent {
        Independent::of(self.share, self.worth())
    }

    /// The 95% interval for a route's share; `None` of no trips.
    pub fn interval(&self) -> Option<Interval> {
        (self.count > 0).then(|| wilson(self.independent()))
    }

    /// The chance of this many late trips or more, were the true share `allowed`.
    pub fn chance_at(&self, allowed: f64) -> f64 {
        if self.share.late == 0 {
            return 1.0;
        }
        let Independent { late, total } = self.independent();
        checked_beta_reg(late, total - late + 1.0, allowed).unwrap_or(1.0)
    }

    /// The 95% interval for this period's share minus `other`'s. It may be a whole network's, whose days are
    /// less alike than a route's, so the usual correlation is assumed only of a single day.
    pub fn change_since(&self, other: &Self) -> Interval {
        let side = |days: &Self| {
            let effect = if days.count > 1 {
                days.observed_effect()
            } else {
                days.assumed_effect()
            };
            Independent::of(
                days.share,
                days.allowing_for_few_days(effect, self.count + other.count - 2),
            )
        };
        newcombe(side(self), side(other))
    }
}
