//! Delimited text to records.
//!
//! A general CSV reader lets one stray quote swallow every row up to the next. This one gives such a
//! line back as a record of its own, marked, and carries on from the line after it.

use std::ops::Range;

use super::batch::{Batch, Entry};
use super::{MAX_COLUMNS, MAX_RECORD_BYTES};
use crate::ingest::parse::time::has_clock;

pub const DELIMITERS: [u8; 4] = [b',', b';', b'\t', b'|'];

pub struct Splitter {
    delimiter: u8,
    /// The header's width, where it is known.
    columns: Option<usize>,
    line: u32,
    /// A quoted record that may end in the next block.
    unfinished: String,
}

enum Quoted {
    Closed { end: usize, inner_lines: u32 },
    NeedsMore,
    LeftOpen,
}

impl Splitter {
    pub fn new(delimiter: u8, columns: Option<usize>) -> Self {
        Self {
            delimiter,
            columns,
            line: 1,
            unfinished: String::new(),
        }
    }

    /// `block` holds whole lines. The error names the line and the limit that it passed.
    pub fn split(&mut self, block: String, is_last: bool) -> Result<Batch, String> {
        let mut text = if self.unfinished.is_empty() {
            block
        } else {
            std::mem::take(&mut self.unfinished) + &block
        };
        let bytes = text.as_bytes();
        let mut cells = Vec::with_capacity(bytes.len() / 10);
        let (mut entries, mut unescaped, mut at) =
            (Vec::with_capacity(bytes.len() / 100), String::new(), 0);
        while at < bytes.len() {
            let first_cell = cells.len();
            let mut end = memchr::memchr3(b'\n', b'\r', b'"', &bytes[at..])
                .map_or(bytes.len(), |found| at + found);
            let (mut lines, mut open_quote) = (1, false);
            if bytes.get(end) != Some(&b'"') {
                self.split_plain(bytes, at..end, &mut cells);
            } else {
                match self.split_quoted(&text, at, &mut cells, &mut unescaped) {
                    Quoted::Closed {
                        end: closed,
                        inner_lines,
                    } => (end, lines) = (closed, 1 + inner_lines),
                    Quoted::NeedsMore if !is_last && bytes.len() - at <= MAX_RECORD_BYTES => {
                        self.unfinished = text[at..].to_owned();
                        break;
                    }
                    Quoted::NeedsMore | Quoted::LeftOpen => {
                        cells.truncate(first_cell);
                        (end, open_quote) = (line_end(bytes, at), true);
                        self.split_plain(bytes, at..end, &mut cells);
                    }
                }
            }
            self.check_limits(end - at, cells.len() - first_cell)?;
            entries.push(Entry {
                line: self.line,
                cells: first_cell as u32..cells.len() as u32,
                open_quote,
            });
            self.line = self
                .line
                .checked_add(lines)
                .ok_or("it has too many lines. Split it.")?;
            at = end
                + if bytes[end..].starts_with(b"\r\n") {
                    2
                } else {
                    1
                };
        }
        text.push_str(&unescaped);
        Ok(Batch {
            text,
            cells,
            entries,
            is_sheet: false,
        })
    }

    fn check_limits(&self, bytes: usize, columns: usize) -> Result<(), String> {
        let limit = if bytes > MAX_RECORD_BYTES {
            format!(
                "is longer than the limit of {} MiB for a record",
                MAX_RECORD_BYTES >> 20
            )
        } else if columns > MAX_COLUMNS {
            format!("has more than the limit of {MAX_COLUMNS} columns")
        } else {
            return Ok(());
        };
        Err(format!(
            "line {} {limit}. Check that this is a trip export, with one row to a line.",
            self.line
        ))
    }

