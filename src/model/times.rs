//! Days of the week and times of day, as people write them.

use crate::model::day::WEEKDAYS;

/// The parts of the day, and the hour at which each starts.
pub const BANDS: [&str; 5] = ["early", "morning", "midday", "evening", "night"];
pub const BAND_HOURS: [i32; 5] = [0, 6, 10, 16, 20];

/// A set of weekdays, a bit each from Monday.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Weekdays(u8);

impl Weekdays {
    pub const ALL: Self = Self(0x7f);
    pub const FORMS: &str =
        "day names such as monday, \"mon,wed\" or mon-fri, or weekdays or weekend";

    pub fn parse(text: &str) -> Option<Self> {
        let named = |word: &str| {
            let word = word.trim().trim_end_matches('s');
            WEEKDAYS
                .iter()
                .position(|day| word.len() >= 3 && day.to_lowercase().starts_with(word))
        };
        let part = |part: &str| {
            let (first, last) = match part.trim().trim_end_matches('s') {
                "weekday" => (0, 4),
                "weekend" => (5, 6),
                _ => {
                    let (first, last) = part.split_once('-').unwrap_or((part, part));
                    (named(first)?, named(last)?)
                }
            };
            Some(
                (0..=(last + 7 - first) % 7).fold(0, |days, step| days | 1 << ((first + step) % 7)),
            )
        };
        text.to_lowercase()
            .split(',')
            .try_fold(0, |days, text| Some(days | part(text)?))
            .map(Self)
    }

    pub fn bits(self) -> u8 {
        self.0
    }

    pub fn names(self) -> impl Iterator<Item = &'static str> {
        (0..7)
            .filter(move |day| self.0 >> day & 1 == 1)
            .map(|day| WEEKDAYS[day])
    }
}

/// A stretch of the local day, which may run past midnight.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Window {
    pub from_minute: i32,
    pub minutes: i32,
}

impl Window {
    pub const FORMS: &str = "a time such as 08:05, a window such as 07:00-10:00, or early, morning, midday, evening or night";

    pub fn band(place: usize) -> Self {
        let start = |place: usize| BAND_HOURS.get(place).unwrap_or(&24) * 60;
        Self {
            from_minute: start(place),
            minutes: start(place + 1) - start(place),
        }
    }

    /// "at 08:05", or "07:00-10:00".
    pub fn in_words(self) -> String {
        match self.to_string() {
            both if self.minutes == 1 => format!("at {}", &both[..5]),
            both => both,
        }
    }

    pub fn parse(text: &str) -> Option<Self> {
        if let Some(place) = BANDS
            .iter()
            .position(|band| band.eq_ignore_ascii_case(text.trim_end_matches('s')))
        {
            return Some(Self::band(place));
        }
        let minute = |clock: &str| {
            let (hour, minute) = clock.trim().split_once(':').unwrap_or((clock.trim(), "0"));
            let hour = i32::from(hour.parse::<u8>().ok()?);
            let minute = i32::from(minute.parse::<u8>().ok()?);
            (minute < 60 && hour * 60 + minute <= 1440).then_some(hour * 60 + minute)
        };
        if let Some(only) = minute(text).filter(|_| text.contains(':')) {
            return Some(Self {
                from_minute: only % 1440,
                minutes: 1,
            });
        }
        let (from, to) = ["..", "-", "–", " to "]
            .iter()
            .find_map(|joiner| text.split_once(joiner))?;
        let from = minute(from)?;
        let to = minute(to)?;
        (from != to).then_some(Self {
            from_minute: from % 1440,
            minutes: (to - from - 1).rem_euclid(1440) + 1,
        })
    }
}

impl std::fmt::Display for Window {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let from = self.from_minute;
        let to = (from + self.minutes - 1) % 1440 + 1;
        write!(
            f,
            "{:02}:{:02}-{:02}:{:02}",
            from / 60,
            from % 60,
            to / 60,
            to % 60
        )
    }
}
