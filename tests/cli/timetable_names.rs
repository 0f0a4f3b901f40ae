//! Stops, lines, towns and modes under the names that people give them.

use crate::support::{Folder, assert_has, assert_says, column};
use crate::timetable_support::{Feed, clock_times};

fn with_stops(stops: &[&str]) -> Feed {
    Feed::small().with("stops", stops)
}

fn found(folder: &Folder, name: &str) -> Vec<String> {
    column(&folder.json(&["stops", name])["stops"], "place_id")
}

#[test]
fn abbreviations_work_both_ways() {
    let folder = with_stops(&[
        "S,St Albans Stn,1,1",
        "L,Mill Road Station,2,1",
        "H,High Street,3,1",
        "X,High Stadium,4,1",
        "Z,Zoo Bhf,5,1",
        "U,Sundern,6,1",
    ])
    .sealed();
    for (name, id) in [
        ("Saint Albans Station", "S"),
        ("mill rd stn", "L"),
        ("High Street", "H"),
        ("Bahnhof Zoo", "Z"),
    ] {
        assert_eq!(found(&folder, name), [id], "{name}");
    }
    assert_has!(folder.json(&["departures", "High St", "2026-06-15"]), { "stop_id": "H" });
    // No stop has an ü there.
    assert_eq!(found(&folder, "Suendern"), [""; 0]);
}

#[test]
fn a_translation_finds_its_stop() {
    let translations = [
        "table_name,field_name,language,translation,record_id,field_value",
        "stops,stop_name,en,Brussels South,M,",
        "stops,stop_name,fr,Anvers-Central,,Antwerpen-Centraal",
        "routes,route_long_name,en,Harbour,M,",
    ];
    let folder = with_stops(&["M,Bruxelles-Midi,1,1", "N,Antwerpen-Centraal,2,1"])
        .file("translations", &translations)
        .sealed();
    assert_eq!(found(&folder, "brussels"), ["M"]);
    assert_has!(folder.json(&["departures", "Anvers Central", "2026-06-15"]), { "stop_id": "N" });
    assert_eq!(found(&folder, "harbour"), [""; 0]);
}

/// Two platforms 11 m apart with a bus each, and a tram stop of the same name 11 km away.
fn markets() -> Folder {
    with_stops(&["M1,Markt,51,8", "M2,Markt,51.0001,8", "FAR,Markt,51.1,8"])
        .with("routes", &["T,7,900"])
        .trip("R1,ALL,OUT", "M1 09:00, A 09:30")
        .trip("R1,ALL,BACK", "M2 09:10, B 09:30")
        .trip("T,ALL,TRAM", "FAR 09:20, A 09:50")
        .sealed()
}

#[test]
fn what_is_ambiguous_gives_candidates_that_can_be_told_apart_and_asked_for() {
    let folder = markets();
    let board = |stop| folder.json(&["departures", stop, "2026-06-15"]);
    let refusal = board("Markt");
    assert_has!(refusal, { "refused": true, "candidates": ["FAR", "place:M1"] });
    assert_says(
        &refusal,
        &[
            "Markt at 51.1000,8.0000 (tram 7)",
            "Markt at 51.0000,8.0000 (bus 1)",
        ],
    );
    assert_eq!(clock_times(&board("place:M1")), ["09:00", "09:10"]);
    assert_eq!(clock_times(&board("M1")), ["09:00"]);
    assert_says(&board("M1")["caveats"], &["place:M1"]);
    assert_has!(folder.json(&["stops", "markt"])["stops"], [{ "place_id": "FAR", "modes": ["tram"] }, { "platform_ids": ["M1", "M2"], "lines": ["1"] }]);
}

#[test]
fn a_mode_narrows_the_candidates() {
    let folder = markets();
    let board = |mode| folder.json(&["departures", "Markt", "2026-06-15", "--mode", mode]);
    assert_eq!(clock_times(&board("Bus")), ["09:00", "09:10"]);
    assert_eq!(clock_times(&board("Straßenbahn")), ["09:20"]);
    assert_has!(board("bus, tram"), { "refused": true });
}

