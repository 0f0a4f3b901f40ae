//! A Parquet file as records of text, written as an export would write them. Its first row is line 1.

mod leaves;
mod notes;

use std::fs::File;
use std::ops::ControlFlow;

use parquet::basic::{ConvertedType, LogicalType, Repetition, TimeUnit, Type as Physical};
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::{Field, Row};
use parquet::schema::types::{Type, TypePtr};
use serde_json::Value;

use self::notes::{Clocks, Notes};
use super::batch::{BATCH_BYTES, Batch, NO_LINE, Take};
use super::format::guarded;
use super::limits::{check_record, expansion_limit};
use crate::model::day::{Day, time_text};
use crate::model::trip::push_iso_time;
use crate::model::words::hex;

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

struct Column {
    kind: Option<LogicalType>,
    /// `None` where a timestamp is a wall-clock time, and so no instant.
    clocks: Option<Clocks>,
    /// Of a duration, which is given in seconds.
    ticks_a_second: Option<i64>,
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

impl Column {
    fn of(field: &Type, name: &str, notes: &Notes) -> Self {
        let kind = field.get_basic_info().logical_type_ref();
        let noted = notes.clocks.get(name).copied();
        let is_instant = match kind {
            Some(LogicalType::Timestamp(time)) => time.is_adjusted_to_u_t_c,
            // INT96 does not say. With no word from its writer it is a time with no offset, as in a CSV file.
            _ if field.is_primitive() && field.get_physical_type() == Physical::INT96 => {
                noted.is_some() || notes.has_int96_in_utc
            }
            _ => true,
        };
        Self {
            kind: kind.cloned(),
            clocks: is_instant.then(|| noted.unwrap_or(Clocks::UTC)),
            ticks_a_second: notes.ticks_a_second.get(name).copied(),
        }
    }

    #[inline]
    fn write(&self, value: &Field, text: &mut String) {
        let mut timestamp = |unix_s: i64| {
            let offset_min = self.clocks.map(|clocks| clocks.offset_min(unix_s).into());
            push_iso_time(text, unix_s, offset_min);
        };
        match (value, &self.kind) {
            (Field::Null, _) => {}
            (Field::Str(own), _) => *text += own,
            (Field::Bytes(bytes), Some(LogicalType::Uuid)) => *text += &uuid_text(bytes.data()),
            (Field::Bytes(bytes), _) => *text += &text_or_hex(bytes.data()),
            (Field::Float(number), _) => *text += &number.to_string(),
            (Field::Double(number), _) => *text += &number.to_string(),
            // Warehouses keep whole numbers as decimals, and route 7.00 is route 7.
            (Field::Decimal(_), _) => {
                let own = value.to_string();
                *text += match own.contains('.') {
                    true => own.trim_end_matches('0').trim_end_matches('.'),
                    false => &own,
                }
            }
            (&Field::Date(days), _) => Day(days).push_to(text),
            (&Field::TimeMillis(ticks), _) => *text += &time_text(i64::from(ticks) / 1000),
            (Field::TimeMicros(ticks), _) => *text += &time_text(ticks / 1_000_000),
            (Field::Long(ticks), Some(LogicalType::Time(_))) => {
                *text += &time_text(ticks / 1_000_000_000)
            }
            (Field::TimestampMillis(ticks), _) => timestamp(ticks.div_euclid(1000)),
            (Field::TimestampMicros(ticks), _) => timestamp(ticks.div_euclid(1_000_000)),
            (Field::Long(ticks), Some(LogicalType::Timestamp(time)))
                if time.unit == TimeUnit::NANOS =>
            {
                timestamp(ticks.div_euclid(1_000_000_000))
            }
            (Field::Long(ticks), _) => {
                *text += itoa::Buffer::new().format(ticks / self.ticks_a_second.unwrap_or(1))
            }
            (Field::ListInternal(_), _) => *text += &json_of(value).to_string(),
            _ => *text += &value.to_string(),
        }
    }
}

/// A list stays one cell, written as JSON Lines would have it. Times in it are seconds since 1970.
fn json_of(value: &Field) -> Value {
    match value {
        Field::Null => Value::Null,
        Field::Str(text) => text.as_str().into(),
        Field::Bytes(bytes) => text_or_hex(bytes.data()).into(),
        Field::TimestampMillis(ticks) => (ticks / 1000).into(),
        Field::TimestampMicros(ticks) => (ticks / 1_000_000).into(),
        Field::ListInternal(list) => list.elements().iter().map(json_of).collect(),
        Field::Group(row) => row
            .get_column_iter()
            .map(|(name, inner)| (name.as_str(), json_of(inner)))
            .collect(),
        other => other
            .to_string()
            .parse()
            .unwrap_or_else(|_| other.to_string().into()),
    }
}

fn uuid_text(bytes: &[u8]) -> String {
    let groups = [0..4, 4..6, 6..8, 8..10, 10..16];
    let groups = groups.map(|group| hex(bytes.get(group).unwrap_or_default()));
    groups.join("-")
}

/// Older writers do not mark text as text. Other bytes are an id, and no two may come out the same.
fn text_or_hex(bytes: &[u8]) -> String {
    let is_text = |text: &&str| !text.contains(|c: char| c.is_control() && !c.is_whitespace());
    let text = str::from_utf8(bytes).ok().filter(is_text);
    text.map_or_else(|| hex(bytes), Into::into)
}
