//! `tripseal diff`.

use std::path::PathBuf;

use clap::Args;

use super::terminal::{Terminal, with_progress};
use super::{csv, render};
use crate::answer::tool::Show;
use crate::error::Result;
use crate::questions::diff::diff;
use crate::store::dataset::Dataset;

const TRIP_COLUMNS: &[(&str, &str)] = &[
    ("Change", "change"),
    ("Trip", "trip_id"),
    ("Date", "service_date"),
    ("Route", "route_id"),
    ("Was on", "old_route_id"),
    ("Old delay", "old_delay_min"),
    ("New delay", "new_delay_min"),
    ("Old status", "old_status"),
    ("New status", "new_status"),
    ("Changed", "changed_fields"),
];
const SHOWS: &[Show] = &[
    Show::Facts(&[("Old seal", "old_seal"), ("New seal", "new_seal")]),
    Show::List {
        title: "Trips",
        path: "trips",
        columns: TRIP_COLUMNS,
    },
    Show::List {
        title: "Sources",
        path: "sources_changed",
        columns: &[
            ("Source", "name"),
            ("Old SHA-256", "old"),
            ("New SHA-256", "new"),
        ],
    },
    Show::List {
        title: "Settings",
        path: "settings_changed",
        columns: &[("Setting", "name"), ("Old", "old"), ("New", "new")],
    },
    Show::List {
        title: "Exceptions",
        path: "exceptions_changed",
        columns: &[("Exception", "name"), ("Old", "old"), ("New", "new")],
    },
    Show::List {
        title: "Verdicts",
        path: "verdicts_changed",
        columns: &[("Route", "name"), ("Old", "old"), ("New", "new")],
    },
];

/// Show what changed between two sealed files
#[derive(Args)]
#[command(after_help = "Example:\n  tripseal diff week24.db week25.db")]
pub struct Diff {
    /// The earlier sealed file
    old: PathBuf,
    /// The later one
    new: PathBuf,
    /// The most trips to list [default: 50, or all with --csv]
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// Print it as JSON
    #[arg(long)]
    json: bool,
    /// Print the trips as CSV
    #[arg(long, conflicts_with = "json")]
    csv: bool,
}

impl Diff {
    pub fn run(self, terminal: &mut Terminal) -> Result<()> {
        let limit = self.limit.unwrap_or(if self.csv { usize::MAX } else { 50 });
        let found = with_progress(|progress| {
            progress("comparing");
            diff(
                &Dataset::open(&self.old)?,
                &Dataset::open(&self.new)?,
                limit,
            )
        })?;
        let found = serde_json::to_value(found)?;
        match self {
            Self { json: true, .. } => terminal.json(&found),
            Self { csv: true, .. } => csv::write(
                terminal,
                &found,
                "trips",
                &TRIP_COLUMNS
                    .iter()
                    .map(|column| column.1.into())
                    .collect::<Vec<_>>(),
                true,
            ),
            _ => {
                render::answer(terminal, &found, SHOWS);
                Ok(())
            }
        }
    }
}
