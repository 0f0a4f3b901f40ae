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

#[derive(Clone, Copy)]
enum Values<'a> {
    Same,
    Bytes(&'a [u8]),
    Shorts(&'a [[u8; 2]]),
    Words(&'a [[u8; 4]]),
}

/// A block, read in place.
pub struct Block<'a> {
    pub rows: usize,
    pub kept_count: usize,
    columns: [(i32, Values<'a>); MOST_COLUMNS],
}

impl<'a> Block<'a> {
    pub fn read(mut bytes: &'a [u8]) -> Option<Self> {
        let rows = usize::from(u16::from_le_bytes(*bytes.split_off(..2)?.first_chunk()?));
        let mut columns = [(NULL, Values::Same); MOST_COLUMNS];
        let mut filled = 0;
        while !bytes.is_empty() {
            let width = *bytes.split_off_first()?;
            let base = i32::from_le_bytes(*bytes.split_off(..4)?.first_chunk()?);
            let values = bytes.split_off(..rows * usize::from(width))?;
            let values = match width {
                0 => Values::Same,
                1 => Values::Bytes(values),
                2 => Values::Shorts(values.as_chunks().0),
                4 => Values::Words(values.as_chunks().0),
                _ => return None,
            };
            *columns.get_mut(filled)? = (base, values);
            filled += 1;
        }
        Some(Self {
            rows,
            kept_count: filled.checked_sub(COLUMNS)?,
            columns,
        })
    }

    /// `row` must be below `self.rows`.
    #[inline(always)]
    pub fn get(&self, column: impl Into<usize>, row: usize) -> Option<i32> {
        let (base, values) = self.columns[column.into()];
        let stored = match values {
            Values::Same => return (base != NULL).then_some(base),
            Values::Bytes(values) => u32::from(values[row]),
            Values::Shorts(values) => u32::from(u16::from_le_bytes(values[row])),
            Values::Words(values) => u32::from_le_bytes(values[row]),
        };
        (stored != 0).then(|| base.wrapping_add_unsigned(stored))
    }

    /// The value of every row, with [`NULL`] for none, where they all have the same.
    pub fn same(&self, column: usize) -> Option<i32> {
        let (base, values) = self.columns[column];
        matches!(values, Values::Same).then_some(base)
    }

    /// Fills `into` with `column`'s values on `rows`, with [`NULL`] where there is none.
    pub fn decode(&self, column: impl Into<usize>, rows: Range<usize>, into: &mut Vec<i32>) {
        let (base, values) = self.columns[column.into()];
        let value = |stored: u32| {
            if stored == 0 {
                NULL
            } else {
                base.wrapping_add_unsigned(stored)
            }
        };
        into.clear();
        match values {
            Values::Same => into.resize(rows.len(), base),
            Values::Bytes(values) => {
                into.extend(values[rows].iter().map(|&stored| value(stored.into())))
            }
            Values::Shorts(values) => into.extend(
                values[rows]
                    .iter()
                    .map(|&stored| value(u16::from_le_bytes(stored).into())),
            ),
            Values::Words(values) => into.extend(
                values[rows]
                    .iter()
                    .map(|&stored| value(u32::from_le_bytes(stored))),
            ),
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
        let block = Block::read(&bytes).unwrap();
        let mut decoded = Vec::new();
        for column in 0..COLUMNS {
            let written = Vec::from_iter(rows.iter().map(|row| row[column]));
            let read = (0..MAX_ROWS).map(|row| block.get(column, row).unwrap_or(NULL));
            assert_eq!(Vec::from_iter(read), written);
            block.decode(column, 5..900, &mut decoded);
            assert_eq!(decoded, written[5..900]);
        }
        assert!(Block::read(&bytes[..bytes.len() - 1]).is_none());
    }
}
