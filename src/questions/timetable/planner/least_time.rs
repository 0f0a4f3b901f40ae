//! How long each stop is from the destination if nothing ever had to be waited for. No journey takes less, so a search
//! can drop what this shows to be too late.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::ends::Accesses;
use super::grouped::Grouped;
use super::heading::Heading;
use super::service::Service;
use super::through::meeting_stops;
use crate::answer::refusal::Outcome;

/// By stop number, by Dijkstra's method. Any stop further than `most_s` is given as one second more.
pub fn least_times(
    service: &Service<'_>,
    destination: &Accesses,
    most_s: i32,
) -> Outcome<Vec<i32>> {
    let network = service.network;
    let mut frontier = Frontier {
        least: vec![most_s + 1; network.stop_places()],
        queue: BinaryHeap::new(),
    };
    let links = service.through.links.iter();
    let stayed_from = Grouped::new(links.filter_map(|link| {
        let [last, first] = meeting_stops(network, link.map(|run| run.pattern));
        (last != first).then_some((first, last))
    }));
    for (&stop_no, access) in destination {
        frontier.offer(stop_no, access.seconds);
    }
    while let Some(Reverse((seconds, stop_no))) = frontier.queue.pop() {
        if seconds > frontier.least[stop_no as usize] {
            continue;
        }
        if stop_no % 1024 == 0 {
            service.cx.conditions.watch.check()?;
        }
        for visit in network
            .visits(stop_no)
            .iter()
            .filter(|visit| service.is_usable(visit.pattern))
        {
            if let Some(before) = (visit.position as usize).checked_sub(1) {
                let hop_s = network.least_hops(service.cx, visit.pattern)?[before];
                frontier.offer(
                    network.calls(visit.pattern)[before].stop_no(),
                    seconds + hop_s,
                );
            }
        }
        for &before in stayed_from.of(stop_no) {
            frontier.offer(before, seconds);
        }
        for way in service.ways(stop_no, Heading::Backward)?.iter() {
            frontier.offer(way.stop_no, seconds + way.least_s(network));
        }
    }
    Ok(frontier.least)
}

struct Frontier {
    least: Vec<i32>,
    queue: BinaryHeap<Reverse<(i32, u32)>>,
}

impl Frontier {
    fn offer(&mut self, stop_no: u32, seconds: i32) {
        if let Some(least) = self
            .least
            .get_mut(stop_no as usize)
            .filter(|least| seconds < **least)
        {
            *least = seconds;
            self.queue.push(Reverse((seconds, stop_no)));
        }
    }
}
