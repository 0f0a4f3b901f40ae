//! A file sealed by a release opens in every later one. The files in `tests/formats/` are never made again.

use crate::support::{Folder, assert_has, case, repo};

#[test]
fn format_1_verifies_and_gives_its_figures() {
    let folder = Folder::new();
    let sealed = std::fs::read(repo("tests/formats/format-1.db")).unwrap();
    folder.write("trips.db", &sealed);
    folder
        .run(&[
            "verify",
            "--expect",
            "8e727a705fef90dd3a88c1459378f333f0bd46d2bda2c8e3e88d001d705ff198",
        ])
        .ok();
    assert_has!(folder.json(&["route", "12"]), { "trip_count": 8, "late_count": 6, "median_delay_min": 13.5, "adjusted": { "trip_count": 6 } });
    assert_has!(folder.json(&["quality"]), { "rows_read": 135, "flagged_count": 4, "duplicate_count": 1 });
    assert_has!(folder.json(&["trips", "--trip-id", "t-001"]), { "total": 1 });
    assert_has!(folder.json(&["explain", "12"])["notes"], { "matching_count": 1 });
    assert_has!(folder.json(&["delivered"]), { "timetabled_count": 137, "absent_count": 3 });
    assert_has!(folder.json(&["stops", "depot"])["stops"][0], { "stop_name": "Central Depot" });

    folder
        .run(&["ingest", "trips.db", &case("midnight"), "--db", "next.db"])
        .ok();
    assert_has!(folder.json(&["route", "12", "--db", "next.db"]), { "trip_count": 9 });
    assert!(folder.read("trips.db") == sealed);
}
