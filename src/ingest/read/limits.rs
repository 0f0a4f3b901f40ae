//! How much of a file is read before it is refused.

/// The longest record. A trip takes about 200 bytes.
pub const MAX_RECORD_BYTES: usize = 1 << 20;
pub const MAX_COLUMNS: usize = 4096;
pub const MAX_LINES_ABOVE_HEADER: usize = 100;
/// How many sheets or archive members are searched for a header.
pub const MAX_PARTS: usize = 1000;
/// An .xls or .ods is held in memory whole.
pub const MAX_CELLS_HELD: u64 = 10_000_000;
/// By how many the lines with no readable time may outnumber those with one. Each is kept, to be accounted for.
pub const MAX_UNREADABLE_LINES: u64 = 100_000;

/// A cell that a file leaves out, or repeats by reference, costs the file nothing and its reader as much as any other.
/// So a table may come to this many cells for each that is written, once it is past [`CELLS_UNCOUNTED`].
pub const MAX_CELLS_PER_WRITTEN: u64 = 50;
const CELLS_UNCOUNTED: u64 = 1_000_000;

pub fn is_too_sparse(cells: u64, written: u64) -> bool {
    cells > CELLS_UNCOUNTED + written.saturating_mul(MAX_CELLS_PER_WRITTEN)
}

/// What an archive or workbook of `compressed` bytes may expand to. Real exports shrink about tenfold.
pub fn expansion_limit(compressed: u64) -> u64 {
    compressed.saturating_mul(200).max(64 << 20)
}

/// The error names the line and the limit that it passed.
#[inline]
pub fn check_record(line: u32, bytes: usize, columns: usize) -> Result<(), String> {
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
        "line {line} {limit}. Check that this is a trip export, with one row to a line."
    ))
}
