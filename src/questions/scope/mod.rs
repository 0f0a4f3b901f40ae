//! Choosing the rows that a question is about.

pub mod dates;
pub mod dimension;
pub mod route_name;
pub mod rows;
pub mod selection;
pub mod times;
