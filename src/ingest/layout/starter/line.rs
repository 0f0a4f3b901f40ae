//! One line of a draft: what it gives, or the choice that it leaves to the user.

use super::column::Column;
use crate::ingest::layout::profile::{Encoding, OPEN};

pub enum Line<T> {
    Known(T),
    Guess(T),
    /// Ingest refuses the draft until the user has settled it.
    Open {
        why: &'static str,
        choices: Vec<T>,
    },
}

/// Where a field's value comes from.
#[derive(Clone)]
pub struct Choice<'a> {
    /// More than one are joined.
    pub columns: Vec<&'a Column<'a>>,
    pub encoding: Encoding,
    /// A cell that stands for no time.
    pub null: Option<&'a str>,
}

/// A test that marks rows.
pub struct Test<'a> {
    pub column: &'a Column<'a>,
    pub is: Vec<&'a str>,
}

pub trait Toml {
    fn toml(&self) -> String;
}

/// JSON's string syntax is TOML's too, and always stays on one line.
pub fn string(text: &str) -> String {
    serde_json::json!(text)
        .to_string()
        .replace('\x7f', "\\u007f")
}

fn array(items: impl Iterator<Item = String>) -> String {
    format!("[{}]", Vec::from_iter(items).join(", "))
}

impl<T> Line<T> {
    pub fn settled(&self) -> Option<&T> {
        match self {
            Self::Known(value) | Self::Guess(value) => Some(value),
            Self::Open { .. } => None,
        }
    }
}

impl<T: Toml> Line<T> {
    pub fn text(&self, key: &str) -> String {
        match self {
            Self::Known(value) => format!("{key} = {}", value.toml()),
            Self::Guess(value) => format!("{key} = {}  # a guess", value.toml()),
            Self::Open { why, choices } => {
                let choices = choices
                    .iter()
                    .map(|choice| format!("\n#   {key} = {}", choice.toml()));
                format!("{key} = \"{OPEN}\"  # {why}{}", String::from_iter(choices))
            }
        }
    }
}

impl<'a> Choice<'a> {
    pub fn of(columns: Vec<&'a Column<'a>>) -> Self {
        Self {
            columns,
            encoding: Encoding::Auto,
            null: None,
        }
    }
}

/// With no header, a column goes by its number.
impl Toml for Column<'_> {
    fn toml(&self) -> String {
        match self.name {
            "" => (self.place + 1).to_string(),
            name => string(name),
        }
    }
}

impl Toml for Choice<'_> {
    fn toml(&self) -> String {
        let [column] = self.columns[..] else {
            let names = self.columns.iter().map(|column| column.toml());
            return format!("{{ join = {} }}", array(names));
        };
        let mut details = String::new();
        if self.encoding != Encoding::Auto {
            details += &format!(", encoding = \"{}\"", self.encoding);
        }
        details.extend(self.null.map(|null| format!(", null = [{}]", string(null))));
        match details.is_empty() {
            true => column.toml(),
            false => format!("{{ column = {}{details} }}", column.toml()),
        }
    }
}

impl Toml for Test<'_> {
    fn toml(&self) -> String {
        let values = array(self.is.iter().map(|value| string(value)));
        format!("{{ column = {}, is = {values} }}", self.column.toml())
    }
}
