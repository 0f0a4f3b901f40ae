//! Service days, and the instants that their times stand for.

use chrono::Datelike;

use super::zone::{Offsets, Zone};
use crate::model::day::{DAY_S, Day, time_text};
use crate::model::trip::iso_time;

/// Keys made of a number and a date are `number * DATE_SPAN + date`.
pub const DATE_SPAN: i64 = 100_000_000;

/// A longer run of days with no row is taken for a gap between two exports, not for missing trips.
pub const LONGEST_SILENCE_DAYS: i32 = 6;

/// `day` as GTFS writes it: 20260615.
pub fn date_number(day: Day) -> i64 {
    let date = day.date();
    i64::from(date.year()) * 10_000 + i64::from(date.month() * 100 + date.day())
}

pub fn day_of(number: i64) -> Option<Day> {
    let number = u32::try_from(number).ok()?;
    Day::from_ymd((number / 10_000) as i32, number / 100 % 100, number % 100)
}

/// Seconds from `H:MM:SS`, with up to three digits of hours.
#[inline]
pub fn parse_time(text: &str) -> Option<i64> {
    let [hours @ .., b':', m1, m2, b':', s1, s2] = text.as_bytes() else {
        return None;
    };
    let number = |digits: &[u8]| {
        digits.iter().try_fold(0, |sum, digit| {
            digit
                .is_ascii_digit()
                .then(|| sum * 10 + i64::from(digit - b'0'))
        })
    };
    let sixtieths = |digits: [u8; 2]| number(&digits).filter(|&value| value < 60);
    let hours = (1..=3).contains(&hours.len()).then(|| number(hours))??;
    Some(hours * 3600 + sixtieths([*m1, *m2])? * 60 + sixtieths([*s1, *s2])?)
}

/// The agency's time zone.
#[derive(Debug, Clone, Copy, Default)]
pub struct Clock(pub Zone);

impl Clock {
    /// The instant from which a service day's times count: noon minus 12 hours, which is not midnight
    /// on a day when the clocks change.
    pub fn origin(self, day: Day) -> i64 {
        self.instant(day.midnight_s() + DAY_S / 2) - DAY_S / 2
    }

    /// When the clocks read `local_s`: the first time if they do so twice, and by the clock before the
    /// change if they skip it.
    pub fn instant(self, local_s: i64) -> i64 {
        self.first_and_last(local_s)[0]
    }

    /// [`Self::instant`], and then the second time that the clocks read `local_s`, or else the same again.
    pub fn first_and_last(self, local_s: i64) -> [i64; 2] {
        let mut readings = self.readings(local_s);
        let first = readings
            .next()
            .unwrap_or_else(|| local_s - self.offset_s(local_s - DAY_S));
        [first, readings.next().unwrap_or(first)]
    }

    /// Each instant at which the clocks read `local_s`.
    pub fn readings(self, local_s: i64) -> impl Iterator<Item = i64> {
        let offsets = match self.0.offsets_when_clocks_read(local_s) {
            Offsets::Skipped => [None, None],
            Offsets::Once(offset) => [Some(offset), None],
            Offsets::Twice { first, second } => [Some(first), Some(second)],
        };
        offsets
            .into_iter()
            .flatten()
            .map(move |offset| local_s - i64::from(offset))
    }

    pub fn offset_s(self, instant: i64) -> i64 {
        self.0.offset_s(instant).unwrap_or(0).into()
    }

    pub fn day(self, instant: i64) -> Day {
        Day::containing(instant + self.offset_s(instant))
    }

    pub fn iso(self, instant: i64) -> String {
        iso_time(instant, Some((self.offset_s(instant) / 60) as i32))
    }

    /// `08:12`, with seconds where there are any, and with the date where it is not `today`.
    pub fn spoken(self, instant: i64, today: Day) -> String {
        let time = time_text((instant + self.offset_s(instant)).rem_euclid(DAY_S));
        let time = time.strip_suffix(":00").unwrap_or(&time);
        match self.day(instant) {
            day if day == today => time.to_owned(),
            day => format!("{time} on {day}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_may_pass_midnight() {
        assert_eq!(
            ["7:33:00", "24:01:00", "100:00:01"].map(parse_time),
            [27_180, 86_460, 360_001].map(Some)
        );
        for text in [
            "",
            "08:60:00",
            "08:00",
            ":00:00",
            "-1:00:00",
            "1000:00:00",
            "８:00:00",
        ] {
            assert_eq!(parse_time(text), None, "{text}");
        }
    }

    #[test]
    fn a_service_day_counts_from_noon_minus_twelve_hours() {
        let clock = Clock("Europe/Berlin".parse().unwrap());
        let origin = |date| clock.iso(clock.origin(Day::parse(date).unwrap()));
        assert_eq!(origin("2026-03-28"), "2026-03-28T00:00:00+01:00");
        assert_eq!(origin("2026-03-29"), "2026-03-28T23:00:00+01:00");
        assert_eq!(origin("2026-10-25"), "2026-10-25T01:00:00+02:00");
    }
}
