//! The export against the timetable.

use serde_json::json;

use crate::support::export::{Trip, export, trip};
use crate::support::{Folder, assert_has, assert_says, column};
use crate::timetable_support::{Feed, STOP_TIMES, sample};

/// Route R1 leaves at 05:00, 06:30, 08:00 and 09:30, as the slots of [`trip`] do.
pub fn timetable() -> Feed {
    Feed::small()
        .file(
            "agency",
            &[
                "agency_name,agency_url,agency_timezone",
                "Test Lines,https://example.com,Asia/Kolkata",
            ],
        )
        .file("trips", &["route_id,service_id,trip_id"])
        .file("stop_times", &[STOP_TIMES])
        .trip("R1,ALL,R1-0", "A 05:00, B 06:00")
        .trip("R1,ALL,R1-1", "A 06:30, B 07:30")
        .trip("R1,ALL,R1-2", "A 08:00, B 09:00")
        .trip("R1,ALL,R1-3", "A 09:30, B 10:30")
}

pub fn against(feed: &Feed, export: &str) -> Folder {
    let folder = Folder::new();
    feed.write(&folder, "feed");
    folder.write("trips.csv", export);
    folder.run(&["ingest", "trips.csv", "--gtfs", "feed"]).ok();
    folder
}

pub fn named(id: &str, trip: Trip) -> Trip {
    Trip {
        id: id.into(),
        ..trip
    }
}

#[test]
fn the_sample_week_lacks_the_three_trips_that_never_ran() {
    let folder = sample();
    // 135 rows: 130 clean, 4 flagged and a duplicate. The 14 of routes 12, 21 and 27 keep their ids.
    assert_has!(folder.json(&["delivered"]), {
        "timetabled_count": 137, "observed_count": 130, "flagged_count": 4, "cancelled_count": 0, "absent_count": 3,
        "untimetabled_count": 0, "matched_by_trip_id": 14, "matched_by_route_and_departure": 120,
        "absent_trips": [
            { "route_id": "R-12", "scheduled_departure": "2026-06-16T18:30:00+05:30" },
            { "route_id": "R-12", "scheduled_departure": "2026-06-18T18:30:00+05:30" },
            { "route_id": "R-21", "scheduled_departure": "2026-06-18T17:00:00+05:30" },
        ],
    });
    let first = folder.json(&["delivered", "--limit", "2"]);
    assert!(!first["summary"].as_str().unwrap().contains("cancelled"));
    let second = folder.json(&[
        "delivered",
        "--limit",
        "2",
        "--cursor",
        first["next_cursor"].as_str().unwrap(),
    ]);
    assert_has!(second["absent_trips"], [{ "route_id": "R-21" }]);
    assert_has!(folder.json(&["delivered", "12", "--date-range", "2026-06-16"])["route_days"], [{ "timetabled_count": 2, "absent_count": 1 }]);
}

#[test]
fn route_performance_gains_a_caveat_and_nothing_else() {
    let (folder, alone) = (sample(), Folder::sample());
    let [mut with, mut without] = [&folder, &alone].map(|folder| folder.json(&["route", "12"]));
    assert_says(
        &with["caveats"],
        &[
            "R-12 had 10 timetabled trips",
            "2 are absent from the export",
        ],
    );
    for question in [
        &["challenge"][..],
        &["explain"],
        &["quality"],
        &["breakdown", "day"],
        &["benchmark", "us-dot"],
    ] {
        assert_says(
            &folder.json(&[question, &["12"]].concat())["caveats"],
            &["2 are absent from the export"],
        );
    }
    let compared = folder.json(&[
        "compare",
        "12",
        "--date-range",
        "2026-06-18",
        "--baseline",
        "2026-06-16",
    ]);
    assert_says(
        &compared["caveats"],
        &[
            "2026-06-18, of which 1 is absent",
            "2026-06-16, of which 1 is absent",
        ],
    );
    assert_says(
        &folder.json(&["rank"])["caveats"],
        &["137 timetabled trips", "3 are absent from the export"],
    );
    for answer in [&mut with, &mut without] {
        (answer["caveats"], answer["provenance"]) = (json!(null), json!(null));
    }
    assert_eq!(with, without);
    for question in [
        &["route", "4"][..],
        &["route", "12", "--date-range", "2026-06-15"],
    ] {
        assert_eq!(
            folder.json(question)["caveats"],
            alone.json(question)["caveats"]
        );
    }
}

#[test]
fn only_the_export_can_call_a_trip_cancelled() {
    let header = "trip_id,route_id,scheduled_departure,scheduled_arrival,actual_arrival,status";
    let rows = [
        "R1-0,R1,2026-06-15 05:00,2026-06-15 06:00,2026-06-15 06:01,",
        "x,R1,2026-06-15 06:30,2026-06-15 07:30,,cancelled",
        "R1-2,R1,2026-06-15 08:00,2026-06-15 09:00,,",
    ];
    // These times have no offset, so they are read by the agency's clock.
    let folder = against(&timetable(), &format!("{header}\n{}\n", rows.join("\n")));
    assert_has!(folder.json(&["delivered"]), { "observed_count": 1, "cancelled_count": 1, "flagged_count": 1, "absent_count": 1 });
}

