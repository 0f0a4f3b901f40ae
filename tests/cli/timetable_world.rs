//! Seeded random networks, and what their rules allow between two rides. None of it uses the product's code.

use fastrand::Rng;

use crate::timetable_support::{CALENDAR, Feed, STOP_TIMES};

pub const STOPS: usize = 12;
/// Places from [`STOPS`] on are stations: each holds two of the first four stops.
pub const PLACES: usize = STOPS + 2;
pub const DAY_S: i64 = 86_400;
/// Monday 15 June 2026, 00:00 in Berlin.
pub const MONDAY: i64 = 1_781_474_400;

#[derive(Clone)]
pub struct Call {
    pub stop: usize,
    pub arrival: i64,
    pub departure: i64,
    pub boards: bool,
    pub alights: bool,
}

#[derive(Clone)]
pub struct Run {
    pub trip: usize,
    pub route: usize,
    pub calls: Vec<Call>,
    day: i64,
    /// `None` where it repeats at a headway.
    block: Option<usize>,
}

/// Where and when a trip ends, for another to start there.
#[derive(Clone, Copy)]
struct Ending {
    trip: usize,
    stop: usize,
    time_s: i64,
    block: usize,
}

struct Rule {
    places: [usize; 2],
    routes: [Option<usize>; 2],
    trips: [Option<usize>; 2],
    kind: u8,
    seconds: Option<i64>,
}

/// A network on one meridian, so that a distance is a difference in latitude.
pub struct World {
    /// In ten-thousandths of a degree.
    north: Vec<i64>,
    /// Every run from Saturday to Thursday, in seconds since 1970.
    pub runs: Vec<Run>,
    /// For each run, the places of those that a rider may stay on board for.
    pub onward: Vec<Vec<usize>>,
    rules: Vec<Rule>,
    endings: Vec<Ending>,
    pub feed: Feed,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum End {
    Place(usize),
    /// In ten-thousandths of a degree north.
    Point(i64),
}

pub struct Terms {
    pub change_s: i64,
    pub walk_m: f64,
    pub point_walk_m: f64,
}

fn inside(place: usize) -> impl Iterator<Item = usize> {
    (0..STOPS).filter(move |&stop| is_in(stop, place))
}

pub fn is_in(stop: usize, place: usize) -> bool {
    stop == place || (stop < 4 && place == STOPS + stop / 2)
}

pub fn is_tram(route: usize) -> bool {
    route.is_multiple_of(4)
}

pub fn clock(seconds: i64) -> String {
    format!(
        "{}:{:02}:{:02}",
        seconds / 3600,
        seconds / 60 % 60,
        seconds % 60
    )
}

impl World {
    pub fn random(random: &mut Rng) -> Self {
        let feed = Feed::small()
            .file("stops", &["stop_id,stop_name,stop_lat,stop_lon,location_type,parent_station"])
            .file("routes", &["route_id,route_short_name,route_type"])
            .file("trips", &["route_id,service_id,trip_id,block_id"])
            .file("stop_times", &[&format!("{STOP_TIMES},pickup_type,drop_off_type")])
            .file("frequencies", &["trip_id,start_time,end_time,headway_secs"])
            .file("calendar", &[CALENDAR, "0,1,1,1,1,1,1,1,20260601,20260630", "1,1,0,1,0,0,0,1,20260601,20260630"])
            .file("calendar_dates", &["service_id,date,exception_type", "1,20260617,2", "2,20260616,1"])
            .file("transfers", &["from_stop_id,to_stop_id,from_route_id,to_route_id,from_trip_id,to_trip_id,transfer_type,min_transfer_time"]);
        let north = (0..PLACES).map(|_| random.i64(0..400)).collect();
        let mut world = Self {
            north,
            runs: Vec::new(),
            onward: Vec::new(),
            rules: Vec::new(),
            endings: Vec::new(),
            feed,
        };
        for place in 0..PLACES {
            let parent = if place < 4 {
                format!("P{}", STOPS + place / 2)
            } else {
                String::new()
            };
            world.add(
                "stops",
                format!(
                    "P{place},Place,0.{:04},1,{},{parent}",
                    world.north[place],
                    u8::from(place >= STOPS)
                ),
            );
        }
        (0..10).for_each(|route| world.add_route(route, random));
        (0..random.usize(..25)).for_each(|_| world.add_rule(random));
        let onward = |run| world.stays_for(run);
        world.onward = world.runs.iter().map(onward).collect();
        world
    }

    fn add(&mut self, file: &str, line: String) {
        self.feed.0.get_mut(file).unwrap().push(line);
    }

