//! Reads what the searches for missing departures and renamed names need. They depend only on the file, so each is
//! made once for as long as it is open. They give no figure, and read the column cache, which the seal check has proved.

use std::cmp::Reverse;
use std::sync::{Arc, Mutex, PoisonError};

use foldhash::{HashMap, HashSet};

use crate::answer::context::Context;
use crate::error::{Error, Result};
use crate::model::day::{DateRange, Day};
use crate::model::doubt::renames::Name;
use crate::model::doubt::run::Run;
use crate::model::stats::Share;
use crate::model::trip::Status;
use crate::store::block::{Block, COLUMNS, Column, NULL};
use crate::store::sql;

pub const ROUTE_ID: &str = "route_id";
pub const VEHICLE_PLATE: &str = "vehicle_plate";

/// What `make` gives for a `column` of sql/scope/described.sql.
pub fn once<T: Send + Sync + 'static>(
    cx: &Context<'_>,
    column: &'static str,
    make: impl FnOnce(&Context<'_>) -> Result<T>,
) -> Result<Arc<T>> {
    let by_column = (cx.data.memo).get(|| Ok(Mutex::new(HashMap::<&str, Arc<T>>::default())))?;
    let mut by_column = by_column.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(known) = by_column.get(column) {
        return Ok(known.clone());
    }
    let made = Arc::new(cx.unnoted(make)?);
    by_column.insert(column, made.clone());
    Ok(made)
}

/// Rows by the last day of a week, in order. Weeks end as the file does, so that its last is a whole one.
pub type Weekly = Vec<(Day, u64)>;

/// The routes or parties that have a dated trip. It takes one quick pass, and shows whether a search is needed.
pub struct Census {
    /// With the most trips first.
    pub names: Vec<Name>,
    /// In the same order. They are empty but for routes.
    pub weeks: Vec<Weekly>,
    /// The place in a block of the column that has the names' numbers; `None` for routes.
    place: Option<usize>,
    /// By that number, one more than the name's place in `names`.
    ranks: Vec<u32>,
}

impl Census {
    pub fn of(cx: &Context<'_>, column: &'static str) -> Result<Arc<Self>> {
        once(cx, column, |cx| {
            let (place, texts) = numbered(cx, column)?;
            let size = texts
                .iter()
                .map(|(number, _)| number + 1)
                .max()
                .unwrap_or(0);
            let mut seen = vec![None::<(DateRange, Share)>; size];
            let mut weeks = vec![Weekly::new(); size];
            let last = cx.meta.dates().map_or(Day(0), |held| held.to);
            each_run(
                cx,
                place,
                |Run {
                     name, day, is_late, ..
                 }| {
                    let Some(own) = seen.get_mut(name as usize) else {
                        return;
                    };
                    let (dates, share) =
                        own.get_or_insert((DateRange { from: day, to: day }, Share::default()));
                    (dates.from, dates.to) = (dates.from.min(day), dates.to.max(day));
                    *share = share.plus(Share::new(is_late.into(), 1));
                    if place.is_none() {
                        let weeks = &mut weeks[name as usize];
                        match weeks.last_mut() {
                            Some((end, rows)) if day <= *end => *rows += 1,
                            _ => weeks.push((day.plus((last.0 - day.0).rem_euclid(7)), 1)),
                        }
                    }
                },
            )?;
            let named = |(number, text): (usize, String)| {
                let (dates, share) = seen[number]?;
                Some((number, Name { text, dates, share }))
            };
            let mut names: Vec<(usize, Name)> = texts.into_iter().filter_map(named).collect();
            names.sort_by_key(|(number, name)| (Reverse(name.share.total), *number));
            let mut ranks = vec![0; size];
            for (rank, (number, _)) in (1..).zip(&names) {
                ranks[*number] = rank;
            }
            let weekly = |(number, _): &(usize, Name)| std::mem::take(&mut weeks[*number]);
            Ok(Self {
                weeks: names.iter().map(weekly).collect(),
                names: names.into_iter().map(|(_, name)| name).collect(),
                place,
                ranks,
            })
        })
    }

