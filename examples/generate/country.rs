//! A made-up country's GTFS feed, for benchmarks: towns on a grid, each with its buses, joined by trains.

use std::fmt::Write as _;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use fastrand::Rng;

use tripseal::synthetic::feed::{CALENDAR_HEADER, made_up_word, write_file};
use tripseal::synthetic::time_text;

/// With this, 35 million stop times make 2,500 towns, 1.6 million trips and 500,000 stops.
const STOP_TIMES_PER_TOWN: usize = 14_000;
/// A town is a square of places this many a side, each with two platforms of one name.
const SIDE: usize = 10;
/// The place that has a station row, and the trains.
const STATION: usize = 55;
/// About 12 km between towns, and 400 m between places.
const TOWN_DEGREES: f64 = 0.108;
const PLACE_DEGREES: f64 = 0.0036;
/// Lines share out this many copies of each calendar.
const REGIONS: usize = 400;
const STREETS: [&str; 8] = [
    "Straße", "Markt", "Park", "Weg", "Brücke", "Schule", "Tor", "Kirche",
];

struct Days {
    name: &'static str,
    weekdays: &'static str,
    bus_trips: i64,
}

const DAYS: [Days; 3] = [
    Days {
        name: "WEEK",
        weekdays: "1,1,1,1,1,0,0",
        bus_trips: 20,
    },
    Days {
        name: "SAT",
        weekdays: "0,0,0,0,0,1,0",
        bus_trips: 11,
    },
    Days {
        name: "SUN",
        weekdays: "0,0,0,0,0,0,1",
        bus_trips: 8,
    },
];

#[derive(Clone, Copy)]
struct Place {
    town: usize,
    place: usize,
}

struct Line {
    name: String,
    route_type: u16,
    path: Vec<Place>,
    metres_per_s: f64,
    /// In each direction, every day; `None` for a bus.
    train_trips: Option<i64>,
}

/// Writes a country with about `stop_times` of them. A larger country has more towns, not busier ones.
pub fn write_country_feed(stop_times: usize, folder: &Path) -> io::Result<()> {
    let country = Country {
        side: (stop_times / STOP_TIMES_PER_TOWN).isqrt().max(2),
    };
    let mut random = Rng::with_seed(7);
    fs::create_dir_all(folder)?;
    let agencies = (0..REGIONS)
        .map(|region| format!("A{region},Verkehr {region},https://example.com,Europe/Berlin"));
    write_file(
        folder,
        "agency.txt",
        "agency_id,agency_name,agency_url,agency_timezone",
        agencies,
    )?;
    let services = (0..REGIONS).flat_map(|region| {
        DAYS.map(|days| format!("{}{region},{},20260101,20261231", days.name, days.weekdays))
    });
    write_file(folder, "calendar.txt", CALENDAR_HEADER, services)?;
    let stops = country
        .towns()
        .flat_map(|town| country.stops(town, &mut random));
    write_file(
        folder,
        "stops.txt",
        "stop_id,stop_name,stop_lat,stop_lon,location_type,parent_station",
        stops,
    )?;
    let transfers = country
        .towns()
        .map(|town| format!("de:{town},de:{town},2,240"));
    write_file(
        folder,
        "transfers.txt",
        "from_stop_id,to_stop_id,transfer_type,min_transfer_time",
        transfers,
    )?;

    let buses = country.towns().flat_map(|town| country.buses(town));
    let lines: Vec<Line> = buses.chain(country.trains()).collect();
    let routes = lines.iter().enumerate().map(|(route, line)| {
        format!(
            "{route}_{0},A{1},{2},{0}",
            line.route_type,
            country.region(line),
            line.name
        )
    });
    write_file(
        folder,
        "routes.txt",
        "route_id,agency_id,route_short_name,route_type",
        routes,
    )?;
    country.write_trips(&lines, folder, &mut random)
}

struct Country {
    /// In towns.
    side: usize,
}

impl Country {
    fn towns(&self) -> std::ops::Range<usize> {
        0..self.side * self.side
    }

    fn region(&self, line: &Line) -> usize {
        line.path[0].town * REGIONS / self.towns().len()
    }

    /// Degrees north and east of the country's corner, as if it were at the equator.
    fn offsets(&self, Place { town, place }: Place) -> [f64; 2] {
        let degrees = |towns: usize, places: usize| {
            towns as f64 * TOWN_DEGREES + places as f64 * PLACE_DEGREES
        };
        [
            degrees(town / self.side, place / SIDE),
            degrees(town % self.side, place % SIDE),
        ]
    }

    fn stops(&self, town: usize, random: &mut Rng) -> Vec<String> {
        let town_name = made_up_word(random);
        let mut rows = Vec::new();
        for place in 0..SIDE * SIDE {
            let [north, east] = self.offsets(Place { town, place });
            let lat = 48.0 + north + PLACE_DEGREES * 0.6 * random.f64();
            let lon = 6.0 + 1.6 * (east + PLACE_DEGREES * 0.6 * random.f64());
            let mut name = format!(
                "{town_name}, {} {}",
                made_up_word(random),
                STREETS[random.usize(..STREETS.len())]
            );
            let mut parent = String::new();
            if place == STATION {
                name = format!("{town_name} Bahnhof");
                parent = format!("de:{town}");
                rows.push(format!("{parent},{name},{lat:.6},{lon:.6},1,"));
            }
            for platform in 0..2 {
                let lat = lat + 0.0002 * f64::from(platform);
                rows.push(format!(
                    "de:{town}:{place}:{platform},\"{name}\",{lat:.6},{lon:.6},0,{parent}"
                ));
            }
        }
        rows
    }

