//! Small timetables with no noise, whose least change can be worked out by hand. Late is 10 minutes or more.

use serde_json::{Value, json};

use super::{assert_the_shell_agrees, changes};
use crate::support::export::{Trip, export, export_with, trip};
use crate::support::mcp::Client;
use crate::support::simulated::working_days;
use crate::support::{Folder, assert_has, assert_says, column};

/// An hour's trip, due out at `minute`, that leaves and arrives so many minutes late.
fn leg(route: &str, day: i64, minute: i64, [left, arrived]: [i64; 2]) -> Trip {
    Trip {
        id: format!("{route}-{minute}"),
        vehicle: "BUS".into(),
        departure_min: minute,
        left_late_s: 60 * left,
        ..trip(route, day, 0, arrived)
    }
}

fn weeks(count: usize, day: impl Fn(i64) -> Vec<Trip>) -> Vec<Trip> {
    working_days(5 * count).flat_map(day).collect()
}

fn proposed(trips: &[Trip]) -> Value {
    Folder::with_export(export(trips), &[]).json(&["retime"])
}

/// The 07:00 takes 85 minutes. Its bus is turned in 2, and so leaves on the 08:10 17 minutes late.
fn overrun(day: i64, next_route: &str) -> Vec<Trip> {
    vec![
        leg("A", day, 420, [0, 25]),
        leg(next_route, day, 490, [17, 17]),
        leg(next_route, day, 720, [0, 0]),
    ]
}

#[test]
fn an_overrun_is_cured_where_it_starts_and_the_next_trip_keeps_its_layover() {
    let answer = proposed(&weeks(6, |day| overrun(day, "A")));
    // 16 minutes leave it 9 late. The noon trip has time in hand.
    assert_eq!(
        changes(&answer),
        ["07:00 60 > 07:00 76", "08:10 60 > 08:26 60"]
    );
    assert_has!(answer, {
        "changed_count": 2, "added_bus_minutes": 16,
        "made_from": { "from": "2026-06-15", "to": "2026-07-03" },
        "backtest": {
            "dates": { "from": "2026-07-06", "to": "2026-07-24" },
            "trip_count": 45, "late_pct": 66.7, "proposed_late_pct": 0, "proposed_early_pct": 0, "clash_count": 0,
        },
    });
    assert_says(
        &answer["departures"][1]["why"],
        &["due in at 08:16, from the 07:00"],
    );
    assert_says(&answer["summary"], &["gets nobody there sooner"]);
}

#[test]
fn a_bus_is_followed_onto_another_route_whichever_is_asked_about() {
    let folder = Folder::with_export(export(&weeks(4, |day| overrun(day, "B"))), &[]);
    for route in ["A", "B"] {
        let mut found = changes(&folder.json(&["retime", route]));
        found.sort();
        assert_eq!(
            found,
            ["07:00 60 > 07:00 76", "08:10 60 > 08:26 60"],
            "{route}"
        );
    }
}

#[test]
fn a_layover_with_time_in_hand_gives_it_up_first() {
    let answer = proposed(&weeks(4, |day| {
        vec![leg("A", day, 420, [0, 25]), leg("A", day, 500, [7, 7])]
    }));
    assert_eq!(
        changes(&answer),
        ["07:00 60 > 07:00 76", "08:20 60 > 08:27 60"]
    );
}

#[test]
fn the_last_trip_of_a_night_moves_the_first_of_the_next_day() {
    let answer = proposed(&weeks(4, |day| {
        vec![
            leg("A", day, 1380, [0, 25]),
            leg("A", day + 1, 10, [17, 17]),
        ]
    }));
    let [first, last] = <[String; 2]>::try_from(changes(&answer)).unwrap();
    assert_eq!(
        [first, last],
        ["00:10 60 > 00:26 60", "23:00 60 > 23:00 76"]
    );
    assert_has!(answer["backtest"], { "proposed_late_count": 0, "clash_count": 0 });
}

#[test]
fn a_late_start_moves_the_departure_and_a_short_layover_grows() {
    let late_start = proposed(&weeks(4, |day| {
        vec![leg("A", day, 420, [15, 15]), leg("A", day, 720, [0, 0])]
    }));
    assert_eq!(changes(&late_start), ["07:00 60 > 07:06 60"]);
    assert_has!(late_start, { "added_bus_minutes": 0, "backtest": { "proposed_late_count": 0 } });

    // Neither trip loses enough to be late by itself.
    let tight = proposed(&weeks(4, |day| {
        vec![leg("A", day, 420, [0, 8]), leg("A", day, 482, [8, 13])]
    }));
    assert_eq!(changes(&tight), ["08:02 60 > 08:06 60"]);
    assert_has!(tight, { "added_bus_minutes": 4, "backtest": { "proposed_late_count": 0 } });
    assert_says(&tight["departures"][0]["why"], &["4 min more layover"]);
}

#[test]
fn the_later_weeks_test_a_change_and_may_withdraw_it_but_never_size_it() {
    let with_later = |delay| {
        proposed(&weeks(6, |day| {
            vec![leg("A", day, 420, [0, if day < 21 { 15 } else { delay }])]
        }))
    };
    let worse = with_later(30);
    assert_eq!(changes(&worse), ["07:00 60 > 07:00 66"]);
    assert_has!(worse["backtest"], { "proposed_late_pct": 100 });
    assert_says(&worse["summary"], &["still misses the target"]);
    assert_has!(with_later(0), { "changed_count": 0, "routes": [{ "finding": "late_only_earlier" }] });
}

