//! Each rule for a row, declared once. This feeds `flags`, `rules`, the tools' reasons and the docs.
//!
//! A rule that needs only the row's times has its `check` here. The others are raised where the evidence is met: in
//! reading a cell, in rolling up stops, or in comparing rows.

use super::named_enum;
use super::trip::Field;

/// Raised whenever the same export and options would give other rows.
pub const RULES_VERSION: u32 = 3;

named_enum! {
    Severity {
        Exclude = "exclude",
        Warn = "warn",
    }
}

/// What a `check` may look at.
pub struct RowTimes {
    /// Unix seconds, in the order of [`Field::TIMES`].
    pub times: [Option<i64>; 4],
    pub max_delay_s: i64,
}

impl RowTimes {
    fn arrival_delay_s(&self) -> Option<i64> {
        let [_, _, due_in, arrived] = self.times;
        Some(arrived? - due_in?)
    }
}

macro_rules! flags {
    ($($variant:ident = $code:literal {
        severity: $severity:ident,
        brief: $brief:literal,
        explanation: $explanation:literal,
        $(remedy: $remedy:literal,)?
        $(check: |$row:ident, $flag:ident| $check:block,)?
    })+) => {
        named_enum! { Code { $($variant = $code,)+ } }

        impl Code {
            pub fn severity(self) -> Severity {
                [$(Severity::$severity),+][self as usize]
            }

            /// It follows "a row with".
            pub fn in_brief(self) -> &'static str {
                [$($brief),+][self as usize]
            }

            pub fn explanation(self) -> &'static str {
                [$($explanation),+][self as usize]
            }

            /// For whoever runs ingest, where a setting and not the row may be at fault.
            pub fn remedy(self) -> Option<&'static str> {
                [$(None $(.or(Some($remedy)))?),+][self as usize]
            }
        }

        impl RowTimes {
            /// Gives `raise` each rule that the row breaks, with the field at fault.
            #[inline]
            pub fn check(&self, mut raise: impl FnMut(Code, Field)) {
                $($({
                    let $row = self;
                    let mut $flag = |field| raise(Code::$variant, field);
                    $check
                })?)+
            }
        }
    };
}

flags! {
    MissingTimestamp = "missing_timestamp" {
        severity: Exclude,
        brief: "no arrival time",
        explanation: "The scheduled or the actual arrival is empty, or only a forecast. That does not mean that the \
            trip was cancelled.",
    }
    InvalidTimestamp = "invalid_timestamp" {
        severity: Exclude,
        brief: "an unreadable time",
        explanation: "A time or date is present but not real, such as 08:60, 31 June or a year outside 1970 to 2105.",
    }
    ArrivalBeforeDeparture = "arrival_before_departure" {
        severity: Exclude,
        brief: "an arrival before its departure",
        explanation: "The trip arrives, or is scheduled to arrive, before it leaves. With no actual departure, the \
            scheduled one is used.",
        check: |row, flag| {
            let [due_out, left, due_in, arrived] = row.times;
            for (field, arrival, departure) in [
                (Field::ScheduledArrival, due_in, due_out),
                (Field::ActualArrival, arrived, left.or(due_out)),
            ] {
                if arrival.zip(departure).is_some_and(|(arrival, departure)| arrival < departure) {
                    flag(field);
                }
            }
        },
    }
    OffsetMismatch = "offset_mismatch" {
        severity: Exclude,
        brief: "a time in another zone",
        explanation: "A time is written in another time zone than the rest of its row, so the delay could be hours \
            out.",
        remedy: "If the clocks changed, ingest with --timezone; otherwise --odd-offset can repair it.",
    }
    DateMismatch = "date_mismatch" {
        severity: Exclude,
        brief: "a date that does not fit its times",
        explanation: "The service date is more than a day from the first scheduled time. The row is counted under \
            that time's date.",
    }
    ImplausibleDelay = "implausible_delay" {
        severity: Exclude,
        brief: "an unbelievable delay",
        explanation: "The trip is too early or too late to be believed.",
        remedy: "If such delays are real, raise --max-delay.",
        check: |row, flag| {
            if row.arrival_delay_s().is_some_and(|delay_s| delay_s.abs() > row.max_delay_s) {
                flag(Field::ActualArrival);
            }
        },
    }
    ConflictingTripId = "conflicting_trip_id" {
        severity: Exclude,
        brief: "a copy that disagrees",
        explanation: "Rows with this date and trip id disagree. All are flagged. A verdict counts those with the same \
            scheduled times as one trip.",
    }
    MissingId = "missing_id" {
        severity: Exclude,
        brief: "no trip id or no route",
        explanation: "The row has no trip id or no route.",
    }
    MalformedRow = "malformed_row" {
        severity: Exclude,
        brief: "cells out of place",
        explanation: "The row's cells cannot be matched to the header: too few, too many, or a quote left open.",
    }
    AmbiguousLocalTime = "ambiguous_local_time" {
        severity: Exclude,
        brief: "a time in the hour that repeats",
        explanation: "A time falls in the hour that repeats when the clocks go back, and does not say which is meant. \
            For a departure this is only a warning.",
    }
    MissingDeparture = "missing_departure" {
        severity: Warn,
        brief: "no departure time",
        explanation: "A departure time is empty. Delay is judged on arrival, so the row counts.",
    }
    UnreadableNumber = "unreadable_number" {
        severity: Warn,
        brief: "an unreadable count of seats",
        explanation: "Booked seats or capacity is not a whole number, and is stored as unknown.",
    }
    AssumedOffset = "assumed_offset" {
        severity: Warn,
        brief: "a time with no zone",
        explanation: "A time does not say its zone, where others in its export do. It is read in its row's zone, else \
            the export's usual one.",
    }
    ShortOfLastStop = "short_of_last_stop" {
        severity: Exclude,
        brief: "no last stop",
        explanation: "The trip skipped its last stop, or its rows end before that stop, so its arrival is not known. \
            An earlier stop never stands in.",
    }
    ShortOfTimetable = "short_of_timetable" {
        severity: Exclude,
        brief: "an end short of the timetable's",
        explanation: "The arrival is at a stop from which the timetable has the trip go on, so its arrival at the \
            last stop is not known.",
    }
    MayStopShort = "may_stop_short" {
        severity: Warn,
        brief: "a last stop in doubt",
        explanation: "The trip's last row is still due to depart, or the trip goes further on other days. That row is \
            scored as its arrival, but may not be its last stop.",
    }
    StopOrderUnsure = "stop_order_unsure" {
        severity: Exclude,
        brief: "stops in no clear order",
        explanation: "The trip's scheduled times run backwards and span over 12 hours, so its last stop cannot be \
            told.",
        remedy: "Name a sequence column under [stops] in a profile.",
    }
    UnscheduledTrip = "unscheduled_trip" {
        severity: Warn,
        brief: "no schedule",
        explanation: "The trip was added or had no schedule, so it cannot be late. It is counted apart, as not in \
            service.",
    }
    HandedOver = "handed_over" {
        severity: Warn,
        brief: "a change of bus",
        explanation: "Another bus finished this scheduled trip, and that row is the one judged. This one is counted \
            apart, as not in service.",
    }
    ArrivalNotSeen = "arrival_not_seen" {
        severity: Exclude,
        brief: "an arrival that the archive does not show",
        explanation: "The realtime archive shows the trip, but not when it reached its last stop. It may have a gap \
            there, or the tracker may have been off.",
    }
}
