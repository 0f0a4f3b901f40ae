//! Times in their usual spellings: a date, a clock and an offset, any of which may be absent.

use chrono::format::{Parsed, StrftimeItems};

use super::date::{SERIAL_OF_1970, SERIALS, WrittenDate, date, iso_date, pair};
use super::{digits, plain};
use crate::model::day::{DAY_S, Day};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub struct WrittenTime {
    pub date: Option<WrittenDate>,
    /// Seconds after midnight; fractions are dropped. With no date it may run to 47:59:59.
    pub clock_s: Option<i32>,
    pub offset_min: Option<i16>,
    /// For a spreadsheet's serial number, how many decimals it was saved with.
    pub serial_decimals: Option<u8>,
}

#[inline(always)]
pub fn time(text: &str) -> Option<WrittenTime> {
    let bytes = text.as_bytes();
    // A closure here would not be inlined.
    if let time @ Some(_) = iso_time(bytes) {
        return time;
    }
    if let time @ Some(_) = padded(bytes) {
        return time;
    }
    any_time(&plain(text))
}

/// `15/06/2026` and `08:05:00`, alone or together, read by position. That is how spreadsheets write them.
#[inline(always)]
fn padded(text: &[u8]) -> Option<WrittenTime> {
    let (date, clock) = match *text {
        [
            a1,
            a2,
            b'/' | b'-' | b'.',
            b1,
            b2,
            b'/' | b'-' | b'.',
            y1 @ b'1'..=b'9',
            y2,
            y3,
            y4,
            ref rest @ ..,
        ] => {
            let numbers = [
                pair(a1, a2)?,
                pair(b1, b2)?,
                100 * pair(y1, y2)? + pair(y3, y4)?,
            ];
            let clock = if rest.is_empty() {
                None
            } else {
                Some(rest.strip_prefix(b" ")?)
            };
            (
                Some(WrittenDate::Numbers(numbers.map(i32::unsigned_abs))),
                clock,
            )
        }
        _ => (None, Some(text)),
    };
    let clock_s = match clock {
        None => None,
        Some(&[h1, h2, b':', m1, m2]) => Some(clock_of(pair(h1, h2)?, pair(m1, m2)?, 0)?),
        Some(&[h1, h2, b':', m1, m2, b':', s1, s2]) => {
            Some(clock_of(pair(h1, h2)?, pair(m1, m2)?, pair(s1, s2)?)?)
        }
        Some(_) => return None,
    };
    (clock_s < Some(DAY_S as i32)).then_some(WrittenTime {
        date,
        clock_s,
        ..Default::default()
    })
}

/// The forms that nearly every large export uses, read by position.
#[inline(always)]
pub fn iso_time(text: &[u8]) -> Option<WrittenTime> {
    let (day, rest) = text.split_first_chunk()?;
    let date = Some(WrittenDate::Known(iso_date(day)?));
    let [
        b'T' | b' ',
        h1,
        h2,
        b':',
        m1,
        m2,
        b':',
        s1,
        s2,
        ref zone @ ..,
    ] = *rest
    else {
        return rest.is_empty().then_some(WrittenTime {
            date,
            ..Default::default()
        });
    };
    let offset_min = match *zone {
        [] => None,
        [b'Z'] => Some(0),
        [sign, h1, h2, b':', m1, m2] => Some(offset_of(sign, pair(h1, h2)?, pair(m1, m2)?)?),
        _ => return None,
    };
    let clock_s = clock_of(pair(h1, h2)?, pair(m1, m2)?, pair(s1, s2)?)
        .filter(|&clock| clock < DAY_S as i32)?;
    Some(WrittenTime {
        date,
        clock_s: Some(clock_s),
        offset_min,
        serial_decimals: None,
    })
}

#[inline]
fn clock_of(hour: i32, minute: i32, second: i32) -> Option<i32> {
    (hour < 48 && minute < 60 && second < 60).then(|| hour * 3600 + minute * 60 + second)
}

#[inline]
fn offset_of(sign: u8, hours: i32, minutes: i32) -> Option<i16> {
    let size = (hours <= 14 && minutes < 60).then(|| (hours * 60 + minutes) as i16)?;
    match sign {
        b'+' => Some(size),
        b'-' => Some(-size),
        _ => None,
    }
}

