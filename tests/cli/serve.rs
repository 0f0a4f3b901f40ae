//! MCP on the wire.

use serde_json::{Value, json};

use crate::support::mcp::{Client, call, initialize, request};
use crate::support::{Folder, Run, assert_has, assert_says, column};

const ENDLESS: &str =
    "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n";

#[test]
fn it_speaks_every_protocol_version() {
    let folder = Folder::sample();
    for version in ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"] {
        let greeting = Client::silent(&folder, &[]).request("initialize", initialize(version));
        assert_has!(greeting["result"], { "protocolVersion": version, "serverInfo": { "name": "tripseal" } });
    }
    let meta = json!({ "io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {} });
    let mut client = Client::silent(&folder, &[]);
    assert_says(
        &client.request("server/discover", json!({ "_meta": meta })),
        &[
            "2026-07-28",
            "get_route_performance",
            "io.modelcontextprotocol/ui",
        ],
    );
    let reply = client.request(
        "tools/call",
        json!({ "name": "get_route_performance", "arguments": { "route": 12 }, "_meta": meta }),
    );
    assert_has!(reply["result"]["structuredContent"], { "late_count": 6 });
}

#[test]
fn tools_are_declared_as_hosts_need() {
    let folder = Folder::sample();
    let mut client = Client::start(&folder, &["--allow-sql"]);
    assert!(client.greeting["instructions"].as_str().unwrap().len() < 2048);
    for tool in client.request("tools/list", json!({}))["result"]["tools"]
        .as_array()
        .unwrap()
    {
        assert_has!(tool, { "annotations": { "readOnlyHint": tool["name"] != "make_document" }, "inputSchema": { "type": "object" }, "outputSchema": { "type": "object" } });
        assert!(tool["description"].as_str().unwrap().len() < 2048);
        assert!(
            tool["inputSchema"]["properties"]
                .as_object()
                .unwrap()
                .values()
                .all(|field| field["type"].is_string())
        );
        assert!(
            tool["outputSchema"]["properties"]
                .as_object()
                .unwrap()
                .values()
                .all(Value::is_object)
        );
        assert!(!tool.to_string().contains("$ref"));
    }
}

#[test]
fn a_tool_and_its_command_give_one_answer() {
    let folder = Folder::sample();
    let arguments =
        json!({ "route_id": "Route 12", "date_range": "this week", "late_threshold_min": "15" });
    let answer = Client::start(&folder, &[]).ask("get_route_performance", arguments);
    assert_has!(answer, {
        "late_count": 3, "dates": { "from": "2026-06-15", "to": "2026-06-19" },
        "provenance": {
            "seal": folder.seal(), "what_if": true, "late_threshold_min": 15,
            "command": "tripseal route 'Route 12' --date-range 'this week' --threshold 15 --db trips.db",
        },
    });
    assert_eq!(
        folder.json(&[
            "route",
            "Route 12",
            "--date-range",
            "this week",
            "--threshold",
            "15"
        ]),
        answer
    );
}

#[test]
fn routes_and_dates_are_found_or_refused() {
    let folder = Folder::sample();
    let mut client = Client::start(&folder, &[]);
    for (name, id) in [
        ("R-12", "R-12"),
        ("r12", "R-12"),
        (" route 12 ", "R-12"),
        ("Route R-12", "R-12"),
        ("9", "R-09"),
    ] {
        assert_has!(client.ask("get_route_performance", json!({ "route_id": name })), { "route_id": id });
    }
    let mut on = |dates: &str| {
        client.ask(
            "get_route_performance",
            json!({ "route_id": "12", "date_range": dates }),
        )
    };
    assert_has!(on("2026-06-15"), { "trip_count": 2, "caveats": [] });
    assert_says(
        &on("2026-06")["caveats"],
        &["covers only 2026-06-15 to 2026-06-19"],
    );
    let refusal = on("last week");
    assert_has!(refusal, { "refused": true });
    assert_says(
        &refusal,
        &[
            "2026-06-08 to 2026-06-14",
            "what_is_possible",
            "Do not piece the answer together",
        ],
    );
    assert!(refusal.get("late_count").is_none());
}

#[test]
fn a_bad_argument_is_named_with_what_it_accepts() {
    let folder = Folder::sample();
    let mut client = Client::start(&folder, &[]);
    let bad = [
        ("get_route_performance", json!({})),
        (
            "get_route_performance",
            json!({ "route_id": "12", "exclude_vehicle": "BUS-0013" }),
        ),
        (
            "get_route_performance",
            json!({ "route_id": "12", "route": "9" }),
        ),
        ("get_route_performance", json!({ "route_id": ["12"] })),
        ("rank_routes", json!({ "late_threshold_min": -1 })),
        ("rank_routes", json!({ "date_range": "2026-06-31" })),
        ("rank_routes", json!({ "weekday": "someday" })),
        ("list_trip_details", json!({ "limit": 2.5 })),
        ("list_trip_details", json!({ "cursor": "3.deadbeef" })),
        ("break_down", json!({ "by": "driver" })),
        (
            "rank_routes",
            json!({ "date_range": { "start": "2026-06-15" } }),
        ),
        (
            "list_trip_details",
            json!({ "late_only": true, "status": "flagged" }),
        ),
    ];
    let messages = bad.map(|(tool, arguments)| client.error(tool, arguments) + "\n");
    crate::support::check_or_bless("tests/cli/snapshots/bad-arguments.txt", messages.concat());
}

#[test]
fn resources_and_prompts() {
    let folder = Folder::sample();
    let mut client = Client::start(&folder, &[]);
    let uris = column(
        &client.request("resources/list", json!({}))["result"]["resources"],
        "uri",
    );
    let mut read = |uri: &str| {
        client.request("resources/read", json!({ "uri": uri }))["result"]["contents"][0]["text"]
            .take()
    };
    assert_says(
        &read("tripseal://schema"),
        &["CREATE TABLE trips", "actual minus scheduled arrival"],
    );
    assert_says(
        &read("tripseal://rules"),
        &["10 min or more", "offset_mismatch"],
    );
    assert_eq!(uris, ["tripseal://schema", "tripseal://rules"]);
    assert_eq!(
        read("tripseal://sql/trips/list.sql"),
        std::fs::read_to_string(crate::support::repo("sql/trips/list.sql")).unwrap()
    );
    let template = "tripseal://sql/{+path}";
    assert_has!(client.request("resources/templates/list", json!({}))["result"], { "resourceTemplates": [{ "uriTemplate": template }] });
    let typed = json!({ "ref": { "type": "ref/resource", "uri": template }, "argument": { "name": "path", "value": "trips/list." } });
    assert_has!(client.request("completion/complete", typed)["result"], { "completion": { "values": ["trips/list.sql"] } });
    assert_eq!(
        column(
            &client.request("prompts/list", json!({}))["result"]["prompts"],
            "name"
        ),
        ["weekly_review", "audit_route"]
    );
    let audit = client.request(
        "prompts/get",
        json!({ "name": "audit_route", "arguments": { "route_id": "12" } }),
    );
    assert_says(&audit["result"], &["challenge_verdict", "12"]);
    assert_says(
        &client.request("prompts/get", json!({ "name": "audit_route" }))["error"],
        &["route_id"],
    );
}

#[test]
fn a_route_is_completed_and_the_network_is_sent_to_its_tool() {
    let folder = Folder::sample();
    let mut client = Client::start(&folder, &[]);
    let typed = json!({ "ref": { "type": "ref/prompt", "name": "audit_route" }, "argument": { "name": "route_id", "value": "2" } });
    assert_has!(client.request("completion/complete", typed)["result"]["completion"], { "values": ["R-21", "R-27"], "total": 2 });
    let network = client.ask("get_route_performance", json!({ "route_id": "All routes" }));
    assert_says(&network["what_is_possible"], &["rank_routes"]);
}

#[test]
fn it_ends_cleanly_with_its_input() {
    let folder = Folder::sample();
    assert_eq!(folder.run(&["serve"]).ok(), "");
    let unterminated = format!(
        "{}\n{}",
        request(1, "initialize", initialize("2025-11-25")),
        call(2, "rank_routes", json!({}))
    );
    assert_says(
        &Run::of(&mut folder.command(&["serve"]), unterminated.as_bytes()).ok(),
        &["Worst first"],
    );
}

#[test]
fn arguments_as_hosts_write_them() {
    let folder = Folder::sample();
    let mut client = Client::start(&folder, &[]);
    assert_has!(client.ask("describe_dataset", json!(null)), { "rows_read": 135 });
    assert_has!(client.ask("list_trip_details", json!({ "route_id": 12.0, "late_only": "True" })), { "total": 6 });
    let audit = client.request(
        "prompts/get",
        json!({ "name": "audit_route", "arguments": { "route_id": 12 } }),
    );
    assert_says(&audit["result"], &["challenge_verdict"]);
}

#[test]
fn whatever_is_asked_gets_a_reply() {
    let folder = Folder::sample();
    let mut client = Client::start(&folder, &[]);
    client.send("\n{\"jsonrpc\": ");
    assert_has!(client.receive().unwrap(), { "error": { "code": -32700 } });
    client.send(call(7, "search", json!({ "text": "x".repeat(2 << 20) })));
    assert_has!(client.receive().unwrap(), { "id": 7, "error": { "message": "a request is at most 1 MiB" } });

    let notice = json!({ "jsonrpc": "2.0", "method": "notifications/initialized" });
    client.send(json!([notice]));
    client.send(json!([{ "id": 8 }, call(9, "describe_dataset", json!({})), notice]));
    assert_has!(client.receive().unwrap(), [
        { "id": 8, "error": { "code": -32600 } },
        { "id": 9, "result": { "structuredContent": { "rows_read": 135 } } },
    ]);
    client.send("[]");
    assert_has!(client.receive().unwrap(), { "error": { "code": -32600 } });
}

#[test]
fn a_statement_stuck_in_one_function_still_ends_at_the_deadline() {
    let folder = Folder::sample();
    let mut client = Client::start(&folder, &["--allow-sql"]);
    let stuck = "SELECT ltrim(printf('%.250000c', 'a'), printf('%.20000c', 'b') || 'a')";
    assert_says(
        &client.error("run_sql", json!({ "sql": stuck })),
        &["deadline of 5 s"],
    );
    assert_says(
        &client.error("run_sql", json!({ "sql": "SELECT 1" })),
        &["still stopping"],
    );
    assert_has!(client.ask("describe_dataset", json!({})), { "rows_read": 135 });
    client.close_input();
    assert!(client.child.wait().unwrap().success());
}

#[test]
fn run_sql_only_reads_and_only_when_allowed() {
    let folder = Folder::sample();
    let mut plain = Client::start(&folder, &[]);
    assert!(!plain.tools().contains(&"run_sql".into()));
    assert!(
        plain.request(
            "tools/call",
            json!({ "name": "run_sql", "arguments": { "sql": "SELECT 1" } })
        )["error"]
            .is_object()
    );

    let (before, mut client) = (
        folder.read("trips.db"),
        Client::start(&folder, &["--allow-sql"]),
    );
    folder.unlock();
    let answer = client.ask(
        "run_sql",
        json!({ "sql": "SELECT late_count, NULL FROM route_summary WHERE route_id = 'R-12';" }),
    );
    assert_has!(answer, { "official": false, "rows": [[6, null]], "truncated": false });
    for sql in [
        "WITH x AS (SELECT 1) DELETE FROM trips",
        "WITH x AS (SELECT 1) UPDATE trips SET status = 'clean' RETURNING 1",
        "SELECT 1; SELECT 2",
        "SELECT 1; DROP TABLE trips",
        "ATTACH 'new.db' AS new",
        "VACUUM INTO 'copy.db'",
        "PRAGMA writable_schema = ON",
        "SELECT * FROM pragma_database_list",
        "CREATE TEMP TABLE t (x)",
        "SELECT load_extension('x')",
        "BEGIN",
    ] {
        assert_has!(client.ask("run_sql", json!({ "sql": sql })), { "refused": true });
    }
    assert_says(
        &client.error("run_sql", json!({ "sql": "SELECT \"typo\" FROM trips" })),
        &["no such column"],
    );
    assert_says(
        &client.error("run_sql", json!({ "sql": "SELECT zeroblob(1e9)" })),
        &["limit"],
    );
    let hog = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i, randomblob(200000) FROM n ORDER BY 2";
    assert_says(&client.error("run_sql", json!({ "sql": hog })), &["64 MiB"]);
    assert_has!(client.ask("run_sql", json!({ "sql": "SELECT * FROM trips, trips AS b", "limit": 1000 })), { "truncated": true });
    assert_says(
        &client.error("run_sql", json!({ "sql": ENDLESS })),
        &["deadline of 5 s"],
    );
    assert!(folder.read("trips.db") == before);
    assert_eq!(folder.listing(), ["trips.db"]);
}

#[test]
fn a_cancelled_query_gets_no_reply_and_an_abandoned_one_is_stopped() {
    let folder = Folder::sample();
    let mut client = Client::start(&folder, &["--allow-sql"]);
    for id in [50, 51, 52] {
        client.send(call(id, "run_sql", json!({ "sql": ENDLESS })));
    }
    for id in [50, 51] {
        client.send(
            json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": { "requestId": id } }),
        );
    }
    client.close_input();
    let replies: Vec<Value> = std::iter::from_fn(|| client.receive()).collect();
    assert_has!(json!(replies), [{ "id": 52, "result": { "content": [{ "text": "the call was cancelled." }] } }]);
    assert!(client.child.wait().unwrap().success());
}

#[test]
fn pings_and_cancellations_overtake_calls_that_have_no_room() {
    let folder = Folder::sample();
    let mut client = Client::start(&folder, &["--allow-sql"]);
    let endless = 100..150;
    for id in endless.clone() {
        client.send(call(id, "run_sql", json!({ "sql": ENDLESS })));
    }
    // Had it waited its turn, the first reply would be a call's, at its deadline.
    client.send(request(7, "ping", json!({})));
    assert_has!(client.receive().unwrap(), { "id": 7 });
    for id in endless.rev() {
        client.send(json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": { "requestId": id } }));
    }
    client.send(call(8, "describe_dataset", json!({})));
    assert_has!(client.receive().unwrap(), { "id": 8 });
    client.close_input();
    assert_eq!(client.receive(), None);
}

#[test]
fn each_protocol_gets_replies_in_its_own_form() {
    let folder = Folder::sample();
    for (version, id) in [("2025-06-18", Some(&Value::Null)), ("2025-11-25", None)] {
        let mut client = Client::silent(&folder, &[]);
        client.request("initialize", initialize(version));
        client.send("{");
        assert_eq!(client.receive().unwrap().get("id"), id);
        for list in ["tools/list", "prompts/list", "resources/list"] {
            assert_has!(client.request(list, json!({ "cursor": "2" })), { "error": { "code": -32602 } });
        }
    }
    let meta = json!({ "io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {} });
    let answer = Client::silent(&folder, &[]).request(
        "tools/call",
        json!({ "name": "describe_dataset", "_meta": meta }),
    );
    assert_has!(answer["result"]["_meta"], { "io.modelcontextprotocol/serverInfo": { "name": "tripseal" } });
}

#[test]
fn the_tool_list_follows_the_file_in_both_kinds_of_session() {
    let folder = Folder::sample();
    let (mut legacy, mut modern) = (Client::start(&folder, &[]), Client::silent(&folder, &[]));
    assert!(!legacy.tools().contains(&"search_stops".into()));
    let meta = json!({ "io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {} });
    modern.send(request(
        9,
        "subscriptions/listen",
        json!({ "notifications": { "toolsListChanged": true }, "_meta": meta }),
    ));
    assert_says(&modern.receive().unwrap()["method"], &["acknowledged"]);

    folder
        .run(&[
            "ingest",
            "--gtfs",
            &crate::support::repo("data/gtfs"),
            "--force",
        ])
        .ok();
    for client in [&mut legacy, &mut modern] {
        assert_has!(client.receive().unwrap(), { "method": "notifications/tools/list_changed" });
    }
    assert_has!(legacy.receive().unwrap(), { "method": "notifications/prompts/list_changed" });
    let review = legacy.request("prompts/get", json!({ "name": "weekly_review" }));
    assert_says(&review["error"], &["no trip export"]);
    let tools = legacy.tools();
    assert!(tools.contains(&"search_stops".into()) && !tools.contains(&"rank_routes".into()));
    assert_has!(legacy.ask("rank_routes", json!({})), { "refused": true });
    folder
        .run(&["report", "--output", "review.html"])
        .fails(3, &["no trip export"]);
    modern.close_input();
    assert!(modern.child.wait().unwrap().success());
}
