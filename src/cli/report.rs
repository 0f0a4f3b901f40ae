//! `tripseal report`.

use std::path::{Path, PathBuf};

use clap::Args;

use super::ending::Ending;
use super::options::Choosing;
use super::output::Replacing;
use super::render;
use super::sign::Signers;
use super::terminal::{Terminal, with_progress};
use crate::answer::refusal::or_refusal;
use crate::error::{Error, Result, misuse};
use crate::report::review;

/// Write a printable review as one HTML file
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
        if self
            .output
            .extension()
            .is_some_and(|ending| ending.eq_ignore_ascii_case("pdf"))
        {
            misuse!(
                "the report is HTML. Name an .html file with --output, and print it to PDF from a browser."
            );
        }
        super::ending::clean_up_on_interrupt();
        let data = self.signers.open(db)?;
        let staging = self.replacing.begin(&self.output, &data, &[])?;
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
                std::fs::write(staging.path(), page)
                    .map_err(|error| Error::writing(&self.output, error))?;
                staging.publish(false)?;
                let output = self.output.display();
                terminal.paragraph(&format!(
                    "Wrote {output}. Open it in a browser; it prints on A4."
                ));
                Ok(Ending::Done)
            }
        }
    }
}
