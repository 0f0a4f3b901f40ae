//! A row as a part of a TripUpdate: one of its stops, or a list of them all.

use super::header::{Header, cell};
use crate::ingest::read::batch::Record;
use crate::ingest::realtime::json;
use crate::ingest::realtime::message::*;
use crate::ingest::realtime::times::Times;
use crate::model::archive::Fate;
use crate::model::day::time_text;

/// When the snapshot was made, or else fetched.
const SNAPSHOT_TIME: &[&str] = &[
    "feed_timestamp",
    "header.timestamp",
    "feed.header.timestamp",
    "snapshot_timestamp",
    "snapshot_time",
    "fetch_timestamp",
    "fetched_at",
    "recorded_at",
    "timestamp",
];
/// What may stand before the name of a field of the update, of its trip, and of one of its stops. A bare name comes last.
const OF_UPDATE: &[&str] = &["trip_update", ""];
const OF_TRIP: &[&str] = &["trip_update.trip", "trip", "trip_update", ""];
const OF_STOP: &[&str] = &[
    "trip_update.stop_time_update",
    "stop_time_update",
    "stop_time_updates",
    "stop",
    "",
];

type Column = Option<usize>;

pub struct UpdateLayout<'a> {
    snapshot_time: usize,
    heard_at: Column,
    delay: Column,
    /// Its id, label and plate.
    vehicle: [Column; 3],
    /// The id, start time and start date of the trip, and of the one that it modifies.
    trip: [Column; 3],
    modified: [Column; 3],
    /// The id and start date of a copy.
    copy: [Column; 2],
    route: Column,
    direction: Column,
    relationship: Column,
    stop_list: Column,
    sequence: Column,
    stop_id: Column,
    assigned_stop: Column,
    stop_relationship: Column,
    /// The delay, time, uncertainty and scheduled time of the arrival, and of the departure.
    events: [[Column; 4]; 2],
    times: Times<'a>,
}

