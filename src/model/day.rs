//! Calendar days and ranges of them.

use std::fmt;

use chrono::{Datelike, Months, NaiveDate};

pub const DAY_S: i64 = 86_400;
pub const WEEKDAYS: [&str; 7] = [
    "Monday",
    "Tuesday",
    "Wednesday",
    "Thursday",
    "Friday",
    "Saturday",
    "Sunday",
];
pub const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

/// `08:05:00`; the hours may pass 24.
pub fn time_text(seconds: i64) -> String {
    format!(
        "{:02}:{:02}:{:02}",
        seconds / 3600,
        seconds / 60 % 60,
        seconds % 60
    )
}

/// A date, as days since 1 January 1970.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Day(pub i32);

impl Day {
    /// `None` for a date that does not exist.
    pub fn from_ymd(year: i32, month: u32, day: u32) -> Option<Self> {
        NaiveDate::from_ymd_opt(year, month, day).map(Self::from)
    }

    /// The day on which a local time falls.
    pub fn containing(local_s: i64) -> Self {
        Self(local_s.div_euclid(DAY_S) as i32)
    }

    /// Reads `YYYY-MM-DD`.
    pub fn parse(text: &str) -> Option<Self> {
        let mut parts = text.trim().split('-');
        let year = parts.next()?;
        let month = parts.next()?;
        let day = parts.next()?;
        if year.len() != 4 || parts.next().is_some() {
            return None;
        }
        Self::from_ymd(year.parse().ok()?, month.parse().ok()?, day.parse().ok()?)
    }

    /// As the calendar has it.
    pub fn date(self) -> NaiveDate {
        NaiveDate::from_epoch_days(self.0).unwrap_or_default()
    }

    /// As `YYYY-MM-DD`.
    pub fn push_to(self, text: &mut String) {
        let date = self.date();
        let year @ 0..=9999 = i64::from(date.year()) else {
            return text.push_str(&date.to_string());
        };
        push_two_digits(text, "", year / 100);
        push_two_digits(text, "", year);
        push_two_digits(text, "-", date.month().into());
        push_two_digits(text, "-", date.day().into());
    }

    /// Its start, in local seconds since 1970.
    pub fn midnight_s(self) -> i64 {
        i64::from(self.0) * DAY_S
    }

    /// So many days later.
    pub fn plus(self, days: i32) -> Self {
        Self(self.0 + days)
    }

    /// 0 for Monday.
    pub fn weekday(self) -> usize {
        (self.0 + 3).rem_euclid(7) as usize
    }

    /// From its Monday to its Sunday.
    pub fn week(self) -> DateRange {
        let monday = self.plus(-(self.weekday() as i32));
        DateRange {
            from: monday,
            to: monday.plus(6),
        }
    }

    /// The whole of its month.
    pub fn month(self) -> DateRange {
        let first = self.plus(-(self.date().day0() as i32));
        let next = first
            .date()
            .checked_add_months(Months::new(1))
            .map_or(first, Self::from);
        DateRange {
            from: first,
            to: next.plus(-1),
        }
    }

    /// The whole of its quarter.
    pub(super) fn quarter(self) -> DateRange {
        let earlier = self.date().month0() % 3;
        let first = (0..earlier).fold(self.month(), |month, _| month.from.plus(-1).month());
        let last = (earlier..2).fold(self.month(), |month, _| month.to.plus(1).month());
        DateRange {
            from: first.from,
            to: last.to,
        }
    }

    /// The ISO week, as `2026-W25`.
    pub fn week_name(self) -> String {
        let week = self.date().iso_week();
        format!("{}-W{:02}", week.year(), week.week())
    }
}

impl From<NaiveDate> for Day {
    fn from(date: NaiveDate) -> Self {
        Self(date.to_epoch_days())
    }
}

impl fmt::Display for Day {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        self.push_to(&mut text);
        f.write_str(&text)
    }
}

/// A list may have millions of times, and padding by `format!` took a quarter of its time.
#[inline]
pub fn push_two_digits(text: &mut String, mark: &str, number: i64) {
    text.push_str(mark);
    for digit in [number / 10 % 10, number % 10] {
        text.push(char::from(b'0' + (digit as u8 & 15)));
    }
}

impl serde::Serialize for Day {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> serde::Deserialize<'de> for Day {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        Self::parse(&text).ok_or_else(|| serde::de::Error::custom("not a date"))
    }
}

impl schemars::JsonSchema for Day {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Day".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({ "type": "string" })
    }
}

/// Dates from one to another, both included.
#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    serde::Serialize,
    serde::Deserialize,
    schemars::JsonSchema,
)]
pub struct DateRange {
    pub from: Day,
    pub to: Day,
}

impl DateRange {
    pub const ALL: Self = Self {
        from: Day(i32::MIN),
        to: Day(i32::MAX),
    };

    pub fn contains(self, day: Day) -> bool {
        self.from <= day && day <= self.to
    }

    pub fn overlap(self, other: Self) -> Option<Self> {
        let shared = Self {
            from: self.from.max(other.from),
            to: self.to.min(other.to),
        };
        (shared.from <= shared.to).then_some(shared)
    }

    pub fn meets_any(self, others: &[Self]) -> bool {
        others.iter().any(|&other| self.overlap(other).is_some())
    }

    /// `days`, which are in order, as ranges of consecutive dates.
    pub fn runs(days: impl IntoIterator<Item = Day>) -> Vec<Self> {
        let mut runs: Vec<Self> = Vec::new();
        for day in days {
            match runs.last_mut() {
                Some(last) if last.to.plus(1) == day => last.to = day,
                _ => runs.push(Self { from: day, to: day }),
            }
        }
        runs
    }

    /// As much of its last week as it holds, if it has several.
    pub fn last_week(self) -> Option<Self> {
        // A month may end on a Tuesday, and two days are no week.
        let from = match self.to.weekday() {
            4.. => self.to.week().from,
            _ => self.to.plus(-6),
        };
        Some(Self { from, ..self }).filter(|week| self.from < week.from)
    }

    pub fn day_count(self) -> i32 {
        self.to.0 - self.from.0 + 1
    }

    /// For whole calendar months, as many before. Else the same weekdays one week earlier, or more
    /// weeks if the two would overlap: 15-19 June gives 8-12 June.
    pub fn period_before(self) -> Self {
        if self.from == self.from.month().from && self.to == self.to.month().to {
            let months = self.days().filter(|day| day.date().day() == 1);
            let from = months.fold(self.from, |first, _| first.plus(-1).month().from);
            return Self {
                from,
                to: self.from.plus(-1),
            };
        }
        let shift = (self.day_count() + 6) / 7 * 7;
        Self {
            from: self.from.plus(-shift),
            to: self.to.plus(-shift),
        }
    }

    pub fn days(self) -> impl Iterator<Item = Day> {
        (self.from.0..=self.to.0).map(Day)
    }

    /// The range as a `date_range` argument.
    pub fn as_argument(self) -> String {
        format!("{}..{}", self.from, self.to)
    }
}

impl fmt::Display for DateRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.from == self.to {
            self.from.fmt(f)
        } else {
            write!(f, "{} to {}", self.from, self.to)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_period_before_keeps_to_months_or_else_to_weekdays() {
        let before = |text| {
            DateRange::parse(text, None)
                .unwrap()
                .period_before()
                .as_argument()
        };
        assert_eq!(before("2026-03"), "2026-02-01..2026-02-28");
        assert_eq!(before("2026-01..2026-03"), "2025-10-01..2025-12-31");
        assert_eq!(before("2026-06-01..2026-06-10"), "2026-05-18..2026-05-27");
    }
}
