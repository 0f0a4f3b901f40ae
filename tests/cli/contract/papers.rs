//! `make_document` and `tripseal document`, and what a statement and the report lead with.

use serde_json::json;

use super::{INGEST, LATE, OPENING, export, month, owned, prepared, run};
use crate::support::mcp::Client;
use crate::support::{BINARY, Folder, Run, assert_has, assert_says, column, repo, words};

const LETTERHEAD: &str = "issuer = 'City Bus'\nnumber_prefix = 'CB'\ndispute_days = 10\ndispute_contact = 'accounts@example.com'\n";

fn documents(folder: &Folder) -> Vec<String> {
    let entries = folder.path("documents").read_dir().unwrap().flatten();
    let mut names = Vec::from_iter(entries.map(|entry| entry.file_name().into_string().unwrap()));
    names.sort();
    names
}

/// Without its markup.
fn text_of(folder: &Folder, name: &str) -> String {
    let page = String::from_utf8(folder.read(name)).unwrap();
    let parts = page.split_once("<body>").unwrap().1.split('<');
    let parts = parts.map(|part| part.split_once('>').map_or(part, |(_, text)| text));
    let text = Vec::from_iter(parts.flat_map(str::split_whitespace)).join(" ");
    text.replace("&#x2f;", "/")
}

/// Each has a route, on which it is late on each of three days. The first of them is excused.
fn owners(count: usize) -> Folder {
    let trips = (0..count).flat_map(|n| {
        (0..3).map(move |day| owned(&format!("Owner {n}"), &format!("R{n}"), day, day as _, 12))
    });
    let folder = prepared(
        &Vec::from_iter(trips),
        &format!("{LETTERHEAD}{OPENING}[fee]\namount = 1500000\n{LATE}"),
    );
    folder.write(
        "waived.csv",
        "dates,reason,public_reason,approver\n2026-06-15,Private,Fog,Ops\n",
    );
    run(&folder, &format!("{INGEST} --exceptions waived.csv")).ok();
    folder
}

#[test]
fn a_statement_leads_with_the_amount_to_pay_and_says_how_to_dispute_it() {
    let folder = owners(3);
    assert_says(&run(&folder, "document statement").ok(), &["3 statements"]);
    let text = text_of(&folder, &format!("documents/{}", documents(&folder)[1]));
    let (opening, _) = text.split_once("Clause").unwrap();
    assert_says(
        opening,
        &[
            "From City Bus",
            "Owner 1",
            "To pay",
            "INR 14,99,600.00",
            "CB/2026-06/Owner 1",
            "10 Jul 2026",
            "accounts@example.com",
        ],
    );
    assert_says(
        &text,
        &[
            "Fee 15,00,000.00",
            "2 × 200.00",
            "Before exceptions it was 600.00. 400.00",
            "1 15 Jun 2026 Fog",
        ],
    );
    for absent in ["3 × 200", "Owner 0", "Private"] {
        assert!(!text.contains(absent), "{absent}");
    }
}

#[test]
fn written_together_each_statement_is_what_it_would_be_alone() {
    let folder = month();
    run(&folder, "document statement").ok();
    for (name, party) in documents(&folder).iter().zip(["Alpha", "Beta", "Gamma"]) {
        run(&folder, &format!("statement {party} --output alone.html")).ok();
        assert_eq!(
            text_of(&folder, &format!("documents/{name}")),
            text_of(&folder, "alone.html")
        );
    }
    assert_eq!(documents(&folder).len(), 3);
}

#[test]
fn each_owners_page_discloses_what_touched_its_rows_of_no_route() {
    // Past 200 rows, a scope is a run of rows for each route.
    for day_count in [3, 80] {
        let days = |n| {
            (0..day_count)
                .map(move |day| owned(&format!("Owner {n}"), &format!("R{n}"), day, 0, 12))
        };
        let folder = prepared(&[], &format!("{OPENING}{LATE}"));
        let stray = export(&[owned("Owner 0", "", 1, 3, 12)]);
        let stray = stray.lines().last().unwrap().replacen("+05:30", "", 1);
        folder.write(
            "trips.csv",
            export(&Vec::from_iter((0..3).flat_map(days))) + &stray,
        );
        run(&folder, INGEST).ok();
        run(&folder, "document statement").ok();
        let pages = documents(&folder)
            .into_iter()
            .map(|name| text_of(&folder, &format!("documents/{name}")));
        let discloses = Vec::from_iter(pages.map(|page| page.contains("a time with no zone")));
        assert_eq!(discloses, [true, false, false], "{day_count} days");
    }
}

#[test]
fn the_work_grows_no_faster_than_the_owners() {
    let [few, many] = [70, 280].map(|count| {
        let folder = owners(count);
        let mut command = folder.command(&words("document statement"));
        let trace = command
            .env("TRIPSEAL_CACHE_ABOVE", "0")
            .env("TRIPSEAL_TRACE", "steps")
            .output()
            .unwrap()
            .stderr;
        assert_eq!(documents(&folder).len(), count);
        let steps = String::from_utf8(trace).unwrap();
        // A statement that is run again counts on, so the largest number is the dearest one's total.
        let steps = Vec::from_iter(steps.lines().map(|line| line.parse::<usize>().unwrap()));
        [steps.len(), steps.into_iter().max().unwrap()]
    });
    println!(
        "runs of SQL, and the steps of the dearest: {few:?} for 70 owners, and {many:?} for 280"
    );
    assert!(many[0] < 5 * few[0] && many[1] < 5 * few[1]);
}

