//! What every question shares: its declaration, its arguments, and the envelope of its answer.

pub mod argument;
pub mod caveat;
pub mod checked_args;
pub mod context;
pub mod declaration;
pub mod envelope;
mod fit;
mod notice;
pub mod page;
pub mod refusal;
pub mod reply;
pub mod script;
mod shared_steps;
pub mod tool;
pub mod watch;
