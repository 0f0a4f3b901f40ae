//! Fills an empty rowid table by appending pages to a closed database.

use std::fs::File;
use std::io::{self, BufWriter, Seek, SeekFrom, Write};
use std::path::Path;

use super::{INTERIOR_HEADER, LEAF_HEADER, PAGE_SIZE, TABLE_INTERIOR, TABLE_LEAF, local_size};

/// SQLite reserves the page at 1 GiB for locks.
const LOCK_PAGE: u32 = (1 << 30) / PAGE_SIZE as u32 + 1;
/// Children of an inner page; this many fit whatever their keys.
const FAN_OUT: usize = 256;

/// One row's values after its key, in column order.
#[derive(Debug, Clone, Default)]
pub struct Record {
    types: Vec<u8>,
    values: Vec<u8>,
}

impl Record {
    /// Begins a row. The key column is stored as NULL, because the cell holds the key.
    #[inline]
    pub fn start(&mut self) -> &mut Self {
        self.types.clear();
        self.values.clear();
        self.null()
    }

    #[inline]
    fn null(&mut self) -> &mut Self {
        self.types.push(0);
        self
    }

    #[inline]
    pub fn nulls(&mut self, count: usize) -> &mut Self {
        self.types.resize(self.types.len() + count, 0);
        self
    }

    #[inline]
    pub fn integer(&mut self, value: impl Into<i64>) -> &mut Self {
        let value = value.into();
        let (serial_type, width) = match (value ^ (value >> 63)).leading_zeros() {
            _ if value == 0 || value == 1 => (8 + value as u8, 0),
            57.. => (1, 1),
            49.. => (2, 2),
            41.. => (3, 3),
            33.. => (4, 4),
            17.. => (5, 6),
            _ => (6, 8),
        };
        self.types.push(serial_type);
        // Copying all eight bytes and cutting back is faster than a copy of varying length.
        let end = self.values.len() + width;
        self.values
            .extend_from_slice(&value.wrapping_shl(64 - 8 * width as u32).to_be_bytes());
        self.values.truncate(end);
        self
    }

    #[inline]
    pub fn optional(&mut self, value: Option<impl Into<i64>>) -> &mut Self {
        match value {
            Some(value) => self.integer(value),
            None => self.null(),
        }
    }

    #[inline]
    pub fn text(&mut self, text: &str) -> &mut Self {
        self.bytes(13, text.as_bytes())
    }

    /// Empty text is stored as NULL.
    #[inline]
    pub fn text_or_null(&mut self, text: &str) -> &mut Self {
        if text.is_empty() {
            self.null()
        } else {
            self.text(text)
        }
    }

    pub fn blob(&mut self, blob: &[u8]) -> &mut Self {
        self.bytes(12, blob)
    }

    #[inline]
    fn bytes(&mut self, base_type: u64, bytes: &[u8]) -> &mut Self {
        push_varint(&mut self.types, base_type + 2 * bytes.len() as u64);
        self.values.extend_from_slice(bytes);
        self
    }
}

/// For values below 2^56, which keys and lengths are.
#[inline]
fn push_varint(bytes: &mut Vec<u8>, value: u64) {
    if value >= 0x80 {
        for group in (1..=value.ilog2() / 7).rev() {
            bytes.push((value >> (7 * group)) as u8 | 0x80);
        }
    }
    bytes.push(value as u8 & 0x7f);
}

/// A database of [`PAGE_SIZE`] pages that no SQLite connection has open.
pub struct PageFile {
    file: BufWriter<File>,
    page_count: u32,
}

impl PageFile {
    pub fn open(path: &Path) -> io::Result<Self> {
        let mut file = File::options().write(true).open(path)?;
        let page_count = (file.seek(SeekFrom::End(0))? / PAGE_SIZE as u64) as u32;
        Ok(Self {
            file: BufWriter::with_capacity(1 << 18, file),
            page_count,
        })
    }

    /// The table at `root_page` must be empty, and its first column its INTEGER PRIMARY KEY.
    pub fn table(&mut self, root_page: u32) -> TableWriter<'_> {
        TableWriter {
            file: self,
            root_page,
            leaf: Page::new(TABLE_LEAF),
            last_key: 0,
            leaves: Vec::new(),
            cell: Vec::new(),
        }
    }

    /// Records the new length in the database header.
    pub fn finish(mut self) -> io::Result<()> {
        self.write_at(28, &self.page_count.to_be_bytes())?;
        self.file.flush()
    }

    fn page_after(page: u32) -> u32 {
        if page + 1 == LOCK_PAGE {
            page + 2
        } else {
            page + 1
        }
    }

    fn append(&mut self, page: &[u8]) -> io::Result<u32> {
        if self.page_count + 1 == LOCK_PAGE {
            self.file.write_all(&[0; PAGE_SIZE])?;
        }
        self.file.write_all(page)?;
        self.page_count = Self::page_after(self.page_count);
        Ok(self.page_count)
    }

    /// Writes a chain of overflow pages and gives its first.
    fn append_overflow(&mut self, rest: &[u8]) -> io::Result<u32> {
        let first = Self::page_after(self.page_count);
        let mut parts = rest.chunks(PAGE_SIZE - 4).peekable();
        while let Some(part) = parts.next() {
            let next = parts
                .peek()
                .map_or(0, |_| Self::page_after(Self::page_after(self.page_count)));
            let mut page = [0; PAGE_SIZE];
            page[..4].copy_from_slice(&next.to_be_bytes());
            page[4..4 + part.len()].copy_from_slice(part);
            self.append(&page)?;
        }
        Ok(first)
    }

    fn write_at(&mut self, offset: u64, bytes: &[u8]) -> io::Result<()> {
        self.file.seek(SeekFrom::Start(offset))?;
        self.file.write_all(bytes)?;
        self.file.seek(SeekFrom::End(0)).map(drop)
    }
}

