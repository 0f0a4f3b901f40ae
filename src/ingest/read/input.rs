//! A file named on the command line, which can be read more than once and hashed.

use std::fs::{self, File};
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use crate::error::{Error, Result};
use crate::model::words::{hex, quoted};
use crate::store::source::part_name;

#[derive(Debug)]
pub struct Input {
    /// As given, for messages.
    pub path: PathBuf,
    /// Without its folder, for the sealed file.
    pub name: String,
    /// The sheet or member, where several of one file are sources.
    part: Option<String>,
    /// A copy of a pipe, which has no name on disk and so vanishes with the process.
    spooled: Option<File>,
}

/// Copies a pipe, because an export is read more than once.
fn spool(mut pipe: impl Read, shown: &Path) -> Result<File> {
    let copied =
        tempfile::tempfile().and_then(|mut copy| io::copy(&mut pipe, &mut copy).map(|_| copy));
    copied.map_err(|error| {
        Error::Failed(format!(
            "cannot copy {} to the temporary folder {}: {error}. Check that it has free space, or give the \
             export as a file.",
            shown.display(),
            std::env::temp_dir().display()
        ))
    })
}

impl Input {
    /// `-` is standard input.
    pub fn open(path: &Path) -> Result<Self> {
        let unreadable = |error| Error::reading(path, error);
        if path == Path::new("-") {
            let spooled = Some(spool(io::stdin(), Path::new("standard input"))?);
            return Ok(Self {
                path: "standard input".into(),
                name: "stdin".into(),
                part: None,
                spooled,
            });
        }
        let kind = fs::metadata(path).map_err(unreadable)?;
        let spooled = if kind.is_file() || kind.is_dir() {
            None
        } else {
            Some(spool(File::open(path).map_err(unreadable)?, path)?)
        };
        let absolute = std::path::absolute(path).map_err(unreadable)?;
        let name = absolute
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned();
        Ok(Self {
            path: path.to_owned(),
            name,
            part: None,
            spooled,
        })
    }

    /// A copy of `stream`, which messages call `shown`.
    pub fn of_stream(stream: impl Read, shown: &Path) -> Result<Self> {
        Ok(Self {
            path: shown.to_owned(),
            name: shown
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned(),
            part: None,
            spooled: Some(spool(stream, shown)?),
        })
    }

    /// The file, at its start.
    pub fn file(&self) -> Result<File> {
        let opened = match &self.spooled {
            Some(copy) => copy
                .try_clone()
                .and_then(|mut copy| copy.rewind().map(|()| copy)),
            None => File::open(&self.path),
        };
        opened.map_err(|error| self.unreadable(error))
    }

    pub fn try_clone(&self) -> Result<Self> {
        let spooled = self
            .spooled
            .as_ref()
            .map(File::try_clone)
            .transpose()
            .map_err(|error| self.unreadable(error))?;
        Ok(Self {
            path: self.path.clone(),
            name: self.name.clone(),
            part: self.part.clone(),
            spooled,
        })
    }

    /// Whether a reader of this can go on to read `other`. Those of a pipe's copy share one position, and cannot.
    pub fn is_same_file(&self, other: &Self) -> bool {
        self.spooled.is_none() && other.spooled.is_none() && self.path == other.path
    }

    /// The same file, named for one of its sheets or members.
    pub fn part(&self, part: &str) -> Result<Self> {
        Ok(Self {
            name: part_name(part, &self.name),
            part: Some(part.to_owned()),
            ..self.try_clone()?
        })
    }

    /// Whether `name` is one that [`Self::part`] gives.
    pub fn has_part_named(&self, name: &str) -> bool {
        name.ends_with(&part_name("", &self.name))
    }

    pub fn size(&self) -> Result<u64> {
        Ok(self
            .file()?
            .metadata()
            .map_err(|error| self.unreadable(error))?
            .len())
    }

    pub fn digest(&self) -> Result<FileDigest> {
        Hashing::new(self.file()?)
            .finish()
            .map_err(|error| self.unreadable(error))
    }

    pub fn unreadable(&self, cause: impl std::fmt::Display) -> Error {
        Error::reading(&self.path, cause)
    }

    /// A failure whose message starts with this file's path.
    pub fn problem(&self, message: impl std::fmt::Display) -> Error {
        let path = self.path.display();
        Error::Failed(match &self.part {
            Some(part) => {
                format!(
                    "{path}, {}: {message}\nTo leave it out, name the others with --sheet.",
                    quoted(part)
                )
            }
            None => format!("{path}: {message}"),
        })
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct FileDigest {
    pub sha256: String,
    pub size_bytes: u64,
}

/// Hashes what is read through it, so that the hash is of the very bytes that were used.
pub struct Hashing<R> {
    inner: R,
    hasher: Sha256,
    size_bytes: u64,
}

impl<R: Read> Hashing<R> {
    pub fn new(inner: R) -> Self {
        Self {
            inner,
            hasher: Sha256::new(),
            size_bytes: 0,
        }
    }

    /// Reads whatever is left.
    pub fn finish(mut self) -> io::Result<FileDigest> {
        io::copy(&mut self, &mut io::sink())?;
        Ok(FileDigest {
            sha256: hex(&self.hasher.finalize()),
            size_bytes: self.size_bytes,
        })
    }
}

impl<R: Read> Read for Hashing<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.inner.read(buffer)?;
        self.hasher.update(&buffer[..read]);
        self.size_bytes += read as u64;
        Ok(read)
    }
}

/// Fails, instead of ending, when more than a limit is unpacked.
pub struct Capped<R> {
    inner: R,
    limit: u64,
    read: u64,
}

impl<R> Capped<R> {
    pub fn new(inner: R, limit: u64) -> Self {
        Self {
            inner,
            limit,
            read: 0,
        }
    }
}

impl<R: Read> Read for Capped<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.inner.read(buffer)?;
        self.read += read as u64;
        if self.read > self.limit {
            let message = format!(
                "it unpacks to more than the limit of {} MiB",
                self.limit >> 20
            );
            return Err(io::Error::new(io::ErrorKind::FileTooLarge, message));
        }
        Ok(read)
    }
}
