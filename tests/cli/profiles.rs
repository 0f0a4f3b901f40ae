//! Other layouts: profiles, rows per stop, cancellations and `inspect`.

use serde_json::Value;

use crate::support::{Folder, assert_has, assert_says, case, column};

fn with_profile(csv: &str, profile: &str) -> Folder {
    let folder = Folder::new();
    folder.write("trips.csv", csv);
    folder.write("profile.toml", profile);
    folder
        .run(&["ingest", "trips.csv", "--profile", "profile.toml"])
        .ok();
    // The profile is sealed, so the file alone is enough to derive it again.
    std::fs::remove_file(folder.path("profile.toml")).unwrap();
    folder.run(&["verify", "--source", "trips.csv"]).ok();
    folder
}

fn trips(folder: &Folder) -> Value {
    folder.json(&["trips"])["trips"].take()
}

#[test]
fn every_encoding_gives_the_same_arrival() {
    // Due at 23:55 on 15 June 2026 in Kolkata, and arrived at 00:07, which is 1781548620 in Unix time.
    for (cell, source) in [
        ("7", "encoding = 'hhmm'"),
        ("7", "encoding = 'hhmm', date = 'next'"),
        ("00:07", "date = 'next'"),
        ("24:07", "encoding = 'auto'"),
        ("86820", "encoding = 'day_seconds'"),
        ("1781548620", "encoding = 'epoch_seconds'"),
        ("1781548620000", "encoding = 'epoch_millis'"),
        ("12.0", "encoding = 'delay_minutes'"),
        ("720", "encoding = 'delay_seconds'"),
        ("65", "encoding = 'runtime_minutes'"),
        ("16|06|2026 00h07", "pattern = '%d|%m|%Y %Hh%M'"),
    ] {
        let csv = format!(
            "op,no,day,next,out,left,due,in\nX,7,20260615,2026-06-16,23:00,23:02,23:55,{cell}\n"
        );
        let profile = format!(
            "[columns]\ntrip_id = {{ join = ['op', 'no'], with = '/' }}\nroute_id = {{ value = 'Ring' }}\nservice_date = 'day'\n\
             scheduled_departure = 'out'\nactual_departure = 'left'\nscheduled_arrival = 'due'\n\
             actual_arrival = {{ column = 'in', {source} }}\n[settings]\ntimezone = 'Asia/Kolkata'\n"
        );
        assert_has!(trips(&with_profile(&csv, &profile)), [{
            "trip_id": "X/7", "route_id": "Ring", "status": "clean", "actual_arrival": "2026-06-16T00:07:00+05:30", "arrival_delay_s": 720,
        }]);
    }
}

#[test]
fn tides_trips_bring_cancellations() {
    let row = |id: usize, end: &str, kind: &str, relation: &str| {
        format!("2026-06-15,T{id},V{id},9,2026-06-15T09:00:00Z,{end},{kind},{relation}\n")
    };
    let mut csv = "service_date,trip_id_performed,vehicle_id,route_id,schedule_trip_end,actual_trip_end,trip_type,schedule_relationship\n".to_owned();
    csv.extend((0..6).map(|id| row(id, "2026-06-15T09:01:00Z", "In service", "Scheduled")));
    csv.extend([
        row(6, "NA", "", "Canceled"),
        row(7, "", "In service", "Canceled"),
        row(8, "2026-06-15T10:00:00Z", "Deadhead", "Added"),
    ]);
    let folder = Folder::with_export(csv, &[]);
    let answer = folder.json(&["route", "9"]);
    assert_has!(answer, { "trip_count": 6, "late_pct": 0, "cancelled_count": 2, "on_time_of_scheduled_pct": 75, "verdict": "missed_target" });
    assert_says(&answer["summary"], &["With 2 cancelled trips"]);
    assert_has!(folder.json(&["quality"]), { "flagged_count": 0, "not_in_service_count": 1 });
    assert_has!(folder.json(&["benchmark", "us-dot"]), { "grade": "DIRECT", "on_time_pct": 75 });

    let unmarked = Folder::sample();
    assert_has!(unmarked.json(&["route", "12"]), { "cancelled_count": null, "on_time_of_scheduled_pct": null });
    assert_says(
        &unmarked.json(&["describe"])["cannot_answer"],
        &["Cancellations cannot be told"],
    );
}

#[test]
fn tides_stops_roll_up_in_any_order_with_every_row_accounted_for() {
    let header = "service_date,trip_id_performed,trip_stop_sequence,pattern_id,schedule_arrival_time,schedule_departure_time,actual_arrival_time,actual_departure_time";
    let mut rows = [
        "A,1,P,,08:00,,08:02",
        "A,2,P,08:30,08:31,08:50,08:51",
        "A,10,P,09:00,,09:12,",
        // The last arrival was not seen.
        "B,1,P,,10:00,,10:00",
        "B,2,P,10:30,10:31,10:30,10:31",
        "B,3,P,11:00,,,",
        // Two rows disagree about the last stop.
        "C,1,P,,12:00,,12:00",
        "C,2,P,13:00,,13:01,",
        "C,2,P,13:00,,13:30,",
    ];
    for _ in 0..2 {
        rows.reverse();
        let folder = Folder::with_export(
            rows.iter().fold(header.to_owned(), |csv, row| {
                format!("{csv}\n2026-06-15,{row}")
            }),
            &[],
        );
        assert_has!(trips(&folder), [
            { "trip_id": "A", "route_id": "P", "arrival_delay_min": 12, "departure_delay_min": 2, "status": "clean" },
            { "trip_id": "B", "flags": ["missing_timestamp"] },
            { "trip_id": "C", "flags": ["conflicting_trip_id"] },
            { "trip_id": "C", "flags": ["conflicting_trip_id"] },
        ]);
        assert_eq!(
            folder.select::<i64>("SELECT count(*) FROM stop_rows JOIN trips USING (row_id)"),
            9
        );
        assert_has!(folder.json(&["describe"])["sources"], [{ "rows_read": 9, "trip_row_count": 4 }]);
    }
}

