//! Which cell means what: profiles, and finding the header that one of them fits.

pub mod cell_reader;
pub mod choose;
pub mod find;
pub mod fitted;
mod header_lookup;
pub mod profile;
pub mod raw;
pub mod reading;
pub mod statuses;
pub mod unrecognised;
mod values;

pub mod starter;
