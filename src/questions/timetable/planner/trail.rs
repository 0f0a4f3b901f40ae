//! What a search writes down as it goes, and the legs that can be read back from it.

use super::ends::Accesses;
use super::legs::{Leg, Ride, Walk};
use super::service::Service;

/// Each arrival points to the wait before it, and each wait to the arrival before that.
#[derive(Default)]
pub struct Trail {
    pub arrivals: Vec<Arrival>,
    pub waits: Vec<Wait>,
    /// Runs on which a rider stayed to the end, and on.
    pub stays: Vec<OnBoard>,
}

/// Being ready to get on, and how that came about.
#[derive(Clone, Copy)]
pub struct Wait {
    pub from: i32,
    /// A place in [`Trail::arrivals`]; `None` at the start.
    pub after: Option<u32>,
    pub walk_s: i32,
}

/// Getting off a vehicle.
#[derive(Clone, Copy)]
pub struct Arrival {
    pub time: i32,
    pub stop_no: u32,
    pub step: u32,
    pub on_board: OnBoard,
}

#[derive(Clone, Copy)]
pub struct OnBoard {
    pub pattern: u32,
    /// A place in the service's days.
    pub day: u32,
    pub run: u32,
    /// How far along the pattern it got on.
    pub step: u32,
    pub boarding: Boarding,
}

#[derive(Clone, Copy)]
pub enum Boarding {
    /// A place in [`Trail::waits`].
    Waited(u32),
    /// A place in [`Trail::stays`].
    Stayed(u32),
}

impl Trail {
    /// Of a search forward: from the start to the arrival at the place `last`, and on to the end.
    pub fn legs(
        &self,
        service: &Service<'_>,
        [near_end, far_end]: [&Accesses; 2],
        last: u32,
    ) -> Option<Vec<Leg>> {
        let mut legs = Vec::new();
        let arrival = self.arrivals[last as usize];
        let access = far_end.get(&arrival.stop_no)?;
        legs.push(Leg::Walk(Walk {
            from_stop: Some(arrival.stop_no),
            to_stop: access.end_stop,
            seconds: access.seconds,
        }));
        let (mut on_board, mut to_position) = (arrival.on_board, arrival.step);
        loop {
            let OnBoard { pattern, step, .. } = on_board;
            legs.push(Leg::Ride(Ride {
                day: service.days[on_board.day as usize].day,
                run_no: service.network.pattern(pattern).runs.start + on_board.run,
                from_position: step,
                to_position,
                stays_on_board: matches!(on_board.boarding, Boarding::Stayed(_)),
            }));
            let wait = match on_board.boarding {
                Boarding::Waited(place) => self.waits[place as usize],
                Boarding::Stayed(place) => {
                    on_board = self.stays[place as usize];
                    to_position = service.network.calls(on_board.pattern).len() as u32 - 1;
                    continue;
                }
            };
            let got_on_at = service.network.calls(pattern)[step as usize].stop_no();
            let before = wait.after.map(|place| self.arrivals[place as usize]);
            let from_stop = match before {
                Some(before) => Some(before.stop_no),
                None => near_end.get(&got_on_at)?.end_stop,
            };
            legs.push(Leg::Walk(Walk {
                from_stop,
                to_stop: Some(got_on_at),
                seconds: wait.walk_s,
            }));
            let Some(before) = before else { break };
            (on_board, to_position) = (before.on_board, before.step);
        }
        legs.retain(|leg| !matches!(leg, Leg::Walk(walk) if walk.from_stop == walk.to_stop));
        legs.reverse();
        Some(legs)
    }
}
