//! One position of one bus.

use std::borrow::Cow;

use crate::ingest::realtime::matching::Named;
use crate::model::geo::Point;

/// As a snapshot or a table gives it.
pub struct Report<'a> {
    pub at: u32,
    pub point: Option<Point>,
    /// The names that the bus goes by; some may be empty.
    pub vehicle: [Cow<'a, str>; 3],
    pub trip: Named<'a>,
    /// The day's work that the bus is on, where it names no trip.
    pub block_id: &'a str,
    /// Its trip's id is the operator's own, so only an export can put it on one of the timetable's.
    pub is_unscheduled: bool,
}

/// Once its trip is known.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ping {
    pub vehicle: u32,
    pub at: u32,
    pub lat_e7: i32,
    pub lon_e7: i32,
}

impl Ping {
    pub const BYTES: usize = 16;

    pub fn point(self) -> Point {
        Point {
            lat_e7: self.lat_e7,
            lon_e7: self.lon_e7,
        }
    }

    pub fn to_bytes(self) -> [u8; Self::BYTES] {
        let words = [
            self.vehicle,
            self.at,
            self.lat_e7 as u32,
            self.lon_e7 as u32,
        ];
        words
            .into_iter()
            .fold(0_u128, |all, word| all << 32 | u128::from(word))
            .to_le_bytes()
    }

    pub fn from_bytes(bytes: [u8; Self::BYTES]) -> Self {
        let [vehicle, at, lat, lon] =
            [96, 64, 32, 0].map(|shift| (u128::from_le_bytes(bytes) >> shift) as u32);
        Self {
            vehicle,
            at,
            lat_e7: lat as i32,
            lon_e7: lon as i32,
        }
    }
}

/// A tracker with no fix reports 0,0.
pub fn point(lat: f64, lon: f64) -> Option<Point> {
    (lat.abs() <= 90.0 && lon.abs() <= 180.0)
        .then(|| Point::from_degrees(lat, lon))
        .filter(Point::is_known)
}
