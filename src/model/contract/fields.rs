//! Reads one table of a contract's TOML, so that every fault has a line and no key goes unread.

use std::cell::RefCell;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::money::exactly;
use crate::model::day::Day;
pub use crate::model::toml_text::{Fault, line_at};
use crate::model::words::{is_steering, list, quoted};

const MAX_TEXT_CHARS: usize = 200;

pub type Read<T> = Result<T, Fault>;

/// One value, under its key.
#[derive(Clone, Copy)]
pub struct Field<'a> {
    pub key: &'a str,
    value: &'a Spanned<DeValue<'a>>,
    text: &'a str,
}

pub struct Fields<'a> {
    pub line: usize,
    /// Such as `[fee]`.
    pub called: String,
    entries: Vec<Field<'a>>,
    asked: RefCell<Vec<String>>,
}

impl<'a> Fields<'a> {
    pub fn new(table: &'a DeTable<'a>, text: &'a str, line: usize, called: &str) -> Self {
        let mut entries: Vec<_> = table
            .iter()
            .map(|(key, value)| Field {
                key: key.get_ref(),
                value,
                text,
            })
            .collect();
        entries.sort_by_key(|field| field.value.span().start);
        Self {
            line,
            called: called.into(),
            entries,
            asked: RefCell::default(),
        }
    }

    pub fn fault<T>(&self, message: impl std::fmt::Display) -> Read<T> {
        Err(Fault {
            line: self.line,
            message: format!("{} {message}", self.called),
        })
    }

    pub fn get(&self, key: &str) -> Option<Field<'a>> {
        let mut asked = self.asked.borrow_mut();
        if !asked.iter().any(|known| known == key) {
            asked.push(key.into());
        }
        self.entries.iter().copied().find(|field| field.key == key)
    }

    pub fn optional<T>(
        &self,
        key: &str,
        read: impl FnOnce(Field<'a>) -> Read<T>,
    ) -> Read<Option<T>> {
        self.get(key).map(read).transpose()
    }

    pub fn required(&self, key: &str, example: &str) -> Read<Field<'a>> {
        self.get(key).map_or_else(|| self.missing(key, example), Ok)
    }

    /// A key that is nearly this one is the likelier fault.
    pub fn missing<T>(&self, key: &str, example: &str) -> Read<T> {
        let is_mistyped = |field: &&Field<'_>| {
            !self.was_asked(field) && strsim::damerau_levenshtein(field.key, key) <= 2
        };
        match self.entries.iter().find(is_mistyped) {
            Some(field) => field.fault(format!(
                "is not a key of {}. Did you mean {key}?",
                self.called
            )),
            None => self.fault(format!(
                "needs {key}. Add a line such as: {key} = {example}"
            )),
        }
    }

    /// Whichever it has of two keys that say one thing in different ways, and whether that is the second.
    pub fn either(&self, first: &str, second: &str) -> Read<Option<(Field<'a>, bool)>> {
        match (self.get(first), self.get(second)) {
            (Some(_), Some(field)) => {
                field.fault(format!("cannot stand beside {first}. Keep one of them."))
            }
            (first, second) => Ok(first.or(second).map(|field| (field, second.is_some()))),
        }
    }

    fn was_asked(&self, field: &Field<'_>) -> bool {
        self.asked.borrow().iter().any(|key| key == field.key)
    }

    /// Fails on a key that nothing asked for.
    pub fn finish(&self) -> Read<()> {
        match self.entries.iter().find(|field| !self.was_asked(field)) {
            Some(field) => field.fault(format!(
                "is not a key of {}, which takes {}. Correct it or remove it.",
                self.called,
                list(self.asked.borrow().iter(), 40)
            )),
            None => Ok(()),
        }
    }

    /// For a table whose keys are the user's own.
    pub fn all(self) -> Vec<Field<'a>> {
        self.entries
    }
}

impl<'a> Field<'a> {
    pub fn line(self) -> usize {
        line_at(self.text, self.value.span().start)
    }

    pub fn fault<T>(self, message: impl std::fmt::Display) -> Read<T> {
        Err(Fault {
            line: self.line(),
            message: format!("{} {message}", quoted(self.key)),
        })
    }

    pub fn unreadable<T>(self, accepts: &str) -> Read<T> {
        self.fault(format!(
            "takes {accepts}; not {}.",
            quoted(self.as_written().trim_matches('"'))
        ))
    }

    fn as_written(self) -> &'a str {
        self.text.get(self.value.span()).unwrap_or_default()
    }

    /// Numbers and dates are as they were written, so that clause 4.10 is not 4.1.
    fn scalar(self) -> Option<&'a str> {
        match self.value.get_ref() {
            DeValue::String(text) => Some(text.trim()),
            DeValue::Array(_) | DeValue::Table(_) => None,
            _ => Some(self.as_written()),
        }
    }

    pub fn parsed<T>(self, accepts: &str, parse: impl FnOnce(&'a str) -> Option<T>) -> Read<T> {
        self.scalar()
            .and_then(parse)
            .map_or_else(|| self.unreadable(accepts), Ok)
    }

    pub fn words(self) -> Read<String> {
        self.parsed(
            &format!("one line of text, of up to {MAX_TEXT_CHARS} characters"),
            |text| is_plain(text).then(|| text.into()),
        )
    }

    /// Its key, where that is the user's own.
    pub fn name(self) -> Read<String> {
        if is_plain(self.key.trim()) {
            Ok(self.key.trim().into())
        } else {
            self.fault("is no name. Write one line of text.")
        }
    }

    pub fn switch(self) -> Read<bool> {
        self.parsed("true or false", |text| text.parse().ok())
    }

    pub fn day(self) -> Read<Day> {
        self.parsed("a date such as 2026-07-01", Day::parse)
    }

    /// A number in whole parts of a tenth, a hundredth and so on.
    pub fn number(
        self,
        decimals: u32,
        allowed: std::ops::RangeInclusive<i64>,
        accepts: &str,
    ) -> Read<i64> {
        self.parsed(accepts, |text| {
            exactly(&text.replace('_', ""), decimals).filter(|number| allowed.contains(number))
        })
    }

    pub fn choice<T: Copy + std::fmt::Display>(self, choices: &[T]) -> Read<T> {
        let names: Vec<String> = choices.iter().map(T::to_string).collect();
        self.parsed(&format!("one of {}", names.join(", ")), |text| {
            Some(choices[names.iter().position(|name| name == text)?])
        })
    }

    /// One value stands for a list of one.
    pub fn items(self) -> Vec<Self> {
        match self.value.get_ref() {
            DeValue::Array(items) => items.iter().map(|value| Self { value, ..self }).collect(),
            _ => vec![self],
        }
    }

    pub fn is_table(self) -> bool {
        self.value.get_ref().is_table()
    }

    pub fn table(self, called: &str, example: &str) -> Read<Fields<'a>> {
        match self.value.get_ref() {
            DeValue::Table(table) => Ok(Fields::new(table, self.text, self.line(), called)),
            _ => self.unreadable(example),
        }
    }
}

fn is_plain(text: &str) -> bool {
    (1..=MAX_TEXT_CHARS).contains(&text.chars().count()) && !text.contains(is_steering)
}
