//! The flags that say how an export is read.

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::options::one_of;
use crate::error::Result;
use crate::ingest::folder::subfolders::Subfolders;
use crate::ingest::kept::choice::Keep;
use crate::ingest::layout::profile::Profile;
use crate::ingest::options::ReadOptions;
use crate::ingest::parse::date::DateOrder;
use crate::ingest::parse::status::{self, Meaning};
use crate::model::trip::Field;

#[derive(Args)]
#[command(next_help_heading = "Reading")]
pub struct Reading {
    /// A built-in profile, or a TOML file, that describes a layout. Repeat it for several: each is for the exports that it fits
    #[arg(long, value_name = "NAME|FILE")]
    profile: Vec<String>,
    /// Read a field from a column of another name, or with no column leave it unread
    #[arg(long, value_name = "FIELD=COLUMN", value_parser = mapping)]
    map: Vec<(Field, String)>,
    /// Keep a column to filter and group by, under another name if one is given; COLUMN= leaves it out. Operator, depot, direction and delay reason are kept anyway
    #[arg(long, value_name = "COLUMN[=NAME]", value_parser = Keep::parse)]
    keep: Vec<Keep>,
    /// What a word in a status column means; WORD* is any that starts so, and * any that is not known
    #[arg(long, value_name = "WORD=ran|cancelled|forecast", value_parser = status_word)]
    status: Vec<(String, Meaning)>,
    /// The order of dates such as 06/07/2026, where the file does not show it
    #[arg(long, value_name = "ORDER", value_parser = one_of!(DateOrder))]
    date_order: Option<DateOrder>,
    /// The text encoding, where it is not UTF-8, UTF-16 or Windows-1252
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// Go on even if most rows are unreadable
    #[arg(long)]
    accept_faults: bool,
    /// Count rows with no scheduled arrival apart, where they would be flagged
    #[arg(long)]
    unscheduled_apart: bool,
    /// Whether a folder's subfolders are zones, each with routes and trip ids of its own
    #[arg(long, value_name = "HOW", value_parser = one_of!(Subfolders))]
    subfolders: Option<Subfolders>,
}

fn mapping(text: &str) -> Result<(Field, String), String> {
    let parsed = text.split_once('=').and_then(|(field, column)| {
        Some((Field::from_name(field.trim())?, column.trim().to_owned()))
    });
    parsed.ok_or_else(|| {
        format!(
            "write FIELD=COLUMN, where FIELD is one of {}",
            Field::NAMES.join(", ")
        )
    })
}

fn status_word(text: &str) -> Result<(String, Meaning), &'static str> {
    let parsed = text.rsplit_once('=').and_then(|(word, meaning)| {
        let meaning = status::meaning(meaning)?;
        let is_plain = matches!(
            meaning,
            Meaning::Ran | Meaning::Cancelled | Meaning::Forecast
        );
        (is_plain && !word.trim().is_empty()).then(|| (word.trim().to_owned(), meaning))
    });
    parsed.ok_or("write WORD=ran, WORD=cancelled or WORD=forecast")
}

impl Reading {
    pub fn other_profiles(&self) -> Result<Vec<Profile>> {
        self.profile
            .iter()
            .skip(1)
            .map(|name| Profile::load(name))
            .collect()
    }

    pub fn options(self) -> Result<ReadOptions> {
        Ok(ReadOptions {
            profile: self
                .profile
                .first()
                .map(|name| Profile::load(name))
                .transpose()?,
            subfolders: self.subfolders,
            map: self.map.into_iter().collect(),
            status: self.status.into_iter().collect(),
            date_order: self.date_order,
            keep: self.keep,

            encoding: self.encoding,
            accept_faults: self.accept_faults,
            unscheduled_apart: self.unscheduled_apart,
            ..ReadOptions::default()
        })
    }
}
