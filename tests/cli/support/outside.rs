//! Outside data and programs. A test that uses these is `#[ignore]`d with its reason, `.ci/run` runs it,
//! and it fails if what it needs is missing.

use serde_json::Value;

use super::{Folder, Run, repo};

/// A file that others published, from the folder named by `TRIPSEAL_OUTSIDE_DATA`.
pub fn data(name: &str) -> String {
    let folder = std::env::var("TRIPSEAL_OUTSIDE_DATA").unwrap_or_else(|_| repo("../shared/data"));
    let path = std::path::absolute(folder).unwrap().join(name);
    assert!(
        path.exists(),
        "{} is missing; set TRIPSEAL_OUTSIDE_DATA",
        path.display()
    );
    path.to_str().unwrap().to_owned()
}

pub fn mumbai_csv() -> String {
    data("mumbai-north-2026-06-15.csv")
}

pub fn mumbai() -> Folder {
    Folder::ingested(&[&mumbai_csv()])
}

/// Runs `script` in the stock shell on `trips.db`, and gives every row of every result.
pub fn sqlite3(folder: &Folder, script: &str) -> Vec<Value> {
    let output = Run::of(
        &mut folder.program("sqlite3", &["-readonly", "-json", "trips.db"]),
        script.as_bytes(),
    )
    .ok();
    serde_json::Deserializer::from_str(&output)
        .into_iter::<Vec<Value>>()
        .flat_map(Result::unwrap)
        .collect()
}

/// Runs `script` in bash, with the binary under test on the path.
pub fn bash(folder: &Folder, script: &str) -> Run {
    let own = std::path::Path::new(super::BINARY)
        .parent()
        .unwrap()
        .to_owned();
    let inherited = std::env::var_os("PATH").unwrap();
    let path =
        std::env::join_paths([own].into_iter().chain(std::env::split_paths(&inherited))).unwrap();
    Run::of(
        folder
            .program("bash", &["-euo", "pipefail", "-c", script])
            .env("PATH", path),
        b"",
    )
}