#[test]
fn the_report_leads_with_the_verdicts_share_and_has_the_money() {
    let folder = month();
    run(&folder, "report --date-range 2026-07").ok();
    let text = text_of(&folder, "report.html");
    let (opening, _) = text.split_once("The network was").unwrap();
    // 382 late and 85 cancelled, of 2,208.
    assert_says(opening, &["Missed 78.8%", "cancelled 85"]);
    assert_says(&text, &["Payable: INR", "6,36,750.00"]);
    let (_, late_routes) = text.split_once("Late routes").unwrap();
    let (worst, _) = late_routes.split_once("Excluded rows").unwrap();
    assert_says(worst, &["The worst 10", "under an exception"]);
    assert!(!worst.contains(" 8 Jul 2026"), "{worst}");

    let folder = owners(2);
    folder.run(&["report", "--where", "operator=Owner 1"]).ok();
    assert_says(
        &text_of(&folder, "report.html"),
        &["City Bus ·", "INR 14,99,600.00"],
    );
}

#[test]
fn each_kind_is_linked_and_nothing_is_replaced() {
    let folder = owners(2);
    let mut client = Client::start(&folder, &[]);
    for (arguments, start, opening) in [
        (
            json!({ "kind": "report" }),
            "report-2026-06-15-to-2026-06-17-",
            "<!doctype",
        ),
        (
            json!({ "kind": "spreadsheet", "by": "route", "format": "csv" }),
            "by-route-",
            "route,verdict",
        ),
        (
            json!({ "kind": "spreadsheet", "party": "Owner 1" }),
            "trips-operator-Owner-1-",
            "UEs",
        ),
        (
            json!({ "kind": "statement", "party": "owner 1", "format": "xlsx" }),
            "statement-Owner-1-2026-06-",
            "UEs",
        ),
        (json!({ "kind": "pack" }), "audit-pack-", "UEs"),
    ] {
        let link = client.result("make_document", arguments)["content"][1].take();
        assert_has!(link, { "type": "resource_link" });
        assert!(link["name"].as_str().unwrap().starts_with(start), "{link}");
        let read = &client.request("resources/read", json!({ "uri": link["uri"] }))["result"]["contents"]
            [0];
        let contents = read["text"].as_str().or(read["blob"].as_str()).unwrap();
        assert!(contents.trim_start().starts_with(opening), "{contents:.80}");
    }
    let report = format!("documents/{}", documents(&folder)[2]);
    folder.write(&report, "her own notes");
    let again = client.ask("make_document", json!({ "kind": "report" }));
    assert!(column(&again["files"], "name")[0].ends_with("-2.html"));
    assert_eq!(folder.read(&report), b"her own notes");

    assert_says(
        &client.ask(
            "make_document",
            json!({ "kind": "statement", "party": "Nobody" }),
        )["summary"],
        &["Nothing was written", "Owner 0"],
    );
    assert_says(
        &client.error(
            "make_document",
            json!({ "kind": "pack", "party": "Owner 1" }),
        ),
        &["whole file"],
    );
    assert_says(
        &client.error(
            "make_document",
            json!({ "kind": "report", "format": "csv" }),
        ),
        &["html or pdf"],
    );
    let sealed = json!({ "uri": format!("file://{}", folder.path("trips.db").display()) });
    assert_says(
        &client.request("resources/read", sealed)["error"],
        &["no resource"],
    );
    assert_eq!(documents(&folder).len(), 6);
}

#[test]
fn with_no_browser_that_prints_it_gives_the_html_and_says_so() {
    let folder = owners(1);
    let with = |browser: &str, line: &str| {
        Run::of(
            folder
                .command(&words(line))
                .env("TRIPSEAL_BROWSER", browser),
            b"",
        )
        .ok()
    };
    assert_says(
        &with("no-such-browser", "document statement --format pdf"),
        &[".html", "no browser"],
    );
    assert_says(
        &with(BINARY, "document statement --format pdf"),
        &["-2.html", "in place of PDF"],
    );
    assert_says(
        &with("no-such-browser", "report --output review.pdf"),
        &["review.html", "no browser"],
    );
    assert!(!folder.path("review.pdf").exists());
}

#[test]
#[ignore = "needs Chromium and pdftotext"]
fn each_pdf_has_its_own_partys_statement() {
    let folder = owners(2);
    run(&folder, "document statement --format pdf").ok();
    for (number, name) in documents(&folder).iter().enumerate() {
        let mut command = folder.program("pdftotext", &[&format!("documents/{name}"), "-"]);
        assert_says(
            &Run::of(&mut command, b"").ok(),
            &[&format!("CB/2026-06/Owner {number}"), "14,99,600.00"],
        );
    }
    assert_eq!(documents(&folder).len(), 2);
}

#[test]
#[ignore = "needs Python's mcp package"]
fn a_month_is_closed_through_the_official_client() {
    let script = repo("tests/clients/close.py");
    let folder = Folder::new();
    let said = Run::of(
        &mut folder.program("python3", &[&script, BINARY, "exports"]),
        b"",
    )
    .ok();
    assert_says(&said, &["June is paid"]);
}
