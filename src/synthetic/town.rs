//! A town's buses with trackers on them. What each really did is known, so that derived times can be held to it.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use fastrand::Rng;

use crate::model::day::{DAY_S, Day, time_text};
use crate::model::trip::iso_time;

/// Monday 15 June 2026, in Lisbon's summer time.
const FIRST_DAY: Day = Day(20_619);
const OFFSET_MIN: i32 = 60;
const METRES_PER_DEGREE: [f64; 2] = [86_780.0, 111_195.0];
const BLOCK_M: f64 = 200.0;
/// Every route is this many blocks long, with a stop at every other corner.
const BLOCKS: usize = 40;
const STOPS: usize = BLOCKS / 2 + 1;
const DUE_PER_STOP_S: i64 = 75;
const TRIPS_PER_DAY: i64 = 16;
const BETWEEN_TRIPS_S: i64 = 3600;
const PING_S: usize = 30;
const LATE_S: i64 = 600;

/// Route 1 goes there and back. Route 2 is a loop that starts and ends on one street. Route 3 has no shape. Any more
/// repeat those three, and each has one bus.
#[derive(Clone, Copy)]
pub struct Town {
    pub routes: usize,
    pub days: i32,
    pub seed: u64,
    /// The standard deviation of a position's error, each way.
    pub noise_m: f64,
    /// This many late arrivals are on time in the export. Their trips are listed in `moved.txt`.
    pub moved: usize,
}

impl Default for Town {
    fn default() -> Self {
        Self {
            routes: 3,
            days: 2,
            seed: 1,
            noise_m: 10.0,
            moved: 0,
        }
    }
}

/// Metres east and north.
type Spot = [f64; 2];

/// The corners of a route, one way.
fn corners(route: usize, direction: i64) -> Vec<Spot> {
    let turns = match route % 3 {
        2 => "EEEEEEEEEEEEENNNNNNNWWWWWWWSSSSSSSWWWWWW",
        _ => "EEEENNEEEEENNNEEEESSEEEEENNNNNWWWNNNEEEE",
    };
    let mut corners = vec![[0.0, 5000.0 * (route % 50) as f64]];
    for turn in turns.bytes() {
        let [east, north] = corners[corners.len() - 1];
        let step = |ahead, back| BLOCK_M * (f64::from(turn == ahead) - f64::from(turn == back));
        corners.push([east + step(b'E', b'W'), north + step(b'N', b'S')]);
    }
    if direction == 1 {
        corners.reverse();
    }
    corners
}

fn direction(route: usize, trip: i64) -> i64 {
    if route % 3 == 2 { 0 } else { trip % 2 }
}

fn degrees([east, north]: Spot) -> String {
    format!(
        "{:.6},{:.6}",
        38.7 + north / METRES_PER_DEGREE[1],
        -9.2 + east / METRES_PER_DEGREE[0]
    )
}

fn due_s(trip: i64, stop: usize) -> i64 {
    6 * 3600 + trip * BETWEEN_TRIPS_S + stop as i64 * DUE_PER_STOP_S
}

fn create(folder: &Path, name: &str, header: &str) -> io::Result<BufWriter<File>> {
    let mut file = BufWriter::new(File::create(folder.join(name))?);
    writeln!(file, "{header}")?;
    Ok(file)
}

/// Where a bus was at some moment. It moves evenly from each to the next.
struct Knot {
    at: i64,
    spot: Spot,
}

