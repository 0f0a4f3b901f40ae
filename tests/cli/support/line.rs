//! Builds small exports with a row per stop, in the layout of TIDES.

use std::collections::BTreeSet;

use chrono::{NaiveDate, TimeDelta};

use super::Folder;

pub const HEADER: &str = "service_date,trip_id_performed,route_id,trip_stop_sequence,stop_id,schedule_arrival_time,\
schedule_departure_time,actual_arrival_time,actual_departure_time,schedule_relationship\n";

/// A trip of `route` that is due at a stop every five minutes. Each stop is a letter, with the bus's delay there.
pub fn calls(
    route: &str,
    day: i64,
    start_min: i64,
    stops: &str,
    delays_s: &[Option<i64>],
) -> Vec<String> {
    let midnight = NaiveDate::from_ymd_opt(2026, 6, 15)
        .unwrap()
        .and_hms_opt(0, 0, 0)
        .unwrap()
        + TimeDelta::days(day);
    let time = |seconds: i64| {
        (midnight + TimeDelta::seconds(seconds))
            .format("%Y-%m-%dT%H:%M:%SZ")
            .to_string()
    };
    let call = |(order, (stop, delay_s)): (i64, (char, &Option<i64>))| {
        let due_s = 60 * start_min + 300 * order;
        let due = time(due_s);
        let passed = delay_s
            .map(|delay_s| time(due_s + delay_s))
            .unwrap_or_default();
        format!(
            "{},{route}-{start_min},{route},{},{stop},{due},{due},{passed},{passed},\n",
            midnight.date(),
            order + 1
        )
    };
    (0..).zip(stops.chars().zip(delays_s)).map(call).collect()
}

pub fn measured(delays_s: &[i64]) -> Vec<Option<i64>> {
    delays_s.iter().copied().map(Some).collect()
}

/// With each visit that has no time marked as cancelled.
pub fn cancelling(rows: &[String]) -> Vec<String> {
    Vec::from_iter(rows.iter().map(|row| row.replace(",,,\n", ",,,Canceled\n")))
}

/// With `gtfs`, a timetable of the first day of `rows` for every day, and `trips.csv`, which lacks the trips `left_out`.
pub fn with_timetable(rows: &[String], left_out: &[&str]) -> Folder {
    let cells = Vec::from_iter(rows.iter().map(|row| Vec::from_iter(row.split(','))));
    let file = |header: &str, line: &dyn Fn(&[&str]) -> String| {
        let first_day = cells.iter().filter(|row| row[0] == cells[0][0]);
        let lines = BTreeSet::from_iter(first_day.map(|row| line(row) + "\n"));
        format!("{header}\n{}", String::from_iter(lines))
    };
    let stop_time = |row: &[&str]| {
        let clock = &row[5][11..19];
        format!("{},{},{},{clock},{clock}", row[1], row[3], row[4])
    };
    let folder = Folder::new();
    for (name, text) in [
        ("agency", "agency_name,agency_url,agency_timezone\nBuses,https://example.com,UTC".into()),
        (
            "calendar",
            "service_id,monday,tuesday,wednesday,thursday,friday,saturday,sunday,start_date,end_date\n\
             all,1,1,1,1,1,1,1,20260101,20261231".into(),
        ),
        ("routes", file("route_id,route_short_name,route_type", &|row| format!("{0},{0},3", row[2]))),
        ("stops", file("stop_id,stop_name,stop_lat,stop_lon", &|row| format!("{0},{0},51,-1", row[4]))),
        ("trips", file("route_id,trip_id,service_id", &|row| format!("{},{},all", row[2], row[1]))),
        ("stop_times", file("trip_id,stop_sequence,stop_id,arrival_time,departure_time", &stop_time)),
    ] {
        folder.write(&format!("gtfs/{name}.txt"), text);
    }
    let mut kept = rows.to_vec();
    kept.retain(|row| !left_out.contains(&row.split(',').nth(1).unwrap()));
    folder.write("trips.csv", export(&kept));
    folder
}

pub fn export(rows: &[String]) -> String {
    HEADER.to_owned() + &rows.concat()
}

#[track_caller]
pub fn sealed(rows: &[String]) -> Folder {
    Folder::with_export(export(rows), &[])
}

pub fn sample() -> Folder {
    Folder::with_export(Folder::new().run(&["sample", "--stops", "-"]).ok(), &[])
}
