//! A call's arguments: checked against the tool's, and written out again as a command.

use std::time::UNIX_EPOCH;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::argument::{CURSOR, Kind, LIMIT};
use super::declaration::{Declaration, Object, object};
use super::page::Page;
use crate::error::{Result, misuse};
use crate::model::id;
use crate::model::words::{list, quoted, shell_word};

const MAX_TEXT_BYTES: usize = 8192;
const MAX_DOCUMENT_BYTES: usize = 1 << 20;

/// A call's arguments, checked against its tool's.
#[derive(Debug, Clone, Default)]
pub struct CheckedArgs(Object);

impl CheckedArgs {
    pub fn check(tool: &Declaration, given: &Object) -> Result<Self> {
        let arguments = (tool.arguments)();
        let mut checked = Object::new();
        for (name, value) in given {
            let Some(argument) = arguments
                .iter()
                .find(|argument| argument.name == name || argument.flag() == *name)
            else {
                let known = list(arguments.iter().map(|argument| argument.name), 20);
                misuse!(
                    "{} has no argument {}. It accepts {known}.",
                    tool.name,
                    quoted(name)
                );
            };
            let most_bytes = if matches!(argument.kind, Kind::Document) {
                MAX_DOCUMENT_BYTES
            } else {
                MAX_TEXT_BYTES
            };
            // Some hosts send an unset argument as this word. No id can be it, since ingest reads it as empty.
            if value.is_null()
                || (value == "null" && !argument.required)
                || value.as_array().is_some_and(Vec::is_empty)
                || value.as_str().is_some_and(|text| text.trim().is_empty())
            {
                continue;
            }
            if value
                .as_str()
                .map_or_else(|| value.to_string().len(), str::len)
                > most_bytes
            {
                misuse!("{} accepts at most {most_bytes} bytes.", argument.name);
            }
            let Some(value) = argument.coerce(value) else {
                let given = value
                    .as_str()
                    .map_or_else(|| quoted(&value.to_string()), quoted);
                let help = if matches!(argument.kind, Kind::Text | Kind::List) {
                    argument.full_help()
                } else {
                    String::new()
                };
                let message = format!(
                    "{} accepts {}, not {given}. {help}",
                    argument.name,
                    argument.accepts()
                );
                misuse!("{}", message.trim_end());
            };
            if checked
                .insert(argument.name.into(), value.clone())
                .is_some_and(|earlier| earlier != value)
            {
                misuse!(
                    "{} and {} are one argument, and were given different values.",
                    argument.name,
                    argument.flag()
                );
            }
        }
        match arguments
            .iter()
            .find(|argument| argument.required && !checked.contains_key(argument.name))
        {
            Some(missing) => {
                misuse!(
                    "{} needs {} ({}). {}",
                    tool.name,
                    missing.name,
                    missing.accepts(),
                    missing.full_help()
                )
            }
            None => Ok(Self(checked)),
        }
    }

    /// Of a question that the program itself put together.
    pub fn of(question: &impl Serialize) -> Result<Self> {
        let mut fields = object(question)?;
        fields.retain(|_, value| !value.is_null());
        Ok(Self(fields))
    }

    pub fn into_fields(self) -> Object {
        self.0
    }

    /// Without those that choose a page.
    pub fn question<Q: DeserializeOwned>(&self) -> Result<Q> {
        let mut fields = self.0.clone();
        fields.retain(|name, _| ![LIMIT.name, CURSOR.name].contains(&name.as_str()));
        Ok(serde_json::from_value(fields.into())?)
    }

    /// With `others` in place of its own; null takes one away.
    pub fn with(mut self, others: Object) -> Self {
        self.0.extend(others);
        self.0.retain(|_, value| !value.is_null());
        self
    }

    /// Seconds since 1970. A later page takes it from its cursor, so that the list does not move between pages.
    pub fn now(&self) -> i64 {
        let cursor = self.0.get(CURSOR.name).and_then(Value::as_str);
        let of_first_page = cursor.and_then(|cursor| cursor.split('.').nth(2)?.parse::<u32>().ok());
        let of_clock = || {
            UNIX_EPOCH
                .elapsed()
                .map_or(0, |since| since.as_secs() as i64)
        };
        of_first_page.map_or_else(of_clock, i64::from)
    }

    /// Ties a cursor to its file and question, so that it cannot silently page through another.
    pub fn cursor_tag(&self, tool: &Declaration, seal: &str) -> String {
        let question = self.as_command(tool, &[CURSOR.name, LIMIT.name]);
        format!("{:08x}", id::hash(&format!("{seal}{question}")))
    }

    pub fn has_limit(&self) -> bool {
        self.0.contains_key(LIMIT.name)
    }

    pub fn page(&self, cursor_tag: &str, default_limit: usize) -> Result<Page> {
        let offset = match self.0.get(CURSOR.name).and_then(Value::as_str) {
            None => Some(0),
            Some(cursor) => cursor
                .split_once('.')
                .filter(|(_, rest)| rest.split('.').next() == Some(cursor_tag))
                .and_then(|(offset, _)| offset.parse::<u32>().ok()),
        };
        let Some(offset) = offset else {
            misuse!(
                "cursor accepts only a next_cursor from the same question on the same sealed file. Start again without it."
            );
        };
        let limit = self.0.get(LIMIT.name).and_then(Value::as_u64);
        Ok(Page {
            offset: offset as usize,
            limit: limit.map_or(default_limit, |limit| limit as usize),
        })
    }

    /// The subcommand that asks the same, without the arguments in `leaving_out`.
    pub fn as_command(&self, tool: &Declaration, leaving_out: &[&str]) -> String {
        let mut command = format!("tripseal {}", tool.command);
        // A word without a flag takes the first free place, so a gap ends them.
        let mut in_place = true;
        let arguments = (tool.arguments)();
        for argument in arguments
            .iter()
            .filter(|argument| !leaving_out.contains(&argument.name))
        {
            let flagged = |word: &str| {
                format!(
                    " --{}{}{}",
                    argument.flag(),
                    if word.starts_with('-') { '=' } else { ' ' },
                    shell_word(word)
                )
            };
            let word = match self.0.get(argument.name) {
                Some(Value::Array(words)) => {
                    command.extend(words.iter().filter_map(Value::as_str).map(flagged));
                    continue;
                }
                None | Some(Value::Bool(false)) => None,
                Some(Value::String(text)) => Some(text.clone()),
                Some(other) => Some(
                    other
                        .as_f64()
                        .map(|number| number.to_string())
                        .unwrap_or_default(),
                ),
            };
            in_place &=
                !argument.positional || word.as_ref().is_some_and(|word| !word.starts_with('-'));
            command += &match (word, argument.kind) {
                (None, _) => continue,
                (_, Kind::Switch) => format!(" --{}", argument.flag()),
                (Some(word), _) if argument.positional && in_place => {
                    format!(" {}", shell_word(&word))
                }
                (Some(word), _) => flagged(&word),
            };
        }
        command
    }
}
