//! Gathers the feeds of one ingest, and makes one timetable of them.

use std::path::Path;

use super::feed::tables::Tables;
use super::feed::{self, carry, merge, write};
use crate::error::{Result, fail};
use crate::ingest::Progress;
use crate::ingest::read::input::Input;
use crate::model::words::quoted;
use crate::store::meta::Meta;
use crate::store::open::Sealed;
use crate::store::source::Source;
use crate::store::versions::{Version, Versions};

#[derive(Default)]
pub struct Feeds<'a> {
    sources: Vec<Source>,
    /// Each with the id of its source.
    read: Vec<(u16, Tables)>,
    /// With the id of one of its feeds.
    carried: Option<(u16, &'a Sealed)>,
}

/// A timetable on its way into a sealed file.
pub struct Timetable<'a> {
    /// Of its latest version.
    source: Source,
    origin: Origin<'a>,
}

enum Origin<'a> {
    Read(Box<Tables>),
    Carried(&'a Sealed),
}

/// Whether `feed` takes the place of the one feed of a sealed file, and is no other version of it.
pub fn replaces(feed: &Input, sealed: &Meta) -> Result<bool> {
    let (start, zone) = feed::start_and_zone(feed)?;
    let sealed_start = sealed.day("feed_first_date");
    Ok(sealed_start.is_none()
        || start == sealed_start
        || Some(&*zone) != sealed.text("feed_timezone"))
}

impl<'a> Feeds<'a> {
    pub fn read(&mut self, id: u16, input: &Input, progress: Progress<'_>) -> Result<Source> {
        let (tables, source) = feed::read(id, input, progress)?;
        self.read.push((id, tables));
        self.sources.push(source.clone());
        Ok(source)
    }

    pub fn carry(&mut self, source: &Source, earlier: &'a Sealed) {
        self.carried = Some((source.id, earlier));
        self.sources.push(source.clone());
    }

    pub fn timetable(mut self) -> Result<Option<Timetable<'a>>> {
        let latest =
            |versions: &[Version], only: u16| versions.last().map_or(only, |last| last.source_id);
        let mut parts = std::mem::take(&mut self.read);
        let (id, origin) = match self.carried {
            Some((id, earlier)) if parts.is_empty() => {
                let versions = Versions::read(&earlier.connect()?)?;
                (latest(versions.all(), id), Origin::Carried(earlier))
            }
            carried => {
                if let Some((id, earlier)) = carried {
                    parts.push((id, carry::load(earlier)?));
                }
                let (id, tables) = match parts.len() {
                    0 => return Ok(None),
                    1 => parts.remove(0),
                    _ => (0, merge::merge(self.in_order(parts)?)),
                };
                (latest(&tables.versions, id), Origin::Read(tables.into()))
            }
        };
        let source = self.sources.into_iter().find(|source| source.id == id);
        Ok(source.map(|source| Timetable { source, origin }))
    }

    fn name(&self, id: u16) -> String {
        let source = self.sources.iter().find(|source| source.id == id);
        quoted(source.map_or("", |source| &source.name))
    }

    fn in_order(&self, parts: Vec<(u16, Tables)>) -> Result<Vec<Tables>> {
        let mut ordered = Vec::new();
        for (id, mut part) in parts {
            if part.versions.is_empty() {
                let Some(version) = part.as_version(id) else {
                    fail!(
                        "the timetable {} runs no trip on any date, so it is in force on none. Leave it out.",
                        self.name(id)
                    );
                };
                part.versions.push(version);
            }
            ordered.push(part);
        }
        ordered.sort_by_key(|part| part.versions[0].first_date);
        for [before, part] in ordered.array_windows() {
            let version = &part.versions[0];
            let own = self.name(version.source_id);
            let mut earlier = before.versions.iter();
            if let Some(other) = earlier.find(|other| other.first_date >= version.first_date) {
                let other_name = self.name(other.source_id);
                if other.first_date == version.first_date {
                    fail!(
                        "the timetables {other_name} and {own} both start on {}, so neither is the one in force. Leave one out.",
                        version.first_date
                    );
                }
                fail!(
                    "the timetable {own} starts before {other_name}, between versions that are already sealed. Ingest \
                     the exports again, with every version."
                );
            }
            let zones = [before, part].map(feed::zone_of);
            if zones[0] != zones[1] {
                fail!(
                    "the timetable {own} is in {}, and the one before it in {}, so they are not versions of one. Leave one out.",
                    zones[1],
                    zones[0]
                );
            }
        }
        Ok(ordered)
    }
}

impl Timetable<'_> {
    /// Writes the feed's own tables. No connection may be open on `path`.
    pub fn write(self, path: &Path) -> Result<Source> {
        match self.origin {
            Origin::Read(tables) => write::write(*tables, path)?,
            Origin::Carried(earlier) => carry::copy(earlier, path)?,
        }
        Ok(self.source)
    }
}
