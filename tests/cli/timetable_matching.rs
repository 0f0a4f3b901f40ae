//! Which of the timetable's trips each row of an export is.

use serde_json::json;

use crate::support::export::{Trip, export, trip};
use crate::support::{assert_has, assert_says};
use crate::timetable_delivery::{against, named, timetable};
use crate::timetable_support::Feed;

#[test]
fn each_trip_is_matched_once_by_id_else_by_route_and_departure() {
    let trips = [
        Trip {
            departure_min: 305,
            ..named("r1-0", trip("Route 1", 0, 0, 0))
        },
        named("other", trip("Route 1", 0, 1, 0)),
        Trip {
            vehicle: "SPARE".into(),
            ..named("relief", trip("Route 1", 0, 1, 5))
        },
        named("R1-2", trip("Route 1", 0, 2, 1)),
        named("R1-2", trip("Route 1", 0, 2, 2)),
        trip("Z", 0, 7, 0),
    ];
    let folder = against(&timetable(), &export(&trips));
    assert_has!(folder.json(&["delivered"]), {
        "timetabled_count": 4, "observed_count": 2, "flagged_count": 1, "absent_count": 1, "untimetabled_count": 2,
        "matched_by_trip_id": 2, "matched_by_route_and_departure": 1, "retimed_count": 1,
        "absent_trips": [{ "trip_id": "R1-3" }],
        "untimetabled_trips": [{ "trip_id": "Z-7" }, { "trip_id": "relief" }],
    });
    assert_says(
        &folder.json(&["delivered", "Z"])["reason"],
        &["no route that matches"],
    );
}

#[test]
fn trips_after_midnight_and_repeats_of_a_headway_find_their_own_run() {
    let feed = Feed::small()
        .file("agency", &["agency_timezone", "Asia/Kolkata"])
        .trip("R1,ALL,OWL", "A 24:30, B 25:30")
        .file(
            "frequencies",
            &[
                "trip_id,start_time,end_time,headway_secs",
                "T1,5:00:00,6:00:00,1800",
            ],
        );
    let at = |id, day, departure_min| Trip {
        departure_min,
        ..named(id, trip("R1", day, 0, 0))
    };
    let answer = against(&feed, &export(&[at("T1", 0, 333), at("x", 1, 30)])).json(&[
        "delivered",
        "--date-range",
        "2026-06-15",
    ]);
    assert_has!(answer, { "timetabled_count": 3, "observed_count": 2, "absent_trips": [{ "scheduled_departure": "2026-06-15T05:00:00+05:30" }] });
}

/// Rows of `trip, route, departure, arrival` that ran to time, with no service date.
fn undated(rows: &[&str]) -> String {
    let row = |row: &&str| format!("{row},{}\n", row.rsplit(',').next().unwrap());
    format!(
        "trip_id,route_id,scheduled_departure,scheduled_arrival,actual_arrival\n{}",
        rows.iter().map(row).collect::<String>()
    )
}

#[test]
fn a_trip_after_midnight_brings_in_no_other_day() {
    let feed = Feed::small().trip("R1,ALL,OWL", "A 24:30, B 25:00");
    let rows = [
        "a,1,2026-06-15 00:30,2026-06-15 01:00",
        "b,1,2026-06-15 08:00,2026-06-15 08:20",
        "c,1,2026-06-16 00:30,2026-06-16 01:00",
        "extra,1,2026-06-16 01:30,2026-06-16 02:00",
    ];
    let answer = against(&feed, &undated(&rows)).json(&["delivered"]);
    assert_has!(answer, { "timetabled_count": 2, "observed_count": 2, "absent_count": 0, "untimetabled_count": 1 });
    assert_has!(answer["dates"], { "from": "2026-06-15", "to": "2026-06-15" });
    assert_says(&answer["caveats"], &["1 trip after midnight"]);
}

#[test]
fn an_export_in_utc_is_matched_by_instant() {
    let feed = Feed::small().file("agency", &["agency_timezone", "Australia/Brisbane"]);
    let answer = against(
        &feed,
        &undated(&["T1,1,2026-06-14T22:00:00Z,2026-06-14T22:20:00Z"]),
    )
    .json(&["delivered"]);
    assert_has!(answer, { "retimed_count": 0, "route_days": [{ "service_date": "2026-06-15", "observed_count": 1 }] });
}

