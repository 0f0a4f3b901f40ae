//! `find_journey`, on feeds small enough to work out by eye.

use serde_json::json;

use crate::support::export::{export, trip};
use crate::support::outside::bash;
use crate::support::{Folder, assert_has, assert_says, column, words};
use crate::timetable_support::{Feed, STOP_TIMES};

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

/// One bus runs OUT from A to B, and then ON from `next`.
fn block(next: &str) -> Feed {
    let header = "route_id,service_id,block_id,trip_id";
    Feed::small()
        .file("trips", &[header])
        .file("stop_times", &[STOP_TIMES])
        .trip("R1,ALL,K,OUT", "A 08:00, B 08:10")
        .trip("R1,ALL,K,ON", next)
}

#[test]
fn a_rider_stays_on_board_through_a_block_or_an_in_seat_transfer() {
    let journey = |feed: Feed| {
        feed.sealed()
            .json(&words("journey A C 2026-06-15 07:00 --max-changes 0"))
    };
    let linked = |feed: Feed, kind| {
        let rule = format!("OUT,ON,{kind}");
        feed.file(
            "transfers",
            &["from_trip_id,to_trip_id,transfer_type", &rule],
        )
    };
    let closed_at_b = Feed::small()
        .file(
            "trips",
            &["route_id,service_id,trip_id", "R1,ALL,OUT", "R1,ALL,ON"],
        )
        .file(
            "stop_times",
            &[
                &format!("{STOP_TIMES},pickup_type,drop_off_type"),
                "OUT,08:00:00,08:00:00,A,1,0,0",
                "OUT,08:10:00,08:10:00,B,2,1,1",
                "ON,08:10:00,08:10:00,B,1,1,1",
                "ON,08:20:00,08:20:00,C,2,0,0",
            ],
        );
    for feed in [block("B 08:10, C 08:20"), linked(closed_at_b, 4)] {
        let found = journey(feed);
        assert_has!(found, {
            "departure": "2026-06-15T08:00:00+02:00", "arrival": "2026-06-15T08:20:00+02:00", "change_count": 0,
            "legs": [{ "trip_id": "OUT" }, { "trip_id": "ON", "stays_on_board": true }],
        });
        assert_says(
            &found["summary"],
            &["on line 1 with no change, staying on board"],
        );
    }
    assert_has!(journey(linked(block("B 08:10, C 08:20"), 5)), { "found": false });
    assert_has!(journey(block("B 08:26, C 08:40")), { "found": false });
    // A trip that starts before the other ends is the next day's.
    let overnight = linked(block("B 07:00, C 07:10"), 4).sealed();
    assert_has!(overnight.json(&words("journey A C 2026-06-15 07:30")), {
        "arrival": "2026-06-16T07:10:00+02:00", "change_count": 0,
    });
}

