//! Proposals for an operations lead's month, and for a real railway's year.

use serde_json::json;

use super::{assert_the_shell_agrees, changes};
use crate::clients::typescript_answers;
use crate::support::outside::data;
use crate::support::{Folder, assert_has, repo};

/// Its R-03's first two trips overrun by half an hour, R-02 was cured in July, and 8 July was a flood.
fn month() -> Folder {
    let [export, flood] =
        ["month.csv.gz", "flood.csv"].map(|name| repo(&format!("tests/cases/month/{name}")));
    Folder::ingested(&[&export, "--exceptions", &flood])
}

#[test]
fn only_the_two_that_overrun_get_longer_and_the_trips_after_them_are_no_longer_late() {
    let answer = month().json(&["retime"]);
    let departures = answer["departures"].as_array().unwrap();
    let longer = departures
        .iter()
        .filter(|own| own["proposed_run_min"] != own["scheduled_run_min"]);
    assert_has!(json!(Vec::from_iter(longer)), [
        { "route_id": "R-03", "departure": "07:05", "proposed_departure": "07:05" },
        { "route_id": "R-03", "departure": "07:25", "proposed_departure": "07:25" },
    ]);
    assert_has!(answer, { "changed_count": 6, "backtest": { "clash_count": 0 } });
    for (own, departure) in departures[2..6]
        .iter()
        .zip(["08:13", "08:33", "09:21", "09:41"])
    {
        assert_has!(own, { "departure": departure, "proposed_late_count": 0 });
        assert!(own["late_pct"].as_f64() > Some(80.0), "{own}");
    }
    let routes = answer["routes"].as_array().unwrap();
    let cured = routes
        .iter()
        .find(|route| route["route_id"] == "R-02")
        .unwrap();
    assert_eq!(cured["finding"], "late_only_earlier");
}

#[test]
#[ignore = "needs the sqlite3 shell"]
fn the_stock_shell_gives_the_months_backtest() {
    let [export, contract] =
        ["month.csv.gz", "contract.toml"].map(|name| repo(&format!("tests/cases/month/{name}")));
    assert_the_shell_agrees(
        &Folder::ingested(&[&export, "--contract", &contract]),
        &["retime"],
    );
}

#[test]
#[ignore = "needs Node with tests/clients installed"]
fn the_official_client_gets_a_proposal() {
    let answers = typescript_answers(
        &month(),
        &json!([["propose_timetable", { "route_id": "3" }]]),
    );
    assert_has!(answers[0], { "changed_count": 6 });
}

#[test]
#[ignore = "needs the outside data"]
fn a_year_of_a_railway_is_made_from_its_first_half_and_tested_on_its_second() {
    let export = data("hsp-norwich-london-2022.csv.gz");
    // At 10 minutes and 80% it has nothing to cure.
    let folder = Folder::ingested(&[
        &export,
        "--profile",
        "national-rail-hsp",
        "--threshold",
        "2",
        "--target",
        "90",
    ]);
    let answer = folder.json(&["retime", "--limit", "20"]);
    println!(
        "{}\n{:#}\n{:#?}",
        answer["summary"],
        answer["backtest"],
        changes(&answer)
    );
    assert_has!(answer, { "made_from": { "to": "2022-07-01" }, "backtest": { "dates": { "from": "2022-07-02" } } });
    let late: u64 = folder.select(
        "SELECT count(*) FROM trips WHERE status = 'clean' AND service_date >= '2022-07-02' AND arrival_delay_s >= 120
         AND scheduled_departure_unix NOT NULL",
    );
    assert_eq!(answer["backtest"]["late_count"], late);
    assert!(answer["backtest"]["proposed_late_count"].as_u64() < Some(late));
    assert_the_shell_agrees(&folder, &["retime", "--limit", "20"]);
}
