//! `tripseal sample`.

use std::io::Write;
use std::path::{Path, PathBuf};

use clap::Args;

use super::terminal::Terminal;
use crate::error::{Error, Result, fail};
use crate::model::words::shell_word;
use crate::store::staging::Staging;
use crate::synthetic::{Town, write_month, write_sample_stops};

const WEEK: &[u8] = include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/data/trips.csv"));

/// Write out a made-up week of trips to try
#[derive(Args)]
#[command(after_help = "Example:\n  tripseal sample && tripseal ingest trips.csv")]
pub struct Sample {
    /// Where to write it, or - for standard output [default: trips.csv, month.csv or stops.csv]
    #[arg(value_name = "FILE")]
    output: Option<PathBuf>,
    /// Six weeks in place of one, with owners, depots, drivers and kilometres
    #[arg(long)]
    month: bool,
    /// Three weeks with a row per stop, a slow segment and bunching
    #[arg(long, conflicts_with = "month")]
    stops: bool,
    /// A folder, `town` unless it is named, with a timetable, two days of GPS pings, and an export that they contradict
    #[arg(long, conflicts_with_all = ["month", "stops"])]
    pings: bool,
}

impl Sample {
    pub fn run(self, terminal: &mut Terminal) -> Result<()> {
        if self.pings {
            return write_town(&self.output.unwrap_or("town".into()), terminal);
        }
        let (name, span, flags) = if self.month {
            (
                "month.csv",
                "six synthetic weeks",
                " --keep driver_id --keep km",
            )
        } else if self.stops {
            ("stops.csv", "three synthetic weeks", "")
        } else {
            ("trips.csv", "a synthetic week", "")
        };
        let path = &self.output.unwrap_or(name.into());
        let mut sample = Vec::new();
        let written = match (self.month, self.stops) {
            (true, _) => write_month(&mut sample),
            (_, true) => write_sample_stops(&mut sample),
            _ => sample.write_all(WEEK),
        };
        written.map_err(|error| Error::writing(path, error))?;
        if path == Path::new("-") {
            terminal.raw(&sample);
            return Ok(());
        }
        if !path.exists() {
            let staging = Staging::begin(path, &[])?;
            std::fs::write(staging.path(), &sample).map_err(|error| Error::writing(path, error))?;
            staging.publish(false)?;
        } else if !std::fs::read(path).is_ok_and(|existing| existing == sample) {
            fail!(
                "{} already exists and is not the sample. Name another file: tripseal sample FILE.",
                path.display()
            );
        }
        terminal.paragraph(&format!("Wrote {span} to {}. Next:", path.display()));
        terminal.line(&format!(
            "  tripseal ingest {}{flags}",
            shell_word(&path.to_string_lossy())
        ));
        Ok(())
    }
}

fn write_town(folder: &Path, terminal: &mut Terminal) -> Result<()> {
    if folder == Path::new("-") || folder.exists() {
        fail!(
            "the sample of pings is a folder, and {} cannot be made as a new one. Name another: tripseal sample --pings FOLDER.",
            folder.display()
        );
    }
    let town = Town {
        moved: 3,
        ..Town::default()
    };
    town.write(folder)
        .map_err(|error| Error::writing(folder, error))?;
    let [feed, pings] =
        ["gtfs", "pings.csv"].map(|name| shell_word(&folder.join(name).to_string_lossy()));
    terminal.paragraph(&format!(
        "Wrote two synthetic days to {}. Next:",
        folder.display()
    ));
    terminal.line(&format!(
        "  tripseal ingest --gtfs {feed} --realtime {pings}"
    ));
    Ok(())
}
