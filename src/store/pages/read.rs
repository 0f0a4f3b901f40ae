//! Walks a rowid table's pages in key order, trusting nothing in them.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::{Range, RangeInclusive};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

use rusqlite::types::ValueRef;

use super::{INTERIOR_HEADER, LEAF_HEADER, TABLE_INTERIOR, TABLE_LEAF, local_size};

/// SQLite's own limit on a tree's depth.
const MAX_DEPTH: usize = 20;
/// The least room that a cell or a free block takes.
const SMALLEST_CELL: usize = 4;
/// The bytes of an integer, by its serial type.
const WIDTHS: [usize; 7] = [0, 1, 2, 3, 4, 6, 8];
/// SQLite keeps the page at this offset for locks, and stores nothing in it.
const LOCK_OFFSET: usize = 1 << 30;

/// A page, and the keys that a look-up would seek in it: above `after`, up to `through`.
#[derive(Debug, Clone, Copy)]
pub struct Leaf {
    page: u32,
    after: i64,
    through: i64,
}

/// Of a table's `leaves`, those that can hold any of `keys`, as places among them.
pub fn leaves_holding(leaves: &[Leaf], keys: &RangeInclusive<i64>) -> Range<usize> {
    leaves.partition_point(|leaf| leaf.through < *keys.start())
        ..leaves.partition_point(|leaf| leaf.after < *keys.end())
}

pub struct PageReader {
    file: Mutex<File>,
    file_size: u64,
    page_size: usize,
    usable: usize,
    /// Whether each page has been reached, where no page may be reached twice.
    claimed: Option<Vec<AtomicBool>>,
}

fn damage(page: u32) -> io::Error {
    io::Error::other(format!("page {page} is not a valid part of its table"))
}

impl PageReader {
    pub fn open(path: &Path) -> io::Result<Self> {
        let mut file = File::open(path)?;
        let mut header = [0; 100];
        file.read_exact(&mut header)?;
        let page_size = match u16::from_be_bytes([header[16], header[17]]) {
            1 => 65_536,
            size if size >= 512 => usize::from(size),
            _ => return Err(damage(1)),
        };
        Ok(Self {
            file_size: file.metadata()?.len(),
            file: Mutex::new(file),
            page_size,
            usable: page_size - usize::from(header[20]),
            claimed: None,
        })
    }

    /// For the one pass that checks the whole file: no page may be reached twice, and no leaf may lose count of
    /// its bytes.
    pub fn claiming_pages(self) -> Self {
        let lock_page = LOCK_OFFSET / self.page_size;
        let claimed = (0..self.page_count()).map(|place| AtomicBool::new(place == lock_page));
        Self {
            claimed: Some(claimed.collect()),
            ..self
        }
    }

    pub fn file_size(&self) -> u64 {
        self.file_size
    }

    pub fn page_count(&self) -> usize {
        (self.file_size / self.page_size as u64) as usize
    }

    /// Notes that `page` has a use.
    pub fn claim(&self, page: u32) -> io::Result<()> {
        let is_free = self.claimed.as_ref().is_none_or(|claimed| {
            claimed
                .get((page as usize).wrapping_sub(1))
                .is_some_and(|claimed| !claimed.swap(true, Ordering::Relaxed))
        });
        is_free.then_some(()).ok_or_else(|| damage(page))
    }

    pub fn first_unclaimed(&self) -> Option<usize> {
        let mut claimed = self.claimed.iter().flatten();
        Some(1 + claimed.position(|claimed| !claimed.load(Ordering::Relaxed))?)
    }

    /// A page as the 32-bit numbers that the file's header and its list of free pages are made of.
    pub fn words(&self, page: u32) -> io::Result<Vec<u32>> {
        let mut bytes = Vec::new();
        self.read(page, 1, &mut bytes)?;
        let (words, _) = bytes[..self.usable].as_chunks();
        Ok(words.iter().copied().map(u32::from_be_bytes).collect())
    }

