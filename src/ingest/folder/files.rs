//! The files of a folder that could be sources, and the subfolders that have a meaning of their own.

use std::io::ErrorKind;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use crate::error::{Error, Result};
use crate::ingest::read::file_name::file_order;
use crate::ingest::read::folder::is_hidden;

/// Only here does a file that changes the rules or the money take effect.
pub const APPROVED: &str = "approved";
pub const SEALED: &str = "sealed";
pub const DOCUMENTS: &str = "documents";
pub const PROPOSALS: &str = "proposals";
pub const SETTINGS_FILE: &str = "tripseal.toml";

/// What Windows and network drives leave in any folder.
const LITTER: [&str; 7] = [
    "desktop.ini",
    "thumbs.db",
    "#recycle",
    "#snapshot",
    "@eadir",
    "@recycle",
    "$recycle.bin",
];

#[derive(Debug, Clone)]
pub struct Found {
    pub path: PathBuf,
    /// Its path from the folder, the same on every system that shares it.
    pub name: String,
}

impl Found {
    pub fn is_approved(&self) -> bool {
        let top = self.name.split_once('/');
        top.is_some_and(|(top, _)| top.eq_ignore_ascii_case(APPROVED))
    }

    pub fn subfolder(&self) -> Option<&str> {
        let (subfolder, _) = self.name.rsplit_once('/')?;
        (!self.is_approved()).then_some(subfolder)
    }

    /// The file for which this is iCloud's placeholder.
    pub fn evicted(&self) -> Option<String> {
        let (folder, file) = self
            .name
            .split_at(self.name.rfind('/').map_or(0, |at| at + 1));
        Some(format!("{folder}{}", placeholder_for(file)?))
    }
}

fn placeholder_for(file_name: &str) -> Option<&str> {
    file_name.strip_prefix('.')?.strip_suffix(".icloud")
}

/// `folder.join(name)`, without the "./" that would show in messages.
pub fn under(folder: &Path, name: impl AsRef<Path>) -> PathBuf {
    match folder == Path::new(".") {
        true => name.as_ref().to_owned(),
        false => folder.join(name),
    }
}

/// In order of name. A link to a folder is not followed, as it may lead in a circle.
pub fn files(folder: &Path) -> Result<Vec<Found>> {
    files_from(folder, folder)
}

/// Those of [`files`] that are approved.
pub fn approved_files(folder: &Path) -> Result<Vec<Found>> {
    let entries = folder
        .read_dir()
        .map_err(|error| Error::reading(folder, error))?;
    let mut found = Vec::new();
    for entry in entries.flatten() {
        let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
        if is_folder && entry.file_name().eq_ignore_ascii_case(APPROVED) {
            found.extend(files_from(folder, &entry.path())?);
        }
    }
    Ok(found)
}

fn files_from(folder: &Path, start: &Path) -> Result<Vec<Found>> {
    let name = |entry: &DirEntry| entry.file_name().to_string_lossy().into_owned();
    let is_shown = |entry: &DirEntry| {
        let name = name(entry);
        let is_own = start == folder && entry.depth() == 1 && is_own(folder, &name);
        (!is_hidden(&name) || placeholder_for(&name).is_some())
            && !LITTER
                .iter()
                .any(|litter| litter.eq_ignore_ascii_case(&name))
            && !is_own
    };
    let in_order = WalkDir::new(start).sort_by(move |a, b| file_order(&name(a), &name(b)));
    let mut found = Vec::new();
    for entry in in_order.min_depth(1).into_iter().filter_entry(is_shown) {
        match entry {
            Ok(entry) if entry.file_type().is_dir() => {}
            Ok(entry) => {
                let within = entry.path().strip_prefix(folder).unwrap_or(entry.path());
                found.push(Found {
                    path: under(folder, within),
                    name: within.to_string_lossy().replace(MAIN_SEPARATOR, "/"),
                });
            }
            Err(error) => {
                let (path, depth) = (error.path().unwrap_or(start).to_owned(), error.depth());
                // What was removed a moment ago is no longer in the folder.
                let cause = error.into_io_error();
                if let Some(cause) =
                    cause.filter(|cause| depth == 0 || cause.kind() != ErrorKind::NotFound)
                {
                    return Err(Error::reading(&path, cause));
                }
            }
        }
    }
    Ok(found)
}

/// Some disks take Documents for documents.
fn is_own(folder: &Path, name: &str) -> bool {
    let is_same =
        |own| same_file::is_same_file(folder.join(own), folder.join(name)).unwrap_or(false);
    [SEALED, DOCUMENTS, PROPOSALS, SETTINGS_FILE]
        .into_iter()
        .any(|own| own == name || (own.eq_ignore_ascii_case(name) && is_same(own)))
}
