//! Opens a plain, gzipped, zipped or workbook file as one or more tables.

use std::io::{self, Read};
use std::ops::ControlFlow;

use encoding_rs::Encoding;
use flate2::read::MultiGzDecoder;
use zip::ZipArchive;
use zip::result::ZipError;

use super::batch::Batch;
use super::decode::Blocks;
use super::delimited::{DELIMITERS, DelimitedReader, declared_delimiter};
use super::input::{Capped, FileDigest, Hashing, Input};
use super::limits::expansion_limit;
use super::workbook::{self, Workbook};
use crate::error::{Error, Result};
use crate::model::id::natural_order;
use crate::model::named_enum;
use crate::model::words::quoted;

/// How many sheets or archive members are searched for a header.
const MAX_PARTS: usize = 200;
const SHEET_BATCH_BYTES: usize = 1 << 18;

named_enum! {
    Format {
        Text = "text",
        Gzip = "gzip",
        Zip = "zip",
        Workbook = "xlsx",
    }
}

pub struct Container<'a> {
    pub input: &'a Input,
    pub format: Format,
    /// A workbook's sheets or an archive's files; otherwise one empty name.
    pub parts: Vec<String>,
    workbook: Option<Workbook>,
    encoding: Option<&'static Encoding>,
}

/// What is known of a table once all of it has been read.
pub struct Streamed {
    pub digest: FileDigest,
    pub encoding: Option<&'static str>,
}

impl<'a> Container<'a> {
    /// The format comes from the first bytes, never from the name.
    pub fn open(input: &'a Input, encoding: Option<&'static Encoding>) -> Result<Self> {
        let mut magic = Vec::new();
        input
            .file()?
            .take(4)
            .read_to_end(&mut magic)
            .map_err(|error| input.unreadable(error))?;
        let mut container = Self {
            input,
            format: Format::Text,
            parts: vec![String::new()],
            workbook: None,
            encoding,
        };
        match magic.as_slice() {
            [0x1f, 0x8b, ..] => container.format = Format::Gzip,
            b"PK\x03\x04" | b"PK\x05\x06" => container.open_archive()?,
            b"\xd0\xcf\x11\xe0" => {
                return Err(input.problem(
                    "this is an old .xls or a locked workbook. Save it as .xlsx or CSV.",
                ));
            }
            _ => {}
        }
        Ok(container)
    }

