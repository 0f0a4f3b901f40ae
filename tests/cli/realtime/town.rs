//! Generated pings with noise and faults, against what the buses really did.

use std::collections::{BTreeSet, HashMap};

use serde_json::{Value, json};
use tripseal::synthetic::Town;

use super::street::ingest;
use crate::one_truth::{ARCHIVE_COMMANDS, assert_runs_its_script};
use crate::support::mcp::Client;
use crate::support::{Folder, assert_has, column};

pub fn written(town: Town) -> Folder {
    let folder = Folder::new();
    town.write(folder.root()).unwrap();
    folder
}

/// The export, with its pings as a witness.
pub fn witnessed(town: Town) -> Folder {
    let folder = written(town);
    ingest(&folder, "trips.csv --realtime pings.csv").ok();
    folder
}

fn lines(folder: &Folder, name: &str) -> Vec<String> {
    String::from_utf8(folder.read(name))
        .unwrap()
        .lines()
        .skip(1)
        .map(Into::into)
        .collect()
}

fn listed(answer: &Value) -> BTreeSet<String> {
    let [dates, ids] = ["service_date", "trip_id"].map(|field| column(&answer["trips"], field));
    dates
        .iter()
        .zip(ids)
        .map(|(date, id)| format!("{date},{id}"))
        .collect()
}

fn assert_accurate(town: Town) {
    let folder = written(town);
    ingest(&folder, "--realtime pings.csv").ok();
    let lines = lines(&folder, "truth.csv");
    let truth: HashMap<&str, &str> = lines
        .iter()
        .map(|line| line.rsplit_once(',').unwrap())
        .collect();
    for (name, condition) in [
        ("all", "1"),
        ("first stops", "position = 'start'"),
        ("last stops", "position = 'end'"),
        ("loops", "route_id % 3 = 2"),
        ("no shape", "route_id % 3 = 0"),
    ] {
        let visits: String = folder.select(&format!(
            "SELECT json_group_array(json_array(service_date || ',' || trip_id || ',' || stop_order, iif(basis NOT NULL, passed_unix, NULL), uncertainty_s))
             FROM stop_visits JOIN trips USING (row_id) WHERE {condition}"
        ));
        let visits: Vec<(String, Option<i64>, Option<i64>)> =
            serde_json::from_str(&visits).unwrap();
        let mut errors: Vec<(i64, i64)> = visits
            .iter()
            .filter_map(|(key, at, uncertainty_s)| {
                Some((
                    ((*at)? - truth[&**key].parse::<i64>().unwrap()).abs(),
                    (*uncertainty_s)?,
                ))
            })
            .collect();
        errors.sort_unstable();
        let [median, p95] = [50, 95].map(|percent| errors[errors.len() * percent / 100].0);
        let measured = errors.len() as f64 / visits.len() as f64;
        let covered = errors
            .iter()
            .filter(|(error, uncertainty_s)| error <= uncertainty_s)
            .count() as f64
            / errors.len() as f64;
        let stated = errors.iter().map(|error| error.1).sum::<i64>() / errors.len() as i64;
        println!(
            "rate: noise {} m, {name}: {} visits, measured {measured:.4}, median {median} s, p95 {p95} s, mean uncertainty {stated} s, covered {covered:.4}",
            town.noise_m,
            visits.len()
        );
        assert!(
            measured >= 0.9
                && covered >= 0.9
                && median as f64 <= town.noise_m
                && p95 as f64 <= 4.0 * town.noise_m
                && stated <= 90,
            "{name}"
        );
    }
}

#[test]
fn the_stated_uncertainty_covers_the_truth() {
    assert_accurate(Town::default());
}

#[test]
#[ignore = "a slow simulation"]
fn it_does_so_over_a_month_and_with_twice_the_noise() {
    for noise_m in [10.0, 20.0] {
        assert_accurate(Town {
            days: 30,
            noise_m,
            seed: 2,
            ..Town::default()
        });
    }
}

#[test]
#[ignore = "slow without optimisation"]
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
    assert_eq!(listed(&answer), moved);
    assert_has!(answer, { "trip_count": 240, "contradicted_count": 10, "hidden_late_count": 10 });
    let ranking = client.ask("rank_routes", json!({}));
    assert!(
        column(&ranking["doubts"], "code").contains(&"differs_from_positions".into()),
        "{ranking}"
    );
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
#[ignore = "a slow simulation"]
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
        let listed = listed(&folder.json(&["witness"]));
        accusing_weeks += u64::from(moved == 0 && !listed.is_empty());
        found += listed.intersection(&truly_moved).count();
        planted += truly_moved.len();
        doubted_weeks[moved.min(1)] += u64::from(
            column(&folder.json(&["rank"])["doubts"], "code")
                .contains(&"differs_from_positions".into()),
        );
    }
    println!(
        "rate: of {WEEKS} honest weeks, {accusing_weeks} list a trip; doubted, honest and changed: {doubted_weeks:?}; found {found} of {planted}"
    );
    assert!(20 * accusing_weeks <= WEEKS && 20 * doubted_weeks[0] <= WEEKS);
    assert!(doubted_weeks[1] == CHANGED_WEEKS && 100 * found >= 95 * planted);
}
