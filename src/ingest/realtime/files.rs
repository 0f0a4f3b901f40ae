//! The files of an archive, and the one hash of them all.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use flate2::read::MultiGzDecoder;
use sha2::{Digest, Sha256};
use zip::ZipArchive;

use crate::error::{Error, Result, fail};
use crate::ingest::read::container::is_clutter;
use crate::ingest::read::folder::contents;
use crate::ingest::read::format::Format;
use crate::ingest::read::input::{Capped, FileDigest, Hashing, Input};
use crate::ingest::read::limits::expansion_limit;
use crate::model::words::{count, hex, inert, list};

/// A whole country's trip updates take about half of this.
const MAX_SNAPSHOT_BYTES: u64 = 128 << 20;
const TABLE_ENDINGS: [&str; 7] = ["csv", "tsv", "psv", "parquet", "jsonl", "ndjson", "xlsx"];
const PATHS_NAMED: usize = 8;

/// Everything that was given to `--realtime`.
pub struct Archive {
    pub name: String,
    /// Of the paths given, where they are few.
    pub path_names: Vec<String>,
    pub files: Vec<PathBuf>,
}

pub enum Content<'a> {
    /// Its unpacked bytes; `None` if they cannot be unpacked.
    Snapshot(Option<&'a [u8]>),
    Table(&'a Input),
}

type Take<'a> = dyn FnMut(Content<'_>) -> Result<()> + 'a;

impl Archive {
    pub fn open(paths: &[PathBuf]) -> Result<Self> {
        let mut files = Vec::new();
        let mut path_names = Vec::new();
        for path in paths {
            let kind = path
                .metadata()
                .map_err(|error| Error::reading(path, error))?;
            if kind.is_dir() {
                // Nothing may ever write to a named pipe.
                files.extend(contents(path)?.into_iter().filter(|file| file.is_file()));
            } else if kind.is_file() {
                files.push(path.clone());
            } else {
                fail!(
                    "{} is not a file or a folder. Save the archive first, so that it can be checked later.",
                    path.display()
                );
            }
            path_names.push(name_of(path));
        }
        if files.is_empty() {
            let folders = list(paths.iter().map(|path| path.display()), 3);
            fail!(
                "{folders} holds no file. Give --realtime the snapshots, a folder or zip of them, or a table of pings."
            );
        }
        path_names.sort();
        path_names.dedup();
        let name = match &path_names[..] {
            [first, others @ ..] if others.len() > 2 => {
                format!("{first} and {}", count(others.len() as u64, "other file"))
            }
            few => few.join(" + "),
        };
        if path_names.len() > PATHS_NAMED {
            path_names.clear();
        }
        Ok(Self {
            name,
            path_names,
            files,
        })
    }

    pub fn problem(&self, message: impl std::fmt::Display) -> Error {
        Error::Failed(format!("{}: {message}", inert(&self.name)))
    }

    pub fn digest(&self) -> Result<FileDigest> {
        combined(self.files.iter().map(|path| Input::open(path)?.digest()))
    }

    /// Gives `take` each snapshot and table.
    pub fn read(&self, take: &mut Take<'_>) -> Result<FileDigest> {
        combined(
            self.files
                .iter()
                .map(|path| read_file(&Input::open(path)?, take)),
        )
    }
}

pub fn name_of(path: &Path) -> String {
    let whole = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    whole
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}

/// One file's own hash. Of several: `sha256sum FILES | cut -c1-64 | sort -u | sha256sum`.
fn combined(digests: impl Iterator<Item = Result<FileDigest>>) -> Result<FileDigest> {
    let sized = digests.map(|digest| digest.map(|digest| (digest.sha256, digest.size_bytes)));
    let mut sizes: BTreeMap<String, u64> = sized.collect::<Result<_>>()?;
    let size_bytes = sizes.values().sum();
    let mut listing = Sha256::new();
    sizes
        .keys()
        .for_each(|sha256| listing.update(format!("{sha256}\n")));
    let sha256 = match sizes.pop_first() {
        Some((only, _)) if sizes.is_empty() => only,
        _ => hex(&listing.finalize()),
    };
    Ok(FileDigest { sha256, size_bytes })
}

