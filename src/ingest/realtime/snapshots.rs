//! A stream of bytes as the snapshots in it. Recorders append to one file, and protocol buffers alone would read the
//! lot as one snapshot with the last one's time, which makes every forecast look past.

use std::io::{BufReader, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use prost::Message;

use super::json;
use super::message::{ENTITY, FeedHeader, HEADER, MAX_SNAPSHOT_BYTES, next_field, unix_seconds};
use super::stream::{Halt, Take};

const FIRST_READ_BYTES: usize = 1 << 20;
/// A field that runs on further than this past the bytes in hand is damage, and no reason to read more.
const LONGEST_FIELD_BYTES: usize = 16 << 20;
const LONGEST_HEADER_BYTES: usize = 4096;

/// Gives `take` at least one.
pub fn read(stream: impl Read, take: &mut Take<'_>) -> Result<(), Halt> {
    let mut buffer = Buffer {
        stream,
        bytes: Vec::new(),
        end: None,
    };
    buffer.fill();
    // Past white space and a byte order mark, in UTF-8 or UTF-16.
    let first_mark = buffer
        .bytes
        .iter()
        .find(|byte| byte.is_ascii() && !b" \0\t\r\n".contains(byte));
    if to_header(&buffer.bytes).is_none() && matches!(first_mark, Some(b'{' | b'[')) {
        let text = DecodeReaderBytesBuilder::new()
            .encoding(Some(encoding_rs::UTF_8))
            .bom_override(true)
            .strip_bom(true)
            .build(buffer.bytes.as_slice().chain(buffer.stream));
        return json::read(BufReader::new(text), take);
    }
    split(buffer, take)
}

#[derive(Clone, Copy, PartialEq)]
enum End {
    Whole,
    CutShort,
}

struct Buffer<R> {
    stream: R,
    bytes: Vec<u8>,
    end: Option<End>,
}

impl<R: Read> Buffer<R> {
    /// Doubles what is in hand, so that looking at it afresh each time stays linear.
    fn fill(&mut self) {
        let room = (MAX_SNAPSHOT_BYTES + LONGEST_HEADER_BYTES).saturating_sub(self.bytes.len());
        let wanted = self.bytes.len().max(FIRST_READ_BYTES).min(room);
        self.end = match (&mut self.stream)
            .take(wanted as u64)
            .read_to_end(&mut self.bytes)
        {
            Ok(read) => (read < wanted).then_some(End::Whole),
            Err(_) => Some(End::CutShort),
        };
    }
}

fn split(mut buffer: Buffer<impl Read>, take: &mut Take<'_>) -> Result<(), Halt> {
    // Fields may come in any order, and a few writers put the header last.
    let is_header_last = buffer.bytes.first() == Some(&((ENTITY << 3 | 2) as u8))
        && to_header(&buffer.bytes).is_none();
    let mut take = |snapshot: Option<&[u8]>| take(snapshot).map_err(Halt::Failed);
    let (mut start, mut known_damage) = (0, 0);
    loop {
        start += to_header(&buffer.bytes[start..]).unwrap_or(0);
        let rest = &buffer.bytes[start..];
        let walked = match walk(rest, is_header_last) {
            Walk::Ends(length) | Walk::RunsOut(length)
                if !is_header_last && has_second_header(&rest[..length]) =>
            {
                Walk::Breaks(length)
            }
            walked => walked,
        };
        match (walked, buffer.end) {
            (Walk::Ends(length), _) => {
                take(Some(&rest[..length]))?;
                start += length;
                continue;
            }
            (Walk::RunsOut(0), Some(End::Whole)) => return Ok(()),
            (Walk::RunsOut(length), Some(End::Whole)) => return take(Some(&rest[..length])),
            (Walk::RunsOut(_), Some(End::CutShort)) => return take(None),
            (Walk::Breaks(at), end) if end.is_some() || rest.len() - at > LONGEST_FIELD_BYTES => {
                if is_header_last {
                    return take(None);
                }
                // A snapshot that was cut short swallows the start of the next. No damage is walked up to more than twice.
                let from = if start + at <= known_damage {
                    at.max(1)
                } else {
                    1
                };
                let next = (from..rest.len()).find(|&place| has_timed_header(&rest[place..]));
                if let Some(next) = next {
                    take(None)?;
                    known_damage = known_damage.max(start + at);
                    start += next;
                    continue;
                } else if end.is_some() {
                    return take(None);
                }
            }
            _ => {}
        }
        if rest.len() > MAX_SNAPSHOT_BYTES {
            return Err(Halt::TooLarge);
        }
        buffer.bytes.drain(..start);
        known_damage = known_damage.saturating_sub(std::mem::take(&mut start));
        buffer.fill();
    }
}

/// What comes of following the first snapshot's fields.
enum Walk {
    Ends(usize),
    RunsOut(usize),
    Breaks(usize),
}

fn walk(bytes: &[u8], is_header_last: bool) -> Walk {
    if !is_header_last && header(bytes).is_none() {
        return Walk::Breaks(0);
    }
    let mut rest = bytes;
    while !matches!(rest, b"" | b"\n") {
        let at = bytes.len() - rest.len();
        if !is_header_last && at > 0 && to_header(rest).is_some() {
            return Walk::Ends(at);
        }
        match next_field(&mut rest) {
            Some((HEADER, _)) if is_header_last => return Walk::Ends(bytes.len() - rest.len()),
            Some((field, _)) if field != HEADER || at == 0 => {}
            _ => return Walk::Breaks(at),
        }
    }
    Walk::RunsOut(bytes.len() - rest.len())
}

/// A snapshot that was cut short can run into the next, and still end where a field does.
fn has_second_header(bytes: &[u8]) -> bool {
    let Some(own) = header(bytes) else {
        return false;
    };
    // Before the version come the keys and lengths of the header and of the version. A long header's length takes two bytes.
    let starts = memchr::memmem::find_iter(bytes, &own.gtfs_realtime_version)
        .flat_map(|at| [4, 5].map(|back| at.saturating_sub(back)));
    starts
        .filter(|&start| start > 1)
        .any(|start| has_timed_header(&bytes[start..]))
}

/// How far in a header starts: at once, or after the length or the line break that some recorders put first.
fn to_header(bytes: &[u8]) -> Option<usize> {
    let mut rest = bytes;
    if prost::decode_length_delimiter(&mut rest).is_ok() && has_timed_header(rest) {
        return Some(bytes.len() - rest.len());
    }
    header(bytes).map(|_| 0)
}

fn header(mut bytes: &[u8]) -> Option<FeedHeader> {
    bytes
        .first()
        .filter(|&&key| usize::from(key) == HEADER << 3 | 2)?;
    let (_, contents) = next_field(&mut bytes)?;
    FeedHeader::decode(contents)
        .ok()
        .filter(FeedHeader::has_version)
}

/// Where no field is known to start, a version alone could be a trip's id.
fn has_timed_header(bytes: &[u8]) -> bool {
    header(&bytes[..bytes.len().min(LONGEST_HEADER_BYTES)])
        .is_some_and(|header| unix_seconds(header.timestamp).is_some())
}
