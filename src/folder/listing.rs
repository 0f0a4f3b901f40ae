//! What a folder holds at one moment, by contents, and the order in which it came.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use super::settings::Settings;
use crate::error::Result;
use crate::ingest::folder::files::{Found, SETTINGS_FILE, files, under};
use crate::ingest::read::folder::contents;
use crate::ingest::read::input::Input;

/// A file can be written again within one tick of its clock, so a hash taken that soon is not remembered.
const CLOCK_TICK: Duration = Duration::from_millis(20);
/// Where a file has no time that an editor cannot put back, its hash is trusted only this long.
const TRUSTED_WITHOUT_CHANGE_TIME: Duration = Duration::from_secs(60);
/// Files that were written closer together than this came in one copy.
const ONE_DELIVERY: Duration = Duration::from_secs(2);

/// The SHA-256 of every file that could go into the seal, by its path from the folder. `None` if it cannot be read.
pub type Inputs = BTreeMap<String, Option<String>>;

/// The files that were added, changed or removed.
pub fn changed<'a>(old: &'a Inputs, new: &'a Inputs) -> BTreeSet<&'a str> {
    let names = old.keys().chain(new.keys());
    let changed = names.filter(|name| old.get(*name) != new.get(*name));
    changed.map(String::as_str).collect()
}

/// Enough to tell that a file may have been written to.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Version {
    bytes: u64,
    modified: Option<SystemTime>,
    /// The inode, and when it last changed.
    inode: Option<(u64, SystemTime)>,
}

impl Version {
    pub fn of(path: &Path) -> Option<Self> {
        let metadata = path.metadata().ok().filter(Metadata::is_file)?;
        Some(Self {
            bytes: metadata.len(),
            modified: metadata.modified().ok(),
            inode: inode(&metadata),
        })
    }

    /// Whether a file that still has this version must still hold what it held at `then`.
    pub fn vouches_for(&self, then: SystemTime) -> bool {
        match self.inode {
            // A server's clock may be ahead of ours.
            Some((_, changed)) => !then
                .duration_since(changed)
                .is_ok_and(|age| age < CLOCK_TICK),
            None => then
                .elapsed()
                .is_ok_and(|age| age < TRUSTED_WITHOUT_CHANGE_TIME),
        }
    }
}

#[cfg(unix)]
fn inode(metadata: &Metadata) -> Option<(u64, SystemTime)> {
    use std::os::unix::fs::MetadataExt;
    let since = Duration::new(
        metadata.ctime().try_into().ok()?,
        metadata.ctime_nsec().try_into().ok()?,
    );
    Some((metadata.ino(), SystemTime::UNIX_EPOCH.checked_add(since)?))
}

#[cfg(not(unix))]
fn inode(_: &Metadata) -> Option<(u64, SystemTime)> {
    None
}

#[derive(Clone, Serialize, Deserialize)]
struct Hashed {
    version: Version,
    at: SystemTime,
    sha256: String,
}

/// The last hash of each file, so that only one that was touched is read again.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Hashes(HashMap<String, Hashed>);

impl Hashes {
    /// Hashes what has changed among `files`, and forgets any other.
    fn refresh<'a>(&mut self, files: impl Iterator<Item = &'a Found>) -> Inputs {
        let mut known = std::mem::take(&mut self.0);
        let mut inputs = Inputs::new();
        for file in files {
            let hashed =
                Version::of(&file.path).and_then(|version| match known.remove(&file.name) {
                    Some(old) if old.version == version && version.vouches_for(old.at) => Some(old),
                    _ => Some(Hashed {
                        version,
                        at: SystemTime::now(),
                        sha256: Input::open(&file.path).ok()?.digest().ok()?.sha256,
                    }),
                });
            inputs.insert(
                file.name.clone(),
                hashed.as_ref().map(|hashed| hashed.sha256.clone()),
            );
            self.0
                .extend(hashed.map(|hashed| (file.name.clone(), hashed)));
        }
        inputs
    }

    /// Whether no file was so much as touched between the two.
    pub fn has_versions_of(&self, other: &Self) -> bool {
        let is_same = |(name, own): (&String, &Hashed)| {
            other
                .0
                .get(name)
                .is_some_and(|other| other.version == own.version)
        };
        self.0.len() == other.0.len() && self.0.iter().all(is_same)
    }
}

