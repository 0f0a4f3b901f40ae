//! One search, from one start time.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::changes::{Changes, Way};
use super::legs::{Journey, Leg, Ride, Walk};
use super::network::{Line, Network};
use crate::answer::context::Context;
use crate::error::Result;
use crate::model::day::Day;
use crate::model::search::first_where;
use crate::store::pattern_cache::Times;
use crate::store::sql;

/// The earliest that a rider can be waiting for one call of a line, and how they got there.
#[derive(Clone, Copy)]
struct Waiting {
    from: i64,
    /// A place in [`Search::arrivals`]; `None` at the start.
    after: Option<u32>,
    walk: Walk,
    stays_on_board: bool,
    round: usize,
}

/// Getting off a vehicle.
#[derive(Clone, Copy)]
struct Arrival {
    time: i64,
    stop_no: u32,
    line: usize,
    ride: Ride,
    waited: Waiting,
}

pub struct Search<'a, 'b> {
    cx: &'a Context<'a>,
    network: &'a Network,
    changes: &'a mut Changes<'b>,
    destinations: &'a [u32],
    /// Only what happens before this can improve on the best so far.
    bound: i64,
    /// The last arrival of the best journey so far, and the walk after it.
    best: Option<(Option<u32>, Walk)>,
    /// For each call of the network.
    waiting: Vec<Option<Waiting>>,
    lines_to_ride: BTreeSet<usize>,
    arrivals: Vec<Arrival>,
    /// The first arrival at each stop; by line too, where the rules there tell lines apart.
    first_arrivals: HashMap<(u32, Option<usize>), u32>,
    round: usize,
}

impl<'a, 'b> Search<'a, 'b> {
    pub fn new(
        cx: &'a Context<'a>,
        network: &'a Network,
        changes: &'a mut Changes<'b>,
        destinations: &'a [u32],
        until: i64,
    ) -> Self {
        Self {
            cx,
            network,
            changes,
            destinations,
            bound: until + 1,
            best: None,
            waiting: vec![None; network.calls.len()],
            lines_to_ride: BTreeSet::new(),
            arrivals: Vec::new(),
            first_arrivals: HashMap::default(),
            round: 0,
        }
    }

    pub fn run(mut self, origins: &[u32], from: i64, max_rides: usize) -> Result<Option<Journey>> {
        let mut first_walks = Vec::new();
        for &origin in origins {
            first_walks.extend(
                self.changes
                    .ways(self.cx, origin)?
                    .ways
                    .iter()
                    .filter_map(Way::on_foot),
            );
            self.try_to_finish(origin, from, None)?;
        }
        first_walks.sort_by_key(|walk| walk.from_stop != walk.to_stop);
        for walk in first_walks {
            let waiting = Waiting {
                from: from + walk.seconds,
                after: None,
                walk,
                stays_on_board: false,
                round: 0,
            };
            self.network
                .boardings(walk.to_stop)
                .for_each(|(line, call)| self.wait(line, call, waiting));
        }
        while self.round < max_rides && !self.lines_to_ride.is_empty() {
            let earlier_arrivals = self.arrivals.len();
            for line in std::mem::take(&mut self.lines_to_ride) {
                self.ride_line(line)?;
            }
            self.round += 1;
            if self.round < max_rides {
                (earlier_arrivals..self.arrivals.len())
                    .try_for_each(|arrival| self.change_from(arrival))?;
            }
        }
        Ok(self.best.map(|(last, walk)| self.journey(last, walk, from)))
    }

    fn try_to_finish(&mut self, stop_no: u32, time: i64, arrival: Option<u32>) -> Result<()> {
        let ways = self.changes.ways(self.cx, stop_no)?;
        let walks = ways
            .ways
            .iter()
            .filter(|way| self.destinations.contains(&way.walk.to_stop))
            .filter_map(Way::on_foot);
        let shortest = walks.min_by_key(|walk| (walk.seconds, walk.from_stop != walk.to_stop));
        if let Some(walk) = shortest.filter(|walk| time + walk.seconds < self.bound) {
            (self.bound, self.best) = (time + walk.seconds, Some((arrival, walk)));
        }
        Ok(())
    }

    fn wait(&mut self, line: usize, call: usize, waiting: Waiting) {
        if waiting.from < self.waiting[call].map_or(self.bound, |known| known.from.min(self.bound))
        {
            self.waiting[call] = Some(waiting);
            self.lines_to_ride.insert(line);
        }
    }

    fn newly_waiting(&self, call: usize) -> Option<Waiting> {
        self.waiting[call].filter(|waiting| waiting.round == self.round)
    }

