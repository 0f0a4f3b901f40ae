//! Each `--sql` script gives the product's figures in the stock sqlite3 shell.

use serde_json::Value;

use crate::support::export::{HEADER, lines};
use crate::support::outside::{mumbai, sqlite3};
use crate::support::{Folder, case, holds, messy};

/// The object that a row's `part` and `key` point to. `*` is the list item whose first field is the key.
fn part_of<'a>(answer: &'a Value, part: &str, row: &Value) -> Option<&'a Value> {
    let mut here = vec![answer];
    for step in part.split('.').filter(|&step| step != "answer") {
        let is_keyed = |item: &&Value| {
            item.as_object()
                .and_then(|item| item.values().next())
                .is_some_and(|first| holds(first, &row["key"]))
                && item
                    .get("key_2")
                    .is_none_or(|second| *second == row["key_2"])
        };
        here = match step {
            "*" => here
                .iter()
                .filter_map(|list| list.as_array())
                .flatten()
                .filter(is_keyed)
                .collect(),
            names => here
                .iter()
                .flat_map(|value| names.split('|').filter_map(|name| value.get(name)))
                .collect(),
        };
    }
    here.first().copied()
}

/// Compares every column that the answer has a field for, and checks that the `must` fields were among them.
pub fn check(folder: &Folder, question: &[&str], must: &[&str]) {
    let answer = folder.json(question);
    assert!(answer["refused"].is_null(), "{answer}");
    let mut compared = Vec::new();
    for row in sqlite3(folder, &folder.run(&[question, &["--sql"]].concat()).ok()) {
        let part = row["part"].as_str().unwrap();
        let Some(ours) = part_of(&answer, part, &row) else {
            // The script also gives inputs, untouched groups' adjusted figures, and rows past the page.
            let may_lack = part.contains(' ')
                || part.contains("adjusted")
                || part.starts_with("faults")
                || row["key"].is_null();
            assert!(
                may_lack || answer["next_cursor"].is_string(),
                "{question:?}: the answer lacks {row}"
            );
            continue;
        };
        // A code may come under two severities, and the key finds only the first.
        if part == "flag_counts.*" && ours["severity"] != row["severity"] {
            continue;
        }
        for (field, theirs) in row
            .as_object()
            .unwrap()
            .iter()
            .filter(|(field, _)| ours.get(field).is_some())
        {
            let ours = ours[field]
                .as_bool()
                .map_or(ours[field].clone(), |truth| u8::from(truth).into());
            // The shell prints 17 digits, so a tenth comes back a hair off.
            let is_same = ours
                .as_f64()
                .zip(theirs.as_f64())
                .map_or(ours == *theirs, |(a, b)| (a - b).abs() < 1e-9);
            assert!(
                is_same,
                "{question:?} {part} {field}: the product gives {ours}, the shell {row}"
            );
            compared.push(field.clone());
        }
    }
    assert!(
        must.iter()
            .all(|field| compared.iter().any(|compared| compared == field)),
        "{question:?} compared only {compared:?}"
    );
}

fn check_every_tool(folder: &Folder, route: &str, dates: &str, filters: &[&[&str]]) {
    let figures = [
        "verdict",
        "trip_count",
        "late_count",
        "late_pct",
        "median_delay_min",
        "p90_delay_min",
        "max_delay_min",
        "near_miss_count",
    ];
    for dates in [&[][..], &["--date-range", dates]] {
        check(
            folder,
            &[&["describe"], dates].concat(),
            &["rows_read", "clean_count"],
        );
        check(
            folder,
            &[&["quality"], dates].concat(),
            &["vehicle_overlap_pairs", "duplicate_count", "row_count"],
        );
        check(
            folder,
            &[&["quality", route], dates].concat(),
            &["vehicle_overlap_pairs", "shared_slot_groups"],
        );
        check(
            folder,
            &[&["explain", route], dates].concat(),
            &["on_the_road_min", "actual_median_min", "unusual_count"],
        );
        check(
            folder,
            &[&["benchmark", "mbta"], dates].concat(),
            &["on_time_pct"],
        );
        check(
            folder,
            &[&["benchmark", "us-dot", route], dates].concat(),
            &["on_time_count"],
        );
    }
    for filter in filters {
        check(
            folder,
            &[&["route", route], *filter].concat(),
            &[&figures[..], &["late_days", "seats_on_late_trips"]].concat(),
        );
        check(folder, &[&["rank"], *filter].concat(), &figures);
        check(
            folder,
            &[&["trips", route], *filter].concat(),
            &["total", "is_late", "arrival_delay_min"],
        );
        check(folder, &[&["challenge", route], *filter].concat(), &figures);
        for by in [
            "day",
            "week",
            "month",
            "weekday",
            "hour",
            "time_of_day",
            "vehicle",
            "device",
            "delay",
        ] {
            check(
                folder,
                &[&["breakdown", by], *filter].concat(),
                &[
                    "load_pct",
                    if by == "delay" {
                        "smallest_late_s"
                    } else {
                        "key"
                    },
                ],
            );
        }
    }
}

#[test]
#[ignore = "needs the sqlite3 shell and the outside data"]
fn on_the_mumbai_week() {
    let folder = mumbai();
    check_every_tool(
        &folder,
        "12",
        "2026-06-16..2026-06-18",
        &[&[], &["--threshold", "5"]],
    );
    check(&folder, &["trips", "--trip-id", "trip_044"], &["status"]);
    check(&folder, &["trips", "--late-only"], &["total"]);
}

#[test]
#[ignore = "needs the sqlite3 shell"]
fn on_messy_exports_across_a_new_year() {
    for (seed, boundary) in [(1, "inclusive"), (2, "exclusive")] {
        let folder = Folder::new();
        let marked = |(place, row): (usize, String)| {
            row + if place % 17 == 0 {
                ",cancelled"
            } else {
                ",ran"
            }
        };
        let export = lines(messy::rows(seed, 3000).into_iter().enumerate().map(marked));
        folder.write(
            "trips.csv",
            export.replace(HEADER, &format!("{HEADER},status")),
        );
        folder.write(
            "exceptions.csv",
            "vehicle,dates,reason,approver\nB1,,fault,manager\n,2026-12-30,snow,manager\n",
        );
        folder
            .run(&[
                "ingest",
                "trips.csv",
                "--exceptions",
                "exceptions.csv",
                "--boundary",
                boundary,
                "--target",
                "62.5",
            ])
            .ok();
        let filters: [&[&str]; 3] = [
            &[],
            &["--threshold", "7.5", "--vehicle", "b2"],
            &["--weekday", "fri-sun", "--time-of-day", "21:00-07:00"],
        ];
        check_every_tool(
            &folder,
            ["R-1", "O'Neil; --"][seed as usize - 1],
            "2026-W53",
            &filters,
        );
        check(
            &folder,
            &["compare", "--date-range", "2027-W01"],
            &["late_pct", "service_days", "on_time_of_scheduled_pct"],
        );
    }
}

#[test]
#[ignore = "needs the sqlite3 shell"]
fn text_stays_text_in_a_script() {
    check(
        &Folder::ingested(&[&case("text-stays-text")]),
        &["route", "<b>Link</b> Rd'; --"],
        &["late_count"],
    );
    let route = "R\n.shell touch pwned\n';";
    let folder = Folder::with_export(
        format!("trip,route,sta,ata\nA,\"{route}\",2026-06-15 09:00,2026-06-15 09:20\n"),
        &[],
    );
    check(&folder, &["route", route], &["late_count"]);
    assert_eq!(folder.listing(), ["trips.csv", "trips.db"]);
}