#[test]
fn a_missing_day_is_absent_but_a_gap_between_exports_is_not() {
    let trips: Vec<Trip> = [0, 2, 20]
        .iter()
        .flat_map(|&day| (0..4).map(move |slot| trip("R1", day, slot, 0)))
        .collect();
    let answer = against(&timetable(), &export(&trips)).json(&["delivered"]);
    assert_has!(answer, { "timetabled_count": 16, "absent_count": 4 });
    assert_eq!(
        column(&answer["absent_trips"], "service_date"),
        ["2026-06-16"; 4]
    );
    assert_says(&answer["caveats"], &["17 days", "no row at all on 1 day"]);
}

#[test]
fn another_service_is_refused_even_where_its_ids_coincide() {
    let trips: Vec<Trip> = (0..4)
        .map(|slot| named(&format!("R1-{slot}"), trip("Z", 0, slot + 5, 0)))
        .collect();
    let folder = against(&timetable(), &export(&trips));
    assert_says(
        &folder.json(&["delivered"])["reason"],
        &["Only 0 of the export's 4 trips", "same service"],
    );
    assert_says(
        &folder.json(&["route", "Z"])["caveats"],
        &["cannot be told"],
    );

    let next_year = against(&timetable(), &export(&[trip("R1", 365, 0, 0)]));
    assert_says(
        &next_year.json(&["delivered"])["reason"],
        &["no day in common", "2026-01-01 to 2026-12-31"],
    );
}

#[test]
fn routes_that_the_timetable_has_as_one_are_named_together() {
    let trips = [
        named("R1-0", trip("UP", 0, 0, 0)),
        named("R1-1", trip("DOWN", 0, 1, 0)),
    ];
    let folder = against(&timetable(), &export(&trips));
    let answer = folder.json(&["delivered", "UP"]);
    assert_has!(answer, { "observed_count": 2, "absent_count": 2, "counted_with": ["DOWN"] });
    assert_says(
        &answer["summary"],
        &["UP (with DOWN, the same route in the timetable)"],
    );
    assert_says(
        &folder.json(&["route", "DOWN"])["caveats"],
        &["DOWN (with UP,"],
    );
    assert_says(
        &folder.run(&["delivered", "--csv=route_days"]).ok(),
        &["R1,2026-06-15,4,2,"],
    );
}

#[test]
fn a_feed_that_was_not_yet_in_force_is_named_as_such_and_diff_shows_its_replacement() {
    let feed = timetable().file(
        "feed_info",
        &["feed_publisher_name,feed_start_date", "Test Lines,20260901"],
    );
    let folder = against(&feed, &export(&[trip("R1", 0, 0, 0)]));
    assert_says(
        &folder.json(&["delivered"])["caveats"],
        &["feed_info.txt vouches for"],
    );
    timetable().write(&folder, "june");
    folder
        .run(&["ingest", "trips.db", "--gtfs", "june", "--db", "next.db"])
        .ok();
    assert!(
        !folder
            .json(&["delivered", "--db", "next.db"])
            .to_string()
            .contains("vouches")
    );
    assert_has!(folder.json(&["diff", "trips.db", "next.db"])["sources_changed"], [
        { "name": "gtfs: feed", "new": null }, { "name": "gtfs: june", "old": null },
    ]);
    folder
        .run(&["verify", "--db", "next.db", "--source", "trips.db"])
        .fails(2, &["not a source", "trips.csv"]);
}

#[test]
fn a_feed_given_as_an_export_is_pointed_to_its_flag() {
    let folder = Folder::new();
    timetable().write(&folder, "feed");
    folder.write("feed.zip", timetable().zipped(&[""]));
    folder
        .run(&["ingest", "feed.zip"])
        .fails(2, &["is a GTFS feed", "--gtfs"]);
    // A folder is known by its contents.
    folder.run(&["ingest", "feed"]).ok();
}

#[test]
fn the_report_gives_the_absent_trips_first_and_with_each_late_route() {
    let folder = sample();
    folder.run(&["report", "--output", "report.html"]).ok();
    let page = String::from_utf8(folder.read("report.html")).unwrap();
    let (top, rest) = page.split_once("</header>").unwrap();
    assert_says(
        top,
        &[
            "3 of 137 timetabled trips",
            "2 of 10 on <bdi>R-12</bdi>, 1 of 2 on <bdi>R-21</bdi>.",
        ],
    );
    assert_says(
        rest,
        &[
            "absent from the export: 2 of 10.",
            "absent from the export: 1 of 2.",
        ],
    );
}