    fn ride_line(&mut self, place: usize) -> Result<()> {
        let (cx, line) = (self.cx, &self.network.lines[place]);
        cx.conditions.watch.check()?;
        let ready = line
            .calls
            .clone()
            .filter_map(|call| self.newly_waiting(call))
            .map(|waiting| waiting.from)
            .min();
        let (ready, bound) = (ready.unwrap_or(i64::MAX), self.bound);
        let is_useful = |&&(_, origin): &&(Day, i64)| {
            origin + line.end_s >= ready && origin + line.start_s < bound
        };
        let mut days = line.days.iter().filter(is_useful).peekable();
        if days.peek().is_none() {
            return Ok(());
        }
        let mut statement = cx
            .connection
            .prepare_cached(sql!("timetable/pattern_times.sql").text)?;
        let mut rows = statement.query([line.pattern_no])?;
        let Some(row) = rows.next()? else {
            return Ok(());
        };
        let times = Times::new(row.get_ref(0)?.as_blob().unwrap_or_default());
        // Runs of different service days may overtake each other, so each day is ridden by itself.
        days.try_for_each(|&day| self.ride_day(place, line, day, times))
    }

    fn ride_day(
        &mut self,
        place: usize,
        line: &Line,
        (day, origin): (Day, i64),
        times: Times<'_>,
    ) -> Result<()> {
        let mut on_board = None::<(usize, usize, Waiting)>;
        for (position, call) in line.calls.clone().enumerate() {
            let stop = self.network.calls[call];
            if let Some((run, boarded_at, waited)) = on_board.filter(|_| stop.can_alight()) {
                let ride = Ride {
                    day,
                    run_no: line.runs.start + run as u32,
                    from_position: boarded_at as u32,
                    to_position: position as u32,
                    departure: origin + times.departure_s(run, boarded_at),
                    stays_on_board: waited.stays_on_board,
                };
                let time = origin + times.arrival_s(run, position);
                self.arrive(Arrival {
                    time,
                    stop_no: stop.stop_no(),
                    line: place,
                    ride,
                    waited,
                })?;
            }
            if let Some(waiting) = self.newly_waiting(call) {
                // Boarding the same run further along would gain nothing, so only earlier runs count.
                let earlier_runs = on_board.map_or(line.runs.len(), |on_board| on_board.0);
                let run = first_where(earlier_runs, |run| {
                    origin + times.departure_s(run, position) >= waiting.from
                });
                if run < earlier_runs {
                    on_board = Some((run, position, waiting));
                }
            }
        }
        Ok(())
    }

    fn arrive(&mut self, arrival: Arrival) -> Result<()> {
        if arrival.time >= self.bound {
            return Ok(());
        }
        let key = self.key(&arrival)?;
        if self
            .first_arrivals
            .get(&key)
            .is_none_or(|&known| arrival.time < self.arrivals[known as usize].time)
        {
            let place = self.arrivals.len() as u32;
            self.first_arrivals.insert(key, place);
            self.arrivals.push(arrival);
            self.try_to_finish(arrival.stop_no, arrival.time, Some(place))?;
        }
        Ok(())
    }

    fn key(&mut self, arrival: &Arrival) -> Result<(u32, Option<usize>)> {
        let by_line = self.changes.ways(self.cx, arrival.stop_no)?.depend_on_line;
        Ok((arrival.stop_no, by_line.then_some(arrival.line)))
    }

    fn change_from(&mut self, place: usize) -> Result<()> {
        let (network, arrival, after) = (self.network, self.arrivals[place], Some(place as u32));
        let key = self.key(&arrival)?;
        if arrival.time >= self.bound || self.first_arrivals.get(&key).copied() != after {
            return Ok(());
        }
        for way in &self.changes.ways(self.cx, arrival.stop_no)?.ways {
            for (line, call) in network.boardings(way.walk.to_stop) {
                let lines = [&network.lines[arrival.line], &network.lines[line]];
                let Some(change) = self.changes.between(way, lines) else {
                    continue;
                };
                let walk = Walk {
                    seconds: way.walk.seconds.min(change.seconds),
                    ..way.walk
                };
                let (from, stays_on_board) = (arrival.time + change.seconds, change.stays_on_board);
                self.wait(
                    line,
                    call,
                    Waiting {
                        from,
                        after,
                        walk,
                        stays_on_board,
                        round: self.round,
                    },
                );
            }
        }
        Ok(())
    }

    fn journey(&self, mut last: Option<u32>, last_walk: Walk, from: i64) -> Journey {
        let (mut legs, mut departure) = (vec![Leg::Walk(last_walk)], from);
        while let Some(Arrival { ride, waited, .. }) =
            last.map(|place| self.arrivals[place as usize])
        {
            legs.push(Leg::Ride(ride));
            legs.extend((!ride.stays_on_board).then_some(Leg::Walk(waited.walk)));
            (last, departure) = (waited.after, ride.departure - waited.walk.seconds);
        }
        legs.retain(|leg| !matches!(leg, Leg::Walk(walk) if walk.from_stop == walk.to_stop));
        legs.reverse();
        Journey {
            departure,
            arrival: self.bound,
            legs,
        }
    }
}
