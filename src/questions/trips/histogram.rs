//! The spread of delays, and whether the threshold cuts through a crowd of them.

use schemars::JsonSchema;
use serde::Serialize;

use crate::answer::ask::Ask;
use crate::model::delays::Sorted;
use crate::model::policy::NEAR_MISS_S;
use crate::model::rounding::minutes;
use crate::model::words::count;
use crate::store::sql;

const CLEARANCE_S: i64 = 60;
const MAX_BINS: i64 = 60;
/// The bins span this middle share of trips, in thousandths, so that one wild trip does not flatten the rest.
const SPANNED: (u64, u64) = (1, 995);

#[derive(Serialize, JsonSchema)]
pub struct Histogram {
    histogram: Vec<Bin>,
    threshold_gap: Gap,
}

#[derive(Serialize, JsonSchema)]
struct Bin {
    from_min: i64,
    /// Not included.
    to_min: i64,
    trip_count: u64,
    late_count: u64,
    /// True for an end bin that also holds the trips beyond it.
    open_ended: bool,
}

#[derive(Serialize, JsonSchema)]
struct Gap {
    /// True where no delay is less than a minute from the threshold.
    in_gap: bool,
    largest_not_late_s: Option<i64>,
    smallest_late_s: Option<i64>,
    largest_not_late_min: Option<f64>,
    smallest_late_min: Option<f64>,
}

/// Adds its sentence to the summary.
pub fn of(ask: &mut Ask<'_>, delays: &Sorted) -> Histogram {
    let (late_from_s, total) = (i64::from(ask.policy.late_from_s()), delays.len());
    let on_time = delays.count_below(late_from_s);
    let (below, above) = (
        on_time.checked_sub(1).and_then(|place| delays.at(place)),
        delays.at(on_time),
    );
    let threshold_s = i64::from(ask.policy.threshold_s);
    let in_gap = total > 0
        && below
            .into_iter()
            .chain(above)
            .all(|delay_s| (delay_s - threshold_s).abs() >= CLEARANCE_S);
    let near = delays.count_below(threshold_s + i64::from(NEAR_MISS_S))
        - delays.count_below(threshold_s - i64::from(NEAR_MISS_S));
    ask.summary += &match (below.map(minutes), above.map(minutes)) {
        (None, None) => String::new(),
        (Some(below), Some(above)) if in_gap => {
            format!(" The threshold sits in a gap: no delay falls between {below} and {above} min.")
        }
        _ if in_gap => " The threshold sits in a gap: no delay is within a minute of it.".into(),
        _ => format!(
            " The threshold is not in a gap: {} within two minutes of it.",
            count(near, "trip")
        ),
    };
    Histogram {
        histogram: bins(ask, delays, on_time),
        threshold_gap: Gap {
            in_gap,
            largest_not_late_s: below,
            smallest_late_s: above,
            largest_not_late_min: below.map(minutes),
            smallest_late_min: above.map(minutes),
        },
    }
}

fn bins(ask: &mut Ask<'_>, delays: &Sorted, on_time: u64) -> Vec<Bin> {
    let total = delays.len();
    let (Some(low), Some(high)) = (
        delays.at(total * SPANNED.0 / 1000),
        delays.at(total * SPANNED.1 / 1000),
    ) else {
        return Vec::new();
    };
    let threshold_s = i64::from(ask.policy.threshold_s);
    let (low, high) = (
        low.min(threshold_s).div_euclid(60),
        high.max(threshold_s).div_euclid(60),
    );
    let fits = |width: &i64| high.div_euclid(*width) - low.div_euclid(*width) < MAX_BINS;
    let width = [1, 2, 5, 10, 15, 30, 60]
        .into_iter()
        .find(fits)
        .unwrap_or((high - low) / (MAX_BINS - 2) + 1);
    let (first, last) = (low.div_euclid(width), high.div_euclid(width));
    ask.script
        .set(":first_s", first * width * 60)
        .set(":bin_s", width * 60)
        .set(":bins", last - first + 1);
    ask.script.run(sql!("audit/histogram.sql"));

    let bin = |place: i64| {
        let (inner_start, inner_end) = (
            delays.count_below(place * width * 60),
            delays.count_below((place + 1) * width * 60),
        );
        let (start, end) = (
            if place == first { 0 } else { inner_start },
            if place == last { total } else { inner_end },
        );
        Bin {
            from_min: place * width,
            to_min: (place + 1) * width,
            trip_count: end - start,
            late_count: end - on_time.clamp(start, end),
            open_ended: (start, end) != (inner_start, inner_end),
        }
    };
    (first..=last).map(bin).collect()
}
