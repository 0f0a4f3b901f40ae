//! Watches a folder, has it sealed when it has changed, and says when the newest sealed file is behind it.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::listing::{Inputs, Listing};
use super::settings::{self, FILE_NAME};
use super::shelf::Shelf;
use super::{copying, sealing};
use crate::answer::context::Notice;
use crate::error::{Error, Result, fail};
use crate::mcp::source::Source;
use crate::model::words::{clip_to, inert, list, quoted};

const POLL: Duration = Duration::from_millis(250);
/// How long after a change a call would rather wait than answer from the older file.
const WORTH_WAITING: Duration = Duration::from_secs(15);
/// A full disk or a missing permission can be mended without changing any file.
const RETRY_AFTER: Duration = Duration::from_secs(60);
/// Looking at a huge folder, or failing to seal it, takes at most one part in this many of the time.
const REST_FACTOR: u32 = 20;
const NAMES_SHOWN: usize = 5;
const MAX_CAUSE_CHARS: usize = 2000;

pub struct Keeper {
    folder: PathBuf,
    shelf: Shelf,
    /// `None` while the newest sealed file is of the folder as it is.
    backlog: Mutex<Option<Backlog>>,
}

/// A state of the folder that is not sealed.
#[derive(Clone)]
struct Backlog {
    inputs: Inputs,
    unchanged_since: Instant,
    /// A file that keeps growing does not put this off.
    worth_waiting_until: Instant,
    obstacle: Option<Obstacle>,
}

#[derive(Clone)]
enum Obstacle {
    Copying(String),
    Failed { error: Error, retry_at: Instant },
}

impl Keeper {
    /// Returns at once. The folder is watched until the process ends.
    pub fn start(folder: &Path) -> Result<Arc<Self>> {
        let program = crate::cli::config::own_path()?;
        let folder = std::path::absolute(folder).map_err(|error| Error::reading(folder, error))?;
        let keeper = Arc::new(Self {
            shelf: Shelf::of(&folder),
            folder,
            backlog: Mutex::default(),
        });
        let watcher = keeper.clone();
        std::thread::spawn(move || watcher.watch(&program));
        Ok(keeper)
    }

    fn backlog(&self) -> MutexGuard<'_, Option<Backlog>> {
        self.backlog.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn watch(&self, program: &Path) {
        if self.shelf.newest().is_none() {
            // If the folder cannot be written, sealing will say so.
            let _ = settings::write_starter(&self.folder);
        }
        loop {
            let started = Instant::now();
            let seen = self.look();
            let rest = POLL
                .max(started.elapsed() * REST_FACTOR)
                .min(WORTH_WAITING / 3);
            if let Ok((listing, Some(backlog))) = seen
                && backlog.is_due(listing.settings.settle)
            {
                let obstacle = self.try_to_seal(program, &listing, &backlog);
                if let Some(now) = self
                    .backlog()
                    .as_mut()
                    .filter(|now| now.inputs == listing.inputs)
                {
                    now.obstacle = obstacle;
                }
            }
            std::thread::sleep(rest);
        }
    }

    /// Brings the backlog up to date with the folder.
    fn look(&self) -> Result<(Listing, Option<Backlog>)> {
        let mut backlog = self.backlog();
        let listing = Listing::of(&self.folder)?;
        if listing.exports.is_empty() && !listing.settings.has_timetable() {
            fail!("it holds no export. Put one in it, such as a .csv or .xlsx file of trips.");
        }
        let now = Instant::now();
        *backlog = match backlog.take() {
            _ if self.shelf.inputs().as_ref() == Some(&listing.inputs) => None,
            Some(same) if same.inputs == listing.inputs => Some(same),
            earlier => Some(Backlog {
                inputs: listing.inputs.clone(),
                unchanged_since: now,
                worth_waiting_until: match earlier {
                    _ if listing.settings.settle >= WORTH_WAITING => now,
                    Some(earlier) if earlier.obstacle.is_none() => earlier.worth_waiting_until,
                    _ => now + WORTH_WAITING,
                },
                obstacle: None,
            }),
        };
        Ok((listing, backlog.clone()))
    }

    fn try_to_seal(
        &self,
        program: &Path,
        listing: &Listing,
        backlog: &Backlog,
    ) -> Option<Obstacle> {
        let sealed = self.shelf.inputs().unwrap_or_default();
        let changed = Vec::from_iter(listing.inputs.changed_since(&sealed));
        let quiet = backlog.unchanged_since.elapsed();
        if let Some(objection) = copying::objection(&self.folder, &changed, quiet) {
            return Some(Obstacle::Copying(objection));
        }
        let started = Instant::now();
        let error = sealing::seal(program, &self.folder, &listing.inputs).err()?;
        let retry_at = Instant::now() + RETRY_AFTER.max(started.elapsed() * REST_FACTOR);
        Some(Obstacle::Failed { error, retry_at })
    }

