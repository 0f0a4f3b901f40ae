//! Dates and times as feeds and their tables write them.

use super::message::unix_seconds;
use crate::ingest::parse::date::{DateOrder, WrittenDate};
use crate::ingest::parse::time;
use crate::model::clock::{Clock, day_of, parse_time};
use crate::model::day::Day;

#[derive(Clone, Copy)]
pub struct Times<'a> {
    pub pattern: Option<&'a str>,
    pub date_order: Option<DateOrder>,
    /// For times with no offset.
    pub clock: Clock,
    pub timetable: Clock,
}

impl Times<'_> {
    pub fn on(clock: Clock) -> Self {
        Self {
            pattern: None,
            date_order: None,
            clock,
            timetable: clock,
        }
    }

    pub fn day(&self, text: &str) -> Option<Day> {
        // Data frames write whole numbers as `1.0`.
        let number = text.strip_suffix(".0").unwrap_or(text).parse().ok();
        match text {
            "" => None,
            _ => number
                .and_then(day_of)
                .or_else(|| self.in_order(time::time(text)?.date?)),
        }
    }

    /// The order of a date such as 06/07/2026 is never guessed.
    fn in_order(&self, date: WrittenDate) -> Option<Day> {
        match date {
            WrittenDate::Known(day) => Some(day),
            _ => date.in_order(self.date_order?),
        }
    }

    pub fn instant(&self, text: &str) -> Option<u32> {
        let since_1970 = || {
            let (whole, _) = text.split_once('.').unwrap_or((text, ""));
            unix_seconds(whole.parse().ok()?)
        };
        let written = match self.pattern {
            Some(pattern) => time::by_pattern(text, pattern)?,
            None => match since_1970() {
                Some(at) => return Some(at),
                None => time::time(text)?,
            },
        };
        let local_s = self.in_order(written.date?)?.midnight_s() + i64::from(written.clock_s?);
        let at = match written.offset_min {
            Some(offset_min) => local_s - 60 * i64::from(offset_min),
            None => {
                let mut readings = self.clock.readings(local_s);
                readings.next().filter(|_| readings.next().is_none())?
            }
        };
        u64::try_from(at).ok().and_then(unix_seconds)
    }

    /// A trip's day, and the seconds into it at which it is due out. A start time that has a date says both.
    pub fn start(&self, date: &str, start: &str) -> (Option<Day>, Option<i64>) {
        let start_s = parse_time(start);
        if start_s.is_some() || start.is_empty() {
            return (self.day(date), start_s);
        }
        let usual = Self {
            pattern: None,
            ..*self
        };
        let Some(at) = self
            .instant(start)
            .or_else(|| usual.instant(start))
            .map(i64::from)
        else {
            let clock = time::time(start)
                .filter(|time| time.date.is_none() && time.serial_decimals.is_none());
            return (
                self.day(date),
                clock.and_then(|time| time.clock_s).map(i64::from),
            );
        };
        // Where the clocks go back, a service day begins an hour after midnight.
        let today = self.timetable.day(at);
        let day = if at < self.timetable.origin(today) {
            today.plus(-1)
        } else {
            today
        };
        (Some(day), Some(at - self.timetable.origin(day)))
    }
}
