//! An answer, for a person at a terminal.

use serde_json::Value;

use super::table;
use super::terminal::Terminal;
use crate::answer::tool::Show;
use crate::model::day::Day;
use crate::questions::tools::TOOLS;

pub fn at<'a>(value: &'a Value, path: &str) -> &'a Value {
    path.split('/').fold(value, |value, name| &value[name])
}

pub fn items<'a>(value: &'a Value, path: &str) -> &'a [Value] {
    at(value, path).as_array().map_or(&[], Vec::as_slice)
}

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

/// A sentence written for an agent, with commands in place of tools.
pub fn for_terminal(sentence: &Value) -> String {
    let sentence = text(sentence).replace("; pass next_cursor as cursor for more", "");
    let renamed = TOOLS.iter().filter(|tool| tool.name != tool.command);
    renamed.fold(sentence, |sentence, tool| {
        sentence.replace(tool.name, &format!("`tripseal {}`", tool.command))
    })
}

pub fn answer(terminal: &mut Terminal, answer: &Value, shows: &[Show]) {
    if answer["refused"] == true {
        refusal(terminal, answer);
    } else {
        terminal.paragraph(&text(&answer["summary"]));
        shows.iter().for_each(|part| show(terminal, answer, part));
    }
    terminal.gap();
    for caveat in items(answer, "caveats") {
        terminal.hanging("Note: ", &for_terminal(caveat));
    }
    if let Some(cursor) = answer["next_cursor"].as_str() {
        terminal.hanging(
            "More: ",
            &format!("--cursor {cursor}, or --csv for all of it"),
        );
    }
    if let Some(attribution) = answer["provenance"]["attribution"].as_str() {
        terminal.hanging("Data: ", attribution);
    }
    if let Some(seal) = answer["provenance"]["seal"].as_str() {
        terminal.line(&format!("Seal: {seal}"));
    }
}

fn refusal(terminal: &mut Terminal, answer: &Value) {
    terminal.hanging("Refused: ", &text(&answer["reason"]));
    terminal.paragraph(&for_terminal(&answer["what_is_possible"]));
    let candidates = items(answer, "candidates").iter().enumerate();
    let rows: Vec<_> = candidates
        .map(|(place, id)| vec![text(id), text(&answer["candidate_labels"][place])])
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
                    .map(|(label, path)| (*label, cell(at(answer, path)))),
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
                .map(|item| {
                    columns
                        .iter()
                        .map(|(_, path)| cell(at(item, path)))
                        .collect()
                })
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
