//! `--starter-profile` takes the reading that makes sense of the rows, and leaves open what they cannot settle.

use super::{by_starter_profile, case, case_text, delays, trip, upside_down};
use crate::support::{Folder, assert_has, assert_says, words};

/// `header`, and `row` for each number up to `count`.
fn table(header: &str, count: u32, row: impl Fn(u32) -> String) -> String {
    (0..count).fold(format!("{header}\n"), |csv, n| csv + &row(n) + "\n")
}

fn drafted(csv: &str) -> (Folder, String) {
    let folder = Folder::new();
    folder.write("t.csv", csv);
    let draft = folder.run(&words("inspect t.csv --starter-profile")).ok();
    folder.write("draft.toml", &draft);
    (folder, draft)
}

#[track_caller]
fn sealed(csv: &str) -> Folder {
    let (folder, draft) = drafted(csv);
    let run = folder.run(&words("ingest t.csv --profile draft.toml"));
    assert_eq!(run.code, Some(0), "{draft}\n{}", run.err);
    folder
}

/// Checks that ingest refuses the draft, and then settles `key` by `choice`, which the draft must offer.
#[track_caller]
fn settled(csv: &str, key: &str, choice: &str) -> Folder {
    let (folder, draft) = drafted(csv);
    let ingest = || folder.run(&words("ingest t.csv --profile draft.toml"));
    ingest().fails(1, &["draft.toml", "line ", &format!("left {key} open")]);
    let line = format!("{key} = {choice}");
    assert_says(&draft, &[&format!("#   {line}")]);
    folder.write(
        "draft.toml",
        draft.replace(&format!("{key} = \"?\""), &line),
    );
    ingest().ok();
    folder
}

#[test]
fn a_trips_start_is_not_each_stops_time() {
    let folder = by_starter_profile(&case("drafts/trip-start.csv"));
    assert_has!(folder.json(&words("along 7")), { "measured_count": 30, "on_time_count": 30 });
}

#[test]
fn a_duration_is_no_arrival() {
    let export = case("drafts/duration.parquet");
    let folder = Folder::new();
    let draft = folder.run(&["inspect", &export, "--starter-profile"]).ok();
    folder.write("draft.toml", draft);
    let ingest = ["ingest", &export, "--profile", "draft.toml"];
    folder.run(&ingest).fails(1, &["--timezone"]);
    folder
        .run(&[&ingest[..], &["--timezone", "America/New_York"]].concat())
        .ok();
    assert_has!(folder.json(&words("route 7")), { "trip_count": 6, "late_count": 3 });

    // Under a name that says nothing of lengths of time, only the rows can show it.
    let csv = table("date,trip,planned,actual_time,seen_at", 6, |n| {
        format!("2026-06-15,T{n},1{n}:00,00:3{n},1{n}:12")
    });
    assert_eq!(delays(&sealed(&csv)), [Some(12.0); 6]);
}

#[test]
fn a_loop_keeps_its_stops() {
    let folder = by_starter_profile(&case("drafts/loop.csv"));
    assert_has!(folder.json(&words("headways 7")), { "scheduled_wait_s": 300, "actual_wait_s": 300 });
}

#[test]
fn cancelled_and_forecast_rows_are_marked() {
    let folder = by_starter_profile(&case("drafts/fahrten.csv"));
    assert_has!(folder.json(&words("route 12")), { "trip_count": 5, "cancelled_count": 3, "verdict": "missed_target" });

    let csv = table("date,trip,planned,actual,remark,feed", 8, |n| match n {
        0 => "2026-06-15,T0,10:00,10:00,Cancelled - no driver,LIVE".into(),
        1 | 2 => format!("2026-06-15,T{n},1{n}:00,1{n}:00,,SCHEDULED"),
        _ => format!("2026-06-15,T{n},1{n}:00,1{n}:12,,LIVE"),
    });
    let folder = sealed(&csv);
    assert_has!(trip(&folder, "T0"), { "status": "cancelled" });
    assert_has!(trip(&folder, "T1"), { "status": "flagged", "actual_arrival": null });
    assert_has!(folder.json(&words("rank"))["network"], { "trip_count": 5, "late_count": 5 });
}

