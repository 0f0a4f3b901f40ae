//! The spread of delays, and whether the threshold cuts through a crowd of them.

use schemars::JsonSchema;
use serde::Serialize;

use crate::answer::context::Context;
use crate::error::Result;
use crate::model::rounding::minutes;
use crate::model::words::{agree, count};
use crate::questions::figures::counts::clean;
use crate::questions::figures::measures::Measures;
use crate::questions::figures::tally::Tally;
use crate::store::grouping::{Grouping, Term};
use crate::store::sql;

const CLEARANCE_S: i64 = 60;
const MAX_BINS: i64 = 60;
#[derive(Serialize, JsonSchema)]
pub struct Histogram {
    pub histogram: Vec<Bin>,
    pub threshold_gap: Gap,
}

#[derive(Serialize, JsonSchema)]
pub struct Bin {
    pub from_min: i64,
    /// Not included.
    pub to_min: i64,
    pub trip_count: u64,
    late_count: u64,
    /// True for an end bin that also holds the trips beyond it.
    open_ended: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Gap {
    /// True where no delay is less than a minute from the threshold.
    in_gap: bool,
    largest_not_late_s: Option<i64>,
    smallest_late_s: Option<i64>,
    largest_not_late_min: Option<f64>,
    smallest_late_min: Option<f64>,
}

/// Clean trips by their delay.
pub fn by_delay() -> Grouping {
    Grouping::counted([Term::column("arrival_delay_s")]).only([clean()])
}

/// A sentence with a space before it, or nothing.
pub fn spread_in_words(all: &Measures) -> String {
    match (all.median_delay_min, all.p90_delay_min, all.max_delay_min) {
        (Some(median), Some(p90), Some(worst)) => format!(
            " Half the delays were {median} min or less, 9 in 10 were {p90} or less, and the worst {worst}."
        ),
        _ => String::new(),
    }
}

/// Gives with it a sentence for the summary.
pub fn of(cx: &Context<'_>, by_delay: &Tally<'_>) -> Result<(Histogram, String)> {
    let threshold_s = i64::from(cx.policy.threshold_s);
    let (gap, near, span) = by_delay.row(cx, sql!("trips/spread.sql"), &[], |row| {
        let below: Option<i64> = row.get("largest_not_late_s")?;
        let above: Option<i64> = row.get("smallest_late_s")?;
        let nearest_s = below
            .into_iter()
            .chain(above)
            .map(|delay_s| (delay_s - threshold_s).abs())
            .min();
        let gap = Gap {
            in_gap: nearest_s >= Some(CLEARANCE_S),
            largest_not_late_s: below,
            smallest_late_s: above,
            largest_not_late_min: below.map(minutes),
            smallest_late_min: above.map(minutes),
        };
        let span = row.get::<_, Option<i64>>("low_s")?.zip(row.get("high_s")?);
        Ok((gap, row.get("near_count")?, span))
    })?;
    let sentence = match (gap.largest_not_late_min, gap.smallest_late_min) {
        (None, None) => String::new(),
        (Some(below), Some(above)) if gap.in_gap => {
            format!(
                " No trip was within a minute of the line: no delay falls between {below} and {above} min."
            )
        }
        _ if gap.in_gap => {
            " No trip was within a minute of the line between late and on time.".into()
        }
        _ => format!(
            " {} {} within two minutes of the line between late and on time.",
            count(near, "trip"),
            agree(near, "was", "were")
        ),
    };
    let histogram = match span {
        Some((low_s, high_s)) => bins(
            cx,
            by_delay,
            low_s.min(threshold_s),
            threshold_s.max(high_s),
        )?,
        None => Vec::new(),
    };
    Ok((
        Histogram {
            histogram,
            threshold_gap: gap,
        },
        sentence,
    ))
}

fn bins(cx: &Context<'_>, by_delay: &Tally<'_>, low_s: i64, high_s: i64) -> Result<Vec<Bin>> {
    let [low, high] = [low_s, high_s].map(|delay_s| delay_s.div_euclid(60));
    let fits = |width: &i64| high.div_euclid(*width) - low.div_euclid(*width) < MAX_BINS;
    let width = [1, 2, 5, 10, 15, 30, 60]
        .into_iter()
        .find(fits)
        .unwrap_or((high - low) / (MAX_BINS - 2) + 1);
    let first = low.div_euclid(width);
    let empty = |place: i64| Bin {
        from_min: place * width,
        to_min: (place + 1) * width,
        trip_count: 0,
        late_count: 0,
        open_ended: false,
    };
    let mut bins: Vec<Bin> = (first..=high.div_euclid(width)).map(empty).collect();
    let parameters = [
        (":first_s", (first * width * 60).into()),
        (":bin_s", (width * 60).into()),
        (":bins", (bins.len() as i64).into()),
    ];
    by_delay.rows(cx, sql!("trips/histogram.sql"), &parameters, |row| {
        let from_min: i64 = row.get("key")?;
        if let Some(bin) = bins.iter_mut().find(|bin| bin.from_min == from_min) {
            bin.trip_count = row.get("trip_count")?;
            bin.late_count = row.get("late_count")?;
            bin.open_ended = row.get("open_ended")?;
        }
        Ok(())
    })?;
    Ok(bins)
}
