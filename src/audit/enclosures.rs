//! Finds the sources that were sealed: among the files given, else beside the sealed file.

use std::cell::LazyCell;
use std::fmt::Display;
use std::fs::Metadata;
use std::path::{Path, PathBuf};

use super::unread::unread_in;
use crate::error::Result;
use crate::ingest::read::input::Input;
use crate::ingest::realtime::files::Archive;
use crate::ingest::rederive::{archives, folders, match_sources};
use crate::model::words::quoted;
use crate::store::dataset::Dataset;
use crate::store::source::{Source, SourceKind};

const MAX_NAME_CHARS: usize = 80;

#[derive(Default)]
pub struct Enclosures {
    pub included: Vec<Included<Input>>,
    /// Archives of several files, each of which is packed as a folder.
    pub archives: Vec<Included<Archive>>,
    /// In words: a timetable that was not given as a file, and an archive of several that was not found.
    left_out: Vec<String>,
    /// In words: each source that holds more than was sealed. It is left out, unless it is asked for.
    pub with_unread_text: Vec<String>,
    includes_unread: bool,
    /// Why no pack can be made; empty where one can.
    pub objections: Vec<String>,
}

pub struct Included<T> {
    pub id: u16,
    pub sha256: String,
    pub original: T,
    /// Its path in the pack.
    pub packed_as: String,
}

impl<T> Included<T> {
    fn new(source: &Source, original: T) -> Self {
        Self {
            id: source.id,
            sha256: source.sha256.clone(),
            original,
            packed_as: format!("sources/{}-{}", source.id, portable(&source.name)),
        }
    }
}

impl Enclosures {
    pub fn find(data: &Dataset, given: &[PathBuf], include_unread: bool) -> Result<Self> {
        let sources = &data.sources;
        let mut enclosures = Self {
            includes_unread: include_unread,
            ..Self::default()
        };
        let nearby = LazyCell::new(|| files_near(&data.sealed.path));
        let (mut archives, given) =
            archives::claim(sources, &folders::expand(given, sources, &data.set_aside)?)?;
        for (source, mut matched) in sources.iter().zip(match_sources(sources, &given)?) {
            let claimed = archives.remove(&source.id);
            let is_first = || {
                sources
                    .iter()
                    .find(|other| other.sha256 == source.sha256)
                    .is_some_and(|first| first.id == source.id)
            };
            if let Some(unread) = unread_in(sources, source) {
                if is_first() {
                    enclosures.with_unread_text.push(format!(
                        "{} (SHA-256 {}), which also holds {unread}",
                        quoted(&source.name),
                        source.sha256
                    ));
                }
                if !include_unread {
                    continue;
                }
            }
            let notes = source.notes().archive;
            if let Some(notes) = notes.filter(|archive| archive.file_count > 1) {
                let beside = || archive_beside(&data.sealed.path, &notes.paths, source);
                enclosures.add_archive(source, claimed.or_else(beside));
                continue;
            }
            if let Some((archive, is_same)) = claimed
                && let Some(only) = archive.first_file()
            {
                matched = Some((Input::open(&only)?, is_same));
            }
            let matched = matched.filter(|(input, _)| !input.path.is_dir());
            let found = matched.or_else(|| Some((find_among(&nearby, source)?, true)));
            enclosures.add_file(source, found);
        }
        Ok(enclosures)
    }

    /// In words, each source that the pack does not hold.
    pub fn lacking(&self) -> impl Iterator<Item = &String> {
        let withheld = self
            .with_unread_text
            .iter()
            .filter(|_| !self.includes_unread);
        self.left_out.iter().chain(withheld)
    }

    pub fn source_count(&self) -> usize {
        self.included.len() + self.archives.len()
    }

    /// `found` comes with whether it has the sealed hash.
    fn add_file(&mut self, source: &Source, found: Option<(Input, bool)>) {
        let name = quoted(&source.name);
        match found {
            // The sheets of one workbook are separate sources, but it is packed once.
            Some((_, true)) if self.included.iter().any(|own| own.sha256 == source.sha256) => {}
            Some((input, true)) => self.included.push(Included::new(source, input)),
            Some((input, false)) => self.object_to(input.path.display(), "file", source),
            None if source.kind == SourceKind::Gtfs => self
                .left_out
                .push(format!("the timetable {name}, whose zip was not found beside the sealed file or in --source")),
            None => self.objections.push(format!(
                "{name} was sealed, with the SHA-256 {}, and the pack must hold it. It is not beside the sealed file. \
                 Add it to --source.",
                source.sha256
            )),
        }
    }

    fn add_archive(&mut self, source: &Source, found: Option<(Archive, bool)>) {
        match found {
            Some((archive, true)) => self.archives.push(Included::new(source, archive)),
            Some((archive, false)) => self.object_to(quoted(&archive.name), "archive", source),
            None => self.left_out.push(format!(
                "the realtime archive {}, which was not given to --source",
                quoted(&source.name)
            )),
        }
    }

    fn object_to(&mut self, given: impl Display, noun: &str, source: &Source) {
        self.objections.push(format!(
            "{given} is not the {noun} that was sealed as {}: its SHA-256 is not {}. Give the original.",
            quoted(&source.name),
            source.sha256
        ));
    }
}

/// By the `names` that it was sealed under, and only if it has the sealed hash.
fn archive_beside(sealed: &Path, names: &[String], source: &Source) -> Option<(Archive, bool)> {
    let beside = |name: &String| Some(sealed.with_file_name(Path::new(name).file_name()?));
    let archive = Archive::open(&Vec::from_iter(names.iter().filter_map(beside))).ok()?;
    (archive.digest().ok()?.sha256 == source.sha256).then_some((archive, true))
}

/// The files in the sealed file's folder and in the folders within that, each with its size.
fn files_near(sealed: &Path) -> Vec<(PathBuf, u64)> {
    let within = |folder: &Path| -> Vec<PathBuf> {
        let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
        entries.map(|entry| entry.path()).collect()
    };
    let mut paths = within(&sealed.with_file_name("."));
    paths.extend(
        paths
            .iter()
            .flat_map(|path| within(path))
            .collect::<Vec<_>>(),
    );
    let sized = |path: PathBuf| {
        let size_bytes = path.metadata().ok().filter(Metadata::is_file)?.len();
        Some((path, size_bytes))
    };
    paths.into_iter().filter_map(sized).collect()
}

/// By its hash alone, so that no other file can go into a pack for having the right name.
fn find_among(files: &[(PathBuf, u64)], source: &Source) -> Option<Input> {
    let alike = files
        .iter()
        .filter(|(_, size_bytes)| *size_bytes == source.size_bytes);
    alike
        .filter_map(|(path, _)| Input::open(path).ok())
        .find(|input| {
            input
                .digest()
                .is_ok_and(|digest| digest.sha256 == source.sha256)
        })
}

/// A name that means the same to every file system, to `sha256sum -c` and inside SQL. It keeps its ending.
pub fn portable(name: &str) -> String {
    let safe = name.chars().map(|c| {
        if c.is_ascii_alphanumeric() || "-.".contains(c) {
            c
        } else {
            '_'
        }
    });
    let safe: String = safe
        .skip(name.chars().count().saturating_sub(MAX_NAME_CHARS))
        .collect();
    // Windows drops a final dot.
    safe.trim_end_matches('.').to_owned()
}
