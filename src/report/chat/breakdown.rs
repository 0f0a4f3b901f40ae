//! A breakdown as a histogram, columns over time, a grid of two keys, or else a bar for each group.

use serde::Serialize;

use super::card::{Asked, Drawn, MAX_ROWS};
use crate::answer::refusal::Outcome;
use crate::model::id::natural_order;
use crate::model::policy::Verdict;
use crate::questions::scope::dimension::{DAY, DIMENSIONS, MONTH, WEEK};
use crate::questions::trips::break_down::{BreakDown, Breakdown, Group};
use crate::report::columns::{Columns, Period};
use crate::report::heatmap::{SHADES_FROM_PCT, heading, shade};
use crate::report::scale::{Axis, Delays};

/// Up to this many periods read better as rows, which have room for their counts.
const MAX_PERIODS_AS_ROWS: usize = 10;
const MAX_GRID_COLUMNS: usize = 12;
/// More than a year of days, or a full grid.
const MAX_GROUPS: usize = 400;

#[derive(Default, Serialize)]
struct Chart<'a> {
    breakdown: Option<&'a Breakdown>,
    shown_count: usize,
    delays: Option<Delays>,
    trend: Option<Columns>,
    grid: Option<Grid<'a>>,
    axis: Option<Axis>,
}

impl Drawn for BreakDown {
    fn draw(&self, mut breakdown: Breakdown, asked: &Asked<'_>) -> Outcome<String> {
        let delays = breakdown.delays.take();
        let target_pct = asked.policy.target_pct();
        let is_over_time =
            is_a_date(&breakdown.by) && breakdown.then_by.is_none() && !self.worst_first;
        // One page would leave out the latest days, or leave holes in the grid that read as no trips.
        let is_one_picture = is_over_time || (breakdown.then_by.is_some() && !self.worst_first);
        if is_one_picture
            && (breakdown.groups.len() + 1..=MAX_GROUPS).contains(&breakdown.group_count)
        {
            breakdown = asked.also(self)?;
        }
        let groups = &breakdown.groups;
        let mut chart = Chart {
            breakdown: Some(&breakdown),
            shown_count: groups.len(),
            ..Chart::default()
        };
        if delays.is_some() {
            chart.delays = Some(Delays::of(delays, asked.policy.threshold_min()));
        } else if is_over_time && groups.len() > MAX_PERIODS_AS_ROWS {
            let periods = groups
                .iter()
                .filter_map(|group| period(group, &breakdown.by));
            chart.trend = Some(Columns::of(&breakdown.by, periods.collect(), target_pct));
        } else if let Some(grid) = Grid::of(&breakdown).filter(|_| !self.worst_first) {
            chart.grid = Some(grid);
        } else {
            chart.shown_count = groups.len().min(MAX_ROWS);
            let shares = groups
                .iter()
                .take(MAX_ROWS)
                .filter_map(|group| group.figures.late_pct);
            chart.axis = Some(Axis::over(shares.chain([100.0 - target_pct]), 5.0));
        }
        asked.lay_out("breakdown.html", chart)
    }
}

fn is_a_date(key: &str) -> bool {
    [DAY.name, WEEK.name, MONTH.name].contains(&key)
}

fn period<'a>(group: &'a Group, by: &str) -> Option<Period<'a>> {
    let key = group
        .key
        .as_ref()
        .filter(|_| group.figures.basis.not_on_time_pct.is_some())?;
    Some(Period {
        label: heading(key, by, false),
        is_marked: group.figures.verdict == Verdict::MissedTarget,
        measures: &group.figures.asked,
    })
}

#[derive(Serialize)]
struct Grid<'a> {
    headings: Vec<Option<String>>,
    rows: Vec<Row<'a>>,
    shades_from_pct: [f64; 3],
}

#[derive(Serialize)]
struct Row<'a> {
    key: Option<&'a str>,
    cells: Vec<Option<Cell<'a>>>,
}

#[derive(Serialize)]
struct Cell<'a> {
    shade: Option<usize>,
    group: &'a Group,
}

impl<'a> Grid<'a> {
    /// `None` for one key, for part of a list, and for more rows or columns than can be read.
    fn of(breakdown: &'a Breakdown) -> Option<Self> {
        let is_whole = breakdown.groups.len() == breakdown.group_count;
        let then_by = breakdown.then_by.as_ref().filter(|_| is_whole)?;
        let built_in = DIMENSIONS.iter().find(|own| own.name == then_by);
        let mut headings: Vec<Option<&str>> =
            breakdown.groups.iter().map(Group::second_key).collect();
        headings.sort_by(|&a, &b| match built_in {
            Some(dimension) => dimension.compare(a, b),
            None => natural_order(a.unwrap_or_default(), b.unwrap_or_default()),
        });
        headings.dedup();
        let row = |groups: &'a [Group]| {
            let cell = |heading: &Option<&str>| {
                let group = groups.iter().find(|group| group.second_key() == *heading)?;
                Some(Cell {
                    shade: shade(group.figures.share()),
                    group,
                })
            };
            Row {
                key: groups[0].key.as_deref(),
                cells: headings.iter().map(cell).collect(),
            }
        };
        let rows: Vec<Row<'a>> = breakdown
            .groups
            .chunk_by(|a, b| a.key == b.key)
            .map(row)
            .collect();
        let in_words = |key: &str| {
            if is_a_date(then_by) {
                heading(key, then_by, false)
            } else {
                key.into()
            }
        };
        (headings.len() <= MAX_GRID_COLUMNS && rows.len() <= MAX_ROWS).then_some(Self {
            headings: headings.iter().map(|key| key.map(in_words)).collect(),
            rows,
            shades_from_pct: SHADES_FROM_PCT,
        })
    }
}
