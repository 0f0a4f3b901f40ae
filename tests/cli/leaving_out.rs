//! Ways in which trips could leave the figures through ordinary use. Each is refused or shown.

use crate::support::export::{HEADER, day_of, export};
use crate::support::{Folder, assert_has, assert_says, repo};

const PROFILE: &str = "name = 'standard'\n[columns]\ntrip_id = 'trip_id'\nroute_id = 'route_id'\n\
                       scheduled_arrival = 'scheduled_arrival'\nactual_arrival = 'actual_arrival'\n";

fn with_late_trips() -> Folder {
    Folder::with_export(export(&day_of("R", 0, &[20, 20, 0, 0, 0, 0, 0, 0])), &[])
}

#[test]
fn trips_above_the_header_stop_ingest_but_titles_do_not() {
    let (trips, folder) = (day_of("R", 0, &[20, 0]), Folder::new());
    folder.write(
        "sorted.csv",
        format!("{}\n{HEADER}\n{}\n", trips[0].line(), trips[1].line()),
    );
    folder.run(&["ingest", "sorted.csv"]).fails(
        1,
        &["line 1 looks like a trip", "on line 2", "Move the header"],
    );

    let titles = "From,2026-06-15 00:00,To,2026-06-19 23:59,,,,,,,,\n1,2,3,4,5,6,7,8,9,10,11,12\n";
    let titled = Folder::with_export(format!("{titles}{}", export(&trips)), &[]);
    assert_has!(titled.json(&["quality"]), { "clean_count": 2, "skipped_line_count": 2 });
}

#[test]
fn a_profile_that_takes_trips_out_of_service_shows_everywhere() {
    let folder = with_late_trips();
    let rule = "[rows]\nnot_in_service = { column = 'trip_id', is = ['R-0', 'R-1', 'R-2'] }";
    folder.write("own.toml", format!("{PROFILE}{rule}"));
    folder
        .run(&[
            "ingest",
            "trips.csv",
            "--profile",
            "own.toml",
            "--db",
            "own.db",
        ])
        .ok();
    for question in [&["route", "R"][..], &["rank"], &["quality"]] {
        let answer = folder.json(&[question, &["--db", "own.db"]].concat());
        assert_says(
            &answer["caveats"],
            &["3 rows here are read as not in service", "2 arrived late"],
        );
    }

    folder
        .run(&["report", "--db", "own.db", "--output", "review.html"])
        .ok();
    let pages = [
        folder.run(&["describe", "--db", "own.db"]).ok(),
        folder
            .run(&["verify", "--db", "own.db", "--source", "trips.csv"])
            .ok(),
        folder.json(&["diff", "trips.db", "own.db"])["settings_changed"].to_string(),
        String::from_utf8(folder.read("review.html")).unwrap(),
    ];
    for page in pages {
        assert_says(&page, &["a row is not in service where", "trip_id", "R-2"]);
    }
}

#[test]
fn a_mapping_is_shown_and_one_column_cannot_be_both_arrivals() {
    let folder = with_late_trips();
    assert_has!(folder.json(&["describe"]), { "readings": [] });
    let mapped = |column: &str| {
        folder.run(&[
            "ingest",
            "trips.csv",
            "--force",
            "--map",
            &format!("actual_arrival={column}"),
        ])
    };
    mapped("scheduled_arrival").fails(1, &["are both", "no trip could be late"]);
    mapped("actual_departure").ok();
    assert_has!(folder.json(&["describe"]), { "readings": ["In trips.csv, actual_arrival is actual_departure."] });
}

#[test]
fn what_a_folder_holds_beside_its_exports_is_named() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("weeks")).unwrap();
    for name in ["week1.csv", "week2.dat", "log.txt", ".hidden"] {
        folder.write(&format!("weeks/{name}"), export(&day_of("R", 0, &[0])));
    }
    folder.write("weeks/week3.csv.part", export(&day_of("R", 1, &[0])));
    let said = folder
        .run(&["ingest", "weeks", "--notes", "weeks/log.txt"])
        .ok();
    let unread = said.lines().find(|line| line.contains("not read")).unwrap();
    assert!(
        unread.contains("week3.csv.part")
            && said.contains("Read week2.dat")
            && !unread.contains("log.txt")
            && !unread.contains("hidden"),
        "{unread}"
    );
}

#[test]
fn a_week_past_the_timetable_is_not_said_to_have_been_checked() {
    let folder = Folder::ingested(&[&repo("data/trips.csv"), "--gtfs", &repo("data/gtfs")]);
    folder.write("next.csv", export(&day_of("R-12", 8, &[0])));
    let said = folder
        .run(&["ingest", "trips.db", "next.csv", "--db", "next.db"])
        .ok();
    assert_says(&said, &["Built on trips.db", &folder.seal()]);
    assert_has!(folder.json(&["delivered", "--db", "next.db"]), { "dates": { "from": "2026-06-15", "to": "2026-06-21" } });
    let route = folder.json(&["route", "12", "--db", "next.db"]);
    assert_says(
        &route["caveats"],
        &[
            "trips for 2026-06-15 to 2026-06-21",
            "not set against the timetable on 2 days",
        ],
    );
}

#[test]
fn another_spelling_of_an_id_is_no_change() {
    let folder = with_late_trips();
    let lower = String::from_utf8(folder.read("trips.csv"))
        .unwrap()
        .replace(",R,", ",r,")
        .replace("BUS", "bus");
    folder.write("lower.csv", lower);
    folder
        .run(&["ingest", "lower.csv", "--db", "lower.db"])
        .ok();
    assert_has!(folder.json(&["diff", "trips.db", "lower.db"]), { "changed_count": 0, "verdicts_changed": [] });
}
