//! The bundled time zone database.

use super::{case, delays};
use crate::support::{Folder, assert_has, assert_says};

fn one_trip(scheduled: &str, actual: &str) -> String {
    format!("trip_id,route_id,scheduled_arrival,actual_arrival\nT1,R,{scheduled},{actual}\n")
}

#[test]
fn vancouver_keeps_summer_time_from_november_2026() {
    let folder = Folder::ingested(&[&case("vancouver.csv"), "--timezone", "America/Vancouver"]);
    assert_eq!(delays(&folder), [Some(15.0); 5]);
    assert_has!(folder.json(&["route", "R1"]), { "late_count": 5, "verdict": "missed_target" });
    let version: String = folder.select("SELECT value FROM meta WHERE key = 'tzdb_version'");
    assert!(version.as_str() >= "2026", "{version}");
    assert_has!(folder.json(&["describe"])["settings"], { "tzdb_version": version });
}

#[test]
fn a_winter_before_the_change_keeps_its_own_offset() {
    let export = one_trip("2025-12-15 08:30", "2025-12-15T16:45:00Z");
    let folder = Folder::with_export(export, &["--timezone", "America/Vancouver"]);
    assert_eq!(delays(&folder), [Some(15.0)]);
}

#[test]
fn the_machines_own_zones_change_no_byte() {
    let arguments = [
        "ingest",
        &case("vancouver.csv"),
        "--timezone",
        "America/Vancouver",
    ];
    let plain = Folder::ingested(&arguments[1..]);
    let other = Folder::new();
    other.write("zones/America/Vancouver", "not a zone");
    let mut command = other.command(&arguments);
    command
        .env("TZ", "Asia/Tokyo")
        .env("TZDIR", other.path("zones"));
    assert!(command.output().unwrap().status.success());
    assert!(plain.read("trips.db") == other.read("trips.db"));
}

#[test]
fn only_times_with_no_offset_far_past_the_database_are_warned_of() {
    const WARNING: &str = "over a year past time zone database";
    for (scheduled, actual, is_warned) in [
        ("2080-01-08 08:30", "2080-01-08 08:45", true),
        ("2080-01-08T08:30+01:00", "2080-01-08T08:45+01:00", false),
        ("2026-01-08 08:30", "2026-01-08 08:45", false),
    ] {
        let folder = Folder::new();
        folder.write("t.csv", one_trip(scheduled, actual));
        let said = folder
            .run(&["ingest", "t.csv", "--timezone", "Europe/Berlin"])
            .ok();
        assert_eq!(said.contains(WARNING), is_warned, "{said}");
        if is_warned {
            assert_says(
                &folder.json(&["describe"])["caveats"],
                &[WARNING, "2080-01-08"],
            );
        }
    }
}
