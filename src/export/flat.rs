//! An answer's lists as rows and columns.

use std::borrow::Cow;

use serde_json::Value;

use crate::answer::added::is_added;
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

/// The paths of a list's columns, from the JSON schema of the answer, so that they never depend on the rows.
/// Those that were added to a released list come last.
pub fn columns(schema: &Value, list: &str) -> Vec<String> {
    fn leaves(schema: &Value, path: &str, found: &mut [Vec<String>; 2]) {
        match schema["properties"].as_object() {
            Some(fields) => fields.iter().for_each(|(name, field)| {
                leaves(
                    field,
                    format!("{path}/{name}").trim_start_matches('/'),
                    found,
                )
            }),
            None => found[usize::from(is_added(schema))].push(path.to_owned()),
        }
    }
    fn step<'a>(schema: &'a Value, name: &str) -> &'a Value {
        let field = &schema["properties"][name];
        field.get("items").unwrap_or(field)
    }
    let mut found = Default::default();
    leaves(list.split('/').fold(schema, step), "", &mut found);
    found.concat()
}

/// Text that starts as a formula would gets an apostrophe.
pub fn disarmed(text: &str) -> Cow<'_, str> {
    let text = if text.contains(is_steering) {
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
