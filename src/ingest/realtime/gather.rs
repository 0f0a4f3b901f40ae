//! Sorts snapshots and pings by the trip that they are about.

use foldhash::{HashMap, HashSet};
use sha2::{Digest, Sha256};

use super::account::{Account, MatchedBy};
use super::added::{Added, OwnName};
use super::disk_map::DiskMap;
use super::duties::Duties;
use super::matching::{Match, Matcher, Moment, Named};
use super::message::{
    DIFFERENTIAL, Snapshot, StopTimeUpdate, TripUpdate, VehiclePosition, text, unix_seconds,
};
use super::pings::ping::{Ping, Report, point};
use super::pings::store::Store;
use super::pings::trips;
use super::regroup::Regrouper;
use super::schedule::{Journey, Schedule};
use super::sighting::Sighting;
use super::times::Times;
use super::updates::detours::Detours;
use super::updates::judge::{LONGEST_STEP_S, Shown};
use super::updates::last_word::Updates;
use crate::error::{Result, fail};
use crate::ingest::Progress;
use crate::ingest::names::Names;
use crate::model::archive::{Fate, Item};
use crate::model::trip::SAME_RUN_S;
use crate::model::words::number;

/// Each is held in memory until the file is written.
const MAX_VISITS: usize = 50_000_000;

/// What a bus was doing at a ping.
enum Work {
    Trip(Journey),
    /// A block, known by its first trip of the day.
    Block(Journey),
}

pub struct Gathered {
    pub sightings: Vec<Sighting>,
    pub added: Added,
    pub account: Account,
    /// No trip has pings, a time or a cancellation.
    pub is_empty: bool,
}

pub struct Gatherer<'a, 'feed> {
    schedule: &'a mut Schedule<'feed>,
    duties: Duties,
    pub account: Account,
    matcher: Matcher,
    times: Times<'static>,
    hashes: DiskMap,
    /// The times of snapshots that hold trip updates, and of those that hold nothing.
    of_updates: Vec<u32>,
    of_nothing: Vec<u32>,
    has_positions: bool,
    updates: HashMap<Match, Updates>,
    detours: Detours,
    /// The latest time that an update has given.
    spoken_of_until: i64,
    flattened: Option<Regrouper>,
    pings: Store,
    block_pings: Store,
    vehicles: Names,
    added: Added,
    visit_count: usize,
}

