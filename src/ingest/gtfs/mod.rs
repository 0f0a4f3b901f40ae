//! Seals a GTFS feed, alone or beside trip exports.

mod bulk;
mod delivery;
mod feed;
pub mod last_stops;
pub mod versions;

use std::path::{Path, PathBuf};

use self::feed::archive::Archive;
pub use self::feed::rewrite;
use crate::error::{Error, Result};
use crate::ingest::read::input::{FileDigest, Input};
use crate::model::capability::SERVICE_DELIVERED;
use crate::store::meta::Meta;
use crate::store::schema;
use crate::store::source::Source;

/// Says in `meta` what the written feed holds, and sets the exports against it. They must be in the file and
/// described in `meta` already, and no connection open on it.
pub fn finish(path: &Path, source: &Source, license: Option<&str>, meta: &mut Meta) -> Result<()> {
    feed::describe::describe(&schema::open_for_writing(path)?, source, license, meta)?;
    if meta.capabilities().has(SERVICE_DELIVERED) {
        delivery::write(path, meta)?;
    }
    Ok(())
}

/// The files on disk that make up a feed.
pub fn paths(feed: &Input) -> Vec<PathBuf> {
    Archive::open(feed).map_or_else(|_| vec![feed.path.clone()], |archive| archive.paths())
}

/// What to say of a feed that was given as an export.
pub fn mistaken_for_export(input: &Input) -> Option<Error> {
    let archive = Archive::open(input).ok()?;
    let is_feed = archive.has(feed::archive::LANDMARK)
        && !archive.files.iter().any(|file| file.ends_with(".csv"));
    let path = input.path.display();
    is_feed.then(|| {
        Error::Usage(format!(
            "{path} is a GTFS feed, not a trip export. Put --gtfs before it."
        ))
    })
}

pub fn is_feed_folder(path: &Path) -> bool {
    path.join(feed::archive::LANDMARK).is_file()
}

/// The hash that `sources` records for a feed in a folder.
pub fn folder_digest(feed: &Input) -> Result<FileDigest> {
    Archive::open(feed)?.digest(|_| None)
}
