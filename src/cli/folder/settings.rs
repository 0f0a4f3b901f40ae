//! A folder's `tripseal.toml`. Its settings are `ingest`'s own flags, so a new flag is a new setting.

use std::any::TypeId;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{Arg, Args, Command, FromArgMatches};
use encoding_rs::UTF_8;
use toml::{Spanned, Value};
use wildmatch::WildMatch;

use crate::cli::ingest::Ingest;
use crate::error::{Error, Result};
use crate::model::toml_text::{self, Fault};
use crate::model::words::quoted;

pub const FILE_NAME: &str = "tripseal.toml";
const IGNORE: &str = "ignore";
const SETTLE: &str = "settle-seconds";
const DEFAULT_SETTLE: Duration = Duration::from_secs(2);

pub struct Settings {
    flags: Vec<String>,
    /// The files and folders that the flags name, which are therefore not exports.
    pub named: Vec<PathBuf>,
    pub ignored: Vec<WildMatch>,
    /// How long the folder must stay as it is before it is sealed.
    pub settle: Duration,
}

impl Settings {
    pub fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(FILE_NAME);
        let bytes = match std::fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
            read => read.map_err(|error| Error::reading(&path, error))?,
        };
        // Notepad may save it with a byte order mark, or as UTF-16.
        let text = UTF_8.decode(&bytes).0;
        let failed =
            |Fault { line, message }| Error::Failed(format!("{FILE_NAME}, line {line}: {message}"));
        let table: BTreeMap<Spanned<String>, Value> = toml_text::parse(&text)
            .and_then(|table| toml_text::deserialize(&text, table))
            .map_err(|fault| Fault {
                message: fault.message + " Each setting is written as name = \"value\".",
                ..fault
            })
            .map_err(failed)?;
        let mut settings = Self {
            flags: Vec::new(),
            named: Vec::new(),
            ignored: Vec::new(),
            settle: DEFAULT_SETTLE,
        };
        for (name, value) in &table {
            settings
                .take(&name.get_ref().replace('_', "-"), value)
                .map_err(|message| {
                    let line = toml_text::line_at(&text, name.span().start);
                    failed(Fault { line, message })
                })?;
        }
        Ok(settings)
    }

    fn take(&mut self, name: &str, value: &Value) -> Result<(), String> {
        let words = words(value);
        // "feeds\new" is good TOML, with a line break in it.
        if words.iter().any(|word| word.contains(char::is_control)) {
            return Err(toml_text::BACKSLASH.into());
        }
        match name {
            IGNORE => {
                let patterns = words
                    .iter()
                    .map(|word| WildMatch::new_case_insensitive(word));
                self.ignored.extend(patterns);
            }
            SETTLE => {
                let seconds = value.as_integer().and_then(|n| u16::try_from(n).ok());
                let seconds =
                    seconds.ok_or(format!("{SETTLE} is a whole number of seconds, such as 2."))?;
                self.settle = Duration::from_secs(seconds.into());
            }
            _ => {
                let flag = flag(name).ok_or_else(|| unknown(name))?;
                let flags = match (flag.get_action().takes_values(), value) {
                    (true, _) => words
                        .iter()
                        .map(|word| format!("--{name}={word}"))
                        .collect(),
                    (false, Value::Boolean(on)) => Vec::from_iter(on.then(|| format!("--{name}"))),
                    (false, _) => return Err(format!("{name} is true or false, with no quotes.")),
                };
                // Alone, so that a fault has its line. What it needs beside it may be on another.
                if let Err(error) = parser().try_get_matches_from(&flags)
                    && error.kind() != clap::error::ErrorKind::MissingRequiredArgument
                {
                    return Err(in_a_sentence(&error));
                }
                self.flags.extend(flags);
                if flag.get_value_parser().type_id() == TypeId::of::<PathBuf>() || name == "profile"
                {
                    self.named.extend(words.iter().map(PathBuf::from));
                }
            }
        }
        Ok(())
    }

    /// What the command line would make of these settings and `exports`. It replaces its target.
    pub fn ingest(&self, exports: &[PathBuf]) -> Result<Ingest> {
        let flags = self
            .flags
            .iter()
            .map(String::as_str)
            .chain(["--force", "--"]);
        let words = flags
            .map(OsString::from)
            .chain(exports.iter().map(Into::into));
        parser()
            .try_get_matches_from(words)
            .and_then(|matches| Ingest::from_arg_matches(&matches))
            .map_err(|error| Error::Failed(format!("{FILE_NAME}: {}", in_a_sentence(&error))))
    }

    /// Whether there is something to seal even with no export.
    pub fn has_timetable(&self) -> bool {
        self.flags.iter().any(|flag| flag.starts_with("--gtfs="))
    }
}

