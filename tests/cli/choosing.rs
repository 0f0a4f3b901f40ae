//! What a model chooses a tool by, and what a person fills a prompt with.

use serde_json::{Value, json};

use crate::support::mcp::Client;
use crate::support::{Folder, assert_says, column, repo};

const CONTRACT: &str = "name = 'Agreement'\ncurrency = 'INR'\nparty = 'route'\nperiod = 'week'\n[[trip_charge]]\n\
                        clause = '1'\nevent = 'late_arrival'\nbands = [{ from_min = 10, amount = 200 }]\n";

/// Every capability, on as few rows as give it.
fn with_everything() -> Folder {
    let folder = Folder::new();
    folder.write("contract.toml", CONTRACT);
    let sample = folder.run(&["sample", "--stops", "-"]).ok();
    folder.write(
        "stops.csv",
        Vec::from_iter(sample.lines().take(60)).join("\n"),
    );
    let (trips, feed) = (repo("data/trips.csv"), repo("data/gtfs"));
    folder
        .run(&[
            "ingest",
            &trips,
            "stops.csv",
            "--gtfs",
            &feed,
            "--contract",
            "contract.toml",
        ])
        .ok();
    folder
}

/// The tools' names, and the bytes of them that a host puts before the model.
fn listed(client: &mut Client) -> (Vec<String>, usize) {
    let tools = &client.request("tools/list", json!({}))["result"]["tools"];
    let size = |tool: &Value| {
        let shown = json!({ "name": tool["name"], "description": tool["description"], "inputSchema": tool["inputSchema"] });
        shown.to_string().len()
    };
    (
        column(tools, "name"),
        tools.as_array().unwrap().iter().map(size).sum(),
    )
}

#[test]
fn the_tool_list_is_short_and_the_instructions_name_real_tools() {
    let (of_a_plain_export, plain) = listed(&mut Client::start(&Folder::sample(), &[]));
    assert!(plain < 19_000, "{plain} bytes");

    let folder = with_everything();
    let mut client = Client::start(&folder, &["--allow-sql"]);
    let (names, everything) = listed(&mut client);
    println!("{plain} bytes for a plain export, {everything} with everything");
    assert!(everything < 38_000, "{everything} bytes");
    for name in [
        "get_headways",
        "get_statement",
        "get_fare",
        "get_transfers",
        "get_route_shape",
        "run_sql",
    ] {
        assert!(names.contains(&name.into()), "{name}");
    }

    let instructions = client.greeting["instructions"].as_str().unwrap();
    let (map, _) = instructions.split_once("Rules:").unwrap();
    let words = map.split(|c: char| !c.is_alphanumeric() && c != '_');
    for word in words.filter(|word| word.contains('_')) {
        assert!(names.contains(&word.into()), "{word} is no tool");
    }
    assert_says(
        map,
        &Vec::from_iter(of_a_plain_export.iter().map(String::as_str)),
    );
}

fn offers(client: &mut Client, prompt: &str, argument: &str, typed: &str) -> Value {
    let asked = json!({ "ref": { "type": "ref/prompt", "name": prompt }, "argument": { "name": argument, "value": typed } });
    client.request("completion/complete", asked)["result"]["completion"]["values"].take()
}

fn prompts(client: &mut Client) -> Vec<String> {
    column(
        &client.request("prompts/list", json!({}))["result"]["prompts"],
        "name",
    )
}

#[test]
fn a_party_completes_where_there_is_a_contract() {
    let folder = Folder::sample();
    let mut client = Client::start(&folder, &[]);
    let asked = json!({ "name": "explain_statement", "arguments": { "party": "R-21" } });
    assert_says(
        &client.request("prompts/get", asked.clone())["error"],
        &["holds no contract"],
    );
    assert_eq!(
        offers(&mut client, "explain_statement", "party", ""),
        json!([])
    );

    folder.write("contract.toml", CONTRACT);
    folder
        .run(&[
            "ingest",
            "trips.db",
            "--contract",
            "contract.toml",
            "--db",
            "new.db",
        ])
        .ok();
    let mut client = Client::start(&folder, &["--db", "new.db"]);
    assert_eq!(
        prompts(&mut client),
        ["weekly_review", "audit_route", "explain_statement"]
    );
    assert_eq!(
        offers(&mut client, "explain_statement", "party", "r2"),
        json!(["R-21", "R-27"])
    );
    assert_says(
        &client.request("prompts/get", asked)["result"],
        &["get_statement", "R-21"],
    );
}

#[test]
fn a_stop_completes_to_a_name_that_the_tools_take() {
    let folder = with_everything();
    let mut client = Client::start(&folder, &[]);
    assert!(prompts(&mut client).contains(&"check_stop".into()));
    assert_eq!(
        offers(&mut client, "check_stop", "stop", "ho"),
        json!(["Hospital"])
    );
    assert_eq!(
        offers(&mut client, "check_stop", "stop", "ar"),
        json!(["Harbour", "Market"])
    );
    let answer = client.ask("get_stop_performance", json!({ "stop": "Hospital" }));
    assert!(answer["measured_count"].as_u64() > Some(0), "{answer}");
    let asked = json!({ "name": "check_stop", "arguments": { "stop": "Hospital" } });
    assert_says(
        &client.request("prompts/get", asked)["result"],
        &["get_headways", "Hospital"],
    );
}
