//! The sealed files of a folder, numbered in the order in which they were made. None is ever replaced or removed.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::listing::{Inputs, SHELF};
use super::revision;
use crate::error::{Error, Result};
use crate::store::open::{Sealed, open_unchecked};
use crate::store::staging::Staging;

pub struct Shelf(PathBuf);

/// What the newest file was made from, so that starting again need not seal again.
#[derive(Serialize, Deserialize)]
struct Record {
    file: String,
    inputs: Inputs,
    /// What it took back of the file before it, in words.
    revision: Option<String>,
}

impl Shelf {
    pub fn of(folder: &Path) -> Self {
        Self(folder.join(SHELF))
    }

    pub fn newest(&self) -> Option<PathBuf> {
        self.last().map(|(_, name)| self.0.join(name))
    }

    /// The number and name of the newest file.
    fn last(&self) -> Option<(u32, String)> {
        let numbered = |entry: fs::DirEntry| {
            let name = entry.file_name().into_string().ok()?;
            let (number, rest) = name.strip_suffix(".db")?.split_once('-')?;
            // A file that somebody put here, such as 2026-06.db, is not one of the series.
            let is_ours = rest.starts_with("to-") || rest == "undated";
            Some((number.parse().ok().filter(|_| is_ours)?, name))
        };
        fs::read_dir(&self.0)
            .ok()?
            .flatten()
            .filter_map(numbered)
            .max()
    }

    fn record_path(&self) -> PathBuf {
        self.0.join(".inputs.json")
    }

    fn record(&self) -> Option<Record> {
        let record: Record = serde_json::from_slice(&fs::read(self.record_path()).ok()?).ok()?;
        (record.file == self.last()?.1).then_some(record)
    }

    /// What the newest file was made from, if that is known.
    pub fn inputs(&self) -> Option<Inputs> {
        self.record().map(|record| record.inputs)
    }

    pub fn revision(&self) -> Option<String> {
        self.record()?.revision
    }

    /// Waits for any other tripseal that is sealing this folder.
    pub fn take_turn(&self) -> Result<Turn<'_>> {
        fs::create_dir_all(&self.0).map_err(|error| Error::writing(&self.0, error))?;
        Ok(Turn {
            shelf: self,
            record: Staging::begin(&self.record_path(), &[])?,
            draft: self.0.join(".next.db"),
        })
    }
}

/// The sole right to add to a shelf.
pub struct Turn<'a> {
    shelf: &'a Shelf,
    record: Staging,
    /// Where to seal. Nothing is served from there.
    pub draft: PathBuf,
}

impl Turn<'_> {
    /// Makes the draft the newest file, unless the newest has its very seal.
    pub fn keep(self, inputs: Inputs) -> Result<()> {
        let meta = open_unchecked(&self.draft)?.1;
        let is_same = |name: &str| {
            let path = self.shelf.0.join(name);
            open_unchecked(&path).is_ok_and(|(_, old)| old.text("seal") == meta.text("seal"))
                && Sealed::verify(&path).is_ok()
        };
        let (file, revision) = match self.shelf.last() {
            Some((_, name)) if is_same(&name) => (name, self.shelf.revision()),
            last => {
                let revision = self.revision(&inputs)?;
                let number = last.map_or(1, |(number, _)| u64::from(number) + 1);
                let dates = meta
                    .dates()
                    .map_or("undated".into(), |dates| format!("to-{}", dates.to));
                let name = format!("{number:04}-{dates}.db");
                let path = self.shelf.0.join(&name);
                fs::rename(&self.draft, &path).map_err(|error| Error::writing(&path, error))?;
                (name, revision)
            }
        };
        let record = Record {
            file,
            inputs,
            revision,
        };
        fs::write(self.record.path(), serde_json::to_vec(&record)?)
            .map_err(|error| Error::writing(&self.shelf.record_path(), error))?;
        self.record.publish(false)
    }

    fn revision(&self, inputs: &Inputs) -> Result<Option<String>> {
        let Some(earlier) = self.shelf.newest() else {
            return Ok(None);
        };
        let before = self.shelf.inputs();
        let changed = before
            .iter()
            .flat_map(|before| inputs.changed_since(before));
        revision::describe(&earlier, &self.draft, &Vec::from_iter(changed))
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.draft);
    }
}
