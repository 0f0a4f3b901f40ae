//! What every question shares: its declaration, arguments, refusals, paging and audit script.

pub mod answer;
pub mod argument;
pub mod ask;
mod fit;
pub mod refusal;
pub mod script;
pub mod tool;
