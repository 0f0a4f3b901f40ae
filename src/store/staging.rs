//! Writes a file whole or not at all.
//!
//! The work happens under a hidden name beside the target, guarded by a lock file, and is renamed into
//! place once it is on disk. Both names are fixed, so the next run clears whatever a killed one left.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::threads::side_by_side;
use crate::error::{Error, Result, fail};

const SYNC_EVERY: Duration = Duration::from_millis(250);

/// The hidden files of this process, for [`abandon_all`].
static LITTER: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn litter() -> MutexGuard<'static, Vec<PathBuf>> {
    LITTER.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Removes every unfinished file and ends the process, for a signal handler.
pub fn abandon_all(exit_code: i32) -> ! {
    let litter = litter();
    for path in litter.iter() {
        let _ = remove_if_present(path);
    }
    std::process::exit(exit_code)
}

pub struct Staging {
    target: PathBuf,
    partial: PathBuf,
    lock_path: PathBuf,
    _lock: Option<File>,
}

impl Staging {
    /// Waits for any other writer of `target`. Refuses a target that is one of `inputs`.
    pub fn begin(target: &Path, inputs: &[PathBuf]) -> Result<Self> {
        if target.exists() && !target.is_file() {
            fail!(
                "{} is not an ordinary file. Name a file to write.",
                target.display()
            );
        }
        // Writing through a link replaces the file that it points to, not the link.
        let target = if target.is_symlink() {
            fs::canonicalize(target).map_err(|error| leads_nowhere(target, error))?
        } else {
            target.into()
        };
        let hidden = |ending: &str| {
            let mut name = OsString::from(".");
            name.extend([target.file_name().unwrap_or_default(), ending.as_ref()]);
            target.with_file_name(name)
        };
        let mut partial = hidden(".partial");
        let lock_path = hidden(".lock");
        for input in inputs.iter().filter(|input| input.is_file()) {
            if [&target, &partial, &lock_path]
                .iter()
                .any(|ours| same_file::is_same_file(ours, input).unwrap_or(false))
            {
                fail!(
                    "{} is an input, and an input is never overwritten. Name another file to write.",
                    input.display()
                );
            }
        }
        let is_target =
            |stdin| same_file::Handle::from_path(&target).is_ok_and(|target| target == stdin);
        if same_file::Handle::stdin().is_ok_and(is_target) {
            fail!(
                "{} is standard input, and an input is never overwritten.",
                target.display()
            );
        }
        let lock = lock(&lock_path).map_err(|error| Error::writing(&target, error))?;
        if lock.is_none() {
            // Writers that cannot take turns must not share a file.
            partial = hidden(&format!(".{:016x}.partial", fastrand::u64(..)));
        }
        litter().extend([partial.clone(), lock_path.clone()]);
        let staging = Self {
            target,
            partial,
            lock_path,
            _lock: lock,
        };
        remove_if_present(&staging.partial)
            .map_err(|error| Error::writing(&staging.target, error))?;
        Ok(staging)
    }

    /// Where to write.
    /// Does `write`, while the disk takes what it has written so far. That leaves little for [`Self::publish`] to wait for.
    pub fn syncing<T>(&self, write: impl FnOnce() -> Result<T>) -> Result<T> {
        let (writing, ended) = mpsc::channel::<()>();
        let path = self.path();
        let keep_up = move || {
            while ended.recv_timeout(SYNC_EVERY) == Err(RecvTimeoutError::Timeout) {
                // The writer may not have made it yet.
                File::options()
                    .write(true)
                    .open(path)
                    .map_or(Ok(()), |file| sync(&file))?;
            }
            Ok::<_, io::Error>(())
        };
        let write = move || {
            let _writing = writing;
            write()
        };
        let (written, synced) = side_by_side(write, keep_up);
        // A later sync need not repeat a failure.
        written.and_then(|written| {
            synced
                .map(|()| written)
                .map_err(|error| Error::writing(&self.target, error))
        })
    }

    pub fn path(&self) -> &Path {
        &self.partial
    }

    /// Syncs the file, renames it over the target and syncs the folder.
    pub fn publish(&self, read_only: bool) -> Result<()> {
        self.move_into_place(read_only).map_err(|error| match error.kind() {
            io::ErrorKind::ResourceBusy => Error::Failed(format!(
                "cannot replace {}: another program has it open. Close that and try again; nothing was changed.",
                self.target.display()
            )),
            _ => Error::writing(&self.target, error),
        })
    }

