//! A row's date and four times, from text to instants.

use super::conventions::{Conventions, FormatClues, Place};
use crate::ingest::layout::fitted::Layout;
use crate::ingest::layout::profile::Encoding;
use crate::ingest::layout::raw::{Forecast, RawTrip};
use crate::ingest::ledger::stored_time;
use crate::ingest::parse::date::{DateOrder, WrittenDate, iso_date};
use crate::ingest::parse::time::{self, WrittenTime};
use crate::ingest::parse::{is_null_marker, number};
use crate::model::day::{DAY_S, Day};
use crate::model::trip::Field;
use crate::model::zone::{Offsets, Zone, zone_offset_min};

/// A clock time with no date is placed from this long before the time that it follows, to 21 hours after.
pub const EARLY_WINDOW_S: i64 = 3 * 3600;
/// This far from its schedule, a bare midnight is likelier a zero than a time.
const FAR_MIDNIGHT_S: i64 = 2 * 3600;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cell<T> {
    Empty,
    Invalid,
    Read(T),
}

impl<T> Cell<T> {
    #[inline]
    pub fn value(self) -> Option<T> {
        match self {
            Self::Read(value) => Some(value),
            Self::Empty | Self::Invalid => None,
        }
    }

    #[inline]
    fn or_invalid(value: Option<T>) -> Self {
        value.map_or(Self::Invalid, Self::Read)
    }
}

/// Where an instant's offset came from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Basis {
    Written,
    /// From the time zone, from the time that it is counted from, or none at all.
    Implied,
    /// Borrowed from the row or the file.
    Assumed,
    /// The zone has two instants for this clock time; this is the first.
    Ambiguous,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Moment {
    pub unix_s: i64,
    pub offset_min: Option<i16>,
    pub basis: Basis,
}

impl Moment {
    #[inline]
    pub fn local_s(self) -> i64 {
        self.unix_s + 60 * i64::from(self.offset_min.unwrap_or(0))
    }
}

/// A time read on its own, well enough to put a trip's stops in order.
#[derive(Debug, Clone, Copy)]
pub struct Rough {
    pub seconds: i64,
    /// If not, it is only a clock time.
    pub says_its_day: bool,
}

pub struct Times {
    pub service_date: Cell<Day>,
    pub moments: [Cell<Moment>; 4],
}

/// A time cell, before it is placed.
#[derive(Clone, Copy)]
enum Written {
    Clock {
        day: Option<Day>,
        clock_s: i32,
        offset_min: Option<i16>,
    },
    IntoServiceDay(i64),
    Unix(i64),
    After(Field, i64),
}

pub struct TimeReader<'a> {
    pub layout: &'a Layout,
    pub timezone: Option<Zone>,
    pub conventions: Conventions,
    pub evidence: FormatClues,
}

