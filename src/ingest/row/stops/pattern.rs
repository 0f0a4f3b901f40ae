//! Where trips that should call at the same stops begin and end, as their rows together show.

use foldhash::{HashMap, HashSet};

use super::visit::Visit;
use crate::model::trip::Field;

/// A stop by its id, or else by its place in the schedule.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Stop<'a> {
    Named(&'a str),
    Numbered(u32),
}

impl<'a> Stop<'a> {
    pub fn of(visit: &'a Visit) -> Option<Self> {
        match visit.cells.get(Field::StopId) {
            "" => visit.marks.scheduled_sequence.map(Self::Numbered),
            id => Some(Self::Named(id)),
        }
    }
}

pub struct Ends<'a> {
    /// `None` where the trips start in several places, none of which another passes.
    pub first: Option<Stop<'a>>,
    pub last: Stop<'a>,
}

/// The stops at one end of the trips.
#[derive(Default)]
struct Candidates<'a> {
    at_the_end: HashSet<Stop<'a>>,
    elsewhere: HashSet<Stop<'a>>,
    /// At the end of a trip that also calls there on its way, as a circular one does.
    in_a_loop: HashSet<Stop<'a>>,
}

impl<'a> Candidates<'a> {
    fn add(&mut self, end: Stop<'a>, others: &[Stop<'a>]) {
        self.at_the_end.insert(end);
        self.elsewhere.extend(others);
        if others.contains(&end) {
            self.in_a_loop.insert(end);
        }
    }

    /// The only end that no trip goes beyond.
    fn furthest(&self) -> Option<Stop<'a>> {
        let mut ends = self
            .at_the_end
            .iter()
            .filter(|end| !self.elsewhere.contains(end) || self.in_a_loop.contains(end));
        ends.next().copied().filter(|_| ends.next().is_none())
    }
}

/// `None` where the trips do not follow one list of stops after all.
pub fn common_ends<'a>(trips: impl Iterator<Item = &'a [Visit]>) -> Option<Ends<'a>> {
    let mut firsts = Candidates::default();
    let mut lasts = Candidates::default();
    let mut by_place = HashMap::default();
    for visits in trips {
        let mut stops = Vec::new();
        for visit in visits {
            let Some(stop) = Stop::of(visit) else {
                continue;
            };
            if visit
                .marks
                .scheduled_sequence
                .is_some_and(|place| *by_place.entry(place).or_insert(stop) != stop)
            {
                return None;
            }
            stops.push(stop);
        }
        stops.dedup();
        if let Some(((&first, after), (&last, before))) =
            stops.split_first().zip(stops.split_last())
        {
            firsts.add(first, after);
            lasts.add(last, before);
        }
    }
    Some(Ends {
        first: firsts.furthest(),
        last: lasts.furthest()?,
    })
}
