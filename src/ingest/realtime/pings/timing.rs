//! When a bus passed each stop. A time lies between two pings, and may be out by as much as the gap to the further one.

use super::course::{Course, Post};
use super::track::{Fix, TOP_SPEED};
use crate::ingest::realtime::sighting::Timed;
use crate::model::archive::{Basis, Evidence};

/// Between pings further apart than this, nothing is timed.
pub const LONGEST_GAP_S: u32 = 120;
/// A bus within this of a stop is at it, so that noise cannot make it leave. It takes about `MARGIN_S` to get that far.
const MARGIN_M: f64 = 30.0;
const MARGIN_S: u32 = 10;
/// Buses lay over within these of their first and last stops, and need never come nearer.
const START_ZONE_M: f64 = 100.0;
const END_ZONE_M: f64 = 150.0;
/// The pace of a bus in such a zone or in a queue, in metres a second.
const CRAWL: f64 = 2.0;
/// A bus that leaves its first stop, and minutes later has got no further than this, has only gone to a stand.
const STAND_M: f64 = 1000.0;
/// How long a bus may be off its path between such a zone and the road.
const LONGEST_DETOUR_S: u32 = 300;

/// One of the buses that ran a trip, with its time at each stop.
pub struct Bus<'a> {
    pub name: &'a str,
    pub times: Vec<Option<Timed>>,
}

/// For each stop its departure, and for the last its arrival.
pub fn times(fixes: &[Fix], course: &Course) -> Vec<Option<Timed>> {
    let [first, between @ .., last] = &course.posts[..] else {
        return Vec::new();
    };
    let length_m = course.end_m() - first.map_or(0.0, |first| first.along_m);
    let start = first.and_then(|first| departure(fixes, first, START_ZONE_M.min(length_m / 3.0)));
    let end = last.and_then(|last| arrival(fixes, last, END_ZONE_M.min(length_m / 3.0)));
    let on_course: Vec<(&Fix, f64)> = fixes
        .iter()
        .filter_map(|fix| Some((fix, fix.along_m?)))
        .collect();
    let furthest_m = on_course
        .last()
        .zip(*first)
        .map_or(0.0, |(&(_, last_m), first)| last_m - first.along_m);
    let watched_s = start
        .zip(fixes.last())
        .map_or(0, |(start, last)| last.at - start.at);
    if furthest_m < STAND_M.min(length_m / 3.0) && watched_s > LONGEST_DETOUR_S {
        return Vec::new();
    }
    let passed = |post: &Option<Post>| {
        let mark_m = (post.as_ref()?.along_m + MARGIN_M).min(course.end_m());
        let next = on_course.partition_point(|&(_, along_m)| along_m < mark_m);
        let time = crossing(
            *on_course.get(next.checked_sub(1)?)?,
            *on_course.get(next)?,
            mark_m,
            0,
        )?;
        (start.is_none_or(|start| start.at <= time.at) && end.is_none_or(|end| time.at <= end.at))
            .then_some(time)
    };
    [start]
        .into_iter()
        .chain(between.iter().map(passed))
        .chain([end])
        .collect()
}

/// When something that goes from one value to another at an even pace reaches `mark`.
fn crossing(
    (before, from): (&Fix, f64),
    (after, to): (&Fix, f64),
    mark: f64,
    least_uncertainty_s: u32,
) -> Option<Timed> {
    let gap_s = Some(after.at - before.at).filter(|&gap_s| gap_s <= LONGEST_GAP_S)?;
    let share = if to == from {
        1.0
    } else {
        ((mark - from) / (to - from)).clamp(0.0, 1.0)
    };
    let after_s = (share * f64::from(gap_s)).round() as u32;
    // Behind a frozen tracker, the bus may have been on its way for as long as a crawl would take.
    let crawl_s = (before.spot.metres_to(after.spot) / CRAWL) as u32;
    let unseen_s = after.frozen_s.min(crawl_s.saturating_sub(gap_s));
    let uncertainty_s = (after_s + unseen_s)
        .max(gap_s - after_s)
        .max(least_uncertainty_s)
        + MARGIN_S;
    Some(Timed {
        at: before.at + after_s,
        evidence: Evidence::new(Basis::Interpolated, uncertainty_s.into()),
    })
}

