//! The timetable's tools, on feeds small enough to work out by eye.

use serde_json::json;

use crate::support::mcp::Client;
use crate::support::{Folder, assert_has, assert_says, column, repo};
use crate::timetable_support::{CALENDAR, Feed, STOP_TIMES, clock_times, sample};

fn with_station() -> Feed {
    let stops = [
        "stop_id,stop_name,stop_lat,stop_lon,location_type,parent_station,stop_code",
        "HBF,Zürich Hauptbahnhof,47.3780,8.5400,1,,",
        "A,Zürich HB Gleis 1,47.3780,8.5400,0,HBF,",
        "a,Zürich HB Gleis 2,47.3781,8.5400,0,HBF,",
        "DOOR,Nordausgang,47.3782,8.5400,2,HBF,",
        "B,Markt,47.3870,8.5400,,,5501",
        "C,Markt,47.4680,8.5400,,,",
    ];
    Feed::small()
        .file("stops", &stops)
        .trip("R1,ALL,T2", "a 08:05, C 08:30")
}

#[test]
fn a_tool_is_listed_only_where_the_file_can_answer_it() {
    let tools = |folder: &Folder| Client::start(folder, &[]).tools();
    let (bare, both, export) = (
        Feed::small().sealed(),
        tools(&sample()),
        tools(&Folder::sample()),
    );
    let of_any_feed = [
        "search_stops",
        "find_routes",
        "get_departures",
        "find_journey",
        "get_feed_report",
    ];
    assert_eq!(
        tools(&bare),
        [&["describe_dataset"][..], &of_any_feed].concat()
    );
    let added: Vec<&String> = both.iter().filter(|tool| !export.contains(tool)).collect();
    assert_eq!(added.len(), 9, "{added:?}");
    assert_says(
        &json!(added),
        &[
            "get_service_delivered",
            "get_route_shape",
            "get_transfers",
            "get_fare",
        ],
    );

    assert_says(&bare.json(&["transfers"])["reason"], &["feed has none"]);
    assert_says(
        &bare.json(&["describe"])["cannot_answer"],
        &["Lateness", "Transfer", "Fares", "path", "left out"],
    );
}

#[test]
fn each_example_in_the_help_is_answered_from_the_sample() {
    let folder = sample();
    for command in [
        "stops",
        "routes",
        "departures",
        "journey",
        "shape",
        "transfers",
        "fare",
        "feed",
        "delivered",
    ] {
        let help = folder.run(&[command, "--help"]).ok();
        let example = help
            .lines()
            .rev()
            .find_map(|line| line.trim().strip_prefix("tripseal "))
            .unwrap();
        let parts = example.split('"').enumerate();
        let words = parts.flat_map(|(at, part)| {
            if at % 2 == 1 {
                vec![part]
            } else {
                part.split_whitespace().collect()
            }
        });
        let output = folder.run(&words.collect::<Vec<_>>()).ok();
        assert!(output.lines().count() > 3, "{example}: {output}");
    }
}

#[test]
fn stops_are_found_whatever_the_case_accents_and_word_order() {
    let folder = with_station().sealed();
    let found = |arguments: &[&str]| {
        column(
            &folder.json(&[&["stops"], arguments].concat())["stops"],
            "stop_id",
        )
    };
    for name in [
        "zurich",
        "HAUPTBAHNHOF ZÜRICH",
        "zu\u{308}rich haupt",
        "hb gleis",
    ] {
        assert_eq!(found(&[name]), ["HBF"], "{name}");
    }
    assert_has!(folder.json(&["stops", "zurich"])["stops"], [{ "platform_ids": ["A", "a"], "route_ids": ["R1"] }]);
    assert_eq!(found(&["5501"]), ["B"]);
    assert!(found(&["%"]).is_empty());
    assert_says(
        &folder.json(&["stops", "Makrt"])["summary"],
        &["No stop", "\\\"Markt\\\" (B)"],
    );

    // 0.009 degrees of latitude are 1,001 m.
    let near = |radius| {
        folder.json(&[
            "stops", "--lat", "47.378", "--lon", "8.54", "--radius", radius,
        ])["stops"]
            .take()
    };
    assert_has!(near("1000"), [{ "stop_id": "HBF", "distance_m": 0 }]);
    assert_has!(near("1001"), [{ "stop_id": "HBF" }, { "stop_id": "B", "distance_m": 1001 }]);
    assert_eq!(
        found(&[
            "markt", "--lat", "47.47", "--lon", "8.54", "--radius", "20000"
        ]),
        ["C", "B"]
    );
    folder
        .run(&["stops", "--lat", "47"])
        .fails(2, &["lat and lon"]);
}

