//! Which cell means what: profiles, and finding the header that one of them fits.

pub mod bind;
mod binder;
pub mod binding;
pub mod choose;
pub mod find;
pub mod profile;
pub mod raw;
pub mod reading;
pub mod statuses;
pub mod unrecognised;
mod values;

pub mod starter;
