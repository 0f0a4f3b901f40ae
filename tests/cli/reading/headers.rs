//! Headers that are missing or unknown, and the starter profile.

use super::{by_starter_profile, case, case_text, delays, trip, trips};
use crate::support::{Folder, assert_has, assert_says, repo};

#[test]
fn a_cell_that_reads_like_a_columns_name_does_not_make_its_row_the_header() {
    let export = case("german-header.csv");
    Folder::new()
        .run(&["ingest", &export])
        .fails(1, &["Found on line 1", "\"FAHRT\"", "--starter-profile"]);
    let folder = by_starter_profile(&export);
    assert_eq!(delays(&folder), [Some(2.0); 4]);
    assert_has!(trip(&folder, "F5"), { "route_id": "7", "service_date": "2031-04-07", "source_line": 2 });
}

#[test]
fn a_file_with_no_header_is_read_by_numbered_columns() {
    let export = case("no-header.tsv");
    let folder = Folder::new();
    folder
        .run(&["ingest", &export])
        .fails(1, &["it has no header", "--starter-profile"]);
    let profile = "header = false\n[columns]\nservice_date = 1\ntrip_id = 2\nroute_id = 3\n\
                   scheduled_arrival = { column = 4, encoding = \"hhmm\" }\nactual_arrival = { column = 5, encoding = \"hhmm\" }\n";
    folder.write("p.toml", profile.replace("column = 5", "column = 6"));
    folder
        .run(&["ingest", &export, "--profile", "p.toml"])
        .fails(1, &["it has 5 columns"]);
    folder.write("p.toml", profile);
    folder.run(&["ingest", &export, "--profile", "p.toml"]).ok();
    for folder in [folder, by_starter_profile(&export)] {
        assert_eq!(delays(&folder), [Some(2.0); 5]);
        assert_has!(trip(&folder, "K5"), { "status": "clean", "route_id": "K", "source_line": 1 });
        folder.run(&["verify", "--source", &export]).ok();
    }
}

#[test]
fn the_starter_profile_finds_the_samples_times_by_their_values_alone() {
    let sample = std::fs::read_to_string(repo("data/trips.csv")).unwrap();
    let scratch = Folder::new();
    scratch.write("bare.csv", sample.split_once('\n').unwrap().1);
    let folder = by_starter_profile(scratch.path("bare.csv").to_str().unwrap());
    assert_has!(trip(&folder, "T-005"), { "scheduled_arrival": "2026-06-15T09:10:00+05:30", "arrival_delay_min": 14 });
    assert_has!(folder.json(&["quality"]), { "rows_read": 135, "flagged_count": 4 });
}

#[test]
fn the_starter_profile_sees_a_row_per_stop() {
    assert_eq!(
        delays(&by_starter_profile(&case("stops-sorted-by-clock.csv"))),
        [Some(25.0); 5]
    );
    assert_eq!(
        delays(&by_starter_profile(&case("two-rows-a-trip.csv"))),
        [Some(1.0); 12]
    );
}

#[test]
fn the_starter_profile_reads_delays_and_unix_times() {
    for (names, cells) in [
        ("Planned,Delay (min)", "2031-04-07 08:10,12"),
        ("Planned,delay_seconds", "2031-04-07 08:10,720"),
        ("aimed_time,observed_time", "1933315800,1933316520"),
        (
            "hora_programada,hora_real",
            "2031-04-07 08:10,2031-04-07 08:22",
        ),
    ] {
        let scratch = Folder::new();
        scratch.write(
            "t.csv",
            format!("Journey,Line,{names}\nJ1,4,{cells}\nJ2,4,{cells}\n"),
        );
        let folder = by_starter_profile(scratch.path("t.csv").to_str().unwrap());
        assert_has!(trips(&folder)[1], { "trip_id": "J2", "route_id": "4", "arrival_delay_min": 12 });
    }
}

#[test]
fn the_starter_profile_takes_no_length_of_time_for_a_time_of_day() {
    let scratch = Folder::new();
    scratch.write(
        "t.csv",
        "Date,Run,Scheduled Elapsed Time,Actual Elapsed Time,Planned,Real\n\
        2031-04-07,J1,125,137,1900-01-01T23:55:00Z,1900-01-02T00:07:00Z\n",
    );
    let folder = by_starter_profile(scratch.path("t.csv").to_str().unwrap());
    assert_has!(trip(&folder, "J1"), { "scheduled_departure": null, "actual_arrival": "2031-04-08T00:07:00" });
}

#[test]
fn describe_lists_the_columns_that_were_not_read() {
    let export = "trip_id,route_id,scheduled_arrival,actual_arrival,Wagen,Fahrgäste\n\
                  T1,K,2031-04-07T08:10Z,2031-04-07T08:22Z,B-1,31\n";
    let described = Folder::with_export(export, &[]).json(&["describe"]);
    assert_has!(described, { "unread_columns": ["Wagen", "Fahrgäste"] });
    assert_says(
        &described["cannot_answer"],
        &["no vehicles were read", "no booked seats were read"],
    );
    let mapped = Folder::with_export(export, &["--map", "vehicle_plate=Wagen"]);
    assert_has!(mapped.json(&["describe"]), { "unread_columns": ["Fahrgäste"] });
}

#[test]
fn an_exceptions_dates_are_spelt_as_in_exports() {
    let sample = repo("data/trips.csv");
    let dates = |folder: &Folder| {
        folder.select::<String>("SELECT first_date || ' ' || last_date FROM exceptions")
    };
    let folder = Folder::ingested(&[&sample, "--exceptions", &case("exceptions-day-first.csv")]);
    assert_eq!(dates(&folder), "2026-06-17 2026-06-17");

    let ingest = |written: &str, flags: &[&str]| {
        folder.write(
            "e.csv",
            case_text("exceptions-day-first.csv").replace("17/06/2026", written),
        );
        folder.run(
            &[
                &["ingest", &sample, "--exceptions", "e.csv", "--force"],
                flags,
            ]
            .concat(),
        )
    };
    for written in [
        "6/17/26 - 6/18/26",
        "17.06.2026..18.06.2026",
        "17-Jun-26 to 18-Jun-26",
        "20260617..20260618",
    ] {
        ingest(written, &[]).ok();
        assert_eq!(dates(&folder), "2026-06-17 2026-06-18", "{written}");
    }
    ingest("01/06/2026..01/07/2026", &[]).fails(1, &["line 2", "--date-order"]);
    ingest("01/06/2026..01/07/2026", &["--date-order", "dmy"]).ok();
    assert_eq!(dates(&folder), "2026-06-01 2026-07-01");
    folder.run(&["verify", "--source", &sample, "e.csv"]).ok();
}

#[test]
fn a_year_is_a_date_range() {
    let export = "trip_id,route_id,scheduled_arrival,actual_arrival\n".to_owned()
        + &["2025-12-31", "2026-01-01", "2026-12-31", "2027-01-01"]
            .map(|day| format!("T,K,{day}T08:00Z,{day}T08:01Z\n"))
            .concat();
    let folder = Folder::with_export(export, &[]);
    assert_has!(folder.json(&["trips", "--date-range", "2026"])["trips"], [{ "service_date": "2026-01-01" }, { "service_date": "2026-12-31" }]);
    assert_has!(folder.json(&["trips", "--date-range", "2025..2026"]), { "total": 3 });
}
