//! When a call should stop.

use std::sync::Arc;
use std::time::{Duration, Instant};

use rusqlite::Connection;

use crate::error::{Error, Result};

#[derive(Clone, Default)]
pub struct Watch {
    deadline: Option<(Instant, Duration)>,
    cancelled: Option<Arc<dyn Fn() -> bool + Send + Sync>>,
}

impl Watch {
    pub fn new(cancelled: impl Fn() -> bool + Send + Sync + 'static) -> Self {
        Self {
            deadline: None,
            cancelled: Some(Arc::new(cancelled)),
        }
    }

    /// The same, but stopping no later than `limit` from now.
    pub fn within(&self, limit: Duration) -> Self {
        let deadline = self
            .deadline
            .into_iter()
            .chain([(Instant::now() + limit, limit)])
            .min();
        Self {
            deadline,
            cancelled: self.cancelled.clone(),
        }
    }

    pub fn check(&self) -> Result<()> {
        match self.deadline {
            Some((at, limit)) if Instant::now() >= at => Err(Error::Failed(format!(
                "the query was stopped at its deadline of {} s. Ask for less.",
                limit.as_secs_f64()
            ))),
            _ if self.cancelled.as_ref().is_some_and(|cancelled| cancelled()) => {
                Err(Error::Failed("the call was cancelled.".into()))
            }
            _ => Ok(()),
        }
    }

    /// Has SQLite check every `steps` of its work.
    pub fn guard(&self, connection: &mut Connection, steps: i32) -> Result<()> {
        let watch = self.clone();
        Ok(connection.progress_handler(steps, Some(move || watch.check().is_err()))?)
    }
}
