//! What every question shares: its declaration, its arguments, and the envelope of its answer.

pub mod argument;
pub mod caveat;
pub mod context;
pub mod declaration;
pub mod envelope;
mod fit;
pub mod given;
mod notice;
pub mod page;
pub mod refusal;
pub mod reply;
pub mod script;
mod shared_steps;
pub mod tool;
pub mod watch;
