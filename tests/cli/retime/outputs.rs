//! The added time along the stops, the workbook and the GTFS feed.

use calamine::{Reader, open_workbook_auto};
use serde_json::json;

use super::changes;
use crate::support::export::{Trip, export, trip};
use crate::support::line::{calls, measured, with_timetable};
use crate::support::outside::data;
use crate::support::simulated::working_days;
use crate::support::{Folder, assert_has, assert_says, repo, words};

/// Route 7 leaves A at 07:00 and 09:00, and is due at a stop every five minutes. The 07:00 has these `delays_min`.
fn line(delays_min: impl Fn(i64) -> [i64; 5]) -> Folder {
    let day = |day| {
        let delays = measured(&delays_min(day).map(|minutes| 60 * minutes));
        [
            calls("7", day, 420, "ABCDE", &delays),
            calls("7", day, 540, "ABCDE", &measured(&[0; 5])),
        ]
        .concat()
    };
    let folder = with_timetable(&Vec::from_iter(working_days(30).flat_map(day)), &[]);
    folder.run(&words("ingest trips.csv --gtfs gtfs")).ok();
    folder
}

/// The feed that the folder's proposal gives, sealed by itself.
fn read_back(folder: &Folder) -> Folder {
    folder.run(&words("retime --output new.zip")).ok();
    Folder::ingested(&["--gtfs", folder.path("new.zip").to_str().unwrap()])
}

fn times(feed: &Folder, trip_id: &str) -> String {
    feed.select(&format!(
        "SELECT group_concat(strftime('%H:%M', departure_s, 'unixepoch'), ' ') FROM gtfs_calls WHERE trip_id = '{trip_id}'"
    ))
}

#[test]
fn time_goes_to_the_segments_that_lose_it_and_the_feed_reads_back() {
    // 21 minutes late takes 12 more. A third of it is lost before B, and the rest before D.
    let folder = line(|_| [0, 7, 7, 21, 21]);
    let answer = folder.json(&["retime"]);
    assert_eq!(changes(&answer), ["07:00 20 > 07:00 32"]);
    assert_has!(answer["departures"][0]["segments"], [
        { "from_stop_id": "A", "to_stop_id": "B", "scheduled_min": 5, "proposed_min": 9 },
        { "from_stop_id": "C", "to_stop_id": "D", "scheduled_min": 5, "proposed_min": 13 },
    ]);
    let feed = read_back(&folder);
    assert_eq!(feed.select::<u64>("SELECT count(*) FROM gtfs_faults"), 0);
    assert_eq!(times(&feed, "7-420"), "07:00 07:09 07:14 07:27 07:32");
    assert_eq!(times(&feed, "7-540"), "09:00 09:05 09:10 09:15 09:20");

    // Its own feed is replaced, and another's is not.
    let first = folder.read("new.zip");
    folder.run(&words("retime --output new.zip")).ok();
    assert_eq!(folder.read("new.zip"), first);
    folder.write("new.zip", "somebody's work");
    folder
        .run(&words("retime --output new.zip"))
        .fails(1, &["--force"]);
}

#[test]
fn time_that_is_lost_only_on_some_days_waits_for_the_last_stop() {
    let folder = line(|day| {
        if day % 7 == 0 {
            [0; 5]
        } else {
            [0, 20, 20, 20, 20]
        }
    });
    let answer = folder.json(&["retime"]);
    assert_has!(answer["departures"][0]["segments"], [{ "from_stop_id": "D", "proposed_min": 16 }]);
    assert_has!(answer["backtest"], { "proposed_early_visit_pct": 0, "early_pct": 0, "proposed_early_pct": 10 });
}

/// With a proposal that changes nothing, every row of `feed` comes back as it was.
fn assert_survives(feed: &str) {
    let trips = Vec::from_iter(working_days(20).map(|day| trip("X", day, 0, 0)));
    let folder = Folder::with_export(export(&trips), &["--gtfs", feed, "--accept-faults"]);
    let again = read_back(&folder);
    assert_eq!(again.select::<u64>("SELECT count(*) FROM gtfs_faults"), 0);
    let tables = "agency stops routes calendar calendar_dates shapes shape_points trips stop_times frequencies transfers \
                  fare_attributes fare_rules feed_info stop_extras route_extras trip_extras";
    for table in words(tables) {
        let columns: String = folder.select(&format!(
            "SELECT group_concat(name) FROM pragma_table_info('gtfs_{table}') WHERE name <> 'source_line'"
        ));
        let rows = format!("SELECT json_group_array(json_array({columns})) FROM gtfs_{table}");
        assert!(
            again.select::<String>(&rows) == folder.select::<String>(&rows),
            "{table} of {feed}"
        );
    }
}

#[test]
fn the_rest_of_a_feed_is_written_as_it_was() {
    assert_survives(&repo("data/gtfs"));
}

#[test]
#[ignore = "needs the outside data"]
fn so_is_the_rest_of_a_published_feed() {
    for name in ["gtfs-reference-sample.zip", "gtfs-caltrain-2016.zip"] {
        assert_survives(&data(name));
    }
}

#[test]
fn the_workbook_has_old_and_new_times_and_a_feed_needs_a_timetable() {
    let day = |day| {
        [
            Trip {
                id: "first".into(),
                ..trip("=R", day, 0, 0)
            },
            trip("=R", day, 2, 15),
        ]
    };
    let trips = Vec::from_iter(working_days(20).flat_map(day));
    let folder = Folder::with_export(export(&trips), &[]);
    assert_says(
        &folder.run(&words("retime --output new.xlsx")).ok(),
        &["Wrote new.xlsx"],
    );
    let sheet = open_workbook_auto(folder.path("new.xlsx"))
        .unwrap()
        .worksheet_range("Timetable")
        .unwrap();
    let rows = sheet
        .rows()
        .map(|row| Vec::from_iter(row[..10].iter().map(ToString::to_string)).join(","));
    assert_eq!(
        json!(Vec::from_iter(rows.skip(1))),
        json!([
            "=R,,weekdays,,05:00,05:00,06:00,06:00,60,60",
            "=R,,weekdays,yes,08:00,08:00,09:00,09:06,60,66"
        ])
    );
    folder
        .run(&words("retime --output new.zip"))
        .fails(3, &["holds no timetable"]);
    folder
        .run(&words("retime --output new.txt"))
        .fails(2, &[".xlsx"]);
    assert!(!folder.path("new.zip").exists());

    // A timetable that lacks the departure cannot take its new times.
    let other = Folder::with_export(
        export(&trips),
        &["--gtfs", &repo("data/gtfs"), "--accept-faults"],
    );
    other
        .run(&words("retime --output new.zip"))
        .fails(3, &["the 08:00 on =R"]);
}
