//! A list as CSV, with nothing in it that a spreadsheet would run.

use serde_json::Value;

use super::render::{at, items, text};
use super::terminal::Terminal;
use crate::error::{Error, Result};
use crate::model::words::inert;

/// The paths of a list's columns, from the JSON schema of the answer, so that they never depend on the rows.
pub fn columns(schema: &Value, list: &str) -> Vec<String> {
    fn leaves(schema: &Value, path: &str, found: &mut Vec<String>) {
        match schema["properties"].as_object() {
            Some(fields) => fields.iter().for_each(|(name, field)| {
                leaves(
                    field,
                    format!("{path}/{name}").trim_start_matches('/'),
                    found,
                )
            }),
            None => found.push(path.to_owned()),
        }
    }
    let mut found = Vec::new();
    leaves(
        &list
            .split('/')
            .fold(schema, |schema, name| &schema["properties"][name])["items"],
        "",
        &mut found,
    );
    found
}

/// Text that starts as a formula would gets an apostrophe. Numbers, negative ones too, stay numbers.
fn cell(value: &Value) -> String {
    match value {
        Value::Number(_) | Value::Bool(_) => value.to_string(),
        _ => {
            let text = inert(&text(value));
            let is_formula = text
                .trim_start()
                .starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
            if is_formula { format!("'{text}") } else { text }
        }
    }
}

/// One page of the list at `path`. A column path of `""` is the item itself, and a row of cells is written as it is.
pub fn write(
    terminal: &mut Terminal,
    answer: &Value,
    path: &str,
    columns: &[String],
    with_header: bool,
) -> Result<()> {
    let failed =
        |error: &dyn std::fmt::Display| Error::Failed(format!("cannot write CSV: {error}"));
    let mut writer = csv::WriterBuilder::new()
        .flexible(true)
        .from_writer(Vec::new());
    let mut write = |cells: Vec<String>| writer.write_record(cells).map_err(|error| failed(&error));
    if with_header {
        let own = columns.iter().map(|column| {
            if column.is_empty() {
                path.to_owned()
            } else {
                column.replace('/', "_")
            }
        });
        write(
            answer["columns"]
                .as_array()
                .map_or_else(|| own.collect(), |names| names.iter().map(cell).collect()),
        )?;
    }
    for item in items(answer, path) {
        write(match item {
            Value::Object(_) => columns
                .iter()
                .map(|column| cell(at(item, column)))
                .collect(),
            Value::Array(cells) => cells.iter().map(cell).collect(),
            _ => vec![cell(item)],
        })?;
    }
    terminal.raw(&writer.into_inner().map_err(|error| failed(&error))?);
    terminal.finish()
}
