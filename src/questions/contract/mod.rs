//! What a contract makes of the trips.

mod behind;
pub mod changes;
mod disclosures;
pub mod figures;
mod reckoning;
pub mod statement;
mod summary;
