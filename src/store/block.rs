//! The layout of `trip_packs.packed`: a run of trips' numbers, column by column.
//!
//! It is a little-endian `u16` row count, then each [`Column`] in order as a width byte (0, 1, 2 or 4),
//! an `i32` base and one unsigned value of that width a row. A value of 0 is NULL and `v` is
//! `base + v`. At width 0 there are no values and every row is `base`, or NULL if that is `i32::MIN`.
//! Each kept column follows in the same way, as the numbers of `kept_trips`.

use std::ops::Range;

use crate::model::{id, kept};

pub const MAX_ROWS: usize = 1024;
pub const NULL: i32 = i32::MIN;
pub const OFFSET_REPAIRED: i32 = 1;
pub const OFFSET_ASSUMED: i32 = 2;

#[derive(Debug, Clone, Copy)]
pub enum Column {
    /// Days since 1970.
    Day,
    /// The place in `Status::ALL`.
    Status,
    /// 0, [`OFFSET_REPAIRED`] or [`OFFSET_ASSUMED`].
    Offset,
    ArrivalDelayS,
    DepartureDelayS,
    LocalMinute,
    ScheduledRunS,
    VehicleNo,
    DeviceNo,
    BookedSeats,
    Capacity,
    ConflictGroup,
    ExceptionSet,
    /// See [`id_tag`].
    TripIdTag,
}

pub const COLUMNS: usize = Column::TripIdTag as usize + 1;
/// With the kept ones, whose places start at [`COLUMNS`].
pub const MOST_COLUMNS: usize = COLUMNS + kept::MAX_COLUMNS;

impl From<Column> for usize {
    #[inline(always)]
    fn from(column: Column) -> Self {
        column as Self
    }
}

/// Part of the released layout, so it is written and proved. No answer reads it.
pub fn id_tag(trip_id: &str) -> i32 {
    (id::hash(trip_id) >> 17) as i32
}

/// Rows hold [`NULL`] where a value is unknown. There are at most [`MAX_ROWS`].
pub fn encode(rows: &[[i32; COLUMNS]]) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(20 * rows.len());
    bytes.extend((rows.len() as u16).to_le_bytes());
    append(rows, &mut bytes);
    bytes
}

/// Adds these columns to a block.
pub fn append<const N: usize>(rows: &[[i32; N]], bytes: &mut Vec<u8>) {
    // Subtracting one turns NULL into the largest value, so that it is never taken as the base.
    let mut bases = [i32::MAX; N];
    let mut highest = [NULL; N];
    let mut has_null = [false; N];
    for row in rows {
        for column in 0..N {
            bases[column] = bases[column].min(row[column].wrapping_sub(1));
            highest[column] = highest[column].max(row[column]);
            has_null[column] |= row[column] == NULL;
        }
    }
    for column in 0..N {
        let base = bases[column];
        let most = highest[column];
        if most == NULL || (base + 1 == most && !has_null[column]) {
            bytes.push(0);
            bytes.extend(most.to_le_bytes());
            continue;
        }
        let values = || rows.iter().map(|row| row[column]);
        let stored = values().map(|value| {
            if value == NULL {
                0
            } else {
                value.abs_diff(base)
            }
        });
        let width = match most.abs_diff(base) {
            ..=0xff => 1,
            0x100..=0xffff => 2,
            _ => 4,
        };
        bytes.push(width);
        bytes.extend(base.to_le_bytes());
        match width {
            1 => bytes.extend(stored.map(|value| value as u8)),
            2 => bytes.extend(stored.flat_map(|value| (value as u16).to_le_bytes())),
            _ => bytes.extend(stored.flat_map(u32::to_le_bytes)),
        }
    }
}

/// Where a column's values are.
#[derive(Clone, Copy)]
struct Stored {
    base: i32,
    width: u8,
    start: u32,
}

/// A block, with its columns found.
#[derive(Default)]
pub struct Block {
    pub rows: usize,
    pub kept_count: usize,
    bytes: Vec<u8>,
    columns: Vec<Stored>,
}

