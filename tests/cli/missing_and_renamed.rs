//! Rows that are left out, and names that are changed, raise their doubts. Ordinary service seldom does.

use chrono::{NaiveDate, TimeDelta};
use fastrand::Rng;
use serde_json::{Value, json};
use tripseal::SealedFile;

use crate::names::case;
use crate::support::export::{Trip, export, export_with, trip};
use crate::support::simulated::{drawn, rate};
use crate::support::{Folder, assert_has, assert_says, column, repo, words};

#[test]
fn a_route_written_two_ways_is_doubted_in_every_answer_that_shows_either() {
    let export = case("route-two-ways.csv");
    let folder = Folder::ingested(&[&export]);
    for question in [
        "rank",
        "route R-1",
        "route R-01",
        "trips R-1",
        "explain R-01",
        "challenge R-1",
        "breakdown day",
        "review",
        "quality",
        "describe",
        "rank --where operator=Alpha",
    ] {
        let answer = folder.json(&words(question));
        assert_has!(answer["doubts"][0], { "code": "renamed" });
        assert_says(&answer["summary"], &["R-01 (7 trips)", "R-1 (7 trips)"]);
    }
    folder.run(&["report"]).ok();
    let report = String::from_utf8(folder.read("report.html")).unwrap();
    assert_says(
        &report,
        &["The export raises a doubt", "nearly the same name"],
    );

    let with_aliases = |lines: &str| {
        folder.write("aliases.csv", format!("column,alias,name\n{lines}"));
        folder
            .run(&["ingest", &export, "--aliases", "aliases.csv", "--force"])
            .ok();
        folder.json(&["route", "R-1"])
    };
    let as_one = with_aliases("route,R-01,R-1");
    assert_has!(as_one, { "trip_count": 14, "doubts": [] });
    assert_says(&as_one["caveats"], &["R-01", "counts as"]);
    assert_has!(with_aliases("route,R-01,R-01\nroute,R-1,R-1"), { "trip_count": 7, "doubts": [] });
}

#[test]
fn an_owner_whose_name_was_cut_off_is_doubted_where_owners_are_shown() {
    let folder = Folder::ingested(&[&case("cut-off-owner.csv")]);
    let parties = |question| column(&folder.json(&words(question))["doubts"], "party");
    assert_eq!(parties("breakdown operator"), ["Alpha", "Alp"]);
    assert_eq!(parties("trips R-1"), ["Alpha", "Alp"]);
    assert_eq!(parties("rank --where operator=Alpha"), ["Alpha"]);
    assert_eq!(parties("rank"), [""; 0]);
    folder.run(&["report"]).ok();
    assert_says(
        &String::from_utf8(folder.read("report.html")).unwrap(),
        &["nearly the same name"],
    );
}

/// `honest` in each of the three weeks before the one of `last`, sealed with `flags`.
pub fn after_three_weeks(honest: &str, last: &str, flags: &[&str]) -> Folder {
    let folder = Folder::new();
    let first = NaiveDate::from_ymd_opt(2026, 6, 15).unwrap();
    for weeks in 1..=3 {
        let mut text = std::fs::read_to_string(case(honest)).unwrap();
        for date in first.iter_days().take(7) {
            text = text.replace(
                &date.to_string(),
                &(date - TimeDelta::weeks(weeks)).to_string(),
            );
        }
        folder.write(&format!("before/{weeks}.csv"), text);
    }
    folder
        .run(&[&["ingest", "before", &case(last)], flags].concat())
        .ok();
    folder
}

#[test]
fn trips_that_are_left_out_after_three_honest_weeks_are_missed() {
    for (honest, last, question, missing, due) in [
        ("honest.csv", "left-out.csv", "route R-1", 7, 14),
        (
            "wait-honest.csv",
            "wait-left-out.csv",
            "headways R-7",
            6,
            12,
        ),
    ] {
        let folder = after_three_weeks(honest, last, &[]);
        let doubts = |folder: &Folder, question: &str, dates: &str| {
            let mut found =
                folder.json(&words(&format!("{question} --date-range {dates}")))["doubts"].clone();
            found
                .as_array_mut()
                .into_iter()
                .for_each(|all| all.retain(|doubt| doubt["code"] == "missing_departures"));
            found
        };
        for question in [question, "rank"] {
            assert_has!(doubts(&folder, question, "2026-W25"), [{ "suspect_count": missing, "trip_count": due }]);
        }
        assert_has!(doubts(&folder, "rank", "2026-W24"), []);
        assert_has!(
            doubts(&after_three_weeks(honest, honest, &[]), "rank", "2026-W25"),
            []
        );
    }
}

