//! `tripseal sample`.

use std::path::{Path, PathBuf};

use clap::Args;

use super::terminal::Terminal;
use crate::error::{Error, Result, fail};
use crate::model::words::shell_word;
use crate::store::staging::Staging;

const SAMPLE: &[u8] = include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/data/trips.csv"));

/// Write out a made-up week of trips to try
#[derive(Args)]
#[command(after_help = "Example:\n  tripseal sample && tripseal ingest trips.csv")]
pub struct Sample {
    /// Where to write it, or - for standard output
    #[arg(value_name = "FILE", default_value = "trips.csv")]
    output: PathBuf,
}

impl Sample {
    pub fn run(self, terminal: &mut Terminal) -> Result<()> {
        let path = &self.output;
        if path == Path::new("-") {
            terminal.raw(SAMPLE);
            return Ok(());
        }
        if !path.exists() {
            let staging = Staging::begin(path, &[])?;
            std::fs::write(staging.path(), SAMPLE).map_err(|error| Error::writing(path, error))?;
            staging.publish(false)?;
        } else if !std::fs::read(path).is_ok_and(|existing| existing == SAMPLE) {
            fail!(
                "{} already exists and is not the sample. Name another file: tripseal sample FILE.",
                path.display()
            );
        }
        terminal.paragraph(&format!(
            "Wrote a synthetic week to {}. Next:",
            path.display()
        ));
        terminal.line(&format!(
            "  tripseal ingest {}",
            shell_word(&path.to_string_lossy())
        ));
        Ok(())
    }
}
