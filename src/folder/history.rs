//! A folder's sealed files, numbered in the order in which they were made, and the record of each.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::listing::{Hashes, Inputs, Listing};
use super::revision::Revision;
use super::settings::Settings;
use crate::answer::context::DatedNote;
use crate::error::{Error, Result};
use crate::ingest::folder::files::{Found, SEALED, under};
use crate::ingest::folder::unused::Unused;
use crate::model::day::{DateRange, Day};
use crate::store::open::open_unchecked;
use crate::store::set_aside::SetAside;
use crate::store::source::SourceKind;
use crate::store::staging::{Staging, remove_if_present};

pub const RELEASE: &str = env!("CARGO_PKG_VERSION");
const RECORD: &str = "history.json";
const NEWEST_KEPT: usize = 3;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct History {
    pub sealings: Vec<Sealing>,
    /// The hash of each file that the folder has held, in the order in which it first saw them.
    pub seen: Vec<String>,
    pub current: Option<Current>,
}

/// What the newest file was made from, so that starting again need not seal again.
#[derive(Clone, Serialize, Deserialize)]
pub struct Current {
    pub number: u32,
    pub release: String,
    pub inputs: Inputs,
    pub unused: Unused,
    pub conflicts: Vec<DatedNote>,
}

impl Current {
    /// Whether the `newest` file is what sealing `inputs` would give.
    pub fn is_of(&self, inputs: &Inputs, newest: Option<u32>) -> bool {
        Some(self.number) == newest && self.release == RELEASE && self.inputs == *inputs
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Sealing {
    pub number: u32,
    pub seal: String,
    /// `None` for a file that was found with no record, of which little else is known.
    pub release: Option<String>,
    /// By the exports' own clock.
    pub sealed_on: Option<Day>,
    pub dates: Option<DateRange>,
    pub clean_count: u64,
    /// How its sources differ from those of the sealing before, which gives every list in little space.
    pub added: Vec<Listed>,
    pub removed: Vec<Listed>,
    /// Those of the added exports' trips.
    pub added_dates: Vec<DateRange>,
    pub set_aside: Vec<SetAside>,
    /// A hash of the sealed settings.
    pub settings: String,
    /// `None` where it only added to the sealing before.
    pub revision: Option<Revision>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Listed {
    pub kind: SourceKind,
    pub name: String,
    pub sha256: String,
    /// A hash of the options and the profile that it was read with.
    pub reading: String,
}

impl Sealing {
    pub fn file_name(&self) -> String {
        let dates = self
            .dates
            .map_or("undated".into(), |dates| format!("to-{}", dates.to));
        format!("{:04}-{dates}.db", self.number)
    }
}

impl History {
    /// Of the sealing at `place`, in no order.
    pub fn sources(&self, place: usize) -> Vec<Listed> {
        let mut all = Vec::new();
        for sealing in self.sealings.iter().take(place + 1) {
            all = without(all, &sealing.removed);
            all.extend(sealing.added.iter().cloned());
        }
        all
    }

    pub fn revised_dates(&self) -> Vec<DateRange> {
        let revisions = self.sealings.iter().flat_map(|sealing| &sealing.revision);
        revisions
            .flat_map(|revision| revision.dates.clone())
            .collect()
    }

    /// The sealings that the next only added to, and that are neither new nor a month's last.
    fn spare(&self) -> impl Iterator<Item = u32> {
        let old = self.sealings.len().saturating_sub(NEWEST_KEPT);
        let months = |sealing: &Sealing| {
            [sealing.dates.map(|dates| dates.to), sealing.sealed_on].map(|day| day.map(Day::month))
        };
        let pairs = self
            .sealings
            .iter()
            .zip(self.sealings.iter().skip(1))
            .take(old);
        let is_spare = move |(own, next): &(&Sealing, &Sealing)| {
            // Only the release that sealed a file can make it again.
            own.release.as_deref() == Some(RELEASE)
                && next.revision.is_none()
                && months(own) == months(next)
        };
        pairs.filter(is_spare).map(|(own, _)| own.number)
    }
}

/// `all`, less one of its items for each of `others`.
pub fn without<T: Ord>(mut all: Vec<T>, others: &[T]) -> Vec<T> {
    let mut left = BTreeMap::<_, usize>::new();
    others
        .iter()
        .for_each(|other| *left.entry(other).or_default() += 1);
    all.retain(|item| match left.get_mut(item).filter(|left| **left > 0) {
        Some(left) => {
            *left -= 1;
            false
        }
        None => true,
    });
    all
}

/// A folder's `sealed/`.
pub struct Store(pub PathBuf);

impl Store {
    pub fn of(folder: &Path) -> Self {
        Self(under(folder, SEALED))
    }

    /// The one that the file at `sealed` is in.
    pub fn around(sealed: &Path) -> Self {
        Self(sealed.with_file_name("."))
    }

    pub fn record_path(&self) -> PathBuf {
        self.0.join(RECORD)
    }

    /// By number.
    pub fn files(&self) -> BTreeMap<u32, PathBuf> {
        let numbered = |entry: fs::DirEntry| {
            let name = entry.file_name().into_string().ok()?;
            let (number, rest) = name.strip_suffix(".db")?.split_once('-')?;
            // A file that somebody put here, such as 2026-06.db, is not one of the series.
            let is_ours = rest.starts_with("to-") || rest == "undated";
            Some((number.parse().ok().filter(|_| is_ours)?, entry.path()))
        };
        let entries = fs::read_dir(&self.0).into_iter().flatten().flatten();
        entries.filter_map(numbered).collect()
    }

    pub fn newest(&self) -> Option<(u32, PathBuf)> {
        self.files().pop_last()
    }

    /// With any file that has no record, as those of release 0.2 have not.
    pub fn history(&self) -> History {
        let record = fs::read(self.record_path()).unwrap_or_default();
        let mut history: History = serde_json::from_slice(&record).unwrap_or_default();
        let last = history.sealings.last().map_or(0, |last| last.number);
        for (number, path) in self
            .files()
            .into_iter()
            .filter(|(number, _)| *number > last)
        {
            let meta = open_unchecked(&path)
                .map(|(_, meta)| meta)
                .unwrap_or_default();
            let written = path.metadata().and_then(|file| file.modified()).ok();
            let written = written.and_then(|time| time.duration_since(std::time::UNIX_EPOCH).ok());
            history.sealings.push(Sealing {
                number,
                seal: meta.text("seal").unwrap_or_default().into(),
                sealed_on: written.map(|since| Day::containing(since.as_secs() as i64)),
                dates: meta.dates(),
                ..Sealing::default()
            });
        }
        history
    }

    /// Waits for any other tripseal that is sealing this folder.
    pub fn take_turn(&self) -> Result<Turn<'_>> {
        fs::create_dir_all(&self.0).map_err(|error| Error::writing(&self.0, error))?;
        let record = Staging::begin(&self.record_path(), &[])?;
        Ok(Turn {
            store: self,
            draft: record.path().with_extension("db"),
            record,
        })
    }
}

/// The sole right to add to a store.
pub struct Turn<'a> {
    store: &'a Store,
    record: Staging,
    /// Where to seal. Nothing is served from there.
    pub draft: PathBuf,
}

impl Turn<'_> {
    pub fn write(&self, history: &History) -> Result<()> {
        fs::write(self.record.path(), serde_json::to_vec(history)?)
            .map_err(|error| Error::writing(&self.store.record_path(), error))?;
        self.record.publish(false)
    }

