//! A table as Parquet, with the seal among its metadata.

use std::fs::File;
use std::path::Path;

use parquet::basic::Compression;
use parquet::data_type::{
    BoolType, ByteArray, ByteArrayType, DataType, DoubleType, Int32Type, Int64Type,
};
use parquet::file::metadata::KeyValue;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter};
use parquet::schema::parser::parse_message_type;

use super::cell::{Cell, Column, Fact, Failure, Kind, Sink};

/// Rows held in memory before they are written.
const ROW_GROUP: usize = 1 << 16;

struct Table {
    writer: SerializedFileWriter<File>,
    columns: Vec<Values>,
}

/// One column of a row group. Only the list of its own kind is filled.
#[derive(Default)]
struct Values {
    /// 1 for a row that has a value.
    levels: Vec<i16>,
    wholes: Vec<i64>,
    days: Vec<i32>,
    reals: Vec<f64>,
    truths: Vec<bool>,
    texts: Vec<ByteArray>,
}

pub fn open(path: &Path, columns: &[Column], facts: &[Fact]) -> Result<Box<dyn Sink>, Failure> {
    // Names have no space or punctuation but `_`.
    let field = |Column { name, kind }: &Column| match kind {
        Kind::Whole => format!("OPTIONAL INT64 {name};"),
        Kind::Real => format!("OPTIONAL DOUBLE {name};"),
        Kind::Truth => format!("OPTIONAL BOOLEAN {name};"),
        Kind::Text | Kind::Sentence => format!("OPTIONAL BYTE_ARRAY {name} (STRING);"),
        Kind::Date => format!("OPTIONAL INT32 {name} (DATE);"),
        Kind::Instant => format!("OPTIONAL INT64 {name} (TIMESTAMP(MICROS,true));"),
        Kind::WallClock => format!("OPTIONAL INT64 {name} (TIMESTAMP(MICROS,false));"),
    };
    let schema = parse_message_type(&format!(
        "message tripseal {{ {} }}",
        columns.iter().map(field).collect::<String>()
    ))?;
    let pair = |alike: &[Fact]| {
        let texts: Vec<&str> = alike.iter().map(|fact| fact.text.as_str()).collect();
        KeyValue::new(
            format!("tripseal.{}", alike[0].name.to_lowercase()),
            texts.join("\n"),
        )
    };
    let metadata = facts.chunk_by(|a, b| a.name == b.name).map(pair).collect();
    let mut properties = WriterProperties::builder()
        .set_compression(Compression::SNAPPY)
        .set_key_value_metadata(Some(metadata));
    // Times seldom repeat, so a dictionary of them only takes time.
    for column in columns
        .iter()
        .filter(|own| matches!(own.kind, Kind::Instant | Kind::WallClock))
    {
        properties = properties.set_column_dictionary_enabled(column.name.as_str().into(), false);
    }
    Ok(Box::new(Table {
        writer: SerializedFileWriter::new(
            File::create(path)?,
            schema.into(),
            properties.build().into(),
        )?,
        columns: columns.iter().map(|_| Values::default()).collect(),
    }))
}

impl Table {
    fn write_group(&mut self) -> Result<(), Failure> {
        let mut group = self.writer.next_row_group()?;
        for values in &mut self.columns {
            if let Some(mut column) = group.next_column()? {
                std::mem::take(values).write(&mut column)?;
                column.close()?;
            }
        }
        Ok(group.close().map(drop)?)
    }
}

impl Values {
    fn write(&self, column: &mut SerializedColumnWriter<'_>) -> parquet::errors::Result<usize> {
        use parquet::column::writer::ColumnWriter as Of;

        match column.untyped() {
            Of::Int64ColumnWriter(_) => self.write_as::<Int64Type>(column, &self.wholes),
            Of::Int32ColumnWriter(_) => self.write_as::<Int32Type>(column, &self.days),
            Of::DoubleColumnWriter(_) => self.write_as::<DoubleType>(column, &self.reals),
            Of::BoolColumnWriter(_) => self.write_as::<BoolType>(column, &self.truths),
            _ => self.write_as::<ByteArrayType>(column, &self.texts),
        }
    }

    fn write_as<T: DataType>(
        &self,
        column: &mut SerializedColumnWriter<'_>,
        values: &[T::T],
    ) -> parquet::errors::Result<usize> {
        column
            .typed::<T>()
            .write_batch(values, Some(&self.levels), None)
    }
}

impl Sink for Table {
    fn row(&mut self, cells: &[Cell<'_>]) -> Result<(), Failure> {
        if self.columns[0].levels.len() == ROW_GROUP {
            self.write_group()?;
        }
        for (values, cell) in self.columns.iter_mut().zip(cells) {
            values.levels.push((!matches!(cell, Cell::Empty)).into());
            match *cell {
                Cell::Empty => {}
                Cell::Whole(number) => values.wholes.push(number),
                Cell::Real(number) => values.reals.push(number),
                Cell::Truth(truth) => values.truths.push(truth),
                // Most text is that of the row before, and can share its bytes.
                Cell::Text(text) => values.texts.push(match values.texts.last() {
                    Some(last) if last.data() == text.as_bytes() => last.clone(),
                    _ => text.into(),
                }),
                Cell::Date(day) => values.days.push(day.0),
                Cell::Time(moment) => values.wholes.push(moment.unix_s * 1_000_000),
            }
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> Result<(), Failure> {
        self.write_group()?;
        Ok(self.writer.close().map(drop)?)
    }
}
