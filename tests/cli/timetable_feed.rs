//! Sealing a feed: every row is accounted for, and equal input gives equal bytes.

use serde_json::json;
use sha2::{Digest, Sha256};

use crate::support::{Folder, assert_has, assert_says, column, repo};
use crate::timetable_support::{CALENDAR, Feed, STOP_TIMES, clock_times, sample};

fn meta(folder: &Folder, key: &str) -> String {
    folder.select(&format!("SELECT value FROM meta WHERE key = '{key}'"))
}

fn faults(folder: &Folder) -> Vec<String> {
    let report = folder.json(&["feed"]);
    let [file, line, severity, code] =
        ["file", "source_line", "severity", "code"].map(|field| column(&report["faults"], field));
    (0..file.len())
        .map(|at| format!("{} {} {} {}", file[at], line[at], severity[at], code[at]))
        .collect()
}

fn sha256(bytes: &[u8]) -> String {
    Sha256::digest(bytes)
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}

#[test]
fn the_sample_feed_is_what_the_generator_writes() {
    let folder = Folder::new();
    tripseal::synthetic::write_sample_feed(folder.root()).unwrap();
    assert_eq!(
        folder.listing().len(),
        std::fs::read_dir(repo("data/gtfs")).unwrap().count()
    );
    for name in folder.listing() {
        assert_eq!(
            folder.read(&name),
            std::fs::read(repo(&format!("data/gtfs/{name}"))).unwrap(),
            "{name}"
        );
    }
}

#[test]
fn equal_input_gives_equal_bytes_in_a_sound_file() {
    let folder = sample();
    assert!(folder.read("trips.db") == sample().read("trips.db"));
    assert_eq!(folder.select::<String>("PRAGMA integrity_check"), "ok");
    assert_eq!(
        folder.select::<u32>("SELECT count(*) FROM sqlite_schema WHERE type = 'index'"),
        0
    );
    folder.edit("UPDATE gtfs_stop_times SET departure_s = departure_s + 60 WHERE stop_time_no = 1");
    folder
        .run(&["departures", "DEPOT", "2026-06-15"])
        .fails(4, &["seal"]);
}

#[test]
fn meta_records_the_feed_and_every_answer_credits_it() {
    let info = [
        "feed_publisher_name,feed_publisher_url,feed_lang,feed_start_date",
        "Open Data Office,https://example.com,de,20260301",
    ];
    let feed = Feed::small()
        .file("feed_info", &info)
        .file("attributions", &["organization_name", "Map Club", "Bus Co"]);
    let (folder, zip) = (Folder::new(), feed.zipped(&["export/gtfs/"]));
    folder.write("feed.zip", &zip);
    folder
        .run(&[
            "ingest",
            &repo("data/trips.csv"),
            "--gtfs",
            "feed.zip",
            "--gtfs-license",
            "CC-BY-4.0",
        ])
        .ok();
    let recorded = [
        "feed_sha256",
        "feed_date",
        "feed_provider",
        "feed_license",
        "feed_spec_revision",
    ]
    .map(|key| meta(&folder, key));
    assert_eq!(
        recorded,
        [
            &sha256(&zip),
            "2026-03-01",
            "Open Data Office",
            "CC-BY-4.0",
            "2026-04-27"
        ]
    );
    for question in [
        &["route", "12"][..],
        &["stops", "alpha"],
        &["departures", "nowhere", "2026-06-15"],
    ] {
        assert_says(
            &folder.json(question)["provenance"]["attribution"],
            &["Open Data Office", "Bus Co and Map Club", "CC-BY-4.0"],
        );
    }
    assert_says(
        &folder.json(&["departures", "A", "2026-02-01"])["caveats"],
        &["feed_info.txt"],
    );
}

#[test]
fn a_folder_is_hashed_as_its_sha256sum_listing() {
    let feed = Feed::small().file("pathways", &["pathway_id"]);
    let folder = feed.sealed();
    let line = |file| {
        format!(
            "{}  {file}.txt\n",
            sha256(&folder.read(&format!("feed/{file}.txt")))
        )
    };
    assert_eq!(
        meta(&folder, "source_sha256"),
        sha256(feed.0.keys().map(line).collect::<String>().as_bytes())
    );
}

