//! Choosing the rows that a question is about.

mod conditions;
pub mod dates;
pub mod dimension;
pub mod kept;
pub mod route_name;
pub mod rows;
pub mod selection;
pub mod value_name;
