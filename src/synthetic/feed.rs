//! What the made-up GTFS feeds have in common.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use crate::model::day::time_text;

pub const AGENCY: &str = "agency_id,agency_name,agency_url,agency_timezone\n\
                      SYN,Synthetic Buses,https://example.com,Asia/Kolkata\n";
pub const CALENDAR_HEADER: &str =
    "service_id,monday,tuesday,wednesday,thursday,friday,saturday,sunday,start_date,end_date";
pub const TRIPS_HEADER: &str = "route_id,service_id,trip_id,trip_headsign,direction_id,shape_id";
pub const STOP_TIMES_HEADER: &str = "trip_id,arrival_time,departure_time,stop_id,stop_sequence";

pub fn clock(seconds: i32) -> String {
    time_text(seconds.into())
}

pub fn write_file(
    folder: &Path,
    name: &str,
    header: &str,
    rows: impl IntoIterator<Item = String>,
) -> io::Result<()> {
    let mut out = BufWriter::new(File::create(folder.join(name))?);
    writeln!(out, "{header}")?;
    rows.into_iter()
        .try_for_each(|row| writeln!(out, "{row}"))?;
    out.flush()
}

pub fn made_up_word(random: &mut fastrand::Rng) -> String {
    let letters = [
        &b"BCDGHJKLMNPRSTV"[..],
        b"aeiou",
        b"bdgklmnprstv",
        b"aeiou",
        b"bdgklmnprstv",
        b"aeiou",
    ];
    letters
        .iter()
        .map(|choices| char::from(choices[random.usize(..choices.len())]))
        .collect()
}
