//! Counting a scope's rows, and disclosing what touched them.

pub mod accounting;
pub mod counts;
pub mod disclose;
mod doubt_counts;
pub mod doubts;
mod left_out;
pub mod measures;
pub mod sentences;
pub mod tally;
