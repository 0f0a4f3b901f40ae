//! A row's place in its source.

/// Where a row came from, which tells it from every other however the ledger is sorted.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Origin {
    pub source: u16,
    pub line: u32,
}
