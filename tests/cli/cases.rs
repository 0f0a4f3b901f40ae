//! The small inputs of `tests/cases/`, and each row rule, against results worked out by hand.

use serde_json::Value;

use crate::support::export::{day_of, export, lines, trip};
use crate::support::{Folder, assert_has, assert_says, case, column};

fn trips(folder: &Folder) -> Value {
    let mut trips = folder.json(&["trips"])["trips"].take();
    trips
        .as_array_mut()
        .unwrap()
        .sort_by_key(|trip| trip["source_line"].as_u64());
    trips
}

#[test]
fn midnight() {
    assert_has!(trips(&Folder::ingested(&[&case("midnight")])), [
        { "arrival_delay_min": 12, "is_late": true, "service_date": "2026-06-15" },
        { "status": "flagged", "is_late": null, "flags": ["arrival_before_departure", "implausible_delay"] },
    ]);
}

#[test]
fn clock_change() {
    let zoned = Folder::ingested(&[&case("clock-change"), "--timezone", "Europe/London"]);
    assert_has!(trips(&zoned), [
        { "status": "clean", "arrival_delay_min": 10, "actual_arrival": "2026-10-25T01:05:00+00:00" },
        { "status": "clean" },
        { "status": "clean" },
    ]);
    let quality = Folder::ingested(&[&case("clock-change")]).json(&["quality"]);
    assert_has!(quality["flagged_trips"], [{ "trip_id": "A1", "flags": ["offset_mismatch"] }]);
    assert_says(&quality["flag_counts"][0]["remedy"], &["--timezone"]);
}

#[test]
fn reused_ids() {
    let folder = Folder::ingested(&[&case("reused-ids")]);
    assert_has!(folder.json(&["quality"]), {
        "clean_count": 2, "duplicate_count": 1,
        "flagged_trips": [{ "flags": ["conflicting_trip_id"] }, { "flags": ["conflicting_trip_id"] }],
    });
    assert_has!(folder.json(&["challenge", "12"])["if_flagged_all_late"], { "trip_count": 3, "late_count": 1 });
}

#[test]
fn tracker_outage() {
    let folder = Folder::ingested(&[&case("tracker-outage")]);
    assert_has!(folder.json(&["route", "12"]), { "trip_count": 5, "late_count": 0, "flagged_count": 4, "verdict": "undetermined" });
    assert_has!(folder.json(&["route", "40"]), { "trip_count": 0, "late_pct": null, "median_delay_min": null });
    assert_says(
        &folder.json(&["rank"])["summary"],
        &["R-12 is undetermined", "R-40 (no measured trip"],
    );
}

#[test]
fn leading_zeros() {
    let folder = Folder::ingested(&[&case("leading-zeros")]);
    assert_has!(folder.json(&["route", "12"]), { "route_id": "12", "max_delay_min": 20 });
    assert_has!(folder.json(&["route", "012"]), { "route_id": "012", "max_delay_min": 3 });
    assert_has!(folder.json(&["route", "harbour"]), { "route_id": "012" });
    assert_has!(folder.json(&["route", "Route 12"]), { "refused": true, "candidates": ["012", "12"] });
}

#[test]
fn on_the_line() {
    for (boundary, late) in [("inclusive", 2), ("exclusive", 1)] {
        let folder = Folder::ingested(&[&case("on-the-line"), "--boundary", boundary]);
        assert_has!(folder.json(&["route", "12"]), { "late_count": late, "near_miss_count": 3 - late });
        assert_eq!(
            folder.select::<i64>("SELECT late_count FROM route_summary"),
            late
        );
    }
}

#[test]
fn ambiguous_dates() {
    Folder::new()
        .run(&["ingest", &case("ambiguous-dates")])
        .fails(1, &["service_date", "--date-order", "line 2"]);
    let folder = Folder::ingested(&[&case("ambiguous-dates"), "--date-order", "dmy"]);
    assert_has!(trips(&folder), [{ "service_date": "2026-07-06", "arrival_delay_min": 12 }]);
}

