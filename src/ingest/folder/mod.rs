//! A folder as a source: what each of its files is, which of them count, and which must be set aside.

mod covered_dates;
pub mod files;
pub mod kind;
pub mod subfolders;
pub mod survey;
pub mod unused;
