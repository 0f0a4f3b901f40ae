//! Claims, waivers, the ledger and what-ifs. The amounts are worked out by hand.

use std::io::Cursor;

use calamine::{Reader, Xlsx};
use serde_json::json;

use super::{INGEST, LATE, OPENING, Owned, ask, export, owned, prepared, run};
use crate::support::{Folder, assert_has, assert_says};

const EXCEPTIONS: &str = "trip_ids,dates,party,clause,time_of_day,status,reason,approver\n";
const LEDGER: &str = "party,date,kind,amount,reason,approver\n";

/// For two weeks, A and B each have a trip on time at 05:00, and are late at 06:30 and 08:00.
fn trips() -> Vec<Owned> {
    let day = |day| {
        let of = move |party| {
            [0, 1, 2].map(|slot| owned(party, &format!("R{party}"), day, slot, 15 * slot))
        };
        ["A", "B"].into_iter().flat_map(of)
    };
    (0..14).flat_map(day).collect()
}

/// Each week's 14 late trips cost 200 under clause 1 and 10 under clause 2, of a fee of 10,000.
fn sealed(flags: &str, files: &[(&str, String)]) -> Folder {
    let second = LATE.replace("\"1\"", "\"2\"").replace("200", "10");
    let contract = format!(
        "{}[fee]\namount = 10000\n{LATE}{second}",
        OPENING.replace("month", "week")
    );
    let folder = prepared(&trips(), &contract);
    files
        .iter()
        .for_each(|(name, text)| folder.write(name, text));
    run(&folder, &format!("{INGEST} {flags}")).ok();
    folder
}

#[test]
fn only_an_approved_exception_changes_pay_and_only_within_its_limits() {
    for (lines, payable, disputed) in [
        (",2026-06-15,a,,,,Fog,Ops", "7480.00", None),
        (",2026-06-15,A,2,,approved,Fog,Ops", "7080.00", None),
        (",2026-06-15,A,,06:00-07:00,,Fog,Ops", "7270.00", None),
        (",2026-06-15,A,,,claimed,Fog,", "7060.00", Some("420.00")),
        (
            ",2026-06-15,A,,,claimed,Fog,\nRA-1,2026-06-15,,,,rejected,No fog,Ops",
            "7060.00",
            Some("210.00"),
        ),
        (
            ",2026-06-15,A,,,claimed,Fog,\nRA-1,2026-06-15,,,,,Fog,Ops",
            "7270.00",
            Some("210.00"),
        ),
    ] {
        let folder = sealed(
            "--exceptions own.csv",
            &[("own.csv", format!("{EXCEPTIONS}{lines}\n"))],
        );
        let statements = &ask(&folder, "--date-range 2026-W25")["statements"];
        assert_has!(statements, [{ "payable": payable }, { "payable": "7060.00" }]);
        assert_eq!(statements[0]["disputed"], json!(disputed), "{lines}");
    }
}

#[test]
fn a_workbook_that_comes_back_is_read_as_claims_and_never_as_approval() {
    let folder = sealed("", &[]);
    run(
        &folder,
        "statement A --date-range 2026-W25 --output sent.xlsx",
    )
    .ok();
    let sheet = Xlsx::new(Cursor::new(folder.read("sent.xlsx")))
        .unwrap()
        .worksheet_range("Trips")
        .unwrap();
    let mut rows: Vec<Vec<String>> = sheet
        .rows()
        .map(|row| {
            row.iter()
                .map(|cell| cell.to_string().replace(',', ""))
                .collect()
        })
        .collect();
    *rows[2].last_mut().unwrap() = "Road works".into();
    rows[1].extend(["status".into(), "approver".into()]);
    rows[2].extend(["approved".into(), "Ops".into()]);
    folder.write(
        "back.csv",
        rows.iter()
            .map(|row| row.join(",") + "\n")
            .collect::<String>(),
    );
    run(
        &folder,
        "ingest trips.db --exceptions back.csv --db claimed.db",
    )
    .ok();
    let answer = ask(&folder, "A --date-range 2026-W25 --db claimed.db");
    assert_has!(answer, {
        "statements": [{ "payable": "7060.00", "disputed": "210.00" }],
        "exceptions": [{ "status": "claimed", "reason": "Road works" }],
    });
    assert!(
        folder
            .json(&["route", "RA", "--db", "claimed.db"])
            .get("adjusted")
            .is_none_or(|own| own.is_null())
    );
    run(
        &folder,
        "ingest claimed.db --exceptions sent.xlsx --db again.db",
    )
    .ok();
    assert_has!(ask(&folder, "A --date-range 2026-W25 --db again.db")["statements"], [{ "disputed": "210.00" }]);
    run(
        &folder,
        "verify --db again.db --source trips.csv contract.toml back.csv sent.xlsx",
    )
    .ok();
}

