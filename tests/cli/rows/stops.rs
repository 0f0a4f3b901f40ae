use super::{case, case_text, counts, flagged};
use crate::support::{Folder, assert_has};

const EVEN: &str = "T2 T4 T6 T8 T10 T12";

#[test]
fn a_trip_that_ends_where_its_route_goes_on_is_not_measured() {
    let folder = Folder::ingested(&[&case("last-stop-dropped.csv")]);
    assert_eq!(flagged(&folder, "may_stop_short"), EVEN);
    assert_has!(folder.json(&["route", "R-7"]), { "trip_count": 6, "unmeasured_count": 6, "verdict": "undetermined" });
}

#[test]
fn however_the_last_row_is_lost_no_earlier_stop_stands_in() {
    let whole = case_text("visit-out-of-order.csv");
    let spoilers: [fn(&str) -> String; 4] = [
        |line| {
            if line.contains(",1,A,") {
                line.into()
            } else {
                String::new()
            }
        },
        |line| line.replace(",3,C,", ",x,C,"),
        |line| {
            if line.contains(",3,C,") {
                line.replace(",T1,", ",T1x,")
            } else {
                line.into()
            }
        },
        |line| {
            if line.contains(",3,C,") {
                line.replacen("-15,", "-16,", 1)
            } else {
                line.into()
            }
        },
    ];
    for spoil in spoilers {
        let lines = whole.lines().map(|line| {
            if line.contains(",T1,") {
                spoil(line)
            } else {
                line.into()
            }
        });
        let folder = Folder::with_export(Vec::from_iter(lines).join("\n"), &[]);
        assert!(
            flagged(&folder, "may_stop_short")
                .split(' ')
                .any(|id| id == "T1")
        );
    }
}

#[test]
fn a_short_working_that_comes_back_is_measured() {
    let mut export = case_text("last-stop-dropped.csv");
    for n in 1..=6 {
        for (sequence, stop) in [(1, "B"), (2, "A")] {
            let time = format!(",2026-06-15T1{n}:{sequence}0:00+05:30").repeat(4);
            export += &format!("2026-06-15,Back{n},R-7,BUS-9,Alpha,{sequence},{stop}{time}\n");
        }
    }
    assert_eq!(counts(&Folder::with_export(export, &[])), [18, 0, 0]);
}

#[test]
fn a_profile_may_vouch_for_each_trips_last_row() {
    let folder = Folder::new();
    let profile =
        std::fs::read_to_string(crate::support::repo("data/profiles/tides-stop-visits.toml"));
    folder.write(
        "p.toml",
        profile
            .unwrap()
            .replace("[stops]", "[stops]\nwhole_trips = true"),
    );
    folder
        .run(&[
            "ingest",
            &case("last-stop-dropped.csv"),
            "--profile",
            "p.toml",
        ])
        .ok();
    assert_eq!(counts(&folder), [12, 0, 0]);
}

#[test]
fn a_trip_that_arrives_before_it_left_an_earlier_stop_is_flagged() {
    let folder = Folder::ingested(&[&case("visit-out-of-order.csv")]);
    assert_eq!(flagged(&folder, "times_run_backwards"), EVEN);
    let visits =
        "SELECT count(*) FROM stop_visits WHERE fault = 'times_run_backwards' AND stop_id <> 'A'";
    assert_eq!(folder.select::<u32>(visits), 12);
    folder.run(&["verify"]).ok();
}
