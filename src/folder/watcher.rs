//! Watches a folder, has it sealed when it has changed, and says when the newest sealed file is behind it.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread::Thread;
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use serde_json::Value;

use super::history::{History, Store};
use super::listing::{Hashes, Inputs, Listing, Version, changed};
use super::process::{self, Job};
use super::proposal::{self, Draft, Proposed};
use super::settings::{self, Flags, Settings};
use super::{as_of, copying, get_history, notices};
use crate::answer::checked_args::CheckedArgs;
use crate::answer::context::Notice;
use crate::answer::tool::Tool;
use crate::error::{Error, Result, fail};
use crate::mcp::source::{Prepared, Source};
use crate::model::day::Day;
use crate::model::words::{clip_to, inert};

const POLL: Duration = Duration::from_millis(250);
/// Sealing starts this long before the folder counts as settled, and is thrown away if it changes meanwhile.
const HEAD_START: Duration = Duration::from_millis(1900);
/// How long after a change a call would rather wait than answer from the older file.
const WORTH_WAITING: Duration = Duration::from_secs(15);
/// A full disk or a missing permission can be mended without changing any file.
const RETRY_AFTER: Duration = Duration::from_secs(60);
/// Looking at a huge folder, or failing to seal it, takes at most one part in this many of the time.
const REST_FACTOR: u32 = 20;
const MAX_CAUSE_CHARS: usize = 2000;

pub struct Watcher {
    folder: PathBuf,
    program: PathBuf,
    flags: &'static Flags,
    may_propose: bool,
    store: Store,
    state: Mutex<State>,
    thread: OnceLock<Thread>,
    proposing: Mutex<()>,
}

#[derive(Default)]
struct State {
    hashes: Hashes,
    history: Arc<History>,
    /// The version of its record, when that was read, and the newest file then.
    history_read: Option<(Version, SystemTime, Option<u32>)>,
    /// `None` while the newest sealed file is of the folder as it is.
    backlog: Option<Backlog>,
}