/// What to say of a snapshot that was given as an export.
pub fn mistaken_for_export(input: &Input) -> Option<Error> {
    input.name.trim_end_matches(".gz").ends_with(".pb").then(|| {
        Error::Usage(format!("{} looks like GTFS-Realtime, not a trip export. Put --realtime before it, and add --gtfs.", input.path.display()))
    })
}

fn is_table(name: &str) -> bool {
    let name = name.to_lowercase();
    let name = name.strip_suffix(".gz").unwrap_or(&name);
    name.rsplit_once('.')
        .is_some_and(|(_, ending)| TABLE_ENDINGS.contains(&ending))
}

fn read_file(input: &Input, take: &mut Take<'_>) -> Result<FileDigest> {
    let unreadable = |error| input.unreadable(error);
    if is_table(&input.name) {
        take(Content::Table(input))?;
        return input.digest();
    }
    let mut file = Hashing::new(input.file()?);
    let mut start = Vec::new();
    (&mut file)
        .take(8)
        .read_to_end(&mut start)
        .map_err(unreadable)?;
    if Format::of(&start) == Format::Zip {
        read_zip(input, take)?;
    } else {
        let mut allowance = expansion_limit(input.size()?);
        let bytes =
            unpacked(start.chain(&mut file), &mut allowance).map_err(|why| input.problem(why))?;
        take(Content::Snapshot(bytes.as_deref()))?;
    }
    file.finish().map_err(unreadable)
}

fn read_zip(input: &Input, take: &mut Take<'_>) -> Result<()> {
    let broken = |error| {
        input.problem(format!("it cannot be read as a zip ({error}). Fetch it again, or unpack it and give the folder."))
    };
    let mut zip = ZipArchive::new(input.file()?).map_err(broken)?;
    let mut allowance = expansion_limit(input.size()?);
    let names: Vec<String> = zip.file_names().flatten().map(Into::into).collect();
    for name in names
        .iter()
        .filter(|name| !name.ends_with('/') && !is_clutter(name))
    {
        let member = zip.by_name(name).map_err(broken)?;
        if is_table(name) {
            let table = Input::of_stream(
                Capped::new(member, allowance),
                &input.path.join(inert(name).trim_start_matches('/')),
            )?;
            allowance = allowance.saturating_sub(table.size()?);
            take(Content::Table(&table))?;
        } else {
            let bytes = unpacked(member, &mut allowance)
                .map_err(|why| input.problem(format!("{}: {why}", inert(name))))?;
            take(Content::Snapshot(bytes.as_deref()))?;
        }
    }
    Ok(())
}

/// `Ok(None)` if it is damaged. What it unpacks to comes off `allowance`, and `Err` names the limit that it passed.
fn unpacked(stream: impl Read, allowance: &mut u64) -> Result<Option<Vec<u8>>, String> {
    let mut whole = |stream: &mut dyn Read| {
        let mut bytes = Vec::new();
        let read = Capped::new(stream, MAX_SNAPSHOT_BYTES.min(*allowance)).read_to_end(&mut bytes);
        let limit = match *allowance < MAX_SNAPSHOT_BYTES {
            true => "it unpacks to more than the limit of 200 times its size. If it is an archive, unpack it first.".into(),
            false => format!(
                "it is over the limit of {} MiB for a snapshot. If it is a table of pings, end its name in .csv.",
                MAX_SNAPSHOT_BYTES >> 20
            ),
        };
        *allowance = allowance.saturating_sub(bytes.len() as u64);
        match read {
            Err(error) if error.kind() == io::ErrorKind::FileTooLarge => Err(limit),
            read => Ok(read.ok().map(|_| bytes)),
        }
    };
    match whole(&mut { stream })? {
        Some(bytes) if Format::of(&bytes) == Format::Gzip => {
            whole(&mut MultiGzDecoder::new(&bytes[..]))
        }
        plain => Ok(plain),
    }
}
