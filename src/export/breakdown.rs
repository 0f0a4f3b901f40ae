//! A breakdown's groups as a table.

use serde_json::Value;

use super::cell::{Cell, Column, Kind};
use super::target::{Target, Written, notes};
use crate::answer::declaration::schema_of;
use crate::answer::envelope::ask;
use crate::answer::page::Page;
use crate::answer::refusal::Outcome;

use super::flat::{self, at, items};
use crate::error::Error;
use crate::questions::trips::break_down::{BreakDown, Breakdown};
use crate::store::dataset::Dataset;

pub fn write(data: &Dataset, question: &BreakDown, target: &Target<'_>) -> Outcome<Written> {
    let answer = ask(question, data, Page::WHOLE)?;
    let list = if answer.body.delays.is_some() {
        "histogram"
    } else {
        "groups"
    };
    let fields = serde_json::to_value(&answer.body).map_err(Error::from)?;
    let groups = items(&fields, list);
    // A column of nulls would have no type, and says nothing.
    let mut paths = flat::columns("breakdown", &schema_of::<Breakdown>().into(), list);
    paths.retain(|path| path == "key" || groups.iter().any(|group| !at(group, path).is_null()));
    paths.sort_by_key(|path| !path.starts_with("key"));
    let column = |path: &String| {
        let key_name = fields[if path == "key" { "by" } else { "then_by" }]
            .as_str()
            .filter(|_| path.starts_with("key"));
        let kind = match groups
            .iter()
            .map(|group| at(group, path))
            .find(|value| !value.is_null())
        {
            _ if key_name == Some("day") => Kind::Date,
            Some(Value::Bool(_)) => Kind::Truth,
            Some(Value::Number(number)) if number.is_f64() => Kind::Real,
            Some(Value::Number(_)) => Kind::Whole,
            _ => Kind::Text,
        };
        let is_free = |name: &&str| {
            paths.iter().all(|path| path != name) && fields["by"] != fields["then_by"]
        };
        Column {
            name: key_name
                .filter(is_free)
                .map_or_else(|| path.replace('/', "_"), Into::into),
            kind,
        }
    };
    let columns: Vec<Column> = paths.iter().map(column).collect();
    let rows = groups.len() as u64;
    let mut sink = target.open("Breakdown", &columns, rows, &answer.envelope)?;
    for group in groups.iter() {
        let cells: Vec<Cell<'_>> = paths
            .iter()
            .zip(&columns)
            .map(|(path, column)| cell(at(group, path), column.kind))
            .collect();
        sink.row(&cells).map_err(|error| target.failure(error))?;
    }
    sink.finish().map_err(|error| target.failure(error))?;
    Ok(Written {
        rows,
        notes: notes(&answer.envelope),
    })
}

/// Whether [`write`] could have written `header`: at most two keys, and then nothing but a list's figures.
pub fn is_header(header: &[&str]) -> bool {
    let schema = schema_of::<Breakdown>().into();
    [
        ("groups", "flagged_or_excluded_count"),
        ("histogram", "open_ended"),
    ]
    .into_iter()
    .any(|(list, telling)| {
        let paths = flat::columns("breakdown", &schema, list);
        let is_figure = |name: &&str| paths.iter().any(|path| path.replace('/', "_") == *name);
        header.contains(&telling) && header.iter().skip(2).all(is_figure)
    })
}

fn cell(value: &Value, kind: Kind) -> Cell<'_> {
    match kind {
        Kind::Date => Cell::date(value.as_str()),
        Kind::Whole => Cell::whole(value.as_i64()),
        Kind::Real => value.as_f64().map_or(Cell::Empty, Cell::Real),
        Kind::Truth => value.as_bool().map_or(Cell::Empty, Cell::Truth),
        _ => Cell::text(value.as_str()),
    }
}
