//! Real files that no header recognises go in at the second attempt.

use super::by_starter_profile;
use crate::support::outside::data;
use crate::support::{Folder, assert_has};

#[test]
#[ignore = "needs the outside data"]
fn the_first_error_names_the_profile_that_fits() {
    for (file, profile) in [
        ("nycflights13.csv.gz", "nycflights13"),
        ("bts-arrivals.csv", "bts-arrivals"),
        ("hsp-london-norwich-2022.csv.gz", "national-rail-hsp"),
        ("hsp-norwich-london-2022.csv.gz", "national-rail-hsp"),
        ("mav-2026-03-21.csv.gz", "mav"),
        ("mbta-timepoints-2018-10-01.csv.gz", "mbta-timepoints"),
        ("mbta-crossings-2024-08-11.csv.gz", "mbta-crossings"),
    ] {
        let remedy = format!("Pass --profile {profile}.");
        Folder::new()
            .run(&["ingest", &data(file)])
            .fails(1, &[&remedy]);
    }
}

/// The figures were worked out from each trip's last row, without tripseal.
#[test]
#[ignore = "needs the outside data"]
fn the_two_mbta_layouts() {
    for (file, profile, rows, trips, measured, late) in [
        (
            "mbta-timepoints-2018-10-01.csv.gz",
            "mbta-timepoints",
            10_000,
            1458,
            1334,
            238,
        ),
        (
            "mbta-crossings-2024-08-11.csv.gz",
            "mbta-crossings",
            41_468,
            6023,
            5146,
            966,
        ),
    ] {
        let folder = Folder::ingested(&[&data(file), "--profile", profile]);
        assert_has!(folder.json(&["describe"]), { "rows_read": trips, "sources": [{ "rows_read": rows }] });
        assert_has!(folder.json(&["rank"])["network"], { "trip_count": measured, "late_count": late });
    }
}

#[test]
#[ignore = "needs the outside data"]
fn the_starter_profile_reads_a_real_export_that_no_built_in_one_fits() {
    let packed = std::fs::File::open(data("hsp-london-norwich-2022.csv.gz")).unwrap();
    let export = std::io::read_to_string(flate2::read::GzDecoder::new(packed)).unwrap();
    let scratch = Folder::new();
    scratch.write("t.csv", export.replacen("rid", "train", 1));
    let folder = by_starter_profile(scratch.path("t.csv").to_str().unwrap());
    assert_has!(folder.json(&["rank"])["network"], { "trip_count": 1545, "late_count": 45 });
}
