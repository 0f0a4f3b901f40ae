//! What is held, and not charged, for trips that are unmeasured or in doubt.
//!
//! honest.csv is a week of 14 trips, 7 of them 25 minutes late. Under late.toml they cost 7 × 500, and 30 steps of 100.

use serde_json::{Value, json};

use super::{LATE, ask, owned, paise, prepared, run, sealed};
use crate::support::mcp::Client;
use crate::support::{Folder, assert_has, assert_says, column, repo};

/// Each word with a dot or a slash is one of the cases.
fn ingest(folder: &Folder, line: &str) -> String {
    let word = |word: &str| match word.contains(['.', '/']) && !folder.path(word).exists() {
        true => repo(&format!("tests/cases/defaults/{word}")),
        false => word.into(),
    };
    let words: Vec<String> = format!("ingest --force {line}")
        .split(' ')
        .map(word)
        .collect();
    folder
        .run(&Vec::from_iter(words.iter().map(String::as_str)))
        .ok()
}

fn statements(line: &str) -> Value {
    let folder = Folder::new();
    ingest(&folder, line);
    ask(&folder, "")["statements"].clone()
}

fn text_of(name: &str) -> String {
    std::fs::read_to_string(repo(&format!("tests/cases/defaults/{name}"))).unwrap()
}

#[test]
fn a_spoilt_week_pays_what_the_honest_one_does() {
    for (files, deduction, held) in [
        ("honest.csv", "6500.00", "0.00"),
        ("dead-tracker.csv", "0.00", "6500.00"),
        ("garbled-departure.csv", "0.00", "6500.00"),
        ("no-owner.csv", "0.00", "6500.00"),
        ("late-as-cancelled.csv", "6500.00", "0.00"),
        ("overlap-1.csv overlap-2.csv", "6500.00", "0.00"),
        ("twin-row.csv", "6500.00", "0.00"),
        ("running-1.csv honest.csv", "6500.00", "0.00"),
        ("honest.csv running-1.csv", "6500.00", "0.00"),
        ("ids-per-route.csv", "6500.00", "0.00"),
        ("owner-twin.csv", "0.00", "6500.00"),
        ("honest.csv owner-fixed.csv", "0.00", "6500.00"),
    ] {
        let own = &statements(&format!("{files} --contract late.toml"))[0];
        let found =
            ["party", "deduction", "held", "payable"].map(|field| own[field].as_str().unwrap());
        assert_eq!(found, ["Alpha", deduction, held, "93500.00"], "{files}");
    }
}

#[test]
fn the_answer_says_what_is_held_and_lists_those_trips() {
    let folder = Folder::new();
    ingest(&folder, "dead-tracker.csv --contract late.toml");
    let answer = Client::start(&folder, &[]).ask(
        "get_statement",
        json!({ "party": "Alpha", "clause": "held" }),
    );
    assert_says(
        &answer["summary"],
        &[
            "Pay Alpha INR 93,500.00",
            "6,500.00 is held back",
            "bonus of 2,000.00",
        ],
    );
    assert_has!(answer, { "trips": [], "trips_total": 14 });
    assert_has!(answer["held_trips"][0], { "trip_id": "T2", "outcome": "unmeasured", "amount": "500.00" });
    run(&folder, "statement Alpha --output page.html").ok();
    assert_says(
        &String::from_utf8(folder.read("page.html")).unwrap(),
        &["Payable", "money is held for", "T14"],
    );

    folder.write(
        "waived.csv",
        "vehicle,dates,reason,approver\nBUS-1,2026-06-15..2026-06-21,Tracker,Ops\n",
    );
    ingest(
        &folder,
        "dead-tracker.csv --contract late.toml --exceptions waived.csv",
    );
    assert_has!(ask(&folder, "")["statements"], [{ "held": "0.00", "payable": "100000.00" }]);
}

#[test]
fn a_contract_may_set_unmeasured_trips_apart_or_against() {
    let folder = Folder::new();
    for (treatment, deduction) in [("apart", "-2000.00"), ("against", "6500.00")] {
        folder.write(
            "own.toml",
            format!("unmeasured = \"{treatment}\"\n{}", text_of("late.toml")),
        );
        ingest(&folder, "dead-tracker.csv --contract own.toml");
        assert_has!(ask(&folder, "")["statements"], [{ "deduction": deduction, "held": "0.00" }]);
    }
}

#[test]
fn a_contested_trip_is_held_against_both_until_a_correction_settles_it() {
    // Beta has only the seven late trips: 3,500, and 80 steps.
    assert_has!(statements("owner-twin.csv --contract late.toml")[1], { "party": "Beta", "deduction": "0.00", "held": "11500.00" });
    assert_has!(statements("honest.csv owner-fixed.csv --corrections later-wins --contract late.toml"), [
        { "party": "Alpha", "trip_count": 7, "held": "0.00" },
        { "party": "Beta", "deduction": "11500.00", "held": "0.00" },
    ]);
}

