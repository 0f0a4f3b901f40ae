//! MCP Apps: the charts that come with answers, on the wire and in Chromium through the official bridge.

use serde_json::{Value, json};

use crate::support::export::{day_of, export_with};
use crate::support::mcp::{Client, initialize};
use crate::support::{BINARY, Folder, Run, assert_has, assert_says, case, line, repo};

const PAGE: &str = "ui://tripseal/chart";
const CHART: &str = "tripseal/chart";

fn can_show(mime_type: &str) -> Value {
    json!({ "extensions": { "io.modelcontextprotocol/ui": { "mimeTypes": [mime_type] } } })
}

fn host(folder: &Folder, mime_type: &str) -> Client {
    let (mut client, mut greeting) = (Client::silent(folder, &[]), initialize("2025-11-25"));
    greeting["capabilities"] = can_show(mime_type);
    client.request("initialize", greeting);
    client
}

#[test]
fn only_a_host_that_can_show_charts_hears_of_them() {
    let folder = Folder::sample();
    let everything = |client: &mut Client| {
        json!([
            client.request("tools/list", json!({}))["result"],
            client.request("resources/list", json!({}))["result"],
            client.result("rank_routes", json!({})),
        ])
    };
    let plain = everything(&mut Client::start(&folder, &[]));
    assert!(!plain.to_string().contains("ui://") && !plain.to_string().contains("\"_meta\""));
    assert_eq!(everything(&mut host(&folder, "text/uri-list")), plain);

    let mut client = host(&folder, "text/html;profile=mcp-app");
    let mut rich = everything(&mut client);
    let mut with_chart = Vec::new();
    for tool in rich[0]["tools"].as_array_mut().unwrap() {
        if let Some(meta) = tool.as_object_mut().unwrap().shift_remove("_meta") {
            assert_eq!(meta["ui"]["resourceUri"], PAGE);
            with_chart.push(tool["name"].clone());
        }
    }
    assert_eq!(
        with_chart,
        [
            "get_route_performance",
            "rank_routes",
            "review_period",
            "break_down",
            "propose_timetable"
        ]
    );
    assert_has!(rich[1]["resources"].as_array_mut().unwrap().pop().unwrap(), { "uri": PAGE });
    let meta = rich[2]
        .as_object_mut()
        .unwrap()
        .shift_remove("_meta")
        .unwrap();
    assert_says(&meta[CHART], &["<svg", "R-12"]);
    // All else, and so all that the model reads, is the same.
    assert_eq!(rich, plain);

    let page = client.request("resources/read", json!({ "uri": PAGE }));
    assert_has!(page["result"]["contents"], [{ "mimeType": "text/html;profile=mcp-app" }]);
    let refusal = client.result("get_route_performance", json!({ "route_id": "99" }));
    assert!(refusal["structuredContent"]["refused"] == true && refusal.get("_meta").is_none());

    // With no handshake, each request says what its host can do.
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": can_show("text/html;profile=mcp-app"),
    });
    let reply = Client::silent(&folder, &[]).request(
        "tools/call",
        json!({ "name": "rank_routes", "_meta": meta }),
    );
    assert_says(&reply["result"]["_meta"], &[CHART, "serverInfo"]);
}

/// A template that fails costs only the chart, so nothing else would notice.
#[test]
fn answers_with_little_to_draw_still_get_their_chart() {
    let mut trips = day_of("A", 0, &[0, 20]);
    trips.extend(day_of("B", 1, &[0]));
    trips[2].delay_s = None;
    let export = export_with("operator,status", &trips, |trip| {
        if trip.route == "A" {
            "Alpha,"
        } else {
            ",cancelled"
        }
        .into()
    });
    let folder = Folder::with_export(export, &[]);
    let mut client = host(&folder, "text/html;profile=mcp-app");
    for (tool, arguments) in [
        ("get_route_performance", json!({ "route_id": "B" })),
        (
            "get_route_performance",
            json!({ "route_id": "A", "weekday": "sunday" }),
        ),
        ("rank_routes", json!({ "weekday": "sunday" })),
        ("rank_routes", json!({ "order_by": "cancellations" })),
        ("rank_routes", json!({ "without": "route=A" })),
        ("review_period", json!({ "where": "route=B" })),
        ("break_down", json!({ "by": "delay", "route_id": "B" })),
        ("break_down", json!({ "by": "operator" })),
        ("break_down", json!({ "by": "operator", "then_by": "day" })),
        (
            "break_down",
            json!({ "by": "departure", "worst_first": true }),
        ),
        ("break_down", json!({ "by": "day", "weekday": "sunday" })),
    ] {
        let result = client.result(tool, arguments.clone());
        assert!(
            result["_meta"][CHART].is_string(),
            "{tool} {arguments}: {result}"
        );
    }
}

