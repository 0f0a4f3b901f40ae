//! The earliest arrival between two places, found in rounds: round n holds the best that n vehicles can do.
//! The method is that of RAPTOR, extended to rules that name a route or a trip.

use super::changes::{Changes, Terms};
use super::legs::Journey;
use super::network::Network;
use super::search::Search;
use crate::answer::context::Context;
use crate::error::Result;
use crate::questions::timetable::shared::when::Window;

/// How many later starts are tried for the same arrival.
const LATER_STARTS_TRIED: usize = 12;

/// Among the journeys that arrive first within `window`, one with the fewest rides, leaving late.
pub fn earliest(
    cx: &Context<'_>,
    window: Window,
    (origins, destinations): (&[u32], &[u32]),
    max_rides: usize,
    terms: Terms,
) -> Result<Option<Journey>> {
    let network = Network::load(cx, window)?;
    let mut changes = Changes::new(&network, terms);
    let mut search = |from, until, rides| {
        Search::new(cx, &network, &mut changes, destinations, until).run(origins, from, rides)
    };
    let Some(mut best) = search(window.from, window.until, max_rides)? else {
        return Ok(None);
    };
    // The search takes the first vehicle that it can, which may only lead to a longer wait further on.
    for _ in 0..LATER_STARTS_TRIED {
        match search(best.departure + 1, best.arrival, best.rides())? {
            Some(later) => best = later,
            None => break,
        }
    }
    Ok(Some(best))
}