#[test]
fn a_very_common_word_says_that_the_search_stopped() {
    let feed = (0..300).fold(Feed::small(), |feed, stop| {
        feed.with("stops", &[&format!("S{stop},Road N{stop}x,1,1")])
    });
    let folder = feed.with("stops", &["Z,Road,1,1"]).sealed();
    assert_has!(folder.json(&["stops", "road", "--limit", "1"]), { "is_complete": false, "stops": [{ "stop_id": "Z" }] });
    assert_has!(folder.json(&["stops", "road n299x"]), { "is_complete": true, "stops": [{ "stop_id": "S299" }] });
}

#[test]
fn a_station_stands_for_its_platforms_and_an_ambiguous_name_gives_candidates() {
    let folder = with_station().sealed();
    let board = |stop| folder.json(&["departures", stop, "2026-06-15"]);
    for station in ["hbf", "Zurich Hauptbahnhof", "DOOR"] {
        assert_eq!(clock_times(&board(station)), ["08:00", "08:05"]);
    }
    assert_eq!(
        [clock_times(&board("A")), clock_times(&board("a"))],
        [["08:00"], ["08:05"]]
    );
    assert_has!(board("C"), { "total": 0 });
    assert_has!(board("markt"), { "refused": true, "candidates": ["B", "C"] });
    assert_has!(board("Hauptbanhof"), { "refused": true, "candidates": ["HBF"] });
}

#[test]
fn a_feed_with_only_calendar_dates_runs_on_those_and_refuses_beyond_them() {
    let dates = [
        "service_id,date,exception_type",
        "ALL,20260615,1",
        "ALL,20260617,1",
    ];
    let folder = Feed::small()
        .without("calendar")
        .file("calendar_dates", &dates)
        .trip("R1,ALL,OWL", "A 24:30, B 25:00")
        .sealed();
    let board = |date, time| folder.json(&["departures", "A", date, time]);
    let owl = json!({ "departure": "2026-06-16T00:30:00+02:00", "timetable_time": "24:30:00", "service_date": "2026-06-15" });
    assert_has!(board("2026-06-15", "09:00")["departures"], [owl]);
    assert_has!(board("2026-06-16", "00:00")["departures"], [owl]);
    assert_has!(board("2026-06-16", "01:00"), { "total": 0 });
    assert_has!(board("2026-06-18", "00:15"), { "total": 1 });
    for date in ["2026-06-14", "2026-06-18"] {
        assert_has!(board(date, "08:00"), { "refused": true, "valid_dates": { "from": "2026-06-15", "to": "2026-06-17" } });
    }
    folder
        .run(&["departures", "A", "2026-06-31"])
        .fails(2, &["date accepts"]);
    folder
        .run(&["departures", "A", "2026-06-15", "8 o'clock"])
        .fails(2, &["time accepts"]);
}

#[test]
fn when_the_clocks_change_times_count_from_noon_minus_twelve_hours() {
    let folder = Feed::small()
        .trip("R1,ALL,EARLY", "A 00:30, B 03:30")
        .sealed();
    let leaves = |date, time| {
        column(
            &folder.json(&["departures", "A", date, time, "--window", "720"])["departures"],
            "departure",
        )
    };
    assert_eq!(
        leaves("2026-03-28", "22:00"),
        ["2026-03-28T23:30:00+01:00", "2026-03-29T08:00:00+02:00"]
    );
    assert_eq!(
        leaves("2026-10-25", "00:00"),
        ["2026-10-25T01:30:00+02:00", "2026-10-25T08:00:00+01:00"]
    );
    assert_has!(folder.json(&["journey", "A", "B", "2026-03-28", "22:00"]), { "arrival": "2026-03-29T03:30:00+02:00", "duration_min": 180 });
    for date in ["2026-03-29", "2026-10-25"] {
        assert_says(
            &folder.json(&["departures", "A", date, "02:30"])["caveats"],
            &["clocks change"],
        );
    }
}

#[test]
fn headways_repeat_a_trip_until_before_their_end() {
    let headways = [
        "trip_id,start_time,end_time,headway_secs,exact_times",
        "T1,6:00:00,7:00:00,1800,1",
        "T1,7:00:00,7:30:00,1200,",
        "T1,7:10:00,9:00:00,60,",
    ];
    let folder = Feed::small().file("frequencies", &headways).sealed();
    let board = folder.json(&["departures", "B", "2026-06-15"]);
    assert_eq!(clock_times(&board), ["06:10", "06:40", "07:10", "07:30"]);
    assert_eq!(
        column(&board["departures"], "headway_min"),
        ["null", "null", "20.0", "20.0"]
    );
    assert_has!(folder.json(&["feed"])["faults"], [{ "code": "overlapping_headway", "source_line": 4 }]);

    let first = folder.json(&["departures", "B", "2026-06-15", "--limit", "3"]);
    let rest = folder.json(&[
        "departures",
        "B",
        "2026-06-15",
        "--cursor",
        first["next_cursor"].as_str().unwrap(),
    ]);
    assert_eq!(clock_times(&rest), ["07:30"]);
}

