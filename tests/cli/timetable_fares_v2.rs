//! `get_fare` under Fares v2.

use serde_json::Value;

use crate::support::{Folder, assert_has, assert_says, column};
use crate::timetable_support::{CALENDAR, Feed};

/// A and B are in the city, and C outside it. Every feed also has a fare of version 1, which must never be quoted.
fn with_rules(rules: &[&str]) -> Feed {
    Feed::small()
        .file(
            "routes",
            &[
                "route_id,route_short_name,route_type,network_id",
                "R1,1,3,local",
                "X,X,3,express",
            ],
        )
        .trip("X,ALL,X1", "A 09:00, C 09:10")
        .file(
            "fare_attributes",
            &[
                "fare_id,price,currency_type,payment_method,transfers",
                "old,9.99,EUR,0,0",
            ],
        )
        .file("areas", &["area_id", "city", "country"])
        .file(
            "stop_areas",
            &["area_id,stop_id", "city,A", "city,B", "country,C"],
        )
        .file(
            "fare_products",
            &[
                "fare_product_id,amount,currency",
                "low,2.00,EUR",
                "mid,3.50,EUR",
                "high,10.00,EUR",
            ],
        )
        .file("fare_leg_rules", rules)
}

fn fare(folder: &Folder, arguments: &[&str]) -> Value {
    let answer = folder.json(&[&["fare"], arguments].concat());
    assert!(!answer.to_string().contains("9.99"), "{answer:#}");
    answer
}

fn prices(folder: &Folder, arguments: &[&str]) -> Vec<String> {
    column(&fare(folder, arguments)["fares"], "price")
}

#[test]
fn an_empty_field_stands_for_what_no_rule_names() {
    let folder = with_rules(&[
        "network_id,from_area_id,to_area_id,fare_product_id",
        "local,city,city,low",
        "local,city,,mid",
        ",,,high",
        ",city,,high",
    ])
    .sealed();
    assert_eq!(prices(&folder, &["A", "B"]), ["2.00"]);
    assert_has!(fare(&folder, &["A", "C"])["fares"], [{ "price": "3.50", "lines": ["1"] }, { "price": "10.00", "lines": ["X"] }]);
    assert_eq!(prices(&folder, &["--route", "X"]), ["10.00"]);
    assert_eq!(prices(&folder, &[]), ["2.00", "3.50", "10.00"]);
}

#[test]
fn with_priorities_an_empty_field_fits_anything_and_the_highest_wins() {
    let folder = with_rules(&[
        "network_id,to_area_id,fare_product_id,rule_priority",
        ",,low,",
        "express,,high,2",
        ",country,mid,1",
    ])
    .sealed();
    assert_eq!(prices(&folder, &["A", "B"]), ["2.00"]);
    assert_eq!(prices(&folder, &["A", "C", "--route", "1"]), ["3.50"]);
    assert_eq!(prices(&folder, &["A", "C", "--route", "X"]), ["10.00"]);
}

#[test]
fn a_platform_is_in_its_stations_area_and_a_route_in_the_network_that_lists_it() {
    let stops = [
        "stop_id,stop_name,stop_lat,stop_lon,location_type,parent_station",
        "S,Alpha,50,8,1,",
        "A,Alpha,50,8,0,S",
        "B,Beta,50.1,8,,",
        "C,Gamma,50.2,8,,",
    ];
    let folder = with_rules(&[
        "network_id,from_area_id,fare_product_id",
        "town,city,low",
        "town,country,mid",
    ])
    .file("stops", &stops)
    .file("stop_areas", &["area_id,stop_id", "city,S", "country,B"])
    .file(
        "routes",
        &["route_id,route_short_name,route_type", "R1,1,3", "X,X,3"],
    )
    .file("networks", &["network_id", "town"])
    .file("route_networks", &["network_id,route_id", "town,R1"])
    .sealed();
    assert_eq!(prices(&folder, &["A", "B"]), ["2.00"]);
    assert_eq!(prices(&folder, &["B", "C"]), ["3.50"]);
    assert_says(
        &fare(&folder, &["A", "C", "--route", "X"])["reason"],
        &["no single fare"],
    );
}

