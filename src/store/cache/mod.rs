//! The column cache, `trip_packs`: the numbers of `trips` once more, laid out for speed. The seal check proves
//! it equal to the rows. Answers know only the [`stand_in::StandIn`] that is made from it, or from many visits to stops.

pub mod block;
mod delays;
pub(super) mod proof;
pub mod stand_in;
mod sums;
mod tally;
mod terms;
pub mod visits;
