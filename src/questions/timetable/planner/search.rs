//! One search for the earliest arrival, in rounds: round n holds the best that n vehicles can do.
//!
//! The method is that of RAPTOR, extended to rules that name a route or a trip. Its words and times are those of its
//! [`Heading`].

use foldhash::HashMap;

use super::ends::{Accesses, Ends};
use super::heading::Heading;
use super::legs::Journey;
use super::network::Visit;
use super::runs::Runs;
use super::service::Service;
use super::staying::Staying;
use super::trail::{Arrival, Boarding, OnBoard, Trail, Wait};
use super::ways::Way;
use crate::answer::refusal::Outcome;
use crate::error::Result;
use crate::model::search::first_where;
use crate::store::pattern_cache::Call;

const NEVER: i32 = i32::MAX;
const UNMARKED: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub struct Query<'a> {
    pub heading: Heading,
    pub start: i32,
    /// Nothing later is of use.
    pub bound: i32,
    pub max_rides: usize,
    pub goal: Goal,
    pub guide: Guide<'a>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Goal {
    Time,
    /// It stops in the first round that arrives.
    FewestRides,
}

/// Lets a search skip the stops from which it could not arrive in time.
#[derive(Clone, Copy)]
pub enum Guide<'a> {
    None,
    /// A search from the other end, with as many rides, found when each stop can be reached from there.
    Opposite(&'a [AtStop]),
    /// By stop number.
    LeastTime(&'a [i32]),
}

/// The best that is known at a stop.
#[derive(Clone, Copy)]
pub struct AtStop {
    /// It stays [`NEVER`] where the rules tell vehicles apart.
    arrived: i32,
    /// A place in [`Trail::arrivals`].
    arrival: u32,
    /// To get on any vehicle.
    ready: i32,
    /// A place in [`Trail::waits`].
    wait: u32,
    /// To get on some vehicle.
    ready_for_some: i32,
}

/// The earliest arrival at the far end, by the fewest rides that make it. A ride is all of one vehicle's trips.
#[derive(Clone, Copy)]
pub struct Best {
    pub time: i32,
    pub rides: usize,
    arrival: u32,
}

pub struct Search<'a> {
    service: &'a Service<'a>,
    query: Query<'a>,
    near_end: &'a Accesses,
    far_end: &'a Accesses,
    pub best: Option<Best>,
    /// By stop number.
    pub stops: Vec<AtStop>,
    trail: Trail,
    /// Where this round's arrivals and waits start in the trail. Within a round, a better one takes
    /// the place of the worse.
    first_new_arrival: u32,
    first_new_wait: u32,
    /// Places of arrivals, by stop and pattern, where the rules tell vehicles apart.
    arrivals_by_pattern: HashMap<[u32; 2], u32>,
    /// Places of waits, where a rule names the vehicle to get on.
    waits_by_visit: HashMap<Visit, u32>,
    /// For each pattern, the first step at which a new wait could get on.
    first_steps: Vec<u32>,
    marked: Vec<u32>,
    staying: Staying,
    rides: usize,
}

impl<'a> Search<'a> {
    /// Every journey that it finds has a ride.
    pub fn run(service: &'a Service<'a>, ends: &'a Ends, query: Query<'a>) -> Outcome<Self> {
        let [near_end, far_end] = query.heading.ordered(ends.accesses.each_ref());
        let unreached = AtStop {
            arrived: NEVER,
            arrival: 0,
            ready: NEVER,
            wait: 0,
            ready_for_some: NEVER,
        };
        let mut search = Self {
            service,
            query,
            near_end,
            far_end,
            best: None,
            stops: vec![unreached; service.network.stop_places()],
            trail: Trail::default(),
            first_new_arrival: 0,
            first_new_wait: 0,
            arrivals_by_pattern: HashMap::default(),
            waits_by_visit: HashMap::default(),
            first_steps: vec![UNMARKED; service.network.patterns.len()],
            marked: Vec::new(),
            staying: Staying::default(),
            rides: 0,
        };
        for (&stop_no, access) in near_end {
            search.wait_at(
                stop_no,
                Wait {
                    from: query.start + access.seconds,
                    after: None,
                    walk_s: access.seconds,
                },
            );
        }
        while !search.marked.is_empty() {
            search.ride_marked()?;
            if search.rides >= query.max_rides
                || (query.goal == Goal::FewestRides && search.best.is_some())
            {
                break;
            }
            search.first_new_wait = search.trail.waits.len() as u32;
            (search.first_new_arrival..search.trail.arrivals.len() as u32)
                .try_for_each(|arrival| search.change_from(arrival))?;
        }
        Ok(search)
    }

    /// What only equals the best is kept, for a search from the other end to follow.
    #[inline]
    fn is_in_time(&self, stop_no: u32, time: i32) -> bool {
        match self.query.guide {
            Guide::LeastTime(least) => time + least[stop_no as usize] <= self.query.bound,
            _ => time <= self.query.bound,
        }
    }

