//! Which departures to change, and by how little. The earlier weeks make and size every change; the later ones can
//! only withdraw it.

use std::collections::BTreeMap;

use statrs::distribution::{Binomial, DiscreteCDF};

use super::replay::{Change, Replay, Replayed};
use super::service::Service;
use crate::model::day::Day;
use crate::model::policy::Policy;
use crate::model::stats::days::Days;
use crate::model::stats::percentile::percentile;
use crate::model::stats::{SIGNIFICANCE, Share};

/// A departure's own times are changed only on this many trips.
pub const LEAST_TRIPS: usize = 10;
/// How often a change may fall short of the target in the long run, for having been made from few trips.
const SHORTFALL_RISK: f64 = 0.2;
/// A bus is never due out again sooner than this, unless it is already.
const LEAST_LAYOVER_S: i64 = 120;

/// A departure whose bus usually runs another one next.
#[derive(Clone, Copy)]
struct Feeder {
    departure: usize,
    layover_s: i64,
}

pub struct Plan<'a> {
    pub replay: Replay<'a>,
    /// Each departure's late share as it ran on ordinary days, in the earlier weeks and in the later.
    pub shares: Vec<[Share; 2]>,
    /// Each departure's [`Service::evidence`].
    pub evidence: Vec<Vec<usize>>,
    feeders: Vec<Vec<Feeder>>,
    pub policy: Policy,
}

impl<'a> Plan<'a> {
    pub fn make(service: &'a Service, policy: Policy) -> Self {
        let all = || 0..service.departures.len();
        let mut plan = Self {
            replay: Replay::new(service),
            shares: vec![Default::default(); all().len()],
            evidence: all().map(|own| service.evidence(own)).collect(),
            feeders: all().map(|own| feeders(service, own)).collect(),
            policy,
        };
        for (place, trip) in service.trips.iter().enumerate() {
            if let Some(delay_s) = trip.ordinary_delay_s() {
                let one = plan.share([delay_s]);
                let share = &mut plan.shares[trip.departure][usize::from(service.is_later(place))];
                *share = share.plus(one);
            }
        }
        // First the departures that are plainly late. Only a route that still misses its target gets more.
        plan.go_through_the_day(&vec![false; service.habits.len()]);
        let still_late = plan.routes_still_late();
        if still_late.contains(&true) {
            plan.replay = Replay::new(service);
            plan.go_through_the_day(&still_late);
        }
        plan
    }

    /// Leaves only a route's changes, and those of other routes that its buses tie to them.
    pub fn keep_to(&mut self, route: usize) {
        let changes = &mut self.replay.changes;
        let mut tied = vec![Vec::new(); changes.len()];
        for (own, feeders) in self.feeders.iter().enumerate() {
            for feeder in feeders.iter().map(|feeder| feeder.departure) {
                if changes[own].later_s() > 0 && changes[feeder].is_any() {
                    tied[own].push(feeder);
                    tied[feeder].push(own);
                }
            }
        }
        let departures = &self.replay.service.departures;
        let mut waiting =
            Vec::from_iter((0..tied.len()).filter(|&own| departures[own].route == route));
        let mut kept = vec![Change::default(); changes.len()];
        while let Some(own) = waiting.pop() {
            kept[own] = changes[own];
            waiting.append(&mut tied[own]);
        }
        *changes = kept;
        self.replay.run_all();
    }

    fn go_through_the_day(&mut self, is_route_late: &[bool]) {
        let departures = &self.replay.service.departures;
        let mut order =
            Vec::from_iter((0..departures.len()).filter(|&own| departures[own].weekdays != 0));
        order.sort_by_key(|&own| departures[own].minute);
        let mut searched = vec![0; is_route_late.len()];
        for &own in &order {
            searched[departures[own].route] += u32::from(self.evidence[own].len() >= LEAST_TRIPS);
        }
        for &own in &order {
            let route = departures[own].route;
            self.push(own);
            if self.evidence[own].len() >= LEAST_TRIPS && self.is_still_late(own) {
                if is_route_late[route] || self.is_plainly_late(own, searched[route]) {
                    self.cure(own);
                } else if self.replay.changes[own].is_any() {
                    self.lengthen_layover(own);
                }
            }
            self.run(own);
        }
        // The last trips of a night may push the first of the next day.
        for &own in &order {
            if self.push(own) {
                self.run(own);
            }
        }
        self.replay.run_all();
    }

