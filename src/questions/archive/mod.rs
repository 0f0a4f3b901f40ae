//! Questions about a realtime archive.

pub mod coverage;
pub mod witness;
