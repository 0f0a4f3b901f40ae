//! Where a rider can go between two vehicles, and how long it takes.

use std::rc::Rc;

use foldhash::HashMap;

use super::legs::Walk;
use super::network::{Line, Network};
use crate::answer::context::Context;
use crate::error::Result;
use crate::store::sql;

/// In a straight line.
const WALKING_M_PER_S: f64 = 1.2;

const TIMED: u8 = 1;
const NOT_POSSIBLE: u8 = 3;
const IN_SEAT: u8 = 4;
/// This only forbids staying on board; the change is then an ordinary one.
const NOT_IN_SEAT: u8 = 5;

/// What holds where transfers.txt says nothing.
#[derive(Clone, Copy)]
pub struct Terms {
    pub min_change_s: i64,
    pub max_walk_m: f64,
}

struct Rule {
    from_stop: u32,
    to_stop: u32,
    routes: [Option<u32>; 2],
    trips: [Option<u32>; 2],
    kind: u8,
    seconds: Option<i64>,
}

impl Rule {
    fn fits(&self, lines: [&Line; 2]) -> bool {
        (0..2).all(|end| {
            self.routes[end].is_none_or(|route_no| route_no == lines[end].route_no)
                && self.trips[end].is_none_or(|trip_no| Some(trip_no) == lines[end].trip_no)
        })
    }

    /// The reference's ranking: a trip counts for more than two routes.
    fn specificity(&self) -> u8 {
        (0..2)
            .map(|end| {
                if self.trips[end].is_some() {
                    3
                } else {
                    u8::from(self.routes[end].is_some())
                }
            })
            .sum()
    }
}

/// A stop that can be reached from another.
pub struct Way {
    pub walk: Walk,
    /// Whether it can be reached where no rule fits.
    is_walkable: bool,
    rules: Vec<Rc<Rule>>,
}

/// Every way on from a stop.
pub struct Ways {
    pub ways: Vec<Way>,
    /// Some rule names the arriving route or trip, so a later arrival can be the better one.
    pub depend_on_line: bool,
}

pub struct Change {
    pub seconds: i64,
    pub stays_on_board: bool,
}

pub struct Changes<'a> {
    network: &'a Network,
    terms: Terms,
    known: HashMap<u32, Rc<Ways>>,
}

impl<'a> Changes<'a> {
    pub fn new(network: &'a Network, terms: Terms) -> Self {
        Self {
            network,
            terms,
            known: HashMap::default(),
        }
    }

    /// To the stop itself, the rest of its station, and the stops nearby, in order of number.
    fn walks(&self, from_stop: u32) -> Vec<Walk> {
        let (stop, radius_m) = (self.network.stop(from_stop), self.terms.max_walk_m);
        let centre = stop.point.filter(|_| radius_m > 0.0);
        let mut stops =
            centre.map_or_else(Vec::new, |centre| self.network.within(centre, radius_m));
        stops.extend(
            stop.parent_no
                .iter()
                .flat_map(|&station_no| self.network.platforms(station_no)),
        );
        stops.push(from_stop);
        stops.sort_unstable();
        stops.dedup();
        stops
            .into_iter()
            .map(|to_stop| self.walk(from_stop, to_stop))
            .collect()
    }

    fn walk(&self, from_stop: u32, to_stop: u32) -> Walk {
        let ends = self
            .network
            .stop(from_stop)
            .point
            .zip(self.network.stop(to_stop).point);
        let seconds = ends
            .map_or(0.0, |(from, to)| from.metres_to(to) / WALKING_M_PER_S)
            .ceil() as i64;
        Walk {
            from_stop,
            to_stop,
            seconds,
        }
    }

