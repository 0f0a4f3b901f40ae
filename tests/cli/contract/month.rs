//! July's amounts, which were worked out apart from tripseal, by every way of asking.

use serde_json::json;

use super::{ask, month, month_file, paise, run};
use crate::pack::{assert_checks_pass, checks, unzipped};
use crate::support::mcp::Client;
use crate::support::outside::sqlite3;
use crate::support::{Folder, assert_has, assert_says, column, repo};

const DEDUCTIONS: [&str; 3] = ["125700.00", "107300.00", "70000.00"];
const AFTER_EXCEPTIONS: [&str; 3] = ["93500.00", "86050.00", "63250.00"];

#[test]
fn july_comes_to_the_rupee_through_mcp() {
    let folder = month();
    let answer =
        Client::start(&folder, &[]).ask("get_statement", json!({ "date_range": "2026-07" }));
    assert_eq!(
        answer["statements"],
        ask(&folder, "--date-range 2026-07")["statements"]
    );
    let statements = &answer["statements"];
    assert_eq!(column(statements, "party"), ["Alpha", "Beta", "Gamma"]);
    assert_eq!(column(statements, "deduction"), DEDUCTIONS);
    assert_eq!(
        column(statements, "deduction_after_exceptions"),
        AFTER_EXCEPTIONS
    );
    assert_eq!(
        column(statements, "payable"),
        ["1406500.00", "1413950.00", "636750.00"]
    );
    assert_eq!(column(statements, "capped"), ["false", "false", "true"]);
    assert_has!(statements[2], { "period": "2026-07", "currency": "INR", "deduction_before_cap": "95600.00", "incomplete": false });
    for (own, (charges, bonus)) in
        statements
            .as_array()
            .unwrap()
            .iter()
            .zip([(110_700, 1500), (107_300, 2250), (81_600, 350)])
    {
        let lines = own["lines"].as_array().unwrap();
        assert_eq!(
            lines[..3]
                .iter()
                .map(|line| paise(&line["amount"]))
                .sum::<i64>(),
            100 * charges
        );
        assert_eq!(paise(&lines[3]["amount_after_exceptions"]), -100 * bonus);
    }
    assert_has!(answer, { "total_deduction": "303000.00", "exceptions": [{ "reason": "Flood", "approver": "Head of operations" }] });
    assert!(
        ask(&folder, "Alpha --date-range 2026-06")["statements"][0]
            .get("deduction_after_exceptions")
            .is_none()
    );
}

#[test]
fn the_pages_of_trips_add_up_to_each_line() {
    let folder = month();
    let mut client = Client::start(&folder, &[]);
    let mut arguments =
        json!({ "party": "gamma", "date_range": "2026-07", "clause": "all", "limit": 1000 });
    let mut trips = Vec::new();
    let mut pages = 0;
    let lines = loop {
        let page = client.ask("get_statement", arguments.clone());
        trips.extend(page["trips"].as_array().unwrap().clone());
        pages += 1;
        if page["next_cursor"].is_null() {
            break page["statements"][0]["lines"].clone();
        }
        arguments["cursor"] = page["next_cursor"].clone();
    };
    assert!(pages > 1);
    // Gamma was late on 180 trips.
    assert_has!(lines[0], { "clause": "4.1", "count": 180 });
    for line in lines.as_array().unwrap() {
        let own: Vec<_> = trips
            .iter()
            .filter(|trip| trip["clause"] == line["clause"])
            .collect();
        assert_eq!(line["count"], own.len());
        if line.get("target").is_none() {
            assert_eq!(
                own.iter().map(|trip| paise(&trip["amount"])).sum::<i64>(),
                paise(&line["amount"])
            );
        }
    }
    assert!(
        trips
            .iter()
            .all(|trip| trip["excepted"] == (trip["service_date"] == "2026-07-08"))
    );
    let csv = run(
        &folder,
        "statement Gamma --date-range 2026-07 --clause 4.1 --csv=trips",
    )
    .ok();
    assert_eq!(csv.lines().count(), 181);
    assert_says(
        &run(&folder, "statement --csv=statements/lines").ok(),
        &["Alpha,2026-07,5.1,", ",15000.00,-1500.00,"],
    );
}

#[test]
fn what_cannot_be_asked_is_refused_with_candidates() {
    let folder = month();
    assert_has!(folder.json(&["statement", "Delta"]), { "refused": true });
    assert_has!(folder.json(&["statement", "--clause", "4.1"]), { "candidates": ["Alpha", "Beta", "Gamma"] });
    assert_has!(folder.json(&["statement", "Beta", "--clause", "9"]), { "candidates": ["4.1", "4.2", "4.3", "5.1"] });
    let one_day = ask(&folder, "Alpha --date-range 2026-07-08");
    assert_has!(one_day["statements"], [{ "deduction": "125700.00" }]);
    assert_says(&one_day["caveats"], &["A statement is for a whole period"]);

    let without = Folder::sample();
    assert!(
        !Client::start(&without, &[])
            .tools()
            .contains(&"get_statement".into())
    );
    run(&without, "statement").fails(3, &["--contract"]);
}

