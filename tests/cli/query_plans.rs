//! A full scan where a look-up belongs fails here, with no timer.

use crate::one_truth::{
    CONTRACT_COMMANDS, TIMETABLE_COMMANDS, TRIP_COMMANDS, sample_for_every_tool, traced,
};
use crate::support::export::{export, trip};
use crate::support::{Folder, Run, words};

/// The tables that grow with every row of an export or a feed.
const LARGE: [&str; 8] = [
    "trips",
    "kept_trips",
    "flags",
    "duplicates",
    "corrections",
    "gtfs_stop_times",
    "gtfs_shapes",
    "gtfs_matches",
];

#[test]
fn no_tool_scans_a_large_table() {
    let folder = sample_for_every_tool();
    let connection = rusqlite::Connection::open(folder.unlock()).unwrap();
    let scans = |statement: &str| -> Vec<String> {
        let mut explain = connection
            .prepare(&format!("EXPLAIN QUERY PLAN {statement}"))
            .unwrap();
        let steps = explain.raw_query().mapped(|row| row.get::<_, String>(3));
        let reads_it_all = |step: &String| {
            let is_whole = step.starts_with("SCAN") || step.contains("AUTOMATIC");
            is_whole && LARGE.contains(&step.split(' ').nth(1).unwrap())
        };
        steps.map(Result::unwrap).filter(reads_it_all).collect()
    };
    assert_eq!(
        scans("SELECT * FROM trips WHERE trip_id = 'x'"),
        ["SCAN trips"]
    );

    let commands = [TRIP_COMMANDS, CONTRACT_COMMANDS, TIMETABLE_COMMANDS].concat();
    for (_, lines) in commands.lines().filter_map(|line| line.split_once(": ")) {
        for statement in lines.split("; ").flat_map(|line| traced(&folder, line)) {
            // Only describe_dataset asks the first, and the second is made once for an open file.
            // The third reads every duplicate, which are fewer than the trips that a statement reads.
            if !["'common flags'", "'a search for doubts'", "TABLE rivals"]
                .iter()
                .any(|part| statement.contains(part))
            {
                assert_eq!(scans(&statement), [""; 0], "{statement}");
            }
            // A statement's steps leave tables for those that follow, and end by dropping them.
            let mut step = connection.prepare(&statement).unwrap();
            if step.column_count() == 0 {
                step.raw_execute().unwrap();
            }
        }
    }
}

/// How many steps SQLite takes for a command line.
fn steps(folder: &Folder, line: &str) -> u64 {
    let mut command = folder.command(&words(line));
    command
        .env("TRIPSEAL_TRACE", "steps")
        .env("TRIPSEAL_CACHE_ABOVE", "0");
    let run = Run::of(command.arg("--json"), b"");
    assert_eq!(run.code, Some(0), "{line}: {run:?}");
    run.err
        .lines()
        .map(|steps| steps.parse::<u64>().unwrap())
        .sum()
}

/// A range of row ids plans as a search even where it holds every row, so only the work done shows that.
#[test]
fn no_tool_reads_more_rows_of_a_file_that_has_more() {
    const MORE_ROWS: u64 = 3000;
    // The same routes, buses, days and delays. Only R-2 has more trips, each under an id of its own.
    let [small, large] = [500, 500 + MORE_ROWS as i64].map(|rows| {
        let own = (0..30).map(|day| trip("R-1", day, 0, 2 * (day % 7)));
        let others = (0..rows).map(|number| {
            let mut trip = trip("R-2", number % 30, number % 4, number % 11);
            trip.id = format!("other-{number}");
            trip.vehicle = format!("other-{}", number % 19);
            trip
        });
        Folder::with_export(export(&Vec::from_iter(own.chain(others))), &[])
    });
    let more_steps = |line| steps(&large, line).saturating_sub(steps(&small, line));
    // There is no index of delays, so this one does read them all.
    assert!(more_steps("trips --worst-first --limit 1") > 3 * MORE_ROWS);
    for line in [
        "route R-1",
        "explain R-1",
        "challenge R-1",
        "trips R-1 --late-only",
        "quality R-1",
        "describe",
        "rank",
        "breakdown day",
        "breakdown vehicle --then-by hour",
        "breakdown delay",
        "benchmark us-dot",
    ] {
        let more = more_steps(line);
        assert!(more < MORE_ROWS, "{line} takes {more} more steps");
    }
}