#[test]
fn nothing_is_planned_for_a_flood_or_an_excused_week() {
    let with_bad = |days: &[i64]| {
        weeks(6, |day| {
            vec![leg(
                "A",
                day,
                420,
                [0, if days.contains(&day) { 90 } else { 15 }],
            )]
        })
    };
    let flood = proposed(&with_bad(&[7, 8, 9]));
    assert_eq!(changes(&flood), ["07:00 60 > 07:00 66"]);
    assert_says(
        &flood["caveats"],
        &["2026-06-22, 2026-06-23 and 2026-06-24"],
    );

    // Every Friday is no flood.
    assert_eq!(
        changes(&proposed(&with_bad(&[4, 11, 18]))),
        ["07:00 60 > 07:00 141"]
    );

    let folder = Folder::new();
    folder.write("trips.csv", export(&with_bad(&[7, 8, 9, 10, 11])));
    folder.write(
        "excused.csv",
        "from,to,reason,approver\n2026-06-22,2026-06-26,Works,Ops",
    );
    folder
        .run(&["ingest", "trips.csv", "--exceptions", "excused.csv"])
        .ok();
    assert_eq!(changes(&folder.json(&["retime"])), ["07:00 60 > 07:00 66"]);
}

#[test]
fn the_two_directions_are_two_departures_and_an_old_timetable_is_left_alone() {
    let trips = weeks(8, |day| {
        let back = Trip {
            id: "back".into(),
            vehicle: "OTHER".into(),
            ..leg("A", day, 420, [0, 0])
        };
        let mut trips = vec![leg("A", day, 420, [0, 15]), back];
        trips.extend((day < 35).then(|| leg("A", day, 900, [0, 15])));
        trips
    });
    let direction = |trip: &Trip| if trip.id == "back" { "in" } else { "out" }.into();
    let answer =
        Folder::with_export(export_with("direction", &trips, direction), &[]).json(&["retime"]);
    assert_eq!(changes(&answer), ["07:00 60 > 07:00 66"]);
    assert_eq!(column(&answer["departures"], "direction"), ["out", "in"]);
}

#[test]
fn three_weeks_are_refused_and_overlapping_buses_are_not_followed() {
    let two_places = |day| {
        vec![
            leg("A", day, 420, [0, 15]),
            leg("A", day, 450, [0, 0]),
            leg("A", day, 510, [0, 0]),
        ]
    };
    let refusal = proposed(&weeks(3, two_places));
    assert_has!(refusal, { "refused": true });
    assert_says(
        &refusal["reason"],
        &["in 3 weeks", "1 bus is often due in two places"],
    );

    let answer = proposed(&weeks(4, two_places));
    assert_eq!(changes(&answer), ["07:00 60 > 07:00 66"]);
    assert_says(
        &answer["caveats"],
        &["whether a later trip must move, cannot be told"],
    );

    let never_twice = proposed(&weeks(4, |day| vec![leg("A", day, 420 + day, [0, 15])]));
    assert_says(&never_twice["reason"], &["measured 10 times"]);
}

#[test]
#[ignore = "needs the sqlite3 shell"]
fn the_stock_shell_replays_a_messy_service_to_the_same_counts() {
    let mut random = fastrand::Rng::with_seed(30);
    let mut trips = Vec::new();
    for (day, bus) in working_days(30).flat_map(|day| [(day, 0), (day, 1)]) {
        let mut inbound_s = 0;
        for (place, route) in (0..).zip(["A", "A", "B", "A", "B"]) {
            let left_late_s = random
                .i64(-60..200)
                .max(inbound_s - 360 + random.i64(-30..200));
            let left_late_s = left_late_s + 700 * i64::from(place == 0 && bus == 1);
            inbound_s = left_late_s + random.i64(-300..500) + 1000 * i64::from(place == 1);
            trips.push(Trip {
                vehicle: if random.u8(..20) == 0 {
                    String::new()
                } else {
                    format!("B{bus}")
                },
                left_late_s,
                delay_s: (random.u8(..15) > 0).then_some(inbound_s),
                ..leg(route, day, 420 + 20 * bus + 66 * place, [0, 0])
            });
        }
    }
    let folder = Folder::with_export(export(&trips), &["--accept-faults"]);
    assert!(folder.json(&["retime"])["changed_count"].as_u64() > Some(5));
    assert_the_shell_agrees(&folder, &["retime"]);
    assert_the_shell_agrees(
        &folder,
        &["retime", "B", "--date-range", "2026-06-16..2026-07-20"],
    );
    assert_eq!(folder.json(&["retime", "A"])["route_id"], json!("A"));
}

#[test]
fn the_contract_prices_the_later_weeks_both_ways() {
    let folder = Folder::new();
    folder.write("trips.csv", export(&weeks(6, |day| overrun(day, "A"))));
    folder.write(
        "contract.toml",
        "name = 'Made up'\ncurrency = 'EUR'\nparty = 'vehicle'\nperiod = 'month'\n\
         [[trip_charge]]\nclause = '1'\nevent = 'late_arrival'\n\
         bands = [{ from_min = 5, amount = 1 }, { from_min = 10, amount = 100 }]",
    );
    folder
        .run(&["ingest", "trips.csv", "--contract", "contract.toml"])
        .ok();
    // July has 18 days with two late trips each. On the 15 that are replayed, one is 9 minutes late and the other 1.
    let expected =
        json!({ "currency": "EUR", "deduction": "3600.00", "proposed_deduction": "615.00" });
    let mut client = Client::start(&folder, &[]);
    for _ in 0..2 {
        assert_has!(client.ask("propose_timetable", json!({}))["backtest"], { "deductions": expected });
    }
    assert_has!(client.ask("get_statement", json!({ "date_range": "2026-07" })), { "total_deduction": "3600.00" });
}
