//! What a contract makes of the trips.

pub mod behind;
pub mod changes;
mod disclosures;
mod explanation;
pub mod figures;
mod likeness;
mod reasons;
pub mod reckoning;
pub mod statement;
mod steps;
mod summary;
