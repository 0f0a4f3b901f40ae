//! The last word on a trip and on each of its stops, whatever the order of the snapshots.

use std::collections::BTreeSet;

use ecow::EcoString;

use super::place::place;
use crate::ingest::realtime::message::{
    StopTimeEvent, StopTimeUpdate, TripUpdate, instant, stop_is, trip_is, unix_seconds,
};
use crate::ingest::realtime::schedule::{Journey, Schedule, Stop};
use crate::model::archive::Fate;

/// A forecast further ahead than this says little of when the bus passed.
pub const LONGEST_LEAD_S: u32 = 120;
/// Two programs that each give a time to a stop that has none in the timetable may differ by this.
const ESTIMATES_DIFFER_S: u32 = 60;

/// A time, as one snapshot gave it. Of two, the greater is kept, whichever was read first.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Said {
    /// The snapshot's own time; 0 if there was none.
    pub at: u32,
    /// The update names a bus, or one of its times is not the timetable's.
    pub is_tracked: bool,
    pub time: u32,
    pub uncertainty_s: u16,
    /// A past time: the update says that the bus was heard from since. A forecast: it was made shortly before.
    pub is_backed: bool,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Event {
    pub forecast: Said,
    pub past: Said,
    /// A bus that stands at a stop may be reported there again and again. 0 if it has not been.
    pub earliest_past: u32,
}

#[derive(Clone, Copy, Default)]
pub(super) struct AtStop {
    /// The arrival and the departure.
    pub events: [Event; 2],
    pub listed_at: u32,
    pub skipped_at: u32,
}

/// An update that showed a bus, and how far from the timetable it had that bus at most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Tracked {
    pub at: u32,
    pub off_timetable_s: u32,
}

#[derive(Clone, Copy)]
pub(super) struct Cancelled {
    pub first_at: u32,
    pub last_at: u32,
    pub is_dated: bool,
}

/// The last word on a trip and on each of its stops.
#[derive(Default)]
pub struct Updates {
    pub count: u64,
    pub(super) listed_at: u32,
    pub(super) cancelled: Option<Cancelled>,
    /// The first and the last.
    pub(super) tracked: Option<[Tracked; 2]>,
    pub(super) is_altered: bool,
    /// The places of the stops that updates with a `modified_trip` named.
    pub(super) named_as_modified: BTreeSet<usize>,
    pub(super) has_unknown_stops: bool,
    pub(super) has_times: bool,
    pub(super) has_arrivals: bool,
    pub(super) has_uncertain_past: bool,
    pub(super) vehicle: (u32, EcoString),
    pub(super) stops: Vec<AtStop>,
}

/// What one update says of one stop.
#[derive(Clone, Copy)]
enum Word {
    Skipped,
    /// The arrival and the departure.
    Times([Option<Given>; 2]),
}

#[derive(Clone, Copy)]
struct Given {
    time: u32,
    /// From the timetable that the feed goes by, which is its own for an altered trip.
    off_timetable_s: i64,
    uncertainty_s: u16,
    is_ahead: bool,
}

impl Updates {
    /// `at` is the time of the snapshot. Gives the latest time that the update speaks of.
    pub fn add(
        &mut self,
        update: &TripUpdate,
        at: u32,
        journey: Journey,
        stops: &[Stop],
        schedule: &Schedule<'_>,
    ) -> Result<i64, Fate> {
        let heard_at = unix_seconds(update.timestamp);
        let made_at = heard_at.map_or(at, |heard_at| heard_at.min(at));
        let mut words = Vec::new();
        if update.trip.is_cancelled() {
            let [_, date, _] = update.trip.names();
            let is_dated = !date.is_empty();
            let known = self.cancelled.get_or_insert(Cancelled {
                first_at: at,
                last_at: at,
                is_dated,
            });
            known.first_at = known.first_at.min(at);
            known.last_at = known.last_at.max(at);
            known.is_dated |= is_dated;
        } else {
            let placed = place(update, at, journey, stops, schedule);
            let is_replacement = update.trip.schedule_relationship == trip_is::REPLACEMENT;
            let names_stops = update
                .stop_time_update
                .iter()
                .any(|stop| !stop.stop_id.is_empty());
            if !placed.is_empty()
                || update.stop_time_update.is_empty()
                || is_replacement && names_stops
            {
                words = read(update, &placed, made_at, journey, stops);
            } else if update.trip.is_altered() {
                // Its stops cannot be placed, but it was listed: it is unmeasured, and not absent.
                self.has_unknown_stops = true;
            } else {
                return Err(Fate::UnknownStops);
            }
            if update.trip.modified().is_some() {
                self.named_as_modified
                    .extend(placed.iter().map(|(place, _)| place));
            }
            self.is_altered |= update.trip.is_altered();
            self.has_arrivals |= placed.iter().any(|(_, listed)| listed.arrival.is_some());
        }
        self.count += 1;
        self.stops.resize(stops.len(), AtStop::default());
        self.listed_at = self.listed_at.max(at);
        let vehicle = update
            .vehicle
            .names()
            .into_iter()
            .find(|name| !name.is_empty());
        if let Some(name) = vehicle
            .as_deref()
            .filter(|&name| (at, name) > (self.vehicle.0, &self.vehicle.1))
        {
            self.vehicle = (at, name.into());
        }

        let each_given = || {
            words.iter().flat_map(|&(place, word)| {
                let given = if let Word::Times(given) = word {
                    given
                } else {
                    [None; 2]
                };
                given
                    .into_iter()
                    .flatten()
                    .map(move |given| (&stops[place], given))
            })
        };
        let off_timetable_s = each_given().map(|(stop, given)| {
            let allowed_s = ESTIMATES_DIFFER_S * u32::from(stop.is_estimated);
            (given.off_timetable_s.unsigned_abs() as u32).saturating_sub(allowed_s)
        });
        let off_timetable_s = off_timetable_s.max();
        self.has_times |= off_timetable_s.is_some();
        let tracked = off_timetable_s
            .filter(|&off_s| off_s > 0 || vehicle.is_some())
            .map(|off_timetable_s| Tracked {
                at,
                off_timetable_s,
            });
        if let Some(now) = tracked {
            let [first, last] = self.tracked.unwrap_or([now; 2]);
            self.tracked = Some([first.min(now), last.max(now)]);
        }

        for &(place, word) in &words {
            let own = &mut self.stops[place];
            own.listed_at = own.listed_at.max(at);
            let Word::Times(given) = word else {
                own.skipped_at = own.skipped_at.max(at);
                continue;
            };
            for (event, given) in own.events.iter_mut().zip(given) {
                let Some(Given {
                    time,
                    uncertainty_s,
                    is_ahead,
                    ..
                }) = given
                else {
                    continue;
                };
                let said = |is_backed| Said {
                    at,
                    is_tracked: tracked.is_some(),
                    time,
                    uncertainty_s,
                    is_backed,
                };
                // The reference has a past time with an uncertainty be a forecast that nothing has borne out.
                if is_ahead || uncertainty_s > 0 {
                    self.has_uncertain_past |= !is_ahead;
                    event.forecast = event
                        .forecast
                        .max(said(time.abs_diff(made_at) <= LONGEST_LEAD_S));
                } else {
                    event.add_past(said(heard_at.is_some()));
                }
            }
        }
        Ok(each_given()
            .map(|(_, given)| i64::from(given.time))
            .max()
            .unwrap_or(journey.due_out))
    }
}

