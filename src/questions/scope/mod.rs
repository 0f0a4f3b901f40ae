//! What the trip questions share: choosing rows, counting them, and disclosing what touched them.

pub mod audit;
pub mod detail;
pub mod disclose;
pub mod figures;
pub mod filters;
pub mod fleet;
pub mod routes;
pub mod scan;
pub mod scope;
pub mod tally;
