//! An operations lead's month. The expected figures came with the files in tests/cases/month.

use serde_json::{Value, json};

use crate::audit::check;
use crate::clients::typescript_answers;
use crate::support::mcp::Client;
use crate::support::outside::{bash, data, sqlite3};
use crate::support::{Folder, assert_has, assert_says, column, words};

const JULY: &str = "2026-07";

fn questions() -> Value {
    json!([
        ["break_down", { "by": "operator", "date_range": JULY }],
        ["break_down", { "by": "owner", "date_range": JULY, "without": "date=2026-07-08" }],
        ["break_down", { "by": "depot", "date_range": JULY }],
        ["break_down", { "by": "make", "date_range": JULY }],
        ["get_route_performance", { "route_id": "6", "date_range": JULY }],
        ["get_route_performance", { "route_id": "8", "date_range": JULY }],
        ["explain_delay", { "route_id": "3", "date_range": JULY, "time_of_day": "08:00-10:00" }],
        ["review_period", { "date_range": "2026-W31" }],
    ])
}

fn check_answers(answers: &[Value]) {
    let group = |key, late, trips| json!({ "key": key, "late_count": late, "trip_count": trips });
    assert_has!(
        answers[0]["groups"],
        [
            group("Alpha", 111, 655),
            group("Beta", 91, 644),
            group("Gamma", 180, 824)
        ]
    );
    assert_has!(answers[1], {
        "groups": [group("Alpha", 82, 626), group("Beta", 65, 618), group("Gamma", 144, 788)],
        "provenance": { "what_if": true },
        "left_out": { "row_count": 96, "trip_count": 91, "late_count": 91, "official_trip_count": 2123, "official_late_count": 382 },
    });
    assert_has!(answers[1]["groups"][0]["official"], { "late_count": 111, "trip_count": 655 });
    assert_has!(
        answers[2]["groups"],
        [group("East", 100, 1023), group("West", 282, 1100)]
    );
    assert_has!(
        answers[3]["groups"],
        [group("Diesel", 306, 1501), group("Electric", 76, 622)]
    );
    assert_has!(answers[4], { "cancelled_count": 77 });
    assert_has!(answers[5], { "left_5_min_early_count": 93, "trip_count": 273 });
    assert_has!(answers[6]["knock_on"], { "late_count": 88, "after_late_inbound_count": 88 });
    assert_says(
        &answers[6]["summary"],
        &["Without the inherited delay, the target is met"],
    );
    let items = answers[7]["items"].as_array().unwrap();
    let worse: Vec<_> = items
        .iter()
        .filter(|item| item["kind"] == "worse")
        .collect();
    assert_has!(json!(worse), [{ "route_id": "R-05" }]);
    assert_eq!(items[0], *worse[0]);
    assert_says(&items[0]["explanation"], &["39 of 59"]);
    for (kind, route) in [
        ("cancellations", "R-06"),
        ("early_running", "R-08"),
        ("missed_target", "R-03"),
    ] {
        assert!(
            items
                .iter()
                .any(|item| item["kind"] == kind && item["route_id"] == route),
            "{kind}: {items:#?}"
        );
    }
}

#[test]
fn her_questions_get_their_answers() {
    let folder = Folder::month();
    let mut client = Client::start(&folder, &[]);
    let mut ask = |call: &Value| client.ask(call[0].as_str().unwrap(), call[1].clone());
    check_answers(
        &questions()
            .as_array()
            .unwrap()
            .iter()
            .map(&mut ask)
            .collect::<Vec<_>>(),
    );
}

#[test]
#[ignore = "needs Node with tests/clients installed"]
fn the_official_client_gets_them_too() {
    check_answers(&typescript_answers(&Folder::month(), &questions()));
}

