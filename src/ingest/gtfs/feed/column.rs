//! A column of optional integers in as little memory as its values allow.

const BYTE_NULL: i8 = i8::MIN;
const NARROW_NULL: i32 = i32::MIN;
const WIDE_NULL: i64 = i64::MIN;

/// Rows past its end are null, so a field that a feed never fills takes no memory.
#[derive(Debug, Clone)]
pub enum Column {
    Byte(Vec<i8>),
    Narrow(Vec<i32>),
    Wide(Vec<i64>),
}

impl Column {
    pub const EMPTY: Self = Self::Byte(Vec::new());

    #[inline]
    pub fn get(&self, row: usize) -> Option<i64> {
        match self {
            Self::Byte(values) => values
                .get(row)
                .filter(|&&value| value != BYTE_NULL)
                .map(|&value| value.into()),
            Self::Narrow(values) => values
                .get(row)
                .filter(|&&value| value != NARROW_NULL)
                .map(|&value| value.into()),
            Self::Wide(values) => values.get(row).copied().filter(|&value| value != WIDE_NULL),
        }
    }

    /// The value, or 0 for null.
    #[inline]
    pub fn at(&self, row: usize) -> i64 {
        self.get(row).unwrap_or(0)
    }

    /// The row that a reference points to.
    #[inline]
    pub fn target(&self, row: usize) -> Option<usize> {
        self.get(row).map(|number| number as usize - 1)
    }

    #[inline]
    pub fn set(&mut self, row: usize, value: i64) {
        match self {
            Self::Byte(values) if value.unsigned_abs() <= i8::MAX as u64 => {
                put(values, row, value as i8, BYTE_NULL)
            }
            Self::Narrow(values) if value.unsigned_abs() <= i32::MAX as u64 => {
                put(values, row, value as i32, NARROW_NULL)
            }
            Self::Wide(values) => put(values, row, value, WIDE_NULL),
            _ => self.widen_for(row, value),
        }
    }

    #[cold]
    fn widen_for(&mut self, row: usize, value: i64) {
        *self = match &*self {
            Self::Byte(values) => Self::Narrow(
                (0..values.len())
                    .map(|row| self.get(row).map_or(NARROW_NULL, |value| value as i32))
                    .collect(),
            ),
            Self::Narrow(values) => Self::Wide(
                (0..values.len())
                    .map(|row| self.get(row).unwrap_or(WIDE_NULL))
                    .collect(),
            ),
            Self::Wide(_) => return,
        };
        self.set(row, value);
    }

    /// Keeps `rows`, in that order.
    pub fn gather(&mut self, rows: &[u32]) {
        fn pick<T: Copy>(values: &mut Vec<T>, rows: &[u32], null: T) {
            if !values.is_empty() {
                *values = rows
                    .iter()
                    .map(|&row| values.get(row as usize).copied().unwrap_or(null))
                    .collect();
            }
        }
        match self {
            Self::Byte(values) => pick(values, rows, BYTE_NULL),
            Self::Narrow(values) => pick(values, rows, NARROW_NULL),
            Self::Wide(values) => pick(values, rows, WIDE_NULL),
        }
    }
}

impl FromIterator<Option<i64>> for Column {
    fn from_iter<I: IntoIterator<Item = Option<i64>>>(values: I) -> Self {
        let mut column = Self::EMPTY;
        for (row, value) in values.into_iter().enumerate() {
            value.into_iter().for_each(|value| column.set(row, value));
        }
        column
    }
}

#[inline]
fn put<T: Copy>(values: &mut Vec<T>, row: usize, value: T, null: T) {
    if let Some(place) = values.get_mut(row) {
        *place = value;
    } else {
        values.resize(row, null);
        values.push(value);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_large_value_widens_the_column_and_keeps_its_nulls() {
        let values = [Some(-128), None, Some(5_000_000_000), None];
        let mut column: Column = values.into_iter().collect();
        assert_eq!([0, 1, 2, 3].map(|row| column.get(row)), values);
        column.gather(&[3, 2, 0]);
        assert_eq!(
            [0, 1, 2].map(|row| column.get(row)),
            [None, Some(5_000_000_000), Some(-128)]
        );
    }
}
