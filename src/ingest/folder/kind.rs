//! What a file is, by its contents.

use std::io::Read;
use std::path::Path;

use crate::error::{Error, Result};
use crate::ingest::exceptions::{self, claims};
use crate::ingest::gtfs;
use crate::ingest::kept::lookup;
use crate::ingest::layout::find::Part;
use crate::ingest::layouts::Layouts;
use crate::ingest::read::batch::Record;
use crate::ingest::read::container::Container;
use crate::ingest::read::decode::read_text;
use crate::ingest::read::file_name::EXPORT_ENDINGS;
use crate::ingest::read::format::Format;
use crate::ingest::read::input::Input;
use crate::ingest::read::limits::MAX_LINES_ABOVE_HEADER;
use crate::ingest::read::own;
use crate::ingest::realtime::{json, table};
use crate::model::id::squash;
use crate::model::named_enum;

/// Downloads under way, and editors' spare copies: their contents are an export's, and they are none.
const UNFINISHED: [&str; 7] = [
    "part",
    "partial",
    "crdownload",
    "download",
    "filepart",
    "tmp",
    "bak",
];
const TOML_BYTES_READ: u64 = 64 << 10;

named_enum! {
    /// A file that changes the rules or the money.
    Rule {
        Settings = "settings",
        Contract = "contract",
        Exception = "exception",
        Aliases = "aliases",
        Ledger = "ledger",
        Lookup = "lookup",
        Profile = "profile",
    }
}

impl Rule {
    pub fn is_toml(self) -> bool {
        matches!(self, Self::Settings | Self::Contract | Self::Profile)
    }

    pub fn in_words(self) -> &'static str {
        match self {
            Self::Settings => "settings",
            Self::Contract => "a contract",
            Self::Exception => "exceptions",
            Self::Aliases => "aliases",
            Self::Ledger => "a ledger",
            // Any table with a date, a route or a bus could be one.
            Self::Lookup => "perhaps a look-up",
            Self::Profile => "a profile",
        }
    }
}

pub enum Kind {
    Export,
    /// It looks like trips, or is too damaged to tell, and this is why it cannot be read.
    Unreadable(Error),
    Timetable,
    Archive,
    Rule(Rule),
    /// A party's statement, come back with claims in it. They change no pay, so they count wherever they lie.
    Claims,
    /// tripseal wrote it.
    Output,
    Other,
}

fn ending(path: &Path) -> String {
    let ending = path.extension().unwrap_or_default();
    ending.to_string_lossy().to_lowercase()
}

/// The name counts only where the contents cannot be seen.
pub fn is_named_like_an_export(path: &Path) -> bool {
    EXPORT_ENDINGS.contains(&ending(path).as_str())
}

pub fn recognise(path: &Path, layouts: &Layouts) -> Kind {
    // Nothing may ever write to a named pipe.
    let is_special = path.metadata().is_ok_and(|kind| !kind.is_file());
    if is_special || UNFINISHED.contains(&ending(path).as_str()) {
        return Kind::Other;
    }
    if let Some(rule) = toml_rule(path) {
        return Kind::Rule(rule);
    }
    if own::is_output(path) {
        return if has_claims(path) {
            Kind::Claims
        } else {
            Kind::Output
        };
    }
    match examine(path, layouts) {
        Ok(kind) => kind,
        Err(error) if is_named_like_an_export(path) => Kind::Unreadable(error),
        Err(_) => Kind::Other,
    }
}

/// One that cannot be read is taken to have some, so that its fault is told.
fn has_claims(path: &Path) -> bool {
    let look = || -> Result<bool> {
        let input = Input::open(path)?;
        let container = Container::open(&input, None)?;
        let heads = Vec::from_iter(
            container
                .parts
                .iter()
                .flat_map(|part| container.heads(part))
                .flatten(),
        );
        Ok(heads
            .iter()
            .any(|head| head.records.records().any(claims::is_header))
            && !exceptions::read(&input, 0, None).is_ok_and(|file| file.exceptions.is_empty()))
    };
    look().unwrap_or(false)
}

