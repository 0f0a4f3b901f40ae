//! States once, as temporary views and tables, the steps that a script's statements have in common.

use std::collections::BTreeMap;
use std::fmt::Write;

use crate::store::statement::Parameter;
use crate::store::syntax::{Query, Step, tokens, with, words};

pub struct SharedSteps {
    /// How many statements have each step, by its name and body.
    uses: BTreeMap<(String, String), usize>,
    /// By name: `VIEW` or `TABLE`, and all that it was made from.
    in_force: BTreeMap<String, (&'static str, String)>,
    /// What is made in one is rolled back, so nothing is shared into it or out of it.
    is_in_transaction: bool,
}

impl SharedSteps {
    pub fn among(statements: &[String]) -> Self {
        let mut uses = BTreeMap::new();
        for query in statements.iter().filter_map(|sql| Query::read(sql)) {
            for step in query.needed_by(&query.last) {
                *uses
                    .entry((step.name.clone(), step.body.clone()))
                    .or_default() += 1;
            }
        }
        Self {
            uses,
            in_force: BTreeMap::new(),
            is_in_transaction: false,
        }
    }

    /// The script's lines for its next statement. Steps that it never reads are left out.
    pub fn state(&mut self, sql: &str, parameters: &[Parameter]) -> String {
        let mut lines = String::new();
        let first_word = tokens(sql).next().map(|token| token.text);
        if first_word == Some("BEGIN") || self.is_in_transaction {
            self.is_in_transaction = first_word != Some("ROLLBACK");
            for (name, (kind, _)) in std::mem::take(&mut self.in_force) {
                let _ = writeln!(lines, "DROP {kind} temp.{name};");
            }
            return lines + sql;
        }
        let query = Query::read(sql);
        // A temporary table would hide one of the file's that has its name.
        for word in words(sql).filter(|word| {
            query
                .as_ref()
                .is_none_or(|query| query.step(word).is_none())
        }) {
            if let Some((kind, _)) = self.in_force.remove(word) {
                let _ = writeln!(lines, "DROP {kind} temp.{word};");
            }
        }
        let Some(query) = query else {
            return lines + sql;
        };
        lines += &query.comment;
        let mut own = query.needed_by(&query.last);
        let is_shared =
            |step: &&&Step| self.uses.get(&(step.name.clone(), step.body.clone())) > Some(&1);
        let shared = Vec::from_iter(own.iter().filter(is_shared).map(|step| step.name.as_str()));
        for step in query.needed_by(&shared.join(" ")) {
            own.retain(|other| other.name != step.name);
            lines += &self.define(&query, step, parameters);
        }
        lines + &with(own, &query.last)
    }

    /// Nothing, where it is in force already.
    fn define(&mut self, query: &Query, step: &Step, parameters: &[Parameter]) -> String {
        let Step { name, comment, .. } = step;
        let is_plain = step.columns.is_empty() && words(&step.body).all(|word| word != name);
        let mut select = match is_plain {
            true => step.body.trim_start_matches('\n').trim_end().to_owned(),
            false => {
                let bare = Step {
                    comment: String::new(),
                    ..step.clone()
                };
                with([&bare], &format!("SELECT * FROM {name}"))
            }
        };
        // A view is read afresh each time. A table is as good as what it was made from.
        let made = if step.hint == "MATERIALIZED" {
            let sources = query.ending_in(name);
            let is_read = |(name, _): &&Parameter| words(&sources).any(|word| word == *name);
            let values = Vec::from_iter(parameters.iter().filter(is_read));
            ("TABLE", format!("{sources}{values:?}"))
        } else {
            select = without_parameters(&select);
            ("VIEW", select.clone())
        };
        let kind = made.0;
        let drop = match self.in_force.insert(name.clone(), made.clone()) {
            Some(before) if before == made => return String::new(),
            Some((kind, _)) => format!("DROP {kind} temp.{name}; "),
            None => String::new(),
        };
        format!("{comment}{drop}CREATE TEMP {kind} {name} AS\n{select};\n")
    }
}

/// A view can take no parameter, so it reads the shell's table of them.
fn without_parameters(sql: &str) -> String {
    let (mut text, mut done) = (String::new(), 0);
    for token in tokens(sql).filter(|token| token.text.starts_with(':')) {
        let before = &sql[done..token.start];
        let _ = write!(
            text,
            "{before}(SELECT value FROM sqlite_parameters WHERE key = '{}')",
            token.text
        );
        done = token.end();
    }
    text + &sql[done..]
}