fn any_time(text: &str) -> Option<WrittenTime> {
    let Some(colon) = text.find(':') else {
        let date_alone = || {
            Some(WrittenTime {
                date: Some(date(text)?),
                ..Default::default()
            })
        };
        return serial(text).or_else(date_alone).or_else(|| compact(text));
    };
    let before_hour = text[..colon].trim_end_matches(|c: char| c.is_ascii_digit());
    let date_text = before_hour.trim_end_matches(['T', 't', ' ', ',', '_']);
    let date = if before_hour.is_empty() {
        None
    } else {
        Some(date(date_text)?)
    };
    let (clock_s, rest) = clock(&text[before_hour.len()..])?;
    // 24:00 is midnight at the end of a date; later hours only make sense on a service day.
    if date.is_some() && clock_s > DAY_S as i32 {
        return None;
    }
    Some(WrittenTime {
        date,
        clock_s: Some(clock_s),
        offset_min: zone(rest)?,
        serial_decimals: None,
    })
}

fn split_digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}

fn strip_word<'a>(text: &'a str, words: &[&str]) -> Option<&'a str> {
    words
        .iter()
        .find_map(|word| {
            text.split_at_checked(word.len())
                .filter(|(start, _)| start.eq_ignore_ascii_case(word))
        })
        .map(|(_, rest)| rest)
}

/// `8:05`, `08:05:30.250` or `8:05 PM`, and the text after it.
fn clock(text: &str) -> Option<(i32, &str)> {
    fn two_digits(text: &str) -> Option<(i32, &str)> {
        let (number, rest) = split_digits(text);
        Some((digits(number).filter(|_| number.len() == 2)? as i32, rest))
    }
    let (hour, rest) = split_digits(text);
    let mut hour = digits(hour).filter(|_| hour.len() <= 2)? as i32;
    let (minute, mut rest) = two_digits(rest.strip_prefix(':')?)?;
    let mut second = 0;
    if let Some(after) = rest.strip_prefix(':') {
        (second, rest) = two_digits(after)?;
        rest = rest
            .strip_prefix(['.', ','])
            .map_or(rest, |fraction| split_digits(fraction).1);
    }
    rest = rest.trim_start();
    for (names, hours) in [(["am", "a.m."], 0), (["pm", "p.m."], 12)] {
        if let Some(after) = strip_word(rest, &names) {
            hour = (1..=12).contains(&hour).then_some(hour % 12 + hours)?;
            return Some((clock_of(hour, minute, second)?, after));
        }
    }
    Some((clock_of(hour, minute, second)?, rest))
}

/// `Some(None)` where there is no offset. Names such as IST are refused: several zones share them.
pub fn zone(text: &str) -> Option<Option<i16>> {
    let text = text.trim();
    if text.is_empty() {
        return Some(None);
    }
    let text = strip_word(text, &["utc", "gmt", "z"])
        .unwrap_or(text)
        .trim_start();
    let Some((&sign, _)) = text.as_bytes().split_first() else {
        return Some(Some(0));
    };
    let size = text.get(1..)?;
    let (hours, minutes) = match size.split_once(':') {
        Some(parts) => parts,
        None if size.len() == 4 => size.split_at_checked(2)?,
        None => (size, "00"),
    };
    offset_of(
        sign,
        digits(hours)? as i32,
        digits(minutes).filter(|_| minutes.len() == 2)? as i32,
    )
    .map(Some)
}

/// `20260615T080500+0530`.
fn compact(text: &str) -> Option<WrittenTime> {
    let (day, rest) = text.split_once('T').filter(|(day, _)| day.len() == 8)?;
    let (clock, rest) = split_digits(rest);
    let number = digits(clock).filter(|_| clock.len() == 6)? as i32;
    let clock_s = clock_of(number / 10_000, number / 100 % 100, number % 100)
        .filter(|&clock| clock <= DAY_S as i32)?;
    Some(WrittenTime {
        date: Some(date(day)?),
        clock_s: Some(clock_s),
        offset_min: zone(rest)?,
        serial_decimals: None,
    })
}

