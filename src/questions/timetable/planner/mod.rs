//! The earliest arrival between two places, found in rounds: round n holds the best that n vehicles can do.
//! The method is that of RAPTOR, extended to rules that name a route or a trip.

mod changes;
mod network;
mod search;

use self::changes::Changes;
pub use self::changes::Terms;
use self::network::Network;
use self::search::Search;
use super::shared::when::Window;
use crate::answer::ask::Ask;
use crate::error::Result;
use crate::model::day::Day;

/// How many later starts are tried for the same arrival.
const LATER_STARTS_TRIED: usize = 12;

pub struct Journey {
    pub departure: i64,
    pub arrival: i64,
    pub legs: Vec<Leg>,
}

#[derive(Clone, Copy)]
pub enum Leg {
    Walk(Walk),
    Ride(Ride),
}

#[derive(Clone, Copy)]
pub struct Walk {
    pub from_stop: u32,
    pub to_stop: u32,
    pub seconds: i64,
}

#[derive(Clone, Copy)]
pub struct Ride {
    pub day: Day,
    pub run_no: u32,
    pub from_position: u32,
    pub to_position: u32,
    pub departure: i64,
    /// The vehicle of the ride before goes on as this one.
    pub stays_on_board: bool,
}

impl Journey {
    pub fn rides(&self) -> usize {
        self.legs
            .iter()
            .filter(|leg| matches!(leg, Leg::Ride(_)))
            .count()
    }
}

/// Among the journeys that arrive first within `window`, one with the fewest rides, leaving late.
pub fn earliest(
    ask: &mut Ask<'_>,
    window: Window,
    (origins, destinations): (&[u32], &[u32]),
    max_rides: usize,
    terms: Terms,
) -> Result<Option<Journey>> {
    let network = Network::load(ask, window)?;
    let mut changes = Changes::new(&network, terms);
    let mut search = |from, until, rides| {
        Search::new(ask, &network, &mut changes, destinations, until).run(origins, from, rides)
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
