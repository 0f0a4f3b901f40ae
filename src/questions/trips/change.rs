//! Whether a difference between two periods is more than chance.

use std::collections::BTreeMap;

use crate::model::day::Day;
use crate::model::named_enum;
use crate::model::policy::Policy;
use crate::model::stats::change::{permutation_p, week_p};
use crate::model::stats::days::Days;
use crate::model::stats::{Interval, SIGNIFICANCE, Share};

named_enum! {
    Finding {
        Better = "better",
        Worse = "worse",
        Chance = "cannot_be_told_from_chance",
    }
}

/// A period's late shares. At least one day has a trip.
pub type ByDay = BTreeMap<Day, Share>;

pub struct Tested {
    pub finding: Finding,
    pub interval: Interval,
    pub day_p: f64,
    pub week_p: Option<f64>,
    /// Where the interval and the tests disagree, which of them kept it from being a finding.
    pub obstacle: Option<&'static str>,
}

pub fn test(policy: &Policy, current: &ByDay, baseline: &ByDay) -> Tested {
    let by = |group: fn(Day) -> Day| {
        [current, baseline].map(|period| {
            let mut groups = ByDay::new();
            for (&day, &share) in period.iter().filter(|(_, share)| share.total > 0) {
                let sum = groups.entry(group(day)).or_default();
                *sum = sum.plus(share);
            }
            Vec::from_iter(groups.into_values())
        })
    };
    let days = by(|day| day);
    let weeks = by(|day| day.week().from);
    let [now, before] = days.each_ref().map(|days| Days::of(days.iter().copied()));
    let interval = now.change_since(&before);
    let day_p = permutation_p(&days[0], &days[1]);
    let week_p = week_p(&weeks[0], &weeks[1]);
    let obstacle = match (interval.includes_zero(), day_p <= SIGNIFICANCE) {
        (true, false) => None,
        (true, true) => {
            Some("the days differ steadily, but there are too few trips to rule out no change")
        }
        _ if now.share.total.min(before.share.total) < policy.min_trips => {
            Some("one period has too few trips")
        }
        (false, false) => {
            Some("the trips differ, but the days vary too much, or are too few, to show it")
        }
        _ if week_p > Some(SIGNIFICANCE) => {
            Some("the days differ, but whole weeks vary by this much")
        }
        _ => None,
    };
    let finding = match () {
        () if obstacle.is_some() || interval.includes_zero() => Finding::Chance,
        () if interval.high < 0.0 => Finding::Better,
        () => Finding::Worse,
    };
    Tested {
        finding,
        interval,
        day_p,
        week_p,
        obstacle,
    }
}
