//! Where a rider can go between two vehicles, and how long it takes.

use std::borrow::Cow;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::heading::Heading;
use super::network::{FOREVER_S, Network, Pattern, Rule, RuleEnd};
use crate::answer::context::Context;
use crate::error::Result;
use crate::model::geo::Point;

/// In a straight line.
const WALKING_M_PER_S: f64 = 1.2;

/// From one stop. The work grows with the square of a crowd of stops, and no real place has this many.
pub const MOST_WAYS: usize = 1000;
/// Past this many ways and rules, a stop's are worked out each time, so that memory is bounded.
const MOST_REMEMBERED: usize = 3_000_000;

const TIMED: u8 = 1;
const NOT_POSSIBLE: u8 = 3;
const IN_SEAT: u8 = 4;

pub fn walking_s(from: Point, to: Point) -> i32 {
    (from.metres_to(to) / WALKING_M_PER_S).ceil() as i32
}

/// From the stop at which a search gets off to one at which it can get on.
#[derive(Clone)]
pub struct Way {
    pub stop_no: u32,
    pub walk_s: i32,
    /// Most ways have no rule, and are kept small.
    ruled: Option<Box<Ruled>>,
}

#[derive(Clone)]
struct Ruled {
    /// Whether it can be walked where no rule fits.
    is_walkable: bool,
    /// Whether some rule names the vehicle that the search gets on.
    names_next_vehicle: bool,
    /// In the rider's order.
    stops: [u32; 2],
    /// Places in the network's.
    rules: Vec<u32>,
}

/// Every stop's ways, for one longest walk and one version's rules. Each is worked out when a search first needs it.
pub struct Ways {
    max_walk_m: f64,
    version_no: usize,
    /// By heading, and then by stop number.
    known: [OnceLock<Vec<OfStop>>; 2],
    remembered: AtomicUsize,
}

type OfStop = OnceLock<Box<[Way]>>;

/// Calls seldom change the longest walk, so only the last one's ways are kept.
#[derive(Default)]
struct LastUsed(Mutex<Option<Arc<Ways>>>);

impl Ways {
    pub fn of(cx: &Context<'_>, max_walk_m: f64, version_no: usize) -> Result<Arc<Self>> {
        let last = cx.data.memo.get(|| Ok(LastUsed::default()))?;
        let mut last = last.0.lock().unwrap_or_else(PoisonError::into_inner);
        last.take_if(|ways| (ways.max_walk_m, ways.version_no) != (max_walk_m, version_no));
        Ok(last
            .get_or_insert_with(|| {
                Arc::new(Self {
                    max_walk_m,
                    version_no,
                    known: Default::default(),
                    remembered: AtomicUsize::new(0),
                })
            })
            .clone())
    }

    /// In order of stop number. `None` where there are over [`MOST_WAYS`].
    #[inline]
    pub fn from(
        &self,
        network: &Network,
        stop_no: u32,
        heading: Heading,
    ) -> Option<Cow<'_, [Way]>> {
        let known = self.known[heading as usize].get_or_init(|| {
            (0..network.stop_places())
                .map(|_| OnceLock::new())
                .collect()
        });
        let Some(known) = known.get(stop_no as usize) else {
            return Some(Cow::Borrowed(&[]));
        };
        if let Some(ways) = known.get() {
            return Some(Cow::Borrowed(ways));
        }
        let ways = self.find(network, stop_no, heading)?;
        if self.remembered.load(Ordering::Relaxed) > MOST_REMEMBERED {
            return Some(ways.into());
        }
        let ruled = ways.iter().flat_map(|way| &way.ruled);
        let size = ways.len() + ruled.map(|ruled| 4 + ruled.rules.len()).sum::<usize>();
        self.remembered.fetch_add(size, Ordering::Relaxed);
        Some(Cow::Borrowed(known.get_or_init(|| ways.into())))
    }

    /// To the stop itself, the rest of its station, the stops nearby, and those that its rules lead to.
    fn find(&self, network: &Network, stop_no: u32, heading: Heading) -> Option<Vec<Way>> {
        let stop = network.stop(stop_no);
        let centre = stop.point.filter(|_| self.max_walk_m > 0.0);
        let mut walkable =
            centre.map_or_else(Vec::new, |centre| network.within(centre, self.max_walk_m));
        walkable.extend(
            stop.parent_no
                .iter()
                .flat_map(|&station_no| network.platforms(station_no)),
        );
        walkable.push(stop_no);
        walkable.sort_unstable();
        walkable.dedup();
        let way_to = |other_no| {
            let ends = stop.point.zip(network.stop(other_no).point);
            Way {
                stop_no: other_no,
                walk_s: ends.map_or(0, |(here, there)| walking_s(here, there)),
                ruled: None,
            }
        };
        let mut ways: Vec<Way> = walkable.into_iter().map(way_to).collect();
        for rule in network.rules_at(stop_no, heading) {
            let Rule {
                ends, version_no, ..
            } = &network.rules[rule as usize];
            // One that names a trip can fit only in its own version.
            if *version_no != self.version_no && ends.iter().all(|end| end.trip_no.is_none()) {
                continue;
            }
            let [_, next] = heading.ordered(ends.each_ref());
            for &other_no in network
                .platforms(next.stop_no)
                .iter()
                .chain([&next.stop_no])
            {
                let found = ways.binary_search_by_key(&other_no, |way| way.stop_no);
                let place = found.unwrap_or_else(|place| {
                    ways.insert(place, way_to(other_no));
                    place
                });
                let ruled = ways[place].ruled.get_or_insert_with(|| {
                    Box::new(Ruled {
                        is_walkable: found.is_ok(),
                        names_next_vehicle: false,
                        stops: heading.ordered([stop_no, other_no]),
                        rules: Vec::new(),
                    })
                });
                ruled.names_next_vehicle |= next.names_a_vehicle();
                ruled.rules.push(rule);
                if ways.len() > MOST_WAYS {
                    return None;
                }
            }
        }
        (ways.len() <= MOST_WAYS).then_some(ways)
    }
}

