//! `observations`: overlaps and shared departure slots, by route and day.

use std::collections::BTreeMap;

use rusqlite::{Connection, Row};

use super::row::Trip;
use crate::store::proof::mismatch::{Proved, mismatch, require};
use crate::store::proof::scan::each_row;

/// With 0 for no route, and for no date.
#[derive(Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct RouteDay {
    pub route_no: u32,
    pub day_no: i32,
}

impl RouteDay {
    pub fn of(trip: &Trip) -> Self {
        Self {
            route_no: trip.route_no,
            day_no: trip.day_no(),
        }
    }

    /// `table` holds exactly `derived`. `read` finds its `columns` after the two of the key.
    pub fn check_table<T: PartialEq>(
        connection: &Connection,
        table: &str,
        columns: &str,
        derived: &BTreeMap<Self, T>,
        read: impl Fn(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Proved {
        let mut derived = derived.iter();
        let columns = format!("route_no, day_no, {columns}");
        each_row(connection, table, &columns, |row| {
            let key = Self {
                route_no: row.get(0)?,
                day_no: row.get(1)?,
            };
            require!(
                derived.next() == Some((&key, &read(row)?)),
                table,
                "the counts up to {key} are not those of trips"
            );
            Ok(())
        })?;
        match derived.next() {
            Some((key, _)) => mismatch!(table, "{key} is missing"),
            None => Ok(()),
        }
    }
}

impl std::fmt::Display for RouteDay {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "route_no {} on day_no {}", self.route_no, self.day_no)
    }
}

#[derive(Default, PartialEq)]
pub struct Observed {
    pub overlaps_earlier: i64,
    pub overlaps_elsewhere: i64,
    shared_slots: i64,
}

#[derive(Default)]
pub struct Observations {
    derived: BTreeMap<RouteDay, Observed>,
    slot: Slot,
    rows_in_slot: u64,
}

#[derive(Default, PartialEq)]
struct Slot {
    route_day: RouteDay,
    departure: u32,
}

impl Observations {
    /// Rows must come in order, which brings those of one slot together.
    #[inline]
    pub fn add(&mut self, trip: &Trip) {
        let is_placed = trip.route_no != 0 && trip.day.is_some();
        let Some(departure) = trip.scheduled_departure.filter(|_| is_placed) else {
            return;
        };
        let slot = Slot {
            route_day: RouteDay::of(trip),
            departure,
        };
        if slot != self.slot {
            self.slot = slot;
            self.rows_in_slot = 0;
        }
        self.rows_in_slot += 1;
        if self.rows_in_slot == 2 {
            self.on(RouteDay::of(trip)).shared_slots += 1;
        }
    }

    pub fn on(&mut self, route_day: RouteDay) -> &mut Observed {
        self.derived.entry(route_day).or_default()
    }

    pub fn check(&self, connection: &Connection) -> Proved {
        let columns = "overlaps_earlier, overlaps_elsewhere, shared_slots";
        RouteDay::check_table(connection, "observations", columns, &self.derived, |row| {
            Ok(Observed {
                overlaps_earlier: row.get(2)?,
                overlaps_elsewhere: row.get(3)?,
                shared_slots: row.get(4)?,
            })
        })
    }
}
