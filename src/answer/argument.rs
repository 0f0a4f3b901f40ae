//! Arguments, declared once for the JSON schema, the checks, the command line and the docs.

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::error::Error;
use crate::model::words::quoted;

#[derive(Debug, Clone, Copy)]
pub enum Kind {
    Text,
    /// Of texts. One alone is accepted too.
    List,
    /// The text of a small file. The command line takes the file's name too.
    Document,
    Switch,
    Integer(i64, i64),
    Number(f64, f64),
    Choice(&'static [&'static str]),
}

#[derive(Debug, Clone, Copy)]
pub struct Argument {
    pub name: &'static str,
    /// Where it is not the name with dashes.
    flag: Option<&'static str>,
    pub kind: Kind,
    /// A model is sent only its first line, again for every tool that takes the argument.
    pub help: &'static str,
    pub required: bool,
    /// On the command line it may also be given without its flag.
    pub positional: bool,
}

/// Declares a question's struct and its `arguments()`, in order. `..list` adds arguments that have no field here: a page's,
/// or those of a flattened field. `=> NAME` lends an argument to other questions as a constant. What follows `with` is no
/// argument of its own.
macro_rules! arguments {
    (
        $(#[$meta:meta])*
        pub struct $question:ident {
            $(..$first:expr,)*
            $($(#[$field_meta:meta])* $vis:vis $field:ident: $type:ty = $argument:expr $(=> $shared:ident)?, $(..$next:expr,)*)+
        } $(with { $($others:tt)+ })?
    ) => {
        $(#[$meta])*
        pub struct $question {
            $($(#[$field_meta])* $vis $field: $type,)+
            $($($others)+)?
        }

        $($(pub const $shared: $crate::answer::argument::Argument = $argument.or_named(stringify!($field));)?)+

        impl $question {
            pub fn arguments() -> Vec<$crate::answer::argument::Argument> {
                let all = std::iter::empty()
                    $(.chain($first))*
                    $(.chain([$argument.of_field::<$type>(stringify!($field))]) $(.chain($next))*)+;
                all.collect()
            }
        }
    };
}

pub(crate) use arguments;

pub const LIMIT: Argument = Argument::integer(
    1,
    1000,
    "Items on a page (default 50).\nFewer come where the answer would be long.",
)
.named("limit");
pub const CURSOR: Argument =
    Argument::text("The page before's next_cursor.\nKeep the other arguments the same.")
        .named("cursor");

impl Argument {
    const fn new(kind: Kind, help: &'static str) -> Self {
        Self {
            name: "",
            flag: None,
            kind,
            help,
            required: false,
            positional: false,
        }
    }

    pub const fn text(help: &'static str) -> Self {
        Self::new(Kind::Text, help)
    }

    pub const fn list(help: &'static str) -> Self {
        Self::new(Kind::List, help)
    }

    pub const fn document(help: &'static str) -> Self {
        Self::new(Kind::Document, help)
    }

    pub const fn switch(help: &'static str) -> Self {
        Self::new(Kind::Switch, help)
    }

    pub const fn integer(least: i64, most: i64, help: &'static str) -> Self {
        Self::new(Kind::Integer(least, most), help)
    }

    pub const fn number(least: f64, most: f64, help: &'static str) -> Self {
        Self::new(Kind::Number(least, most), help)
    }

    pub const fn choice(choices: &'static [&'static str], help: &'static str) -> Self {
        Self::new(Kind::Choice(choices), help)
    }

    /// For one that several tools share. Any other takes the name of its field.
    pub const fn named(self, name: &'static str) -> Self {
        Self { name, ..self }
    }

    pub const fn or_named(self, name: &'static str) -> Self {
        if self.name.is_empty() {
            self.named(name)
        } else {
            self
        }
    }

    pub const fn with_flag(self, flag: &'static str) -> Self {
        Self {
            flag: Some(flag),
            ..self
        }
    }

    pub const fn meaning(self, help: &'static str) -> Self {
        Self { help, ..self }
    }

    /// As a field called `name`, of the type `T`. It is required unless `T` can stand for nothing.
    pub fn of_field<T: DeserializeOwned>(self, name: &'static str) -> Self {
        let can_be_unset =
            matches!(self.kind, Kind::Switch | Kind::List) || T::deserialize(Value::Null).is_ok();
        Self {
            required: !can_be_unset,
            ..self.or_named(name)
        }
    }

    /// On the command line. It is accepted as a name too.
    pub fn flag(&self) -> String {
        self.flag.unwrap_or(self.name).replace('_', "-")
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
            Kind::Text | Kind::Document => json!({ "type": "string" }),
            Kind::List => json!({ "type": "array", "items": { "type": "string" } }),
            Kind::Switch => json!({ "type": "boolean" }),
            Kind::Integer(least, most) => {
                json!({ "type": "integer", "minimum": least, "maximum": most })
            }
            Kind::Number(least, most) => {
                json!({ "type": "number", "minimum": least, "maximum": most })
            }
            Kind::Choice(choices) => json!({ "type": "string", "enum": choices }),
        };
        schema["description"] = self.help.lines().next().into();
        schema
    }

    pub fn full_help(&self) -> String {
        self.help.replace('\n', " ")
    }

    pub fn accepts(&self) -> String {
        match self.kind {
            Kind::Text | Kind::Document => "text".into(),
            Kind::List => "a list of texts".into(),
            Kind::Switch => "true or false".into(),
            Kind::Integer(least, most) => format!("a whole number from {least} to {most}"),
            Kind::Number(least, most) => format!("a number from {least} to {most}"),
            Kind::Choice(choices) => format!("one of {}", choices.join(", ")),
        }
    }

    /// For one that is read before the call is checked. `None` if it is unset.
    pub fn text_of(&self, value: &Value) -> Option<String> {
        let text = match self.coerce(value) {
            Some(Value::String(text)) => text,
            _ => Some(value).filter(|value| !value.is_null())?.to_string(),
        };
        Some(text).filter(|text| !text.is_empty() && text != "null")
    }

    /// Agents write `12` for `"12"` and `"5"` for `5`; neither is ambiguous, so both are taken.
    pub(super) fn coerce(&self, value: &Value) -> Option<Value> {
        if matches!(self.kind, Kind::List) {
            return texts(value).map(Into::into);
        }
        let text = match value {
            // Its lines keep their numbers.
            Value::String(text) if matches!(self.kind, Kind::Document) => text.clone(),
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
            Kind::Text | Kind::Document | Kind::List => Some(text.into()),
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

/// Some hosts send a list as its JSON.
fn texts(value: &Value) -> Option<Vec<String>> {
    match value {
        Value::String(text) => {
            Some(serde_json::from_str(text).unwrap_or_else(|_| vec![text.clone()]))
        }
        list => serde_json::from_value(list.clone()).ok(),
    }
}

/// For an argument that passed as text but does not parse.
pub fn unreadable(name: &str, given: &str, accepts: &str) -> Error {
    Error::Usage(format!("{name} accepts {accepts}; not {}.", quoted(given)))
}
