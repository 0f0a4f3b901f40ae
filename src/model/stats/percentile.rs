//! Percentiles of whole numbers that are held in memory.

/// As a spreadsheet's PERCENTILE.INC has it, rounded down.
pub fn percentile(values: impl IntoIterator<Item = i64>, per_cent: usize) -> Option<i64> {
    let mut values = Vec::from_iter(values);
    let hundredths = values.len().checked_sub(1)? * per_cent;
    let (_, &mut below, above) = values.select_nth_unstable(hundredths / 100);
    let step = above.iter().min().map_or(0, |next| next - below);
    Some(below + step * (hundredths % 100) as i64 / 100)
}
