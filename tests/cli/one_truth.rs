//! Tools run the SQL that `--sql` prints, and the two short cuts past it give the same answers.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::support::export::{HEADER, Trip, trip};
use crate::support::line;
use crate::support::mcp::{Client, call, initialize, request};
use crate::support::outside::mumbai;
use crate::support::{Folder, Run, column, messy, repo};

/// A tool, and command lines that between them reach each of its queries.
pub const TRIP_COMMANDS: &str = "
describe_dataset: describe
get_route_performance: route 12; route 4 --date-range 2026-06-16 --threshold 5 --time-of-day morning
list_trip_details: trips; trips 12 --late-only --worst-first; trips --status flagged
get_data_quality_report: quality; quality 33 --date-range 2026-W25
rank_routes: rank; rank --weekday mon,tue --top 1
review_period: review; review --date-range 2026-06-19 --baseline 2026-06-15..2026-06-18 --without route=4
break_down: breakdown day; breakdown vehicle 12; breakdown delay
explain_delay: explain 12; explain 27
challenge_verdict: challenge 12
compare_periods: compare --date-range 2026-06-18..2026-06-19 --baseline 2026-06-15..2026-06-17
benchmark: benchmark us-dot; benchmark mbta-bus 12";

pub const STOP_COMMANDS: &str = "
get_stop_performance: along; along 12 --direction 0 --timepoints-only; along --stop market
get_headways: headways 7; headways 7 --stop S7-4 --time-of-day morning; headways --stop S7-4";

pub const ARCHIVE_COMMANDS: &str = "
get_archive_coverage: coverage; coverage 2 --date-range 2026-06-16
check_against_positions: witness; witness 1 --date-range 2026-06-15";

pub const CONTRACT_COMMANDS: &str = "
get_statement: statement; statement BUS-0013 --clause all";

/// The sample week, with all that any tool needs.
pub fn sample_for_every_tool() -> Folder {
    Folder::ingested(&[
        &repo("data/trips.csv"),
        "--gtfs",
        &repo("data/gtfs"),
        "--contract",
        &repo("data/contracts/shuttle.toml"),
    ])
}

pub const TIMETABLE_COMMANDS: &str = "
get_service_delivered: delivered; delivered 12 --date-range 2026-W25
search_stops: stops market; stops --lat 19.12 --lon 72.85
find_routes: routes --date 2026-06-15; routes 12
get_departures: departures DEPOT 2026-06-15 08:00
find_journey: journey DEPOT HARBOUR 2026-06-15 08:00
get_route_shape: shape 12
get_transfers: transfers DEPOT
get_fare: fare DEPOT HARBOUR
get_feed_report: feed";

