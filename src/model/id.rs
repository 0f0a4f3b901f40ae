//! Ids are text: `012` is not `12`, but letter case and surrounding spaces do not count.

use std::borrow::Cow;
use std::cmp::Ordering;

use unicode_normalization::UnicodeNormalization;

/// Drops surrounding spaces, and the invisible padding that exports leave.
#[inline]
pub fn trim(text: &str) -> &str {
    match (text.as_bytes().first(), text.as_bytes().last()) {
        (Some(first), Some(last)) if first.is_ascii_graphic() && last.is_ascii_graphic() => text,
        _ => text.trim_matches(|c: char| {
            c.is_whitespace() || matches!(c, '\0' | '\u{feff}' | '\u{200b}')
        }),
    }
}

/// One spelling for text that only looks different: composed accents and ordinary spaces.
pub fn tidy(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return text.into();
    }
    text.nfc()
        .map(|c| if c == '\u{a0}' { ' ' } else { c })
        .collect::<String>()
        .into()
}

/// The form in which two ids are compared.
pub fn fold(id: &str) -> String {
    tidy(trim(id)).to_lowercase()
}

/// Orders trimmed ids by their folded form, without building it where they are ASCII.
pub fn compare_folded(a: &str, b: &str) -> Ordering {
    if a.is_ascii() && b.is_ascii() {
        return a
            .bytes()
            .map(|c| c.to_ascii_lowercase())
            .cmp(b.bytes().map(|c| c.to_ascii_lowercase()));
    }
    fold(a).cmp(&fold(b))
}

/// FNV-1a of a trimmed id's folded form. Sealed files store part of it, so it must never change.
pub fn hash(id: &str) -> u32 {
    let fnv = |text: &str| {
        text.bytes().fold(0x811c_9dc5_u32, |hash, c| {
            (hash ^ u32::from(c.to_ascii_lowercase())).wrapping_mul(0x0100_0193)
        })
    };
    if id.is_ascii() {
        fnv(id)
    } else {
        fnv(&fold(id))
    }
}

/// A total order in which `TRIP_9` comes before `TRIP_10`.
pub fn natural_order(a: &str, b: &str) -> Ordering {
    fn runs(text: &[u8]) -> impl Iterator<Item = &[u8]> {
        text.chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit())
    }
    // A number sorts where its first digit would, then by length and digits.
    fn key(run: &[u8]) -> (u8, usize, &[u8]) {
        match run {
            [first, ..] if !first.is_ascii_digit() => (first.to_ascii_lowercase(), 0, &[]),
            _ => {
                let digits = &run[run.iter().take_while(|&&c| c == b'0').count()..];
                (b'0', digits.len(), digits)
            }
        }
    }
    // What they start with in common decides nothing, unless it ends within a number.
    let (a, b) = (a.as_bytes(), b.as_bytes());
    let common = a.iter().zip(b).take_while(|(a, b)| a == b).count();
    let from = a[..common]
        .iter()
        .rposition(|c| !c.is_ascii_digit())
        .map_or(0, |last| last + 1);
    runs(&a[from..])
        .map(key)
        .cmp(runs(&b[from..]).map(key))
        .then_with(|| a.cmp(b))
}

/// Letters and digits only, in lower case: how headers and loosely typed names are matched.
pub fn squash(text: &str) -> String {
    fold(text).chars().filter(|c| c.is_alphanumeric()).collect()
}

/// What `R-09`, `r9`, `Route 9` and `9` have in common. Sealed files store it, so it must never change.
pub fn route_key(name: &str) -> String {
    let mut squashed = String::new();
    for word in fold(name).split(|c: char| !c.is_alphanumeric()) {
        // Route 1-2 is not route 12.
        if squashed.ends_with(char::is_numeric) && word.starts_with(char::is_numeric) {
            squashed.push('-');
        }
        squashed.push_str(word);
    }
    let numbered = |prefix| {
        squashed
            .strip_prefix(prefix)
            .filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
    };
    match ["route", "line", "r", ""].into_iter().find_map(numbered) {
        Some(number) => format!("#{}", number.trim_start_matches('0')),
        None => squashed,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_inside_ids_sort_by_value() {
        let mut ids = [
            "TRIP_10", "trip_9", "TRIP_9", "TRIP_09", "B", "12", "012", "TRIP_100",
        ];
        ids.sort_by(|a, b| natural_order(a, b));
        assert_eq!(
            ids,
            [
                "012", "12", "B", "TRIP_09", "TRIP_9", "trip_9", "TRIP_10", "TRIP_100"
            ]
        );
    }

    #[test]
    fn case_and_accent_form_do_not_count() {
        assert_eq!(compare_folded("É-1", "e\u{301}-1"), Ordering::Equal);
        assert_eq!(hash("É-1"), hash("e\u{301}-1"));
        assert_ne!(compare_folded("012", "12"), Ordering::Equal);
    }

    #[test]
    fn the_hash_is_the_published_fnv_1a() {
        assert_eq!(hash("FooBar"), 0xbf9c_f968);
    }
}