#[test]
fn routes_are_found_by_name_stop_and_day() {
    let folder = Feed::small()
        .file(
            "routes",
            &[
                "route_id,route_short_name,route_long_name,route_type",
                "R1,1,,3",
                "N,12,Nächtlicher Ring,0",
            ],
        )
        .file(
            "calendar",
            &[
                CALENDAR,
                "ALL,1,1,1,1,1,1,1,20260101,20261231",
                "SAT,0,0,0,0,0,1,0,20260101,20261231",
            ],
        )
        .trip("N,SAT,N1", "C 23:30, B 24:10")
        .sealed();
    let found = |arguments: &[&str]| {
        column(
            &folder.json(&[&["routes"], arguments].concat())["routes"],
            "route_id",
        )
    };
    assert_eq!(found(&["route 1"]), ["R1"]);
    assert_eq!(found(&["--stop", "Alpha"]), ["R1"]);
    assert_eq!(found(&["--date", "2026-06-19"]), ["R1"]);
    assert_eq!(found(&["--date", "2026-06-20", "--stop", "B"]), ["N", "R1"]);
    assert_has!(folder.json(&["routes", "nachtlich"]), {
        "routes": [{ "mode": "tram", "trip_count": 1, "last_arrival": "24:10:00", "agency_name": "Test Lines" }],
        "stops": [{ "stop_id": "C" }, { "stop_id": "B" }],
    });
    assert_has!(folder.json(&["routes", "--date", "2027-01-01"]), { "refused": true });
}

#[test]
fn a_shape_is_drawn_in_sequence_and_measured() {
    let points = [
        "shape_id,shape_pt_lat,shape_pt_lon,shape_pt_sequence",
        "S,50.2,8,10",
        "S,50,8,1",
        "S,50.1,8,2",
    ];
    let trips = [
        "route_id,service_id,trip_id,shape_id,direction_id",
        "R1,ALL,T1,S,0",
    ];
    let folder = Feed::small()
        .file("shapes", &points)
        .file("trips", &trips)
        .sealed();
    // A fifth of a degree of latitude is 22.2 km.
    assert_has!(folder.json(&["shape", "1"]), { "length_km": 22.2, "geometry": { "coordinates": [[8, 50], [8, 50.1], [8, 50.2]] } });
    assert_has!(folder.json(&["shape", "1", "--max-points", "2"]), { "point_count": 3, "geometry": { "coordinates": [[8, 50], [8, 50.2]] } });
    assert_has!(folder.json(&["shape", "1", "--direction", "1"]), { "refused": true, "candidates": ["S"] });
}

#[test]
fn transfer_rules_hold_for_a_station_and_its_platforms() {
    let header = "from_stop_id,to_stop_id,from_trip_id,to_trip_id,transfer_type,min_transfer_time";
    let folder = with_station()
        .file(
            "transfers",
            &[
                header,
                "HBF,HBF,,,2,150",
                "A,B,,,3,",
                ",,T1,T2,4,",
                ",,T1,,4,",
            ],
        )
        .sealed();
    let kinds = |arguments: &[&str]| {
        column(
            &folder.json(&[&["transfers"], arguments].concat())["transfers"],
            "kind",
        )
    };
    assert_eq!(kinds(&["HBF"]), ["minimum_time", "not_possible"]);
    assert_eq!(kinds(&["a"]), ["minimum_time"]);
    assert_eq!(kinds(&["A", "B"]), ["not_possible"]);
    assert_has!(folder.json(&["transfers", "A", "a"])["transfers"], [{ "min_transfer_min": 2.5, "source_line": 2 }]);
    assert_has!(folder.json(&["transfers", "C"])["transfers"], [{ "kind": "in_seat", "to": { "stop_id": "a" } }]);
    assert_has!(folder.json(&["feed"])["faults"], [{ "source_line": 5, "code": "missing_value" }]);
}

#[test]
fn a_stop_with_no_pickup_has_no_departure() {
    let rows = [
        &format!("{STOP_TIMES},pickup_type"),
        "T1,8:00:00,8:00:00,A,1,2",
        "T1,8:10:00,8:10:00,B,2,1",
        "T1,8:20:00,8:20:00,C,3,",
    ];
    let folder = Feed::small().file("stop_times", &rows).sealed();
    assert_has!(folder.json(&["departures", "A", "2026-06-15"])["departures"], [{ "pickup": "phone the agency", "headsign": "Gamma" }]);
    assert_has!(folder.json(&["departures", "B", "2026-06-15"]), { "total": 0 });
}

