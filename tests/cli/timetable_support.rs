//! Builds small GTFS feeds, independently of the product's own generator.

use std::collections::BTreeMap;
use std::io::{Cursor, Write};

use crate::support::{Folder, Run, repo};

pub const STOP_TIMES: &str = "trip_id,arrival_time,departure_time,stop_id,stop_sequence";
pub const CALENDAR: &str =
    "service_id,monday,tuesday,wednesday,thursday,friday,saturday,sunday,start_date,end_date";

/// Each file's lines, by its name without `.txt`.
#[derive(Clone)]
pub struct Feed(pub BTreeMap<String, Vec<String>>);

impl Feed {
    /// One trip from A by B to C, every day of 2026, in Berlin.
    pub fn small() -> Self {
        Self(BTreeMap::new())
            .file(
                "agency",
                &[
                    "agency_name,agency_url,agency_timezone",
                    "Test Lines,https://example.com,Europe/Berlin",
                ],
            )
            .file(
                "stops",
                &[
                    "stop_id,stop_name,stop_lat,stop_lon",
                    "A,Alpha,50,8",
                    "B,Beta,50.1,8",
                    "C,Gamma,50.2,8",
                ],
            )
            .file(
                "routes",
                &["route_id,route_short_name,route_type", "R1,1,3"],
            )
            .file(
                "calendar",
                &[CALENDAR, "ALL,1,1,1,1,1,1,1,20260101,20261231"],
            )
            .file("trips", &["route_id,service_id,trip_id"])
            .file("stop_times", &[STOP_TIMES])
            .trip("R1,ALL,T1", "A 08:00, B 08:10, C 08:20")
    }

    pub fn file(mut self, name: &str, lines: &[&str]) -> Self {
        self.0.remove(name);
        self.with(name, lines)
    }

    pub fn with(mut self, name: &str, lines: &[&str]) -> Self {
        self.0
            .entry(name.into())
            .or_default()
            .extend(lines.iter().map(|&line| line.into()));
        self
    }

    pub fn without(mut self, name: &str) -> Self {
        self.0.remove(name);
        self
    }

    /// `row` is a line of trips.txt that ends in the trip's id; `calls` is as `A 08:00, B 08:10`.
    pub fn trip(self, row: &str, calls: &str) -> Self {
        let id = row.rsplit(',').next().unwrap();
        let calls = calls
            .split(", ")
            .map(|call| call.split_once(' ').unwrap())
            .enumerate();
        calls.fold(self.with("trips", &[row]), |feed, (place, (stop, time))| {
            feed.with(
                "stop_times",
                &[&format!("{id},{time}:00,{time}:00,{stop},{place}")],
            )
        })
    }

    pub fn write(&self, folder: &Folder, name: &str) {
        self.0.iter().for_each(|(file, lines)| {
            folder.write(&format!("{name}/{file}.txt"), lines.join("\n") + "\n")
        });
    }

    /// With a copy of the feed under each of `prefixes`.
    pub fn zipped(&self, prefixes: &[&str]) -> Vec<u8> {
        let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
        for (prefix, (file, lines)) in prefixes
            .iter()
            .flat_map(|prefix| self.0.iter().map(move |file| (prefix, file)))
        {
            zip.start_file(
                format!("{prefix}{file}.txt"),
                zip::write::SimpleFileOptions::default(),
            )
            .unwrap();
            write!(zip, "\u{feff}{}", lines.join("\r\n")).unwrap();
        }
        zip.finish().unwrap().into_inner()
    }

    pub fn ingest(&self) -> (Folder, Run) {
        let folder = Folder::new();
        self.write(&folder, "feed");
        let run = folder.run(&["ingest", "--gtfs", "feed"]);
        (folder, run)
    }

    #[track_caller]
    pub fn sealed(&self) -> Folder {
        let (folder, run) = self.ingest();
        run.ok();
        folder
    }
}

/// The sample week with its timetable.
pub fn sample() -> Folder {
    Folder::ingested(&[&repo("data/trips.csv"), "--gtfs", &repo("data/gtfs")])
}

/// The clock times in a list of departures.
pub fn clock_times(departures: &serde_json::Value) -> Vec<String> {
    crate::support::column(&departures["departures"], "departure")
        .iter()
        .map(|time| time[11..16].into())
        .collect()
}