impl Town {
    /// Writes `gtfs/`, `pings.csv`, the export `trips.csv`, and in `truth.csv` the time that each visit is judged on.
    pub fn write(&self, folder: &Path) -> io::Result<()> {
        self.write_feed(&folder.join("gtfs"))?;
        let mut pings = create(
            folder,
            "pings.csv",
            "location_ping_id,service_date,event_timestamp,trip_id_performed,vehicle_id,latitude,longitude",
        )?;
        let mut export = create(
            folder,
            "trips.csv",
            "trip_id,service_date,route_id,vehicle_plate,scheduled_departure,actual_departure,scheduled_arrival,actual_arrival",
        )?;
        let mut truth = create(
            folder,
            "truth.csv",
            "service_date,trip_id,stop_order,passed_unix",
        )?;
        let mut moved = create(folder, "moved.txt", "service_date,trip_id")?;
        let mut random = Rng::with_seed(self.seed);
        let mut left_to_move = self.moved;
        let mut ping_no = 0;
        let local = |at| iso_time(at, Some(OFFSET_MIN));
        for (day, route) in (0..self.days)
            .flat_map(|day| (1..=self.routes).map(move |route| (FIRST_DAY.plus(day), route)))
        {
            let midnight = i64::from(day.0) * DAY_S - 60 * i64::from(OFFSET_MIN);
            let mut knots = vec![Knot {
                at: midnight + due_s(0, 0) - 300,
                spot: corners(route, 0)[0],
            }];
            // A tracker takes the next trip's id about when the bus comes in, and sometimes just before.
            let mut changes = Vec::new();
            for trip in 0..TRIPS_PER_DAY {
                let [due_out, due_in] = [0, STOPS - 1].map(|stop| midnight + due_s(trip, stop));
                let passed = drive(
                    &mut random,
                    &corners(route, direction(route, trip)),
                    due_out,
                    &mut knots,
                );
                for (order, at) in (1..).zip(&passed) {
                    writeln!(truth, "{day},{route}-{trip},{order},{at}")?;
                }
                let mut arrived = passed[STOPS - 1];
                changes.push(arrived + random.i64(-20..120));
                if left_to_move > 0 && arrived - due_in >= LATE_S + 120 {
                    left_to_move -= 1;
                    arrived = due_in + LATE_S - random.i64(30..240);
                    writeln!(moved, "{day},{route}-{trip}")?;
                }
                let times = [due_out, passed[0], due_in, arrived].map(local).join(",");
                writeln!(export, "{route}-{trip},{day},{route},BUS-{route},{times}")?;
            }
            for (at, position) in self.pings(&mut random, &knots) {
                let trip = changes
                    .partition_point(|&change| change <= at)
                    .min(changes.len() - 1);
                ping_no += 1;
                writeln!(
                    pings,
                    "{ping_no},{day},{},{route}-{trip},BUS-{route},{position}",
                    local(at)
                )?;
            }
        }
        [pings, export, truth, moved]
            .iter_mut()
            .try_for_each(Write::flush)
    }

    /// Now and then a tracker drops a ping, says 0,0, jumps, or freezes for a few minutes.
    fn pings(&self, random: &mut Rng, knots: &[Knot]) -> Vec<(i64, String)> {
        let mut pings: Vec<(i64, String)> = Vec::new();
        let mut frozen_until = 0;
        for at in (knots[0].at + random.i64(0..30)..knots[knots.len() - 1].at + 300).step_by(PING_S)
        {
            let next = knots.partition_point(|knot| knot.at <= at);
            let (from, to) = (&knots[next - 1], &knots[next.min(knots.len() - 1)]);
            let share = (at - from.at) as f64 / (to.at - from.at).max(1) as f64;
            let spot = [0, 1].map(|way| {
                let bell: f64 = (0..12).map(|_| random.f64() - 0.5).sum();
                from.spot[way] + share * (to.spot[way] - from.spot[way]) + self.noise_m * bell
            });
            let position = match (random.u16(..1000), pings.last()) {
                (_, Some(last)) if at < frozen_until => last.1.clone(),
                (..10, _) => continue,
                (10..15, _) => "0,0".into(),
                (15..20, _) => degrees([spot[0] + 2000.0, spot[1]]),
                (chance, _) => {
                    frozen_until = if chance == 20 {
                        at + random.i64(60..300)
                    } else {
                        0
                    };
                    degrees(spot)
                }
            };
            pings.push((at, position));
        }
        pings
    }