#[test]
fn look_ups_scan_no_table() {
    // These are meant to read all of a table: a small one, or one that is read once and then remembered.
    let whole = "any_service block_runs linked_trips transfer_versions fare_files fare_products fare_terms fares files leg_rules longest_run named_stops \
        network_patterns network_stops route route_fares routes routes_linked_alike rows_kept running_services \
        timeframes transfer_rules translated_names";
    let whole: Vec<&str> = whole.split_whitespace().collect();
    let folder = sample();
    let (connection, mut checked) = (
        rusqlite::Connection::open(folder.path("trips.db")).unwrap(),
        0,
    );
    for path in std::fs::read_dir(repo("sql/timetable"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
    {
        // Of what they include, only the calendar reads a table.
        let mut text = std::fs::read_to_string(&path).unwrap();
        for service in ["p.service_no", "s.service_no", "t.service_no"] {
            let calendar = include_str!("../../sql/common/runs_on.sql")
                .replace("{service}", service)
                .replace("{date}", ":date")
                .replace("{weekday}", ":weekday");
            text = text.replace(
                &format!("{{runs_on({service}, :date, :weekday)}}"),
                &calendar,
            );
        }
        let text = text.replace("{percent(", "max(").replace(")}", ")");
        let query = format!("EXPLAIN QUERY PLAN {text}");
        let mut statement = connection.prepare(&query).unwrap();
        let steps: Vec<String> = statement
            .raw_query()
            .mapped(|row| row.get(3))
            .map(Result::unwrap)
            .collect();
        let is_not_a_table = |name: &str| {
            [
                "CONSTANT",
                "here",
                "origin",
                "destination",
                "longest",
                "lines",
                "wanted",
            ]
            .contains(&name)
        };
        let scans = steps.iter().filter(|step| {
            (step.contains("AUTOMATIC") && !step.starts_with("SEARCH wanted "))
                || step
                    .strip_prefix("SCAN ")
                    .is_some_and(|rest| !is_not_a_table(rest.split(' ').next().unwrap()))
        });
        if !whole.contains(&path.file_stem().unwrap().to_str().unwrap()) {
            assert_eq!(scans.count(), 0, "{}: {steps:#?}", path.display());
            checked += 1;
        }
    }
    assert!(checked > 20);
}

#[test]
fn a_whole_name_wins_over_a_looser_one() {
    let stops = [
        "stop_id,stop_name,stop_lat,stop_lon,location_type,parent_station",
        "S,Central,50,8,1,",
        "A,Central Bay 1,50,8,0,S",
        "B,Central Bay 2,50,8,0,S",
        "C,Gamma,51,8,0,",
    ];
    let folder = Feed::small()
        .file("stops", &stops)
        .with("routes", &["X,R1,3"])
        .sealed();
    assert_eq!(
        clock_times(&folder.json(&["departures", "central bay 2", "2026-06-15"])),
        ["08:10"]
    );
    assert_eq!(
        clock_times(&folder.json(&["departures", "central", "2026-06-15", "--route", "1"])),
        ["08:00", "08:10"]
    );
}

#[test]
fn a_day_on_which_nothing_runs_anywhere_is_not_taken_on_trust() {
    let folder = Feed::small()
        .file(
            "calendar",
            &[CALENDAR, "ALL,0,0,0,0,0,1,1,20260101,20261231"],
        )
        .sealed();
    assert_says(
        &folder.json(&["departures", "A", "2026-06-15"])["caveats"],
        &["No service of the feed runs"],
    );
    assert!(
        !folder
            .json(&["departures", "A", "2026-06-13"])
            .to_string()
            .contains("No service")
    );
}

#[test]
fn a_window_on_demand_is_given_no_time() {
    let header = format!("{STOP_TIMES},start_pickup_drop_off_window");
    let rows = [
        &header,
        "T1,8:00:00,8:00:00,A,1,",
        "T1,,,B,2,8:00:00",
        "T1,9:00:00,9:00:00,C,3,",
    ];
    let folder = Feed::small().file("stop_times", &rows).sealed();
    assert_eq!(
        folder.select::<String>("SELECT group_concat(code) FROM gtfs_faults"),
        "on_demand"
    );
    for (stop, total) in [("A", 1), ("B", 0)] {
        assert_has!(folder.json(&["departures", stop, "2026-06-15"]), { "total": total });
    }
}
