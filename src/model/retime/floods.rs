//! Days so bad that no timetable should be made for them.

use std::collections::BTreeMap;

use crate::model::day::Day;
use crate::model::stats::percentile::percentile;

/// A day that is not this much worse than the usual one is no flood, however alike the others are.
const LEAST_EXCESS_S: i64 = 300;

/// Among the days of one route's trips, each given with its delay.
pub fn among(trips: impl Iterator<Item = (Day, i64)>) -> Vec<Day> {
    let mut sums = BTreeMap::<Day, (i64, i64)>::new();
    for (day, delay_s) in trips {
        let (total_s, count) = sums.entry(day).or_default();
        *total_s += delay_s;
        *count += 1;
    }
    let means = || sums.iter().map(|(&day, (sum, count))| (day, sum / count));
    let [low, middle, high] = [25, 50, 75]
        .map(|per_cent| percentile(means().map(|(_, mean)| mean), per_cent).unwrap_or(0));
    let line = (high + 3 * (high - low)).max(middle + LEAST_EXCESS_S);
    let mut floods = Vec::from_iter(means().filter(|&(_, mean)| mean > line).map(|(day, _)| day));
    // Bad days that keep coming back, such as every Friday, are part of the service.
    let ends = floods.first().zip(floods.last());
    let is_one_spell = ends.is_some_and(|(&first, &last)| last < first.plus(7));
    if !is_one_spell && 10 * floods.len() > sums.len() {
        floods.clear();
    }
    floods
}
