//! What a folder holds at one moment, and which of it would be sealed.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::settings::{FILE_NAME, Settings};
use crate::error::{Error, Result};
use crate::ingest::read::folder::{expand_folders, passed_over};

/// The folder of sealed files, within the folder of exports.
pub const SHELF: &str = "sealed";
/// Windows leaves these in any folder.
const LITTER: [&str; 2] = ["desktop.ini", "thumbs.db"];

/// The size and time of every file that goes into the seal, by its path from the folder. `None` if it is missing.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Inputs(BTreeMap<String, Option<Version>>);

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Version {
    bytes: u64,
    modified: Option<SystemTime>,
}

impl Inputs {
    /// The files that were added, changed or removed since `earlier`.
    pub fn changed_since<'a>(&'a self, earlier: &'a Self) -> BTreeSet<&'a str> {
        let names = self.0.keys().chain(earlier.0.keys());
        let changed = names.filter(|name| self.0.get(*name) != earlier.0.get(*name));
        changed.map(String::as_str).collect()
    }
}

pub struct Listing {
    pub settings: Settings,
    /// From the folder, in the order in which `ingest FOLDER` would read them.
    pub exports: Vec<PathBuf>,
    pub inputs: Inputs,
    /// Neither exports, nor named or ignored by a setting.
    pub unread: Vec<String>,
}

impl Listing {
    pub fn of(folder: &Path) -> Result<Self> {
        folder
            .read_dir()
            .map_err(|error| Error::reading(folder, error))?;
        let settings = Settings::read(folder)?;
        let named: Vec<PathBuf> = settings
            .named
            .iter()
            .map(|path| folder.join(path))
            .collect();
        // Some disks take Fleet.csv for fleet.csv.
        let real: Vec<PathBuf> = named.iter().flat_map(|path| path.canonicalize()).collect();
        let is_under =
            |roots: &[PathBuf], file: &Path| roots.iter().any(|root| file.starts_with(root));
        let own = [folder.join(SHELF), folder.join(FILE_NAME)];
        let is_spoken_for = |file: &PathBuf| {
            let name = name(folder, file);
            let last_part = name.rsplit('/').next().unwrap_or_default();
            is_under(&own, file)
                || is_under(&named, file)
                || LITTER.contains(&last_part.to_lowercase().as_str())
                || settings
                    .ignored
                    .iter()
                    .any(|pattern| pattern.matches(&name))
                || file.canonicalize().is_ok_and(|file| is_under(&real, &file))
        };
        let [mut exports, mut unread] = exports_and_others(folder)?;
        exports.retain(|file| !is_spoken_for(file));
        unread.retain(|file| !is_spoken_for(file));

        let mut files = exports.clone();
        files.push(folder.join(FILE_NAME));
        for path in &named {
            match path.is_dir() {
                // One that is empty or unreadable is for ingest to report.
                true => files.extend(exports_and_others(path).unwrap_or_default().concat()),
                false => files.push(path.clone()),
            }
        }
        let version = |file: &Path| {
            let metadata = file.metadata().ok()?;
            Some(Version {
                bytes: metadata.len(),
                modified: metadata.modified().ok(),
            })
        };
        Ok(Self {
            inputs: Inputs(
                files
                    .iter()
                    .map(|file| (name(folder, file), version(file)))
                    .collect(),
            ),
            exports: exports
                .iter()
                .map(|file| within(folder, file).into())
                .collect(),
            unread: unread.iter().map(|file| name(folder, file)).collect(),
            settings,
        })
    }
}

fn exports_and_others(folder: &Path) -> Result<[Vec<PathBuf>; 2]> {
    let folder = [folder.to_owned()];
    let others = passed_over(&folder);
    match expand_folders(&folder) {
        Ok(exports) => Ok([exports, others]),
        // It could be read, so all that is wrong is that it has no export.
        Err(_) if !others.is_empty() => Ok([Vec::new(), others]),
        Err(error) => Err(error),
    }
}

fn within<'a>(folder: &Path, file: &'a Path) -> &'a Path {
    file.strip_prefix(folder).unwrap_or(file)
}

/// The same on every system that shares the folder.
fn name(folder: &Path, file: &Path) -> String {
    within(folder, file)
        .to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/")
}
