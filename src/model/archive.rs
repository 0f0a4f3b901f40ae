//! What a realtime archive holds, and how a time is got from it.

use super::named_enum;

named_enum! {
    /// How an actual time was got.
    Basis {
        Export = "export",
        Reported = "reported",
        Interpolated = "interpolated",
        Predicted = "predicted",
    }
}

/// A time's basis and uncertainty in two bytes, because every visit has them.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Evidence(u16);

impl Evidence {
    const MOST_S: u16 = (1 << 14) - 1;

    pub fn new(basis: Basis, uncertainty_s: i64) -> Self {
        Self((basis as u16) << 14 | uncertainty_s.clamp(0, Self::MOST_S.into()) as u16)
    }

    pub fn basis(self) -> Basis {
        Basis::ALL[usize::from(self.0 >> 14)]
    }

    /// An export does not state one.
    pub fn uncertainty_s(self) -> Option<u16> {
        (self.basis() != Basis::Export).then_some(self.0 & Self::MOST_S)
    }
}

named_enum! {
    Item {
        Snapshot = "snapshot",
        TripUpdate = "trip_update",
        Ping = "ping",
    }
}

impl Item {
    pub fn noun(self) -> &'static str {
        match self {
            Self::TripUpdate => "trip update",
            _ => self.name(),
        }
    }
}

named_enum! {
    /// What became of an item.
    Fate {
        Used = "used",
        Repeated = "repeated",
        Unreadable = "unreadable",
        Differential = "differential",
        NoBuses = "no_buses",
        NoTime = "no_time",
        NoPosition = "no_position",
        NoTrip = "no_trip",
        UnknownTrip = "unknown_trip",
        SeveralTrips = "several_trips",
        Outranked = "outranked",
        UnknownBlock = "unknown_block",
        NotThatDay = "not_that_day",
        NoStartTime = "no_start_time",
        AddedTrip = "added_trip",
        UnknownStops = "unknown_stops",
        ForecastOnly = "forecast_only",
        TimetableOnly = "timetable_only",
        UncertainPast = "uncertain_past",
        NoStopTimes = "no_stop_times",
        Withdrawn = "withdrawn",
        FarFromSchedule = "far_from_schedule",
        Jumped = "jumped",
        Stalled = "stalled",
        OffRoute = "off_route",
        NotUnderWay = "not_under_way",
    }
}

impl Fate {
    pub fn explanation(self) -> &'static str {
        match self {
            Self::Used => "It was taken into account.",
            Self::Repeated => {
                "The same snapshot, or the same bus at the same second, was there already."
            }
            Self::Unreadable => {
                "It is cut short, damaged, or not GTFS-Realtime; or a row does not match its header."
            }
            Self::Differential => "It holds only changes, so what it leaves out means nothing.",
            Self::NoBuses => "It holds only alerts or the like.",
            Self::NoTime => {
                "It does not say when it was made, or its time cannot be read or placed."
            }
            Self::NoPosition => "Its position is missing, impossible, or 0,0.",
            Self::NoTrip => {
                "It names no trip, and no export puts its bus on a timetabled one at that time."
            }
            Self::UnknownTrip => "The timetable lacks its trip.",
            Self::SeveralTrips => "It fits more than one of the timetable's trips.",
            Self::Outranked => "It fits a trip that other updates name by the timetable's own id.",
            Self::UnknownBlock => "The timetable lacks its block.",
            Self::NotThatDay => "The timetable does not run its trip on that day.",
            Self::NoStartTime => {
                "Its trip repeats at a headway, and it does not say which run it is."
            }
            Self::AddedTrip => "Its trip is not a scheduled one, so it cannot be late.",
            Self::UnknownStops => "None of its stops is on its trip.",
            Self::ForecastOnly => "Its trip was forecast, but never seen to pass a stop.",
            Self::TimetableOnly => "It names no bus, and only repeats the timetable.",
            Self::UncertainPast => {
                "Its past times carry an uncertainty, which marks them as forecasts."
            }
            Self::NoStopTimes => "It gives no time for any stop.",
            Self::Withdrawn => {
                "It cancels a trip, but was withdrawn before that was due, or lingers from the day before."
            }
            Self::FarFromSchedule => "It is hours before or after its trip was due.",
            Self::Jumped => "No bus could have got there and back in the time.",
            Self::Stalled => "The tracker repeated an old position while the bus went on.",
            Self::OffRoute => "It is too far from its trip's path.",
            Self::NotUnderWay => {
                "The bus had not set out, had finished, or was going the other way."
            }
        }
    }
}
