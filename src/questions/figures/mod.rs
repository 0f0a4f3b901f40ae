//! Counting a scope's rows, and disclosing what touched them.

pub mod accounting;
pub mod counts;
pub mod disclose;
pub mod measures;
pub mod tally;
