//! Several versions of a timetable in one file. Each date is judged by the one in force.

use serde_json::{Value, json};
use tripseal::SealedFile;

use crate::support::{Folder, assert_has, assert_says, column, repo, words};
use crate::timetable_support::{CALENDAR, Feed, clock_times};
use crate::timetable_world::World;

const TRANSFERS: &str = "from_stop_id,to_stop_id,transfer_type,min_transfer_time";

fn from(date: &str, feed: Feed) -> Feed {
    feed.file(
        "calendar",
        &[CALENDAR, &format!("ALL,1,1,1,1,1,1,1,{date},20261231")],
    )
}

/// T1 leaves A at 08:00 and T2 at 09:00. Line 2 goes on from C to D, too soon after T1 to be caught.
fn winter() -> Feed {
    Feed::small()
        .with("stops", &["D,Delta,51,8"])
        .with("routes", &["R2,2,3", "R9,9,3"])
        .trip("R1,ALL,T2", "A 09:00, B 09:10, C 09:20")
        .trip("R2,ALL,ON", "C 08:23, D 08:40")
        .trip("R9,ALL,LAST", "D 20:00, B 20:30")
        .with("stop_times", &["T1,08:30:00,08:30:00,NOWHERE,9"])
        .file("transfers", &[TRANSFERS, "C,C,2,300"])
}

/// From Wednesday 17 June. T2 is now the 08:00, and T1 a new trip at 10:00 that ends at B. Line 9 is gone.
fn summer() -> Feed {
    from("20260617", Feed::small())
        .file(
            "feed_info",
            &["feed_start_date,feed_version", "20260617,S26"],
        )
        .with("stops", &["AA,Annex,52,8", "D,Delta,51,8"])
        .with("routes", &["R2,2,3"])
        .file("trips", &["route_id,service_id,trip_id"])
        .file("stop_times", &[crate::timetable_support::STOP_TIMES])
        .trip("R1,ALL,T2", "A 08:00, B 08:12, C 08:20")
        .trip("R1,ALL,T1", "A 10:00, B 10:10")
        .trip("R2,ALL,ON", "C 08:23, D 08:40")
        .file("transfers", &[TRANSFERS, "C,C,2,60"])
}

/// Route 1 from Monday to Thursday, with only Thursday's 10:00 missing.
fn export() -> String {
    let rows = [
        (15, "T1", "08:00", "08:20", "C"),
        (15, "T2", "09:00", "09:20", "C"),
        (16, "T1", "08:00", "08:20", "C"),
        (16, "T2", "09:00", "09:20", "C"),
        (17, "T2", "08:00", "08:20", "C"),
        (17, "T1", "10:00", "10:10", "B"),
        (18, "T2", "08:00", "08:20", "C"),
    ];
    let rows = rows.map(|(day, id, out, due, stop)| {
        let [out, due] = [out, due].map(|time| format!("2026-06-{day}T{time}:00+02:00"));
        format!("2026-06-{day},{id},R1,{stop},{out},{due},{due}\n")
    });
    let header = "service_date,trip_id_performed,route_id,trip_end_stop_id,schedule_trip_start,schedule_trip_end,actual_trip_end\n";
    header.to_owned() + &rows.concat()
}

fn written() -> Folder {
    let folder = Folder::new();
    folder.write("trips.csv", export());
    winter().write(&folder, "winter");
    summer().write(&folder, "summer");
    from("20260901", summer()).write(&folder, "autumn");
    folder
}

fn sealed() -> Folder {
    let folder = written();
    folder
        .run(&words("ingest trips.csv --gtfs summer --gtfs winter"))
        .ok();
    folder
}

#[test]
fn only_the_trip_that_was_due_and_is_missing_is_absent() {
    let folder = sealed();
    let delivered = folder.json(&words("delivered 1"));
    assert_has!(delivered, {
        "timetabled_count": 8, "observed_count": 7, "absent_count": 1, "untimetabled_count": 0, "matched_by_trip_id": 7,
    });
    assert_says(
        &delivered["caveats"],
        &["winter", "to 2026-06-16", "summer", "S26"],
    );
    assert_has!(folder.json(&words("delivered 1 --date-range 2026-06-18")), { "absent_count": 1 });
    folder
        .run(&words("verify --source trips.csv winter summer"))
        .ok();
    assert_says(
        &folder.run(&words("verify --source trips.csv summer")).ok(),
        &["on trust", "winter"],
    );
}

