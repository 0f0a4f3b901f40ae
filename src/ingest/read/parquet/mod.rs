//! A Parquet file as records of text, written as an export would write them. Its first row is line 1.

mod column;
mod leaves;
mod notes;

use std::fs::File;
use std::ops::ControlFlow;

use parquet::basic::{ConvertedType, Repetition};
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::{Field, Row};
use parquet::schema::types::{Type, TypePtr};

use self::column::Column;
use self::notes::Notes;
use super::batch::{BATCH_BYTES, Batch, NO_LINE, Take};
use super::format::guarded;
use super::limits::{check_record, expansion_limit};

fn damaged(cause: impl std::fmt::Display) -> String {
    format!("the Parquet file cannot be read ({cause}). Write it again, or as CSV.")
}

pub fn stream(file: File, size: u64, take: &mut Take<'_>) -> Result<(), String> {
    let limit = expansion_limit(size);
    let too_large = || {
        format!(
            "it unpacks to more than the limit of {} MiB. If it really is an export, save it as CSV first.",
            limit >> 20
        )
    };
    guarded(damaged, || {
        let reader = SerializedFileReader::new(file).map_err(damaged)?;
        let chunks = reader
            .metadata()
            .row_groups()
            .iter()
            .flat_map(|group| group.columns());
        if chunks
            .map(|chunk| chunk.uncompressed_size().unsigned_abs())
            .fold(0, u64::saturating_add)
            > limit
        {
            return Err(too_large());
        }
        let metadata = reader.metadata().file_metadata();
        let fields = metadata.schema().get_fields();
        let mut header = Header::default();
        header.add(fields, "", &Notes::of(metadata).map_err(damaged)?)?;
        let mut batch = Batch::default();
        let mut unpacked = 0;
        batch.push_sheet_row(NO_LINE, &header.names);
        let (mut line, mut start) = (0, batch.text.len());
        let flow = header.each_row(&reader, &mut batch, &mut |batch| {
            line = u32::saturating_add(line, 1);
            check_record(line, batch.text.len() - start, header.columns.len())?;
            batch.is_sheet = true;
            batch.end_row(line, false);
            start = batch.text.len();
            if batch.bytes() <= BATCH_BYTES {
                return Ok(ControlFlow::Continue(()));
            }
            unpacked += batch.bytes() as u64;
            start = 0;
            match unpacked > limit {
                true => Err(too_large()),
                false => Ok(take(std::mem::take(batch))),
            }
        })?;
        if flow.is_continue() {
            let _ = take(batch);
        }
        Ok(())
    })
}

/// Whether to go on to the next row.
type Flow = Result<ControlFlow<()>, String>;

/// The columns. A struct gives one for each of its fields, named as in `position.latitude`.
#[derive(Default)]
struct Header {
    names: Vec<String>,
    name_bytes: usize,
    columns: Vec<Column>,
}

/// A list or a map is no struct, and stays one cell.
fn struct_fields(field: &Type) -> Option<&[TypePtr]> {
    let info = field.get_basic_info();
    let is_repeated = info.has_repetition() && info.repetition() == Repetition::REPEATED;
    (field.is_group() && !is_repeated && info.converted_type() == ConvertedType::NONE)
        .then(|| field.get_fields())
}

fn width(field: &Type) -> usize {
    struct_fields(field).map_or(1, |fields| fields.iter().map(|inner| width(inner)).sum())
}

impl Header {
    fn add(&mut self, fields: &[TypePtr], prefix: &str, notes: &Notes) -> Result<(), String> {
        for field in fields {
            let name = format!("{prefix}{}", field.name());
            self.name_bytes += name.len();
            check_record(1, self.name_bytes, self.names.len())?;
            if let Some(inner) = struct_fields(field) {
                self.add(inner, &format!("{name}."), notes)?;
                continue;
            }
            self.columns.push(Column::of(field, &name, notes));
            self.names.push(name);
        }
        Ok(())
    }

    /// Puts each row's cells in `batch`, and then gives that to `end_row`.
    fn each_row(
        &self,
        reader: &SerializedFileReader<File>,
        batch: &mut Batch,
        end_row: &mut dyn FnMut(&mut Batch) -> Flow,
    ) -> Flow {
        let schema = reader.metadata().file_metadata().schema_descr();
        if schema.num_columns() == 0
            || schema
                .columns()
                .iter()
                .any(|column| column.max_rep_level() > 0)
        {
            for row in reader.get_row_iter(None).map_err(damaged)? {
                let mut values = Vec::new();
                flatten(
                    row.map_err(damaged)?,
                    schema.root_schema().get_fields(),
                    &mut values,
                );
                for (value, column) in values.iter().zip(&self.columns) {
                    batch.push_cell(|text| column.write(value, text));
                }
                if end_row(batch)?.is_break() {
                    return Ok(ControlFlow::Break(()));
                }
            }
            return Ok(ControlFlow::Continue(()));
        }
        for place in 0..reader.num_row_groups() {
            let group = reader.get_row_group(place).map_err(damaged)?;
            let mut leaves = leaves::of(group.as_ref()).map_err(damaged)?;
            for _ in 0..group.metadata().num_rows() {
                for (leaf, column) in leaves.iter_mut().zip(&self.columns) {
                    leaf(column, batch).map_err(damaged)?;
                }
                if end_row(batch)?.is_break() {
                    return Ok(ControlFlow::Break(()));
                }
            }
        }
        Ok(ControlFlow::Continue(()))
    }
}

/// A value for each column.
fn flatten(row: Row, fields: &[TypePtr], values: &mut Vec<Field>) {
    for ((_, value), field) in row.into_columns().into_iter().zip(fields) {
        match (value, struct_fields(field)) {
            (Field::Group(row), Some(inner)) => flatten(row, inner, values),
            (_, Some(_)) => values.resize(values.len() + width(field), Field::Null),
            (value, None) => values.push(value),
        }
    }
}
