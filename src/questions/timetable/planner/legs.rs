//! A journey, as a search finds it.

use crate::model::day::Day;

pub struct Journey {
    pub departure: i32,
    pub arrival: i32,
    pub legs: Vec<Leg>,
}

#[derive(Clone, Copy)]
pub enum Leg {
    Walk(Walk),
    Ride(Ride),
}

#[derive(Clone, Copy)]
pub struct Walk {
    /// `None` for the point at which the journey starts.
    pub from_stop: Option<u32>,
    /// Likewise, where it ends.
    pub to_stop: Option<u32>,
    pub seconds: i32,
}

#[derive(Clone, Copy)]
pub struct Ride {
    pub day: Day,
    pub run_no: u32,
    pub from_position: u32,
    pub to_position: u32,
    /// The vehicle of the ride before goes on as this one.
    pub stays_on_board: bool,
}

impl Journey {
    pub fn rides(&self) -> impl Iterator<Item = &Ride> {
        self.legs.iter().filter_map(|leg| match leg {
            Leg::Ride(ride) => Some(ride),
            Leg::Walk(_) => None,
        })
    }

    pub fn vehicle_count(&self) -> usize {
        self.rides().filter(|ride| !ride.stays_on_board).count()
    }

    pub fn change_count(&self) -> usize {
        self.vehicle_count().saturating_sub(1)
    }

    pub fn duration_s(&self) -> i32 {
        self.arrival - self.departure
    }
}
