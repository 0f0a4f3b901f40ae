//! Turns one export's records into a ledger.

use ecow::EcoString;
use nonmax::NonMaxI16;

use super::conventions::{Conventions, FormatClues};
use super::doubtful::DoubtfulLines;
use super::handover;
use super::numbering::{Numbering, Unnumbered};
use super::rules::Judge;
use super::skip::{is_another_header, is_misplaced_trip, skip_kind};
use super::statuses::StatusReader;
use super::stops::stop_row::{Cells, InFull};
use super::stops::{Held, RollUp};
use super::stops::{backwards, call, placeholders};
use super::times::TimeReader;
use crate::ingest::kept::choice::Chosen;
use crate::ingest::layout::find::Recognised;
use crate::ingest::layout::raw::{Forecast, RawTrip};
use crate::ingest::ledger::{
    Flag, Ledger, Link, Origin, Row, SkipKind, SkippedLine, stored_day, stored_time,
};
use crate::ingest::parse::is_null_marker;
use crate::ingest::parse::time::is_zero;
use crate::ingest::read::batch::{Batch, Record};
use crate::ingest::read::limits::MAX_UNREADABLE_LINES;
use crate::ingest::visits::calls::Call;
use crate::model::flag::Code;
use crate::model::id::tidy;
use crate::model::policy::RowPolicy;
use crate::model::trip::{Field, Status};
use crate::model::visit::{Fault, StopRole};

/// A route's latest label, and how many of its rows running have had it.
#[derive(Clone, Default)]
struct LabelRun {
    label: String,
    rows: u64,
}

pub struct RowReader<'a> {
    table: &'a Recognised,
    policy: RowPolicy,
    source: u16,
    times: TimeReader<'a>,
    /// For each stop's own times. Only a trip's two ends are evidence of how the file is written.
    stop_times: TimeReader<'a>,
    statuses: StatusReader<'a>,
    ledger: Ledger,
    flags: Vec<Flag>,
    roll_up: Option<RollUp>,
    /// By route number.
    label_runs: Vec<LabelRun>,
    unnumbered: Unnumbered,
    doubtful: DoubtfulLines<'a>,
    /// Lines with no readable time, less those with one. Empty lines are neither.
    unreadable_excess: i64,
}

impl<'a> RowReader<'a> {
    pub fn new(
        table: &'a Recognised,
        policy: &'a RowPolicy,
        conventions: Conventions,
        source: u16,
        kept: &[Chosen],
    ) -> Self {
        let layout = &table.layout;
        let timezone = policy.timezone;
        let times = || TimeReader {
            layout,
            timezone,
            conventions,
            evidence: FormatClues::default(),
        };
        Self {
            table,
            policy: *policy,
            source,
            times: times(),
            stop_times: times(),
            statuses: StatusReader::new(layout),
            ledger: Ledger::default(),
            flags: Vec::new(),
            roll_up: layout
                .profile
                .stops
                .as_ref()
                .map(|stops| RollUp::new(layout.has_sequence(), stops.whole_trips)),
            label_runs: Vec::new(),
            unnumbered: Unnumbered::default(),
            doubtful: DoubtfulLines::new(
                table,
                &Vec::from_iter(kept.iter().map(|chosen| chosen.column)),
            ),
            unreadable_excess: 0,
        }
    }

    pub fn read(&mut self, batch: &Batch) -> Unnumbered {
        let Recognised {
            header_line,
            ref layout,
            ..
        } = *self.table;
        let mut latest_stop = None;
        for (place, record) in batch
            .records()
            .enumerate()
            .filter(|(_, record)| record.line != header_line)
        {
            if record.line < header_line {
                self.above_header(record);
                continue;
            }
            let mut raw = layout.extract(record);
            let evidence = &mut self.times.evidence;
            if let Some(kind) = skip_kind(record, &raw, layout) {
                self.below_header(record, kind);
            } else if record.in_sheet
                && let Some(column) = layout.uncalculated(record)
            {
                evidence
                    .uncalculated
                    .get_or_insert_with(|| (record.line, column.to_owned()));
            } else if self.doubtful.is_one(record, &raw) {
                self.malformed(record, &raw);
            } else {
                evidence.has_other_text |= self.doubtful.has_unheaded_text(record);
                self.unnumbered.sound_records.push(place);
                self.statuses.read(record, &mut raw);
                if self.roll_up.is_some() {
                    placeholders::settle(&mut raw, &mut self.times);
                    let held = self.stop(record, &raw).map(|held| (held, record));
                    self.keep_if_an_end(std::mem::replace(&mut latest_stop, held));
                } else {
                    self.trip(&raw, record.line);
                }
            }
        }
        self.keep_if_an_end(latest_stop);
        std::mem::take(&mut self.unnumbered)
    }

