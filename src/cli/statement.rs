//! `tripseal statement --output`: one party's page.

use std::path::{Path, PathBuf};

use super::ending::Ending;
use super::output::Replacing;
use super::page::PageFile;
use super::render;
use super::terminal::{Terminal, with_progress};
use crate::answer::refusal::or_refusal;
use crate::error::{Error, Result, misuse};
use crate::model::words::clip;
use crate::questions::contract::statement::GetStatement;
use crate::report::{self, statement};
use crate::store::dataset::Dataset;

pub const HELP: &str =
    "Write one party's statement, with the trips behind it, as .html, .pdf or .xlsx";

/// `inputs` are never overwritten.
pub fn write(
    data: &Dataset,
    question: GetStatement,
    output: &Path,
    replacing: &Replacing,
    inputs: &[PathBuf],
    terminal: &mut Terminal,
) -> Result<Ending> {
    let ending = output
        .extension()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase();
    if !["html", "htm", "pdf", "xlsx"].contains(&ending.as_str()) {
        misuse!("--output takes an .html, .pdf or .xlsx file.");
    }
    if question.party.is_none() {
        misuse!(
            "--output writes one party's statement, which shows no other's. Name it with --party, or write every party's with `tripseal document statement`."
        );
    }
    if question.clause.is_some() {
        misuse!("--output lists the trips behind every clause. Leave out --clause.");
    }
    super::ending::clean_up_on_interrupt();
    let file = PageFile::new(output)?;
    let output = file.path.as_path();
    let staging = replacing.begin(output, data, inputs)?;
    let page = with_progress(|progress| {
        progress("writing the statement");
        or_refusal(statement::gather(data, question))
    })?;
    let page = match page {
        Ok(page) => page,
        Err(refusal) => {
            render::remark_refusal(terminal, &refusal);
            return Ok(Ending::Refused);
        }
    };
    let bytes = match ending.as_str() {
        "xlsx" => statement::workbook::write(&page)?,
        _ => file.contents(report::lay_out("statement.html", &page)?)?,
    };
    std::fs::write(staging.path(), bytes).map_err(|error| Error::writing(output, error))?;
    staging.publish(false)?;
    terminal.paragraph(&format!(
        "Wrote {}, for {}. It holds no other party's trips or amounts.",
        output.display(),
        clip(&page.party)
    ));
    file.note(terminal);
    Ok(Ending::Done)
}