    fn read(&self, first: u32, count: usize, bytes: &mut Vec<u8>) -> io::Result<()> {
        let offset =
            u64::from(first.checked_sub(1).ok_or_else(|| damage(first))?) * self.page_size as u64;
        bytes.resize(count * self.page_size, 0);
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(offset))?;
        file.read_exact(bytes)
    }

    /// The table's leaves in key order.
    pub fn leaves(&self, root_page: u32) -> io::Result<Vec<Leaf>> {
        let mut level = vec![Leaf {
            page: root_page,
            after: i64::MIN,
            through: i64::MAX,
        }];
        let mut page = Vec::new();
        for _ in 0..MAX_DEPTH {
            level.iter().try_for_each(|node| self.claim(node.page))?;
            // All leaves are at one depth; `visit` refuses any page that is not a leaf.
            self.read(level[0].page, 1, &mut page)?;
            if page[0] == TABLE_LEAF {
                return Ok(level);
            }
            let mut below = Vec::new();
            for parent in level {
                self.read(parent.page, 1, &mut page)?;
                children(&page[..self.usable], parent, &mut below)
                    .filter(|()| below.len() <= self.page_count())
                    .ok_or_else(|| damage(parent.page))?;
            }
            level = below;
        }
        Err(damage(root_page))
    }

    /// Gives every row to `visit`, which must read it to its end, or give `None` for one that is too short.
    pub fn visit(
        &self,
        leaves: &[Leaf],
        mut visit: impl FnMut(&mut Values<'_>) -> Option<()>,
    ) -> io::Result<()> {
        let mut pages = Vec::new();
        let mut spilled = Vec::new();
        let mut extents = Vec::new();
        for run in leaves.chunk_by(|a, b| a.page.checked_add(1) == Some(b.page)) {
            self.read(run[0].page, run.len(), &mut pages)?;
            for (leaf, page) in run.iter().zip(pages.chunks(self.page_size)) {
                let page = &page[..self.usable];
                self.visit_leaf(*leaf, page, &mut spilled, &mut extents, &mut visit)
                    .ok_or_else(|| damage(leaf.page))?;
            }
        }
        Ok(())
    }

    fn visit_leaf(
        &self,
        leaf: Leaf,
        page: &[u8],
        spilled: &mut Vec<u8>,
        extents: &mut Vec<Range<usize>>,
        visit: &mut impl FnMut(&mut Values<'_>) -> Option<()>,
    ) -> Option<()> {
        let mut previous = leaf.after;
        let checks_layout = self.claimed.is_some();
        extents.clear();
        for start in cell_starts(page, TABLE_LEAF, LEAF_HEADER)? {
            let mut cell = page.get(start..)?;
            let size = varint(&mut cell).filter(|&size| size <= self.file_size)? as usize;
            let key = varint(&mut cell)? as i64;
            if key <= previous || key > leaf.through {
                return None;
            }
            previous = key;
            let local = cell.split_off(..local_size(size, self.usable))?;
            let record = if local.len() == size {
                local
            } else {
                self.gather(local, cell.split_off(..4)?, size, spilled)?
            };
            if checks_layout {
                extents.push(start..(page.len() - cell.len()).max(start + SMALLEST_CELL));
            }
            let mut values = Values::of(key, record)?;
            visit(&mut values).filter(|()| values.is_spent())?;
        }
        if !checks_layout {
            return Some(());
        }
        let is_root = leaf.after == i64::MIN && leaf.through == i64::MAX;
        if extents.is_empty() && !is_root {
            return None;
        }
        account_for_bytes(page, LEAF_HEADER, extents)
    }

    /// Joins a record that continues on overflow pages.
    fn gather<'a>(
        &self,
        local: &[u8],
        link: &[u8],
        size: usize,
        whole: &'a mut Vec<u8>,
    ) -> Option<&'a [u8]> {
        whole.clear();
        whole.extend_from_slice(local);
        let mut next = u32::from_be_bytes(*link.first_chunk()?);
        let mut page = Vec::new();
        while whole.len() < size {
            self.claim(next).ok()?;
            self.read(next, 1, &mut page).ok()?;
            next = u32::from_be_bytes(*page.first_chunk()?);
            whole.extend_from_slice(&page[4..self.usable.min(4 + size - whole.len())]);
        }
        (next == 0).then_some(whole)
    }
}

fn short_at(page: &[u8], offset: usize) -> Option<usize> {
    Some(u16::from_be_bytes(*page.get(offset..)?.first_chunk()?).into())
}

fn cell_starts(page: &[u8], kind: u8, header: usize) -> Option<impl Iterator<Item = usize>> {
    let (pointers, _) = page
        .get(header..header + 2 * short_at(page, 3)?)
        .filter(|_| page[0] == kind)?
        .as_chunks();
    Some(
        pointers
            .iter()
            .map(|&pointer| u16::from_be_bytes(pointer).into()),
    )
}

/// Each byte of a page's content area is in one cell, in one free block, or among the fragments that its header
/// counts. `extents` are the cells'.
fn account_for_bytes(page: &[u8], header: usize, extents: &mut Vec<Range<usize>>) -> Option<()> {
    let content_start = match short_at(page, 5)? {
        0 => 65_536,
        start => start,
    };
    if content_start < header + 2 * extents.len() {
        return None;
    }
    let mut free = short_at(page, 1)?;
    while free != 0 {
        let next = short_at(page, free)?;
        let size = short_at(page, free + 2)?;
        if size < SMALLEST_CELL || (next != 0 && next < free + size + SMALLEST_CELL) {
            return None;
        }
        extents.push(free..free + size);
        free = next;
    }
    extents.sort_unstable_by_key(|extent| extent.start);
    let mut end = content_start;
    let mut fragments = 0;
    for extent in extents {
        fragments += extent.start.checked_sub(end)?;
        end = extent.end;
    }
    fragments += page.len().checked_sub(end)?;
    (fragments == usize::from(page[7])).then_some(())
}

