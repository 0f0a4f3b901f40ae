//! `find_journey` against a search that tries every change between every pair of calls.

use chrono::DateTime;
use fastrand::Rng;
use serde_json::{Value, json};
use tripseal::SealedFile;

use crate::support::assert_has;
use crate::timetable_support::{CALENDAR, Feed, STOP_TIMES};

const STOPS: usize = 12;
/// Places from [`STOPS`] on are stations: each holds two of the first four stops.
const PLACES: usize = STOPS + 2;
const DAY_S: i64 = 86_400;
/// Monday 15 June 2026, 00:00 in Berlin.
const MONDAY: i64 = 1_781_474_400;

#[derive(Clone)]
struct Call {
    stop: usize,
    arrival: i64,
    departure: i64,
    boards: bool,
    alights: bool,
}

#[derive(Clone)]
struct Run {
    trip: usize,
    route: usize,
    calls: Vec<Call>,
}

struct Rule {
    places: [usize; 2],
    routes: [Option<usize>; 2],
    trips: [Option<usize>; 2],
    kind: u8,
    seconds: Option<i64>,
}

/// A network on one meridian, so that a distance is a difference in latitude.
struct World {
    /// In ten-thousandths of a degree.
    north: Vec<i64>,
    /// Every run from Sunday to Thursday, in seconds since 1970.
    runs: Vec<Run>,
    rules: Vec<Rule>,
    feed: Feed,
}

fn is_in(stop: usize, place: usize) -> bool {
    stop == place || (stop < 4 && place == STOPS + stop / 2)
}

fn clock(seconds: i64) -> String {
    format!(
        "{}:{:02}:{:02}",
        seconds / 3600,
        seconds / 60 % 60,
        seconds % 60
    )
}

