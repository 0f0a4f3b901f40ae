//! The timetable of the sample week.

use std::collections::BTreeMap;
use std::path::Path;
use std::{fs, io};

use super::feed::{AGENCY, CALENDAR_HEADER, STOP_TIMES_HEADER, TRIPS_HEADER, clock, write_file};
use super::week::sample_week;
use crate::model::day::Day;

struct Stop {
    id: &'static str,
    name: &'static str,
    lat: f64,
    lon: f64,
    zone: u8,
}

const fn stop(id: &'static str, name: &'static str, lat: f64, lon: f64, zone: u8) -> Stop {
    Stop {
        id,
        name,
        lat,
        lon,
        zone,
    }
}

/// The first two are the bays of one station.
const STOPS: [Stop; 10] = [
    stop("DEPOT-A", "Central Depot", 19.1200, 72.8500, 1),
    stop("DEPOT-B", "Central Depot", 19.1202, 72.8503, 1),
    stop("MKT-E", "East Market", 19.1250, 72.8900, 1),
    stop("MKT-W", "West Market", 19.1150, 72.8250, 1),
    stop("CAFE", "Café Corner", 19.1500, 72.8600, 1),
    stop("LAKE", "Lake View", 19.1400, 72.9300, 2),
    stop("TECH", "Tech Park", 19.1900, 72.9600, 2),
    stop("HILL", "Hill Road", 19.2100, 72.8700, 2),
    stop("HARBOUR", "Harbour Gate", 19.0200, 72.8400, 2),
    stop("AIRPORT", "Airport", 19.0900, 72.9700, 2),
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
    let stops = STOPS.map(|stop| {
        let Stop {
            id,
            name,
            lat,
            lon,
            zone,
        } = stop;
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
            STOPS[from].name, STOPS[to].name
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
                STOPS[stop].lat, STOPS[stop].lon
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
    let week = sample_week();
    let date = |day: Day| day.to_string().replace('-', "");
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

    let mut trips = Vec::new();
    let mut stop_times = Vec::new();
    for ((route, service, departure_s), (id, run_s)) in planned {
        let Some((_, stops)) = ROUTES.iter().find(|&&(known, _)| known == route) else {
            continue;
        };
        trips.push(format!(
            "R-{route:02},{service},{id},{},0,S-{route:02}",
            STOPS[stops[2]].name
        ));
        for (step, &stop) in (0..).zip(stops) {
            let time = clock(departure_s + run_s * step / 2 / 60 * 60);
            stop_times.push(format!(
                "{id},{time},{time},{},{}",
                STOPS[stop].id,
                step + 1
            ));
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