#[test]
fn a_forecast_is_not_an_observation() {
    let csv = "id,due,in,kind\nA,2026-06-15 09:00,2026-06-15 09:20,REAL\nB,2026-06-15 10:00,2026-06-15 10:00,PLAN\nC,2026-06-15 11:00,?,REAL\n";
    let profile = "null = ['?']\n[columns]\ntrip_id = 'id'\nroute_id = { value = 'R' }\nscheduled_arrival = 'due'\nactual_arrival = 'in'\n\
                   [rows]\nforecast = { column = 'kind', is_not = 'real' }";
    assert_has!(trips(&with_profile(csv, profile)), [{ "is_late": true }, { "flags": ["missing_timestamp"] }, { "flags": ["missing_timestamp"] }]);
}

#[test]
fn an_unknown_header_leads_to_map_or_a_starter_profile() {
    let folder = Folder::new();
    folder.write(
        "odd.csv",
        "Fahrt,Route,Soll,Actual Arrival\nA,7,2026-06-15 09:00,2026-06-15 09:20\n",
    );
    folder.run(&["ingest", "odd.csv"]).fails(
        1,
        &[
            "scheduled_arrival and trip_id",
            "\"Fahrt\"",
            "tripseal inspect odd.csv",
        ],
    );
    let starter = folder
        .run(&["inspect", "odd.csv", "--starter-profile"])
        .ok();
    folder.write(
        "odd.toml",
        starter
            .replace("# trip_id = \"\"", "trip_id = 'Fahrt'")
            .replace("# scheduled_arrival = ", "scheduled_arrival = 'Soll' # "),
    );
    for flags in [
        &["--profile", "odd.toml"][..],
        &["--map", "trip_id=Fahrt", "--map", "scheduled_arrival=soll"],
    ] {
        folder
            .run(&[&["ingest", "odd.csv", "--force"], flags].concat())
            .ok();
        assert_has!(folder.json(&["route", "7"]), { "late_count": 1, "seats_on_late_trips": null });
        folder.run(&["verify", "--source", "odd.csv"]).ok();
    }
    assert_has!(folder.json(&["breakdown", "vehicle"]), { "refused": true });
    assert_has!(folder.json(&["explain", "7"]), { "minutes_lost": null, "bus_or_route": { "points_to": "cannot_be_told" } });
}

#[test]
fn a_faulty_profile_is_named() {
    let folder = Folder::new();
    for (profile, words) in [
        ("[columns]\ntrip = 'a'", "unknown variant `trip`"),
        (
            "[columns]\ntrip_id = { colum = 'a' }",
            "unknown field `colum`",
        ),
        (
            "[columns]\nscheduled_arrival = { column = 'a', encoding = 'delay_minutes' }",
            "cannot be a delay",
        ),
        (
            "[columns]\nscheduled_arrival = { column = 'a', pattern = '%Q' }",
            "not strftime",
        ),
    ] {
        folder.write("p.toml", profile);
        folder
            .run(&["ingest", &case("midnight"), "--profile", "p.toml"])
            .fails(1, &["p.toml", words]);
    }
    folder
        .run(&["ingest", &case("midnight"), "--profile", "tides"])
        .fails(1, &["tides-stop-visits"]);
}

#[test]
fn inspect_shows_and_writes_nothing() {
    let folder = Folder::new();
    let found = folder.json(&["inspect", &case("runtime-layout")]);
    assert_has!(found, { "how_read": { "profile": "runtime", "delimiter": "," }, "accounting": { "clean_count": 4, "flagged_count": 3 } });
    assert_eq!(column(&found["flags"], "line"), ["5", "6", "7"]);
    assert_says(
        &folder.run(&["inspect", &case("runtime-layout")]).ok(),
        &[
            "vehicle_series",
            "get_route_performance",
            "no vehicles were read",
        ],
    );
    assert!(folder.listing().is_empty());
}

#[test]
fn the_stop_before_never_stands_in_for_a_last_stop_that_lost_its_date_or_id() {
    let rows = "T1,2026-06-15,08:00,08:00\nT1,2026-06-15,08:30,08:30\nT1,,09:00,09:30\n\
                T2,2026-06-15,10:00,10:00\nT2,2026-06-15,10:30,10:30\n,2026-06-15,11:00,11:30\n";
    let profile = "[columns]\ntrip_id = 'id'\nservice_date = 'day'\nroute_id = { value = 'R' }\nscheduled_arrival = 'due'\nactual_arrival = 'in'\n[stops]";
    assert_has!(with_profile(&format!("id,day,due,in\n{rows}"), profile).json(&["quality"]), { "clean_count": 0, "flagged_count": 4 });
}
