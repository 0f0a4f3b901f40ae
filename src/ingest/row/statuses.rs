//! Reads what a row's status says of it, and flags the words that are not known.

use ecow::EcoString;
use foldhash::HashMap;

use super::conventions::StatusesRead;
use super::rules::add_flag;
use crate::ingest::layout::fitted::Layout;
use crate::ingest::layout::raw::RawTrip;
use crate::ingest::ledger::{Flag, Ledger};
use crate::ingest::parse::status::{Meaning, key};
use crate::ingest::read::batch::Record;
use crate::model::flag::Code;
use crate::model::trip::Status;
use crate::model::visit::{Fault, StopRole};
use crate::model::words::clip_to;

const WORD_CHARS: usize = 40;

/// One spelling in one column.
struct Word {
    meaning: Option<Meaning>,
    row_count: u64,
    /// Kept only where the word may flag its rows.
    lines: Vec<u32>,
}

pub struct StatusReader<'a> {
    layout: &'a Layout,
    /// For each of the layout's status columns.
    words: Vec<HashMap<EcoString, Word>>,
}

impl<'a> StatusReader<'a> {
    pub fn new(layout: &'a Layout) -> Self {
        Self {
            layout,
            words: layout.statuses.iter().map(|_| HashMap::default()).collect(),
        }
    }

    /// Counts the record's words, and marks `raw` as they say.
    #[inline]
    pub fn read(&mut self, record: Record<'_>, raw: &mut RawTrip<'_>) {
        let null = &self.layout.profile.null;
        for (column, words) in self.layout.statuses.iter().zip(&mut self.words) {
            let cell = column.cell(record, null);
            let word = match words.get_mut(cell) {
                Some(word) => word,
                None => words.entry(cell.into()).or_insert(Word {
                    meaning: column.meaning(record, null),
                    row_count: 0,
                    lines: Vec::new(),
                }),
            };
            word.row_count += 1;
            match word.meaning {
                None if column.heading.is_sure => word.lines.push(record.line),
                Some(Meaning::Unclear) => word.lines.push(record.line),
                meaning => mark(raw, meaning, self.layout),
            }
        }
    }

    /// For a record that has been read already.
    pub fn read_again(&self, record: Record<'_>, raw: &mut RawTrip<'_>) {
        for (column, words) in self.layout.statuses.iter().zip(&self.words) {
            let word = words.get(column.cell(record, &self.layout.profile.null));
            mark(raw, word.and_then(|word| word.meaning), self.layout);
        }
    }

    /// Only now is it known which word is each column's commonest.
    pub fn finish(&self, ledger: &mut Ledger) -> StatusesRead {
        let mut read = StatusesRead::default();
        let mut unknown: HashMap<u32, &str> = HashMap::default();
        for (column, words) in self.layout.statuses.iter().zip(&self.words) {
            let marks_rows = |word: &Word| word.meaning > Some(Meaning::Ran);
            if column.heading.is_sure || words.values().any(marks_rows) {
                read.columns.push(self.layout.header[column.column].clone());
            }
            let mut in_doubt = words
                .iter()
                .filter(|(_, word)| !word.lines.is_empty())
                .peekable();
            let usual = in_doubt.peek().and_then(|_| commonest(words));
            for (text, word) in in_doubt {
                if word.meaning.is_none() && usual == Some(key(text)) {
                    read.assumed.insert(clip_to(text, WORD_CHARS));
                } else {
                    // A column that may be about something else may hold what nobody asked to seal.
                    let text = if column.heading.is_sure {
                        text.as_str()
                    } else {
                        ""
                    };
                    unknown.extend(word.lines.iter().map(|&line| (line, text)));
                }
            }
        }
        if !unknown.is_empty() {
            flag_lines(ledger, &unknown);
        }
        read
    }
}

#[inline]
fn mark(raw: &mut RawTrip<'_>, meaning: Option<Meaning>, layout: &Layout) {
    match meaning {
        Some(Meaning::Cancelled) => raw.declared = raw.declared.or(Some(Status::Cancelled)),
        // A bus leaves a stop after it arrives there.
        Some(Meaning::UnderWay) if layout.profile.stops.is_none() => raw.forecast.arrival = true,
        Some(Meaning::UnderWay | Meaning::Forecast) => {
            raw.forecast.departure = true;
            raw.forecast.arrival = true;
        }
        Some(Meaning::Ran | Meaning::Unclear) | None => {}
    }
}

/// The key of the word that more rows have than any other. An empty cell is a word too.
fn commonest(words: &HashMap<EcoString, Word>) -> Option<String> {
    let mut counts: HashMap<String, u64> = HashMap::default();
    for (text, word) in words {
        *counts.entry(key(text)).or_default() += word.row_count;
    }
    let most = counts.values().copied().max()?;
    let mut leaders = counts.into_iter().filter(|&(_, rows)| rows == most);
    let (leader, _) = leaders.next()?;
    leaders.next().is_none().then_some(leader)
}

/// A stop's row flags its visit, and its trip too if it gave the arrival.
fn flag_lines(ledger: &mut Ledger, words: &HashMap<u32, &str>) {
    for place in 0..ledger.rows.len() {
        let row = &ledger.rows[place];
        let mut line = row.line;
        for call in ledger.calls.of_mut(row.origin()) {
            if words.contains_key(&call.line) {
                call.fault.get_or_insert(Fault::UnknownStatus);
            }
            if call.role == StopRole::Last {
                line = call.line;
            }
        }
        if let Some(word) = words.get(&line) {
            let flag = Flag::new(Code::UnknownStatus, None, &clip_to(word, WORD_CHARS));
            add_flag(ledger, place, flag);
        }
    }
}