/// What a reader sees of each call's chart, once it is known to be legible in both themes, to fit a phone, to hold
/// nothing live and to have asked the network for nothing.
#[track_caller]
fn seen(folder: &Folder, calls: Value) -> Vec<Value> {
    let arguments = [
        &repo("tests/clients/charts.mjs"),
        BINARY,
        "trips.db",
        &calls.to_string(),
    ];
    let found: Value =
        serde_json::from_str(&Run::of(&mut folder.program("node", &arguments), b"").ok()).unwrap();
    assert_has!(found, { "requests": [], "errors": [] });
    let charts = found["charts"].as_array().unwrap();
    for chart in charts {
        assert_has!(chart, {
            "dark": { "is_dark": true, "text": chart["light"]["text"] },
            "light": { "is_dark": false, "too_wide_by": 0, "spilling_rows": 0 },
            "phone": { "too_wide_by": 0, "spilling_rows": 0 },
        });
        for theme in ["dark", "light"] {
            // WCAG's least for small text.
            assert!(
                chart[theme]["least_contrast"].as_f64().unwrap() >= 4.5,
                "{chart:#}"
            );
        }
        let names = |list: &str| {
            chart["light"][list]
                .as_array()
                .unwrap()
                .iter()
                .map(|name| name.as_str().unwrap())
        };
        assert!(
            !names("elements")
                .any(|name| ["script", "img", "a", "iframe", "form", "i"].contains(&name)),
            "{chart:#}"
        );
        assert!(
            !names("attributes").any(|name| name.starts_with("on") || name == "src"),
            "{chart:#}"
        );
    }
    charts.iter().map(|chart| chart["light"].clone()).collect()
}

#[test]
#[ignore = "needs Chromium, and Node with tests/clients installed"]
fn chromium_draws_a_proposal() {
    let calls = json!([
        ["propose_timetable", { "route_id": "3" }],
        ["propose_timetable", {}],
        ["propose_timetable", { "route_id": "1" }],
    ]);
    let charts = seen(&Folder::month(), calls);
    for chart in &charts[..2] {
        assert_says(
            &chart["text"],
            &["R-03", "08:13 → 08:", "60 → 8", "nobody there sooner"],
        );
    }
    assert_says(&charts[2]["text"], &["No change", "18:41"]);
}

#[test]
#[ignore = "needs Chromium, and Node with tests/clients installed"]
fn chromium_draws_the_sample_week() {
    let calls = json!([
        ["get_route_performance", { "route_id": "12" }],
        ["rank_routes", {}],
        ["break_down", { "by": "day", "route_id": "12" }],
        ["review_period", {}],
        ["get_route_performance", { "route_id": "12", "late_threshold_min": 15, "weekday": "weekdays" }],
        ["rank_routes", { "top": 1 }],
        ["get_route_performance", { "route_id": "99" }],
        ["break_down", { "by": "nothing" }],
    ]);
    let charts = seen(&Folder::sample(), calls);
    let says = |place: usize, words: &[&str]| assert_says(&charts[place]["text"], words);
    says(
        0,
        &[
            "R-12",
            "Missed",
            "6 of 8",
            "+13.5",
            "2/2 1/1 2/2 1/1 0/2",
            "Late from 10 min",
        ],
    );
    says(1, &["6 of 8 75%", "2 of 5 40%", "9 of 130"]);
    // A dot for each of the seven routes.
    assert_eq!(charts[1]["mark_count"], 7);
    assert_eq!(charts[2]["bar_widths_pct"], json!([100, 100, 100, 100, 0]));
    says(3, &["R-12", "R-27", "3/27"]);
    says(
        4,
        &[
            "not the official figures",
            "3 of 8",
            "officially 75%",
            "Late from 15 min",
            "weekday: weekdays",
        ],
    );
    says(5, &["This shows 1 of the 7 routes"]);
    says(6, &["99"]);
    says(7, &["by accepts"]);
    assert_has!(json!(charts[6..]), [{ "mark_count": 0 }, { "mark_count": 0 }]);
}

