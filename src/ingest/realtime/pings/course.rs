//! A trip's path, with its stops along it.

use std::collections::BTreeMap;

use super::chain::Chains;
use super::path::{Map, Path, Spot};
use crate::error::Result;
use crate::ingest::realtime::schedule::{Journey, Schedule};
use crate::model::geo::Point;

/// How far from a shape a ping may be, and how far a stop.
const PING_REACH_M: f64 = 60.0;
const STOP_REACH_M: f64 = 150.0;
/// With no shape, the road may stray from the straight line between two stops by this share of its length.
const STRAY_SHARE: f64 = 0.5;
/// Stops that face each other may seem this far out of order.
const OUT_OF_ORDER_M: f64 = 30.0;

#[derive(Clone, Copy)]
pub struct Post {
    pub spot: Spot,
    pub along_m: f64,
}

pub struct Course {
    pub map: Map,
    pub path: Path,
    /// One for each stop, unless it has no place on the path.
    pub posts: Vec<Option<Post>>,
}

impl Course {
    /// Along `shape` if four stops in five lie on it, and else straight from stop to stop.
    pub fn new(stops: &[Option<Point>], shape: &[Point]) -> Self {
        let map = Map::around(stops.iter().flatten().next().copied().unwrap_or(Point {
            lat_e7: 0,
            lon_e7: 0,
        }));
        let stops: Vec<Option<Spot>> = stops
            .iter()
            .map(|stop| stop.map(|point| map.spot(point)))
            .collect();
        let shape: Vec<Spot> = shape.iter().map(|&point| map.spot(point)).collect();
        let posts = on_shape(&stops, &shape);
        if 5 * posts.iter().flatten().count() >= 4 * stops.len() {
            return Self {
                map,
                path: Path::new(&shape, |_| PING_REACH_M),
                posts,
            };
        }
        let mut last: Option<Post> = None;
        let post = |stop: &Option<Spot>| {
            let spot = (*stop)?;
            last = Some(Post {
                spot,
                along_m: last.map_or(0.0, |last| last.along_m + last.spot.metres_to(spot)),
            });
            last
        };
        let line: Vec<Spot> = stops.iter().flatten().copied().collect();
        Self {
            map,
            path: Path::new(&line, |length_m| PING_REACH_M.max(STRAY_SHARE * length_m)),
            posts: stops.iter().map(post).collect(),
        }
    }

    /// How far along the last stop that has a place is.
    pub fn end_m(&self) -> f64 {
        self.posts
            .iter()
            .flatten()
            .next_back()
            .map_or(0.0, |post| post.along_m)
    }
}

/// The courses along one shape.
#[derive(Default)]
pub struct Courses {
    shape_no: Option<u32>,
    shape: Vec<Point>,
    /// By the latitude and longitude of each stop.
    by_stops: BTreeMap<Vec<Option<[i32; 2]>>, Course>,
}

impl Courses {
    pub fn of(&mut self, journey: Journey, schedule: &mut Schedule<'_>) -> Result<&Course> {
        let shape_no = schedule.trip(journey).shape_no;
        if self.shape_no != shape_no {
            self.shape_no = shape_no;
            self.shape = schedule.shape(shape_no)?;
            self.by_stops.clear();
        }
        let stops = schedule.stops(journey)?;
        let points = || stops.iter().map(|stop| stop.site.point);
        let key = points().map(|point| point.map(|point| [point.lat_e7, point.lon_e7]));
        let course = || Course::new(&Vec::from_iter(points()), &self.shape);
        Ok(self.by_stops.entry(key.collect()).or_insert_with(course))
    }
}

/// As many stops as can be, as near as can be, and never backwards.
fn on_shape(stops: &[Option<Spot>], shape: &[Spot]) -> Vec<Option<Post>> {
    let known: Vec<(usize, Spot)> = stops
        .iter()
        .enumerate()
        .filter_map(|(place, spot)| Some((place, (*spot)?)))
        .collect();
    let chains = Chains::new(
        &Path::new(shape, |_| STOP_REACH_M),
        known.iter().map(|&(_, spot)| spot),
        |place| 2.0 * STOP_REACH_M - place.off_m,
        |from, to| {
            Some((to.place.along_m - from.place.along_m).min(0.0))
                .filter(|&step| step >= -OUT_OF_ORDER_M)
        },
    );
    let mut posts = vec![None; stops.len()];
    let mut along_m = 0.0;
    for link in chains.best(usize::MAX) {
        let (place, spot) = known[link.point];
        along_m = link.place.along_m.max(along_m);
        posts[place] = Some(Post { spot, along_m });
    }
    posts
}
