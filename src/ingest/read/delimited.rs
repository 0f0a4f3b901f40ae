//! Delimited text to records, by the `csv` crate's parser.
//!
//! Left to itself, that lets one stray quote swallow every row up to the next. So each quoted cell is looked at
//! once it is read: a line that left one open comes back as a record of its own, marked, and reading goes on
//! from the line after it.

use std::ops::Range;

use csv_core::{ReadFieldResult, Reader, ReaderBuilder};

use super::batch::{Batch, Entry};
use super::limits::{MAX_COLUMNS, MAX_RECORD_BYTES, check_record};
use crate::ingest::parse::time::has_clock;

pub const DELIMITERS: [u8; 4] = [b',', b';', b'\t', b'|'];

pub struct DelimitedReader {
    csv: Reader,
    delimiter: u8,
    /// The header's width, where it is known.
    columns: Option<usize>,
    line: u32,
    /// A quoted record that may end in the next block.
    unfinished: String,
}

/// The cells of a block so far. Plain ones stay where they are, and those of a line with quotes follow the block.
struct Cells {
    block_length: usize,
    /// Never longer than the block.
    unquoted: Vec<u8>,
    used: usize,
    places: Vec<Range<u32>>,
}

enum Quoted {
    Closed { end: usize, inner_lines: u32 },
    NeedsMore,
    LeftOpen,
}

impl DelimitedReader {
    pub fn new(delimiter: u8, columns: Option<usize>) -> Self {
        let mut csv = ReaderBuilder::new().delimiter(delimiter).build();
        restart(&mut csv);
        Self {
            csv,
            delimiter,
            columns,
            line: 1,
            unfinished: String::new(),
        }
    }

    /// `block` holds whole lines. The error names the line and the limit that it passed.
    pub fn read(&mut self, block: String, is_last: bool) -> Result<Batch, String> {
        let mut text = if self.unfinished.is_empty() {
            block
        } else {
            std::mem::take(&mut self.unfinished) + &block
        };
        if !text.is_empty() && !text.ends_with(['\n', '\r']) {
            text.push('\n');
        }
        let bytes = text.as_bytes();
        let mut cells = Cells {
            block_length: bytes.len(),
            unquoted: Vec::new(),
            used: 0,
            places: Vec::with_capacity(bytes.len() / 10),
        };
        let mut entries = Vec::with_capacity(bytes.len() / 100);
        let mut at = 0;
        while at < bytes.len() {
            let first_cell = cells.places.len();
            let used_before = cells.used;
            let mut end = memchr::memchr3(b'\n', b'\r', b'"', &bytes[at..])
                .map_or(bytes.len(), |found| at + found);
            let mut lines = 1;
            let mut open_quote = false;
            if bytes.get(end) != Some(&b'"') {
                cells.add_plain(bytes, at..end, self.delimiter);
            } else {
                cells.unquoted.resize(bytes.len(), 0);
                match self.read_quoted(&text, at, &mut cells) {
                    Quoted::Closed {
                        end: closed,
                        inner_lines,
                    } => {
                        end = closed;
                        lines += inner_lines;
                    }
                    unclosed => {
                        restart(&mut self.csv);
                        cells.places.truncate(first_cell);
                        cells.used = used_before;
                        let may_close = !is_last && bytes.len() - at <= MAX_RECORD_BYTES;
                        if may_close && matches!(unclosed, Quoted::NeedsMore) {
                            self.unfinished = text[at..].to_owned();
                            break;
                        }
                        open_quote = true;
                        end = line_end(bytes, end);
                        cells.add_plain(bytes, at..end, self.delimiter);
                    }
                }
            }
            check_record(self.line, end - at, cells.places.len() - first_cell)?;
            entries.push(Entry {
                line: self.line,
                cells: first_cell as u32..cells.places.len() as u32,
                open_quote,
            });
            self.line = self
                .line
                .checked_add(lines)
                .ok_or("it has too many lines. Split it.")?;
            at = end + 1 + usize::from(bytes[end..].starts_with(b"\r\n"));
        }
        text += str::from_utf8(&cells.unquoted[..cells.used]).map_err(|error| error.to_string())?;
        Ok(Batch {
            text,
            cells: cells.places,
            entries,
            is_sheet: false,
        })
    }

