//! The rules that judge a row on its own. `model::flag` explains each.

use nonmax::NonMaxU16;

use super::conventions::Conventions;
use super::times::{Basis, Cell, Moment, Times};
use crate::ingest::layout::bind::Layout;
use crate::ingest::layout::raw::RawTrip;
use crate::ingest::ledger::Flag;
use crate::ingest::parse::number;
use crate::model::day::Day;
use crate::model::flag::{Code, RowTimes, Severity};
use crate::model::policy::{OddOffset, RowPolicy};
use crate::model::trip::Field::{self, *};
use crate::model::zone::zone_offset_min;

pub struct Judge<'a> {
    pub raw: &'a RawTrip<'a>,
    pub layout: &'a Layout,
    pub policy: &'a RowPolicy,
    pub conventions: &'a Conventions,
    pub flags: &'a mut Vec<Flag>,
}

/// What the rules settle about a row, beside its flags.
pub struct Judged {
    pub day: Option<Day>,
    pub offset_min: Option<i16>,
    pub booked_seats: Option<NonMaxU16>,
    pub capacity: Option<NonMaxU16>,
}

impl Judge<'_> {
    /// `times` is changed only by `--odd-offset wall-clock`.
    #[inline]
    pub fn judge(&mut self, times: &mut Times) -> Judged {
        self.ids();
        if let Some(code) = self.raw.remark {
            self.remark(code);
        }
        self.readability(times);
        self.offsets(times);
        self.order_and_delay(times);
        let (day, offset_min) = self.local_date(times);
        let judged = Judged {
            day,
            offset_min,
            booked_seats: self.seats(BookedSeats),
            capacity: self.seats(Capacity),
        };
        if self.raw.declared.is_some() {
            excuse_times(self.flags);
        }
        judged
    }

    #[cold]
    fn flag(&mut self, code: Code, field: Field) {
        self.flag_as(code.severity(), code, field);
    }

    #[cold]
    fn flag_as(&mut self, severity: Severity, code: Code, field: Field) {
        self.flags
            .push(Flag::new(code, Some(field), self.raw.get(field)).with_severity(severity));
    }

    #[cold]
    fn remark(&mut self, code: Code) {
        let is_about_a_stop = code != Code::UnscheduledTrip && self.layout.has(StopId);
        self.flag(code, if is_about_a_stop { StopId } else { TripId });
    }

    #[inline]
    fn ids(&mut self) {
        for field in [TripId, RouteId] {
            if self.raw.id(field).is_empty() {
                self.flag(Code::MissingId, field);
            }
        }
    }

    #[inline]
    fn readability(&mut self, times: &Times) {
        if times.service_date == Cell::Invalid {
            self.flag(Code::InvalidTimestamp, ServiceDate);
        }
        for field in Field::TIMES {
            match times.moments[field as usize] {
                Cell::Read(Moment {
                    basis: Basis::Written | Basis::Implied,
                    ..
                }) => {}
                Cell::Read(Moment {
                    basis: Basis::Assumed,
                    ..
                }) => self.flag(Code::AssumedOffset, field),
                Cell::Read(_) if field.is_arrival() => self.flag(Code::AmbiguousLocalTime, field),
                Cell::Read(_) => self.flag_as(Severity::Warn, Code::AmbiguousLocalTime, field),
                Cell::Invalid => self.flag(Code::InvalidTimestamp, field),
                Cell::Empty if field.is_arrival() => self.flag(Code::MissingTimestamp, field),
                Cell::Empty if self.layout.has(field) => self.flag(Code::MissingDeparture, field),
                Cell::Empty => {}
            }
        }
    }

    #[inline]
    fn offsets(&mut self, times: &mut Times) {
        let moment = |field: Field| {
            times.moments[field as usize]
                .value()
                .map(|moment| (field, moment))
        };
        let Some((first_field, first)) = moment(ScheduledDeparture).or(moment(ScheduledArrival))
        else {
            return;
        };
        for field in Field::TIMES {
            let Some(time) = times.moments[field as usize].value() else {
                continue;
            };
            if time.basis != Basis::Written || time.offset_min == first.offset_min {
                continue;
            }
            if !self.is_expected(field, time) {
                self.odd_offset(field, first.offset_min, times);
            } else if first_field == ScheduledArrival
                && field == ActualArrival
                && self.is_stray(first, time)
            {
                // With no departure to hold it against, a stray scheduled arrival would pass as a real delay.
                self.odd_offset(ScheduledArrival, time.offset_min, times);
            }
        }
    }

    fn is_expected(&self, field: Field, time: Moment) -> bool {
        let by_zone = self
            .policy
            .timezone
            .and_then(|zone| zone_offset_min(zone, time.unix_s));
        [by_zone, self.conventions.column_offsets[field as usize]].contains(&time.offset_min)
    }

    fn is_stray(&self, scheduled: Moment, actual: Moment) -> bool {
        let usual = self.conventions.column_offsets[ScheduledArrival as usize];
        usual == actual.offset_min && !self.is_expected(ScheduledArrival, scheduled)
    }

    fn odd_offset(&mut self, field: Field, expected_min: Option<i16>, times: &mut Times) {
        let severity = if self.policy.odd_offset == OddOffset::Flag {
            Severity::Exclude
        } else {
            Severity::Warn
        };
        self.flag_as(severity, Code::OffsetMismatch, field);
        if let (OddOffset::WallClock, Cell::Read(time)) =
            (self.policy.odd_offset, &mut times.moments[field as usize])
        {
            time.unix_s = time.local_s() - 60 * i64::from(expected_min.unwrap_or(0));
            time.offset_min = expected_min;
        }
    }

    #[inline]
    fn order_and_delay(&mut self, times: &Times) {
        let row = RowTimes {
            times: times
                .moments
                .map(|cell| cell.value().map(|moment| moment.unix_s)),
            max_delay_s: self.policy.max_delay_s,
        };
        row.check(|code, field| self.flag(code, field));
    }

    /// The date that the row is counted under, and the offset of its local time.
    #[inline]
    fn local_date(&mut self, times: &Times) -> (Option<Day>, Option<i16>) {
        let local = |field: Field| {
            let moment = times.moments[field as usize].value()?;
            let in_zone = self
                .policy
                .timezone
                .and_then(|zone| zone_offset_min(zone, moment.unix_s));
            Some(Moment {
                offset_min: in_zone.or(moment.offset_min),
                ..moment
            })
        };
        let scheduled = local(ScheduledDeparture).or_else(|| local(ScheduledArrival));
        let offset_min = scheduled
            .or_else(|| local(ActualDeparture))
            .or_else(|| local(ActualArrival))
            .and_then(|time| time.offset_min);
        let day = match (
            times.service_date.value(),
            scheduled.map(|time| Day::containing(time.local_s())),
        ) {
            (Some(written), Some(scheduled)) if (written.0 - scheduled.0).abs() > 1 => {
                self.flag(Code::DateMismatch, ServiceDate);
                Some(scheduled)
            }
            (written, scheduled) => written.or(scheduled),
        };
        (day, offset_min)
    }

    #[inline]
    fn seats(&mut self, field: Field) -> Option<NonMaxU16> {
        let text = self.raw.get(field);
        if text.is_empty() {
            return None;
        }
        let seats = number::whole(text).and_then(|seats| NonMaxU16::new(seats.try_into().ok()?));
        if seats.is_none() {
            self.flag(Code::UnreadableNumber, field);
        }
        seats
    }
}

/// A trip that did not run needs no actual times, and an unscheduled one needs no times at all. Their other faults
/// cannot touch a figure, so they only warn.
pub fn excuse_times(flags: &mut Vec<Flag>) {
    let is_unscheduled = flags.iter().any(|flag| flag.code == Code::UnscheduledTrip);
    flags.retain(|flag| {
        let is_absence = matches!(flag.code, Code::MissingTimestamp | Code::MissingDeparture);
        !(is_absence
            && (is_unscheduled || matches!(flag.field, Some(ActualDeparture | ActualArrival))))
    });
    flags
        .iter_mut()
        .filter(|flag| flag.code != Code::MissingId)
        .for_each(|flag| flag.severity = Severity::Warn);
}
