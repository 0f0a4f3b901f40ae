//! Five plain questions, each in one call through the official TypeScript client.

use serde_json::{Value, json};

use crate::clients::typescript_answers;
use crate::support::outside::data;
use crate::support::{Folder, assert_has, assert_says, column};
use crate::timetable_support::{CALENDAR, Feed, STOP_TIMES};

/// Made up, with the habits of Berlin's feed: no station rows, extended types, and several ids for a line.
fn like_berlin() -> Folder {
    let stops = [
        "stop_id,stop_name,stop_lat,stop_lon",
        "H1,S+U Berlin Hauptbahnhof,52.525,13.37",
        "H2,S+U Berlin Hauptbahnhof,52.525,13.3701",
        "Z,S+U Zoologischer Garten Bhf (Berlin),52.507,13.333",
        "S1,S Spandau Bhf (Berlin),52.535,13.198",
        "S2,S Spandau Bhf (Berlin),52.535,13.1981",
        "R,U Altstadt Spandau (Berlin),52.539,13.207",
        "T,Tiergarten Markt (Berlin),52.52,13.35",
        "F1,\"Falkensee, Bahnhof\",52.56,13.09",
        "F2,\"Falkensee, Rathaus\",52.57,13.09",
    ];
    let routes = [
        "route_id,route_short_name,route_type",
        "1_109,S9,109",
        "2_109,S9,109",
        "3_106,RE2,106",
        "4_400,U7,400",
        "5_700,651,700",
        "5_3,651,3",
        "6_700,653,700",
        "7_700,100,700",
    ];
    let services = [
        CALENDAR,
        "ALL,1,1,1,1,1,1,1,20260101,20261231",
        "WORK,1,1,1,1,1,0,0,20260101,20261231",
    ];
    Feed::small()
        .file("stops", &stops)
        .file("routes", &routes)
        .file("calendar", &services)
        .file("trips", &["route_id,service_id,trip_id"])
        .file("stop_times", &[STOP_TIMES])
        .trip("1_109,ALL,S-1", "H1 12:05, Z 12:12, S1 12:32")
        .trip("2_109,ALL,S-2", "H2 12:25, Z 12:32, S2 12:52")
        .trip("3_106,ALL,RE-1", "H2 12:10, S2 12:25, F1 12:35")
        .trip("3_106,ALL,RE-2", "H2 15:10, F1 15:28")
        .trip("4_400,ALL,U-1", "Z 12:00, R 12:20")
        .trip("5_700,ALL,B-1", "F1 12:40, F2 12:45")
        .trip("5_3,ALL,B-2", "F1 15:40, F2 15:45")
        .trip("6_700,WORK,B-3", "F2 07:00, S1 07:30")
        .trip("7_700,ALL,B-4", "T 07:00, Z 07:10")
        .sealed()
}

#[test]
#[ignore = "needs Node with tests/clients installed"]
fn the_five_questions_on_a_made_up_berlin() {
    let answers = typescript_answers(
        &like_berlin(),
        &json!([
            ["find_journey", { "from_stop": "Berlin Hbf", "to_stop": "Spandau", "mode": "S-Bahn", "date": "2026-06-15 12:00" }],
            ["find_journey", { "from_stop": "Berlin Hbf", "to_stop": "Falkensee Bhf", "criterion": "fastest", "date": "2026-06-15" }],
            ["find_routes", { "place": "Falkensee", "mode": "bus", "date": "2026-06-21" }],
            ["search_stops", { "lat": 52.52, "lon": 13.36, "radius_m": 10_000, "mode": "train" }],
            ["find_journey", { "from_stop": "Berlin Hbf", "to_stop": "52.5754,13.09", "arrive_by": true, "date": "2026-06-15", "time": "3:50pm" }],
        ]),
    );
    assert_has!(answers[0], {
        "legs": [{ "route_name": "S9", "departure": "2026-06-15T12:05:00+02:00", "arrival": "2026-06-15T12:32:00+02:00" }],
        "alternatives": [{ "trip_ids": ["S-2"] }],
    });
    assert_has!(answers[1], { "duration_min": 18, "legs": [{ "trip_id": "RE-2" }] });
    assert_has!(answers[2]["routes"], [{ "route_short_name": "651", "trip_count": 2 }]);
    assert_eq!(column(&answers[3]["stops"], "place_id"), ["place:H1", "Z"]);
    // The venue is 600 m from the town hall, so the bus that gets there at 15:45 is too late.
    assert_has!(answers[4], {
        "departure": "2026-06-15T12:10:00+02:00", "arrival": "2026-06-15T12:53:21+02:00",
        "legs": [{ "trip_id": "RE-1" }, { "trip_id": "B-1" }, { "mode": "walk" }],
    });
}

fn answers_of(feed: &str, calls: &Value) -> Vec<Value> {
    typescript_answers(&Folder::ingested(&["--gtfs", &data(feed)]), calls)
}

#[test]
#[ignore = "needs Node with tests/clients installed, and the outside data"]
fn the_five_questions_on_berlins_own_feeds() {
    let rail = answers_of(
        "gtfs-vbb-rail-2019.zip",
        &json!([
            ["find_journey", { "from_stop": "Berlin Hbf", "to_stop": "Spandau", "mode": "S-Bahn", "date": "2019-06-12", "time": "12:00" }],
            ["find_journey", { "from_stop": "Berlin Hbf", "to_stop": "S Spandau", "criterion": "fastest", "mode": "S-Bahn", "date": "2019-06-12 12:00" }],
            ["search_stops", { "lat": 52.525847, "lon": 13.368924, "radius_m": 10_000 }],
            ["find_journey", { "from_stop": "Berlin Hbf", "to_stop": "52.533898,13.197477", "arrive_by": true, "date": "2019-06-12 12:45" }],
            ["find_journey", { "from_stop": "Berlin Hbf", "to_stop": "Spandau", "date": "2019-06-12 12:00" }],
        ]),
    );
    let at = |time| format!("2019-06-12T{time}+02:00");
    assert_has!(rail[0], {
        "legs": [{ "route_name": "S9", "departure": at("12:00:12"), "arrival": at("12:27:24") }],
        "alternatives": [
            { "lines": ["S3"], "departure": at("12:10:12"), "arrival": at("12:37:24") },
            { "lines": ["S9"], "departure": at("12:20:12"), "arrival": at("12:47:24") },
        ],
    });
    assert_has!(rail[1], { "duration_min": 27.2, "departure": at("12:00:12") });
    assert_has!(rail[2]["stops"][0], { "stop_name": "S+U Berlin Hauptbahnhof", "distance_m": 0, "platform_count": 3 });
    // The point is 100 m south of the station, which takes 84 s.
    assert_has!(rail[3], { "departure": at("12:10:12"), "arrival": at("12:38:48") });
    assert_says(
        &rail[4],
        &[
            "could mean 3 stops",
            "S Spandau Bhf",
            "Rathaus Spandau",
            "Altstadt Spandau",
        ],
    );

    let on = |date| json!(["find_routes", { "place": "Falkensee", "mode": "bus", "date": date }]);
    let buses = answers_of(
        "gtfs-vbb-buses.zip",
        &json!([on("2021-03-07"), on("2021-03-08")]),
    );
    assert_eq!(
        column(&buses[0]["routes"], "route_short_name"),
        ["651", "652"]
    );
    assert_eq!(
        column(&buses[1]["routes"], "route_short_name"),
        ["651", "652", "653"]
    );
}
