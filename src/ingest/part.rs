//! One source of a plan, and how a sealed one is read again.

use std::path::{Path, PathBuf};

use crate::error::Result;
use crate::ingest::contract::ContractFile;
use crate::ingest::kept;
use crate::ingest::layout::profile::Profile;
use crate::ingest::options::ReadOptions;
use crate::ingest::read::input::Input;
use crate::ingest::realtime::derive::Realtime;
use crate::ingest::realtime::files::Archive;
use crate::model::flag::RULES_VERSION;
use crate::store::source::{Source, SourceKind};

/// One source. Its id is its place in the plan, from 1.
pub enum Part {
    Export(Input, Box<ReadOptions>),
    Exceptions(Input, Box<ReadOptions>),
    Notes(Input),
    Aliases(Input),
    Ledger(Input, Box<ReadOptions>),
    Lookup(Input, Box<ReadOptions>),
    Feed(Input),
    Contract(Box<ContractFile>),
    Archive(Box<Realtime>),
    /// Taken from the plan's earlier file, where it has the same id.
    Carried(Source),
}

impl Part {
    /// What it is read from; of an archive, the first that was given.
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Export(input, _)
            | Self::Exceptions(input, _)
            | Self::Ledger(input, _)
            | Self::Lookup(input, _)
            | Self::Aliases(input)
            | Self::Notes(input)
            | Self::Feed(input) => Some(&input.path),
            Self::Contract(file) => Some(&file.input.path),
            Self::Archive(realtime) => realtime.archive.paths.first().map(PathBuf::as_path),
            Self::Carried(_) => None,
        }
    }

    pub fn carried(&self) -> Option<&Source> {
        match self {
            Self::Carried(source) => Some(source),
            _ => None,
        }
    }

    /// Reads `input` in place of `source`, as that was read.
    pub fn rereading(source: &Source, mut input: Input) -> Result<Self> {
        input.name.clone_from(&source.name);
        let options = sealed_options(source)?;
        Ok(match source.kind {
            SourceKind::Trips => {
                let sealed = Profile::parse(&source.profile, &source.name)?;
                let is_earlier = source.rules_version() < RULES_VERSION;
                let profile = sealed.corrected().filter(|_| is_earlier).or(Some(sealed));
                Self::Export(input, ReadOptions { profile, ..options }.into())
            }
            SourceKind::Exceptions => Self::Exceptions(input, options.into()),
            SourceKind::Notes => Self::Notes(input),
            SourceKind::Aliases => Self::Aliases(input),
            SourceKind::Ledger => Self::Ledger(input, options.into()),
            SourceKind::Lookup => {
                let keep = kept::from_sealed::choices([source].into_iter());
                Self::Lookup(input, ReadOptions { keep, ..options }.into())
            }
            SourceKind::Contract => Self::Contract(ContractFile::read(input)?.into()),
            SourceKind::Gtfs => Self::Feed(input),
            SourceKind::Witness => Self::rereading_archive(source, Archive::open(&[input.path])?)?,
        })
    }

    pub fn rereading_archive(source: &Source, archive: Archive) -> Result<Self> {
        let profile = Some(&source.profile).filter(|text| !text.is_empty());
        Ok(Self::Archive(Box::new(Realtime {
            archive: Archive {
                name: source.name.clone(),
                path_names: source.notes().archive.unwrap_or_default().paths,
                ..archive
            },
            options: ReadOptions {
                profile: profile
                    .map(|text| Profile::parse(text, &source.name))
                    .transpose()?,
                ..sealed_options(source)?
            },
            is_witness: source.kind == SourceKind::Witness,
        })))
    }
}

pub(super) fn sealed_options(source: &Source) -> Result<ReadOptions> {
    Ok(serde_json::from_str(&source.read_options)?)
}
