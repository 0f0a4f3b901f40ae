//! The parts of the report that she manages by: what needs attention, the trend, and the owners and depots.

use serde::Serialize;

use super::filters::day_and_month;
use super::scale::{along, round_step};
use crate::answer::envelope::ask;
use crate::answer::page::Page;
use crate::answer::refusal::{Outcome, or_refusal};
use crate::model::day::DateRange;
use crate::model::kept::{DEPOT, OPERATOR, standard_name};
use crate::questions::scope::selection::Selection;
use crate::questions::trips::break_down::{BreakDown, Breakdown, Group};
use crate::questions::trips::review::{Review, ReviewPeriod};
use crate::store::dataset::Dataset;

/// The trend of a shorter period reaches back this far.
const TREND_WEEKS: i32 = 13;
const LEAST_WEEKS: usize = 3;
/// The most that have room for a figure and a date each, on a phone.
const LABELS: usize = 7;
const MEMBERS_LISTED: usize = 25;

#[derive(Serialize)]
pub struct Attention {
    /// It is about the last week only, as the whole period has nothing before it.
    last_week: Option<DateRange>,
    #[serde(flatten)]
    review: Review,
}

impl Attention {
    pub fn of(data: &Dataset, selection: &Selection, dates: DateRange) -> Outcome<Option<Self>> {
        let review = |dates: DateRange| {
            let selection = Selection {
                date_range: Some(dates.as_argument()),
                ..selection.clone()
            };
            or_refusal(ask(
                &ReviewPeriod {
                    selection,
                    baseline: None,
                },
                data,
                Page::WHOLE,
            ))
            .map(|found| found.ok().map(|answer| answer.body))
        };
        let has_past = data
            .sealed
            .meta
            .dates()
            .is_some_and(|held| held.from < dates.from);
        let last_week = dates.last_week().filter(|_| !has_past);
        Ok(review(last_week.unwrap_or(dates))?.map(|review| Self { last_week, review }))
    }
}

#[derive(Serialize)]
pub struct Trend {
    weeks: Vec<Week>,
    bar_width: f64,
    top: i64,
    ticks: Vec<i64>,
}

#[derive(Serialize)]
struct Week {
    x: f64,
    middle: f64,
    monday: String,
    is_labelled: bool,
    is_in_period: bool,
    late_count: u64,
    trip_count: u64,
    late_pct: f64,
}

impl Trend {
    /// `None` of too few weeks.
    pub fn of(data: &Dataset, selection: &Selection, dates: DateRange) -> Outcome<Option<Self>> {
        let shown = DateRange {
            from: dates
                .from
                .week()
                .from
                .min(dates.to.week().from.plus(-7 * (TREND_WEEKS - 1))),
            to: dates.to,
        };
        let selection = Selection {
            date_range: Some(shown.as_argument()),
            ..selection.clone()
        };
        let mut groups = ask(&BreakDown::by("week", &selection), data, Page::WHOLE)?
            .body
            .groups;
        groups.retain(|group| group.key.is_some() && group.figures.trip_count > 0);
        let x = |place: f64| along(place, 0.0, groups.len() as f64);
        let week = |(place, group): (usize, &Group)| {
            let days = DateRange::parse(group.key.as_ref()?, None)?;
            Some(Week {
                x: x(place as f64 + 0.1),
                middle: x(place as f64 + 0.5),
                monday: day_and_month(days.from),
                is_labelled: (groups.len() - 1 - place)
                    .is_multiple_of(groups.len().div_ceil(LABELS)),
                is_in_period: days.overlap(dates).is_some(),
                late_count: group.figures.late_count,
                trip_count: group.figures.trip_count,
                late_pct: group.figures.late_pct?,
            })
        };
        let weeks: Vec<Week> = groups.iter().enumerate().filter_map(week).collect();
        let highest = weeks
            .iter()
            .map(|week| week.late_pct)
            .fold(100.0 - data.policy.target_pct(), f64::max)
            .max(1.0);
        let step = round_step(highest, 3.0);
        let steps = (highest / step as f64).ceil() as i64;
        Ok((weeks.len() >= LEAST_WEEKS).then(|| Self {
            weeks,
            bar_width: x(0.8),
            top: steps * step,
            ticks: (0..=steps).map(|place| place * step).collect(),
        }))
    }
}

/// By owner, and then by depot, where those are kept.
pub fn leagues(data: &Dataset, selection: &Selection) -> Outcome<Vec<Breakdown>> {
    let kept = [OPERATOR, DEPOT].into_iter().filter_map(|name| {
        data.kept
            .iter()
            .find(|column| standard_name(&column.name) == Some(name))
    });
    let league = |name: &str| {
        ask(
            &BreakDown {
                worst_first: true,
                ..BreakDown::by(name, selection)
            },
            data,
            Page::first(MEMBERS_LISTED),
        )
    };
    kept.map(|column| Ok(league(&column.name)?.body)).collect()
}
