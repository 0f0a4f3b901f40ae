//! A profile: a TOML description of an export's layout. It holds no code.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Deserializer};
use toml::de::DeTable;

use crate::error::{Error, Result, fail};
use crate::ingest::parse::status::GivenWords;
use crate::ingest::read::decode::read_text;
use crate::ingest::read::input::Capped;
use crate::ingest::settings::Settings;
use crate::model::named_enum;
use crate::model::toml_text::{self, Fault};
use crate::model::trip::Field;
use crate::model::words::{clip, hex};
use crate::store::formats::BUILT_IN_PROFILES;
use sha2::{Digest, Sha256};

macro_rules! built_in {
    ($($name:literal),+) => {
        &[$(($name, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/data/profiles/", $name, ".toml")))),+]
    };
}

/// Tried in this order when no profile is named.
pub const RECOGNISED: &[(&str, &str)] = built_in!(
    "tides-stop-visits",
    "tides-trips-performed",
    "standard",
    "runtime"
);
/// Used only by name.
pub const EXAMPLES: &[(&str, &str)] = built_in!(
    "nycflights13",
    "bts-arrivals",
    "national-rail-hsp",
    "mav",
    "swiss-ist-daten",
    "mbta-timepoints",
    "mbta-crossings"
);

/// What a draft gives for a line that only the user can settle.
pub const OPEN: &str = "?";
const MAX_BYTES: u64 = 1 << 20;

named_enum! {
    /// How a time column is written.
    Encoding {
        Auto = "auto",
        Hhmm = "hhmm",
        DaySeconds = "day_seconds",
Since1900 = "since_1900",
        EpochSeconds = "epoch_seconds",
        EpochMillis = "epoch_millis",
        RuntimeMinutes = "runtime_minutes",
        RuntimeSeconds = "runtime_seconds",
        DelayMinutes = "delay_minutes",
        DelaySeconds = "delay_seconds",
    }
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Profile {
    #[serde(default)]
    pub name: String,
    /// False where the export has no header, and its columns go by their numbers from 1.
    pub header: Option<bool>,
    /// Cells that mean "empty", in any column.
    #[serde(default)]
    pub null: Vec<String>,
    /// Empty in a profile that is only for pings.
    #[serde(default, deserialize_with = "sources")]
    pub columns: BTreeMap<Field, Source>,
    /// Present where the export has a row per stop.
    pub stops: Option<Stops>,
    /// For the tables that are given to `--realtime`.
    pub pings: Option<PingColumns>,
    #[serde(default)]
    pub rows: RowTests,
    /// The columns to keep, by the names that they get.
    #[serde(default)]
    pub keep: BTreeMap<String, KeptFrom>,
    /// Columns to keep under their own names, where the export has something in them.
    #[serde(default)]
    pub keep_if_filled: Vec<String>,
    #[serde(default)]
    pub settings: Settings,
    #[serde(skip)]
    pub status_words: GivenWords,
    #[serde(skip)]
    pub text: String,
    /// The file that it came from, unless it is built in.
    #[serde(skip)]
    pub path: Option<PathBuf>,
}

/// Headings in a table of pings. One that is not given is looked for by its usual names, and an empty one is not read.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PingColumns {
    /// One column, or those of the date and the clock.
    #[serde(deserialize_with = "one_or_many")]
    pub time: Vec<String>,
    /// How the time is written, in strftime's terms.
    pub pattern: Option<String>,
    pub latitude: Option<String>,
    pub longitude: Option<String>,
    pub vehicle: Option<String>,
    pub trip_id: Option<String>,
    pub service_date: Option<String>,
    pub start_time: Option<String>,
    pub route_id: Option<String>,
    pub direction_id: Option<String>,
    pub block_id: Option<String>,
}

/// A column's heading, or its number where the export has no header.
#[derive(Debug, Clone, Deserialize)]
pub struct KeptFrom(#[serde(deserialize_with = "one")] pub Option<String>);

/// Where a field's value comes from.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Source {
    /// The first of these that the header has.
    #[serde(deserialize_with = "one_or_many")]
    pub column: Vec<String>,
    #[serde(deserialize_with = "one_or_many")]
    pub join: Vec<String>,
    pub with: Option<String>,
    /// A constant, or what stands in where no column is found.
    pub value: Option<String>,
    pub optional: bool,
    pub null: Vec<String>,
    pub encoding: Option<Encoding>,
    pub pattern: Option<String>,
    /// A column with the date of this clock time.
    #[serde(deserialize_with = "one")]
    pub date: Option<String>,
    /// The same, where the header may lack it.
    pub date_if_present: Option<String>,
    /// A column with this time's UTC offset.
    #[serde(deserialize_with = "one")]
    pub offset: Option<String>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Stops {
    /// Without it, a trip's stops are in the order of their scheduled times.
    #[serde(deserialize_with = "one")]
    pub sequence: Option<String>,
    /// The sequence of every trip's first stop, where the export promises one.
    pub starts_at: Option<u32>,
    /// The export promises a row for every scheduled stop, so a trip that ends sooner than others was meant to.
    pub whole_trips: bool,
    /// A column that names the trip's list of stops, if the header has it.
    #[serde(deserialize_with = "one")]
    pub pattern: Option<String>,
    /// A column with the stop's place in that list, if the header has it.
    #[serde(deserialize_with = "one")]
    pub scheduled_sequence: Option<String>,
    /// A column with the stop's name, if the header has it.
    #[serde(deserialize_with = "one")]
    pub name: Option<String>,
    pub timepoint: Option<RowTest>,
    pub first: Option<RowTest>,
    pub last: Option<RowTest>,
    pub skipped: Option<RowTest>,
    pub added: Option<RowTest>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RowTests {
    pub cancelled: Option<RowTest>,
    pub forecast: Option<RowTest>,
    /// Where the departure has a test of its own, `forecast` is for the arrival alone.
    pub forecast_departure: Option<RowTest>,
    pub not_in_service: Option<RowTest>,
    pub unscheduled: Option<RowTest>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RowTest {
    #[serde(deserialize_with = "one_or_many")]
    pub column: Vec<String>,
    #[serde(deserialize_with = "one_or_many")]
    pub is: Vec<String>,
    #[serde(deserialize_with = "one_or_many")]
    pub starts_with: Vec<String>,
    #[serde(deserialize_with = "one_or_many")]
    pub is_not: Vec<String>,
    pub optional: bool,
    /// The export is taken to mark such rows only if it marks at least one.
    pub only_if_seen: bool,
}

/// Text, or a whole number as text.
fn one<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    match toml::Value::deserialize(deserializer)? {
        toml::Value::Integer(number) => Ok(Some(number.to_string())),
        text => text.try_into().map(Some).map_err(serde::de::Error::custom),
    }
}

fn one_or_many<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    let values = match toml::Value::deserialize(deserializer)? {
        toml::Value::Array(many) => many,
        single => vec![single],
    };
    let texts = values.into_iter().flat_map(|value| one(value).transpose());
    texts
        .collect::<Result<_, _>>()
        .map_err(serde::de::Error::custom)
}

/// A field may be given as a column's name, a list of names, or a table.
fn sources<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<BTreeMap<Field, Source>, D::Error> {
    let source = |(field, value): (Field, toml::Value)| {
        let source = match value {
            toml::Value::Table(_) => value.try_into(),
            names => one_or_many(names).map(|column| Source {
                column,
                ..Source::default()
            }),
        };
        source
            .map(|source| (field, source))
            .map_err(|error| serde::de::Error::custom(format!("{field}: {error}")))
    };
    BTreeMap::deserialize(deserializer)?
        .into_iter()
        .map(source)
        .collect()
}

fn refuse_open_line(text: &str, profile: &DeTable<'_>) -> Result<(), Fault> {
    let tables = ["columns", "stops", "rows"].map(|name| profile.get(name)?.get_ref().as_table());
    let lines = tables.into_iter().flatten().flat_map(|table| table.iter());
    let open = lines.filter(|(_, value)| value.get_ref().as_str() == Some(OPEN));
    let Some((key, _)) = open.min_by_key(|(key, _)| key.span().start) else {
        return Ok(());
    };
    Err(Fault {
        line: toml_text::line_at(text, key.span().start),
        message: format!(
            "the draft left {} open. Settle it: the comment there says why, and lists what may replace the \"{OPEN}\".",
            clip(key.get_ref())
        ),
    })
}

impl Profile {
    pub fn is_built_in(name: &str) -> bool {
        RECOGNISED
            .iter()
            .chain(EXAMPLES)
            .any(|(own, _)| *own == name)
    }

    /// A built-in profile by name, else a file.
    pub fn load(name_or_path: &str) -> Result<Self> {
        let mut built_in = RECOGNISED.iter().chain(EXAMPLES);
        if let Some((name, text)) = built_in.clone().find(|(name, _)| *name == name_or_path) {
            return Self::parse(text, name);
        }
        let path = Path::new(name_or_path);
        let Ok(file) = std::fs::File::open(path) else {
            let names: Vec<_> = built_in.by_ref().map(|(name, _)| *name).collect();
            fail!(
                "--profile {name_or_path} is neither a readable file nor one of: {}.",
                names.join(", ")
            );
        };
        let text = read_text(Capped::new(file, MAX_BYTES)).map_err(|error| match error.kind() {
            std::io::ErrorKind::FileTooLarge => Error::Failed(format!(
                "profile {name_or_path}: it is over the limit of {} MiB for a profile. Check \
                 that it is the TOML file, not the export.",
                MAX_BYTES >> 20
            )),
            _ => Error::reading(path, error),
        })?;
        Ok(Self {
            path: Some(path.into()),
            ..Self::parse(&text, name_or_path)?
        })
    }

    /// Today's version of a built-in profile that an earlier release sealed.
    pub fn corrected(&self) -> Option<Self> {
        let hash = hex(&Sha256::digest(&self.text));
        let mut known = BUILT_IN_PROFILES.iter();
        Self::load(known.find(|(sealed, _)| hash.starts_with(sealed))?.1).ok()
    }

    pub fn has_header(&self) -> bool {
        self.header != Some(false)
    }

    pub fn parse(text: &str, origin: &str) -> Result<Self> {
        let invalid = |why: String| Error::Failed(format!("profile {origin}: {}", why.trim_end()));
        let mut profile: Self = toml_text::parse(text)
            .and_then(|table| {
                refuse_open_line(text, table.get_ref())?;
                toml_text::deserialize(text, table)
            })
            .map_err(|Fault { line, message }| invalid(format!("line {line}: {message}")))?;
        profile.check().map_err(invalid)?;
        if profile.name.is_empty() {
            profile.name = "custom".into();
        }
        profile.text = text.to_owned();
        Ok(profile)
    }

    fn check(&self) -> Result<(), String> {
        if self.columns.is_empty() && self.pings.is_none() {
            return Err(
                "it needs [columns] for an export, or [pings] for a table of pings.".into(),
            );
        }
        if let Some(pattern) = self.pings.as_ref().and_then(|pings| pings.pattern.as_ref()) {
            chrono::format::StrftimeItems::new(pattern)
                .parse()
                .map_err(|_| "[pings] has a `pattern` that is not strftime.")?;
        }
        for (&field, source) in &self.columns {
            source
                .check(field, self)
                .map_err(|why| format!("{field} {why}."))?;
        }
        let rows = &self.rows;
        let of_rows = [
            &rows.cancelled,
            &rows.forecast,
            &rows.forecast_departure,
            &rows.not_in_service,
            &rows.unscheduled,
        ];
        let of_stops = self.stops.iter().flat_map(|stops| {
            [
                &stops.first,
                &stops.last,
                &stops.skipped,
                &stops.added,
                &stops.timepoint,
            ]
        });
        for test in of_rows.into_iter().chain(of_stops).flatten() {
            if test.column.is_empty()
                || (test.is.is_empty() && test.starts_with.is_empty()) == test.is_not.is_empty()
            {
                return Err(
                    "each test under [rows] or [stops] needs `column`, and either `is` (or `starts_with`) or `is_not`."
                        .into(),
                );
            }
        }
        if self.stops.is_some() && !self.columns.contains_key(&Field::ServiceDate) {
            return Err(
                "[stops] needs a service_date under [columns], to tell one day's trip from the next.".into(),
            );
        }
        Ok(())
    }

    /// Applies `--unscheduled-apart`.
    pub fn set_unscheduled_apart(&mut self) {
        let Some(arrival) = self.columns.get(&Field::ScheduledArrival) else {
            return;
        };
        let column = arrival
            .column
            .iter()
            .chain(arrival.join.last())
            .cloned()
            .collect();
        let is = [vec![String::new()], arrival.null.clone()].concat();
        self.rows.unscheduled = Some(RowTest {
            column,
            is,
            ..RowTest::default()
        });
    }

    /// Applies `--map`, which keeps the field's encoding. With no column, the field is not read.
    pub fn map(&mut self, field: Field, column: &str) {
        if column.is_empty() {
            self.columns.remove(&field);
            return;
        }
        let source = self.columns.entry(field).or_default();
        (source.column, source.join, source.value, source.optional) =
            (vec![column.to_owned()], Vec::new(), None, false);
    }
}

impl Source {
    fn check(&self, field: Field, profile: &Profile) -> Result<(), String> {
        use Encoding::*;
        let needs = |base: Field| match profile.columns.contains_key(&base) {
            true => Ok(()),
            false => Err(format!("is counted from {base}, which [columns] lacks")),
        };
        if self.column.is_empty() == self.join.is_empty()
            && (self.value.is_none() || !self.join.is_empty())
        {
            return Err("needs one of `column`, `join` or `value`".into());
        }
        if !field.is_time()
            && (self.encoding.is_some() || self.date.is_some() || self.offset.is_some())
        {
            return Err("is not a time, so it takes no `encoding`, `date` or `offset`".into());
        }
        if let Some(pattern) = &self.pattern {
            if self.encoding.is_some() || !(field.is_time() || field == Field::ServiceDate) {
                return Err(
                    "cannot take `pattern`: that is for a time or date with no `encoding`".into(),
                );
            }
            chrono::format::StrftimeItems::new(pattern)
                .parse()
                .map_err(|_| "has a `pattern` that is not strftime")?;
        }
        match (self.encoding.unwrap_or(Auto), field) {
            (RuntimeMinutes | RuntimeSeconds, Field::ScheduledArrival)
            | (DelayMinutes | DelaySeconds, Field::ActualDeparture) => {
                needs(Field::ScheduledDeparture)
            }
            (RuntimeMinutes | RuntimeSeconds, Field::ActualArrival) => {
                needs(Field::ActualDeparture)
            }
            (DelayMinutes | DelaySeconds, Field::ActualArrival) => Ok(()),
            (RuntimeMinutes | RuntimeSeconds, _) => {
                Err("cannot be a run time: only an arrival can".into())
            }
            (DelayMinutes | DelaySeconds, _) => {
                Err("cannot be a delay: only an actual time can".into())
            }
            (DaySeconds | Since1900, _) => needs(Field::ServiceDate),
            _ => Ok(()),
        }
    }
}