    fn above_header(&mut self, record: Record<'_>) {
        if is_misplaced_trip(record, &self.table.layout) {
            let lines = (record.line, self.table.header_line);
            self.times.evidence.trip_above_header.get_or_insert(lines);
        }
        let kind = if record.joined().is_empty() {
            SkipKind::Empty
        } else {
            SkipKind::AboveHeader
        };
        self.skip(record, kind);
    }

    /// For a line that is no trip.
    fn below_header(&mut self, record: Record<'_>, kind: SkipKind) {
        // Merged cells carry a sheet's header down into the row below it.
        let is_lower_half = record.in_sheet && record.line == self.table.header_line + 1;
        if kind == SkipKind::NotATrip
            && !is_lower_half
            && is_another_header(record, &self.table.layout)
        {
            self.times
                .evidence
                .other_header_line
                .get_or_insert(record.line);
        }
        self.skip(record, kind);
    }

    /// Whether the lines with no readable time have passed their limit.
    pub fn is_swamped(&self) -> bool {
        self.unreadable_excess > MAX_UNREADABLE_LINES as i64
    }

    #[inline]
    fn count_line(&mut self, has_a_time: bool) {
        self.unreadable_excess += if has_a_time { -1 } else { 1 };
    }

    fn skip(&mut self, record: Record<'_>, kind: SkipKind) {
        if kind != SkipKind::Empty {
            self.count_line(false);
        }
        self.times.evidence.has_other_text |=
            matches!(kind, SkipKind::AboveHeader | SkipKind::NotATrip);
        match self.ledger.skipped.last_mut() {
            Some(run)
                if kind == SkipKind::Empty
                    && run.kind == kind
                    && run.line + run.line_count == record.line =>
            {
                run.line_count += 1;
            }
            _ => {
                self.ledger.skipped.push(SkippedLine {
                    source: self.source,
                    line: record.line,
                    line_count: 1,
                    kind,
                });
            }
        }
    }

    /// `None` where the row joins no trip.
    fn stop(&mut self, record: Record<'_>, raw: &RawTrip<'_>) -> Option<Held> {
        let layout = &self.table.layout;
        let (Some(roll_up), Some(marks)) = (&mut self.roll_up, layout.stop_marks(record)) else {
            self.malformed(record, raw);
            return None;
        };
        if !raw.id(Field::TripId).is_empty() && !is_null_marker(raw.get(Field::ServiceDate)) {
            let times = self.stop_times.read(raw, record.line);
            let stop = self
                .ledger
                .calls
                .stop(raw.id(Field::StopId), layout.stop_name(record));
            let call = call::judge(&times, &marks, stop, record.line, self.policy.max_delay_s);
            let held = roll_up.add(raw, call, marks, layout.pattern(record));
            self.count_line(call.due().or(call.passed()).is_some());
            return Some(held);
        }
        roll_up.add_stray(raw, marks.sequence);
        self.account_for_lone_stop(record.line);
        self.trip(
            &RawTrip {
                forecast: Forecast {
                    departure: true,
                    arrival: true,
                },
                ..raw.clone()
            },
            record.line,
        );
        None
    }

