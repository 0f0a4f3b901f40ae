//! Sorts snapshots and pings by the trip that they are about.

use std::collections::BTreeMap;

use ecow::EcoString;
use foldhash::HashMap;
use sha2::{Digest, Sha256};

use super::account::Account;
use super::disk_map::DiskMap;
use super::duties::Duties;
use super::message::{
    DIFFERENTIAL, Snapshot, TripDescriptor, TripUpdate, VehiclePosition, trip_is, unix_seconds,
};
use super::pings::ping::{Ping, Report, point};
use super::pings::store::Store;
use super::pings::trips;
use super::schedule::{Journey, Named, Schedule};
use super::sighting::Sighting;
use super::updates::{Updates, time_of};
use crate::error::{Result, fail};
use crate::ingest::Progress;
use crate::ingest::names::Names;
use crate::model::archive::{Fate, Item};
use crate::model::clock::{day_of, parse_time};
use crate::model::day::Day;
use crate::model::words::number;

/// Each is held in memory until the file is written.
const MAX_VISITS: usize = 50_000_000;
/// A bus may keep a trip's id long after it has run it.
const FURTHEST_PING_S: i64 = 3 * 3600;

/// Trips that the timetable does not have, by day and id, each with its route.
pub type Added = BTreeMap<(Day, EcoString), EcoString>;

pub struct Gathered {
    pub sightings: Vec<Sighting>,
    pub added: Added,
    pub account: Account,
}

pub struct Gatherer<'a, 'feed> {
    schedule: &'a mut Schedule<'feed>,
    duties: Duties,
    pub account: Account,
    /// The first in order of the trip ids that do not fit, for a message.
    pub misfit: Option<EcoString>,
    hashes: DiskMap,
    /// The times of snapshots that hold trip updates, and of those that hold nothing.
    of_updates: Vec<u32>,
    of_nothing: Vec<u32>,
    has_positions: bool,
    updates: HashMap<Journey, Updates>,
    pings: Store,
    vehicles: Names,
    added: Added,
    visit_count: usize,
}

impl<'a, 'feed> Gatherer<'a, 'feed> {
    pub fn new(schedule: &'a mut Schedule<'feed>, duties: Duties) -> Result<Self> {
        Ok(Self {
            schedule,
            duties,
            account: Account::default(),
            misfit: None,
            hashes: DiskMap::new()?,
            of_updates: Vec::new(),
            of_nothing: Vec::new(),
            has_positions: false,
            updates: HashMap::default(),
            pings: Store::default(),
            vehicles: Names::default(),
            added: Added::new(),
            visit_count: 0,
        })
    }

    pub fn snapshot(&mut self, bytes: Option<&[u8]>) -> Result<()> {
        self.account.read(Item::Snapshot);
        let fate = match bytes.and_then(|bytes| Some((bytes, Snapshot::open(bytes)?))) {
            None => Fate::Unreadable,
            Some((bytes, _)) if !self.hashes.insert(&Sha256::digest(bytes), &[])? => Fate::Repeated,
            Some((_, snapshot)) if snapshot.header.incrementality == DIFFERENTIAL => {
                Fate::Differential
            }
            Some((_, snapshot)) => self.entities(&snapshot)?,
        };
        self.account.add(Item::Snapshot, fate, 1);
        Ok(())
    }

