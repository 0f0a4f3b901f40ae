//! TOML as people save it. Profiles, contracts and settings are all parsed here, so that a fault is named by its cause.

use serde::Deserialize;
use toml::Spanned;
use toml::de::{DeTable, Deserializer};

use super::words::{clip_to, inert};

const CURLY_QUOTES: [char; 8] = ['“', '”', '„', '‘', '’', '‚', '«', '»'];
const MESSAGE_CHARS: usize = 500;

pub const BACKSLASH: &str = "a backslash between double quotes starts an escape. Write a path \
    with /, or put the text in single quotes, as 'C:\\exports'.";

#[derive(Debug)]
pub struct Fault {
    pub line: usize,
    pub message: String,
}

pub fn line_at(text: &str, offset: usize) -> usize {
    let before = text.bytes().take(offset);
    1 + before.filter(|&byte| byte == b'\n').count()
}

pub fn parse(text: &str) -> Result<Spanned<DeTable<'_>>, Fault> {
    DeTable::parse(text).map_err(|error| {
        let Fault { line, message } = fault(text, &error);
        let written = text.lines().nth(line - 1).unwrap_or_default();
        let message = cause(written).map_or(format!("this is not TOML: {message}."), Into::into);
        Fault { line, message }
    })
}

/// `table` is what [`parse`] made of `text`.
pub fn deserialize<'a, T: Deserialize<'a>>(
    text: &str,
    table: Spanned<DeTable<'a>>,
) -> Result<T, Fault> {
    T::deserialize(Deserializer::from(table)).map_err(|error| fault(text, &error))
}

fn fault(text: &str, error: &toml::de::Error) -> Fault {
    Fault {
        line: line_at(text, error.span().unwrap_or_default().start),
        message: inert(&clip_to(error.message().trim(), MESSAGE_CHARS)),
    }
}

/// What a word processor or Windows left in a line that does not parse.
fn cause(line: &str) -> Option<&'static str> {
    let (bare, quoted) = split_at_quotes(line);
    if bare.starts_with("```") {
        Some("the ``` marks only framed the text where it was copied from. Remove those lines.")
    } else if bare.contains(CURLY_QUOTES) {
        Some("it has curly quotes, as a word processor makes. Type straight quotes, as \"this\".")
    } else if bare.contains(|c: char| c.is_whitespace() && !c.is_ascii()) {
        Some("it has a non-breaking space, as a word processor makes. Type an ordinary one.")
    } else {
        (quoted.contains('\\') || bare.contains('\\')).then_some(BACKSLASH)
    }
}

/// What stands outside any closed quotes, up to a comment, and what stands between double ones.
fn split_at_quotes(mut line: &str) -> (String, String) {
    let (mut bare, mut quoted) = (String::new(), String::new());
    while let Some(at) = line.find(['"', '\'', '#']) {
        let (mark, rest) = line[at..].split_at(1);
        bare += &line[..at];
        line = match rest.split_once(mark) {
            _ if mark == "#" => "",
            Some((inside, after)) => {
                quoted.extend((mark == "\"").then_some(inside));
                after
            }
            None => rest,
        };
    }
    (bare + line, quoted)
}
