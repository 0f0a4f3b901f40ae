//! Choosing the rows that a question is about.

pub mod conditions;
pub mod dates;
pub mod dimension;
pub mod kept;
pub mod route_name;
pub mod rows;
mod runs;
pub mod selection;
pub mod statement;
pub mod value_name;
