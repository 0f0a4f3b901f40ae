//! JSON Lines as records: an object on each line, whose keys are the columns. `a.b` names a key inside another.

use std::ops::ControlFlow;

use foldhash::HashMap;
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

/// Gives `take` each value with its column's name, which is built up in `name`.
fn each_value(
    object: Object,
    name: &mut String,
    take: &mut impl FnMut(&str, String) -> ControlFlow<()>,
) -> ControlFlow<()> {
    let outer = name.len();
    for (key, value) in object {
        name.truncate(outer);
        name.extend([if outer == 0 { "" } else { "." }, &key]);
        match value {
            Value::Object(inner) => each_value(inner, name, take)?,
            Value::Null => take(name, String::new())?,
            Value::String(text) => take(name, text)?,
            other => take(name, other.to_string())?,
        }
    }
    ControlFlow::Continue(())
}

impl JsonLines {
    pub fn learn_keys(&mut self, block: &str) -> Result<(), String> {
        for text in block.lines() {
            self.line = self
                .line
                .checked_add(1)
                .ok_or("it has too many lines. Split it.")?;
            if text.trim_start().starts_with('{')
                && let Ok(object) = serde_json::from_str(text)
            {
                self.learn(object)?;
            }
            check_record(self.line, text.len(), self.columns.len())?;
        }
        Ok(())
    }

    fn learn(&mut self, object: Object) -> Result<(), String> {
        self.objects += 1;
        let flow = each_value(object, &mut String::new(), &mut |name, _| {
            self.values += 1;
            if !self.columns.contains_key(name) {
                self.header_bytes += name.len();
                self.columns.insert(name.into(), self.columns.len());
            }
            match self.header_bytes > MAX_RECORD_BYTES {
                true => ControlFlow::Break(()),
                false => ControlFlow::Continue(()),
            }
        });
        let fault = if flow.is_break() {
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
            let Ok(object) = serde_json::from_str(text) else {
                batch.push_row(self.line, &[text.to_owned()], true);
                continue;
            };
            cells.fill(String::new());
            let _ = each_value(object, &mut String::new(), &mut |name, value| {
                if let Some(&column) = self.columns.get(name) {
                    cells[column] = value;
                }
                ControlFlow::Continue(())
            });
            batch.push_row(self.line, &cells, false);
        }
        take(batch)
    }
}
