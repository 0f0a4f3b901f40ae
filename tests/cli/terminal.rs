//! What reaches a terminal, a pipe or a spreadsheet.

use std::process::Stdio;

use serde_json::Value;

use crate::support::export::{Trip, export, trip};
use crate::support::outside::bash;
use crate::support::{BINARY, Folder, Run, assert_has, assert_says, repo};

const QUESTIONS: [&str; 9] = [
    "describe",
    "trips",
    "quality",
    "rank",
    "breakdown vehicle",
    "route 12",
    "explain 12",
    "challenge 12",
    "route 0",
];

fn words(question: &str) -> Vec<&str> {
    question.split(' ').collect()
}

#[test]
fn control_characters_never_come_out() {
    let nasty = "\u{1b}]0;x\u{7}\u{9b}2J\u{202e}\u{7f}";
    let row = |n: i64| Trip {
        id: format!("{n}{nasty}"),
        vehicle: format!("B{nasty}"),
        delay_s: Some(900).filter(|_| n > 0),
        ..trip("12", 0, n, 0)
    };
    let folder = Folder::new();
    folder.write(
        "trips.csv",
        export(&[row(0), row(1), trip(&format!("R{nasty}"), 0, 0, 20)]) + nasty + " footer",
    );
    let mut runs = vec![
        folder.run(&["inspect", "trips.csv"]),
        folder.run(&["ingest", "trips.csv"]),
        folder.run(&["ingest", nasty]),
    ];
    for output in ["--db=trips.db", "--json", "--csv", "--sql"] {
        runs.extend(
            QUESTIONS.map(|question| folder.run(&[words(question), vec![output]].concat())),
        );
    }
    let printed: String = runs.into_iter().map(|run| run.out + &run.err).collect();
    assert!(
        !printed.contains(|c: char| nasty.contains(c) && !c.is_ascii_graphic()),
        "{printed:?}"
    );
    assert_says(&printed, &["\\u{1b}]0;x"]);
    assert_has!(folder.json(&["trips", "12"])["trips"][0], { "trip_id": format!("0{nasty}") });
}

#[test]
fn output_fits_the_window() {
    let folder = Folder::sample();
    for (question, width) in QUESTIONS
        .iter()
        .flat_map(|question| [72, 100].map(|width| (question, width)))
    {
        let run = Run::of(
            folder
                .command(&words(question))
                .env("COLUMNS", width.to_string()),
            b"",
        );
        assert!(
            run.out.len() > 100 && run.out.lines().all(|line| line.chars().count() <= width),
            "{}",
            run.out
        );
    }
}

#[test]
fn csv_has_every_row_and_no_formula() {
    let ids = ["=1+1", "+1", "-1", "@SUM(A1)"];
    let trips: Vec<_> = (0..300)
        .map(|n| Trip {
            id: ids.get(n).map_or(format!("T{n}"), |&id| id.into()),
            ..trip("R", n as i64, 0, -2)
        })
        .collect();
    let csv = Folder::with_export(export(&trips), &[])
        .run(&["trips", "--csv"])
        .ok();
    let rows: Vec<std::collections::HashMap<String, String>> =
        csv::Reader::from_reader(csv.as_bytes())
            .deserialize()
            .map(Result::unwrap)
            .collect();
    assert_eq!(rows.len(), 300);
    assert_eq!(
        rows[..4]
            .iter()
            .map(|row| row["trip_id"].clone())
            .collect::<Vec<_>>(),
        ids.map(|id| format!("'{id}"))
    );
    assert_eq!(rows[0]["arrival_delay_min"], "-2.0");

    let folder = Folder::sample();
    assert_says(
        &folder.run(&["rank", "--csv=unranked"]).ok(),
        &["route_id,route_label,reason", "R-21,Route 21,too_few_trips"],
    );
    assert_says(
        &folder.run(&["breakdown", "delay", "--csv"]).ok(),
        &["from_min,to_min,trip_count"],
    );
    assert_eq!(
        folder
            .run(&["trips", "99", "--csv"])
            .fails(3, &["No route matches"])
            .out,
        ""
    );
}

