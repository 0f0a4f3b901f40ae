//! Lists the files in a folder, and in the folders within it.

use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::file_name::file_order;
use crate::error::{Error, Result};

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
pub fn is_hidden(name: &str) -> bool {
    name.starts_with('.') || name.starts_with("~$") || name == "__MACOSX"
}
