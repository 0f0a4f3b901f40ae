//! The served folder: it is sealed again whenever its files change, and remembers each sealing.

mod as_of;
mod copying;
pub mod get_history;
pub mod history;
pub mod listing;
mod notices;
pub mod process;
pub mod proposal;
mod revision;
mod sealing;
pub mod settings;
mod trial;
pub mod watcher;