    /// Why the newest sealed file is not of the folder as it is.
    fn explain(&self, backlog: &Backlog, listing: &Listing) -> String {
        let cause = match &backlog.obstacle {
            None => "The folder is being sealed now, or will be once its files stop changing. Ask again in a moment.".into(),
            Some(Obstacle::Copying(objection)) => objection.clone(),
            Some(Obstacle::Failed { error, .. }) => self.explain_failure(error, &listing.exports),
        };
        match self.shelf.inputs() {
            Some(sealed) => {
                let changed = backlog
                    .inputs
                    .changed_since(&sealed)
                    .into_iter()
                    .map(quoted);
                format!(
                    "Added, changed or removed since: {}. {cause}",
                    list(changed, NAMES_SHOWN)
                )
            }
            None => cause,
        }
    }

    /// `exports` are the folder's, of which the error may be about one.
    fn explain_failure(&self, error: &Error, exports: &[PathBuf]) -> String {
        let cause = inert(&clip_to(&error.to_string(), MAX_CAUSE_CHARS));
        let mut names = exports.iter().map(|path| path.to_string_lossy());
        let culprit = names.find(|name| cause.starts_with(&**name));
        let remedies = settings::remedies(&cause, culprit.as_deref());
        format!(
            "The folder {} could not be sealed: {cause}{remedies} It is tried again whenever a file there is added, \
             changed or removed.",
            self.folder.display(),
        )
    }
}

impl Backlog {
    fn is_due(&self, settle: Duration) -> bool {
        match self.obstacle {
            Some(Obstacle::Failed { retry_at, .. }) => Instant::now() >= retry_at,
            _ => self.unchanged_since.elapsed() >= settle,
        }
    }

    fn is_worth_waiting_for(&self) -> bool {
        self.obstacle.is_none() && Instant::now() < self.worth_waiting_until
    }
}

fn not_read(names: &[String]) -> Option<String> {
    (!names.is_empty()).then(|| {
        format!(
            "In the folder but not read: {}. Save an export as .csv or .xlsx. For any other file, add a line to \
             {FILE_NAME}: contract = \"NAME\" for a contract, realtime = \"NAME\" for a recorded feed, or \
             ignore = [\"NAME\"] if it is not needed.",
            list(names.iter().map(|name| quoted(name)), NAMES_SHOWN)
        )
    })
}

impl Source for Keeper {
    fn path(&self) -> Result<PathBuf> {
        let nothing = || {
            Error::Failed(format!(
                "nothing in {} is sealed yet.",
                self.folder.display()
            ))
        };
        self.shelf.newest().ok_or_else(nothing)
    }

    fn prepare(&self, is_unwanted: &dyn Fn() -> bool) -> Result<Notice> {
        let asked = Instant::now();
        let (behind, unread) = loop {
            match self.look() {
                Ok((_, Some(backlog)))
                    if backlog.is_worth_waiting_for()
                        && asked.elapsed() < WORTH_WAITING
                        && !is_unwanted() =>
                {
                    std::thread::sleep(POLL / 2);
                }
                Ok((listing, backlog)) => {
                    break (
                        backlog.map(|backlog| self.explain(&backlog, &listing)),
                        not_read(&listing.unread),
                    );
                }
                Err(error) => break (Some(self.explain_failure(&error, &[])), None),
            }
        };
        let mut notice = Notice::default();
        match (self.shelf.newest(), behind) {
            (None, behind) => {
                let why = Vec::from_iter(behind.into_iter().chain(unread));
                fail!("There is no sealed file to answer from. {}", why.join(" "));
            }
            (Some(older), Some(why)) => {
                let name = older.file_name().unwrap_or_default().display();
                notice.lead =
                    Some("This comes from an older sealed file, not from the folder as it is now.");
                notice.caveats.push(format!(
                    "This answer comes from the older file {name}. {why}"
                ));
            }
            (Some(_), None) => {}
        }
        notice.caveats.extend(self.shelf.revision());
        notice.caveats.extend(unread);
        Ok(notice)
    }

    fn remedy_for_broken_seal(&self) -> &'static str {
        " Or move that file out of its folder: the exports are then sealed again."
    }

    fn instructions(&self) -> &'static str {
        "\n- The user adds exports to a folder. Where an answer suggests an ingest flag such as --keep km, tell them to put \
         keep = \"km\" in that folder's tripseal.toml."
    }
}
