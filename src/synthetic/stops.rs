//! Made-up exports with a row per stop, in the layout of TIDES: a sample, and a city's year for benchmarks.

use std::io::{self, Write};

use fastrand::Rng;

use crate::model::day::Day;
use crate::model::trip::iso_time;

const HEADER: &str = "service_date,trip_id_performed,route_id,vehicle_id,direction_id,trip_stop_sequence,stop_id,stop_name,timepoint,\
schedule_arrival_time,schedule_departure_time,actual_arrival_time,actual_departure_time";
const OFFSET_MIN: i32 = 330;
const NAMES: [&str; 8] = [
    "Depot",
    "Hill Road",
    "Market",
    "Bridge",
    "College",
    "Hospital",
    "Station",
    "Harbour",
];
const SEGMENT_S: i64 = 300;
/// Monday 1 June 2026.
const SAMPLE_FROM: Day = Day(20_605);

struct Route {
    number: u32,
    stops: usize,
    trips_each_way: i64,
    headway_s: i64,
    /// The place of the stop that takes long to reach, outbound.
    slow_to: Option<usize>,
    /// The place of the stop before which one bus in three is held up until the next catches it.
    bunches_at: Option<usize>,
}

/// Three weeks of two routes: route 12 has a slow segment, and route 7's buses bunch.
pub fn write_sample_stops(mut out: impl Write) -> io::Result<()> {
    let plain = Route {
        number: 7,
        stops: NAMES.len(),
        trips_each_way: 18,
        headway_s: 480,
        slow_to: None,
        bunches_at: Some(4),
    };
    let slow = Route {
        number: 12,
        trips_each_way: 10,
        headway_s: 1200,
        slow_to: Some(3),
        bunches_at: None,
        ..plain
    };
    let mut random = Rng::with_seed(16);
    writeln!(out, "{HEADER}")?;
    for day in (0..19).filter(|day| day % 7 < 5) {
        for route in [&plain, &slow] {
            route.write_day(SAMPLE_FROM.plus(day), &mut random, &mut out)?;
        }
    }
    out.flush()
}

impl Route {
    fn write_day(&self, day: Day, random: &mut Rng, out: &mut impl Write) -> io::Result<()> {
        let time = |seconds: i64| {
            iso_time(
                day.midnight_s() + seconds - 60 * i64::from(OFFSET_MIN),
                Some(OFFSET_MIN),
            )
        };
        let number = self.number;
        let trips = (0..self.trips_each_way).flat_map(|slot| [(slot, 0), (slot, 1)]);
        for (slot, direction) in trips {
            let is_held_up = slot % 3 == 0;
            let mut delay_s = random.i64(-20..90);
            for order in 0..self.stops {
                let place = if direction == 0 {
                    order
                } else {
                    self.stops - 1 - order
                };
                if order > 0 {
                    delay_s += random.i64(-60..25);
                }
                if direction == 0 && self.slow_to == Some(place) {
                    delay_s += random.i64(240..720);
                }
                if direction == 0 && self.bunches_at == Some(place) && is_held_up {
                    delay_s += self.headway_s - 40;
                }
                let due_s = 7 * 3600 + slot * self.headway_s + order as i64 * SEGMENT_S;
                let dwell_s = random.i64(10..40);
                let [arrived, left] = if random.u8(..100) == 0 {
                    Default::default()
                } else {
                    [0, dwell_s].map(|later_s| time(due_s + delay_s + later_s))
                };
                delay_s += dwell_s;
                let due = time(due_s);
                let (due_out, left) = if order + 1 == self.stops {
                    ("", "")
                } else {
                    (due.as_str(), left.as_str())
                };
                let name = NAMES[place % NAMES.len()];
                let is_timepoint = place % 2 == 0 || place + 1 == self.stops;
                writeln!(
                    out,
                    "{day},T{number}-{direction}-{slot},R-{number:02},BUS-{number}-{},{direction},{},S{number}-{place},{name},{is_timepoint},{due},{due_out},{arrived},{left}",
                    (slot + 12 * direction + 7 * i64::from(day.0)) % 24,
                    order + 1,
                )?;
            }
        }
        Ok(())
    }
}