    /// Its trips take different times, so some overtake; it may loop, run past midnight, and take over the vehicles of
    /// the route before.
    fn add_route(&mut self, route: usize, random: &mut Rng) {
        self.add(
            "routes",
            format!("R{route},{route},{}", if is_tram(route) { 900 } else { 3 }),
        );
        let mut path: Vec<_> = (0..random.usize(2..6))
            .map(|_| {
                (
                    random.usize(..STOPS),
                    random.u8(..9) > 0,
                    random.u8(..9) > 0,
                )
            })
            .collect();
        let endings = std::mem::take(&mut self.endings);
        if let Some(ending) = endings.first().filter(|_| random.bool()) {
            path[0].0 = ending.stop;
        }
        for trip in 10 * route..10 * route + random.usize(1..9) {
            let (service, mut start) = (
                random.usize(..3),
                60 * (random.i64(0..150) + [0, 1380][random.usize(..2)]),
            );
            let mut block = trip;
            if let Some(&before) = random.choice(&endings).filter(|_| random.bool()) {
                start = before.time_s + 60 * random.i64(0..18);
                block = [before.block, before.block, trip][random.usize(..3)];
                if let Some(kind) = [Some(4), Some(5), None, None][random.usize(..4)] {
                    self.add_if_new(Rule {
                        places: [before.stop, path[0].0],
                        routes: [None; 2],
                        trips: [Some(before.trip), Some(trip)],
                        kind,
                        seconds: None,
                    });
                }
            }
            self.add("trips", format!("R{route},{service},T{trip},B{block}"));
            let (mut calls, mut arrival) = (Vec::new(), start);
            for (place, &(stop, boards, alights)) in path.iter().enumerate() {
                let departure = arrival + 60 * random.i64(0..3) * i64::from(place > 0);
                let (times, barred) = (
                    [arrival, departure].map(clock).join(","),
                    [!boards, !alights].map(u8::from),
                );
                self.add(
                    "stop_times",
                    format!(
                        "T{trip},{times},P{stop},{place},{},{}",
                        barred[0], barred[1]
                    ),
                );
                calls.push(Call {
                    stop,
                    arrival,
                    departure,
                    boards,
                    alights,
                });
                arrival = departure + 60 * random.i64(0..20);
            }
            let last = calls.last().unwrap();
            self.endings.push(Ending {
                trip,
                stop: last.stop,
                time_s: last.arrival,
                block,
            });
            let mut shifts = vec![0];
            if random.u8(..6) == 0 {
                self.add(
                    "frequencies",
                    format!("T{trip},{},{},900", clock(start + 300), clock(start + 3000)),
                );
                shifts = vec![300, 1200, 2100];
            }
            let days: &[i64] = [&[-2, -1, 0, 1, 2, 3][..], &[-1, 0], &[1]][service];
            for (day, shift) in days.iter().flat_map(|&day| {
                shifts
                    .iter()
                    .map(move |shift| (day, MONDAY + day * DAY_S + shift))
            }) {
                let moved = |call: &Call| Call {
                    arrival: call.arrival + shift,
                    departure: call.departure + shift,
                    ..*call
                };
                self.runs.push(Run {
                    trip,
                    route,
                    calls: calls.iter().map(moved).collect(),
                    day,
                    block: (shifts.len() == 1).then_some(block),
                });
            }
        }
    }

    fn add_rule(&mut self, random: &mut Rng) {
        let runs = [(); 2].map(|()| &self.runs[random.usize(..self.runs.len())]);
        let mut places = runs.map(|run| run.calls[random.usize(..run.calls.len())].stop);
        places = places.map(|stop| {
            if stop < 4 && random.bool() {
                STOPS + stop / 2
            } else {
                stop
            }
        });
        if random.bool() {
            places[1] = places[0];
        }
        let routes = runs.map(|run| (random.u8(..3) == 0).then_some(run.route));
        let trips = runs.map(|run| (random.u8(..4) == 0).then_some(run.trip));
        let kind = random.u8(..4);
        let seconds = (kind == 2).then(|| 60 * random.i64(0..30));
        self.add_if_new(Rule {
            places,
            routes,
            trips,
            kind,
            seconds,
        });
    }

    fn add_if_new(&mut self, rule: Rule) {
        let Rule {
            places,
            routes,
            trips,
            kind,
            seconds,
        } = rule;
        if self
            .rules
            .iter()
            .all(|rule| (rule.places, rule.routes, rule.trips) != (places, routes, trips))
        {
            let ids = |letter, ends: [Option<usize>; 2]| {
                ends.map(|id| id.map_or(String::new(), |id| format!("{letter}{id}")))
                    .join(",")
            };
            let time = seconds.map_or(String::new(), |seconds| seconds.to_string());
            self.add(
                "transfers",
                format!(
                    "{},{},{},{kind},{time}",
                    ids('P', places.map(Some)),
                    ids('R', routes),
                    ids('T', trips)
                ),
            );
            self.rules.push(rule);
        }
    }

