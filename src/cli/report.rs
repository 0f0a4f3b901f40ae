//! `tripseal report`.

use std::path::{Path, PathBuf};

use clap::Args;

use super::ending::Ending;
use super::options::Choosing;
use super::render;
use super::sign::Signers;
use super::terminal::{Terminal, with_progress};
use crate::answer::refusal::or_refusal;
use crate::error::{Error, Result, fail, misuse};
use crate::ingest::read::input::Input;
use crate::report::review;
use crate::store::dataset::Dataset;
use crate::store::open::is_sqlite;
use crate::store::signature;
use crate::store::staging::Staging;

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
        let staging = begin_output(&self.output, &data, &[])?;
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

/// Refuses to replace evidence. The sealed file keeps no paths, so its sources are known by their hashes.
pub(super) fn begin_output(output: &Path, data: &Dataset, given: &[PathBuf]) -> Result<Staging> {
    if output == Path::new("-") {
        misuse!("--output needs a file's name: this is not written to standard output.");
    }
    let staging = Staging::begin(
        output,
        &[std::slice::from_ref(&data.sealed.path), given].concat(),
    )?;
    if is_sqlite(output) {
        fail!(
            "{} is a database, and is never overwritten. Name another file with --output.",
            output.display()
        );
    }
    if signature::places(&data.sealed.path)
        .any(|place| same_file::is_same_file(place, output).unwrap_or(false))
    {
        fail!(
            "{} is a signature of the sealed file, and is never overwritten. Name another file with --output.",
            output.display()
        );
    }
    if output.is_file() {
        let existing = Input::open(output)?.digest()?;
        if data
            .sources
            .iter()
            .any(|source| source.sha256 == existing.sha256)
        {
            fail!(
                "{} is a source of the sealed file, and is never overwritten. Name another file with --output.",
                output.display()
            );
        }
    }
    Ok(staging)
}
