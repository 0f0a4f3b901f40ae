//! The `public_reasons` table.

use std::collections::BTreeMap;

use rusqlite::Connection;

use super::rows;
use crate::error::Result;

/// By the exception's id. A file before format 3 has none.
pub fn read(connection: &Connection) -> Result<BTreeMap<u32, String>> {
    if !connection.table_exists(None, "public_reasons")? {
        return Ok(BTreeMap::new());
    }
    let query = "SELECT exception_id, public_reason FROM public_reasons";
    let reasons = rows(connection, query, [], |row| Ok((row.get(0)?, row.get(1)?)))?;
    Ok(reasons.into_iter().collect())
}
