use super::{case, case_text, counts, flagged};
use crate::support::{Folder, assert_has, assert_says};

/// A trip on time for each of `cells`.
fn export(heading: &str, cells: &[&str]) -> String {
    let row = |(n, cell)| format!("T{n},R,2026-06-15 09:00,2026-06-15 09:00,{cell}\n");
    let rows: String = cells.iter().enumerate().map(row).collect();
    format!("trip,route,sta,ata,{heading}\n{rows}")
}

#[test]
fn the_usual_words_cancel_a_trip_and_others_flag_it() {
    for name in ["status-words.csv", "status-words-timed.csv"] {
        let folder = Folder::ingested(&[&case(name)]);
        assert_eq!(counts(&folder), [7, 2, 5], "{name}");
        assert_has!(folder.json(&["route", "R-1"]), { "verdict": "missed_target" });
    }
    let folder = Folder::ingested(&[&case("status-words-timed.csv")]);
    assert_eq!(flagged(&folder, "unknown_status"), "T10 T12");
    let timed = "SELECT count(actual_arrival_unix) FROM trips WHERE status = 'cancelled'";
    assert_eq!(folder.select::<u32>(timed), 5);
}

#[test]
fn a_word_may_be_given_its_meaning_which_is_sealed_shown_and_kept_for_later_exports() {
    let file = case("status-words-timed.csv");
    let folder = Folder::ingested(&[
        &file,
        "--status",
        "BREAKDOWN=cancelled",
        "--status",
        "short*=ran",
    ]);
    assert_eq!(counts(&folder), [8, 0, 6]);
    assert_says(
        &folder.json(&["describe"]),
        &["BREAKDOWN", "means cancelled"],
    );
    folder.run(&["verify", "--source", &file]).ok();
    folder.write(
        "july.csv",
        case_text("status-words-timed.csv").replace("-06-", "-07-"),
    );
    folder
        .run(&["ingest", "trips.db", "july.csv", "--db", "both.db"])
        .ok();
    assert_has!(folder.json(&["quality", "--db", "both.db"]), { "clean_count": 16, "flagged_count": 0 });
    folder
        .run(&["ingest", &file, "--status", "CNL"])
        .fails(2, &["WORD=cancelled"]);
}

#[test]
fn columns_for_cancelled_and_forecast_are_read_under_any_profile() {
    for arguments in [
        vec![case("cancelled-column.csv")],
        vec![
            case("fahrten.csv"),
            "--profile".into(),
            case("fahrten.toml"),
        ],
    ] {
        let folder = Folder::ingested(&Vec::from_iter(arguments.iter().map(String::as_str)));
        assert_has!(folder.json(&["route", "12"]), { "trip_count": 5, "cancelled_count": 3, "verdict": "missed_target" });
    }
}

#[test]
fn a_trip_that_is_under_way_has_not_arrived() {
    let folder = Folder::ingested(&[&case("forecast-status.csv")]);
    assert_has!(folder.json(&["route", "7"]), {
        "trip_count": 5, "late_count": 2, "unmeasured_count": 5, "verdict": "undetermined",
    });
}

#[test]
fn only_the_commonest_unknown_word_is_taken_to_mean_that_a_trip_ran() {
    for (heading, cells, expected) in [
        (
            "status",
            &["Kesz", "KESZ", "Xy", "Cancelled"][..],
            [2, 1, 1],
        ),
        ("status", &["Kesz", "Xy"], [0, 2, 0]),
        ("status", &["", "", "Xy"], [2, 1, 0]),
        ("status", &["Breakdown", "Breakdown", "Done"], [1, 2, 0]),
        (
            "Trip Status",
            &["Late by 12 min", "on-time", "ANNULÉ", "Partially cancelled"],
            [2, 1, 1],
        ),
        ("Is cancelled?", &["0", "FALSE", "Y", "maybe"], [2, 1, 1]),
        ("time_source", &["GPS", "Schedule", "Estimated"], [1, 2, 0]),
        ("state", &["Goa", "Kerala", "Cancelled"], [2, 0, 1]),
    ] {
        assert_eq!(
            counts(&Folder::with_export(export(heading, cells), &[])),
            expected,
            "{cells:?}"
        );
    }
    let free_text = export("status", &["Paid", "Due", "Cancelled"]);
    assert_eq!(
        counts(&Folder::with_export(free_text, &["--status", "*=ran"])),
        [2, 0, 1]
    );
}

#[test]
fn a_cancelled_trip_with_no_date_does_not_vanish() {
    let export = "trip,date,route,sta,ata,status\nT1,2026-06-15,R,09:00,09:01,Done\nT2,2026-06-45,R,10:00,,Cancelled\n";
    assert_eq!(
        flagged(&Folder::with_export(export, &[]), "invalid_timestamp"),
        "T2"
    );
}