#[test]
fn everyday_names_choose_among_plain_and_extended_types() {
    let routes = [
        "s,S1,109",
        "old,S2,2",
        "re,RE1,106",
        "u,U1,400",
        "m,M,1",
        "t,T,900",
        "b,S1,700",
        "f,F,1000",
    ];
    let folder = Feed::small().with("routes", &routes).sealed();
    for (mode, ids) in [
        ("S-Bahn", &["old", "s"][..]),
        ("train", &["old", "re", "s"]),
        ("U-Bahn", &["m", "u"]),
        ("metro", &["m", "u"]),
        ("tram", &["t"]),
        ("bus", &["R1", "b"]),
        ("ferry", &["f"]),
    ] {
        assert_eq!(
            column(
                &folder.json(&["routes", "--mode", mode])["routes"],
                "route_id"
            ),
            ids,
            "{mode}"
        );
    }
    assert_says(
        folder.json(&["routes", "S1"])["summary"].as_str().unwrap(),
        &["S1 (bus, \"Test Lines\") and S1 (suburban rail"],
    );
}

#[test]
fn one_line_under_several_ids_is_one_line_unless_it_is_elsewhere() {
    let folder = with_stops(&["Y,Yew,53,8", "Z,Zinc,53.1,8"])
        .with(
            "routes",
            &["10170_109,S9,109", "10171_109,S9,109", "20000_109,S9,109"],
        )
        .trip("10170_109,ALL,ONE", "A 09:00, C 09:20")
        .trip("10171_109,ALL,TWO", "A 09:10, B 09:20")
        .trip("20000_109,ALL,AWAY", "Y 09:00, Z 09:20")
        .sealed();
    assert_has!(folder.json(&["routes", "S9"])["routes"], [
        { "line_id": "line:10170_109", "route_ids": ["10170_109", "10171_109"], "trip_count": 2 }, { "line_id": "20000_109" },
    ]);
    let board = |route| folder.json(&["departures", "A", "2026-06-15", "--route", route]);
    assert_eq!(clock_times(&board("S9")), ["09:00", "09:10"]);
    assert_eq!(clock_times(&board("10171_109")), ["09:10"]);
    assert_says(&board("10171_109")["caveats"], &["line:10170_109"]);
    for question in [
        &["departures", "A", "2026-06-15"][..],
        &["journey", "A", "C", "2026-06-15", "08:30"],
        &["routes"],
        &["stops", "alpha"],
    ] {
        let shown = folder.run(question).ok();
        assert!(shown.contains("S9") && !shown.contains("_109"), "{shown}");
    }
}

#[test]
fn a_town_is_not_a_street_named_after_it() {
    let folder = with_stops(&[
        "F,\"Falkensee, Rathaus\",52,8",
        "G,Anger (Falkensee),52.1,8",
        "N,\"Nauen, Falkensee Weg\",53,8",
        "L,London Road,54,8",
    ])
    .with("routes", &["F,651,700", "G,652,700", "N,660,700", "L,99,3"])
    .trip("F,ALL,F", "F 09:00, A 09:20")
    .trip("G,ALL,G", "A 09:00, G 09:20")
    .trip("N,ALL,N", "N 09:00, A 09:20")
    .trip("L,ALL,L", "L 09:00, A 09:20")
    .sealed();
    let lines = |place: &[&str]| {
        column(
            &folder.json(&[&["routes", "--place"], place].concat())["routes"],
            "route_short_name",
        )
    };
    assert_eq!(lines(&["Falkensee"]), ["651", "652"]);
    assert_has!(folder.json(&["routes", "--place", "London"]), { "refused": true });
    assert_eq!(lines(&["52.01,8", "--radius", "1200"]), ["651"]);
    assert_eq!(lines(&["52.01,8"]), [""; 0]);
    folder
        .run(&["routes", "--place", "Nauen", "--radius", "9"])
        .fails(2, &["goes with a place that is a point"]);
}