#[test]
fn each_item_of_a_review_comes_with_a_call_that_answers() {
    let folder = Folder::month();
    let mut client = Client::start(&folder, &[]);
    let review = client.ask("review_period", json!({ "where": ["depot=west"] }));
    assert_has!(review["dates"], { "from": "2026-07-27", "to": "2026-07-31" });
    assert!(review["item_count"].as_u64() > Some(2));
    for item in review["items"].as_array().unwrap() {
        let answer = client.ask(item["tool"].as_str().unwrap(), item["arguments"].clone());
        assert!(answer["refused"].is_null(), "{answer}");
        assert_eq!(
            answer["provenance"]["command"],
            format!("{} --db trips.db", item["command"].as_str().unwrap())
        );
        assert!(
            item["kind"] != "worse" || answer["finding"] == "worse",
            "{answer}"
        );
    }
}

#[test]
fn an_answer_opens_with_what_was_asked() {
    let folder = Folder::month();
    let ask = |line: &str| folder.json(&crate::support::words(line));
    let opens = |line: &str, start: &str| {
        let summary = ask(line)["summary"].to_string();
        assert!(summary[1..].starts_with(start), "{summary}");
    };
    opens(
        "breakdown day --date-range July",
        "2026-07-08 had the most late trips, 91 of 91",
    );
    opens(
        "breakdown route --order-by cancellations --date-range 2026-Q3",
        "Worst first: R-06, which cancelled 77 of 276",
    );
    assert_says(
        &ask("route 1 --date-range 2026-07-06,2026-07-10")["caveats"][0],
        &["the range 2026-07-06 to 2026-07-10"],
    );

    let by_load = ask("breakdown load");
    let full = by_load["groups"]
        .as_array()
        .unwrap()
        .iter()
        .find(|group| group["key"] == "50-74%");
    let expected: i64 = folder.select(
        "SELECT count(*) FROM trips WHERE status = 'clean' AND 1.0 * booked_seats / capacity >= 0.5 AND 1.0 * booked_seats / capacity < 0.75",
    );
    assert_eq!(full.unwrap()["trip_count"], expected);
}

#[test]
fn dates_in_words_count_from_the_last_trip() {
    let folder = Folder::month();
    for (text, from, to) in [
        ("yesterday", "2026-07-30", "2026-07-30"),
        ("last Friday", "2026-07-24", "2026-07-24"),
        ("last tue", "2026-07-28", "2026-07-28"),
        ("Friday", "2026-07-31", "2026-07-31"),
        ("June", "2026-06-01", "2026-06-30"),
        ("8th July", "2026-07-08", "2026-07-08"),
        ("July 6 to July 10", "2026-07-06", "2026-07-10"),
        ("Monday to Wednesday", "2026-07-27", "2026-07-29"),
        ("last 2 weeks", "2026-07-18", "2026-07-31"),
        ("past two months", "2026-06-01", "2026-07-31"),
        ("this month", "2026-07-01", "2026-07-31"),
        ("Last Month", "2026-06-01", "2026-06-30"),
    ] {
        let answer = folder.json(&["route", "1", "--date-range", text]);
        assert_has!(answer["dates"], { "from": from, "to": to });
        assert_says(
            &answer["caveats"][0],
            &["counted from the file's last trip on 2026-07-31"],
        );
    }
}

