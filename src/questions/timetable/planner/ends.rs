//! The walks that start and end a journey.

use std::collections::BTreeMap;

use super::heading::Heading;
use super::legs::Walk;
use super::service::Service;
use super::ways::walking_s;
use crate::answer::refusal::Outcome;
use crate::model::geo::Point;

/// Where a journey starts or ends.
#[derive(Clone, Copy)]
pub enum End<'a> {
    /// Any of these platforms.
    Stops(&'a [u32]),
    Point {
        point: Point,
        max_walk_m: f64,
    },
}

/// The walk between an end and a platform.
#[derive(Clone, Copy)]
pub struct Access {
    /// The end's own platform, unless it is a point.
    pub end_stop: Option<u32>,
    pub seconds: i32,
}

/// The shortest walk for each platform that has one.
pub type Accesses = BTreeMap<u32, Access>;

pub struct Ends {
    /// Of the start, and then of the end.
    pub(super) accesses: [Accesses; 2],
    /// All the way.
    pub(super) on_foot: Option<Walk>,
}

impl Ends {
    pub fn new(service: &Service<'_>, from: End<'_>, to: End<'_>) -> Outcome<Self> {
        let first = accesses(service, from, Heading::Forward)?;
        let last = accesses(service, to, Heading::Backward)?;
        let on_foot = match (from, to) {
            (_, End::Stops(stops)) => nearest(&first, stops).map(|(stop_no, access)| Walk {
                from_stop: access.end_stop,
                to_stop: Some(stop_no),
                seconds: access.seconds,
            }),
            (End::Stops(stops), _) => nearest(&last, stops).map(|(stop_no, access)| Walk {
                from_stop: Some(stop_no),
                to_stop: None,
                seconds: access.seconds,
            }),
            (End::Point { point, max_walk_m }, End::Point { point: other, .. }) => {
                (point.metres_to(other) <= max_walk_m).then(|| Walk {
                    from_stop: None,
                    to_stop: None,
                    seconds: walking_s(point, other),
                })
            }
        };
        Ok(Self {
            accesses: [first, last],
            on_foot,
        })
    }

    /// For the start, and then the end: whether no vehicle can be reached from it, and no walk leads all the way.
    pub fn are_cut_off(&self) -> [bool; 2] {
        self.accesses
            .each_ref()
            .map(|accesses| accesses.is_empty() && self.on_foot.is_none())
    }
}

fn nearest(accesses: &Accesses, stops: &[u32]) -> Option<(u32, Access)> {
    let reached = stops
        .iter()
        .filter_map(|stop_no| Some((*stop_no, *accesses.get(stop_no)?)));
    reached.min_by_key(|(_, access)| access.seconds)
}

fn accesses(service: &Service<'_>, end: End<'_>, heading: Heading) -> Outcome<Accesses> {
    let network = service.network;
    Ok(match end {
        End::Point { point, max_walk_m } => {
            let access = |stop_no| {
                Some((
                    stop_no,
                    Access {
                        end_stop: None,
                        seconds: walking_s(point, network.stop(stop_no).point?),
                    },
                ))
            };
            network
                .within(point, max_walk_m)
                .into_iter()
                .filter_map(access)
                .collect()
        }
        End::Stops(stops) => {
            let from = |own, seconds| Access {
                end_stop: Some(own),
                seconds,
            };
            let mut found: Accesses = stops.iter().map(|&own| (own, from(own, 0))).collect();
            for &own in stops {
                for way in service.ways(own, heading)?.iter() {
                    if let Some(seconds) = way.on_foot_s(network)
                        && found
                            .get(&way.stop_no)
                            .is_none_or(|known| seconds < known.seconds)
                    {
                        found.insert(way.stop_no, from(own, seconds));
                    }
                }
            }
            found
        }
    })
}
