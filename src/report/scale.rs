//! Chart geometry. Places are percentages of a chart's width, so that a phone narrows it without shrinking its text.

use serde::Serialize;

use crate::questions::trips::histogram::{Bin, Gap, Histogram};
use crate::questions::trips::rank::Standing;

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
pub fn round_step(span: f64, most: f64) -> i64 {
    let steps = (0..18).flat_map(|power| [1, 2, 5].map(|digit| digit * 10_i64.pow(power)));
    steps
        .into_iter()
        .find(|&step| span <= step as f64 * most)
        .unwrap_or(i64::MAX)
}

/// Round numbers that span some values, and zero.
#[derive(Serialize)]
pub struct Axis {
    low: i64,
    high: i64,
    ticks: Vec<i64>,
}

impl Axis {
    pub fn over(values: impl Iterator<Item = f64> + Clone, most_steps: f64) -> Self {
        let least = values.clone().fold(0.0, f64::min);
        let most = values.fold(least + 1.0, f64::max).max(0.0);
        Self::between(least, most, most_steps)
    }

    /// One that need not reach zero.
    pub fn between(least: f64, most: f64, most_steps: f64) -> Self {
        let step = round_step(most - least, most_steps);
        let places = (least / step as f64).floor() as i64..=(most / step as f64).ceil() as i64;
        Self {
            low: places.start().saturating_mul(step),
            high: places.end().saturating_mul(step),
            ticks: places.map(|place| place.saturating_mul(step)).collect(),
        }
    }
}

/// The axis of the ranking: from 0 to past every interval and the target's line.
#[derive(Serialize)]
pub struct ShareScale {
    top: i64,
    ticks: Vec<i64>,
    target_x: f64,
}

impl ShareScale {
    pub fn of(routes: &[Standing], target_pct: f64) -> Self {
        let allowed = 100.0 - target_pct;
        let highs = routes.iter().filter_map(|route| match route {
            Standing::Ranked(route) => route.late_pct_interval.map(|interval| interval.high),
            Standing::Unranked(route) => route.figures.late_pct,
        });
        let judged = routes
            .iter()
            .filter_map(|route| route.figures().basis.not_on_time_pct);
        let axis = Axis::over(highs.chain(judged).chain([allowed]), 5.0);
        Self {
            top: axis.high,
            target_x: along(allowed, 0.0, axis.high as f64),
            ticks: axis.ticks,
        }
    }
}

/// What histogram.html draws.
#[derive(Serialize)]
pub struct Delays {
    histogram: Option<HistogramScale>,
    gap: Option<Gap>,
}

impl Delays {
    pub fn of(delays: Option<Histogram>, threshold_min: f64) -> Self {
        let (bins, gap) = delays
            .map(|delays| (delays.histogram, delays.threshold_gap))
            .unzip();
        Self {
            histogram: bins.and_then(|bins| HistogramScale::of(bins, threshold_min)),
            gap,
        }
    }
}

#[derive(Serialize)]
struct HistogramScale {
    bins: Vec<Bin>,
    from: i64,
    to: i64,
    bar_width: f64,
    top: i64,
    count_ticks: Vec<i64>,
    minute_ticks: Vec<i64>,
    threshold_x: f64,
}

impl HistogramScale {
    /// `None` where there is no clean trip.
    fn of(bins: Vec<Bin>, threshold_min: f64) -> Option<Self> {
        let from = bins.first()?.from_min;
        let to = bins.last()?.to_min;
        let tallest = bins.iter().map(|bin| bin.trip_count).max()?;
        let count_step = round_step(tallest as f64, 3.0);
        let count_steps = tallest.div_ceil(count_step as u64) as i64;
        let minute_step = round_step((to - from) as f64, 8.0);
        let minutes = (from.div_euclid(minute_step)..=to.div_euclid(minute_step))
            .map(|place| place * minute_step);
        Some(Self {
            from,
            to,
            bar_width: along(1.0, 0.0, bins.len() as f64),
            top: count_steps * count_step,
            count_ticks: (0..=count_steps).map(|place| place * count_step).collect(),
            minute_ticks: minutes.filter(|&minute| minute >= from).collect(),
            threshold_x: along(threshold_min, from as f64, to as f64),
            bins,
        })
    }
}
