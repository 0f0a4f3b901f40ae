//! Dates and times as people say them, such as "tomorrow 8am".

use chrono::{DateTime, Datelike};

use super::clock::{Clock, day_of, parse_time};
use super::day::{DAY_S, Day, MONTHS, WEEKDAYS};

/// A date in the agency's zone, perhaps with a time.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Moment {
    pub day: Day,
    /// By the clock, so it may pass 24:00.
    pub time_s: Option<i64>,
    /// The second time that the clocks read so, on a night when they go back.
    pub is_repeat: bool,
}

impl Moment {
    pub const FORMS: &str = "a real date, as 2026-06-15 or 15 June 2026; today, tomorrow or a weekday; any of those with a time, \
                             as 2026-06-15T08:00; or now";

    /// Reads any of [`Self::FORMS`], or a time alone, which is today's.
    pub fn parse(text: &str, clock: Clock, now: i64) -> Option<Self> {
        let text = text.trim().to_lowercase();
        if text == "now" {
            return Some(Self::at(now, clock));
        }
        if let Some(instant) = with_offset(&text) {
            return Some(Self::at(instant, clock));
        }
        let today = clock.day(now);
        let text = match text.split_at_checked(10) {
            Some((date, time)) if Day::parse(date).is_some() && time.starts_with('t') => {
                format!("{date} {}", &time[1..])
            }
            _ => text,
        };
        let words: Vec<&str> = text
            .split([' ', ','])
            .filter(|word| !["", "on", "at"].contains(word))
            .collect();
        // A time is at most two words, as in "8:30 pm".
        (0..=words.len().min(2)).find_map(|time_words| {
            let (date, time) = words.split_at(words.len() - time_words);
            let time_s = if time.is_empty() {
                None
            } else {
                Some(time_of_day(&time.concat())?)
            };
            let day = if date.is_empty() {
                time_s.map(|_| today)?
            } else {
                day_in_words(date, today)?
            };
            Some(Self {
                day,
                time_s,
                is_repeat: false,
            })
        })
    }

    fn at(instant: i64, clock: Clock) -> Self {
        let local_s = instant + clock.offset_s(instant);
        Self {
            day: Day::containing(local_s),
            time_s: Some(local_s.rem_euclid(DAY_S)),
            is_repeat: clock.instant(local_s) != instant,
        }
    }

    /// With no time, midnight.
    pub fn local_s(self) -> i64 {
        self.day.midnight_s() + self.time_s.unwrap_or(0)
    }

    pub fn instant(self, clock: Clock) -> i64 {
        clock.first_and_last(self.local_s())[usize::from(self.is_repeat)]
    }
}

/// `2026-06-15t08:00:00+02:00`, with or without its seconds.
fn with_offset(text: &str) -> Option<i64> {
    let with_seconds = || {
        let (minute, offset) = text.split_at_checked(16)?;
        DateTime::parse_from_rfc3339(&format!("{minute}:00{offset}")).ok()
    };
    Some(
        DateTime::parse_from_rfc3339(text)
            .ok()
            .or_else(with_seconds)?
            .timestamp(),
    )
}

/// `08:00`, `08:00:30`, `8am` or `8:30 pm`, up to 47:59.
pub fn time_of_day(text: &str) -> Option<i64> {
    const HALF_DAY_S: i64 = DAY_S / 2;
    let text = text.to_lowercase();
    let clock = |text: &str| parse_time(text).or_else(|| parse_time(&format!("{text}:00")));
    for (half, start_s) in [("am", 0), ("pm", HALF_DAY_S)] {
        if let Some(time) = text.strip_suffix(half).map(str::trim_end) {
            let time_s = clock(time).or_else(|| clock(&format!("{time}:00")))?;
            return (3600..HALF_DAY_S + 3600)
                .contains(&time_s)
                .then_some(start_s + time_s % HALF_DAY_S);
        }
    }
    clock(&text).filter(|&time_s| time_s < 2 * DAY_S)
}

fn day_in_words(words: &[&str], today: Day) -> Option<Day> {
    let named = |names: &[&str], word: &str| {
        names
            .iter()
            .position(|name| word.len() >= 3 && name.to_lowercase().starts_with(word))
    };
    let coming = |word: &str, first: Day| {
        let weekday = named(&WEEKDAYS, word)?;
        (0..7)
            .map(|days| first.plus(days))
            .find(|day| day.weekday() == weekday)
    };
    let in_year = |one: &str, other: &str, year: i32| {
        [[one, other], [other, one]]
            .into_iter()
            .find_map(|[day, month]| {
                let day = ["st", "nd", "rd", "th", "."]
                    .iter()
                    .find_map(|ending| day.strip_suffix(ending))
                    .unwrap_or(day);
                Day::from_ymd(year, named(&MONTHS, month)? as u32 + 1, day.parse().ok()?)
            })
    };
    match *words {
        ["today"] => Some(today),
        ["tomorrow"] => Some(today.plus(1)),
        ["yesterday"] => Some(today.plus(-1)),
        [word] => Day::parse(word)
            .or_else(|| day_of(word.parse().ok().filter(|_| word.len() == 8)?))
            .or_else(|| coming(word, today)),
        ["this", word] => coming(word, today),
        ["next", word] => coming(word, today.plus(1)),
        // Eight years hold a 29 February.
        [one, other] => (0..=8)
            .filter_map(|years| in_year(one, other, today.date().year() + years))
            .find(|&day| day >= today),
        [one, other, year] if year.len() == 4 => in_year(one, other, year.parse().ok()?),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::zone::zone_named;

    /// At 23:30 UTC on Sunday 14 June 2026, which is Monday in Berlin.
    fn read(text: &str) -> Option<String> {
        let clock = Clock(zone_named("Europe/Berlin").unwrap());
        Moment::parse(text, clock, 1_781_479_800).map(|moment| clock.iso(moment.instant(clock)))
    }

    #[test]
    fn words_count_from_the_agencys_today() {
        for (text, meant) in [
            ("now", "2026-06-15T01:30:00+02:00"),
            ("Today", "2026-06-15T00:00:00+02:00"),
            ("tomorrow at 8:30 pm", "2026-06-16T20:30:00+02:00"),
            ("monday", "2026-06-15T00:00:00+02:00"),
            ("next Monday", "2026-06-22T00:00:00+02:00"),
            ("on Sun 12am", "2026-06-21T00:00:00+02:00"),
            ("08:00", "2026-06-15T08:00:00+02:00"),
            ("3rd March", "2027-03-03T00:00:00+01:00"),
            ("June 12, 2019 12:00", "2019-06-12T12:00:00+02:00"),
            ("2026-06-15T08:00", "2026-06-15T08:00:00+02:00"),
            ("2026-06-15T08:00Z", "2026-06-15T10:00:00+02:00"),
            ("2026-10-25T02:30:00+01:00", "2026-10-25T02:30:00+01:00"),
        ] {
            assert_eq!(read(text).as_deref(), Some(meant), "{text}");
        }
    }

    #[test]
    fn nonsense_is_no_moment() {
        for text in [
            "at",
            "soon",
            "31 June",
            "06/07/2026",
            "13pm",
            "today 48:00",
            "2026-06-15té",
            "8",
        ] {
            assert_eq!(read(text), None, "{text}");
        }
    }
}