fn children(page: &[u8], parent: Leaf, below: &mut Vec<Leaf>) -> Option<()> {
    let mut after = parent.after;
    let mut extents = Vec::new();
    for start in cell_starts(page, TABLE_INTERIOR, INTERIOR_HEADER)? {
        let (child, mut rest) = page.get(start..)?.split_first_chunk()?;
        let through = varint(&mut rest)? as i64;
        if through <= after || through >= parent.through {
            return None;
        }
        extents.push(start..page.len() - rest.len());
        below.push(Leaf {
            page: u32::from_be_bytes(*child),
            after,
            through,
        });
        after = through;
    }
    if extents.is_empty() {
        return None;
    }
    below.push(Leaf {
        page: u32::from_be_bytes(*page[8..].first_chunk()?),
        after,
        through: parent.through,
    });
    account_for_bytes(page, INTERIOR_HEADER, &mut extents)
}

/// A row's values in column order, the key first. They end early where the record is damaged.
#[derive(Clone)]
pub struct Values<'a> {
    key: Option<i64>,
    types: &'a [u8],
    values: &'a [u8],
}

impl<'a> Values<'a> {
    #[inline(always)]
    fn of(key: i64, record: &'a [u8]) -> Option<Self> {
        let mut after_length = record;
        let (header, values) =
            record.split_at_checked(usize::try_from(varint(&mut after_length)?).ok()?)?;
        let mut types = header.get(record.len() - after_length.len()..)?;
        (varint(&mut types)? == 0).then_some(Self {
            key: Some(key),
            types,
            values,
        })
    }

    /// Gives `take` the next value. Each type has its own call, so that `take` need not ask for the type again.
    #[inline(always)]
    pub fn with_next<T>(&mut self, take: impl FnOnce(ValueRef<'a>) -> Option<T>) -> Option<T> {
        if let Some(key) = self.key.take() {
            return take(ValueRef::Integer(key));
        }
        let serial_type = varint(&mut self.types)?;
        if serial_type == 0 {
            take(ValueRef::Null)
        } else if let Some(&width) = WIDTHS.get(serial_type as usize) {
            take(ValueRef::Integer(self.signed(width)?))
        } else if serial_type >= 12 {
            let bytes = self
                .values
                .split_off(..usize::try_from((serial_type - 12) / 2).ok()?)?;
            match serial_type % 2 {
                0 => take(ValueRef::Blob(bytes)),
                _ => take(ValueRef::Text(bytes)),
            }
        } else if serial_type / 2 == 4 {
            take(ValueRef::Integer(serial_type as i64 - 8))
        } else {
            let bits = self.signed(8).filter(|_| serial_type == 7)?;
            take(ValueRef::Real(f64::from_bits(bits as u64)))
        }
    }

    /// The bytes of the values not yet read.
    pub fn size(&self) -> usize {
        self.values.len()
    }

    /// The next value of a column that is known to hold only integers and NULL.
    #[inline(always)]
    pub fn integer(&mut self) -> Option<i64> {
        if let Some(key) = self.key.take() {
            return Some(key);
        }
        match varint(&mut self.types)? {
            serial_type @ 1..=6 => self.signed(WIDTHS[serial_type as usize]),
            serial_type @ (8 | 9) => Some(serial_type as i64 - 8),
            _ => None,
        }
    }

    /// The next value of a column that is known to hold only text and NULL.
    #[inline(always)]
    pub fn text(&mut self) -> Option<&'a [u8]> {
        let length = varint(&mut self.types)?.checked_sub(13)? / 2;
        self.values.split_off(..usize::try_from(length).ok()?)
    }

    /// Passes over the values not yet read.
    #[inline(always)]
    pub fn skip_rest(&mut self) {
        self.types = &[];
        self.values = &[];
    }

    fn is_spent(&self) -> bool {
        self.types.is_empty() && self.values.is_empty()
    }

    /// Takes a whole word where it can, so that the width needs no branch.
    #[inline(always)]
    fn signed(&mut self, width: usize) -> Option<i64> {
        let word = self.values.first_chunk().copied();
        let bytes = self.values.split_off(..width)?;
        Some(match word {
            Some(word) => i64::from_be_bytes(word) >> (64 - 8 * width),
            None => bytes[1..]
                .iter()
                .fold(i64::from(bytes[0] as i8), |high, &byte| {
                    high << 8 | i64::from(byte)
                }),
        })
    }
}

impl<'a> Iterator for Values<'a> {
    type Item = ValueRef<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<ValueRef<'a>> {
        self.with_next(Some)
    }
}

#[inline(always)]
fn varint(bytes: &mut &[u8]) -> Option<u64> {
    if let [byte @ ..0x80, ref rest @ ..] = **bytes {
        *bytes = rest;
        return Some(byte.into());
    }
    let mut value = 0;
    for _ in 0..8 {
        let byte = *bytes.split_off_first()?;
        value = value << 7 | u64::from(byte & 0x7f);
        if byte < 0x80 {
            return Some(value);
        }
    }
    Some(value << 8 | u64::from(*bytes.split_off_first()?))
}
