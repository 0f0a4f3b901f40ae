//! Chooses a journey by a criterion, and those that follow it.

use super::ends::Ends;
use super::heading::Heading::{self, Backward, Forward};
use super::least_time::least_times;
use super::legs::{Journey, Leg};
use super::search::{Goal, Guide, Query, Search};
use super::service::Service;
use crate::answer::refusal::Outcome;
use crate::model::named_enum;

/// The search for the fastest journey tries this much of the window at a time. A longer stretch prunes less.
const STRETCH_S: i32 = 1800;

named_enum! {
    Criterion {
        Earliest = "earliest",
        Fastest = "fastest",
        FewestChanges = "fewest_changes",
    }
}

pub struct Planner<'a> {
    pub service: &'a Service<'a>,
    pub ends: &'a Ends,
    pub criterion: Criterion,
    /// The window ends at the time asked for, and a later journey is better than an earlier one.
    pub arrives_by: bool,
    pub max_rides: usize,
}

/// From a departure to an arrival, or the times within which those must be.
#[derive(Clone, Copy)]
struct Span {
    from: i32,
    until: i32,
}

impl Planner<'_> {
    /// Walking all the way is a journey with no change, and wins a tie.
    pub fn best(&self) -> Outcome<Option<Journey>> {
        let window = Span {
            from: 0,
            until: self.service.length_s,
        };
        let on_foot = self
            .ends
            .on_foot
            .filter(|walk| walk.seconds <= window.until)
            .map(|walk| {
                let departure = if self.arrives_by {
                    window.until - walk.seconds
                } else {
                    0
                };
                Journey {
                    departure,
                    arrival: departure + walk.seconds,
                    legs: vec![Leg::Walk(walk)],
                }
            });
        let beating_it = match &on_foot {
            Some(walk) if self.arrives_by => Span {
                from: walk.departure + 1,
                ..window
            },
            Some(walk) => Span {
                until: walk.arrival - 1,
                ..window
            },
            None => window,
        };
        let riding = match self.criterion {
            Criterion::Earliest => self.nearest(beating_it, self.max_rides, Goal::Time)?,
            Criterion::FewestChanges if on_foot.is_some() => {
                self.nearest(beating_it, 1, Goal::FewestRides)?
            }
            Criterion::FewestChanges => self.nearest(window, self.max_rides, Goal::FewestRides)?,
            Criterion::Fastest => self.fastest(window)?.filter(|ride| {
                on_foot
                    .as_ref()
                    .is_none_or(|walk| ride.duration_s() < walk.duration_s())
            }),
        };
        Ok(riding.or(on_foot))
    }

    /// Each leaves after the one before and arrives as early as it can; for an arrival time, the other way round.
    /// A walk can start at any time, so it has none.
    pub fn alternatives(&self, best: &Journey, count: usize) -> Outcome<Vec<Journey>> {
        let rides = best.vehicle_count();
        let max_rides = if self.criterion == Criterion::FewestChanges {
            rides
        } else {
            self.max_rides
        };
        let mut found = Vec::<Journey>::new();
        while found.len() < count && rides > 0 {
            let last = found.last().unwrap_or(best);
            let rest = match self.arrives_by {
                true => Span {
                    from: 0,
                    until: last.arrival - 1,
                },
                false => Span {
                    from: last.departure + 1,
                    until: self.service.length_s,
                },
            };
            let Some(next) = self.nearest(rest, max_rides, Goal::Time)? else {
                break;
            };
            found.push(next);
        }
        Ok(found)
    }

    fn search<'s>(
        &'s self,
        heading: Heading,
        span: Span,
        max_rides: usize,
        guide: Guide<'s>,
    ) -> Outcome<Search<'s>> {
        Search::run(
            self.service,
            self.ends,
            query(heading, span, max_rides, guide),
        )
    }

    /// The earliest arrival, by the fewest rides, leaving as late as it can. For an arrival time: the latest
    /// departure, by the fewest rides, arriving as early as it can.
    fn nearest(&self, span: Span, max_rides: usize, goal: Goal) -> Outcome<Option<Journey>> {
        let heading = if self.arrives_by { Backward } else { Forward };
        let first = Search::run(
            self.service,
            self.ends,
            Query {
                goal,
                ..query(heading, span, max_rides, Guide::None)
            },
        )?;
        let Some(best) = first.best else {
            return Ok(None);
        };
        if self.arrives_by {
            return self.following(&first, span.until, best.rides);
        }
        let back = self.search(
            Backward,
            Span {
                until: best.time,
                ..span
            },
            best.rides,
            Guide::Opposite(&first.stops),
        )?;
        self.following(&back, best.time, best.rides)
    }

    /// The journey that leaves when the search `back` found, and takes the first vehicle that it can at each change.
    fn following(
        &self,
        back: &Search<'_>,
        until: i32,
        max_rides: usize,
    ) -> Outcome<Option<Journey>> {
        let Some(latest) = back.best else {
            return Ok(None);
        };
        let span = Span {
            from: Backward.signed(latest.time),
            until,
        };
        Ok(self
            .search(Forward, span, max_rides, Guide::Opposite(&back.stops))?
            .journey())
    }

    /// Goes through the journeys that no other both leaves after and arrives before, looking only for faster ones.
    fn fastest(&self, window: Span) -> Outcome<Option<Journey>> {
        let Some(mut fastest) = self.tightest(window, Guide::None)? else {
            return Ok(None);
        };
        let least = least_times(
            self.service,
            &self.ends.accesses[1],
            fastest.length_s() + STRETCH_S,
        )?;
        let guide = Guide::LeastTime(&least);
        let mut from = fastest.from + 1;
        while from <= window.until {
            let until = window.until.min(from + STRETCH_S + fastest.length_s());
            let Some(found) = self.tightest(Span { from, until }, guide)? else {
                from = if until == window.until {
                    until + 1
                } else {
                    from + STRETCH_S + 1
                };
                continue;
            };
            if found.length_s() < fastest.length_s() + i32::from(self.arrives_by) {
                fastest = found;
            }
            from = found.from + 1;
        }
        Ok(self
            .search(Forward, fastest, self.max_rides, guide)?
            .journey())
    }

    /// The earliest arrival within `span`, and the latest departure that makes it.
    fn tightest(&self, span: Span, guide: Guide<'_>) -> Outcome<Option<Span>> {
        let out = self.search(Forward, span, self.max_rides, guide)?;
        let Some(earliest) = out.best else {
            return Ok(None);
        };
        let span = Span {
            until: earliest.time,
            ..span
        };
        let back = self.search(Backward, span, self.max_rides, Guide::Opposite(&out.stops))?;
        Ok(back.best.map(|latest| Span {
            from: Backward.signed(latest.time),
            ..span
        }))
    }
}

impl Span {
    fn length_s(self) -> i32 {
        self.until - self.from
    }
}

fn query(heading: Heading, span: Span, max_rides: usize, guide: Guide<'_>) -> Query<'_> {
    let [start, bound] = heading
        .ordered([span.from, span.until])
        .map(|time| heading.signed(time));
    Query {
        heading,
        start,
        bound,
        max_rides,
        goal: Goal::Time,
        guide,
    }
}
