//! `verify --source`: seals the sources again with the file's own settings, and names what differs.
//!
//! They are first read under the rules and time zones that sealed them, so that any difference is an edit. What has
//! been corrected since is then applied one step at a time, so that each row that changes has its cause.

pub mod archives;
mod pairing;
mod rows;
mod tables;

use std::path::{Path, PathBuf};

pub use self::pairing::match_sources;
use super::build::{Failure, build};
use super::edition::Edition;
use super::options::ReadOptions;
use super::plan::{Part, Plan};
use super::read::format::Format;
use crate::error::{Error, Result, fail};
use crate::ingest::Progress;
use crate::ingest::export::HowRead;
use crate::model::flag::RULES_VERSION;
use crate::model::words::{clip, list};
use crate::model::zone::{is_bundled, tzdb_version};
use crate::store::open::Sealed;
use crate::store::source::{Source, SourceKind};

#[derive(Default)]
pub struct Rederived {
    /// Empty where the file is exactly what its sources gave when it was sealed.
    pub differences: Vec<String>,
    /// What sealing them today would change, and why.
    pub corrections: Vec<String>,
    /// What could not be compared.
    pub notes: Vec<String>,
    /// Sources that were not given, and so were taken from the file on trust.
    pub unchecked: Vec<String>,
}

pub fn rederive(sealed: &Sealed, paths: &[PathBuf], progress: Progress<'_>) -> Result<Rederived> {
    let sources = Source::read_all(&sealed.connect()?)?;
    let mut found = Rederived::default();
    let mut plan = plan_again(sealed, &sources, paths, &mut found)?;
    let folder =
        tempfile::tempdir().map_err(|error| Error::writing(&std::env::temp_dir(), error))?;
    let fresh = folder.path().join("derived.db");
    match derive(&plan, &fresh, progress)? {
        Err(error) => found.differences.push(format!(
            "The sources cannot be read as the file says that they were: {error}"
        )),
        Ok(seal) if seal == sealed.seal => {}
        Ok(_) => {
            progress("comparing");
            let compared = tables::compare(&fresh, sealed)?;
            if !compared.differences.is_empty() {
                found.differences.extend(what_is_unknown(sealed, &sources));
            }
            found.differences.extend(compared.differences);
            found.notes = compared.notes;
        }
    }
    if found.differences.is_empty() {
        found.corrections = corrections(&mut plan, &sources, fresh, progress)?;
    }
    Ok(found)
}

fn plan_again(
    sealed: &Sealed,
    sources: &[Source],
    paths: &[PathBuf],
    found: &mut Rederived,
) -> Result<Plan> {
    let mut plan = Plan::carrying(sealed.clone())?;
    let mut missing = Vec::new();
    let (mut archives, paths) = archives::claim(sources, paths)?;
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
    if !missing.is_empty() {
        fail!(
            "--source needs every export that was sealed, because rows are compared across them. Add {}.",
            list(missing, 20)
        );
    }
    Ok(plan)
}

/// The seal, or why the sources cannot be read.
fn derive(plan: &Plan, path: &Path, progress: Progress<'_>) -> Result<Result<String>> {
    match build(plan, path, progress) {
        Ok((_, seal)) => Ok(Ok(seal)),
        Err(Failure::Reading(error)) => Ok(Err(error)),
        Err(Failure::Writing(error)) => Err(Error::writing(path, error)),
    }
}

/// Rules or time zones that sealed the file and that this release lacks.
fn what_is_unknown(sealed: &Sealed, sources: &[Source]) -> Vec<String> {
    let mut found = Vec::new();
    let rules = sealed.meta.count("rules_version");
    if !(1..=u64::from(RULES_VERSION)).contains(&rules) {
        found.push(format!(
            "The rules have changed since: the file says version {rules}, and this tripseal applies {RULES_VERSION}. \
             That may explain what follows; a release whose --version names rules {rules} can tell."
        ));
    }
    let mut versions = sources
        .iter()
        .map(|source| Edition::of(source).tzdb)
        .chain([sealed.meta.tzdb_version().into()]);
    let has_zone = ["timezone", "feed_timezone"]
        .iter()
        .any(|key| sealed.meta.text(key).is_some());
    if let Some(version) = versions.find(|version| has_zone && !is_bundled(version)) {
        found.push(format!(
            "The file was sealed with time zone database {}, and this tripseal has {}. That may explain times that \
             differ by an hour; a release whose --version names that database can tell.",
            clip(&version), tzdb_version()
        ));
    }
    found
}

fn exports(plan: &mut Plan) -> impl Iterator<Item = &mut ReadOptions> {
    plan.parts.iter_mut().filter_map(|part| match part {
        Part::Export(_, options) => Some(&mut **options),
        Part::Archive(realtime) => Some(&mut realtime.options),
        _ => None,
    })
}

/// Gives whether that could change anything.
fn update_time_zones(plan: &mut Plan) -> bool {
    let mut is_changed = std::mem::replace(&mut plan.tzdb, tzdb_version().into()) != tzdb_version();
    for options in exports(plan) {
        is_changed |=
            std::mem::replace(&mut options.edition.tzdb, tzdb_version().into()) != tzdb_version();
    }
    is_changed
        && (plan.policy.rows.timezone.is_some()
            || plan
                .earlier
                .iter()
                .any(|file| file.meta.text("feed_timezone").is_some()))
}

fn update_rules(plan: &mut Plan) {
    for options in exports(plan) {
        options.edition = Edition::default();
        options.profile = options
            .profile
            .take()
            .map(|profile| profile.corrected().unwrap_or(profile));
    }
}

/// The rules that have been corrected since `source` was read, of those that could touch it.
fn corrected_rules(source: &Source) -> Option<String> {
    let how: HowRead = serde_json::from_str(&source.how_read).ok()?;
    let rules = [
        (
            how.format == Format::Xlsx,
            "merged cells and dates formatted as durations",
        ),
        (how.row_per_stop, "a trip's ends"),
        (
            how.profile.starts_with("tides-"),
            "TIDES's added, skipped and shared trips",
        ),
    ];
    let names: Vec<&str> = rules
        .into_iter()
        .filter_map(|(applies, name)| applies.then_some(name))
        .collect();
    (how.rules_version.is_none() && !names.is_empty())
        .then(|| format!("the rules for {}", list(names, 3)))
}

/// `as_sealed` is the file that `plan` gives as it stands.
fn corrections(
    plan: &mut Plan,
    sources: &[Source],
    as_sealed: PathBuf,
    progress: Progress<'_>,
) -> Result<Vec<String>> {
    let mut found = Vec::new();
    let mut before = as_sealed;
    let mut step = |plan: &Plan, name: &str, cause: &dyn Fn(u16) -> String| -> Result<()> {
        let after = before.with_file_name(name);
        match derive(plan, &after, progress)? {
            Ok(_) => found.extend(rows::corrected(
                &after,
                &std::mem::replace(&mut before, after.clone()),
                cause,
            )?),
            Err(error) => found.push(format!("Today's rules would refuse the sources: {error}")),
        }
        Ok(())
    };
    if update_time_zones(plan) {
        step(plan, "zones.db", &|_| {
            format!("time zone database {}", tzdb_version())
        })?;
    }
    if sources
        .iter()
        .any(|source| corrected_rules(source).is_some())
    {
        update_rules(plan);
        let cause = |id: u16| {
            sources
                .iter()
                .find(|source| source.id == id)
                .and_then(corrected_rules)
        };
        step(plan, "rules.db", &|id| {
            cause(id).unwrap_or(format!("rules {RULES_VERSION}"))
        })?;
    }
    Ok(found)
}
