//! Numbers as spreadsheets save them: `12`, `12.0`, `12,0`, `1.2E+01`.

use super::{digits, plain};

/// A finite number. `1,234` is refused, because it may be a thousand or one and a bit.
pub fn decimal(text: &str) -> Option<f64> {
    let text = plain(text);
    if text
        .split_once(',')
        .is_some_and(|(_, after)| after.len() == 3)
    {
        return None;
    }
    text.replace(',', ".")
        .parse()
        .ok()
        .filter(|number: &f64| number.is_finite())
}

/// A whole number from zero.
#[inline]
pub fn whole(text: &str) -> Option<u32> {
    digits(text).or_else(|| {
        decimal(text)
            .filter(|number| number.fract() == 0.0 && (0.0..1e9).contains(number))
            .map(|number| number as u32)
    })
}

/// A length of time in units of `unit_s` seconds, to the nearest second.
pub fn duration_s(text: &str, unit_s: f64) -> Option<i64> {
    Some((decimal(text)? * unit_s).round())
        .filter(|seconds| seconds.abs() < 1e11)
        .map(|seconds| seconds as i64)
}
