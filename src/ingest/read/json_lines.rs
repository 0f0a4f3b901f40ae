//! JSON Lines as records: an object on each line, whose keys are the columns. `a.b` names a key inside another.

use std::ops::ControlFlow;

use foldhash::HashMap;
use serde_json::{Map, Value};

use super::batch::{BATCH_BYTES, Batch, NO_LINE, Take};
use super::limits::check_record;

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
}

fn each_value(object: Object, prefix: &str, take: &mut impl FnMut(String, String)) {
    for (key, value) in object {
        let key = if prefix.is_empty() {
            key
        } else {
            format!("{prefix}.{key}")
        };
        match value {
            Value::Object(inner) => each_value(inner, &key, take),
            Value::Null => take(key, String::new()),
            Value::String(text) => take(key, text),
            other => take(key, other.to_string()),
        }
    }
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
                each_value(object, "", &mut |key, _| {
                    let next = self.columns.len();
                    self.columns.entry(key).or_insert(next);
                });
            }
            check_record(self.line, text.len(), self.columns.len())?;
        }
        Ok(())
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
            each_value(object, "", &mut |key, value| {
                if let Some(&column) = self.columns.get(&key) {
                    cells[column] = value;
                }
            });
            batch.push_row(self.line, &cells, false);
        }
        take(batch)
    }
}
