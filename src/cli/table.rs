//! Tables that fit the window.

use comfy_table::{CellAlignment, ColumnConstraint, ContentArrangement, Table, presets};
use textwrap::core::display_width;

use super::terminal::Terminal;
use crate::model::words::inert;

/// A wider column is prose, and may wrap down to this.
const PROSE_WIDTH: usize = 26;
const GUTTER: usize = 2;

/// Columns with nothing in them are left out. So are the last ones, with a note, where the window is too narrow.
pub fn print(terminal: &mut Terminal, headings: &[String], rows: &[Vec<String>]) {
    let rows: Vec<Vec<String>> = rows
        .iter()
        .map(|row| row.iter().map(|cell| inert(cell)).collect())
        .collect();
    let cells = |column: usize| rows.iter().map(move |row| row[column].as_str());
    let width = |column: usize| {
        cells(column)
            .map(display_width)
            .fold(display_width(&headings[column]), usize::max)
    };
    let mut shown: Vec<usize> = (0..headings.len())
        .filter(|&column| cells(column).any(|cell| !cell.is_empty()))
        .collect();
    let mut hidden = Vec::new();
    let least_width = |shown: &[usize]| {
        shown
            .iter()
            .map(|&column| width(column).min(PROSE_WIDTH) + GUTTER)
            .sum::<usize>()
    };
    while shown.len() > 1
        && terminal
            .width
            .is_some_and(|window| least_width(&shown) > window)
    {
        hidden.splice(..0, shown.pop().map(|column| headings[column].as_str()));
    }

    let mut table = Table::new();
    table.load_style(presets::NOTHING);
    if let Some(window) = terminal.width {
        table
            .set_content_arrangement(ContentArrangement::Dynamic)
            .set_width(window.min(1000) as u16);
    }
    if headings.iter().any(|heading| !heading.is_empty()) {
        table.set_header(shown.iter().map(|&column| inert(&headings[column])));
    }
    table.add_rows(
        rows.iter()
            .map(|row| shown.iter().map(|&column| &row[column])),
    );
    for (column, &place) in table.column_iter_mut().zip(&shown) {
        column.set_padding((0, GUTTER as u16));
        if width(place) <= PROSE_WIDTH && shown.len() > 1 {
            column.set_constraint(ColumnConstraint::ContentWidth);
        }
        if cells(place).all(|cell| cell.is_empty() || cell.parse::<f64>().is_ok()) {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    terminal.raw((table.trim_fmt() + "\n").as_bytes());
    if !hidden.is_empty() {
        terminal.paragraph(&format!(
            "(A wider window would show: {}.)",
            hidden.join(", ")
        ));
    }
}

/// Labels and values, without those that have no value.
pub fn print_facts<'a>(
    terminal: &mut Terminal,
    facts: impl IntoIterator<Item = (&'a str, String)>,
) {
    let facts: Vec<_> = facts
        .into_iter()
        .filter(|fact| !fact.1.is_empty())
        .collect();
    let width = facts
        .iter()
        .map(|fact| display_width(fact.0))
        .max()
        .unwrap_or(0);
    for (label, value) in facts {
        terminal.hanging(&format!("{label:width$}  "), &value);
    }
}
