//! TIDES: short turns, skipped and added stops, added trips, and the link to the timetable.

use std::collections::BTreeMap;

use super::{case, case_text, trip, trips, upside_down};
use crate::support::{Folder, assert_has, assert_says, column};

fn in_both_orders(name: &str) -> [Folder; 2] {
    let export = case_text(name);
    [upside_down(&export), export].map(|export| Folder::with_export(export, &[]))
}

fn flagged(folder: &Folder) -> Vec<String> {
    column(
        &folder.json(&["trips", "--status", "flagged"])["trips"],
        "trip_id",
    )
}

#[test]
fn a_trip_that_ends_half_way_along_its_pattern_has_no_arrival() {
    let with_feed = Folder::ingested(&[
        &case("tides-short-turn.csv"),
        "--gtfs",
        &case("tides-short-turn-gtfs"),
    ]);
    for folder in in_both_orders("tides-short-turn.csv")
        .iter()
        .chain([&with_feed])
    {
        assert_eq!(flagged(folder), ["t0", "t1", "t2"]);
        assert_has!(trip(folder, "t0"), { "actual_arrival": null });
        assert_says(&trip(folder, "t0")["flags"], &["short_of_last_stop"]);
        let route = folder.json(&["route", "1"]);
        assert_has!(route, { "trip_count": 3 });
        assert_ne!(route["verdict"], "met_target");
    }
}

/// With a pattern of their own, only the timetable can show that t0 to t2 stopped short.
fn short_turns_as_a_pattern() -> String {
    case_text("tides-short-turn.csv")
        .replace("P1,V0", "P2,V0")
        .replace("P1,V1", "P2,V1")
        .replace("P1,V2", "P2,V2")
}

#[test]
fn a_trip_that_is_scheduled_to_be_short_stays_clean() {
    let folder = Folder::with_export(short_turns_as_a_pattern(), &[]);
    assert_has!(folder.json(&["route", "1"]), { "trip_count": 6, "verdict": "met_target" });

    for file in [
        "agency",
        "calendar",
        "routes",
        "stop_times",
        "stops",
        "trips",
    ] {
        let table = case_text(&format!("tides-short-turn-gtfs/{file}.txt"));
        let is_beyond =
            |line: &str| line.starts_with("t0,") && (line.contains(",C,") || line.contains(",E,"));
        let kept: Vec<&str> = table.lines().filter(|line| !is_beyond(line)).collect();
        folder.write(&format!("feed/{file}.txt"), kept.join("\n"));
    }
    folder
        .run(&["ingest", "trips.csv", "--gtfs", "feed", "--force"])
        .ok();
    assert_eq!(flagged(&folder), ["t1", "t2"]);
    assert_has!(trip(&folder, "t1"), { "flags": ["short_of_timetable"] });
    folder
        .run(&["verify", "--source", "trips.csv", "feed"])
        .ok();
}

#[test]
fn a_timetable_added_later_finds_the_same_short_trips() {
    let folder = Folder::with_export(short_turns_as_a_pattern(), &[]);
    let feed = case("tides-short-turn-gtfs");
    folder
        .run(&["ingest", "trips.db", "--gtfs", &feed, "--db", "later.db"])
        .ok();
    folder
        .run(&["ingest", "trips.csv", "--gtfs", &feed, "--force"])
        .ok();
    assert_eq!(flagged(&folder), ["t0", "t1", "t2"]);
    folder
        .run(&["verify", "--db", "later.db", "--expect", &folder.seal()])
        .ok();
}

#[test]
fn a_skipped_last_stop_is_no_arrival_whatever_time_it_carries() {
    for folder in in_both_orders("tides-skipped.csv") {
        assert_eq!(flagged(&folder), ["P0", "P1", "P2"]);
        assert_has!(trip(&folder, "P0"), { "actual_arrival": null });
    }
}

#[test]
fn each_relationship_of_a_stop_is_read_as_the_schema_defines_it() {
    for folder in in_both_orders("tides-stop-relationships.csv") {
        assert_has!(trip(&folder, "added"), { "status": "clean", "arrival_delay_min": 20 });
        assert_has!(trip(&folder, "addfirst"), { "status": "clean", "departure_delay_min": 5, "arrival_delay_min": 15 });
        assert_has!(trip(&folder, "skipped"), { "status": "flagged", "actual_arrival": null });
        assert_has!(trip(&folder, "skipall"), { "status": "cancelled" });
        assert_has!(trip(&folder, "partial"), { "scheduled_departure": null, "actual_departure": null, "arrival_delay_min": 1 });
        assert_has!(trip(&folder, "ok"), { "status": "clean", "flags": [] });
        assert_eq!(folder.select::<i64>("SELECT count(*) FROM stop_rows"), 15);
    }
}

