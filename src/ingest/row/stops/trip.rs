//! The rows of one trip, and the one row that they come to.

use super::order;
use super::stop_row::StopRow;
use crate::ingest::layout::raw::{Forecast, RawTrip};
use crate::model::flag::Code;
use crate::model::trip::{Field, Status};

/// More rival rows at one end than this show the contradiction no better.
const MAX_RIVALS: usize = 8;

#[derive(Default)]
pub struct Trip {
    /// Its scheduled stops, unless it has none.
    pub rows: Vec<StopRow>,
    pub added: Vec<StopRow>,
    pub pattern: String,
    /// The lowest and highest sequence of `rows`.
    ends: Option<[u32; 2]>,
    pub lacks_start: bool,
    /// What keeps its last row from being its arrival, or casts doubt on that.
    pub finding: Option<Code>,
}

/// One choice of a trip's first and last row.
#[derive(Clone, Copy)]
pub struct Reading<'a> {
    pub first: &'a StopRow,
    pub last: &'a StopRow,
    /// The trip that it makes is known by this line.
    pub line: u32,
}

impl Trip {
    /// Takes note of a row that is about to be added. Those that it shows to be no end lose their text.
    pub fn reach(&mut self, sequence: u32) {
        let [low, high] = self.ends.unwrap_or([sequence; 2]);
        let ends = [sequence.min(low), sequence.max(high)];
        self.ends = Some(ends);
        for row in self.rows.iter_mut().rev().take(2) {
            if !ends.contains(&row.sequence) {
                row.in_full = None;
            }
        }
    }

    /// Whether no row so far lies beyond it.
    pub fn is_end(&self, sequence: u32) -> bool {
        self.ends.is_some_and(|ends| ends.contains(&sequence))
    }

    pub fn rows_mut(&mut self, is_added: bool) -> &mut Vec<StopRow> {
        if is_added {
            &mut self.added
        } else {
            &mut self.rows
        }
    }

    pub fn first(&self) -> &StopRow {
        &self.rows[0]
    }

    pub fn last(&self) -> &StopRow {
        &self.rows[self.rows.len() - 1]
    }

    /// The first finding stands. Nothing outweighs a row that says that it is the last.
    pub fn find(&mut self, code: Code) {
        let last = self.last();
        if last.in_full().is_last != Some(true) || last.call.is_skipped {
            self.finding.get_or_insert(code);
        }
    }

    pub fn put_in_order(&mut self, by_schedule: bool) {
        if self.rows.is_empty() {
            self.rows = std::mem::take(&mut self.added);
        }
        // Of rival rows for the last stop, the one that stands comes last.
        self.rows.sort_by(|a, b| {
            let by_sequence = a.sequence.cmp(&b.sequence);
            by_sequence.then_with(|| b.call.precedence().cmp(&a.call.precedence()))
        });
        if by_schedule && !order::by_schedule(&mut self.rows) {
            self.find(Code::StopOrderUnsure);
        }
    }

    /// Each trip that the rows come to. Rival rows at an end each make one, so that they are flagged as a conflict
    /// and none is chosen. There is always one, and it comes first.
    pub fn readings(&self) -> impl Iterator<Item = Reading<'_>> {
        let firsts = self.rivals_of(self.first());
        let mut lasts = self.rivals_of(self.last());
        let main_first = firsts[0];
        let main_last = lasts[0];
        let is_one_stop = main_first.sequence == main_last.sequence;
        if is_one_stop {
            lasts.clear();
        }
        let by_first = firsts.into_iter().map(move |first| Reading {
            first,
            last: if is_one_stop { first } else { main_last },
            line: first.call.line,
        });
        let by_last = lasts.into_iter().skip(1).map(move |last| Reading {
            first: main_first,
            last,
            line: last.call.line,
        });
        by_first.chain(by_last)
    }

    /// The distinct rows that have the place of `end`. More than one means that the export contradicts itself.
    fn rivals_of(&self, end: &StopRow) -> Vec<&StopRow> {
        let mut rivals: Vec<&StopRow> = self
            .rows
            .iter()
            .filter(|row| row.sequence == end.sequence)
            .collect();
        rivals.sort_unstable_by_key(|row| {
            (&row.in_full().cells, row.call.precedence(), row.call.line)
        });
        rivals.dedup_by(|a, b| a.in_full().cells == b.in_full().cells);
        rivals.truncate(MAX_RIVALS);
        rivals
    }

    pub fn join<'a>(&self, Reading { first, last, .. }: Reading<'a>) -> RawTrip<'a> {
        let text = |field: Field| match field {
            _ if field.is_arrival() || field == Field::StopId => last.cell(field),
            _ if field.is_time() && self.lacks_start => "",
            _ if field.is_time() || !first.cell(field).is_empty() => first.cell(field),
            _ => last.cell(field),
        };
        let of_last = &last.in_full().cells;
        let (declared, remark) = match of_last.declared {
            declared @ Some(_) => (declared, of_last.remark),
            None if last.in_full().is_added => {
                (Some(Status::NotInService), Some(Code::UnscheduledTrip))
            }
            None if self.rows.iter().all(|row| row.call.is_skipped) => {
                (Some(Status::Cancelled), None)
            }
            None => (None, self.finding),
        };
        RawTrip {
            fields: std::array::from_fn(|place| text(Field::ALL[place]).into()),
            declared,
            forecast: Forecast {
                departure: first.in_full().cells.forecast.departure || first.call.is_skipped,
                arrival: of_last.forecast.arrival || self.finding == Some(Code::ShortOfLastStop),
            },
            remark,
        }
    }
}
