//! Builds small exports in the standard layout, independently of the product's own generator.

use chrono::{NaiveDate, TimeDelta};

pub const HEADER: &str = "trip_id,service_date,route_id,route_label,vehicle_plate,device_id,scheduled_departure,\
                          actual_departure,scheduled_arrival,actual_arrival,booked_seats,capacity";

#[derive(Debug, Clone)]
pub struct Trip {
    pub id: String,
    pub route: String,
    pub vehicle: String,
    /// Days after Monday 15 June 2026.
    pub day: i64,
    pub departure_min: i64,
    pub run_min: i64,
    pub left_late_s: i64,
    /// `None` for no arrival.
    pub delay_s: Option<i64>,
}

/// The `slot`th departure of a day, 90 minutes after the one before, on the route's own bus.
pub fn trip(route: &str, day: i64, slot: i64, delay_min: i64) -> Trip {
    Trip {
        id: format!("{route}-{slot}"),
        route: route.into(),
        vehicle: format!("BUS-{route}"),
        day,
        departure_min: 300 + 90 * slot,
        run_min: 60,
        left_late_s: 0,
        delay_s: Some(delay_min * 60),
    }
}

/// One day's trips with these delays in minutes.
pub fn day_of(route: &str, day: i64, delays_min: &[i64]) -> Vec<Trip> {
    (0..)
        .zip(delays_min)
        .map(|(slot, &delay)| trip(route, day, slot, delay))
        .collect()
}

impl Trip {
    pub fn line(&self) -> String {
        let date = NaiveDate::from_ymd_opt(2026, 6, 15).unwrap() + TimeDelta::days(self.day);
        let time = |seconds: i64| {
            let time = date.and_hms_opt(0, 0, 0).unwrap()
                + TimeDelta::seconds(self.departure_min * 60 + seconds);
            time.format("%Y-%m-%dT%H:%M:%S+05:30").to_string()
        };
        let (
            Self {
                id, route, vehicle, ..
            },
            run_s,
        ) = (self, self.run_min * 60);
        let arrived = self
            .delay_s
            .map(|delay_s| time(run_s + delay_s))
            .unwrap_or_default();
        format!(
            "{id},{date},{route},,{vehicle},D-{vehicle},{},{},{},{arrived},20,40",
            time(0),
            time(self.left_late_s),
            time(run_s)
        )
    }
}

pub fn export(trips: &[Trip]) -> String {
    lines(trips.iter().map(Trip::line))
}

/// The header, then `rows`.
pub fn lines(rows: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    rows.into_iter().fold(format!("{HEADER}\n"), |text, row| {
        text + row.as_ref() + "\n"
    })
}

/// With more columns, whose `cells` for each trip are joined by commas.
pub fn export_with(headings: &str, trips: &[Trip], cells: impl Fn(&Trip) -> String) -> String {
    let line = |trip: &Trip| format!("{},{}\n", trip.line(), cells(trip));
    format!("{HEADER},{headings}\n") + &trips.iter().map(line).collect::<String>()
}
