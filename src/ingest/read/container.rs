//! Opens a file of any format as one or more tables.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use encoding_rs::Encoding;
use flate2::read::MultiGzDecoder;
use zip::ZipArchive;
use zip::result::ZipError;

use super::batch::{BATCH_BYTES, Batch, Take};
use super::decode::Blocks;
use super::delimited::{DELIMITERS, DelimitedReader, declared_delimiter};
use super::file_name::file_order;
use super::format::{Format, name_other};
use super::input::{Capped, FileDigest, Hashing, Input};
use super::json_lines::{JsonLines, is_json_lines};
use super::limits::{MAX_PARTS, expansion_limit};
use super::parquet;
use super::workbook::{self, Workbook};
use crate::error::{Error, Result};
use crate::model::words::{number, quoted};

const GLANCE_BYTES: u64 = 8 << 10;

/// What is costly to find out is kept, because a zip may hold a year of daily files.
pub struct Container<'a> {
    pub input: &'a Input,
    pub format: Format,
    /// A workbook's sheets or an archive's files; otherwise one empty name.
    pub parts: Vec<String>,
    encoding: Option<&'static Encoding>,
    workbook: Option<Workbook>,
    archive: Option<Mutex<ZipArchive<File>>>,
    digest: OnceLock<Result<FileDigest>>,
    blank_parts: Mutex<BTreeMap<String, bool>>,
    json_parts: Mutex<BTreeMap<String, JsonLines>>,
    guesses_keys: AtomicBool,
}

/// A table's first records, split in one of the ways that it might be.
pub struct Head {
    pub delimiter: Option<u8>,
    pub records: Batch,
}

