//! A period's statement is the same whichever other periods are asked for, and whether or not they are worked out by halves.

use serde_json::{Value, json};

use super::{INGEST, LATE, OPENING, Owned, ask, export, owned, prepared, run};
use crate::support::{Folder, Run, assert_has, assert_says, column, words};

fn weekly(more: &str) -> String {
    format!(
        "{}{more}[fee]\namount = 7000\n{LATE}",
        OPENING.replace("month", "week")
    )
}

/// As a large file's are worked out.
fn by_halves(folder: &Folder) -> Value {
    let mut command = folder.command(&words("statement --json"));
    serde_json::from_str(&Run::of(command.env("TRIPSEAL_CACHE_ABOVE", "0"), b"").ok()).unwrap()
}

fn daily(day_count: i64, delay_min: i64) -> Vec<Owned> {
    Vec::from_iter((0..day_count).map(|day| owned("Alpha", "R1", day, 0, delay_min)))
}

#[test]
fn a_period_of_one_day_is_counted_once() {
    let folder = prepared(&daily(8, 12), &weekly("to = 2026-06-22\n"));
    run(&folder, INGEST).ok();
    // Eight days at 1,000, less eight late trips at 200.
    for answer in [ask(&folder, ""), by_halves(&folder)] {
        assert_has!(answer, { "total_payable": "6400.00", "total_deduction": "1600.00" });
        assert_eq!(
            column(&answer["statements"], "deduction"),
            ["1400.00", "200.00"]
        );
    }
}

#[test]
fn a_dead_run_of_no_party_is_held_whichever_periods_are_asked_for() {
    let mut trips = daily(14, 0);
    trips.push(owned("", "R1", 10, 5, 0));
    // It leaves at the minute of a trip in service, and arrives late.
    let mut dead_run = owned("", "R1", 2, 0, 15).on("B-other");
    dead_run.trip.id = "dead".into();
    trips.push(dead_run);
    let folder = prepared(&[], &weekly(""));
    let rows = export(&trips);
    let (others, last) = rows.trim_end().rsplit_once('\n').unwrap();
    folder.write(
        "trips.csv",
        format!("{others}\n{}\n", last.replace("completed", "deadhead")),
    );
    let fields = "trip_id service_date route_id vehicle_plate scheduled_departure actual_departure scheduled_arrival actual_arrival";
    let columns = String::from_iter(
        words(fields)
            .iter()
            .map(|name| format!("{name} = {{ column = '{name}' }}\n")),
    );
    folder.write(
        "profile.toml",
        format!("name = 'own'\n[columns]\n{columns}[rows]\nnot_in_service = {{ column = 'status', is = ['deadhead'] }}\n"),
    );
    run(
        &folder,
        &format!("{INGEST} --profile profile.toml --keep operator"),
    )
    .ok();
    for answer in [
        ask(&folder, ""),
        by_halves(&folder),
        ask(&folder, "--date-range 2026-W25"),
    ] {
        assert_has!(answer["statements"][0], { "held": "200.00", "payable": "6800.00" });
    }
}

#[test]
fn a_provisional_statement_is_counted_though_it_is_on_no_page_shown() {
    let whole = (0..30).flat_map(|n| {
        (0..7).map(move |day| owned(&format!("Owner {n}"), &format!("R{n}"), day, 0, 0))
    });
    let lacks_a_day = |own: &Owned| own.operator == "Owner 29" && own.trip.day == 2;
    let folder = prepared(
        &Vec::from_iter(whole.filter(|own| !lacks_a_day(own))),
        &weekly(""),
    );
    run(&folder, INGEST).ok();
    let answer = ask(&folder, "");
    assert_has!(answer, { "statement_count": 30, "provisional_count": 1 });
    assert!(!column(&answer["statements"], "party").contains(&"Owner 29".into()));
    run(&folder, "report").ok();
    assert_says(
        &String::from_utf8(folder.read("report.html")).unwrap(),
        &["some of it is provisional"],
    );
}

#[test]
fn a_statements_lines_can_be_read_back_from_its_csv() {
    let folder = prepared(&daily(7, 12), &weekly(""));
    run(&folder, INGEST).ok();
    let text = run(&folder, "statement --csv").ok();
    let mut reader = csv::Reader::from_reader(text.as_bytes());
    let place = reader
        .headers()
        .unwrap()
        .iter()
        .position(|name| name == "lines")
        .unwrap();
    let lines: Value =
        serde_json::from_str(&reader.records().next().unwrap().unwrap()[place]).unwrap();
    assert_eq!(
        [&lines[0]["count"], &lines[0]["amount"]],
        [&json!(7), &json!("1400.00")]
    );
}
