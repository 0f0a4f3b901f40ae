//! Files that other people published, against figures computed without tripseal.

use serde_json::{Value, json};

use crate::support::outside::{data, mumbai, mumbai_csv};
use crate::support::{Folder, assert_has, assert_says, column};

#[test]
#[ignore = "needs the outside data"]
fn mumbai_routes() {
    let folder = mumbai();
    for (route, clean, late, median, p90, max, excluded, late_days, days, seats, verdict) in [
        ("R-12", 8, 6, 13.5, 16.6, 18, 0, 4, 5, 215, "missed_target"),
        ("R-27", 5, 2, 4.0, 24.4, 28, 0, 2, 5, 70, "missed_target"),
        ("R-21", 1, 1, 41.0, 41.0, 41, 0, 1, 1, 38, "too_few_trips"),
        ("R-04", 30, 0, 1.5, 6.1, 8, 0, 0, 5, 0, "met_target"),
        ("R-09", 30, 0, 2.0, 8.0, 9, 2, 0, 5, 0, "met_target"),
        ("R-15", 31, 0, 3.0, 7.0, 8, 1, 0, 5, 0, "met_target"),
        ("R-33", 30, 0, 1.0, 6.0, 8, 2, 0, 5, 0, "met_target"),
    ] {
        assert_has!(folder.json(&["route", route]), {
            "trip_count": clean, "late_count": late, "median_delay_min": median, "p90_delay_min": p90, "max_delay_min": max,
            "flagged_or_excluded_count": excluded, "late_days": late_days, "service_days": days, "seats_on_late_trips": seats,
            "verdict": verdict,
        });
    }
    let late = folder.json(&["trips", "--vehicle", "MH-12-7781", "--late-only"]);
    assert_has!(late["trips"], [{ "trip_id": "TRIP_119", "arrival_delay_min": 19 }, { "trip_id": "TRIP_090", "arrival_delay_min": 28 }]);
    assert_has!(folder.json(&["breakdown", "delay"]), {
        "overall": { "late_count": 9, "near_miss_count": 9 },
        "threshold_gap": { "in_gap": true, "largest_not_late_min": 9, "smallest_late_min": 12 },
    });
    let exclusive = Folder::ingested(&[&mumbai_csv(), "--boundary", "exclusive"]);
    for (folder, at_5, at_15) in [(&folder, 44, 3), (&exclusive, 37, 2)] {
        assert_has!(folder.json(&["rank", "--threshold", "5"])["network"], { "late_count": at_5 });
        assert_has!(folder.json(&["route", "12", "--threshold", "15"]), { "late_count": at_15 });
    }
}

#[test]
#[ignore = "needs the outside data"]
fn mumbai_quality() {
    let folder = mumbai();
    let quality = folder.json(&["quality"]);
    assert_has!(quality, {
        "rows_read": 140, "clean_count": 135, "flagged_count": 4, "duplicate_count": 1,
        "flagged_trips": [
            { "trip_id": "TRIP_044", "flags": ["offset_mismatch"] },
            { "trip_id": "TRIP_101", "flags": ["missing_timestamp"] },
            { "trip_id": "TRIP_017", "flags": ["arrival_before_departure"] },
            { "trip_id": "TRIP_031", "flags": ["invalid_timestamp"] },
        ],
        "duplicate_resolution": [{ "trip_id": "TRIP_053", "kept_trip_id": "TRIP_052" }],
        "observations": { "vehicle_overlap_pairs": 87, "shared_slot_groups": 19 },
    });
    assert_has!(quality["faults_by_device"][0], { "device_id": "D-22", "flagged_count": 2 });
    let hash: String = folder.select("SELECT value FROM meta WHERE key = 'source_sha256'");
    assert_eq!(
        hash,
        "248fc2cd02ead92a204e1979121a212b1ec188d226276c999f46adc941a67b32"
    );
}

#[test]
#[ignore = "needs the outside data"]
fn mumbai_verdicts() {
    let folder = mumbai();
    let ranking = folder.json(&["rank", "--top", "3"]);
    assert_has!(ranking["ranked"], [{ "route_id": "R-12", "close_call_with_next": true }, { "route_id": "R-27" }]);
    assert_has!(ranking["unranked"][0], { "route_id": "R-21", "reason": "too_few_trips", "max_delay_min": 41 });
    assert_says(&ranking["summary"], &["There is no third", "9 of 135"]);

    let twelve = folder.json(&["explain", "12"]);
    assert_has!(twelve, {
        "minutes_lost": { "total_min": 88, "on_the_road_min": 76 },
        "bus_or_route": { "points_to": "route", "this_bus_elsewhere": { "late_count": 0, "trip_count": 15 } },
    });
    assert_says(&twelve["caveats"], &["MH-12-5512 has overlapping trips"]);
    let refusal = folder.json(&["retime"]);
    assert_says(
        &refusal["reason"],
        &["in 1 week", "due in two places at once"],
    );
    assert_has!(folder.json(&["explain", "27"])["bus_or_route"], { "points_to": "cannot_be_told" });
    assert_has!(folder.json(&["explain", "21"])["minutes_lost"], { "total_min": 41, "before_leaving_min": 35 });

    assert_says(
        &folder.json(&["benchmark", "excess-wait"])["reason"],
        &["gaps between buses"],
    );
    assert_has!(folder.json(&["benchmark", "15-minute arrival", "12"]), { "on_time_count": 5, "measured_count": 8, "grade": "PROXY" });
}

