//! Finds a sealed file's sources in the folders that were given, which may hold much else.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::error::Result;
use crate::ingest::folder::files::files;
use crate::ingest::folder::kind::{Kind, recognise};
use crate::ingest::folder::survey::timetable_around;
use crate::ingest::gtfs;
use crate::ingest::layouts::Layouts;
use crate::ingest::read::input::Input;
use crate::ingest::realtime::files::name_of;
use crate::store::set_aside::SetAside;
use crate::store::source::Source;

/// `paths`, with each folder replaced by what it holds, unless it is a timetable or may be an archive.
pub fn expand(
    paths: &[PathBuf],
    sources: &[Source],
    set_aside: &[SetAside],
) -> Result<Vec<PathBuf>> {
    let has_archive = sources
        .iter()
        .any(|source| source.notes().archive.is_some());
    let mut all = Vec::new();
    for path in paths {
        let is_whole = !path.is_dir() || (gtfs::is_feed_folder(path) && !holds_export(path));
        match is_whole {
            true => all.push(path.clone()),
            false => match candidates(path, sources, set_aside, has_archive)? {
                (_, false) if has_archive => all.push(path.clone()),
                (inside, _) => all.extend(inside),
            },
        }
    }
    Ok(all)
}

fn holds_export(folder: &Path) -> bool {
    let layouts = Layouts::new(&Default::default(), &[]);
    let mut others = files(folder)
        .into_iter()
        .flatten()
        .filter(|file| timetable_around(file).is_none());
    others.any(|file| matches!(recognise(&file.path, &layouts), Kind::Export))
}

/// What has a source's hash, or the name of one that is missing, and any other export, as it was left out. Gives too
/// whether any is a source other than an archive.
fn candidates(
    folder: &Path,
    sources: &[Source],
    set_aside: &[SetAside],
    has_archive: bool,
) -> Result<(Vec<PathBuf>, bool)> {
    let mut found = Vec::new();
    let mut feeds = BTreeSet::new();
    for file in files(folder)? {
        let (path, digest) = match timetable_around(&file) {
            Some(feed) if !feeds.insert(feed.path.clone()) => continue,
            Some(feed) => (
                feed.path.clone(),
                gtfs::folder_digest(&Input::open(&feed.path)?),
            ),
            None if file.path.is_file() => (file.path.clone(), Input::open(&file.path)?.digest()),
            None => continue,
        };
        let sha256 = digest.ok().map(|digest| digest.sha256);
        if !set_aside
            .iter()
            .any(|own| own.name == file.name && own.sha256 == sha256)
        {
            found.push((path, sha256.unwrap_or_default()));
        }
    }
    let others = || {
        sources
            .iter()
            .filter(|source| source.notes().archive.is_none())
    };
    let sealed: BTreeSet<String> = others().map(|source| source.sha256.clone()).collect();
    let present: BTreeSet<&String> = found.iter().map(|(_, sha256)| sha256).collect();
    let missing = others().filter(|source| !present.contains(&source.sha256));
    let missing: BTreeSet<&str> = missing
        .map(|source| source.file_name(&source.notes().sheet.unwrap_or_default()))
        .collect();
    let layouts = Layouts::new(&Default::default(), &[]);
    let mut has_source = false;
    found.retain(|(path, sha256)| {
        let is_source = sealed.contains(sha256) || missing.contains(name_of(path).as_str());
        has_source |= is_source;
        is_source
            || match recognise(path, &layouts) {
                Kind::Export | Kind::Unreadable(_) => true,
                Kind::Archive => has_archive,
                _ => false,
            }
    });
    Ok((
        found.into_iter().map(|(path, _)| path).collect(),
        has_source,
    ))
}
