//! Contracts: what ingest takes, what the statements say, and each party's page.

mod along;
mod clauses;
mod dealings;
mod held;
mod month;
mod page;
mod papers;
mod pay;
mod periods;
mod plain;
mod property;
mod random;
mod sealing;
mod spoiling;

use std::sync::LazyLock;

use serde_json::Value;

use crate::support::export::{HEADER, Trip, trip};
use crate::support::{Folder, Run, repo};

const OPENING: &str =
    "name = \"Test\"\ncurrency = \"INR\"\nparty = \"operator\"\nperiod = \"month\"\n";
const LATE: &str = "[[trip_charge]]\nclause = \"1\"\nevent = \"late_arrival\"\nbands = [{ from_min = 10, amount = 200 }]\n";

/// A trip, with the operator's own columns.
#[derive(Debug, Clone)]
struct Owned {
    trip: Trip,
    operator: String,
    is_cancelled: bool,
}

/// Days count from Monday 15 June 2026.
fn owned(operator: &str, route: &str, day: i64, slot: i64, delay_min: i64) -> Owned {
    Owned {
        trip: trip(route, day, slot, delay_min),
        operator: operator.into(),
        is_cancelled: false,
    }
}

impl Owned {
    fn cancelled(self) -> Self {
        Self {
            is_cancelled: true,
            ..self.unmeasured()
        }
    }

    fn unmeasured(mut self) -> Self {
        self.trip.delay_s = None;
        self
    }

    fn on(mut self, vehicle: &str) -> Self {
        self.trip.vehicle = vehicle.into();
        self
    }
}

fn export(trips: &[Owned]) -> String {
    let line = |own: &Owned| {
        let status = if own.is_cancelled {
            "cancelled"
        } else {
            "completed"
        };
        let line = own.trip.line();
        let mut cells: Vec<&str> = line.split(',').collect();
        if own.is_cancelled {
            cells[7] = "";
        }
        format!(
            "{},{status},\"{}\"\n",
            cells.join(","),
            own.operator.replace('"', "\"\"")
        )
    };
    format!(
        "{HEADER},status,operator\n{}",
        trips.iter().map(line).collect::<String>()
    )
}

fn run(folder: &Folder, line: &str) -> Run {
    folder.run(&line.split_whitespace().collect::<Vec<_>>())
}

/// With trips.csv and contract.toml, and nothing sealed yet.
fn prepared(trips: &[Owned], contract: &str) -> Folder {
    let folder = Folder::new();
    folder.write("trips.csv", export(trips));
    folder.write("contract.toml", contract);
    folder
}

const INGEST: &str = "ingest trips.csv --contract contract.toml --accept-faults --force";

#[track_caller]
fn sealed(trips: &[Owned], clauses: &str) -> Folder {
    let folder = prepared(trips, &format!("{OPENING}{clauses}"));
    run(&folder, INGEST).ok();
    folder
}

fn paise(amount: &Value) -> i64 {
    amount.as_str().unwrap().replace('.', "").parse().unwrap()
}

fn month_file(name: &str) -> String {
    repo(&format!("tests/cases/month/{name}"))
}

/// Nine weeks under their contract, with the flood excepted.
pub fn month() -> Folder {
    static SEALED: LazyLock<Vec<u8>> = LazyLock::new(|| {
        let [export, contract, flood] =
            ["month.csv.gz", "contract.toml", "flood.csv"].map(month_file);
        Folder::ingested(&[&export, "--contract", &contract, "--exceptions", &flood])
            .read("trips.db")
    });
    let folder = Folder::new();
    folder.write("trips.db", &*SEALED);
    folder
}

#[track_caller]
fn ask(folder: &Folder, flags: &str) -> Value {
    serde_json::from_str(&run(folder, &format!("statement --json {flags}")).ok()).unwrap()
}
