//! One bus's pings on one trip, each with its place along the course or the reason why it has none.

use super::chain::{Chains, Link};
use super::course::Course;
use super::path::Spot;
use super::ping::Ping;
use crate::model::archive::Fate;

/// No bus goes faster, in metres a second.
pub const TOP_SPEED: f64 = 35.0;
/// Nor does one that stood still at one ping average this until the next.
const TOP_SPEED_FROM_REST: f64 = 15.0;
/// By how much two pings of a bus at rest may differ.
const NOISE_M: f64 = 60.0;
/// A chain is scored by the metres that it goes forward, less these for each metre off the path, for each metre more
/// along the path than as the crow flies, and for each second of pings that it passes over.
const OFF_PATH_COST: f64 = 0.1;
const WINDING_COST: f64 = 0.1;
const PASSING_OVER_COST: f64 = 0.5;
/// A bus may go round again under the same id. The first lap counts, if it scores this share of the best.
const FIRST_LAP_SHARE: f64 = 0.8;
const LAP_END_M: f64 = 150.0;
const LAP_END_S: u32 = 300;

#[derive(Clone, Copy)]
pub struct Fix {
    pub at: u32,
    pub spot: Spot,
    /// Never less than an earlier one's.
    pub along_m: Option<f64>,
    pub fate: Fate,
    /// For so long before it, every ping was the very same. Either the bus stood still, or the tracker did.
    pub frozen_s: u32,
}

/// `pings` are in order of time. Those with a fault are given to `set_aside` with their time, and left out.
pub fn follow(pings: &[Ping], course: &Course, mut set_aside: impl FnMut(u32, Fate)) -> Vec<Fix> {
    let fix = |ping: &Ping| Fix {
        at: ping.at,
        spot: course.map.spot(ping.point()),
        along_m: None,
        fate: Fate::OffRoute,
        frozen_s: 0,
    };
    let mut fixes: Vec<Fix> = pings.iter().map(fix).collect();
    for mark in [mark_repeats, mark_jumps, mark_stalls] {
        mark(&mut fixes);
        fixes
            .extract_if(.., |fix| fix.fate != Fate::OffRoute)
            .for_each(|fix| set_aside(fix.at, fix.fate));
    }
    let chains = Chains::new(
        &course.path,
        fixes.iter().map(|fix| fix.spot),
        |place| -OFF_PATH_COST * place.off_m,
        |from, to| step(&fixes, from, to),
    );
    let last_point = end_of_first_lap(&chains, &fixes, course).unwrap_or(usize::MAX);
    for link in &chains.links {
        fixes[link.point].fate = Fate::NotUnderWay;
    }
    let chain = chains.best(last_point);
    for (link, along_m) in chain
        .iter()
        .zip(never_falling(chain.iter().map(|link| link.place.along_m)))
    {
        fixes[link.point].along_m = Some(along_m);
        fixes[link.point].fate = Fate::Used;
    }
    fixes
}

/// The last of `fixes` that belongs to the first lap, if the bus finished one.
fn end_of_first_lap(chains: &Chains, fixes: &[Fix], course: &Course) -> Option<usize> {
    let best = chains
        .links
        .iter()
        .map(|link| link.score)
        .fold(0.0, f64::max);
    let end = chains.links.iter().find(|link| {
        link.score >= FIRST_LAP_SHARE * best && link.place.along_m >= course.end_m() - LAP_END_M
    })?;
    Some(fixes.partition_point(|fix| fix.at <= fixes[end.point].at + LAP_END_S) - 1)
}

fn step(fixes: &[Fix], from: &Link, to: &Link) -> Option<f64> {
    let a = &fixes[from.point];
    let b = &fixes[to.point];
    let forward_m = to.place.along_m - from.place.along_m;
    if forward_m < -NOISE_M || forward_m > TOP_SPEED * f64::from(b.at - a.at) + NOISE_M {
        return None;
    }
    let winding_m = (forward_m - a.spot.metres_to(b.spot)).max(0.0);
    let passed_over_s = to.point_before.map_or(0, |before| fixes[before].at - a.at);
    Some(
        forward_m - (1.0 + WINDING_COST) * winding_m - PASSING_OVER_COST * f64::from(passed_over_s),
    )
}

fn is_beyond(speed: f64, from: &Fix, to: &Fix) -> bool {
    from.spot.metres_to(to.spot) > speed * f64::from(to.at - from.at) + NOISE_M
}

fn mark_repeats(fixes: &mut [Fix]) {
    for same in fixes.chunk_by_mut(|a, b| a.at == b.at) {
        same[1..]
            .iter_mut()
            .for_each(|fix| fix.fate = Fate::Repeated);
    }
}

fn mark_jumps(fixes: &mut [Fix]) {
    for place in 2..fixes.len() {
        let [before, own, after] = [place - 2, place - 1, place].map(|place| &fixes[place]);
        if is_beyond(TOP_SPEED, before, own)
            && is_beyond(TOP_SPEED, own, after)
            && !is_beyond(TOP_SPEED, before, after)
        {
            fixes[place - 1].fate = Fate::Jumped;
        }
    }
}

/// The very same position again and again, and then one far away, is a tracker that froze.
fn mark_stalls(fixes: &mut [Fix]) {
    let mut since = 0;
    for place in 1..fixes.len() {
        if fixes[place].spot != fixes[since].spot {
            if is_beyond(TOP_SPEED_FROM_REST, &fixes[place - 1], &fixes[place]) {
                fixes[since + 1..place]
                    .iter_mut()
                    .for_each(|fix| fix.fate = Fate::Stalled);
            }
            fixes[place].frozen_s = fixes[place - 1].at - fixes[since].at;
            since = place;
        }
    }
}

/// Each run that falls is replaced by its mean, which evens out the noise of a bus at rest.
fn never_falling(values: impl Iterator<Item = f64>) -> impl Iterator<Item = f64> {
    let mut runs: Vec<(f64, usize)> = Vec::new();
    for value in values {
        let mut mean = value;
        let mut count = 1;
        while let Some((earlier, more)) = runs.pop_if(|&mut (earlier, _)| earlier > mean) {
            mean = (mean * count as f64 + earlier * more as f64) / (count + more) as f64;
            count += more;
        }
        runs.push((mean, count));
    }
    runs.into_iter()
        .flat_map(|(mean, count)| std::iter::repeat_n(mean, count))
}
