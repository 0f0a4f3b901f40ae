//! `tripseal ingest`.

use std::path::{Path, PathBuf};

use clap::Args;

use super::options::Rules;
use super::reading::Reading;
use super::terminal::{Terminal, with_progress};
use super::{config, first_look};
use crate::error::Result;
use crate::ingest::build::{self, Ingested};
use crate::ingest::export::HowRead;
use crate::ingest::options::Sheets;
use crate::ingest::plan::{Plan, Request};
use crate::ingest::read::input::passed_over;
use crate::ingest::settings::Settings;
use crate::model::day::Day;
use crate::model::id::{natural_order, squash};
use crate::model::policy::Corrections;
use crate::model::trip::Field;
use crate::model::words::{count, list, quoted};
use crate::store::dataset::Dataset;
use crate::store::source::{Source, SourceKind};

/// Seal exports into a new file that accounts for every row
#[derive(Args)]
#[command(
    after_help = "Example:\n  tripseal ingest trips.csv\n  tripseal ingest june.db week5.xlsx --db july.db"
)]
pub struct Ingest {
    /// Exports (CSV, .xlsx, .gz, .zip, or - for standard input), oldest first; a folder of them; an earlier sealed file
    #[arg(value_name = "FILE", required_unless_present = "gtfs")]
    files: Vec<PathBuf>,
    /// A GTFS timetable, as a zip or a folder, alone or beside exports
    #[arg(long, value_name = "FEED")]
    gtfs: Option<PathBuf>,
    /// The feed's licence, where it is not that of the exports
    #[arg(long, value_name = "NAME", alias = "gtfs-licence", requires = "gtfs")]
    gtfs_license: Option<String>,
    /// Replace the sealed file if a different one is there
    #[arg(long)]
    force: bool,
    /// A table of disclosed exceptions, each with a scope, a reason and an approver
    #[arg(long, value_name = "FILE")]
    exceptions: Vec<PathBuf>,
    /// An operations log in plain text. It changes no figure
    #[arg(long, value_name = "FILE")]
    notes: Vec<PathBuf>,
    /// The day on which the export was made [default: its last service date]
    #[arg(long, value_name = "DATE", value_parser = |text: &str| Day::parse(text).ok_or("write it as 2026-06-19"))]
    export_date: Option<Day>,
    /// Who provided the data, for each answer's attribution
    #[arg(long, value_name = "NAME")]
    provider: Option<String>,
    /// The data's licence, for each answer's attribution
    #[arg(long, value_name = "NAME", alias = "licence")]
    license: Option<String>,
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

impl Ingest {
    pub fn run(self, db: &Path, terminal: &mut Terminal) -> Result<()> {
        super::ending::clean_up_on_interrupt();
        let mut unread = passed_over(&self.files);
        let plan = Plan::new(Request {
            files: self.files,
            exceptions: self.exceptions,
            notes: self.notes,
            feed: self.gtfs,
            feed_license: self.gtfs_license,
            read: self.reading.options()?,
            sheets: Sheets {
                named: self.sheet,
                all: self.all_sheets,
            },
            settings: Settings {
                provider: self.provider,
                license: self.license,
                ..self.rules.settings()
            },
            export_date: self.export_date,
        })?;
        let Ingested {
            sealed,
            is_unchanged,
            turn: _turn,
        } = with_progress(|progress| build::ingest(&plan, db, self.force, progress))?;
        let data = Dataset::new(sealed)?;
        if let Some(earlier) = &plan.earlier {
            terminal.paragraph(&format!(
                "Built on {}, whose seal is:",
                earlier.path.display()
            ));
            terminal.line(&format!("  {}", earlier.seal));
        }
        print_sources(terminal, &data)?;
        let used: Vec<_> = plan.paths().chain([db.to_owned()]).collect();
        unread.retain(|path| {
            !used
                .iter()
                .any(|used| same_file::is_same_file(path, used).unwrap_or(false))
        });
        if !unread.is_empty() {
            let names = list(unread.iter().map(|path| path.display()), 10);
            terminal.hanging(
                "Note: ",
                &format!("not read: {names}. Name any that is an export."),
            );
        }
        first_look::print(terminal, &data)?;
        terminal.gap();
        terminal.paragraph(&if is_unchanged {
            format!(
                "{} already holds exactly this, and was left as it is. Its seal:",
                db.display()
            )
        } else {
            format!(
                "Sealed {}. Keep a copy of the seal elsewhere, for verify --expect:",
                db.display()
            )
        });
        terminal.line(&format!("  {}", data.sealed.seal));
        terminal.paragraph("To connect Claude Code (`tripseal config` has other clients):");
        terminal.line(&format!(
            "  {}",
            config::claude_code(&config::serve_command(db)?)
        ));
        Ok(())
    }
}

fn print_sources(terminal: &mut Terminal, data: &Dataset) -> Result<()> {
    let sources = &data.sources;
    for source in sources {
        let contents = match source.kind {
            SourceKind::Trips => describe_export(source, &serde_json::from_str(&source.how_read)?),
            SourceKind::Exceptions => count(source.rows_read, "exception"),
            SourceKind::Notes => format!("{} of notes", count(source.rows_read, "line")),
            SourceKind::Gtfs => count(source.rows_read, "timetable row"),
        };
        terminal.paragraph(&format!("Read {}: {contents}.", source.name));
    }
    Source::unread_sheets(sources)
        .iter()
        .for_each(|note| terminal.hanging("Note: ", note));
    let exports: Vec<&str> = sources
        .iter()
        .filter(|source| source.kind == SourceKind::Trips)
        .map(|source| &*source.name)
        .collect();
    // A shell puts week10 before week2.
    if data.policy.corrections == Corrections::LaterWins
        && !exports.is_sorted_by(|a, b| natural_order(a, b).is_le())
    {
        terminal.hanging(
            "Note: ",
            "later means further down this list, which is not the order of the names. Check it.",
        );
    }
    Ok(())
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
    if how.profile == "standard" && !how.unused_columns.is_empty() {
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
