//! What the last word on a trip shows.

use super::last_word::{AtStop, Event, LONGEST_LEAD_S, Said, Tracked, Updates};
use crate::ingest::realtime::schedule::{Journey, Stop};
use crate::ingest::realtime::sighting::{Passing, Sighting, Timed};
use crate::model::archive::{Basis, Evidence, Fate};

/// With longer than this to the next snapshot, nobody saw when the stop left the feed.
pub const LONGEST_STEP_S: u32 = 90;
/// Feeds keep or drop what is said of a trip or a stop for about this long on either side of its time.
const MARGIN_S: u32 = 300;

pub struct Shown {
    pub sighting: Sighting,
    /// Of the trip's updates.
    pub fate: Fate,
    /// The feed spoke of it when it should have been running, so it is unmeasured even if it was never seen.
    pub was_due: bool,
}

/// The times of every snapshot of trip updates, in order.
#[derive(Clone, Copy)]
struct Snapshots<'a>(&'a [u32]);

impl Snapshots<'_> {
    fn after(self, at: u32) -> Option<u32> {
        self.0
            .get(self.0.partition_point(|&other| other <= at))
            .copied()
    }

    /// What was last said at `at` had left the feed well before it was to happen.
    fn withdrew(self, at: u32, due: i64) -> bool {
        self.after(at)
            .is_some_and(|gone_at| i64::from(gone_at) + i64::from(MARGIN_S) < due)
    }
}

impl Updates {
    pub fn has_cancellation(&self) -> bool {
        self.cancelled.is_some()
    }

    /// With `follows_cancellation`, the feed cancelled this trip's run of the day before.
    pub fn finish(
        self,
        journey: Journey,
        stops: &[Stop],
        snapshots: &[u32],
        follows_cancellation: bool,
    ) -> Shown {
        let snapshots = Snapshots(snapshots);
        let cancelled = self
            .cancelled
            .filter(|cancelled| cancelled.last_at == self.listed_at);
        let lingers = cancelled.is_some_and(|cancelled| {
            follows_cancellation
                && !cancelled.is_dated
                && i64::from(cancelled.last_at + MARGIN_S) < journey.due_out
        });
        let is_withdrawn = cancelled
            .is_some_and(|cancelled| snapshots.withdrew(cancelled.last_at, journey.due_out));
        let arrived = self.stops.last().and_then(|last| {
            self.times(last, snapshots, true)
                .into_iter()
                .flatten()
                .next()
        });
        // Feeds clear a finished trip away by cancelling it.
        let had_arrived = cancelled.zip(arrived).is_some_and(|(cancelled, arrived)| {
            let margin_s = MARGIN_S * u32::from(arrived.evidence.basis() != Basis::Reported);
            arrived.at.saturating_add(margin_s) < cancelled.first_at
        });
        let is_cancelled = cancelled.is_some() && !(lingers || is_withdrawn || had_arrived);

        // A trip that leaves the feed short of its end has lost its tracker, and not passed its next stop.
        let has_ended = !is_cancelled && arrived.is_some();
        let followed_until = match self.stops.iter().map(|stop| stop.listed_at).max() {
            Some(at) if self.was_followed_at(at) => at,
            _ => self.tracked.map_or(0, |[_, last]| last.at),
        };
        let passing = |(place, (own, stop)): (usize, (&AtStop, &Stop))| {
            if own.skipped_at > 0 && own.skipped_at == own.listed_at {
                return Passing {
                    is_skipped: !snapshots
                        .withdrew(own.skipped_at, journey.due_out + i64::from(stop.due_s[0])),
                    ..Passing::default()
                };
            }
            let times = self.times(own, snapshots, has_ended || own.listed_at < followed_until);
            self.passing(times, (place + 1 == stops.len()).then_some(stop))
        };
        let passings: Vec<Passing> = self
            .stops
            .iter()
            .zip(stops)
            .enumerate()
            .map(passing)
            .collect();
        let sighting = Sighting {
            is_cancelled: is_cancelled || passings.iter().all(|passing| passing.is_skipped),
            is_altered: self.is_altered,
            ..Sighting::new(journey, &self.vehicle.1, passings)
        };
        let fate = match () {
            () if sighting.is_seen() => Fate::Used,
            () if lingers || is_withdrawn => Fate::Withdrawn,
            () if !self.has_times && self.has_unknown_stops => Fate::UnknownStops,
            () if !self.has_times => Fate::NoStopTimes,
            () if self.tracked.is_none() => Fate::TimetableOnly,
            () if self.has_uncertain_past => Fate::UncertainPast,
            () => Fate::ForecastOnly,
        };
        let watched_until = match is_withdrawn && !lingers {
            true => snapshots.0.last().copied().unwrap_or(0),
            false => self.listed_at,
        };
        Shown {
            sighting,
            fate,
            was_due: i64::from(watched_until) >= journey.due_out,
        }
    }