    fn entities(&mut self, snapshot: &Snapshot<'_>) -> Result<Fate> {
        let latest_heard = || {
            let times = snapshot.entities().flatten().flat_map(|entity| {
                [
                    entity.trip_update.map(|update| update.timestamp),
                    entity.vehicle.map(|position| position.timestamp),
                ]
            });
            times.flatten().filter_map(unix_seconds).max()
        };
        let Some(at) = unix_seconds(snapshot.header.timestamp).or_else(latest_heard) else {
            return Ok(Fate::NoTime);
        };
        let (mut is_empty, mut has_updates, mut has_positions) = (true, false, false);
        for entity in snapshot.entities() {
            is_empty = false;
            let Some(entity) = entity else {
                self.account.read(Item::TripUpdate);
                self.account.add(Item::TripUpdate, Fate::Unreadable, 1);
                continue;
            };
            if let Some(update) = entity.trip_update.filter(|_| !entity.is_deleted) {
                has_updates = true;
                self.update(&update, at)?;
            }
            if let Some(position) = entity.vehicle.filter(|_| !entity.is_deleted) {
                has_positions = true;
                self.position(&position, at)?;
            }
        }
        if !(is_empty || has_updates || has_positions) {
            return Ok(Fate::NoBuses);
        }
        self.of_updates.extend(has_updates.then_some(at));
        self.of_nothing.extend(is_empty.then_some(at));
        self.has_positions |= has_positions && !has_updates;
        self.account.was_recording(at);
        Ok(Fate::Used)
    }

    fn update(&mut self, update: &TripUpdate, at: u32) -> Result<()> {
        self.account.read(Item::TripUpdate);
        let mut events = update
            .stop_time_update
            .iter()
            .flat_map(|stop| [stop.departure, stop.arrival]);
        let during = events.find_map(|event| time_of(event?));
        let mut named = named(&update.trip);
        let is_added = self.is_added(&update.trip);
        if let Some(copy) = update
            .trip_properties
            .as_ref()
            .filter(|copy| is_added && !copy.trip_id.is_empty())
        {
            named.trip_id = &copy.trip_id;
        }
        let taken = match self.find(named, is_added, during.unwrap_or(at), during.is_some()) {
            Ok(journey) => {
                if !self.updates.contains_key(&journey) {
                    self.make_room(journey)?;
                }
                let stops = self.schedule.stops(journey)?;
                self.updates
                    .entry(journey)
                    .or_default()
                    .add(update, at, journey, &stops)
            }
            Err(fate) => Err(fate),
        };
        if let Err(fate) = taken {
            self.account.add(Item::TripUpdate, fate, 1);
        }
        Ok(())
    }

    fn position(&mut self, position: &VehiclePosition, at: u32) -> Result<()> {
        self.ping(Ok(Report {
            at: unix_seconds(position.timestamp).unwrap_or(at),
            point: point(
                position.position.latitude.into(),
                position.position.longitude.into(),
            ),
            vehicle: position.vehicle.names(),
            trip: named(&position.trip),
            is_added: self.is_added(&position.trip),
        }))
    }

    pub fn row(&mut self, report: Result<Report<'_>, Fate>) -> Result<()> {
        if let Ok(report) = &report {
            self.account.was_recording(report.at);
        }
        self.ping(report)
    }

    fn ping(&mut self, report: Result<Report<'_>, Fate>) -> Result<()> {
        self.account.read(Item::Ping);
        match report.and_then(|report| self.place(&report)) {
            Ok((journey, ping)) => {
                if self.pings.add(journey, ping)? {
                    self.make_room(journey)?;
                }
            }
            Err(fate) => self.account.add(Item::Ping, fate, 1),
        }
        Ok(())
    }

    fn place(&mut self, report: &Report<'_>) -> Result<(Journey, Ping), Fate> {
        let point = report.point.ok_or(Fate::NoPosition)?;
        let at = i64::from(report.at);
        let mut names = report.vehicle.into_iter().filter(|name| !name.is_empty());
        let journey = match self.find(report.trip, report.is_added, report.at, true) {
            Err(fate @ (Fate::NoTrip | Fate::NoStartTime | Fate::UnknownTrip)) => names
                .clone()
                .find_map(|name| self.duties.journey_of(name, at))
                .ok_or(fate)?,
            found => found?,
        };
        if self.schedule.apart_s(journey, at) > FURTHEST_PING_S {
            return Err(Fate::FarFromSchedule);
        }
        let vehicle = self.vehicles.number(names.next().unwrap_or_default());
        Ok((
            journey,
            Ping {
                vehicle,
                at: report.at,
                lat_e7: point.lat_e7,
                lon_e7: point.lon_e7,
            },
        ))
    }

