//! Why a job could not go on. A bad row is never an error: it is a flag.

use std::fmt::Display;
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::sync::Once;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

/// A failure, with a message that names the place, the cause and the remedy.
#[derive(Debug, Clone, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The job failed. Exit code 1.
    #[error("{0}")]
    Failed(String),
    /// An argument was not understood. Exit code 2.
    #[error("{0}")]
    Usage(String),
    /// The file is not what was sealed. Exit code 4.
    #[error("{0}")]
    SealBroken(String),
    /// Sealing failed because of one source. Exit code 1.
    #[doc(hidden)]
    #[error("{message}")]
    InSource { source_id: u16, message: String },
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// Names the source without which this failure would not have come, so that a folder can set it aside.
    pub(crate) fn in_source(self, source_id: u16) -> Self {
        match self {
            Self::Failed(message) => Self::InSource { source_id, message },
            other => other,
        }
    }

    pub(crate) fn reading(path: &Path, cause: impl Display) -> Self {
        Self::Failed(format!(
            "cannot read {}: {cause}. Check the path and its permissions.",
            path.display()
        ))
    }

    pub(crate) fn writing(path: &Path, cause: impl Display) -> Self {
        Self::Failed(format!(
            "cannot write {}: {cause}. Check that the folder exists, is writable and has free space; \
             nothing was changed.",
            path.display()
        ))
    }
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        Self::Failed(format!("SQLite: {error}"))
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self::Failed(format!("JSON: {error}"))
    }
}

/// Calls a library that panics where it should fail, and gives `None` if it did. The caller words the error, so
/// the panic is not printed, on whichever of the library's threads it happens.
pub(crate) fn contained<T>(work: impl FnOnce() -> T) -> Option<T> {
    static RUNNING: AtomicUsize = AtomicUsize::new(0);
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let print = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if RUNNING.load(SeqCst) == 0 {
                print(panic);
            }
        }));
    });
    RUNNING.fetch_add(1, SeqCst);
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    RUNNING.fetch_sub(1, SeqCst);
    outcome.ok()
}

/// Returns [`Error::Failed`] with a formatted message.
macro_rules! fail {
    ($($message:tt)*) => { return Err($crate::error::Error::Failed(format!($($message)*)).into()) };
}

/// Returns [`Error::Usage`] with a formatted message.
macro_rules! misuse {
    ($($message:tt)*) => { return Err($crate::error::Error::Usage(format!($($message)*)).into()) };
}

pub(crate) use {fail, misuse};
