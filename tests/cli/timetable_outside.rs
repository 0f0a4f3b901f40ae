//! Published feeds through MCP, and the timetable's SQL in the stock shell.

use serde_json::json;

use crate::support::mcp::Client;
use crate::support::outside::{data, sqlite3};
use crate::support::{Folder, assert_has, column};
use crate::timetable_support::{clock_times, sample};

fn published(name: &str) -> Folder {
    Folder::ingested(&["--gtfs", &data(&format!("gtfs-{name}.zip"))])
}

#[test]
#[ignore = "needs the outside data"]
fn caltrain_gives_its_published_times() {
    let folder = published("caltrain-2016");
    let mut client = Client::start(&folder, &[]);
    assert_has!(client.ask("describe_dataset", json!({}))["timetable"], { "trip_count": 218, "stop_time_count": 3103, "rows_excluded": 0 });
    let mut board = |date, time| {
        client.ask(
            "get_departures",
            json!({ "stop": 70012, "date": date, "time": time, "limit": 3 }),
        )
    };
    assert_eq!(
        clock_times(&board("2016-05-31", "08:00")),
        ["08:12", "08:19", "08:24"]
    );
    assert_eq!(
        clock_times(&board("2016-05-30", "08:00")),
        ["08:15", "09:15", "10:15"]
    );
    for (date, time) in [("2016-05-31", "23:30"), ("2016-06-01", "00:00")] {
        assert_has!(board(date, time)["departures"][0], {
            "trip_id": "198", "departure": "2016-06-01T00:01:00-07:00", "timetable_time": "24:01:00", "service_date": "2016-05-31",
        });
    }
    let question =
        json!({ "from_stop": "70012", "to_stop": "70262", "date": "2016-05-31", "time": "08:00" });
    assert_has!(client.ask("find_journey", question), { "arrival": "2016-05-31T09:16:00-07:00", "legs": [{ "trip_id": "324" }] });
}

#[test]
#[ignore = "needs the outside data"]
fn the_reference_sample_runs_by_its_headways() {
    let folder = published("reference-sample");
    let mut client = Client::start(&folder, &[]);
    assert_has!(client.ask("describe_dataset", json!({}))["timetable"], { "trip_count": 11, "stop_time_count": 28, "rows_excluded": 0 });
    // STBA leaves every 30 minutes from 06:00 until before 22:00, and 4 June 2007 has no service.
    let mut shuttle = |date| {
        client.ask(
            "get_departures",
            json!({ "stop": "STAGECOACH", "date": date, "route_id": "STBA" }),
        )
    };
    assert_has!(shuttle("2007-06-05"), { "total": 32 });
    assert_has!(shuttle("2007-06-04"), { "total": 0 });
}

#[test]
#[ignore = "needs the outside data"]
fn the_two_feeds_list_tools_that_differ_as_their_files_do() {
    let [caltrain, reference] = ["caltrain-2016", "reference-sample"]
        .map(|name| Client::start(&published(name), &[]).tools());
    // Neither has transfers.txt or an export, and the reference sample's shapes.txt is only a header.
    let shared = [
        "describe_dataset",
        "search_stops",
        "find_routes",
        "get_departures",
        "find_journey",
        "get_fare",
        "get_feed_report",
    ];
    assert_eq!(reference, shared);
    assert_eq!(
        caltrain,
        [&shared[..5], &["get_route_shape"], &shared[5..]].concat()
    );
}

#[test]
#[ignore = "needs the sqlite3 shell"]
fn each_script_gives_its_answers_inputs_in_the_stock_shell() {
    let folder = sample();
    let rows =
        |question: &[&str]| sqlite3(&folder, &folder.run(&[question, &["--sql"]].concat()).ok());
    let questions = [
        (&["stops", "cafe"][..], "stop_id", json!("CAFE")),
        (
            &["stops", "--lat", "19.14", "--lon", "72.93"],
            "stop_id",
            json!("LAKE"),
        ),
        (
            &["routes", "12", "--date", "2026-06-16"],
            "trip_count",
            json!(2),
        ),
        (
            &["departures", "DEPOT", "2026-06-15", "07:00"],
            "leaves_s",
            json!(8 * 3600),
        ),
        (
            &["journey", "DEPOT", "TECH", "2026-06-15", "07:00"],
            "arrival_s",
            json!(9 * 3600 + 600),
        ),
        (&["shape", "12"], "lat_e7", json!(191_900_000)),
        (&["transfers", "DEPOT"], "min_transfer_time", json!(300)),
        (&["fare", "DEPOT", "TECH"], "price", json!("75.00")),
        (&["feed"], "file", json!("stops.txt")),
    ];
    for (question, field, value) in questions {
        assert!(
            rows(question).iter().any(|row| row[field] == value),
            "{question:?}"
        );
    }

    let mut of_routes = rows(&["delivered"]);
    of_routes.retain(|row| row["part"] == "routes.*");
    let (audited, answer) = (json!(of_routes), folder.json(&["delivered"]));
    assert_eq!(
        column(&audited, "key"),
        column(&answer["routes"], "route_id")
    );
    for count in [
        "timetabled",
        "observed",
        "flagged",
        "cancelled",
        "not_in_service",
        "absent",
        "untimetabled",
    ] {
        let count = format!("{count}_count");
        assert_eq!(
            column(&audited, &count),
            column(&answer["routes"], &count),
            "{count}"
        );
    }
}
