//! A row per stop: which row is the trip's arrival.

use super::{case, case_text, delays, trip, trips, upside_down};
use crate::support::{Folder, assert_has, assert_says, column};

const HEADER: &str = "day,run,halt,due_in,got_in,due_out,got_out\n";

fn sealed(export: &str) -> Folder {
    Folder::with_export(export, &["--profile", &case("stops.toml")])
}

#[test]
fn rows_sorted_by_the_clock_across_midnight_are_put_in_scheduled_order() {
    let as_given = case_text("stops-sorted-by-clock.csv");
    let mut by_clock: Vec<&str> = as_given.lines().collect();
    by_clock[1..].sort_by_key(|line| line.split(',').skip(3).find(|cell| !cell.is_empty()));
    for export in [by_clock.join("\n"), upside_down(&as_given), as_given] {
        let folder = sealed(&export);
        assert_eq!(delays(&folder), [Some(25.0); 5], "{export}");
        assert_has!(trips(&folder)[0], {
            "status": "clean", "scheduled_departure": "2031-04-07T23:10:00", "actual_arrival": "2031-04-08T00:45:00",
        });
    }
}

#[test]
fn a_last_row_that_is_still_due_to_depart_is_no_arrival() {
    let folder = Folder::new();
    let export = case("stops-cut-short.csv");
    let said = folder
        .run(&["ingest", &export, "--profile", &case("stops.toml")])
        .ok();
    assert_says(&said, &["5 of 5 trips are may_stop_short", "add --gtfs"]);
    assert_has!(trips(&folder)[0], { "status": "flagged", "flags": ["may_stop_short"] });
    assert_says(&trips(&folder)[0]["reason"], &["still due to depart"]);
}

#[test]
fn a_trip_that_goes_further_on_other_days_is_flagged() {
    let folder = Folder::new();
    let profile = case_text("stops.toml").replace("[stops]", "stop_id = \"halt\"\n[stops]");
    folder.write("p.toml", profile);
    folder.write("t.csv", format!("{HEADER}\
        2031-04-07,N7,Alder,,,08:00,08:00\n2031-04-07,N7,Birch,08:20,08:21,08:20,08:21\n2031-04-07,N7,Cedar,08:40,08:55,,\n\
        2031-04-08,N7,Alder,,,08:00,08:00\n2031-04-08,N7,Birch,08:20,08:21,,\n"));
    folder.run(&["ingest", "t.csv", "--profile", "p.toml"]).ok();
    assert_has!(trips(&folder), [{ "flags": [] }, { "flags": ["may_stop_short"] }]);
}

#[test]
fn a_row_with_no_id_may_be_the_last_stop_only_of_the_trip_above_it() {
    let start = |id| format!("2031-04-07,{id},Alder,,,08:00,08:00\n");
    let end = |id| format!("2031-04-07,{id},Birch,08:20,08:21,,\n");
    let rows = [
        start("N1"),
        end(""),
        end("N1"),
        start("N2"),
        end("N2"),
        end(""),
    ];
    let folder = sealed(&format!("{HEADER}{}", rows.concat()));
    assert_has!(trip(&folder, "N1"), { "status": "clean" });
    assert_has!(trip(&folder, "N2"), { "status": "flagged" });
}

#[test]
fn a_long_trip_stands_in_order_and_is_flagged_out_of_it() {
    let rows = [
        "A,06:00,06:00,06:00,06:00",
        "B,13:00,13:00,13:00,13:00",
        "C,20:00,20:00,20:00,20:00",
        "D,02:00,02:30,02:00,02:30",
    ];
    let export = |order: [usize; 4]| {
        HEADER.to_owned()
            + &order
                .map(|stop| format!("2031-04-07,L,{}\n", rows[stop]))
                .concat()
    };
    assert_has!(trip(&sealed(&export([0, 1, 2, 3])), "L"), { "status": "clean", "arrival_delay_min": 30 });
    let shuffled = trip(&sealed(&export([2, 1, 0, 3])), "L");
    assert_has!(shuffled, { "status": "flagged" });
    assert_says(&shuffled["flags"], &["stop_order_unsure"]);
}

#[test]
fn two_directions_names_its_profile_and_scores_each_trips_own_end() {
    let export = case("two-directions.csv");
    let folder = Folder::new();
    folder
        .run(&["ingest", &export])
        .fails(1, &["--profile national-rail-hsp"]);
    folder
        .run(&["ingest", &export, "--profile", "national-rail-hsp"])
        .ok();
    let late = folder.json(&["trips", "--late-only"]);
    assert_eq!(
        column(&late["trips"], "trip_id"),
        ["d0", "d1", "d2", "d3", "d4"]
    );
    assert_has!(folder.json(&["quality"]), { "clean_count": 10 });
}

#[test]
fn swiss_ist_daten_takes_only_real_times_and_knows_cancelled_and_extra_journeys() {
    let header = "BETRIEBSTAG;FAHRT_BEZEICHNER;BETREIBER_ABK;LINIEN_TEXT;ZUSATZFAHRT_TF;FAELLT_AUS_TF;BPUIC;\
                  ANKUNFTSZEIT;AN_PROGNOSE;AN_PROGNOSE_STATUS;ABFAHRTSZEIT;AB_PROGNOSE;AB_PROGNOSE_STATUS\n";
    let journey = |id: &str, extra: bool, cancelled: [bool; 2], status: &str| {
        format!(
            "06.07.2026;{id};PAG;12;{extra};{};2;06.07.2026 08:30;06.07.2026 08:42:30;{status};;;UNBEKANNT\n\
             06.07.2026;{id};PAG;12;{extra};{};1;;;UNBEKANNT;06.07.2026 08:00;06.07.2026 08:01:00;REAL\n",
            cancelled[1], cancelled[0]
        )
    };
    let folder = Folder::new();
    let journeys = [
        journey("real", false, [false; 2], "REAL"),
        journey("guess", false, [false; 2], "PROGNOSE"),
        journey("off", false, [true; 2], "UNBEKANNT"),
        journey("cut", false, [false, true], "REAL"),
        journey("extra", true, [false; 2], "REAL"),
    ];
    folder.write("t.csv", header.to_owned() + &journeys.concat());
    folder
        .run(&["ingest", "t.csv"])
        .fails(1, &["--profile swiss-ist-daten"]);
    folder
        .run(&["ingest", "t.csv", "--profile", "swiss-ist-daten"])
        .ok();
    assert_has!(trip(&folder, "real"), {
        "route_id": "PAG 12", "actual_arrival": "2026-07-06T08:42:30+02:00", "arrival_delay_min": 12.5, "departure_delay_min": 1,
    });
    assert_has!(trip(&folder, "guess"), { "status": "flagged", "actual_arrival": null, "departure_delay_min": 1 });
    assert_has!(trip(&folder, "off"), { "status": "cancelled" });
    assert_has!(trip(&folder, "cut"), { "status": "flagged", "actual_arrival": null });
    assert_has!(trip(&folder, "extra"), { "status": "not_in_service" });
}