/// Those that no setting names or ignores, in order of name.
pub fn files_to_recognise(folder: &Path, settings: &Settings) -> Result<Vec<Found>> {
    // Some disks take Fleet.csv for fleet.csv.
    let named: Vec<PathBuf> = settings
        .named
        .iter()
        .flat_map(|path| path.canonicalize())
        .collect();
    let is_named = |file: &Found| {
        let is_within = |real: PathBuf| named.iter().any(|named| real.starts_with(named));
        !named.is_empty() && file.path.canonicalize().is_ok_and(is_within)
    };
    let mut found = files(folder)?;
    found.retain(|file| !settings.ignores(file) && !is_named(file));
    Ok(found)
}

pub struct Listing {
    /// As [`files_to_recognise`] gives them.
    pub files: Vec<Found>,
    /// The settings' own file, and those that they name.
    pub named: Vec<Found>,
    pub inputs: Inputs,
}

impl Listing {
    pub fn of(folder: &Path, settings: &Settings, hashes: &mut Hashes) -> Result<Self> {
        let files = files_to_recognise(folder, settings)?;
        let mut paths = vec![under(folder, SETTINGS_FILE)];
        for path in &settings.named {
            match path.is_dir() {
                // One that cannot be read is for ingest to report.
                true => paths.extend(contents(path).unwrap_or_default()),
                false => paths.push(path.clone()),
            }
        }
        // The name must not depend on how the folder was spelt.
        let whole = folder.canonicalize().unwrap_or_default();
        let named = Vec::from_iter(paths.into_iter().map(|path| {
            let missing = |_| path.file_name().unwrap_or_default().into();
            let real: PathBuf = path.canonicalize().unwrap_or_else(missing);
            let name = real.strip_prefix(&whole).unwrap_or(&real).to_string_lossy();
            Found {
                name: name.replace(std::path::MAIN_SEPARATOR, "/"),
                path,
            }
        }));
        Ok(Self {
            inputs: hashes.refresh(files.iter().chain(&named)),
            files,
            named,
        })
    }

    fn sha256(&self, file: &Found) -> Option<&String> {
        self.inputs.get(&file.name)?.as_ref()
    }

    pub fn with_hash(&self, sha256: &str) -> Option<&Found> {
        let mut all = self.files.iter().chain(&self.named);
        all.find(|file| self.sha256(file).is_some_and(|own| own == sha256))
    }

    /// Adds to `seen` the hash of each file that is new to it. With `by_time`, files that came while nobody was looking
    /// go by when they were written; otherwise, and within one delivery, by name.
    pub fn note_arrivals(&self, seen: &mut Vec<String>, by_time: bool) {
        let mut known: BTreeSet<String> = seen.iter().cloned().collect();
        let written = |file: &Found| Version::of(&file.path)?.modified.filter(|_| by_time);
        let new = self.files.iter().enumerate().filter_map(|(place, file)| {
            let sha256 = self
                .sha256(file)
                .filter(|sha256| !known.contains(*sha256))?;
            Some((
                written(file).unwrap_or(SystemTime::UNIX_EPOCH),
                place,
                sha256,
            ))
        });
        let mut new = Vec::from_iter(new);
        new.sort();
        for delivery in
            new.chunk_by_mut(|a, b| b.0.duration_since(a.0).is_ok_and(|gap| gap <= ONE_DELIVERY))
        {
            delivery.sort_by_key(|&(_, place, _)| place);
        }
        let hashes = new.into_iter().map(|(_, _, sha256)| sha256.clone());
        seen.extend(hashes.filter(|sha256| known.insert(sha256.clone())));
    }

    /// By contents, so that a file keeps its place when it is renamed, and an old export saved again is not the later.
    pub fn in_order(&self, seen: &[String]) -> Vec<Found> {
        let places: HashMap<&String, usize> = seen.iter().zip(0..).collect();
        let mut files = self.files.clone();
        files.sort_by_cached_key(|file| {
            self.sha256(file)
                .and_then(|sha256| places.get(sha256).copied())
        });
        files
    }
}
