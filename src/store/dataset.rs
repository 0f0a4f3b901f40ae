//! A verified file, with the little that every question needs held in memory.

use std::path::Path;
use std::sync::{Mutex, PoisonError};

use rusqlite::Connection;

use crate::error::Result;
use crate::model::capability::Capabilities;
use crate::model::policy::Policy;
use crate::questions::scope::routes::Routes;
use crate::store::open::Sealed;

/// Windows cannot replace a file that SQLite has open, so there an idle connection would block every ingest.
const KEEPS_CONNECTIONS: bool = !cfg!(windows);

pub struct Dataset {
    pub sealed: Sealed,
    pub policy: Policy,
    pub capabilities: Capabilities,
    pub routes: Routes,
    idle: Mutex<Vec<Connection>>,
}

impl Dataset {
    /// Checks the seal, which reads the whole file.
    pub fn open(path: &Path) -> Result<Self> {
        Self::new(Sealed::verify(path)?)
    }

    pub fn new(sealed: Sealed) -> Result<Self> {
        let connection = sealed.connect()?;
        Ok(Self {
            policy: sealed.policy()?,
            capabilities: sealed.meta.capabilities(),
            routes: Routes::read(&connection)?,
            idle: Mutex::new(Vec::from_iter(KEEPS_CONNECTIONS.then_some(connection))),
            sealed,
        })
    }

    /// Lends `work` a connection, which keeps its prepared statements for the next question.
    pub fn with_connection<T>(&self, work: impl FnOnce(&mut Connection) -> Result<T>) -> Result<T> {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let spare = idle().pop();
        let mut connection = spare.map_or_else(|| self.sealed.connect(), Ok)?;
        let outcome = work(&mut connection);
        idle().extend(KEEPS_CONNECTIONS.then_some(connection));
        outcome
    }
}
