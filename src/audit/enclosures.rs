//! Finds the sources that were sealed: among the files given, else beside the sealed file.

use std::cell::LazyCell;
use std::fs::Metadata;
use std::path::{Path, PathBuf};

use crate::error::Result;
use crate::ingest::read::input::Input;
use crate::ingest::rederive::{archives, match_sources};
use crate::model::words::quoted;
use crate::store::dataset::Dataset;
use crate::store::source::{Source, SourceKind};

const MAX_NAME_CHARS: usize = 80;

#[derive(Default)]
pub struct Enclosures {
    pub included: Vec<Included>,
    /// Timetables and archives that were not given as a file, in words. A folder has no one file to hash.
    pub left_out: Vec<String>,
    /// Why no pack can be made; empty where one can.
    pub objections: Vec<String>,
}

pub struct Included {
    pub id: u16,
    pub sha256: String,
    pub input: Input,
    /// Its path in the pack.
    pub packed_as: String,
}

impl Enclosures {
    pub fn find(data: &Dataset, given: &[PathBuf]) -> Result<Self> {
        let sources = &data.sources;
        let mut enclosures = Self::default();
        let nearby = LazyCell::new(|| files_near(&data.sealed.path));
        let (mut archives, given) = archives::claim(sources, given)?;
        for (source, mut matched) in sources.iter().zip(match_sources(sources, &given)?) {
            if let Some((archive, is_same)) = archives.remove(&source.id)
                && let [only] = &archive.files[..]
            {
                matched = Some((Input::open(only)?, is_same));
            }
            let is_of_many_files = source
                .notes()
                .archive
                .is_some_and(|archive| archive.file_count > 1);
            let (name, sha256) = (quoted(&source.name), source.sha256.clone());
            let matched = matched.filter(|(input, _)| !input.path.is_dir());
            match matched.or_else(|| Some((find_among(&nearby, source)?, true))) {
                Some((input, true)) => {
                    // The sheets of one workbook are separate sources, but it is packed once.
                    if enclosures.included.iter().all(|packed| packed.sha256 != sha256) {
                        let packed_as = format!("sources/{}-{}", source.id, portable(&source.name));
                        enclosures.included.push(Included { id: source.id, sha256, input, packed_as });
                    }
                }
                Some((input, false)) => enclosures.objections.push(format!(
                    "{} is not the file that was sealed as {name}: its SHA-256 is not {sha256}. Give the original.",
                    input.path.display()
                )),
                None if source.kind == SourceKind::Gtfs => enclosures.left_out.push(format!("the timetable {name}")),
                None if is_of_many_files => enclosures.left_out.push(format!("the realtime archive {name}")),
                None => enclosures
                    .objections
                    .push(format!("{name} was sealed, with the SHA-256 {sha256}, and the pack must hold it. It is not beside the sealed file. Add it to --source.")),
            }
        }
        Ok(enclosures)
    }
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
fn portable(name: &str) -> String {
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