#[test]
fn a_correction_to_a_period_that_was_paid_is_brought_forward() {
    let ledger = format!(
        "{LEDGER}A,2026-06-21,paid,\"7,060\",,\na,2026-06-24,fine,100.50,Door,Ops\nA,2026-06-25,credit,40,Toll,Ops\n"
    );
    let folder = sealed(
        "--ledger first.csv --ledger again.csv",
        &[("first.csv", ledger.clone()), ("again.csv", ledger)],
    );
    assert_has!(ask(&folder, "A")["statements"], [
        { "payable": "7060.00", "paid": "7060.00", "balance": "0.00", "brought_forward": "0.00" },
        { "payable": "6999.50", "paid": "0.00", "balance": "6999.50", "brought_forward": "0.00" },
    ]);
    folder.write("fixed.csv", export(&[owned("A", "RA", 0, 1, 0)]));
    run(
        &folder,
        "ingest trips.db fixed.csv --corrections later-wins --db fixed.db",
    )
    .ok();
    let answer = ask(&folder, "A --date-range 2026-W26 --db fixed.db");
    assert_has!(answer, {
        "total_payable": "6999.50",
        "statements": [{ "brought_forward": "210.00", "due": "7209.50" }],
        "ledger": [{ "kind": "fine", "amount": "100.50" }, { "kind": "credit" }],
    });
    assert_says(
        &answer["summary"],
        &["210.00 is brought forward", "7,209.50 due now"],
    );
    // A period with no payment is still to be paid on its own statement.
    assert_has!(ask(&folder, "B --date-range 2026-W26")["statements"], [{ "brought_forward": "0.00" }]);
    run(
        &folder,
        "verify --source trips.csv contract.toml first.csv again.csv",
    )
    .ok();
}

#[test]
fn a_slip_in_a_ledger_or_a_waiver_stops_ingest_at_its_line() {
    let folder = sealed("", &[]);
    for (flag, header, line, words) in [
        (
            "ledger",
            LEDGER,
            "C,2026-06-21,paid,1,,",
            "no operator \"C\"",
        ),
        (
            "ledger",
            LEDGER,
            "A,2026-06-21,bonus,1,,",
            "paid, fine or credit",
        ),
        (
            "ledger",
            LEDGER,
            "A,2026-06-21,paid,\"1,50\",,",
            "not a plain number",
        ),
        ("ledger", LEDGER, "A,2026-06-21,paid,1.005,,", "2 decimals"),
        (
            "ledger",
            LEDGER,
            "A,2026-06-21,fine,1,,",
            "a reason and an approver",
        ),
        (
            "exceptions",
            EXCEPTIONS,
            ",2026-06-15,A,9,,,Fog,Ops",
            "no clause \"9\"",
        ),
        (
            "exceptions",
            EXCEPTIONS,
            ",2026-06-15,,,,pending,Fog,Ops",
            "approved, claimed or rejected",
        ),
    ] {
        folder.write("own.csv", format!("{header}{line}\n"));
        run(&folder, &format!("{INGEST} --{flag} own.csv")).fails(1, &["own.csv", "line 2", words]);
    }
}

#[test]
fn a_statement_can_leave_trips_out_and_be_split() {
    let folder = sealed("", &[]);
    assert_has!(ask(&folder, "A --date-range 2026-W25 --without date=2026-06-16"), {
        "statements": [{ "deduction": "2520.00", "official_deduction": "2940.00" }],
        "provenance": { "what_if": true },
    });
    assert_has!(ask(&folder, "A --by vehicle")["split"], [{ "key": "BUS-RA", "trip_count": 42, "charged": "5880.00" }]);
}
