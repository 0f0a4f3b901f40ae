//! Builds small exports with a row per stop, in the layout of TIDES.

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