#[test]
fn a_statement_has_the_doubts_that_touch_its_party_and_period() {
    let flags = ["--contract", &case("c.toml")];
    let codes = |folder: &Folder, party: &str, week: &str| {
        let mut codes = column(
            &folder.json(&["statement", party, "--date-range", week])["doubts"],
            "code",
        );
        codes.retain(|code| ["renamed", "missing_departures"].contains(&code.as_str()));
        codes
    };
    let left_out = after_three_weeks("honest.csv", "left-out.csv", &flags);
    assert_eq!(
        codes(&left_out, "Alpha", "2026-W25"),
        ["missing_departures"]
    );
    assert_eq!(codes(&left_out, "Alpha", "2026-W24"), [""; 0]);
    let two_routes = after_three_weeks("honest.csv", "route-two-ways.csv", &flags);
    assert!(codes(&two_routes, "Alpha", "2026-W25").contains(&"renamed".into()));
    assert_eq!(codes(&two_routes, "Alpha", "2026-W24"), [""; 0]);
}

#[test]
fn an_exception_or_the_timetable_settles_what_was_due() {
    // Four weeks of a route that the sample's timetable has. In the last, two of a Tuesday's five are gone.
    let all = (0..28).flat_map(|day| (0..5).map(move |slot| trip("R-12", day, slot, 3 + day % 4)));
    let trips: Vec<Trip> = all
        .filter(|trip| trip.day != 22 || trip.departure_min < 500)
        .collect();
    let folder = Folder::with_export(export(&trips), &[]);
    let is_doubted = |flags: &[&str]| {
        folder
            .run(&[&["ingest", "trips.csv", "--force"], flags].concat())
            .ok();
        let answer = folder.json(&words("route 12 --date-range 2026-07-07"));
        column(&answer["doubts"], "code").contains(&"missing_departures".into())
    };
    assert!(is_doubted(&[]));
    folder.write(
        "excused.csv",
        "route,dates,reason,approver\nR-12,2026-07-07,Strike,Ops\n",
    );
    assert!(!is_doubted(&["--exceptions", "excused.csv"]));

    for file in std::fs::read_dir(repo("data/gtfs")).unwrap() {
        let file = file.unwrap();
        let name = format!("feed/{}", file.file_name().display());
        folder.write(&name, std::fs::read(file.path()).unwrap());
    }
    folder.write(
        "feed/calendar.txt",
        "service_id,monday,tuesday,wednesday,thursday,friday,saturday,sunday,start_date,end_date\n\
         WEEKDAY,1,1,1,1,1,1,1,20260601,20260831\n",
    );
    let timetabled = String::from_utf8(folder.read("feed/trips.txt")).unwrap();
    folder.write(
        "feed/trips.txt",
        timetabled.replace(",20260616,", ",WEEKDAY,"),
    );
    std::fs::remove_file(folder.path("feed/feed_info.txt")).unwrap();
    assert!(is_doubted(&["--gtfs", "feed"]));
    folder.write(
        "feed/calendar_dates.txt",
        "service_id,date,exception_type\nWEEKDAY,20260707,2\n",
    );
    assert!(!is_doubted(&["--gtfs", "feed"]));
}

const OWNERS: [&str; 3] = ["Patel", "Patil", "Sharma Travels"];
/// The first day of the last week.
const LAST_WEEK: i64 = 35;

/// Six weeks of one to six routes, a quarter of whose trips are late. Each has eight departures on a weekday, four of
/// them on Saturday, and three of its own on Sunday. One weekday in ten has an extra bus. The owner is in the id.
fn town(random: &mut Rng) -> Vec<Trip> {
    let mut trips = Vec::new();
    for route in 0..random.usize(1..=6) {
        let (owner, past_the_hour) = (route % OWNERS.len(), random.i64(0..12) * 5);
        for day in 0..LAST_WEEK + 7 {
            let mut hours = match day % 7 {
                5 => vec![8, 10, 12, 14],
                6 => vec![9, 15, 18],
                _ => Vec::from_iter(7..15),
            };
            hours.extend((day % 7 < 5 && random.u8(..10) == 0).then_some(17));
            trips.extend(hours.into_iter().map(|hour| Trip {
                id: format!("{route}-{hour}/{}", OWNERS[owner]),
                route: format!("R-{}", 10 + route),
                vehicle: format!("BUS-{owner}{}", random.u8(..3)),
                departure_min: 60 * hour + past_the_hour,
                run_min: 40,
                ..drawn(random, day, hour, 0.25)
            }));
        }
    }
    trips
}

