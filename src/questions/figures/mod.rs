//! Counting a scope's rows, and disclosing what touched them.

pub mod accounting;
pub mod counts;
pub mod disclose;
pub mod doubts;
pub mod measures;
pub mod sentences;
pub mod tally;
