//! The stops and lines that one search can use. Their times stay in the file until they are needed.

use std::collections::BTreeMap;
use std::ops::Range;

use foldhash::HashMap;

use crate::answer::context::Context;
use crate::error::{Error, Result};
use crate::model::day::Day;
use crate::model::geo::Point;
use crate::questions::timetable::shared::when::Window;
use crate::store::pattern_cache::Call;
use crate::store::sql;

#[derive(Clone, Copy, Default)]
pub struct Node {
    pub point: Option<Point>,
    pub parent_no: Option<u32>,
    /// The first and last of the transfer rules that start here.
    pub transfers: Option<(u32, u32)>,
}

/// A pattern that runs during the search's window.
pub struct Line {
    pub pattern_no: u32,
    pub route_no: u32,
    pub trip_no: Option<u32>,
    pub runs: Range<u32>,
    pub start_s: i64,
    pub end_s: i64,
    /// Its service days, each with the instant that its times count from.
    pub days: Vec<(Day, i64)>,
    /// Places in [`Network::calls`].
    pub calls: Range<usize>,
}

#[derive(Default)]
pub struct Network {
    /// By number, from 1.
    stops: Vec<Node>,
    pub lines: Vec<Line>,
    pub calls: Vec<Call>,
    /// Each place to board, as a stop, a line and a call, in that order.
    boardings: Vec<(u32, u32, u32)>,
    platforms: HashMap<u32, Vec<u32>>,
    /// Each platform's band, longitude and number, in that order.
    map: Vec<(i64, i64, u32)>,
}

impl Network {
    pub fn load(cx: &Context<'_>, window: Window) -> Result<Self> {
        let mut network = Self::default();
        network.load_stops(cx)?;
        let mut lines = BTreeMap::<u32, Line>::new();
        for (day, origin, parameters) in window.service_days() {
            cx.rows(sql!("timetable/network_patterns.sql"), &parameters, |row| {
                let (pattern_no, route_no, trip_no, first_run, last_run, start_s, end_s): (
                    _,
                    _,
                    _,
                    u32,
                    u32,
                    _,
                    _,
                ) = row.try_into()?;
                let runs = first_run..last_run.saturating_add(1);
                let line = Line {
                    pattern_no,
                    route_no,
                    trip_no,
                    runs,
                    start_s,
                    end_s,
                    days: Vec::new(),
                    calls: 0..0,
                };
                lines
                    .entry(pattern_no)
                    .or_insert(line)
                    .days
                    .push((day, origin));
                Ok(())
            })?;
        }
        for (place, mut line) in (0..).zip(lines.into_values()) {
            let first = network.calls.len();
            cx.look_up_one(
                sql!("timetable/pattern_calls.sql"),
                [line.pattern_no],
                |row| {
                    network
                        .calls
                        .extend(Call::unpack(row.get_ref(0)?.as_blob()?));
                    Ok(())
                },
            )?;
            line.calls = first..network.calls.len();
            let open = line
                .calls
                .clone()
                .filter(|&call| network.calls[call].can_board());
            network
                .boardings
                .extend(open.map(|call| (network.calls[call].stop_no(), place, call as u32)));
            network.lines.push(line);
        }
        if network.lines.iter().any(|line| line.runs.is_empty()) {
            return Err(Error::SealBroken(
                "gtfs_patterns has a row with no run: ingest did not write it.".into(),
            ));
        }
        network.boardings.sort_unstable();
        Ok(network)
    }

    fn load_stops(&mut self, cx: &Context<'_>) -> Result<()> {
        self.stops = cx.look_up(sql!("timetable/network_stops.sql"), [], |row| {
            let (stop_no, lat_e7, lon_e7, parent_no, first, last, is_platform): (
                u32,
                _,
                _,
                Option<u32>,
                Option<u32>,
                _,
                bool,
            ) = row.try_into()?;
            let point = Point::new(lat_e7, lon_e7);
            if is_platform {
                self.map
                    .extend(point.map(|point| (point.band(), point.lon_e7.into(), stop_no)));
                parent_no.into_iter().for_each(|parent_no| {
                    self.platforms.entry(parent_no).or_default().push(stop_no)
                });
            }
            Ok(Node {
                point,
                parent_no,
                transfers: first.zip(last),
            })
        })?;
        self.map.sort_unstable();
        Ok(())
    }

    pub fn stop(&self, stop_no: u32) -> Node {
        self.stops
            .get((stop_no as usize).wrapping_sub(1))
            .copied()
            .unwrap_or_default()
    }

    /// The lines that can be boarded at a stop, each with its call there.
    pub fn boardings(&self, stop_no: u32) -> impl Iterator<Item = (usize, usize)> {
        let first = self
            .boardings
            .partition_point(|boarding| boarding.0 < stop_no);
        let here = self.boardings[first..]
            .iter()
            .take_while(move |boarding| boarding.0 == stop_no);
        here.map(|&(_, line, call)| (line as usize, call as usize))
    }

    /// The stops inside a station; none for anything else.
    pub fn platforms(&self, station_no: u32) -> &[u32] {
        self.platforms.get(&station_no).map_or(&[], Vec::as_slice)
    }

    pub fn within(&self, centre: Point, radius_m: f64) -> Vec<u32> {
        let ((bands, spans), mut found) = (centre.surroundings(radius_m), Vec::new());
        for (band, span) in bands.flat_map(|band| spans.iter().map(move |span| (band, span))) {
            let first = self
                .map
                .partition_point(|stop| (stop.0, stop.1) < (band, *span.start()));
            let in_box = self.map[first..]
                .iter()
                .take_while(|stop| (stop.0, stop.1) <= (band, *span.end()));
            let is_near = |&stop_no: &u32| {
                self.stop(stop_no)
                    .point
                    .is_some_and(|point| centre.metres_to(point) <= radius_m)
            };
            found.extend(in_box.map(|stop| stop.2).filter(is_near));
        }
        found
    }
}
