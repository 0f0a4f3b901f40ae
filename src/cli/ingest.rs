//! `tripseal ingest`.

use std::path::{Path, PathBuf};

use clap::Args;

use super::sources::{self, HowToRead, Sources, WithFolders};
use super::terminal::{Terminal, with_progress};
use super::{config, first_look};
use crate::error::Result;
use crate::ingest::build::{self, Ingested};
use crate::ingest::plan::Request;
use crate::model::day::Day;
use crate::model::policy::Treatment;
use crate::model::words::clip;
use crate::model::zone::tzdb_version;
use crate::questions::misread::{self, COMMON_FLAGS, CommonFlag};
use crate::store::dataset::Dataset;
use crate::store::open::Sealed;
use crate::store::row;
use crate::store::rows;

/// Seal exports into a new file that accounts for every row
#[derive(Args)]
#[command(
    after_help = "Example:\n  tripseal ingest trips.csv\n  tripseal ingest june.db week5.xlsx --db july.db\n  tripseal ingest --gtfs gtfs.zip --realtime snapshots/"
)]
pub struct Ingest {
    #[command(flatten)]
    sources: Sources,
    /// A contract in TOML, for `tripseal statement`. Repeat it for contracts that follow each other
    #[arg(long, value_name = "FILE")]
    contract: Vec<PathBuf>,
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
    pub fn request(self) -> Result<Request> {
        let mut request = self.sources.request(self.how)?;
        request.feed_license = self.gtfs_license;
        request.contracts = self.contract;
        request.export_date = self.export_date;
        request.settings.provider = self.provider;
        request.settings.license = self.license;
        Ok(request)
    }

    pub fn run(
        self,
        db: &Path,
        with_folders: WithFolders<'_>,
        terminal: &mut Terminal,
    ) -> Result<()> {
        super::ending::clean_up_on_interrupt();
        let force = self.force;
        let (request, mut survey) = with_folders(self.request()?)?;
        let mut plan = survey.plan(request)?;
        let Ingested {
            sealed,
            is_unchanged,
            turn: _turn,
        } = with_progress(|progress| {
            survey.seal(&mut plan, progress, |plan| {
                build::ingest(plan, db, force, progress)
            })
        })?;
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
        sources::print_unused(terminal, &survey.unused);
        let common_flags = data.with_connection(|connection| {
            Ok(rows(
                connection,
                COMMON_FLAGS.text,
                [],
                row::read::<CommonFlag>,
            )?)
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