pub struct TableWriter<'a> {
    file: &'a mut PageFile,
    root_page: u32,
    leaf: Page,
    last_key: i64,
    /// Each full leaf, with its last key.
    leaves: Vec<(u32, i64)>,
    cell: Vec<u8>,
}

impl TableWriter<'_> {
    /// Keys must be positive and rising.
    pub fn push(&mut self, key: i64, record: &Record) -> io::Result<()> {
        // The header's length counts its own bytes.
        let header = record.types.len() + if record.types.len() < 127 { 1 } else { 2 };
        let size = header + record.values.len();
        self.cell.clear();
        push_varint(&mut self.cell, size as u64);
        push_varint(&mut self.cell, key as u64);
        let local = local_size(size, PAGE_SIZE);
        let local_end = self.cell.len() + local;
        push_varint(&mut self.cell, header as u64);
        let mut parts = [&record.types[..], &record.values[..]];
        if local < size {
            self.cell.extend(std::mem::take(&mut parts).concat());
            let overflow = self.file.append_overflow(&self.cell[local_end..])?;
            self.cell.truncate(local_end);
            self.cell.extend_from_slice(&overflow.to_be_bytes());
        }
        let [types, values] = parts;
        if !self
            .leaf
            .has_room(self.cell.len() + types.len() + values.len())
        {
            self.flush_leaf()?;
        }
        self.leaf.add([&self.cell, types, values]);
        self.last_key = key;
        Ok(())
    }

    fn flush_leaf(&mut self) -> io::Result<()> {
        let page = self.file.append(self.leaf.bytes())?;
        self.leaves.push((page, self.last_key));
        self.leaf = Page::new(TABLE_LEAF);
        Ok(())
    }

    /// Builds the inner pages, and puts the top one in the table's root.
    pub fn finish(mut self) -> io::Result<()> {
        let root_offset = u64::from(self.root_page - 1) * PAGE_SIZE as u64;
        if self.leaves.is_empty() {
            return self.file.write_at(root_offset, self.leaf.bytes());
        }
        self.flush_leaf()?;
        let mut level = self.leaves;
        while level.len() > FAN_OUT {
            // Even shares, because an inner page needs at least two children.
            let parents = level.len().div_ceil(FAN_OUT);
            let mut above = Vec::with_capacity(parents);
            for parent in 0..parents {
                let children =
                    &level[level.len() * parent / parents..level.len() * (parent + 1) / parents];
                above.push((
                    self.file.append(Page::above(children).bytes())?,
                    children[children.len() - 1].1,
                ));
            }
            level = above;
        }
        self.file.write_at(root_offset, Page::above(&level).bytes())
    }
}

/// Cell pointers grow from the header, and cells from the end.
struct Page {
    bytes: [u8; PAGE_SIZE],
    cell_count: u16,
    pointers_end: usize,
    cells_start: usize,
}

impl Page {
    fn new(kind: u8) -> Self {
        let mut bytes = [0; PAGE_SIZE];
        bytes[0] = kind;
        let pointers_end = if kind == TABLE_LEAF {
            LEAF_HEADER
        } else {
            INTERIOR_HEADER
        };
        Self {
            bytes,
            cell_count: 0,
            pointers_end,
            cells_start: PAGE_SIZE,
        }
    }

    fn above(children: &[(u32, i64)]) -> Self {
        let mut page = Self::new(TABLE_INTERIOR);
        if let Some(((rightmost, _), others)) = children.split_last() {
            page.bytes[8..12].copy_from_slice(&rightmost.to_be_bytes());
            for (child, last_key) in others {
                let mut cell = child.to_be_bytes().to_vec();
                push_varint(&mut cell, *last_key as u64);
                page.add([&cell]);
            }
        }
        page
    }

    fn has_room(&self, cell: usize) -> bool {
        self.pointers_end + 2 + cell <= self.cells_start
    }

    #[inline]
    fn add<const N: usize>(&mut self, parts_of_cell: [&[u8]; N]) {
        for part in parts_of_cell.into_iter().rev() {
            self.cells_start -= part.len();
            self.bytes[self.cells_start..][..part.len()].copy_from_slice(part);
        }
        self.bytes[self.pointers_end..][..2]
            .copy_from_slice(&(self.cells_start as u16).to_be_bytes());
        self.pointers_end += 2;
        self.cell_count += 1;
    }

    fn bytes(&mut self) -> &[u8] {
        self.bytes[3..5].copy_from_slice(&self.cell_count.to_be_bytes());
        self.bytes[5..7].copy_from_slice(&(self.cells_start as u16).to_be_bytes());
        &self.bytes
    }
}
