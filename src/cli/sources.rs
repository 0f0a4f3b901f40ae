//! What `ingest` and `inspect` both take, and what they say of each source.

use std::path::PathBuf;

use clap::Args;

use super::options::Rules;
use super::reading::Reading;
use super::terminal::Terminal;
use crate::error::Result;
use crate::ingest::export::HowRead;
use crate::ingest::folder::survey::Survey;
use crate::ingest::folder::unused::Unused;
use crate::ingest::options::Sheets;
use crate::ingest::plan::Request;
use crate::model::id::squash;
use crate::model::kept::{MAX_COLUMNS, column_name};
use crate::model::trip::Field;
use crate::model::words::{count, list, quoted};
use crate::store::source::{Source, SourceKind};

#[derive(Args)]
pub struct Sources {
    /// Exports (CSV, a workbook, Parquet, JSON Lines, .gz, .zip, or - for standard input), oldest first; a folder, whose files are known by their contents; an earlier sealed file
    #[arg(value_name = "FILE", required_unless_present_any = ["gtfs", "realtime"])]
    pub files: Vec<PathBuf>,
    /// A GTFS timetable, as a zip or a folder, alone or beside exports. Repeat it for each version
    #[arg(long, value_name = "FEED")]
    gtfs: Vec<PathBuf>,
    /// Archived GTFS-Realtime snapshots (protocol buffers or JSON; files, folders or zips), or tables of GPS pings or trip updates. With no export, trips are derived from them; with one, they are a witness
    #[arg(long, value_name = "PATH", num_args = 1..)]
    realtime: Vec<PathBuf>,
    /// A table of disclosed exceptions, each with a scope, a reason and an approver
    #[arg(long, value_name = "FILE")]
    exceptions: Vec<PathBuf>,
    /// A table keyed by vehicle, route or date, with optional from and to, whose other columns are kept with each trip
    #[arg(long, value_name = "FILE")]
    lookup: Vec<PathBuf>,
    /// A table of column,alias,name, which makes a route, a vehicle or a kept value count as another
    #[arg(long, value_name = "FILE")]
    aliases: Vec<PathBuf>,
    /// A table of party,date,kind,amount,reason,approver: what was paid, and fines and credits
    #[arg(long, value_name = "FILE")]
    ledger: Vec<PathBuf>,
    /// An operations log in plain text. It changes no figure
    #[arg(long, value_name = "FILE")]
    notes: Vec<PathBuf>,
}

#[derive(Args)]
pub struct HowToRead {
    /// A sheet of a workbook, or a file in a zip. Repeat it for several, oldest first
    #[arg(long, value_name = "NAME", help_heading = "Reading")]
    sheet: Vec<String>,
    /// Every sheet, or file in a zip, that holds trips
    #[arg(long, conflicts_with = "sheet", help_heading = "Reading")]
    all_sheets: bool,
    #[command(flatten)]
    rules: Rules,
    #[command(flatten)]
    reading: Reading,
}

impl Sources {
    pub fn request(self, how: HowToRead) -> Result<Request> {
        Ok(Request {
            other_profiles: how.reading.other_profiles()?,
            files: self.files,
            exceptions: self.exceptions,
            notes: self.notes,
            lookups: self.lookup,
            aliases: self.aliases,
            ledgers: self.ledger,
            feeds: self.gtfs,
            realtime: self.realtime,
            read: how.reading.options()?,
            sheets: Sheets {
                named: how.sheet,
                all: how.all_sheets,
            },
            settings: how.rules.settings(),
            ..Request::default()
        })
    }
}

