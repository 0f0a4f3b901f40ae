//! Each file is known by what it holds, and one that cannot be read stops nothing.

use serde_json::{Value, json};

use super::{CONTRACT, PROFILE, day, other_vendor, put, rename, with_monday};
use crate::support::export::{Trip, day_of, export, export_with};
use crate::support::{Folder, assert_has, assert_says, column, repo, words};

const WAIVER: &str = "route,reason,approver\nA,Flood,Manager\n";

fn ingest(folder: &Folder, flags: &str) -> String {
    let said = folder
        .run(&words(format!("ingest exports --force {flags}").trim()))
        .ok();
    folder.run(&["verify", "--source", "exports"]).ok();
    said
}

fn sources(folder: &Folder) -> Vec<String> {
    column(&folder.json(&["describe"])["sources"], "kind")
}

#[test]
fn what_changes_the_rules_or_the_money_counts_only_once_approved() {
    let folder = with_monday();
    let rules = [
        ("a", CONTRACT),
        ("b", WAIVER),
        ("c", "vehicle,depot\nBUS-A,North\n"),
        ("d", "column,alias,name\ndepot,North,Andheri\n"),
        ("e", "threshold = 30\n"),
    ];
    for (name, text) in rules {
        put(&folder, name, text);
        put(&folder, &format!("proposals/{name}"), text);
    }
    put(&folder, "Alpha/approved/waiver.csv", WAIVER);
    put(
        &folder,
        "invoice.csv",
        "Invoice no,Item,Amount\n17,Diesel,4000\n",
    );
    put(&folder, "documents/day2.csv", day(1, 5));
    put(&folder, "#recycle/day3.csv", day(2, 5));
    let said = ingest(&folder, "");
    assert_says(
        &said,
        &[
            "\"a\" (a contract)",
            "wait for approval",
            "not read: \"invoice.csv\".",
        ],
    );
    assert_eq!(sources(&folder), ["trips"]);
    assert_has!(folder.json(&["route", "A"]), { "trip_count": 5, "late_count": 1, "caveats": [] });

    for (name, _) in rules {
        rename(&folder, name, &format!("approved/{name}"));
    }
    ingest(&folder, "");
    assert_eq!(
        sources(&folder),
        ["trips", "exceptions", "lookup", "aliases", "contract"]
    );
    assert_has!(folder.json(&["route", "A", "--where", "depot=Andheri"]), { "trip_count": 5, "late_count": 0 });
    ingest(&folder, "--threshold 15");
    assert_has!(folder.json(&["route", "A"]), { "late_count": 1 });
}

#[test]
fn evidence_counts_wherever_it_lies() {
    let folder = Folder::new();
    put(
        &folder,
        "from the vendor",
        std::fs::read(repo("data/trips.csv")).unwrap(),
    );
    put(
        &folder,
        "gps/log.csv",
        "timestamp,lat,lon,trip_id\n2026-06-15T00:30:00Z,19.1201,72.8501,W-04-0600\n",
    );
    assert_says(
        &ingest(&folder, ""),
        &["gps/log.csv", "needs the timetable"],
    );
    for file in std::fs::read_dir(repo("data/gtfs")).unwrap().flatten() {
        let name = format!("old/feed/{}", file.file_name().display());
        put(&folder, &name, std::fs::read(file.path()).unwrap());
    }
    ingest(&folder, "");
    assert_eq!(sources(&folder), ["trips", "gtfs", "witness"]);
}

#[test]
fn a_profile_a_mapping_or_a_kept_column_is_for_the_files_that_it_fits() {
    let folder = Folder::new();
    put(
        &folder,
        "ours.csv",
        export_with("driver", &day_of("A", 0, &[0, 20]), |_| "D1".into()),
    );
    put(&folder, "theirs.csv", other_vendor("2026-06-15"));
    let both = || {
        for route in ["A", "B"] {
            assert_has!(folder.json(&["route", route]), { "trip_count": 2, "late_count": 1 });
        }
    };
    let mapped = [
        "trip_id=Duty",
        "route_id=Line no",
        "scheduled_arrival=Due at",
        "actual_arrival=Came at",
    ];
    let flags = mapped.iter().flat_map(|pair| ["--map", pair]);
    let named = [
        "ingest",
        "exports/ours.csv",
        "exports/theirs.csv",
        "--keep",
        "driver",
    ];
    folder
        .run(&Vec::from_iter(named.into_iter().chain(flags)))
        .ok();
    both();
    put(&folder, "approved/vendor.toml", PROFILE);
    ingest(&folder, "--keep driver");
    both();

    // One that fits nothing is a slip.
    let slip = words("ingest exports --force --map actual_arrival=Arived");
    folder.run(&slip).fails(1, &["no column for Arived"]);
}

