//! Targets on visits to stops, and on riders' waits. The amounts are worked out by hand.
//! A file of one day is incomplete, so every bonus here is withheld.

use serde_json::{Value, json};

use super::{INGEST, OPENING, ask, run};
use crate::support::line::{HEADER, calls, cancelling, export, measured, with_timetable};
use crate::support::outside::sqlite3;
use crate::support::{Folder, assert_has, assert_says};

pub const AT_STOPS: &str = "[[target]]\nclause = \"6\"\nmeasure = \"stops\"\nearly_over_min = 1\nlate_over_min = 5\n\
                        target_pct = 80\nstep_pct = 10\npenalty_per_step = 100\n";
pub const WAIT: &str = "[[target]]\nclause = \"7\"\nmeasure = \"excess_wait\"\ntarget_min = 1\nstep_min = 0.1\n\
                    bonus_below_min = 0.5\npenalty_per_step = 1000\nbonus_per_step = 500\n";

fn prepared(rows: &[String], clauses: &str) -> Folder {
    let folder = Folder::new();
    folder.write("trips.csv", export(rows));
    folder.write(
        "contract.toml",
        OPENING.replace("operator", "route") + clauses,
    );
    folder
}

fn sealed(rows: &[String], clauses: &str) -> Folder {
    let folder = prepared(rows, clauses);
    run(&folder, INGEST).ok();
    folder
}

fn statement(folder: &Folder, party: &str) -> Value {
    ask(folder, party)["statements"][0].clone()
}

/// Due every ten minutes from 08:00, each with one delay all the way. `None` is seen only at its end.
fn buses(route: &str, delays_s: &[Option<i64>]) -> Vec<String> {
    let bus = |(place, &delay_s): (i64, &Option<i64>)| {
        calls(
            route,
            0,
            480 + 10 * place,
            "ABCD",
            &[delay_s, delay_s, delay_s, delay_s.or(Some(0))],
        )
    };
    (0..).zip(delays_s).flat_map(bus).collect()
}

#[test]
fn a_target_on_stops_counts_each_visit() {
    let rows = [
        calls("1", 0, 480, "ABCDE", &measured(&[-61, -60, 300, 301, 400])),
        calls(
            "1",
            0,
            540,
            "ABCDE",
            &[Some(0), None, Some(0), Some(0), Some(0)],
        ),
    ]
    .concat();
    // 6 of 9 is 13 points short. The tenth would make it 7 or 6 of 10.
    let folder = sealed(&rows, AT_STOPS);
    assert_has!(statement(&folder, "1"), {
        "deduction": "100.00", "deduction_at_least": "100.00", "deduction_at_most": "200.00", "trip_count": 2,
        "lines": [{ "count": 3, "unmeasured_count": 1, "explanation": "6 of 9 stop visits (66.67%) were on time, against a target of 80%: 1 step short. Up to 100.00 is held." }],
    });
    assert_has!(ask(&folder, "1 --clause 6"), { "trips": [{ "outcome": "late", "count": 2 }, { "outcome": "early", "count": 1 }] });

    let folder = sealed(&rows, &format!("{AT_STOPS}unmeasured = \"against\"\n"));
    assert_has!(statement(&folder, "1"), { "deduction": "200.00" });
}

#[test]
fn excess_wait_is_charged_and_rewarded_by_steps() {
    let rows = [
        buses("1", &measured(&[0, 360, 0, 360, 0])),
        buses("2", &measured(&[60; 5])),
    ]
    .concat();
    let folder = sealed(&rows, WAIT);
    // Gaps of 16 and 4 minutes are a wait of 6.8, where 5 was due.
    assert_has!(statement(&folder, "1"), { "deduction": "8000.00", "lines": [{ "target": { "excess_wait_s": 108.0, "steps": 8 } }] });
    assert_has!(folder.json(&["headways", "1"]), { "excess_wait_s": 108.0 });
    assert_has!(statement(&folder, "2"), { "deduction": "0.00", "bonus_withheld": "2500.00", "lines": [{ "target": { "excess_wait_s": 0.0, "steps": -5 } }] });
}

#[test]
fn an_unmeasured_bus_is_a_gap_only_where_the_clause_says_so() {
    let one_lost = buses("1", &[Some(0), Some(0), None, Some(0), Some(0)]);
    // With it, the gaps are 10, 20 and 10 minutes: a wait of 7.5, which is 15 steps over.
    assert_has!(statement(&sealed(&one_lost, WAIT), "1"), { "deduction": "0.00", "bonus_withheld": "2500.00", "held": "15000.00" });
    let strict = format!("{WAIT}unmeasured = \"against\"\n");
    assert_has!(statement(&sealed(&one_lost, &strict), "1"), { "deduction": "15000.00", "deduction_at_least": "-2500.00" });

    let two_lost = buses("1", &[Some(0), Some(0), None, None, Some(0)]);
    assert_has!(statement(&sealed(&two_lost, WAIT), "1"), {
        "deduction": "0.00", "lines": [{ "explanation": "The wait cannot be judged: too few buses were measured. Up to 65,000.00 is held." }],
    });
}

