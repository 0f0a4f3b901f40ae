//! How the user said to read a file, and the table that this leads to.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::folder::subfolders::Subfolders;
use super::kept::choice::Keep;
use super::layout::choose;
use super::layout::find::{Part, Recognised, what_would_fit};
use super::layout::profile::{Profile, RECOGNISED};
use super::layout::starter::starter_profile;
use super::layout::unrecognised::Unrecognised;
use super::parse::date::DateOrder;
use super::parse::status::GivenWords;
use super::read::container::Container;
use super::read::input::Input;
use super::read::limits::MAX_LINES_ABOVE_HEADER;
use crate::error::{Error, Result, misuse};
use crate::model::trip::Field;
use crate::model::words::quoted;

/// These are sealed, so that `verify --source` can read the file in the same way.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ReadOptions {
    #[serde(skip)]
    pub profile: Option<Profile>,
    pub map: BTreeMap<Field, String>,
    pub date_order: Option<DateOrder>,
    pub sheet: Option<String>,
    pub encoding: Option<String>,
    pub accept_faults: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub unscheduled_apart: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub keep: Vec<Keep>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub status: GivenWords,
    /// The subfolder that it was found in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub folder: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subfolders: Option<Subfolders>,
    /// A file that is mostly unreadable is described, not refused.
    #[serde(skip)]
    pub is_inspection: bool,
}

/// Which sheets of a workbook, or files of a zip, the user asked for.
#[derive(Debug, Clone, Default)]
pub struct Sheets {
    pub named: Vec<String>,
    /// Every one that may hold trips.
    pub all: bool,
}

pub struct Found {
    /// The likeliest header, where no profile fits.
    pub table: Result<Recognised, Unrecognised>,
    pub other_sheets: Vec<String>,
}

impl ReadOptions {
    /// Those that apply to an archive. A profile goes to it for its `[pings]`, and stays here for its `[columns]`.
    pub fn split_off_archive(&mut self, has_export: bool, has_archive: bool) -> Result<Self> {
        let profile = self
            .profile
            .clone()
            .filter(|profile| profile.pings.is_some());
        let only_pings = self.profile.take_if(|profile| profile.columns.is_empty());
        if only_pings.is_some() && has_export && !has_archive {
            misuse!(
                "the profile has only [pings]. Put --realtime before a table of pings, and add --gtfs."
            );
        }
        Ok(Self {
            profile,
            date_order: self.date_order,
            encoding: self.encoding.clone(),
            accept_faults: self.accept_faults,
            is_inspection: self.is_inspection,
            ..Self::default()
        })
    }

    /// The tables of `input` to read, each as a source of its own.
    pub fn for_each_of(&self, sheets: &Sheets, input: Input) -> Result<Vec<(Input, Self)>> {
        let mut names = Vec::new();
        if sheets.all || !sheets.named.is_empty() {
            let container = self.open(&input, None)?;
            let profiles = self.profiles()?;
            for name in sheets.named.iter().filter(|_| container.has_parts()) {
                let name = &container.parts[choose::place_of(&container, name)?];
                names.extend((!names.contains(name)).then(|| name.clone()));
            }
            let is_wanted = |name: &&String| {
                sheets.all
                    && container.has_parts()
                    && Part::may_hold_trips(&container, name, &profiles)
            };
            names.extend(container.parts.iter().filter(is_wanted).cloned());
        }
        let for_sheet = |sheet| Self {
            sheet,
            ..self.clone()
        };
        if names.len() < 2 {
            return Ok(vec![(input, for_sheet(names.pop()))]);
        }
        let source = |name: String| Ok((input.part(&name)?, for_sheet(Some(name))));
        names.into_iter().map(source).collect()
    }

    pub fn find_table(&self, container: &Container<'_>) -> Result<Found> {
        let Part { name, found, .. } =
            choose::one(container, &self.profiles()?, self.sheet.as_deref())?;
        let is_other = |part: &&String| {
            **part != name && !container.is_blank(part, MAX_LINES_ABOVE_HEADER + 1)
        };
        Ok(Found {
            table: found?,
            other_sheets: container.parts.iter().filter(is_other).cloned().collect(),
        })
    }

    pub fn refusal(&self, table: &Unrecognised, container: &Container<'_>) -> Error {
        let profiles = self.profiles().unwrap_or_default();
        let mut would_fit = what_would_fit(container, &table.part, &profiles);
        // If one that was tried fits without the mapping, the slip is in the mapping.
        would_fit.built_in.take_if(|fit| {
            !self.map.is_empty() && profiles.iter().any(|tried| tried.name == fit.name)
        });
        table.error(
            container,
            &would_fit,
            !profiles.iter().all(Profile::has_header),
        )
    }

    /// The built-in profile that fits `input`, or else a draft of one.
    pub fn starter_profile(&self, input: &Input) -> Result<String> {
        let container = self.open(input, None)?;
        match self.find_table(&container)?.table {
            Ok(table) if self.profile.is_none() && table.layout.profile.name != "standard" => {
                Ok(table.layout.profile.text)
            }
            Ok(table) => starter_profile(
                table.layout.profile.has_header(),
                &table.layout.header,
                &table.sample(),
            ),
            Err(table) => match (
                table.not_a_table(&container),
                what_would_fit(&container, &table.part, &[]).built_in,
            ) {
                (Some(error), _) => Err(error),
                (None, Some(profile)) => Ok(profile.text),
                (None, None) => starter_profile(table.line.is_some(), &table.columns, &table.rows),
            },
        }
    }

    /// `last` is the container that was read before, which may be this very file.
    pub fn open<'a>(&self, input: &'a Input, last: Option<Container<'a>>) -> Result<Container<'a>> {
        let encoding = self.encoding.as_ref().map(|label| {
            encoding_rs::Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
                Error::Usage(format!(
                    "--encoding {} is unknown. Give a name such as shift_jis.",
                    quoted(label)
                ))
            })
        });
        let encoding = encoding.transpose()?;
        match last {
            Some(last) => last.reopen(input, encoding),
            None => Container::open(input, encoding),
        }
    }

    pub fn profiles(&self) -> Result<Vec<Profile>> {
        static PARSED: LazyLock<Result<Vec<Profile>>> = LazyLock::new(|| {
            RECOGNISED
                .iter()
                .map(|(name, text)| Profile::parse(text, name))
                .collect()
        });
        let mut profiles = match &self.profile {
            Some(profile) => vec![profile.clone()],
            None => PARSED.clone()?,
        };
        if !self.map.is_empty() {
            // A mapped header could fit a layout that it has nothing to do with.
            profiles.sort_by_key(|profile| profile.name != "standard");
        }
        for profile in &mut profiles {
            self.map
                .iter()
                .for_each(|(field, column)| profile.map(*field, column));
            profile.status_words.clone_from(&self.status);
            if self.unscheduled_apart {
                profile.set_unscheduled_apart();
            }
        }
        Ok(profiles)
    }
}