    fn wait_at(&mut self, stop_no: u32, wait: Wait) {
        let Some(&known) = self.stops.get(stop_no as usize) else {
            return;
        };
        if wait.from >= known.ready || !self.is_in_time(stop_no, wait.from) {
            return;
        }
        let is_marked = known.ready != NEVER && known.wait >= self.first_new_wait;
        let place = put(&mut self.trail.waits, is_marked.then_some(known.wait), wait);
        self.stops[stop_no as usize] = AtStop {
            ready: wait.from,
            wait: place,
            ready_for_some: known.ready_for_some.min(wait.from),
            ..known
        };
        if !is_marked {
            self.service
                .network
                .visits(stop_no)
                .iter()
                .for_each(|&visit| self.mark(visit));
        }
    }

    fn wait_for(&mut self, stop_no: u32, visit: Visit, wait: Wait) {
        let known = self.waits_by_visit.get(&visit).copied();
        let is_better = wait.from < self.stops[stop_no as usize].ready
            && known.is_none_or(|known| wait.from < self.trail.waits[known as usize].from);
        if is_better && self.is_in_time(stop_no, wait.from) {
            let place = put(
                &mut self.trail.waits,
                known.filter(|&known| known >= self.first_new_wait),
                wait,
            );
            self.waits_by_visit.insert(visit, place);
            let stop = &mut self.stops[stop_no as usize];
            stop.ready_for_some = stop.ready_for_some.min(wait.from);
            self.mark(visit);
        }
    }

    #[inline]
    fn mark(&mut self, Visit { pattern, position }: Visit) {
        if self.service.is_usable(pattern) {
            let step = match self.query.heading {
                Heading::Forward => position,
                Heading::Backward => {
                    self.service.network.calls(pattern).len() as u32 - 1 - position
                }
            };
            let first = &mut self.first_steps[pattern as usize];
            self.marked.extend((*first == UNMARKED).then_some(pattern));
            *first = step.min(*first);
        }
    }

    fn ride_marked(&mut self) -> Result<()> {
        self.rides += 1;
        self.first_new_arrival = self.trail.arrivals.len() as u32;
        let mut marked = std::mem::take(&mut self.marked);
        marked.sort_unstable();
        for patterns in marked.chunks(256) {
            self.service.cx.conditions.watch.check()?;
            patterns
                .iter()
                .try_for_each(|&pattern| self.ride(pattern))?;
        }
        // Last, so that where getting on a trip does as well as staying on for it, that is chosen.
        let Query { heading, bound, .. } = self.query;
        let stayed = self
            .staying
            .follow(self.service, heading, bound, &mut self.trail)?;
        for (on_board, runs) in stayed {
            (1..runs.calls.len()).for_each(|step| self.get_off(on_board, runs, step));
        }
        Ok(())
    }

    /// Runs of different service days may overtake each other, so each day is ridden by itself.
    fn ride(&mut self, pattern: u32) -> Result<()> {
        let service = self.service;
        let heading = self.query.heading;
        let own = service.network.pattern(pattern);
        let first_step =
            std::mem::replace(&mut self.first_steps[pattern as usize], UNMARKED) as usize;
        let calls = service.network.calls(pattern);
        let Some(first_step) =
            (first_step..calls.len()).find(|&step| self.new_wait(pattern, calls, step).is_some())
        else {
            return Ok(());
        };
        let goes_on = service.through.goes_on(pattern, heading);
        // A run that was caught at the first chance beats any that starts after it has ended, unless that one goes on.
        let mut caught_until = NEVER;
        for place in 0..service.days.len() {
            let day = heading.place(place, service.days.len());
            let origin = service.days[day].origin;
            let [starts, ends] = heading
                .ordered([own.start_s, own.end_s])
                .map(|time| heading.signed(origin + time));
            if starts > self.query.bound || (starts >= caught_until && !goes_on) {
                break;
            }
            if ends >= self.query.start && service.days[day].runs(own.service_no) {
                let runs = service.runs(pattern, day as u32, heading)?;
                if self.ride_day(pattern, day as u32, runs, first_step) {
                    caught_until = caught_until.min(ends);
                }
            }
        }
        Ok(())
    }

    /// Gives whether a run was caught at `first_step`.
    fn ride_day(&mut self, pattern: u32, day: u32, runs: Runs<'_>, first_step: usize) -> bool {
        let mut on_board = None::<OnBoard>;
        let mut was_caught_at_once = false;
        for step in first_step..runs.calls.len() {
            if let Some(on_board) = on_board {
                self.get_off(on_board, runs, step);
            }
            if let Some((from, wait)) = self.new_wait(pattern, runs.calls, step) {
                // Getting on the same run further along would gain nothing, so only earlier runs count.
                let earlier = on_board.map_or(runs.count, |on_board| on_board.run as usize);
                if earlier > 0 && runs.leaves(earlier - 1, step) >= from {
                    let run = first_where(earlier - 1, |run| runs.leaves(run, step) >= from);
                    on_board = Some(OnBoard {
                        pattern,
                        day,
                        run: run as u32,
                        step: step as u32,
                        boarding: Boarding::Waited(wait),
                    });
                    was_caught_at_once |= step == first_step;
                }
            }
        }
        if let Some(first) = on_board
            && self.service.through.goes_on(pattern, runs.heading)
        {
            self.staying.note(first, runs, self.query.bound);
        }
        was_caught_at_once
    }

