//! Reads a row of `trips`, and checks what must hold within it.

use super::look_ups::LookUps;
use crate::model::day::{DAY_S, Day};
use crate::model::trip::Status;
use crate::store::derive::trip::{Trip, seconds_between};
use crate::store::pages::read::Values;
use crate::store::proof::mismatch::{Proved, mismatch, require};

impl Trip {
    /// In the column order of `migrations/`.
    #[inline(always)]
    pub fn read(values: &mut Values<'_>, look_ups: &LookUps, dates: &mut Dates) -> Proved<Self> {
        let row_id = values.integer().unwrap_or_default();
        let mut cells = Cells { values, row_id };
        let trip_id = cells.text("trip_id", |text| str::from_utf8(text).ok())?;
        let day = cells.text("service_date", |text| dates.read(text))?;
        let route_no = look_ups.routes.number(cells.values.text(), row_id)?;
        let status = cells.text("status", status_named)?;
        let arrival_delay_s = cells.values.integer();
        let scheduled_departure = cells.number("scheduled_departure_unix")?;
        let actual_departure = cells.number("actual_departure_unix")?;
        let scheduled_arrival = cells.number("scheduled_arrival_unix")?;
        let actual_arrival = cells.number("actual_arrival_unix")?;
        let utc_offset_min = cells.number("utc_offset_min")?;
        let vehicle_no = look_ups.vehicles.number(cells.values.text(), row_id)?;
        let device_no = look_ups.devices.number(cells.values.text(), row_id)?;
        let booked_seats = cells.number("booked_seats")?;
        let capacity = cells.number("capacity")?;
        let source_id = cells.number("source_id")?;
        cells.number::<u32>("source_line")?;
        let repaired = cells.values.integer();
        let declared = cells.text("declared", status_named)?;
        let conflict_group = cells.number("conflict_group")?;
        let exception_set = cells.number("exception_set")?;

        let (Some(status), Some(source_id), Some(repaired @ (0 | 1))) =
            (status, source_id, repaired)
        else {
            mismatch!("trips", "repaired is neither 0 nor 1 on row {row_id}");
        };
        require!(
            arrival_delay_s == seconds_between(scheduled_arrival, actual_arrival),
            "trips",
            "arrival_delay_s of row {row_id} is not its actual arrival minus its scheduled one"
        );
        let is_as_declared = match status {
            Status::Clean => declared.is_none(),
            Status::Cancelled | Status::NotInService => declared == Some(status),
            Status::Flagged | Status::Duplicate | Status::Superseded => true,
        };
        require!(
            is_as_declared,
            "trips",
            "row {row_id} is {status}, which is not what its export declared"
        );
        if status == Status::Clean {
            // Ingest stores no date before 2 January 1970, and no time that a repair moves before 1970.
            let is_within =
                |days: i64, time: Option<u32>| i64::from(time.unwrap_or(0)) < days * DAY_S;
            let has_date = day.is_some() || is_within(3, scheduled_departure.or(scheduled_arrival));
            let has_delay = arrival_delay_s.is_some()
                || (repaired == 1 && is_within(366, scheduled_arrival.or(actual_arrival)));
            require!(
                route_no != 0 && has_date && has_delay,
                "trips",
                "row {row_id} is clean, but lacks a route, a date or a delay"
            );
        }
        Ok(Self {
            row_id,
            trip_id: trip_id.unwrap_or_default().into(),
            day,
            route_no,
            status,
            arrival_delay_s,
            scheduled_departure,
            actual_departure,
            scheduled_arrival,
            utc_offset_min,
            vehicle_no,
            device_no,
            booked_seats,
            capacity,
            source_id,
            is_repaired: repaired == 1,
            has_assumed_offset: false,
            conflict_group,
            exception_set,
        })
    }
}

/// Reads the next value of a row, and refuses one that ingest cannot have written. NULL is `None`.
struct Cells<'a, 'page> {
    values: &'a mut Values<'page>,
    row_id: i64,
}

impl<'page> Cells<'_, 'page> {
    #[inline(always)]
    fn number<T: TryFrom<i64>>(&mut self, column: &str) -> Proved<Option<T>> {
        let number = self.values.integer();
        self.valid(column, number.map(|number| number.try_into().ok()))
    }

    #[inline(always)]
    fn text<T>(
        &mut self,
        column: &str,
        parse: impl FnOnce(&'page [u8]) -> Option<T>,
    ) -> Proved<Option<T>> {
        let text = self.values.text();
        self.valid(
            column,
            text.map(|text| parse(text).filter(|_| !text.is_empty())),
        )
    }

    #[inline(always)]
    fn valid<T>(&self, column: &str, parsed: Option<Option<T>>) -> Proved<Option<T>> {
        match parsed {
            Some(None) => mismatch!(
                "trips",
                "{column} of row {} is not a value that ingest writes",
                self.row_id
            ),
            _ => Ok(parsed.flatten()),
        }
    }
}

#[inline(always)]
pub fn status_named(text: &[u8]) -> Option<Status> {
    if text == Status::Clean.name().as_bytes() {
        return Some(Status::Clean);
    }
    let mut statuses = Status::ALL.iter().copied();
    statuses.find(|status| status.name().as_bytes() == text)
}

/// Reads dates, of which most are the same as the one before.
#[derive(Clone, Copy, Default)]
pub struct Dates {
    last_text: [u8; 10],
    last_day: Option<Day>,
}

impl Dates {
    #[inline(always)]
    pub fn read(&mut self, text: &[u8]) -> Option<Day> {
        let text: [u8; 10] = text.try_into().ok()?;
        if self.last_text != text {
            self.last_text = text;
            self.last_day = iso_date(text);
        }
        self.last_day
    }
}

/// Only `YYYY-MM-DD` with every digit, which sorts as text, and after 1 January 1970, which stands for no date.
fn iso_date(text: [u8; 10]) -> Option<Day> {
    let [y1, y2, y3, y4, b'-', m1, m2, b'-', d1, d2] = text else {
        return None;
    };
    let number = |digits: &[u8]| {
        digits.iter().try_fold(0, |sum, digit| {
            digit
                .is_ascii_digit()
                .then(|| 10 * sum + u32::from(digit - b'0'))
        })
    };
    let year = number(&[y1, y2, y3, y4])? as i32;
    Day::from_ymd(year, number(&[m1, m2])?, number(&[d1, d2])?).filter(|day| day.0 > 0)
}
