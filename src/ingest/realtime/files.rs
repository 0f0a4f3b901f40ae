//! The files of an archive, and the one hash of them all.

use std::cell::Cell;
use std::ffi::OsString;
use std::io::Read;
use std::path::{Path, PathBuf};

use flate2::read::MultiGzDecoder;
use sha2::{Digest, Sha256};
use zip::ZipArchive;

use super::disk_map::DiskMap;
use super::json;
use super::message::MAX_SNAPSHOT_BYTES;
use super::snapshots;
use super::stream::{Halt, Metered};
use crate::error::{Error, Result, fail};
use crate::ingest::read::container::is_clutter;
use crate::ingest::read::folder::{is_within, unordered_contents};
use crate::ingest::read::format::Format;
use crate::ingest::read::input::{Capped, FileDigest, Hashing, Input};
use crate::ingest::read::limits::expansion_limit;
use crate::model::words::{count, hex, inert, list};

const TABLE_ENDINGS: [&str; 7] = ["csv", "tsv", "psv", "parquet", "jsonl", "ndjson", "xlsx"];
const PATHS_NAMED: usize = 8;

/// Everything that was given to `--realtime`.
pub struct Archive {
    pub name: String,
    /// Of the paths given, where they are few.
    pub path_names: Vec<String>,
    /// Files and folders.
    pub paths: Vec<PathBuf>,
}

pub struct ArchiveDigest {
    /// One file's own hash. Of several: `sha256sum FILES | cut -c1-64 | sort -u | sha256sum`.
    pub sha256: String,
    pub size_bytes: u64,
    pub file_count: u64,
}

pub enum Content<'a> {
    /// In protocol buffers; `None` if it is damaged.
    Snapshot(Option<&'a [u8]>),
    Table(&'a Input),
}

type Take<'a> = dyn FnMut(Content<'_>) -> Result<()> + 'a;

impl Archive {
    pub fn open(paths: &[PathBuf]) -> Result<Self> {
        for path in paths {
            let kind = path
                .metadata()
                .map_err(|error| Error::reading(path, error))?;
            if !kind.is_dir() && !kind.is_file() {
                fail!(
                    "{} is not a file or a folder. Save the archive first, so that it can be checked later.",
                    path.display()
                );
            }
        }
        if files(paths).next().is_none() {
            let folders = list(paths.iter().map(|path| path.display()), 3);
            fail!(
                "{folders} holds no file. Give --realtime the snapshots, a folder or zip of them, or a table of pings."
            );
        }
        let mut path_names = Vec::from_iter(paths.iter().map(|path| name_of(path)));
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
            paths: paths.to_vec(),
        })
    }

    pub fn problem(&self, message: impl std::fmt::Display) -> Error {
        Error::Failed(format!("{}: {message}", inert(&self.name)))
    }

    /// Fails if `target` would become one of its files.
    pub fn keep_out(&self, target: &Path) -> Result<()> {
        let whole = std::path::absolute(target).map_err(|error| Error::writing(target, error))?;
        let holds = |path: &&PathBuf| whole.parent().is_some_and(|folder| is_within(folder, path));
        match self.paths.iter().find(holds) {
            Some(folder) => fail!(
                "{} would be inside the archive {}, which could then no longer be checked. Name another place with --db.",
                target.display(),
                folder.display()
            ),
            None => Ok(()),
        }
    }

    pub fn first_file(&self) -> Option<PathBuf> {
        files(&self.paths).next()?.ok()
    }

    pub fn digest(&self) -> Result<ArchiveDigest> {
        self.digest_by(|input| input.digest())
    }

    /// Gives `take` each snapshot and table.
    pub fn read(&self, take: &mut Take<'_>) -> Result<ArchiveDigest> {
        self.digest_by(|input| read_file(input, take))
    }

    /// Has `use_file` read and hash each file. They come in order of name, which is mostly that of time, so that a
    /// trip's pings come together.
    pub fn digest_by(
        &self,
        mut use_file: impl FnMut(&Input) -> Result<FileDigest>,
    ) -> Result<ArchiveDigest> {
        let in_order = DiskMap::new()?;
        for path in files(&self.paths) {
            let path = path?;
            // However many ways a file was named, it is read once.
            let real = path.canonicalize().unwrap_or_else(|_| path.clone());
            let key = real.as_os_str().as_encoded_bytes();
            in_order.insert(key, &serde_json::to_vec(path.as_os_str())?)?;
        }
        let hashes = DiskMap::new()?;
        let mut whole = ArchiveDigest {
            sha256: String::new(),
            size_bytes: 0,
            file_count: 0,
        };
        in_order.for_each(|path| {
            let path: OsString = serde_json::from_slice(path)?;
            let own = use_file(&Input::open(path.as_ref())?)?;
            whole.file_count += 1;
            if hashes.insert(own.sha256.as_bytes(), own.sha256.as_bytes())? {
                whole.size_bytes += own.size_bytes;
                whole.sha256 = own.sha256;
            }
            Ok(())
        })?;
        if whole.file_count > 1 {
            let mut listing = Sha256::new();
            hashes.for_each(|sha256| {
                listing.update([sha256, b"\n"].concat());
                Ok(())
            })?;
            whole.sha256 = hex(&listing.finalize());
        }
        Ok(whole)
    }
}

