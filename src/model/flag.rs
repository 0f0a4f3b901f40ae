//! Each rule for a row, declared once. This feeds `flags`, `rules`, the tools' reasons and the docs.
//!
//! A rule that needs only the row's times has its `check` here. The others are raised where the evidence is met: in
//! reading a cell, in rolling up stops, or in comparing rows.

use super::named_enum;
use super::trip::Field;
use super::zone::may_span_clock_change;

/// Raised whenever the same export and options would give other rows.
pub const RULES_VERSION: u32 = 3;

named_enum! {
    Severity {
        Exclude = "exclude",
        Warn = "warn",
    }
}

named_enum! {
    /// Which ends of its trip a flag leaves to be believed. An end is a scheduled time with its actual one.
    Believable {
        Neither = "neither",
        /// The departure, unless the field at fault is a departure time; then the arrival.
        OtherEnd = "other_end",
        Both = "both",
    }
}

/// Leaving or arriving this early is a slip, such as AM for PM.
pub const TOO_EARLY_S: i64 = 90 * 60;

/// What a `check` may look at.
pub struct RowTimes {
    /// Unix seconds, in the order of [`Field::TIMES`].
    pub times: [Option<i64>; 4],
    pub max_delay_s: i64,
    /// The arrival is as some clock showed it, in no known zone.
    pub is_wall_clock: bool,
}

impl RowTimes {
    fn arrival_delay_s(&self) -> Option<i64> {
        let [_, _, due_in, arrived] = self.times;
        Some(arrived? - due_in?)
    }

    fn scheduled_run_s(&self) -> Option<i64> {
        let [due_out, _, due_in, _] = self.times;
        Some(due_in? - due_out?)
    }
}

