//! `tripseal export`: the trips, or a breakdown, as a file for another program.

pub mod timetable;

use std::path::{Path, PathBuf};

use clap::Args;

use super::ending::Ending;
use super::options::Choosing;
use super::output::Replacing;
use super::render;
use super::sign::Signers;
use super::terminal::{Terminal, with_progress};
use crate::export::target::{Format, Target, Written};
use crate::export::{breakdown, tides, trips};

use crate::answer::refusal::or_refusal;
use crate::error::{Result, misuse};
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
    #[command(flatten)]
    replacing: Replacing,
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
        let staging = self.replacing.begin(&self.output, &data, &[])?;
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
            staging.syncing(|| {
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
