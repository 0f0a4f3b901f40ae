//! A folder's settings: its `tripseal.toml`, and then those that were approved. They are `ingest`'s own flags, so a new
//! flag is a new setting.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use encoding_rs::UTF_8;
use toml::{Spanned, Value};
use wildmatch::WildMatch;

use super::proposal;
use crate::error::{Error, Result};
use crate::ingest::folder::files::{
    APPROVED, DOCUMENTS, Found, PROPOSALS, SETTINGS_FILE, approved_files, under,
};
use crate::ingest::folder::kind::{Rule, toml_rule};
use crate::ingest::layout::profile::Profile;
use crate::ingest::plan::Request;
use crate::ingest::read::folder::is_within;
use crate::model::toml_text::{self, Fault};
use crate::model::words::quoted;

const IGNORE: &str = "ignore";
const SETTLE: &str = "settle-seconds";
const KEEP_ALL: &str = "keep-all-sealed";
const DEFAULT_SETTLE: Duration = Duration::from_secs(2);

/// `ingest`'s flags, as the command line reads them.
pub struct Flags {
    pub all: Vec<Flag>,
    /// Whether one flag's words would do, with whatever it needs beside it.
    pub check: fn(&[OsString]) -> Result<(), String>,
    pub request: fn(&[OsString]) -> Result<Request>,
}

pub struct Flag {
    pub name: String,
    pub aliases: Vec<String>,
    /// Such as `ZONE`, or the choices. A switch has none.
    pub value_name: Option<String>,
    pub is_repeatable: bool,
    pub is_path: bool,
}

impl Flags {
    pub fn named(&self, name: &str) -> Option<&Flag> {
        let is_it =
            |flag: &&Flag| flag.name == name || flag.aliases.iter().any(|alias| alias == name);
        self.all.iter().find(is_it)
    }

    fn unknown(&self, name: &str) -> String {
        let names = self.all.iter().map(|flag| flag.name.as_str());
        let mut known = Vec::from_iter(names.chain([IGNORE, SETTLE, KEEP_ALL]));
        known.sort_by_key(|known| strsim::damerau_levenshtein(known, name));
        format!(
            "there is no setting {}. The settings, nearest first, are {}.",
            quoted(name),
            known.join(", ")
        )
    }
}

impl Flag {
    pub fn as_setting(&self) -> String {
        match &self.value_name {
            Some(value) => format!("{} = \"{value}\"", self.name),
            None => format!("{} = true", self.name),
        }
    }

    fn names_a_file(&self, value: &OsString) -> bool {
        self.is_path || (self.name == "profile" && !Profile::is_built_in(&value.to_string_lossy()))
    }
}

pub struct Settings {
    flags: &'static Flags,
    /// Each flag's words, by its name.
    words: BTreeMap<&'static str, Vec<OsString>>,
    /// The files and folders that the flags name. What a flag says of a file wins over its contents.
    pub named: Vec<PathBuf>,
    ignored: Vec<WildMatch>,
    /// How long the folder must stay as it is before it is sealed.
    pub settle: Duration,
    pub keeps_all: bool,
}

impl Settings {
    pub fn new(flags: &'static Flags) -> Self {
        Self {
            flags,
            words: BTreeMap::new(),
            named: Vec::new(),
            ignored: Vec::new(),
            settle: DEFAULT_SETTLE,
            keeps_all: false,
        }
    }

    pub fn of(folder: &Path, flags: &'static Flags) -> Result<Self> {
        let mut settings = Self::new(flags);
        settings.read(folder)?;
        Ok(settings)
    }

    /// The approved files come in order of name, with proposals last, and a later one wins.
    pub fn read(&mut self, folder: &Path) -> Result<()> {
        let mut files = approved_files(folder)?;
        files.retain(|file| toml_rule(&file.path) == Some(Rule::Settings));
        files.sort_by_key(|file| file.name.contains(proposal::PREFIX));
        let own = Found {
            path: under(folder, SETTINGS_FILE),
            name: SETTINGS_FILE.into(),
        };
        for file in [own].iter().chain(&files) {
            let bytes = match std::fs::read(&file.path) {
                Err(error) if error.kind() == ErrorKind::NotFound => continue,
                read => read.map_err(|error| Error::reading(&file.path, error))?,
            };
            // Notepad may save it with a byte order mark, or as UTF-16.
            self.add_text(folder, &file.name, &UTF_8.decode(&bytes).0)?;
        }
        Ok(())
    }

