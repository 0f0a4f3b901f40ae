//! A row of `trips`, and its numbers in the column cache.

use ecow::EcoString;

use crate::model::day::Day;
use crate::model::trip::Status;
use crate::store::block::{COLUMNS, Column, OFFSET_ASSUMED, OFFSET_REPAIRED, id_tag};

/// The schema explains each field. Names are replaced by their numbers, with 0 for none.
pub struct Trip {
    pub row_id: i64,
    /// Empty for none.
    pub trip_id: EcoString,
    pub day: Option<Day>,
    pub route_no: u32,
    pub status: Status,
    pub arrival_delay_s: Option<i64>,
    pub scheduled_departure: Option<u32>,
    pub actual_departure: Option<u32>,
    pub scheduled_arrival: Option<u32>,
    pub utc_offset_min: Option<i16>,
    pub vehicle_no: u32,
    pub device_no: u32,
    pub booked_seats: Option<u32>,
    pub capacity: Option<u32>,
    pub source_id: u16,
    pub is_repaired: bool,
    /// From `flags`.
    pub has_assumed_offset: bool,
    pub conflict_group: Option<u32>,
    pub exception_set: Option<u32>,
}

/// With 0 for no route, and for no date.
#[derive(Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct RouteDay {
    pub route_no: u32,
    pub day_no: i32,
}

impl Trip {
    #[inline]
    pub fn route_day(&self) -> RouteDay {
        RouteDay {
            route_no: self.route_no,
            day_no: self.day_no(),
        }
    }

    /// In the order of a block.
    #[inline]
    pub fn packed(&self) -> [(Column, Option<i64>); COLUMNS] {
        // Only a row that is in no figure can be out by 68 years, and then its size no longer matters.
        let capped = |seconds: i64| seconds.clamp(-i64::from(i32::MAX), i32::MAX.into());
        let named = |number: u32| (number != 0).then_some(number.into());
        let offset = match self.is_repaired {
            true => OFFSET_REPAIRED,
            false => OFFSET_ASSUMED * i32::from(self.has_assumed_offset),
        };
        let arrival_delay_s = match self.status {
            Status::Clean => self.arrival_delay_s,
            _ => self.arrival_delay_s.map(capped),
        };
        [
            (Column::Day, self.day.map(|day| day.0.into())),
            (Column::Status, Some(self.status as i64)),
            (Column::Offset, Some(offset.into())),
            (Column::ArrivalDelayS, arrival_delay_s),
            (
                Column::DepartureDelayS,
                self.departure_delay_s().map(capped),
            ),
            (Column::LocalMinute, self.local_minute()),
            (Column::ScheduledRunS, self.scheduled_run_s().map(capped)),
            (Column::VehicleNo, named(self.vehicle_no)),
            (Column::DeviceNo, named(self.device_no)),
            (Column::BookedSeats, self.booked_seats.map(Into::into)),
            (Column::Capacity, self.capacity.map(Into::into)),
            (Column::ConflictGroup, self.conflict_group.map(Into::into)),
            (Column::ExceptionSet, self.exception_set.map(Into::into)),
            (Column::TripIdTag, Some(id_tag(&self.trip_id).into())),
        ]
    }

    /// Days since 1970, or 0 for no date.
    #[inline]
    pub fn day_no(&self) -> i32 {
        self.day.map_or(0, |day| day.0)
    }

    #[inline]
    pub fn first_scheduled(&self) -> Option<u32> {
        self.scheduled_departure.or(self.scheduled_arrival)
    }

    #[inline]
    pub fn departure_delay_s(&self) -> Option<i64> {
        seconds_between(self.scheduled_departure, self.actual_departure)
    }

    #[inline]
    pub fn scheduled_run_s(&self) -> Option<i64> {
        seconds_between(self.scheduled_departure, self.scheduled_arrival)
    }

    /// As the generated column has it.
    #[inline]
    pub fn local_minute(&self) -> Option<i64> {
        let offset_min = i64::from(self.utc_offset_min.unwrap_or(0));
        Some((i64::from(self.first_scheduled()? / 60) + offset_min + 1440) % 1440)
    }
}

#[inline]
pub fn seconds_between(from: Option<u32>, to: Option<u32>) -> Option<i64> {
    Some(i64::from(to?) - i64::from(from?))
}
