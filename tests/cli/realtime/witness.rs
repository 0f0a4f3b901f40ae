//! An export, held against the pings of its buses.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};
use tripseal::synthetic::Town;

use super::street::ingest;
use super::town::{lines, witnessed, written};
use crate::one_truth::{ARCHIVE_COMMANDS, assert_runs_its_script};
use crate::support::mcp::Client;
use crate::support::{Folder, assert_has, column, line, words};

fn listed(trips: &Value) -> BTreeSet<String> {
    let [dates, ids] = ["service_date", "trip_id"].map(|field| column(trips, field));
    dates
        .iter()
        .zip(ids)
        .map(|(date, id)| format!("{date},{id}"))
        .collect()
}

/// One true visit of a town's bus. `trip` is its date and id, as [`listed`] gives them.
struct Visit {
    trip: String,
    order: i64,
    stop_id: String,
    due: i64,
    passed: i64,
}

fn true_visits(folder: &Folder) -> Vec<Visit> {
    let stop_times = lines(folder, "gtfs/stop_times.txt");
    let timetable = BTreeMap::from_iter(stop_times.iter().map(|line| {
        let cells = Vec::from_iter(line.split(','));
        ((cells[0], cells[4]), (cells[1], cells[3]))
    }));
    let visit = |line: &String| {
        let cells = Vec::from_iter(line.split(','));
        let (clock, stop_id) = timetable[&(cells[1], cells[2])];
        let due: jiff::Timestamp = format!("{}T{clock}+01:00", cells[0]).parse().unwrap();
        Visit {
            trip: cells[..2].join(","),
            order: cells[2].parse().unwrap(),
            stop_id: stop_id.into(),
            due: due.as_second(),
            passed: cells[3].parse().unwrap(),
        }
    };
    lines(folder, "truth.csv").iter().map(visit).collect()
}

/// Seals `visits` as an export with a row per stop, and the pings as its witness.
fn seal_visits(folder: &Folder, visits: &[Visit]) {
    let mut export = line::HEADER.to_owned();
    for visit in visits {
        let route = visit.stop_id.split('-').next().unwrap();
        let [due, passed] =
            [visit.due, visit.passed].map(|at| jiff::Timestamp::from_second(at).unwrap());
        let (trip, order, stop_id) = (&visit.trip, visit.order, &visit.stop_id);
        export += &format!("{trip},{route},{order},{stop_id},{due},{due},{passed},{passed},\n");
    }
    folder.write("visits.csv", export);
    ingest(
        folder,
        "visits.csv --timezone Europe/Lisbon --realtime pings.csv",
    )
    .ok();
}

/// Has the first `most` visits to the 15th stop that were 8 minutes late or more leave 4 minutes late. Gives their trips.
fn flatter(visits: &mut [Visit], most: usize) -> BTreeSet<String> {
    let is_late = |visit: &&mut Visit| visit.order == 15 && visit.passed - visit.due >= 480;
    let late = visits.iter_mut().filter(is_late).take(most);
    late.map(|visit| {
        visit.passed = visit.due + 240;
        visit.trip.clone()
    })
    .collect()
}

fn is_doubted(answer: &Value) -> bool {
    column(&answer["doubts"], "code").contains(&"differs_from_positions".into())
}

#[test]
fn a_time_that_was_moved_along_the_way_is_listed_with_its_stop() {
    let folder = written(Town::default());
    let mut visits = true_visits(&folder);
    seal_visits(&folder, &visits);
    let honest = folder.json(&["witness"]);
    assert_has!(honest, { "witnessed_count": 96, "contradicted_count": 0, "unmeasured_count": 0 });
    // Each of the 96 trips has 19 stops between its ends.
    assert!((1750..=1824).contains(&honest["witnessed_visit_count"].as_u64().unwrap()));
    assert!(!is_doubted(&folder.json(&["along"])));

    let moved = flatter(&mut visits, 3);
    assert_eq!(moved.len(), 3);
    seal_visits(&folder, &visits);
    let answer = folder.json(&["witness"]);
    assert_eq!(listed(&answer["trips"]), moved);
    for trip in answer["trips"].as_array().unwrap() {
        assert_has!(trip, { "contradicted_stop_count": 1, "at_stop": { "is_contradicted": true } });
        assert!(trip["stop_id"].as_str().unwrap().ends_with("-14"));
    }
    assert!(is_doubted(&folder.json(&["along"])));
    assert_runs_its_script(&folder, "witness");

    // A file that is built on this one keeps what the witness saw.
    folder.write("notes.txt", "Roadworks");
    let chain = "ingest trips.db --notes notes.txt --db next.db";
    folder.run(&words(chain)).ok();
    let carried = folder.json(&words("witness --db next.db"));
    assert_eq!(carried["trips"], answer["trips"]);
    let verify = "verify --db next.db --source visits.csv notes.txt pings.csv gtfs";
    folder.run(&words(verify)).ok();
}

#[test]
fn so_many_stops_accuse_nobody_by_chance() {
    const WEEKS: u64 = 20;
    let mut accusing_weeks = 0;
    let mut found = 0;
    let mut planted = 0;
    for seed in 0..WEEKS {
        let folder = written(Town {
            days: 5,
            seed: 300 + seed,
            ..Town::default()
        });
        let mut visits = true_visits(&folder);
        let moved = flatter(&mut visits, 5);
        seal_visits(&folder, &visits);
        let listed = listed(&folder.json(&["witness"])["trips"]);
        accusing_weeks += u64::from(!listed.is_subset(&moved));
        found += listed.intersection(&moved).count();
        planted += moved.len();
    }
    println!(
        "rate: of {WEEKS} weeks of visits, {accusing_weeks} list an honest trip; found {found} of {planted}"
    );
    assert!(20 * accusing_weeks <= WEEKS && planted > 50 && 100 * found >= 90 * planted);
}

