//! Dates, and the evidence in a file for whether its days or its months come first.

use super::{digits, plain};
use crate::model::day::{Day, MONTHS, WEEKDAYS};
use crate::model::named_enum;

/// Spreadsheets count days from 30 December 1899.
pub const SERIAL_OF_1970: i32 = 25_569;
/// The counts that are taken for dates: 1982 to 2105.
pub const SERIALS: std::ops::Range<i32> = 30_000..75_000;

named_enum! {
    DateOrder {
        Dmy = "dmy",
        Mdy = "mdy",
        Ymd = "ymd",
    }
}

/// A date as written, before the file's order is known.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum WrittenDate {
    Known(Day),
    /// Three numbers that do not start with a four-digit year.
    Numbers([u32; 3]),
    /// A named month between a day and a two-digit year, as in `15-Jun-26`, or the reverse.
    MonthBetween([u32; 3]),
}

impl WrittenDate {
    #[inline]
    pub fn in_order(self, order: DateOrder) -> Option<Day> {
        match (self, order) {
            (Self::Known(day), _) => Some(day),
            (Self::Numbers([day, month, year]), DateOrder::Dmy)
            | (Self::Numbers([month, day, year]), DateOrder::Mdy)
            | (
                Self::Numbers([year, month, day]) | Self::MonthBetween([year, month, day]),
                DateOrder::Ymd,
            )
            | (Self::MonthBetween([day, month, year]), _) => real_day(year, month, day),
        }
    }
}

/// Two-digit years run from 1970 to 2069.
#[inline]
fn real_day(year: u32, month: u32, day: u32) -> Option<Day> {
    let year = match year {
        0..70 => year + 2000,
        70..100 => year + 1900,
        1970..=2105 => year,
        _ => return None,
    };
    let in_general = || Day::from_ymd(year as i32, month, day).filter(|day| day.0 > 0);
    usual_day(year as i32, month as usize, day as i32).or_else(in_general)
}

/// `YYYY-MM-DD`.
#[inline(always)]
pub fn iso_date(text: &[u8; 10]) -> Option<Day> {
    let [y1, y2, y3, y4, b'-', m1, m2, b'-', d1, d2] = *text else {
        return None;
    };
    usual_day(
        pair(y1, y2)? * 100 + pair(y3, y4)?,
        pair(m1, m2)? as usize,
        pair(d1, d2)?,
    )
}

/// Without chrono's general machinery: this runs five times a row.
#[inline(always)]
fn usual_day(year: i32, month: usize, day: i32) -> Option<Day> {
    const DAYS_BEFORE: [i32; 13] = [0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365];
    // In these years every fourth is a leap year; others take the general path.
    if !(1971..2100).contains(&year) || !(1..=12).contains(&month) {
        return None;
    }
    let before = |month: usize| DAYS_BEFORE[month] + i32::from(year % 4 == 0 && month >= 2);
    let day_of_year = before(month - 1) + day;
    (day >= 1 && day_of_year <= before(month))
        .then_some(Day(
            (year - 1970) * 365 + (year - 1969) / 4 + day_of_year - 1
        ))
}

#[inline]
pub(super) fn pair(tens: u8, units: u8) -> Option<i32> {
    let tens = tens.wrapping_sub(b'0');
    let units = units.wrapping_sub(b'0');
    (tens < 10 && units < 10).then_some(i32::from(tens) * 10 + i32::from(units))
}

/// A date in any usual spelling, with no time.
pub fn date(text: &str) -> Option<WrittenDate> {
    let text = plain(text);
    let mut words = text
        .split([' ', '-', '/', '.', ','])
        .filter(|word| !word.is_empty() && !is_weekday(word));
    let known = |year, month, day| real_day(year, month, day).map(WrittenDate::Known);
    match [
        words.next()?,
        words.next().unwrap_or(""),
        words.next().unwrap_or(""),
        words.next().unwrap_or(""),
    ] {
        [compact, "", "", ""] if compact.len() == 8 => {
            let number = digits(compact).filter(|&number| number >= 10_000_000)?;
            known(number / 10_000, number / 100 % 100, number % 100)
        }
        [first, second, third, ""] => match (month_named(first), month_named(second)) {
            (Some(month), _) => known(year(third)?, month, day_of_month(second)?),
            (_, Some(month)) if first.len() == 4 && digits(first).is_some() => {
                known(year(first)?, month, day_of_month(third)?)
            }
            (_, Some(month)) if third.len() == 2 => Some(WrittenDate::MonthBetween([
                day_of_month(first)?,
                month,
                year(third)?,
            ])),
            (_, Some(month)) => known(year(third)?, month, day_of_month(first)?),
            _ if first.len() == 4 => known(year(first)?, digits(second)?, digits(third)?),
            _ => Some(WrittenDate::Numbers([
                digits(first)?,
                digits(second)?,
                year(third)?,
            ])),
        },
        _ => None,
    }
}

fn year(word: &str) -> Option<u32> {
    digits(word).filter(|&year| word.len() == 2 || (word.len() == 4 && year >= 1000))
}

fn day_of_month(word: &str) -> Option<u32> {
    digits(
        ["st", "nd", "rd", "th"]
            .iter()
            .find_map(|ending| word.strip_suffix(ending))
            .unwrap_or(word),
    )
}

fn abbreviates(word: &str, name: &str) -> bool {
    word.len() >= 3
        && name
            .get(..word.len())
            .is_some_and(|start| start.eq_ignore_ascii_case(word))
}

fn month_named(word: &str) -> Option<u32> {
    MONTHS
        .iter()
        .position(|name| abbreviates(word, name))
        .map(|place| place as u32 + 1)
}

fn is_weekday(word: &str) -> bool {
    WEEKDAYS.iter().any(|name| abbreviates(word, name))
}
