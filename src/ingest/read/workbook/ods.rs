//! The merged cells, hidden rows and size of an .ods, none of which its reader tells.

use std::collections::BTreeMap;
use std::io::{Read, Seek};
use std::ops::Range;

use calamine::Dimensions;
use quick_xml::events::BytesStart;
use zip::ZipArchive;

use super::outline::{Found, Outline, attribute, each_element, number};

pub struct Survey {
    /// By the sheets' names.
    pub outlines: BTreeMap<String, Outline>,
    /// How many the reader would hold. A few bytes can repeat a cell a billion times.
    pub cells: u64,
}

#[derive(Default)]
struct Sheet {
    name: String,
    outline: Outline,
    /// Where the reading has got to. One element may stand for many equal rows.
    rows: Range<u32>,
    column: u32,
    /// Up to its last value.
    height: u32,
    width: u32,
}

impl Sheet {
    fn add_row(&mut self, row: &BytesStart<'_>) {
        let repeats = number(row, "number-rows-repeated").unwrap_or(1);
        self.rows = self.rows.end..self.rows.end.saturating_add(repeats);
        self.column = 0;
        if attribute(row, "visibility").is_some_and(|visibility| visibility != "visible") {
            self.outline.hidden_rows.push(self.rows.clone());
        }
    }

    fn add_cell(&mut self, cell: &BytesStart<'_>) {
        let start = (self.rows.start, self.column);
        if let Some(spanned @ 2..) = number(cell, "number-rows-spanned") {
            let end = (self.rows.start.saturating_add(spanned - 1), self.column);
            self.outline.merged.push(Dimensions { start, end });
        }
        self.column = self
            .column
            .saturating_add(number(cell, "number-columns-repeated").unwrap_or(1));
        let holds = |name: &str| name.contains("value") || name == "formula";
        if cell
            .attributes()
            .flatten()
            .any(|attribute| holds(attribute.key.local_name().as_ref()))
        {
            self.height = self.rows.end;
            self.width = self.width.max(self.column);
        }
    }
}

pub fn survey(archive: &mut ZipArchive<impl Read + Seek>) -> Found<Survey> {
    let mut sheets: Vec<Sheet> = Vec::new();
    each_element(archive.by_name("content.xml")?, |name, element| {
        match (name, sheets.last_mut()) {
            ("table", _) => sheets.push(Sheet {
                name: attribute(element, "name").unwrap_or_default(),
                ..Sheet::default()
            }),
            ("table-row", Some(sheet)) => sheet.add_row(element),
            ("table-cell" | "covered-table-cell", Some(sheet)) => sheet.add_cell(element),
            _ => {}
        }
    })?;
    let areas = sheets
        .iter()
        .map(|sheet| u64::from(sheet.height) * u64::from(sheet.width));
    Ok(Survey {
        cells: areas.fold(0, u64::saturating_add),
        outlines: sheets
            .into_iter()
            .map(|sheet| (sheet.name, sheet.outline))
            .collect(),
    })
}