#[test]
fn departures_and_journeys_go_by_their_date_and_the_rest_by_the_latest() {
    let folder = sealed();
    let ask = |line: &str| folder.json(&words(line));
    let tuesday = ask("departures A 2026-06-16 07:00 --limit 3");
    assert_eq!(clock_times(&tuesday)[..2], ["08:00", "09:00"]);
    assert_says(&tuesday["caveats"], &["winter"]);
    assert_eq!(
        clock_times(&ask("departures A 2026-06-17 07:00"))[..2],
        ["08:00", "10:00"]
    );
    assert_has!(ask("journey A D 2026-06-16 07:00 --within 3"), { "found": false });
    assert_has!(ask("journey A D 2026-06-17 07:00 --within 3"), { "arrival": "2026-06-17T08:40:00+02:00" });

    assert_has!(ask("routes"), { "total": 2, "trip_count": 3 });
    assert_has!(ask("routes --date 2026-06-16"), { "total": 3, "trip_count": 4 });
    assert_has!(ask("transfers"), { "transfers": [{ "min_transfer_s": 60 }] });
    let report = ask("feed");
    assert_has!(report, {
        "stop_count": 5,
        "versions": [
            { "source": "winter", "first_date": "2026-01-01", "last_date": "2026-06-16", "trip_count": 4 },
            { "source": "summer", "feed_version": "S26", "first_date": "2026-06-17", "last_date": null },
        ],
    });
    assert!(column(&report["faults"], "file").contains(&"2026-01-01/stop_times.txt".into()));
}

#[test]
fn diff_says_what_changed_between_versions() {
    let folder = sealed();
    folder
        .run(&words("ingest trips.csv --gtfs winter --db old.db"))
        .ok();
    for line in ["diff trips.db", "diff old.db trips.db"] {
        assert_has!(folder.json(&words(line))["timetable_changed"], [
            { "name": "R1", "old": "2 departures", "new": "2 departures: 1 new, 1 gone, 1 with other stops or times" },
            { "name": "R9", "old": "1 departure", "new": null },
        ]);
    }
}

/// `verify --source` merges them all at once, and compares every table.
#[test]
fn a_version_that_is_added_to_a_sealed_file_gives_what_all_at_once_do() {
    let folder = written();
    for line in [
        "ingest trips.csv --gtfs summer --db 1.db",
        "ingest 1.db --gtfs winter --db 2.db",
        "ingest 2.db --gtfs autumn --gtfs summer --db 3.db",
        "ingest 3.db",
    ] {
        folder.run(&words(line)).ok();
    }
    assert_has!(folder.json(&words("delivered 1")), { "absent_count": 1 });
    let verified = folder.run(&words("verify --source trips.csv winter summer autumn"));
    assert!(!verified.ok().contains("on trust"));

    from("20260301", winter()).write(&folder, "spring");
    folder
        .run(&words("ingest 2.db --gtfs spring --db 4.db"))
        .fails(1, &["spring", "between versions", "with every version"]);
}

/// The sample's feed has shapes and fares, and the oldest format lacks some tables.
#[test]
fn a_feed_of_any_format_takes_a_later_version() {
    let folder = Folder::new();
    for file in std::fs::read_dir(repo("data/gtfs"))
        .unwrap()
        .map(Result::unwrap)
    {
        let text = std::fs::read_to_string(file.path()).unwrap();
        let name = format!("next/{}", file.file_name().display());
        folder.write(&name, text.replace("2026", "2027"));
    }
    let feed = repo("data/gtfs");
    folder
        .run(&["ingest", "--gtfs", &feed, "--db", "1.db"])
        .ok();
    folder.run(&words("ingest 1.db --gtfs next")).ok();
    folder.run(&["verify", "--source", &feed, "next"]).ok();
    let shape = |db: &str| folder.json(&["shape", "12", "--db", db])["geometry"].take();
    assert!(shape("1.db").is_object());
    assert_eq!(shape("trips.db"), shape("1.db"));

    let old = repo("tests/formats/format-1.db");
    folder
        .run(&["ingest", &old, "--gtfs", "next", "--db", "2.db"])
        .ok();
    assert_has!(folder.json(&words("delivered --db 2.db")), { "absent_count": 3 });
}

#[test]
fn feeds_that_cannot_be_versions_of_one_stop_ingest() {
    let folder = written();
    from("20260617", winter()).write(&folder, "rival");
    let abroad = [
        "agency_name,agency_url,agency_timezone",
        "Lines,https://example.com,Europe/London",
    ];
    summer().file("agency", &abroad).write(&folder, "abroad");
    folder
        .run(&words("ingest --gtfs summer --gtfs winter --gtfs rival"))
        .fails(1, &["summer", "rival", "both start on 2026-06-17"]);
    folder
        .run(&words("ingest --gtfs winter --gtfs abroad"))
        .fails(1, &["abroad", "Europe/London", "Europe/Berlin"]);
}