#[test]
fn a_word_that_the_rows_do_not_bear_out_marks_nothing() {
    let csv = table("date,trip,planned,actual,kind", 6, |n| {
        let kind = ["planned", "extra"][n as usize % 2];
        format!("2026-06-15,T{n},1{n}:00,1{n}:12,{kind}")
    });
    assert_eq!(delays(&sealed(&csv)), [Some(12.0); 6]);
}

#[test]
fn two_readings_that_make_sense_are_left_to_the_user() {
    let with = |names: &str, cells: fn(u32) -> String| {
        table(&format!("date,trip,{names}"), 6, |n| {
            format!("2026-06-15,T{n},{}", cells(n))
        })
    };
    let two_clocks = with("planned,actual_driver,actual_gps", |n| {
        format!("1{n}:00,1{n}:01,1{n}:12")
    });
    let folder = settled(&two_clocks, "actual_arrival", "\"actual_gps\"");
    assert_eq!(delays(&folder), [Some(12.0); 6]);

    let forecast = with("planned,estimated", |n| format!("1{n}:00,1{n}:12"));
    settled(&forecast, "actual_arrival", "\"estimated\"");

    let no_unit = with("planned,delay", |n| {
        format!("1{n}:00,{}", [30, 90][n as usize / 4])
    });
    let in_seconds = "{ column = \"delay\", encoding = \"delay_seconds\" }";
    assert_eq!(
        delays(&settled(&no_unit, "actual_arrival", in_seconds))[0],
        Some(0.5)
    );

    for (csv, why) in [
        (with("a,b", |n| format!("1{n}:03,1{n}:12")), "timetable's"),
        (
            with("planned_dep,actual_dep", |n| format!("1{n}:00,1{n}:12")),
            "only a departure",
        ),
        (
            with("planned,actual", |n| format!("00:3{n},00:4{n}")),
            "length of time",
        ),
        (
            with("scheduled_arrival,actual_arrival", |n| {
                format!("1{n}:00,00:4{n}")
            }),
            "make sense",
        ),
    ] {
        let (folder, draft) = drafted(&csv);
        assert_says(&draft, &[why]);
        folder
            .run(&words("ingest t.csv --profile draft.toml"))
            .fails(1, &["left scheduled_arrival open"]);
    }
}

#[test]
fn rows_that_only_repeat_the_timetable_under_an_unknown_code_are_left_to_the_user() {
    let csv = table("date,trip,planned,actual,rt_state", 10, |n| match n {
        0..5 => format!("2026-06-15,T{n},1{n}:00,1{n}:00,P"),
        _ => format!("2026-06-15,T{n},1{n}:00,1{n}:12,M"),
    });
    let folder = settled(&csv, "forecast", "{ column = \"rt_state\", is = [\"P\"] }");
    assert_has!(folder.json(&words("rank"))["network"], { "trip_count": 5, "late_count": 5 });
}

#[test]
fn trips_that_share_an_id_are_not_taken_for_stops_unasked() {
    let csv = table("date,duty,planned,actual", 6, |n| {
        format!("2026-06-15,D{},1{n}:00,1{n}:12", n / 3)
    });
    drafted(&csv)
        .0
        .run(&words("ingest t.csv --profile draft.toml"))
        .fails(1, &["left sequence open"]);
}

/// Twelve trains, of which four are 15 minutes late.
#[test]
fn a_zero_at_a_trips_ends_is_no_midnight() {
    let export = case_text("drafts/zero-at-ends.csv");
    let as_clocks = |cell: &str| match cell.parse::<u32>() {
        Ok(clock) if !(100..200).contains(&clock) => {
            format!("{:02}:{:02}", clock / 100, clock % 100)
        }
        _ => cell.to_owned(),
    };
    let lines = export
        .lines()
        .map(|line| Vec::from_iter(line.split(',').map(as_clocks)).join(",") + "\n");
    for export in [String::from_iter(lines), upside_down(&export), export] {
        let folder = sealed(&export);
        assert_has!(folder.json(&words("rank"))["network"], { "trip_count": 12, "late_count": 4 });
        assert_eq!(
            folder.select::<u32>("SELECT count(*) FROM stop_visits WHERE status = 'clean'"),
            48
        );
    }
    let folder = Folder::ingested(&[
        &case("drafts/zero-at-ends.csv"),
        "--profile",
        &case("drafts/zero-at-ends.toml"),
    ]);
    assert_has!(folder.json(&words("route 7")), { "trip_count": 12, "late_count": 4 });
}