    fn run(&mut self, departure: usize) {
        let trips = &self.replay.service.departures[departure].trips;
        trips.iter().for_each(|&place| self.replay.run(place));
    }

    /// Moves a departure whose bus is now due in later: until the bus is ready for it, but no further than keeps its
    /// layover. Gives whether it moved.
    fn push(&mut self, own: usize) -> bool {
        let service = self.replay.service;
        let turn_s = service.habits[service.departures[own].route].turn_s;
        let mut has_moved = false;
        for feeder in &self.feeders[own] {
            let put_back_s = self.replay.changes[feeder.departure].end_s();
            if put_back_s == 0 {
                continue;
            }
            let fed = self.evidence[own].iter().filter_map(|&place| {
                let ready_s = self.replay.trip(place)?.ready_s?;
                (service.trips[place - 1].departure == feeder.departure).then_some(ready_s)
            });
            // Where no trip shows when the bus is ready, it may be as late as is allowed.
            let latest_s =
                put_back_s + i64::from(self.policy.late_from_s()) + turn_s - feeder.layover_s;
            let ready_s = self.allowed_for(fed.collect()).unwrap_or(latest_s);
            let slack_s = (feeder.layover_s - turn_s.max(LEAST_LAYOVER_S)).max(0);
            let later_s = whole_minutes(ready_s.clamp(put_back_s - slack_s, put_back_s));
            let change = &mut self.replay.changes[own];
            if later_s > change.later_s() {
                change.pushed_s = later_s - change.for_start_s;
                change.for_layover_s = 0;
                change.pushed_by = Some(feeder.departure);
                has_moved = true;
            }
        }
        has_moved
    }

    /// What a departure loses by itself comes first, and then what it inherits from trips that need no change.
    fn cure(&mut self, own: usize) {
        let by_itself = |trip: Replayed| trip.delay_s - trip.wait_s;
        let excess_s = self.excess_s(own, by_itself);
        let start_s = percentile(self.each(own, |trip| trip.own_start_s), 50).unwrap_or(0);
        if start_s >= i64::from(self.policy.late_from_s() / 2).max(180) {
            self.replay.changes[own].for_start_s = excess_s.min(start_s / 60 * 60);
        }
        if excess_s > 0 {
            self.replay.changes[own].longer_s = self.over_the_line_s(self.each(own, by_itself));
        }
        self.lengthen_layover(own);
        self.replay.changes[own].longer_s += self.excess_s(own, |trip| trip.delay_s);
    }

    fn lengthen_layover(&mut self, own: usize) {
        let wait_s = self.allowed_for(self.each(own, |trip| trip.wait_s));
        let excess_s = self.excess_s(own, |trip| trip.delay_s);
        self.replay.changes[own].for_layover_s = excess_s.min(whole_minutes(wait_s.unwrap_or(0)));
    }

    fn each(&self, departure: usize, value: impl Fn(Replayed) -> i64) -> Vec<i64> {
        let trips = self.evidence[departure].iter();
        let replayed = trips.filter_map(|&place| self.replay.trip(place));
        replayed.map(value).collect()
    }

    /// What must come off such delays, or 0 where they meet the target.
    fn excess_s(&self, departure: usize, delay_s: impl Fn(Replayed) -> i64) -> i64 {
        let delays = self.each(departure, delay_s);
        match self.policy.meets_target(self.share(delays.iter().copied())) {
            true => 0,
            false => self.over_the_line_s(delays),
        }
    }

    fn over_the_line_s(&self, delays: Vec<i64>) -> i64 {
        let line_s = i64::from(self.policy.late_from_s()) - 1;
        whole_minutes(
            self.allowed_for(delays)
                .map_or(0, |delay_s| delay_s - line_s),
        )
    }