/// A state of the folder that is not sealed.
#[derive(Clone)]
struct Backlog {
    inputs: Inputs,
    settle: Duration,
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

/// The folder and its sealed files at one moment.
struct View {
    newest: Option<(u32, PathBuf)>,
    history: Arc<History>,
    /// `Err` if the folder or its settings cannot be read.
    backlog: Result<Option<Backlog>>,
}

impl Watcher {
    /// Returns at once. The folder is watched until the process ends. `program` is tripseal itself.
    pub fn start(
        folder: &Path,
        program: PathBuf,
        flags: &'static Flags,
        may_propose: bool,
    ) -> Result<Arc<Self>> {
        let folder = std::path::absolute(folder).map_err(|error| Error::reading(folder, error))?;
        let watcher = Arc::new(Self {
            store: Store::of(&folder),
            folder,
            program,
            flags,
            may_propose,
            state: Mutex::default(),
            thread: OnceLock::new(),
            proposing: Mutex::default(),
        });
        let own = watcher.clone();
        let thread = std::thread::spawn(move || own.watch());
        watcher.thread.get_or_init(|| thread.thread().clone());
        Ok(watcher)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn watch(&self) {
        if self.store.newest().is_none() {
            // If the folder cannot be written, sealing will say so.
            let _ = settings::write_starter(&self.folder);
        }
        loop {
            let started = Instant::now();
            let view = self.look();
            let mut rest = POLL
                .max(started.elapsed() * REST_FACTOR)
                .min(WORTH_WAITING / 3);
            match view.backlog {
                Ok(Some(backlog)) if backlog.is_due() => {
                    let obstacle = self.try_to_seal(&backlog, &view.history);
                    if let Some(now) = self
                        .state()
                        .backlog
                        .as_mut()
                        .filter(|now| now.inputs == backlog.inputs)
                    {
                        now.obstacle = obstacle;
                    }
                }
                Ok(Some(backlog)) if backlog.is_worth_waiting_for() => rest = POLL / 2,
                _ => {}
            }
            std::thread::park_timeout(rest);
        }
    }

    fn look(&self) -> View {
        let mut state = self.state();
        // In this order, because a file's record is written before the file.
        let newest = self.store.newest();
        let number = newest.as_ref().map(|(number, _)| *number);
        let version = Version::of(&self.store.record_path());
        let is_known = state
            .history_read
            .as_ref()
            .is_some_and(|(known, at, then)| {
                Some(known) == version.as_ref() && known.vouches_for(*at) && *then == number
            });
        if !is_known {
            state.history_read = version.map(|version| (version, SystemTime::now(), number));
            state.history = Arc::new(self.store.history());
        }
        View {
            backlog: self.update_backlog(&mut state, number),
            history: state.history.clone(),
            newest,
        }
    }

    fn update_backlog(&self, state: &mut State, newest: Option<u32>) -> Result<Option<Backlog>> {
        let settings = Settings::of(&self.folder, self.flags)?;
        let inputs = Listing::of(&self.folder, &settings, &mut state.hashes)?.inputs;
        let now = Instant::now();
        let current = state.history.current.as_ref();
        state.backlog = match state.backlog.take() {
            _ if current.is_some_and(|current| current.is_of(&inputs, newest)) => None,
            Some(same) if same.inputs == inputs => Some(same),
            earlier => Some(Backlog {
                inputs,
                settle: settings.settle,
                unchanged_since: now,
                worth_waiting_until: match earlier {
                    _ if settings.settle >= WORTH_WAITING => now,
                    Some(earlier) if earlier.obstacle.is_none() => earlier.worth_waiting_until,
                    _ => now + WORTH_WAITING,
                },
                obstacle: None,
            }),
        };
        Ok(state.backlog.clone())
    }

    fn run<T: serde::de::DeserializeOwned>(&self, job: &Job) -> Result<T> {
        let hashes = self.state().hashes.clone();
        process::run(&self.program, &self.folder, job, &hashes)
    }

    fn try_to_seal(&self, backlog: &Backlog, history: &History) -> Option<Obstacle> {
        let none = Inputs::new();
        let sealed = history
            .current
            .as_ref()
            .map_or(&none, |current| &current.inputs);
        let changed = Vec::from_iter(changed(sealed, &backlog.inputs));
        let quiet = backlog.unchanged_since.elapsed();
        if let Some(objection) = copying::objection(&self.folder, &changed, quiet) {
            return Some(Obstacle::Copying(objection));
        }
        // A call may wait for this, whatever stood in its way before.
        self.state().backlog.iter_mut().for_each(|now| {
            drop(
                now.obstacle
                    .take_if(|old| matches!(old, Obstacle::Copying(_))),
            )
        });
        let started = Instant::now();
        let job = Job::Seal {
            inputs: backlog.inputs.clone(),
            wait: backlog.settle.saturating_sub(quiet),
        };
        let error = self.run::<()>(&job).err()?;
        let retry_at = Instant::now() + RETRY_AFTER.max(started.elapsed() * REST_FACTOR);
        Some(Obstacle::Failed { error, retry_at })
    }

    /// Waits a little for a sealing that is on its way.
    fn settled(&self, is_unwanted: &dyn Fn() -> bool) -> View {
        let asked = Instant::now();
        let mut is_first = true;
        loop {
            let view = self.look();
            let is_coming =
                matches!(&view.backlog, Ok(Some(backlog)) if backlog.is_worth_waiting_for());
            if !is_coming || asked.elapsed() >= WORTH_WAITING || is_unwanted() {
                return view;
            }
            if std::mem::take(&mut is_first) {
                self.thread.get().into_iter().for_each(Thread::unpark);
            }
            std::thread::sleep(POLL / 4);
        }
    }

    /// Why the newest sealed file is not of the folder as it is.
    fn why_behind(&self, view: &View) -> Option<String> {
        let failure = |error: &Error| {
            format!(
                "The folder {} could not be sealed: {} It is tried again whenever a file there is added, changed or removed.",
                self.folder.display(),
                inert(&clip_to(
                    &error.to_string().replace('\n', " "),
                    MAX_CAUSE_CHARS
                ))
            )
        };
        let backlog = match &view.backlog {
            Ok(backlog) => backlog.as_ref()?,
            Err(error) => return Some(failure(error)),
        };
        let cause = match &backlog.obstacle {
            None => "The folder is being sealed now, or will be once its files stop changing. Ask again in a moment.".into(),
            Some(Obstacle::Copying(objection)) => objection.clone(),
            Some(Obstacle::Failed { error, .. }) => failure(error),
        };
        let current = view.history.current.iter();
        let changed =
            Vec::from_iter(current.flat_map(|current| changed(&current.inputs, &backlog.inputs)));
        Some(match changed.is_empty() {
            true => cause,
            false => format!(
                "Added, changed or removed since: {}. {cause}",
                notices::names(changed)
            ),
        })
    }

    fn notice(&self) -> Notice {
        let (flags, may_propose) = (self.flags, self.may_propose);
        Notice {
            instead_of_flag: Some(Arc::new(move |message| {
                notices::instead_of_flag(flags, may_propose, message)
            })),
            ..Notice::default()
        }
    }

    fn as_it_is(&self, view: View) -> Result<Prepared> {
        let behind = self.why_behind(&view);
        let Some((number, path)) = view.newest else {
            let why = behind.unwrap_or_default();
            let remedy =
                notices::instead_of_flag(self.flags, self.may_propose, &why).unwrap_or_default();
            fail!(
                "{}",
                format!("There is no sealed file to answer from. {why} {remedy}").trim_end()
            );
        };
        let mut notice = self.notice();
        if let Some(why) = behind {
            let name = path.file_name().unwrap_or_default().display();
            notice.lead = Some(
                "This comes from an older sealed file, not from the folder as it is now.".into(),
            );
            notice.caveats.push(format!(
                "This answer comes from the older file {name}. {why}"
            ));
        }
        if let Some(current) = view
            .history
            .current
            .as_ref()
            .filter(|current| current.number == number)
        {
            notice.caveats.extend(current.unused.faults_in_words());
            notice.caveats.extend(current.unused.others_in_words());
            notice.dated.clone_from(&current.conflicts);
        }
        notice
            .dated
            .extend(notices::revisions(&view.history, number));
        Ok(Prepared {
            path,
            notice,
            only_dates: None,
        })
    }

    fn as_it_was(&self, history: &History, as_of: &str) -> Result<Prepared> {
        let now = Day::containing(
            UNIX_EPOCH
                .elapsed()
                .map_or(0, |since| since.as_secs() as i64),
        );
        // East of Greenwich, the last sealing may be of tomorrow.
        let today = history
            .sealings
            .last()
            .and_then(|last| last.sealed_on)
            .map_or(now, |last| last.max(now));
        let sealing = as_of::find(history, as_of, today)?;
        let number = sealing.number;
        let failure = match self.store.files().contains_key(&number) {
            true => None,
            false => self.run::<()>(&Job::Restore { number }).err(),
        };
        let mut notice = self.notice();
        let made = sealing
            .sealed_on
            .map(|day| format!(", made on {day}"))
            .unwrap_or_default();
        notice.lead = Some(format!("This is as of sealing {number}{made}."));
        let next = self.store.files().split_off(&number).pop_first();
        let is_only_added_to = |next: u32| {
            let mut since = history
                .sealings
                .iter()
                .filter(|own| own.number > number && own.number <= next);
            since.all(|own| own.revision.is_none() && own.release.is_some())
        };
        let cause = failure.map(|error| error.to_string()).unwrap_or_default();
        let Some((next, path)) = next.filter(|(next, _)| is_only_added_to(*next)) else {
            fail!(
                "The file of sealing {number} is gone, and cannot be made again: {cause} get_history says which are kept."
            );
        };
        if next != number {
            notice.lead = Some(format!(
                "This is from sealing {next}, in place of {number}."
            ));
            notice.caveats.push(format!(
                "The file of sealing {number} was not kept, and cannot be made again: {cause} This comes from sealing \
                 {next}, which only added trips to it; get_history says on which dates. Dates are held to those of \
                 sealing {number}, but a statement's period is always whole."
            ));
        }
        notice.dated.extend(notices::revisions(history, u32::MAX));
        Ok(Prepared {
            path,
            notice,
            only_dates: sealing.dates.filter(|_| next != number),
        })
    }
}

impl Backlog {
    fn is_due(&self) -> bool {
        match self.obstacle {
            Some(Obstacle::Failed { retry_at, .. }) => Instant::now() >= retry_at,
            _ => self.unchanged_since.elapsed() + HEAD_START >= self.settle,
        }
    }

