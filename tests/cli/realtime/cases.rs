//! The small archives of `tests/cases/realtime/`, as agencies publish them.

use std::path::Path;

use serde_json::Value;

use super::street::{fates, visits};
use crate::support::{Folder, Run, assert_has, assert_says, repo};

pub fn case(name: &str) -> String {
    repo(&format!("tests/cases/realtime/{name}"))
}

/// Against the timetable beside it, or else the common one.
fn ingest(folder: &Folder, archive: &str, flags: &[&str]) -> Run {
    let own = case(&format!("{}/gtfs", archive.split('/').next().unwrap()));
    let feed = if Path::new(&own).exists() {
        own
    } else {
        case("gtfs")
    };
    let arguments = [
        "ingest",
        "--min-trips",
        "1",
        "--gtfs",
        &feed,
        "--realtime",
        &case(archive),
    ];
    folder.run(&[&arguments, flags].concat())
}

fn sealed(archive: &str, flags: &[&str]) -> (Folder, Value) {
    let folder = Folder::new();
    ingest(&folder, archive, flags).ok();
    let answer = folder.json(&["route", "7"]);
    (folder, answer)
}

fn refused(archive: &str, words: &[&str]) {
    ingest(&Folder::new(), archive, &[]).fails(1, words);
}

#[test]
fn forecasts_are_never_observations() {
    for archive in ["rt-joined/day.pb", "rt-joined/apart"] {
        refused(archive, &["5 trip updates set aside as forecast_only"]);
    }
    refused("rt-past-uncertain", &["uncertain_past", "VehiclePositions"]);
    let (_, answer) = sealed("untracked-trips/feed.zip", &[]);
    assert_has!(answer, { "trip_count": 6, "late_count": 2, "unmeasured_count": 8, "verdict": "undetermined" });
}

#[test]
fn reports_of_another_run_are_flagged() {
    let (folder, answer) = sealed("hour-early/feed.zip", &[]);
    assert_has!(answer, { "trip_count": 8, "late_count": 2, "flagged_count": 2 });
    assert_eq!(
        folder.select::<String>("SELECT group_concat(DISTINCT code) FROM flags"),
        "ahead_of_its_trip"
    );
    assert_eq!(visits(&folder, "T1"), "? ? ? ? ?");

    refused(
        "vehicle_locations.csv",
        &["35 pings set aside as added_trip"],
    );
}

#[test]
fn a_replaced_or_modified_trip_is_held_to_the_timetable() {
    let (folder, answer) = sealed("rt-replacement-diverted", &[]);
    assert_eq!(visits(&folder, "101"), "38r 38r skipped skipped");
    assert_has!(answer, { "trip_count": 0, "flagged_count": 5 });

    let (_, answer) = sealed("rt-replacement-retimed", &[]);
    assert_has!(answer, { "trip_count": 5, "late_count": 5 });
    assert_says(&answer["caveats"], &["replaced"]);

    let (_, answer) = sealed("rt-modified-trip", &[]);
    assert_has!(answer, { "trip_count": 5, "late_count": 3 });
}

#[test]
fn a_cancellation_counts_once_and_only_while_it_stands() {
    let (folder, _) = sealed("rt-cancellation-lingers", &[]);
    let cancelled =
        "SELECT group_concat(trip_id || ' ' || service_date) FROM trips WHERE status = 'cancelled'";
    assert_eq!(folder.select::<String>(cancelled), "101 2026-06-15");

    for archive in ["rt-cancellation-withdrawn", "rt-skip-withdrawn"] {
        let (_, answer) = sealed(archive, &[]);
        assert_has!(answer, { "trip_count": 1, "late_count": 0, "flagged_count": 0 });
    }

    let (folder, answer) = sealed("rt-deleted", &[]);
    assert_has!(answer, { "trip_count": 4, "cancelled_count": 1 });
    let cover = "SELECT route_id || ' ' || status FROM trips WHERE trip_id = '101-cover'";
    assert_eq!(folder.select::<String>(cover), "7 not_in_service");
}

