//! The small feeds of `tests/cases/timetable`, each for a fault that other tools are known for.

use serde_json::Value;

use crate::support::{Folder, assert_has, assert_says, column, repo};

fn case(name: &str) -> Folder {
    Folder::ingested(&["--gtfs", &repo(&format!("tests/cases/timetable/{name}"))])
}

fn faults(folder: &Folder) -> Value {
    folder.json(&["feed"])["faults"].take()
}

#[test]
fn the_first_to_arrive_is_not_the_fastest() {
    let folder = case("fastest");
    let journey =
        |rest: &[&str]| folder.json(&[&["journey", "A", "C", "2026-06-15"], rest].concat());
    assert_has!(journey(&["07:50"]), { "arrival": "2026-06-15T11:00:00+02:00" });
    assert_has!(journey(&["07:50", "--criterion", "fastest"]), { "duration_min": 105, "departure": "2026-06-15T09:30:00+02:00" });
    assert_has!(journey(&["11:10", "--arrive-by"]), { "departure": "2026-06-15T08:00:00+02:00" });
    assert_has!(journey(&["11:20", "--arrive-by"]), { "departure": "2026-06-15T09:30:00+02:00" });
}

#[test]
fn a_ride_may_take_over_a_day() {
    let folder = case("long-ride");
    assert_has!(folder.json(&["journey", "A", "C", "2031-04-07", "08:00"]), { "arrival": "2031-04-08T16:00:00+00:00" });
    assert_has!(folder.json(&["journey", "A", "C", "2031-04-08", "17:00", "--arrive-by"]), { "departure": "2031-04-07T09:00:00+00:00" });
}

#[test]
fn stops_with_no_position_are_not_neighbours() {
    let folder = case("null-island");
    assert_has!(folder.json(&["journey", "A", "Y", "2026-06-15", "07:00"]), { "found": false });
    assert_has!(folder.json(&["stops", "--lat", "0", "--lon", "0"]), { "total": 0 });
    assert_has!(faults(&folder), [{ "code": "no_position", "severity": "warn", "source_line": 3 }, { "code": "no_position", "source_line": 4 }]);
}

#[test]
fn names_are_found_in_their_other_spellings() {
    let folder = case("names");
    for (name, stop_id) in [
        ("Nordstadt Hbf", "B"),
        ("Köln Hauptbahnhof", "A"),
        ("Koeln Hbf", "A"),
        ("Gross-Linden Muehlenstr.", "C"),
        ("Bonn Linden Straße", "E"),
        ("Lodz Glowna", "F"),
        ("Noerreport", "G"),
    ] {
        assert_eq!(
            column(&folder.json(&["stops", name])["stops"], "stop_id"),
            [stop_id],
            "{name}"
        );
        assert_has!(folder.json(&["departures", name, "2026-06-15"]), { "stop_id": stop_id });
    }
}

#[test]
fn platforms_of_one_name_are_one_place() {
    let folder = case("same-name-platforms");
    let journey = |from, to| folder.json(&["journey", from, to, "2026-06-15", "07:00"]);
    assert_has!(journey("Marktplatz", "Cedernweg"), { "departure": "2026-06-15T08:00:00+02:00", "arrival": "2026-06-15T08:20:00+02:00" });
    assert_has!(journey("Cedernweg", "Marktplatz")["legs"], [{ "to": { "stop_id": "M2" } }]);
}

#[test]
fn extended_route_types_have_modes() {
    let routes = case("ext-types").json(&["routes"])["routes"].take();
    assert_eq!(column(&routes, "route_id"), ["640", "641", "S5"]);
    assert_eq!(column(&routes, "mode"), ["bus", "bus", "suburban rail"]);
}

#[test]
fn times_are_also_given_by_the_stops_own_clock() {
    let folder = case("stop-timezone");
    let board = folder.json(&["departures", "A", "2026-06-15"]);
    assert_has!(board["departures"], [{ "departure": "2026-06-15T11:00:00-04:00", "departure_at_stop": "2026-06-15T08:00:00-07:00" }]);
    assert_says(&board["summary"], &["11:00 (08:00 at the stop)"]);
    assert_has!(folder.json(&["journey", "A", "C", "2026-06-15"])["legs"], [{ "arrival_at_stop": "2026-06-15T13:00:00-06:00" }]);
}

#[test]
fn fares_v2_take_precedence() {
    assert_has!(case("fares-v2").json(&["fare", "A", "B"]), { "fares_version": 2, "fares": [{ "price": "2.75", "currency": "USD" }] });
}

#[test]
fn a_date_that_feed_info_covers_has_no_service() {
    let folder = case("no-service-declared");
    let board = folder.json(&["departures", "A", "2027-01-05"]);
    assert_has!(board, { "total": 0 });
    assert_says(&board["caveats"], &["states that there is no service"]);
    assert_has!(folder.json(&["departures", "A", "2027-02-01"]), { "refused": true });
}

#[test]
fn small_breaches_of_the_reference_are_warnings() {
    assert_has!(faults(&case("inner-quotes")), [{ "code": "stray_quote", "severity": "warn", "source_line": 3 }, { "code": "stray_quote", "source_line": 5 }]);
    assert_has!(faults(&case("untimed-timepoint")), [{ "code": "untimed_timepoint", "severity": "warn", "source_line": 3 }]);
    let folder = case("fare-without-transfers");
    assert_has!(faults(&folder), [{ "code": "missing_column", "severity": "warn" }]);
    assert_says(
        &folder.json(&["fare", "A", "B"])["caveats"],
        &["lacks its transfers column"],
    );
}
