//! `get_fare`.

use crate::support::{assert_has, assert_says};
use crate::timetable_support::Feed;

#[test]
fn fares_follow_routes_end_zones_and_zones_passed() {
    let stops = [
        "stop_id,stop_name,stop_lat,stop_lon,zone_id",
        "A,Alpha,50,8,1",
        "B,Beta,50.1,8,2",
        "C,Gamma,50.2,8,3",
        "D,Delta,51,8,4",
    ];
    let fares = [
        "SHORT,2.10,EUR,0,0",
        "THROUGH,10.00,EUR,1,0",
        "EXPRESS,9.50,EUR,1,0",
        "FAR,12,EUR,1,",
        "SINGLE,1,EUR,1,0",
    ];
    let rules = [
        "SHORT,,1,2,",
        "THROUGH,,,,1",
        "THROUGH,,,,2",
        "THROUGH,,,,3",
        "EXPRESS,X,,,",
        "FAR,,1,4,",
        "SINGLE,,1,4,",
    ];
    let folder = Feed::small()
        .file("stops", &stops)
        .with("routes", &["X,X,3"])
        .trip("X,ALL,X1", "A 09:00, C 09:10")
        .trip("R1,ALL,T2", "C 10:00, D 10:30")
        .file(
            "fare_attributes",
            &["fare_id,price,currency_type,payment_method,transfers"],
        )
        .with("fare_attributes", &fares)
        .file(
            "fare_rules",
            &["fare_id,route_id,origin_id,destination_id,contains_id"],
        )
        .with("fare_rules", &rules)
        .sealed();
    assert_has!(folder.json(&["fare", "A", "B"])["fares"], [{ "price": "2.10", "currency": "EUR", "payment": "on board" }]);
    assert_has!(folder.json(&["fare", "A", "C"])["fares"], [{ "price": "9.50", "route_ids": ["X"] }, { "price": "10.00", "route_ids": ["R1"] }]);
    assert_has!(folder.json(&["fare", "A", "C", "--route", "1"])["fares"], [{ "fare_id": "THROUGH" }]);
    assert_has!(folder.json(&["fare", "A", "D"])["fares"], [{ "fare_id": "FAR", "changes_allowed": null }]);
    assert_has!(folder.json(&["fare", "B", "C"]), { "refused": true });
    assert_has!(folder.json(&["fare", "--route", "1"]), { "total": 4 });
}

#[test]
fn a_fare_with_a_change_is_only_ever_a_possibility() {
    let folder = Feed::small()
        .file(
            "agency",
            &[
                "agency_id,agency_timezone",
                "X,Europe/Berlin",
                "Y,Europe/Berlin",
            ],
        )
        .file(
            "stops",
            &[
                "stop_id,stop_name,stop_lat,stop_lon,zone_id",
                "A,A,50,8,1",
                "B,B,51,8,1",
                "C,C,52,8,2",
                "D,D,53,8,3",
                "E,E,54,8,3",
            ],
        )
        .file(
            "routes",
            &[
                "route_id,agency_id,route_short_name,route_type",
                "R1,X,1,3",
                "R2,X,2,3",
            ],
        )
        .trip("R2,ALL,T2", "C 09:00, D 09:10")
        .file(
            "fare_attributes",
            &["fare_id,price,currency_type,payment_method,transfers,agency_id"],
        )
        .with(
            "fare_attributes",
            &[
                "FERRY,9,EUR,0,,Y",
                "ZONES,3,EUR,0,,X",
                "INNER,2,EUR,0,,X",
                "BOTH,4,EUR,0,,X",
                "FIRST,1,EUR,0,,X",
            ],
        )
        .file(
            "fare_rules",
            &[
                "fare_id,route_id,contains_id",
                "ZONES,,1",
                "ZONES,,2",
                "ZONES,,3",
                "INNER,,1",
                "INNER,,2",
            ],
        )
        .with("fare_rules", &["BOTH,R1,", "BOTH,R2,", "FIRST,R1,"])
        .sealed();
    let answer = folder.json(&["fare", "A", "D"]);
    assert_has!(answer, { "needs_a_change": true, "fares": [{ "fare_id": "ZONES" }, { "fare_id": "BOTH" }] });
    assert_says(&answer["summary"], &["depends on the journey"]);
    for to in ["A", "E"] {
        assert_has!(folder.json(&["fare", "A", to]), { "refused": true });
    }
}
