//! A zip that lists its own hashes, and whose bytes depend on its contents alone.

use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::mem::ManuallyDrop;
use std::path::Path;

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, System, ZipWriter};

use crate::error::{Error, Result};
use crate::ingest::read::input::{FileDigest, Hashing};
use crate::store::signature::key::Key;

/// Short of 4 GiB, because data that does not compress grows a little.
const ZIP64_FROM_BYTES: u64 = 4_000_000_000;
/// From here, packing tightly would take several times as long as sealing did.
const QUICK_FROM_BYTES: u64 = 16 << 20;

pub struct Zipped<'a> {
    /// Dropped after a failed write, it would try to finish the zip and print an error of its own.
    zip: ManuallyDrop<ZipWriter<BufWriter<File>>>,
    shown: &'a Path,
    /// Everything unpacks into this one folder.
    folder: String,
    sums: String,
}

impl<'a> Zipped<'a> {
    pub fn create(path: &Path, shown: &'a Path, folder: String) -> Result<Self> {
        let file = File::create(path).map_err(|error| Error::writing(shown, error))?;
        let zip = ManuallyDrop::new(ZipWriter::new(BufWriter::new(file)));
        Ok(Self {
            zip,
            shown,
            folder,
            sums: String::new(),
        })
    }

    pub fn add_text(&mut self, name: &str, text: &str) -> Result<()> {
        let added = self.add(name, text.as_bytes(), text.len() as u64);
        added
            .map(drop)
            .map_err(|error| Error::writing(self.shown, error))
    }

    /// Gives the SHA-256 of the very bytes that went in.
    pub fn add_file(&mut self, name: &str, file: File) -> Result<FileDigest> {
        let added = file
            .metadata()
            .and_then(|metadata| self.add(name, file, metadata.len()));
        added.map_err(|error| Error::writing(self.shown, error))
    }

    fn add(&mut self, name: &str, contents: impl Read, size_bytes: u64) -> io::Result<FileDigest> {
        let options = SimpleFileOptions::default()
            .compression_method(CompressionMethod::Deflated)
            .compression_level((size_bytes >= QUICK_FROM_BYTES).then_some(1))
            .last_modified_time(DateTime::DEFAULT)
            .system(System::Unix)
            .unix_permissions(0o644)
            .large_file(size_bytes >= ZIP64_FROM_BYTES);
        self.zip
            .start_file(format!("{}/{name}", self.folder), options)?;
        let mut contents = Hashing::new(contents);
        io::copy(&mut contents, &mut *self.zip)?;
        let digest = contents.finish()?;
        self.sums += &format!("{}  {name}\n", digest.sha256);
        Ok(digest)
    }

    /// Adds SHA256SUMS, and with a key its signature, which so covers every other file.
    pub fn finish(mut self, key: Option<&Key>) -> Result<()> {
        let sums = std::mem::take(&mut self.sums);
        self.add_text("SHA256SUMS", &sums)?;
        if let Some(key) = key {
            self.add_text("SHA256SUMS.sig", &key.sign(&sums)?)?;
        }
        let zip = ManuallyDrop::into_inner(self.zip);
        let finished = zip
            .finish()
            .map_err(io::Error::from)
            .and_then(|mut file| file.flush());
        finished.map_err(|error| Error::writing(self.shown, error))
    }
}