    /// A cell at a time, to see what each was made of.
    fn read_quoted(&mut self, text: &str, start: usize, cells: &mut Cells) -> Quoted {
        let first_cell = cells.places.len();
        let mut at = start;
        let mut inner_lines = 0;
        loop {
            let past_spaces = text[at..].trim_start_matches(' ');
            let is_quoted = past_spaces.starts_with('"');
            let rest = if is_quoted { past_spaces } else { &text[at..] };
            if rest.is_empty() {
                return Quoted::NeedsMore;
            }
            let room = &mut cells.unquoted[cells.used..];
            let (ReadFieldResult::Field { record_end }, taken, mut length) =
                self.csv.read_field(rest.as_bytes(), room)
            else {
                return Quoted::NeedsMore;
            };
            let written = &rest[..taken - 1];
            if is_quoted {
                let breaks = count_line_breaks(written.as_bytes());
                let is_cell = is_wholly_quoted(written, &room[..length]);
                if breaks > 0 && (!is_cell || self.holds_rows(written)) {
                    return Quoted::LeftOpen;
                }
                inner_lines += breaks;
                if !is_cell {
                    length = written.len();
                    room[..length].copy_from_slice(written.as_bytes());
                }
            }
            let start = cells.block_length + cells.used;
            cells.places.push(start as u32..(start + length) as u32);
            cells.used += length;
            at = text.len() - rest.len() + taken;
            if record_end || cells.places.len() - first_cell > MAX_COLUMNS {
                let end = at - 1;
                return Quoted::Closed { end, inner_lines };
            }
        }
    }

    /// Whether a quoted stretch of several lines has a row's worth of delimiters: two stray quotes, not a cell.
    fn holds_rows(&self, quoted: &str) -> bool {
        let delimiters = memchr::memchr_iter(self.delimiter, quoted.as_bytes()).count();
        // Prose has commas too, but not clock times between them.
        let clocks = quoted
            .split(char::from(self.delimiter))
            .filter(|part| has_clock(part));
        self.columns
            .is_some_and(|columns| delimiters + 1 >= columns && clocks.count() >= 2)
    }
}

impl Cells {
    /// A line that has no quotes, or whose quotes mean nothing, needs no parser. An empty one has no cell.
    #[inline]
    fn add_plain(&mut self, block: &[u8], line: Range<usize>, delimiter: u8) {
        if line.is_empty() {
            return;
        }
        let most = self.places.len() + MAX_COLUMNS;
        let mut start = line.start as u32;
        for from in line.clone().step_by(64) {
            let within = u64::MAX >> (from + 64).saturating_sub(line.end);
            let mut ends = places_of(delimiter, &block[from..]) & within;
            while ends != 0 && self.places.len() < most {
                let end = from as u32 + ends.trailing_zeros();
                self.places.push(start..end);
                start = end + 1;
                ends &= ends - 1;
            }
        }
        self.places.push(start..line.end as u32);
    }
}

/// A bit for each of the first 64 bytes that is `wanted`. Cells are too short for a search to pay for its start.
#[inline]
fn places_of(wanted: u8, bytes: &[u8]) -> u64 {
    /// Gathers the lowest bit of each byte of a word into its top byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let mut found = [0; 64];
    let mark = |(found, &byte): (&mut u8, &u8)| *found = u8::from(byte == wanted);
    match bytes.first_chunk::<64>() {
        Some(whole) => found.iter_mut().zip(whole).for_each(mark),
        None => found.iter_mut().zip(bytes).for_each(mark),
    }
    let words = found.as_chunks().0.iter().rev();
    words.fold(0, |bits, &word| {
        bits << 8 | u64::from_le_bytes(word).wrapping_mul(GATHER) >> 56
    })
}

/// Puts `csv` between two records. At the very start it would drop a byte-order mark, which is for the decoder.
fn restart(csv: &mut Reader) {
    csv.reset();
    csv.read_field(b"\n", &mut [0]);
}

/// `"Old" Road` was never a quoted cell, and keeps its quotes. `read` is what the parser made of `written`.
fn is_wholly_quoted(written: &str, read: &[u8]) -> bool {
    let quotes = |bytes: &[u8]| bytes.iter().filter(|&&byte| byte == b'"').count();
    written.trim_end_matches(' ').ends_with('"')
        && quotes(written.as_bytes()) == 2 + 2 * quotes(read)
}

fn line_end(bytes: &[u8], from: usize) -> usize {
    memchr::memchr2(b'\n', b'\r', &bytes[from..]).map_or(bytes.len(), |found| from + found)
}

fn count_line_breaks(bytes: &[u8]) -> u32 {
    let breaks = memchr::memchr2_iter(b'\n', b'\r', bytes);
    breaks
        .filter(|&at| !bytes[at..].starts_with(b"\r\n"))
        .count() as u32
}

/// The delimiter that a first line such as `sep=;` declares.
pub fn declared_delimiter(text: &str) -> Option<u8> {
    let first_line = text[..line_end(text.as_bytes(), 0)].trim_matches('"');
    match first_line.as_bytes() {
        [name @ .., b'=', delimiter] if name.eq_ignore_ascii_case(b"sep") && *delimiter != b' ' => {
            Some(*delimiter)
        }
        _ => None,
    }
}
