//! Small pieces of English for summaries and messages.

use std::fmt::Display;

/// The longest that an id or label from the data is shown. The sealed file keeps all of it.
const SHOWN_CHARS: usize = 120;

/// `1,234,567`.
pub fn number(n: u64) -> String {
    let digits = n.to_string();
    let groups: Vec<_> = digits
        .as_bytes()
        .rchunks(3)
        .rev()
        .map(String::from_utf8_lossy)
        .collect();
    groups.join(",")
}

/// `1,234.5`.
pub fn decimal(amount: f64) -> String {
    let text = amount.to_string();
    let (whole, fraction) = text.split_at(text.find('.').unwrap_or(text.len()));
    whole.parse().map_or(whole.into(), number) + fraction
}

/// `1 trip`, `2 trips`.
pub fn count(n: u64, noun: &str) -> String {
    match n {
        1 => format!("1 {noun}"),
        _ => format!("{} {}", number(n), plural(noun)),
    }
}

/// The noun may be a kept column's name, which may be a plural already.
fn plural(noun: &str) -> String {
    let ends_in = |endings: &[&str]| endings.iter().any(|ending| noun.ends_with(ending));
    match noun.strip_suffix('y') {
        Some(stem) if !ends_in(&["ay", "ey", "oy", "uy"]) => format!("{stem}ies"),
        _ if ends_in(&["us", "ss", "x", "ch", "sh"]) => format!("{noun}es"),
        _ if noun.ends_with('s') => noun.into(),
        _ => format!("{noun}s"),
    }
}

/// `1 was`, `2 were`.
pub fn were(n: u64) -> String {
    format!("{} {}", number(n), agree(n, "was", "were"))
}

/// The first word for one thing, the second for any other number.
pub fn agree<'a>(n: u64, one: &'a str, many: &'a str) -> &'a str {
    if n == 1 { one } else { many }
}

/// `a, b and c`; past `most` items, `a, b and 7 more`.
pub fn list(items: impl IntoIterator<Item = impl Display>, most: usize) -> String {
    let mut items = items.into_iter();
    let mut shown: Vec<String> = items
        .by_ref()
        .take(most)
        .map(|item| item.to_string())
        .collect();
    match items.count() {
        0 => {}
        rest => shown.push(format!("{} more", number(rest as u64))),
    }
    match shown.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => shown.concat(),
    }
}

/// `text` cut to `most` characters, with an ellipsis where it was cut.
pub fn clip_to(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

pub fn clip(text: &str) -> String {
    clip_to(text, SHOWN_CHARS)
}

/// A route's id in a sentence, where a bare "12" would read as a count.
pub fn route_in_words(id: &str) -> String {
    match id.starts_with(char::is_numeric) {
        true => format!("Route {}", clip(id)),
        false => clip(id),
    }
}

/// `text` with everything that could steer a terminal or reorder a line written as an escape.
pub fn inert(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if is_steering(c) {
            shown.extend(c.escape_default())
        } else {
            shown.push(c)
        }
    }
    shown
}

pub fn is_steering(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// A user's text inside a message.
pub fn quoted(text: &str) -> String {
    format!("\"{}\"", inert(&clip(text)))
}

/// `text` as one word of a POSIX shell command.
pub fn shell_word(text: &str) -> String {
    let plain = !text.is_empty()
        && text
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-_./:,+=@".contains(c));
    if plain {
        text.to_owned()
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// To the second, because 16 min and 16 min 1 s can fall on different sides of a threshold.
pub fn duration(seconds: i32) -> String {
    match seconds % 60 {
        0 => format!("{} min", seconds / 60),
        rest => format!("{} min {rest} s", seconds / 60),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_agree_with_their_number() {
        assert_eq!(
            ["day", "bus", "company", "branch", "seats"].map(|noun| count(2, noun)),
            ["2 days", "2 buses", "2 companies", "2 branches", "2 seats"]
        );
        assert_eq!(count(1, "company"), "1 company");
        assert_eq!([0, 1, 1000].map(were), ["0 were", "1 was", "1,000 were"]);
    }
}
