//! Dates in words, and the present. The forms themselves are tested beside their parser, against a fixed clock.

use std::time::UNIX_EPOCH;

use chrono::{DateTime, Datelike, TimeDelta, Weekday};
use serde_json::Value;

use crate::support::{Folder, assert_has, assert_says};
use crate::timetable_support::{CALENDAR, Feed, clock_times};

/// Kiritimati is 14 hours ahead of UTC all year, so its date is seldom the machine's.
const AHEAD_S: i64 = 14 * 3600;

fn for_ever() -> Folder {
    Feed::small()
        .file(
            "agency",
            &[
                "agency_name,agency_url,agency_timezone",
                "Test Lines,https://example.com,Pacific/Kiritimati",
            ],
        )
        .file(
            "calendar",
            &[CALENDAR, "ALL,1,1,1,1,1,1,1,20200101,20991231"],
        )
        .trip("R1,ALL,T2", "A 20:00, C 20:20")
        .sealed()
}

fn now() -> i64 {
    UNIX_EPOCH.elapsed().unwrap().as_secs() as i64
}

/// The answer's `command` must give the same answer.
fn again(folder: &Folder, answer: &Value) -> Value {
    let command = answer["provenance"]["command"].as_str().unwrap();
    folder.json(&command.split(' ').skip(1).collect::<Vec<_>>())
}

#[test]
fn no_date_means_now_and_the_command_says_when_that_was() {
    let folder = for_ever();
    let before = now();
    let board = folder.json(&["departures", "A"]);
    let from = DateTime::parse_from_rfc3339(board["from"].as_str().unwrap()).unwrap();
    assert!((before..=now()).contains(&from.timestamp()), "{from}");
    let date = from.date_naive().to_string();
    assert_says(&board["summary"], &[&date]);
    assert_says(&board["provenance"]["command"], &[&date]);
    assert_eq!(again(&folder, &board), board);
    assert_has!(folder.json(&["journey", "A", "C"]), { "found": true });
}

#[test]
fn words_are_read_in_the_agencys_zone() {
    let folder = for_ever();
    let today = || {
        DateTime::from_timestamp(now() + AHEAD_S, 0)
            .unwrap()
            .date_naive()
    };
    // Midnight may pass while it runs.
    let first = today();
    let [tomorrow, sunday] =
        ["tomorrow 7pm", "Sunday"].map(|date| folder.json(&["departures", "A", date]));
    let last = today();
    let [tomorrow, sunday] = [tomorrow, sunday]
        .map(|board| DateTime::parse_from_rfc3339(board["from"].as_str().unwrap()).unwrap());
    assert!((first..=last).contains(&(tomorrow - TimeDelta::days(1)).date_naive()));
    assert_eq!(tomorrow.time().to_string(), "19:00:00");
    assert_eq!(sunday.weekday(), Weekday::Sun);
    assert!((first..last + TimeDelta::days(7)).contains(&sunday.date_naive()));
    let lines = folder.json(&["routes", "--date", "sunday"]);
    assert!(
        !lines["provenance"]["command"]
            .to_string()
            .contains("sunday")
    );
    assert_eq!(again(&folder, &lines), lines);
}

#[test]
fn a_date_may_hold_the_time() {
    let folder = for_ever();
    for date in [
        "2026-06-15T19:00",
        "2026-06-15 19:00",
        "15 June 2026 at 7pm",
        "2026-06-15T05:00:00Z",
    ] {
        let board = folder.json(&["departures", "A", date]);
        assert_eq!(clock_times(&board), ["20:00", "08:00"], "{date}");
        assert_says(&board["provenance"]["command"], &["2026-06-15 19:00"]);
    }
    folder
        .run(&["departures", "A", "2026-06-15T19:00", "08:00"])
        .fails(2, &["not in both"]);
}

#[test]
fn a_later_page_keeps_the_first_ones_now() {
    let folder = for_ever();
    let first = folder.json(&["departures", "A", "--limit", "1"]);
    let cursor = first["next_cursor"].as_str().unwrap();
    std::thread::sleep(std::time::Duration::from_secs(1));
    let second = folder.json(&["departures", "A", "--cursor", cursor]);
    assert_eq!(second["from"], first["from"]);
    assert_ne!(clock_times(&second), clock_times(&first));
    // The printed command is the same question, so it takes the same cursor.
    let mut command: Vec<&str> = first["provenance"]["command"]
        .as_str()
        .unwrap()
        .split(' ')
        .skip(1)
        .collect();
    command.extend(["--cursor", cursor]);
    assert_eq!(clock_times(&folder.json(&command)), clock_times(&second));
}
