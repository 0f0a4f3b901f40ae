//! The endings and the order of exports' names.

use std::cmp::Ordering;

use crate::model::id::natural_order;

/// The endings by which a folder's exports are found.
pub const EXPORT_ENDINGS: [&str; 13] = [
    "csv", "tsv", "psv", "xlsx", "xlsm", "xlsb", "xls", "ods", "parquet", "jsonl", "ndjson", "gz",
    "zip",
];

/// Natural order, in which a name comes before any that adds to it: `week 25.csv` before `week 25 corrected.csv`.
pub fn file_order(a: &str, b: &str) -> Ordering {
    natural_order(without_endings(a), without_endings(b)).then_with(|| natural_order(a, b))
}

pub fn without_endings(name: &str) -> &str {
    match name.rsplit_once('.') {
        Some((stem, ending)) if EXPORT_ENDINGS.contains(&&*ending.to_lowercase()) => {
            stem.strip_suffix(".csv").unwrap_or(stem)
        }
        _ => name,
    }
}
