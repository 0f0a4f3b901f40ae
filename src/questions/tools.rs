//! The one list of tools. Adding a question touches its SQL file, its Rust file and this.

use super::{describe, run_sql};
use crate::answer::tool::Tool;
use crate::questions::timetable::{self as timetable, additions};
use crate::questions::trips::*;

macro_rules! noting_absent_trips {
    ($tool:expr) => {
        Tool {
            answer: |ask| additions::with_absent_trips(&$tool, ask),
            ..$tool
        }
    };
}

pub static TOOLS: &[Tool] = &[
    Tool {
        answer: |ask| additions::with_feed(&describe::TOOL, ask),
        body_schema: || additions::schema_with_feed(&describe::TOOL),
        ..describe::TOOL
    },
    noting_absent_trips!(route::TOOL),
    trips::TOOL,
    noting_absent_trips!(quality::TOOL),
    noting_absent_trips!(rank::TOOL),
    noting_absent_trips!(break_down::TOOL),
    noting_absent_trips!(explain::TOOL),
    noting_absent_trips!(challenge::TOOL),
    noting_absent_trips!(compare::TOOL),
    noting_absent_trips!(benchmark::TOOL),
    timetable::delivered::TOOL,
    timetable::stops::TOOL,
    timetable::routes::TOOL,
    timetable::departures::TOOL,
    timetable::journey::TOOL,
    timetable::shape::TOOL,
    timetable::transfers::TOOL,
    timetable::fare::TOOL,
    timetable::feed_report::TOOL,
    run_sql::TOOL,
];

pub fn named(name: &str) -> Option<&'static Tool> {
    TOOLS.iter().find(|tool| tool.name == name)
}
