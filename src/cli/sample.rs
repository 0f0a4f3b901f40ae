//! `tripseal sample`.

use std::io::Write;
use std::path::{Path, PathBuf};

use clap::Args;

use super::terminal::Terminal;
use crate::error::{Error, Result, fail};
use crate::model::words::shell_word;
use crate::store::staging::Staging;
use crate::synthetic::{write_month, write_sample_stops};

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
}

impl Sample {
    pub fn run(self, terminal: &mut Terminal) -> Result<()> {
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