    fn write_feed(&self, folder: &Path) -> io::Result<()> {
        fs::create_dir_all(folder)?;
        let agency =
            "agency_name,agency_url,agency_timezone\nTown Buses,https://example.com,Europe/Lisbon";
        let calendar = "service_id,monday,tuesday,wednesday,thursday,friday,saturday,sunday,start_date,end_date\nall,1,1,1,1,1,1,1,20260615,20361231";
        create(folder, "agency.txt", agency)?.flush()?;
        create(folder, "calendar.txt", calendar)?.flush()?;
        let mut routes = create(folder, "routes.txt", "route_id,route_short_name,route_type")?;
        let mut stops = create(folder, "stops.txt", "stop_id,stop_name,stop_lat,stop_lon")?;
        let mut shapes = create(
            folder,
            "shapes.txt",
            "shape_id,shape_pt_sequence,shape_pt_lat,shape_pt_lon",
        )?;
        let mut trips = create(
            folder,
            "trips.txt",
            "route_id,service_id,trip_id,direction_id,shape_id",
        )?;
        let mut times = create(
            folder,
            "stop_times.txt",
            "trip_id,arrival_time,departure_time,stop_id,stop_sequence",
        )?;
        for route in 1..=self.routes {
            writeln!(routes, "{route},{route},3")?;
            let has_shape = route % 3 != 0;
            for way in 0..=direction(route, 1) {
                let corners = corners(route, way);
                for (stop, &spot) in corners.iter().step_by(2).enumerate() {
                    writeln!(
                        stops,
                        "{route}-{way}-{stop},Stop {stop} of route {route},{}",
                        degrees(spot)
                    )?;
                }
                // A point every 20 m, as surveyed shapes have.
                for point in (0..=10 * BLOCKS).filter(|_| has_shape) {
                    let [from, to] = [point / 10, point.div_ceil(10)].map(|corner| corners[corner]);
                    let spot = [0, 1]
                        .map(|way| from[way] + (to[way] - from[way]) * (point % 10) as f64 / 10.0);
                    writeln!(shapes, "{route}-{way},{point},{}", degrees(spot))?;
                }
            }
            for trip in 0..TRIPS_PER_DAY {
                let way = direction(route, trip);
                let shape = if has_shape {
                    format!("{route}-{way}")
                } else {
                    String::new()
                };
                writeln!(trips, "{route},all,{route}-{trip},{way},{shape}")?;
                for stop in 0..STOPS {
                    let due = time_text(due_s(trip, stop));
                    writeln!(
                        times,
                        "{route}-{trip},{due},{due},{route}-{way}-{stop},{}",
                        stop + 1
                    )?;
                }
            }
        }
        [routes, stops, shapes, trips, times]
            .iter_mut()
            .try_for_each(Write::flush)
    }
}

/// Adds one trip to `knots`, and gives when the bus left each stop and reached the last. One trip in four meets traffic.
fn drive(random: &mut Rng, corners: &[Spot], due_out: i64, knots: &mut Vec<Knot>) -> Vec<i64> {
    let traffic_s = if random.u8(..4) == 0 {
        random.i64(10..50)
    } else {
        0
    };
    let mut at = (due_out + random.i64(-20..120)).max(knots[knots.len() - 1].at + 180);
    let mut passed = vec![at];
    knots.push(Knot {
        at,
        spot: corners[0],
    });
    for (corner, &spot) in corners.iter().enumerate().skip(1) {
        at += random.i64(16..34) + random.i64(0..=traffic_s);
        knots.push(Knot { at, spot });
        at += match corner % 2 {
            _ if corner == BLOCKS => 0,
            0 if random.u8(..4) > 0 => random.i64(8..40),
            1 if random.u8(..3) == 0 => random.i64(5..60),
            _ => 0,
        };
        knots.push(Knot { at, spot });
        passed.extend((corner % 2 == 0).then_some(at));
    }
    passed
}