    /// A trip that runs at a headway is called unscheduled too.
    fn is_added(&self, trip: &TripDescriptor) -> bool {
        match trip.schedule_relationship {
            trip_is::ADDED | trip_is::DUPLICATED | trip_is::NEW => true,
            trip_is::UNSCHEDULED => !self.schedule.has_trip(trip.trip_id.trim()),
            _ => false,
        }
    }

    fn find(
        &mut self,
        named: Named<'_>,
        is_added: bool,
        at: u32,
        is_during: bool,
    ) -> Result<Journey, Fate> {
        if is_added {
            self.note_added(named, at);
            return Err(Fate::AddedTrip);
        }
        self.schedule
            .find(named, at.into(), is_during)
            .inspect_err(|fate| {
                if matches!(
                    fate,
                    Fate::UnknownTrip | Fate::NotThatDay | Fate::FarFromSchedule
                ) && self
                    .misfit
                    .as_ref()
                    .is_none_or(|first| named.trip_id < first.as_str())
                {
                    self.misfit = Some(named.trip_id.into());
                }
            })
    }

    fn note_added(&mut self, named: Named<'_>, at: u32) {
        if named.trip_id.is_empty() || named.route_id.is_empty() {
            return;
        }
        let today = self.schedule.clock.day(at.into());
        let day = named
            .day
            .filter(|day| (day.0 - today.0).abs() <= 1)
            .unwrap_or(today);
        // A copy of a timetabled trip must not be taken for that trip.
        let id = match self.schedule.has_trip(named.trip_id) {
            true => format!("{} (added)", named.trip_id).into(),
            false => named.trip_id.into(),
        };
        let route = self
            .added
            .entry((day, id))
            .or_insert_with(|| named.route_id.into());
        if named.route_id < route.as_str() {
            *route = named.route_id.into();
        }
    }

    fn make_room(&mut self, journey: Journey) -> Result<()> {
        self.visit_count += self.schedule.trip(journey).stop_count();
        if self.visit_count > MAX_VISITS {
            fail!(
                "the archive's trips call at more than the limit of {} stops. Seal a shorter period.",
                number(MAX_VISITS as u64)
            );
        }
        Ok(())
    }

    pub fn finish(mut self, progress: Progress<'_>) -> Result<Gathered> {
        // An empty snapshot does not say which feed it is of.
        if !self.has_positions {
            self.of_updates.append(&mut self.of_nothing);
        }
        self.of_updates.sort_unstable();
        let mut by_pings = trips::sightings(
            self.pings,
            self.schedule,
            &self.vehicles,
            &mut self.account,
            progress,
        )?;
        let mut sightings = Vec::new();
        for (journey, updates) in self
            .updates
            .into_iter()
            .filter(|(_, updates)| updates.count > 0)
        {
            let count = updates.count;
            let mut sighting = updates.finish(journey, &self.of_updates);
            let is_seen = sighting.is_cancelled
                || sighting
                    .passings
                    .iter()
                    .any(|passing| passing.judged(false).is_some());
            self.account.add(
                Item::TripUpdate,
                if is_seen {
                    Fate::Used
                } else {
                    Fate::ForecastOnly
                },
                count,
            );
            match by_pings.remove(&journey) {
                Some(by_pings) => sighting.add_pings(by_pings),
                None if !is_seen => continue,
                None => {}
            }
            sightings.push(sighting);
        }
        sightings.extend(by_pings.into_values());
        sightings.sort_unstable_by_key(|sighting| sighting.journey);
        Ok(Gathered {
            sightings,
            added: self.added,
            account: self.account,
        })
    }
}

fn named(trip: &TripDescriptor) -> Named<'_> {
    Named {
        trip_id: trip.trip_id.trim(),
        route_id: trip.route_id.trim(),
        direction: trip.direction_id,
        day: trip.start_date.trim().parse().ok().and_then(day_of),
        start_s: parse_time(trip.start_time.trim()),
    }
}
