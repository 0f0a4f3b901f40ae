//! Made-up GTFS feeds: the timetable of the sample week, and a city's for benchmarks.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use super::week::sample_week;
use crate::model::day::{Day, time_text};

const AGENCY: &str = "agency_id,agency_name,agency_url,agency_timezone\n\
                      SYN,Synthetic Buses,https://example.com,Asia/Kolkata\n";
pub(super) const CALENDAR_HEADER: &str =
    "service_id,monday,tuesday,wednesday,thursday,friday,saturday,sunday,start_date,end_date";
const TRIPS_HEADER: &str = "route_id,service_id,trip_id,trip_headsign,direction_id,shape_id";
const STOP_TIMES_HEADER: &str = "trip_id,arrival_time,departure_time,stop_id,stop_sequence";

/// Id, name, latitude, longitude and fare zone. The first two are the bays of one station.
const STOPS: [(&str, &str, f64, f64, u8); 10] = [
    ("DEPOT-A", "Central Depot", 19.1200, 72.8500, 1),
    ("DEPOT-B", "Central Depot", 19.1202, 72.8503, 1),
    ("MKT-E", "East Market", 19.1250, 72.8900, 1),
    ("MKT-W", "West Market", 19.1150, 72.8250, 1),
    ("CAFE", "Café Corner", 19.1500, 72.8600, 1),
    ("LAKE", "Lake View", 19.1400, 72.9300, 2),
    ("TECH", "Tech Park", 19.1900, 72.9600, 2),
    ("HILL", "Hill Road", 19.2100, 72.8700, 2),
    ("HARBOUR", "Harbour Gate", 19.0200, 72.8400, 2),
    ("AIRPORT", "Airport", 19.0900, 72.9700, 2),
];
/// Each route, with its stops as places in [`STOPS`].
const ROUTES: [(u32, [usize; 3]); 7] = [
    (4, [0, 4, 7]),
    (9, [1, 3, 8]),
    (12, [0, 2, 6]),
    (15, [6, 5, 1]),
    (21, [8, 2, 9]),
    (27, [7, 4, 0]),
    (33, [2, 5, 9]),
];
/// Routes whose every weekday is the same. Their trips have ids of the timetable's own.
const REGULAR_ROUTES: [u32; 4] = [4, 9, 15, 33];
/// Route, days after Monday, and departure in minutes.
const NEVER_RAN: [(u32, i32, i32); 3] = [(12, 1, 1110), (12, 3, 1110), (21, 3, 1020)];

fn clock(seconds: i32) -> String {
    time_text(seconds.into())
}

pub(super) fn write_file(
    folder: &Path,
    name: &str,
    header: &str,
    rows: impl IntoIterator<Item = String>,
) -> io::Result<()> {
    let mut out = BufWriter::new(File::create(folder.join(name))?);
    writeln!(out, "{header}")?;
    rows.into_iter()
        .try_for_each(|row| writeln!(out, "{row}"))?;
    out.flush()
}

/// Writes the files of `data/gtfs/`.
pub fn write_sample_feed(folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    fs::write(folder.join("agency.txt"), AGENCY)?;
    write_sample_network(folder)?;
    write_sample_trips(folder)?;
    let file = |name, header, rows: &[&str]| {
        write_file(folder, name, header, rows.iter().map(|&row| row.into()))
    };
    file(
        "transfers.txt",
        "from_stop_id,to_stop_id,transfer_type,min_transfer_time",
        &["DEPOT,DEPOT,2,300"],
    )?;
    let fares = ["ONE-ZONE,40.00,INR,1,0", "TWO-ZONES,75.00,INR,1,1"];
    file(
        "fare_attributes.txt",
        "fare_id,price,currency_type,payment_method,transfers",
        &fares,
    )?;
    let rules = [
        "ONE-ZONE,1,1",
        "ONE-ZONE,2,2",
        "TWO-ZONES,1,2",
        "TWO-ZONES,2,1",
    ];
    file("fare_rules.txt", "fare_id,origin_id,destination_id", &rules)?;
    let header = "feed_publisher_name,feed_publisher_url,feed_lang,feed_start_date,feed_end_date,feed_version";
    file(
        "feed_info.txt",
        header,
        &["Synthetic Buses,https://example.com,en,20260615,20260621,2026-W25"],
    )
}

