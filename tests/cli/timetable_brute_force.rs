//! `find_journey` against a search that tries every change between every pair of calls.

use std::collections::BTreeMap;

use chrono::DateTime;
use fastrand::Rng;
use serde_json::{Value, json};
use tripseal::SealedFile;

use crate::timetable_world::{
    Call, DAY_S, End, MONDAY, PLACES, Run, STOPS, Terms, World, clock, is_in, is_tram,
};

const CRITERIA: [&str; 3] = ["earliest", "fastest", "fewest_changes"];
const ALTERNATIVES: usize = 2;

#[derive(Debug, Clone, Copy, PartialEq)]
struct Journey {
    departure: i64,
    arrival: i64,
    rides: usize,
}

struct Question {
    from: End,
    to: End,
    /// After Monday.
    day: i64,
    time_s: i64,
    arrive_by: bool,
    hours: i64,
    changes: usize,
    only_buses: bool,
    terms: Terms,
}

impl Question {
    fn random(random: &mut Rng) -> Self {
        let mut end = || match random.u8(..5) {
            0 => End::Point(random.i64(0..400)),
            _ => End::Place(random.usize(..PLACES)),
        };
        let from = end();
        let to = end();
        let arrive_by = random.bool();
        Self {
            from,
            to,
            day: random.i64(0..2),
            time_s: 60
                * (random.i64(0..90) + [0, 1350][random.usize(..2)] + 120 * i64::from(arrive_by)),
            arrive_by,
            hours: [3, 24, 24][random.usize(..3)],
            changes: random.usize(..6),
            only_buses: random.u8(..5) == 0,
            terms: Terms {
                change_s: 60 * random.i64(0..4),
                walk_m: [0.0, 150.0, 300.0][random.usize(..3)],
                point_walk_m: [400.0, 700.0][random.usize(..2)],
            },
        }
    }

    /// The product refuses the others.
    fn has_two_ends(&self, world: &World) -> bool {
        let is_in_reach =
            |end| (0..STOPS).any(|stop| world.access(end, End::Place(stop), &self.terms).is_some());
        match (self.from, self.to) {
            (End::Place(from), End::Place(to)) => !is_in(from, to) && !is_in(to, from),
            (from, to) => from != to && is_in_reach(from) && is_in_reach(to),
        }
    }

    fn arguments(&self, criterion: &str) -> Value {
        let name = |end| match end {
            End::Place(place) => format!("P{place}"),
            End::Point(north) => format!("0.{north:04},1"),
        };
        json!({
            "from_stop": name(self.from), "to_stop": name(self.to), "date": format!("2026-06-{}", 15 + self.day),
            "time": clock(self.time_s), "arrive_by": self.arrive_by, "criterion": criterion, "within_hours": self.hours,
            "alternatives": ALTERNATIVES, "mode": self.only_buses.then_some("bus"), "max_changes": self.changes,
            "min_change_min": self.terms.change_s / 60, "max_walk_m": self.terms.walk_m,
            "max_point_walk_m": self.terms.point_walk_m,
        })
    }

    /// The first departure and the last arrival that count.
    fn window(&self) -> [i64; 2] {
        let asked = MONDAY + self.day * DAY_S + self.time_s;
        let from = asked - 3600 * self.hours * i64::from(self.arrive_by);
        [from, from + 3600 * self.hours]
    }

