//! What a writer notes in a file's metadata, because Parquet's own types cannot say it: a timestamp's
//! zone, and a duration's unit.

use base64ct::{Base64, Encoding};
use foldhash::HashMap;
use parquet::file::metadata::FileMetaData;
use polars_arrow_format::ipc::planus::ReadAsRoot;
use polars_arrow_format::ipc::{FieldRef, MessageHeaderRef, MessageRef, TimeUnit, TypeRef};
use serde_json::Value;

use crate::ingest::parse::time::zone as written_offset;
use crate::ingest::read::limits::MAX_COLUMNS;
use crate::model::zone::{Zone, zone_named, zone_offset_min};

/// Spark and Hive turn every INT96 time into UTC, and sign their files with these.
const INT96_IN_UTC: [&str; 3] = [
    "org.apache.spark.version",
    "org.apache.spark.sql.parquet.row.metadata",
    "writer.time.zone",
];
/// Longer names are not looked up, so that a damaged note cannot fill the memory.
const MAX_NAME_BYTES: usize = 1024;

/// The clocks that a column's instants are shown by.
#[derive(Clone, Copy)]
pub enum Clocks {
    Zone(Zone),
    OffsetMin(i16),
}

impl Clocks {
    pub const UTC: Self = Self::OffsetMin(0);

    /// `Europe/London` or `+05:30`. Under any other name the instants are still right in UTC.
    fn named(name: &str) -> Self {
        let name = name.trim_start_matches("dateutil/");
        let offset = || written_offset(name).flatten().map(Self::OffsetMin);
        (zone_named(name).map(Self::Zone).or_else(offset)).unwrap_or(Self::UTC)
    }

    pub fn offset_min(self, unix_s: i64) -> i16 {
        match self {
            Self::Zone(zone) => zone_offset_min(zone, unix_s).unwrap_or(0),
            Self::OffsetMin(offset) => offset,
        }
    }
}

/// By the columns' dotted names.
#[derive(Default)]
pub struct Notes {
    pub clocks: HashMap<String, Clocks>,
    pub ticks_a_second: HashMap<String, i64>,
    pub has_int96_in_utc: bool,
}

impl Notes {
    pub fn of(file: &FileMetaData) -> Result<Self, String> {
        let pairs = || file.key_value_metadata().into_iter().flatten();
        let note = |key: &str| pairs().find(|pair| pair.key == key)?.value.as_deref();
        let mut notes = Self {
            has_int96_in_utc: INT96_IN_UTC.into_iter().any(|key| note(key).is_some()),
            ..Self::default()
        };
        if let Some(schema) = note("ARROW:schema") {
            (notes.read_arrow(schema)).ok_or("its ARROW:schema is damaged")?;
        } else if let Some(json) = note("pandas") {
            notes.read_pandas(&serde_json::from_str(json).unwrap_or_default());
        }
        Ok(notes)
    }

    fn read_arrow(&mut self, base64: &str) -> Option<()> {
        let bytes = Base64::decode_vec(base64).ok()?;
        // The message comes after its length, and since Arrow 0.15 that comes after a marker.
        let message = bytes.strip_prefix(&[0xff; 4]).unwrap_or(&bytes).get(4..)?;
        let MessageHeaderRef::Schema(schema) =
            MessageRef::read_as_root(message).ok()?.header().ok()??
        else {
            return None;
        };
        let mut waiting: Vec<(String, FieldRef<'_>)> = Vec::new();
        for field in schema.fields().ok()??.iter().take(MAX_COLUMNS) {
            waiting.push((String::new(), field.ok()?));
        }
        // Counted, because a damaged schema can hold itself.
        let mut fields_left = 4 * MAX_COLUMNS;
        while let Some((prefix, field)) = waiting.pop() {
            let own_name = field.name().ok()?.unwrap_or_default();
            if prefix.len() + own_name.len() > MAX_NAME_BYTES {
                continue;
            }
            let name = prefix + own_name;
            // A type newer than this reader is no fault, and is neither a timestamp nor a duration.
            match field.type_().ok().flatten() {
                Some(TypeRef::Timestamp(time)) => {
                    if let Some(zone) = time.timezone().ok()?.filter(|zone| !zone.is_empty()) {
                        self.clocks.insert(name, Clocks::named(zone));
                    }
                }
                Some(TypeRef::Duration(duration)) => {
                    let ticks = match duration.unit().ok()? {
                        TimeUnit::Second => 1,
                        TimeUnit::Millisecond => 1000,
                        TimeUnit::Microsecond => 1_000_000,
                        TimeUnit::Nanosecond => 1_000_000_000,
                    };
                    self.ticks_a_second.insert(name, ticks);
                }
                Some(TypeRef::Struct(_)) => {
                    for inner in field.children().ok()?.into_iter().flatten() {
                        fields_left = fields_left.checked_sub(1)?;
                        waiting.push((format!("{name}."), inner.ok()?));
                    }
                }
                _ => {}
            }
        }
        Some(())
    }

    /// fastparquet writes no Arrow schema.
    fn read_pandas(&mut self, note: &Value) {
        for column in note["columns"].as_array().into_iter().flatten() {
            let zone = column["metadata"]["timezone"].as_str();
            if let Some((name, zone)) = column["name"].as_str().zip(zone) {
                self.clocks.insert(name.into(), Clocks::named(zone));
            }
        }
    }
}
