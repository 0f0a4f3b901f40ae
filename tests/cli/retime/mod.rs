//! `tripseal retime`: a timetable made from earlier weeks and tested on later ones.

mod calibration;
mod method;
mod outputs;
mod show;

use serde_json::Value;

use crate::support::Folder;
use crate::support::outside::sqlite3;

/// Each changed departure as "07:05 60 > 07:05 66": when it leaves and how long it has, now and as proposed.
fn changes(answer: &Value) -> Vec<String> {
    let changed = answer["departures"].as_array().unwrap().iter();
    let in_brief = |own: &Value| {
        let [old, new] =
            ["departure", "proposed_departure"].map(|field| own[field].as_str().unwrap());
        let [run, new_run] =
            ["scheduled_run_min", "proposed_run_min"].map(|field| own[field].as_f64().unwrap());
        format!("{old} {run} > {new} {new_run}")
    };
    changed
        .filter(|own| own["finding"] == "changed")
        .map(in_brief)
        .collect()
}

/// The script's own replay, in the stock shell, gives each route's backtest.
fn assert_the_shell_agrees(folder: &Folder, arguments: &[&str]) {
    let rows = sqlite3(folder, &folder.run(&[arguments, &["--sql"]].concat()).ok());
    let answer = folder.json(arguments);
    for route in answer["routes"].as_array().unwrap() {
        let is_its =
            |row: &&Value| row["part"] == "routes.*" && row["route_id"] == route["route_id"];
        let row = rows.iter().find(is_its).unwrap();
        for field in ["trip_count", "late_count", "proposed_late_count"] {
            assert_eq!(row[field], route[field], "{field} of {route}");
        }
    }
}
