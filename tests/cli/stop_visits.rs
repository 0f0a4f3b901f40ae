//! Every stop row is sealed and accounted for.

use fastrand::Rng;

use crate::seal::seal_anew;
use crate::support::line::{calls, export, measured, sealed};
use crate::support::{Folder, assert_has, assert_says, column, repo, words};

/// Three trips of five stops, with a fault of each kind in the middle of one.
fn faulty() -> Vec<String> {
    let mut rows = calls(
        "R",
        0,
        480,
        "ABCDE",
        &[Some(0), Some(-61), None, Some(300), Some(301)],
    );
    rows.push(rows[1].clone());
    let mut second = calls("R", 0, 490, "ABCDE", &measured(&[0, 0, 50_000, 0, 0]));
    second[1] = second[1].replace("08:15:00Z,\n", "08:65:00Z,\n");
    second[3] = second[3].replace(",\n", ",Skipped\n");
    let mut third = calls("R", 0, 500, "ABCDE", &measured(&[0; 5]));
    third.push(calls("R", 0, 500, "ABCDE", &measured(&[9; 5]))[2].clone());
    [rows, second, third].concat()
}

#[test]
fn a_bad_visit_is_flagged_alone_in_any_order_of_rows() {
    let mut rows = faulty();
    for seed in 0..3 {
        let folder = sealed(&rows);
        assert_has!(folder.json(&["describe"]), { "clean_count": 3, "visit_counts": { "clean": 10, "flagged": 3, "duplicate": 2, "skipped": 1, "unmeasured": 1 } });
        assert_has!(folder.json(&["along"]), { "measured_count": 10, "on_time_count": 8, "early_count": 1, "late_count": 1, "unmeasured_count": 1 });
        assert_has!(folder.json(&words("trips --trip-id R-490"))["stop_visits"], [
            { "stop_id": "A" }, { "fault": "invalid_timestamp" }, { "fault": "implausible_delay" }, { "status": "skipped" }, { "delay_s": 0 },
        ]);
        assert_eq!(
            folder.select::<usize>("SELECT count(DISTINCT source_line) FROM stop_rows"),
            rows.len()
        );
        folder.run(&words("verify --source trips.csv")).ok();
        Rng::with_seed(seed).shuffle(&mut rows);
    }
}

#[test]
fn the_order_of_rival_rows_does_not_choose_between_them() {
    let seen = calls("R", 0, 480, "ABCD", &measured(&[0; 4]));
    let unseen = calls("R", 0, 480, "ABCD", &[None; 4]);
    let skipped = |place: usize| unseen[place].replace(",\n", ",Skipped\n");
    let with = |rival: String| [seen.clone(), vec![rival]].concat();
    let mut unreadable = with(unseen[1].replace(",,,\n", ",08:65,08:65,\n"));
    unreadable[1].clone_from(&unseen[1]);
    let standing = "SELECT group_concat(stop_id || ' ' || status, ', ')
                    FROM (SELECT * FROM stop_visits WHERE NOT is_repeat ORDER BY stop_id)";
    let in_the_middle = "A clean, B flagged, C clean, D clean";
    for (mut rows, expected) in [
        (with(skipped(1)), in_the_middle),
        (with(seen[1].replace(",B,", ",X,")), in_the_middle),
        (unreadable, in_the_middle),
        (with(skipped(3)), "A clean, B clean, C clean, D flagged"),
    ] {
        for _ in 0..2 {
            assert_eq!(
                sealed(&rows).select::<String>(standing),
                expected,
                "{rows:?}"
            );
            rows.reverse();
        }
    }
}

#[test]
fn the_window_is_sealed_and_changes_no_trip() {
    let folder = Folder::with_export(export(&faulty()), &words("--stop-window 2,0"));
    assert_has!(folder.json(&["along", "R"]), { "on_time_count": 8, "early_count": 0, "late_count": 2 });
    assert_has!(folder.json(&["route", "R"]), { "late_count": 0 });
    folder
        .run(&words("ingest trips.csv --stop-window 5"))
        .fails(2, &["as in 1,5"]);
}

#[test]
fn a_corrected_visit_wins_or_is_flagged_through_a_chain_and_shows_in_diff() {
    let folder = sealed(&calls("R", 0, 480, "ABCD", &measured(&[0, 400, 0, 0])));
    folder.write(
        "later.csv",
        export(&calls("R", 0, 480, "ABCD", &measured(&[0, 100, 0, 0]))),
    );
    folder
        .run(&words("ingest trips.db later.csv --db both.db"))
        .ok();
    assert_has!(folder.json(&words("along --db both.db")), { "measured_count": 3, "flagged_count": 1 });
    folder
        .run(&words(
            "ingest both.db --corrections later-wins --db later.db",
        ))
        .ok();
    assert_has!(folder.json(&words("along --db later.db")), { "measured_count": 4, "on_time_count": 4 });
    folder
        .run(&words("verify --db later.db --source trips.csv later.csv"))
        .ok();
    assert_has!(folder.json(&words("diff trips.db later.db"))["trips"], [{ "changed_fields": ["stop_visits"] }]);
}

