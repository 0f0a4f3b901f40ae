//! An answer, for a person at a terminal.

use serde_json::Value;

use super::table;
use super::terminal::Terminal;
use crate::answer::declaration::Show;
use crate::answer::envelope::Answer;
use crate::answer::refusal::Refusal;
use crate::answer::tool::Called;
use crate::export::flat::{at, items};
use crate::model::day::Day;
use crate::model::flag::Code;
use crate::questions::tools::{caveat_in_commands, in_commands};

/// Empty for null.
pub fn text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::Bool(truth) => (if *truth { "yes" } else { "no" }).into(),
        Value::Number(number) => number.to_string(),
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(text).collect::<Vec<_>>().join(", "),
        // An interval or a range of dates.
        Value::Object(ends) => ends.values().map(text).collect::<Vec<_>>().join(" to "),
    }
}

/// `2026-06-15T09:10:00+05:30` as `2026-06-15 09:10`; the JSON has the rest.
fn cell(value: &Value) -> String {
    let text = text(value);
    match (
        text.get(..10).filter(|date| Day::parse(date).is_some()),
        text.get(10..11),
        text.get(11..19),
    ) {
        (Some(date), Some("T"), Some(clock)) if text.len() <= 25 => {
            format!("{date} {}", clock.strip_suffix(":00").unwrap_or(clock))
        }
        _ => text,
    }
}

/// Fields that hold the program's own codes, and never a user's text.
const CODED: [&str; 14] = [
    "against_expected",
    "change",
    "code",
    "fault",
    "finding",
    "flags",
    "in_export",
    "kind",
    "new_status",
    "old_status",
    "outcome",
    "severity",
    "status",
    "verdict",
];

/// The first of `paths` that has a value, with a code put in words.
fn field(value: &Value, paths: &str) -> String {
    let mut filled = paths.split('|').filter(|path| !at(value, path).is_null());
    let path = filled.next().unwrap_or_default();
    let is_coded = CODED.contains(&path.rsplit('/').next().unwrap_or(path));
    match at(value, path) {
        Value::String(code) if is_coded => in_words(code),
        Value::Array(codes) if is_coded => {
            let each: Vec<String> = codes.iter().map(|code| in_words(&text(code))).collect();
            each.join(", ")
        }
        other => cell(other),
    }
}

pub fn in_words(code: &str) -> String {
    match code {
        "clean" => "measured".into(),
        "exclude" => "left out".into(),
        "warn" => "still counts".into(),
        _ => Code::from_name(code).map_or(code.replace('_', " "), |flag| flag.in_brief().into()),
    }
}

pub fn answer(terminal: &mut Terminal, called: &Called, shows: &[Show]) {
    let Answer { body, envelope, .. } = &called.answer;
    match &called.refusal {
        Some(refused) => refusal(terminal, refused),
        None => figures(terminal, &envelope.summary, &body.clone().into(), shows),
    }
    notes(terminal, envelope.caveats.iter().map(caveat_in_commands));
    // The summary has room for the first few.
    let doubts = envelope.doubts.iter().flatten();
    for doubt in doubts.filter(|doubt| !envelope.summary.contains(&doubt.explanation)) {
        terminal.hanging(
            "Doubt: ",
            &format!("{}: {}", doubt.whose(), doubt.explanation),
        );
    }
    if let Some(cursor) = called.next_cursor() {
        terminal.hanging(
            "More: ",
            &format!("--cursor {cursor}, or --csv for all of it"),
        );
    }
    if let Some(attribution) = &envelope.provenance.attribution {
        terminal.hanging("Data: ", attribution);
    }
    terminal.line(&format!("Seal: {}", envelope.provenance.seal));
    super::sign::print_signers(terminal, &envelope.provenance.signed_by);
}

pub fn figures(terminal: &mut Terminal, summary: &str, fields: &Value, shows: &[Show]) {
    terminal.paragraph(summary);
    shows.iter().for_each(|part| show(terminal, fields, part));
}

pub fn notes(terminal: &mut Terminal, notes: impl IntoIterator<Item = String>) {
    terminal.gap();
    notes
        .into_iter()
        .for_each(|note| terminal.hanging("Note: ", &note));
}

/// Its reason, and what is possible.
pub fn refusal_in_words(refusal: &Refusal) -> String {
    format!(
        "{} {}",
        refusal.reason,
        in_commands(&refusal.what_is_possible)
    )
}

fn refusal(terminal: &mut Terminal, refusal: &Refusal) {
    terminal.hanging("Refused: ", &refusal.reason);
    terminal.paragraph(&in_commands(&refusal.what_is_possible));
    let labels = refusal
        .candidate_labels
        .iter()
        .cloned()
        .chain(std::iter::repeat(String::new()));
    let rows: Vec<_> = refusal
        .candidates
        .iter()
        .zip(labels)
        .map(|(id, label)| vec![id.clone(), label])
        .collect();
    if !rows.is_empty() {
        terminal.heading("Candidates");
        table::print(terminal, &[String::new(), String::new()], &rows);
    }
}

pub fn show(terminal: &mut Terminal, answer: &Value, show: &Show) {
    let (title, list, columns) = match show {
        Show::Facts(facts) => {
            terminal.gap();
            return table::print_facts(
                terminal,
                facts
                    .iter()
                    .map(|(label, path)| (*label, field(answer, path))),
            );
        }
        Show::List {
            title,
            path,
            columns,
        } => (title, items(answer, path), columns),
    };
    let Some(first) = list.first() else { return };
    if title.is_empty() {
        terminal.gap()
    } else {
        terminal.heading(title)
    }
    match first {
        Value::Object(_) => {
            let rows: Vec<_> = list
                .iter()
                .map(|item| columns.iter().map(|(_, path)| field(item, path)).collect())
                .collect();
            table::print(
                terminal,
                &columns
                    .iter()
                    .map(|column| column.0.to_owned())
                    .collect::<Vec<_>>(),
                &rows,
            );
        }
        // Rows of cells, named by the answer's `columns`.
        Value::Array(_) => {
            let headings: Vec<String> = items(answer, "columns").iter().map(text).collect();
            let rows: Vec<_> = list
                .iter()
                .map(|row| {
                    (0..headings.len())
                        .map(|column| text(&row[column]))
                        .collect()
                })
                .collect();
            table::print(terminal, &headings, &rows);
        }
        _ => list
            .iter()
            .for_each(|item| terminal.hanging("- ", &text(item))),
    }
}

/// Where standard output is meant for another program.
pub fn remark_refusal(terminal: &Terminal, refusal: &Refusal) {
    let candidates = refusal.candidates.join(", ");
    terminal.remark(format!("refused: {}\n{candidates}", refusal_in_words(refusal)).trim_end());
}
