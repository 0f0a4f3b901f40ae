//! Finds the exports in a folder, and in the folders within it.

use std::fs;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::file_name::{EXPORT_ENDINGS, file_order};
use super::own;
use crate::error::{Error, Result, fail};

/// `paths`, with each folder replaced by the exports under it, in natural order of path.
pub fn expand_folders(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in paths {
        if !path.is_dir() {
            files.push(path.clone());
            continue;
        }
        let mut found = contents(path)?;
        found.retain(|file| is_export(file) && !own::is_output(file));
        if found.is_empty() {
            let has_own = !own_outputs(std::slice::from_ref(path)).is_empty();
            fail!(
                "{} holds no export (.{}){}. Name the files.",
                path.display(),
                EXPORT_ENDINGS.join(", ."),
                if has_own {
                    " but what tripseal wrote"
                } else {
                    ""
                }
            );
        }
        files.extend(found);
    }
    Ok(files)
}

/// What [`expand_folders`] leaves out of the folders among `paths`, apart from hidden files and [`own_outputs`].
pub fn passed_over(paths: &[PathBuf]) -> Vec<PathBuf> {
    let all = paths.iter().flat_map(|path| contents(path)).flatten();
    all.filter(|file| !is_export(file)).collect()
}

/// The files in the folders among `paths` that would be taken for exports, had tripseal not written them.
pub fn own_outputs(paths: &[PathBuf]) -> Vec<PathBuf> {
    let all = paths.iter().flat_map(|path| contents(path)).flatten();
    all.filter(|file| is_export(file) && own::is_output(file))
        .collect()
}

/// In [`file_order`].
pub fn contents(folder: &Path) -> Result<Vec<PathBuf>> {
    let name = |entry: &DirEntry| entry.file_name().to_string_lossy().into_owned();
    let in_order = WalkDir::new(folder).sort_by(move |a, b| file_order(&name(a), &name(b)));
    files_of(in_order).collect()
}

/// The same in any order, without holding them all.
pub fn unordered_contents(folder: &Path) -> impl Iterator<Item = Result<PathBuf>> + use<> {
    files_of(WalkDir::new(folder))
}

/// A link to a folder is not followed, as it may lead in a circle.
fn files_of(walk: WalkDir) -> impl Iterator<Item = Result<PathBuf>> {
    let entries = walk.min_depth(1).into_iter();
    let shown = entries.filter_entry(|entry| !is_hidden(&entry.file_name().to_string_lossy()));
    shown.filter_map(|entry| match entry {
        Ok(entry) => (!entry.file_type().is_dir()).then(|| Ok(entry.into_path())),
        Err(error) => {
            let path = error.path().map(Path::to_owned).unwrap_or_default();
            Some(Err(Error::reading(&path, error.into_io_error()?)))
        }
    })
}

/// Whether `path` is `whole`, or lies in it, however each is spelt. Both must exist.
pub fn is_within(path: &Path, whole: &Path) -> bool {
    let both = path.canonicalize().ok().zip(whole.canonicalize().ok());
    both.is_some_and(|(path, whole)| path.starts_with(whole))
}

/// "~$" marks the lock file of an open workbook.
fn is_hidden(name: &str) -> bool {
    name.starts_with('.') || name.starts_with("~$") || name == "__MACOSX"
}

/// A named pipe is not one, since nothing may ever write to it. A broken link is, so that it is reported.
fn is_export(file: &Path) -> bool {
    let ending = file
        .extension()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase();
    EXPORT_ENDINGS.contains(&ending.as_str())
        && fs::metadata(file).ok().is_none_or(|kind| kind.is_file())
}
