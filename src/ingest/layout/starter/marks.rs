//! Drafts the tests that mark rows: cancelled, only a forecast, or a trip's first or last stop.

use std::collections::BTreeMap;

use super::column::{Column, Hints};
use super::line::{Line, Test};
use crate::ingest::parse::status::{Heading, Meaning};
use crate::model::id::squash;

/// A column with more values than this holds no status.
const MOST_VALUES: usize = 12;
/// So many rows do not all keep to the timetable by chance.
const LEAST_COPIES: usize = 5;

const STATUS: Hints = "status state zustand statut estado outcome source quelle";
const CANCELLED: Hints = "cancel ausfall aus annul supprim";

/// One value of a column, and what its rows show.
struct Word<'a> {
    text: &'a str,
    meaning: Option<Meaning>,
    rows: usize,
    /// Rows whose actual time is the scheduled one.
    copies: usize,
    untimed: usize,
}

impl Word<'_> {
    fn is_unseen(&self) -> bool {
        10 * (self.copies + self.untimed) >= 9 * self.rows
    }
}

fn words<'a>(column: &Column<'a>, delays_s: &[Option<i64>]) -> Vec<Word<'a>> {
    // Any other column is read as a source is, in which "scheduled" means a forecast too.
    let like = match column.suggests(CANCELLED) && !column.suggests("reason code grund") {
        true => "cancelled",
        false => "time_source",
    };
    let kinds = [column.name, like].map(Heading::find);
    let meaning = |text| kinds.iter().flatten().next()?.meaning(text);
    let mut words = BTreeMap::new();
    for (&text, &delay_s) in column.cells.iter().zip(delays_s) {
        let word = words.entry(text).or_insert_with(|| Word {
            text,
            meaning: meaning(text),
            rows: 0,
            copies: 0,
            untimed: 0,
        });
        word.rows += 1;
        word.copies += usize::from(delay_s == Some(0));
        word.untimed += usize::from(delay_s.is_none());
    }
    words.into_values().collect()
}

/// The test for rows that are cancelled or forecasts, from the first of `columns` that surely gives one.
pub fn of_rows<'a>(
    columns: &[&'a Column<'a>],
    delays_s: &[Option<i64>],
    wanted: Meaning,
) -> Option<Line<Test<'a>>> {
    let mut doubtful = Vec::new();
    for &column in columns {
        if column.distinct() > MOST_VALUES {
            continue;
        }
        let words = words(column, delays_s);
        let those = |fits: &dyn Fn(&Word<'_>) -> bool| {
            let is = Vec::from_iter(words.iter().filter(|word| fits(word)).map(|word| word.text));
            (!is.is_empty()).then_some(Test { column, is })
        };
        let is_usual = Heading::find(column.name).is_some();
        let some_were_seen = words.iter().any(|word| !word.is_unseen());
        let is_status = is_usual || words.iter().any(|word| word.meaning == Some(Meaning::Ran));
        // Elsewhere "planned" or "missed" may be about something else, so the rows must bear it out.
        let is_sure = |word: &Word<'_>| {
            word.meaning == Some(wanted) && (is_status || (some_were_seen && word.is_unseen()))
        };
        if let Some(test) = those(&is_sure) {
            return Some(Line::Guess(test));
        }
        doubtful.extend(those(&|word| match wanted {
            Meaning::Cancelled => word.meaning == Some(wanted),
            _ => {
                let is_unknown = word.meaning.is_none() && column.suggests(STATUS);
                is_unknown && some_were_seen && word.is_unseen() && word.copies >= LEAST_COPIES
            }
        }));
    }
    let why = match wanted {
        Meaning::Cancelled => "these rows have times of their own. Remove this line if they ran",
        _ => "these rows only repeat the timetable. Remove this line if they were observed",
    };
    (!doubtful.is_empty()).then_some(Line::Open {
        why,
        choices: doubtful,
    })
}

/// The tests for a first and a last stop, from a column that has a word for each.
pub fn of_ends<'a>(columns: &[&'a Column<'a>]) -> Option<[Test<'a>; 2]> {
    const WORDS: [&[&str]; 2] = [
        &["start", "startpoint", "first", "firststop", "origin"],
        &["end", "endpoint", "last", "laststop", "destination"],
    ];
    let mut few = columns.iter().filter(|column| column.distinct() <= 4);
    few.find_map(|&column| {
        let [first, last] = WORDS.map(|words| {
            let word = column
                .filled()
                .find(|cell| words.contains(&&*squash(cell)))?;
            let is = vec![word];
            Some(Test { column, is })
        });
        Some([first?, last?])
    })
}
