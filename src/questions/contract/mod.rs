//! What a contract makes of the trips.

pub mod behind;
pub mod changes;
mod declaration;
mod disclosures;
mod doubted;
pub mod each_party;
mod explanation;
pub mod figures;
mod ledger;
mod likeness;
mod reasons;
pub mod reckoning;
mod split;
pub mod statement;
mod steps;
mod summary;
mod what_if;
