//! A timetable that would meet the target, made from the earlier weeks and tested on the later.

pub mod backtest;
pub mod deductions;
pub mod departures;
pub mod feed;
pub mod propose;
mod read;
pub mod segments;
mod sentences;
