//! One cell's text to a value.

pub mod date;
pub mod number;
pub mod status;
pub mod time;

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

use crate::model::id::squash;

/// What people and spreadsheets write in a time or number cell to say "nothing".
#[inline]
pub fn is_null_marker(text: &str) -> bool {
    const MARKERS: [&str; 10] = [
        "na", "n/a", "#n/a", "nan", "nat", "null", "none", "-", "--", "\\n",
    ];
    text.len() <= 4
        && (text.is_empty()
            || MARKERS
                .iter()
                .any(|marker| marker.eq_ignore_ascii_case(text)))
}

const TOTAL_WORDS: [&str; 8] = [
    "total",
    "totals",
    "subtotal",
    "grandtotal",
    "sum",
    "count",
    "average",
    "mean",
];

pub fn is_total_word(text: &str) -> bool {
    TOTAL_WORDS.contains(&squash(text).as_str())
}

/// Full-width digits, narrow spaces and typographic minus signs as ASCII.
fn plain(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        text.into()
    } else {
        text.nfkc()
            .map(|c| if c == '−' { '-' } else { c })
            .collect()
    }
}

/// A run of one to nine ASCII digits.
fn digits(text: &str) -> Option<u32> {
    let valid = (1..=9).contains(&text.len()) && text.bytes().all(|c| c.is_ascii_digit());
    valid.then(|| {
        text.bytes()
            .fold(0, |number, c| number * 10 + u32::from(c - b'0'))
    })
}