#[test]
fn each_bad_row_is_kept_with_its_file_line_and_reason() {
    let folder = Feed::small()
        .with(
            "stops",
            &[
                "D,Delta,95,8",
                "E,One,50,9",
                "E,Other,50,9",
                "A,Alpha,50,8",
                "",
                ",Nameless,50,8",
                "F,x,1,2,3",
                "G,\"Open,1,2",
            ],
        )
        .with(
            "calendar",
            &[
                "BACK,1,1,1,1,1,1,1,20260201,20260101",
                "FEB,1,1,1,1,1,1,1,20260230,20260301",
            ],
        )
        .with("trips", &["R9,ALL,T9", "R1,BACK,T8"])
        .trip("R1,ALL,T2", "A 09:00, E 09:05, B 09:60, C 09:20")
        .trip("R1,ALL,T3", "A 10:00, B 09:00")
        .file("levels", &["level_id"])
        .sealed();
    let expected = [
        "calendar.txt 3 exclude ends_before_start",
        "calendar.txt 4 exclude invalid_value",
        "stop_times.txt 6 exclude unknown_reference",
        "stop_times.txt 7 exclude invalid_value",
        "stop_times.txt 7 exclude invalid_value",
        "stop_times.txt 9 exclude unusable_trip",
        "stop_times.txt 10 exclude time_goes_back",
        "stops.txt 5 warn invalid_value",
        "stops.txt 6 exclude conflicting_key",
        "stops.txt 7 exclude conflicting_key",
        "stops.txt 8 exclude duplicate_row",
        "stops.txt 10 exclude missing_value",
        "stops.txt 11 exclude malformed_row",
        "stops.txt 12 exclude malformed_row",
        "trips.txt 3 exclude unknown_reference",
        "trips.txt 4 exclude unknown_reference",
        "trips.txt 6 warn unusable_trip",
    ];
    assert_eq!(faults(&folder), expected);
    let report = folder.json(&["feed"]);
    assert_has!(report["faults"][7], { "raw_text": "D,Delta,95,8", "reason": "stop_lat is not degrees from -90 to 90" });
    assert_has!(report["files"][2], { "file": "levels.txt", "imported": false });
    assert_has!(report["files"][5], { "file": "stops.txt", "rows_read": 10, "rows_kept": 4, "rows_excluded": 6 });
    let board = folder.json(&["departures", "A", "2026-06-15"]);
    assert_eq!(clock_times(&board), ["08:00", "09:00"]);
    assert_says(&board["caveats"], &["excluded 14 rows"]);
}

#[test]
fn what_is_not_a_timetable_fails_with_the_place_and_the_remedy() {
    let agencies = [
        "agency_id,agency_timezone",
        "1,Europe/Berlin",
        "2,Asia/Tokyo",
    ];
    let headways = [
        "trip_id,start_time,end_time,headway_secs",
        "T1,0:00:00,999:00:00,1",
        "T2,0:00:00,999:00:00,1",
    ];
    let cases = [
        (
            Feed::small().without("stops").without("calendar"),
            &["stops.txt", "calendar_dates.txt"][..],
        ),
        (
            Feed::small().file("trips", &["route_id,trip_id", "R1,T1"]),
            &["trips.txt", "lacks service_id"],
        ),
        (
            Feed::small().file("routes", &["route_id,route_id", "R1,R1"]),
            &["routes.txt", "twice"],
        ),
        (
            Feed::small().file("stop_times", &[STOP_TIMES]),
            &["stop_times.txt", "no rows"],
        ),
        (
            Feed::small().file(
                "calendar",
                &[CALENDAR, "ALL,1,1,1,1,1,1,1,2026-01-01,20261231"],
            ),
            &["line 2", "start_date"],
        ),
        (
            Feed::small().file("agency", &["agency_timezone", "Mars/Olympus"]),
            &["agency.txt", "line 2", "time zone"],
        ),
        (
            Feed::small().file("agency", &agencies),
            &["Asia/Tokyo and Europe/Berlin"],
        ),
        (
            Feed::small()
                .trip("R1,ALL,T2", "A 09:00, B 09:10")
                .file("frequencies", &headways),
            &["frequencies.txt", "limit"],
        ),
    ];
    for (feed, words) in cases {
        let (folder, run) = feed.ingest();
        run.fails(1, words);
        assert_eq!(folder.listing(), ["feed"]);
    }

    let folder = Folder::new();
    folder.write("two.zip", Feed::small().zipped(&["bus/", "tram/"]));
    folder
        .run(&["ingest", "--gtfs", "two.zip"])
        .fails(1, &["several feeds", "bus/", "tram/"]);
    folder.write("cut.zip", &Feed::small().zipped(&[""])[..300]);
    folder
        .run(&["ingest", "--gtfs", "cut.zip"])
        .fails(1, &["cut.zip", "not a whole zip"]);
    Feed::small().write(&folder, "feed");
    folder
        .run(&[
            "ingest",
            "--gtfs",
            "feed",
            "--db",
            "feed/stops.txt",
            "--force",
        ])
        .fails(1, &["is an input"]);
}