    /// `file` is what messages call it.
    pub fn add_text(&mut self, folder: &Path, file: &str, text: &str) -> Result<()> {
        let failed =
            |Fault { line, message }| Error::Failed(format!("{file}, line {line}: {message}"));
        let table: BTreeMap<Spanned<String>, Value> = toml_text::parse(text)
            .and_then(|table| toml_text::deserialize(text, table))
            .map_err(|fault| Fault {
                message: fault.message + " Each setting is written as name = \"value\".",
                ..fault
            })
            .map_err(failed)?;
        for (name, value) in &table {
            self.add_line(folder, &name.get_ref().replace('_', "-"), value)
                .map_err(|message| {
                    let line = toml_text::line_at(text, name.span().start);
                    failed(Fault { line, message })
                })?;
        }
        Ok(())
    }

    fn add_line(&mut self, folder: &Path, name: &str, value: &Value) -> Result<(), String> {
        let is_on = || {
            value
                .as_bool()
                .ok_or(format!("{name} is true or false, with no quotes."))
        };
        // "feeds\new" is good TOML, with a line break in it.
        if words(value)
            .iter()
            .any(|word| word.contains(char::is_control))
        {
            return Err(toml_text::BACKSLASH.into());
        }
        match name {
            IGNORE => {
                let patterns = words(value).into_iter();
                self.ignored
                    .extend(patterns.map(|word| WildMatch::new_case_insensitive(&word)));
            }
            SETTLE => {
                let seconds = value.as_integer().and_then(|n| u16::try_from(n).ok());
                let seconds =
                    seconds.ok_or(format!("{SETTLE} is a whole number of seconds, such as 2."))?;
                self.settle = Duration::from_secs(seconds.into());
            }
            KEEP_ALL => self.keeps_all = is_on()?,
            _ => {
                let flag = self
                    .flags
                    .named(name)
                    .ok_or_else(|| self.flags.unknown(name))?;
                if flag.value_name.is_none() && !is_on()? {
                    self.words.remove(flag.name.as_str());
                    return Ok(());
                }
                let values = words(value).into_iter().map(OsString::from);
                let values = values.map(|value| match flag.names_a_file(&value) {
                    true => under(folder, value).into(),
                    false => value,
                });
                // Alone, so that a fault has its line.
                (self.flags.check)(self.add_flag(flag, values))?;
                let is_named = |own: &&str| {
                    self.named
                        .iter()
                        .any(|path| is_within(path, &folder.join(own)))
                };
                if let Some(own) = [PROPOSALS, DOCUMENTS].into_iter().find(is_named) {
                    return Err(format!(
                        "nothing in {own}/ is ever read. Move the file out of it."
                    ));
                }
            }
        }
        Ok(())
    }

    /// It replaces what an earlier setting gave, unless the flag may be repeated. Gives all of the flag's words.
    pub fn add_flag(
        &mut self,
        flag: &'static Flag,
        values: impl Iterator<Item = OsString>,
    ) -> &[OsString] {
        let words = self.words.entry(&flag.name).or_default();
        if !flag.is_repeatable {
            words.clear();
        }
        for value in values {
            let mut word = OsString::from(format!("--{}", flag.name));
            if flag.value_name.is_some() {
                word.extend(["=".as_ref(), value.as_os_str()]);
            }
            self.named
                .extend(flag.names_a_file(&value).then(|| value.into()));
            words.extend((!words.contains(&word)).then_some(word));
        }
        words
    }

    pub fn ignores(&self, file: &Found) -> bool {
        let name = file.evicted().unwrap_or_else(|| file.name.clone());
        self.ignored.iter().any(|pattern| pattern.matches(&name))
    }

    /// What the command line would make of them, with no export yet.
    pub fn request(&self) -> Result<Request> {
        (self.flags.request)(&Vec::from_iter(self.words.values().flatten().cloned()))
    }
}

/// Leaves a place for approved files, and examples to edit unless there are settings already.
pub fn write_starter(folder: &Path) -> std::io::Result<()> {
    let _ = std::fs::create_dir(folder.join(APPROVED));
    std::fs::File::create_new(folder.join(SETTINGS_FILE))?.write_all(include_bytes!("starter.toml"))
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
