//! A table as CSV.

use std::fmt::Write as _;
use std::fs::File;
use std::io::Write;
use std::path::Path;

use super::cell::{Cell, Column, Failure, Sink};
use super::flat::disarmed;
use crate::ingest::read::own::TIDES_MARK;
use crate::model::trip::push_iso_time;

pub fn open(path: &Path, columns: &[Column]) -> Result<Box<dyn Sink>, Failure> {
    // Names have no space or punctuation but `_`.
    let names = Vec::from_iter(columns.iter().map(|column| column.name.as_str()));
    let header = names
        .join(",")
        .replace(&TIDES_MARK.replace('"', ""), TIDES_MARK);
    let mut file = File::create(path)?;
    writeln!(file, "{header}")?;
    Ok(Box::new(Table {
        writer: csv::WriterBuilder::new()
            .buffer_capacity(1 << 16)
            .from_writer(file),
        record: csv::ByteRecord::new(),
        text: String::new(),
    }))
}

/// The record and a cell's text keep their room from row to row.
struct Table {
    writer: csv::Writer<File>,
    record: csv::ByteRecord,
    text: String,
}

impl Sink for Table {
    fn row(&mut self, cells: &[Cell<'_>]) -> Result<(), Failure> {
        let Self {
            writer,
            record,
            text,
        } = self;
        record.clear();
        for &cell in cells {
            text.clear();
            match cell {
                Cell::Real(number) => write!(text, "{number}")?,
                Cell::Date(day) => day.push_to(text),
                Cell::Time(moment) => push_iso_time(text, moment.unix_s, moment.offset_min),
                _ => {}
            }
            match cell {
                Cell::Whole(number) => {
                    record.push_field(itoa::Buffer::new().format(number).as_bytes())
                }
                Cell::Truth(truth) => record.push_field(if truth { b"true" } else { b"false" }),
                Cell::Text(own) => record.push_field(disarmed(own).as_bytes()),
                _ => record.push_field(text.as_bytes()),
            }
        }
        Ok(writer.write_byte_record(record)?)
    }

    fn finish(mut self: Box<Self>) -> Result<(), Failure> {
        Ok(self.writer.flush()?)
    }
}
