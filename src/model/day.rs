//! Calendar days and ranges of them.

use std::fmt;

use chrono::{Datelike, Months, NaiveDate, Weekday};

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

    fn quarter(self) -> DateRange {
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
    pub const FORMS: &str = "a date (2026-06-15), two dates, the earlier first (2026-06-15..2026-06-19), an ISO week \
                             (2026-W25), a month (2026-06, July), a quarter (2026-Q3), a year (2026), \"this week\", \"last week\", \"last 2 weeks\", \
                             \"this month\", \"last month\", \"yesterday\", \"Friday\" or \"last Friday\"";

    /// Reads any of [`Self::FORMS`]. Words count from `latest`.
    pub fn parse(text: &str, latest: Option<Day>) -> Option<Self> {
        let text = text.to_lowercase().replace('_', " ");
        let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
        if let Some(range) =
            latest.and_then(|latest| Self::in_words(&text.replace('-', " "), latest))
        {
            return Some(range);
        }
        let end = |text: &str| Self::period(text).or_else(|| Self::in_words(text.trim(), latest?));
        Self::period(&text).or_else(|| {
            // "October" has a "to" of its own.
            ["..", " to ", "to", ",", ":", "//", "/"]
                .iter()
                .find_map(|joiner| {
                    let (from, to) = text.split_once(joiner)?;
                    let to = end(to)?.to;
                    // "Monday to Friday" starts on the Monday before that Friday.
                    let named = latest.and_then(|_| Self::latest_named(from.trim(), to));
                    let range = Self {
                        from: named.or_else(|| end(from))?.from,
                        to,
                    };
                    (range.from <= range.to).then_some(range)
                })
        })
    }

    fn in_words(text: &str, today: Day) -> Option<Self> {
        let day = match text {
            "this week" => return Some(today.week()),
            "last week" => return Some(today.plus(-7).week()),
            "this month" => return Some(today.month()),
            "last month" => return Some(today.month().from.plus(-1).month()),
            "this quarter" => return Some(today.quarter()),
            "last quarter" => return Some(today.quarter().from.plus(-1).quarter()),
            "today" => today,
            "yesterday" => today.plus(-1),
            _ => {
                let Some(rest) = text.strip_prefix("last ").or(text.strip_prefix("past ")) else {
                    return Self::latest_named(text, today);
                };
                return Self::up_to(today, rest).or_else(|| {
                    let named = Self::latest_named(rest, today)?;
                    if named.contains(today) {
                        Self::latest_named(rest, named.from.plus(-1))
                    } else {
                        Some(named)
                    }
                });
            }
        };
        Some(Self { from: day, to: day })
    }

    /// "friday", "july", "8 july" or "july 8": the latest that has begun by `today`.
    fn latest_named(text: &str, today: Day) -> Option<Self> {
        let (name, date) = match text.split_once(' ') {
            Some((date, name)) if date.starts_with(|c: char| c.is_ascii_digit()) => {
                (name, Some(date))
            }
            Some((name, date)) => (name, Some(date)),
            None => (text, None),
        };
        let date = date.map(|date| {
            date.trim_end_matches(['s', 't', 'n', 'd', 'r', 'h'])
                .parse::<u32>()
        });
        let date = date.transpose().ok()?;
        let is_named = |full: &str| name.len() >= 3 && full.to_lowercase().starts_with(name);
        (0..366).map(|back| today.plus(-back)).find_map(|day| {
            let (alone, is_of_month) = (
                Self { from: day, to: day },
                is_named(MONTHS[day.date().month0() as usize]),
            );
            match date {
                Some(date) => (is_of_month && day.date().day() == date).then_some(alone),
                None if is_of_month => Some(day.month()),
                None => is_named(WEEKDAYS[day.weekday()]).then_some(alone),
            }
        })
    }

    /// "2 weeks", "ten days" or "3 months", of which `today` is the last day.
    fn up_to(today: Day, text: &str) -> Option<Self> {
        const NUMBERS: [&str; 12] = [
            "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten",
            "eleven", "twelve",
        ];
        let (count, unit) = text.split_once(' ')?;
        let in_words = (1..)
            .zip(NUMBERS)
            .find_map(|(number, word)| (word == count).then_some(number));
        let count: u16 = in_words
            .or(count.parse().ok())
            .filter(|count| (1..=1000).contains(count))?;
        let next = today.plus(1);
        let from = match unit.trim_end_matches('s') {
            "day" => next.plus(-i32::from(count)),
            "week" => next.plus(-7 * i32::from(count)),
            "month" => next
                .date()
                .checked_sub_months(Months::new(count.into()))?
                .into(),
            _ => return None,
        };
        Some(Self { from, to: today })
    }

    fn period(text: &str) -> Option<Self> {
        let text = text.trim();
        let year = |digits: &str| digits.parse().ok().filter(|_| digits.len() == 4);
        if let Some(day) = Day::parse(text) {
            return Some(Self { from: day, to: day });
        }
        if let Some(year @ 1970..) = year(text) {
            return Some(Self {
                from: Day::from_ymd(year, 1, 1)?,
                to: Day::from_ymd(year, 12, 31)?,
            });
        }
        if let Some((digits, quarter)) = text.split_once('q') {
            let quarter = quarter
                .parse::<u32>()
                .ok()
                .filter(|quarter| (1..=4).contains(quarter))?;
            return Day::from_ymd(year(digits.trim_end_matches(['-', ' ']))?, 3 * quarter, 1)
                .map(Day::quarter);
        }
        if let Some((name, digits)) = text.split_once(' ') {
            let month = MONTHS
                .iter()
                .position(|month| name.len() >= 3 && month.starts_with(name))?;
            return Day::from_ymd(year(digits)?, month as u32 + 1, 1).map(Day::month);
        }
        if let Some((digits, week)) = text.split_once('w') {
            let year = year(digits.trim_end_matches('-'))?;
            return Some(
                Day::from(NaiveDate::from_isoywd_opt(
                    year,
                    week.parse().ok()?,
                    Weekday::Mon,
                )?)
                .week(),
            );
        }
        let (digits, month) = text.split_once('-')?;
        Day::from_ymd(year(digits)?, month.parse().ok()?, 1).map(Day::month)
    }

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

    fn read(text: &str) -> Option<String> {
        DateRange::parse(text, Day::parse("2026-06-19")).map(DateRange::as_argument)
    }

    #[test]
    fn every_joiner_gives_the_same_range() {
        for joiner in ["..", " to ", ",", ":", "/", "//", " .. ", " TO "] {
            assert_eq!(
                read(&format!("2026-06-15{joiner}2026-06-17")).unwrap(),
                "2026-06-15..2026-06-17"
            );
        }
    }

    #[test]
    fn weeks_and_months() {
        assert_eq!(read("2026-W25").unwrap(), "2026-06-15..2026-06-21");
        assert_eq!(read("2026-W53").unwrap(), "2026-12-28..2027-01-03");
        assert_eq!(read("This Week").unwrap(), "2026-06-15..2026-06-21");
        assert_eq!(read("last_week").unwrap(), "2026-06-08..2026-06-14");
        assert_eq!(read("2024-02").unwrap(), "2024-02-01..2024-02-29");
        assert_eq!(read("October 2026").unwrap(), "2026-10-01..2026-10-31");
        assert_eq!(
            read("October 2026 to November 2026").unwrap(),
            "2026-10-01..2026-11-30"
        );
        assert_eq!(
            read("2026-W24..2026-W25").unwrap(),
            "2026-06-08..2026-06-21"
        );
    }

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

    #[test]
    fn nonsense_is_not_a_range() {
        for text in [
            "",
            "2026-06-31",
            "2025-W53",
            "2026-06-17..2026-06-15",
            "06/07/2026",
            "soon",
            "26-06",
        ] {
            assert_eq!(read(text), None, "{text}");
        }
    }
}
