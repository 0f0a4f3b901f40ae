//! The part of a search's round in which riders stay on board from one trip to the next.

use foldhash::HashMap;

use super::heading::Heading;
use super::runs::Runs;
use super::service::Service;
use super::through::DayRun;
use super::trail::{Boarding, OnBoard, Trail};
use crate::error::Result;

#[derive(Default)]
pub struct Staying {
    /// This round's runs that a rider is on at their last stop, and that may go on.
    to_follow: Vec<OnBoard>,
    /// For each link. Following one again would take more vehicles to the same stops at the same times.
    is_followed: Vec<bool>,
    /// By pattern and day: the first run that was ridden from its start. Later ones reach no stop sooner.
    first_entered: HashMap<[u32; 2], u32>,
}

impl Staying {
    /// `first` is the first run that can be caught. A later one may go on where that does not.
    pub fn note(&mut self, first: OnBoard, runs: Runs<'_>, bound: i32) {
        let in_time = (first.run..runs.count as u32)
            .take_while(|&run| runs.reaches(run as usize, runs.calls.len() - 1) <= bound);
        self.to_follow
            .extend(in_time.map(|run| OnBoard { run, ..first }));
    }

    /// The runs that those noted go on as, and that are worth riding.
    pub fn follow<'a>(
        &mut self,
        service: &Service<'a>,
        heading: Heading,
        bound: i32,
        trail: &mut Trail,
    ) -> Result<Vec<(OnBoard, Runs<'a>)>> {
        let mut to_ride = Vec::new();
        self.is_followed.resize(service.through.links.len(), false);
        self.to_follow.reverse();
        while let Some(before) = self.to_follow.pop() {
            let run_nos = &service.network.pattern(before.pattern).runs;
            let own = DayRun {
                pattern: before.pattern,
                day: before.day,
                run_no: run_nos.start + heading.place(before.run as usize, run_nos.len()) as u32,
            };
            for (link, next) in service.through.after(own, heading) {
                let was_followed = std::mem::replace(&mut self.is_followed[link], true);
                if was_followed || !service.is_usable(next.pattern) {
                    continue;
                }
                let runs = service.runs(next.pattern, next.day, heading)?;
                let first_run_no = service.network.pattern(next.pattern).runs.start;
                let run = heading.place((next.run_no - first_run_no) as usize, runs.count);
                if runs.leaves(run, 0) > bound {
                    continue;
                }
                let on_board = OnBoard {
                    pattern: next.pattern,
                    day: next.day,
                    run: run as u32,
                    step: 0,
                    boarding: Boarding::Stayed(trail.stays.len() as u32),
                };
                trail.stays.push(before);
                self.to_follow.push(on_board);
                let first_entered = self.first_entered.entry([next.pattern, next.day]);
                let first_entered = first_entered.or_insert(u32::MAX);
                if on_board.run < *first_entered {
                    *first_entered = on_board.run;
                    to_ride.push((on_board, runs));
                }
            }
        }
        Ok(to_ride)
    }
}