#[test]
fn late_trips_that_were_left_out_or_called_cancelled_are_listed() {
    let folder = written(Town::default());
    let mut late = true_visits(&folder);
    late.retain(|visit| visit.order == 21 && visit.passed - visit.due >= 720);
    let [dropped, cancelled, spoilt] = [0, 1, 2].map(|place| &late[place]);
    let header = "trip_id,service_date,route_id,vehicle_plate,scheduled_departure,actual_departure,scheduled_arrival,\
                  actual_arrival,status\n";
    let mut export = header.to_owned();
    for line in lines(&folder, "trips.csv") {
        let mut cells = Vec::from_iter(line.split(',').chain([""]));
        let trip = format!("{},{}", cells[1], cells[0]);
        if trip == cancelled.trip {
            [cells[5], cells[7], cells[8]] = ["", "", "cancelled"];
        } else if trip == spoilt.trip {
            cells[7] = "n/k";
        } else if trip == dropped.trip {
            continue;
        }
        export += &(cells.join(",") + "\n");
    }
    folder.write("trips.csv", export);
    ingest(&folder, "trips.csv --realtime pings.csv").ok();

    let answer = folder.json(&["witness"]);
    assert_has!(answer, { "contradicted_count": 0, "unmeasured_count": 3, "unmeasured_late_count": 3, "absent_count": 1 });
    for (visit, in_export) in [
        (dropped, "absent"),
        (cancelled, "cancelled"),
        (spoilt, "flagged"),
    ] {
        let mut trips = answer["unmeasured"].as_array().unwrap().iter();
        let trip = trips.find(|trip| trip["in_export"] == in_export).unwrap();
        assert_eq!(listed(&json!([trip])), [visit.trip.clone()].into());
        let error_s =
            60.0 * trip["delay_min"].as_f64().unwrap() - (visit.passed - visit.due) as f64;
        assert!(error_s.abs() <= trip["uncertainty_s"].as_f64().unwrap());
    }
    assert_has!(folder.json(&words("witness --date-range 2026-06-16")), { "unmeasured_count": 0 });
    let of_one_bus = folder.json(&words("witness --where vehicle=BUS-1"));
    assert!(of_one_bus["unmeasured_count"].is_null());
}

#[test]
fn ten_arrivals_moved_to_look_on_time_are_listed_and_no_honest_trip() {
    let folder = witnessed(Town {
        days: 5,
        moved: 10,
        ..Town::default()
    });
    let moved = BTreeSet::from_iter(lines(&folder, "moved.txt"));
    assert_eq!(moved.len(), 10);
    let mut client = Client::start(&folder, &[]);
    let answer = client.ask("check_against_positions", json!({}));
    assert_eq!(listed(&answer["trips"]), moved);
    assert_has!(answer, { "trip_count": 240, "contradicted_count": 10, "hidden_late_count": 10 });
    let ranking = client.ask("rank_routes", json!({}));
    assert!(is_doubted(&ranking), "{ranking}");
    for (_, lines) in ARCHIVE_COMMANDS
        .lines()
        .filter_map(|line| line.split_once(": "))
    {
        lines
            .split("; ")
            .for_each(|line| assert_runs_its_script(&folder, line));
    }

    // The export stays official, and the tools are listed only where there is an archive.
    drop(client);
    ingest(&folder, "trips.csv").ok();
    let mut client = Client::start(&folder, &[]);
    assert_eq!(
        client.ask("rank_routes", json!({}))["routes"],
        ranking["routes"]
    );
    assert!(
        client
            .tools()
            .iter()
            .all(|tool| !ARCHIVE_COMMANDS.contains(tool))
    );
}

#[test]
fn the_witness_accuses_nobody_by_chance_and_finds_what_was_moved() {
    const WEEKS: u64 = 60;
    const CHANGED_WEEKS: u64 = 10;
    let mut accusing_weeks = 0;
    let mut doubted_weeks = [0, 0];
    let mut found = 0;
    let mut planted = 0;
    for (seed, moved) in (0..WEEKS)
        .map(|seed| (seed, 0))
        .chain((0..CHANGED_WEEKS).map(|seed| (seed, 10)))
    {
        let folder = written(Town {
            days: 5,
            seed: 100 + seed,
            moved,
            ..Town::default()
        });
        // Every other week, the pings name no trip.
        folder.write(
            "pings.toml",
            if seed % 2 == 0 {
                "[pings]"
            } else {
                "[pings]\ntrip_id = ''"
            },
        );
        ingest(
            &folder,
            "trips.csv --realtime pings.csv --profile pings.toml",
        )
        .ok();
        let truly_moved = BTreeSet::from_iter(lines(&folder, "moved.txt"));
        let answer = folder.json(&["witness"]);
        let listed = listed(&answer["trips"]);
        accusing_weeks +=
            u64::from(moved == 0 && (!listed.is_empty() || answer["unmeasured_count"] != 0));
        found += listed.intersection(&truly_moved).count();
        planted += truly_moved.len();
        doubted_weeks[moved.min(1)] += u64::from(is_doubted(&folder.json(&["rank"])));
    }
    println!(
        "rate: of {WEEKS} honest weeks, {accusing_weeks} list a trip; doubted, honest and changed: {doubted_weeks:?}; found {found} of {planted}"
    );
    assert!(20 * accusing_weeks <= WEEKS && 20 * doubted_weeks[0] <= WEEKS);
    assert!(doubted_weeks[1] == CHANGED_WEEKS && 100 * found >= 95 * planted);
}
