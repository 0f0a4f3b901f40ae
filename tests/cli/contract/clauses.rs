//! Small cases, worked by hand, of what the property test does not draw.

use super::{INGEST, LATE, OPENING, ask, owned, prepared, run, sealed};
use crate::support::{Folder, assert_has, assert_says, column, repo, verdict_case};

#[test]
fn an_unmeasured_trip_is_not_charged_unless_a_clause_says_so() {
    // The last two rows contest one id, so they are one trip.
    let trips = [
        owned("A", "R", 0, 0, 12),
        owned("A", "R", 0, 1, 0).unmeasured(),
        owned("A", "R", 0, 2, 30),
        owned("A", "R", 0, 2, 40),
    ];
    let silent = ask(&sealed(&trips, LATE), "");
    assert_has!(silent["statements"], [{
        "deduction": "200.00", "held": "400.00", "deduction_at_least": "400.00", "deduction_at_most": "600.00", "trip_count": 3, "flagged_count": 2,
    }]);
    let charged = sealed(
        &trips,
        "[[trip_charge]]\nclause = 2\nevent = \"unmeasured\"\namount = 0.07\n",
    );
    assert_has!(ask(&charged, "A --clause 2"), {
        "statements": [{ "deduction": "0.14", "deduction_at_least": "0.00", "deduction_at_most": "0.14" }],
        "trips": [{ "trip_id": "R-1", "actual": null }, { "trip_id": "R-2", "amount": "0.07" }],
    });
}

#[test]
fn a_clean_trip_with_no_departure_is_unmeasured_at_that_end_alone() {
    let clauses = format!(
        "{OPENING}{LATE}[[trip_charge]]\nclause = 2\nevent = \"late_departure\"\nbands = [{{ from_min = 1, amount = 9 }}]\n"
    );
    let folder = prepared(
        &[owned("A", "R", 0, 0, 12), owned("A", "R", 0, 1, 0)],
        &clauses,
    );
    let export = String::from_utf8(folder.read("trips.csv")).unwrap();
    folder.write(
        "trips.csv",
        export.replace(
            "05:00:00+05:30,2026-06-15T05:00:00+05:30",
            "05:00:00+05:30,",
        ),
    );
    run(&folder, INGEST).ok();
    assert_has!(ask(&folder, "")["statements"], [{
        "deduction": "200.00", "deduction_at_most": "209.00", "lines": [{ "unmeasured_count": 0 }, { "unmeasured_count": 1 }],
    }]);
}

#[test]
fn trips_of_no_party_and_missing_days_are_stated() {
    let trips = [
        owned("A", "R", 0, 0, 12),
        owned("", "R", 0, 1, 30),
        owned("A", "R", 16, 0, 0),
        owned("A", "R", 46, 0, 0),
    ];
    let answer = ask(
        &sealed(
            &trips,
            &format!("[fee]\namounts = {{ A = 10, Idle = 10 }}\n{LATE}"),
        ),
        "",
    );
    assert_has!(answer["statements"], [
        { "party": "A", "period": "2026-06", "deduction": "200.00", "no_party_trip_count": 1, "incomplete": true },
        { "party": "A", "period": "2026-07", "no_party_trip_count": 0, "incomplete": true, "days_with_trips": 2 },
        { "party": "Idle", "trip_count": 0, "deduction": "0.00" },
        { "party": "Idle" },
    ]);
    assert_says(
        &answer["caveats"],
        &[
            "1 trip belongs to no operator",
            "2026-07 (trips on 2 of its 31 days)",
        ],
    );
}

