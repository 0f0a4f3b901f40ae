//! Writes settled rows into an empty sealed file.

mod batches;
mod derived;
mod kept;
mod tables;
mod trips;
mod visits;

use std::path::Path;

use super::settled::Settled;
use crate::error::{Error, Result};
use crate::store::meta::Meta;
use crate::store::{aliases, insert, schema};

impl Settled {
    /// No connection may be open on `path`. The counts and capabilities go into `meta`.
    pub fn write(&self, path: &Path, meta: &mut Meta) -> Result<()> {
        let roots = trips::Roots::read(&schema::open_for_writing(path)?)?;
        let (written, (derived, stops)) = rayon::join(
            || trips::write(self, path, &roots),
            || (self.derive(meta), visits::stops(&self.ledger.calls)),
        );
        written.map_err(|error| Error::Failed(error.to_string()))?;
        let mut connection = schema::open_for_writing(path)?;
        let transaction = connection.transaction()?;
        tables::write(self, &derived, &transaction)?;
        kept::write_tables(&self.kept, &transaction)?;
        aliases::write(&self.aliases, &transaction)?;
        insert(&transaction, "stops", stops)?;
        Ok(transaction.commit()?)
    }
}
