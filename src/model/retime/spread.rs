//! Where along its stops a departure's added time goes.

use crate::model::stats::percentile::percentile;

/// How much of `longer_s` has been added by each stop, in whole minutes. `losses` has, for each stop, what each trip had
/// lost there since its start. The time goes where it is lost, but a stop gets no more than nine trips in ten have
/// lost by then, or they would leave it early. The rest waits for the last stop.
pub fn over_stops(longer_s: i64, losses: &[Vec<i64>]) -> Vec<i64> {
    let (mut before_s, mut sum_s) = (0, 0);
    let mut lost_by = Vec::new();
    for stop in losses {
        let mean_s = stop.iter().sum::<i64>().checked_div(stop.len() as i64);
        sum_s += mean_s.map_or(0, |mean_s| (mean_s - before_s).max(0));
        before_s = mean_s.unwrap_or(before_s);
        lost_by.push(sum_s);
    }
    let mut added = vec![0; losses.len()];
    let mut most_s = longer_s;
    for (place, stop) in losses.iter().enumerate().skip(1).rev() {
        if place + 1 < losses.len() {
            let share_s = longer_s * lost_by[place] / sum_s.max(1) + 30;
            let safe_s = percentile(stop.iter().copied(), 10).unwrap_or(share_s);
            most_s = share_s.min(safe_s).clamp(0, most_s) / 60 * 60;
        }
        added[place] = most_s;
    }
    added
}