#[test]
fn doubts_are_about_the_partys_own_times() {
    let contract = format!("{}{LATE}", OPENING.replace("operator", "route"));
    let folder = prepared(&[], &contract);
    folder
        .run(&[
            "ingest",
            &verdict_case("copied-schedule"),
            "--contract",
            "contract.toml",
        ])
        .ok();
    assert_has!(ask(&folder, "GOOD"), { "doubts": [] });
    let doubted = ask(&folder, "BAD");
    // Among many parties, each is looked at on its own routes alone.
    folder.write(
        "contract.toml",
        format!(
            "{}[fee]\namount = 1\namounts = {{ A = 1, B = 1 }}\n{LATE}",
            OPENING.replace("operator", "route")
        ),
    );
    assert_eq!(
        ask(&folder, "--draft contract.toml")["doubts"],
        doubted["doubts"]
    );
    assert_has!(doubted["doubts"], [{ "route_id": "BAD", "code": "copied_schedule" }]);
    assert_says(&doubted["summary"], &["doubt about the times"]);
}

#[test]
fn bus_days_are_counted_against_the_buses_due() {
    // A runs two buses on Monday, one on Tuesday and none on Wednesday. Thursday has no row at all.
    let trips = [
        owned("A", "R", 0, 0, 0).on("X"),
        owned("A", "R", 0, 1, 0).on("X").cancelled(),
        owned("A", "R", 0, 2, 0).on("Y").unmeasured(),
        owned("A", "R", 1, 0, 0).on("X"),
        owned("A", "R", 1, 1, 0).on("Y").cancelled(),
        owned("B", "S", 2, 0, 0).on("Z"),
        owned("A", "R", 4, 0, 0).on(""),
        owned("A", "R", 4, 1, 0).on("X"),
    ];
    let clause = "[[bus_day_charge]]\nclause = 7\namount = 1000\n";
    assert_eq!(
        column(&ask(&sealed(&trips, clause), "")["statements"], "deduction"),
        ["1000.00", "0.00"]
    );
    let each = sealed(&trips, &format!("{clause}buses = 1\n"));
    assert_eq!(
        column(&ask(&each, "")["statements"], "deduction"),
        ["1000.00", "3000.00"]
    );

    let folder = sealed(&trips, &format!("{clause}buses = {{ a = 2 }}\n"));
    assert_has!(ask(&folder, "")["statements"], [{ "deduction": "3000.00" }, { "deduction": "0.00", "lines": [] }]);
    assert_has!(ask(&folder, "A --clause 7")["trips"], [
        { "service_date": "2026-06-16", "count": 1, "vehicle_plate": "Y" },
        { "service_date": "2026-06-17", "count": 2, "amount": "2000.00" },
    ]);
    let withheld = "Not shown, as it may concern another party";
    for (scope, left, reason) in [
        (",2026-06-17", "1000.00", withheld),
        ("Y,2026-06-16", "2000.00", "Strike"),
    ] {
        folder.write(
            "waived.csv",
            format!("vehicle,dates,reason,approver\n{scope},Strike,Ops\n"),
        );
        run(&folder, &format!("{INGEST} --exceptions waived.csv")).ok();
        assert_has!(ask(&folder, "A"), { "statements": [{ "deduction_after_exceptions": left }], "exceptions": [{ "reason": reason }] });
    }
}

/// The sample with its timetable, less two trips of route 12: Monday's at 08:00, and Tuesday's.
fn with_two_absent(party: &str, clauses: &str, flags: &str) -> Folder {
    let folder = Folder::new();
    let sample = std::fs::read_to_string(repo("data/trips.csv")).unwrap();
    let kept = sample
        .lines()
        .filter(|line| !line.starts_with("T-005,") && !line.starts_with("T-032,"));
    folder.write("trips.csv", kept.collect::<Vec<_>>().join("\n"));
    folder.write(
        "contract.toml",
        OPENING.replace("operator", party) + clauses,
    );
    folder.write(
        "waived.csv",
        "route,dates,reason,approver\nr-12,2026-06-15,Works,Ops\n",
    );
    run(
        &folder,
        &format!("{INGEST} --gtfs {} {flags}", repo("data/gtfs")),
    )
    .ok();
    folder
}

