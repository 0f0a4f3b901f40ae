//! A sheet of an .xlsx, .xlsb, .xls or .ods workbook as records of text, written as an export would write them.

pub mod cell;
mod ods;
mod outline;
mod rows;
mod xlsx;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufReader};
use std::ops::ControlFlow;
use std::sync::{Mutex, PoisonError};

use calamine::{
    DataRef, Ods, Reader, Sheet, SheetType, SheetVisible, Sheets, Xls, XlsError, XlsOptions, Xlsb,
    Xlsx, XlsxError,
};
use zip::ZipArchive;

use self::cell::{UNCALCULATED, text_of};
use self::outline::Outline;
use self::rows::Rows;
use super::batch::Take;
use super::format::{Format, guarded};
use super::input::{Capped, Input};
use super::limits::{MAX_CELLS_HELD, expansion_limit};

/// Sheets are streamed, but every other part is held in memory.
const MAX_SHARED_PART: u64 = 256 << 20;

/// Opening one reads all of its shared text, so it is opened once for all of its sheets.
pub struct Workbook {
    reader: Mutex<Sheets<BufReader<File>>>,
    outlines: BTreeMap<String, Outline>,
    pub sheets: Vec<String>,
    pub hidden: Vec<String>,
    /// Days from the usual first serial number to this workbook's.
    pub serial_shift_days: i32,
}

/// Unpacks every part and keeps nothing, because an archive can lie about its sizes.
pub fn check_size(archive: &mut ZipArchive<File>, compressed: u64) -> io::Result<()> {
    let mut left = expansion_limit(compressed);
    for index in 0..archive.len() {
        let part = archive.by_index(index)?;
        let is_sheet = part
            .name()?
            .replace('\\', "/")
            .starts_with("xl/worksheets/");
        let limit = if is_sheet {
            left
        } else {
            left.min(MAX_SHARED_PART)
        };
        left -= io::copy(&mut Capped::new(part, limit), &mut io::sink())?;
    }
    Ok(())
}

fn damaged(cause: impl std::fmt::Display) -> String {
    format!("the workbook cannot be read ({cause}). Save it again as .xlsx or CSV.")
}

fn too_large() -> String {
    format!(
        "its sheets span more than the limit of {} million cells for this format. Save it as .xlsx or CSV.",
        MAX_CELLS_HELD / 1_000_000
    )
}

fn open_xls(file: BufReader<File>) -> Result<Xls<BufReader<File>>, String> {
    let mut options = XlsOptions::default();
    options.max_cells = MAX_CELLS_HELD as usize;
    Xls::new_with_options(file, options).map_err(|error| match error {
        XlsError::CellLimitExceeded { .. } => too_large(),
        error => format!(
            "it is a locked or damaged workbook, or an Office file of another kind ({error}). \
             Save it as .xlsx or CSV, with no password."
        ),
    })
}

/// The readers of the binary formats do not tell which rows are hidden.
fn merged_only(
    sheets: Vec<String>,
    mut merged: impl FnMut(&str) -> Option<Vec<calamine::Dimensions>>,
) -> BTreeMap<String, Outline> {
    let outline = |sheet: String| {
        let merged = merged(&sheet).unwrap_or_default();
        (
            sheet,
            Outline {
                merged,
                hidden_rows: Vec::new(),
            },
        )
    };
    sheets.into_iter().map(outline).collect()
}

