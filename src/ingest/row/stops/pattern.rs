//! Where trips that should call at the same stops begin and end, as their rows together show.

use foldhash::{HashMap, HashSet};

use super::stop_row::StopRow;

/// A stop by its id, or else by its place in the schedule.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Stop {
    Named(u32),
    Numbered(u32),
}

impl Stop {
    pub fn of(row: &StopRow) -> Option<Self> {
        match row.call.stop {
            0 => row
                .scheduled_sequence
                .map(|place| Self::Numbered(place.get())),
            id => Some(Self::Named(id)),
        }
    }
}

pub struct Ends {
    /// `None` where the trips start in several places, none of which another passes.
    pub first: Option<Stop>,
    pub last: Stop,
}

/// The stops at one end of the trips.
#[derive(Default)]
struct Candidates {
    at_the_end: HashSet<Stop>,
    elsewhere: HashSet<Stop>,
    /// At the end of a trip that also calls there on its way, as a circular one does.
    in_a_loop: HashSet<Stop>,
}

impl Candidates {
    fn add(&mut self, end: Stop, others: &[Stop]) {
        self.at_the_end.insert(end);
        self.elsewhere.extend(others);
        if others.contains(&end) {
            self.in_a_loop.insert(end);
        }
    }

    /// The only end that no trip goes beyond.
    fn furthest(&self) -> Option<Stop> {
        let mut ends = self
            .at_the_end
            .iter()
            .filter(|end| !self.elsewhere.contains(end) || self.in_a_loop.contains(end));
        ends.next().copied().filter(|_| ends.next().is_none())
    }
}

/// `None` where the trips do not follow one list of stops after all.
pub fn common_ends<'a>(trips: impl Iterator<Item = &'a [StopRow]>) -> Option<Ends> {
    let mut firsts = Candidates::default();
    let mut lasts = Candidates::default();
    let mut by_place = HashMap::default();
    let mut stops = Vec::new();
    // Trips that follow each other mostly have the same stops, which then add nothing.
    let mut stops_of_last_trip = Vec::new();
    for rows in trips {
        std::mem::swap(&mut stops, &mut stops_of_last_trip);
        stops.clear();
        for row in rows {
            let Some(stop) = Stop::of(row) else {
                continue;
            };
            if row
                .scheduled_sequence
                .is_some_and(|place| *by_place.entry(place).or_insert(stop) != stop)
            {
                return None;
            }
            stops.push(stop);
        }
        stops.dedup();
        if stops != stops_of_last_trip
            && let Some(((&first, after), (&last, before))) =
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