#[test]
fn an_absent_trip_is_its_routes_or_its_routes_only_operators() {
    let clause = "[[trip_charge]]\nclause = 8\nevent = \"absent\"\namount = 100\n";
    let folder = with_two_absent("route", clause, "--exceptions waived.csv");
    for own in ask(&folder, "")["statements"].as_array().unwrap() {
        let delivered = folder.json(&["delivered", own["party"].as_str().unwrap()]);
        assert_eq!(own["lines"][0]["count"], delivered["absent_count"], "{own}");
    }
    let listed = ask(&folder, "R-12 --clause 8");
    let first = &listed["trips"][0];
    assert_has!(first, { "service_date": "2026-06-15", "scheduled": "08:00", "outcome": "absent", "excepted": true });
    assert_has!(listed["trips"][1], { "service_date": "2026-06-16", "excepted": false });

    // One bus ran all of route 12, and several ran some other routes.
    let monday = format!(
        "{clause}where = \"route=R-12\"\nweekday = \"monday\"\ntime_of_day = \"morning\"\n"
    );
    let by_bus = ask(&with_two_absent("vehicle", &monday, ""), "BUS-0013");
    assert_has!(by_bus["statements"], [{ "deduction": "100.00" }]);

    let shared = with_two_absent("vehicle", &monday, "");
    let export = String::from_utf8(shared.read("trips.csv")).unwrap();
    shared.write(
        "trips.csv",
        export.replacen("Route 12,BUS-0013", "Route 12,BUS-0099", 1),
    );
    run(&shared, &format!("{INGEST} --gtfs {}", repo("data/gtfs"))).ok();
    let answer = ask(&shared, "");
    assert_has!(answer, { "total_deduction": "0.00" });
    // It is held against each of the two buses.
    assert_has!(answer, { "total_held": "200.00" });
}

#[test]
fn periods_are_weeks_four_weeks_or_months() {
    let trips = [0, 6, 7, 20].map(|day| owned("A", "R", day, 0, 10));
    for (period, names) in [
        ("\"week\"", &["2026-W25", "2026-W26", "2026-W27"][..]),
        (
            "\"four_weeks\"\nfrom = 2026-04-27",
            &["2026-05-25..2026-06-21", "2026-06-22..2026-07-19"],
        ),
        ("\"month\"\nto = 2026-06-20", &["2026-06-01..2026-06-20"]),
    ] {
        let folder = prepared(&trips, &(OPENING.replace("\"month\"", period) + LATE));
        run(&folder, INGEST).ok();
        assert_eq!(column(&ask(&folder, "")["statements"], "period"), names);
    }
}

#[test]
fn a_later_contract_takes_over_on_its_date_with_the_fee_in_proportion() {
    let trips = [0, 5, 6].map(|day| owned("A", "R", day, 0, 10));
    let folder = sealed(&trips, &format!("[fee]\namount = 1000\n{LATE}"));
    let later = format!(
        "{OPENING}from = 2026-06-21\n[fee]\namount = 1000\ncap_pct = 50\n{}",
        LATE.replace("200", "999")
    );
    folder.write("later.toml", &later);
    run(
        &folder,
        "ingest trips.db --contract later.toml --db both.db",
    )
    .ok();
    // A third of 1,000 is 333.33, and half of that 166.665.
    assert_has!(ask(&folder, "--db both.db")["statements"], [
        { "period": "2026-06-01..2026-06-20", "fee": "666.67", "deduction": "400.00" },
        { "period": "2026-06-21..2026-06-30", "fee": "333.33", "deduction": "166.67", "capped": true },
    ]);
    run(
        &folder,
        "verify --db both.db --source trips.csv contract.toml later.toml",
    )
    .ok();

    folder.write("later.toml", later.replace("999", "100"));
    run(
        &folder,
        "ingest both.db --contract later.toml --db amended.db",
    )
    .ok();
    let changed: serde_json::Value =
        serde_json::from_str(&run(&folder, "diff both.db amended.db --json").ok()).unwrap();
    assert_has!(changed, {
        "contract_changed": [{
            "name": "clause 1 (from 2026-06-21)",
            "old": "INR 999.00 for each trip that arrives 10 min or more late.",
            "new": "INR 100.00 for each trip that arrives 10 min or more late.",
        }],
        "deductions_changed": [{ "name": "A, 2026-06-21..2026-06-30", "old": "166.67", "new": "100.00" }],
    });
}
