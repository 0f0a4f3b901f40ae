//! The rows of one trip, and the one row that they come to.

use super::order;
use super::visit::Visit;
use crate::ingest::layout::raw::RawTrip;
use crate::model::flag::Code;
use crate::model::trip::{Field, Status};

/// More rival rows at one end than this show the contradiction no better.
const MAX_RIVALS: usize = 8;

#[derive(Default)]
pub struct Trip {
    /// Its scheduled stops, unless it has none.
    pub visits: Vec<Visit>,
    pub added: Vec<Visit>,
    pub pattern: String,
    /// The lowest and highest sequence of `visits`.
    span: Option<[u32; 2]>,
    pub lacks_start: bool,
    /// What keeps its last row from being its arrival, or casts doubt on that.
    pub finding: Option<Code>,
}

impl Trip {
    /// Takes note of a row that is about to be added. Those that it shows to be no end lose their text.
    pub fn reach(&mut self, sequence: u32) {
        let [low, high] = self.span.unwrap_or([sequence; 2]);
        let span = [sequence.min(low), sequence.max(high)];
        self.span = Some(span);
        for visit in self.visits.iter_mut().rev().take(2) {
            if !span.contains(&visit.marks.sequence) {
                visit.in_full = None;
            }
        }
    }

    /// So far.
    pub fn is_end(&self, sequence: u32) -> bool {
        self.span.is_some_and(|span| span.contains(&sequence))
    }

    pub fn rows(&mut self, is_added: bool) -> &mut Vec<Visit> {
        if is_added {
            &mut self.added
        } else {
            &mut self.visits
        }
    }

    pub fn first(&self) -> &Visit {
        &self.visits[0]
    }

    pub fn last(&self) -> &Visit {
        &self.visits[self.visits.len() - 1]
    }

    /// The first finding stands. Nothing outweighs a row that says that it is the last.
    pub fn find(&mut self, code: Code) {
        let last = self.last().marks;
        if last.is_last != Some(true) || last.is_skipped {
            self.finding.get_or_insert(code);
        }
    }

    pub fn put_in_order(&mut self, by_schedule: bool) {
        if self.visits.is_empty() {
            self.visits = std::mem::take(&mut self.added);
        }
        self.visits.sort_by_key(|visit| visit.marks.sequence);
        if by_schedule && !order::by_schedule(&mut self.visits) {
            self.find(Code::StopOrderUnsure);
        }
    }

    /// The distinct rows that have the place of `end`. More than one means that the export contradicts itself.
    pub fn rivals_of(&self, end: &Visit) -> Vec<&Visit> {
        let mut rivals: Vec<&Visit> = self
            .visits
            .iter()
            .filter(|visit| visit.marks.sequence == end.marks.sequence)
            .collect();
        rivals.sort_unstable_by_key(|visit| (&visit.cells, visit.call.line));
        rivals.dedup_by(|a, b| a.cells == b.cells);
        rivals.truncate(MAX_RIVALS);
        rivals
    }

    pub fn join<'a>(&self, first: &'a Visit, last: &'a Visit) -> RawTrip<'a> {
        let text = |field: Field| match field {
            _ if field.is_arrival() || field == Field::StopId => last.cells.get(field),
            _ if field.is_time() && self.lacks_start => "",
            _ if field.is_time() || !first.cells.get(field).is_empty() => first.cells.get(field),
            _ => last.cells.get(field),
        };
        let (declared, remark) = match last.cells.declared {
            declared @ Some(_) => (declared, last.cells.remark),
            None if last.marks.is_added => {
                (Some(Status::NotInService), Some(Code::UnscheduledTrip))
            }
            None if self.visits.iter().all(|visit| visit.marks.is_skipped) => {
                (Some(Status::Cancelled), None)
            }
            None => (None, self.finding),
        };
        RawTrip {
            fields: std::array::from_fn(|place| text(Field::ALL[place]).into()),
            declared,
            forecast: [
                first.cells.forecast[0] || first.marks.is_skipped,
                last.cells.forecast[1] || self.finding == Some(Code::ShortOfLastStop),
            ],
            remark,
        }
    }
}
