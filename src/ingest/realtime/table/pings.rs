//! A row as a ping: TIDES `vehicle_locations`, flattened VehiclePositions, or any layout that a profile describes.

use super::header::{Header, cell};
use super::headings;
use crate::ingest::layout::profile::PingColumns;
use crate::ingest::read::batch::Record;
use crate::ingest::realtime::matching::Named;
use crate::ingest::realtime::message::{enum_value, trip_is, whole};
use crate::ingest::realtime::pings::ping::{Report, point};
use crate::ingest::realtime::times::Times;
use crate::model::archive::Fate;
use crate::model::words::quoted;

pub struct PingLayout<'a> {
    /// Several are joined, as a date and a clock are.
    time: Vec<usize>,
    latitude: usize,
    longitude: usize,
    /// Of several, the first that a row fills.
    vehicle: Vec<usize>,
    trip: Vec<usize>,
    /// In TIDES, a bus that is on a trip and has nothing here is on none of the timetable's.
    scheduled_trip: Option<usize>,
    date: Option<usize>,
    start: Option<usize>,
    route: Option<usize>,
    direction: Option<usize>,
    relationship: Option<usize>,
    block: Option<usize>,
    /// Says whether `block` holds a block, a trip or a route.
    assignment_type: Option<usize>,
    times: Times<'a>,
}

impl<'a> PingLayout<'a> {
    /// `Err` names a column that `header` lacks.
    pub fn bind(header: &Header, named: &'a PingColumns, times: Times<'a>) -> Result<Self, String> {
        let given = |name: &String| {
            header
                .place(name)
                .ok_or_else(|| format!("the profile's column {}", quoted(name)))
        };
        let each = |own: Option<&String>, usual: &[&str]| match own {
            Some(name) if name.is_empty() => Ok(Vec::new()),
            Some(name) => given(name).map(|column| vec![column]),
            None => Ok(usual.iter().filter_map(|name| header.place(name)).collect()),
        };
        let find = |own, usual| each(own, usual).map(|columns| columns.first().copied());
        let needed = |what: &str, own, usual| {
            find(own, usual)?.ok_or_else(|| format!("a column for the {what}"))
        };
        Ok(Self {
            time: match &named.time[..] {
                [] => vec![needed("time", None, headings::TIME)?],
                several => several.iter().map(given).collect::<Result<_, _>>()?,
            },
            latitude: needed("latitude", named.latitude.as_ref(), headings::LATITUDE)?,
            longitude: needed("longitude", named.longitude.as_ref(), headings::LONGITUDE)?,
            vehicle: each(named.vehicle.as_ref(), headings::VEHICLE)?,
            trip: each(named.trip_id.as_ref(), headings::TRIP)?,
            scheduled_trip: header
                .place("trip_id_scheduled")
                .filter(|_| named.trip_id.is_none()),
            date: find(named.service_date.as_ref(), headings::DATE)?,
            start: find(named.start_time.as_ref(), headings::START)?,
            route: find(named.route_id.as_ref(), headings::ROUTE)?,
            direction: find(named.direction_id.as_ref(), headings::DIRECTION)?,
            relationship: header.first(headings::RELATIONSHIP),
            block: find(named.block_id.as_ref(), headings::BLOCK)?,
            assignment_type: header
                .place("assignment_type")
                .filter(|_| named.block_id.is_none()),
            times: Times {
                pattern: named.pattern.as_deref(),
                ..times
            },
        })
    }

    pub fn report<'r>(&self, record: Record<'r>) -> Result<Report<'r>, Fate> {
        let cell = |column| cell(record, column);
        let degrees = |column: usize| {
            let text = record.cell(column);
            text.parse()
                .ok()
                .or_else(|| text.replace(',', ".").parse().ok())
        };
        let at = match self.time[..] {
            [only] => self.times.instant(record.cell(only)),
            _ => {
                let parts = Vec::from_iter(self.time.iter().map(|&column| record.cell(column)));
                self.times.instant(&parts.join(" "))
            }
        };
        let (assigned_trip, block_id) = match cell(self.assignment_type) {
            "" | "BLOCK_ID" => ("", cell(self.block)),
            "TRIP_ID" => (cell(self.block), ""),
            _ => ("", ""),
        };
        let mut trip_ids = self.trip.iter().map(|&column| cell(Some(column)));
        let trip_id = trip_ids.find(|id| !id.is_empty()).unwrap_or(assigned_trip);
        let is_unscheduled = self.scheduled_trip.is_some() && cell(self.scheduled_trip) != trip_id;
        let (day, start_s) = self.times.start(cell(self.date), cell(self.start));
        Ok(Report {
            at: at.ok_or(Fate::NoTime)?,
            point: degrees(self.latitude)
                .zip(degrees(self.longitude))
                .and_then(|(lat, lon)| point(lat, lon)),
            vehicle: [0, 1, 2].map(|place| cell(self.vehicle.get(place).copied()).into()),
            trip: Named {
                trip_id: trip_id.into(),
                route_id: cell(self.route).into(),
                direction: whole(cell(self.direction)),
                day,
                start_s,
                relationship: match is_unscheduled {
                    true => trip_is::NEW,
                    false => enum_value(trip_is::NAMES, cell(self.relationship)),
                },
            },
            block_id,
            is_unscheduled,
        })
    }
}
