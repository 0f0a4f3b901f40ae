//! A table as Parquet, with the seal among its metadata.

use std::fs::File;
use std::path::Path;
use std::sync::mpsc::{self, SyncSender};
use std::thread::JoinHandle;

use parquet::basic::Compression;
use parquet::data_type::{
    BoolType, ByteArray, ByteArrayType, DataType, DoubleType, Int32Type, Int64Type,
};
use parquet::file::metadata::KeyValue;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter};
use parquet::schema::parser::parse_message_type;

use super::cell::{Cell, Column, Fact, Failure, Kind, Sink};

/// Rows held in memory before they are written.
const ROW_GROUP: usize = 1 << 16;

/// One row group is encoded, on a thread of its own, while the next is filled.
struct Table {
    columns: Vec<Values>,
    groups: SyncSender<Vec<Values>>,
    encoder: JoinHandle<parquet::errors::Result<()>>,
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
    /// End to end.
    texts: Vec<u8>,
    text_lengths: Vec<usize>,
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
    // A column that seldom repeats soon fills so small a dictionary, and then does without.
    let mut properties = WriterProperties::builder()
        .set_compression(Compression::SNAPPY)
        .set_dictionary_page_size_limit(1 << 15)
        .set_key_value_metadata(Some(metadata));
    // Rows are in order of route, so no other text's extremes let a reader skip any.
    for own in columns
        .iter()
        .filter(|own| own.kind == Kind::Text && own.name != "route_id")
    {
        properties = properties
            .set_column_statistics_enabled(own.name.as_str().into(), EnabledStatistics::None);
    }
    let mut writer = SerializedFileWriter::new(
        File::create(path)?,
        schema.into(),
        properties.build().into(),
    )?;
    let (groups, filled) = mpsc::sync_channel::<Vec<Values>>(0);
    let encode = move || {
        for columns in filled {
            let mut group = writer.next_row_group()?;
            for values in columns {
                if let Some(mut column) = group.next_column()? {
                    values.write(&mut column)?;
                    column.close()?;
                }
            }
            group.close()?;
        }
        writer.close().map(drop)
    };
    Ok(Box::new(Table {
        columns: columns.iter().map(|_| Values::default()).collect(),
        groups,
        encoder: std::thread::spawn(encode),
    }))
}

impl Table {
    /// Where the encoder has failed, `finish` says why.
    fn end_group(&mut self) {
        let _ = self
            .groups
            .send(self.columns.iter_mut().map(std::mem::take).collect());
    }
}

impl Values {
    fn write(mut self, column: &mut SerializedColumnWriter<'_>) -> parquet::errors::Result<usize> {
        use parquet::column::writer::ColumnWriter as Of;

        match column.untyped() {
            Of::Int64ColumnWriter(_) => self.write_as::<Int64Type>(column, &self.wholes),
            Of::Int32ColumnWriter(_) => self.write_as::<Int32Type>(column, &self.days),
            Of::DoubleColumnWriter(_) => self.write_as::<DoubleType>(column, &self.reals),
            Of::BoolColumnWriter(_) => self.write_as::<BoolType>(column, &self.truths),
            _ => {
                let (all, mut end) = (ByteArray::from(std::mem::take(&mut self.texts)), 0);
                let texts = Vec::from_iter(self.text_lengths.iter().map(|&length| {
                    end += length;
                    all.slice(end - length, length)
                }));
                self.write_as::<ByteArrayType>(column, &texts)
            }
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
            self.end_group();
        }
        for (values, cell) in self.columns.iter_mut().zip(cells) {
            values.levels.push((!matches!(cell, Cell::Empty)).into());
            match *cell {
                Cell::Empty => {}
                Cell::Whole(number) => values.wholes.push(number),
                Cell::Real(number) => values.reals.push(number),
                Cell::Truth(truth) => values.truths.push(truth),
                Cell::Text(text) => {
                    values.texts.extend_from_slice(text.as_bytes());
                    values.text_lengths.push(text.len());
                }
                Cell::Date(day) => values.days.push(day.0),
                Cell::Time(moment) => values.wholes.push(moment.unix_s * 1_000_000),
            }
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> Result<(), Failure> {
        self.end_group();
        drop(self.groups);
        Ok(self
            .encoder
            .join()
            .map_err(|_| "writing stopped unexpectedly")??)
    }
}