#[test]
#[ignore = "needs Chromium, and Node with tests/clients installed"]
fn chromium_draws_the_month_and_its_statements() {
    let file = |name: &str| repo(&format!("tests/cases/month/{name}"));
    let folder = Folder::ingested(&[
        &file("month.csv.gz"),
        "--contract",
        &file("contract.toml"),
        "--exceptions",
        &file("flood.csv"),
    ]);
    let calls = json!([
        ["get_statement", { "date_range": "2026-07" }],
        ["get_statement", { "party": "Alpha", "date_range": "2026-07" }],
        ["review_period", {}],
        ["break_down", { "by": "operator" }],
        ["break_down", { "by": "day" }],
        ["break_down", { "by": "route", "then_by": "week" }],
        ["rank_routes", {}],
        ["rank_routes", { "order_by": "cancellations" }],
    ]);
    let charts = seen(&folder, calls);
    let says = |place: usize, words: &[&str]| assert_says(&charts[place]["text"], words);
    says(0, &["INR 3,03,000.00", "1,25,700.00", "After exceptions"]);
    says(1, &["Alpha: deductions by clause", "4.1", "5.1"]);
    says(2, &["Worse", "The trend"]);
    says(3, &["Alpha", "Beta", "Gamma", "Against others"]);
    // Eight routes by nine weeks, which is more than a page of the answer.
    assert!(charts[4]["mark_count"].as_u64() > Some(40) && charts[5]["mark_count"] == 8 * 9);
    says(7, &["Routes that cancel most"]);
}

#[test]
#[ignore = "needs Chromium, and Node with tests/clients installed"]
fn chromium_draws_stops() {
    let rows = [
        line::calls("X", 0, 480, "ABCD", &line::measured(&[-120, 0, 0, 600])),
        line::calls("X", 0, 540, "ABCD", &line::measured(&[0, 0, 600, 600])),
    ];
    let calls = json!([
        ["get_stop_performance", { "route_id": "X" }],
        ["get_stop_performance", {}],
        ["get_stop_performance", { "route_id": "X", "stop": "C" }],
    ]);
    let charts = seen(&line::sealed(&rows.concat()), calls);
    assert_says(
        &charts[0]["text"],
        &["In all 50% 1 3 8", "Minutes of delay", "A B C D"],
    );
    assert_says(&charts[0]["elements"], &["polyline", "polygon"]);
    assert_says(&charts[1]["text"], &["X 50% 1 3 8"]);
    assert_says(&charts[2]["text"], &["stop: C", "In all 50% 0 1 2"]);
}

#[test]
#[ignore = "needs Chromium, and Node with tests/clients installed"]
fn chromium_shows_text_as_text() {
    let calls = json!([["get_route_performance", { "route_id": "R-28" }], ["rank_routes", {}]]);
    for chart in seen(&Folder::ingested(&[&case("text-stays-text")]), calls) {
        assert_says(&chart["text"], &["<b>Link</b> Rd'; --"]);
        assert!(!chart["bold"].to_string().contains("Link"));
    }

    // The same wherever else a user's words reach a chart: an id, a kept value, a stop, a clause and an argument.
    let markup = "<i onclick=x>";
    let folder = Folder::new();
    let rows = line::calls(markup, 0, 480, "ABCD", &line::measured(&[0, 0, 0, 900]));
    folder.write(
        "stops.csv",
        line::export(&rows).replace(",B,", ",<img src=//b>,"),
    );
    folder.write("depots.csv", format!("route,depot\n{markup},{markup}\n"));
    let contract = format!(
        "name = 'A'\ncurrency = 'INR'\nparty = 'route'\nperiod = 'week'\n[[trip_charge]]\nclause = '{markup}'\n\
         event = 'late_arrival'\nbands = [{{ from_min = 10, amount = 200 }}]\n"
    );
    folder.write("contract.toml", contract);
    folder
        .run(&[
            "ingest",
            "stops.csv",
            "--lookup",
            "depots.csv",
            "--contract",
            "contract.toml",
        ])
        .ok();
    let calls = json!([
        ["get_stop_performance", { "route_id": markup }],
        ["get_route_performance", { "route_id": markup, "where": format!("depot={markup}") }],
        ["break_down", { "by": "depot" }],
        ["break_down", { "by": "route", "then_by": "depot" }],
        ["get_statement", {}],
    ]);
    let charts = seen(&folder, calls);
    assert_says(&charts[0]["text"], &["<img src=//b>"]);
    for chart in charts {
        assert!(chart["mark_count"].as_u64() > Some(0), "{chart:#}");
        assert_says(&chart["text"], &[markup]);
    }
}

#[test]
#[ignore = "needs Chromium, and Node with tests/clients installed"]
fn a_host_that_passes_on_only_the_text_shows_the_summary() {
    let folder = Folder::sample();
    let answer = folder.json(&["route", "12"]);
    let shown = seen(
        &folder,
        json!([["get_route_performance", { "route_id": "12" }, "only content"]]),
    );
    let shown = shown[0]["text"].as_str().unwrap();
    assert!(
        shown.starts_with(answer["summary"].as_str().unwrap()) && !shown.contains('{'),
        "{shown}"
    );
}