impl<'a> UpdateLayout<'a> {
    /// `None` if it has no sign of being such a table. `Err` names a column that it lacks.
    pub fn bind(header: &Header, times: Times<'a>) -> Option<Result<Self, &'static str>> {
        let find = |owners: &[&str], name: &str| {
            owners
                .iter()
                .find_map(|owner| header.place(&format!("{owner}.{name}")))
        };
        let events = ["arrival", "departure"].map(|event| {
            ["delay", "time", "uncertainty", "scheduled_time"]
                .map(|field| find(OF_STOP, &format!("{event}.{field}")))
        });
        let stop_list =
            find(OF_UPDATE, "stop_time_update").or(find(OF_UPDATE, "stop_time_updates"));
        let delay = find(&["trip_update", "trip"], "delay");
        let mut timed = events.as_flattened().iter().chain([&stop_list, &delay]);
        if timed.all(Option::is_none) {
            let lack =
                "a column for the arrival or the departure. Head it arrival_time, or arrival_delay";
            return header
                .place("feed_timestamp")
                .and(find(OF_STOP, "stop_sequence"))
                .map(|_| Err(lack));
        }

        let trip = ["trip_id", "start_time", "start_date"].map(|name| find(OF_TRIP, name));
        let route = find(OF_TRIP, "route_id");
        let heard_at = find(&["trip_update", "trip"], "timestamp");
        let Some(snapshot_time) = header.first(SNAPSHOT_TIME).or(heard_at) else {
            return Some(Err(
                "the time of each snapshot, without which a forecast cannot be told from what happened. Head that column feed_timestamp",
            ));
        };
        if trip[0].or(route).is_none() {
            return Some(Err("a column for the trip. Head it trip_id"));
        }
        Some(Ok(Self {
            snapshot_time,
            heard_at: heard_at.or(header
                .place("timestamp")
                .filter(|&column| column != snapshot_time)),
            delay,
            vehicle: ["id", "label", "license_plate"]
                .map(|name| find(OF_UPDATE, &format!("vehicle.{name}"))),
            trip,
            modified: ["affected_trip_id", "start_time", "start_date"]
                .map(|name| find(OF_TRIP, &format!("modified_trip.{name}"))),
            copy: ["trip_id", "start_date"]
                .map(|name| find(OF_UPDATE, &format!("trip_properties.{name}"))),
            route,
            direction: find(OF_TRIP, "direction_id"),
            relationship: find(OF_TRIP, "schedule_relationship"),
            stop_list,
            sequence: find(OF_STOP, "stop_sequence"),
            stop_id: find(OF_STOP, "stop_id"),
            assigned_stop: find(OF_STOP, "stop_time_properties.assigned_stop_id")
                .or(find(OF_STOP, "assigned_stop_id")),
            stop_relationship: find(OF_STOP, "schedule_relationship"),
            events,
            times,
        }))
    }

    /// With the time of its snapshot.
    pub fn update(&self, record: Record<'_>) -> Result<(u32, TripUpdate), Fate> {
        let at = self
            .times
            .instant(record.cell(self.snapshot_time))
            .ok_or(Fate::NoTime)?;
        let cell = |column| cell(record, column);
        let text = |column| Text::from(cell(column));
        let date = |day: Option<_>| day.map_or(Text::new(), |day| format!("{day}").into());
        let named = |[id, start, day]: [Column; 3]| {
            let (day, start_s) = self.times.start(cell(day), cell(start));
            (
                text(id),
                start_s.map(time_text).unwrap_or_default().into(),
                date(day),
            )
        };
        let (trip_id, start_time, start_date) = named(self.trip);
        let modified_trip = (!cell(self.modified[0]).is_empty()).then(|| {
            let (affected_trip_id, start_time, start_date) = named(self.modified);
            ModifiedTripSelector {
                affected_trip_id,
                start_time,
                start_date,
            }
        });
        let [id, label, license_plate] = self.vehicle.map(text);
        let update = TripUpdate {
            trip: TripDescriptor {
                trip_id,
                start_time,
                start_date,
                schedule_relationship: enum_value(trip_is::NAMES, cell(self.relationship)),
                route_id: text(self.route),
                direction_id: whole(cell(self.direction)),
                modified_trip,
            },
            stop_time_update: match cell(self.stop_list) {
                "" => self.stop(record).into_iter().collect(),
                list => json::stop_time_updates(list).ok_or(Fate::Unreadable)?,
            },
            vehicle: VehicleDescriptor {
                id,
                label,
                license_plate,
            },
            timestamp: self.times.instant(cell(self.heard_at)).unwrap_or(0).into(),
            delay: whole(cell(self.delay)),
            trip_properties: (!cell(self.copy[0]).is_empty()).then(|| TripProperties {
                trip_id: text(self.copy[0]),
                start_date: date(self.times.day(cell(self.copy[1]))),
            }),
        };
        Ok((at, update))
    }

    fn stop(&self, record: Record<'_>) -> Option<StopTimeUpdate> {
        let cell = |column| cell(record, column);
        let instant = |column| self.times.instant(cell(column)).map_or(0, i64::from);
        let [arrival, departure] = self
            .events
            .map(|[delay, time, uncertainty, scheduled_time]| {
                let event = StopTimeEvent {
                    delay: whole(cell(delay)),
                    time: instant(time),
                    uncertainty: whole(cell(uncertainty)).unwrap_or(0),
                    scheduled_time: instant(scheduled_time),
                };
                (event.time > 0 || event.delay.is_some()).then_some(event)
            });
        // Where one column serves both, a number is the trip's, and a word shows whose it is.
        let relationship = Some(cell(self.stop_relationship)).filter(|written| {
            self.stop_relationship != self.relationship || whole::<i32>(written).is_none()
        });
        let assigned = cell(self.assigned_stop);
        let stop = StopTimeUpdate {
            stop_sequence: whole(cell(self.sequence)),
            arrival,
            departure,
            stop_id: cell(self.stop_id).into(),
            schedule_relationship: enum_value(stop_is::NAMES, relationship.unwrap_or_default()),
            stop_time_properties: (!assigned.is_empty()).then(|| StopTimeProperties {
                assigned_stop_id: assigned.into(),
            }),
        };
        (stop.stop_sequence.is_some() || !stop.stop_id.is_empty()).then_some(stop)
    }
}