impl Event {
    /// A feed that falls back on the timetable does not unsay what a bus did.
    fn add_past(&mut self, said: Said) {
        if said.is_tracked && (self.earliest_past == 0 || said.time < self.earliest_past) {
            self.earliest_past = said.time;
        }
        self.past = std::cmp::max_by_key(self.past, said, |said| (said.is_tracked, *said));
    }
}

/// What an update that was made at `made_at` says of each stop, outright or by the delay that it carries on.
fn read(
    update: &TripUpdate,
    placed: &[(usize, &StopTimeUpdate)],
    made_at: u32,
    journey: Journey,
    stops: &[Stop],
) -> Vec<(usize, Word)> {
    // A replacement lists every stop that it serves. Some feeds drop those that it has passed all the same.
    let unserved_from = match update.stop_time_update.first() {
        Some(first) if update.trip.schedule_relationship == trip_is::REPLACEMENT => {
            match first.stop_sequence {
                Some(..=1) => 0,
                _ => placed.first().map_or(stops.len() - 1, |first| first.0),
            }
        }
        _ => stops.len(),
    };
    // A modified trip's delays count from times that the timetable does not have.
    let is_modified = update.trip.modified().is_some();
    let has_events = placed
        .iter()
        .any(|(_, listed)| listed.arrival.or(listed.departure).is_some());
    let by_delay = |delay| StopTimeEvent {
        delay: Some(delay),
        ..StopTimeEvent::default()
    };
    // Once a stop is still ahead, so are all after it, and its delay holds for those that are not listed.
    let mut carried = update.delay.filter(|_| !has_events).map(by_delay);
    let mut is_ahead = false;
    let mut placed = placed.iter().peekable();
    let mut words = Vec::with_capacity(stops.len());
    for (place, stop) in stops.iter().enumerate() {
        let listed = placed.next_if(|next| next.0 == place).map(|next| next.1);
        let events = match listed.map(|listed| (listed, listed.schedule_relationship)) {
            Some((_, stop_is::SKIPPED)) => None,
            None if place >= unserved_from => None,
            Some((_, stop_is::NO_DATA)) => {
                carried = None;
                Some([None; 2])
            }
            Some((listed, _)) => Some([listed.arrival, listed.departure]),
            None if carried.is_some() && !is_modified => Some([carried; 2]),
            None => continue,
        };
        let Some(events) = events else {
            words.push((place, Word::Skipped));
            continue;
        };
        let given = [0, 1].map(|which| {
            let event = events[which]?;
            let due = journey.due_out + i64::from(stop.due_s[which]);
            let counted_from = instant(event.scheduled_time)
                .map(i64::from)
                .or((!is_modified).then_some(due));
            let time =
                instant(event.time).or_else(|| instant(counted_from? + i64::from(event.delay?)))?;
            let delay_s = i64::from(time) - due;
            is_ahead |= time > made_at;
            if is_ahead {
                carried = delay_s.try_into().ok().map(|delay| StopTimeEvent {
                    uncertainty: event.uncertainty,
                    ..by_delay(delay)
                });
            }
            // The trip's delay is the bus's delay now, and says nothing of stops that it has passed.
            (is_ahead || listed.is_some()).then_some(Given {
                time,
                off_timetable_s: match counted_from {
                    Some(due) => i64::from(time) - due,
                    None => event.delay.map_or(delay_s, i64::from),
                },
                uncertainty_s: event.uncertainty.clamp(0, u16::MAX.into()) as u16,
                is_ahead,
            })
        });
        if listed.is_some() || is_ahead {
            words.push((place, Word::Times(given)));
        }
    }
    words
}