    /// Opening a workbook unpacks all of it, so the sources that are its sheets take turns with one opening.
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
        let names: Vec<String> = archive.file_names().flatten().map(Into::into).collect();
        if names.iter().any(|name| name == "xl/workbook.xml") {
            workbook::check_size(&mut archive, self.input.size()?)
                .map_err(|error| self.broken(error))?;
            self.format = Format::Workbook;
            let book = workbook::open(self.input.file()?).map_err(|why| self.input.problem(why))?;
            (self.parts, self.workbook) = (book.sheets.clone(), Some(book));
        } else if names
            .iter()
            .any(|name| name == "content.xml" || name == "xl/workbook.bin")
        {
            return Err(self
                .input
                .problem("this is an .ods or .xlsb workbook. Save it as .xlsx or CSV."));
        } else {
            self.format = Format::Zip;
            self.parts = names
                .into_iter()
                .filter(|name| !name.ends_with('/') && !is_clutter(name))
                .collect();
            self.parts.sort_by(|a, b| natural_order(a, b));
        }
        if self.parts.len() > MAX_PARTS {
            return Err(self.input.problem(format!(
                "it holds more than {MAX_PARTS} files or sheets. Take the export out."
            )));
        }
        Ok(())
    }

    pub fn has_parts(&self) -> bool {
        matches!(self.format, Format::Zip | Format::Workbook)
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
        match (self.format, error.kind()) {
            (_, io::ErrorKind::FileTooLarge) => self.input.problem(format!(
                "{error}. If it really is an export, unpack it or save it as CSV first."
            )),
            _ if error.to_string().contains(ZipError::PASSWORD_REQUIRED) => {
                self.input.problem("it has a password. Unpack it first.")
            }
            (_, io::ErrorKind::Unsupported) => self.input.problem(format!(
                "it is packed by a method other than deflate ({error}). Unpack it first."
            )),
            (_, io::ErrorKind::IsADirectory | io::ErrorKind::PermissionDenied) => {
                self.input.unreadable(error)
            }
            _ => self.input.problem(format!(
                "it is damaged or cut short ({error}). Fetch or export it again."
            )),
        }
    }

    /// The first records of `part`, split by each delimiter that it might use.
    pub fn heads(&self, part: &str) -> Result<Vec<(Option<u8>, Batch)>> {
        if self.format == Format::Workbook {
            let mut head = Batch::default();
            self.stream_sheet(part, SHEET_BATCH_BYTES, &mut |batch| {
                head = batch;
                ControlFlow::Break(())
            })?;
            return Ok(vec![(None, head)]);
        }
        let (text, is_all) = self.with_text(part, &mut self.input.file()?, |blocks| {
            Ok((
                blocks.next_block().map_err(|error| self.broken(error))?,
                blocks.ended(),
            ))
        })?;
        let is_tar = text.as_bytes().get(257..262) == Some(b"ustar");
        if is_tar || text.starts_with("PK\x03\x04") || text.starts_with('\x1f') {
            return Err(self
                .input
                .problem("it holds a workbook or another archive. Unpack it first."));
        }
        let delimiters =
            declared_delimiter(&text).map_or(DELIMITERS.to_vec(), |delimiter| vec![delimiter]);
        let split = |delimiter| {
            Ok((
                Some(delimiter),
                DelimitedReader::new(delimiter, None).read(text.clone(), is_all)?,
            ))
        };
        let heads: Vec<Result<_, String>> = delimiters.into_iter().map(split).collect();
        // Another delimiter may pass a limit by chance, but the commonest must not.
        if let Some(Err(why)) = heads.first() {
            return Err(self.input.problem(why));
        }
        Ok(heads.into_iter().flatten().collect())
    }

    /// Gives every record of `part` to `take`, unless it breaks off.
    pub fn stream(
        &self,
        part: &str,
        delimiter: Option<u8>,
        width: usize,
        take: &mut dyn FnMut(Batch) -> ControlFlow<()>,
    ) -> Result<Streamed> {
        let Some(delimiter) = delimiter else {
            self.stream_sheet(part, SHEET_BATCH_BYTES, take)?;
            return Ok(Streamed {
                digest: self.input.digest()?,
                encoding: None,
            });
        };
        let mut bytes = Hashing::new(self.input.file()?);
        let encoding = self.with_text(part, &mut bytes, |blocks| {
            let mut parser = DelimitedReader::new(delimiter, Some(width));
            while !blocks.ended() {
                let block = blocks.next_block().map_err(|error| self.broken(error))?;
                if take(
                    parser
                        .read(block, blocks.ended())
                        .map_err(|why| self.input.problem(why))?,
                )
                .is_break()
                {
                    break;
                }
            }
            Ok(Some(blocks.encoding()))
        })?;
        let digest = match self.format {
            Format::Zip => self.input.digest()?,
            _ => bytes
                .finish()
                .map_err(|error| self.input.unreadable(error))?,
        };
        Ok(Streamed { digest, encoding })
    }

    /// Whether the first `lines` of `part` hold nothing. A part that cannot be read may hold anything.
    pub fn is_blank(&self, part: &str, lines: usize) -> bool {
        let is_blank = |batch: &Batch, lines| {
            batch
                .records()
                .take(lines)
                .all(|record| record.cells().all(str::is_empty))
        };
        if self.workbook.is_none() {
            return self
                .heads(part)
                .is_ok_and(|heads| heads.iter().all(|(_, head)| is_blank(head, lines)));
        }
        let (mut left, mut so_far) = (lines, true);
        let read = self.stream_sheet(part, 0, &mut |row| {
            (so_far, left) = (is_blank(&row, left), left.saturating_sub(row.entries.len()));
            if so_far && left > 0 {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        });
        read.is_ok() && so_far
    }

    fn stream_sheet(
        &self,
        sheet: &str,
        batch_bytes: usize,
        take: &mut dyn FnMut(Batch) -> ControlFlow<()>,
    ) -> Result<()> {
        let read = self.workbook.as_ref().map_or(Ok(()), |book| {
            workbook::stream(book, sheet, batch_bytes, take)
        });
        read.map_err(|why| self.input.problem(why))
    }

    /// An archive needs to seek, so it opens the file itself and leaves `bytes` alone.
    fn with_text<T>(
        &self,
        part: &str,
        bytes: &mut dyn Read,
        read: impl FnOnce(&mut Blocks<'_>) -> Result<T>,
    ) -> Result<T> {
        let limit = expansion_limit(self.input.size()?);
        let mut archive;
        let expanded: Box<dyn Read> = match self.format {
            Format::Zip => {
                archive = ZipArchive::new(self.input.file()?)
                    .map_err(|error| self.broken(error.into()))?;
                Box::new(Capped::new(
                    archive
                        .by_name(part)
                        .map_err(|error| self.broken(error.into()))?,
                    limit,
                ))
            }
            Format::Gzip => Box::new(Capped::new(MultiGzDecoder::new(bytes), limit)),
            Format::Text | Format::Workbook => Box::new(bytes),
        };
        read(&mut Blocks::new(expanded, self.encoding).map_err(|error| self.broken(error))?)
    }
}

/// What an archiver or a file manager adds of its own.
pub fn is_clutter(name: &str) -> bool {
    name.split('/')
        .any(|part| (part.starts_with('.') && part != ".") || part == "__MACOSX")
}
