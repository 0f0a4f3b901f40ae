//! Turns trips into runs, and groups the runs that a rider can treat as one line.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::column::Column;
use super::file::FeedFile;
use crate::model::words::number;
use crate::store::pattern_cache::{Call, pack_times};

/// A few lines of frequencies.txt can stand for any number of runs.
const MAX_HEADWAY_RUNS: u64 = 5_000_000;
/// How many patterns a run tries to join before it starts its own; this keeps grouping linear.
const PATTERNS_TRIED: usize = 8;
const NOT_AVAILABLE: i64 = 1;

/// A row of `gtfs_runs`.
#[derive(Clone, Copy)]
pub struct Run {
    pub trip_no: u32,
    pub shift_s: i32,
    pub start_s: i32,
    pub end_s: i32,
    pub headway_s: Option<u32>,
    first_stop_time: u32,
}

/// What the runs of a pattern share.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Line {
    pub route_no: u32,
    pub service_no: u32,
    pub calls: Vec<Call>,
    /// Set where a transfer rule names the trip, so that no other run can stand in for it.
    pub trip_no: Option<u32>,
}

pub struct Pattern {
    pub line: Line,
    /// Each is no earlier than the one before, at every stop.
    pub runs: Vec<Run>,
}

impl Pattern {
    pub fn packed_times(&self, stop_times: &FeedFile) -> Vec<u8> {
        let times = RunTimes::new(stop_times);
        pack_times(self.runs.iter().map(|run| {
            (
                run.start_s,
                times
                    .of(run, self.line.calls.len())
                    .map(|time| time - run.start_s)
                    .collect(),
            )
        }))
    }
}

#[derive(Clone, Copy)]
struct RunTimes<'a> {
    arrivals: &'a Column,
    departures: &'a Column,
}

impl<'a> RunTimes<'a> {
    fn new(stop_times: &'a FeedFile) -> Self {
        Self {
            arrivals: &stop_times["arrival_time"],
            departures: &stop_times["departure_time"],
        }
    }

    /// The arrival and then the departure at each stop.
    fn of(self, run: &Run, stops: usize) -> impl Iterator<Item = i32> {
        let rows = run.first_stop_time as usize..run.first_stop_time as usize + stops;
        rows.flat_map(move |row| {
            [self.arrivals, self.departures].map(|column| column.at(row) as i32 + run.shift_s)
        })
    }
}

/// In order of route. `by_headway` holds every trip that frequencies.txt names, even on excluded rows:
/// such a trip's own times are only a template.
pub fn group(
    trips: &FeedFile,
    stop_times: &FeedFile,
    frequencies: &FeedFile,
    by_headway: &HashSet<i64>,
    transfers: &FeedFile,
) -> Vec<Pattern> {
    let headways: HashMap<_, _> = frequencies
        .groups("trip_id")
        .into_iter()
        .map(|rows| (frequencies["trip_id"].at(rows.start), rows))
        .collect();
    let named = |field| {
        transfers
            .rows()
            .filter_map(move |row| transfers[field].get(row))
    };
    let in_transfers: HashSet<i64> = named("from_trip_id").chain(named("to_trip_id")).collect();
    let [stops, pickups, drop_offs] =
        ["stop_id", "pickup_type", "drop_off_type"].map(|field| &stop_times[field]);
    let times = RunTimes::new(stop_times);

    let mut lines = BTreeMap::<Line, Vec<Run>>::new();
    for (trip, rows) in trips
        .rows()
        .map(|trip| (trip, trips.range(trip)))
        .filter(|(_, rows)| !rows.is_empty())
    {
        let trip_no = trip as i64 + 1;
        let call = |row| {
            let can_board = row + 1 < rows.end && pickups.at(row) != NOT_AVAILABLE;
            Call::new(
                stops.at(row) as u32,
                can_board,
                row > rows.start && drop_offs.at(row) != NOT_AVAILABLE,
            )
        };
        let line = Line {
            route_no: trips["route_id"].at(trip) as u32,
            service_no: trips["service_id"].at(trip) as u32,
            calls: rows.clone().map(call).collect(),
            trip_no: in_transfers.contains(&trip_no).then_some(trip_no as u32),
        };
        let written_start = times.departures.at(rows.start);
        let written_end = times.arrivals.at(rows.end - 1);
        let run = |start_s: i64, headway_s| Run {
            trip_no: trip_no as u32,
            shift_s: (start_s - written_start) as i32,
            start_s: start_s as i32,
            end_s: (start_s + written_end - written_start) as i32,
            headway_s,
            first_stop_time: rows.start as u32,
        };
        let runs = lines.entry(line).or_default();
        if !by_headway.contains(&trip_no) {
            runs.push(run(written_start, None));
        }
        for row in headways.get(&trip_no).cloned().unwrap_or_default() {
            let headway = frequencies["headway_secs"].at(row) as u32;
            let nominal = (frequencies["exact_times"].at(row) == 0).then_some(headway);
            let starts = frequencies["start_time"].at(row)..frequencies["end_time"].at(row);
            runs.extend(
                starts
                    .step_by(headway as usize)
                    .map(|start_s| run(start_s, nominal)),
            );
        }
    }
    lines
        .into_iter()
        .flat_map(|(line, runs)| without_overtaking(&line, runs, times))
        .collect()
}

pub fn check_run_count(frequencies: &FeedFile) -> Result<(), String> {
    let runs = frequencies.rows().map(|row| {
        let span = frequencies["end_time"].at(row) - frequencies["start_time"].at(row);
        (span as u64).div_ceil(frequencies["headway_secs"].at(row) as u64)
    });
    match runs.sum() {
        ..=MAX_HEADWAY_RUNS => Ok(()),
        runs => Err(format!(
            "its headways make {} departures, more than the limit of {}. Check that headway_secs is in seconds.",
            number(runs),
            number(MAX_HEADWAY_RUNS)
        )),
    }
}

fn without_overtaking(line: &Line, mut runs: Vec<Run>, times: RunTimes<'_>) -> Vec<Pattern> {
    runs.sort_unstable_by_key(|run| (run.start_s, run.end_s, run.trip_no));
    let mut patterns = Vec::<Pattern>::new();
    let stops = line.calls.len();
    for run in runs {
        let stays_behind = |ahead: &Run| {
            ahead.trip_no == run.trip_no
                || times
                    .of(ahead, stops)
                    .zip(times.of(&run, stops))
                    .all(|(a, b)| a <= b)
        };
        let recent = patterns.len().saturating_sub(PATTERNS_TRIED);
        match patterns[recent..]
            .iter_mut()
            .find(|pattern| pattern.runs.last().is_some_and(stays_behind))
        {
            Some(pattern) => pattern.runs.push(run),
            None => patterns.push(Pattern {
                line: line.clone(),
                runs: vec![run],
            }),
        }
    }
    patterns
}