    /// Five lines along the rows, one along two columns, and one each to the next towns east and north.
    fn buses(&self, town: usize) -> Vec<Line> {
        let row = |town, row: usize| {
            (0..SIDE).map(move |step| Place {
                town,
                place: row * SIDE + step,
            })
        };
        let column = |town, column: usize| {
            (0..SIDE).map(move |step| Place {
                town,
                place: step * SIDE + column,
            })
        };
        let station = |town| {
            [Place {
                town,
                place: STATION,
            }]
        };
        let next = |step: usize, at: usize| {
            if at + 1 < self.side {
                town + step
            } else {
                town - step
            }
        };
        let east = next(1, town % self.side);
        let north = next(self.side, town / self.side);
        let mut paths: Vec<Vec<Place>> = (0..SIDE / 2)
            .map(|pair| {
                let there = station(town).into_iter().chain(row(town, 2 * pair));
                there
                    .chain(row(town, 2 * pair + 1).rev())
                    .chain(column(town, 0).skip(2 * pair + 2).take(2))
                    .collect()
            })
            .collect();
        paths.push(
            station(town)
                .into_iter()
                .chain(column(town, 2))
                .chain(column(town, 7).rev())
                .chain(station(town))
                .collect(),
        );
        paths.push(
            station(town)
                .into_iter()
                .chain(row(town, 4))
                .chain(row(east, 6))
                .chain(station(east))
                .collect(),
        );
        paths.push(
            station(town)
                .into_iter()
                .chain(column(town, 4))
                .chain(column(north, 6))
                .chain(station(north))
                .collect(),
        );
        let bus = |(number, path)| Line {
            name: format!("{}", 10 * (town % 90 + 10) + number),
            route_type: 700,
            path,
            metres_per_s: 9.0,
            train_trips: None,
        };
        paths.into_iter().enumerate().map(bus).collect()
    }

    /// Along every row and column of towns, stopping trains for ten towns each; along every fifth, a fast one.
    fn trains(&self) -> Vec<Line> {
        let mut lines = Vec::new();
        for track in 0..2 * self.side {
            let across = track % self.side;
            let town = |along: usize| {
                if track < self.side {
                    across * self.side + along
                } else {
                    along * self.side + across
                }
            };
            let stations: Vec<Place> = (0..self.side)
                .map(|along| Place {
                    town: town(along),
                    place: STATION,
                })
                .collect();
            for first in (0..self.side - 1).step_by(10) {
                lines.push(Line {
                    name: format!("RB{}", lines.len()),
                    route_type: 106,
                    path: stations.iter().copied().skip(first).take(11).collect(),
                    metres_per_s: 25.0,
                    train_trips: Some(19),
                });
            }
            if across % 5 == 2 && self.side > 7 {
                lines.push(Line {
                    name: format!("ICE{track}"),
                    route_type: 101,
                    path: stations.iter().copied().skip(2).step_by(5).collect(),
                    metres_per_s: 50.0,
                    train_trips: Some(19),
                });
            }
        }
        lines
    }

    /// No two trips take equally long, which is the worst case for the pattern cache.
    fn write_trips(&self, lines: &[Line], folder: &Path, random: &mut Rng) -> io::Result<()> {
        let mut trips = Vec::new();
        let mut times = BufWriter::new(File::create(folder.join("stop_times.txt"))?);
        writeln!(
            times,
            "trip_id,arrival_time,departure_time,stop_id,stop_sequence,pickup_type,drop_off_type"
        )?;
        for (route, line) in lines.iter().enumerate() {
            let mut path = line.path.clone();
            for direction in 0..2 {
                let first_s = 5 * 3600 + random.i64(0..3600);
                for days in &DAYS {
                    let count = line.train_trips.unwrap_or(days.bus_trips);
                    for trip in 0..count {
                        let id = trips.len();
                        trips.push(format!(
                            "{route}_{},{}{},{id},{direction}",
                            line.route_type,
                            days.name,
                            self.region(line)
                        ));
                        // Every fifth bus turns short.
                        let left_out = if line.train_trips.is_none() && trip % 5 == 4 {
                            2
                        } else {
                            0
                        };
                        let mut time_s = first_s + trip * 19 * 3600 / count;
                        let mut rows = String::new();
                        for (sequence, at) in path[..path.len() - left_out].iter().enumerate() {
                            if let Some(&before) = path[..sequence].last() {
                                time_s += (self.metres(before, *at) / line.metres_per_s) as i64
                                    + random.i64(30..50);
                            }
                            let _ = writeln!(
                                rows,
                                "{id},{},{},de:{}:{}:{direction},{sequence},0,0",
                                time_text(time_s),
                                time_text(time_s + 15),
                                at.town,
                                at.place
                            );
                        }
                        times.write_all(rows.as_bytes())?;
                    }
                }
                path.reverse();
            }
        }
        times.flush()?;
        write_file(
            folder,
            "trips.txt",
            "route_id,service_id,trip_id,direction_id",
            trips,
        )
    }

    fn metres(&self, from: Place, to: Place) -> f64 {
        let from = self.offsets(from);
        let to = self.offsets(to);
        111_000.0 * (to[0] - from[0]).hypot(to[1] - from[1])
    }
}
