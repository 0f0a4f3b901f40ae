//! Drives the real `tripseal` executable in scratch folders.
#![allow(
    clippy::unwrap_used,
    clippy::expect_used,
    reason = "in a test, a panic is the report"
)]

mod audit;
mod bounded;
mod bundle;
mod calibration;
mod cases;
mod charts;
mod choosing;
mod clients;
mod comparing;
mod contract;
mod derived;
mod docs;
mod doubts;
mod exceptions;
mod exporting;
mod extremes;
mod faults;
mod folder;
mod formats;
mod hosts;
mod ingest;
mod judging;
mod kept;
mod leaks;
mod leaving_out;
mod loss;
mod managing;
mod missing_and_renamed;
mod month;
mod names;
mod one_truth;
mod outside_data;
mod pack;
mod paging;
mod profiles;
mod proof;
mod proof_damage;
mod proof_feed;
mod proof_support;
mod properties;
mod query_plans;
mod reading;
mod realtime;
mod report;
mod retime;
mod rows;
mod saved_forms;
mod seal;
mod serve;
mod sheets;
mod signing;
mod stop_visits;
mod stops;
mod stops_outside;
mod structure;
mod support;
mod terminal;
mod timetable_asking;
mod timetable_brute_force;
mod timetable_cases;
mod timetable_dates;
mod timetable_delivery;
mod timetable_fares;
mod timetable_fares_v2;
mod timetable_feed;
mod timetable_journeys;
mod timetable_matching;
mod timetable_names;
mod timetable_outside;
mod timetable_support;
mod timetable_tools;
mod timetable_versions;
mod timetable_world;
mod toml_files;
mod true_sentences;
mod verdicts;
mod weeks;

#[path = "../../examples/generate"]
mod generate {
    pub mod city;
    pub mod city_feed;
    pub mod country;
}