    /// For each call at which a rider can get off, and each number of rides, the journey that leaves last.
    fn every_journey(&self, world: &World) -> Vec<Journey> {
        let [from, until] = self.window();
        let is_of_use = |run: &&Run| {
            run.calls[0].departure <= until
                && run.calls.last().unwrap().arrival >= from
                && !(self.only_buses && is_tram(run.route))
        };
        let mut journeys = Vec::new();
        let mut got_off: Vec<(&Run, &Call, i64)> = Vec::new();
        for rides in 1..=self.changes + 1 {
            let last_start = |run: &Run, on: &Call| {
                if rides == 1 {
                    let walk_s = world.access(self.from, End::Place(on.stop), &self.terms)?;
                    return Some(on.departure - walk_s).filter(|&start| start >= from);
                }
                let connects = |(before, off, _): &&(&Run, &Call, i64)| {
                    off.arrival <= on.departure
                        && world
                            .change([before, run], [off.stop, on.stop], &self.terms)
                            .is_some_and(|seconds| off.arrival + seconds <= on.departure)
                };
                got_off
                    .iter()
                    .filter(connects)
                    .map(|&(_, _, start)| start)
                    .max()
            };
            let mut reached = Vec::new();
            // Each run to ride, with the start of a journey that is on it from its first stop.
            let mut to_ride = Vec::from_iter((0..world.runs.len()).map(|place| (place, None)));
            while let Some((place, mut start)) = to_ride.pop() {
                let Some(run) = world.runs.get(place).filter(is_of_use) else {
                    continue;
                };
                let has_stayed = start.is_some();
                for [on, off] in run.calls.array_windows() {
                    if on.boards && !has_stayed {
                        start = start.max(last_start(run, on));
                    }
                    reached.extend(start.filter(|_| off.alights).map(|start| (run, off, start)));
                }
                let onward = world.onward[place].iter().filter(|_| start.is_some());
                to_ride.extend(onward.map(|&next| (next, start)));
            }
            got_off = reached;
            journeys.extend(got_off.iter().filter_map(|&(_, off, departure)| {
                let arrival =
                    off.arrival + world.access(End::Place(off.stop), self.to, &self.terms)?;
                Some(Journey {
                    departure,
                    arrival,
                    rides,
                })
            }));
        }
        journeys.extend(world.access(self.from, self.to, &self.terms).map(|walk_s| {
            let departure = if self.arrive_by { until - walk_s } else { from };
            Journey {
                departure,
                arrival: departure + walk_s,
                rides: 0,
            }
        }));
        journeys.retain(|journey| from <= journey.departure && journey.arrival <= until);
        journeys
    }

    /// The least is the best, as docs/timetable.md has it.
    fn rank(&self, criterion: &str, journey: &Journey) -> [i64; 5] {
        let rides = journey.rides as i64;
        let [nearness, tightness] = match self.arrive_by {
            true => [-journey.departure, journey.arrival],
            false => [journey.arrival, -journey.departure],
        };
        match criterion {
            "fastest" => [
                journey.arrival - journey.departure,
                rides.min(1),
                nearness,
                rides,
                0,
            ],
            "fewest_changes" => [rides.max(1), nearness, rides, tightness, 0],
            _ => [nearness, rides, tightness, 0, 0],
        }
    }

    /// The best, and then its alternatives.
    fn expected(&self, criterion: &str, all: &[Journey]) -> Vec<Journey> {
        let best = all
            .iter()
            .min_by_key(|journey| self.rank(criterion, journey));
        let most_rides = best
            .filter(|_| criterion == "fewest_changes")
            .map_or(usize::MAX, |best| best.rides);
        let next = |last: &Journey| {
            let follows = |journey: &&Journey| match self.arrive_by {
                true => journey.arrival < last.arrival,
                false => journey.departure > last.departure,
            };
            let others = all
                .iter()
                .filter(|journey| last.rides > 0 && (1..=most_rides).contains(&journey.rides));
            others
                .filter(follows)
                .min_by_key(|journey| self.rank("earliest", journey))
                .copied()
        };
        std::iter::successors(best.copied(), next)
            .take(1 + ALTERNATIVES)
            .collect()
    }