/// The statements that SQLite starts for a command line.
pub fn traced(folder: &Folder, line: &str) -> Vec<String> {
    let mut command = folder.command(&line.split(' ').collect::<Vec<_>>());
    let run = Run::of(command.arg("--json").env("TRIPSEAL_TRACE", "1"), b"");
    assert_eq!(run.code, Some(0), "{line}: {run:?}");
    let lines = run.err.lines();
    lines
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

/// For each statement of a `--sql` script, its lines of SQL, without those that set parameters or name a shared step.
fn printed(script: &str) -> Vec<Vec<String>> {
    let is_framing = |line: &&str| {
        let starts = [
            "REPLACE INTO temp.",
            "DROP ",
            "CREATE TEMP ",
            "SELECT * FROM ",
        ];
        starts.iter().any(|start| line.starts_with(start))
    };
    let own = |line: &str| {
        let mut pieces = line.split("(SELECT value FROM sqlite_parameters WHERE key = '");
        let start = pieces
            .next()
            .unwrap()
            .trim_start_matches("WITH ")
            .to_owned();
        pieces.fold(start, |line, piece| line + &piece.replacen("')", "", 1))
    };
    let lines = |step: &str| {
        step.lines()
            .skip(1)
            .filter(|line| !is_framing(line))
            .map(own)
            .collect()
    };
    script.split("\n-- sql/").skip(1).map(lines).collect()
}

/// A search for a date's rows, a stop or a journey may run these thousands of times. The script reads what it found.
const SEARCH_STEPS: &str = "scope/block scope/blocks timetable/any_service timetable/block_runs
    timetable/linked_trips timetable/longest_run timetable/named_stops
    timetable/network_patterns timetable/network_stops timetable/pattern_calls timetable/pattern_times
    timetable/platforms timetable/route timetable/route_extent timetable/routes timetable/rows_kept timetable/stop
    timetable/stop_routes timetable/stops_by_key timetable/stops_by_word timetable/transfer_rules";

pub fn assert_runs_its_script(folder: &Folder, line: &str) {
    let text = |name| std::fs::read_to_string(repo(&format!("sql/{name}.sql"))).unwrap();
    let search_steps: Vec<String> = SEARCH_STEPS.split_whitespace().map(text).collect();
    let is_search = |sql: &str| {
        let opens = |step: &String| step.lines().next() == sql.lines().next();
        sql.contains("'a search for doubts'") || search_steps.iter().any(opens)
    };
    let words: Vec<&str> = line.split(' ').collect();
    let mut script = printed(&folder.run(&[&words[..], &["--sql"]].concat()).ok());
    let mut ran = traced(folder, line);
    ran.retain(|statement| !is_search(statement));
    for cache in ["trip_packs", "cached_no"] {
        assert!(!ran.concat().contains(cache), "{line} reads the cache");
    }
    assert!(!script.is_empty(), "{line} prints no statement");
    script.retain(|lines| !is_search(&lines[0]));
    assert_eq!(ran.len(), script.len(), "{line} ran {ran:#?}");
    // The steps that one leaves out are held to their results by the tests in audit.rs.
    let bare = |sql: &str| sql.trim_end_matches([',', ';']).replace([' ', '\n'], "");
    for (statement, lines) in ran.iter().zip(script) {
        let whole = bare(statement);
        for own in lines {
            assert!(
                whole.contains(&bare(&own)),
                "{line} printed\n{own}\nbut ran\n{statement}"
            );
        }
    }
}

#[test]
fn the_script_of_one_route_is_short_enough_to_read() {
    let script = Folder::sample().run(&["route", "12", "--sql"]).ok();
    assert!(script.lines().count() < 300, "{script}");
}

fn assert_each_tool_runs_its_script(folder: &Folder, commands: &str) {
    // One week is too few for it. retime/ runs its script in the stock shell.
    let mut tools = BTreeSet::from(["propose_timetable".to_owned()]);
    for (tool, lines) in commands.lines().filter_map(|line| line.split_once(": ")) {
        tools.insert(tool.into());
        for line in lines.split("; ") {
            assert_runs_its_script(folder, line);
        }
    }
    let listed = Client::start(folder, &["--read-only"]).tools();
    assert_eq!(tools, BTreeSet::from_iter(listed));
}

#[test]
fn every_tool_runs_the_statements_that_it_prints() {
    assert_each_tool_runs_its_script(
        &sample_for_every_tool(),
        &[TRIP_COMMANDS, CONTRACT_COMMANDS, TIMETABLE_COMMANDS].concat(),
    );
}

#[test]
fn so_do_the_tools_about_stops() {
    let folder = line::sample();
    for (_, lines) in STOP_COMMANDS
        .lines()
        .filter_map(|line| line.split_once(": "))
    {
        lines.split("; ").for_each(|line| {
            assert_runs_its_script(&folder, &format!("{line} --date-range 2026-06-02"))
        });
    }
}

#[test]
#[ignore = "needs the outside data"]
fn every_tool_runs_the_statements_that_it_prints_on_the_mumbai_week() {
    assert_each_tool_runs_its_script(&mumbai(), TRIP_COMMANDS);
}

const MORE_CLAUSES: &str = "
[[target]]
clause = '4'
measure = 'arrival'
late_from_min = 5
target_pct = 80
step_pct = 2
penalty_pct_per_step = 0.5

[[bus_day_charge]]
clause = '5'
amount = 700
";

/// Twelve crowded and faulty days across a new year, after seven quieter weeks, with cancellations, exceptions and a contract.
fn messy_file(seed: u64, crowded_rows: usize, flags: &str) -> Folder {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut rows = messy::rows(seed, crowded_rows);
    for number in 0..300 {
        let quiet = Trip {
            id: format!("=Q{number}"),
            vehicle: format!("B{}", random.u8(..5)),
            left_late_s: random.i64(-90..90),
            delay_s: Some(random.i64(-9000..40_000) >> random.u8(..8)),
            ..trip(
                ["R-1", "R-2", "R-3"][number % 3],
                random.i64(145..200),
                random.i64(-3..13),
                0,
            )
        };
        let seats = format!(",{},{}", random.u8(..60), 20 * random.u8(..3));
        let offsets_left_out = usize::from(number % 29 == 0);
        rows.push(
            quiet
                .line()
                .replace(",20,40", &seats)
                .replacen("+05:30", "", offsets_left_out),
        );
    }
    random.shuffle(&mut rows);
    let folder = Folder::new();
    for (name, rows) in ["first.csv", "second.csv"]
        .iter()
        .zip(rows.chunks(rows.len().div_ceil(2)))
    {
        let mut export = format!("{HEADER},status,depot,km\n");
        for row in rows {
            let status = if random.u8(..30) == 0 {
                "cancelled"
            } else {
                ""
            };
            let depot = ["East", "west", "West", ""][random.usize(..4)];
            export += &format!("{row},{status},{depot},{}.5\n", random.u8(..4));
        }
        folder.write(name, export);
    }
    folder.write(
        "exceptions.csv",
        "vehicle,route,from,to,reason,approver
         B1,,2026-12-28,,Recall,Ops
         ,R-1,2026-12-20,2026-12-29,Works,Ops",
    );
    let shuttle = std::fs::read_to_string(repo("data/contracts/shuttle.toml")).unwrap();
    let terms = shuttle
        .replace("\"vehicle\"", "\"depot\"")
        .replace("\"month\"", "\"week\"");
    folder.write("contract.toml", terms + MORE_CLAUSES);
    let ingest = format!(
        "ingest first.csv second.csv --exceptions exceptions.csv --contract contract.toml --keep km --accept-faults {flags}"
    );
    folder
        .run(&ingest.split_whitespace().collect::<Vec<_>>())
        .ok();
    folder
}

/// Any value of an argument that chooses, judges or groups trips.
fn any_value(random: &mut fastrand::Rng, name: &str, schema: &Value) -> Option<Value> {
    let choices = match name {
        _ if schema["enum"].is_array() => schema["enum"].clone(),
        _ if schema["type"] == "boolean" => json!([true]),
        "route_id" => json!(["R-1", "R-1", "R-2", "R-3", "O'Neil; --"]),
        "date_range" => json!([
            "2027-01",
            "2026-W53",
            "2026-12-27",
            "2026-12-29..2027-01-04",
            "this week"
        ]),
        "baseline" => json!(["2026-11", "2026-W52", "2026-11-20..2026-12-26"]),
        "late_threshold_min" => json!([0, 0.5, 5, 10, 24, 600]),
        "by" => json!([
            "day",
            "week",
            "month",
            "weekday",
            "hour",
            "time_of_day",
            "departure",
            "route",
            "vehicle",
            "device",
            "delay",
            "load",
            "depot",
            "depot",
            "km"
        ]),
        "then_by" => json!([null, null, "month", "depot", "route", "load"]),
        "sum" => json!([null, "km"]),
        "where" => json!([
            ["depot=East"],
            ["depot=", "depot=west", "route=R-1"],
            ["date=2026-12", "vehicle=B1"]
        ]),
        "without" => json!([["depot=West"], ["date=2026-12-28", "route=R-2", "km=1.5"]]),
        "vehicle" => json!(["B0", "b1", "B4"]),
        "device" => json!(["D-B1", "D-B2"]),
        "weekday" => json!(["monday", "tue,sun", "weekdays", "weekend"]),
        "time_of_day" => json!(["early", "morning", "night", "06:30-14:00", "21:00-08:00"]),
        "standard" => json!(["us-dot", "mbta-bus", "uk-bus", "sbb", "swiftly"]),
        "party" => json!(["East", "West"]),
        "clause" => json!([null, "3.1", "4", "5", "held"]),
        "trip_id" => json!(["T3", "t17"]),
        "top" | "limit" => json!([1, 3, 200]),
        _ => return None,
    };
    random.choice(choices.as_array()?).cloned()
}

/// Calls of every tool, drawn from the schemas that the server lists.
fn any_calls(folder: &Folder, seed: u64) -> Vec<Value> {
    let mut random = fastrand::Rng::with_seed(seed);
    let listed = Client::start(folder, &[]).request("tools/list", json!({}));
    let mut calls = Vec::new();
    for tool in listed["result"]["tools"].as_array().unwrap() {
        let name = tool["name"].as_str().unwrap();
        let schema = &tool["inputSchema"];
        let call_count = match name {
            // One that writes a file gives it another name the second time.
            _ if tool["annotations"]["readOnlyHint"] == false => 0,
            "break_down" => 36,
            "get_statement" => 12,
            _ => 8,
        };
        for _ in 0..call_count {
            let mut arguments = json!({});
            for (argument, own) in schema["properties"].as_object().unwrap() {
                let is_required = schema["required"]
                    .as_array()
                    .is_some_and(|names| names.contains(&json!(argument)));
                if (is_required || random.u8(..3) == 0)
                    && let Some(value) = any_value(&mut random, argument, own)
                {
                    arguments[argument] = value;
                }
            }
            // These list one party's trips.
            if name == "get_statement"
                && (arguments["clause"].is_string() || arguments["by"].is_string())
            {
                arguments["party"] = json!("East");
            }
            calls.push(call(calls.len() as u64 + 1, name, arguments));
        }
    }
    calls
}

/// The reply to each of `calls`, and how often the cache was read.
pub fn replies(folder: &Folder, calls: &[Value], cache_above_rows: &str) -> (Vec<Value>, usize) {
    let greeting = request(0, "initialize", initialize("2025-11-25"));
    let messages = std::iter::once(&greeting).chain(calls);
    let input: String = messages.map(|message| format!("{message}\n")).collect();
    let mut serve = folder.command(&["serve"]);
    serve
        .env("TRIPSEAL_CACHE_ABOVE", cache_above_rows)
        .env("TRIPSEAL_TRACE", "1");
    let run = Run::of(&mut serve, input.as_bytes());
    let cache_reads = run.err.matches(":totals").count();
    let mut replies: Vec<Value> = run
        .ok()
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    replies.sort_by_key(|reply| reply["id"].as_u64());
    assert_eq!(replies.len(), calls.len() + 1);
    (replies.split_off(1), cache_reads)
}

#[test]
fn the_column_cache_gives_what_the_sql_gives_for_any_scope_and_grouping() {
    // The first has a route of several blocks.
    for (seed, crowded_rows, flags) in [
        (1, 2400, "--odd-offset trust --corrections later-wins"),
        (
            2,
            500,
            "--boundary exclusive --target 55 --odd-offset wall-clock",
        ),
        (3, 40, "--threshold 3 --min-trips 1"),
    ] {
        let folder = messy_file(seed, crowded_rows, flags);
        let calls = any_calls(&folder, seed);
        let (from_cache, cache_reads) = replies(&folder, &calls, "0");
        let (from_rows, stray_reads) = replies(&folder, &calls, "1000000");
        assert!(cache_reads > calls.len() && stray_reads == 0);
        let mut answered = 0;
        for ((call, cached), plain) in calls.iter().zip(&from_cache).zip(&from_rows) {
            let answer = |reply: &Value| reply["result"]["structuredContent"].clone();
            assert!(
                cached == plain,
                "seed {seed}: {call}\nthe cache gives {}\nthe SQL gives {}",
                answer(cached),
                answer(plain)
            );
            answered += usize::from(answer(plain).is_object() && answer(plain)["refused"] != true);
        }
        assert!(
            4 * answered > 3 * calls.len(),
            "only {answered} were answered"
        );
    }
}

#[test]
fn streamed_csv_has_the_rows_of_the_json_pages() {
    let folder = messy_file(4, 2000, "--odd-offset trust --corrections later-wins");
    let cell = |value: &Value| {
        let plain = |value: &Value| value.as_str().map_or_else(|| value.to_string(), Into::into);
        match value {
            Value::Null => String::new(),
            Value::Array(items) => items.iter().map(plain).collect::<Vec<_>>().join(", "),
            Value::String(text) if text.starts_with('=') => format!("'{text}"),
            _ => plain(value),
        }
    };
    let mut client = Client::start(&folder, &[]);
    let mut filled = BTreeSet::new();
    let mut header = csv::StringRecord::new();
    for (flags, mut arguments) in [
        ("", json!({})),
        (
            "R-2 --worst-first --date-range 2026-12",
            json!({ "route_id": "R-2", "worst_first": true, "date_range": "2026-12" }),
        ),
        (
            "--late-only --threshold 20 --vehicle B1",
            json!({ "late_only": true, "late_threshold_min": 20, "vehicle": "B1" }),
        ),
    ] {
        let mut trips = Vec::new();
        arguments["limit"] = json!(1000);
        loop {
            let page = client.ask("list_trip_details", arguments.clone());
            trips.extend(page["trips"].as_array().unwrap().clone());
            if page["next_cursor"].is_null() {
                break;
            }
            arguments["cursor"] = page["next_cursor"].clone();
        }
        let command = format!("trips --csv {flags}");
        let text = folder
            .run(&command.split_whitespace().collect::<Vec<_>>())
            .ok();
        let mut reader = csv::Reader::from_reader(text.as_bytes());
        header = reader.headers().unwrap().clone();
        let records: Vec<_> = reader.records().map(Result::unwrap).collect();
        let row_ids: Vec<_> = records.iter().map(|record| &record[0]).collect();
        assert_eq!(row_ids, column(&json!(trips), "row_id"));
        assert!(trips.len() > 10, "{flags}");
        for (record, trip) in records.iter().zip(&trips) {
            for (name, written) in header.iter().zip(record) {
                assert_eq!(written, cell(&trip[name]), "{name} of {trip}");
                filled.extend((!written.is_empty()).then(|| name.to_owned()));
            }
        }
    }
    assert_eq!(filled, header.iter().map(Into::into).collect());
}