#[test]
fn bare_clocks_run_on_past_midnight_and_give_directions() {
    let folder = Folder::new();
    folder.write("rail.csv", "rid,date_of_service,location,planned_arrival_time,planned_departure_time,actual_arrival_time,actual_departure_time
1,2026-06-15,A,,23:40,,23:41\n1,2026-06-15,B,23:59,00:01,23:58,00:03\n1,2026-06-15,C,00:20,,00:30,
2,2026-06-15,C,,08:00,,08:00\n2,2026-06-15,B,08:19,08:20,08:19,08:20\n2,2026-06-15,A,08:40,,08:40,
3,2026-06-15,B,,09:00,,09:00\n3,2026-06-15,C,09:20,,09:20,\n");
    folder
        .run(&words("ingest rail.csv --profile national-rail-hsp"))
        .ok();
    assert_has!(folder.json(&words("trips --trip-id 1"))["stop_visits"], [
        { "delay_s": 60 }, { "scheduled": "2026-06-16T00:01:00", "delay_s": 120 }, { "scheduled": "2026-06-16T00:20:00", "delay_s": 600 },
    ]);
    let line = folder.json(&words("along rail"));
    assert_eq!(
        column(&line["stops"], "direction"),
        ["A to C", "A to C", "A to C", "C to A", "C to A", "C to A"]
    );
    assert_eq!(
        column(&line["stops"], "measured_count"),
        ["1", "2", "2", "1", "1", "1"]
    );
    assert_has!(line["segments"][0], { "actual_median_s": 17 * 60, "dwell_median_s": 300 });
}

#[test]
fn a_timetable_supplies_ids_names_and_a_timepoint_that_has_no_row() {
    let folder = Folder::new();
    for (file, text) in [
        (
            "agency",
            "agency_name,agency_url,agency_timezone\nBuses,https://example.com,UTC",
        ),
        ("routes", "route_id,route_short_name,route_type\nR,R,3"),
        (
            "calendar_dates",
            "service_id,date,exception_type\nS,20260615,1",
        ),
        ("trips", "route_id,service_id,trip_id\nR,S,R-480"),
        (
            "stops",
            "stop_id,stop_name,stop_lat,stop_lon\nA,Quay,1,1\nB,Mill,1,1.01\nC,Park,1,1.02\nD,Hill,1,1.03",
        ),
        (
            "stop_times",
            "trip_id,arrival_time,departure_time,stop_id,stop_sequence,timepoint\nR-480,08:00:00,08:00:00,A,1,1\nR-480,08:05:00,08:05:00,B,2,0\nR-480,08:10:00,08:10:00,C,3,1\nR-480,08:15:00,08:15:00,D,4,1",
        ),
    ] {
        folder.write(&format!("feed/{file}.txt"), text);
    }
    let mut rows = calls("R", 0, 480, "    ", &measured(&[0; 4]));
    rows.remove(2);
    folder.write("trips.csv", export(&rows));
    folder.run(&words("ingest trips.csv --gtfs feed")).ok();
    assert_has!(folder.json(&words("trips --trip-id R-480"))["stop_visits"], [
        { "stop_name": "Quay" },
        { "stop_id": "B", "is_timepoint": false },
        { "stop_name": "Park", "status": "unmeasured", "scheduled": "2026-06-15T08:10:00+00:00", "source_line": null },
        { "stop_name": "Hill" },
    ]);
    assert_has!(folder.json(&words("along --timepoints-only")), { "measured_count": 2, "unmeasured_count": 1 });
    folder.run(&words("ingest trips.db --db again.db")).ok();
    assert!(folder.read("trips.db") == folder.read("again.db"));
}

#[test]
fn an_edit_that_is_sealed_anew_is_caught() {
    let sealed = sealed(&faulty()).read("trips.db");
    for (table, edit) in [
        (
            "stop_visits",
            "UPDATE stop_visits SET status = 'unmeasured' WHERE delay_s = 301",
        ),
        (
            "stop_visits",
            "UPDATE stop_visits SET status = 'flagged' WHERE delay_s = 301",
        ),
        ("stop_visits", "DELETE FROM stop_visits WHERE delay_s = 300"),
        ("meta", "DELETE FROM stop_visits WHERE delay_s = 301"),
        (
            "sources",
            "DELETE FROM stop_visits WHERE delay_s = 301; UPDATE meta SET value = value - 1 WHERE key = 'clean_visit_count'",
        ),
        ("stops", "DELETE FROM stops WHERE stop_id = 'C'"),
        (
            "trip_directions",
            "DELETE FROM trip_directions WHERE row_id = 2",
        ),
    ] {
        let folder = Folder::new();
        folder.write("trips.db", &sealed);
        folder.edit(edit);
        seal_anew(&folder);
        assert_says(
            &folder.run(&["verify"]).fails(4, &[]).err.replace('\n', " "),
            &[&format!("in {table},")],
        );
    }
}

#[test]
fn a_file_without_stops_says_what_it_would_take() {
    for db in [
        Folder::sample().read("trips.db"),
        std::fs::read(repo("tests/formats/format-1.db")).unwrap(),
    ] {
        let folder = Folder::new();
        folder.write("trips.db", db);
        folder
            .run(&words("headways 12"))
            .fails(3, &["a row per stop"]);
    }
}
