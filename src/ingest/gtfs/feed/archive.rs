//! The files of a feed, from a zip or a folder.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::PathBuf;

use sha2::{Digest, Sha256};
use zip::ZipArchive;

use crate::error::{Error, Result};
use crate::ingest::read::batch::Record;
use crate::ingest::read::container::is_clutter;
use crate::ingest::read::decode::Blocks;
use crate::ingest::read::delimited::DelimitedReader;
use crate::ingest::read::input::{Capped, FileDigest, Hashing, Input};
use crate::ingest::read::limits::expansion_limit;
use crate::model::words::{hex, inert, list, quoted};

/// Every feed has this file, so it marks the feed's folder inside a zip.
pub const LANDMARK: &str = "stop_times.txt";

pub struct Archive<'a> {
    pub input: &'a Input,
    /// The feed's folder inside a zip, with its slash; `None` if the feed is not zipped.
    pub zip_folder: Option<String>,
    /// Every file, in order. One outside the feed's folder starts with a slash.
    pub files: Vec<String>,
}

impl<'a> Archive<'a> {
    pub fn open(input: &'a Input) -> Result<Self> {
        let mut archive = if input.path.is_dir() {
            Self::open_folder(input)?
        } else {
            Self::open_zip(input)?
        };
        archive.files.sort();
        Ok(archive)
    }

    fn open_folder(input: &'a Input) -> Result<Self> {
        let entries = fs::read_dir(&input.path).and_then(Iterator::collect::<io::Result<Vec<_>>>);
        let entries = entries.map_err(|error| input.unreadable(error))?;
        let files = entries.iter().filter(|entry| entry.path().is_file());
        let names = files.map(|entry| entry.file_name().to_string_lossy().into_owned());
        Ok(Self {
            input,
            zip_folder: None,
            files: names.filter(|name| !is_clutter(name)).collect(),
        })
    }

    fn open_zip(input: &'a Input) -> Result<Self> {
        let zip = zip(input)?;
        let mut names: Vec<String> = zip.file_names().flatten().map(Into::into).collect();
        names.retain(|name| !name.ends_with('/') && !is_clutter(name));
        let folders = names.iter().filter_map(|name| name.strip_suffix(LANDMARK));
        let folders: Vec<&str> = folders
            .filter(|folder| folder.is_empty() || folder.ends_with('/'))
            .collect();
        let folder = match folders.as_slice() {
            [only] => only,
            _ if folders.is_empty() || folders.contains(&"") => "",
            _ => {
                let folders = list(folders.iter().map(|folder| quoted(folder)), 4);
                return Err(input.problem(format!(
                    "it holds several feeds, in {folders}. Unpack it and name one."
                )));
            }
        };
        let inside = |name: &String| {
            name.strip_prefix(folder)
                .map_or_else(|| format!("/{name}"), Into::into)
        };
        Ok(Self {
            input,
            zip_folder: Some(folder.into()),
            files: names.iter().map(inside).collect(),
        })
    }

    pub fn has(&self, file: &str) -> bool {
        self.files.iter().any(|name| name == file)
    }

    /// What is read from disk.
    pub fn paths(&self) -> Vec<PathBuf> {
        match self.zip_folder {
            Some(_) => vec![self.input.path.clone()],
            None => self
                .files
                .iter()
                .map(|file| self.input.path.join(file))
                .collect(),
        }
    }

    /// A zip's own hash. A folder's is that of what `sha256sum *.txt` prints in it; `known` saves
    /// hashing a file twice.
    pub fn digest(&self, known: impl Fn(&str) -> Option<FileDigest>) -> Result<FileDigest> {
        if self.zip_folder.is_some() {
            return self.input.digest();
        }
        let mut listing = Sha256::new();
        let mut size_bytes = 0;
        for file in self.files.iter().filter(|file| file.ends_with(".txt")) {
            let digest = known(file)
                .map_or_else(|| Input::open(&self.input.path.join(file))?.digest(), Ok)?;
            listing.update(format!("{}  {file}\n", digest.sha256));
            size_bytes += digest.size_bytes;
        }
        Ok(FileDigest {
            sha256: hex(&listing.finalize()),
            size_bytes,
        })
    }

    /// Gives each record of `file` to `take`, and then the hash of the bytes that they came from.
    pub fn stream(
        &self,
        file: &str,
        mut take: impl FnMut(Record<'_>) -> Result<()>,
    ) -> Result<FileDigest> {
        let broken = |error: io::Error| match error.kind() {
            io::ErrorKind::FileTooLarge => self.problem(
                file,
                format!("{error}. Unpack the feed and name its folder."),
            ),
            _ => self.problem(
                file,
                format!("it cannot be read ({error}). Fetch the feed again."),
            ),
        };
        let mut archive;
        let bytes: Box<dyn Read> = match &self.zip_folder {
            Some(folder) => {
                archive = zip(self.input)?;
                let member = archive
                    .by_name(&format!("{folder}{file}"))
                    .map_err(|error| broken(error.into()))?;
                Box::new(Capped::new(member, expansion_limit(self.input.size()?)))
            }
            None => Box::new(File::open(self.input.path.join(file)).map_err(broken)?),
        };
        let mut bytes = Hashing::new(bytes);
        let mut blocks = Blocks::new(&mut bytes, None).map_err(broken)?;
        let mut parser = DelimitedReader::new(b',', None);
        while !blocks.ended() {
            let block = blocks.next_block().map_err(broken)?;
            let batch = parser.read(block, blocks.ended());
            let batch = batch
                .map_err(|why| self.problem(file, why.replace("a trip export", "a GTFS file")))?;
            batch.records().try_for_each(&mut take)?;
        }
        drop(blocks);
        bytes.finish().map_err(broken)
    }

    pub fn problem(&self, file: &str, message: impl std::fmt::Display) -> Error {
        self.input.problem(format!("{}: {message}", inert(file)))
    }
}

fn zip(input: &Input) -> Result<ZipArchive<File>> {
    ZipArchive::new(input.file()?).map_err(|error| {
        input.problem(format!(
            "it is not a whole zip file ({error}). Give --gtfs the feed's zip or its folder."
        ))
    })
}
