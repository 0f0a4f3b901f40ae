//! A table as CSV.

use std::fs::File;
use std::io::Write;
use std::path::Path;

use super::cell::{Cell, Column, Failure, Sink};
use super::flat::disarmed;
use crate::ingest::read::own::TIDES_MARK;

pub fn open(path: &Path, columns: &[Column]) -> Result<Box<dyn Sink>, Failure> {
    // Names have no space or punctuation but `_`.
    let names = Vec::from_iter(columns.iter().map(|column| column.name.as_str()));
    let header = names
        .join(",")
        .replace(&TIDES_MARK.replace('"', ""), TIDES_MARK);
    let mut file = File::create(path)?;
    writeln!(file, "{header}")?;
    Ok(Box::new(csv::Writer::from_writer(file)))
}

impl Sink for csv::Writer<File> {
    fn row(&mut self, cells: &[Cell<'_>]) -> Result<(), Failure> {
        Ok(self.write_record(cells.iter().map(|cell| match cell {
            Cell::Empty => String::new(),
            Cell::Whole(number) => number.to_string(),
            Cell::Real(number) => number.to_string(),
            Cell::Truth(truth) => truth.to_string(),
            Cell::Text(text) => disarmed(text).into_owned(),
            Cell::Date(day) => day.to_string(),
            Cell::Time(moment) => moment.iso(),
        }))?)
    }

    fn finish(mut self: Box<Self>) -> Result<(), Failure> {
        Ok(self.flush()?)
    }
}
