//! The feed's stops, patterns and transfer rules, read once for every search. Times are read as they are needed.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::grouped::Grouped;
use super::heading::Heading;
use crate::answer::context::Context;
use crate::error::Result;
use crate::model::geo::Point;
use crate::questions::timetable::shared::versions::TransferVersions;
use crate::store::pattern_cache::{Call, Times};
use crate::store::sql;

/// Over three years. No time in a search is further from its start, so that sums of times cannot overflow.
pub const FOREVER_S: i32 = 100_000_000;

pub fn bounded(seconds: i64) -> i32 {
    seconds.clamp(-i64::from(FOREVER_S), FOREVER_S.into()) as i32
}

#[derive(Clone, Copy, Default)]
pub struct Node {
    pub point: Option<Point>,
    pub parent_no: Option<u32>,
    /// By heading: whether a rule here tells apart the vehicles that a search gets off.
    tells_vehicles_apart: [bool; 2],
}

pub struct Pattern {
    pub route_no: u32,
    pub service_no: u32,
    pub trip_no: Option<u32>,
    pub runs: Range<u32>,
    pub start_s: i32,
    pub end_s: i32,
    calls: Range<u32>,
    times: OnceLock<Box<[u8]>>,
    least_hops: OnceLock<Box<[i32]>>,
}

/// A pattern's call at a stop.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Visit {
    /// A place in [`Network::patterns`].
    pub pattern: u32,
    pub position: u32,
}

/// A row of transfers.txt.
pub struct Rule {
    /// Where the rider gets off, and then on.
    pub ends: [RuleEnd; 2],
    pub kind: u8,
    pub seconds: Option<i32>,
    /// Of the timetable.
    pub version_no: usize,
}

pub struct RuleEnd {
    pub stop_no: u32,
    pub route_no: Option<u32>,
    pub trip_no: Option<u32>,
}

impl RuleEnd {
    pub fn names_a_vehicle(&self) -> bool {
        self.route_no.or(self.trip_no).is_some()
    }
}

/// A platform on the map.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Spot {
    band: i32,
    lon_e7: i32,
    lat_e7: i32,
    stop_no: u32,
}

pub struct Network {
    /// By number; the first is no stop.
    stops: Vec<Node>,
    pub patterns: Vec<Pattern>,
    calls: Vec<Call>,
    visits: Grouped<Visit>,
    platforms: Grouped<u32>,
    /// In order.
    map: Vec<Spot>,
    pub rules: Vec<Rule>,
    /// By heading: places in `rules`, by the stop at which a search gets off.
    rules_at: [Grouped<u32>; 2],
    pub longest_run_s: i64,
}

impl Network {
    pub fn of(cx: &Context<'_>) -> Result<Arc<Self>> {
        cx.data.memo.get(|| Self::read(cx))
    }

    fn read(cx: &Context<'_>) -> Result<Self> {
        let mut stops = vec![Node::default()];
        let mut map = Vec::new();
        let mut platforms = Vec::new();
        cx.look_up(sql!("timetable/network_stops.sql"), [], |row| {
            let stop_no = row.get(0)?;
            let point = Point::new(row.get(1)?, row.get(2)?).filter(Point::is_known);
            let parent_no: Option<u32> = row.get(3)?;
            if row.get("is_platform")? {
                map.extend(point.map(|point| Spot {
                    band: point.band() as i32,
                    lon_e7: point.lon_e7,
                    lat_e7: point.lat_e7,
                    stop_no,
                }));
                platforms.extend(parent_no.map(|station_no| (station_no, stop_no)));
            }
            stops.push(Node {
                point,
                parent_no,
                ..Node::default()
            });
            Ok(())
        })?;
        map.sort_unstable();
        let platforms = Grouped::new(platforms.iter().copied());

        let mut calls = Vec::new();
        let patterns = read_patterns(cx, &mut calls)?;
        let visits = Grouped::new((0..).zip(&patterns).flat_map(|(pattern, own)| {
            let calls = &calls;
            (0..).zip(own.calls.clone()).map(move |(position, call)| {
                (calls[call as usize].stop_no(), Visit { pattern, position })
            })
        }));

        let rules = read_rules(cx)?;
        for (heading, end) in rules.iter().flat_map(|rule| rule.ends.iter().enumerate()) {
            for &stop_no in platforms.of(end.stop_no).iter().chain([&end.stop_no]) {
                if let Some(stop) = stops.get_mut(stop_no as usize) {
                    stop.tells_vehicles_apart[heading] |= end.names_a_vehicle();
                }
            }
        }
        let rules_at = [0, 1].map(|end| {
            Grouped::new(
                rules
                    .iter()
                    .map(move |rule| rule.ends[end].stop_no)
                    .zip(0..),
            )
        });
        let longest_run_s =
            cx.look_up_one(sql!("timetable/longest_run.sql"), [], |row| row.get(0))?;
        Ok(Self {
            stops,
            patterns,
            calls,
            visits,
            platforms,
            map,
            rules,
            rules_at,
            longest_run_s,
        })
    }

    /// The length of a list that has a place for each stop number.
    pub fn stop_places(&self) -> usize {
        self.stops.len()
    }

