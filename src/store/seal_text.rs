//! Rows as the lines of text that the seal is taken over. This is the hot loop of `verify`.

use rusqlite::types::ValueRef;

/// The most that a value takes with its comma, beyond two digits for each of its bytes.
const ROOM_PER_VALUE: usize = 40;

/// Each number below 10,000 as four digits, the first in the lowest byte.
static FOUR_DIGITS: [u32; 10_000] = {
    let mut all = [0; 10_000];
    let mut number = 0;
    while number < 10_000 {
        all[number as usize] = (number / 1000)
            | (number / 100 % 10) << 8
            | (number / 10 % 10) << 16
            | (number % 10) << 24;
        number += 1;
    }
    all
};

/// Its buffer is kept longer than the text, so that digits can be stored a word at a time.
#[derive(Debug, Clone, Default)]
pub struct SealText {
    buffer: Vec<u8>,
    length: usize,
}

impl SealText {
    pub fn push_values(&mut self, size: usize, values: &[ValueRef<'_>]) -> Option<()> {
        self.push_row(size, values.len(), |line| {
            values.iter().for_each(|&value| line.value(value));
            Some(())
        })
    }

    pub fn clear(&mut self) {
        self.length = 0;
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.buffer[..self.length]
    }

    /// Adds a line of `columns` values, whose texts and blobs hold at most `size` bytes. `None` if `fill` gives it.
    #[inline(always)]
    pub fn push_row(
        &mut self,
        size: usize,
        columns: usize,
        fill: impl FnOnce(&mut Line<'_>) -> Option<()>,
    ) -> Option<()> {
        let end = self.length + 2 * size + ROOM_PER_VALUE * columns;
        if end > self.buffer.len() {
            self.buffer.resize(end + 4096, 0);
        }
        let mut line = Line {
            buffer: &mut self.buffer,
            length: self.length,
        };
        fill(&mut line)?;
        self.length = line.length;
        self.buffer[self.length.checked_sub(1)?] = b'\n';
        Some(())
    }
}

/// A buffer known to have room, whose length can stay in a register.
pub struct Line<'a> {
    buffer: &'a mut [u8],
    length: usize,
}

impl Line<'_> {
    #[inline(always)]
    fn byte(&mut self, byte: u8) {
        self.buffer[self.length] = byte;
        self.length += 1;
    }

    #[inline(always)]
    pub fn value(&mut self, value: ValueRef<'_>) {
        match value {
            ValueRef::Null => {}
            ValueRef::Integer(number) => self.integer(number),
            ValueRef::Text(bytes) => self.hex(b't', bytes),
            ValueRef::Blob(bytes) => self.hex(b'b', bytes),
            // No sealed file holds one, so its form need only differ from every other value's.
            ValueRef::Real(number) => self.hex(b'r', &number.to_be_bytes()),
        }
        self.byte(b',');
    }

    #[inline(always)]
    fn hex(&mut self, tag: u8, bytes: &[u8]) {
        self.byte(tag);
        let room = &mut self.buffer[self.length..][..2 * bytes.len()];
        self.length += room.len();
        // Short text goes as two blocks of a fixed size, which may overlap, so that it needs no loop.
        match bytes.len() {
            4..8 => hex_ends::<4>(bytes, room),
            8..=16 => hex_ends::<8>(bytes, room),
            _ => hex(bytes, room),
        }
    }

    #[inline(always)]
    fn integer(&mut self, number: i64) {
        const E4: u64 = 10_000;
        if number < 0 {
            self.byte(b'-');
        }
        let size = number.unsigned_abs();
        if size < E4 {
            self.digits(size, []);
        } else if size < E4.pow(2) {
            self.digits(size / E4, [size % E4]);
        } else if size < E4.pow(3) {
            self.digits(size / E4.pow(2), [size / E4 % E4, size % E4]);
        } else if size < E4.pow(4) {
            self.digits(
                size / E4.pow(3),
                [size / E4.pow(2) % E4, size / E4 % E4, size % E4],
            );
        } else {
            size.to_string().bytes().for_each(|digit| self.byte(digit));
        }
    }

    /// Groups of four digits, the first without its leading zeros.
    #[inline(always)]
    fn digits<const OTHERS: usize>(&mut self, first: u64, others: [u64; OTHERS]) {
        const ZEROS: u32 = u32::from_ne_bytes([b'0'; 4]);
        let first = FOUR_DIGITS[first as usize];
        let kept = 4 - (first | 1 << 24).trailing_zeros() as usize / 8;
        let room = &mut self.buffer[self.length..][..4 + 4 * OTHERS];
        room[..4].copy_from_slice(&((first | ZEROS) >> (32 - 8 * kept)).to_le_bytes());
        for (place, group) in others.into_iter().enumerate() {
            room[kept + 4 * place..][..4]
                .copy_from_slice(&(FOUR_DIGITS[group as usize] | ZEROS).to_le_bytes());
        }
        self.length += kept + 4 * OTHERS;
    }
}

#[inline(always)]
fn hex_ends<const BLOCK: usize>(bytes: &[u8], room: &mut [u8]) {
    for start in [0, bytes.len() - BLOCK] {
        hex(
            &bytes[start..][..BLOCK],
            &mut room[2 * start..][..2 * BLOCK],
        );
    }
}

#[inline(always)]
fn hex(bytes: &[u8], room: &mut [u8]) {
    static PAIRS: [[u8; 2]; 256] = {
        let digits = b"0123456789ABCDEF";
        let mut pairs = [[0; 2]; 256];
        let mut byte = 0;
        while byte < 256 {
            pairs[byte] = [digits[byte / 16], digits[byte % 16]];
            byte += 1;
        }
        pairs
    };
    room.as_chunks_mut()
        .0
        .iter_mut()
        .zip(bytes)
        .for_each(|(pair, &byte)| *pair = PAIRS[usize::from(byte)]);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn integers_are_written_as_the_standard_library_writes_them() {
        let mut random = fastrand::Rng::with_seed(3);
        let edges = (0..19)
            .flat_map(|power| [-1, 0, 1].map(|step| 10_i64.pow(power) + step))
            .chain([i64::MIN, i64::MAX]);
        let drawn = std::iter::repeat_with(|| random.i64(..) >> random.u32(..64)).take(50_000);
        let mut text = SealText::default();
        for number in edges
            .chain((0..10_000).map(|half| half * 10_001))
            .chain(drawn)
        {
            text.clear();
            text.push_values(0, &[ValueRef::Integer(number)]);
            assert_eq!(text.as_bytes(), format!("{number}\n").as_bytes());
        }
    }

    #[test]
    fn text_of_every_length_is_written_in_hexadecimal() {
        for length in 0..=40 {
            let bytes: Vec<u8> = (0..length).map(|place| 255 - 6 * place).collect();
            let digits: String = bytes.iter().map(|byte| format!("{byte:02X}")).collect();
            let mut text = SealText::default();
            let row = [
                ValueRef::Text(&bytes),
                ValueRef::Null,
                ValueRef::Blob(&bytes),
            ];
            text.push_values(2 * bytes.len(), &row).unwrap();
            assert_eq!(
                text.as_bytes(),
                format!("t{digits},,b{digits}\n").as_bytes()
            );
        }
    }
}
