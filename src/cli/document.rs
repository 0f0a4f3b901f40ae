//! `tripseal document`.

use std::path::Path;

use clap::Args;
use serde_json::json;

use super::ending::Ending;
use super::render;
use super::sign::Signers;
use super::terminal::{Terminal, with_progress};
use crate::answer::watch::Watch;
use crate::documents::make::make;
use crate::documents::order::{Format, Paper};
use crate::error::Result;
use crate::questions::scope::selection::{DATE_RANGE, WHERE};
use crate::questions::tools::in_commands;

/// Write every party's statement, or another paper, into documents/ beside the sealed file
#[derive(Args)]
#[command(after_help = "Example:\n  tripseal document statement --date-range 2026-07 --format pdf")]
pub struct Document {
    /// What to write
    #[arg(value_parser = Vec::from(Paper::NAMES))]
    kind: String,
    /// Default: html, or xlsx for a spreadsheet
    #[arg(long, value_parser = Vec::from(Format::NAMES))]
    format: Option<String>,
    #[arg(long, value_name = "DATES", alias = "dates", help = DATE_RANGE.full_help())]
    date_range: Option<String>,
    /// Only this party, such as an owner
    #[arg(long)]
    party: Option<String>,
    #[arg(long = WHERE.flag(), value_name = "NAME=VALUE", help = WHERE.full_help())]
    only: Vec<String>,
    /// A spreadsheet of the breakdown by this, in place of the trips
    #[arg(long, value_name = "KEY")]
    by: Option<String>,
    #[command(flatten)]
    signers: Signers,
}

impl Document {
    pub fn run(self, db: &Path, terminal: &mut Terminal) -> Result<Ending> {
        let order = serde_json::from_value(json!({
            "kind": self.kind, "format": self.format, "date_range": self.date_range,
            "party": self.party, "where": self.only, "by": self.by,
        }))?;
        let data = self.signers.open(db)?;
        let made = with_progress(|progress| {
            progress("working out the figures");
            make(&data, &order, &Watch::default(), &|done, total| {
                progress(&format!("{done} of {total} written"))
            })
        })?;
        if made.refused {
            terminal.remark(&format!("refused: {}", in_commands(&made.summary)));
            return Ok(Ending::Refused);
        }
        terminal.paragraph(&made.summary);
        for file in made.files.iter().filter(|_| made.file_count > 1) {
            terminal.line(&format!("  {}", file.name));
        }
        render::notes(terminal, made.caveats);
        Ok(Ending::Done)
    }
}