impl Workbook {
    pub fn open(input: &Input, format: Format) -> Result<Self, String> {
        let file = || {
            input
                .file()
                .map(BufReader::new)
                .map_err(|error| error.to_string())
        };
        let archive = || ZipArchive::new(file()?).map_err(damaged);
        guarded(damaged, || {
            let outlines;
            let mut counts_from_1904 = false;
            let reader = match format {
                Format::Xls => {
                    let book = open_xls(file()?)?;
                    outlines = merged_only(book.sheet_names(), |sheet| {
                        book.merge_cells_by_sheet_name(sheet).ok()
                    });
                    counts_from_1904 = book.has_1904_epoch();
                    Sheets::Xls(book)
                }
                Format::Xlsb => {
                    let mut book = Xlsb::new(file()?).map_err(damaged)?;
                    outlines = merged_only(book.sheet_names(), |sheet| {
                        book.merge_cells_by_sheet_name(sheet).ok()
                    });
                    counts_from_1904 = book.has_1904_epoch();
                    Sheets::Xlsb(book)
                }
                Format::Ods => {
                    let survey = ods::survey(&mut archive()?).map_err(damaged)?;
                    if survey.cells > MAX_CELLS_HELD {
                        return Err(too_large());
                    }
                    outlines = survey.outlines;
                    Sheets::Ods(Ods::new(file()?).map_err(damaged)?)
                }
                _ => {
                    outlines = xlsx::outlines(&mut archive()?).map_err(damaged)?;
                    let book = Xlsx::new(file()?).map_err(damaged)?;
                    counts_from_1904 = book.has_1904_epoch();
                    Sheets::Xlsx(book)
                }
            };
            let hidden = reader
                .sheets_metadata()
                .iter()
                .filter(|sheet| sheet.visible != SheetVisible::Visible);
            Ok(Self {
                sheets: reader.sheet_names(),
                hidden: hidden.map(|sheet| sheet.name.clone()).collect(),
                serial_shift_days: if counts_from_1904 { 1462 } else { 0 },
                reader: Mutex::new(reader),
                outlines,
            })
        })
    }

    /// Gives the sheet's rows to `take`, unless it breaks off, and counts the hidden ones that hold anything.
    pub fn stream(
        &self,
        sheet: &str,
        batch_bytes: usize,
        take: &mut Take<'_>,
    ) -> Result<u64, String> {
        let plain = Outline::default();
        let outline = self.outlines.get(sheet).unwrap_or(&plain);
        let mut rows = Rows::new(outline, batch_bytes, take);
        guarded(damaged, || {
            let mut reader = self.reader.lock().unwrap_or_else(PoisonError::into_inner);
            let mut flow = ControlFlow::Continue(());
            match &mut *reader {
                Sheets::Xlsx(book) => {
                    let mut cells = match book.worksheet_cells_reader(sheet) {
                        Err(XlsxError::NotAWorksheet(_)) => return Ok(0),
                        opened => opened.map_err(damaged)?,
                    };
                    while flow.is_continue()
                        && let Some(cell) =
                            cells.next_cell_with_formula_metadata().map_err(damaged)?
                    {
                        flow = match cell.value {
                            DataRef::Empty if cell.formula.is_none() => continue,
                            DataRef::Empty => rows.add(cell.pos, UNCALCULATED.into())?,
                            value => rows.add(cell.pos, text_of(value.into()))?,
                        };
                    }
                }
                Sheets::Xlsb(book) => {
                    let is_chart =
                        |known: &Sheet| known.name == sheet && known.typ != SheetType::WorkSheet;
                    if book.sheets_metadata().iter().any(is_chart) {
                        return Ok(0);
                    }
                    let mut cells = book.worksheet_cells_reader(sheet).map_err(damaged)?;
                    while flow.is_continue()
                        && let Some(cell) = cells.next_cell().map_err(damaged)?
                    {
                        if *cell.get_value() != DataRef::Empty {
                            flow = rows.add(
                                cell.get_position(),
                                text_of(cell.get_value().clone().into()),
                            )?;
                        }
                    }
                }
                held => {
                    let range = held.worksheet_range(sheet).map_err(damaged)?;
                    let (top, left) = range.start().unwrap_or_default();
                    let mut cells = range.used_cells();
                    while flow.is_continue()
                        && let Some((row, column, value)) = cells.next()
                    {
                        flow = rows.add(
                            (top + row as u32, left + column as u32),
                            text_of(value.clone()),
                        )?;
                    }
                }
            }
            if flow.is_break() {
                Ok(0)
            } else {
                rows.finish()
            }
        })
    }
}