    /// Gives the draft its place.
    pub fn publish(&self, sealing: &Sealing) -> Result<()> {
        let path = self.store.0.join(sealing.file_name());
        fs::rename(&self.draft, &path).map_err(|error| Error::writing(&path, error))
    }

    /// Removes the files that can be made again, unless one was signed or a document came from it.
    pub fn prune(&self, history: &History) {
        let files = self.store.files();
        for path in history.spare().filter_map(|number| files.get(&number)) {
            let is_marked = [KEEP_ENDING, "sig"]
                .iter()
                .any(|ending| path.with_added_extension(ending).exists());
            if !is_marked {
                // One that is open now goes at a later sealing.
                let _ = remove_if_present(path);
            }
        }
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        let _ = remove_if_present(&self.draft);
    }
}

const KEEP_ENDING: &str = "keep";

/// Marks the file at `sealed` as one that a document came from, if it is a served folder's.
pub fn keep(sealed: &Path) {
    if is_of_served_folder(sealed) {
        // Whoever cannot write there can still have the document, and its file can be made again.
        let _ = fs::File::create_new(sealed.with_added_extension(KEEP_ENDING));
    }
}

pub fn is_of_served_folder(sealed: &Path) -> bool {
    Store::around(sealed).record_path().is_file()
}

/// The files in the order in which the folder saw them. `None` if it has never been served.
pub fn files_as_seen(folder: &Path, settings: &Settings) -> Result<Option<Vec<Found>>> {
    let mut seen = Store::of(folder).history().seen;
    if seen.is_empty() {
        return Ok(None);
    }
    let listing = Listing::of(folder, settings, &mut Hashes::default())?;
    listing.note_arrivals(&mut seen, true);
    Ok(Some(listing.in_order(&seen)))
}