impl Block {
    pub fn read(bytes: Vec<u8>) -> Option<Self> {
        let mut rest = &bytes[..];
        let rows = usize::from(u16::from_le_bytes(*rest.split_off(..2)?.first_chunk()?));
        let mut columns = Vec::with_capacity(COLUMNS);
        while !rest.is_empty() {
            let width = *rest.split_off_first()?;
            if !matches!(width, 0 | 1 | 2 | 4) || columns.len() == MOST_COLUMNS {
                return None;
            }
            let base = i32::from_le_bytes(*rest.split_off(..4)?.first_chunk()?);
            let start = (bytes.len() - rest.len()) as u32;
            rest.split_off(..rows * usize::from(width))?;
            columns.push(Stored { base, width, start });
        }
        Some(Self {
            rows,
            kept_count: columns.len().checked_sub(COLUMNS)?,
            bytes,
            columns,
        })
    }

    /// A column's base and width, and the bytes from its first value on. One that the block lacks is all NULL.
    #[inline(always)]
    fn stored(&self, column: usize) -> (i32, u8, &[u8]) {
        self.columns.get(column).map_or((NULL, 0, &[]), |own| {
            (own.base, own.width, &self.bytes[own.start as usize..])
        })
    }

    /// `row` must be below `self.rows`.
    #[inline(always)]
    pub fn get(&self, column: impl Into<usize>, row: usize) -> Option<i32> {
        let (base, width, values) = self.stored(column.into());
        let stored = match width {
            0 => return (base != NULL).then_some(base),
            1 => u32::from(values[row]),
            2 => u32::from(u16::from_le_bytes(values.as_chunks().0[row])),
            _ => u32::from_le_bytes(values.as_chunks().0[row]),
        };
        (stored != 0).then(|| base.wrapping_add_unsigned(stored))
    }

    /// The value of every row, with [`NULL`] for none, where they all have the same.
    pub fn same(&self, column: usize) -> Option<i32> {
        let (base, width, _) = self.stored(column);
        (width == 0).then_some(base)
    }

    /// `column`'s values on `rows`, with [`NULL`] where there is none.
    pub fn decode(&self, column: impl Into<usize>, rows: Range<usize>) -> Vec<i32> {
        let (base, width, values) = self.stored(column.into());
        let value = |stored: u32| {
            if stored == 0 {
                NULL
            } else {
                base.wrapping_add_unsigned(stored)
            }
        };
        let short = |&stored| value(u16::from_le_bytes(stored).into());
        let word = |&stored| value(u32::from_le_bytes(stored));
        match width {
            0 => vec![base; rows.len()],
            1 => Vec::from_iter(values[rows].iter().map(|&stored| value(stored.into()))),
            2 => values.as_chunks().0[rows].iter().map(short).collect(),
            _ => values.as_chunks().0[rows].iter().map(word).collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_width_and_null_reads_back() {
        let mut random = fastrand::Rng::with_seed(7);
        let spans = [0, 1, 127, 128, 32_767, 32_768, i32::MAX];
        let mut value = |column: usize| match column {
            7.. if random.bool() => NULL,
            _ => random.i32(-spans[column % 7]..=spans[column % 7]),
        };
        let rows: Vec<[i32; COLUMNS]> = (0..MAX_ROWS)
            .map(|_| std::array::from_fn(&mut value))
            .collect();
        let bytes = encode(&rows);
        let block = Block::read(bytes.clone()).unwrap();
        for column in 0..COLUMNS {
            let written = Vec::from_iter(rows.iter().map(|row| row[column]));
            let read = (0..MAX_ROWS).map(|row| block.get(column, row).unwrap_or(NULL));
            assert_eq!(Vec::from_iter(read), written);
            assert_eq!(block.decode(column, 5..900), written[5..900]);
        }
        assert!(Block::read(bytes[..bytes.len() - 1].into()).is_none());
    }
}
