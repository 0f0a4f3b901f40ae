//! `tripseal inspect`.

use std::collections::BTreeMap;

use clap::Args;
use serde_json::{Value, json};

use super::sources::{self, HowToRead, Sources, WithFolders};
use super::terminal::{Terminal, with_progress};
use super::{render, table};
use crate::answer::declaration::Show;
use crate::error::{Result, misuse};
use crate::ingest::build::rehearse;
use crate::ingest::ledger::{Flag, Origin};
use crate::ingest::part::Part;
use crate::ingest::settled::Settled;
use crate::model::capability::OF_EXPORTS;
use crate::model::flag::Code;
use crate::questions::misread::{self, CommonFlag};
use crate::store::source::{Source, SourceKind};

use crate::model::trip::{Field, iso_time};
use crate::model::words::{clip, list};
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
        ("Hidden rows read", "how_read/hidden_rows"),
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

const OF_ARCHIVE: &[Show] = &[
    Show::Facts(&[
        ("Trips in the archive", "trip_count"),
        ("With an arrival", "arrival_count"),
    ]),
    Show::List {
        title: "Matched to the timetable",
        path: "matched",
        columns: &[("By", "by"), ("Reports", "report_count")],
    },
    Show::List {
        title: "All that was read",
        path: "items",
        columns: &[
            ("Item", "item"),
            ("Count", "item_count"),
            ("What would become of it", "explanation"),
            ("Such as", "example_trip_id"),
            ("Remedy", "remedy"),
        ],
    },
];

/// Show how exports or a realtime archive would be read, and write nothing
#[derive(Args)]
#[command(
    after_help = "Example:\n  tripseal inspect trips.csv\n  tripseal inspect other.csv --starter-profile > other.toml\n  tripseal inspect --gtfs gtfs.zip --realtime snapshots/"
)]
pub struct Inspect {
    #[command(flatten)]
    sources: Sources,
    /// Print a profile to start from, for the first export
    #[arg(long, alias = "print-profile")]
    starter_profile: bool,
    /// Print the findings as JSON
    #[arg(long, conflicts_with = "starter_profile")]
    json: bool,
    #[command(flatten)]
    how: HowToRead,
}

impl Inspect {
    pub fn run(self, with_folders: WithFolders<'_>, terminal: &mut Terminal) -> Result<()> {
        let (mut request, mut survey) = with_folders(self.sources.request(self.how)?)?;
        request.read.is_inspection = true;
        let mut plan = survey.plan(request)?;
        if self.starter_profile {
            let Some(Part::Export(input, options)) = plan
                .parts
                .iter()
                .find(|part| matches!(part, Part::Export(..)))
            else {
                misuse!("--starter-profile needs an export. Name one.");
            };
            options
                .starter_profile(input)?
                .lines()
                .for_each(|line| terminal.line(line));
            return Ok(());
        }
        let (sources, settled, archive) = with_progress(|progress| {
            survey.seal(&mut plan, progress, |plan| rehearse(plan, progress))
        })?;
        let mut found = findings(&sources, &settled)?;
        if let Some(warnings) = found["warnings"].as_array_mut() {
            let unused = [
                survey.unused.faults_in_words(),
                survey.unused.others_in_words(),
            ];
            warnings.extend(unused.concat().into_iter().map(Value::from));
        }
        if let Some(archive) = archive {
            found["archive"] = serde_json::to_value(archive)?;
        }
        if self.json {
            return terminal.json(&found);
        }
        if !matches!(&sources[..], [only] if only.kind == SourceKind::Trips) {
            sources::print(terminal, &sources)?;
        }
        if let Some(archive) = found.get("archive") {
            OF_ARCHIVE
                .iter()
                .for_each(|show| render::show(terminal, archive, show));
            terminal.gap();
            if let Some(why) = archive["refusal"].as_str() {
                terminal.hanging("Would be refused: ", why);
                return Ok(());
            }
        }
        if found["how_read"].is_null() {
            return Ok(());
        }
        terminal.paragraph(&render::text(&found["summary"]));
        for warning in found["warnings"].as_array().into_iter().flatten() {
            terminal.hanging("Warning: ", &render::text(warning));
        }
        SHOWS
            .iter()
            .for_each(|show| render::show(terminal, &found, show));
        terminal.gap();
        table::print_facts(terminal, [("Tools:", render::text(&found["tools"]))]);
        Ok(())
    }
}

