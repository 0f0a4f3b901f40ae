//! The audit script of an answer: files of `sql/`, with their parameters set between them.

use std::collections::BTreeMap;
use std::fmt::Write;

use rusqlite::types::Value;

use crate::model::words::{hex, inert, is_steering};
use crate::store::Sql;

#[derive(Debug, Clone)]
enum Step {
    Set(&'static str, Value),
    Run(Sql),
}

#[derive(Debug, Clone, Default)]
pub struct Script(Vec<Step>);

impl Script {
    /// `name` includes its colon. It holds until it is set again.
    pub fn set(&mut self, name: &'static str, value: impl Into<Value>) -> &mut Self {
        self.0.push(Step::Set(name, value.into()));
        self
    }

    pub fn set_text(&mut self, name: &'static str, text: Option<impl ToString>) -> &mut Self {
        self.set(name, text.map(|text| text.to_string()))
    }

    pub fn run(&mut self, sql: Sql) -> &mut Self {
        self.0.push(Step::Run(sql));
        self
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn render(&self, command: &str, seal: &str) -> String {
        let mut text = format!(
            "-- {}\n-- For the file sealed {seal}.\n\
             -- Run it with: sqlite3 -readonly -box FILE < this-script\n\
             -- In the results, `part` says where in the answer a row's figures stand.\n\
             .bail on\n.headers on\n.parameter init\n",
            inert(command)
        );
        let mut in_force = BTreeMap::new();
        for step in &self.0 {
            let _ = match step {
                Step::Set(name, value)
                    if in_force.insert(name, value).unwrap_or(&Value::Null) == value =>
                {
                    continue;
                }
                Step::Set(name, value) => writeln!(
                    text,
                    "REPLACE INTO temp.sqlite_parameters VALUES ('{name}', {});",
                    literal(value)
                ),
                Step::Run(sql) => writeln!(text, "\n-- sql/{}\n{}", sql.name, sql.text),
            };
        }
        text
    }
}

fn literal(value: &Value) -> String {
    match value {
        Value::Null => "NULL".into(),
        Value::Integer(number) => number.to_string(),
        Value::Real(number) => format!("{number:?}"),
        Value::Text(text) if text.contains(is_steering) => {
            format!("CAST(x'{}' AS TEXT)", hex(text.as_bytes()))
        }
        Value::Text(text) => format!("'{}'", text.replace('\'', "''")),
        Value::Blob(bytes) => format!("x'{}'", hex(bytes)),
    }
}
