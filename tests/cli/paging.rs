//! Only what a page shows is worked out. Pages must still be the parts of the whole answer.

use serde_json::{Value, json};

use crate::support::export::{Trip, export, trip};
use crate::support::mcp::Client;
use crate::support::{Folder, assert_says, repo, words};

/// Thirty routes of unlike sizes. Many tie in their late share, and only their medians part them.
fn network(seed: u64) -> Vec<Trip> {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut trips = Vec::new();
    for route in 0..30 {
        let (days, slots) = [(1, 3), (2, 4), (2, 4), (4, 4), (20, 5)][random.usize(..5)];
        let late_slots = random.i64(0..4);
        for (day, slot) in (0..days).flat_map(|day| (0..slots).map(move |slot| (day, slot))) {
            let delay_min = random.i64(0..9) + 12 * i64::from(slot < late_slots);
            trips.push(trip(&format!("R-{route}"), day, slot, delay_min));
        }
    }
    trips
}

/// The items of each of `lists`, over every page.
fn every_page<const N: usize>(
    client: &mut Client,
    tool: &str,
    mut arguments: Value,
    lists: [&str; N],
) -> [Vec<Value>; N] {
    let mut all = lists.map(|_| Vec::new());
    loop {
        let page = client.ask(tool, arguments.clone());
        for (items, list) in all.iter_mut().zip(lists) {
            items.extend(page[list].as_array().unwrap().clone());
        }
        if page["next_cursor"].is_null() {
            return all;
        }
        arguments["cursor"] = page["next_cursor"].clone();
    }
}

#[test]
fn pages_of_a_ranking_are_those_of_one_that_measures_every_route() {
    let mut firmest_named = 0;
    for seed in 0..8 {
        let folder = Folder::with_export(export(&network(seed)), &[]);
        let mut client = Client::start(&folder, &[]);
        let lists = ["ranked", "unranked"];
        let whole = every_page(&mut client, "rank_routes", json!({ "limit": 1000 }), lists);
        assert!(whole[0].len() > 8 && !whole[1].is_empty());
        assert_eq!(
            every_page(&mut client, "rank_routes", json!({ "limit": 4 }), lists),
            whole
        );
        for top in [1, 3, 7] {
            let [ranked] = every_page(
                &mut client,
                "rank_routes",
                json!({ "top": top, "limit": 2 }),
                ["ranked"],
            );
            let is_within = |route: &&Value| route["rank"].as_u64() <= Some(top);
            assert_eq!(
                ranked,
                Vec::from_iter(whole[0].iter().take_while(is_within).cloned())
            );
        }
        let [short, long] = [1, 1000].map(|limit| {
            client.ask("rank_routes", json!({ "limit": limit }))["summary"].to_string()
        });
        assert_eq!(short, long);
        firmest_named += usize::from(long.contains("On firm evidence"));
    }
    assert!(firmest_named > 0);
}

#[test]
fn pages_of_statements_have_the_lines_that_each_has_alone() {
    let contract = repo("data/contracts/shuttle.toml");
    let folder = Folder::with_export(export(&network(1)), &["--contract", &contract]);
    let mut client = Client::start(&folder, &[]);
    let [paged] = every_page(
        &mut client,
        "get_statement",
        json!({ "limit": 9 }),
        ["statements"],
    );
    assert!(paged.len() > 30);
    for own in paged.iter().step_by(5) {
        let [party, period] = ["party", "period"].map(|field| own[field].as_str().unwrap());
        let alone = folder.json(&words(&format!("statement {party} --date-range {period}")));
        assert_eq!(own["lines"].as_array().unwrap().len(), 3);
        assert_eq!(own["lines"], alone["statements"][0]["lines"]);
    }
}

#[test]
fn too_many_groups_to_measure_are_refused_with_a_way_to_order_them() {
    let own_bus = |n: i64| Trip {
        id: n.to_string(),
        vehicle: format!("B{}", n / 200),
        ..trip("R", n % 200, 0, n % 13)
    };
    let folder = Folder::with_export(export(&Vec::from_iter((0..50_200).map(own_bus))), &[]);
    let mut client = Client::start(&folder, &[]);
    let ordered = client.ask(
        "break_down",
        json!({ "by": "vehicle", "then_by": "day", "order_by": "late_share" }),
    );
    assert_says(&ordered, &["50,200 groups", "worst_first"]);
    let worst_first = client.ask(
        "break_down",
        json!({ "by": "vehicle", "then_by": "day", "worst_first": true }),
    );
    assert_eq!(worst_first["groups"][0]["late_count"], 1);
}
