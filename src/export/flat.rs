//! An answer's lists as rows and columns.

use std::borrow::Cow;

use serde_json::Value;

use crate::model::words::{inert, is_steering};

pub fn at<'a>(value: &'a Value, path: &str) -> &'a Value {
    path.split('/').fold(value, |value, name| &value[name])
}

/// Where `path` passes through a list, those of all its items.
pub fn items<'a>(value: &'a Value, path: &str) -> Cow<'a, [Value]> {
    match path
        .split_once('/')
        .map(|(name, rest)| (&value[name], rest))
    {
        Some((Value::Array(outer), rest)) => outer
            .iter()
            .flat_map(|item| items(item, rest).into_owned())
            .collect(),
        Some((inner, rest)) => items(inner, rest),
        None => value[path].as_array().map_or(&[][..], Vec::as_slice).into(),
    }
}

/// A command, one of its lists, and its header as released, where that is not in the order of the answer's fields.
const RELEASED: &str = include_str!("csv_columns.tsv");

/// The paths of a list's columns, from the JSON schema of the answer, so that they never depend on the rows.
/// Those that its released header lacks come last.
pub fn columns(command: &str, schema: &Value, list: &str) -> Vec<String> {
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
    fn step<'a>(schema: &'a Value, name: &str) -> &'a Value {
        let field = &schema["properties"][name];
        field.get("items").unwrap_or(field)
    }
    let mut found = Vec::new();
    leaves(list.split('/').fold(schema, step), "", &mut found);
    let start = format!("{command}\t{list}\t");
    let header = RELEASED.lines().find_map(|line| line.strip_prefix(&start));
    found.sort_by_cached_key(|path| {
        let name = path.replace('/', "_");
        let place = header.and_then(|header| header.split(',').position(|own| own == name));
        place.unwrap_or(usize::MAX)
    });
    found
}

/// Text that starts as a formula would gets an apostrophe.
pub fn disarmed(text: &str) -> Cow<'_, str> {
    let is_plain = text.bytes().all(|byte| matches!(byte, b' '..=b'~'));
    let text = if !is_plain && text.contains(is_steering) {
        inert(text).into()
    } else {
        Cow::from(text)
    };
    match text
        .trim_start()
        .starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
    {
        true => format!("'{text}").into(),
        false => text,
    }
}