#[test]
fn a_route_is_not_charged_with_the_trips_of_one_with_a_like_name() {
    let header = "route_id,agency_id,route_short_name,route_type";
    for other in ["2,X,7,3", "O,X,R2,3", "O,Y,2,3"] {
        let feed = Feed::small()
            .file(
                "agency",
                &[
                    "agency_id,agency_timezone",
                    "X,Europe/Berlin",
                    "Y,Europe/Berlin",
                ],
            )
            .file("routes", &[header, other, "R1,X,2,3", "SPLIT,X,2,3"])
            .trip(&format!("{},ALL,OTHER", &other[..1]), "A 08:00, B 08:45")
            .trip("SPLIT,ALL,BRANCH", "A 11:00, B 11:45");
        let folder = against(&feed, &undated(&["x,2,2026-06-15 08:00,2026-06-15 08:20"]));
        assert_has!(folder.json(&["delivered", "2"]), { "observed_count": 1, "absent_trips": [{ "trip_id": "BRANCH" }] });
    }
}

#[test]
fn every_repeat_of_a_headway_can_be_matched() {
    for (exact, ids, minute, outcome) in [
        (1, ["T1"; 2], 0, "flagged_count"),
        (0, ["T1"; 2], 2, "flagged_count"),
        (0, ["a", "b"], 2, "observed_count"),
        (0, ["a", "b"], 5, "observed_count"),
    ] {
        let headway = format!("T1,8:00:00,8:20:00,600,{exact}");
        let feed = Feed::small().file(
            "frequencies",
            &[
                "trip_id,start_time,end_time,headway_secs,exact_times",
                &headway,
            ],
        );
        let rows = [0, 1].map(|tens| {
            format!(
                "{},1,2026-06-15 08:{tens}{minute},2026-06-15 08:{}{minute}",
                ids[tens],
                tens + 2
            )
        });
        let answer = against(&feed, &undated(&[&rows[0], &rows[1]])).json(&["delivered"]);
        assert_has!(answer, { outcome: 2, "absent_count": 0, "untimetabled_count": 0 });
    }
}

#[test]
fn times_decide_which_trip_is_absent_or_say_that_they_cannot() {
    let feed = Feed::small().trip("R1,ALL,T2", "A 09:00, C 09:20");
    let renumbered = against(&feed, &undated(&["T1,1,2026-06-15 09:00,2026-06-15 09:20"]));
    assert_has!(renumbered.json(&["delivered"])["absent_trips"], [{ "trip_id": "T1", "or_trip_id": null }]);

    let by_arrival = against(&feed, &undated(&["x,1,,2026-06-15 09:20"])).json(&["delivered"]);
    assert_has!(by_arrival, { "observed_count": 1, "absent_trips": [{ "trip_id": "T1" }] });
    assert_says(&by_arrival["caveats"], &["or arrival"]);

    for (arrival, other) in [("08:20", json!("T1")), ("08:25", json!(null))] {
        let feed = Feed::small().trip("R1,ALL,BACK", &format!("C 08:00, A {arrival}"));
        let answer = against(&feed, &undated(&["x,1,2026-06-15 08:00,2026-06-15 08:20"]))
            .json(&["delivered"]);
        let [absent, or] = ["trip_id", "or_trip_id"].map(|field| &answer["absent_trips"][0][field]);
        assert!(
            [absent, or] == [&json!("BACK"), &other] || [or, absent] == [&json!("BACK"), &other],
            "{answer}"
        );
    }
}