    fn keep_if_an_end(&mut self, stop: Option<(Held, Record<'_>)>) {
        let Some((roll_up, (held, record))) = self.roll_up.as_mut().zip(stop) else {
            return;
        };
        roll_up.keep_if_an_end(held, || {
            let mut raw = self.table.layout.extract(record);
            self.statuses.read_again(record, &mut raw);
            placeholders::settle(&mut raw, &mut self.times);
            let due_in = self.times.rough(&raw, Field::ScheduledArrival);
            // Even just before midnight, a zero is no sign that the trip goes on.
            let is_zero_out = due_in.is_some() && is_zero(raw.get(Field::ScheduledDeparture));
            let marks = self.table.layout.stop_marks(record).unwrap_or_default();
            InFull {
                cells: Cells::new(&raw),
                is_first: marks.is_first,
                is_last: marks.is_last,
                is_added: marks.is_added,
                due_in,
                due_out: self
                    .times
                    .rough(&raw, Field::ScheduledDeparture)
                    .filter(|_| !is_zero_out),
            }
        });
    }

    fn account_for_lone_stop(&mut self, line: u32) {
        let call = Call::untimed(line, StopRole::Only, Some(Fault::UnusableRow));
        self.ledger.calls.by_trip.insert(
            Origin {
                source: self.source,
                line,
            },
            vec![call],
        );
    }

    fn bare_row(&self, raw: &RawTrip<'_>, line: u32) -> Row {
        Row {
            trip_id: raw.id(Field::TripId).into(),
            times: [None; 4],
            route: 0,
            vehicle: 0,
            device: 0,
            line,
            first_flag: None,
            day: None,
            offset_min: None,
            source: self.source,
            booked_seats: None,
            capacity: None,
            status: Status::Flagged,
            declared: None,
        }
    }

    /// Its id, date and route are taken by position, so that the doubt lands on the route that it concerns.
    fn malformed(&mut self, record: Record<'_>, raw: &RawTrip<'_>) {
        self.count_line(false);
        if self.roll_up.is_some() {
            self.account_for_lone_stop(record.line);
        }
        let day = self
            .times
            .doubtful_date(raw.get(Field::ServiceDate))
            .and_then(stored_day);
        self.times.evidence.has_other_text = true;
        self.unnumbered.buses.push(Default::default());
        self.doubtful.hold(self.ledger.rows.len(), raw);
        self.flags.push(Flag::new(Code::MalformedRow, None, ""));
        self.ledger.push(
            Row {
                trip_id: EcoString::new(),
                day,
                ..self.bare_row(raw, record.line)
            },
            &mut self.flags,
        );
    }

    #[inline]
    fn trip(&mut self, raw: &RawTrip<'_>, line: u32) {
        let mut times = self.times.read(raw, line);
        self.times.evidence.rows += 1;
        self.count_line(times.moments.iter().any(|cell| cell.value().is_some()));
        let judged = Judge {
            raw,
            layout: &self.table.layout,
            policy: &self.policy,
            conventions: &self.times.conventions,
            flags: &mut self.flags,
        }
        .judge(&mut times);
        let row = Row {
            times: times.moments.map(|cell| stored_time(cell.value()?.unix_s)),
            route: self.ledger.routes.number(raw.id(Field::RouteId)),
            day: judged.day.and_then(stored_day),
            offset_min: judged.offset_min.and_then(NonMaxI16::new),
            booked_seats: judged.booked_seats,
            capacity: judged.capacity,
            declared: raw.declared,
            ..self.bare_row(raw, line)
        };
        let bus = [Field::VehiclePlate, Field::DeviceId].map(|field| raw.id(field).into());
        self.unnumbered.buses.push(bus);
        self.count_label(row.route, raw.get(Field::RouteLabel));
        let [scheduled_trip_id, stop_id] =
            [Field::ScheduledTripId, Field::StopId].map(|field| raw.id(field));
        if !scheduled_trip_id.is_empty() || !stop_id.is_empty() {
            self.ledger.links.insert(
                row.origin(),
                Link {
                    scheduled_trip_id: scheduled_trip_id.into(),
                    stop_id: stop_id.into(),
                },
            );
        }
        self.ledger.push(row, &mut self.flags);
    }

    #[inline]
    fn count_label(&mut self, route: u32, label: &str) {
        if self.label_runs.len() <= route as usize {
            self.label_runs
                .resize(route as usize + 1, Default::default());
        }
        let latest = &self.label_runs[route as usize].label;
        // Comparing two empty strings can take a processor longer than reading the row.
        if latest.len() != label.len() || (!label.is_empty() && latest != label) {
            self.end_label_run(route, label);
        }
        self.label_runs[route as usize].rows += 1;
    }

    fn end_label_run(&mut self, route: u32, next: &str) {
        let next = LabelRun {
            label: next.to_owned(),
            rows: 0,
        };
        let LabelRun { label, rows } =
            std::mem::replace(&mut self.label_runs[route as usize], next);
        if route != 0 && !label.is_empty() {
            *self
                .ledger
                .labels
                .entry((route, EcoString::from(tidy(&label))))
                .or_default() += rows;
        }
    }

    /// `numbering` has had all that [`Self::read`] gave.
    pub fn finish(mut self, mut numbering: Numbering<'_>) -> (Ledger, FormatClues) {
        if let Some(roll_up) = self.roll_up.take() {
            self.ledger.rows.reserve(roll_up.trip_count());
            self.ledger.links.reserve(roll_up.trip_count());
            let mut calls = std::mem::take(&mut self.ledger.calls);
            roll_up.finish(self.source, &mut calls, |raw, line| self.trip(raw, line));
            self.ledger.calls = calls;
            backwards::flag(&mut self.ledger);
        }
        numbering.add(&Batch::default(), std::mem::take(&mut self.unnumbered));
        numbering.finish(&mut self.ledger);
        self.times.evidence.statuses = self.statuses.finish(&mut self.ledger);
        (0..self.label_runs.len() as u32).for_each(|route| self.end_label_run(route, ""));
        self.doubtful.settle(&mut self.ledger);
        handover::settle(&mut self.ledger);
        (self.ledger, self.times.evidence)
    }
}