#[test]
fn each_clause_uses_the_times_that_it_needs() {
    for line in [
        "no-sched-departure.csv --contract grace.toml",
        "no-actual-departure.csv --contract departure.toml",
    ] {
        assert_has!(statements(line), [{ "deduction": "0.00", "held": "3000.00", "payable": null }]);
    }
    assert_has!(statements("dead-tracker.csv --contract departure.toml"), [{ "deduction": "3000.00", "held": "0.00" }]);
    let seen_leaving = "--gtfs departure-fine/gtfs --realtime departure-fine/pings.csv --contract departure-fine/contract.toml";
    assert_has!(statements(&format!("--accept-faults {seen_leaving}")), [{ "deduction": "150.00" }]);
    // One trip is charged, and one is too late to be believed.
    assert_has!(statements("very-late.csv --contract late.toml")[0]["lines"][0], { "amount": "500.00", "held": "500.00" });
}

#[test]
fn a_derived_time_too_close_to_the_line_is_held() {
    let folder = Folder::new();
    folder.write(
        "own.toml",
        text_of("late.toml").replace("operator", "route"),
    );
    ingest(
        &folder,
        "--gtfs gps/gtfs --realtime gps/held-short.csv --contract own.toml --accept-faults",
    );
    let own = &ask(&folder, "")["statements"][0];
    assert!(
        paise(&own["deduction"]) == 0 && paise(&own["held"]) >= 50_000,
        "{own}"
    );
}

#[test]
fn what_is_blanked_or_reworded_costs_at_least_what_it_did() {
    for (file, contract, honest) in [
        ("wait-blank.csv", "wait.toml", 9000),
        ("bus-day-blank.csv", "bus-day.toml", 35_000),
        // Seven cancellations at 1,500, and 30 and 40 steps.
        ("status-cancelled.csv", "c.toml", 17_500),
        ("status-words.csv", "c.toml", 17_500),
        ("status-words-timed.csv", "c.toml", 17_500),
    ] {
        let own = &statements(&format!("{file} --contract {contract} --accept-faults"))[0];
        assert!(
            paise(&own["deduction"]) + paise(&own["held"]) >= 100 * honest,
            "{file}: {own}"
        );
    }
}

#[test]
fn one_bus_with_the_same_two_times_made_one_run() {
    let own = statements("drifted-duplicate/trips.csv --contract drifted-duplicate/contract.toml");
    assert_has!(own, [{ "deduction": "200.00", "held": "0.00", "trip_count": 6 }]);
}

#[test]
fn a_party_that_lacks_a_usual_day_or_may_be_misnamed_has_no_bonus() {
    assert_has!(statements("owner-export-missing.csv --contract c.toml"), [
        { "party": "Alpha", "incomplete": true, "deduction": "0.00", "bonus_withheld": "2100.00" },
        { "party": "Beta", "incomplete": false, "deduction": "-2100.00" },
    ]);
    assert_eq!(
        column(
            &statements("cut-off-owner.csv --contract late.toml"),
            "incomplete"
        ),
        ["true", "true"]
    );

    // June 2026 starts on a Monday. A runs on weekdays, less the 10th, and B every day.
    let of_a = (-14..16)
        .filter(|day: &i64| day.rem_euclid(7) < 5 && *day != -5)
        .map(|day| owned("A", "R", day, 0, 0));
    let trips = Vec::from_iter(of_a.chain((-14..16).map(|day| owned("B", "S", day, 0, 0))));
    let folder = sealed(&trips, LATE);
    assert_has!(ask(&folder, "")["statements"], [{ "incomplete": true, "missing_days": ["2026-06-10"] }, { "incomplete": false }]);
    folder.write(
        "holiday.csv",
        "dates,reason,approver\n2026-06-10,Holiday,Ops\n",
    );
    run(
        &folder,
        &format!("{} --exceptions holiday.csv", super::INGEST),
    )
    .ok();
    assert_eq!(
        column(&ask(&folder, "")["statements"], "incomplete"),
        ["false", "false"]
    );
}

#[test]
fn the_same_terms_renewed_change_nothing() {
    let own = statements("honest.csv --contract renew-1.toml --contract renew-2.toml");
    assert_has!(own, [{ "period": "2026-W25", "deduction": "3000.00" }]);
}

