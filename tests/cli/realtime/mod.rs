//! Arrivals from GTFS-Realtime archives and GPS pings.

mod cases;
mod fate;
mod forms;
mod matching;
mod outside;
mod pings;
mod sealing;
mod street;
mod town;
mod updates;
mod wire;
mod witness;
