//! An export as a workbook or an archive.

use std::io::{Cursor, Write};

use chrono::{DateTime, NaiveDate, NaiveDateTime};

use super::Folder;
use super::export::lines;

pub fn each_cell(csv: &str, change: impl Fn(usize, &str) -> Option<String>) -> String {
    let row = |line: &str| {
        line.split(',')
            .enumerate()
            .map(|(at, cell)| change(at, cell).unwrap_or(cell.into()))
            .collect::<Vec<_>>()
            .join(",")
    };
    lines(csv.lines().skip(1).map(row))
}

pub fn as_serials(csv: &str, decimals: usize) -> String {
    let origin: NaiveDateTime = NaiveDate::from_ymd_opt(1899, 12, 30).unwrap().into();
    each_cell(csv, |_, cell| match DateTime::parse_from_rfc3339(cell) {
        Ok(at) => Some(format!(
            "{:.decimals$}",
            (at.naive_local() - origin).num_seconds() as f64 / 86_400.0
        )),
        Err(_) => Some(
            (cell.parse::<NaiveDate>().ok()? - origin.date())
                .num_days()
                .to_string(),
        ),
    })
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::best());
    packed.write_all(bytes).unwrap();
    packed.finish().unwrap()
}

pub fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        archive
            .start_file(*name, zip::write::SimpleFileOptions::default())
            .unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// Real dates and numbers in typed cells, as a spreadsheet keeps them.
pub fn workbook(sheets: &[(&str, &str)]) -> Vec<u8> {
    let mut book = rust_xlsxwriter::Workbook::new();
    let format = rust_xlsxwriter::Format::new().set_num_format("dd/mm/yyyy hh:mm");
    for (name, csv) in sheets {
        let sheet = book.add_worksheet().set_name(*name).unwrap();
        for (row, line) in (2..).zip(as_serials(csv, 12).lines()) {
            for (at, cell) in (1..).zip(line.split(',')) {
                match cell.parse::<f64>() {
                    Ok(serial) if serial > 40_000.0 => {
                        sheet.write_number_with_format(row, at, serial, &format)
                    }
                    Ok(number) => sheet.write_number(row, at, number),
                    Err(_) => sheet.write_string(row, at, cell),
                }
                .unwrap();
            }
        }
    }
    book.add_worksheet()
        .write_string(0, 0, "Prepared for the Friday review")
        .unwrap();
    book.save_to_buffer().unwrap()
}

pub fn refused(contents: impl AsRef<[u8]>, words: &[&str]) -> Folder {
    let folder = Folder::new();
    folder.write("in", contents);
    folder.run(&["ingest", "in"]).fails(1, words);
    folder
}

/// The workbook with each part's XML changed, to hold what other programs write.
pub fn rezipped(book: &[u8], change: impl Fn(&str) -> String) -> Vec<u8> {
    let mut archive = zip::ZipArchive::new(Cursor::new(book)).unwrap();
    let count = archive.len();
    let read = |index| {
        let part = archive.by_index(index).unwrap();
        (
            part.name().unwrap().into_owned(),
            change(&std::io::read_to_string(part).unwrap()),
        )
    };
    let parts: Vec<(String, String)> = (0..count).map(read).collect();
    zip(&parts
        .iter()
        .map(|(name, text)| (name.as_str(), text.as_bytes()))
        .collect::<Vec<_>>())
}