    /// Every dated trip, in order of route and date. Its `name` is one more than a place in `names`.
    pub fn runs(&self, cx: &Context<'_>) -> Result<Vec<Run>> {
        // Where each bus is a party, having buses of its own says nothing.
        let has_buses = self.place != Some(Column::VehicleNo.into());
        let mut runs = Vec::with_capacity(cx.meta.count("rows_read") as usize);
        each_run(cx, self.place, |run| {
            runs.push(Run {
                name: self.ranks.get(run.name as usize).copied().unwrap_or(0),
                vehicle: if has_buses { run.vehicle } else { 0 },
                ..run
            });
        })?;
        Ok(runs)
    }

    /// Pairs each name with its item. The first of `items` is for the runs that have no name.
    pub fn by_name<T>(&self, items: Vec<T>) -> impl Iterator<Item = (String, T)> {
        let texts = self.names.iter().map(|name| name.text.clone());
        texts.zip(items.into_iter().skip(1))
    }
}

type Numbered = (Option<usize>, Vec<(usize, String)>);

/// Where a block has the numbers of `column`, and the name that each stands for.
fn numbered(cx: &Context<'_>, column: &str) -> Result<Numbered> {
    let kept = cx.data.kept.iter().find(|kept| kept.slot() == column);
    let (place, columns, table): (Option<usize>, _, String) = match (column, kept) {
        (_, Some(kept)) => (
            Some(COLUMNS + kept.number - 1),
            "value_no, value",
            format!("kept_values WHERE column_no = {}", kept.number),
        ),
        (VEHICLE_PLATE, _) => (
            Some(Column::VehicleNo.into()),
            "vehicle_no, vehicle_plate",
            "vehicles".into(),
        ),
        ("device_id", _) => (
            Some(Column::DeviceNo.into()),
            "device_no, device_id",
            "devices".into(),
        ),
        _ => (None, "route_no, route_id", "routes".into()),
    };
    let names = sql!("doubts/names.sql")
        .fill("columns", columns)
        .fill("table", &table);
    Ok((
        place,
        cx.rows(names, &[], |row| Ok((row.get(1)?, row.get(2)?)))?,
    ))
}

/// A run's `name` is its number in the column at `place`, or else its route's.
fn each_run(cx: &Context<'_>, place: Option<usize>, mut visit: impl FnMut(Run)) -> Result<()> {
    let corrected = cx.rows(sql!("doubts/corrected.sql"), &[], |row| {
        row.get("by_row_id")
    })?;
    let corrected: HashSet<usize> = corrected.into_iter().collect();
    let late_from_s = i64::from(cx.data.policy.late_from_s());
    let mut statement = cx
        .connection
        .prepare_cached(sql!("doubts/blocks.sql").text)?;
    let mut blocks = statement.query([])?;
    while let Some(found) = blocks.next()? {
        cx.conditions.watch.check()?;
        let (first_row_id, route): (usize, u32) =
            (found.get("first_row_id")?, found.get("route_no")?);
        let block = Block::read(found.get("packed")?);
        let block = block.ok_or_else(|| Error::SealBroken("trip_packs is unreadable.".into()))?;
        let decoded = |column: usize| block.decode(column, 0..block.rows);
        let [statuses, days, vehicles, minutes, delays] = [
            Column::Status,
            Column::Day,
            Column::VehicleNo,
            Column::LocalMinute,
            Column::ArrivalDelayS,
        ]
        .map(|column| decoded(column.into()));
        let names = place.map(decoded);
        for row in 0..block.rows {
            let status = Status::ALL[statuses[row] as usize];
            if days[row] == NULL || matches!(status, Status::Duplicate | Status::Superseded) {
                continue;
            }
            visit(Run {
                name: names
                    .as_ref()
                    .map_or(route, |names| names[row].max(0) as u32),
                route,
                vehicle: vehicles[row].max(0) as u32,
                day: Day(days[row]),
                minute: u16::try_from(minutes[row]).ok(),
                is_late: i64::from(delays[row]) >= late_from_s,
                is_plain: status != Status::Flagged && !corrected.contains(&(first_row_id + row)),
            });
        }
    }
    Ok(())
}

/// Empty for 0.
pub fn route_id<'a>(cx: &Context<'a>, route_no: u32) -> &'a str {
    let route = cx.data.routes.all.get((route_no as usize).wrapping_sub(1));
    route.map_or("", |route| route.id.as_str())
}
