//! `tripseal ingest`.

use std::path::{Path, PathBuf};

use clap::Args;

use super::sources::{self, HowToRead, Sources};
use super::terminal::{Terminal, with_progress};
use super::{config, first_look};
use crate::error::Result;
use crate::ingest::build::{self, Ingested};
use crate::ingest::plan::Plan;
use crate::ingest::read::folder::{own_outputs, passed_over};
use crate::model::day::Day;
use crate::model::policy::Treatment;
use crate::model::words::{clip, list};
use crate::model::zone::tzdb_version;
use crate::questions::misread::{self, COMMON_FLAGS, CommonFlag};
use crate::store::dataset::Dataset;
use crate::store::open::Sealed;
use crate::store::rows;

/// Seal exports into a new file that accounts for every row
#[derive(Args)]
#[command(
    mut_arg("files", |files| files.required_unless_present("realtime")),
    after_help = "Example:\n  tripseal ingest trips.csv\n  tripseal ingest june.db week5.xlsx --db july.db\n  tripseal ingest --gtfs gtfs.zip --realtime snapshots/"
)]
pub struct Ingest {
    #[command(flatten)]
    sources: Sources,
    /// A contract in TOML, for `tripseal statement`. Repeat it for contracts that follow each other
    #[arg(long, value_name = "FILE")]
    contract: Vec<PathBuf>,
    /// Archived GTFS-Realtime snapshots (files, folders or zips) or tables of GPS pings. With no export, trips are derived from them; with one, they are a witness
    #[arg(long, value_name = "PATH", num_args = 1..)]
    realtime: Vec<PathBuf>,
    /// The feed's licence, where it is not that of the exports
    #[arg(long, value_name = "NAME", alias = "gtfs-licence", requires = "gtfs")]
    gtfs_license: Option<String>,
    /// Replace the sealed file if a different one is there
    #[arg(long)]
    force: bool,
    /// The day on which the export was made [default: its last service date]
    #[arg(long, value_name = "DATE", value_parser = |text: &str| Day::parse(text).ok_or("write it as 2026-06-19"))]
    export_date: Option<Day>,
    /// Who provided the data, for each answer's attribution
    #[arg(long, value_name = "NAME")]
    provider: Option<String>,
    /// The data's licence, for each answer's attribution
    #[arg(long, value_name = "NAME", alias = "licence")]
    license: Option<String>,
    #[command(flatten)]
    how: HowToRead,
}

impl Ingest {
    pub fn run(self, db: &Path, terminal: &mut Terminal) -> Result<()> {
        super::ending::clean_up_on_interrupt();
        let mut unread = passed_over(&self.sources.files);
        let own = own_outputs(&self.sources.files);
        let mut request = self.sources.request(self.how)?;
        request.feed_license = self.gtfs_license;
        request.realtime = self.realtime;
        request.contracts = self.contract;
        request.export_date = self.export_date;
        request.settings.provider = self.provider;
        request.settings.license = self.license;
        let plan = Plan::new(request)?;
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
            note_older_rules(terminal, earlier, &data);
        }
        sources::print(terminal, &data.sources)?;
        let used: Vec<_> = plan.paths().chain([db.to_owned()]).collect();
        // The comparison opens both, and to open a named pipe is to wait for a writer.
        let can_open = |path: &Path| path.is_file() || path.is_dir();
        let is_same = |a: &Path, b: &Path| {
            can_open(a) && can_open(b) && same_file::is_same_file(a, b).unwrap_or(false)
        };
        let is_used = |path: &Path| used.iter().any(|used| is_same(path, used));
        unread.retain(|path| !path.ancestors().any(is_used));
        if !unread.is_empty() {
            let names = list(unread.iter().map(|path| path.display()), 10);
            terminal.hanging(
                "Note: ",
                &format!("not read: {names}. Name any that is an export."),
            );
        }
        if !own.is_empty() {
            let names = list(own.iter().map(|path| path.display()), 10);
            terminal.hanging(
                "Note: ",
                &format!("passed over what tripseal wrote: {names}."),
            );
        }
        let common_flags = data.with_connection(|connection| {
            Ok(rows(connection, COMMON_FLAGS.text, [], CommonFlag::read)?)
        })?;
        for warning in misread::warnings(&data.sources, &common_flags, &data.sealed.meta) {
            terminal.hanging("Warning: ", &warning);
        }
        let contracts = data.terms.iter().flat_map(|terms| terms.contracts());
        for warning in contracts.filter_map(|contract| contract.rewards_cancelling()) {
            terminal.hanging("Warning: ", &warning);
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

fn note_older_rules(terminal: &mut Terminal, earlier: &Sealed, data: &Dataset) {
    if let Some(release) = data.earlier_release {
        let cancelled = match data.policy.cancelled {
            Treatment::Against if earlier.meta.text("cancelled").is_none() => {
                " Cancelled trips now count against a verdict."
            }
            _ => "",
        };
        terminal.hanging("Note: ", &format!("its rows stay as release {release} judged them; to apply today's, ingest its exports in its place.{cancelled}"));
    } else if earlier.meta.tzdb_version() != tzdb_version() && data.policy.rows.timezone.is_some() {
        terminal.hanging(
            "Note: ",
            &format!(
                "its times stay as time zone database {} placed them.",
                clip(earlier.meta.tzdb_version())
            ),
        );
    }
}
