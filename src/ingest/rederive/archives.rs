//! Finds each sealed realtime archive among the paths that were given. One may be made of many.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::slice::from_ref;

use crate::error::Result;
use crate::ingest::gtfs;
use crate::ingest::read::folder::{contents, is_within};
use crate::ingest::realtime::files::{Archive, name_of};
use crate::store::source::Source;

/// By source, each with whether it has the sealed hash.
pub type Claimed = BTreeMap<u16, (Archive, bool)>;

/// By hash, else by name, else as all that is no other source. Gives the paths that are left too.
pub fn claim(sources: &[Source], paths: &[PathBuf]) -> Result<(Claimed, Vec<PathBuf>)> {
    let (mut wanted, others): (Vec<&Source>, Vec<&Source>) = sources
        .iter()
        .partition(|source| source.notes().archive.is_some());
    let mut claimed = Claimed::new();
    if wanted.is_empty() {
        return Ok((claimed, paths.to_vec()));
    }
    let hash = |path: &PathBuf| Some(Archive::open(from_ref(path)).ok()?.digest().ok()?.sha256);
    let mut left: Vec<(PathBuf, Option<String>)> = paths
        .iter()
        .map(|path| (path.clone(), hash(path)))
        .collect();
    for round in 0..3 {
        let is_lone = wanted.len() == 1;
        for source in std::mem::take(&mut wanted) {
            let names = source.notes().archive.unwrap_or_default().paths;
            let is_its = |(path, sha256): &mut (PathBuf, Option<String>)| match round {
                0 => sha256.as_ref() == Some(&source.sha256),
                1 => names.contains(&name_of(path)),
                _ => is_lone && !is_among(path, sha256.as_deref(), &others),
            };
            let most = if round == 0 { 1 } else { usize::MAX };
            let own: Vec<PathBuf> = left
                .extract_if(.., is_its)
                .take(most)
                .map(|(path, _)| path)
                .collect();
            if own.is_empty() {
                wanted.push(source);
                continue;
            }
            left.retain(|(path, _)| !own.iter().any(|whole| is_within(path, whole)));
            let archive = Archive::open(&own)?;
            let is_same = round == 0 || archive.digest()?.sha256 == source.sha256;
            claimed.insert(source.id, (archive, is_same));
        }
    }
    Ok((claimed, left.into_iter().map(|(path, _)| path).collect()))
}

/// Whether `path` is, or holds, one of `sources`.
fn is_among(path: &Path, sha256: Option<&str>, sources: &[&Source]) -> bool {
    let inside = contents(path).unwrap_or_default();
    let names: Vec<String> = inside
        .iter()
        .map(PathBuf::as_path)
        .chain([path])
        .map(name_of)
        .collect();
    let is_it = |source: &&Source| {
        Some(source.sha256.as_str()) == sha256
            || names
                .iter()
                .any(|name| name == source.file_name(&source.notes().sheet.unwrap_or_default()))
    };
    gtfs::is_feed_folder(path) || sources.iter().any(is_it)
}
