//! Operations notes: stored line by line, and never read by any rule.

use super::read::decode::read_text;
use super::read::input::Input;
use crate::error::Result;

const MAX_BYTES: u64 = 16 << 20;

#[derive(Debug, Clone)]
pub struct Note {
    pub source: u16,
    pub line: u32,
    pub text: String,
}

pub fn read(input: &Input, source: u16) -> Result<Vec<Note>> {
    if input.size()? > MAX_BYTES {
        return Err(input.problem(format!(
            "notes are limited to {} MiB a file. Split it.",
            MAX_BYTES >> 20
        )));
    }
    let text = read_text(input.file()?).map_err(|error| input.unreadable(error))?;
    if text.starts_with("PK\x03\x04") || text.starts_with("%PDF") {
        return Err(input.problem("notes must be plain text. Save it as .txt."));
    }
    let text = text.replace("\r\n", "\n");
    let lines = (1..)
        .zip(text.split(['\n', '\r']))
        .filter(|(_, line)| !line.trim().is_empty());
    Ok(lines
        .map(|(line, text)| Note {
            source,
            line,
            text: text.trim().to_owned(),
        })
        .collect())
}