    /// Checks that each ride is in the timetable and can be reached from the one before, and counts the vehicles.
    fn check_legs(&self, world: &World, answer: &Value) -> usize {
        let number = |id: &Value| id.as_str().unwrap()[1..].parse::<usize>().unwrap();
        let legs = answer["legs"].as_array().unwrap();
        let rides: Vec<_> = legs.iter().filter(|leg| leg["mode"] == "ride").collect();
        let stays = |ride: usize| {
            rides
                .get(ride)
                .is_some_and(|leg| leg["stays_on_board"] == true)
        };
        let mut before = None::<(usize, usize, i64)>;
        for (ride, leg) in rides.iter().enumerate() {
            let [on, off] = ["from", "to"].map(|end| number(&leg[end]["stop_id"]));
            let [departure, arrival] = ["departure", "arrival"].map(|time| instant(&leg[time]));
            let makes_it = |run: &Run| {
                let mut calls = run.calls.iter().enumerate();
                let last = run.calls.len() - 1;
                run.trip == number(&leg["trip_id"])
                    && calls.any(|(place, call)| {
                        let is_on = if stays(ride) { place == 0 } else { call.boards };
                        is_on && (call.stop, call.departure) == (on, departure)
                    })
                    && calls.any(|(place, call)| {
                        let is_off = if stays(ride + 1) {
                            place == last
                        } else {
                            call.alights
                        };
                        is_off && (call.stop, call.arrival) == (off, arrival)
                    })
            };
            let place = world
                .runs
                .iter()
                .position(makes_it)
                .expect("a timetabled ride");
            let run = &world.runs[place];
            let ready = match before {
                Some((earlier, _, time)) if stays(ride) => {
                    assert!(world.onward[earlier].contains(&place), "{answer:#}");
                    time
                }
                Some((earlier, stop, time)) => {
                    time + world
                        .change([&world.runs[earlier], run], [stop, on], &self.terms)
                        .expect("a possible change")
                }
                None => {
                    instant(&answer["departure"])
                        + world
                            .access(self.from, End::Place(on), &self.terms)
                            .expect("a possible walk")
                }
            };
            assert!(
                ready <= departure && !(self.only_buses && is_tram(run.route)),
                "{answer:#}"
            );
            before = Some((place, off, arrival));
        }
        assert_eq!(
            legs.last().unwrap()["arrival"],
            answer["arrival"],
            "{answer:#}"
        );
        (0..rides.len()).filter(|&ride| !stays(ride)).count()
    }

    fn found(&self, world: &World, answer: &Value) -> Vec<Journey> {
        let journey = |found: &Value, rides| Journey {
            departure: instant(&found["departure"]),
            arrival: instant(&found["arrival"]),
            rides,
        };
        let best =
            (answer["found"] == true).then(|| journey(answer, self.check_legs(world, answer)));
        let others = answer["alternatives"]
            .as_array()
            .expect("no refusal")
            .iter();
        let others = others
            .map(|other| journey(other, other["change_count"].as_u64().unwrap() as usize + 1));
        best.into_iter().chain(others).collect()
    }
}

fn instant(time: &Value) -> i64 {
    DateTime::parse_from_rfc3339(time.as_str().unwrap())
        .unwrap()
        .timestamp()
}

#[test]
fn every_criterion_and_arrive_by_equal_a_brute_force_search_on_random_feeds() {
    let feed_count = std::env::var("TRIPSEAL_FEEDS").map_or(40, |count| count.parse().unwrap());
    let mut tally = BTreeMap::<&str, usize>::new();
    for seed in 0..feed_count {
        let mut random = Rng::with_seed(seed);
        let world = World::random(&mut random);
        let folder = world.feed.sealed();
        assert_eq!(folder.select::<u32>("SELECT count(*) FROM gtfs_faults"), 0);
        let file = SealedFile::open(folder.path("trips.db")).unwrap();
        let questions = (0..30).map(|_| Question::random(&mut random));
        for question in questions.filter(|question| question.has_two_ends(&world)) {
            let all = question.every_journey(&world);
            let mut stays_on_board = false;
            let [earliest, fastest, fewest] = CRITERIA.map(|criterion| {
                let arguments = question.arguments(criterion);
                let answer = file.ask("find_journey", arguments.clone()).unwrap();
                let found = question.found(&world, &answer);
                assert_eq!(
                    found,
                    question.expected(criterion, &all),
                    "seed {seed}: {arguments}\n{answer:#}"
                );
                let mut legs = answer["legs"].as_array().unwrap().iter();
                stays_on_board |= legs.any(|leg| leg["stays_on_board"] == true);
                found.first().copied()
            });
            let has_change = earliest.is_some_and(|journey| journey.rides > 1);
            let has_point = [question.from, question.to]
                .iter()
                .any(|end| matches!(end, End::Point(_)));
            for (kind, holds) in [
                ("asked", true),
                ("impossible", earliest.is_none()),
                ("with a change", has_change),
                (
                    "with a change, arriving by",
                    has_change && question.arrive_by,
                ),
                ("with a change and a point", has_change && has_point),
                ("staying on board", stays_on_board),
                ("fastest differs", fastest != earliest),
                ("fewest changes differs", fewest != earliest),
            ] {
                *tally.entry(kind).or_default() += usize::from(holds);
            }
        }
    }
    println!("{tally:?}");
    assert!(
        tally.values().all(|&count| count > 30),
        "the feeds are too easy or too hard"
    );
}
