//! `tripseal statement`, where it writes one party's page, or every statement as CSV.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::csv;
use super::ending::Ending;
use super::output::Replacing;
use super::page::PageFile;
use super::render;
use super::terminal::{Terminal, with_progress};
use crate::answer::envelope::ask;
use crate::answer::page::Page;
use crate::answer::refusal::or_refusal;
use crate::error::{Error, Result, misuse};
use crate::export::flat;
use crate::model::words::clip;
use crate::questions::contract::figures::PartyStatement;
use crate::questions::contract::statement::GetStatement;
use crate::questions::tools::caveat_in_commands;
use crate::report::{self, statement};
use crate::store::dataset::Dataset;
use crate::store::threads;

pub const LIST: &str = "statements";
const AT_A_TIME: usize = 256;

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

/// They are worked out once, and not again for each page. Only a few at a time become JSON, which takes far more room.
pub fn write_csv(
    data: &Dataset,
    question: &GetStatement,
    path: &str,
    columns: &[String],
    terminal: &mut Terminal,
) -> Result<Ending> {
    let answer = match or_refusal(ask(question, data, Page::WHOLE))? {
        Ok(answer) => answer,
        Err(refusal) => {
            render::remark_refusal(terminal, &refusal);
            return Ok(Ending::Refused);
        }
    };
    for caveat in &answer.envelope.caveats {
        terminal.remark(&format!("note: {}", caveat_in_commands(caveat)));
    }
    csv::write_header(terminal, &Value::Null, path, columns)?;
    let encode = |own: &PartyStatement| {
        csv::encode_rows(&flat::items(&json!({ LIST: [own] }), path), columns)
    };
    for some in answer.body.statements.chunks(AT_A_TIME) {
        for rows in threads::map(some, encode) {
            terminal.raw(&rows?);
        }
        terminal.finish()?;
    }
    Ok(Ending::Done)
}