#[test]
fn one_trip_shows_that_a_variant_belongs_with_its_route() {
    let hours = 10..23;
    let feed = Feed::small()
        .with("routes", &["1,1,3"])
        .trip("R1,ALL,GONE", "A 09:00, C 09:20");
    let feed = hours.clone().fold(feed, |feed, hour| {
        feed.trip(
            &format!("1,ALL,M{hour}"),
            &format!("A {hour}:00, B {hour}:30"),
        )
    });
    let rows: Vec<String> = hours
        .map(|hour| format!("x{hour},1,2026-06-15 {hour}:00,2026-06-15 {hour}:30"))
        .collect();
    let rows: Vec<&str> = rows
        .iter()
        .map(String::as_str)
        .chain(["v,1,2026-06-15 08:00,2026-06-15 08:20"])
        .collect();
    let answer = against(&feed, &undated(&rows)).json(&["delivered", "1"]);
    assert_has!(answer, { "observed_count": 14, "untimetabled_count": 0, "absent_trips": [{ "trip_id": "GONE" }] });
}

#[test]
fn a_night_trip_is_matched_however_the_two_date_it() {
    let day = "T1,1,2026-06-15 08:00,2026-06-15 08:20";
    let late_feed = Feed::small().trip("R1,ALL,OWL", "A 24:30, B 25:00");
    let retimed = against(
        &late_feed,
        &undated(&[day, "OWL,1,2026-06-16 00:35,2026-06-16 01:05"]),
    );
    assert_has!(retimed.json(&["delivered"]), { "timetabled_count": 2, "observed_count": 2, "retimed_count": 1 });

    let early_feed = Feed::small().trip("R1,ALL,OWL", "A 0:30, B 1:00");
    let rows = "T1,1,2026-06-15,08:00,08:20,08:20\nOWL,1,2026-06-15,24:30,25:00,25:00\n";
    let by_evening = against(
        &early_feed,
        &format!("trip,route,date,scheduled_departure,sta,ata\n{rows}"),
    );
    assert_has!(by_evening.json(&["delivered"])["route_days"], [{ "service_date": "2026-06-15" }]);
}

#[test]
fn ids_that_coincide_give_way_to_times() {
    let late_in_the_day =
        (0..4).map(|slot| named(&format!("R1-{slot}"), trip("R1", 0, slot + 8, 0)));
    let unrelated = against(&timetable(), &export(&late_in_the_day.collect::<Vec<_>>()));
    assert_says(
        &unrelated.json(&["delivered"])["reason"],
        &["Only 0 of the export's 4 trips"],
    );

    // The export lacks the 06:30, numbers the rest itself, and allows each two minutes more.
    let renumbered = [0, 2, 3].into_iter().enumerate();
    let trips = renumbered.map(|(n, slot)| Trip {
        run_min: 62,
        ..named(&format!("R1-{n}"), trip("R1", 0, slot, 0))
    });
    assert_has!(against(&timetable(), &export(&trips.collect::<Vec<_>>())).json(&["delivered"]), {
        "retimed_count": 0, "absent_trips": [{ "trip_id": "R1-1" }],
    });

    // Here every trip really is 90 minutes later, so the last has no timetabled time to take.
    let moved = (0..4).map(|slot| Trip {
        run_min: 62,
        ..named(&format!("R1-{slot}"), trip("R1", 0, slot + 1, 0))
    });
    assert_has!(against(&timetable(), &export(&moved.collect::<Vec<_>>())).json(&["delivered"]), {
        "retimed_count": 4, "absent_count": 0,
    });
}

#[test]
fn both_trips_of_an_hour_that_comes_twice_are_matched() {
    // Berlin's clocks go back at 03:00 on 25 October, so both of these leave at 02:30.
    let feed = Feed::small()
        .trip("R1,ALL,FIRST", "A 26:30, B 26:50")
        .trip("R1,ALL,SECOND", "A 27:30, B 27:50");
    let night = ["a", "b"].map(|id| format!("{id},1,2026-10-25 02:30,2026-10-25 02:50"));
    let folder = against(
        &feed,
        &undated(&[
            "x,1,2026-10-24 08:00,2026-10-24 08:20",
            &night[0],
            &night[1],
        ]),
    );
    let whole = json!({ "timetabled_count": 3, "absent_count": 0, "untimetabled_count": 0 });
    assert_has!(folder.json(&["delivered"]), whole);
    folder
        .run(&[
            "ingest",
            "trips.csv",
            "--gtfs",
            "feed",
            "--timezone",
            "Europe/Berlin",
            "--force",
        ])
        .ok();
    assert_has!(folder.json(&["delivered"]), whole);
}
