//! Names each document, and puts it in `documents/`.

use std::path::{Path, PathBuf};

use super::order::{Document, Format};
use super::pdf::{Browser, NO_BROWSER, scratch};
use crate::answer::watch::Watch;
use crate::error::{Error, Result, fail};
use crate::folder::history;
use crate::ingest::folder::files::DOCUMENTS;
use crate::model::words::clip_to;
use crate::store::dataset::Dataset;
use crate::store::new_file::Outbox;

const OUTBOX: Outbox = Outbox {
    name: DOCUMENTS,
    most_files: 5000,
    most_bytes_a_file: 256 << 20,
};
const MOST_GIB_IN_ALL: u64 = 4;
/// Of each part of a name. Three parts in the widest letters still fit a file system's 255 bytes.
const MOST_NAME_BYTES: usize = 60;

pub struct Shelf<'a> {
    data: &'a Dataset,
    watch: &'a Watch,
    /// The served folder, or else the sealed file's.
    pub parent: PathBuf,
    format: Format,
    browser: Option<Browser>,
    pub caveats: Vec<String>,
    pub documents: Vec<Document>,
}

impl<'a> Shelf<'a> {
    pub fn new(data: &'a Dataset, format: Format, watch: &'a Watch) -> Result<Self> {
        let sealed = &data.sealed.path;
        let mut parent =
            std::path::absolute(sealed).map_err(|error| Error::reading(sealed, error))?;
        parent.pop();
        if history::is_of_served_folder(sealed) {
            parent.pop();
        }
        let browser = if format == Format::Pdf {
            Browser::find()?
        } else {
            None
        };
        let lacks_browser = format == Format::Pdf && browser.is_none();
        Ok(Self {
            data,
            watch,
            parent,
            format,
            browser,
            caveats: Vec::from_iter(lacks_browser.then(|| NO_BROWSER.into())),
            documents: Vec::new(),
        })
    }

    pub fn folder(&self) -> PathBuf {
        self.parent.join(DOCUMENTS)
    }

    /// So that a batch which cannot fit is not begun.
    pub fn make_room(&self, files: usize) -> Result<()> {
        let folder = OUTBOX.with_room_for(files, &self.parent)?;
        let entries = folder.read_dir().into_iter().flatten().flatten();
        let bytes: u64 = entries
            .flat_map(|entry| entry.metadata())
            .map(|file| file.len())
            .sum();
        if bytes >> 30 >= MOST_GIB_IN_ALL {
            fail!(
                "{} holds its limit of {MOST_GIB_IN_ALL} GiB. Delete what is no longer needed.",
                folder.display()
            );
        }
        Ok(())
    }

    /// As a PDF where that was asked for, and a browser makes one.
    pub fn add_page(&mut self, about: &[&str], party: Option<&str>, html: &str) -> Result<()> {
        match self
            .browser
            .as_ref()
            .map(|browser| browser.print(html, self.watch))
        {
            Some(Ok(pdf)) => return self.add(about, party, Format::Pdf, &pdf),
            Some(Err(error)) => {
                self.watch.check()?;
                self.browser = None;
                self.caveats.push(format!(
                    "HTML was written in place of PDF: {error} Open it and print it to PDF."
                ));
            }
            None => {}
        }
        self.add(about, party, Format::Html, html.as_bytes())
    }

    /// For what is made at a path. `write` is given one that is nobody else's.
    pub fn add_written<T, E: From<Error>>(
        &mut self,
        about: &[&str],
        write: impl FnOnce(&Path) -> Result<T, E>,
    ) -> Result<T, E> {
        let scratch = scratch()?;
        let path = scratch.path().join("document");
        let written = write(&path)?;
        let unreadable = |error| Error::reading(&path, error);
        OUTBOX.check_size(path.metadata().map_err(unreadable)?.len())?;
        self.make_room(1)?;
        self.add(
            about,
            None,
            self.format,
            &std::fs::read(&path).map_err(unreadable)?,
        )?;
        Ok(written)
    }

    /// Its name is the words of `about` and the start of the seal, with a number if that is taken.
    pub fn add(
        &mut self,
        about: &[&str],
        party: Option<&str>,
        format: Format,
        contents: &[u8],
    ) -> Result<()> {
        self.watch.check()?;
        let mut parts = Vec::from_iter(
            about
                .iter()
                .map(|text| plain(text))
                .filter(|part| !part.is_empty()),
        );
        parts.push(format!("{:.8}", self.data.sealed.seal));
        let (stem, folder) = (parts.join("-"), self.folder());
        let (mut name, mut number) = (format!("{stem}.{format}"), 1);
        while folder.join(&name).symlink_metadata().is_ok() {
            number += 1;
            name = format!("{stem}-{number}.{format}");
        }
        let path = OUTBOX.create(&self.parent, &name, contents)?;
        history::keep(&self.data.sealed.path);
        self.documents.push(Document {
            name,
            party: party.map(|party| clip_to(party, 60)),
            path,
            format,
        });
        Ok(())
    }
}

/// Letters and digits, with a hyphen for anything else.
fn plain(text: &str) -> String {
    let words = text
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty());
    let joined = Vec::from_iter(words).join("-");
    joined[..joined.floor_char_boundary(MOST_NAME_BYTES)]
        .trim_end_matches('-')
        .into()
}
