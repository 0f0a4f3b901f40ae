//! A city's timetable on a grid, for benchmarks.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use tripseal::synthetic::feed::{
    AGENCY, CALENDAR_HEADER, STOP_TIMES_HEADER, TRIPS_HEADER, clock, made_up_word, write_file,
};

const STOPS_PER_TRIP: usize = 25;
/// Each service, with its trips in each direction of a route.
const SERVICES: [(&str, i32); 2] = [("WEEKDAY", 60), ("WEEKEND", 40)];
const STOP_TIMES_PER_ROUTE: usize = STOPS_PER_TRIP * 2 * (60 + 40);
/// Fewer than a trip calls at, so that routes share stops.
const STOPS_PER_ROUTE: usize = 10;
/// About 400 m.
const GRID_DEGREES: f64 = 0.0036;

/// Writes a city with about `stop_times` of them. A larger city has more stops and routes, not busier ones.
pub fn write_city_feed(stop_times: usize, folder: &Path) -> io::Result<()> {
    let mut random = fastrand::Rng::with_seed(7);
    let routes = (stop_times / STOP_TIMES_PER_ROUTE).max(1);
    let side = (routes * STOPS_PER_ROUTE).isqrt().max(10);
    fs::create_dir_all(folder)?;
    fs::write(folder.join("agency.txt"), AGENCY)?;
    let services = [
        "WEEKDAY,1,1,1,1,1,0,0,20260101,20261231",
        "WEEKEND,0,0,0,0,0,1,1,20260101,20261231",
    ];
    write_file(
        folder,
        "calendar.txt",
        CALENDAR_HEADER,
        services.map(Into::into),
    )?;
    let stops = (0..side * side).map(|stop| {
        let mut degrees = |step: usize| GRID_DEGREES * (step as f64 + random.f64() * 0.6);
        let lat = 19.0 + degrees(stop / side);
        let lon = 72.8 + degrees(stop % side);
        format!("S{stop},{},{lat:.6},{lon:.6}", stop_name(&mut random))
    });
    write_file(
        folder,
        "stops.txt",
        "stop_id,stop_name,stop_lat,stop_lon",
        stops,
    )?;
    let names = (0..routes).map(|route| format!("R{route},{route},3"));
    write_file(
        folder,
        "routes.txt",
        "route_id,route_short_name,route_type",
        names,
    )?;

    let mut trips = Vec::new();
    let mut times = BufWriter::new(File::create(folder.join("stop_times.txt"))?);
    writeln!(times, "{STOP_TIMES_HEADER}")?;
    for route in 0..routes {
        // Every fifth is an express, which passes three stops in four.
        let stride = if route % 5 == 0 { 4 } else { 1 };
        let mut path = wander(&mut random, side, stride);
        for direction in 0..2 {
            let of_service = |(service, count)| (0..count).map(move |trip| (service, count, trip));
            for (service, count, trip) in SERVICES.into_iter().flat_map(of_service) {
                let id = format!("R{route}-{service}-{direction}-{trip}");
                trips.push(format!("R{route},{service},{id},,{direction},"));
                let mut time_s = 5 * 3600 + trip * 19 * 3600 / count + random.i32(0..600);
                for (sequence, stop) in (1..).zip(&path) {
                    writeln!(
                        times,
                        "{id},{},{},S{stop},{sequence}",
                        clock(time_s),
                        clock(time_s + 15)
                    )?;
                    time_s += random.i32(45..75) + 40 * stride as i32;
                }
            }
            path.reverse();
        }
    }
    times.flush()?;
    write_file(folder, "trips.txt", TRIPS_HEADER, trips)
}

/// One word that few stops share, and one that many do.
fn stop_name(random: &mut fastrand::Rng) -> String {
    const KINDS: [&str; 8] = [
        "Road", "Market", "Park", "Depot", "Bridge", "School", "Gate", "Café",
    ];
    let word = made_up_word(random);
    format!("{word} {}", KINDS[random.usize(..KINDS.len())])
}

/// A path over the grid that mostly goes straight on, and turns at the edge.
fn wander(random: &mut fastrand::Rng, side: usize, stride: isize) -> Vec<usize> {
    let mut x = random.usize(..side);
    let mut y = random.usize(..side);
    let mut path = Vec::new();
    let (mut east, mut north) =
        [(stride, 0), (0, stride), (-stride, 0), (0, -stride)][random.usize(..4)];
    let step = |from: usize, by| from.checked_add_signed(by).filter(|&to| to < side);
    while path.len() < STOPS_PER_TRIP {
        match step(x, east)
            .zip(step(y, north))
            .filter(|_| random.u8(..8) > 0)
        {
            Some(next) => {
                (x, y) = next;
                path.push(y * side + x);
            }
            None => {
                (east, north) = if random.bool() {
                    (north, -east)
                } else {
                    (-north, east)
                }
            }
        }
    }
    path
}
