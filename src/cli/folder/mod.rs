//! `serve --exports`: a folder that is sealed again whenever its files change.

mod copying;
pub mod keeper;
mod listing;
mod revision;
pub mod sealing;
mod settings;
mod shelf;