/// Counts are of all the exports. `how_read` and `fields` are of the first.
fn findings(sources: &[Source], settled: &Settled) -> Result<Value> {
    let exports = || {
        sources
            .iter()
            .filter(|source| source.kind == SourceKind::Trips)
    };
    let mut meta = Meta::default();
    settled.derive(&mut meta);
    let (accounting, capabilities) = (Accounting::in_meta(&meta), meta.capabilities());
    let each = |source: &Source| {
        Ok(
            json!({ "name": source.name, "kind": source.kind, "rows_read": source.rows_read, "how_read": serde_json::from_str::<Value>(&source.how_read)? }),
        )
    };
    let how_read: Value = exports()
        .next()
        .map(|first| serde_json::from_str(&first.how_read))
        .transpose()?
        .unwrap_or_default();
    let fields = Field::ALL.iter().filter_map(|&field| {
        Some(json!({ "field": field, "column": how_read["columns"].get(field.name())?, "example": example(settled, field) }))
    });
    Ok(json!({
        "summary": format!("{} would give {accounting}.", list(sources.iter().map(|source| &source.name), 3)),
        "accounting": accounting,
        "source_rows_read": exports().map(|source| source.rows_read).sum::<u64>(),
        "skipped_line_count": exports().map(|source| source.skipped_lines).sum::<u64>(),
        "sources": sources.iter().map(each).collect::<Result<Vec<_>>>()?,
        "warnings": misread::warnings(sources, &common_flags(settled), &meta),
        "dates": meta.dates(),
        "fields": fields.collect::<Vec<_>>(),
        "how_read": how_read,
        "flags": flags(settled),
        "tools": TOOLS.iter().filter(|tool| tool.lacks(&capabilities).is_none()).map(|tool| tool.name).collect::<Vec<_>>(),
        "cannot_answer": OF_EXPORTS.iter().filter(|&&need| !capabilities.has(need)).map(|need| need.without).collect::<Vec<_>>(),
        "capabilities": capabilities,
    }))
}

/// What the sealed file's query for them would find, and the rarer ones too.
fn common_flags(settled: &Settled) -> Vec<CommonFlag> {
    let mut found = BTreeMap::new();
    for (place, row) in settled.ledger.rows.iter().enumerate() {
        for flag in settled
            .flags(place)
            .filter(|flag| row.declared.is_none() || flag.code == Code::UnscheduledTrip)
        {
            let Origin { source, line } = row.origin();
            let first = || CommonFlag {
                source_id: source,
                code: flag.code,
                field: flag.field,
                row_count: 0,
                line,
                text: flag.text.to_string(),
            };
            let common = found
                .entry((source, flag.code, flag.field))
                .or_insert_with(first);
            if line < common.line {
                *common = CommonFlag {
                    row_count: common.row_count,
                    ..first()
                };
            }
            common.row_count += 1;
        }
    }
    found.into_values().collect()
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
    let row = ledger
        .rows
        .iter()
        .min_by_key(|row| (row.source, row.line))?;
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
        Field::ScheduledTripId => ledger
            .links
            .get(&row.origin())?
            .scheduled_trip_id
            .to_string(),
        Field::StopId => ledger.links.get(&row.origin())?.stop_id.to_string(),
        time => iso_time(
            row.time(time)?,
            row.offset_min.map(|offset| offset.get().into()),
        )
        .replacen('T', " ", 1),
    }))
}
