//! Questions about a realtime archive.

pub mod coverage;
mod unmeasured;
pub mod witness;
