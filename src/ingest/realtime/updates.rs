//! Times from TripUpdates. A forecast is never an observation: a time counts if the feed gave it as past, or if the
//! stop left the feed just when the bus was forecast to pass it.

use ecow::EcoString;

use super::message::{StopTimeEvent, StopTimeUpdate, TripUpdate, stop_is, trip_is, unix_seconds};
use super::schedule::{Journey, Stop};
use super::sighting::{Passing, Sighting, Timed};
use crate::model::archive::{Basis, Evidence, Fate};

/// A forecast further ahead than this says little of when the bus passed.
const LONGEST_LEAD_S: u32 = 120;
/// With longer than this to the next snapshot, nobody saw when the stop left the feed.
const LONGEST_STEP_S: u32 = 90;

/// A time, as one snapshot gave it. Of two, the greater is kept, whichever was read first.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Said {
    /// The snapshot's own time; 0 if there was none.
    at: u32,
    time: u32,
    uncertainty_s: u16,
    /// A past time: the update says that the bus was heard from since. A forecast: it was made shortly before.
    is_backed: bool,
}

#[derive(Clone, Copy, Default)]
struct Event {
    forecast: Said,
    past: Said,
    /// A bus that stands at a stop may be reported there again and again.
    earliest_past: u32,
}

#[derive(Clone, Copy, Default)]
struct AtStop {
    /// The arrival and the departure.
    events: [Event; 2],
    listed_at: u32,
    skipped_at: u32,
}

/// The last word on a trip and on each of its stops.
#[derive(Default)]
pub struct Updates {
    pub count: u64,
    listed_at: u32,
    cancelled_at: u32,
    vehicle: (u32, EcoString),
    stops: Vec<AtStop>,
}

pub fn time_of(event: StopTimeEvent) -> Option<u32> {
    unix_seconds(event.time.try_into().ok()?)
}

impl Updates {
    /// `at` is the time of the snapshot.
    pub fn add(
        &mut self,
        update: &TripUpdate,
        at: u32,
        journey: Journey,
        stops: &[Stop],
    ) -> Result<(), Fate> {
        let is_cancelled = matches!(
            update.trip.schedule_relationship,
            trip_is::CANCELED | trip_is::DELETED
        );
        let placed = if is_cancelled {
            Vec::new()
        } else {
            place(&update.stop_time_update, at, journey, stops)
        };
        if !is_cancelled && placed.is_empty() && !update.stop_time_update.is_empty() {
            return Err(Fate::UnknownStops);
        }
        self.count += 1;
        self.stops.resize(stops.len(), AtStop::default());
        self.listed_at = self.listed_at.max(at);
        if is_cancelled {
            self.cancelled_at = self.cancelled_at.max(at);
        }
        if let Some(name) = update
            .vehicle
            .names()
            .into_iter()
            .find(|name| !name.is_empty())
            && (at, name) > (self.vehicle.0, &self.vehicle.1)
        {
            self.vehicle = (at, name.into());
        }

        let heard_at = unix_seconds(update.timestamp);
        let made_at = heard_at.map_or(at, |heard_at| heard_at.min(at));
        let mut placed = placed.into_iter().peekable();
        // Once a stop is still ahead, so are all after it, and its delay holds for those that are not listed.
        let mut is_ahead = false;
        let mut carried = None;
        for (place, (own, stop)) in self.stops.iter_mut().zip(stops).enumerate() {
            let events = match placed.next_if(|next| next.0 == place) {
                Some((_, listed)) if listed.schedule_relationship == stop_is::SKIPPED => {
                    own.skipped_at = own.skipped_at.max(at);
                    [None; 2]
                }
                Some((_, listed)) if listed.schedule_relationship == stop_is::NO_DATA => {
                    carried = None;
                    [None; 2]
                }
                Some((_, listed)) => [listed.arrival, listed.departure],
                None if carried.is_some() => [carried; 2],
                None => continue,
            };
            own.listed_at = own.listed_at.max(at);
            for ((event, given), due_s) in own.events.iter_mut().zip(events).zip(stop.due_s) {
                let Some(given) = given else { continue };
                let due = journey.due_out + i64::from(due_s);
                let by_delay = || {
                    u32::try_from(due + i64::from(given.delay?))
                        .ok()
                        .filter(|&time| time > 0)
                };
                let Some(time) = time_of(given).or_else(by_delay) else {
                    continue;
                };
                let said = |is_backed| Said {
                    at,
                    time,
                    uncertainty_s: given.uncertainty.clamp(0, u16::MAX.into()) as u16,
                    is_backed,
                };
                is_ahead |= time > made_at;
                if is_ahead {
                    event.forecast = event
                        .forecast
                        .max(said(time.abs_diff(made_at) <= LONGEST_LEAD_S));
                    carried = Some(StopTimeEvent {
                        delay: (i64::from(time) - due).try_into().ok(),
                        time: 0,
                        ..given
                    });
                } else {
                    event.earliest_past = if event.past.at == 0 {
                        time
                    } else {
                        time.min(event.earliest_past)
                    };
                    event.past = event.past.max(said(heard_at.is_some()));
                }
            }
        }
        Ok(())
    }

