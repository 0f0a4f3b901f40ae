//! `verify --source`: seals the sources again with the file's own settings, and names what differs.
//!
//! They are always read under today's rules. A difference is an edit where those rules sealed the file. Where earlier
//! ones did, it may be a correction, and only the rows are compared.

pub mod archives;
pub mod folders;
mod pairing;
mod rows;
mod tables;

use std::path::PathBuf;

pub use self::pairing::match_sources;
use super::build::{Failure, build};
use super::part::Part;
use super::plan::Plan;
use crate::error::{Error, Result, fail};
use crate::ingest::Progress;
use crate::model::words::{clip, list};
use crate::model::zone::tzdb_version;
use crate::store::formats::earlier_release;
use crate::store::open::Sealed;
use crate::store::source::{Source, SourceKind};

#[derive(Default)]
pub struct Rederived {
    /// Signs of an edit, to the file or to a source.
    pub differences: Vec<String>,
    /// What sealed the file, where that is not this release with its time zones.
    pub sealed_by: Option<String>,
    /// What sealing such a file's sources today would change.
    pub corrections: Vec<String>,
    /// Sources that were not given, and so were taken from the file on trust.
    pub unchecked: Vec<String>,
}

pub fn rederive(sealed: &Sealed, paths: &[PathBuf], progress: Progress<'_>) -> Result<Rederived> {
    let sources = Source::read_all(&sealed.connect()?)?;
    let mut found = Rederived::default();
    let plan = plan_again(sealed, &sources, paths, &mut found)?;
    let folder =
        tempfile::tempdir().map_err(|error| Error::writing(&std::env::temp_dir(), error))?;
    let fresh = folder.path().join("derived.db");
    found.sealed_by = sealed_by(sealed, &sources);
    let is_earlier = found.sealed_by.is_some();
    let differing = match build(&plan, &fresh, progress) {
        Err(Failure::Writing(error)) => return Err(Error::writing(&fresh, error)),
        Err(Failure::Reading(error)) => vec![format!(
            "The sources cannot be read as the file says that they were: {error}"
        )],
        Ok((_, seal)) if seal == sealed.seal => Vec::new(),
        Ok(_) => {
            progress("comparing");
            tables::compare(&fresh, sealed, is_earlier)?
        }
    };
    if is_earlier && found.differences.is_empty() {
        found.corrections = differing;
    } else {
        found.differences.extend(differing);
    }
    Ok(found)
}

/// "release 0.1", or the time zone database where only that is not today's.
fn sealed_by(sealed: &Sealed, sources: &[Source]) -> Option<String> {
    let of_format = earlier_release(sealed.meta.count("format_version"));
    if let Some(release) = Source::earlier_release(sources).or(of_format.map(|found| found.name)) {
        return Some(format!("release {release}"));
    }
    let of_sources = sources
        .iter()
        .filter_map(|source| source.notes().tzdb_version);
    let mut versions = of_sources.chain([sealed.meta.tzdb_version().into()]);
    let other = versions.find(|version| version != tzdb_version())?;
    Some(format!(
        "a release with time zone database {}",
        clip(&other)
    ))
}

fn plan_again(
    sealed: &Sealed,
    sources: &[Source],
    paths: &[PathBuf],
    found: &mut Rederived,
) -> Result<Plan> {
    let mut plan = Plan::carrying(sealed.clone())?;
    let mut missing = Vec::new();
    let (mut archives, paths) =
        archives::claim(sources, &folders::expand(paths, sources, &plan.set_aside)?)?;
    for ((source, matched), part) in sources
        .iter()
        .zip(match_sources(sources, &paths)?)
        .zip(&mut plan.parts)
    {
        if let Some((archive, is_same)) = archives.remove(&source.id) {
            if !is_same {
                found.differences.push(format!(
                    "{} is not the archive that was sealed as {}: its SHA-256 differs.",
                    archive.name, source.name
                ));
            }
            *part = Part::rereading_archive(source, archive)?;
            continue;
        }
        match matched {
            Some((input, is_same)) => {
                if !is_same {
                    found.differences.push(format!(
                        "{} is not the file that was sealed as {}: its SHA-256 differs.",
                        input.path.display(),
                        source.name
                    ));
                }
                *part = Part::rereading(source, input)?;
            }
            None if source.kind == SourceKind::Trips => missing.push(clip(&source.name)),
            None => found.unchecked.push(source.name.clone()),
        }
    }
    // Versions are merged, so none can be derived again without the others.
    let is_feed = |source: &Source| source.kind == SourceKind::Gtfs;
    if plan.parts.iter().filter_map(Part::carried).any(is_feed) {
        for (source, part) in sources.iter().zip(&mut plan.parts) {
            if matches!(part, Part::Feed(_)) {
                *part = Part::Carried(source.clone());
                found.unchecked.push(source.name.clone());
            }
        }
    }
    if !missing.is_empty() {
        fail!(
            "--source needs every export that was sealed, because rows are compared across them. Add {}.",
            list(missing, 20)
        );
    }
    Ok(plan)
}
