//! A Parquet column's values as the text that an export would have.

use parquet::basic::{LogicalType, TimeUnit, Type as Physical};
use parquet::record::Field;
use parquet::schema::types::Type;
use serde_json::Value;

use super::notes::{Clocks, Notes};
use crate::model::day::{Day, time_text};
use crate::model::trip::push_iso_time;
use crate::model::words::hex;

pub struct Column {
    kind: Option<LogicalType>,
    /// `None` where a timestamp is a wall-clock time, and so no instant.
    clocks: Option<Clocks>,
    /// Of a duration, which is given in seconds.
    ticks_a_second: Option<i64>,
}

impl Column {
    pub fn of(field: &Type, name: &str, notes: &Notes) -> Self {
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
    pub fn write(&self, value: &Field, text: &mut String) {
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