fn files(paths: &[PathBuf]) -> impl Iterator<Item = Result<PathBuf>> {
    let each = paths
        .iter()
        .flat_map(|path| std::iter::once(Ok(path.clone())).chain(unordered_contents(path)));
    // Nothing may ever write to a named pipe.
    each.filter(|file| file.as_ref().map_or(true, |file| file.is_file()))
}

pub fn name_of(path: &Path) -> String {
    let whole = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    whole
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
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
    let allowance = Cell::new(expansion_limit(input.size()?));
    if is_table(&input.name) {
        read_table(input, &allowance, take)?;
        return input.digest();
    }
    let mut file = Hashing::new(input.file()?);
    let start = start_of(&mut file, 8);
    if Format::of(&start) == Format::Zip {
        read_zip(input, &allowance, take)?;
    } else {
        let problem = |why| input.problem(why);
        read_snapshots(start.chain(&mut file), &allowance, problem, take)?;
    }
    file.finish().map_err(unreadable)
}

fn read_zip(input: &Input, allowance: &Cell<u64>, take: &mut Take<'_>) -> Result<()> {
    let broken = |error| {
        input.problem(format!("it cannot be read as a zip ({error}). Fetch it again, or unpack it and give the folder."))
    };
    let mut zip = ZipArchive::new(input.file()?).map_err(broken)?;
    let names: Vec<String> = zip.file_names().flatten().map(Into::into).collect();
    for name in names
        .iter()
        .filter(|name| !name.ends_with('/') && !is_clutter(name))
    {
        let member = zip.by_name(name).map_err(broken)?;
        if is_table(name) {
            let table = Input::of_stream(
                Capped::new(member, allowance.get()),
                &input.path.join(inert(name).trim_start_matches('/')),
            )?;
            allowance.set(allowance.get().saturating_sub(table.size()?));
            read_table(&table, allowance, take)?;
        } else {
            let problem = |why| input.problem(format!("{}: {why}", inert(name)));
            read_snapshots(member, allowance, problem, take)?;
        }
    }
    Ok(())
}

/// JSON Lines may have a whole snapshot on each line, and not a row.
fn read_table(input: &Input, allowance: &Cell<u64>, take: &mut Take<'_>) -> Result<()> {
    match json::starts_snapshot(&start_of(unpacked(input.file()?), 64)) {
        true => read_snapshots(input.file()?, allowance, |why| input.problem(why), take),
        false => take(Content::Table(input)),
    }
}

/// What it unpacks to comes off `allowance`. `problem` is told of a limit that it passed.
fn read_snapshots(
    stream: impl Read,
    allowance: &Cell<u64>,
    problem: impl Fn(String) -> Error,
    take: &mut Take<'_>,
) -> Result<()> {
    let plain = Metered {
        inner: unpacked(Capped::new(stream, allowance.get())),
        left: allowance,
    };
    match snapshots::read(plain, &mut |bytes| take(Content::Snapshot(bytes))) {
        Err(Halt::Failed(error)) => Err(error),
        _ if allowance.get() == 0 => Err(problem(
            "it unpacks to more than the limit of 200 times its size. If it is an archive, unpack it first.".into(),
        )),
        Err(Halt::TooLarge) => Err(problem(format!(
            "it is over the limit of {} MiB for a snapshot. If it is a table, end its name in .csv.",
            MAX_SNAPSHOT_BYTES >> 20
        ))),
        Ok(()) => Ok(()),
    }
}

/// As much of it as can be read. Whoever reads on meets the damage.
fn start_of(stream: impl Read, length: u64) -> Vec<u8> {
    let mut start = Vec::new();
    let _ = stream.take(length).read_to_end(&mut start);
    start
}

fn unpacked<'a>(mut stream: impl Read + 'a) -> Box<dyn Read + 'a> {
    let start = start_of(&mut stream, 8);
    let is_gzip = Format::of(&start) == Format::Gzip;
    let whole = std::io::Cursor::new(start).chain(stream);
    match is_gzip {
        true => Box::new(MultiGzDecoder::new(whole)),
        false => Box::new(whole),
    }
}
