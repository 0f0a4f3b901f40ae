//! What the folder remembers: the order of its files, each sealing, and what that changed.

use serde_json::{Value, json};

use super::{
    CONTRACT, day, once_settled, put, remove, rename, serve, set, settled, shelved, with_monday,
};
use crate::support::mcp::Client;
use crate::support::{Folder, assert_has, assert_says, column, words};

fn route(client: &mut Client, mut arguments: Value) -> Value {
    arguments["route_id"] = "A".into();
    once_settled(client, "get_route_performance", arguments)
}

fn numbers(folder: &Folder) -> Vec<u32> {
    shelved(folder)
        .iter()
        .map(|name| name[..4].parse().unwrap())
        .collect()
}

#[test]
fn later_is_what_came_later_whatever_its_name() {
    let folder = with_monday();
    let mut client = serve(&folder);
    settled(&mut client);
    put(&folder, "a correction.csv", day(0, 0));
    let contested = settled(&mut client);
    let remedy = [
        "day1.csv",
        "the later \\\"a correction.csv",
        "1 trip",
        "later-wins",
        "corrections =",
    ];
    assert_says(&contested["caveats"], &remedy);
    set(&folder, "corrections = 'later-wins'");
    assert_has!(settled(&mut client), { "trip_count": 5, "late_count": 0 });

    // Neither a new name nor a second copy makes the original the later.
    rename(&folder, "day1.csv", "monday.csv");
    put(&folder, "monday again.csv", day(0, 1));
    drop(client);
    let answer = settled(&mut serve(&folder));
    assert_has!(answer, { "trip_count": 5, "late_count": 0 });
    folder.run(&["ingest", "exports"]).ok();
    assert_eq!(answer["provenance"]["seal"], folder.seal());
    folder.run(&["verify", "--source", "exports"]).ok();
}

#[test]
fn a_change_to_earlier_trips_stays_on_answers_about_its_dates() {
    let folder = with_monday();
    put(&folder, "day2.csv", day(1, 2));
    put(&folder, "approved/contract.toml", CONTRACT);
    let mut client = serve(&folder);
    let quoted = settled(&mut client);
    assert_has!(quoted, { "late_count": 3, "verdict": "missed_target" });

    put(&folder, "day2.csv", day(1, 1));
    settled(&mut client);
    put(&folder, "day3.csv", day(2, 0));
    drop(client);
    let mut client = serve(&folder);
    let told = [
        "Sealing 2 changed earlier trips",
        "day2.csv",
        "2026-06-16: 1 changed; 1 late trip no longer counts as late",
        "from missed_target to met_target",
        "BUS-A, 2026-W25 from INR 9,700.00 payable (deduction 300.00) to INR 9,800.00",
    ];
    assert_says(
        &route(&mut client, json!({ "date_range": "2026-06-16" }))["caveats"],
        &told,
    );
    assert_has!(route(&mut client, json!({ "date_range": "2026-06-17" })), { "caveats": [] });

    let then = route(&mut client, json!({ "as_of": 1 }));
    assert_has!(then, { "late_count": 3, "provenance": { "seal": quoted["provenance"]["seal"] } });
    assert_says(&then["summary"], &["as of sealing 1"]);
    // Before any sealing was made, a date goes by the trips.
    assert_has!(route(&mut client, json!({ "as_of": "2026-06-16" })), { "trip_count": 10, "late_count": 2 });
    assert_has!(route(&mut client, json!({ "as_of": "today" })), { "trip_count": 15 });
    assert_says(
        &route(&mut client, json!({ "as_of": 9 })),
        &["no sealing as of", "get_history"],
    );

    // What was taken away and put back is told both times.
    remove(&folder, "day3.csv");
    assert_says(&settled(&mut client)["caveats"], &["2026-06-17: 5 gone"]);
    assert_says(
        &route(&mut client, json!({ "date_range": "2026-06-17" }))["caveats"],
        &["5 gone"],
    );
    put(&folder, "day3.csv", day(2, 0));
    assert_says(
        &settled(&mut client)["caveats"],
        &["2026-06-17: 5 added", "2026-06-17: 5 gone"],
    );

    let history = client.ask("get_history", json!({}));
    assert_has!(history, { "sealing_count": 5 });
    assert_has!(history["sealings"][3], {
        "number": 2, "added": ["day2.csv"], "removed": ["day2.csv"],
        "changes": { "changed_count": 1, "no_longer_late_count": 1 },
    });
    assert_has!(history["sealings"][2], { "added": ["day3.csv"], "changes": null });
    assert_eq!(
        folder.json(&["history", "exports"])["sealings"],
        history["sealings"]
    );
}

#[test]
fn a_file_that_was_only_added_to_is_not_kept_and_is_sealed_again_when_asked_for() {
    let folder = with_monday();
    let mut client = serve(&folder);
    let mut seals = vec![settled(&mut client)["provenance"]["seal"].take()];
    // Day 15 is 30 June.
    for number in [1, 2, 15, 16, 17, 18, 21, 22] {
        if number == 17 {
            folder
                .run(&words(
                    "report --db exports/sealed/0003-to-2026-06-17.db --output r.html",
                ))
                .ok();
        }
        put(&folder, &format!("day {number}.csv"), day(number, 1));
        seals.push(settled(&mut client)["provenance"]["seal"].take());
    }
    assert_eq!(numbers(&folder), [3, 4, 7, 8, 9]);
    let history = client.ask("get_history", json!({}));
    assert!(column(&history["sealings"], "seal").iter().rev().eq(&seals));

    rename(&folder, "day1.csv", "monday.csv");
    assert_has!(route(&mut client, json!({ "as_of": 2 })), { "trip_count": 10, "provenance": { "seal": seals[1] } });

    // With a source gone, the next file that was kept stands in, for the dates that were asked about.
    put(&folder, "day 16.csv", day(16, 0));
    let stand_in = route(&mut client, json!({ "as_of": 5 }));
    assert_has!(stand_in, { "trip_count": 25, "late_count": 5 });
    assert_says(&stand_in, &["in place of 5", "day 16.csv"]);

    set(&folder, "keep-all-sealed = true");
    let before = numbers(&folder).len();
    for number in 23..27 {
        put(&folder, &format!("day {number}.csv"), day(number, 1));
        settled(&mut client);
    }
    assert_eq!(numbers(&folder).len(), before + 4);
}

#[test]
fn a_file_that_an_earlier_release_sealed_is_never_removed() {
    let folder = with_monday();
    let old = std::fs::read(crate::support::repo("tests/formats/format-2.db")).unwrap();
    for name in ["0001-to-2026-06-16.db", "0002-to-2026-06-16.db"] {
        put(&folder, &format!("sealed/{name}"), &old);
    }
    let mut client = serve(&folder);
    for number in 1..6 {
        put(&folder, &format!("day {number}.csv"), day(number, 1));
        settled(&mut client);
    }
    assert_eq!(numbers(&folder)[..2], [1, 2]);
    assert!(folder.read("exports/sealed/0001-to-2026-06-16.db") == old);
    assert_says(
        &client.ask("rank_routes", json!({ "as_of": 1 })),
        &["as of sealing 1"],
    );
}
