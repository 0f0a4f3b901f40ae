//! Places on the Earth, taken as a sphere.

use std::fmt;
use std::ops::RangeInclusive;

/// Coordinates are stored in ten-millionths of a degree.
const UNITS_PER_DEGREE: f64 = 1e7;
const HALF_TURN: i64 = 1_800_000_000;
/// The height of a strip of `gtfs_stop_bands`.
const BAND_HEIGHT: i64 = 50_000;
const EARTH_RADIUS_M: f64 = 6_371_008.8;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Point {
    pub lat_e7: i32,
    pub lon_e7: i32,
}

impl Point {
    pub fn new(lat_e7: Option<i32>, lon_e7: Option<i32>) -> Option<Self> {
        Some(Self {
            lat_e7: lat_e7?,
            lon_e7: lon_e7?,
        })
    }

    pub fn from_degrees(lat: f64, lon: f64) -> Self {
        let units = |degrees: f64| (degrees * UNITS_PER_DEGREE).round() as i32;
        Self {
            lat_e7: units(lat),
            lon_e7: units(lon),
        }
    }

    /// `52.52,13.37`: a latitude and a longitude.
    pub fn parse(text: &str) -> Option<Self> {
        let (lat, lon) = text.split_once(',')?;
        let degrees = |text: &str, most: f64| {
            text.trim()
                .parse::<f64>()
                .ok()
                .filter(|degrees| degrees.abs() <= most)
        };
        Some(Self::from_degrees(
            degrees(lat, 90.0)?,
            degrees(lon, 180.0)?,
        ))
    }

    /// Feeds write 0,0 for a stop whose position they do not know.
    pub fn is_known(&self) -> bool {
        self.lat_e7 != 0 || self.lon_e7 != 0
    }

    pub fn lat(self) -> f64 {
        f64::from(self.lat_e7) / UNITS_PER_DEGREE
    }

    pub fn lon(self) -> f64 {
        f64::from(self.lon_e7) / UNITS_PER_DEGREE
    }

    pub fn band(self) -> i64 {
        band(self.lat_e7.into())
    }

    /// By the haversine formula.
    pub fn metres_to(self, other: Self) -> f64 {
        let half_sine = |degrees: f64| (degrees.to_radians() / 2.0).sin().powi(2);
        let narrowing = self.lat().to_radians().cos() * other.lat().to_radians().cos();
        let haversine =
            half_sine(other.lat() - self.lat()) + narrowing * half_sine(other.lon() - self.lon());
        2.0 * EARTH_RADIUS_M * haversine.sqrt().min(1.0).asin()
    }

    /// The bands and longitudes that hold everything within `radius_m`: two spans of longitude where
    /// the circle crosses the 180th meridian.
    pub fn surroundings(self, radius_m: f64) -> (RangeInclusive<i64>, Vec<RangeInclusive<i64>>) {
        let units = |radians: f64| (radians.to_degrees() * UNITS_PER_DEGREE).ceil() as i64 + 1;
        let angle = radius_m / EARTH_RADIUS_M;
        let lat = i64::from(self.lat_e7);
        let lon = i64::from(self.lon_e7);
        let bands = band(lat - units(angle))..=band(lat + units(angle));
        let sine = angle.sin() / self.lat().to_radians().cos();
        if !(0.0..1.0).contains(&sine) {
            return (bands, vec![-HALF_TURN..=HALF_TURN]);
        }
        let reach = units(sine.asin());
        let turned =
            [0, -2 * HALF_TURN, 2 * HALF_TURN].map(|turn| lon + turn - reach..=lon + turn + reach);
        let on_the_map =
            |span: &RangeInclusive<i64>| *span.start() <= HALF_TURN && *span.end() >= -HALF_TURN;
        (bands, turned.into_iter().filter(on_the_map).collect())
    }

    /// Metres from the straight line between two points, on a flat map centred here.
    pub fn metres_off(self, from: Self, to: Self) -> f64 {
        let narrowing = self.lat().to_radians().cos();
        let flat = |point: Self| {
            let east = (point.lon() - self.lon() + 180.0).rem_euclid(360.0) - 180.0;
            (east * narrowing, point.lat() - self.lat())
        };
        let (x, y) = flat(from);
        let (to_x, to_y) = flat(to);
        let dx = to_x - x;
        let dy = to_y - y;
        let along =
            (-(x * dx + y * dy) / (dx * dx + dy * dy).max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
        (x + along * dx).hypot(y + along * dy).to_radians() * EARTH_RADIUS_M
    }
}

impl fmt::Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{},{}", self.lat(), self.lon())
    }
}

fn band(lat_e7: i64) -> i64 {
    (lat_e7 + HALF_TURN / 2) / BAND_HEIGHT
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_minute_of_latitude_is_about_a_nautical_mile() {
        let metres =
            Point::from_degrees(45.0, 7.0).metres_to(Point::from_degrees(45.0 + 1.0 / 60.0, 7.0));
        assert!((metres - 1852.0).abs() < 2.0, "{metres}");
    }

    #[test]
    fn the_surroundings_hold_every_point_in_the_circle() {
        let mut random = fastrand::Rng::with_seed(7);
        for (lat, lon) in [
            (0.0, 0.0),
            (-16.8, 179.99),
            (65.0, -179.99),
            (89.97, 10.0),
            (-89.99, -100.0),
        ] {
            let centre = Point::from_degrees(lat, lon);
            for _ in 0..500 {
                let lat = (lat + random.f64() * 0.2 - 0.1).clamp(-90.0, 90.0);
                let point = Point::from_degrees(
                    lat,
                    (lon + random.f64() * 0.4 + 179.8).rem_euclid(360.0) - 180.0,
                );
                let (bands, spans) = centre.surroundings(centre.metres_to(point));
                assert!(bands.contains(&point.band()));
                assert_eq!(
                    spans
                        .iter()
                        .filter(|span| span.contains(&point.lon_e7.into()))
                        .count(),
                    1
                );
            }
        }
    }
}