#[test]
fn a_closed_pipe_is_quiet() {
    let folder = Folder::sample();
    for arguments in [
        &["trips", "--csv"][..],
        &["trips"],
        &["completions", "bash"],
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = folder
            .command(arguments)
            .stdout(writer)
            .stderr(Stdio::piped())
            .output()
            .unwrap();
        assert_eq!(
            (
                output.status.code(),
                String::from_utf8_lossy(&output.stderr).as_ref()
            ),
            (Some(0), "")
        );
    }
}

#[test]
#[ignore = "needs script, from util-linux, for a terminal"]
fn a_terminal_gets_progress_and_bold_unless_no_color_is_set() {
    let folder = Folder::new();
    let on_terminal = |command: &str| {
        bash(
            &folder,
            &format!("TERM=xterm script -qec \"stty cols 100 rows 30; {command}\" /dev/null"),
        )
        .ok()
    };
    assert_says(
        &on_terminal(&format!("tripseal ingest '{}'", repo("data/trips.csv"))),
        &["reading trips.csv"],
    );
    assert_says(&on_terminal("tripseal rank"), &["\u{1b}[1mRanked"]);
    assert!(!on_terminal("NO_COLOR=1 tripseal rank").contains('\u{1b}'));
}

#[test]
fn every_help_has_an_example_and_every_tools_example_runs() {
    let folder = Folder::sample();
    folder.write(
        "exports/trips.csv",
        std::fs::read(repo("data/trips.csv")).unwrap(),
    );
    let mut served = crate::support::mcp::Client::start(&folder, &["--exports", "exports"]);
    served.ask("describe_dataset", serde_json::json!({}));
    let help = folder.run(&["--help"]).ok();
    let listed = help
        .lines()
        .skip_while(|line| *line != "Seal exports:")
        .take_while(|line| *line != "Options:");
    let commands: Vec<&str> = listed
        .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
        .filter(|name| !["", "help"].contains(name))
        .collect();
    assert!(commands.len() > 15);
    for command in commands {
        let help = folder.run(&[command, "--help"]).ok();
        let example = help
            .split("Example:\n  ")
            .nth(1)
            .unwrap_or_else(|| panic!("{command} has no example"))
            .lines()
            .next()
            .unwrap();
        assert_says(example, &[&format!("tripseal {command}")]);
        if help.contains("The MCP tool is") {
            // Outside quotes, words are split at spaces.
            let words = example.split('"').enumerate().flat_map(|(at, part)| {
                if at % 2 == 1 {
                    vec![part]
                } else {
                    part.split_whitespace().collect()
                }
            });
            let run = folder.run(&words.skip(1).collect::<Vec<_>>());
            assert!(matches!(run.code, Some(0 | 3)), "{example}: {run:?}");
        }
    }
}

#[test]
fn config_gives_a_command_that_serves_from_any_folder() {
    let folder = Folder::sample();
    for (client, key) in [
        ("claude-desktop", "mcpServers"),
        ("cursor", "mcpServers"),
        ("vscode", "servers"),
    ] {
        let server = serde_json::from_str::<Value>(&folder.run(&["config", client]).ok()).unwrap()
            [key]["tripseal"]
            .take();
        let arguments: Vec<&str> = server["args"]
            .as_array()
            .unwrap()
            .iter()
            .filter_map(Value::as_str)
            .collect();
        Run::of(
            &mut Folder::new().program(server["command"].as_str().unwrap(), &arguments),
            b"",
        )
        .ok();
    }
    let binary = std::path::absolute(BINARY).unwrap().display().to_string();
    assert_says(
        &folder.run(&["config", "claude-code"]).ok(),
        &["claude mcp add tripseal --", &binary],
    );
    assert_says(
        &folder.run(&["completions", "zsh"]).ok(),
        &["#compdef tripseal", "--date-range"],
    );
}

#[test]
fn sample_writes_the_sample_and_overwrites_nothing() {
    let folder = Folder::new();
    folder.run(&["sample"]).ok();
    assert_eq!(
        folder.read("trips.csv"),
        std::fs::read(repo("data/trips.csv")).unwrap()
    );
    folder.write("trips.csv", "mine");
    folder.run(&["sample"]).fails(1, &["already exists"]);
    assert_eq!(folder.read("trips.csv"), b"mine");
}
