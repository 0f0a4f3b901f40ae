//! Reads a file that has no lists column by column, which takes a third of the time that its rows do.

use parquet::basic::{ConvertedType, Type};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::{AsBytes, DataType};
use parquet::errors::{ParquetError, Result};
use parquet::file::reader::RowGroupReader;
use parquet::record::Field;
use parquet::schema::types::ColumnDescPtr;

use super::column::Column;
use crate::ingest::read::batch::Batch;

const ROWS_AT_A_TIME: usize = 256;

/// Adds a column's cell of each row in turn.
pub type Leaf = Box<dyn FnMut(&Column, &mut Batch) -> Result<()>>;

pub fn of(group: &dyn RowGroupReader) -> Result<Vec<Leaf>> {
    use ColumnReader as Of;

    let leaf = |(place, column): (usize, &ColumnDescPtr)| {
        let column = column.clone();
        Ok(match group.get_column_reader(place)? {
            Of::BoolColumnReader(reader) => leaf(reader, column, |of, value| {
                Ok(Field::convert_bool(of, value))
            }),
            Of::Int32ColumnReader(reader) => leaf(reader, column, |of, value| {
                Ok(Field::convert_int32(of, value))
            }),
            Of::Int64ColumnReader(reader) => leaf(reader, column, |of, value| {
                Ok(Field::convert_int64(of, value))
            }),
            Of::Int96ColumnReader(reader) => leaf(reader, column, |of, value| {
                Ok(Field::convert_int96(of, value))
            }),
            Of::FloatColumnReader(reader) => leaf(reader, column, |of, value| {
                Ok(Field::convert_float(of, value))
            }),
            Of::DoubleColumnReader(reader) => leaf(reader, column, |of, value| {
                Ok(Field::convert_double(of, value))
            }),
            Of::ByteArrayColumnReader(reader) => leaf(reader, column, Field::convert_byte_array),
            Of::FixedLenByteArrayColumnReader(reader) => leaf(reader, column, |of, value| {
                Field::convert_byte_array(of, value.into())
            }),
        })
    };
    group
        .metadata()
        .schema_descr()
        .columns()
        .iter()
        .enumerate()
        .map(leaf)
        .collect()
}

fn leaf<T: DataType>(
    mut reader: ColumnReaderImpl<T>,
    column: ColumnDescPtr,
    convert: impl Fn(&ColumnDescPtr, T::T) -> Result<Field> + 'static,
) -> Leaf {
    let (mut levels, mut values) = (Vec::new().into_iter(), Vec::new().into_iter());
    let is_text = column.physical_type() == Type::BYTE_ARRAY
        && column.converted_type() == ConvertedType::UTF8;
    Box::new(move |own, batch| {
        if levels.len() == 0 {
            let (mut more_levels, mut more_values) = (Vec::new(), Vec::new());
            let (rows, ..) = reader.read_records(
                ROWS_AT_A_TIME,
                Some(&mut more_levels),
                None,
                &mut more_values,
            )?;
            // A column that every row must have stores no levels.
            more_levels.resize(rows, 0);
            (levels, values) = (more_levels.into_iter(), more_values.into_iter());
        }
        let too_short = || ParquetError::EOF("a column has too few values".into());
        if levels.next().ok_or_else(too_short)? < column.max_def_level() {
            batch.push_cell(|_| {});
            return Ok(());
        }
        let value = values.next().ok_or_else(too_short)?;
        // A `Field` would copy it.
        if is_text && let Ok(written) = str::from_utf8(value.as_bytes()) {
            batch.push_cell(|text| *text += written);
            return Ok(());
        }
        let value = convert(&column, value)?;
        batch.push_cell(|text| own.write(&value, text));
        Ok(())
    })
}
