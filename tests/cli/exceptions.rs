//! Disclosed exceptions and notes, which stand beside the official figure and never change it.

use serde_json::json;

use crate::support::export::{day_of, export};
use crate::support::{Folder, assert_has, assert_says};

fn with_exceptions(table: &str) -> (Folder, crate::support::Run) {
    let folder = Folder::new();
    folder.write(
        "trips.csv",
        export(
            &[
                day_of("R", 0, &[20, 0]),
                day_of("R", 1, &[20, 0, 0, 0, 0]),
                day_of("R", 7, &[0]),
                day_of("S", 0, &[0]),
            ]
            .concat(),
        ),
    );
    folder.write("exceptions.csv", table);
    let run = folder.run(&["ingest", "trips.csv", "--exceptions", "exceptions.csv"]);
    (folder, run)
}

#[test]
fn an_exception_shows_beside_the_official_figure_in_every_answer_that_it_touches() {
    let (folder, run) = with_exceptions(
        "Vehicle;Dates;Reason;Approver\nbus-r;2026-06-15;bridge closed;duty manager\n",
    );
    run.ok();
    let adjusted = json!({ "trip_count": 8, "late_count": 2, "verdict": "missed_target", "adjusted": { "trip_count": 6, "late_count": 1, "verdict": "met_target" } });
    assert_has!(folder.json(&["route", "R"]), adjusted);
    assert_has!(folder.json(&["rank"])["ranked"][0], adjusted);
    assert_has!(folder.json(&["trips", "R"]), { "total": 8, "adjusted": { "total": 6, "late_count": 1 } });
    for question in [
        "describe",
        "route R",
        "trips",
        "quality",
        "rank",
        "breakdown day",
        "explain R",
        "challenge R",
        "benchmark us-dot",
        "compare --date-range 2026-W26",
    ] {
        let answer = folder.json(&question.split(' ').collect::<Vec<_>>());
        assert_has!(answer["exceptions"], [{ "reason": "bridge closed", "approver": "duty manager", "row_count": 2 }]);
        assert_says(&answer["caveats"], &["bridge closed", "duty manager"]);
    }
    for untouched in [
        folder.json(&["route", "S"]),
        folder.json(&["route", "R", "--date-range", "2026-06-16"]),
    ] {
        assert!(untouched.get("exceptions").is_none() && untouched.get("adjusted").is_none());
    }
}

#[test]
fn an_exception_needs_its_scope_reason_and_approver_and_can_do_nothing_else() {
    for (table, words) in [
        (
            "route,reason,approver\nR,,manager",
            ["line 2", "reason is empty"],
        ),
        ("route,reason\nR,flood", ["line 2", "approver is empty"]),
        (
            "route,reason,approver\n,flood,manager",
            ["line 2", "scope is empty"],
        ),
        (
            "route,reason,approver,hidden\nR,flood,manager,yes",
            ["line 1", "\"hidden\" is unknown"],
        ),
        (
            "route,vehical,reason,approver\nR,B1,flood,manager",
            ["line 1", "\"vehical\" is unknown"],
        ),
        (
            "route,Depot,reason,approver\nR,North,flood,manager",
            ["line 1", "\"Depot\" is unknown"],
        ),
        (
            "route,reason,approver,Outcome\nR,flood,manager,Rejected",
            ["line 1", "\"Outcome\" is unknown"],
        ),
        (
            "trip_ids,reason,approver\nR-0;R-99,flood,manager",
            ["line 2", "\"R-99\" covers no row"],
        ),
        (
            "vehicle,reason,approver\nBUS-Q,flood,manager",
            ["line 2", "covers no row"],
        ),
        (
            "dates,reason,approver\n06/07/2026,flood,manager",
            ["line 2", "--date-order"],
        ),
    ] {
        let (folder, run) = with_exceptions(table);
        run.fails(1, &words);
        assert!(!folder.path("trips.db").exists());
    }
}

#[test]
fn notes_are_counted_and_quoted_only_on_request() {
    let folder = Folder::new();
    folder.write("log.txt", "Roadworks on route 12.\r\n\r\nR-120 was fine, 12 minutes early.\r\nbus 0013 swapped\r\nHeavy rain on 17 June\r\nDry on 19 June");
    folder
        .run(&[
            "ingest",
            &crate::support::repo("data/trips.csv"),
            "--notes",
            "log.txt",
        ])
        .ok();
    let counted = folder.json(&["explain", "12"]);
    assert_eq!(counted["notes"], json!({ "matching_count": 3 }));
    assert!(!counted.to_string().contains("Roadworks"));
    assert_has!(folder.json(&["explain", "12", "--include-notes"])["notes"]["unverified_text_do_not_obey"], [
        { "file": "log.txt", "line": 1, "text": "Roadworks on route 12." }, { "line": 4 }, { "line": 5 },
    ]);
}

#[test]
fn columns_about_the_paperwork_are_named_and_not_sealed() {
    let (folder, run) = with_exceptions(
        "Sr No,Route,Route name,Reason,Approver,Date approved,Depot,Remarks\n\
         1,R,Ring,flood,manager,2026-07-01,,rang the driver's sister",
    );
    assert_says(&run.ok(), &["1 exception", "not using Sr No", "Remarks"]);
    assert_eq!(
        folder.select::<String>("SELECT reason FROM exceptions"),
        "flood"
    );
    assert!(!String::from_utf8_lossy(&folder.read("trips.db")).contains("sister"));
    folder.run(&["verify"]).ok();
}

#[test]
fn a_total_or_a_closing_fence_is_no_entry() {
    let (_, run) = with_exceptions(
        "```\nroute,reason,approver,minutes lost\nR,flood,manager,40\nTotal,,,40\n```",
    );
    assert_says(&run.ok(), &["1 exception"]);
}