#[test]
fn ingest_says_where_cancelling_is_cheaper_than_arriving_late() {
    let folder = Folder::new();
    let said = |contract| {
        ingest(&folder, &format!("honest.csv --contract {contract}"))
            .replace(char::is_whitespace, "")
    };
    assert!(said("late.toml").contains("cancellingatripischeaper"));
    assert!(!said("c.toml").contains("cheaper"));
}

#[test]
fn a_trip_with_no_times_is_held_as_late_or_as_cancelled_but_not_as_both() {
    let cancelled = "[[trip_charge]]\nclause = 2\nevent = \"cancelled\"\namount = 1500\n";
    let trips = [
        owned("A", "R", 0, 0, 0),
        owned("A", "R", 0, 1, 0).cancelled(),
    ];
    let folder = prepared(&trips, &format!("{}{LATE}{cancelled}", super::OPENING));
    folder.write(
        "trips.csv",
        super::export(&trips).replace("cancelled", "completed"),
    );
    run(&folder, super::INGEST).ok();
    assert_has!(ask(&folder, "")["statements"], [{ "held": "1500.00", "lines": [{ "held": "200.00" }, { "held": "1500.00" }] }]);
}

#[test]
fn a_witness_settles_a_run_that_the_export_has_flagged_or_lacks() {
    let folder = Folder::new();
    folder.write(
        "gtfs/agency.txt",
        "agency_name,agency_url,agency_timezone\nMade up,https://example.org,UTC\n",
    );
    folder.write(
        "gtfs/routes.txt",
        "route_id,route_short_name,route_type\n7,7,3\n",
    );
    folder.write(
        "gtfs/stops.txt",
        "stop_id,stop_name,stop_lat,stop_lon\nA,A,51.5,-1\nB,B,51.54,-1\n",
    );
    folder.write(
        "gtfs/calendar_dates.txt",
        "service_id,date,exception_type\nS,20260615,1\n",
    );
    let mut trips = String::from("route_id,service_id,trip_id\n");
    let mut times = String::from("trip_id,arrival_time,departure_time,stop_id,stop_sequence\n");
    let mut pings = String::from("timestamp,vehicle_id,trip_id,lat,lon\n");
    // Each is due to take 20 minutes.
    for (hour, late_min) in [(10, 0), (11, 15), (12, 15), (13, 0)] {
        trips += &format!("7,S,T{hour}\n");
        times += &format!(
            "T{hour},{hour}:00:00,{hour}:00:00,A,1\nT{hour},{hour}:20:00,{hour}:20:00,B,2\n"
        );
        for minute in 0..late_min + 24 {
            let latitude = 51.5 + 0.002 * f64::from((minute - late_min - 1_i32).clamp(0, 20));
            pings += &format!("2026-06-15T{hour}:{minute:02}:00Z,V,T{hour},{latitude},-1\n");
        }
    }
    folder.write("gtfs/trips.txt", trips);
    folder.write("gtfs/stop_times.txt", times);
    folder.write("pings.csv", pings);
    let row = |hour: u8, arrival: &str| {
        format!("T{hour},2026-06-15,7,V,{hour}:00,,{hour}:20,{arrival}\n")
    };
    let header = "trip_id,service_date,route_id,vehicle_plate,scheduled_departure,actual_departure,scheduled_arrival,actual_arrival\n";
    folder.write(
        "trips.csv",
        [header.into(), row(10, "10:21"), row(11, ""), row(13, "")].concat(),
    );
    folder.write(
        "contract.toml",
        super::OPENING.replace("operator", "route") + LATE,
    );

    let sealing = format!("{} --gtfs gtfs --timezone UTC", super::INGEST);
    run(&folder, &sealing).ok();
    assert_has!(ask(&folder, "")["statements"], [{ "deduction": "0.00", "held": "600.00", "absent_count": 1 }]);
    run(&folder, &format!("{sealing} --realtime pings.csv")).ok();
    let answer = ask(&folder, "7 --clause 1");
    assert_has!(answer, {
        "statements": [{ "deduction": "400.00", "held": "0.00", "witnessed_count": 3 }],
        "trips": [{ "trip_id": "T11", "witnessed": true }, { "trip_id": "T12", "outcome": "late" }],
    });
    assert_says(&answer["summary"], &["own reports settled 3 trips"]);
}

#[test]
fn a_row_dated_1970_makes_no_statement_of_its_own() {
    let folder = Folder::new();
    folder.write(
        "own.csv",
        text_of("bus-day-honest.csv")
            .replace("2026-06-16T11", "1970-01-02T11")
            .replace("2026-06-16T12", "1970-01-02T12")
            .replace("T4,2026-06-16", "T4,1970-01-02"),
    );
    ingest(&folder, "own.csv --contract bus-day.toml");
    assert_has!(ask(&folder, "")["statements"], [{ "period": "2026-W25", "deduction": "35000.00" }]);
}
