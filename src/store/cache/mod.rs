//! The column cache, `trip_packs`: the numbers of `trips` once more, laid out for speed.

pub mod block;