#[test]
fn a_draft_is_a_labelled_what_if_beside_the_official_amount() {
    let folder = month();
    let sealed = std::fs::read_to_string(month_file("contract.toml")).unwrap();
    let draft = sealed.replace("cap_pct = 10", "cap_pct = 20");
    folder.write("draft.toml", &draft);
    let answer = ask(&folder, "Gamma --date-range 2026-07 --draft draft.toml");
    assert_has!(answer, {
        "statements": [{ "deduction": "95600.00", "capped": false, "official_deduction": "70000.00" }],
        "provenance": { "what_if": true },
    });
    assert_says(
        &answer["summary"],
        &[
            "What if",
            "95,600.00",
            "The sealed contract gives a deduction of INR 70,000.00",
        ],
    );
    let mut client = Client::start(&folder, &[]);
    let arguments = json!({ "party": "Gamma", "date_range": "2026-07", "contract": draft });
    assert_eq!(client.ask("get_statement", arguments), answer);
    assert_says(
        &client.error("get_statement", json!({ "contract": "draft.toml" })),
        &["line 1", "not TOML"],
    );
    let unmeasurable = sealed.replace("\"cancelled\"\n", "\"absent\"\n");
    assert_has!(client.ask("get_statement", json!({ "contract": unmeasurable })), { "refused": true });

    let bare = Folder::ingested(&[&month_file("month.csv.gz")]);
    let answer = ask(
        &bare,
        &format!(
            "--date-range 2026-07 --draft {}",
            month_file("contract.toml")
        ),
    );
    assert_eq!(column(&answer["statements"], "deduction"), DEDUCTIONS);
    assert_says(&answer["summary"], &["no official amount"]);
    run(
        &bare,
        &format!(
            "statement --db {} --draft {}",
            repo("tests/formats/format-1.db"),
            month_file("contract.toml")
        ),
    )
    .fails(3, &["format 1"]);
}

#[test]
#[ignore = "needs the sqlite3 shell"]
fn july_comes_to_the_rupee_in_the_stock_shell() {
    let folder = month();
    for draft in [
        String::new(),
        format!("--draft {}", month_file("contract.toml")),
    ] {
        let script = run(
            &folder,
            &format!("statement --date-range 2026-07 --sql {draft}"),
        )
        .ok();
        let mut rows = sqlite3(&folder, &script);
        rows.retain(|row| row["clause"] == "5.1");
        let first = json!(rows[..3]);
        assert_eq!(column(&first, "deduction"), DEDUCTIONS);
        assert_eq!(
            column(&first, "deduction_after_exceptions"),
            AFTER_EXCEPTIONS
        );
    }
    let script = run(
        &folder,
        "statement Gamma --date-range 2026-07 --clause 4.1 --sql",
    )
    .ok();
    let mut rows = sqlite3(&folder, &script);
    rows.retain(|row| row["part"] == "trips.*");
    assert_has!(rows[0], { "total": 180 });
}

#[test]
#[ignore = "needs sqlite3, sha256sum and unzip"]
fn the_pack_checks_every_statement() {
    let folder = month();
    run(
        &folder,
        &format!(
            "pack --include-unread --source {}",
            ["month.csv.gz", "contract.toml", "flood.csv"]
                .map(month_file)
                .join(" ")
        ),
    )
    .ok();
    assert_checks_pass(&folder);
    let audit = unzipped(&folder);
    audit.edit("UPDATE contracts SET cap_ppm = 200000");
    checks(&audit).remove(4).fails(
        1,
        &["statements \"Gamma 2026-07 4.1\" deduction is '95600.00' in trips.db and '70000.00'"],
    );
}

#[test]
fn each_example_runs_as_its_heading_says() {
    let examples: Vec<_> = std::fs::read_dir(repo("data/contracts")).unwrap().collect();
    assert_eq!(examples.len(), 4);
    for example in examples {
        let text = std::fs::read_to_string(example.unwrap().path()).unwrap();
        let command = text
            .lines()
            .find_map(|line| line.strip_prefix("#     tripseal ingest "))
            .unwrap();
        let words: Vec<String> = command
            .split(' ')
            .map(|word| {
                if word.contains('/') {
                    repo(word)
                } else {
                    word.into()
                }
            })
            .collect();
        let folder = Folder::ingested(&words.iter().map(String::as_str).collect::<Vec<_>>());
        assert_ne!(paise(&ask(&folder, "")["total_deduction"]), 0, "{command}");
    }
}

#[test]
fn every_statement_as_csv_is_what_one_long_page_gives() {
    let folder = month();
    for list in ["--csv", "--csv=statements/lines"] {
        let whole = folder.run(&["statement", list]).ok();
        assert_eq!(
            whole,
            folder.run(&["statement", list, "--limit", "1000"]).ok()
        );
    }
    let july = folder
        .run(&["statement", "--csv", "--date-range", "2026-07"])
        .ok();
    let mut reader = csv::Reader::from_reader(july.as_bytes());
    let place = reader
        .headers()
        .unwrap()
        .iter()
        .position(|name| name == "deduction")
        .unwrap();
    let deductions = reader
        .records()
        .map(|record| record.unwrap()[place].to_owned());
    assert_eq!(Vec::from_iter(deductions), DEDUCTIONS);
}
