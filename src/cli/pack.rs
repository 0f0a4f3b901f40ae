//! `tripseal pack`.

use std::path::{Path, PathBuf};

use clap::Args;

use super::ending::Ending;
use super::report::begin_output;
use super::terminal::{Terminal, with_progress};
use crate::audit::{self, Enclosures};
use crate::error::Result;
use crate::model::words::{count, list};
use crate::store::dataset::Dataset;

/// Write a zip that an auditor can check with only sqlite3 and sha256sum
#[derive(Args)]
#[command(after_help = "Example:\n  tripseal pack --source trips.csv --output audit.zip")]
pub struct Pack {
    /// Every file that was sealed: exports or a folder of them, exceptions, notes, a timetable's zip
    #[arg(long, value_name = "FILE", num_args = 1..)]
    source: Vec<PathBuf>,
    /// Where to write it
    #[arg(long, short, value_name = "FILE", default_value = "audit.zip")]
    output: PathBuf,
}

impl Pack {
    pub fn run(self, db: &Path, terminal: &mut Terminal) -> Result<Ending> {
        super::ending::clean_up_on_interrupt();
        let data = Dataset::open(db)?;
        let enclosures = Enclosures::find(&data, &self.source)?;
        if !enclosures.objections.is_empty() {
            terminal.remark(&format!("refused: {}", enclosures.objections.join("\n")));
            return Ok(Ending::Refused);
        }
        let staging = begin_output(&self.output, &data, &self.source)?;
        with_progress(|progress| {
            progress("packing");
            audit::write(&data, &enclosures, staging.path(), &self.output)
        })?;
        staging.publish(false)?;
        terminal.paragraph(&format!(
            "Wrote {}, with the sealed file and {}. Its README.txt says how to check them. Give the auditor \
             the seal by another way:",
            self.output.display(),
            count(enclosures.included.len() as u64, "source"),
        ));
        terminal.line(&format!("  {}", data.sealed.seal));
        if !enclosures.left_out.is_empty() {
            let names = list(&enclosures.left_out, 20);
            terminal.hanging(
                "Note: ",
                &format!("timetables not given as a file are not included: {names}."),
            );
        }
        Ok(Ending::Done)
    }
}