    pub fn ways(&mut self, cx: &Context<'_>, from_stop: u32) -> Result<Rc<Ways>> {
        if let Some(known) = self.known.get(&from_stop) {
            return Ok(known.clone());
        }
        let walkable = |walk| Way {
            walk,
            is_walkable: true,
            rules: Vec::new(),
        };
        let mut ways: Vec<Way> = self.walks(from_stop).into_iter().map(walkable).collect();
        let rules = self.rules(cx, from_stop)?;
        for rule in &rules {
            for &to_stop in self
                .network
                .platforms(rule.to_stop)
                .iter()
                .chain([&rule.to_stop])
            {
                let place = ways
                    .binary_search_by_key(&to_stop, |way| way.walk.to_stop)
                    .unwrap_or_else(|place| {
                        ways.insert(
                            place,
                            Way {
                                is_walkable: false,
                                ..walkable(self.walk(from_stop, to_stop))
                            },
                        );
                        place
                    });
                ways[place].rules.push(rule.clone());
            }
        }
        let depend_on_line = rules
            .iter()
            .any(|rule| rule.routes[0].or(rule.trips[0]).is_some());
        Ok(self
            .known
            .entry(from_stop)
            .or_insert(Rc::new(Ways {
                ways,
                depend_on_line,
            }))
            .clone())
    }

    /// Those of the stop and of its station.
    fn rules(&self, cx: &Context<'_>, stop_no: u32) -> Result<Vec<Rc<Rule>>> {
        let (stop, mut rules) = (self.network.stop(stop_no), Vec::new());
        let of_station = stop
            .parent_no
            .and_then(|station_no| self.network.stop(station_no).transfers);
        for range in stop.transfers.into_iter().chain(of_station) {
            rules.extend(
                cx.look_up(sql!("timetable/transfer_rules.sql"), range, |row| {
                    let (
                        from_stop,
                        to_stop,
                        from_route,
                        to_route,
                        from_trip,
                        to_trip,
                        kind,
                        seconds,
                    ) = row.try_into()?;
                    let (routes, trips) = ([from_route, to_route], [from_trip, to_trip]);
                    Ok(Rc::new(Rule {
                        from_stop,
                        to_stop,
                        routes,
                        trips,
                        kind,
                        seconds,
                    }))
                })?,
            );
        }
        rules.retain(|rule| rule.kind != NOT_IN_SEAT);
        Ok(rules)
    }

    /// `None` where the change cannot be made. The most specific rule decides; among equals, one for the
    /// platform wins over one for its station, and then the strictest.
    pub fn between(&self, way: &Way, lines: [&Line; 2]) -> Option<Change> {
        let usual = way.walk.seconds.max(self.terms.min_change_s);
        way.decide(usual, 0, |rule| rule.fits(lines))
    }
}

impl Way {
    /// The walk at a journey's start or end. Only rules that name no route or trip speak for it, and no vehicle waits.
    pub fn on_foot(&self) -> Option<Walk> {
        if self.walk.from_stop == self.walk.to_stop {
            return Some(self.walk);
        }
        let change = self.decide(self.walk.seconds, self.walk.seconds, |rule| {
            rule.specificity() == 0
        })?;
        Some(Walk {
            seconds: change.seconds,
            ..self.walk
        })
    }

    fn decide(&self, usual: i64, timed: i64, fits: impl Fn(&Rule) -> bool) -> Option<Change> {
        let seconds = |rule: &Rule| match rule.kind {
            TIMED | IN_SEAT => timed,
            NOT_POSSIBLE => i64::MAX,
            _ => rule.seconds.unwrap_or(usual),
        };
        let exactness = |rule: &Rule| {
            u8::from(rule.from_stop == self.walk.from_stop)
                + u8::from(rule.to_stop == self.walk.to_stop)
        };
        let fitting = self.rules.iter().filter(|rule| fits(rule));
        match fitting.max_by_key(|rule| (rule.specificity(), exactness(rule), seconds(rule))) {
            Some(rule) if rule.kind == NOT_POSSIBLE => None,
            Some(rule) => Some(Change {
                seconds: seconds(rule),
                stays_on_board: rule.kind == IN_SEAT,
            }),
            None => self.is_walkable.then_some(Change {
                seconds: usual,
                stays_on_board: false,
            }),
        }
    }
}
