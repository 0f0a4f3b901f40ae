//! Week after week: several exports, corrections, comparisons, exceptions and notes.

use serde_json::json;

use crate::support::export::{Trip, day_of, export, trip};
use crate::support::mcp::Client;
use crate::support::{Folder, assert_has, assert_says, column};

const WEEKS: [&str; 6] = [
    "week1.csv",
    "week2.csv",
    "week3.csv",
    "week4.csv",
    "week5.csv",
    "week6.csv",
];

/// From week 4, BETTER's buses really are faster, and PADDED is only allowed 12 more minutes. NOISY never changes.
fn day(day: i64) -> Vec<Trip> {
    let mut random = fastrand::Rng::with_seed(day as u64);
    let (is_after, mood) = (day >= 21, [5, 60, 10, 45, 20][random.usize(..5)]);
    let mut trips = Vec::new();
    for slot in 0..10 {
        let mut delay = |late_pct: u32| {
            if random.u32(..100) < late_pct {
                random.i64(11..20)
            } else {
                random.i64(0..8)
            }
        };
        let padding = if is_after { 12 } else { 0 };
        trips.push(trip(
            "BETTER",
            day,
            slot,
            delay(if is_after { 4 } else { 50 }),
        ));
        trips.push(Trip {
            run_min: 60 + padding,
            ..trip("PADDED", day, slot, delay(50) - padding)
        });
        trips.push(trip("NOISY", day, slot, delay(mood)));
    }
    trips
}

/// Each export repeats the Friday before, and week 3's puts one late trip of that Friday on time.
fn six_weeks() -> Folder {
    let folder = Folder::new();
    for (week, name) in (0..).zip(WEEKS) {
        let mut trips: Vec<Trip> = [-3, 0, 1, 2, 3, 4]
            .iter()
            .map(|at| 7 * week + at)
            .filter(|&at| at >= 0)
            .flat_map(day)
            .collect();
        if week == 2 {
            trips
                .iter_mut()
                .find(|trip| trip.delay_s > Some(600))
                .unwrap()
                .delay_s = Some(60);
        }
        folder.write(&format!("in/{name}"), export(&trips));
    }
    folder
}

#[test]
fn each_route_is_called_what_it_is() {
    let folder = six_weeks();
    folder
        .run(&["ingest", "in", "--corrections", "later-wins"])
        .ok();
    let mut client = Client::start(&folder, &[]);
    let quality = client.ask("get_data_quality_report", json!({}));
    assert_has!(quality, { "rows_read": 1050, "clean_count": 900, "duplicate_count": 149, "superseded_count": 1 });
    assert_has!(quality["corrections"], [{ "source": "week2.csv", "kept_source": "week3.csv", "kept_arrival_delay_min": 1 }]);
    assert_says(
        &client.ask("rank_routes", json!({}))["caveats"],
        &[
            "1 row here was replaced by a later export",
            "1 had been late",
        ],
    );

    let mut compare = |route: &str| {
        client.ask("compare_periods", json!({ "route_id": route, "date_range": "2026-W28..2026-W30", "baseline": "2026-W25..2026-W27" }))
    };
    assert_has!(compare("BETTER"), { "finding": "better", "explained_by_timetable": false, "schedule_changes": [], "coverage_differences": [] });
    assert_has!(compare("NOISY"), { "finding": "cannot_be_told_from_chance" });
    let padded = compare("PADDED");
    assert_has!(padded, { "explained_by_timetable": true, "schedule_changes": [{ "change_min": 12 }] });
    assert_says(&padded["summary"], &["only on paper", "padded"]);

    let mut pattern = |dates: &str| {
        client.ask(
            "get_route_performance",
            json!({ "route_id": "BETTER", "date_range": dates }),
        )["pattern"]
            .take()
    };
    assert_has!(pattern("2026-W26"), { "finding": "cannot_tell_yet", "weeks_judged": 2 });
    assert_has!(pattern("2026-W27"), { "finding": "recurring" });
    assert_has!(pattern("this week"), { "finding": "recovered", "missed_weeks": ["2026-W25", "2026-W26", "2026-W27"] });

    folder.run(&["verify", "--source", "in"]).ok();
    folder
        .run(&["verify", "--source", "in/week1.csv"])
        .fails(1, &["week2.csv", "week6.csv"]);
}

