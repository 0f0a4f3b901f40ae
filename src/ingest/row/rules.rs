//! The rules that judge a row on its own. `model::flag` explains each.

use nonmax::NonMaxU16;

use super::conventions::Conventions;
use super::times::{Basis, Cell, Moment, Times};
use crate::ingest::layout::fitted::Layout;
use crate::ingest::layout::raw::RawTrip;
use crate::ingest::ledger::{Flag, Ledger, stored_day};
use crate::ingest::parse::{number, time};
use crate::model::day::Day;
use crate::model::flag::{Code, RowTimes, Severity};
use crate::model::policy::{OddOffset, RowPolicy};
use crate::model::trip::Field::{self, *};
use crate::model::trip::Status;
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
        let is_dated = day.and_then(stored_day).is_some();
        if day.is_some() && !is_dated {
            self.flag(Code::InvalidTimestamp, ServiceDate);
        }
        // With no date, a cancelled trip would be in no period. Flagged, it is a doubt on all.
        if self
            .raw
            .declared
            .is_some_and(|declared| is_dated || declared != Status::Cancelled)
        {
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
        let moment = |field: Field| times.moments[field as usize].value();
        let Some(first) = moment(ScheduledDeparture).or(moment(ScheduledArrival)) else {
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
            } else if field == ActualArrival {
                self.stray_schedule(time, times);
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

    /// Where the actual arrival has its column's usual offset, it may be the schedule that strays. That would pass as
    /// a real delay, or hide one.
    #[inline]
    fn stray_schedule(&mut self, arrived: Moment, times: &mut Times) {
        let Conventions {
            column_offsets,
            usual_offset,
            ..
        } = *self.conventions;
        // Actual times in UTC say nothing of the schedule's zone.
        let is_usual = column_offsets[ScheduledArrival as usize] == arrived.offset_min
            || (usual_offset == arrived.offset_min && usual_offset != Some(0));
        for field in [ScheduledArrival, ScheduledDeparture] {
            let strays =
                |due: Moment| due.offset_min != arrived.offset_min && !self.is_expected(field, due);
            if !is_usual || !times.moments[field as usize].value().is_some_and(strays) {
                return;
            }
            self.odd_offset(field, arrived.offset_min, times);
        }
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
            is_wall_clock: times.moments[ActualArrival as usize]
                .value()
                .is_some_and(|time| {
                    time.offset_min.is_none() && !self.layout.is_given_as_delay(ActualArrival)
                }),
        };
        row.check(|code, field| {
            // A time that is at fault already has no need of a second reason.
            let is_of_that_end = |flag: &Flag| {
                flag.severity == Severity::Exclude
                    && flag
                        .field
                        .is_some_and(|own| own.is_time() && own.is_arrival() == field.is_arrival())
            };
            if code != Code::ImpossiblyEarly || !self.flags.iter().any(is_of_that_end) {
                self.flag(code, field);
            }
        });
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
        let scheduled_day = scheduled.map(|time| Day::containing(time.local_s()));
        let day = match times.service_date.value().zip(scheduled) {
            Some((written, time)) if !self.could_be_of(written, time, times) => {
                self.flag(Code::DateMismatch, ServiceDate);
                scheduled_day
            }
            _ => times.service_date.value().or(scheduled_day),
        };
        (day, offset_min)
    }

    /// A service day may start the evening before, and run into the next morning.
    #[inline]
    fn could_be_of(&self, day: Day, first_scheduled: Moment, times: &Times) -> bool {
        let hour = (first_scheduled.local_s() - day.midnight_s()).div_euclid(3600);
        // UTC may be half a day from local time.
        if first_scheduled.offset_min == Some(0) && self.policy.timezone.is_none() {
            return (-24..48).contains(&hour);
        }
        // A long trip may arrive at any time of the next day, and one that is timed from its service date is of it.
        let may_be_any_hour = || {
            times.moments[ScheduledDeparture as usize].value().is_none()
                || time::time(self.raw.get(ScheduledDeparture))
                    .is_none_or(|time| time.date.is_none())
                    && self.layout.binding(ScheduledDeparture).pattern.is_none()
        };
        (-6..31).contains(&hour) || ((31..48).contains(&hour) && may_be_any_hour())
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

/// For a fault that shows only once the whole export has been read.
pub fn add_flag(ledger: &mut Ledger, place: usize, flag: Flag) {
    ledger.amend(place, |row, flags| match row.declared {
        Some(_) => flags.push(flag.with_severity(Severity::Warn)),
        None => flags.push(flag),
    });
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
