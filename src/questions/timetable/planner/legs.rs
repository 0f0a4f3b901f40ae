//! A journey, as a search finds it.

use crate::model::day::Day;

pub struct Journey {
    pub departure: i64,
    pub arrival: i64,
    pub legs: Vec<Leg>,
}

#[derive(Clone, Copy)]
pub enum Leg {
    Walk(Walk),
    Ride(Ride),
}

#[derive(Clone, Copy)]
pub struct Walk {
    pub from_stop: u32,
    pub to_stop: u32,
    pub seconds: i64,
}

#[derive(Clone, Copy)]
pub struct Ride {
    pub day: Day,
    pub run_no: u32,
    pub from_position: u32,
    pub to_position: u32,
    pub departure: i64,
    /// The vehicle of the ride before goes on as this one.
    pub stays_on_board: bool,
}

impl Journey {
    pub fn rides(&self) -> usize {
        self.legs
            .iter()
            .filter(|leg| matches!(leg, Leg::Ride(_)))
            .count()
    }
}
