//! Exports that were once misread or refused. The small files are in `tests/cases/reading/`.

mod containers;
mod drafts;
mod earlier_rules;
mod headers;
mod limits;
mod misread;
mod outside;
mod parquet;
mod stops;
mod tides;
mod workbooks;
mod zones;

use serde_json::Value;

use crate::support::{Folder, repo};

fn case(name: &str) -> String {
    repo(&format!("tests/cases/reading/{name}"))
}

fn case_text(name: &str) -> String {
    std::fs::read_to_string(case(name)).unwrap()
}

/// Every row of the sealed file.
fn trips(folder: &Folder) -> Value {
    folder.json(&["trips"])["trips"].take()
}

/// The one row with this id.
#[track_caller]
fn trip(folder: &Folder, id: &str) -> Value {
    let mut found = folder.json(&["trips", "--trip-id", id]);
    assert_eq!(found["total"], 1, "{found:#}");
    found["trips"][0].take()
}

/// Each row's delay in minutes, in the order of the sealed file.
fn delays(folder: &Folder) -> Vec<Option<f64>> {
    let rows = trips(folder);
    let rows = rows.as_array().unwrap().iter();
    rows.map(|row| row["arrival_delay_min"].as_f64()).collect()
}

/// The header, then the other lines from the last to the first.
fn upside_down(csv: &str) -> String {
    let mut lines: Vec<&str> = csv.lines().collect();
    lines[1..].reverse();
    lines.join("\n")
}

/// Seals `export` with the profile that `inspect` drafts for it, unedited.
#[track_caller]
fn by_starter_profile(export: &str) -> Folder {
    let folder = Folder::new();
    let draft = folder.run(&["inspect", export, "--starter-profile"]).ok();
    folder.write("draft.toml", &draft);
    let run = folder.run(&["ingest", export, "--profile", "draft.toml"]);
    assert_eq!(run.code, Some(0), "{draft}\n{}", run.err);
    folder
}