    /// `last` is the stop, if the trip ends there.
    fn passing(&self, [arrival, departure]: [Option<Timed>; 2], last: Option<&Stop>) -> Passing {
        let (arrival, departure) = match (arrival, departure, last) {
            // Where a feed gives only departures, the bus came in at some time in the wait that the timetable allows.
            (None, Some(left), Some(last)) if !self.has_arrivals => {
                let wait_s = last.due_s[1].abs_diff(last.due_s[0]);
                let uncertainty_s =
                    i64::from(left.evidence.uncertainty_s().unwrap_or(0)) + i64::from(wait_s);
                let came = Timed {
                    at: left.at.saturating_sub(wait_s),
                    evidence: Evidence::new(left.evidence.basis(), uncertainty_s),
                };
                (Some(came), None)
            }
            // A visit has one basis, that of the time that it is judged on.
            (Some(came), Some(left), _)
                if came.at > left.at || came.evidence.basis() != left.evidence.basis() =>
            {
                (last.and(arrival), departure.filter(|_| last.is_none()))
            }
            _ => (arrival, departure),
        };
        Passing {
            arrival,
            departure,
            is_skipped: false,
        }
    }

    fn times(
        &self,
        stop: &AtStop,
        snapshots: Snapshots<'_>,
        may_have_left: bool,
    ) -> [Option<Timed>; 2] {
        let gone_at = snapshots.after(stop.listed_at).filter(|_| may_have_left);
        stop.events.map(|event| {
            let (said, time) = event.time(stop.listed_at, gone_at, self.was_seen_out(snapshots))?;
            (said.is_tracked || self.was_followed_at(said.at)).then_some(time)
        })
    }

    /// The feed named the bus, and dropped the trip soon after its end. That stands in for the time of the bus's last report.
    fn was_seen_out(&self, snapshots: Snapshots<'_>) -> bool {
        let ended = self
            .stops
            .last()
            .and_then(|last| last.events.iter().map(|event| event.past).max());
        ended.is_some_and(|ended| {
            self.vehicle.0 == ended.at
                && ended.at == self.listed_at
                && ended.at - ended.time <= MARGIN_S
                && snapshots
                    .after(ended.at)
                    .is_some_and(|gone_at| gone_at - ended.at <= LONGEST_STEP_S)
        })
    }

    /// A feed with no bus to follow repeats the timetable. So does one whose bus is exactly on time, which shows in
    /// updates on both sides that do have a bus, or in one close by that has it nearly on time.
    fn was_followed_at(&self, at: u32) -> bool {
        let is_close = |tracked: Tracked| {
            tracked.at.abs_diff(at) <= MARGIN_S && tracked.off_timetable_s <= LONGEST_LEAD_S
        };
        self.tracked.is_some_and(|[first, last]| {
            (first.at..=last.at).contains(&at) || is_close(first) || is_close(last)
        })
    }
}

impl Event {
    /// The stop was last in the feed at `listed_at`, and not in the next snapshot, at `gone_at`.
    fn time(
        self,
        listed_at: u32,
        gone_at: Option<u32>,
        was_seen_out: bool,
    ) -> Option<(Said, Timed)> {
        let Self { forecast, past, .. } = self;
        let timed = |said: Said, basis, uncertainty_s: u32| {
            let evidence =
                Evidence::new(basis, uncertainty_s.max(said.uncertainty_s.into()).into());
            (
                said,
                Timed {
                    at: said.time,
                    evidence,
                },
            )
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
            let wait_s = if past.is_tracked {
                past.time - self.earliest_past
            } else {
                0
            };
            Some(timed(past, Basis::Reported, wait_s))
        } else if is_old_forecast && (past.is_backed || was_seen_out) && forecast.is_backed {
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
