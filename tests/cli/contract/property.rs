//! Random contracts against a plain calculation.

use fastrand::Rng;
use serde_json::{Value, json};

use super::plain::{EXCEPTIONS, Edges};
use super::random::{Contract, any_trips};
use super::{INGEST, ask, prepared, run};
use crate::support::outside::sqlite3;
use crate::support::{Folder, assert_has};

/// A sealed file, and the statements that it must give.
fn draw(seed: u64, edges: &mut Edges) -> (Folder, Vec<Value>) {
    let random = &mut Rng::with_seed(seed);
    let trips = any_trips(random);
    let contract = Contract::any(random);
    let folder = prepared(&trips, &contract.toml());
    folder.write("waived.csv", EXCEPTIONS);
    run(&folder, &format!("{INGEST} --exceptions waived.csv")).ok();
    (folder, contract.statements(&trips, edges))
}

#[test]
fn statements_agree_with_a_plain_calculation() {
    let mut edges = Edges::new();
    for seed in 0..30 {
        let (folder, expected) = draw(seed, &mut edges);
        assert_has!(ask(&folder, "")["statements"], expected);
    }
    assert!(
        edges.len() == 5 && edges.values().all(|&times| times >= 5),
        "{edges:?}"
    );
}

#[test]
#[ignore = "needs the sqlite3 shell"]
fn so_does_the_stock_shell() {
    for seed in 100..130 {
        let (folder, expected) = draw(seed, &mut Edges::new());
        let rows = sqlite3(&folder, &run(&folder, "statement --sql").ok());
        for mut statement in expected {
            let own: Vec<_> = rows
                .iter()
                .filter(|row| {
                    row["party"] == statement["party"] && row["period"] == statement["period"]
                })
                .collect();
            assert_has!(
                json!(own),
                statement.as_object_mut().unwrap().remove("lines")
            );
            statement["capped"] = u8::from(statement["capped"] == true).into();
            assert_has!(own[0], statement);
        }
    }
}
