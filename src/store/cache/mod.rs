//! The column cache, `trip_packs`: the numbers of `trips` once more, laid out for speed. The seal check proves
//! it equal to the rows, and [`tally::tally`] is all that answers know of it.

pub mod block;
pub mod clauses;
mod daily;
mod delays;
mod measured;
pub(super) mod proof;
mod signs;
mod slots;
mod sums;
pub mod tally;
mod terms;
