//! Real files that no header recognises go in at the second attempt.

use std::collections::BTreeSet;

use crate::support::outside::data;
use crate::support::{Folder, assert_has};

const BUILT_IN: [(&str, &str); 7] = [
    ("nycflights13.csv.gz", "nycflights13"),
    ("bts-arrivals.csv", "bts-arrivals"),
    ("hsp-london-norwich-2022.csv.gz", "national-rail-hsp"),
    ("hsp-norwich-london-2022.csv.gz", "national-rail-hsp"),
    ("mav-2026-03-21.csv.gz", "mav"),
    ("mbta-timepoints-2018-10-01.csv.gz", "mbta-timepoints"),
    ("mbta-crossings-2024-08-11.csv.gz", "mbta-crossings"),
];

#[test]
#[ignore = "needs the outside data"]
fn the_first_error_names_the_profile_that_fits() {
    for (file, profile) in BUILT_IN {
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
            // Trip 8316081 is at its last stop 7 minutes before it left an earlier one.
            5146 - 1,
            966,
        ),
    ] {
        let folder = Folder::ingested(&[&data(file), "--profile", profile]);
        assert_has!(folder.json(&["describe"]), { "rows_read": trips, "sources": [{ "rows_read": rows }] });
        assert_has!(folder.json(&["rank"])["network"], { "trip_count": measured, "late_count": late });
    }
}

/// With a profile named, the draft is made from the rows and not copied from the built-in one.
#[test]
#[ignore = "needs the outside data"]
fn a_draft_reads_each_real_export_as_its_built_in_profile_does() {
    let mut incomplete = Vec::new();
    for (file, profile) in BUILT_IN {
        let export = data(file);
        let folder = Folder::new();
        let draft = folder
            .run(&[
                "inspect",
                &export,
                "--starter-profile",
                "--profile",
                profile,
            ])
            .ok();
        folder.write("draft.toml", &draft);
        let [built_in, drafted] = [profile, "draft.toml"].map(|profile| {
            let ingest = ["ingest", &export, "--profile", profile, "--force"];
            folder.run(&[&ingest[..], &["--max-delay", "24"]].concat()).ok();
            let measured: String = folder.select(
                "SELECT group_concat(source_line || ':' || arrival_delay_s) FROM trips WHERE status = 'clean'",
            );
            BTreeSet::from_iter(measured.split(',').map(String::from))
        });
        println!("{file}: {} of {} trips", drafted.len(), built_in.len());
        assert_eq!(drafted.difference(&built_in).next(), None, "{draft}");
        assert!(10 * drafted.len() > 9 * built_in.len(), "{draft}");
        incomplete.extend((drafted != built_in).then_some(profile));
    }
    // Rows cannot promise `whole_trips`, so trips that end before others are flagged.
    assert_eq!(incomplete, ["mav", "mbta-crossings"]);
}
