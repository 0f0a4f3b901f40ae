//! Where the sealed file comes from.

use std::path::PathBuf;

use serde_json::Value;

use crate::answer::argument::Argument;
use crate::answer::checked_args::CheckedArgs;
use crate::answer::context::Notice;
use crate::answer::tool::Tool;
use crate::error::{Error, Result, fail};
use crate::model::day::DateRange;

/// Every tool takes it where the source has a history.
pub const AS_OF: Argument =
    Argument::text("An earlier sealing's number, or a date.").named("as_of");

/// The file for one call.
pub struct Prepared {
    pub path: PathBuf,
    /// What the answer must say of it.
    pub notice: Notice,
    /// Where it stands in for an earlier file, the dates that that had.
    pub only_dates: Option<DateRange>,
}

pub trait Source: Send + Sync {
    /// The file to answer from now. It never waits.
    fn path(&self) -> Result<PathBuf>;

    /// Comes before each call, and may wait for a newer file.
    fn prepare(&self, _as_of: Option<&str>, _is_unwanted: &dyn Fn() -> bool) -> Result<Prepared> {
        Ok(Prepared {
            path: self.path()?,
            notice: Notice::default(),
            only_dates: None,
        })
    }

    /// Answers `propose_change`.
    fn propose(&self, _given: &CheckedArgs, _is_unwanted: &dyn Fn() -> bool) -> Result<Value> {
        fail!("only a served folder takes proposals.")
    }

    /// A folder has one.
    fn history_tool(&self) -> Option<&'static Tool> {
        None
    }

    fn is_folder(&self) -> bool {
        self.history_tool().is_some()
    }

    fn remedy_for_broken_seal(&self) -> &'static str {
        ""
    }

    /// To follow the server's own.
    fn instructions(&self) -> &'static str {
        ""
    }
}

impl Source for PathBuf {
    fn path(&self) -> Result<PathBuf> {
        Ok(self.clone())
    }
}

/// There is no file, and every call says why: someone with no terminal would never see the server exit.
impl Source for Error {
    fn path(&self) -> Result<PathBuf> {
        Err(self.clone())
    }
}