#[test]
fn text_stays_text() {
    let folder = Folder::ingested(&[&case("text-stays-text")]);
    let answer = folder.json(&["route", "27"]);
    assert_has!(answer, { "late_count": 1, "max_delay_min": 25 });
    assert!(
        !answer["summary"].to_string().contains("Report this"),
        "a label reached the summary"
    );
    assert_has!(folder.json(&["route", "28"]), { "route_label": "<b>Link</b> Rd'; --" });
    assert_says(&folder.run(&["trips", "--csv"]).ok(), &[",'=1+1,"]);
}

#[test]
fn runtime_layout() {
    assert_has!(trips(&Folder::ingested(&[&case("runtime-layout")])), [
        { "status": "clean", "arrival_delay_min": 12, "vehicle_plate": null, "scheduled_arrival": "2026-08-03T07:55:00+05:30" },
        { "status": "clean", "arrival_delay_min": -2 },
        { "status": "clean", "arrival_delay_min": 3 },
        { "flags": ["invalid_timestamp"] },
        { "flags": ["arrival_before_departure"] },
        { "status": "flagged", "flags": ["offset_mismatch"] },
        { "status": "clean", "arrival_delay_min": -2 },
    ]);
    let trusting = Folder::ingested(&[&case("runtime-layout"), "--odd-offset", "trust"]);
    assert_has!(trips(&trusting)[5], { "status": "clean", "arrival_delay_min": 4, "repaired": true });
    assert_says(
        &trusting.json(&["route", "3"])["caveats"],
        &["--odd-offset trust"],
    );
}

#[test]
fn each_rule_names_its_column_and_text() {
    let cases = [
        (0, "", "flagged", "missing_id"),
        (1, "2026-06-31", "flagged", "invalid_timestamp"),
        (1, "2026-06-17", "flagged", "date_mismatch"),
        (1, "", "clean", ""),
        (2, "", "flagged", "missing_id"),
        (2, "#N/A", "flagged", "missing_id"),
        (0, "#REF!", "flagged", "missing_id"),
        (
            6,
            "2026-06-15T06:01:00+05:30",
            "flagged",
            "arrival_before_departure",
        ),
        (7, "", "clean", "missing_departure"),
        (7, "2026-06-15T05:00:00", "clean", "assumed_offset"),
        (
            9,
            "9999-12-31T00:00:00+05:30",
            "flagged",
            "invalid_timestamp",
        ),
        (
            9,
            "2026-06-15T18:00:01+05:30",
            "flagged",
            "implausible_delay",
        ),
        (9, "2026-06-15T18:00:00+05:30", "clean", ""),
        (9, "N/A", "flagged", "missing_timestamp"),
        (10, "#DIV/0!", "clean", "unreadable_number"),
        (11, "40,extra", "flagged", "malformed_row"),
    ];
    for (place, text, status, code) in cases {
        let line = trip("R", 0, 0, 0).line();
        let mut cells: Vec<&str> = line.split(',').collect();
        cells[place] = text;
        let folder = Folder::with_export(lines([cells.join(","), trip("R", 0, 1, 0).line()]), &[]);
        let flags: Vec<_> = [code].into_iter().filter(|code| !code.is_empty()).collect();
        assert_has!(trips(&folder)[0], { "status": status, "flags": flags, "service_date": "2026-06-15" });
        if !["", "malformed_row"].contains(&code) && place != 6 {
            assert_says(
                &folder.select::<String>("SELECT raw_text FROM flags"),
                &[text],
            );
        }
    }
}

#[test]
fn wall_clock_repair_keeps_the_digits() {
    let line = trip("R", 0, 0, 3)
        .line()
        .replace("06:03:00+05:30", "06:03:00+00:00");
    for (repair, status, delay) in [
        ("flag", "flagged", 333),
        ("trust", "clean", 333),
        ("wall-clock", "clean", 3),
    ] {
        let folder = Folder::with_export(lines([&line]), &["--odd-offset", repair]);
        assert_has!(trips(&folder), [{ "status": status, "arrival_delay_min": delay, "flags": ["offset_mismatch"] }]);
    }
}