/// What is known of a table once all of it has been read.
pub struct Streamed {
    pub digest: FileDigest,
    pub encoding: Option<&'static str>,
    pub hidden_rows: u64,
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<'a> Container<'a> {
    pub fn open(input: &'a Input, encoding: Option<&'static Encoding>) -> Result<Self> {
        let mut start = Vec::new();
        input
            .file()?
            .take(8)
            .read_to_end(&mut start)
            .map_err(|error| input.unreadable(error))?;
        let mut container = Self {
            input,
            format: Format::of(&start),
            parts: vec![String::new()],
            encoding,
            workbook: None,
            archive: None,
            digest: OnceLock::new(),
            blank_parts: Mutex::default(),
            json_parts: Mutex::default(),
            guesses_keys: AtomicBool::new(false),
        };
        if container.format == Format::Zip {
            container.open_archive()?;
        }
        if container.format.is_workbook() {
            let book = Workbook::open(input, container.format).map_err(|why| input.problem(why))?;
            container.parts.clone_from(&book.sheets);
            container.workbook = Some(book);
        }
        if container.parts.len() > MAX_PARTS {
            let limit = number(MAX_PARTS as u64);
            return Err(input.problem(format!(
                "it holds more than the limit of {limit} files or sheets. Unpack it, and give the folder."
)));
        }
        Ok(container)
    }

    /// The sources that are one file's sheets or members take turns with one opening of it.
    pub fn reopen(self, input: &'a Input, encoding: Option<&'static Encoding>) -> Result<Self> {
        if self.input.is_same_file(input) {
            Ok(Self {
                input,
                encoding,
                ..self
            })
        } else {
            Self::open(input, encoding)
        }
    }

    fn open_archive(&mut self) -> Result<()> {
        let mut archive =
            ZipArchive::new(self.input.file()?).map_err(|error| self.broken(error.into()))?;
        let mut names: Vec<String> = archive.file_names().flatten().map(Into::into).collect();
        self.format = Format::of_archive(&names).map_err(|why| self.input.problem(why))?;
        if self.format.is_workbook() {
            return workbook::check_size(&mut archive, self.input.size()?)
                .map_err(|error| self.broken(error));
        }
        names.retain(|name| !name.ends_with('/') && !is_clutter(name));
        names.sort_by(|a, b| file_order(a, b));
        self.parts = names;
        self.archive = Some(Mutex::new(archive));
        Ok(())
    }

    pub fn has_parts(&self) -> bool {
        self.format == Format::Zip || self.format.is_workbook()
    }

    fn is_text(&self) -> bool {
        matches!(self.format, Format::Text | Format::Gzip | Format::Zip)
    }

    pub fn serial_shift_days(&self) -> i32 {
        self.workbook
            .as_ref()
            .map_or(0, |book| book.serial_shift_days)
    }

    /// For messages: nobody would think of a sheet that they cannot see.
    pub fn describe(&self, part: &str) -> String {
        let mut hidden = self.workbook.iter().flat_map(|book| &book.hidden);
        quoted(part)
            + if hidden.any(|sheet| sheet == part) {
                " (hidden)"
            } else {
                ""
            }
    }

    fn broken(&self, error: io::Error) -> Error {
        match error.kind() {
            io::ErrorKind::FileTooLarge => self.input.problem(format!(
                "{error}. If it really is an export, unpack it or save it as CSV first."
            )),
            _ if error.to_string().contains(ZipError::PASSWORD_REQUIRED) => {
                self.input.problem("it has a password. Unpack it first.")
            }
            io::ErrorKind::Unsupported => self.input.problem(format!(
                "it is packed by a method other than deflate ({error}). Unpack it first."
            )),
            io::ErrorKind::IsADirectory | io::ErrorKind::PermissionDenied => {
                self.input.unreadable(error)
            }
            _ => self.input.problem(format!(
                "it is damaged or cut short ({error}). Fetch or export it again."
            )),
        }
    }

    /// The first few lines' worth of bytes; none if it is not text or cannot be read.
    pub fn start_of(&self, part: &str) -> Vec<u8> {
        let mut start = Vec::new();
        if self.is_text()
            && let Ok(mut file) = self.input.file()
        {
            let _ = self.with_bytes(part, &mut file, |bytes| {
                Ok(bytes.take(GLANCE_BYTES).read_to_end(&mut start))
            });
        }
        start
    }

    /// What to say of a part that held no table, if it is of a format that can be named.
    pub fn other_format(&self, part: &str) -> Option<Error> {
        let start = self.start_of(part);

        let why = match is_tar(&start) || Format::of(&start) != Format::Text {
            true => {
                "it holds a workbook, a Parquet file or another archive. Unpack it first.".into()
            }
            false => name_other(&start)?,
        };
        Some(self.input.problem(why))
    }

    /// The very first records of delimited text, at a fraction of the cost of [`Self::heads`]. The last may be cut.
    pub fn glance(&self, part: &str) -> Vec<Head> {
        let start = self.start_of(part);
        let text =
            Blocks::new(start.as_slice(), self.encoding).and_then(|mut blocks| blocks.next_block());
        text.ok()
            .and_then(|text| split(&text, true).ok())
            .unwrap_or_default()
    }

    /// The first records of `part`, split by each delimiter that it might use.
    pub fn heads(&self, part: &str) -> Result<Vec<Head>> {
        let mut records = Batch::default();
        let mut keep_first = |batch| {
            records = batch;
            ControlFlow::Break(())
        };
        if self.is_text() {
            let (text, is_all) = self.with_text(part, &mut self.input.file()?, |blocks| {
                Ok((self.next_block(blocks)?, blocks.ended()))
            })?;
            // A tar file's first member is plain text, behind a name that would pass for a title.
            let is_packed = is_tar(text.as_bytes()) || text.starts_with("PK\x03\x04");
            if is_packed && let Some(error) = self.other_format(part) {
                return Err(error);
            }
            if !is_json_lines(&text) {
                return split(&text, is_all).map_err(|why| {
                    self.other_format(part)
                        .unwrap_or_else(|| self.input.problem(why))
                });
            }
            records = self.json_lines(part)?.head(&text);
        } else {
            self.stream_cells(part, BATCH_BYTES, &mut keep_first)?;
        }
        Ok(vec![Head {
            delimiter: None,
            records,
        }])
    }

    /// Gives every record of `part` to `take`, unless it breaks off.
    pub fn stream(
        &self,
        part: &str,
        delimiter: Option<u8>,
        width: usize,
        take: &mut Take<'_>,
    ) -> Result<Streamed> {
        let digest = || self.digest.get_or_init(|| self.input.digest()).clone();
        if !self.is_text() {
            let hidden_rows = self.stream_cells(part, BATCH_BYTES, take)?;
            return Ok(Streamed {
                digest: digest()?,
                encoding: None,
                hidden_rows,
            });
        }
        let mut parse: Box<dyn FnMut(String, bool) -> Result<_, String>> = match delimiter {
            Some(delimiter) => {
                let mut parser = DelimitedReader::new(delimiter, Some(width));
                Box::new(move |block, is_last| parser.read(block, is_last).map(&mut *take))
            }
            None => {
                let mut parser = self.json_lines(part)?;
                Box::new(move |block, _| parser.read(&block, take))
            }
        };
        let mut bytes = Hashing::new(self.input.file()?);
        let encoding = self.with_text(part, &mut bytes, |blocks| {
            while !blocks.ended() {
                let flow = parse(self.next_block(blocks)?, blocks.ended());
                if flow.map_err(|why| self.input.problem(why))?.is_break() {
                    break;
                }
            }
            Ok(Some(blocks.encoding()))
        })?;
        let digest = match self.format {
            Format::Zip => digest()?,
            _ => bytes
                .finish()
                .map_err(|error| self.input.unreadable(error))?,
        };
        Ok(Streamed {
            digest,
            encoding,
            hidden_rows: 0,
        })
    }

    /// Whether the first `lines` of `part` hold nothing. A part that cannot be read may hold anything.
    pub fn is_blank(&self, part: &str, lines: usize) -> bool {
        let is_blank = |batch: &Batch, lines| {
            batch
                .records()
                .take(lines)
                .all(|record| record.cells().all(str::is_empty))
        };
        let are_blank = |heads: Vec<Head>| heads.iter().all(|head| is_blank(&head.records, lines));
        let find_out = || {
            if self.is_text() {
                return are_blank(self.glance(part)) && self.heads(part).is_ok_and(are_blank);
            }
            let mut left = lines;
            let mut so_far = true;
            let read = self.stream_cells(part, 0, &mut |row| {
                so_far = is_blank(&row, left);
                left = left.saturating_sub(row.entries.len());
                if so_far && left > 0 {
                    ControlFlow::Continue(())
                } else {
                    ControlFlow::Break(())
                }
            });
            read.is_ok() && so_far
        };
        *locked(&self.blank_parts)
            .entry(part.to_owned())
            .or_insert_with(find_out)
    }

    /// A table that has cells of its own, and so no delimiter. Gives the number of its hidden rows.
    fn stream_cells(&self, sheet: &str, batch_bytes: usize, take: &mut Take<'_>) -> Result<u64> {
        let read = match &self.workbook {
            Some(book) => book.stream(sheet, batch_bytes, take),
            None => parquet::stream(self.input.file()?, self.input.size()?, take).map(|()| 0),
        };
        read.map_err(|why| self.input.problem(why))
    }

    /// `read`, which must stream the whole table. JSON Lines is taken to have just the keys of its first lines, which
    /// saves a pass over it. If that fails, it is read again with every key known.
    pub fn guessing_keys<T>(&self, read: impl Fn() -> Result<T>) -> Result<T> {
        self.guesses_keys.store(!self.has_parts(), Relaxed);
        let found = read();
        self.guesses_keys.store(false, Relaxed);
        let guesses = locked(&self.json_parts)
            .extract_if(.., |_, reader| !reader.knows_all)
            .count();
        found.or_else(|error| if guesses > 0 { read() } else { Err(error) })
    }

    fn json_lines(&self, part: &str) -> Result<JsonLines> {
        if let Some(known) = locked(&self.json_parts).get(part) {
            return Ok(known.clone());
        }
        let mut reader = JsonLines::default();
        self.with_text(part, &mut self.input.file()?, |blocks| {
            loop {
                reader
                    .learn_keys(&self.next_block(blocks)?)
                    .map_err(|why| self.input.problem(why))?;
                reader.knows_all = blocks.ended();
                if reader.knows_all || self.guesses_keys.load(Relaxed) {
                    return Ok(());
                }
            }
        })?;
        Ok(locked(&self.json_parts)
            .entry(part.to_owned())
            .or_insert(reader.rewound())
            .clone())
    }

    fn next_block(&self, blocks: &mut Blocks<'_>) -> Result<String> {
        blocks.next_block().map_err(|error| self.broken(error))
    }

    fn with_text<T>(
        &self,
        part: &str,
        file: &mut dyn Read,
        read: impl FnOnce(&mut Blocks<'_>) -> Result<T>,
    ) -> Result<T> {
        self.with_bytes(part, file, |bytes| {
            read(&mut Blocks::new(bytes, self.encoding).map_err(|error| self.broken(error))?)
        })
    }

    /// An archive needs to seek, so it has the file open itself and leaves `file` alone.
    fn with_bytes<T>(
        &self,
        part: &str,
        file: &mut dyn Read,
        read: impl FnOnce(&mut dyn Read) -> Result<T>,
    ) -> Result<T> {
        let limit = expansion_limit(self.input.size()?);
        match &self.archive {
            Some(archive) => {
                let mut archive = locked(archive);
                let member = archive
                    .by_name(part)
                    .map_err(|error| self.broken(error.into()))?;
                read(&mut Capped::new(member, limit))
            }
            None if self.format == Format::Gzip => {
                read(&mut Capped::new(MultiGzDecoder::new(file), limit))
            }
            None => read(file),
        }
    }
}

fn is_tar(start: &[u8]) -> bool {
    start.get(257..262) == Some(b"ustar")
}

fn split(text: &str, is_all: bool) -> Result<Vec<Head>, String> {
    let delimiters =
        declared_delimiter(text).map_or(DELIMITERS.to_vec(), |delimiter| vec![delimiter]);
    let mut heads = Vec::new();
    for (place, delimiter) in delimiters.into_iter().enumerate() {
        // One that the text lacks would only give each line as one cell.
        if place > 0 && memchr::memchr(delimiter, text.as_bytes()).is_none() {
            continue;
        }
        match DelimitedReader::new(delimiter, None).read(text.to_owned(), is_all) {
            Ok(records) => heads.push(Head {
                delimiter: Some(delimiter),
                records,
            }),
            // Another delimiter may pass a limit by chance, but the commonest must not.
            Err(why) if place == 0 => return Err(why),
            Err(_) => {}
        }
    }
    Ok(heads)
}

/// What an archiver or a file manager adds of its own.
pub fn is_clutter(name: &str) -> bool {
    name.split('/')
        .any(|part| (part.starts_with('.') && part != ".") || part == "__MACOSX")
}
