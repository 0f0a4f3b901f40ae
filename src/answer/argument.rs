//! Arguments, declared once for the JSON schema, the checks, the command line and the docs.

use serde_json::{Value, json};

use super::tool::{Object, Tool};
use crate::error::{Error, Result, misuse};
use crate::model::words::{list, quoted, shell_word};

const MAX_TEXT_BYTES: usize = 8192;

#[derive(Debug, Clone, Copy)]
pub enum Kind {
    Text,
    Switch,
    Integer(i64, i64),
    Number(f64, f64),
    Choice(&'static [&'static str]),
}

#[derive(Debug, Clone, Copy)]
pub struct Argument {
    pub name: &'static str,
    /// Its command-line flag, which is accepted as a name too.
    pub flag: &'static str,
    pub kind: Kind,
    pub help: &'static str,
    pub required: bool,
    /// On the command line it may also be given without its flag.
    pub positional: bool,
}

pub const LIMIT: Argument = Argument::new(
    "limit",
    "limit",
    Kind::Integer(1, 1000),
    "The most items of each list on a page (default 50). Fewer come where the answer would pass 32 KB.",
);
pub const CURSOR: Argument = Argument::new(
    "cursor",
    "cursor",
    Kind::Text,
    "The next_cursor of the page before, with the same other arguments.",
);

impl Argument {
    pub const fn new(
        name: &'static str,
        flag: &'static str,
        kind: Kind,
        help: &'static str,
    ) -> Self {
        Self {
            name,
            flag,
            kind,
            help,
            required: false,
            positional: false,
        }
    }

    pub const fn required(self) -> Self {
        Self {
            required: true,
            ..self
        }
    }

    pub const fn positional(self) -> Self {
        Self {
            positional: true,
            ..self
        }
    }

    pub fn schema(&self) -> Value {
        let mut schema = match self.kind {
            Kind::Text => json!({ "type": "string" }),
            Kind::Switch => json!({ "type": "boolean" }),
            Kind::Integer(least, most) => {
                json!({ "type": "integer", "minimum": least, "maximum": most })
            }
            Kind::Number(least, most) => {
                json!({ "type": "number", "minimum": least, "maximum": most })
            }
            Kind::Choice(choices) => json!({ "type": "string", "enum": choices }),
        };
        schema["description"] = self.help.into();
        schema
    }

    pub fn accepts(&self) -> String {
        match self.kind {
            Kind::Text => "text".into(),
            Kind::Switch => "true or false".into(),
            Kind::Integer(least, most) => format!("a whole number from {least} to {most}"),
            Kind::Number(least, most) => format!("a number from {least} to {most}"),
            Kind::Choice(choices) => format!("one of {}", choices.join(", ")),
        }
    }

    /// Agents write `12` for `"12"` and `"5"` for `5`; neither is ambiguous, so both are taken.
    fn coerce(&self, value: &Value) -> Option<Value> {
        let text = match value {
            Value::String(text) => text.trim().to_owned(),
            // Some hosts send every number as a float.
            Value::Number(number) => number.to_string().trim_end_matches(".0").to_owned(),
            Value::Bool(_) if matches!(self.kind, Kind::Switch) => value.to_string(),
            _ => return None,
        };
        let number = |least: f64, most: f64| {
            text.parse::<f64>()
                .ok()
                .filter(|number| (least..=most).contains(number))
        };
        match self.kind {
            Kind::Text => Some(text.into()),
            Kind::Switch => text.to_lowercase().parse::<bool>().ok().map(Into::into),
            Kind::Integer(least, most) => number(least as f64, most as f64)
                .filter(|n| n.fract() == 0.0)
                .map(|n| (n as i64).into()),
            Kind::Number(least, most) => number(least, most).map(Into::into),
            Kind::Choice(choices) => choices
                .iter()
                .find(|choice| choice.eq_ignore_ascii_case(&text))
                .map(|&choice| choice.into()),
        }
    }
}

/// A call's arguments, checked against its tool's.
#[derive(Debug, Clone, Default)]
pub struct Arguments(Object);

impl Arguments {
    pub fn check(tool: &Tool, given: &Object) -> Result<Self> {
        let mut checked = Object::new();
        for (name, value) in given {
            let Some(argument) = tool
                .arguments
                .iter()
                .find(|argument| [argument.name, argument.flag].contains(&name.as_str()))
            else {
                let known = list(tool.arguments.iter().map(|argument| argument.name), 20);
                misuse!(
                    "{} has no argument {}. It accepts {known}.",
                    tool.name,
                    quoted(name)
                );
            };
            if value.is_null() || value.as_str().is_some_and(|text| text.trim().is_empty()) {
                continue;
            }
            if value
                .as_str()
                .is_some_and(|text| text.len() > MAX_TEXT_BYTES)
            {
                misuse!("{} accepts at most {MAX_TEXT_BYTES} bytes.", argument.name);
            }
            let Some(value) = argument.coerce(value) else {
                let given = value
                    .as_str()
                    .map_or_else(|| quoted(&value.to_string()), quoted);
                let help = if matches!(argument.kind, Kind::Text) {
                    argument.help
                } else {
                    ""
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
                    argument.flag
                );
            }
        }
        match tool
            .arguments
            .iter()
            .find(|argument| argument.required && !checked.contains_key(argument.name))
        {
            Some(missing) => {
                misuse!(
                    "{} needs {} ({}). {}",
                    tool.name,
                    missing.name,
                    missing.accepts(),
                    missing.help
                )
            }
            None => Ok(Self(checked)),
        }
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.0.get(name)?.as_str()
    }

    pub fn number(&self, name: &str) -> Option<f64> {
        self.0.get(name)?.as_f64()
    }

    pub fn integer(&self, name: &str) -> Option<i64> {
        self.0.get(name)?.as_i64()
    }

    pub fn is_on(&self, name: &str) -> bool {
        self.0.get(name) == Some(&Value::Bool(true))
    }

    /// For text that passed as text but does not parse.
    pub fn unreadable(&self, name: &str, accepts: &str) -> Error {
        Error::Usage(format!(
            "{name} accepts {accepts}; not {}.",
            quoted(self.text(name).unwrap_or_default())
        ))
    }

    /// The subcommand that asks the same, without the arguments in `leaving_out`.
    pub fn as_command(&self, tool: &Tool, leaving_out: &[&str]) -> String {
        let mut command = format!("tripseal {}", tool.command);
        // A word without a flag takes the first free place, so a gap ends them.
        let mut in_place = true;
        for argument in tool
            .arguments
            .iter()
            .filter(|argument| !leaving_out.contains(&argument.name))
        {
            let word = match self.0.get(argument.name) {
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
                (_, Kind::Switch) => format!(" --{}", argument.flag),
                (Some(word), _) if argument.positional && in_place => {
                    format!(" {}", shell_word(&word))
                }
                (Some(word), _) if word.starts_with('-') => {
                    format!(" --{}={}", argument.flag, shell_word(&word))
                }
                (Some(word), _) => format!(" --{} {}", argument.flag, shell_word(&word)),
            };
        }
        command
    }
}