#[test]
fn one_departure_early_trips_and_two_keys_agree_with_plain_sql() {
    let folder = Folder::month();
    let count = |condition: &str| {
        folder.select::<u64>(&format!("SELECT count(*) FROM trips_kept JOIN trips USING (row_id, route_id, status, service_date) WHERE {condition}"))
    };
    let at_0813 = count("route_id = 'R-01' AND status = 'clean' AND local_minute = 493");
    assert!(at_0813 > 40);
    assert_has!(folder.json(&words("route 1 --time-of-day 8:13")), { "trip_count": at_0813 });
    let departures = folder.json(&words("breakdown departure 1"));
    assert!(
        departures["groups"]
            .as_array()
            .unwrap()
            .iter()
            .any(|group| group["key"] == "08:13" && group["trip_count"] == at_0813)
    );
    assert_has!(folder.json(&words("breakdown departure")), { "then_by": "route" });
    assert_has!(folder.json(&words("trips 8 --early-only")), { "total": count("route_id = 'R-08' AND status = 'clean' AND departure_delay_s < -60") });

    let by_month = folder.json(&words(
        "breakdown route --then-by month --sum km --where operator=gamma --where operator=BETA",
    ));
    assert!(by_month["group_count"].as_u64() > Some(10));
    for group in by_month["groups"].as_array().unwrap() {
        let own = format!(
            "route_id = '{}' AND service_date LIKE '{}%' AND operator <> 'Alpha'",
            group["key"].as_str().unwrap(),
            group["key_2"].as_str().unwrap()
        );
        let km = |status: &str| {
            folder.select::<f64>(&format!(
                "SELECT total(kept ->> 'km') FROM trips_kept WHERE {own} AND status IN ({status})"
            ))
        };
        assert_has!(group, {
            "late_count": count(&format!("{own} AND is_late")),
            "sum": { "scheduled": km("'clean', 'flagged', 'cancelled'"), "operated": km("'clean', 'flagged'"), "lost": km("'cancelled'") },
        });
    }
}

#[test]
#[ignore = "needs the sqlite3 shell"]
fn each_script_gives_the_same_in_the_stock_shell() {
    let folder = Folder::month();
    for (line, must) in [
        (
            "breakdown operator --date-range 2026-07",
            "late_count expected_late_count",
        ),
        (
            "breakdown operator --date-range 2026-07 --without date=2026-07-08 --without driver=DR-10-7",
            "late_count expected_late_count",
        ),
        (
            "breakdown make --then-by month --sum km --where depot=West",
            "p90_delay_min scheduled lost",
        ),
        (
            "explain 3 --date-range 2026-07 --time-of-day 08:00-10:00",
            "after_late_inbound_count inherited_min layover_to_absorb_min",
        ),
        (
            "trips 8 --early-only --where direction=in",
            "total departure_delay_min",
        ),
        ("review", "late_count"),
    ] {
        check(&folder, &words(line), &words(must));
    }
    let by_view = sqlite3(
        &folder,
        "SELECT operator, sum(is_late) AS late FROM trips_kept WHERE service_date >= '2026-07' GROUP BY 1",
    );
    assert_eq!(column(&json!(by_view), "late"), ["111", "91", "180"]);
}

#[test]
#[ignore = "needs Python's duckdb package and the outside data"]
fn flights_by_carrier_and_origin_are_what_duckdb_gives() {
    let flights = data("nycflights13.csv.gz");
    let folder = Folder::ingested(
        &[
            &[flights.as_str()],
            &words("--profile nycflights13 --threshold 15 --keep carrier --keep origin")[..],
        ]
        .concat(),
    );
    let query = format!(
        "SELECT carrier, origin, count(*), count(*) FILTER (arr_delay >= 15), round(median(arr_delay), 1) \
         FROM read_csv('{flights}', nullstr = 'NA') WHERE arr_delay NOT NULL GROUP BY ALL"
    );
    folder.write("query.sql", query);
    let script = "python3 -c \"import duckdb, json; print(json.dumps(duckdb.sql(open('query.sql').read()).fetchall()))\"";
    let theirs: Vec<Value> = serde_json::from_str(&bash(&folder, script).ok()).unwrap();
    let ours = folder
        .run(&words("breakdown carrier --then-by origin --csv"))
        .ok();
    let ours: Vec<std::collections::HashMap<String, String>> =
        csv::Reader::from_reader(ours.as_bytes())
            .deserialize()
            .map(Result::unwrap)
            .collect();
    assert_eq!((ours.len(), theirs.len()), (35, 35));
    for own in ours {
        let number = |name: &str| own[name].parse::<f64>().unwrap();
        let other = theirs
            .iter()
            .find(|row| row[0] == own["key"] && row[1] == own["key_2"])
            .unwrap();
        assert_has!(
            other,
            [
                own["key"],
                own["key_2"],
                number("trip_count"),
                number("late_count"),
                number("median_delay_min")
            ]
        );
    }
}