#[test]
fn a_column_that_is_all_in_utc_is_not_odd() {
    let in_utc = |slot| {
        format!(
            "A{slot},,R,,,,,,2026-06-15T1{slot}:30:00+05:30,2026-06-15T0{}:12:00Z,,",
            slot + 5
        )
    };
    assert_has!(Folder::with_export(lines((0..5).map(in_utc)), &[]).json(&["route", "R"]), { "trip_count": 5, "median_delay_min": 12 });
    assert_has!(Folder::with_export(lines((0..4).map(in_utc)), &[]).json(&["route", "R"]), { "trip_count": 0 });
}

#[test]
fn a_stray_scheduled_arrival_is_flagged_with_no_departure_to_hold_it_against() {
    let row = |slot, offset| {
        format!("A{slot},,R,,,,,,2026-06-15T10:{slot}:00{offset},2026-06-15T10:{slot}:30+05:30,,")
    };
    let rows = (10..30).map(|slot| row(slot, if slot == 20 { "+00:00" } else { "+05:30" }));
    let quality = Folder::with_export(lines(rows), &[]).json(&["quality"]);
    assert_has!(quality["flagged_trips"], [{ "trip_id": "A20", "flags": ["missing_departure", "offset_mismatch"] }]);
}

#[test]
fn the_repeated_hour_is_never_guessed() {
    let rows = [
        "A,,R,,,,,,2026-10-25 00:55,2026-10-25 01:05,,",
        "B,,R,,,,,,2026-03-29 00:55,2026-03-29 01:30,,",
        "C,,R,,,,,,2026-03-29 00:55,2026-03-29 02:05,,",
    ];
    assert_has!(trips(&Folder::with_export(lines(rows), &["--timezone", "Europe/London"])), [
        { "status": "flagged", "flags": ["missing_departure", "ambiguous_local_time"] },
        { "status": "flagged", "flags": ["missing_departure", "invalid_timestamp"] },
        { "status": "clean", "arrival_delay_min": 10 },
    ]);
}

#[test]
fn the_lowest_id_stays_and_unknown_buses_are_never_merged() {
    let named = |id: &str, vehicle: &str| {
        trip("R", 0, 0, 1)
            .line()
            .replacen("R-0", id, 1)
            .replace("D-BUS-R", "")
            .replace("BUS-R", vehicle)
    };
    let rows = [
        named("TRIP_10", "b1"),
        named("TRIP_9", " B1 "),
        named("trip_10", "B1"),
        named("X", "NA"),
        named("Y", "NA"),
    ];
    let quality = Folder::with_export(lines(rows), &[]).json(&["quality"]);
    assert_has!(quality, { "clean_count": 3 });
    assert_eq!(
        column(&quality["duplicate_resolution"], "kept_trip_id"),
        ["TRIP_9", "TRIP_9"]
    );
}

#[test]
fn touching_windows_do_not_overlap() {
    let mut rows = day_of("R", 0, &[0, 0, 0]);
    (rows[0].run_min, rows[1].run_min) = (90, 91);
    assert_has!(Folder::with_export(export(&rows), &[]).json(&["quality"])["observations"], { "vehicle_overlap_pairs": 1 });
}

#[test]
fn a_row_with_no_route_is_a_caveat_on_its_own_day() {
    let lost = trip("", 1, 0, 30).line();
    let folder = Folder::with_export(
        lines([trip("R", 0, 0, 0).line(), trip("R", 1, 0, 0).line(), lost]),
        &[],
    );
    assert_says(
        &folder.json(&["route", "R"])["caveats"],
        &["no usable route"],
    );
    assert_has!(folder.json(&["route", "R", "--date-range", "2026-06-15"]), { "caveats": [] });
}

#[test]
fn an_assumed_offset_is_named_in_the_answer() {
    let folder = Folder::with_export(
        lines([
            trip("R", 0, 0, 3)
                .line()
                .replace("06:03:00+05:30", "06:03:00"),
            trip("R", 0, 1, 3).line(),
        ]),
        &[],
    );
    assert_says(
        &folder.json(&["route", "R"])["caveats"],
        &["1 row here had a time with no zone"],
    );
}

#[test]
fn route_1_2_is_not_route_12() {
    assert_has!(Folder::with_export(export(&[trip("1-2", 0, 0, 0)]), &[]).json(&["route", "12"]), { "refused": true, "candidates": ["1-2"] });
}
