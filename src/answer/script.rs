//! The statements that an answer ran, as a script for the sqlite3 shell.

use std::collections::BTreeMap;
use std::fmt::Write;

use rusqlite::types::Value;

use super::shared_steps::SharedSteps;
use crate::model::words::{hex, inert, is_steering};
use crate::store::statement::{Parameter, Query};
use crate::store::syntax::words;

/// Parameters that only tell SQLite where to look. A script leaves them unset, so that it trusts no look-up.
pub const HINTS: [&str; 5] = [
    ":first_row_id",
    ":last_row_id",
    ":row_runs",
    ":stray_runs",
    ":duty_runs",
];

#[derive(Debug, Clone)]
struct Step {
    statement: Query,
    parameters: Vec<Parameter>,
}

#[derive(Debug, Clone, Default)]
pub struct Script(Vec<Step>);

impl Script {
    pub fn add(&mut self, statement: &Query, parameters: &[Parameter]) {
        self.0.push(Step {
            statement: statement.clone(),
            parameters: parameters.to_vec(),
        });
    }

    pub fn append(&mut self, later: Self) {
        self.0.extend(later.0);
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
        let (mut in_force, mut at_begin) = (BTreeMap::new(), BTreeMap::new());
        let texts = Vec::from_iter(self.0.iter().map(Step::text));
        let mut shared = SharedSteps::among(&texts);
        for (step, sql) in self.0.iter().zip(&texts) {
            let (name, sql) = (
                step.statement.file.name,
                shared.state(sql, &step.parameters),
            );
            let _ = writeln!(text, "\n{}-- sql/{name}", step.settings(&mut in_force));
            // The shell keeps parameters in a temporary table, so a rollback undoes those that were set since.
            match words(&sql).next() {
                Some("BEGIN") => at_begin = in_force.clone(),
                Some("ROLLBACK") => in_force = at_begin.clone(),
                _ => {}
            }
            // A part that the file does not need leaves an empty line.
            for line in sql.lines().filter(|line| !line.trim().is_empty()) {
                let _ = writeln!(text, "{}", line.trim_end());
            }
        }
        text
    }

    /// The statement that was told where its figures stand by `part`, after any that prepare for it.
    pub fn giving(&self, part: &str) -> Option<Replay> {
        let part = Value::from(part.to_owned());
        let is_told = |step: &Step| step.parameters.iter().any(|(_, value)| *value == part);
        let told = &self.0[self.0.iter().position(is_told)?..];
        let last = told
            .iter()
            .position(|step| words(&step.text()).any(|word| word == ":part"))
            .unwrap_or(0);
        let step = &told[last];
        let earlier: String = told[..last].iter().map(Step::text).collect();
        Some(Replay {
            file: step.statement.file.name,
            settings: step.settings(&mut BTreeMap::new()) + &earlier,
            statement: step.text(),
        })
    }
}

/// One step of a script, for another script to run.
#[derive(serde::Serialize)]
pub struct Replay {
    file: &'static str,
    settings: String,
    statement: String,
}

impl Step {
    /// It has run, so it has one.
    fn text(&self) -> String {
        self.statement.text().unwrap_or_default()
    }

    /// The lines that set those of its parameters that are not `in_force` already.
    fn settings<'a>(&'a self, in_force: &mut BTreeMap<&'a str, &'a Value>) -> String {
        let mut lines = String::new();
        for (name, value) in self
            .parameters
            .iter()
            .filter(|(name, _)| !HINTS.contains(name))
        {
            if in_force.insert(name, value).unwrap_or(&Value::Null) != value {
                let _ = writeln!(
                    lines,
                    "REPLACE INTO temp.sqlite_parameters VALUES ('{name}', {});",
                    literal(value)
                );
            }
        }
        lines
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
