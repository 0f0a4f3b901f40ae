//! A table as a workbook: real dates and numbers, text that stays text, and the seal on a sheet of its own.

use std::path::{Path, PathBuf};

use rust_xlsxwriter::{DocProperties, ExcelDateTime, Format, FormatAlign, Workbook, XlsxError};

use super::cell::{Cell, Column, Fact, Failure, Kind, Sink};
use crate::answer::refusal::Refusal;
use crate::error::contained;
use crate::model::day::DAY_S;
use crate::model::words::{clip_to, count, number};

/// Below the header.
pub const MAX_ROWS: u64 = 1_048_575;
/// A cell holds 32,767 units of UTF-16, and a character takes at most two.
const MAX_CHARS: usize = 16_000;
/// 1 January 1970, as a spreadsheet numbers it.
const EPOCH_SERIAL: f64 = 25_569.0;

struct Book {
    book: Workbook,
    path: PathBuf,
    date: Format,
    time: Format,
    last_row: u32,
    last_column: u16,
}

pub fn too_long(rows: u64) -> Refusal {
    Refusal::new(
        format!(
            "That is {}, and a sheet holds {}.",
            count(rows, "row"),
            number(MAX_ROWS)
        ),
        "Choose fewer with --date-range or --where, or write .csv or .parquet.",
    )
}

pub fn open(
    path: &Path,
    title: &str,
    columns: &[Column],
    facts: &[Fact],
) -> Result<Box<dyn Sink>, Failure> {
    let bold = Format::new().set_bold().set_align(FormatAlign::Top);
    let mut book = Workbook::new();
    // So that the same export gives the same bytes.
    book.set_properties(
        &DocProperties::new().set_creation_datetime(&ExcelDateTime::from_ymd(1980, 1, 1)?),
    );
    // Rows wait in a nameless file. The output's folder must have room anyway, and the temporary one may not.
    book.set_tempdir(std::path::absolute(path)?.with_file_name("."))?;
    let table = book
        .add_worksheet_with_constant_memory()?
        .set_name(title)?
        .set_freeze_panes(1, 0)?;
    for (place, column) in (0..).zip(columns) {
        let content = match column.kind {
            Kind::Sentence => 70,
            Kind::Instant | Kind::WallClock => 19,
            _ => 11,
        };
        table.set_column_width(place, content.max(column.name.len() + 4) as f64)?;
        table.write_string_with_format(0, place, &column.name, &bold)?;
    }
    let about = book
        .add_worksheet()
        .set_name("Seal")?
        .set_column_width(1, 100)?;
    for (row, fact) in (0..).zip(facts) {
        about.write_string_with_format(row, 0, fact.name, &bold)?;
        about.write_string_with_format(
            row,
            1,
            clip_to(&fact.text, MAX_CHARS),
            &Format::new().set_text_wrap(),
        )?;
    }
    Ok(Box::new(Book {
        book,
        path: path.into(),
        date: Format::new().set_num_format("yyyy-mm-dd"),
        time: Format::new().set_num_format("yyyy-mm-dd hh:mm:ss"),
        last_row: 0,
        last_column: columns.len() as u16 - 1,
    }))
}

impl Book {
    fn add_row(&mut self, cells: &[Cell<'_>]) -> Result<(), XlsxError> {
        self.last_row += 1;
        let row = self.last_row;
        let sheet = self.book.worksheet_from_index(0)?;
        for (column, cell) in (0..).zip(cells) {
            match *cell {
                Cell::Empty => continue,
                Cell::Whole(number) => sheet.write_number(row, column, number as f64),
                Cell::Real(number) => sheet.write_number(row, column, number),
                Cell::Truth(truth) => sheet.write_boolean(row, column, truth),
                Cell::Text(text) => sheet.write_string(row, column, clip_to(text, MAX_CHARS)),
                Cell::Date(day) => sheet.write_number_with_format(
                    row,
                    column,
                    EPOCH_SERIAL + f64::from(day.0),
                    &self.date,
                ),
                Cell::Time(moment) => {
                    let local_s = moment.unix_s + 60 * i64::from(moment.offset_min.unwrap_or(0));
                    sheet.write_number_with_format(
                        row,
                        column,
                        EPOCH_SERIAL + local_s as f64 / DAY_S as f64,
                        &self.time,
                    )
                }
            }?;
        }
        Ok(())
    }

    fn save(&mut self) -> Result<Vec<u8>, XlsxError> {
        self.book
            .worksheet_from_index(0)?
            .autofilter(0, 0, self.last_row, self.last_column)?;
        self.book.save_to_buffer()
    }
}

/// The library panics where it cannot write its file of waiting rows.
fn unless_disk_fails<T>(work: impl FnOnce() -> Result<T, XlsxError>) -> Result<T, Failure> {
    Ok(contained(work).ok_or("the disk would take no more of it")??)
}

impl Sink for Book {
    fn row(&mut self, cells: &[Cell<'_>]) -> Result<(), Failure> {
        unless_disk_fails(|| self.add_row(cells))
    }

    fn finish(mut self: Box<Self>) -> Result<(), Failure> {
        let bytes = unless_disk_fails(|| self.save())?;
        Ok(std::fs::write(&self.path, bytes)?)
    }
}
