//! The one loop that reads a scope's rows out of their packs.

use std::ops::Range;

use rusqlite::named_params;

use super::scope::Scope;
use super::tally::Tally;
use crate::answer::ask::Ask;
use crate::error::{Error, Result};
use crate::model::day::Day;
use crate::model::trip::Status;
use crate::store::cache::block::{Block, Column};
use crate::store::sql;

/// One row of any status, read from its pack.
#[derive(Clone, Copy)]
pub struct Trip<'a> {
    pack: &'a Block<'a>,
    place: usize,
    pub row_id: i64,
    /// 0 where it has no route.
    pub route_no: u32,
    pub status: Status,
    pub is_excepted: bool,
}

impl Trip<'_> {
    #[inline(always)]
    pub fn get(self, column: Column) -> Option<i32> {
        self.pack.get(column, self.place)
    }

    #[inline(always)]
    pub fn day(self) -> Option<Day> {
        self.get(Column::Day).map(Day)
    }

    /// The delay of a clean trip.
    #[inline(always)]
    pub fn scored_delay_s(self) -> Option<i32> {
        if self.status == Status::Clean {
            self.get(Column::ArrivalDelayS)
        } else {
            None
        }
    }
}

/// The rows of one pack that are within the scope's dates.
struct Run<'a> {
    pack: Block<'a>,
    places: Range<usize>,
    first_row_id: i64,
    route_no: u32,
    /// Some row has a repair, an assumed offset or an exception.
    is_marked: bool,
}

impl Run<'_> {
    #[inline(always)]
    fn trip(&self, place: usize) -> Trip<'_> {
        Trip {
            pack: &self.pack,
            place,
            row_id: self.first_row_id.saturating_add(place as i64),
            route_no: self.route_no,
            status: self.pack.status(place),
            is_excepted: self.is_marked && self.pack.get(Column::ExceptionSet, place).is_some(),
        }
    }
}

impl Scope<'_> {
    /// Visits each row in `row_id` order, and records what the answer must disclose about them.
    pub fn scan(&self, ask: &mut Ask<'_>, mut visit: impl FnMut(Trip<'_>)) -> Result<()> {
        let (mut touched, late_from_s) =
            (std::mem::take(&mut ask.touched), ask.policy.late_from_s());
        self.each_run(ask, |run| {
            self.each_trip(run, |trip| {
                if run.is_marked || trip.status != Status::Clean {
                    touched.note(trip, late_from_s);
                }
                visit(trip);
            });
        })?;
        ask.touched = touched.after_scan();
        Ok(())
    }

    /// The same for rows that [`Self::scan`] has recorded already, or that only give context.
    pub fn scan_again(&self, ask: &Ask<'_>, mut visit: impl FnMut(Trip<'_>)) -> Result<()> {
        self.each_run(ask, |run| self.each_trip(run, &mut visit))
    }

    /// A [`Self::scan`] that gives each route's tally to `take`, and holds only one at a time.
    /// Where nothing sets rows apart, clean ones are taken a column at a time, which is several times faster.
    pub fn tally_routes(&self, ask: &mut Ask<'_>, mut take: impl FnMut(u32, &Tally)) -> Result<()> {
        let (mut touched, late_from_s) =
            (std::mem::take(&mut ask.touched), ask.policy.late_from_s());
        let (mut route_no, mut tally, mut statuses, mut delays) =
            (0, Tally::default(), Vec::new(), Vec::new());
        let mut close = |route_no: u32, tally: Tally| {
            if tally.counts().rows() > 0 {
                take(route_no, &tally);
            }
        };
        self.each_run(ask, |run| {
            if run.route_no != route_no {
                close(
                    std::mem::replace(&mut route_no, run.route_no),
                    std::mem::take(&mut tally),
                );
            }
            let mut add = |tally: &mut Tally, trip: Trip<'_>| {
                touched.note(trip, late_from_s);
                tally.add(trip, late_from_s);
            };
            if run.is_marked || self.is_filtered() {
                return self.each_trip(run, |trip| add(&mut tally, trip));
            }
            run.pack
                .decode(Column::Status, run.places.clone(), &mut statuses);
            run.pack
                .decode(Column::ArrivalDelayS, run.places.clone(), &mut delays);
            let mut start = 0;
            for clean in statuses.split(|&status| status != Status::Clean as i32) {
                let end = start + clean.len();
                tally.add_clean(&delays[start..end], late_from_s);
                if end < statuses.len() {
                    add(&mut tally, run.trip(run.places.start + end));
                }
                start = end + 1;
            }
        })?;
        close(route_no, tally);
        ask.touched = touched.after_scan();
        Ok(())
    }

    #[inline]
    fn each_run(&self, ask: &Ask<'_>, mut visit: impl FnMut(&Run<'_>)) -> Result<()> {
        let ((first_row, last_row), (first_day, last_day)) = (self.row_ids(), self.day_numbers());
        let mut statement = ask.connection.prepare_cached(sql!("read/packs.sql").text)?;
        let mut packs = statement.query(named_params! {
            ":first_row_id": first_row, ":last_row_id": last_row, ":first_day_no": first_day, ":last_day_no": last_day,
        })?;
        while let Some(row) = packs.next()? {
            ask.conditions.watch.check()?;
            let (first_row_id, route_no): (i64, u32) = (row.get(0)?, row.get(1)?);
            let pack = row
                .get_ref(2)?
                .as_blob()
                .ok()
                .and_then(Block::read)
                .ok_or_else(|| {
                    Error::SealBroken(format!(
                        "trip_packs is unreadable at row {first_row_id}: ingest did not write it."
                    ))
                })?;
            let first = pack.rows_before_day(first_day);
            let places = first..pack.rows_before_day(last_day.saturating_add(1)).max(first);
            let is_marked = !pack.is_blank(Column::Offset) || !pack.is_blank(Column::ExceptionSet);
            visit(&Run {
                pack,
                places,
                first_row_id,
                route_no,
                is_marked,
            });
        }
        Ok(())
    }

    #[inline]
    fn each_trip(&self, run: &Run<'_>, mut visit: impl FnMut(Trip<'_>)) {
        let is_filtered = self.is_filtered();
        for place in run.places.clone() {
            let trip = run.trip(place);
            if !is_filtered || self.admits(trip) {
                visit(trip);
            }
        }
    }

    pub fn is_filtered(&self) -> bool {
        self.only_rows.is_some()
            || self.vehicle.is_some()
            || self.weekdays.is_some()
            || self.window.is_some()
    }

    #[inline]
    fn admits(&self, trip: Trip<'_>) -> bool {
        self.only_rows
            .is_none_or(|rows| rows.binary_search(&trip.row_id).is_ok())
            && self
                .vehicle
                .as_ref()
                .is_none_or(|vehicle| trip.get(Column::VehicleNo) == Some(vehicle.number))
            && self
                .weekdays
                .is_none_or(|weekdays| trip.day().is_some_and(|day| weekdays.contains(day)))
            && self.window.is_none_or(|window| {
                trip.get(Column::LocalMinute)
                    .is_some_and(|minute| window.contains(minute))
            })
    }
}
