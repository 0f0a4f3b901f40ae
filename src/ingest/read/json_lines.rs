//! JSON Lines as records: an object on each line, whose keys are the columns. `a.b` names a key inside another.

use std::borrow::Cow;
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
    let mut lines = text.trim_start().lines();
    let first = lines.next().unwrap_or_default();
    // An object that holds a list of them is one document on one line.
    let holds_rows = |value: &Value| value.get(0).is_some_and(Value::is_object);
    let is_alone = text.trim() == first.trim();
    serde_json::from_str::<Object>(first)
        .is_ok_and(|object| !(is_alone && object.values().any(holds_rows)))
        // The first line may be a comment, or the end of one that was cut.
        || lines.take(2).filter(|line| is_object(line)).count() == 2
}

/// Reads blocks of whole lines, with the keys that [`Self::learn_keys`] has seen.
#[derive(Clone, Default)]
pub struct JsonLines {
    names: Vec<String>,
    columns: HashMap<String, usize>,
    /// It has seen every line. A key may first show on the last.
    pub knows_all: bool,
    line: u32,
    /// Of all the columns' names.
    header_bytes: usize,
    /// The objects seen so far, and the values in them.
    objects: u64,
    values: u64,
}

/// Some lines as rows.
#[derive(Default)]
struct Parsed {
    batch: Batch,
    values: u64,
    /// A line has a key that is not known, or is too long.
    is_unforeseen: bool,
}

fn is_object(line: &str) -> bool {
    line.trim_start().starts_with('{') && serde_json::from_str::<IgnoredAny>(line).is_ok()
}

/// Takes a value's name and its text.
trait TakeValue: FnMut(&str, &str) -> ControlFlow<()> {}

impl<F: FnMut(&str, &str) -> ControlFlow<()>> TakeValue for F {}

/// Gives `take` each value on the line, as it is parsed. False where it is no object, or `take` broke off.
fn each_value(line: &str, mut take: impl FnMut(&str, &str) -> ControlFlow<()>) -> bool {
    let mut parser = serde_json::Deserializer::from_str(line);
    // One long key with many inside it would be read once for each.
    let mut name_bytes = 0;
    let walk = Walk {
        name: &mut String::with_capacity(64),
        take: &mut |name: &str, value: &str| {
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
struct Walk<'a, F> {
    name: &'a mut String,
    take: &'a mut F,
}

#[derive(Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'de, F: TakeValue> DeserializeSeed<'de> for Walk<'_, F> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, parser: D) -> Result<(), D::Error> {
        parser.deserialize_any(self)
    }
}

impl<'de, F: TakeValue> Visitor<'de> for Walk<'_, F> {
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
        self.visit_str(itoa::Buffer::new().format(number))
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<(), E> {
        self.visit_str(itoa::Buffer::new().format(number))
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
        while let Some(Key(key)) = object.next_key()? {
            name.truncate(outer);
            name.extend((outer > 0).then_some('.'));
            name.push_str(&key);
            object.next_value_seed(Walk { name, take })?;
        }
        Ok(())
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
        let is_known = each_value(text, |name, _| {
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
            each_value(text, |name, _| {
                self.values += 1;
                if !self.columns.contains_key(name) {
                    self.header_bytes += name.len();
                    self.columns.insert(name.into(), self.columns.len());
                    self.names.push(name.into());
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
            objects: 0,
            values: 0,
            ..self
        }
    }

    /// The first batch opens with the keys, as a header. Short lines can make wide rows, so a block may give many.
    /// Unless it knows all, it fails at a line that [`Self::learn_keys`] should have seen.
    pub fn read(&mut self, block: &str, take: &mut Take<'_>) -> Result<ControlFlow<()>, String> {
        let lines = Vec::from_iter(block.lines());
        let width = self.names.len();
        for lines in lines.chunks(2 * BATCH_BYTES / (width + 1) + 1) {
            let (early, late) = lines.split_at(lines.len().div_ceil(2));
            let middle = self.line.saturating_add(early.len() as u32);
            let halves = rayon::join(|| self.parse(early, self.line), || self.parse(late, middle));
            self.line = middle.saturating_add(late.len() as u32);
            self.objects += lines.len() as u64;
            for parsed in [halves.0, halves.1] {
                self.values += parsed.values;
                let is_sparse = is_too_sparse(self.objects * width as u64, self.values);
                if !self.knows_all && (parsed.is_unforeseen || is_sparse || self.line == u32::MAX) {
                    return Err("its first lines do not show its keys.".into());
                }
                if take(parsed.batch).is_break() {
                    return Ok(ControlFlow::Break(()));
                }
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    /// The header and the first rows of a file that opens with `block`.
    pub fn head(&self, block: &str) -> Batch {
        let lines = block.lines().take(BATCH_BYTES / (self.names.len() + 1));
        self.parse(&Vec::from_iter(lines), NO_LINE).batch
    }

    /// `lines` follow the line numbered `line`.
    fn parse(&self, lines: &[&str], mut line: u32) -> Parsed {
        let mut parsed = Parsed::default();
        let batch = &mut parsed.batch;
        if line == NO_LINE {
            batch.push_row(NO_LINE, &self.names, false);
        }
        for &text in lines {
            line = line.saturating_add(1);
            let first = batch.cells.len();
            batch.cells.resize(first + self.names.len(), 0..0);
            let mut next = 0;
            let is_read = each_value(text, |name, value| {
                // Keys mostly come in one order.
                let is_next = self.names.get(next).is_some_and(|own| own == name);
                match is_next
                    .then_some(next)
                    .or_else(|| self.columns.get(name).copied())
                {
                    Some(column) => {
                        let start = batch.text.len() as u32;
                        batch.text += value;
                        batch.cells[first + column] = start..batch.text.len() as u32;
                        next = column + 1;
                    }
                    None => parsed.is_unforeseen = true,
                }
                parsed.values += 1;
                ControlFlow::Continue(())
            });
            parsed.is_unforeseen |= text.len() > MAX_RECORD_BYTES;
            if !is_read {
                batch.cells.truncate(first);
                batch.push_cell(|cell| *cell += text);
            }
            batch.end_row(line, !is_read);
        }
        parsed
    }
}