impl TimeReader<'_> {
    #[inline(always)]
    pub fn read(&mut self, raw: &RawTrip<'_>, line: u32) -> Times {
        match self.read_iso(raw) {
            Some(times) => times,
            None => self.read_any(raw, line),
        }
    }

    /// A date and four times that each say everything about themselves, and so need no placing.
    #[inline(always)]
    fn read_iso(&mut self, raw: &RawTrip<'_>) -> Option<Times> {
        if !self.layout.has_plain_times || raw.forecast != Forecast::default() {
            return None;
        }
        let day = iso_date(raw.get(Field::ServiceDate).as_bytes().try_into().ok()?)?;
        let mut times = Times {
            service_date: Cell::Read(day),
            moments: [Cell::Empty; 4],
        };
        let mut offsets = [0; 4];
        for column in Field::TIMES.map(|field| field as usize) {
            let time = time::iso_time(raw.fields[column].as_bytes())?;
            let (WrittenDate::Known(day), offset) = (time.date?, time.offset_min?) else {
                return None;
            };
            let unix_s = day.midnight_s() + i64::from(time.clock_s?) - 60 * i64::from(offset);
            times.moments[column] = Cell::Read(Moment {
                unix_s,
                offset_min: Some(offset),
                basis: Basis::Written,
            });
            offsets[column] = offset;
        }
        self.evidence.has_dated_time = true;
        Field::TIMES.into_iter().for_each(|field| {
            self.evidence
                .note_offset(field, Some(offsets[field as usize]))
        });
        Some(times)
    }

    #[inline(never)]
    fn read_any(&mut self, raw: &RawTrip<'_>, line: u32) -> Times {
        use Field::*;
        let place = |field| Place {
            line,
            field,
            text: raw.get(field),
        };
        let service_date = self.service_date(raw, line);
        let mut written = [Cell::Empty; 4];
        for field in Field::TIMES {
            let is_forecast = (field == ActualDeparture && raw.forecast.departure)
                || (field == ActualArrival && raw.forecast.arrival);
            if !is_forecast && !is_null_marker(raw.get(field)) {
                written[field as usize] = Cell::or_invalid(self.written(place(field)));
            }
        }
        let mut times = Times {
            service_date,
            moments: [Cell::Empty; 4],
        };
        // Scheduled times first: the actual ones may be counted from them.
        for field in [
            ScheduledDeparture,
            ScheduledArrival,
            ActualDeparture,
            ActualArrival,
        ] {
            times.moments[field as usize] = match written[field as usize] {
                Cell::Empty => Cell::Empty,
                Cell::Invalid => Cell::Invalid,
                Cell::Read(Written::After(base, _))
                    if times.moments[base as usize].value().is_none() =>
                {
                    Cell::Empty
                }
                Cell::Read(time) => {
                    let mut moment = self.place(time, field, &times, &written);
                    if let Written::Clock {
                        day: None,
                        clock_s: 0,
                        ..
                    } = time
                    {
                        moment = moment.filter(|&midnight| !self.is_zero(field, midnight, &times));
                    }
                    Cell::or_invalid(moment.filter(|moment| stored_time(moment.unix_s).is_some()))
                }
            };
        }
        times
    }

    /// Whether a bare midnight is what a spreadsheet makes of an empty cell.
    #[cold]
    fn is_zero(&mut self, field: Field, midnight: Moment, so_far: &Times) -> bool {
        let [due_out, left, due_in, _] = so_far.moments.map(|cell| Some(cell.value()?.unix_s));
        let is_far_from = |due: Option<i64>| {
            due.is_some_and(|due| (midnight.unix_s - due).abs() >= FAR_MIDNIGHT_S)
        };
        let halves_the_run = || {
            let run_s = due_in? - due_out?;
            Some(run_s > 0 && 2 * (midnight.unix_s - left?) < run_s)
        };
        let is_far = match field {
            Field::ActualDeparture => is_far_from(due_out),
            Field::ActualArrival => is_far_from(due_in) || halves_the_run() == Some(true),
            _ => false,
        };
        self.evidence.far_midnights[field as usize] += u64::from(is_far);
        is_far || self.conventions.midnight_is_zero[field as usize]
    }

    #[inline(always)]
    fn service_date(&mut self, raw: &RawTrip<'_>, line: u32) -> Cell<Day> {
        let place = Place {
            line,
            field: Field::ServiceDate,
            text: raw.get(Field::ServiceDate),
        };
        if is_null_marker(place.text) {
            return Cell::Empty;
        }
        let Some(date) = self.parse(place).and_then(|time| time.date) else {
            return Cell::Invalid;
        };
        if matches!(date, WrittenDate::Numbers(_))
            && let Some(WrittenDate::Known(sure)) =
                time::time(raw.get(Field::ScheduledArrival)).and_then(|time| time.date)
        {
            self.evidence.note_agreement(date, sure, place);
        }
        Cell::or_invalid(self.day(date, place))
    }

    /// Unlike [`Self::read`], it adds nothing to the evidence of how the file is written.
    pub fn rough(&self, raw: &RawTrip<'_>, field: Field) -> Option<Rough> {
        let text = Some(raw.get(field)).filter(|text| !text.is_empty())?;
        let counted = |seconds: Option<i64>| {
            seconds.map(|seconds| Rough {
                seconds,
                says_its_day: true,
            })
        };
        let time = match self
            .layout
            .binding(field)
            .encoding
            .unwrap_or(Encoding::Auto)
        {
            Encoding::Auto => self.parse(Place {
                line: 0,
                field,
                text,
            })?,
            Encoding::Hhmm => time::hhmm(text)?,
            Encoding::Since1900 => return counted(time::since_1900(text)),
            Encoding::DaySeconds | Encoding::EpochSeconds => {
                return counted(number::duration_s(text, 1.0));
            }
            Encoding::EpochMillis => return counted(number::duration_s(text, 0.001)),
            _ => return None,
        };
        let day = time.date.and_then(|date| self.in_order(date));
        let local_s = day.map_or(0, Day::midnight_s) + i64::from(time.clock_s?);
        Some(Rough {
            seconds: local_s - 60 * i64::from(time.offset_min.unwrap_or(0)),
            says_its_day: day.is_some(),
        })
    }

    /// The service date of a row whose cells may have shifted, and so are no evidence of anything.
    pub fn doubtful_date(&self, text: &str) -> Option<Day> {
        let date = self
            .parse(Place {
                line: 0,
                field: Field::ServiceDate,
                text,
            })?
            .date?;
        self.in_order(date)
    }

    #[inline(always)]
    fn parse(&self, place: Place<'_>) -> Option<WrittenTime> {
        let mut time = match &self.layout.binding(place.field).pattern {
            Some(pattern) => time::by_pattern(place.text, pattern),
            None => time::time(place.text),
        }?;
        if let (Some(WrittenDate::Known(day)), Some(_)) = (&mut time.date, time.serial_decimals) {
            *day = day.plus(self.layout.serial_shift_days);
        }
        Some(time)
    }

    /// With no order known, either every date reads the same both ways or the file will be refused.
    #[inline]
    fn in_order(&self, date: WrittenDate) -> Option<Day> {
        date.in_order(self.conventions.date_order.unwrap_or(DateOrder::Dmy))
    }

    #[inline(always)]
    fn day(&mut self, date: WrittenDate, place: Place<'_>) -> Option<Day> {
        if let WrittenDate::Known(day) = date {
            return Some(day);
        }
        self.evidence.note_date(date, place);
        self.in_order(date)
    }

    #[inline(always)]
    fn written(&mut self, place: Place<'_>) -> Option<Written> {
        let Place { field, text, .. } = place;
        let encoding = self
            .layout
            .binding(field)
            .encoding
            .unwrap_or(Encoding::Auto);
        let seconds = || match encoding {
            Encoding::RuntimeMinutes | Encoding::DelayMinutes => number::duration_s(text, 60.0),
            Encoding::EpochMillis => number::duration_s(text, 0.001),
            _ => number::duration_s(text, 1.0),
        };
        let time = match encoding {
            Encoding::Auto => self.parse(place)?,
            Encoding::Hhmm => time::hhmm(text)?,
            Encoding::Since1900 => {
                self.evidence.note_offset(field, None);
                return time::since_1900(text).map(Written::IntoServiceDay);
            }
            Encoding::DaySeconds => {
                self.evidence.note_offset(field, None);
                return seconds()
                    .filter(|seconds| (0..7 * DAY_S).contains(seconds))
                    .map(Written::IntoServiceDay);
            }
            Encoding::EpochSeconds | Encoding::EpochMillis => {
                self.evidence.note_offset(field, Some(0));
                return seconds().map(Written::Unix);
            }
            // In `Field::TIMES`, a departure is two before its arrival, and a scheduled time one before its actual.
            Encoding::RuntimeMinutes | Encoding::RuntimeSeconds => {
                return Some(Written::After(
                    Field::TIMES[(field as usize).checked_sub(2)?],
                    seconds()?,
                ));
            }
            Encoding::DelayMinutes | Encoding::DelaySeconds => {
                return Some(Written::After(
                    Field::TIMES[(field as usize).checked_sub(1)?],
                    seconds()?,
                ));
            }
        };
        let day = match time.date {
            Some(date) => Some(self.day(date, place)?),
            None => None,
        };
        let clock_s = time.clock_s?;
        self.evidence.note_time(&time, place);
        Some(Written::Clock {
            day,
            clock_s,
            offset_min: time.offset_min,
        })
    }

    #[inline(always)]
    fn place(
        &self,
        time: Written,
        field: Field,
        so_far: &Times,
        row: &[Cell<Written>; 4],
    ) -> Option<Moment> {
        let at = |unix_s: i64, offset_min: Option<i16>| {
            let offset_min = self
                .timezone
                .map_or(offset_min, |zone| zone_offset_min(zone, unix_s));
            Some(Moment {
                unix_s,
                offset_min,
                basis: Basis::Implied,
            })
        };
        match time {
            Written::Clock {
                day,
                clock_s,
                offset_min,
            } => {
                let local_s = match day {
                    Some(day) => day.midnight_s() + i64::from(clock_s),
                    None => bare_clock(clock_s.into(), field, so_far)?,
                };
                match offset_min {
                    Some(offset) => Some(Moment {
                        unix_s: local_s - 60 * i64::from(offset),
                        offset_min,
                        basis: Basis::Written,
                    }),
                    None => self.localise(local_s, row),
                }
            }
            // Counted from twelve hours before noon, as GTFS does, which is midnight unless the clocks change.
            Written::IntoServiceDay(seconds) => {
                let noon =
                    self.localise(so_far.service_date.value()?.midnight_s() + DAY_S / 2, row)?;
                at(noon.unix_s - DAY_S / 2 + seconds, noon.offset_min)
            }
            Written::Unix(unix_s) => at(unix_s, Some(0)),
            Written::After(base, seconds) => {
                let base = so_far.moments[base as usize].value()?;
                at(base.unix_s + seconds, base.offset_min)
            }
        }
    }

    /// A time with no offset. `None` if the zone's clocks skipped it.
    #[inline(always)]
    fn localise(&self, local_s: i64, row: &[Cell<Written>; 4]) -> Option<Moment> {
        let moment = |offset_min: Option<i16>, basis| {
            Some(Moment {
                unix_s: local_s - 60 * i64::from(offset_min.unwrap_or(0)),
                offset_min,
                basis,
            })
        };
        if let Some(zone) = self.timezone {
            let minutes = |offset_s: i32| Some((offset_s / 60) as i16);
            return match zone.offsets_when_clocks_read(local_s) {
                Offsets::Once(offset) => moment(minutes(offset), Basis::Implied),
                Offsets::Twice { first, .. } => moment(minutes(first), Basis::Ambiguous),
                Offsets::Skipped => None,
            };
        }
        let usual = self.conventions.usual_offset;
        if usual.is_none() || self.layout.has_offset_column() {
            return moment(usual, Basis::Implied);
        }
        let in_row = row.iter().find_map(|cell| match cell {
            Cell::Read(Written::Clock { offset_min, .. }) => *offset_min,
            _ => None,
        });
        moment(in_row.or(usual), Basis::Assumed)
    }
}

#[inline(always)]
fn bare_clock(clock_s: i64, field: Field, so_far: &Times) -> Option<i64> {
    let local = |field: Field| so_far.moments[field as usize].value().map(Moment::local_s);
    let departure = local(Field::ScheduledDeparture);
    let arrival = local(Field::ScheduledArrival);
    let earliest = match field {
        Field::ScheduledArrival => departure.map(|time| time - EARLY_WINDOW_S),
        Field::ActualDeparture => departure
            .map(|time| time - EARLY_WINDOW_S)
            .or(arrival.map(|time| time - DAY_S / 2)),
        Field::ActualArrival => arrival.or(departure).map(|time| time - EARLY_WINDOW_S),
        _ => None,
    };
    // Past 24:00, a clock says for itself which day it is on.
    match earliest.filter(|_| clock_s <= DAY_S || so_far.service_date.value().is_none()) {
        Some(earliest) => Some(earliest + (clock_s - earliest).rem_euclid(DAY_S)),
        None => Some(so_far.service_date.value()?.midnight_s() + clock_s),
    }
}
