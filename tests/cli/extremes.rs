//! Answers stay within their size limit, which the test client checks, and paging returns every row once.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::support::export::{Trip, export, lines, trip};
use crate::support::mcp::Client;
use crate::support::{Folder, assert_has, column};

/// `field` of every item of `lists`, over all pages. No value may come twice.
fn page_through(
    client: &mut Client,
    tool: &str,
    mut arguments: Value,
    lists: &[&str],
    field: &str,
) -> BTreeSet<String> {
    let mut seen = BTreeSet::new();
    arguments["limit"] = 1000.into();
    loop {
        let mut page = client.ask(tool, arguments.clone());
        for value in lists.iter().flat_map(|list| column(&page[list], field)) {
            assert!(seen.insert(value), "{tool} repeated an item");
        }
        if page["next_cursor"].is_null() {
            return seen;
        }
        assert!(page["caveats"].to_string().contains("next_cursor"));
        arguments["cursor"] = page["next_cursor"].take();
    }
}

fn ask_everything(client: &mut Client, route: &str) {
    for tool in [
        "describe_dataset",
        "rank_routes",
        "list_trip_details",
        "get_data_quality_report",
    ] {
        client.ask(tool, json!({ "limit": 1000 }));
    }
    for tool in [
        "get_route_performance",
        "explain_delay",
        "challenge_verdict",
    ] {
        client.ask(tool, json!({ "route_id": route }));
    }
    for by in ["day", "vehicle", "delay"] {
        client.ask("break_down", json!({ "by": by, "limit": 1000 }));
    }
    client.ask("benchmark", json!({ "standard": "us-dot", "limit": 1000 }));
    assert_has!(client.ask("get_route_performance", json!({ "route_id": "nowhere" })), { "refused": true });
}

#[test]
fn huge_labels_and_ids() {
    let huge = |mark: usize| format!("{mark}{}", "\u{1}é".repeat(66_000));
    let row = |n: usize| {
        let delay_s = Some(1200).filter(|_| n.is_multiple_of(2));
        Trip {
            id: huge(n),
            vehicle: format!("{n}{}", "v".repeat(5000)),
            delay_s,
            ..trip("R", n as i64, 0, 0)
        }
        .line()
        .replacen(",,", &format!(",{},", huge(0)), 1)
    };
    let folder = Folder::with_export(lines((0..30).map(row)), &[]);
    let mut client = Client::start(&folder, &[]);
    ask_everything(&mut client, "R");
    assert_eq!(
        page_through(
            &mut client,
            "list_trip_details",
            json!({}),
            &["trips"],
            "source_line"
        )
        .len(),
        30
    );
    assert_eq!(
        page_through(
            &mut client,
            "get_data_quality_report",
            json!({}),
            &["flagged_trips"],
            "source_line"
        )
        .len(),
        15
    );
    assert_eq!(
        folder.select::<usize>("SELECT length(CAST(route_label AS BLOB)) FROM routes"),
        198_001
    );
}

/// One bus runs them all at once, which also makes billions of overlapping pairs.
fn many_routes(count: usize) -> Folder {
    let route = |n: usize| Trip {
        vehicle: "B".into(),
        ..trip(&format!("N{n}"), 0, 0, n as i64 % 30)
    };
    Folder::with_export(
        export(&(0..count).map(route).collect::<Vec<_>>()),
        &["--min-trips", "1"],
    )
}

#[test]
fn paging_a_thousand_routes() {
    let folder = many_routes(1000);
    let mut client = Client::start(&folder, &[]);
    assert_eq!(
        page_through(
            &mut client,
            "rank_routes",
            json!({}),
            &["ranked", "unranked"],
            "route_id"
        )
        .len(),
        1000
    );
    assert_eq!(
        page_through(
            &mut client,
            "describe_dataset",
            json!({}),
            &["routes"],
            "route_id"
        )
        .len(),
        1000
    );
    let cursor = client.ask("list_trip_details", json!({}))["next_cursor"].take();
    client.error(
        "list_trip_details",
        json!({ "cursor": cursor, "late_only": true }),
    );
}

#[test]
fn a_hundred_thousand_routes() {
    let folder = many_routes(100_000);
    let mut client = Client::start(&folder, &[]);
    ask_everything(&mut client, "N77777");
    assert_has!(client.ask("get_data_quality_report", json!({}))["observations"], { "vehicle_overlap_pairs": 100_000_u64 * 99_999 / 2 });
    let csv = folder.run(&["describe", "--csv"]).ok();
    assert_eq!(
        (
            csv.lines().count(),
            csv.lines().collect::<BTreeSet<_>>().len()
        ),
        (100_001, 100_001)
    );
}

#[test]
fn one_route_with_a_million_trips() {
    let row = |n: u32| {
        format!(
            "T{n},R,2026-06-{:02} 09:00:00,2026-06-{0:02} 09:{:02}:00\n",
            n % 28 + 1,
            if n.is_multiple_of(500) { 20 } else { 1 }
        )
    };
    let folder = Folder::with_export(
        (0..1_000_000)
            .map(row)
            .fold("trip,route,sta,ata\n".to_owned(), |csv, row| csv + &row),
        &[],
    );
    assert_eq!(folder.select::<String>("PRAGMA integrity_check"), "ok");
    let mut client = Client::start(&folder, &[]);
    ask_everything(&mut client, "R");
    assert_eq!(
        page_through(
            &mut client,
            "list_trip_details",
            json!({ "late_only": true }),
            &["trips"],
            "trip_id"
        )
        .len(),
        2000
    );
}
