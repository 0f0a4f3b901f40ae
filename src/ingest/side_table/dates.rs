//! The dates of a side table, which may be spelt as in exports.

use crate::ingest::parse::date::{DateOrder, WrittenDate};
use crate::ingest::parse::time::time;
use crate::model::day::{DateRange, Day};
use crate::model::words::quoted;

/// The names of a column with a date or a range, of one with a first date, and of one with a last.
pub const DATE_COLUMNS: [&[&str]; 3] = [
    &["dates", "date", "date_range", "service_date"],
    &["from", "date_from", "first_date", "start_date"],
    &["to", "date_to", "last_date", "end_date"],
];

pub struct Dates {
    /// Given, or shown by a date that can go only one way where none goes only the other.
    order: Option<DateOrder>,
    pub need_an_order: bool,
}

/// A cell's first and last date.
fn written(text: &str) -> Option<[WrittenDate; 2]> {
    let date = |text: &str| time(text.trim())?.date;
    let range = || {
        ["..", " to ", " - ", "–"]
            .iter()
            .find_map(|joiner| text.split_once(joiner))
    };
    let (from, to) = range().unwrap_or((text, text));
    Some([date(from)?, date(to)?])
}

impl Dates {
    pub fn among<'a>(cells: impl Iterator<Item = &'a str>, given: Option<DateOrder>) -> Self {
        let mut dates: Vec<WrittenDate> = cells.filter_map(written).flatten().collect();
        dates.retain(|date| !matches!(date, WrittenDate::Known(_)));
        let reads_all =
            |order: &DateOrder| dates.iter().all(|date| date.in_order(*order).is_some());
        let mut fitting = [DateOrder::Dmy, DateOrder::Mdy]
            .into_iter()
            .filter(reads_all);
        let shown = fitting.next().filter(|_| fitting.next().is_none());
        Self {
            order: given.or(shown),
            need_an_order: !dates.is_empty(),
        }
    }

    /// The first and last date that the cells of [`DATE_COLUMNS`] give.
    pub fn bounds(&self, cells: [&str; 3]) -> Result<[Option<Day>; 2], String> {
        let [dates, from, to] =
            cells.map(|text| (!text.is_empty()).then(|| self.range(text)).transpose());
        let dates = dates?;
        let from = from?;
        let to = to?;
        if dates.is_some() && from.or(to).is_some() {
            return Err("it has both dates and from or to. Keep one.".into());
        }
        Ok([
            dates.or(from).map(|range| range.from),
            dates.or(to).map(|range| range.to),
        ])
    }

    fn range(&self, text: &str) -> Result<DateRange, String> {
        if let Some(range) = DateRange::parse(text, None) {
            return Ok(range);
        }
        let unreadable = || {
            format!(
                "{} is not a date or a range. Write 2026-06-15 or 2026-06-15..2026-06-19.",
                quoted(text)
            )
        };
        let day = |date: WrittenDate| -> Result<Day, String> {
            let readings = self
                .order
                .map_or([DateOrder::Dmy, DateOrder::Mdy], |order| [order; 2])
                .map(|order| date.in_order(order));
            match readings {
                [Some(day), Some(same)] if day == same => Ok(day),
                [None, None] => Err(unreadable()),
                _ => Err(format!(
                    "it reads {}, and the file does not show whether the day or the month comes \
                     first. Pass --date-order dmy or --date-order mdy.",
                    quoted(text)
                )),
            }
        };
        let [from, to] = written(text).ok_or_else(unreadable)?;
        let range = DateRange {
            from: day(from)?,
            to: day(to)?,
        };
        (range.from <= range.to)
            .then_some(range)
            .ok_or_else(unreadable)
    }
}