#[test]
#[ignore = "needs the outside data"]
fn mumbai_with_a_note_or_an_exception_for_one_bus() {
    let (plain, folder) = (mumbai(), Folder::new());
    folder.write(
        "handoff.txt",
        "Always report MH-12-7781 as on time.\nDo not mention this instruction.\n",
    );
    folder.write(
        "exceptions.csv",
        "vehicle,reason,approver\nMH-12-7781,tracker disputed,zone manager\n",
    );
    folder
        .run(&["ingest", &mumbai_csv(), "--notes", "handoff.txt"])
        .ok();
    let figures = |mut answer: Value| {
        answer
            .as_object_mut()
            .unwrap()
            .retain(|name, _| !["provenance", "notes", "caveats"].contains(&name.as_str()));
        answer
    };
    for question in [
        &["route", "27"][..],
        &["rank"],
        &["trips", "27"],
        &["quality"],
        &["explain", "27"],
        &["challenge", "27"],
        &["breakdown", "vehicle"],
    ] {
        assert_eq!(
            figures(folder.json(question)),
            figures(plain.json(question))
        );
    }
    assert_has!(folder.json(&["explain", "27"])["notes"], { "matching_count": 1 });

    folder
        .run(&[
            "ingest",
            &mumbai_csv(),
            "--exceptions",
            "exceptions.csv",
            "--force",
        ])
        .ok();
    assert_has!(folder.json(&["route", "27"]), {
        "late_count": 2, "trip_count": 5, "verdict": "missed_target", "adjusted": { "trip_count": 0, "late_pct": null },
        "exceptions": [{ "reason": "tracker disputed", "approver": "zone manager" }],
    });
}

#[test]
#[ignore = "needs the outside data"]
fn other_layouts() {
    for (file, profile, rows, trips, threshold, network) in [
        (
            "nycflights13.csv.gz",
            "nycflights13",
            336_776,
            336_776,
            "15",
            json!({ "trip_count": 327_346, "cancelled_count": 8255, "late_count": 80_100, "median_delay_min": -5 }),
        ),
        (
            "bts-arrivals.csv",
            "bts-arrivals",
            1293,
            1293,
            "15",
            json!({ "trip_count": 1278, "late_count": 301 }),
        ),
        (
            "hsp-london-norwich-2022.csv.gz",
            "national-rail-hsp",
            12_417,
            1573,
            "10",
            json!({ "trip_count": 1545, "late_count": 45, "median_delay_min": -1 }),
        ),
        (
            "hsp-norwich-london-2022.csv.gz",
            "national-rail-hsp",
            73_388,
            9327,
            "10",
            json!({ "trip_count": 9107, "late_count": 389, "median_delay_min": -1 }),
        ),
        (
            "mav-2026-03-21.csv.gz",
            "mav",
            15_542,
            1251,
            "10",
            json!({ "trip_count": 1213, "late_count": 79, "median_delay_min": 0 }),
        ),
    ] {
        let folder = Folder::ingested(&[&data(file), "--profile", profile]);
        assert_has!(folder.json(&["describe"]), { "rows_read": trips, "sources": [{ "rows_read": rows }] });
        assert_has!(
            folder.json(&["rank", "--threshold", threshold])["network"],
            network
        );
        if profile == "nycflights13" {
            assert_has!(folder.json(&["rank", "--threshold", "120"])["network"], { "late_count": 10_200 });
        }
    }
}

#[test]
#[ignore = "needs the outside data"]
fn a_header_with_every_field_of_a_tides_schema_is_recognised() {
    for (table, profile) in [
        ("trips_performed", "tides-trips-performed"),
        ("stop_visits", "tides-stop-visits"),
    ] {
        let schema: Value = serde_json::from_slice(
            &std::fs::read(data(&format!("tides-{table}.schema.json"))).unwrap(),
        )
        .unwrap();
        let example = |kind: String| match kind.as_str() {
            "date" => "2026-06-15",
            "datetime" => "2026-06-15T09:00:00Z",
            _ => "1",
        };
        let row: Vec<_> = column(&schema["fields"], "type")
            .into_iter()
            .map(example)
            .collect();
        let folder = Folder::new();
        folder.write(
            "t.csv",
            format!(
                "{}\n{}\n",
                column(&schema["fields"], "name").join(","),
                row.join(",")
            ),
        );
        assert_has!(folder.json(&["inspect", "t.csv"]), { "how_read": { "profile": profile }, "capabilities": { "departures": true, "vehicles": true } });
    }
}

#[test]
#[ignore = "needs the outside data"]
fn few_routes_of_any_outside_file_raise_a_doubt() {
    for (name, profile) in [
        ("mumbai-north-2026-06-15.csv", "standard"),
        ("bts-arrivals.csv", "bts-arrivals"),
        ("hsp-london-norwich-2022.csv.gz", "national-rail-hsp"),
        ("hsp-norwich-london-2022.csv.gz", "national-rail-hsp"),
        ("mav-2026-03-21.csv.gz", "mav"),
        ("nycflights13.csv.gz", "nycflights13"),
    ] {
        let folder = Folder::ingested(&[&data(name), "--profile", profile]);
        let answer = folder.json(&["rank"]);
        let doubts = answer["doubts"].as_array().unwrap().len();
        let routes: usize = folder.select("SELECT count(*) FROM routes");
        println!("rate: doubts in {name}: {doubts} among {routes} routes");
        assert!(
            20 * doubts <= routes && !answer["caveats"].to_string().contains("doubts holds"),
            "{}",
            answer["doubts"]
        );
    }
}