#[test]
fn added_trips_are_counted_apart_and_tip_nothing() {
    let export = case_text("tides-added.csv");
    for word in ["Added", "Unscheduled", "Duplicated"] {
        let folder = Folder::with_export(export.replace("Added", word), &[]);
        assert_has!(folder.json(&["route", "1"]), { "verdict": "met_target", "trip_count": 6, "on_time_pct": 100 });
        assert_has!(folder.json(&["quality"]), { "not_in_service_count": 3, "flagged_count": 0 });
        assert_has!(trip(&folder, "P6"), { "flags": ["unscheduled_trip"] });
    }
}

#[test]
fn the_scheduled_id_links_a_trip_to_the_timetable() {
    let folder = Folder::ingested(&[
        &case("tides-scheduled-id.csv"),
        "--gtfs",
        &case("tides-scheduled-id-gtfs"),
    ]);
    assert_has!(folder.json(&["delivered"]), { "timetabled_count": 2, "observed_count": 2, "absent_count": 0, "retimed_count": 1 });
}

#[test]
fn a_scheduled_trip_that_two_buses_ran_counts_once() {
    for folder in in_both_orders("tides-bus-swap.csv") {
        assert_has!(folder.json(&["route", "R1"]), { "trip_count": 1, "late_count": 1, "max_delay_min": 25 });
        assert_has!(trip(&folder, "1a"), { "status": "not_in_service", "flags": ["handed_over"] });
        // A deadhead that did not run is no cancelled service.
        assert_has!(trip(&folder, "d"), { "status": "not_in_service" });
    }
}

#[test]
fn runs_of_one_timetabled_id_at_a_headway_each_count() {
    let export = case_text("tides-added.csv");
    let shared = (1..6).fold(export, |text, n| text.replace(&format!(",t{n},"), ",t0,"));
    let statuses = column(&trips(&Folder::with_export(shared, &[])), "status");
    assert_eq!(
        statuses.iter().filter(|status| *status == "clean").count(),
        6
    );
}

fn records(csv: &[u8]) -> Vec<BTreeMap<String, String>> {
    let mut reader = csv::Reader::from_reader(csv);
    let mut records: Vec<BTreeMap<String, String>> =
        reader.deserialize().map(Result::unwrap).collect();
    for record in &mut records {
        record.retain(|_, cell| !cell.is_empty());
        record
            .values_mut()
            .for_each(|cell| *cell = cell.replace("+00:00", "Z"));
    }
    records.sort_by_key(|record| record["trip_id_performed"].clone());
    records
}

#[test]
fn a_round_trip_loses_nothing() {
    let plain = case_text("tides-trips-performed.csv");
    let fuller = plain
        .replace("relationship\n", "relationship,route_type,ntd_mode,shape_id,pattern_id,direction_id,block_id,trip_start_stop_id\n")
        .replace("ed\n", "ed,Bus,Commuter Bus,007,P1,1,b-9,A\n");
    for export in [plain, fuller] {
        let folder = Folder::with_export(&export, &[]);
        folder.run(&["export", "--tides", "-o", "out.csv"]).ok();
        assert_eq!(records(&folder.read("out.csv")), records(export.as_bytes()));
    }
}

#[test]
fn only_a_type_of_the_specification_takes_a_trip_out_of_service() {
    let export = case_text("tides-trips-performed.csv").replacen("In service", "In servise", 1);
    let folder = Folder::with_export(export, &[]);
    assert_has!(trip(&folder, "p1"), { "is_late": true });
    assert_has!(trip(&folder, "p5"), { "status": "not_in_service" });
}

#[test]
fn departures_stand_in_where_a_table_has_no_arrivals() {
    let export = case_text("tides-departures.csv");
    let with_empty_columns = export
        .replace("time\n", "time,schedule_arrival_time,actual_arrival_time\n")
        .replace("Z\n", "Z,,\n");
    for export in [export, with_empty_columns] {
        assert_has!(trips(&Folder::with_export(export, &[])), [{
            "status": "clean", "departure_delay_min": 1, "arrival_delay_min": 15,
        }]);
    }
}

#[test]
fn a_trip_that_is_contested_or_has_no_id_comes_back_unmeasured() {
    let export = "trip_id,route_id,scheduled_arrival,actual_arrival\n\
                  A,7,2026-06-15T08:00Z,2026-06-15T08:01Z\nA,7,2026-06-15T08:00Z,2026-06-15T08:31Z\n\
                  ,7,2026-06-15T09:00Z,2026-06-15T09:31Z\n";
    let folder = Folder::with_export(export, &[]);
    folder.run(&["export", "--tides", "-o", "out.csv"]).ok();
    assert_eq!(
        flagged(&Folder::with_export(folder.read("out.csv"), &[])),
        ["A", "row-3"]
    );
}
