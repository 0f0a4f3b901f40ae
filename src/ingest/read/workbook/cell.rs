//! A cell's value as text.

use calamine::{Data, ExcelDateTime};
use chrono::{NaiveDateTime, NaiveTime, SubsecRound};
use jiff::SignedDuration;

use crate::ingest::parse::date::{SERIAL_OF_1970, SERIALS};
use crate::model::day::{DAY_S, Day, time_text};
use crate::model::trip::iso_time;

/// Stands for a formula with no saved result, as a program that writes workbooks leaves it.
pub const UNCALCULATED: &str = "#UNCALCULATED!";

pub(super) fn text_of(value: Data) -> String {
    match value {
        Data::String(text) => text,
        Data::DurationIso(text) => duration_text(&text).unwrap_or(text),
        Data::DateTimeIso(text) => rounded(&text).unwrap_or(text),
        Data::DateTime(time) => date_time_text(&time),
        other => other.to_string(),
    }
}

/// An .ods keeps whatever is shown as a clock as a duration, even with a date in it.
fn duration_text(iso: &str) -> Option<String> {
    let seconds = iso.parse::<SignedDuration>().ok()?.as_secs_f64().round() as i64;
    match i32::try_from(seconds.div_euclid(DAY_S)).ok()? {
        ..0 => None,
        days if SERIALS.contains(&days) => {
            Some(iso_time(seconds - Day(SERIAL_OF_1970).midnight_s(), None))
        }
        _ => Some(time_text(seconds)),
    }
}

/// A time cell in ISO form comes from a fraction of a day too, and is rounded as [`date_time_text`] rounds.
fn rounded(iso: &str) -> Option<String> {
    let dated = iso
        .parse::<NaiveDateTime>()
        .map(|time| iso_time(time.round_subsecs(0).and_utc().timestamp(), None));
    dated
        .or_else(|_| {
            iso.parse::<NaiveTime>()
                .map(|clock| clock.round_subsecs(0).to_string())
        })
        .ok()
}

/// To the nearest second: a sheet keeps fractions of a day, so 08:10:00 may be held as 08:09:59.9999.
fn date_time_text(time: &ExcelDateTime) -> String {
    let days = time.as_f64();
    if !(0.0..3e6).contains(&days) {
        return days.to_string();
    }
    // Nothing lasts eighty years: that is a date and time, in a format such as [h]:mm.
    let is_date = SERIALS.contains(&(days as i32));
    if (time.is_duration() && !is_date) || days < 2.0 {
        return time_text((days * DAY_S as f64).round() as i64);
    }
    let (year, month, day, hour, minute, second, milli) = time.to_ymd_hms_milli();
    let Some(date) = Day::from_ymd(year.into(), month.into(), day.into()) else {
        return days.to_string();
    };
    let clock = 3600 * i64::from(hour)
        + 60 * i64::from(minute)
        + i64::from(second)
        + i64::from(milli >= 500);
    iso_time(date.midnight_s() + clock, None)
}
