//! A pattern's runs on one day, in the order and with the times of a search's heading.

use super::heading::Heading;
use super::network::bounded;
use crate::store::pattern_cache::{Call, Times};

#[derive(Clone, Copy)]
pub struct Runs<'a> {
    pub heading: Heading,
    pub origin: i32,
    pub times: Times<'a>,
    pub count: usize,
    pub calls: &'a [Call],
}

impl Runs<'_> {
    #[inline]
    pub fn call(self, step: usize) -> Call {
        self.calls[self.heading.place(step, self.calls.len())]
    }

    #[inline]
    pub fn leaves(self, run: usize, step: usize) -> i32 {
        self.time(run, step, self.heading)
    }

    #[inline]
    pub fn reaches(self, run: usize, step: usize) -> i32 {
        self.time(run, step, self.heading.opposite())
    }

    /// When a search with the heading `leaving` would leave.
    #[inline]
    fn time(self, run: usize, step: usize, leaving: Heading) -> i32 {
        let run = self.heading.place(run, self.count);
        let position = self.heading.place(step, self.calls.len());
        let time_s = match leaving {
            Heading::Forward => self.times.departure_s(run, position),
            Heading::Backward => self.times.arrival_s(run, position),
        };
        self.heading.signed(self.origin + bounded(time_s))
    }
}
