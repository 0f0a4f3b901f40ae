//! Bytes to text, in blocks of whole lines.
//!
//! `encoding_rs_io` decodes. Two forms that sealed files were read from carry no mark, and no crate tells them
//! without guessing at others too: UTF-16, and lines of Windows-1252 among UTF-8.

use std::io::{self, Cursor, Read};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::limits::MAX_RECORD_BYTES;

/// Small enough to stay in the processor's cache between reading, hashing and splitting.
const BLOCK: usize = 1 << 18;

pub struct Blocks<'a> {
    reader: Box<dyn Read + 'a>,
    /// The start of a line whose end has not been read yet.
    carry: Vec<u8>,
    ended: bool,
    encoding: &'static Encoding,
}

impl<'a> Blocks<'a> {
    /// A byte-order mark wins over `declared`.
    pub fn new(
        mut reader: impl Read + 'a,
        declared: Option<&'static Encoding>,
    ) -> io::Result<Self> {
        let mut start = Vec::new();
        reader.by_ref().take(256).read_to_end(&mut start)?;
        let marked = Encoding::for_bom(&start).map(|(encoding, _)| encoding);
        let encoding = marked.or(declared).or_else(|| unmarked_utf16(&start));
        let decoded = DecodeReaderBytesBuilder::new()
            .encoding(encoding.filter(|&encoding| encoding != UTF_8))
            .utf8_passthru(true)
            .strip_bom(true)
            .build(Cursor::new(start).chain(reader));
        Ok(Self {
            reader: Box::new(decoded),
            carry: Vec::new(),
            ended: false,
            encoding: encoding.unwrap_or(UTF_8),
        })
    }

    /// What the text has turned out to be so far.
    pub fn encoding(&self) -> &'static str {
        self.encoding.name()
    }

    pub fn ended(&self) -> bool {
        self.ended
    }

    /// The next block; empty once [`Self::ended`]. A line past the limit comes back cut, for the
    /// parser to refuse by its number.
    pub fn next_block(&mut self) -> io::Result<String> {
        let mut bytes = Vec::with_capacity(self.carry.len() + BLOCK);
        bytes.append(&mut self.carry);
        while !self.ended && bytes.len() <= MAX_RECORD_BYTES + BLOCK {
            self.ended = self
                .reader
                .by_ref()
                .take(BLOCK as u64)
                .read_to_end(&mut bytes)?
                < BLOCK;
            // A last CR may be half of a CRLF.
            let searched = bytes.strip_suffix(b"\r").unwrap_or(&bytes);
            if let Some(line_end) = memchr::memrchr2(b'\n', b'\r', searched).filter(|_| !self.ended)
            {
                self.carry = bytes.split_off(line_end + 1);
                break;
            }
        }
        Ok(String::from_utf8(bytes).unwrap_or_else(|error| self.decode_by_line(error.as_bytes())))
    }

    /// Line by line, so that a file pasted together from two encodings reads right in any order.
    fn decode_by_line(&mut self, bytes: &[u8]) -> String {
        self.encoding = WINDOWS_1252;
        let lines = bytes.split_inclusive(|&byte| byte == b'\n' || byte == b'\r');
        lines
            .map(|line| {
                str::from_utf8(line).map_or_else(
                    |_| WINDOWS_1252.decode_without_bom_handling(line).0,
                    Into::into,
                )
            })
            .collect()
    }
}

fn unmarked_utf16(start: &[u8]) -> Option<&'static Encoding> {
    let zeros = |first: usize| {
        start
            .iter()
            .skip(first)
            .step_by(2)
            .filter(|&&byte| byte == 0)
            .count()
    };
    match (zeros(0), zeros(1)) {
        (0, odd) if odd > start.len() / 4 => Some(UTF_16LE),
        (even, 0) if even > start.len() / 4 => Some(UTF_16BE),
        _ => None,
    }
}

/// The whole of a small text file, in any encoding that an export may have.
pub fn read_text(reader: impl Read) -> io::Result<String> {
    let mut blocks = Blocks::new(reader, None)?;
    let mut text = String::new();
    while !blocks.ended() {
        text += &blocks.next_block()?;
    }
    Ok(text)
}
