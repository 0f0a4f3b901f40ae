//! The sealed file as it is now: verified once, and again whenever it changes.

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use super::source::Source;
use crate::error::{Error, Result};
use crate::model::capability::{Capabilities, TRIPS};
use crate::questions::tools::TOOLS;
use crate::store::dataset::Dataset;
use crate::store::open::{Stamp, open_unchecked};
use crate::store::signature::signers::KeyFile;

/// How often a call starts again because the file was replaced under it.
const ATTEMPTS: usize = 5;

/// Held during a check, so that one check serves every waiting call.
type Checked = Mutex<Option<(Stamp, Result<Arc<Dataset>>)>>;

pub struct LiveFile {
    pub source: Arc<dyn Source>,
    signers: Vec<KeyFile>,
    newest: Checked,
    /// The last other file that a call asked for.
    earlier: Checked,
    /// From the last readable file, so that a damaged one fails calls clearly instead of hiding the tools.
    capabilities: Mutex<Capabilities>,
}

impl LiveFile {
    pub fn new(source: Arc<dyn Source>, signers: Vec<KeyFile>) -> Self {
        // Until there is a file, the trip tools are listed, so that a question can be told why there is none.
        let mut capabilities = Capabilities::default();
        capabilities.set(TRIPS, true);
        Self {
            source,
            signers,
            newest: Mutex::new(None),
            earlier: Mutex::new(None),
            capabilities: Mutex::new(capabilities),
        }
    }

    pub fn stamp(&self) -> Option<Stamp> {
        Stamp::of(&self.source.path().ok()?).ok()
    }

    fn capabilities(&self) -> Capabilities {
        let mut known = self
            .capabilities
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        if let Ok((_, meta)) = self.source.path().and_then(|path| open_unchecked(&path)) {
            *known = meta.capabilities();
        }
        known.clone()
    }

    /// Those by which tools and prompts are listed. Some hosts never ask again, so a folder lists all from the start.
    pub fn listed(&self) -> Capabilities {
        match self.source.is_folder() {
            true => {
                let mut all = Capabilities::default();
                TOOLS
                    .iter()
                    .flat_map(|tool| tool.needs)
                    .for_each(|&need| all.set(need, true));
                all
            }
            false => self.capabilities(),
        }
    }

    pub fn dataset(&self) -> Result<Arc<Dataset>> {
        self.dataset_at(&self.source.path()?)
    }

    /// A missing signature is looked for again at each call, since a file is signed after it is sealed.
    pub fn dataset_at(&self, path: &Path) -> Result<Arc<Dataset>> {
        let data = self.verified(path)?;
        data.require_signers(&self.signers)?;
        Ok(data)
    }

    fn verified(&self, path: &Path) -> Result<Arc<Dataset>> {
        let is_newest = self.source.path().is_ok_and(|newest| newest == path);
        let checked = if is_newest {
            &self.newest
        } else {
            &self.earlier
        };
        let mut checked = checked.lock().unwrap_or_else(PoisonError::into_inner);
        let stamp = Stamp::of(path)?;
        if let Some((_, outcome)) = checked.as_ref().filter(|(seen, _)| *seen == stamp) {
            return outcome.clone();
        }
        *checked = None;
        let outcome = Dataset::open(path)
            .map(Arc::new)
            .map_err(|error| match error {
                Error::SealBroken(why) => {
                    Error::SealBroken(why + self.source.remedy_for_broken_seal())
                }
                other => other,
            });
        // Any other failure may pass, such as a lack of file handles.
        if matches!(outcome, Ok(_) | Err(Error::SealBroken(_))) {
            *checked = Some((stamp, outcome.clone()));
        }
        outcome
    }

    /// Each answer comes wholly from one file: answering fails if the file changed while it ran.
    pub fn ask<T>(&self, path: &Path, ask: impl Fn(&Dataset) -> Result<T>) -> Result<T> {
        let mut attempts = 1;
        loop {
            let data = self.dataset_at(path)?;
            match ask(&data) {
                Err(_) if attempts < ATTEMPTS && !data.sealed.is_current() => attempts += 1,
                outcome => return outcome,
            }
        }
    }
}
