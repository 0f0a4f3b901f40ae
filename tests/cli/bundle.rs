//! The MCP bundle, held to the official `mcpb` tool.

use serde_json::{Value, json};

use crate::support::mcp::Client;
use crate::support::{BINARY, Folder, Run, assert_has, assert_says, repo};

#[test]
#[ignore = "needs Node with tests/clients installed, and strip"]
fn it_validates_unpacks_and_serves_from_a_clean_folder() {
    let (maker, desk) = (Folder::sample(), Folder::new());
    let run = |folder: &Folder, program: &str, arguments: &[&str]| {
        Run::of(&mut folder.program(program, arguments), b"").ok()
    };
    // Most of an unoptimised build is symbols, which take long to compress.
    run(&maker, "strip", &["-o", "tripseal", BINARY]);
    run(
        &maker,
        maker.path("tripseal").to_str().unwrap(),
        &["bundle"],
    );
    desk.write("tripseal.mcpb", maker.read("tripseal.mcpb"));
    desk.write("June.db", maker.read("trips.db"));
    desk.write(
        "My exports/week.csv",
        std::fs::read(repo("data/trips.csv")).unwrap(),
    );
    drop(maker);

    let mcpb = repo("tests/clients/node_modules/.bin/mcpb");
    run(&desk, &mcpb, &["unpack", "tripseal.mcpb", "installed"]);
    run(&desk, "chmod", &["a-x", "installed/server/tripseal"]);
    assert_says(
        &run(&desk, &mcpb, &["validate", "installed/manifest.json"]),
        &["passes"],
    );
    let ask = |picked: Value| -> Value {
        let arguments = [
            &repo("tests/clients/bundle.mjs"),
            "installed",
            &picked.to_string(),
        ];
        serde_json::from_str(&run(&desk, "node", &arguments)).unwrap()
    };
    let (exports, file) = (desk.path("My exports"), desk.path("June.db"));
    for (picked, name) in [
        (json!({ "exports": exports }), "0001-to-2026-06-19.db"),
        (json!({ "sealed_file": file }), "June.db"),
        (
            json!({ "exports": exports, "sealed_file": file }),
            "June.db",
        ),
    ] {
        let answer = &ask(picked)["structuredContent"];
        assert_has!(answer, { "late_count": 6, "trip_count": 8 });
        assert_says(&answer["provenance"]["command"], &[name]);
    }
    assert_says(&ask(json!({})), &["No exports have been picked yet"]);
}

#[test]
fn a_wrong_pick_is_explained_through_the_assistant() {
    let folder = Folder::new();
    folder.write("week.csv", "trip_id\n");
    for (pick, words) in [
        (
            "--picked-file=week.csv",
            ["week.csv is not a tripseal file", "pick the folder"],
        ),
        (
            "--picked-file=${user_config.sealed_file}",
            ["No exports have been picked", "pick the folder"],
        ),
        ("--picked-folder=gone", ["gone", "Check the path"]),
    ] {
        assert_says(
            &Client::start(&folder, &[pick]).error("rank_routes", json!({})),
            &words,
        );
    }
    folder
        .run(&["bundle", "--output", "week.csv"])
        .fails(2, &[".mcpb"]);
    assert_eq!(folder.listing(), ["week.csv"]);
}