/// A spreadsheet's count of days, such as `46188.35417`; below one, a clock time alone.
fn serial(text: &str) -> Option<WrittenTime> {
    let (whole, fraction) = text.split_once(['.', ',']).unwrap_or((text, ""));
    let date = match digits(whole)? as i32 {
        0 if !fraction.is_empty() => None,
        days if SERIALS.contains(&days) => Some(WrittenDate::Known(Day(days - SERIAL_OF_1970))),
        _ => return None,
    };
    if !split_digits(fraction).1.is_empty() {
        return None;
    }
    let clock_s = (format!("0.{fraction}0").parse::<f64>().ok()? * DAY_S as f64).round() as i32;
    Some(WrittenTime {
        date,
        clock_s: Some(clock_s),
        offset_min: None,
        serial_decimals: Some(fraction.len().min(99) as u8),
    })
}

/// An unpadded clock such as `517` or `2400`, after a date if a profile joined one on.
pub fn hhmm(text: &str) -> Option<WrittenTime> {
    let (date, clock) = match text.rsplit_once(' ') {
        Some((day, clock)) => (Some(time(day)?.date?), clock),
        None => (None, text),
    };
    let number = super::number::whole(clock)? as i32;
    Some(WrittenTime {
        date,
        clock_s: Some(clock_of(number / 100, number % 100, 0)?),
        ..Default::default()
    })
}

/// Seconds into a service day that is written as 1 January 1900, with the next morning as the 2nd.
pub fn since_1900(text: &str) -> Option<i64> {
    let (day, rest) = text.strip_prefix("1900-01-")?.split_once(['T', ' '])?;
    let days = i64::from(digits(day)?.checked_sub(1).filter(|&days| days < 7)?);
    Some(days * DAY_S + i64::from(time(rest)?.clock_s?))
}

/// A time in a profile's own strftime pattern.
pub fn by_pattern(text: &str, pattern: &str) -> Option<WrittenTime> {
    let mut parsed = Parsed::new();
    chrono::format::parse(&mut parsed, text, StrftimeItems::new(pattern)).ok()?;
    let has_date = parsed.day().is_some() || parsed.ordinal().is_some();
    let day = if has_date {
        Some(Day::from(parsed.to_naive_date().ok()?))
    } else {
        None
    };
    let clock = if parsed.minute().is_some() {
        Some(parsed.to_naive_time().ok()?)
    } else {
        None
    };
    if day.is_some_and(|day| !(1..49_673).contains(&day.0)) {
        return None;
    }
    Some(WrittenTime {
        date: day.map(WrittenDate::Known),
        clock_s: clock.map(|clock| chrono::Timelike::num_seconds_from_midnight(&clock) as i32),
        offset_min: parsed.offset().map(|seconds| (seconds / 60) as i16),
        serial_decimals: None,
    })
}

/// `0`, `0000` or `00:00`: midnight, or what a program writes for no time at all.
#[inline]
pub fn is_zero(text: &str) -> bool {
    text.starts_with('0') && text.bytes().all(|c| matches!(c, b'0' | b':' | b'.'))
}

/// Whether anything in `text` is shaped like `8:05`, real or not.
pub fn has_clock(text: &str) -> bool {
    text.as_bytes()
        .array_windows()
        .any(|[a, b, c, d]| *b == b':' && [a, c, d].iter().all(|c| c.is_ascii_digit()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_read_by_position_is_what_the_general_reader_gives() {
        let mut random = fastrand::Rng::with_seed(5);
        let mut read = 0;
        for _ in 0..20_000 {
            let forms = [
                "33/13/2999",
                "33.13.2999 36:69",
                "33-13-2999 36:69:69",
                "36:69",
                "56:69:69",
            ];
            let form = forms[random.usize(..forms.len())];
            let vary = |most: char| match most.is_ascii_digit() {
                true => random.char('0'..=most),
                false => most,
            };
            let text: String = form.chars().map(vary).collect();
            if let Some(time) = padded(text.as_bytes()) {
                assert_eq!(Some(time), any_time(&text), "{text}");
                read += 1;
            }
        }
        assert!(read > 5000);
    }
}
