//! The `sources` table: every file that went in.

use std::collections::{BTreeMap, BTreeSet};

use rusqlite::{Connection, params};
use serde::Deserialize;

use crate::error::Result;
use crate::model::archive::Item;
use crate::model::named_enum;
use crate::model::trip::Field;
use crate::model::words::{agree, clip, count, list, quoted};
use crate::store::row;

named_enum! {
    SourceKind {
        Trips = "trips",
        Exceptions = "exceptions",
        Notes = "notes",
        Gtfs = "gtfs",
        Lookup = "lookup",
        Contract = "contract",
        Witness = "witness",
        Aliases = "aliases",
        Ledger = "ledger",
    }
}

/// A row of `sources`; the schema explains each field.
#[derive(Debug, Clone, Deserialize)]
pub struct Source {
    #[serde(rename = "source_id")]
    pub id: u16,
    pub kind: SourceKind,
    pub name: String,
    pub sha256: String,
    pub size_bytes: u64,
    pub rows_read: u64,
    pub trip_count: u64,
    pub skipped_lines: u64,
    pub how_read: String,
    pub read_options: String,
    pub profile: String,
}

/// As much of `how_read` as a sealed file's readers need. What an earlier release did not record is absent.
#[derive(Default, serde::Deserialize)]
#[serde(default)]
pub struct ReadingNotes {
    pub sheet: Option<String>,
    pub other_sheets: Vec<String>,
    pub row_per_stop: bool,
    pub could_mark_cancellations: bool,
    pub columns: BTreeMap<Field, String>,
    pub unused_columns: Vec<String>,
    pub has_other_text: bool,
    pub reading: Vec<String>,
    pub hidden_rows: u64,
    pub kept: BTreeMap<String, String>,
    pub used_time_zone: bool,
    pub rules_version: Option<u32>,
    pub tzdb_version: Option<String>,
    pub archive: Option<ArchiveNotes>,
}

/// What a realtime archive was made of.
#[derive(Debug, Clone, Default, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub struct ArchiveNotes {
    /// The names of the files and folders that were given, where they are few.
    pub paths: Vec<String>,
    pub file_count: u64,
    /// How many of each item were read.
    pub snapshot: u64,
    pub trip_update: u64,
    pub ping: u64,
}

impl ArchiveNotes {
    /// "193 snapshots and 48,402 trip updates".
    pub fn in_words(&self) -> String {
        let counts = [self.snapshot, self.trip_update, self.ping]
            .into_iter()
            .zip(Item::ALL);
        list(
            counts
                .filter(|found| found.0 > 0)
                .map(|(items, item)| count(items, item.noun())),
            3,
        )
    }
}

/// The name of a source that is one of several sheets or members of `file`.
pub fn part_name(part: &str, file: &str) -> String {
    format!("{part} in {file}")
}

impl Source {
    /// A source with no trips and nothing to say about how it was read.
    pub fn plain(
        id: u16,
        kind: SourceKind,
        name: &str,
        sha256: String,
        size_bytes: u64,
        rows_read: u64,
    ) -> Self {
        Self {
            id,
            kind,
            name: name.to_owned(),
            sha256,
            size_bytes,
            rows_read,
            trip_count: 0,
            skipped_lines: 0,
            how_read: "{}".into(),
            read_options: "{}".into(),
            profile: String::new(),
        }
    }

    pub fn read_all(connection: &Connection) -> Result<Vec<Self>> {
        Ok(super::rows(
            connection,
            "SELECT * FROM sources ORDER BY source_id",
            [],
            row::read,
        )?)
    }

    /// Its name without `part`, the sheet or member that it was read from.
    pub fn file_name(&self, part: &str) -> &str {
        self.name
            .strip_prefix(&part_name(part, ""))
            .unwrap_or(&self.name)
    }

    /// The rules that judged its rows. Rules 1 did not record themselves.
    pub fn rules_version(&self) -> u32 {
        self.notes().rules_version.unwrap_or(1)
    }

    pub fn notes(&self) -> ReadingNotes {
        serde_json::from_str(&self.how_read).unwrap_or_default()
    }

    /// The headings that `--keep` could have named.
    pub fn keepable_columns(&self) -> Vec<String> {
        let notes = self.notes();
        match self.kind {
            SourceKind::Trips | SourceKind::Lookup if notes.archive.is_none() => {
                notes.unused_columns
            }
            _ => Vec::new(),
        }
    }

    /// How its profile and `--map` read it, where that is not each standard column as it stands.
    pub fn reading(&self) -> Vec<String> {
        self.notes().reading
    }

    /// The earliest release, other than this one, whose rules judged rows of `sources`.
    pub fn earlier_release(sources: &[Self]) -> Option<&'static str> {
        let exports = sources
            .iter()
            .filter(|source| source.kind == SourceKind::Trips);
        let rules = exports.map(Self::rules_version).min()?;
        Some(super::formats::earlier_release(rules.into())?.name)
    }

    /// A sentence for each way in which any of `sources` was read, other than the plain one.
    pub fn readings(sources: &[Self]) -> Vec<String> {
        let mut names = BTreeMap::<_, Vec<String>>::new();
        for source in sources {
            names
                .entry(source.reading().join("; "))
                .or_default()
                .push(clip(&source.name));
        }
        names.remove("");
        names
            .into_iter()
            .map(|(reading, names)| format!("In {}, {reading}.", list(names, 3)))
            .collect()
    }

    /// A sentence for each workbook or archive of which something was left unread.
    pub fn unread_sheets(sources: &[Self]) -> Vec<String> {
        let describe = |file: &[Self]| {
            let first = file[0].notes();
            let read: BTreeSet<String> = file
                .iter()
                .filter_map(|source| source.notes().sheet)
                .collect();
            let mut unread = first.other_sheets;
            unread.retain(|name| !read.contains(name));
            let name = file[0].file_name(&first.sheet.unwrap_or_default());
            let names = list(unread.iter().map(|name| quoted(name)), 6);
            let verb = agree(unread.len() as u64, "was", "were");
            (!unread.is_empty())
                .then(|| format!("{} also holds {names}, which {verb} not read.", clip(name)))
        };
        let mut by_file = sources.to_vec();
        by_file.sort_by_key(|source| source.sha256.clone());
        by_file
            .chunk_by(|a, b| a.sha256 == b.sha256)
            .filter_map(describe)
            .collect()
    }

    pub fn write(&self, connection: &Connection) -> Result<()> {
        let values = params![
            self.id,
            self.kind.name(),
            self.name,
            self.sha256,
            self.size_bytes,
            self.rows_read,
            self.trip_count,
            self.skipped_lines,
            self.how_read,
            self.read_options,
            self.profile,
        ];
        connection.execute(
            "INSERT INTO sources VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            values,
        )?;
        Ok(())
    }
}