/// The last time that the bus left, so that a layover or a turn round the block is no early start.
fn departure(fixes: &[Fix], stop: Post, zone_m: f64) -> Option<Timed> {
    let apart_m = |place: usize| fixes[place].spot.metres_to(stop.spot);
    let away = (0..fixes.len()).find(|&place| {
        fixes[place].along_m > Some(stop.along_m + zone_m) && apart_m(place) > zone_m
    })?;
    let in_zone = (0..away).rfind(|&place| apart_m(place) <= zone_m)?;
    let since_s = fixes[away].at - fixes[in_zone].at;
    if since_s > LONGEST_DETOUR_S
        || fixes[away].along_m? - stop.along_m > TOP_SPEED * f64::from(since_s) + zone_m
    {
        return None;
    }
    let at_stop = (0..=in_zone).rfind(|&place| apart_m(place) <= MARGIN_M);
    let before_s = |place: usize| fixes[in_zone].at - fixes[place].at;
    let leaving = |place: usize, mark_m, least_s| {
        crossing(
            (&fixes[place], apart_m(place)),
            (&fixes[place + 1], apart_m(place + 1)),
            mark_m,
            least_s,
        )
    };
    match at_stop {
        Some(place) if before_s(place) <= LONGEST_GAP_S => {
            leaving(place, MARGIN_M, before_s(place))
        }
        // It set out from a stand nearby. Or it left the stop earlier and was held up, which the uncertainty allows for.
        _ => {
            let since_stop_s = at_stop.map_or((apart_m(in_zone) / CRAWL) as u32, before_s);
            leaving(
                in_zone,
                apart_m(in_zone) + MARGIN_M,
                since_stop_s + fixes[in_zone + 1].at - fixes[in_zone].at,
            )
        }
    }
}

/// The first time that the bus got there, so that a layover is no late arrival.
fn arrival(fixes: &[Fix], stop: Post, zone_m: f64) -> Option<Timed> {
    let approach = fixes.iter().rposition(|fix| {
        fix.along_m
            .is_some_and(|along_m| along_m < stop.along_m - zone_m)
    })?;
    let left_m = |place: usize| {
        let Fix { spot, along_m, .. } = fixes[place];
        along_m.map_or(spot.metres_to(stop.spot), |along_m| {
            (stop.along_m - along_m).max(0.0)
        })
    };
    let in_zone = (approach + 1..fixes.len()).find(|&place| left_m(place) <= zone_m)?;
    let since_s = fixes[in_zone].at - fixes[approach].at;
    if since_s > LONGEST_DETOUR_S || left_m(approach) > TOP_SPEED * f64::from(since_s) + zone_m {
        return None;
    }
    let at_stop = (in_zone..fixes.len()).find(|&place| left_m(place) <= MARGIN_M);
    let after_s = |place: usize| fixes[place].at - fixes[in_zone].at;
    let reaching = |place: usize, mark_m, least_s: u32| {
        // It may have been standing there all the while that a tracker was frozen.
        let least_s = match fixes[place].frozen_s {
            0 => least_s,
            frozen_s => least_s.max(frozen_s + fixes[place].at - fixes[place - 1].at),
        };
        crossing(
            (&fixes[place - 1], left_m(place - 1)),
            (&fixes[place], left_m(place)),
            mark_m,
            least_s,
        )
    };
    if let Some(place) = at_stop.filter(|&place| after_s(place) <= LONGEST_GAP_S) {
        return reaching(place, MARGIN_M, after_s(place));
    }
    // It drew up short. Or it was held up and came later, which the uncertainty allows for.
    let soon = (in_zone..fixes.len()).take_while(|&place| after_s(place) <= LONGEST_GAP_S);
    let nearest_m = soon.clone().map(left_m).fold(f64::MAX, f64::min);
    let drawn_up = soon
        .clone()
        .find(|&place| left_m(place) <= nearest_m + MARGIN_M / 2.0)?;
    let step_s = fixes[drawn_up].at - fixes[drawn_up - 1].at;
    let until_stop_s = at_stop.map_or((nearest_m / CRAWL) as u32, after_s);
    reaching(
        drawn_up,
        nearest_m + MARGIN_M / 2.0,
        (until_stop_s + step_s).max(after_s(drawn_up)),
    )
}