    fn stays_for(&self, run: &Run) -> Vec<usize> {
        let of_day =
            |other: &&Run| other.day == run.day && other.block.is_some() && run.block.is_some();
        let has_rule = |kind, from: &Run, to: &Run| {
            let trips = [Some(from.trip), Some(to.trip)];
            self.rules
                .iter()
                .any(|rule| (rule.kind, rule.trips) == (kind, trips))
        };
        let order = |run: &Run| {
            (
                run.calls[0].departure,
                run.calls.last().unwrap().arrival,
                run.trip,
            )
        };
        let that_day = || self.runs.iter().filter(of_day);
        let later =
            that_day().filter(|other| other.block == run.block && order(other) > order(run));
        let last = run.calls.last().unwrap();
        let by_block = later.min_by_key(|other| order(other)).filter(|next| {
            let first = &next.calls[0];
            let is_near = (last.stop < 4 && last.stop / 2 == first.stop / 2)
                || metres_between(self.north[last.stop], self.north[first.stop]) <= 200.0;
            is_near
                && (0..=900).contains(&(first.departure - last.arrival))
                && !has_rule(5, run, next)
                && !that_day().any(|other| has_rule(4, run, other) || has_rule(4, other, next))
        });
        let is_next = |other: &Run| {
            of_day(&other)
                && (has_rule(4, run, other) || by_block.is_some_and(|next| next.trip == other.trip))
        };
        (0..self.runs.len())
            .filter(|&place| is_next(&self.runs[place]))
            .collect()
    }

    /// Seconds on foot, and whether the walk is allowed where no rule speaks.
    fn walk(&self, from: usize, to: usize, terms: &Terms) -> (i64, bool) {
        let metres = metres_between(self.north[from], self.north[to]);
        let same_station = from < 4 && from / 2 == to / 2;
        (
            on_foot_s(metres),
            from == to || same_station || (terms.walk_m > 0.0 && metres <= terms.walk_m),
        )
    }

    /// The shortest walk from one end to another, with no vehicle on one side.
    pub fn access(&self, from: End, to: End, terms: &Terms) -> Option<i64> {
        let metres = match (from, to) {
            (End::Place(from), End::Place(to)) => return self.between_places(from, to, terms),
            (End::Point(north), End::Point(other)) => metres_between(north, other),
            (End::Point(north), End::Place(place)) | (End::Place(place), End::Point(north)) => {
                inside(place)
                    .map(|stop| metres_between(north, self.north[stop]))
                    .fold(f64::MAX, f64::min)
            }
        };
        (metres <= terms.point_walk_m).then(|| on_foot_s(metres))
    }

    fn between_places(&self, from: usize, to: usize, terms: &Terms) -> Option<i64> {
        let walk = |stops: [usize; 2]| {
            let (walk_s, is_walkable) = self.walk(stops[0], stops[1], terms);
            let rules = self.rules.iter().filter(|rule| {
                stops[0] != stops[1]
                    && (rule.routes, rule.trips) == ([None; 2], [None; 2])
                    && (0..2).all(|end| is_in(stops[end], rule.places[end]))
            });
            let ranked = rules.map(|rule| {
                let platforms = rule.places.iter().filter(|&&place| place < STOPS).count();
                (
                    platforms,
                    [walk_s, walk_s, rule.seconds.unwrap_or(0), i64::MAX][usize::from(rule.kind)],
                )
            });
            ranked.max().map_or(is_walkable.then_some(walk_s), |rule| {
                Some(rule.1).filter(|&seconds| seconds < i64::MAX)
            })
        };
        inside(from)
            .flat_map(|from| inside(to).map(move |to| [from, to]))
            .filter_map(walk)
            .min()
    }

    pub fn change(&self, runs: [&Run; 2], stops: [usize; 2], terms: &Terms) -> Option<i64> {
        let (walk_s, is_walkable) = self.walk(stops[0], stops[1], terms);
        let usual = walk_s.max(terms.change_s);
        let applies = |rule: &&Rule| {
            rule.kind != 5
                && (0..2).all(|end| {
                    is_in(stops[end], rule.places[end])
                        && [None, Some(runs[end].route)].contains(&rule.routes[end])
                        && [None, Some(runs[end].trip)].contains(&rule.trips[end])
                })
        };
        let ranked = self.rules.iter().filter(applies).map(|rule| {
            let trips = rule.trips.iter().flatten().count();
            let routes = (0..2)
                .filter(|&end| rule.routes[end].is_some() && rule.trips[end].is_none())
                .count();
            let platforms = rule.places.iter().filter(|&&place| place < STOPS).count();
            (
                trips,
                routes,
                platforms,
                [usual, 0, rule.seconds.unwrap_or(0), i64::MAX, 0][usize::from(rule.kind)],
            )
        });
        ranked.max().map_or(is_walkable.then_some(usual), |rule| {
            Some(rule.3).filter(|&seconds| seconds < i64::MAX)
        })
    }
}

fn metres_between(north: i64, other: i64) -> f64 {
    (north - other).abs() as f64 * 11.119_508
}

fn on_foot_s(metres: f64) -> i64 {
    (metres / 1.2).ceil() as i64
}
