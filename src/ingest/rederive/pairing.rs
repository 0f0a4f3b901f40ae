//! Finds each sealed source among the files that were given.

use std::path::PathBuf;

use crate::error::{Result, misuse};
use crate::ingest::gtfs;
use crate::ingest::read::input::Input;
use crate::model::words::{clip, list};
use crate::store::open::is_sqlite;
use crate::store::source::{Source, SourceKind};

/// Pairs each sealed source with a given file: by hash, else by name, else as the only export or the feed left over.
pub fn match_sources(sources: &[Source], paths: &[PathBuf]) -> Result<Vec<Option<(Input, bool)>>> {
    let mut given = Vec::new();
    let (feeds, others): (Vec<_>, Vec<_>) = paths
        .iter()
        .cloned()
        .partition(|path| gtfs::is_feed_folder(path));
    for path in feeds {
        let input = Input::open(&path)?;
        given.push((gtfs::folder_digest(&input)?.sha256, input, false));
    }
    let names = || list(sources.iter().map(|source| clip(&source.name)), 20);
    // A folder that is left turned out to be no archive.
    let exports = Vec::from_iter(
        sources
            .iter()
            .filter(|source| source.notes().archive.is_none())
            .cloned(),
    );
    for path in super::folders::expand(&others, &exports, &[])? {
        if is_sqlite(&path) {
            misuse!(
                "{} is a database, not a source. Give the files that were sealed, which are {}.",
                path.display(),
                names()
            );
        }
        let input = Input::open(&path)?;
        given.push((input.digest()?.sha256, input, false));
    }
    let mut matched: Vec<Option<(Input, bool)>> = sources.iter().map(|_| None).collect();
    for round in 0..3 {
        let lone_export = sources
            .iter()
            .zip(&matched)
            .filter(|(source, slot)| {
                slot.is_none()
                    && source.kind == SourceKind::Trips
                    && source.notes().archive.is_none()
            })
            .count()
            == 1;
        for (source, slot) in sources
            .iter()
            .zip(&mut matched)
            .filter(|(source, slot)| slot.is_none() && source.notes().archive.is_none())
        {
            let found = given
                .iter_mut()
                .find(|(sha256, input, is_used)| match round {
                    0 => *sha256 == source.sha256,
                    1 => {
                        (!*is_used && input.name == source.name)
                            || input.has_part_named(&source.name)
                    }
                    _ if source.kind == SourceKind::Gtfs => {
                        !*is_used && (input.path.is_dir() || !lone_export)
                    }
                    _ => {
                        !*is_used
                            && lone_export
                            && source.kind == SourceKind::Trips
                            && !input.path.is_dir()
                    }
                });
            if let Some((_, input, is_used)) = found {
                *is_used = true;
                *slot = Some((input.try_clone()?, round == 0));
            }
        }
    }
    if let Some((_, input, _)) = given.iter().find(|(sha256, _, is_used)| {
        !is_used && sources.iter().all(|source| source.sha256 != *sha256)
    }) {
        return Err(input.problem(format!(
            "it is not among the sealed file's sources, which are {}.",
            names()
        )));
    }
    Ok(matched)
}