impl Way {
    pub fn names_next_vehicle(&self) -> bool {
        self.ruled
            .as_ref()
            .is_some_and(|ruled| ruled.names_next_vehicle)
    }

    /// `None` where the change cannot be made. `vehicles` are in the rider's order; one that no rule names may be left out.
    #[inline]
    pub fn change_s(
        &self,
        network: &Network,
        min_change_s: i32,
        vehicles: [Option<&Pattern>; 2],
    ) -> Option<i32> {
        self.decide(network, self.walk_s.max(min_change_s), 0, vehicles)
    }

    /// The walk at a journey's start or end. Only rules that name no route or trip speak for it, and no vehicle waits.
    pub fn on_foot_s(&self, network: &Network) -> Option<i32> {
        self.decide(network, self.walk_s, self.walk_s, [None; 2])
    }

    /// No change this way takes less.
    pub fn least_s(&self, network: &Network) -> i32 {
        let rules = self.ruled.iter().flat_map(|ruled| &ruled.rules);
        rules
            .map(|&rule| seconds(&network.rules[rule as usize], self.walk_s, 0))
            .fold(self.walk_s, i32::min)
    }

    /// The most specific rule decides; among equals, one for the platform wins over one for its station, and then the
    /// strictest.
    #[inline]
    fn decide(
        &self,
        network: &Network,
        usual_s: i32,
        timed_s: i32,
        vehicles: [Option<&Pattern>; 2],
    ) -> Option<i32> {
        let Some(ruled) = &self.ruled else {
            return Some(usual_s);
        };
        let rules = ruled
            .rules
            .iter()
            .map(|&rule| &network.rules[rule as usize]);
        let fitting = rules.filter(|rule| {
            rule.ends
                .iter()
                .zip(vehicles)
                .all(|(end, vehicle)| fits(end, vehicle))
        });
        let rank = |rule: &&Rule| {
            let specificity: u8 = rule.ends.iter().map(specificity).sum();
            let platform_count = rule
                .ends
                .iter()
                .zip(ruled.stops)
                .filter(|(end, stop_no)| end.stop_no == *stop_no)
                .count();
            (specificity, platform_count, seconds(rule, usual_s, timed_s))
        };
        match fitting.max_by_key(rank) {
            Some(rule) if rule.kind == NOT_POSSIBLE => None,
            Some(rule) => Some(seconds(rule, usual_s, timed_s)),
            None => ruled.is_walkable.then_some(usual_s),
        }
    }
}

fn fits(end: &RuleEnd, vehicle: Option<&Pattern>) -> bool {
    end.route_no
        .is_none_or(|route_no| Some(route_no) == vehicle.map(|vehicle| vehicle.route_no))
        && end
            .trip_no
            .is_none_or(|trip_no| Some(trip_no) == vehicle.and_then(|vehicle| vehicle.trip_no))
}

/// The reference's ranking: a trip counts for more than two routes.
fn specificity(end: &RuleEnd) -> u8 {
    if end.trip_no.is_some() {
        3
    } else {
        u8::from(end.route_no.is_some())
    }
}

fn seconds(rule: &Rule, usual_s: i32, timed_s: i32) -> i32 {
    match rule.kind {
        TIMED | IN_SEAT => timed_s,
        NOT_POSSIBLE => FOREVER_S + 1,
        _ => rule.seconds.unwrap_or(usual_s),
    }
}
