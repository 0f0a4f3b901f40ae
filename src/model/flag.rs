//! The registry of row rules. It feeds `flags`, `rules`, the tools' reasons and the docs.

use super::named_enum;

/// Raised whenever the same export and options would give other rows.
pub const RULES_VERSION: u32 = 2;

named_enum! {
    Severity {
        Exclude = "exclude",
        Warn = "warn",
    }
}

named_enum! {
    Code {
        MissingTimestamp = "missing_timestamp",
        InvalidTimestamp = "invalid_timestamp",
        ArrivalBeforeDeparture = "arrival_before_departure",
        OffsetMismatch = "offset_mismatch",
        DateMismatch = "date_mismatch",
        ImplausibleDelay = "implausible_delay",
        ConflictingTripId = "conflicting_trip_id",
        MissingId = "missing_id",
        MalformedRow = "malformed_row",
        AmbiguousLocalTime = "ambiguous_local_time",
        MissingDeparture = "missing_departure",
        UnreadableNumber = "unreadable_number",
        AssumedOffset = "assumed_offset",
        ShortOfLastStop = "short_of_last_stop",
        ShortOfTimetable = "short_of_timetable",
        MayStopShort = "may_stop_short",
        StopOrderUnsure = "stop_order_unsure",
        UnscheduledTrip = "unscheduled_trip",
        HandedOver = "handed_over",
        ArrivalNotSeen = "arrival_not_seen",
    }
}

impl Code {
    pub fn severity(self) -> Severity {
        match self {
            Self::MissingDeparture
            | Self::UnreadableNumber
            | Self::AssumedOffset
            | Self::MayStopShort
            | Self::UnscheduledTrip
            | Self::HandedOver => Severity::Warn,
            _ => Severity::Exclude,
        }
    }

    /// It follows "a row with".
    pub fn in_brief(self) -> &'static str {
        match self {
            Self::MissingTimestamp => "no arrival time",
            Self::InvalidTimestamp => "an unreadable time",
            Self::ArrivalBeforeDeparture => "an arrival before its departure",
            Self::OffsetMismatch => "a time in another zone",
            Self::DateMismatch => "a date that does not fit its times",
            Self::ImplausibleDelay => "an unbelievable delay",
            Self::ConflictingTripId => "a copy that disagrees",
            Self::MissingId => "no trip id or no route",
            Self::MalformedRow => "cells out of place",
            Self::AmbiguousLocalTime => "a time in the hour that repeats",
            Self::ArrivalNotSeen => "an arrival that the archive does not show",
            Self::MissingDeparture => "no departure time",
            Self::UnreadableNumber => "an unreadable count of seats",
            Self::AssumedOffset => "a time with no zone",
            Self::ShortOfLastStop => "no last stop",
            Self::ShortOfTimetable => "an end short of the timetable's",
            Self::MayStopShort => "a last stop in doubt",
            Self::StopOrderUnsure => "stops in no clear order",
            Self::UnscheduledTrip => "no schedule",
            Self::HandedOver => "a change of bus",
        }
    }

    pub fn explanation(self) -> &'static str {
        match self {
            Self::MissingTimestamp => {
                "The scheduled or the actual arrival is empty, or only a forecast. That does not mean that the trip was cancelled."
            }
            Self::InvalidTimestamp => {
                "A time or date is present but not real, such as 08:60, 31 June or a year outside 1970 to 2105."
            }
            Self::ArrivalBeforeDeparture => {
                "The trip arrives, or is scheduled to arrive, before it leaves. With no actual departure, \
                 the scheduled one is used."
            }
            Self::OffsetMismatch => {
                "A time is written in another time zone than the rest of its row, so the delay could be hours out."
            }
            Self::DateMismatch => {
                "The service date is more than a day from the first scheduled time. The row is counted \
                 under that time's date."
            }
            Self::ImplausibleDelay => "The trip is too early or too late to be believed.",
            Self::ConflictingTripId => {
                "Rows with this date and trip id disagree. All are flagged. A verdict counts those with the \
                 same scheduled times as one trip."
            }
            Self::MissingId => "The row has no trip id or no route.",
            Self::MalformedRow => {
                "The row's cells cannot be matched to the header: too few, too many, or a quote left open."
            }
            Self::AmbiguousLocalTime => {
                "A time falls in the hour that repeats when the clocks go back, and does not say which is meant. For a \
                 departure this is only a warning."
            }
            Self::MissingDeparture => {
                "A departure time is empty. Delay is judged on arrival, so the row counts."
            }
            Self::UnreadableNumber => {
                "Booked seats or capacity is not a whole number, and is stored as unknown."
            }
            Self::ShortOfLastStop => {
                "The trip skipped its last stop, or its rows end before that stop, so its arrival is \
                 not known. An earlier stop never stands in."
            }
            Self::ShortOfTimetable => {
                "The arrival is at a stop from which the timetable has the trip go on, so its arrival at \
                 the last stop is not known."
            }
            Self::MayStopShort => {
                "The trip's last row is still due to depart, or the trip goes further on other days. That row \
                 is scored as its arrival, but may not be its last stop."
            }
            Self::StopOrderUnsure => {
                "The trip's scheduled times run backwards and span over 12 hours, so its last stop cannot be told."
            }
            Self::UnscheduledTrip => {
                "The trip was added or had no schedule, so it cannot be late. It is counted apart, as not in \
                 service."
            }
            Self::HandedOver => {
                "Another bus finished this scheduled trip, and that row is the one judged. This one is counted \
                 apart, as not in service."
            }
            Self::ArrivalNotSeen => {
                "The realtime archive shows the trip, but not when it reached its last stop. It may have a gap there, or \
                 the tracker may have been off."
            }
            Self::AssumedOffset => {
                "A time does not say its zone, where others in its export do. It is read in its row's zone, \
                 else the export's usual one."
            }
        }
    }

    /// For whoever runs ingest, where a setting and not the row may be at fault.
    pub fn remedy(self) -> Option<&'static str> {
        match self {
            Self::OffsetMismatch => Some(
                "If the clocks changed, ingest with --timezone; otherwise --odd-offset can repair it.",
            ),
            Self::ImplausibleDelay => Some("If such delays are real, raise --max-delay."),
            Self::StopOrderUnsure => Some("Name a sequence column under [stops] in a profile."),
            _ => None,
        }
    }
}
