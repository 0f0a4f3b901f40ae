//! Each row's set of exceptions is the one that their scopes give, and each exception's count is right.

use std::collections::BTreeMap;

use rusqlite::Connection;

use super::look_ups::LookUps;
use crate::model::day::Day;
use crate::store::derive::cover::{Cover, Scope};
use crate::store::derive::trip::Trip;
use crate::store::proof::mismatch::{Proved, mismatch, require};
use crate::store::proof::scan::{each_row, place_of};

#[derive(Default)]
pub struct Exceptions {
    cover: Cover,
    /// As the file states them.
    row_counts: Vec<i64>,
    sets: BTreeMap<u32, Vec<i64>>,
}

impl Exceptions {
    pub fn read(connection: &Connection, look_ups: &LookUps) -> Proved<Self> {
        let mut all = Self::default();
        let columns =
            "exception_id, row_count, trip_ids, vehicle_plate, route_id, first_date, last_date";
        each_row(connection, "exceptions", columns, |row| {
            let id: i64 = row.get(0)?;
            require!(
                place_of(id) == all.row_counts.len(),
                "exceptions",
                "exception {id} is not numbered in order from 1"
            );
            all.row_counts.push(row.get(1)?);
            let text =
                |column| -> Proved<Option<&str>> { Ok(row.get_ref(column)?.as_str_or_null()?) };
            let date = |text: &str| match Day::parse(text).filter(|day| day.to_string() == text) {
                Some(day) => Ok(day),
                None => mismatch!("exceptions", "a scope has a date that is not one"),
            };
            all.cover.add(&Scope {
                trip_ids: text(2)?,
                vehicle_no: text(3)?.map(|name| look_ups.vehicles.find(name)),
                route_no: text(4)?.map(|name| look_ups.routes.find(name)),
                first_date: text(5)?.map(date).transpose()?,
                last_date: text(6)?.map(date).transpose()?,
            });
            Ok(())
        })?;
        let columns = "exception_set, exception_id";
        each_row(connection, "exception_sets", columns, |row| {
            let id: i64 = row.get(1)?;
            require!(
                place_of(id) < all.row_counts.len(),
                "exception_sets",
                "exception {id} is not in exceptions"
            );
            all.sets.entry(row.get(0)?).or_default().push(id);
            Ok(())
        })?;
        Ok(all)
    }

    #[inline]
    pub fn check_row(&mut self, trip: &Trip) -> Proved {
        let mut is_as_stated = true;
        let set = self.cover.count(
            &trip.trip_id,
            [trip.vehicle_no, trip.route_no],
            trip.day,
            |ids| {
                let stated = trip.exception_set.and_then(|set| self.sets.remove(&set));
                is_as_stated = stated == Some(ids.iter().map(|&id| id.into()).collect());
            },
        );
        require!(
            is_as_stated && trip.exception_set == Some(set).filter(|&set| set != 0),
            "exception_sets",
            "the set of row {} of trips is not what the scopes in exceptions give",
            trip.row_id
        );
        Ok(())
    }

    pub fn check_counts(&self) -> Proved {
        if let Some(number) = self.sets.keys().next() {
            mismatch!("exception_sets", "no row of trips has set {number}");
        }
        for ((id, &stated), rows) in (1..).zip(&self.row_counts).zip(self.cover.row_counts()) {
            require!(
                stated == rows as i64,
                "exceptions",
                "row_count of exception {id} is {stated}, but the rows give {rows}"
            );
        }
        Ok(())
    }
}