#[test]
fn buses_that_did_not_run_earn_no_bonus_by_being_last_or_left_out() {
    let last_two = cancelling(
        &[
            buses("1", &measured(&[0; 3])),
            calls("1", 0, 510, "ABCD", &[None; 4]),
            calls("1", 0, 520, "ABCD", &[None; 4]),
        ]
        .concat(),
    );
    // Gaps of 10, 10 and 30 minutes are a wait of 11, which is 50 steps over.
    assert_has!(statement(&sealed(&last_two, WAIT), "1"), { "deduction": "50000.00" });

    let folder = with_timetable(&buses("1", &measured(&[0; 5])), &["1-490", "1-500"]);
    folder.write("contract.toml", OPENING.replace("operator", "route") + WAIT);
    run(&folder, &format!("{INGEST} --gtfs gtfs")).ok();
    // Taken as real, the gaps are 30 and 10 minutes: a wait of 12.5.
    assert_has!(statement(&folder, "1"), { "deduction": "0.00", "deduction_at_most": "65000.00" });
    assert_says(
        &ask(&folder, "1")["caveats"],
        &["2 are absent from the export"],
    );
}

#[test]
fn nobody_answers_for_the_rows_that_another_party_left_out() {
    let day = |day| {
        (0..8).flat_map(move |bus| calls("1", day, 480 + 10 * bus, "ABCD", &measured(&[0; 4])))
    };
    let folder = with_timetable(&Vec::from_iter(day(0).chain(day(1))), &[]);
    // They take turns, and Beta sends nothing for the second day.
    let mut export = HEADER.replace('\n', ",operator\n");
    for (place, row) in day(0).chain(day(1)).enumerate() {
        match ["Alpha", "Beta"][place / 4 % 2] {
            "Beta" if row.starts_with("2026-06-16") => {}
            owner => export += &row.replace('\n', &format!(",{owner}\n")),
        }
    }
    folder.write("trips.csv", export);
    let strict = format!("{WAIT}unmeasured = \"against\"\n");
    let by_route =
        OPENING.replace("operator", "route") + &strict + "where = [\"operator=Alpha\"]\n";
    for (party, contract) in [("Alpha", OPENING.to_owned() + &strict), ("1", by_route)] {
        folder.write("contract.toml", contract);
        run(&folder, &format!("{INGEST} --gtfs gtfs")).ok();
        assert_has!(statement(&folder, party), { "bonus_withheld": "2500.00", "held": "0.00" });
    }
    let waits = folder.json(&["headways", "1", "--where", "operator=Alpha"]);
    assert_has!(waits, { "due_count": 24, "seen_count": 24, "excess_wait_s": 0 });
}

#[test]
fn an_excepted_bus_leaves_the_official_wait_as_it_is() {
    let folder = prepared(&buses("1", &measured(&[0, 360, 0, 0, 0])), WAIT);
    folder.write(
        "flood.csv",
        "trip_id,reason,approver\n1-490,Flood,Operations\n",
    );
    run(&folder, &format!("{INGEST} --exceptions flood.csv")).ok();
    // Gaps of 16, 4, 10 and 10 are 0.9 minutes too long a wait. The other four buses kept their times.
    assert_has!(statement(&folder, "1"), { "deduction": "0.00", "deduction_after_exceptions": "0.00", "bonus_withheld": "2500.00" });
}

#[test]
#[ignore = "needs the sqlite3 shell"]
fn the_stock_shell_gives_the_same() {
    let folder = sealed(
        &buses("1", &measured(&[0, 360, 0, 360, 0])),
        &[AT_STOPS, WAIT].concat(),
    );
    let mut rows = sqlite3(&folder, &run(&folder, "statement --sql").ok());
    rows.retain(|row| row["clause"].is_string());
    // Twelve visits of twenty were on time.
    assert_has!(json!(rows), [{ "amount": "200.00" }, { "amount": "8000.00", "deduction": "8200.00" }]);
}

#[test]
fn timepoints_must_be_marked() {
    let folder = prepared(
        &buses("1", &measured(&[0; 5])),
        &format!("{WAIT}timepoints_only = true\n"),
    );
    run(&folder, INGEST).fails(1, &["marks any stop as a timepoint"]);
}
