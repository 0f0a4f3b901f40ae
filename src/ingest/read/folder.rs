//! Finds the exports in a folder, and in the folders within it.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use crate::error::{Error, Result, fail};
use crate::model::id::natural_order;

/// The endings by which a folder's exports are found.
const EXPORT_ENDINGS: [&str; 13] = [
    "csv", "tsv", "psv", "xlsx", "xlsm", "xlsb", "xls", "ods", "parquet", "jsonl", "ndjson", "gz",
    "zip",
];

/// `paths`, with each folder replaced by the exports under it, in natural order of path.
pub fn expand_folders(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in paths {
        if !path.is_dir() {
            files.push(path.clone());
            continue;
        }
        let mut found = contents(path)?;
        found.retain(|file| is_export(file));
        if found.is_empty() {
            fail!(
                "{} holds no export (.{}). Name the files.",
                path.display(),
                EXPORT_ENDINGS.join(", .")
            );
        }
        files.extend(found);
    }
    Ok(files)
}

/// What [`expand_folders`] leaves out of the folders among `paths`, apart from hidden files.
pub fn passed_over(paths: &[PathBuf]) -> Vec<PathBuf> {
    let all = paths.iter().flat_map(|path| contents(path)).flatten();
    all.filter(|file| !is_export(file)).collect()
}

/// A link to a folder is not followed, as it may lead in a circle.
pub fn contents(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder).and_then(Iterator::collect::<io::Result<Vec<_>>>);
    let mut entries = entries.map_err(|error| Error::reading(folder, error))?;
    entries.sort_by(|a, b| {
        natural_order(
            &a.file_name().to_string_lossy(),
            &b.file_name().to_string_lossy(),
        )
    });
    let mut found = Vec::new();
    for entry in entries
        .iter()
        .filter(|entry| !is_hidden(&entry.file_name().to_string_lossy()))
    {
        match entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            true => found.extend(contents(&entry.path())?),
            false => found.push(entry.path()),
        }
    }
    Ok(found)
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