pub fn print(terminal: &mut Terminal, sources: &[Source]) -> Result<()> {
    for source in sources {
        let archive = source.notes().archive;
        let contents = match source.kind {
            SourceKind::Witness => {
                format!("{}, as a witness", archive.unwrap_or_default().in_words())
            }
            SourceKind::Trips if let Some(archive) = archive => format!(
                "{}, which show {}",
                archive.in_words(),
                count(source.trip_count, "trip")
            ),
            SourceKind::Trips => describe_export(source, &serde_json::from_str(&source.how_read)?),
            SourceKind::Exceptions => match &source.notes().unused_columns[..] {
                [] => count(source.rows_read, "exception"),
                unused => format!(
                    "{}; not using {}",
                    count(source.rows_read, "exception"),
                    list(unused, 6)
                ),
            },
            SourceKind::Notes => format!("{} of notes", count(source.rows_read, "line")),
            SourceKind::Contract => format!("a contract of {}", count(source.rows_read, "clause")),
            SourceKind::Lookup => describe_lookup(source),
            SourceKind::Ledger => format!("a ledger of {}", count(source.rows_read, "line")),
            SourceKind::Aliases => format!("{} of aliases", count(source.rows_read, "line")),
            SourceKind::Gtfs => count(source.rows_read, "timetable row"),
        };
        terminal.paragraph(&format!("Read {}: {contents}.", source.name));
    }
    Source::unread_sheets(sources)
        .iter()
        .for_each(|note| terminal.hanging("Note: ", note));
    Ok(())
}

fn describe_lookup(source: &Source) -> String {
    let rows = count(source.rows_read, "look-up row");
    match source.notes().unused_columns.as_slice() {
        [] => rows,
        unused => format!(
            "{rows}; not using {}, which may name people (see --keep)",
            list(unused, 6)
        ),
    }
}

/// Says whatever was decided on the user's behalf.
fn describe_export(source: &Source, how: &HowRead) -> String {
    let mut parts = vec![match how.row_per_stop {
        true => format!(
            "{} rolled up into {}",
            count(source.rows_read, "stop row"),
            count(source.trip_count, "trip")
        ),
        false => count(source.rows_read, "row"),
    }];
    parts.extend(
        (source.skipped_lines > 0)
            .then(|| format!("{} skipped", count(source.skipped_lines, "other line"))),
    );
    parts.extend((how.profile != "standard").then(|| format!("profile {}", how.profile)));
    parts.extend(
        how.sheet
            .as_ref()
            .filter(|sheet| source.file_name(sheet) == source.name)
            .map(|sheet| format!("from {sheet}")),
    );
    parts.extend(how.encoding.clone().filter(|encoding| encoding != "UTF-8"));
    parts.extend(how.date_order.map(|order| format!("dates {order}")));
    let is_renamed = |(field, column): &(&Field, &String)| squash(field.name()) != squash(column);
    let is_notable = |entry: &(&Field, &String)| {
        is_renamed(entry) && (how.profile == "standard" || *entry.0 == Field::RouteId)
    };
    parts.extend(
        how.columns
            .iter()
            .filter(is_notable)
            .map(|(field, column)| format!("{field} is {column}")),
    );
    if !how.kept.is_empty() {
        let kept = how.kept.iter().map(|(name, heading)| {
            if column_name(heading) == *name {
                name.clone()
            } else {
                format!("{heading} as {name}")
            }
        });
        parts.push(format!("keeping {}", list(kept, MAX_COLUMNS)));
    }
    parts.extend(
        how.not_kept
            .iter()
            .map(|why| format!("{why}, and is not kept")),
    );
    if !how.unused_columns.is_empty() {
        parts.push(format!("not using {}", list(&how.unused_columns, 6)));
    }
    if !how.other_statuses.is_empty() {
        let statuses = list(how.other_statuses.iter().map(|status| quoted(status)), 10);
        parts.push(format!("taking trips with status {statuses} to have run"));
    }
    parts.extend(
        how.wall_clock.then(|| {
            "times have no offset and are read as wall-clock times (see --timezone)".into()
        }),
    );
    parts.join("; ")
}

/// Adds to a request what the folders among its files hold.
pub type WithFolders<'a> = &'a dyn Fn(Request) -> Result<(Request, Survey)>;

pub fn print_unused(terminal: &mut Terminal, unused: &Unused) {
    for fault in unused.faults_in_words() {
        terminal.hanging("Warning: ", &fault);
    }
    for note in unused.others_in_words() {
        terminal.hanging("Note: ", &note);
    }
    if !unused.outputs.is_empty() {
        let names = list(&unused.outputs, 10);
        terminal.hanging(
            "Note: ",
            &format!("passed over what tripseal wrote: {names}."),
        );
    }
}
