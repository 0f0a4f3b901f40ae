//! A sealed file with rows in every table, and edits to it that are sealed anew.

use std::sync::LazyLock;

use serde_json::json;

use crate::seal::seal_anew;
use crate::support::export::lines;
use crate::support::mcp::Client;
use crate::support::{Folder, assert_says, messy, repo};

const CORRECTION: &str = "trip_id,service_date,route_id,scheduled_arrival,actual_arrival
T-001,2026-06-15,R-04,2026-06-15T06:55:00+05:30,2026-06-15T06:59:00+05:30

Z-1,2026-06-15,Z,2026-06-15T06:55:00+05:30,2026-06-15T06:59:00
,,,2026-06-15T06:55:00+05:30,";

const EXCEPTIONS: &str = "trip_ids,vehicle,route,from,to,reason,approver
t-005;T-023,,,,,Flood,Ops
,bus-0015,,2026-06-17,,Recall,Ops
,,r-12,,2026-06-16,Road works,Ops
,,,2026-06-19,2026-06-19,Strike,Ops";

/// What is added to each file of the sample timetable: headways, a rule for one trip, credits and faults.
const FEED_ADDITIONS: [(&str, &str); 17] = [
    (
        "trips",
        "R-04,WEEKDAY,OFTEN,,0,\nR-04,WEEKDAY,SLOW,,0,\nR-04,WEEKDAY,QUICK,,0,\nR-04,WEEKDAY,EMPTY,,0,",
    ),
    (
        "stop_times",
        "OFTEN,21:00:00,21:00:00,CAFE,1\nOFTEN,21:20:00,21:20:00,LAKE,2\n\
         SLOW,22:00:00,22:00:00,TECH,1\nSLOW,22:50:00,22:50:00,LAKE,2\n\
         QUICK,22:10:00,22:10:00,TECH,1\nQUICK,22:20:00,22:20:00,LAKE,2",
    ),
    (
        "frequencies",
        "trip_id,start_time,end_time,headway_secs\nOFTEN,21:00:00,22:00:00,1200",
    ),
    ("transfers", "LAKE,TECH,2,60"),
    ("fare_attributes", "ANYWHERE,99.00,INR,1,0"),
    ("attributions", "organization_name\nSurvey Office"),
    ("stops", "NOWHERE,,,,,9,,"),
    (
        "translations",
        "table_name,field_name,language,translation,record_id\nstops,stop_name,fr,Dépôt,DEPOT",
    ),
    ("areas", "area_id\ntown"),
    ("stop_areas", "area_id,stop_id\ntown,LAKE"),
    ("networks", "network_id\nlocal"),
    ("route_networks", "network_id,route_id\nlocal,R-04"),
    ("timeframes", "timeframe_group_id,service_id\nweek,WEEKDAY"),
    (
        "rider_categories",
        "rider_category_id,rider_category_name,is_default_fare_category\nadult,Adult,1",
    ),
    ("fare_media", "fare_media_id,fare_media_type\ncash,0"),
    (
        "fare_products",
        "fare_product_id,amount,currency\nride,20.00,INR",
    ),
    ("fare_leg_rules", "fare_product_id\nride"),
];

/// A file, and a field that gets the value 1 on each of its rows.
const FEED_FIELDS: [(&str, &str); 4] = [
    ("agency", "cemv_support"),
    ("stops", "level_id"),
    ("routes", "cemv_support"),
    ("trips", "cars_allowed"),
];

static RICH: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let folder = Folder::new();
    for file in std::fs::read_dir(repo("data/gtfs")).unwrap() {
        let file = file.unwrap();
        let name = format!("feed/{}", file.file_name().display());
        folder.write(&name, std::fs::read(file.path()).unwrap());
    }
    for (file, added) in FEED_ADDITIONS {
        let name = format!("feed/{file}.txt");
        let before = std::fs::read_to_string(folder.path(&name)).unwrap_or_default();
        folder.write(&name, format!("{before}{added}\n"));
    }
    for (file, field) in FEED_FIELDS {
        let name = format!("feed/{file}.txt");
        let widened = std::fs::read_to_string(folder.path(&name))
            .unwrap()
            .replace('\n', ",1\n");
        folder.write(&name, widened.replacen(",1\n", &format!(",{field}\n"), 1));
    }
    folder.write("messy.csv", lines(messy::rows(1, 60)));
    folder.write("correction.csv", CORRECTION);
    folder.write("exceptions.csv", EXCEPTIONS);
    folder.write(
        "fleet.csv",
        "vehicle,from,make,seats\nBUS-0011,,Diesel,40\nBUS-0013,2026-06-17,Electric,36\n",
    );
    folder.write("notes.txt", "Route 12 was diverted.\n");
    let sample = repo("data/trips.csv");
    let options = "messy.csv correction.csv --gtfs feed --exceptions exceptions.csv --notes notes.txt --lookup fleet.csv \
                   --keep service_date=as_written \
                   --corrections later-wins --odd-offset trust --accept-faults";
    let mut arguments = vec!["ingest", &sample];
    arguments.extend(options.split_whitespace());
    folder.run(&arguments).ok();
    folder.run(&["verify"]).ok();
    folder.read("trips.db")
});

/// The sample week and its timetable, with messy rows, a correction, exceptions, notes and kept columns.
pub fn rich() -> Folder {
    let folder = Folder::new();
    folder.write("trips.db", &*RICH);
    folder
}

/// Checks that `verify` blames `table` after `edit`, though the seal has been made to match.
#[track_caller]
pub fn assert_caught(table: &str, edit: &str) -> Folder {
    let folder = rich();
    let seal = folder.seal();
    folder.edit(edit);
    seal_anew(&folder);
    assert_ne!(folder.seal(), seal, "this changes nothing: {edit}");
    let run = folder.run(&["verify"]);
    assert!(
        run.code == Some(4) && run.err.replace('\n', " ").contains(&format!("in {table},")),
        "{edit}\nshould be blamed on {table}: {run:?}"
    );
    folder
}

/// Each line of `edits` is a table, a colon and an edit. A line that starts with a space continues the one above.
#[track_caller]
pub fn assert_each_caught(edits: &str) {
    for line in edits.replace("\n ", " ").trim().lines() {
        let (table, edit) = line.split_once(": ").unwrap();
        assert_caught(table, edit);
    }
}

/// No question, report, pack or server gives anything from the file in `folder`.
#[track_caller]
pub fn assert_gives_nothing(folder: &Folder, table: &str) {
    let source = repo("data/trips.csv");
    for command in [
        &["route", "12"][..],
        &["report"],
        &["pack", "--source", &source],
    ] {
        assert_eq!(folder.run(command).fails(4, &["broken", table]).out, "");
    }
    assert_eq!(folder.listing(), ["trips.db"]);
    let refusal =
        Client::start(folder, &[]).error("get_route_performance", json!({ "route_id": "12" }));
    assert_says(&refusal, &["broken", table]);
}