fn owner(trip: &Trip) -> &str {
    trip.id.split_once('/').unwrap().1
}

fn hand_to(trip: &mut Trip, name: &str) {
    trip.id = trip.id.replace(owner(trip), name);
}

/// The percentage of 60 towns, each with this `change`, whose last week raises any of these doubts about any route or owner.
fn doubted(name: &str, codes: &[&str], change: impl Fn(&mut Vec<Trip>, &mut Rng)) -> f64 {
    let answer = |seed| -> Value {
        let random = &mut Rng::with_seed(seed);
        let mut trips = town(random);
        change(&mut trips, random);
        let folder = Folder::with_export(
            export_with("operator", &trips, |trip| owner(trip).into()),
            &[],
        );
        let arguments = json!({ "by": "operator", "date_range": "2026-07-20..2026-07-26" });
        let file = SealedFile::open(folder.path("trips.db")).unwrap();
        file.ask("break_down", arguments).unwrap()
    };
    let answers: Vec<Value> = (0..60).map(answer).collect();
    rate(name, &answers, |answer| {
        let found = column(&answer["doubts"], "code");
        found.iter().any(|code| codes.contains(&code.as_str()))
    })
}

const EITHER: [&str; 2] = ["missing_departures", "renamed"];

#[test]
fn a_holiday_seldom_raises_either() {
    let rate = doubted("a holiday", &EITHER, |trips, random| {
        // With no service, Saturday's, or Sunday's.
        let (day, like) = (
            LAST_WEEK + random.i64(0..5),
            random.choice([-1, 5, 6]).unwrap(),
        );
        trips.retain(|trip| trip.day != day);
        let model = trips.iter().filter(|trip| trip.day == like);
        let moved: Vec<Trip> = model
            .map(|trip| Trip {
                day,
                ..trip.clone()
            })
            .collect();
        trips.extend(moved);
    });
    assert!(rate <= 5.0);
}

#[test]
fn nor_does_a_new_timetable() {
    let rate = doubted("a new timetable", &EITHER, |trips, random| {
        // Every departure moves, on one route or on all, and the 13:00 may go.
        let (from, shift) = (random.i64(21..40), random.i64(3..25));
        let (is_of_all, is_thinned) = (random.bool(), random.bool());
        let is_new = |trip: &Trip| trip.day >= from && (is_of_all || trip.route == "R-10");
        trips.retain(|trip| !(is_new(trip) && is_thinned && trip.departure_min / 60 == 13));
        for trip in trips.iter_mut().filter(|trip| is_new(trip)) {
            trip.departure_min += shift;
        }
    });
    assert!(rate <= 5.0);
}

#[test]
fn nor_a_new_owner_with_its_own_buses() {
    let rate = doubted("a new owner", &EITHER, |trips, random| {
        let from = random.i64(21..40);
        for trip in trips
            .iter_mut()
            .filter(|trip| trip.day >= from && trip.route == "R-10")
        {
            hand_to(trip, "Gupta");
            trip.vehicle.insert(0, 'G');
        }
    });
    assert!(rate <= 5.0);
}

#[test]
fn nor_a_few_rows_lost_at_random() {
    let rate = doubted("one row in 200 is lost", &EITHER, |trips, random| {
        trips.retain(|_| random.u8(..200) > 0)
    });
    assert!(rate <= 5.0);
}

/// One owner's late trips in the last week.
fn is_hidden(trip: &Trip) -> bool {
    trip.day >= LAST_WEEK && owner(trip) == "Patel" && trip.delay_s >= Some(600)
}

#[test]
fn late_trips_that_are_left_out_are_noticed() {
    let rate = doubted(
        "late trips are left out",
        &["missing_departures"],
        |trips, _| trips.retain(|trip| !is_hidden(trip)),
    );
    assert!(rate >= 90.0);
}

#[test]
fn so_are_those_given_to_a_misspelt_or_invented_owner() {
    let rate = doubted(
        "late trips go to another name",
        &["renamed"],
        |trips, random| {
            let name = random.choice(["Patle", "Sunrise"]).unwrap();
            for trip in trips.iter_mut().filter(|trip| is_hidden(trip)) {
                hand_to(trip, name);
            }
        },
    );
    assert!(rate >= 90.0);
}

#[test]
fn so_is_a_route_that_takes_a_new_name() {
    let rate = doubted("a route takes a new name", &["renamed"], |trips, _| {
        for trip in trips
            .iter_mut()
            .filter(|trip| trip.day >= LAST_WEEK && trip.route == "R-10")
        {
            trip.route = "Express".into();
        }
    });
    assert!(rate >= 90.0);
}