    /// `snapshots` are the times of every snapshot of trip updates, in order.
    pub fn finish(self, journey: Journey, snapshots: &[u32]) -> Sighting {
        let is_cancelled = self.cancelled_at == self.listed_at;
        let next_after = |at: u32| {
            snapshots
                .get(snapshots.partition_point(|&other| other <= at))
                .copied()
        };
        let times = |stop: &AtStop, may_have_left: bool| {
            let gone_at = next_after(stop.listed_at).filter(|_| may_have_left);
            stop.events.map(|event| event.time(stop.listed_at, gone_at))
        };
        // A trip that leaves the feed short of its end has lost its tracker, and not passed its next stop.
        let has_ended = !is_cancelled
            && self
                .stops
                .last()
                .is_some_and(|last| times(last, true).iter().any(Option::is_some));
        let followed_until = self
            .stops
            .iter()
            .map(|stop| stop.listed_at)
            .max()
            .unwrap_or(0);
        let passing = |(place, stop): (usize, &AtStop)| {
            if stop.skipped_at > 0 && stop.skipped_at == stop.listed_at {
                return Passing {
                    is_skipped: true,
                    ..Passing::default()
                };
            }
            let [arrival, departure] = times(stop, has_ended || stop.listed_at < followed_until);
            // A visit has one basis, that of the time that it is judged on.
            match arrival.zip(departure) {
                Some((came, left))
                    if came.at > left.at || came.evidence.basis() != left.evidence.basis() =>
                {
                    let is_last = place + 1 == self.stops.len();
                    Passing {
                        arrival: arrival.filter(|_| is_last),
                        departure: departure.filter(|_| !is_last),
                        is_skipped: false,
                    }
                }
                _ => Passing {
                    arrival,
                    departure,
                    is_skipped: false,
                },
            }
        };
        let passings: Vec<Passing> = self.stops.iter().enumerate().map(passing).collect();
        Sighting {
            journey,
            is_cancelled: is_cancelled || passings.iter().all(|passing| passing.is_skipped),
            vehicle: self.vehicle.1,
            passings,
        }
    }
}

impl Event {
    /// The stop was last in the feed at `listed_at`, and not in the next snapshot, at `gone_at`.
    fn time(self, listed_at: u32, gone_at: Option<u32>) -> Option<Timed> {
        let Self { forecast, past, .. } = self;
        let timed = |said: Said, basis, uncertainty_s: u32| Timed {
            at: said.time,
            evidence: Evidence::new(basis, uncertainty_s.max(said.uncertainty_s.into()).into()),
        };
        let as_it_left = |said: Said| {
            let gone_at = gone_at.filter(|gone_at| gone_at - listed_at <= LONGEST_STEP_S)?;
            let lead_s = said.time.abs_diff(said.at);
            (said.at == listed_at && lead_s <= LONGEST_LEAD_S).then(|| {
                timed(
                    said,
                    Basis::Predicted,
                    lead_s.max(said.time.abs_diff(gone_at)),
                )
            })
        };
        if past.at == 0 || past.at < forecast.at {
            return as_it_left(forecast).filter(|_| forecast.is_backed);
        }
        // A forecast does not become an observation by growing old.
        let is_old_forecast = past.time == forecast.time;
        let may_be_forecast =
            !past.is_backed && forecast.at > 0 && past.at - past.time <= LONGEST_LEAD_S;
        if !is_old_forecast && !may_be_forecast {
            Some(timed(past, Basis::Reported, past.time - self.earliest_past))
        } else if is_old_forecast && past.is_backed && forecast.is_backed {
            Some(timed(
                past,
                Basis::Predicted,
                past.time.abs_diff(forecast.at).max(LONGEST_STEP_S / 3),
            ))
        } else {
            as_it_left(past)
        }
    }
}

/// Each update's place among `stops`, rising. Those that are of no stop there are left out.
fn place<'a>(
    updates: &'a [StopTimeUpdate],
    at: u32,
    journey: Journey,
    stops: &[Stop],
) -> Vec<(usize, &'a StopTimeUpdate)> {
    let mut placed: Vec<(usize, &StopTimeUpdate)> =
        Vec::with_capacity(updates.len().min(stops.len()));
    for (index, update) in updates.iter().enumerate() {
        let id = update.stop_id.trim();
        let by_sequence = update.stop_sequence.and_then(|sequence| {
            stops
                .binary_search_by_key(&sequence, |stop| stop.sequence)
                .ok()
        });
        // A loop calls at a stop twice. The stop that follows tells which call is meant, and else the time.
        let misfit = |&place: &usize| {
            let follows = updates.get(index + 1).is_none_or(|next| {
                stops
                    .get(place + 1)
                    .is_some_and(|stop| stop.id == next.stop_id.trim())
            });
            let event = update.arrival.or(update.departure).unwrap_or_default();
            let due = i64::from(time_of(event).unwrap_or(at)) - i64::from(event.delay.unwrap_or(0));
            (
                !follows,
                (journey.due_out + i64::from(stops[place].due_s[0]) - due).abs(),
            )
        };
        let by_id = || {
            let from = placed.last().map_or(0, |last| last.0 + 1);
            (from..stops.len())
                .filter(|&place| stops[place].id == id)
                .min_by_key(misfit)
        };
        let agreed = by_sequence.filter(|&place| id.is_empty() || stops[place].id == id);
        let found = agreed.or_else(by_id).or(by_sequence);
        placed.extend(found.map(|place| (place, update)));
    }
    placed.sort_by_key(|found| found.0);
    placed.dedup_by_key(|found| found.0);
    placed
}
