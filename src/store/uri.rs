//! A path as SQLite takes it together with options.

use std::path::Path;

use crate::error::{Error, Result};

pub fn uri(path: &Path, options: &str) -> Result<String> {
    let absolute = std::path::absolute(path).map_err(|error| Error::reading(path, error))?;
    let mut uri = String::from("file:");
    for &byte in absolute.as_os_str().as_encoded_bytes() {
        match byte {
            _ if byte.is_ascii_alphanumeric() => uri.push(byte.into()),
            _ => uri.push_str(&format!("%{byte:02X}")),
        }
    }
    Ok(format!("{uri}?{options}"))
}
