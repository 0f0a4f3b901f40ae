//! The arguments that choose rows.

use crate::answer::argument::{Argument, Kind};
use crate::model::day::{Day, WEEKDAYS};

pub const ROUTE: Argument = Argument::new(
    "route_id",
    "route",
    Kind::Text,
    "A route, by id, number or label: R-12, r12, 12 or Route 12.",
)
.positional();
pub const DATE_RANGE: Argument = Argument::new(
    "date_range",
    "date-range",
    Kind::Text,
    "A date (2026-06-15), two dates (2026-06-15..2026-06-19), an ISO week (2026-W25), a month (2026-06), \"this \
     week\" or \"last week\". Weeks count from the file's last clean trip. Default: the whole file.",
);
pub const THRESHOLD: Argument = Argument::new(
    "late_threshold_min",
    "threshold",
    Kind::Number(0.0, 1440.0),
    "Minutes at which a trip is late, in place of the sealed threshold. The answer is then marked as a what-if.",
);
pub const VEHICLE: Argument = Argument::new(
    "vehicle",
    "vehicle",
    Kind::Text,
    "Only this vehicle's trips, by plate.",
);
pub const WEEKDAY: Argument = Argument::new(
    "weekday",
    "weekday",
    Kind::Text,
    "Only these days: monday, \"mon,wed\", mon-fri, weekdays or weekend.",
);
pub const TIME_OF_DAY: Argument = Argument::new(
    "time_of_day",
    "time-of-day",
    Kind::Text,
    "Only trips first scheduled in this local window: 07:00-10:00, or early (00-06), morning (06-10), midday \
     (10-16), evening (16-20) or night (20-24).",
);

/// Names for parts of the day, with the hour at which each starts.
pub const BANDS: [(&str, i32); 5] = [
    ("early", 0),
    ("morning", 6),
    ("midday", 10),
    ("evening", 16),
    ("night", 20),
];

/// The place in [`BANDS`] of a minute of the day.
#[inline]
pub fn band_of(minute: i32) -> usize {
    BANDS
        .iter()
        .rposition(|band| band.1 * 60 <= minute)
        .unwrap_or(0)
}

/// A set of weekdays, a bit each from Monday.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Weekdays(u8);

impl Weekdays {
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

    #[inline]
    pub fn contains(self, day: Day) -> bool {
        self.0 >> day.weekday() & 1 == 1
    }

    /// Each day, 0 for Monday.
    pub fn days(self) -> impl Iterator<Item = usize> {
        (0..7).filter(move |day| self.0 >> day & 1 == 1)
    }
}

/// A stretch of the local day, which may run past midnight.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Window {
    pub from_minute: i32,
    pub minutes: i32,
}

impl Window {
    pub const FORMS: &str =
        "a window such as 07:00-10:00, or early, morning, midday, evening or night";

    pub fn band(place: usize) -> Self {
        let start = |place: usize| BANDS.get(place).map_or(24, |band| band.1) * 60;
        Self {
            from_minute: start(place),
            minutes: start(place + 1) - start(place),
        }
    }

    pub fn parse(text: &str) -> Option<Self> {
        if let Some(place) = BANDS
            .iter()
            .position(|band| band.0.eq_ignore_ascii_case(text.trim_end_matches('s')))
        {
            return Some(Self::band(place));
        }
        let minute = |clock: &str| {
            let (hour, minute) = clock.trim().split_once(':').unwrap_or((clock.trim(), "0"));
            let (hour, minute) = (
                i32::from(hour.parse::<u8>().ok()?),
                i32::from(minute.parse::<u8>().ok()?),
            );
            (minute < 60 && hour * 60 + minute <= 1440).then_some(hour * 60 + minute)
        };
        let (from, to) = ["..", "-", "–", " to "]
            .iter()
            .find_map(|joiner| text.split_once(joiner))?;
        let (from, to) = (minute(from)?, minute(to)?);
        (from != to).then_some(Self {
            from_minute: from % 1440,
            minutes: (to - from - 1).rem_euclid(1440) + 1,
        })
    }

    #[inline]
    pub fn contains(self, minute: i32) -> bool {
        minute.wrapping_sub(self.from_minute).rem_euclid(1440) < self.minutes
    }
}

impl std::fmt::Display for Window {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (from, to) = (
            self.from_minute,
            (self.from_minute + self.minutes - 1) % 1440 + 1,
        );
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