    fn is_worth_waiting_for(&self) -> bool {
        self.obstacle.is_none() && Instant::now() < self.worth_waiting_until
    }
}

impl Source for Watcher {
    fn path(&self) -> Result<PathBuf> {
        match self.store.newest() {
            Some((_, path)) => Ok(path),
            None => fail!("nothing in {} is sealed yet.", self.folder.display()),
        }
    }

    fn prepare(&self, as_of: Option<&str>, is_unwanted: &dyn Fn() -> bool) -> Result<Prepared> {
        let view = self.settled(is_unwanted);
        match as_of {
            Some(as_of) => self.as_it_was(&view.history, as_of),
            None => self.as_it_is(view),
        }
    }

    fn propose(&self, given: &CheckedArgs, is_unwanted: &dyn Fn() -> bool) -> Result<Value> {
        let Draft { kind, text, file } = given.question()?;
        self.settled(is_unwanted);
        // One at a time, so that two never take the same number.
        let _turn = self
            .proposing
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        let proposed = match text {
            Some(text) => proposal::propose(&self.folder, kind, &text, |name| {
                let (name, text) = (name.into(), text.clone());
                self.run(&Job::TryDraft { kind, name, text })
            })?,
            None => {
                let (about, text): (String, String) = self.run(&Job::StartDraft { kind, file })?;
                Proposed::to_start_from(about, &text)
            }
        };
        Ok(serde_json::to_value(proposed)?)
    }

    fn history_tool(&self) -> Option<&'static Tool> {
        Some(&get_history::TOOL)
    }

    fn remedy_for_broken_seal(&self) -> &'static str {
        " Or move that file out of its folder: the exports are then sealed again."
    }

    fn instructions(&self) -> &'static str {
        "\n- The user adds files to a folder. Earlier figures: get_history, as_of."
    }
}
