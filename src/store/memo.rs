//! What a question works out from a file once, and every later question can share.

use std::any::{Any, TypeId};
use std::sync::{Arc, Mutex, PoisonError};

use foldhash::HashMap;

use crate::error::Result;

type Slot = Mutex<Option<Arc<dyn Any + Send + Sync>>>;

/// One value of each type.
#[derive(Default)]
pub struct Memo(Mutex<HashMap<TypeId, Arc<Slot>>>);

impl Memo {
    /// Other callers wait for `make` rather than repeat it. If it fails, the next one tries again.
    pub fn get<T: Any + Send + Sync>(&self, make: impl FnOnce() -> Result<T>) -> Result<Arc<T>> {
        let slot = self.slot(TypeId::of::<T>());
        let mut held = slot.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = held.clone().and_then(|known| known.downcast().ok()) {
            return Ok(known);
        }
        let made = Arc::new(make()?);
        *held = Some(made.clone());
        Ok(made)
    }

    fn slot(&self, of: TypeId) -> Arc<Slot> {
        let mut slots = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        slots.entry(of).or_default().clone()
    }
}