fn write_sample_network(folder: &Path) -> io::Result<()> {
    let stops = STOPS.map(|(id, name, lat, lon, zone)| {
        let (station, bay) = id
            .strip_prefix("DEPOT-")
            .map_or(("", ""), |bay| ("DEPOT", bay));
        format!("{id},{name},{lat:.4},{lon:.4},{zone},0,{station},{bay}")
    });
    let header =
        "stop_id,stop_name,stop_lat,stop_lon,zone_id,location_type,parent_station,platform_code";
    write_file(
        folder,
        "stops.txt",
        header,
        ["DEPOT,Central Depot,19.1201,72.8501,,1,,".into()]
            .into_iter()
            .chain(stops),
    )?;
    let routes = ROUTES.map(|(route, [from, _, to])| {
        format!(
            "R-{route:02},SYN,{route},{} - {},3",
            STOPS[from].1, STOPS[to].1
        )
    });
    write_file(
        folder,
        "routes.txt",
        "route_id,agency_id,route_short_name,route_long_name,route_type",
        routes,
    )?;
    let points = ROUTES.iter().flat_map(|(route, stops)| {
        (1..).zip(stops).map(move |(sequence, &stop)| {
            format!(
                "S-{route:02},{:.4},{:.4},{sequence}",
                STOPS[stop].2, STOPS[stop].3
            )
        })
    });
    write_file(
        folder,
        "shapes.txt",
        "shape_id,shape_pt_lat,shape_pt_lon,shape_pt_sequence",
        points,
    )
}

fn write_sample_trips(folder: &Path) -> io::Result<()> {
    let (week, date) = (sample_week(), |day: Day| day.to_string().replace('-', ""));
    let monday = week.iter().map(|trip| trip.day).min().unwrap_or(Day(0));
    // Each trip's id and running time, by route, service and departure.
    let mut planned = BTreeMap::new();
    for trip in week {
        let (service, id) = match REGULAR_ROUTES.contains(&trip.route) {
            true => (
                "WEEKDAY".into(),
                format!(
                    "W-{:02}-{}",
                    trip.route,
                    clock(trip.departure_s)[..5].replace(':', "")
                ),
            ),
            false => (date(trip.day), trip.trip_id),
        };
        planned.insert((trip.route, service, trip.departure_s), (id, trip.run_s));
    }
    for (number, (route, weekday, departure_min)) in (901..).zip(NEVER_RAN) {
        planned.insert(
            (route, date(monday.plus(weekday)), 60 * departure_min),
            (format!("T-{number}"), 70 * 60),
        );
    }

    let (mut trips, mut stop_times) = (Vec::new(), Vec::new());
    for ((route, service, departure_s), (id, run_s)) in planned {
        let Some((_, stops)) = ROUTES.iter().find(|known| known.0 == route) else {
            continue;
        };
        trips.push(format!(
            "R-{route:02},{service},{id},{},0,S-{route:02}",
            STOPS[stops[2]].1
        ));
        for (step, &stop) in (0..).zip(stops) {
            let time = clock(departure_s + run_s * step / 2 / 60 * 60);
            stop_times.push(format!("{id},{time},{time},{},{}", STOPS[stop].0, step + 1));
        }
    }
    write_file(folder, "trips.txt", TRIPS_HEADER, trips)?;
    write_file(folder, "stop_times.txt", STOP_TIMES_HEADER, stop_times)?;
    let weekdays = format!(
        "WEEKDAY,1,1,1,1,1,0,0,{},{}",
        date(monday),
        date(monday.plus(6))
    );
    write_file(folder, "calendar.txt", CALENDAR_HEADER, [weekdays])?;
    let single_days = (0..5).map(|weekday| format!("{0},{0},1", date(monday.plus(weekday))));
    write_file(
        folder,
        "calendar_dates.txt",
        "service_id,date,exception_type",
        single_days,
    )
}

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
    let (mut random, routes) = (
        fastrand::Rng::with_seed(7),
        (stop_times / STOP_TIMES_PER_ROUTE).max(1),
    );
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
        let (lat, lon) = (19.0 + degrees(stop / side), 72.8 + degrees(stop % side));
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

    let (mut trips, mut times) = (
        Vec::new(),
        BufWriter::new(File::create(folder.join("stop_times.txt"))?),
    );
    writeln!(times, "{STOP_TIMES_HEADER}")?;
    for route in 0..routes {
        // Every fifth is an express, which passes three stops in four.
        let stride = if route % 5 == 0 { 4 } else { 1 };
        let mut path = wander(&mut random, side, stride);
        for direction in 0..2 {
            for (service, trip) in SERVICES
                .iter()
                .flat_map(|service| (0..service.1).map(move |trip| (service, trip)))
            {
                let id = format!("R{route}-{}-{direction}-{trip}", service.0);
                trips.push(format!("R{route},{},{id},,{direction},", service.0));
                let mut time_s = 5 * 3600 + trip * 19 * 3600 / service.1 + random.i32(0..600);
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

pub(super) fn made_up_word(random: &mut fastrand::Rng) -> String {
    let letters = [
        &b"BCDGHJKLMNPRSTV"[..],
        b"aeiou",
        b"bdgklmnprstv",
        b"aeiou",
        b"bdgklmnprstv",
        b"aeiou",
    ];
    letters
        .iter()
        .map(|choices| char::from(choices[random.usize(..choices.len())]))
        .collect()
}

/// A path over the grid that mostly goes straight on, and turns at the edge.
fn wander(random: &mut fastrand::Rng, side: usize, stride: isize) -> Vec<usize> {
    let (mut x, mut y, mut path) = (random.usize(..side), random.usize(..side), Vec::new());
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