/// Leaves a file of examples to edit, unless there are settings already.
pub fn write_starter(folder: &Path) -> std::io::Result<()> {
    std::fs::File::create_new(folder.join(FILE_NAME))?.write_all(include_bytes!("starter.toml"))
}

/// Sentences, each with a space before it, that put the remedy of an ingest's `message` as settings. `culprit` is the
/// file that it is about.
pub fn remedies(message: &str, culprit: Option<&str>) -> String {
    let as_text =
        |text: &str| Value::from(text.replace(std::path::MAIN_SEPARATOR, "/")).to_string();
    let is_in_name = |c: char| c.is_ascii_lowercase() || c == '-';
    let mut after_dashes = message.split(" --").skip(1);
    let first_flag = after_dashes.find_map(|rest| {
        let name = rest.split(|c| !is_in_name(c)).next()?;
        let flag = flag(name)?;
        let is_for_culprit = message.contains(&format!("--{name} before it"));
        let value = match (flag.get_value_names(), culprit) {
            (_, Some(file)) if is_for_culprit => as_text(file),
            (Some([form, ..]), _) if flag.get_action().takes_values() => as_text(form),
            _ => "true".into(),
        };
        Some(format!(
            " To give --{name}, add a line to {FILE_NAME} in that folder: {name} = {value}."
        ))
    });
    let passing_over = culprit.map(|file| {
        format!(
            " If that file is not needed, move it out of the folder, or add the line {IGNORE} = [{}].",
            as_text(file)
        )
    });
    first_flag.into_iter().chain(passing_over).collect()
}

fn parser() -> Command {
    Ingest::augment_args(Command::new("ingest").no_binary_name(true))
}

/// Those that a setting may stand for.
fn flags() -> Vec<Arg> {
    let is_allowed = |flag: &&Arg| flag.get_long().is_some_and(|name| name != "force");
    parser()
        .get_arguments()
        .filter(is_allowed)
        .cloned()
        .collect()
}

fn flag(name: &str) -> Option<Arg> {
    flags().into_iter().find(|flag| {
        flag.get_long() == Some(name) || flag.get_all_aliases().unwrap_or_default().contains(&name)
    })
}

fn unknown(name: &str) -> String {
    let flags = flags();
    let mut known: Vec<&str> = flags.iter().filter_map(Arg::get_long).collect();
    known.extend([IGNORE, SETTLE]);
    known.sort_by_key(|known| strsim::damerau_levenshtein(known, name));
    format!(
        "there is no setting {}. The settings, nearest first, are {}.",
        quoted(name),
        known.join(", ")
    )
}

/// A list repeats its flag, and a table gives NAME=VALUE for each of its lines.
fn words(value: &Value) -> Vec<String> {
    match value {
        Value::String(text) => vec![text.clone()],
        Value::Datetime(date) => vec![date.to_string()],
        Value::Array(items) => items.iter().flat_map(words).collect(),
        Value::Table(pairs) => pairs
            .iter()
            .map(|(name, value)| format!("{name}={}", words(value).join(",")))
            .collect(),
        other => vec![other.to_string()],
    }
}

/// Without the usage and the pointer to --help, which are for a terminal.
fn in_a_sentence(error: &clap::Error) -> String {
    let text = error.to_string();
    let cause = text.split("\n\n").next().unwrap_or_default();
    let words: Vec<&str> = cause
        .trim_start_matches("error:")
        .split_whitespace()
        .collect();
    words.join(" ") + "."
}