#[test]
fn on_random_feeds_each_date_has_the_journeys_of_its_version_alone() {
    let mut with_a_change = 0;
    for seed in 0..4 {
        let mut random = fastrand::Rng::with_seed(seed);
        let [first, mut second] = [(); 2].map(|()| World::random(&mut random).feed);
        second.0.insert("stops".into(), first.0["stops"].clone());
        for line in second.0.get_mut("calendar").unwrap() {
            *line = line.replace("20260601", "20260616");
        }
        let folder = Folder::new();
        first.write(&folder, "first");
        second.write(&folder, "second");
        folder.run(&words("ingest --gtfs second --gtfs first")).ok();
        let merged = SealedFile::open(folder.path("trips.db")).unwrap();
        for (feed, date) in [(first, "2026-06-15"), (second, "2026-06-17")] {
            let folder = feed.sealed();
            let alone = SealedFile::open(folder.path("trips.db")).unwrap();
            for _ in 0..25 {
                let [from, to] = [(); 2].map(|()| format!("P{}", random.usize(..12)));
                let asked = json!({ "from_stop": from, "to_stop": to, "date": date, "time": "00:00", "within_hours": 6 });
                let [merged, alone] = [&merged, &alone].map(|file| {
                    let found: Value = file.ask("find_journey", asked.clone()).unwrap();
                    ["departure", "arrival", "change_count"].map(|field| found[field].clone())
                });
                assert_eq!(merged, alone, "seed {seed}: {asked}");
                with_a_change += u32::from(alone[2].as_u64() > Some(0));
            }
        }
    }
    assert!(with_a_change > 20, "{with_a_change}");
}

/// T1 is five minutes late on Tuesday, and the other T1 twelve on Wednesday.
#[test]
fn an_archive_is_read_against_the_version_of_each_day() {
    let folder = written();
    let mut pings = "timestamp,vehicle_id,trip_id,latitude,longitude\n".to_owned();
    for (start, minutes, degrees) in [("2026-06-16T08", 25, 0.2), ("2026-06-17T10", 22, 0.1)] {
        for minute in 0..minutes + 2 {
            let north = 50.0 + degrees * f64::from(minute.min(minutes)) / f64::from(minutes);
            pings += &format!("{start}:{minute:02}:00+02:00,V1,T1,{north:.5},8\n");
        }
    }
    folder.write("pings.csv", pings);
    folder
        .run(&words(
            "ingest --gtfs winter --gtfs summer --realtime pings.csv",
        ))
        .ok();
    let trips = folder.json(&words("trips --status clean"))["trips"].take();
    assert_eq!(
        column(&trips, "scheduled_arrival"),
        ["2026-06-16T08:20:00+02:00", "2026-06-17T10:10:00+02:00"]
    );
    let delays = trips
        .as_array()
        .unwrap()
        .iter()
        .map(|trip| trip["arrival_delay_min"].as_f64().unwrap().round());
    assert_eq!(Vec::from_iter(delays), [5.0, 12.0]);
}

#[test]
fn a_folder_gives_every_version_in_it() {
    let folder = Folder::new();
    folder.write("inbox/trips.csv", export());
    winter().write(&folder, "inbox/winter");
    folder.write("inbox/summer.zip", summer().zipped(&[""]));
    folder.run(&words("ingest inbox")).ok();
    assert_has!(folder.json(&words("delivered 1")), { "timetabled_count": 8, "absent_count": 1 });
}

#[test]
fn an_edit_that_moves_a_versions_dates_is_caught() {
    let folder = sealed();
    let proof = std::fs::read_to_string(repo("sql/proof/feed_versions.sql")).unwrap();
    let connection = rusqlite::Connection::open(folder.unlock()).unwrap();
    let finds = || connection.prepare(&proof).unwrap().exists([]).unwrap();
    assert!(!finds());
    for edit in [
        "UPDATE gtfs_calendar SET end_date = 20260617 WHERE service_no = 1",
        "UPDATE gtfs_versions SET first_date = 20260618 WHERE version_no = 2",
        "UPDATE gtfs_trips SET service_no = 2 WHERE trip_no = 1",
        "DELETE FROM gtfs_transfer_versions WHERE transfer_no = 1",
        "DELETE FROM gtfs_versions",
    ] {
        connection.execute_batch(&format!("BEGIN; {edit}")).unwrap();
        assert!(finds(), "{edit}");
        connection.execute_batch("ROLLBACK").unwrap();
    }
}
