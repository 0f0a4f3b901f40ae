//! The only way in which a tool call writes: a new file, in a folder of its own, under a name that the program made.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use crate::error::{Error, Result, fail};
use crate::model::words::{number, quoted};

/// A folder that tool calls may add to.
pub struct Outbox {
    pub name: &'static str,
    pub most_files: usize,
    pub most_bytes_a_file: usize,
}

impl Outbox {
    /// Makes the folder within `parent` if need be. It follows no link, replaces nothing, and leaves no part of a file.
    pub fn create(&self, parent: &Path, file_name: &str, contents: &[u8]) -> Result<PathBuf> {
        let is_plain = |c: char| c.is_alphanumeric() || "-_. ".contains(c);
        if !file_name.starts_with(char::is_alphanumeric) || !file_name.chars().all(is_plain) {
            fail!(
                "{} cannot be a file's name. That is a bug; please report it.",
                quoted(file_name)
            );
        }
        self.check_size(contents.len() as u64)?;
        let folder = self.with_room_for(1, parent)?;
        let path = folder.join(file_name);
        let mut file = File::create_new(&path).map_err(|error| Error::writing(&path, error))?;
        file.write_all(contents).map_err(|error| {
            let _ = fs::remove_file(&path);
            Error::writing(&path, error)
        })?;
        Ok(path)
    }

    pub fn check_size(&self, bytes: u64) -> Result<()> {
        if bytes > self.most_bytes_a_file as u64 {
            let limit = number(self.most_bytes_a_file as u64 >> 10);
            fail!(
                "a file in {}/ is limited to {limit} KiB. Ask for less at a time.",
                self.name
            );
        }
        Ok(())
    }

    /// The folder, if it is a real one and can take so many more files.
    pub fn with_room_for(&self, files: usize, parent: &Path) -> Result<PathBuf> {
        let folder = parent.join(self.name);
        let unwritable = |error| Error::writing(&folder, error);
        match fs::create_dir(&folder) {
            Err(error) if error.kind() != ErrorKind::AlreadyExists => {
                return Err(unwritable(error));
            }
            _ => {}
        }
        if !folder.symlink_metadata().map_err(unwritable)?.is_dir() {
            fail!(
                "{} is a link or a file, and tripseal writes only into a real folder. Remove it.",
                folder.display()
            );
        }
        if folder.read_dir().map_err(unwritable)?.count() + files > self.most_files {
            let limit = number(self.most_files as u64);
            fail!(
                "{} would pass its limit of {limit} files. Delete those that are no longer needed.",
                folder.display()
            );
        }
        Ok(folder)
    }
}