    pub fn stop(&self, stop_no: u32) -> Node {
        self.stops
            .get(stop_no as usize)
            .copied()
            .unwrap_or_default()
    }

    /// Then a later arrival can be the better one.
    pub fn tells_vehicles_apart(&self, stop_no: u32, heading: Heading) -> bool {
        self.stop(stop_no).tells_vehicles_apart[heading as usize]
    }

    pub fn visits(&self, stop_no: u32) -> &[Visit] {
        self.visits.of(stop_no)
    }

    pub fn pattern(&self, pattern: u32) -> &Pattern {
        &self.patterns[pattern as usize]
    }

    pub fn calls(&self, pattern: u32) -> &[Call] {
        let Range { start, end } = self.pattern(pattern).calls;
        &self.calls[start as usize..end as usize]
    }

    /// The stops inside a station; none for anything else.
    pub fn platforms(&self, station_no: u32) -> &[u32] {
        self.platforms.of(station_no)
    }

    /// Places in `rules`: those for getting off at a stop, or at its station.
    pub fn rules_at(&self, stop_no: u32, heading: Heading) -> impl Iterator<Item = u32> {
        let places = [stop_no].into_iter().chain(self.stop(stop_no).parent_no);
        places
            .flat_map(move |place| self.rules_at[heading as usize].of(place))
            .copied()
    }

    pub fn times(&self, cx: &Context<'_>, pattern: u32) -> Result<Times<'_>> {
        let held = &self.pattern(pattern).times;
        if let Some(packed) = held.get() {
            return Ok(Times::new(packed));
        }
        let packed = cx.look_up_one(sql!("timetable/pattern_times.sql"), [pattern + 1], |row| {
            Ok(row.get_ref(0)?.as_blob()?.into())
        })?;
        Ok(Times::new(held.get_or_init(|| packed)))
    }

    /// The least time that any run takes from each stop of a pattern to the next.
    pub fn least_hops(&self, cx: &Context<'_>, pattern: u32) -> Result<&[i32]> {
        let own = self.pattern(pattern);
        if let Some(hops) = own.least_hops.get() {
            return Ok(hops);
        }
        let times = self.times(cx, pattern)?;
        let least = |position: usize| {
            let hops = (0..own.runs.len())
                .map(|run| times.arrival_s(run, position) - times.departure_s(run, position - 1));
            bounded(hops.min().unwrap_or(0).max(0))
        };
        Ok(own
            .least_hops
            .get_or_init(|| (1..own.calls.len()).map(least).collect()))
    }

    /// The platforms within `radius_m`.
    pub fn within(&self, centre: Point, radius_m: f64) -> Vec<u32> {
        let (bands, spans) = centre.surroundings(radius_m);
        let mut found = Vec::new();
        for (band, span) in bands.flat_map(|band| spans.iter().map(move |span| (band, span))) {
            let key = |spot: &Spot| (i64::from(spot.band), i64::from(spot.lon_e7));
            let first = self
                .map
                .partition_point(|spot| key(spot) < (band, *span.start()));
            let in_box = self.map[first..]
                .iter()
                .take_while(|spot| key(spot) <= (band, *span.end()));
            let is_near = |spot: &&Spot| {
                centre.metres_to(Point {
                    lat_e7: spot.lat_e7,
                    lon_e7: spot.lon_e7,
                }) <= radius_m
            };
            found.extend(in_box.filter(is_near).map(|spot| spot.stop_no));
        }
        found
    }
}

/// Adds their calls to `calls`.
fn read_patterns(cx: &Context<'_>, calls: &mut Vec<Call>) -> Result<Vec<Pattern>> {
    cx.look_up(sql!("timetable/network_patterns.sql"), [], |row| {
        let first_call = calls.len() as u32;
        calls.extend(Call::unpack(row.get_ref(7)?.as_blob()?));
        Ok(Pattern {
            route_no: row.get(0)?,
            service_no: row.get(1)?,
            trip_no: row.get(2)?,
            runs: row.get(3)?..row.get::<_, u32>(4)?.saturating_add(1),
            start_s: bounded(row.get(5)?),
            end_s: bounded(row.get(6)?),
            calls: first_call..calls.len() as u32,
            times: OnceLock::new(),
            least_hops: OnceLock::new(),
        })
    })
}

fn read_rules(cx: &Context<'_>) -> Result<Vec<Rule>> {
    let versions = TransferVersions::of(cx)?;
    cx.look_up(sql!("timetable/transfer_rules.sql"), [], |row| {
        let end = |first: usize| -> rusqlite::Result<RuleEnd> {
            Ok(RuleEnd {
                stop_no: row.get(first)?,
                route_no: row.get(first + 1)?,
                trip_no: row.get(first + 2)?,
            })
        };
        let seconds = row
            .get::<_, Option<i64>>(7)?
            .map(|seconds| bounded(seconds.max(0)));
        Ok(Rule {
            ends: [end(0)?, end(3)?],
            version_no: versions.number(row.get(8)?),
            kind: row.get(6)?,
            seconds,
        })
    })
}
