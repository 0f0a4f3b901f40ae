//! A full scan where a look-up belongs fails here, with no timer.

use crate::one_truth::{
    CONTRACT_COMMANDS, TIMETABLE_COMMANDS, TRIP_COMMANDS, sample_for_every_tool, traced,
};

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
#[ignore = "slow without optimisation"]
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
            if !["'common flags'", "'a search for doubts'"]
                .iter()
                .any(|part| statement.contains(part))
            {
                assert_eq!(scans(&statement), [""; 0], "{statement}");
            }
        }
    }
}
