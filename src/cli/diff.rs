//! `tripseal diff`.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::io::{BufRead, BufReader, BufWriter, Seek, Write};
use std::path::PathBuf;

use clap::Args;
use serde_json::Value;

use super::terminal::{Terminal, with_progress};
use super::{csv, render};
use crate::answer::declaration::Show;
use crate::error::{Error, Result, misuse};
use crate::questions::diff::{diff, for_each_change};
use crate::store::dataset::Dataset;
use crate::store::threads::side_by_side;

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
    ("Kept values", "changed_values"),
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
        title: "Timetable",
        path: "timetable_changed",
        columns: &[("Route", "name"), ("Old", "old"), ("New", "new")],
    },
    Show::List {
        title: "Contract",
        path: "contract_changed",
        columns: &[("Term", "name"), ("Old", "old"), ("New", "new")],
    },
    Show::List {
        title: "Deductions",
        path: "deductions_changed",
        columns: &[("Statement", "name"), ("Old", "old"), ("New", "new")],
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
    /// The later one. Without it, the last two versions of the first file's timetable are compared
    new: Option<PathBuf>,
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
        let (old, later) = side_by_side(
            || Dataset::open(&self.old),
            || self.new.as_deref().map(Dataset::open),
        );
        let (old, later) = (old?, later.transpose()?);
        if later.is_none() && old.versions.all().is_empty() {
            misuse!(
                "diff needs a second sealed file, unless the first holds versions of a timetable."
            );
        }
        let new = later.as_ref().unwrap_or(&old);
        if self.csv {
            return write_csv(terminal, &old, new, self.limit.unwrap_or(usize::MAX));
        }
        let found = with_progress(|progress| {
            progress("comparing");
            diff(&old, new, self.limit.unwrap_or(50))
        })?;
        let fields = serde_json::to_value(&found)?;
        if self.json {
            return terminal.json(&fields);
        }
        render::figures(terminal, &found.summary, &fields, SHOWS);
        render::notes(terminal, found.caveats);
        Ok(())
    }
}

/// Changes come by date and are listed by kind, so each kind waits in a file of its own and not in memory.
fn write_csv(terminal: &mut Terminal, old: &Dataset, new: &Dataset, limit: usize) -> Result<()> {
    let failed = |error: &dyn std::fmt::Display| Error::writing(&std::env::temp_dir(), error);
    let columns: Vec<String> = TRIP_COLUMNS.iter().map(|column| column.1.into()).collect();
    let mut waiting = BTreeMap::new();
    for_each_change(old, new, None, |change| {
        let file = match waiting.entry(change.change) {
            Entry::Occupied(file) => file.into_mut(),
            Entry::Vacant(slot) => slot.insert(BufWriter::new(
                tempfile::tempfile().map_err(|error| failed(&error))?,
            )),
        };
        let row = csv::encode_rows(&[serde_json::to_value(change)?], &columns)?;
        file.write_all(&row).map_err(|error| failed(&error))
    })?;
    csv::write_header(terminal, &Value::Null, "trips", &columns)?;
    let mut left = limit;
    for file in waiting.into_values() {
        let mut file = file.into_inner().map_err(|error| failed(&error))?;
        file.rewind().map_err(|error| failed(&error))?;
        // A line break inside a cell is written as an escape, so a line is a row.
        for row in BufReader::new(file).lines().take(left) {
            terminal.raw((row.map_err(|error| failed(&error))? + "\n").as_bytes());
            left -= 1;
        }
        terminal.finish()?;
    }
    Ok(())
}
