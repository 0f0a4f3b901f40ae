//! Lines whose cells cannot be trusted to lie under their headings. Any of them may be a name or a phone number
//! from a column that nobody asked for, so a cell is sealed only where the sound rows vouch for it.

use std::collections::BTreeMap;

use foldhash::HashSet;

use crate::ingest::layout::find::Recognised;
use crate::ingest::layout::raw::RawTrip;
use crate::ingest::ledger::Ledger;
use crate::ingest::parse::is_null_marker;
use crate::ingest::parse::time::has_clock;
use crate::ingest::read::batch::Record;
use crate::model::trip::Field;

pub struct DoubtfulLines<'a> {
    table: &'a Recognised,
    usual_width: usize,
    /// Columns that are neither read nor kept.
    unread: Vec<usize>,
    /// Those of them whose stray delimiter would move a cell that is sealed, but no time.
    unchecked: Vec<usize>,
    unheaded: Vec<usize>,
    /// By place in the ledger, the id, route and vehicle that each seems to have.
    waiting: Vec<(usize, [String; 3])>,
}

impl<'a> DoubtfulLines<'a> {
    pub fn new(table: &'a Recognised, kept: &[usize]) -> Self {
        let (layout, header) = (&table.layout, &table.layout.header);
        let mut rows_by_width = BTreeMap::<usize, u32>::new();
        for record in table
            .head
            .records()
            .filter(|record| record.line > table.header_line)
        {
            *rows_by_width.entry(record.width()).or_default() += 1;
        }
        let commonest = rows_by_width.into_iter().max_by_key(|&(_, rows)| rows);
        let is_sealed = |column: &usize| layout.reads(*column) || kept.contains(column);
        let unread = Vec::from_iter((0..header.len()).filter(|column| !is_sealed(column)));
        let times = Field::TIMES.map(|field| layout.column_name(field));
        let last_time = header.iter().rposition(|name| times.contains(name));
        let between = last_time.unwrap_or(0)..(0..header.len()).rfind(is_sealed).unwrap_or(0);
        Self {
            table,
            usual_width: commonest.map_or(header.len(), |(width, _)| width),
            unchecked: Vec::from_iter(
                unread
                    .iter()
                    .copied()
                    .filter(|column| between.contains(column)),
            ),
            unheaded: Vec::from_iter(
                unread
                    .iter()
                    .copied()
                    .filter(|&column| header[column].is_empty()),
            ),
            unread,
            waiting: Vec::new(),
        }
    }

    #[inline]
    pub fn is_one(&self, record: Record<'_>, raw: &RawTrip<'_>) -> bool {
        let layout = &self.table.layout;
        let is_even = record.width() == self.usual_width || record.width() == layout.header.len();
        !layout.fits(record)
            || (!is_even && !record.in_sheet && self.has_shifted(record, raw))
            || (!has_digit(raw.get(Field::ActualArrival)) && self.may_be_a_footer(raw))
            || (raw.get(Field::ScheduledArrival).is_empty() && self.may_be_a_footer(raw))
    }

    /// A row that has gained or lost a cell still fits where its last ones are empty or unread.
    fn has_shifted(&self, record: Record<'_>, raw: &RawTrip<'_>) -> bool {
        let layout = &self.table.layout;
        let times = Field::TIMES.map(|field| raw.get(field));
        let has_clocks = layout.has_plain_times && times.into_iter().any(has_clock);
        let is_time = if has_clocks { has_clock } else { has_digit };
        let is_out_of_place =
            |cell: &str| !cell.is_empty() && !is_null_marker(cell) && !is_time(cell);
        let runs_on = |&column: &usize| {
            !record.cell(column).is_empty() && !record.cell(column + 1).is_empty()
        };
        (!self.unread.is_empty() && times.into_iter().any(is_out_of_place))
            || (record.width() > layout.header.len().max(self.usual_width)
                && self.unchecked.iter().any(runs_on))
    }

    /// It has no times, and does not begin as a trip does. A stop may well have no times.
    fn may_be_a_footer(&self, raw: &RawTrip<'_>) -> bool {
        let times = Field::TIMES.map(|field| raw.get(field));
        let [id, date, route] =
            [Field::TripId, Field::ServiceDate, Field::RouteId].map(|field| raw.get(field));
        let has_times = || {
            times.into_iter().any(has_clock)
                || times.iter().filter(|cell| has_digit(cell)).count() > 1
        };
        let begins_as_a_trip = has_digit(id)
            && !id.contains([' ', ':', '@'])
            && (date.is_empty() || has_digit(date))
            && !route.is_empty();
        !begins_as_a_trip
            && raw.declared.is_none()
            && !self.table.layout.has_sequence()
            && !has_times()
    }

    /// Whether a cell that is not read has no heading either, by which to name it.
    #[inline]
    pub fn has_unheaded_text(&self, record: Record<'_>) -> bool {
        let beyond = self.table.layout.header.len()..record.width();
        let mut columns = self.unheaded.iter().copied().chain(beyond);
        columns.any(|column| !record.cell(column).is_empty())
    }

    /// For the row that is about to take `place` in the ledger.
    pub fn hold(&mut self, place: usize, raw: &RawTrip<'_>) {
        let cells = [Field::TripId, Field::RouteId, Field::VehiclePlate]
            .map(|field| raw.id(field).to_owned());
        self.waiting.push((place, cells));
    }

    /// Gives each its route and vehicle where a sound row has them too, and its id where one has an id like it.
    pub fn settle(&self, ledger: &mut Ledger) {
        let ids = self
            .waiting
            .iter()
            .map(|(_, [id, ..])| id)
            .filter(|id| !id.is_empty());
        let mut unseen: HashSet<_> = ids.map(|id| (kinds_in(id), id.len())).collect();
        for id in ledger.rows.iter().map(|row| &row.trip_id) {
            if unseen.is_empty() {
                break;
            }
            let kinds = kinds_in(id);
            for length in id.len().saturating_sub(2)..=id.len() + 2 {
                unseen.remove(&(kinds, length));
            }
        }
        for (place, [id, route, vehicle]) in &self.waiting {
            let row = &mut ledger.rows[*place];
            row.route = ledger.routes.find(route).unwrap_or(0);
            row.vehicle = ledger.vehicles.find(vehicle).unwrap_or(0);
            if !unseen.contains(&(kinds_in(id), id.len())) {
                row.trip_id = id.as_str().into();
            }
        }
    }
}

#[inline]
fn has_digit(text: &str) -> bool {
    text.bytes().any(|byte| byte.is_ascii_digit())
}

/// As a set of bits: whether it has letters, whether digits, and which marks.
fn kinds_in(id: &str) -> u128 {
    let kind = |byte: u8| match byte {
        b'0'..=b'9' => b'0',
        _ if byte.is_ascii_alphabetic() || !byte.is_ascii() => b'a',
        mark => mark,
    };
    id.bytes().fold(0, |kinds, byte| kinds | 1 << kind(byte))
}