#[test]
fn empty_times_are_interpolated_by_distance_else_evenly() {
    let rows = [
        "T1,8:00:00,8:00:00,A,1,0",
        "T1,,,B,2,7.5",
        "T1,8:20:00,,C,3,10",
        "T2,9:00:00,9:00:00,A,1,",
        "T2,,,B,5,",
        "T2,9:20:00,9:20:00,C,9,",
    ];
    let folder = Feed::small()
        .with("trips", &["R1,ALL,T2", "R1,ALL,T3"])
        .file(
            "stop_times",
            &[&format!("{STOP_TIMES},shape_dist_traveled")],
        )
        .with("stop_times", &rows)
        .with("stop_times", &["T3,10:00:00,10:00:00,B,1,", "T3,,,C,2,"])
        .sealed();
    let board = folder.json(&["departures", "B", "2026-06-15"]);
    assert_eq!(clock_times(&board), ["08:15", "09:10"]);
    assert_eq!(
        column(&board["departures"], "approximate"),
        ["true", "true"]
    );
    assert!(faults(&folder).contains(&"stop_times.txt 9 exclude untimed_end".into()));
}

#[test]
fn an_excluded_row_never_widens_a_fare_or_turns_a_template_into_a_trip() {
    let folder = Feed::small()
        .file(
            "frequencies",
            &[
                "trip_id,start_time,end_time,headway_secs",
                "T1,6:00:00,7:00:00,0",
            ],
        )
        .trip("R1,ALL,T2", "A 09:00, B 09:10")
        .file(
            "fare_attributes",
            &[
                "fare_id,price,currency_type,payment_method,transfers",
                "F,1.00,EUR,0,0",
            ],
        )
        .file("fare_rules", &["fare_id,route_id", "F,GONE"])
        .sealed();
    assert_eq!(
        clock_times(&folder.json(&["departures", "A", "2026-06-15"])),
        ["09:00"]
    );
    assert_has!(folder.json(&["fare", "A", "B"]), { "refused": true });
}

#[test]
fn a_feed_is_carried_over_replaced_and_derived_again() {
    let (folder, export, feed) = (Folder::new(), repo("data/trips.csv"), repo("data/gtfs"));
    folder
        .run(&["ingest", "--gtfs", &feed, "--db", "feed.db"])
        .ok();
    folder.run(&["ingest", "feed.db", &export]).ok();
    assert_has!(folder.json(&["delivered"]), { "absent_count": 3 });
    assert_says(
        &folder.run(&["verify", "--source", &export]).ok(),
        &["exactly this file", "on trust: gtfs"],
    );
    assert!(
        !folder
            .run(&["verify", "--source", &export, &feed])
            .ok()
            .contains("on trust")
    );

    Feed::small().write(&folder, "other");
    folder
        .run(&["verify", "--source", &export, "other"])
        .fails(4, &["SHA-256 differs", "gtfs_stop_times differs"]);
    folder
        .run(&["ingest", "trips.db", "--gtfs", "other", "--db", "new.db"])
        .ok();
    assert_has!(folder.json(&["describe", "--db", "new.db"]), { "timetable": { "trip_count": 1 }, "sources": [{ "name": "other" }, {}] });
}

