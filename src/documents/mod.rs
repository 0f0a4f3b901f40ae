//! `make_document`: the papers to send, as new files in `documents/`.

pub mod make;
pub mod order;
pub mod pdf;
mod shelf;
