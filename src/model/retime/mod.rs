//! A timetable that the buses could keep. docs/retiming.md explains the method, and tests/cli/retime/calibration.rs
//! counts how often it errs.

mod floods;
pub mod plan;
pub mod replay;
pub mod service;
pub mod spread;