impl<'a, 'feed> Gatherer<'a, 'feed> {
    pub fn new(schedule: &'a mut Schedule<'feed>, duties: Duties) -> Result<Self> {
        Ok(Self {
            matcher: Matcher::new(schedule),
            times: Times::on(schedule.clock),
            schedule,
            duties,
            account: Account::default(),
            hashes: DiskMap::new()?,
            of_updates: Vec::new(),
            of_nothing: Vec::new(),
            has_positions: false,
            updates: HashMap::default(),
            detours: Detours::default(),
            spoken_of_until: 0,
            flattened: None,
            pings: Store::default(),
            block_pings: Store::default(),
            vehicles: Names::default(),
            added: Added::default(),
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
        let mut has_detours = false;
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
            if let Some(detour) = entity.trip_modifications.filter(|_| !entity.is_deleted) {
                has_detours = true;
                self.detours.add(detour, &self.times);
            }
        }
        if !(is_empty || has_updates || has_positions) {
            return Ok(if has_detours {
                Fate::Used
            } else {
                Fate::NoBuses
            });
        }
        self.of_updates.extend(has_updates.then_some(at));
        self.of_nothing.extend(is_empty.then_some(at));
        self.has_positions |= has_positions && !has_updates;
        self.account.was_recording(at);
        Ok(Fate::Used)
    }

    fn update(&mut self, update: &TripUpdate, at: u32) -> Result<()> {
        self.account.read(Item::TripUpdate);
        let during = update
            .stop_time_update
            .iter()
            .find_map(StopTimeUpdate::instant);
        let moment = Moment {
            at: during.unwrap_or(at).into(),
            is_during: during.is_some(),
        };
        let copy = update
            .trip_properties
            .as_ref()
            .filter(|copy| !copy.trip_id.is_empty());
        let copy = copy.map(|copy| (text(&copy.trip_id), self.times.day(&text(&copy.start_date))));
        let own_name = copy.as_ref().map(|(id, day)| (&**id, *day));
        let taken = match self.find(&Named::of(&update.trip, &self.times), own_name, moment) {
            Ok(found) => {
                if !self.updates.contains_key(&found) {
                    self.make_room(found.journey)?;
                }
                let stops = self.schedule.stops(found.journey)?;
                let known = self.updates.entry(found).or_default();
                known.add(update, at, found.journey, &stops, self.schedule)
            }
            Err(fate) => Err(fate),
        };
        match taken {
            Ok(latest) => self.spoken_of_until = self.spoken_of_until.max(latest),
            Err(fate) => self.account.add(Item::TripUpdate, fate, 1),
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
            trip: Named::of(&position.trip, &self.times),
            block_id: "",
            is_unscheduled: false,
        }))
    }

    pub fn ping_row(&mut self, report: Result<Report<'_>, Fate>) -> Result<()> {
        if let Ok(report) = &report {
            self.account.was_recording(report.at);
        }
        self.ping(report)
    }

    /// A part of an update, with the time of its snapshot.
    pub fn update_row(&mut self, row: Result<(u32, TripUpdate), Fate>) -> Result<()> {
        match (row, &mut self.flattened) {
            (Ok((at, update)), Some(flattened)) => flattened.add(at, update),
            (Ok((at, update)), none) => none.insert(Regrouper::new()?).add(at, update),
            (Err(fate), _) => {
                self.account.read(Item::TripUpdate);
                self.account.add(Item::TripUpdate, fate, 1);
                Ok(())
            }
        }
    }

    /// An empty snapshot leaves no row. So where rows stop just as every trip ends, one is taken to have come next.
    fn regroup(&mut self) -> Result<()> {
        let Some(flattened) = self.flattened.take() else {
            return Ok(());
        };
        let (mut before, mut emptied_at) = (0, None);
        flattened.finish(|at, snapshot| {
            let step_s = at - std::mem::replace(&mut before, at);
            self.of_updates
                .extend(emptied_at.filter(|_| step_s > LONGEST_STEP_S));
            self.spoken_of_until = 0;
            self.snapshot(Some(snapshot))?;
            emptied_at = (step_s <= LONGEST_STEP_S)
                .then(|| at + step_s)
                .filter(|&next_at| self.spoken_of_until <= next_at.into());
            Ok(())
        })?;
        self.of_updates.extend(emptied_at);
        Ok(())
    }

    fn ping(&mut self, report: Result<Report<'_>, Fate>) -> Result<()> {
        self.account.read(Item::Ping);
        match report.and_then(|report| self.place(&report)) {
            Ok((Work::Trip(journey), ping)) => {
                if self.pings.add(journey, ping)? {
                    self.make_room(journey)?;
                }
            }
            Ok((Work::Block(first), ping)) => {
                if self.block_pings.add(first, ping)? {
                    let block_no = self.schedule.trip(first).block_no;
                    for journey in self.schedule.block_on(block_no, first.day) {
                        self.make_room(journey)?;
                    }
                }
            }
            Err(fate) => self.account.add(Item::Ping, fate, 1),
        }
        Ok(())
    }

    fn place(&mut self, report: &Report<'_>) -> Result<(Work, Ping), Fate> {
        use Fate::*;
        let point = report.point.ok_or(NoPosition)?;
        let at = i64::from(report.at);
        let mut names = report.vehicle.iter().filter(|name| !name.is_empty());
        let work = match self.find(
            &report.trip,
            None,
            Moment {
                at,
                is_during: true,
            },
        ) {
            Err(fate @ (NoTrip | NoStartTime | UnknownTrip | SeveralTrips | AddedTrip))
                if fate != AddedTrip || report.is_unscheduled =>
            {
                let duty = names
                    .clone()
                    .find_map(|name| self.duties.journey_of(name, at));
                let (work, by) = match duty {
                    Some(journey) => (Work::Trip(journey), MatchedBy::Export),
                    None if report.block_id.is_empty() || fate == AddedTrip => return Err(fate),
                    None => (
                        Work::Block(self.matcher.block(self.schedule, report.block_id, at)?),
                        MatchedBy::Block,
                    ),
                };
                self.account.matched[by as usize] += 1;
                work
            }
            found => Work::Trip(found?.journey),
        };
        if matches!(work, Work::Trip(journey) if self.schedule.apart_s(journey, at) > SAME_RUN_S) {
            return Err(FarFromSchedule);
        }
        let ping = Ping {
            vehicle: self.vehicles.number(names.next().map_or("", |name| name)),
            at: report.at,
            lat_e7: point.lat_e7,
            lon_e7: point.lon_e7,
        };
        Ok((work, ping))
    }

    fn find(
        &mut self,
        named: &Named<'_>,
        own_name: OwnName<'_>,
        moment: Moment,
    ) -> Result<Match, Fate> {
        if self
            .added
            .note(self.schedule, &self.matcher, named, own_name, moment.at)
        {
            return Err(Fate::AddedTrip);
        }
        let found = self.matcher.find(self.schedule, named, moment);
        let (found, by) =
            found.inspect_err(|&fate| self.account.note_example(fate, &named.trip_id))?;
        self.account.matched[by as usize] += 1;
        Ok(found)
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
        self.regroup()?;
        // An empty snapshot does not say which feed it is of.
        if !self.has_positions {
            self.of_updates.append(&mut self.of_nothing);
        }
        self.of_updates.sort_unstable();
        let Self {
            schedule,
            mut account,
            mut updates,
            ..
        } = self;
        let mut by_pings = trips::sightings(
            self.pings,
            self.block_pings,
            schedule,
            &self.vehicles,
            &mut account,
            progress,
        )?;
        for (&journey, sighting) in &mut by_pings {
            sighting.set_aside_if_far_ahead(&schedule.stops(journey)?);
        }

        let has_pings = !by_pings.is_empty();
        updates.retain(|_, updates| updates.count > 0);
        let run = |journey: Journey| (journey.trip, journey.start_s, journey.day);
        let cancelled = updates
            .iter()
            .filter(|(_, updates)| updates.has_cancellation());
        let cancelled = HashSet::from_iter(cancelled.map(|(found, _)| run(found.journey)));
        let mut updates = Vec::from_iter(updates);
        updates.sort_unstable_by_key(|(found, _)| *found);
        let mut sightings: Vec<Sighting> = Vec::new();
        let mut last_named = None;
        for (Match { journey, .. }, mut updates) in updates {
            let count = updates.count;
            if last_named.replace(journey) == Some(journey) {
                account.add(Item::TripUpdate, Fate::Outranked, count);
                continue;
            }
            let stops = schedule.stops(journey)?;
            self.detours
                .apply(&schedule.trip(journey).id, journey, &stops, &mut updates);
            let follows_cancellation =
                cancelled.contains(&(journey.trip, journey.start_s, journey.day.plus(-1)));
            let Shown {
                mut sighting,
                fate,
                was_due,
            } = updates.finish(journey, &stops, &self.of_updates, follows_cancellation);
            account.add(Item::TripUpdate, fate, count);
            sighting.set_aside_if_far_ahead(&stops);
            match by_pings.remove(&journey) {
                Some(by_pings) => sighting.add_pings(by_pings),
                None if !sighting.is_seen() && !was_due => continue,
                None => {}
            }
            // Where only a headway is promised, a cancelled run is a gap between the others.
            if sighting.is_cancelled && schedule.is_nominal(journey) {
                sighting.is_cancelled = false;
                for passing in &mut sighting.passings {
                    passing.is_skipped = passing.judged(false).is_none();
                }
            }
            sightings.push(sighting);
        }
        sightings.extend(by_pings.into_values());
        sightings.sort_unstable_by_key(|sighting| sighting.journey);
        Ok(Gathered {
            is_empty: !has_pings && !sightings.iter().any(Sighting::is_seen),
            sightings,
            added: self.added,
            account,
        })
    }
}