#[test]
fn a_headway_gives_waits_and_no_lateness() {
    let folder = Folder::ingested(&[
        "--min-trips",
        "1",
        "--gtfs",
        &case("gtfs-headway"),
        "--realtime",
        &case("rt-headway"),
    ]);
    assert_has!(folder.json(&["route", "7"]), { "trip_count": 0, "verdict": "too_few_trips" });
    assert_eq!(
        visits(&folder, "101@08:25:00"),
        "flagged flagged flagged flagged"
    );
    // They come 3,601 s apart.
    assert_has!(folder.json(&["headways", "7"]), { "scheduled_wait_s": 1800.0, "actual_wait_s": 1800.5 });
}

#[test]
fn sparse_feeds_and_other_forms_are_read() {
    for (archive, expected) in [
        ("rt-departures-only", "908r 908r 908r 908r"),
        ("rt-trip-delay", "? ? ? 700p"),
        ("rt-latin1", "60r 60r 60r 60r"),
        ("rt-json", "60r 60r 60r 60r"),
    ] {
        let (folder, _) = sealed(archive, &[]);
        assert_eq!(visits(&folder, "101"), expected, "{archive}");
        assert_eq!(
            folder.select::<String>("SELECT status FROM trips WHERE trip_id = '101'"),
            "clean"
        );
        if archive == "rt-latin1" {
            assert_eq!(
                folder.select::<String>("SELECT vehicle_plate FROM trips"),
                "MÜNCHEN"
            );
        }
    }
    for archive in ["pings-decimal.parquet", "pings-nested.parquet"] {
        assert_has!(sealed(archive, &[]).1, { "trip_count": 1, "late_count": 0 });
    }
}

#[test]
fn however_six_trips_are_named_three_are_twelve_minutes_late() {
    let profile = case("dated-start-time/profile.toml");
    for (archive, flags) in [
        ("json-snapshots/feed.zip", &[][..]),
        ("updates-table/updates.parquet", &[]),
        ("updates-table/nested.parquet", &[]),
        ("dated-start-time/pings.csv", &["--profile", &profile]),
        ("dated-start-time/pings.csv", &[]),
        ("block-pings/pings.csv", &[]),
        ("platform-change/feed.zip", &[]),
        ("night-start-date/feed.zip", &[]),
        ("respelt-trip-id/feed.zip", &[]),
    ] {
        let (folder, answer) = sealed(archive, flags);
        println!(
            "{archive}: {}",
            fates(
                &folder,
                if archive.ends_with("csv") {
                    "ping"
                } else {
                    "trip_update"
                }
            )
        );
        assert_has!(answer, { "trip_count": 6, "late_count": 3, "flagged_count": 0, "verdict": "missed_target" });
        assert_eq!(answer["max_delay_min"].as_f64().unwrap().round(), 12.0);
        assert_eq!(
            folder.select::<String>("SELECT max(service_date) FROM trips"),
            "2026-06-15"
        );
    }
}

/// Each bus stands short of its last stop from when it is due there until 25 minutes later.
#[test]
fn a_time_whose_uncertainty_spans_the_line_gives_no_pass() {
    let folder = Folder::new();
    ingest(&folder, "gps/held-short.csv", &[]).ok();
    let answer = folder.json(&["route", "1"]);
    assert_has!(answer, { "late_count": 0, "too_close_count": 5, "verdict": "undetermined" });
    assert_says(
        &answer["summary"],
        &["5 trips too close to call could tip it"],
    );
    assert_says(
        &folder.json(&["rank"])["summary"],
        &["Route 1 is undetermined"],
    );
    assert_has!(folder.json(&["benchmark", "sbb"]), { "on_time_pct": 100.0, "meets_target": null });
    assert_has!(folder.json(&["route", "1", "--threshold", "40"]), { "verdict": "met_target" });
}

#[test]
fn a_folder_knows_json_and_flattened_updates_by_their_contents() {
    for archive in ["json-snapshots/feed.zip", "updates-table/updates.parquet"] {
        let folder = Folder::new();
        let (own, name) = archive.split_once('/').unwrap();
        folder.write(
            &format!("all/{name}"),
            std::fs::read(case(archive)).unwrap(),
        );
        folder
            .run(&["ingest", "all", "--gtfs", &case(&format!("{own}/gtfs"))])
            .ok();
        assert_has!(folder.json(&["route", "7"]), { "trip_count": 6, "late_count": 3 });
    }
}
