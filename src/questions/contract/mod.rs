//! What a contract makes of the trips.

pub mod changes;
pub mod charged_trips;
mod disclosures;
mod doubted;
pub mod each_party;
mod explanation;
pub mod figures;
mod ledger;
mod likeness;
pub mod query;
mod reasons;
mod split;
pub mod statement;
mod steps;
mod summary;
mod tables;
mod what_if;
