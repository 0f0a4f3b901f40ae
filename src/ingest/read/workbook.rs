//! An .xlsx sheet as records of text, written as an export would write them.

use std::fs::File;
use std::io::{self, BufReader};
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, PoisonError};

use calamine::{DataRef, ExcelDateTime, Reader, SheetVisible, Xlsx};
use chrono::{NaiveDateTime, NaiveTime, SubsecRound};
use zip::ZipArchive;

use super::batch::Batch;
use super::input::Capped;
use super::limits::{MAX_COLUMNS, MAX_RECORD_BYTES, expansion_limit};
use crate::model::day::{DAY_S, Day, time_text};
use crate::model::trip::iso_time;

/// Sheets are streamed, but every other part is held in memory.
const MAX_SHARED_PART: u64 = 256 << 20;
/// Stands for a formula with no saved result, as a program that writes workbooks leaves it.
pub const UNCALCULATED: &str = "#UNCALCULATED!";

/// Opening one reads all of its shared text, so it is opened once for all of its sheets.
pub struct Workbook {
    reader: Mutex<Xlsx<BufReader<File>>>,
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
        let is_sheet = part.name()?.starts_with("xl/worksheets/");
        let limit = if is_sheet {
            left
        } else {
            left.min(MAX_SHARED_PART)
        };
        left -= io::copy(&mut Capped::new(part, limit), &mut io::sink())?;
    }
    Ok(())
}

/// The workbook reader can panic on a damaged file.
fn guarded<T>(work: impl FnOnce() -> Result<T, String>) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|_| Err(damaged("its parts do not fit together")))
}

fn damaged(cause: impl std::fmt::Display) -> String {
    format!("the workbook cannot be read ({cause}). Save it again as .xlsx or CSV.")
}

pub fn open(file: File) -> Result<Workbook, String> {
    guarded(|| {
        let workbook = Xlsx::new(BufReader::new(file)).map_err(damaged)?;
        let hidden = workbook
            .sheets_metadata()
            .iter()
            .filter(|sheet| sheet.visible != SheetVisible::Visible);
        Ok(Workbook {
            sheets: workbook.sheet_names(),
            hidden: hidden.map(|sheet| sheet.name.clone()).collect(),
            serial_shift_days: if workbook.has_1904_epoch() { 1462 } else { 0 },
            reader: Mutex::new(workbook),
        })
    })
}

pub fn stream(
    workbook: &Workbook,
    sheet: &str,
    batch_bytes: usize,
    take: &mut dyn FnMut(Batch) -> ControlFlow<()>,
) -> Result<(), String> {
    guarded(|| {
        let mut workbook = workbook
            .reader
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        let mut cells = match workbook.worksheet_cells_reader(sheet) {
            Err(calamine::XlsxError::NotAWorksheet(_)) => return Ok(()),
            opened => opened.map_err(damaged)?,
        };
        let (mut batch, mut row, mut line, mut row_bytes) = (Batch::default(), Vec::new(), 1, 0);
        loop {
            let cell = cells.next_cell_with_formula_metadata().map_err(damaged)?;
            if cell
                .as_ref()
                .is_some_and(|cell| cell.value == DataRef::Empty && cell.formula.is_none())
            {
                continue;
            }
            let next_line = cell
                .as_ref()
                .map_or(line + 1, |cell| cell.pos.0.min(1 << 24) + 1);
            if next_line < line {
                return Err(damaged("its rows are out of order"));
            }
            while line < next_line {
                batch.push_sheet_row(line, &std::mem::take(&mut row));
                (line, row_bytes) = (line + 1, 0);
                let is_full =
                    batch.text.len() + batch.cells.len() + batch.entries.len() > batch_bytes;
                if is_full && take(std::mem::take(&mut batch)).is_break() {
                    return Ok(());
                }
            }
            let Some(cell) = cell else {
                let _ = take(batch);
                return Ok(());
            };
            let (column, text) = (cell.pos.1 as usize, text_of(&cell.value));
            row_bytes += text.len();
            if column >= MAX_COLUMNS || row_bytes > MAX_RECORD_BYTES {
                return Err(format!(
                    "row {line} is past the limit of {MAX_COLUMNS} columns or {} MiB. Clear the stray cells.",
                    MAX_RECORD_BYTES >> 20
                ));
            }
            row.resize(row.len().max(column + 1), String::new());
            row[column] = text;
        }
    })
}

fn text_of(value: &DataRef<'_>) -> String {
    match value {
        DataRef::Int(number) => number.to_string(),
        DataRef::Float(number) => number.to_string(),
        DataRef::Bool(truth) => truth.to_string(),
        DataRef::SharedString(text) => (*text).to_owned(),
        DataRef::String(text) | DataRef::DurationIso(text) => text.clone(),
        DataRef::DateTimeIso(text) => rounded(text).unwrap_or_else(|| text.clone()),
        DataRef::DateTime(time) => date_time_text(time),
        DataRef::Error(error) => error.to_string(),
        DataRef::Empty => UNCALCULATED.into(),
    }
}

/// A time cell in ISO form comes from a fraction of a day too, and is rounded as [`date_time_text`] rounds.
fn rounded(iso: &str) -> Option<String> {
    let dated = iso
        .parse::<NaiveDateTime>()
        .map(|time| iso_time(time.round_subsecs(0).and_utc().timestamp(), None));
    dated
        .or_else(|_| {
            iso.parse::<NaiveTime>()
                .map(|clock| clock.round_subsecs(0).to_string())
        })
        .ok()
}

/// To the nearest second: a sheet keeps fractions of a day, so 08:10:00 may be held as 08:09:59.9999.
fn date_time_text(time: &ExcelDateTime) -> String {
    let days = time.as_f64();
    if !(0.0..3e6).contains(&days) {
        return days.to_string();
    }
    if time.is_duration() || days < 2.0 {
        return time_text((days * DAY_S as f64).round() as i64);
    }
    let (year, month, day, hour, minute, second, milli) = time.to_ymd_hms_milli();
    let Some(date) = Day::from_ymd(year.into(), month.into(), day.into()) else {
        return days.to_string();
    };
    let clock = 3600 * i64::from(hour)
        + 60 * i64::from(minute)
        + i64::from(second)
        + i64::from(milli >= 500);
    iso_time(date.midnight_s() + clock, None)
}
