//! A Parquet file as records of text, written as an export would write them. Its first row is line 1.

use std::fs::File;

use parquet::basic::{LogicalType, TimeUnit};
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;

use super::batch::{BATCH_BYTES, Batch, NO_LINE, Take};
use super::format::guarded;
use super::limits::{check_record, expansion_limit};
use crate::model::day::{Day, time_text};
use crate::model::trip::iso_time;

fn damaged(cause: impl std::fmt::Display) -> String {
    format!(
        "the Parquet file cannot be read ({cause}). Write it again with Snappy, gzip, LZ4 or Zstandard, or as CSV."
    )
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
        let columns = reader.metadata().file_metadata().schema().get_fields();
        let names: Vec<String> = columns.iter().map(|column| column.name().into()).collect();
        let mut batch = Batch::default();
        let mut unpacked = 0;
        batch.push_sheet_row(NO_LINE, &names);
        for (line, row) in (1..u32::MAX).zip(reader.get_row_iter(None).map_err(damaged)?) {
            let values = row
                .map_err(damaged)?
                .into_columns()
                .into_iter()
                .zip(columns);
            let cells: Vec<String> = values
                .map(|((_, value), column)| {
                    text_of(value, column.get_basic_info().logical_type_ref())
                })
                .collect();
            check_record(line, cells.iter().map(String::len).sum(), cells.len())?;
            batch.push_sheet_row(line, &cells);
            if batch.bytes() > BATCH_BYTES {
                unpacked += batch.bytes() as u64;
                if unpacked > limit {
                    return Err(too_large());
                }
                if take(std::mem::take(&mut batch)).is_break() {
                    return Ok(());
                }
            }
        }
        let _ = take(batch);
        Ok(())
    })
}

fn text_of(value: Field, kind: Option<&LogicalType>) -> String {
    // Only its type says whether a timestamp is an instant or a wall-clock time. Older types are instants.
    let is_local = matches!(kind, Some(LogicalType::Timestamp(time)) if !time.is_adjusted_to_u_t_c);
    let timestamp =
        |ticks: i64, a_second: i64| iso_time(ticks.div_euclid(a_second), (!is_local).then_some(0));
    match (value, kind) {
        (Field::Null, _) => String::new(),
        (Field::Str(text), _) => text,
        (Field::Bytes(bytes), _) => String::from_utf8_lossy(bytes.data()).into_owned(),
        (Field::Float(number), _) => number.to_string(),
        (Field::Double(number), _) => number.to_string(),
        (Field::Date(days), _) => Day(days).to_string(),
        (Field::TimeMillis(ticks), _) => time_text(i64::from(ticks) / 1000),
        (Field::TimeMicros(ticks), _) => time_text(ticks / 1_000_000),
        (Field::Long(ticks), Some(LogicalType::Time(_))) => time_text(ticks / 1_000_000_000),
        (Field::TimestampMillis(ticks), _) => timestamp(ticks, 1000),
        (Field::TimestampMicros(ticks), _) => timestamp(ticks, 1_000_000),
        (Field::Long(ticks), Some(LogicalType::Timestamp(time)))
            if time.unit == TimeUnit::NANOS =>
        {
            timestamp(ticks, 1_000_000_000)
        }
        (other, _) => other.to_string(),
    }
}
