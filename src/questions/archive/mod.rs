//! Questions about a realtime archive.

pub mod coverage;
pub mod derived;
mod unmeasured;
pub mod witness;
