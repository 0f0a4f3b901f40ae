//! Chart geometry. Places are percentages of a chart's width, so that a phone narrows it without shrinking its text.

use serde_json::{Value, json};

/// Where `value` falls between two ends, from 0 to 100.
pub fn along(value: f64, from: f64, to: f64) -> f64 {
    if to > from {
        (10_000.0 * (value - from) / (to - from))
            .round()
            .clamp(0.0, 10_000.0)
            / 100.0
    } else {
        0.0
    }
}

/// The smallest of 1, 2, 5, 10, 20… that crosses `span` in at most `most` steps.
fn round_step(span: f64, most: f64) -> i64 {
    let steps = (0..18).flat_map(|power| [1, 2, 5].map(|digit| digit * 10_i64.pow(power)));
    steps
        .into_iter()
        .find(|&step| span <= step as f64 * most)
        .unwrap_or(i64::MAX)
}

/// The axis of the ranking: from 0 to past every interval and the target's line.
pub fn of_shares(routes: &[Value], target_pct: &Value) -> Value {
    let allowed = 100.0 - target_pct.as_f64().unwrap_or(100.0);
    let highs = routes.iter().filter_map(|route| {
        route["late_pct_interval"]["high"]
            .as_f64()
            .or(route["late_pct"].as_f64())
    });
    let highest = highs.fold(allowed, f64::max).max(1.0);
    let step = round_step(highest, 5.0);
    let steps = (highest / step as f64).ceil() as i64;
    json!({
        "top": steps * step,
        "ticks": (0..=steps).map(|place| place * step).collect::<Vec<_>>(),
        "target_x": along(allowed, 0.0, (steps * step) as f64),
    })
}

/// Null where there is no clean trip.
pub fn of_histogram(bins: &[Value], threshold_min: &Value) -> Option<Value> {
    let (from, to) = (
        bins.first()?["from_min"].as_i64()?,
        bins.last()?["to_min"].as_i64()?,
    );
    let tallest = bins
        .iter()
        .filter_map(|bin| bin["trip_count"].as_u64())
        .max()?;
    let (count_step, minute_step) = (
        round_step(tallest as f64, 3.0),
        round_step((to - from) as f64, 8.0),
    );
    let count_steps = tallest.div_ceil(count_step as u64) as i64;
    let minutes = (from.div_euclid(minute_step)..=to.div_euclid(minute_step))
        .map(|place| place * minute_step);
    Some(json!({
        "bins": bins,
        "from": from,
        "to": to,
        "bar_width": along(1.0, 0.0, bins.len() as f64),
        "top": count_steps * count_step,
        "count_ticks": (0..=count_steps).map(|place| place * count_step).collect::<Vec<_>>(),
        "minute_ticks": minutes.filter(|&minute| minute >= from).collect::<Vec<_>>(),
        "threshold_x": along(threshold_min.as_f64()?, from as f64, to as f64),
    }))
}