macro_rules! flags {
    ($($variant:ident = $code:literal {
        severity: $severity:ident,
        believable: $believable:ident,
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

            pub fn believable(self) -> Believable {
                [$(Believable::$believable),+][self as usize]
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
        believable: OtherEnd,
        brief: "no arrival time",
        explanation: "The scheduled or the actual arrival is empty, or only a forecast. That does not mean that the \
            trip was cancelled.",
    }
    InvalidTimestamp = "invalid_timestamp" {
        severity: Exclude,
        believable: OtherEnd,
        brief: "an unreadable time",
        explanation: "A time or date is present but not real, such as 08:60, 31 June or a year outside 1970 to 2105.",
    }
    ArrivalBeforeDeparture = "arrival_before_departure" {
        severity: Exclude,
        believable: Neither,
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
        believable: OtherEnd,
        brief: "a time in another zone",
        explanation: "A time is written in another time zone than the rest of its row, so the delay could be hours \
            out.",
        remedy: "If the clocks changed, ingest with --timezone; otherwise --odd-offset can repair it.",
    }
    DateMismatch = "date_mismatch" {
        severity: Exclude,
        believable: Both,
        brief: "a date that does not fit its times",
        explanation: "The first scheduled time is neither on the service date nor in the night before or after it. The row is counted under \
            that time's date.",
    }
    ImplausibleDelay = "implausible_delay" {
        severity: Exclude,
        believable: OtherEnd,
        brief: "an unbelievable delay",
        explanation: "The trip is too early or too late to be believed.",
        remedy: "If such delays are real, raise --max-delay.",
        check: |row, flag| {
            if row.arrival_delay_s().is_some_and(|delay_s| delay_s.abs() > row.max_delay_s) {
                flag(Field::ActualArrival);
            }
        },
    }
    ImpossiblyEarly = "impossibly_early" {
        severity: Exclude,
        believable: OtherEnd,
        brief: "an impossibly early time",
        explanation: "The trip leaves over 90 minutes early; or it arrives early by over 90 minutes and a quarter of its \
            run, or by half an hour and before it was due to leave.",
        remedy: "Check the times for a lost PM, or a wrong date or zone.",
        check: |row, flag| {
            let [due_out, left, ..] = row.times;
            if due_out.zip(left).is_some_and(|(due, left)| due - left > TOO_EARLY_S) {
                flag(Field::ActualDeparture);
            }
            let run_s = row.scheduled_run_s();
            let limit_s = run_s.map_or(TOO_EARLY_S, |run_s| run_s.clamp(1800, TOO_EARLY_S).max(run_s / 4));
            if row.arrival_delay_s().is_some_and(|delay_s| (limit_s + 1..=row.max_delay_s).contains(&-delay_s)) {
                flag(Field::ActualArrival);
            }
        },
    }
    ImplausibleRun = "implausible_run" {
        severity: Exclude,
        believable: Neither,
        brief: "a run too quick to be real",
        explanation: "The trip took no time, or under a quarter of its scheduled time and at least 3 minutes less.",
        remedy: "Check that the arrival is not a copy of the departure.",
        check: |row, flag| {
            let [due_out, left, _, arrived] = row.times;
            let is_too_quick = |run_s: i64| match row.scheduled_run_s() {
                Some(due_s) => run_s >= 0 && 4 * run_s < due_s && due_s - run_s >= 180,
                None => run_s == 0 && left.is_some(),
            };
            if arrived.zip(left.or(due_out)).is_some_and(|(arrived, left)| is_too_quick(arrived - left)) {
                flag(Field::ActualArrival);
            }
        },
    }
    ClockChange = "clock_change" {
        severity: Exclude,
        believable: Neither,
        brief: "a delay that may be a change of the clocks (see --timezone)",
        explanation: "The times have no zone, and the trip is 45 minutes late or 20 early just as clocks change in \
            some countries, so its delay may be an hour out.",
        remedy: "Ingest with --timezone.",
        check: |row, flag| {
            if let [_, _, Some(due_in), Some(arrived)] = row.times
                && row.is_wall_clock
                && !(-20 * 60 + 1..45 * 60).contains(&(arrived - due_in))
                && (arrived - due_in).abs() <= row.max_delay_s
                && may_span_clock_change(due_in, arrived)
            {
                flag(Field::ActualArrival);
            }
        },
    }
    UnknownStatus = "unknown_status" {
        severity: Exclude,
        believable: Neither,
        brief: "a status that is not known (see --status)",
        explanation: "The row's status does not say that the trip ran to its end, nor that it was cancelled.",
        remedy: "Say what the word means with --status WORD=ran, cancelled or forecast.",
    }
    LoneDate = "lone_date" {
        severity: Exclude,
        believable: Both,
        brief: "a date far from all the others",
        explanation: "The row is almost alone, two weeks or more before or after the rest, or is dated 1970, so its \
            date is probably a slip. It is counted under no date.",
        remedy: "Correct the date, or add the exports of the days around it.",
    }
    TimesRunBackwards = "times_run_backwards" {
        severity: Exclude,
        believable: Neither,
        brief: "an arrival before it left an earlier stop",
        explanation: "The trip reaches its last stop over 2 minutes before it left an earlier one.",
        remedy: "Check the times, and the sequence column under [stops] in the profile.",
    }
    ConflictingTripId = "conflicting_trip_id" {
        severity: Exclude,
        believable: Both,
        brief: "a copy that disagrees",
        explanation: "Copies of this trip disagree about its times, its route or whether it ran. All are flagged. A verdict counts those with the same \
            scheduled times as one trip.",
    }
    MissingId = "missing_id" {
        severity: Exclude,
        believable: Both,
        brief: "no trip id or no route",
        explanation: "The row has no trip id or no route.",
    }
    MalformedRow = "malformed_row" {
        severity: Exclude,
        believable: Neither,
        brief: "cells out of place",
        explanation: "The row's cells cannot be matched to the header: too few, too many, or a quote left open.",
    }
    AmbiguousLocalTime = "ambiguous_local_time" {
        severity: Exclude,
        believable: OtherEnd,
        brief: "a time in the hour that repeats",
        explanation: "A time falls in the hour that repeats when the clocks go back, and does not say which is meant. \
            For a departure this is only a warning.",
    }
    MissingDeparture = "missing_departure" {
        severity: Warn,
        believable: OtherEnd,
        brief: "no departure time",
        explanation: "A departure time is empty. Delay is judged on arrival, so the row counts.",
    }
    UnreadableNumber = "unreadable_number" {
        severity: Warn,
        believable: Both,
        brief: "an unreadable count of seats",
        explanation: "Booked seats or capacity is not a whole number, and is stored as unknown.",
    }
    AssumedOffset = "assumed_offset" {
        severity: Warn,
        believable: Both,
        brief: "a time with no zone",
        explanation: "A time does not say its zone, where others in its export do. It is read in its row's zone, else \
            the export's usual one.",
    }
    ShortOfLastStop = "short_of_last_stop" {
        severity: Exclude,
        believable: OtherEnd,
        brief: "no last stop",
        explanation: "The trip skipped its last stop, or its rows end before that stop, so its arrival is not known. \
            An earlier stop never stands in.",
    }
    ShortOfTimetable = "short_of_timetable" {
        severity: Exclude,
        believable: OtherEnd,
        brief: "an end short of the timetable's",
        explanation: "The arrival is at a stop from which the timetable has the trip go on, so its arrival at the \
            last stop is not known.",
    }
    MayStopShort = "may_stop_short" {
        severity: Exclude,
        believable: OtherEnd,
        brief: "a last stop in doubt",
        explanation: "The trip's last row is still due to depart, or the trip goes further on other days, or \
            others of its route go on from there and few start there. An earlier stop never stands in for the last.",
        remedy: "If such trips are meant to end there, add --gtfs, or `pattern`, `last` or `whole_trips` under [stops] \
            in a profile.",
    }
    StopOrderUnsure = "stop_order_unsure" {
        severity: Exclude,
        believable: Neither,
        brief: "stops in no clear order",
        explanation: "The trip's scheduled times run backwards and span over 12 hours, so its last stop cannot be \
            told.",
        remedy: "Name a sequence column under [stops] in a profile.",
    }
    UnscheduledTrip = "unscheduled_trip" {
        severity: Warn,
        believable: Both,
        brief: "no schedule",
        explanation: "The trip was added or had no schedule, so it cannot be late. It is counted apart, as not in \
            service.",
    }
    HandedOver = "handed_over" {
        severity: Warn,
        believable: Both,
        brief: "a change of bus",
        explanation: "Another bus finished this scheduled trip, and that row is the one judged. This one is counted \
            apart, as not in service.",
    }
    ArrivalNotSeen = "arrival_not_seen" {
        severity: Exclude,
        believable: OtherEnd,
        brief: "an arrival that the archive does not show",
        explanation: "The realtime archive shows the trip, but not when it reached its last stop. It may have a gap \
            there, or the tracker may have been off.",
    }
    AheadOfItsTrip = "ahead_of_its_trip" {
        severity: Exclude,
        believable: Neither,
        brief: "reports that are too early to be of it",
        explanation: "Every time that the realtime archive shows is 20 minutes early or more. The bus was on another \
            trip, or a clock is wrong, so none of them is used.",
        remedy: "If a table's times name no zone and are not local, pass --timezone.",
    }
    ReplacedTrip = "replaced_trip" {
        severity: Warn,
        believable: Both,
        brief: "other stops or times than the timetable's",
        explanation: "The realtime feed replaced or modified the trip. It is judged against the timetable all the same.",
    }
    HeadwayOnly = "headway_only" {
        severity: Warn,
        believable: Both,
        brief: "only a headway to keep",
        explanation: "The timetable promises a headway and no times, so the trip cannot be late. It is counted apart, \
            as not in service, but its calls count towards riders' waits.",
    }
}
