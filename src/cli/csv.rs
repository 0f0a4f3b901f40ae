//! A list as CSV, with nothing in it that a spreadsheet would run.

use serde_json::Value;

use super::render::text;
use super::terminal::Terminal;
use crate::error::{Error, Result};
use crate::export::flat::{at, disarmed};
use crate::model::contract::money::exactly;

/// Amounts are decimal strings, and a bonus has a minus sign.
fn is_negative_amount(text: &str) -> bool {
    text.strip_prefix('-')
        .is_some_and(|digits| exactly(digits, 3).is_some())
}

/// Numbers, negative ones too, stay numbers.
fn cell(value: &Value) -> String {
    match value {
        Value::Number(_) | Value::Bool(_) => value.to_string(),
        Value::String(text) if is_negative_amount(text) => text.clone(),
        // Such as a statement's lines.
        Value::Array(items)
            if items
                .iter()
                .any(|item| item.as_object().is_some_and(|fields| fields.len() > 2)) =>
        {
            disarmed(&value.to_string()).into_owned()
        }
        _ => disarmed(&text(value)).into_owned(),
    }
}

/// The bytes of whatever `fill` writes.
pub fn encode(fill: impl FnOnce(&mut csv::Writer<Vec<u8>>) -> csv::Result<()>) -> Result<Vec<u8>> {
    let failed =
        |error: &dyn std::fmt::Display| Error::Failed(format!("cannot write CSV: {error}"));
    let mut writer = csv::WriterBuilder::new()
        .flexible(true)
        .has_headers(false)
        .from_writer(Vec::new());
    fill(&mut writer).map_err(|error| failed(&error))?;
    writer.into_inner().map_err(|error| failed(&error))
}

/// For the list at `path`. A column path of `""` is the item itself.
pub fn write_header(
    terminal: &mut Terminal,
    answer: &Value,
    path: &str,
    columns: &[String],
) -> Result<()> {
    let own = |column: &String| {
        if column.is_empty() {
            path.to_owned()
        } else {
            column.replace('/', "_")
        }
    };
    let names: Vec<String> = match answer["columns"].as_array() {
        Some(names) => names.iter().map(cell).collect(),
        None => columns.iter().map(own).collect(),
    };
    terminal.raw(&encode(|writer| writer.write_record(names))?);
    Ok(())
}

/// A row of cells is written as it is.
pub fn encode_rows(items: &[Value], columns: &[String]) -> Result<Vec<u8>> {
    let cells = |item: &Value| match item {
        Value::Object(_) => columns
            .iter()
            .map(|column| cell(at(item, column)))
            .collect(),
        Value::Array(cells) => cells.iter().map(cell).collect(),
        _ => vec![cell(item)],
    };
    encode(|writer| {
        items
            .iter()
            .try_for_each(|item| writer.write_record(cells(item)))
    })
}
