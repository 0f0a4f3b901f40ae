//! `tripseal inspect`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use clap::Args;
use serde_json::{Value, json};

use super::options::Rules;
use super::reading::Reading;
use super::terminal::{Terminal, with_progress};
use super::{render, table};
use crate::answer::declaration::Show;
use crate::error::{Error, Result};
use crate::ingest::layout::starter::starter_profile;
use crate::ingest::ledger::Flag;
use crate::ingest::options::ReadOptions;
use crate::ingest::read::input::Input;
use crate::ingest::{intake::Intake, settled::Settled};
use crate::model::capability::OF_EXPORTS;
use crate::model::policy::Policy;
use crate::model::trip::{Field, iso_time};
use crate::model::words::clip;
use crate::questions::figures::accounting::Accounting;
use crate::questions::tools::TOOLS;
use crate::store::meta::Meta;

const SHOWS: &[Show] = &[
    Show::Facts(&[
        ("Format", "how_read/format"),
        ("Sheet", "how_read/sheet"),
        ("Other sheets", "how_read/other_sheets"),
        ("Encoding", "how_read/encoding"),
        ("Delimiter", "how_read/delimiter"),
        ("Header line", "how_read/header_line"),
        ("Profile", "how_read/profile"),
        ("Row per stop", "how_read/row_per_stop"),
        ("Date order", "how_read/date_order"),
        ("Wall-clock times", "how_read/wall_clock"),
        ("Statuses taken as run", "how_read/other_statuses"),
        ("Dates", "dates"),
        ("Skipped lines", "skipped_line_count"),
        ("Columns not used", "how_read/unused_columns"),
    ]),
    Show::List {
        title: "Fields",
        path: "fields",
        columns: &[
            ("Field", "field"),
            ("Column", "column"),
            ("First row, as read", "example"),
        ],
    },
    Show::List {
        title: "Would be flagged",
        path: "flags",
        columns: &[
            ("Code", "code"),
            ("Severity", "severity"),
            ("Rows", "row_count"),
            ("First line", "line"),
            ("Field", "field"),
            ("Text", "text"),
        ],
    },
    Show::List {
        title: "Could not be answered",
        path: "cannot_answer",
        columns: &[],
    },
];

/// Show how an export would be read, and write nothing
#[derive(Args)]
#[command(
    after_help = "Example:\n  tripseal inspect trips.csv\n  tripseal inspect other.csv --starter-profile > other.toml"
)]
pub struct Inspect {
    /// The export, or - for standard input
    file: PathBuf,
    /// Print a profile to start from
    #[arg(long, alias = "print-profile")]
    starter_profile: bool,
    /// Print the findings as JSON
    #[arg(long, conflicts_with = "starter_profile")]
    json: bool,
    /// The sheet of a workbook, or the file in a zip
    #[arg(long, value_name = "NAME", help_heading = "Reading")]
    sheet: Option<String>,
    #[command(flatten)]
    rules: Rules,
    #[command(flatten)]
    reading: Reading,
}

impl Inspect {
    pub fn run(self, terminal: &mut Terminal) -> Result<()> {
        let (input, options) = (
            Input::open(&self.file)?,
            ReadOptions {
                sheet: self.sheet,
                ..self.reading.options()?
            },
        );
        if self.starter_profile {
            let container = options.open(&input, None)?;
            let columns = match options.find_table(&container)?.table {
                Ok(table) => table.layout.header,
                Err(header) if header.columns.is_empty() => return Err(header.error(&container)),
                Err(header) => header.columns,
            };
            starter_profile(&columns)?
                .lines()
                .for_each(|line| terminal.line(line));
            return Ok(());
        }
        let mut policy = Policy::default();
        options
            .profile
            .iter()
            .try_for_each(|profile| profile.settings.apply(&mut policy))?;
        self.rules.settings().apply(&mut policy)?;
        let found = findings(
            &input,
            &ReadOptions {
                accept_faults: true,
                ..options
            },
            policy,
        )?;
        if self.json {
            return terminal.json(&found);
        }
        terminal.paragraph(&render::text(&found["summary"]));
        SHOWS
            .iter()
            .for_each(|show| render::show(terminal, &found, show));
        terminal.gap();
        table::print_facts(terminal, [("Tools:", render::text(&found["tools"]))]);
        Ok(())
    }
}

fn findings(input: &Input, options: &ReadOptions, policy: Policy) -> Result<Value> {
    let (source, settled) = with_progress(|progress| {
        let mut intake = Intake::new(policy, progress);
        Ok::<_, Error>((intake.add_export(1, input, options)?, intake.settle()?))
    })?;
    let mut meta = Meta::default();
    settled.describe(&mut meta);
    let (accounting, capabilities) = (Accounting::in_meta(&meta), meta.capabilities());
    let how_read: Value = serde_json::from_str(&source.how_read)?;
    let fields = Field::ALL.iter().filter_map(|&field| {
        Some(json!({ "field": field, "column": how_read["columns"].get(field.name())?, "example": example(&settled, field) }))
    });
    Ok(json!({
        "summary": format!("{} would give {accounting}.", input.name),
        "accounting": accounting,
        "source_rows_read": source.rows_read,
        "skipped_line_count": source.skipped_lines,
        "dates": meta.dates(),
        "fields": fields.collect::<Vec<_>>(),
        "how_read": how_read,
        "flags": flags(&settled),
        "tools": TOOLS.iter().filter(|tool| tool.lacks(&capabilities).is_none()).map(|tool| tool.name).collect::<Vec<_>>(),
        "cannot_answer": OF_EXPORTS.iter().filter(|&&need| !capabilities.has(need)).map(|need| need.without).collect::<Vec<_>>(),
        "capabilities": capabilities,
    }))
}

/// Each code with its count and its first sighting.
fn flags(settled: &Settled) -> Vec<Value> {
    let mut found = BTreeMap::new();
    for (place, row) in settled.ledger.rows.iter().enumerate() {
        for flag in settled.flags(place) {
            let (rows, last_place, line, first) = found
                .entry((flag.severity, flag.code))
                .or_insert((0, None, u32::MAX, flag.clone()));
            *rows += u64::from(last_place.replace(place) != Some(place));
            if row.line < *line {
                (*line, *first) = (row.line, flag);
            }
        }
    }
    let describe = |(rows, _, line, flag): (u64, _, u32, Flag)| json!({ "code": flag.code, "severity": flag.severity, "row_count": rows, "line": line, "field": flag.field, "text": clip(&flag.text) });
    found.into_values().map(describe).collect()
}

fn example(settled: &Settled, field: Field) -> Option<String> {
    let ledger = &settled.ledger;
    let row = ledger.rows.iter().min_by_key(|row| row.line)?;
    Some(clip(&match field {
        Field::TripId => row.trip_id.to_string(),
        Field::ServiceDate => row.service_day()?.to_string(),
        Field::RouteId => ledger.routes.name(row.route).into(),
        Field::RouteLabel => ledger
            .labels
            .keys()
            .filter(|(route, _)| *route == row.route)
            .min()?
            .1
            .to_string(),
        Field::VehiclePlate => ledger.vehicles.name(row.vehicle).into(),
        Field::DeviceId => ledger.devices.name(row.device).into(),
        Field::BookedSeats => row.booked_seats?.to_string(),
        Field::Capacity => row.capacity?.to_string(),
        time => iso_time(
            row.time(time)?,
            row.offset_min.map(|offset| offset.get().into()),
        )
        .replacen('T', " ", 1),
    }))
}
