//! Reads a range of dates as people write it, such as `2026-W25` or "last month".

use chrono::{Datelike, Months, NaiveDate, Weekday};

use super::day::{DateRange, Day, MONTHS, WEEKDAYS};

impl DateRange {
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
