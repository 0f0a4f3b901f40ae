//! The column cache, `trip_packs`: the numbers of `trips` once more, laid out for speed. The seal check proves
//! it equal to the rows. Answers know only the [`stand_in::StandIn`] that is made from it, or from many visits to stops.

pub mod block;
pub mod clauses;
mod daily;
mod delays;
mod measured;
pub(super) mod proof;
mod signs;
mod slots;
pub mod stand_in;
mod sums;
pub mod tally;
mod terms;
pub mod visits;