#[test]
fn a_crowd_of_stops_at_one_point_is_refused_and_fills_no_memory() {
    let stops = Vec::from_iter((0..20_000).map(|n| format!("S{n},Stop {n},50.1,8")));
    let feed = Feed::small().with("stops", &Vec::from_iter(stops.iter().map(String::as_str)));
    let calls = Vec::from_iter((0..20_000).map(|n| format!("S{n} 09:00"))).join(", ");
    let folder = feed.trip("R1,ALL,LONG", &calls).sealed();
    let journey = |flags: &str| {
        let program = env!("CARGO_BIN_EXE_tripseal");
        bash(
            &folder,
            &format!("ulimit -v 1000000; '{program}' journey A C 2026-06-15 07:00 --json {flags}"),
        )
    };
    assert_says(&journey("").out, &["Over 1,000 stops", "max_walk_m"]);
    assert_says(
        &journey("--max-walk 0").ok(),
        &["2026-06-15T08:20:00+02:00"],
    );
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

/// T1 and ON reach D at 09:00 with a change; the slow train needs none.
fn with_a_choice() -> Folder {
    Feed::small()
        .with("stops", &["D,Delta,51,8"])
        .with("routes", &["RE,RE1,106"])
        .trip("R1,ALL,ON", "C 08:30, D 09:00")
        .trip("RE,ALL,SLOW", "A 08:05, D 09:30")
        .trip("RE,ALL,QUICK", "A 12:00, D 12:40")
        .sealed()
}

#[test]
fn each_criterion_and_mode_chooses_its_own_journey() {
    let folder = with_a_choice();
    let trips = |flags: &[&str]| {
        let answer = folder.json(&[&["journey", "A", "D", "2026-06-15", "07:00"], flags].concat());
        column(&answer["legs"], "trip_id")
    };
    assert_eq!(trips(&[]), ["T1", "ON"]);
    assert_eq!(trips(&["--criterion", "fewest_changes"]), ["SLOW"]);
    assert_eq!(trips(&["--criterion", "fastest"]), ["QUICK"]);
    assert_eq!(
        trips(&["--criterion", "fastest", "--within", "4"]),
        ["T1", "ON"]
    );
    assert_eq!(trips(&["--mode", "train"]), ["SLOW"]);
    assert_eq!(trips(&["--mode", "ferry"]), [""; 0]);
    folder
        .run(&["journey", "A", "D", "--mode", "zeppelin"])
        .fails(2, &["mode accepts", "S-Bahn"]);
}

#[test]
fn alternatives_follow_a_departure_and_go_back_from_an_arrival() {
    let folder = with_a_choice();
    let later = folder.json(&["journey", "A", "D", "2026-06-15", "07:00"]);
    assert_has!(later["alternatives"], [{ "lines": ["RE1"], "trip_ids": ["SLOW"] }, { "trip_ids": ["QUICK"], "duration_min": 40 }]);
    assert_says(&later["summary"], &["Later departures: 08:05 and 12:00"]);
    let earlier = folder.json(&[
        "journey",
        "A",
        "D",
        "2026-06-15",
        "12:39",
        "--arrive-by",
        "--alternatives",
        "1",
    ]);
    assert_has!(earlier, { "legs": [{ "trip_id": "SLOW" }], "alternatives": [{ "trip_ids": ["T1", "ON"], "change_count": 1 }] });
    folder
        .run(&["journey", "A", "D", "2026-06-15", "--arrive-by"])
        .fails(2, &["needs a time"]);
}

#[test]
fn a_point_is_walked_to_and_from() {
    let folder = Feed::small().sealed();
    let journey = |from, to| folder.json(&["journey", from, to, "2026-06-15", "07:00"]);
    // 0.0054 degrees of latitude are 600.5 m, which take 501 s.
    assert_has!(journey("49.9946,8", "50.2054, 8"), {
        "departure": "2026-06-15T07:51:39+02:00", "arrival": "2026-06-15T08:28:21+02:00",
        "legs": [{ "mode": "walk", "to": { "stop_id": "A" } }, { "trip_id": "T1" }, { "mode": "walk", "from": { "stop_id": "C" } }],
    });
    assert_has!(journey("A", "50.0054,8"), { "arrival": "2026-06-15T07:08:21+02:00", "legs": [{ "mode": "walk" }] });
    assert_says(
        &journey("A", "50.22,8")["reason"],
        &["No stop is within 1000 m", "Gamma", "2224 m"],
    );
    assert_says(&journey("A", "8,50.2"), &["latitude comes first"]);
    assert_says(
        &journey("-33.86,151.2", "A")["reason"],
        &["of -33.86,151.2."],
    );
}

#[test]
fn a_departure_and_a_leg_say_how_often_that_trip_was_late() {
    let folder = Folder::new();
    Feed::small()
        .file(
            "agency",
            &[
                "agency_name,agency_url,agency_timezone",
                "Test Lines,https://example.com,Asia/Kolkata",
            ],
        )
        .trip("R1,ALL,R1-0", "A 05:00, B 06:00")
        .trip("R1,ALL,R1-1", "A 06:30, B 07:30")
        .write(&folder, "feed");
    // The 05:00 is 10 minutes late or more on two days of five. The 06:30 has four trips, which are too few.
    let first = (0..)
        .zip([0, 10, 9, 25, 1])
        .map(|(day, delay_min)| trip("R1", day, 0, delay_min));
    let second = (0..4).map(|day| trip("R1", day, 1, 30));
    folder.write(
        "trips.csv",
        export(&first.chain(second).collect::<Vec<_>>()),
    );
    folder.run(&["ingest", "trips.csv", "--gtfs", "feed"]).ok();

    let record = json!({ "trip_count": 5, "late_count": 2, "late_pct": 40 });
    let board = folder.json(&["departures", "A", "2026-07-01"]);
    assert_has!(board["departures"][0], { "trip_id": "R1-0", "punctuality": record });
    assert_has!(board["departures"][1], { "trip_id": "R1-1" });
    assert!(board["departures"][1].get("punctuality").is_none());
    let journey = folder.json(&["journey", "A", "B", "2026-07-01"]);
    assert_has!(journey["legs"], [{ "punctuality": record }]);
    for answer in [board, journey] {
        assert_says(&answer["summary"], &["late on 2 of its 5 measured trips"]);
    }
}