    fn move_into_place(&self, read_only: bool) -> io::Result<()> {
        let file = File::options().write(true).open(&self.partial)?;
        if read_only {
            set_read_only(&self.partial, true)?;
        } else if let Ok(old) = fs::metadata(&self.target) {
            // A file that was made private stays so.
            file.set_permissions(old.permissions()).ok();
        }
        sync(&file)?;
        drop(file);
        replace(&self.partial, &self.target)?;
        // Left by an edit of an old database, these would be applied to the new one. Beside any other file they
        // are not ours.
        if super::open::is_sqlite(&self.target) {
            super::open::side_files(&self.target)
                .iter()
                .try_for_each(|side| remove_if_present(side))?;
        }
        sync_folder(&self.target)
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        let mut litter = litter();
        for path in [&self.partial, &self.lock_path] {
            let _ = remove_if_present(path);
            litter.retain(|other| other != path);
        }
    }
}

/// What the link was meant for may be on a disk that is not mounted, so neither it nor its target is written.
fn leads_nowhere(link: &Path, cause: io::Error) -> Error {
    Error::Failed(format!(
        "{} is a link to {}, which cannot be reached: {cause}. Name that file itself, or remove the link; \
         nothing was changed.",
        link.display(),
        fs::read_link(link).unwrap_or_default().display()
    ))
}

/// Whether a drive lacks the call, as some network shares lack locks and full syncs.
fn is_unsupported(error: &io::Error) -> bool {
    // ENOTTY, ENOTSUP and ENOLCK have no kind of their own.
    let codes: &[i32] = match std::env::consts::OS {
        "macos" => &[25, 45, 77],
        "linux" => &[25, 37, 95],
        _ => &[],
    };
    matches!(
        error.kind(),
        io::ErrorKind::Unsupported | io::ErrorKind::InvalidInput
    ) || error
        .raw_os_error()
        .is_some_and(|code| codes.contains(&code))
}

/// Waits until `file` is on the disk, where the drive can tell.
pub fn sync(file: &File) -> io::Result<()> {
    match file.sync_all() {
        Err(error) if is_unsupported(&error) => Ok(()),
        synced => synced,
    }
}

/// `None` on a drive that has no locks.
fn lock(path: &Path) -> io::Result<Option<File>> {
    loop {
        let file = File::options()
            .create(true)
            .truncate(false)
            .write(true)
            .open(path)?;
        match file.lock() {
            Err(error) if is_unsupported(&error) => return Ok(None),
            locked => locked?,
        }
        // The holder before us removes the file as it leaves, and a lock on a removed file guards nothing.
        let held = same_file::Handle::from_file(file.try_clone()?)?;
        if same_file::Handle::from_path(path).is_ok_and(|current| current == held) {
            return Ok(Some(file));
        }
    }
}

fn set_read_only(path: &Path, read_only: bool) -> io::Result<()> {
    let mut permissions = fs::metadata(path)?.permissions();
    permissions.set_readonly(read_only);
    fs::set_permissions(path, permissions)
}

pub fn remove_if_present(path: &Path) -> io::Result<()> {
    // Windows may refuse to remove a read-only file.
    if cfg!(windows) {
        let _ = set_read_only(path, false);
    }
    fs::remove_file(path).or_else(|error| {
        if error.kind() == io::ErrorKind::NotFound {
            Ok(())
        } else {
            Err(error)
        }
    })
}

#[cfg(not(windows))]
fn replace(partial: &Path, target: &Path) -> io::Result<()> {
    fs::rename(partial, target)
}

/// Windows replaces neither a read-only file nor an open one, so this waits for `serve` to finish an answer.
#[cfg(windows)]
fn replace(partial: &Path, target: &Path) -> io::Result<()> {
    use std::time::{Duration, Instant};
    const PATIENCE: Duration = Duration::from_secs(10);
    const ACCESS_DENIED: i32 = 5;
    const SHARING_VIOLATION: i32 = 32;

    let was_read_only = fs::metadata(target).is_ok_and(|old| old.permissions().readonly());
    if was_read_only {
        set_read_only(target, false)?;
    }
    let started = Instant::now();
    let failure = loop {
        let Err(error) = fs::rename(partial, target) else {
            return Ok(());
        };
        if !matches!(
            error.raw_os_error(),
            Some(ACCESS_DENIED | SHARING_VIOLATION)
        ) {
            break error;
        }
        if started.elapsed() > PATIENCE {
            break io::ErrorKind::ResourceBusy.into();
        }
        std::thread::sleep(Duration::from_millis(1));
    };
    if was_read_only {
        set_read_only(target, true)?;
    }
    Err(failure)
}

#[cfg(unix)]
fn sync_folder(file: &Path) -> io::Result<()> {
    let absolute = std::path::absolute(file)?;
    sync(&File::open(absolute.parent().unwrap_or(&absolute))?)
}

/// Windows cannot open a folder as a file; NTFS journals the rename itself.
#[cfg(not(unix))]
fn sync_folder(_file: &Path) -> io::Result<()> {
    Ok(())
}