    /// Looks at eight bytes at a time: cells are too short for a vector search to pay.
    #[inline]
    fn split_plain(&self, bytes: &[u8], line: Range<usize>, cells: &mut Vec<Range<u32>>) {
        const LOW_BITS: u64 = u64::from_ne_bytes([0x7f; 8]);
        let mut start = line.start as u32;
        let mut cut = |at: usize| {
            cells.push(start..at as u32);
            start = at as u32 + 1;
        };
        let (words, tail) = bytes[line.clone()].as_chunks::<8>();
        for (place, word) in words.iter().enumerate() {
            let differences = u64::from_le_bytes(*word) ^ u64::from_ne_bytes([self.delimiter; 8]);
            let mut matches = !(((differences & LOW_BITS) + LOW_BITS) | differences | LOW_BITS);
            while matches != 0 {
                cut(line.start + 8 * place + matches.trailing_zeros() as usize / 8);
                matches &= matches - 1;
            }
        }
        (line.end - tail.len()..line.end)
            .filter(|&at| bytes[at] == self.delimiter)
            .for_each(&mut cut);
        cut(line.end);
    }

    /// Cells with doubled quotes go to `unescaped`, which will be appended to `text`.
    fn split_quoted(
        &self,
        text: &str,
        start: usize,
        cells: &mut Vec<Range<u32>>,
        unescaped: &mut String,
    ) -> Quoted {
        let bytes = text.as_bytes();
        let past_spaces =
            |at: usize| at + bytes[at..].iter().take_while(|&&byte| byte == b' ').count();
        let cell_end = |at: usize| {
            memchr::memchr3(self.delimiter, b'\n', b'\r', &bytes[at..])
                .map_or(bytes.len(), |found| at + found)
        };
        let (mut at, mut inner_lines) = (start, 0);
        loop {
            let opening = past_spaces(at);
            let end;
            if bytes.get(opening) == Some(&b'"') {
                let Some(closing) = closing_quote(bytes, opening) else {
                    return Quoted::NeedsMore;
                };
                let inside = &text[opening + 1..closing];
                let breaks = count_line_breaks(inside.as_bytes());
                end = cell_end(closing);
                let closes_cleanly = past_spaces(closing + 1) == end;
                if breaks > 0 && (!closes_cleanly || self.holds_rows(inside)) {
                    return Quoted::LeftOpen;
                }
                inner_lines += breaks;
                if !closes_cleanly {
                    // `"Old" Road` was never a quoted cell.
                    cells.push(at as u32..end as u32);
                } else if inside.contains('"') {
                    let from = text.len() + unescaped.len();
                    unescaped.push_str(&inside.replace("\"\"", "\""));
                    cells.push(from as u32..(text.len() + unescaped.len()) as u32);
                } else {
                    cells.push(opening as u32 + 1..closing as u32);
                }
            } else {
                end = cell_end(at);
                cells.push(at as u32..end as u32);
            }
            if bytes.get(end) != Some(&self.delimiter) {
                return Quoted::Closed { end, inner_lines };
            }
            at = end + 1;
        }
    }

    /// Whether a quoted stretch of several lines has a row's worth of delimiters: two stray quotes, not a cell.
    fn holds_rows(&self, inside: &str) -> bool {
        let delimiters = memchr::memchr_iter(self.delimiter, inside.as_bytes()).count();
        // Prose has commas too, but not clock times between them.
        let clocks = inside
            .split(char::from(self.delimiter))
            .filter(|part| has_clock(part));
        self.columns
            .is_some_and(|columns| delimiters + 1 >= columns && clocks.count() >= 2)
    }
}

fn line_end(bytes: &[u8], from: usize) -> usize {
    memchr::memchr2(b'\n', b'\r', &bytes[from..]).map_or(bytes.len(), |found| from + found)
}

fn closing_quote(bytes: &[u8], opening: usize) -> Option<usize> {
    let mut at = opening + 1;
    loop {
        at += memchr::memchr(b'"', &bytes[at..])?;
        if bytes.get(at + 1) != Some(&b'"') {
            return Some(at);
        }
        at += 2;
    }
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
