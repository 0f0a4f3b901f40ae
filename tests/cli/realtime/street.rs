//! A street that runs north, with stops A to E a kilometre apart, and a few trips along it.

use super::wire::Message;
use crate::support::{Folder, Run, words};

/// 08:00 in London on Thursday 15 January 2026, when trip `day` is due out. It takes 2 minutes from stop to stop.
pub const EIGHT: i64 = 1_768_464_000;

/// Of the point so many metres up the street.
pub fn latitude(metres: i64) -> f64 {
    51.0 + metres as f64 / 111_195.0
}

/// `next` follows `day` back down the street. `night` leaves at 24:30, `often` every 10 minutes from 10:00, and `loop` at
/// 12:00 goes A, B, C, B, A. All run on Thursdays.
pub fn street() -> Folder {
    let folder = Folder::new();
    let mut stops = "stop_id,stop_name,stop_lat,stop_lon\n".to_owned();
    for (place, id) in (0..).zip("ABCDE".chars()) {
        stops += &format!("{id},Stop {id},{},-1\n", latitude(1000 * place));
    }
    let mut trips = "route_id,service_id,trip_id,direction_id\n".to_owned();
    let mut times = "trip_id,arrival_time,departure_time,stop_id,stop_sequence\n".to_owned();
    for (id, start_min, calls) in [
        ("day", 480, "ABCDE"),
        ("next", 500, "EDCBA"),
        ("night", 1470, "ABCDE"),
        ("often", 0, "ABCDE"),
        ("loop", 720, "ABCBA"),
    ] {
        trips += &format!("r,thu,{id},{}\n", u8::from(id == "next"));
        for (place, stop) in (0..).zip(calls.chars()) {
            let minute = start_min + 2 * place;
            let time = format!("{:02}:{:02}:00", minute / 60, minute % 60);
            times += &format!("{id},{time},{time},{stop},{}\n", place + 1);
        }
    }
    for (name, text) in [
        (
            "agency",
            "agency_name,agency_url,agency_timezone\nBuses,https://example.com,Europe/London",
        ),
        ("routes", "route_id,route_short_name,route_type\nr,9,3"),
        (
            "calendar",
            "service_id,monday,tuesday,wednesday,thursday,friday,saturday,sunday,start_date,end_date\nthu,0,0,0,1,0,0,0,20260101,20261231",
        ),
        (
            "frequencies",
            "trip_id,start_time,end_time,headway_secs\noften,10:00:00,11:00:00,600",
        ),
        ("stops", &stops),
        ("trips", &trips),
        ("stop_times", &times),
    ] {
        folder.write(&format!("gtfs/{name}.txt"), text);
    }
    folder
}

pub fn ingest(folder: &Folder, arguments: &str) -> Run {
    folder.run(&words(&format!("ingest --force --gtfs gtfs {arguments}")))
}

/// With `snapshots` in the folder `feed`.
pub fn recorded(snapshots: &[Message]) -> Folder {
    let folder = street();
    for (number, snapshot) in snapshots.iter().enumerate() {
        folder.write(&format!("feed/{number}.pb"), snapshot);
    }
    folder
}

pub fn sealed(snapshots: &[Message]) -> Folder {
    let folder = recorded(snapshots);
    ingest(&folder, "--realtime feed").ok();
    folder
}

/// Each visit of a trip: its delay and the first letter of its basis, or else its status. `?` is unmeasured.
pub fn visits(folder: &Folder, trip_id: &str) -> String {
    folder.select(&format!(
        "SELECT group_concat(CASE v.status WHEN 'clean' THEN delay_s || substr(basis, 1, 1) WHEN 'unmeasured' THEN '?' ELSE v.status END,
                             ' ' ORDER BY visit_id)
         FROM stop_visits AS v JOIN trips USING (row_id) WHERE trip_id = '{trip_id}'"
    ))
}

pub fn fates(folder: &Folder, item: &str) -> String {
    folder.select(&format!("SELECT group_concat(item_count || ' ' || fate, ', ' ORDER BY fate) FROM archive_items WHERE item = '{item}'"))
}
