//! `tripseal export`: the trips, or a breakdown, as a file for another program.

mod breakdown;
mod cell;
mod parquet;
mod text;
mod tides;
mod trips;
mod workbook;

use std::path::{Path, PathBuf};

use clap::Args;

use self::cell::{Column, Fact, Sink};
use super::ending::Ending;
use super::options::Choosing;
use super::render;
use super::report::begin_output;
use super::sign::Signers;
use super::terminal::{Terminal, with_progress};
use crate::answer::envelope::Envelope;
use crate::answer::refusal::{Outcome, or_refusal};
use crate::error::{Error, Result, misuse};
use crate::model::words::count;
use crate::questions::scope::selection::Selection;
use crate::questions::trips::break_down::BreakDown;

/// Write the trips, or a breakdown, as CSV, a workbook or Parquet
#[derive(Args)]
#[command(
    after_help = "Example:\n  tripseal export --output july.xlsx --date-range 2026-07\n  tripseal export --by route --then-by month --output routes.csv"
)]
pub struct Export {
    /// Where to write it. Its ending chooses the format: .csv, .xlsx or .parquet
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
    /// Only this route
    #[arg(long, value_name = "ROUTE")]
    route: Option<String>,
    #[command(flatten)]
    choosing: Choosing,
    /// Write the breakdown by this, as `tripseal breakdown` gives it, in place of the trips
    #[arg(long, value_name = "KEY")]
    by: Option<String>,
    /// A second key for the breakdown
    #[arg(long, value_name = "KEY", requires = "by")]
    then_by: Option<String>,
    /// A kept number for the breakdown to sum
    #[arg(long, value_name = "NAME", requires = "by")]
    sum: Option<String>,
    /// Write the trips as the TIDES table trips_performed
    #[arg(long, conflicts_with = "by")]
    tides: bool,
    #[command(flatten)]
    signers: Signers,
}

#[derive(Clone, Copy)]
enum Format {
    Csv,
    Workbook,
    Parquet,
}

/// A file that is yet to be written.
struct Target<'a> {
    format: Format,
    path: &'a Path,
    /// What messages call it.
    shown: &'a Path,
}

/// What the terminal says of a file that was written.
struct Written {
    rows: u64,
    notes: Vec<String>,
}

impl Export {
    pub fn run(self, db: &Path, terminal: &mut Terminal) -> Result<Ending> {
        let format = match self
            .output
            .extension()
            .map(|ending| ending.to_ascii_lowercase())
        {
            Some(ending) if ending == "csv" => Format::Csv,
            Some(ending) if ending == "xlsx" => Format::Workbook,
            Some(ending) if ending == "parquet" => Format::Parquet,
            _ => misuse!("--output must end in .csv, .xlsx or .parquet, which chooses the format."),
        };
        super::ending::clean_up_on_interrupt();
        let data = self.signers.open(db)?;
        let staging = begin_output(&self.output, &data, &[])?;
        let target = Target {
            format,
            path: staging.path(),
            shown: &self.output,
        };
        let selection = Selection {
            route_id: self.route,
            ..self.choosing.selection()
        };
        let written = with_progress(|progress| {
            progress("exporting");
            or_refusal(match self.by {
                Some(by) => breakdown::write(
                    &data,
                    &BreakDown {
                        then_by: self.then_by,
                        sum: self.sum,
                        ..BreakDown::by(&by, &selection)
                    },
                    &target,
                ),
                None if self.tides => tides::write(&data, selection, &target),
                None => trips::write(&data, selection, &target),
            })
        })?;
        let Written { rows, notes } = match written {
            Ok(written) => written,
            Err(refusal) => {
                terminal.remark(&format!("refused: {}", render::refusal_in_words(&refusal)));
                return Ok(Ending::Refused);
            }
        };
        staging.publish(false)?;
        terminal.paragraph(&format!(
            "Wrote {} to {}.",
            count(rows, "row"),
            self.output.display()
        ));
        render::notes(terminal, notes);
        terminal.line(&format!("Seal: {}", data.sealed.seal));
        Ok(Ending::Done)
    }
}

impl Target<'_> {
    /// For at most `rows` rows of the answer that `envelope` goes with.
    fn open(
        &self,
        title: &str,
        columns: &[Column],
        rows: u64,
        envelope: &Envelope,
    ) -> Outcome<Box<dyn Sink>> {
        let provenance = &envelope.provenance;
        let fact = |name, text: &str| Fact {
            name,
            text: text.into(),
        };
        let mut facts = vec![
            fact("Seal", &provenance.seal),
            fact("Summary", &envelope.summary),
            fact("Command", &provenance.command),
        ];
        facts.extend(
            provenance
                .attribution
                .iter()
                .map(|credit| fact("Data", credit)),
        );
        facts.extend(notes(envelope).iter().map(|note| fact("Note", note)));
        let opened = match self.format {
            Format::Csv => text::open(self.path, columns),
            Format::Workbook if rows > workbook::MAX_ROWS => {
                return Err(workbook::too_long(rows).into());
            }
            Format::Workbook => workbook::open(self.path, title, columns, &facts),
            Format::Parquet => parquet::open(self.path, columns, &facts),
        };
        Ok(opened.map_err(|error| self.failure(error))?)
    }

    fn failure(&self, error: cell::Failure) -> Error {
        Error::writing(self.shown, error)
    }
}

fn notes(envelope: &Envelope) -> Vec<String> {
    envelope.caveats.iter().map(render::caveat).collect()
}