impl World {
    fn random(random: &mut Rng) -> Self {
        let feed = Feed::small()
            .file("stops", &["stop_id,stop_name,stop_lat,stop_lon,location_type,parent_station"])
            .file("routes", &["route_id,route_short_name,route_type"])
            .file("trips", &["route_id,service_id,trip_id"])
            .file("stop_times", &[&format!("{STOP_TIMES},pickup_type,drop_off_type")])
            .file("frequencies", &["trip_id,start_time,end_time,headway_secs"])
            .file("calendar", &[CALENDAR, "0,1,1,1,1,1,1,1,20260601,20260630", "1,1,0,1,0,0,0,1,20260601,20260630"])
            .file("calendar_dates", &["service_id,date,exception_type", "1,20260617,2", "2,20260616,1"])
            .file("transfers", &["from_stop_id,to_stop_id,from_route_id,to_route_id,from_trip_id,to_trip_id,transfer_type,min_transfer_time"]);
        let north = (0..PLACES).map(|_| random.i64(0..400)).collect();
        let mut world = Self {
            north,
            runs: Vec::new(),
            rules: Vec::new(),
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
                    "P{place},Place,0.{:04},0,{},{parent}",
                    world.north[place],
                    u8::from(place >= STOPS)
                ),
            );
        }
        (0..10).for_each(|route| world.add_route(route, random));
        (0..random.usize(..25)).for_each(|_| world.add_rule(random));
        world
    }

    fn add(&mut self, file: &str, line: String) {
        self.feed.0.get_mut(file).unwrap().push(line);
    }

    /// Its trips take different times, so some overtake; it may loop, and run past midnight.
    fn add_route(&mut self, route: usize, random: &mut Rng) {
        self.add("routes", format!("R{route},{route},3"));
        let path: Vec<_> = (0..random.usize(2..6))
            .map(|_| {
                (
                    random.usize(..STOPS),
                    random.u8(..9) > 0,
                    random.u8(..9) > 0,
                )
            })
            .collect();
        for trip in 10 * route..10 * route + random.usize(1..9) {
            let (service, start) = (
                random.usize(..3),
                60 * (random.i64(0..150) + [0, 1380][random.usize(..2)]),
            );
            self.add("trips", format!("R{route},{service},T{trip}"));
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
            let mut shifts = vec![0];
            if random.u8(..6) == 0 {
                self.add(
                    "frequencies",
                    format!("T{trip},{},{},900", clock(start + 300), clock(start + 3000)),
                );
                shifts = vec![300, 1200, 2100];
            }
            let days: &[i64] = [&[-1, 0, 1, 2, 3][..], &[-1, 0], &[1]][service];
            for shift in days
                .iter()
                .flat_map(|day| shifts.iter().map(move |shift| MONDAY + day * DAY_S + shift))
            {
                let moved = |call: &Call| Call {
                    arrival: call.arrival + shift,
                    departure: call.departure + shift,
                    ..*call
                };
                self.runs.push(Run {
                    trip,
                    route,
                    calls: calls.iter().map(moved).collect(),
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
            self.rules.push(Rule {
                places,
                routes,
                trips,
                kind,
                seconds,
            });
        }
    }

    /// Seconds on foot, and whether the walk is allowed where no rule speaks.
    fn walk(&self, from: usize, to: usize, terms: &Terms) -> (i64, bool) {
        let metres = (self.north[from] - self.north[to]).abs() as f64 * 11.119_508;
        let same_station = from < 4 && from / 2 == to / 2;
        (
            (metres / 1.2).ceil() as i64,
            from == to || same_station || (terms.walk_m > 0.0 && metres <= terms.walk_m),
        )
    }

    /// The shortest walk from any stop of one place to any of another, with no vehicle on one side.
    fn access(&self, from: usize, to: usize, terms: &Terms) -> Option<i64> {
        let inside = |place| (0..STOPS).filter(move |&stop| is_in(stop, place));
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

    fn change(&self, runs: [&Run; 2], stops: [usize; 2], terms: &Terms) -> Option<i64> {
        let (walk_s, is_walkable) = self.walk(stops[0], stops[1], terms);
        let usual = walk_s.max(terms.change_s);
        let applies = |rule: &&Rule| {
            (0..2).all(|end| {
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
                [usual, 0, rule.seconds.unwrap_or(0), i64::MAX][usize::from(rule.kind)],
            )
        });
        ranked.max().map_or(is_walkable.then_some(usual), |rule| {
            Some(rule.3).filter(|&seconds| seconds < i64::MAX)
        })
    }

    /// The earliest arrival, and the fewest rides that make it.
    fn brute_force(
        &self,
        from: usize,
        to: usize,
        start: i64,
        terms: &Terms,
    ) -> Option<(i64, usize)> {
        let is_near = |run: &&Run| {
            run.calls[0].departure <= start + DAY_S && run.calls.last().unwrap().arrival >= start
        };
        let runs: Vec<&Run> = self.runs.iter().filter(is_near).collect();
        let on_foot = self.access(from, to, terms).into_iter();
        let mut arrivals: Vec<_> = on_foot.map(|seconds| (start + seconds, 0)).collect();
        let mut got_off: Vec<(&Run, &Call)> = Vec::new();
        for rides in 1..=terms.changes + 1 {
            let can_catch = |run: &Run, call: &Call| match rides {
                1 => self
                    .access(from, call.stop, terms)
                    .is_some_and(|seconds| start + seconds <= call.departure),
                _ => got_off
                    .iter()
                    .filter(|(_, off)| off.arrival <= call.departure)
                    .any(|(before, off)| {
                        self.change([before, run], [off.stop, call.stop], terms)
                            .is_some_and(|s| off.arrival + s <= call.departure)
                    }),
            };
            let ride = |&run| {
                let run: &Run = run;
                let after_boarding = run
                    .calls
                    .iter()
                    .skip_while(move |call| !(call.boards && can_catch(run, call)))
                    .skip(1);
                after_boarding
                    .filter(|call| call.alights)
                    .map(move |call| (run, call))
            };
            got_off = runs.iter().flat_map(ride).collect();
            arrivals.extend(got_off.iter().filter_map(|(_, off)| {
                Some((off.arrival + self.access(off.stop, to, terms)?, rides))
            }));
        }
        arrivals
            .into_iter()
            .min()
            .filter(|best| best.0 <= start + DAY_S)
    }

    /// Checks that each ride is in the timetable and can be reached from the one before.
    fn check_legs(&self, answer: &Value, from: usize, start: i64, terms: &Terms) -> usize {
        let number = |id: &Value| id.as_str().unwrap()[1..].parse::<usize>().unwrap();
        let rides: Vec<_> = answer["legs"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|leg| leg["mode"] == "ride")
            .collect();
        let mut before = None::<(&Run, usize, i64)>;
        for leg in &rides {
            let (on, off) = (
                number(&leg["from"]["stop_id"]),
                number(&leg["to"]["stop_id"]),
            );
            let (departure, arrival) = (instant(&leg["departure"]), instant(&leg["arrival"]));
            let makes_it = |run: &&Run| {
                let mut calls = run.calls.iter();
                run.trip == number(&leg["trip_id"])
                    && calls
                        .any(|call| call.boards && (call.stop, call.departure) == (on, departure))
                    && calls.any(|call| call.alights && (call.stop, call.arrival) == (off, arrival))
            };
            let run = self.runs.iter().find(makes_it).expect("a timetabled ride");
            let ready = match before {
                Some((earlier, stop, time)) => {
                    time + self
                        .change([earlier, run], [stop, on], terms)
                        .expect("a possible change")
                }
                None => start + self.access(from, on, terms).expect("a possible walk"),
            };
            assert!(ready <= departure, "{answer:#}");
            before = Some((run, off, arrival));
        }
        rides.len()
    }
}

struct Terms {
    changes: usize,
    change_s: i64,
    walk_m: f64,
}

fn instant(time: &Value) -> i64 {
    DateTime::parse_from_rfc3339(time.as_str().unwrap())
        .unwrap()
        .timestamp()
}

#[test]
fn journeys_equal_a_brute_force_search_on_random_feeds() {
    let (mut asked, mut with_changes, mut impossible) = (0, 0, 0);
    for seed in 0..40 {
        let mut random = Rng::with_seed(seed);
        let world = World::random(&mut random);
        let folder = world.feed.sealed();
        assert_eq!(folder.select::<u32>("SELECT count(*) FROM gtfs_faults"), 0);
        let file = SealedFile::open(folder.path("trips.db")).unwrap();
        for _ in 0..30 {
            let (from, to) = (random.usize(..PLACES), random.usize(..PLACES));
            if is_in(from, to) || is_in(to, from) {
                continue;
            }
            let (day, time_s) = (
                random.i64(0..2),
                60 * (random.i64(0..90) + [0, 1350][random.usize(..2)]),
            );
            let terms = Terms {
                changes: random.usize(..6),
                change_s: 60 * random.i64(0..4),
                walk_m: [0.0, 150.0, 300.0][random.usize(..3)],
            };
            let question = json!({
                "from_stop": format!("P{from}"), "to_stop": format!("P{to}"), "date": format!("2026-06-{}", 15 + day),
                "time": clock(time_s), "max_changes": terms.changes, "min_change_min": terms.change_s / 60, "max_walk_m": terms.walk_m,
            });
            let (answer, start) = (
                file.ask("find_journey", question.clone()).unwrap(),
                MONDAY + day * DAY_S + time_s,
            );
            let found = (answer["found"] == true).then(|| {
                (
                    instant(&answer["arrival"]),
                    world.check_legs(&answer, from, start, &terms),
                )
            });
            assert_eq!(
                found,
                world.brute_force(from, to, start, &terms),
                "seed {seed}: {question}\n{answer:#}"
            );
            asked += 1;
            with_changes += usize::from(found.is_some_and(|found| found.1 > 1));
            impossible += usize::from(found.is_none());
        }
    }
    println!("{asked} journeys, {with_changes} with changes, {impossible} impossible");
    assert!(
        with_changes > 200 && impossible > 50,
        "the feeds are too easy or too hard"
    );
}

#[test]
fn a_journey_does_not_leave_early_only_to_wait() {
    let feed = Feed::small()
        .trip("R1,ALL,LATER", "A 09:00, C 09:20")
        .with("stops", &["D,Delta,51,8"]);
    let folder = feed.trip("R1,ALL,ON", "C 09:30, D 10:00").sealed();
    assert_has!(folder.json(&["journey", "A", "D", "2026-06-15", "07:00"]), {
        "departure": "2026-06-15T09:00:00+02:00", "duration_min": 60, "change_count": 1,
        "legs": [{ "trip_id": "LATER" }, { "trip_id": "ON", "wait_min": 10 }],
    });
    assert_has!(folder.json(&["journey", "D", "A", "2026-06-15"]), { "found": false, "arrival": null, "legs": [] });
    assert_has!(folder.json(&["journey", "A", "Alpha", "2026-06-15"]), { "refused": true });
}

#[test]
fn staying_on_board_needs_no_time() {
    let feed = Feed::small()
        .with("stops", &["D,Delta,51,8"])
        .trip("R1,ALL,ON", "C 08:20, D 09:00");
    let journey = |kind| {
        let linked = feed.clone().file(
            "transfers",
            &[
                "from_trip_id,to_trip_id,transfer_type",
                &format!("T1,ON,{kind}"),
            ],
        );
        linked
            .sealed()
            .json(&["journey", "A", "D", "2026-06-15", "07:00"])
    };
    assert_has!(journey(4)["legs"], [{ "stays_on_board": false }, { "stays_on_board": true }]);
    assert_has!(journey(5), { "found": false });
}

#[test]
fn the_first_and_last_walk_obey_the_feeds_rules() {
    let feed = Feed::small()
        .with("stops", &["FAR,Far,50.104,8", "NEAR,Near,50.101,8"])
        .file(
            "transfers",
            &[
                "from_stop_id,to_stop_id,transfer_type,min_transfer_time",
                "B,FAR,2,400",
                "NEAR,B,2,900",
            ],
        );
    let folder = feed.sealed();
    assert_has!(folder.json(&["journey", "A", "FAR", "2026-06-15", "07:00"]), { "arrival": "2026-06-15T08:16:40+02:00" });
    assert_has!(folder.json(&["journey", "NEAR", "C", "2026-06-15", "08:00"]), { "found": false });
    assert_has!(folder.json(&["journey", "NEAR", "C", "2026-06-15", "07:00"]), { "departure": "2026-06-15T07:55:00+02:00" });
}