#[test]
fn building_on_a_sealed_file_equals_sealing_everything_at_once() {
    let folder = six_weeks();
    // A skipped line, a malformed row and a conflict must all come through the earlier file too.
    let extra = format!(
        "{}\nX9,2026-06-15,NOISY\n{}\nTotal,31\n",
        String::from_utf8(folder.read("in/week1.csv")).unwrap(),
        trip("NOISY", 0, 0, 55).line()
    );
    folder.write("in/week1.csv", extra);
    folder.write("notes.txt", "NOISY had roadworks\n");
    folder.write(
        "exceptions.csv",
        "route,dates,reason,approver\nNOISY,2026-06-16,roadworks,depot manager\n",
    );
    let paths = WEEKS.map(|name| format!("in/{name}"));
    let paths = paths.each_ref().map(String::as_str);
    folder
        .run(
            &[
                &["ingest", "--db", "first.db", "--threshold", "8"],
                &paths[..2],
            ]
            .concat(),
        )
        .ok();
    let first = folder.read("first.db");
    let rest = ["--exceptions", "exceptions.csv", "--notes", "notes.txt"];
    folder
        .run(&[&["ingest", "first.db"], &paths[2..], &rest].concat())
        .ok();
    folder
        .run(
            &[
                &["ingest", "--db", "whole.db", "--threshold", "8"],
                &paths[..],
                &rest,
            ]
            .concat(),
        )
        .ok();
    assert!(folder.read("trips.db") == folder.read("whole.db"));
    assert_has!(folder.json(&["quality"]), { "flagged_count": 5, "superseded_count": 0 });
    assert_says(
        &folder.run(&["verify", "--source", "in", "notes.txt"]).ok(),
        &["on trust: exceptions.csv"],
    );

    // An exception cannot be shed by building on the file that holds it.
    folder
        .run(&["ingest", "trips.db", "in/week6.csv", "--db", "next.db"])
        .ok();
    assert_has!(folder.json(&["route", "NOISY", "--db", "next.db"])["exceptions"], [{ "reason": "roadworks" }]);
    folder
        .run(&[
            "ingest",
            "first.db",
            "in/week3.csv",
            "--db",
            "first.db",
            "--force",
        ])
        .fails(1, &["never overwritten"]);
    folder
        .run(&["ingest", "first.db", "--db", "x.db", "--max-delay", "2"])
        .fails(1, &["ingest its exports again"]);
    assert!(folder.read("first.db") == first);
}

#[test]
fn diff_puts_what_flatters_first() {
    let folder = Folder::with_export(export(&day_of("R", 0, &[1, 1, 20, 30, 40, 2, 50])), &[]);
    let mut later = [
        day_of("R", 0, &[1, 25, 20, 3, 40, 4]),
        day_of("R", 1, &[0; 9]),
    ]
    .concat();
    later[4].delay_s = None;
    folder.write("later.csv", export(&later));
    folder
        .run(&["ingest", "later.csv", "--db", "later.db", "--target", "75"])
        .ok();
    let diff = folder.json(&["diff", "trips.db", "later.db"]);
    assert_eq!(
        column(&diff["trips"], "change")[..6],
        [
            "late_to_on_time",
            "late_to_excluded",
            "late_gone",
            "became_late",
            "changed",
            "added"
        ]
    );
    assert_has!(diff["trips"][0], { "trip_id": "R-3", "old_delay_min": 30, "new_delay_min": 3 });
    assert_has!(diff, {
        "added_count": 9, "gone_count": 1, "changed_count": 4,
        "settings_changed": [{ "name": "target_basis_points", "old": "8000", "new": "7500" }],
        "verdicts_changed": [{ "name": "R", "old": "missed_target", "new": "met_target" }],
    });
    assert_has!(folder.json(&["diff", "trips.db", "trips.db"]), { "trips": [], "verdicts_changed": [] });
}

#[test]
fn six_of_eight_to_two_of_eight_cannot_be_told_from_chance() {
    let week = |first: i64, late: i64| {
        (0..8).map(move |n| trip("R", first + n / 2, n % 2, if n < late { 20 } else { 0 }))
    };
    let folder = Folder::with_export(
        export(
            &week(0, 6)
                .chain(week(7, 2))
                .chain([trip("R", 14, 0, 0)])
                .collect::<Vec<_>>(),
        ),
        &[],
    );
    assert_has!(folder.json(&["compare", "R", "--date-range", "2026-W26"]), {
        "finding": "cannot_be_told_from_chance", "difference_points": -50, "baseline": { "late_count": 6 }, "current": { "late_count": 2 },
    });
    assert_says(
        &folder.json(&["compare", "--date-range", "this week"])["caveats"],
        &["Coverage differs", "1 service day against 4"],
    );
    assert_has!(folder.json(&["compare", "--date-range", "2026-06", "--baseline", "2026-W25"]), { "refused": true });
}

#[test]
fn a_dead_tracker_is_not_an_improvement() {
    let mut trips: Vec<Trip> = (0..14)
        .flat_map(|day| day_of("R", day, &[20, 20, 20, 20, 0, 0]))
        .collect();
    trips
        .iter_mut()
        .filter(|trip| trip.day >= 7 && trip.delay_s > Some(0))
        .for_each(|trip| trip.delay_s = None);
    let folder = Folder::with_export(export(&trips), &[]);
    assert_has!(folder.json(&["compare", "--date-range", "this week"]), {
        "finding": "cannot_be_told_from_chance", "rests_on_excluded_trips": true,
    });
    assert_says(
        &folder.json(&["trips", "--late-only", "--date-range", "this week"])["caveats"],
        &["28 flagged rows"],
    );
    assert_says(
        &folder.json(&["explain", "R", "--date-range", "this week"])["summary"],
        &["undetermined"],
    );
}

