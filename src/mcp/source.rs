//! Where the sealed file comes from.

use std::path::PathBuf;

use crate::answer::context::Notice;
use crate::error::{Error, Result};

pub trait Source: Send + Sync {
    /// The file to answer from now. It never waits.
    fn path(&self) -> Result<PathBuf>;

    /// Comes before each call, and may wait for a newer file. Gives what the answer must say of its file.
    fn prepare(&self, _is_unwanted: &dyn Fn() -> bool) -> Result<Notice> {
        Ok(Notice::default())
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