#[test]
fn the_usual_rider_comes_before_a_cheaper_concession() {
    let products = [
        "fare_product_id,amount,currency,rider_category_id,fare_media_id",
        "low,1.00,EUR,child,",
        "low,2.50,EUR,adult,cash",
        "low,2.00,EUR,adult,card",
    ];
    let folder = with_rules(&["fare_product_id", "low"])
        .file("fare_products", &products)
        .file(
            "rider_categories",
            &[
                "rider_category_id,rider_category_name,is_default_fare_category",
                "adult,Adult,1",
                "child,Child,0",
            ],
        )
        .file(
            "fare_media",
            &[
                "fare_media_id,fare_media_name,fare_media_type",
                "cash,Cash,0",
                "card,Card,2",
            ],
        )
        .sealed();
    assert_has!(fare(&folder, &["A", "B"])["fares"], [
        { "price": "2.00", "fare_medium": "Card" }, { "price": "2.50", "rider_category": "Adult" }, { "price": "1.00", "rider_category": "Child" },
    ]);
}

fn with_peak(field: &str) -> Folder {
    with_rules(&[
        &format!("{field},fare_product_id,rule_priority"),
        "peak,high,1",
        ",low,0",
    ])
    .file(
        "calendar",
        &[
            CALENDAR,
            "ALL,1,1,1,1,1,1,1,20260101,20261231",
            "WORK,1,1,1,1,1,0,0,20260101,20261231",
        ],
    )
    .file(
        "timeframes",
        &[
            "timeframe_group_id,start_time,end_time,service_id",
            "peak,07:00:00,09:00:00,WORK",
        ],
    )
    .sealed()
}

#[test]
fn a_peak_fare_needs_the_time_of_the_ride() {
    let folder = with_peak("from_timeframe_group_id");
    for (when, price) in [
        ("2026-06-15 07:00", "10.00"),
        ("2026-06-15 09:00", "2.00"),
        ("2026-06-14 08:00", "2.00"),
    ] {
        assert_eq!(
            prices(&folder, &["A", "B", "--date", when]),
            [price],
            "{when}"
        );
    }
    assert_says(
        &fare(&folder, &["A", "B"])["reason"],
        &["depends on when the ride starts"],
    );
}

#[test]
fn what_goes_beyond_a_single_ride_is_said_and_not_priced() {
    let reason = |folder: &Folder, to| fare(folder, &["A", to])["reason"].take();
    assert_says(
        &reason(&with_peak("to_timeframe_group_id"), "B"),
        &["when the ride ends"],
    );
    let by_distance = with_rules(&["fare_product_id,min_distance", "low,5"]).sealed();
    assert_says(
        &reason(&by_distance, "B"),
        &["line 2", "not in the GTFS reference"],
    );
    let unreadable = with_rules(&["fare_product_id,rule_priority", "low,0", "high,first"]).sealed();
    assert_says(&reason(&unreadable, "B"), &["line 3", "could not be read"]);
    let with_changes = with_rules(&["fare_product_id", "low"])
        .with("stops", &["D,Delta,51,8"])
        .trip("R1,ALL,ON", "C 10:00, D 10:30")
        .file("fare_transfer_rules", &["fare_transfer_type", "0"])
        .sealed();
    assert_says(&reason(&with_changes, "D"), &["only a single ride"]);
    assert_says(
        &fare(&with_changes, &["A", "B"])["caveats"],
        &["rules for changes are not imported"],
    );
}

#[test]
fn the_new_tables_are_carried_over_and_derived_again() {
    let folder = with_rules(&["fare_product_id", "mid"]).sealed();
    folder.run(&["verify", "--source", "feed"]).ok();
    folder.run(&["ingest", "trips.db", "--db", "later.db"]).ok();
    assert_eq!(prices(&folder, &["A", "B", "--db", "later.db"]), ["3.50"]);
}