#[test]
fn the_order_of_lines_changes_no_answer() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut feed = Feed::small()
        .trip("R1,ALL,T0", "A 08:00, B 08:10, C 08:20")
        .trip("R1,ALL,T2", "C 08:30, A 09:00");
    let answer =
        |feed: &Feed| feed.sealed().json(&["journey", "B", "A", "2026-06-15"])["legs"].take();
    let expected = answer(&feed);
    assert_has!(expected, [{ "trip_id": "T0" }, { "trip_id": "T2" }]);
    for _ in 0..4 {
        feed.0
            .values_mut()
            .for_each(|lines| random.shuffle(&mut lines[1..]));
        assert_eq!(answer(&feed), expected);
    }
}

#[test]
fn garbled_feeds_are_accounted_for_or_refused_and_never_crash() {
    const CELLS: [&str; 12] = [
        "",
        "0",
        "-1",
        "1",
        "4",
        "4294967295",
        "999:59:59",
        "\"",
        "DEPOT",
        "00000101",
        "99991231",
        "1e308",
    ];
    let mut random = fastrand::Rng::with_seed(2);
    let (sound, mut sealed) = (Folder::new(), 0);
    tripseal::synthetic::write_sample_feed(sound.root()).unwrap();
    for _ in 0..30 {
        let folder = Folder::new();
        for name in sound.listing() {
            let mut lines: Vec<String> = String::from_utf8(sound.read(&name))
                .unwrap()
                .lines()
                .map(Into::into)
                .collect();
            for line in &mut lines[1..] {
                let mut garble = |cell| {
                    if random.u8(..30) == 0 {
                        CELLS[random.usize(..CELLS.len())]
                    } else {
                        cell
                    }
                };
                *line = line
                    .clone()
                    .split(',')
                    .map(&mut garble)
                    .collect::<Vec<_>>()
                    .join(",");
            }
            folder.write(&format!("feed/{name}"), lines.join("\n"));
        }
        let run = folder.run(&["ingest", &repo("data/trips.csv"), "--gtfs", "feed"]);
        if run.code != Some(0) {
            run.fails(1, &["feed: "]);
            continue;
        }
        sealed += 1;
        assert_eq!(folder.select::<String>("PRAGMA integrity_check"), "ok");
        let unaccounted = "SELECT count(*) FROM gtfs_files AS f WHERE rows_excluded <>
                           (SELECT count(DISTINCT source_line) FROM gtfs_faults WHERE file = f.file AND severity = 'exclude')";
        assert_eq!(folder.select::<u32>(unaccounted), 0);
        let file = tripseal::SealedFile::open(folder.path("trips.db")).unwrap();
        let ride = json!({ "from_stop": "HILL", "to_stop": "TECH", "date": "2026-06-16" });
        file.ask("find_journey", ride).unwrap();
        file.ask(
            "get_departures",
            json!({ "stop": "DEPOT", "date": "2026-06-16" }),
        )
        .unwrap();
        file.ask(
            "get_fare",
            json!({ "from_stop": "DEPOT", "to_stop": "TECH" }),
        )
        .unwrap();
        file.ask("get_route_shape", json!({ "route_id": "12" }))
            .unwrap();
    }
    assert!(sealed >= 15, "only {sealed} feeds were sealed");
}

#[test]
fn the_references_newer_fields_are_kept_beside_the_released_tables() {
    let folder = Feed::small()
        .file(
            "routes",
            &[
                "route_id,route_short_name,route_type,continuous_pickup,cemv_support",
                "R1,1,3,0,2",
            ],
        )
        .file(
            "trips",
            &[
                "route_id,service_id,trip_id,cars_allowed,own_column",
                "R1,ALL,T1,1,x",
            ],
        )
        .sealed();
    let query = "SELECT continuous_pickup || cemv_support || cars_allowed FROM gtfs_route_extras, gtfs_trip_extras";
    assert_eq!(folder.select::<String>(query), "021");
    assert_eq!(
        folder.select::<String>("SELECT group_concat(ignored_columns) FROM gtfs_files"),
        "own_column"
    );
}

#[test]
fn the_benchmarks_country_is_a_sound_feed_that_can_be_crossed() {
    let folder = Folder::new();
    crate::generate::country::write_country_feed(56_000, &folder.path("feed")).unwrap();
    folder.run(&["ingest", "--gtfs", "feed"]).ok();
    assert_eq!(faults(&folder), [""; 0]);
    let journey = folder.json(&["journey", "de:0:0:0", "de:3:99:0", "2026-06-16", "08:00"]);
    assert_has!(journey, { "found": true });
}