    /// The greatest of `values` that a timetable must allow for. The fewer they are, the smaller the share that may
    /// lie above it; but the very worst always may.
    fn allowed_for(&self, mut values: Vec<i64>) -> Option<i64> {
        let last = values.len().checked_sub(1)?;
        let late = Binomial::new(self.policy.allowed(), values.len() as u64).ok()?;
        let allowed = self.policy.late_allowed(values.len() as u64);
        let safe = (1..=allowed).rfind(|&above| late.cdf(above) <= SHORTFALL_RISK);
        let place = last.saturating_sub(safe.unwrap_or(1) as usize);
        Some(*values.select_nth_unstable(place).1)
    }

    fn share(&self, delays: impl IntoIterator<Item = i64>) -> Share {
        let late_from_s = i64::from(self.policy.late_from_s());
        let one = |delay_s| Share::new(u64::from(delay_s >= late_from_s), 1);
        delays
            .into_iter()
            .map(one)
            .fold(Share::default(), Share::plus)
    }

    /// In the later weeks it missed the target, and was late at least half as often as before.
    fn is_still_late(&self, departure: usize) -> bool {
        let [earlier, later] = self.shares[departure];
        !self.policy.meets_target(later)
            && 2 * later.late * earlier.total >= earlier.late * later.total
    }

    /// It is late more often than not, and no search of so many departures would find that by chance.
    fn is_plainly_late(&self, departure: usize, searched: u32) -> bool {
        let share = self.share(self.each(departure, |trip| trip.delay_s));
        2 * share.late > share.total && self.is_beyond_chance(&self.evidence[departure], searched)
    }

    fn routes_still_late(&self) -> Vec<bool> {
        let service = self.replay.service;
        let mut routes = vec![[Vec::new(), Vec::new()]; service.habits.len()];
        for (place, trip) in service.trips.iter().enumerate() {
            if trip.ordinary_delay_s().is_some() {
                let route = service.departures[trip.departure].route;
                routes[route][usize::from(service.is_later(place))].push(place);
            }
        }
        let misses = |places: &Vec<usize>| {
            let replayed = places.iter().filter_map(|&place| self.replay.trip(place));
            !self
                .policy
                .meets_target(self.share(replayed.map(|trip| trip.delay_s)))
        };
        let is_late = |weeks: &[Vec<usize>; 2]| {
            weeks.iter().all(misses) && self.is_beyond_chance(&weeks[0], 1)
        };
        routes.iter().map(is_late).collect()
    }

    /// A route is tested as a whole and by departure, and each way has half the risk.
    fn is_beyond_chance(&self, places: &[usize], searched: u32) -> bool {
        let mut days = BTreeMap::<Day, Share>::new();
        for &place in places {
            let day = days
                .entry(self.replay.service.trips[place].day)
                .or_default();
            *day = day.plus(self.share(self.replay.trip(place).map(|trip| trip.delay_s)));
        }
        let chance = Days::of(days.into_values()).chance_at(self.policy.allowed());
        chance * f64::from(searched) <= SIGNIFICANCE / 2.0
    }
}

/// Those that came before it on one trip in ten, the later weeks among them. A bus that stood in once moves nothing.
fn feeders(service: &Service, departure: usize) -> Vec<Feeder> {
    let trips = &service.departures[departure].trips;
    let mut pairs = Vec::from_iter(trips.iter().filter_map(|&place| {
        let layover_s = service.trips[place].layover_s?;
        Some((
            service.trips[place - 1].departure,
            layover_s,
            service.is_later(place),
        ))
    }));
    pairs.sort_unstable();
    let usual = pairs.chunk_by(|a, b| a.0 == b.0).filter(|days| {
        days.len() >= 2 && 10 * days.len() >= trips.len() && days.iter().any(|day| day.2)
    });
    let feeder = |days: &[(usize, i64, bool)]| Feeder {
        departure: days[0].0,
        layover_s: days[0].1,
    };
    usual.map(feeder).collect()
}

/// Rounded up, and not below zero.
fn whole_minutes(seconds: i64) -> i64 {
    (seconds.max(0) + 59) / 60 * 60
}