    #[inline]
    fn get_off(&mut self, on_board: OnBoard, runs: Runs<'_>, step: usize) {
        let call = runs.call(step);
        let [_, can_get_off] = runs.heading.ordered([call.can_board(), call.can_alight()]);
        if can_get_off {
            let time = runs.reaches(on_board.run as usize, step);
            if time < self.stops[call.stop_no() as usize].arrived {
                self.arrive(Arrival {
                    time,
                    stop_no: call.stop_no(),
                    step: step as u32,
                    on_board,
                });
            }
        }
    }

    /// The time and place of this round's best wait that could get on there.
    #[inline]
    fn new_wait(&self, pattern: u32, calls: &[Call], step: usize) -> Option<(i32, u32)> {
        let position = self.query.heading.place(step, calls.len());
        let call = calls[position];
        let [can_get_on, _] = self
            .query
            .heading
            .ordered([call.can_board(), call.can_alight()]);
        let stop = self
            .stops
            .get(call.stop_no() as usize)
            .filter(|_| can_get_on)?;
        let for_any = (stop.ready != NEVER && stop.wait >= self.first_new_wait)
            .then_some((stop.ready, stop.wait));
        if stop.ready_for_some == stop.ready {
            return for_any;
        }
        let own = self
            .waits_by_visit
            .get(&Visit {
                pattern,
                position: position as u32,
            })
            .filter(|&&wait| wait >= self.first_new_wait);
        own.map(|&wait| (self.trail.waits[wait as usize].from, wait))
            .into_iter()
            .chain(for_any)
            .min()
    }

    fn arrive(&mut self, arrival: Arrival) {
        let Arrival { time, stop_no, .. } = arrival;
        let is_a_dead_end = match self.query.guide {
            Guide::Opposite(opposite) => opposite[stop_no as usize].ready_for_some > -time,
            _ => false,
        };
        if is_a_dead_end || !self.is_in_time(stop_no, time) {
            return;
        }
        let is_new = |known: &u32| *known >= self.first_new_arrival;
        let place = if self
            .service
            .network
            .tells_vehicles_apart(stop_no, self.query.heading)
        {
            let key = [stop_no, arrival.on_board.pattern];
            let known = self.arrivals_by_pattern.get(&key).copied();
            if known.is_some_and(|known| self.trail.arrivals[known as usize].time <= time) {
                return;
            }
            let place = put(&mut self.trail.arrivals, known.filter(is_new), arrival);
            self.arrivals_by_pattern.insert(key, place);
            place
        } else {
            let stop = &mut self.stops[stop_no as usize];
            let known = (stop.arrived != NEVER).then_some(stop.arrival);
            stop.arrival = put(&mut self.trail.arrivals, known.filter(is_new), arrival);
            stop.arrived = time;
            stop.arrival
        };
        if let Some(access) = self.far_end.get(&stop_no) {
            let time = time + access.seconds;
            if time <= self.query.bound && self.best.is_none_or(|best| time < best.time) {
                self.query.bound = time;
                self.best = Some(Best {
                    time,
                    rides: self.rides,
                    arrival: place,
                });
            }
        }
    }

    fn change_from(&mut self, place: u32) -> Outcome<()> {
        let service = self.service;
        let heading = self.query.heading;
        let arrival = self.trail.arrivals[place as usize];
        if arrival.time > self.query.bound {
            return Ok(());
        }
        let left = service.network.pattern(arrival.on_board.pattern);
        let wait = |way: &Way, next| {
            let change_s = way.change_s(
                service.network,
                service.min_change_s,
                heading.ordered([Some(left), next]),
            )?;
            Some(Wait {
                from: arrival.time + change_s,
                after: Some(place),
                walk_s: way.walk_s.min(change_s),
            })
        };
        for way in service.ways(arrival.stop_no, heading)?.iter() {
            if way.names_next_vehicle() {
                for &visit in service
                    .network
                    .visits(way.stop_no)
                    .iter()
                    .filter(|visit| service.is_usable(visit.pattern))
                {
                    if let Some(wait) = wait(way, Some(service.network.pattern(visit.pattern))) {
                        self.wait_for(way.stop_no, visit, wait);
                    }
                }
            } else if let Some(wait) = wait(way, None) {
                self.wait_at(way.stop_no, wait);
            }
        }
        Ok(())
    }

    /// Of a search forward that started at the latest time from which its best can be made.
    pub fn journey(&self) -> Option<Journey> {
        let best = self.best?;
        let legs = self
            .trail
            .legs(self.service, [self.near_end, self.far_end], best.arrival)?;
        Some(Journey {
            departure: self.query.start,
            arrival: best.time,
            legs,
        })
    }
}

/// Gives the place of `item`: that of the one it replaces, or else a new one.
fn put<T>(list: &mut Vec<T>, replaced: Option<u32>, item: T) -> u32 {
    match replaced {
        Some(place) => {
            list[place as usize] = item;
            place
        }
        None => {
            list.push(item);
            list.len() as u32 - 1
        }
    }
}