#[test]
fn a_pattern_names_the_corrections_in_the_weeks_that_it_looks_back_on() {
    let folder = six_weeks();
    folder
        .run(&["ingest", "in", "--corrections", "later-wins"])
        .ok();
    let caveats = ["BETTER", "PADDED", "NOISY"].map(|route| {
        folder.json(&["route", route, "--date-range", "this week"])["caveats"].to_string()
    });
    assert_says(
        &caveats.concat(),
        &["rests on other dates, with 1 row replaced by a later export"],
    );
}

#[test]
fn diff_shows_a_trip_moved_to_another_route() {
    let folder = Folder::with_export(export(&[trip("R", 0, 0, 20)]), &[]);
    folder.write(
        "moved.csv",
        export(&[Trip {
            route: "S".into(),
            ..trip("R", 0, 0, 20)
        }]),
    );
    folder
        .run(&["ingest", "moved.csv", "--db", "moved.db"])
        .ok();
    assert_has!(folder.json(&["diff", "trips.db", "moved.db"])["trips"], [{ "route_id": "S", "old_route_id": "R", "changed_fields": ["route_id"] }]);
}

#[test]
fn a_week_with_no_cancellation_does_not_hide_the_others() {
    let folder = Folder::new();
    for (name, day, status) in [("a.csv", 15, "Cancelled"), ("b.csv", 22, "Ran")] {
        folder.write(
            name,
            format!("trip,route,sta,ata,status\nA1,12,2026-06-{day} 09:00,2026-06-{day} 09:01,{status}\n"),
        );
    }
    folder.run(&["ingest", "a.csv", "b.csv"]).ok();
    assert_has!(folder.json(&["route", "12"]), { "cancelled_count": 1, "on_time_of_scheduled_pct": 50 });
}

fn ingest_weeks(weeks: [String; 2], flags: &[&str]) -> (Folder, crate::support::Run) {
    let folder = Folder::new();
    WEEKS
        .iter()
        .zip(weeks)
        .for_each(|(name, week)| folder.write(name, week));
    let run = folder.run(&[&["ingest"], &WEEKS[..2], flags].concat());
    (folder, run)
}

#[test]
fn correcting_a_trip_does_not_make_a_second_of_its_duplicate() {
    let (first, corrected) = (trip("R", 0, 0, 15), trip("R", 0, 0, 16));
    let twin = Trip {
        id: "R-9".into(),
        ..first.clone()
    };
    for (later, trips) in [
        (vec![corrected.clone()], 1),
        (
            vec![Trip {
                id: twin.id.clone(),
                ..corrected.clone()
            }],
            1,
        ),
        (
            vec![Trip {
                vehicle: "ANOTHER".into(),
                ..corrected.clone()
            }],
            2,
        ),
        (vec![corrected, twin.clone()], 2),
    ] {
        let weeks = [export(&[first.clone(), twin.clone()]), export(&later)];
        let (folder, run) = ingest_weeks(weeks, &["--corrections", "later-wins"]);
        run.ok();
        assert_has!(folder.json(&["route", "R"]), { "trip_count": trips, "max_delay_min": 16 });
    }
}

#[test]
fn an_export_in_utc_beside_one_in_local_time_needs_the_zone() {
    let week = |time: &str| format!("trip,route,sta,ata\nT,R,{time},{time}\n");
    let weeks = || ["2026-06-15T08:00+05:30", "2026-06-22T02:30Z"].map(week);
    ingest_weeks(weeks(), &[])
        .1
        .fails(1, &["week2.csv has its times in UTC", "--timezone"]);
    let (folder, _) = ingest_weeks(weeks(), &["--timezone", "Asia/Kolkata"]);
    assert_has!(folder.json(&["breakdown", "hour"])["groups"], [{ "key": "08:00", "trip_count": 2 }]);
    ingest_weeks(
        ["2026-03-23T08:00Z", "2026-03-30T08:00+01:00"].map(week),
        &[],
    )
    .1
    .ok();
}

#[test]
fn a_route_that_lost_its_leading_zero_is_pointed_out() {
    let (folder, _) = ingest_weeks(
        [
            export(&[trip("07", 0, 0, 20)]),
            export(&[trip("7", 7, 0, 0)]),
        ],
        &[],
    );
    let answer = folder.json(&["route", "7"]);
    assert_has!(answer, { "trip_count": 1, "late_count": 0 });
    assert_has!(answer["doubts"], [{ "code": "renamed" }]);
    assert_says(&answer["summary"], &["Route 07"]);
}

#[test]
fn in_a_folder_a_name_that_adds_to_another_is_the_later() {
    let folder = Folder::new();
    let header = "trip_id,route_id,scheduled_arrival,actual_arrival";
    for (name, arrival) in [
        ("week 25", "09:14"),
        ("week 25 corrected", "09:08"),
        ("week 25 corrected.2", "09:04"),
    ] {
        let row = format!("T1,A,2026-06-15T09:00:00Z,2026-06-15T{arrival}:00Z");
        folder.write(&format!("exports/{name}.csv"), format!("{header}\n{row}\n"));
    }
    let ingest = ["ingest", "exports", "--corrections", "later-wins"];
    folder.run(&ingest).ok();
    assert_has!(folder.json(&["route", "A"]), { "trip_count": 1, "max_delay_min": 4 });
}