fn examine(path: &Path, layouts: &Layouts) -> Result<Kind> {
    let input = Input::open(path)?;
    let options = layouts.first();
    let container = options.open(&input, None)?;
    if container.format == Format::Zip && gtfs::mistaken_for_export(&input).is_some() {
        return Ok(Kind::Timetable);
    }
    let first_part = container.parts.first().map_or("", String::as_str);
    // An archive counts its damaged snapshots, so those go by their name.
    if is_snapshot(&container.start_of(first_part)) || ending(path) == "pb" {
        return Ok(Kind::Archive);
    }
    if layouts.fitting(&container).is_some() {
        return Ok(Kind::Export);
    }
    let heads = container
        .parts
        .iter()
        .flat_map(|part| container.heads(part));
    let heads = Vec::from_iter(heads.flatten());
    let has = |is_header: &dyn Fn(Record<'_>) -> bool| {
        let lines = heads.iter().map(|head| head.records.records());
        lines
            .flat_map(|lines| lines.take(MAX_LINES_ABOVE_HEADER + 1))
            .any(is_header)
    };
    let has_headings = |wanted: &[&str]| {
        has(&|line| {
            wanted
                .iter()
                .all(|wanted| line.cells().any(|cell| squash(cell) == *wanted))
        })
    };
    let may_hold_trips = || {
        let profiles = options.profiles().unwrap_or_default();
        let is_it = |part: &String| Part::examine(&container, part, &profiles).may_hold_trips;
        container.parts.iter().any(is_it)
    };
    Ok(match () {
        () if has(&|line| table::is_header(line, layouts.pings())) => Kind::Archive,
        () if has_headings(&["column", "alias", "name"]) => Kind::Rule(Rule::Aliases),
        () if has(&claims::is_header) => Kind::Claims,
        () if has_headings(&["party", "kind", "amount"]) => Kind::Rule(Rule::Ledger),
        () if has_headings(&["reason", "approver"]) || has_headings(&["reason", "approvedby"]) => {
            Kind::Rule(Rule::Exception)
        }
        // Whatever cannot be split into lines is judged by its name.
        () if heads.is_empty() && !container.has_parts() => {
            return Err(refusal(&container, layouts));
        }
        () if may_hold_trips() => Kind::Unreadable(refusal(&container, layouts)),
        // Either of these with a column missing must not pass for a look-up.
        () if has_headings(&["party", "amount"]) => Kind::Rule(Rule::Ledger),
        () if has_headings(&["reason"]) || has_headings(&["approver"]) => {
            Kind::Rule(Rule::Exception)
        }
        () if has(&lookup::is_header) => Kind::Rule(Rule::Lookup),
        () if container.other_format(first_part).is_some() && !container.has_parts() => {
            return Err(refusal(&container, layouts));
        }
        () => Kind::Other,
    })
}

/// What ingest would say of it.
fn refusal(container: &Container<'_>, layouts: &Layouts) -> Error {
    let options = layouts.first();
    match options.find_table(container) {
        Ok(found) => match found.table {
            Err(table) => options.refusal(&table, container),
            Ok(_) => container
                .input
                .problem("it changed while it was being read."),
        },
        Err(error) => error,
    }
}

/// A GTFS-Realtime message starts with its header, and that with its version.
fn is_snapshot(start: &[u8]) -> bool {
    matches!(start, [0x0a, _, 0x0a, 1..=8, b'1' | b'2', ..]) || json::starts_snapshot(start)
}

/// It goes by the keys alone, so that a file with a slip in it still gets its own reader's message.
pub fn toml_rule(path: &Path) -> Option<Rule> {
    let is_named_so = ending(path) == "toml";
    let file = std::fs::File::open(Some(path).filter(|path| path.is_file())?).ok()?;
    let most = if is_named_so {
        TOML_BYTES_READ
    } else {
        4 << 10
    };
    let text = read_text(file.take(most)).ok()?;
    let lines = text.lines().map(str::trim);
    let lines = Vec::from_iter(lines.filter(|line| !line.is_empty() && !line.starts_with('#')));
    let has = |keys: &[&str]| {
        lines.iter().any(|line| {
            let key = line.split(['=', ']', '.']).next().unwrap_or_default();
            keys.contains(&key.trim())
        })
    };
    let first = lines.first().copied().unwrap_or_default();
    let starts_like_toml = first.parse::<toml::Table>().is_ok();
    match () {
        () if !is_named_so && !starts_like_toml => None,
        () if has(&["[columns", "[pings", "columns"]) => Some(Rule::Profile),
        () if has(&[
            "currency",
            "party",
            "period",
            "[[trip_charge",
            "[[target",
            "[[rate",
        ]) =>
        {
            Some(Rule::Contract)
        }
        () => (is_named_so || first.contains('=')).then_some(Rule::Settings),
    }
}
