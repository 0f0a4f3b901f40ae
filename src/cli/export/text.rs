//! A table as CSV.

use std::fs::File;
use std::path::Path;

use super::cell::{Cell, Column, Failure, Sink};
use crate::cli::csv::disarmed;

pub fn open(path: &Path, columns: &[Column]) -> Result<Box<dyn Sink>, Failure> {
    let mut writer = csv::Writer::from_path(path)?;
    writer.write_record(columns.iter().map(|column| &column.name))?;
    Ok(Box::new(writer))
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
