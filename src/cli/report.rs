//! `tripseal report`.

use std::path::{Path, PathBuf};

use clap::Args;

use super::ending::Ending;
use super::options::Choosing;
use super::output::Replacing;
use super::page::PageFile;
use super::render;
use super::sign::Signers;
use super::terminal::{Terminal, with_progress};
use crate::answer::refusal::or_refusal;
use crate::error::{Error, Result};
use crate::report::review;

/// Write a printable review as one HTML or PDF file
#[derive(Args)]
#[command(
    after_help = "Example:\n  tripseal report --date-range \"this week\" --output review.html"
)]
pub struct Report {
    /// Where to write it
    #[arg(long, short, value_name = "FILE", default_value = "report.html")]
    output: PathBuf,
    #[command(flatten)]
    replacing: Replacing,
    #[command(flatten)]
    choosing: Choosing,
    #[command(flatten)]
    signers: Signers,
}

impl Report {
    pub fn run(self, db: &Path, terminal: &mut Terminal) -> Result<Ending> {
        let file = PageFile::new(&self.output)?;
        super::ending::clean_up_on_interrupt();
        let data = self.signers.open(db)?;
        let staging = self.replacing.begin(&file.path, &data, &[])?;
        let review = with_progress(|progress| {
            progress("writing the report");
            or_refusal(review(&data, &self.choosing.selection()))
        })?;
        match review {
            Err(refusal) => {
                terminal.remark(&format!("refused: {}", render::refusal_in_words(&refusal)));
                Ok(Ending::Refused)
            }
            Ok(page) => {
                std::fs::write(staging.path(), file.contents(page)?)
                    .map_err(|error| Error::writing(&file.path, error))?;
                staging.publish(false)?;
                let output = file.path.display();
                terminal.paragraph(&format!("Wrote {output}. It prints on A4."));
                file.note(terminal);
                Ok(Ending::Done)
            }
        }
    }
}
