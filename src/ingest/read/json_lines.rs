//! JSON Lines as records: an object on each line, whose keys are the columns. `a.b` names a key inside another.

use std::ops::ControlFlow;

use foldhash::HashMap;
use rayon::prelude::*;
use serde::Deserialize;
use serde::de::value::SeqAccessDeserializer;
use serde::de::{self, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

use super::batch::{BATCH_BYTES, Batch, NO_LINE, Take};
use super::limits::{MAX_CELLS_PER_WRITTEN, MAX_RECORD_BYTES, check_record, is_too_sparse};

type Object = Map<String, Value>;

pub fn is_json_lines(text: &str) -> bool {
    let first = text.trim_start().lines().next().unwrap_or_default();
    // An object that holds a list of them is one document on one line.
    let holds_rows = |value: &Value| value.get(0).is_some_and(Value::is_object);
    let is_alone = text.trim() == first.trim();
    serde_json::from_str::<Object>(first)
        .is_ok_and(|object| !(is_alone && object.values().any(holds_rows)))
}

/// Reads blocks of whole lines. A key may first show on the last line, so all must go through
/// [`Self::learn_keys`] before any is read.
#[derive(Clone, Default)]
pub struct JsonLines {
    columns: HashMap<String, usize>,
    line: u32,
    /// Of all the columns' names.
    header_bytes: usize,
    /// The objects seen so far, and the values in them.
    objects: u64,
    values: u64,
}

fn is_object(line: &str) -> bool {
    line.trim_start().starts_with('{') && serde_json::from_str::<IgnoredAny>(line).is_ok()
}

/// Takes a value's name and its text.
type TakeValue<'a> = dyn FnMut(&str, &str) -> ControlFlow<()> + 'a;

/// Gives `take` each value on the line, as it is parsed. False where it is no object, or `take` broke off.
fn each_value(line: &str, take: &mut TakeValue<'_>) -> bool {
    let mut parser = serde_json::Deserializer::from_str(line);
    // One long key with many inside it would be read once for each.
    let mut name_bytes = 0;
    let walk = Walk {
        name: &mut String::new(),
        take: &mut |name, value| {
            name_bytes += name.len();
            take(name, value)?;
            match name_bytes > 2 * MAX_RECORD_BYTES {
                true => ControlFlow::Break(()),
                false => ControlFlow::Continue(()),
            }
        },
    };
    line.trim_start().starts_with('{')
        && walk.deserialize(&mut parser).is_ok()
        && parser.end().is_ok()
}

/// Goes through a value without building it. Its column's name is built up in `name`.
struct Walk<'a, 'b> {
    name: &'a mut String,
    take: &'a mut TakeValue<'b>,
}

impl<'de> DeserializeSeed<'de> for Walk<'_, '_> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, parser: D) -> Result<(), D::Error> {
        parser.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Walk<'_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("JSON")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<(), E> {
        (self.take)(self.name, text)
            .continue_value()
            .ok_or_else(|| E::custom("broken off"))
    }

    fn visit_unit<E: de::Error>(self) -> Result<(), E> {
        self.visit_str("")
    }

    fn visit_bool<E: de::Error>(self, truth: bool) -> Result<(), E> {
        self.visit_str(&truth.to_string())
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<(), E> {
        self.visit_str(&number.to_string())
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<(), E> {
        self.visit_str(&number.to_string())
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<(), E> {
        self.visit_str(&Value::from(number).to_string())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<(), A::Error> {
        self.visit_str(&Value::deserialize(SeqAccessDeserializer::new(list))?.to_string())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<(), A::Error> {
        let Self { name, take } = self;
        let outer = name.len();
        loop {
            name.truncate(outer);
            name.extend((outer > 0).then_some('.'));
            let key = Walk {
                name: &mut String::new(),
                take: &mut |_, key| {
                    name.push_str(key);
                    ControlFlow::Continue(())
                },
            };
            if object.next_key_seed(key)?.is_none() {
                return Ok(());
            }
            object.next_value_seed(Walk { name, take })?;
        }
    }
}

impl JsonLines {
    pub fn learn_keys(&mut self, block: &str) -> Result<(), String> {
        let lines = Vec::from_iter(block.lines());
        let known = lines
            .par_iter()
            .map(|text| self.known_values(text))
            .collect::<Vec<_>>();
        for (text, known) in lines.into_iter().zip(known) {
            self.line = self
                .line
                .checked_add(1)
                .ok_or("it has too many lines. Split it.")?;
            if known.is_some() || is_object(text) {
                self.learn(text, known)?;
            }
            check_record(self.line, text.len(), self.columns.len())?;
        }
        Ok(())
    }

    /// How many values the line has, if it is an object with no new key.
    fn known_values(&self, text: &str) -> Option<u64> {
        let mut values = 0;
        let is_known = each_value(text, &mut |name, _| {
            values += 1;
            self.columns
                .get(name)
                .map_or(ControlFlow::Break(()), |_| ControlFlow::Continue(()))
        });
        is_known.then_some(values)
    }

    fn learn(&mut self, text: &str, known_values: Option<u64>) -> Result<(), String> {
        self.objects += 1;
        self.values += known_values.unwrap_or(0);
        if known_values.is_none() {
            each_value(text, &mut |name, _| {
                self.values += 1;
                if !self.columns.contains_key(name) {
                    self.header_bytes += name.len();
                    self.columns.insert(name.into(), self.columns.len());
                }
                ControlFlow::Continue(())
            });
        }
        let fault = if self.header_bytes > MAX_RECORD_BYTES {
            format!(
                "the names of its keys come to more than the limit of {} MiB",
                MAX_RECORD_BYTES >> 20
            )
        } else if is_too_sparse(self.objects * self.columns.len() as u64, self.values) {
            format!(
                "its objects hold fewer than the limit of one in {MAX_CELLS_PER_WRITTEN} of its keys"
            )
        } else {
            return Ok(());
        };
        Err(format!(
            "by line {}, {fault}. Export only the keys that describe a trip.",
            self.line
        ))
    }

    /// Goes back to the first line.
    pub fn rewound(self) -> Self {
        Self {
            line: NO_LINE,
            ..self
        }
    }

    /// The first batch opens with the keys, as a header. Short lines can make wide rows, so a block may give many.
    pub fn read(&mut self, block: &str, take: &mut Take<'_>) -> ControlFlow<()> {
        let mut batch = Batch::default();
        let mut cells = vec![String::new(); self.columns.len()];
        if self.line == NO_LINE {
            for (key, &column) in &self.columns {
                cells[column].clone_from(key);
            }
            batch.push_row(NO_LINE, &cells, false);
        }
        for text in block.lines() {
            if batch.bytes() > BATCH_BYTES {
                take(std::mem::take(&mut batch))?;
            }
            self.line = self.line.saturating_add(1);
            cells.iter_mut().for_each(String::clear);
            let is_read = each_value(text, &mut |name, value| {
                if let Some(&column) = self.columns.get(name) {
                    value.clone_into(&mut cells[column]);
                }
                ControlFlow::Continue(())
            });
            match is_read {
                true => batch.push_row(self.line, &cells, false),
                false => batch.push_row(self.line, &[text.to_owned()], true),
            }
        }
        take(batch)
    }
}
