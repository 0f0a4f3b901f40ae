//! Lays each route's late share out over time.

use std::collections::{BTreeMap, HashMap};

use chrono::Datelike;
use serde::Serialize;

use super::filters::day_and_month;
use super::scale::along;
use crate::answer::context::{CallOptions, Context, read};
use crate::answer::envelope::{Answer, ask_watched};
use crate::answer::page::Page;
use crate::answer::refusal::{Halt, Outcome, or_refusal};
use crate::answer::watch::Watch;
use crate::model::day::{DateRange, WEEKDAYS};
use crate::model::rounding::percent;
use crate::model::stats::Share;
use crate::questions::figures::tally::{CLEAN, LATE, Tally};
use crate::questions::scope::dimension::{DAY, Dimension, MONTH, ROUTE, WEEK};
use crate::questions::scope::rows::Scope;
use crate::questions::scope::selection::Selection;
use crate::questions::trips::break_down::{BreakDown, Breakdown, Group};
use crate::store::columns;
use crate::store::dataset::Dataset;
use crate::store::grouping::Grouping;

/// Two months of days, or a year of weeks. Narrower cells cannot be told apart on paper.
const MAX_COLUMNS: usize = 62;
/// The most that have room for their counts, and for a heading each, on a phone.
const MAX_LABELLED_COLUMNS: usize = 7;
const HEADINGS_OTHERWISE: usize = 5;
/// The late shares at which a cell turns a shade darker.
pub const SHADES_FROM_PCT: [f64; 3] = [10.0, 25.0, 50.0];

pub struct Heatmap {
    by: &'static Dimension<'static>,
    /// The network's breakdown. Its groups are the columns, so a stray date adds one and not a decade of them.
    pub network: Answer<Breakdown>,
    /// Keys sort in order of time.
    columns: BTreeMap<String, usize>,
}

/// What all the strips share.
#[derive(Serialize)]
pub struct Frame {
    by: &'static str,
    is_labelled: bool,
    cell_width: f64,
    headings: Vec<Heading>,
    shades_from_pct: [f64; 3],
    network: Vec<Cell>,
}

#[derive(Serialize)]
struct Heading {
    x: f64,
    text: String,
}

#[derive(Serialize)]
pub struct Cell {
    x: f64,
    middle: f64,
    shade: Option<usize>,
    key: String,
    late_count: u64,
    trip_count: u64,
}

impl Heatmap {
    /// By day where the days fit, else by week, else by month.
    pub fn of(data: &Dataset, selection: &Selection, watch: &Watch) -> Outcome<Self> {
        let by = |by: &'static Dimension<'_>| {
            let network = ask_watched(&BreakDown::by(by.name, selection), data, watch, Page::WHOLE);
            network.map(|network| Self::new(by, network))
        };
        let mut heatmap = by(&DAY)?;
        for coarser in [&WEEK, &MONTH] {
            if heatmap.columns.len() > MAX_COLUMNS {
                heatmap = by(coarser)?;
            }
        }
        Ok(heatmap)
    }

    fn new(by: &'static Dimension<'static>, network: Answer<Breakdown>) -> Self {
        let groups = network.body.groups.iter();
        let keys = groups.filter_map(|group| group.key.clone());
        Self {
            by,
            columns: keys.zip(0..).collect(),
            network,
        }
    }

    /// By route.
    pub fn strips(
        &self,
        data: &Dataset,
        selection: &Selection,
    ) -> Outcome<HashMap<String, Vec<Cell>>> {
        let count = |cx: &Context<'_>| {
            let scope = Scope::choose(cx, selection)?;
            let grouping = Grouping::counted([ROUTE.term(), self.by.term()]);
            Ok(Tally::new(&scope, grouping).groups::<2>(cx, "each route over time")?)
        };
        let (groups, _) = read(data, &CallOptions::bulk(), data.policy, Page::WHOLE, |cx| {
            or_refusal(count(cx))
        })?;
        let mut groups = groups.map_err(Halt::Refused)?;
        groups.sort_values(1, |a, b| a.cmp(&b));
        groups.each.sort_unstable_by_key(|group| group.keys);
        let strip = |alike: &[columns::Group<2, 3>]| {
            let cells = alike.iter().filter_map(|group| {
                let share = Share::new(group.counts[LATE].into(), group.counts[CLEAN].into());
                self.cell(groups.value(group, 1)?, share)
            });
            Some((groups.value(&alike[0], 0)?.to_owned(), cells.collect()))
        };
        Ok(groups
            .each
            .chunk_by(|a, b| a.keys[0] == b.keys[0])
            .filter_map(strip)
            .collect())
    }

    pub fn frame(&self) -> Frame {
        let is_labelled = self.columns.len() <= MAX_LABELLED_COLUMNS;
        let step = if is_labelled {
            1
        } else {
            self.columns.len().div_ceil(HEADINGS_OTHERWISE)
        };
        let headed = self.columns.iter().step_by(step);
        // A heading starts at its column and needs the room of several.
        let with_room = headed
            .filter(|(_, place)| is_labelled || **place + step.div_ceil(2) < self.columns.len());
        let headings = with_room.map(|(key, &place)| Heading {
            x: self.x(place as f64 + if is_labelled { 0.5 } else { 0.0 }),
            text: heading(key, self.by.name, is_labelled),
        });
        let cell = |group: &Group| self.cell(group.key.as_ref()?, group.figures.share());
        Frame {
            by: self.by.name,
            is_labelled,
            cell_width: self.x(1.0),
            headings: headings.collect(),
            shades_from_pct: SHADES_FROM_PCT,
            network: self.network.body.groups.iter().filter_map(cell).collect(),
        }
    }

    fn cell(&self, key: &str, share: Share) -> Option<Cell> {
        let place = *self.columns.get(key)? as f64;
        Some(Cell {
            x: self.x(place),
            middle: self.x(place + 0.5),
            shade: shade(share),
            key: key.into(),
            late_count: share.late,
            trip_count: share.total,
        })
    }

    fn x(&self, place: f64) -> f64 {
        along(place, 0.0, self.columns.len() as f64)
    }
}

/// 0 where nothing was late; `None` where nothing was measured.
pub fn shade(share: Share) -> Option<usize> {
    let late_pct = percent(share.late, share.total)?;
    Some(usize::from(share.late > 0) + SHADES_FROM_PCT.partition_point(|&from| from <= late_pct))
}

/// "Mon 15" or "15 Jun" for a day; a week goes by its Monday.
pub fn heading(key: &str, by: &str, is_labelled: bool) -> String {
    let Some(DateRange { from, .. }) = DateRange::parse(key, None) else {
        return key.to_owned();
    };
    match by {
        "day" if is_labelled => format!("{:.3} {}", WEEKDAYS[from.weekday()], from.date().day()),
        "month" => key.to_owned(),
        _ => day_and_month(from),
    }
}
