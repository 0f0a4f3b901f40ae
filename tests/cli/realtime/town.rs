//! Generated pings with noise and faults, against what the buses really did.

use std::collections::HashMap;

use tripseal::synthetic::Town;

use super::street::ingest;
use crate::support::Folder;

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

pub fn lines(folder: &Folder, name: &str) -> Vec<String> {
    String::from_utf8(folder.read(name))
        .unwrap()
        .lines()
        .skip(1)
        .map(Into::into)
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