#[test]
fn a_file_that_cannot_be_read_is_set_aside_and_answers_on_its_dates_say_so() {
    let folder = with_monday();
    put(&folder, "day2.csv", day(1, 3));
    put(&folder, "theirs.csv", other_vendor("2026-06-16"));
    put(&folder, "no offsets.csv", day(1, 0).replace("+05:30", ""));
    put(&folder, "holiday.csv", export(&[]));
    put(&folder, "approved/waiver.csv", WAIVER.replace("A,", "Z,"));
    put(
        &folder,
        "approved/fleet.csv",
        "vehicle,depot\nBUS-Z,North\n",
    );
    put(
        &folder,
        "approved/owners.toml",
        CONTRACT.replace("'vehicle'", "'owner'"),
    );
    assert_says(&ingest(&folder, ""), &["Set aside", "theirs.csv", "--map"]);
    let ask = |date| folder.json(&["route", "A", "--date-range", date]);
    let (monday, tuesday) = (ask("2026-06-15"), ask("2026-06-16"));
    assert_has!(tuesday, { "trip_count": 5, "late_count": 3 });
    assert_says(&tuesday["summary"], &["Trips may be missing: 2 files"]);
    assert_says(&tuesday["caveats"], &["theirs.csv", "no offsets.csv"]);
    assert!(!monday.to_string().contains("theirs.csv"));
    assert_says(
        &monday["caveats"],
        &["waiver.csv", "fleet.csv", "owners.toml"],
    );
    assert!(!String::from_utf8_lossy(&folder.read("trips.db")).contains("Came at"));

    // What is too damaged to tell, or is not on this computer, could be of any date.
    put(&folder, "cut.xlsx", b"PK\x03\x04\x14\0");
    put(&folder, ".day3.csv.icloud", "bplist00");
    ingest(&folder, "");
    assert_says(&ask("2026-06-15")["caveats"], &["cut.xlsx", "day3.csv"]);

    // A file that is named is never set aside.
    let named = words("ingest exports exports/theirs.csv --force");
    folder.run(&named).fails(1, &["theirs.csv"]);
}

#[test]
fn a_statement_is_incomplete_for_the_dates_of_a_file_that_was_set_aside() {
    let folder = Folder::new();
    (0..14).for_each(|number| put(&folder, &format!("{number}.csv"), day(number, 1)));
    put(&folder, "approved/owners.toml", CONTRACT);
    put(&folder, "theirs.csv", other_vendor("2026-06-23"));
    ingest(&folder, "");
    assert_has!(folder.json(&["statement"]), { "statements": [
        { "period": "2026-W25", "incomplete": false },
        { "period": "2026-W26", "incomplete": true },
    ] });
}

#[test]
fn subfolders_are_a_column_and_may_be_zones() {
    let folder = Folder::new();
    put(&folder, "North/june.csv", day(0, 1));
    put(&folder, "South/june.csv", day(1, 3));
    put(&folder, "Copies/june.csv", day(0, 1));
    ingest(&folder, "");
    assert_has!(folder.json(&["route", "A", "--where", "folder=South"]), { "trip_count": 5, "late_count": 3 });

    super::remove(&folder, "Copies/june.csv");
    put(
        &folder,
        "South/2026/more.csv",
        day(0, 5).replace("BUS-A", "BUS-S"),
    );
    let question = [
        "\"North\" and \"South\"",
        "Are they zones",
        "--subfolders zones",
    ];
    folder
        .run(&words("ingest exports --force"))
        .fails(1, &question);
    ingest(&folder, "--subfolders zones");
    assert_has!(folder.json(&["route", "North/A"]), { "trip_count": 5, "late_count": 1 });
    assert_has!(folder.json(&["route", "South/A"]), { "trip_count": 10, "late_count": 8 });
    ingest(&folder, "--subfolders together");
    assert_has!(folder.json(&["describe"]), { "route_count": 1 });
}

#[test]
fn describe_names_the_days_that_the_network_and_each_party_lack() {
    // Three weeks of weekdays. Nobody has the second Tuesday, and Beta stops two days before the end.
    let days = (0..19).filter(|day| day % 7 < 5 && *day != 8);
    let of_day = |day| {
        [
            day_of("A", day, &[0]),
            day_of("B", day, &[0][..usize::from(day < 17)]),
        ]
        .concat()
    };
    let trips = Vec::from_iter(days.flat_map(of_day));
    let owner = |trip: &Trip| if trip.route == "A" { "Alpha" } else { "Beta" }.into();
    let folder = Folder::with_export(export_with("operator", &trips, owner), &[]);
    let described = folder.json(&["describe"]);
    let entry = |party: Value, day_count, days: &[&str]| json!({ "party": party, "day_count": day_count, "days": days });
    assert_eq!(
        described["missing_days"],
        json!([
            entry(Value::Null, 1, &["2026-06-23"]),
            entry("Alpha".into(), 1, &["2026-06-23"]),
            entry(
                "Beta".into(),
                3,
                &["2026-06-23", "2026-07-02 to 2026-07-03"]
            ),
        ])
    );
    assert_says(&described["summary"], &["no trips on 1 day", "Beta"]);
    assert_eq!(
        folder.json(&["describe", "--date-range", "2026-W25"])["missing_days"],
        json!([])
    );
}
