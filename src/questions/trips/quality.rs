//! What was left out, and why.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::detail::{self, Detail, Order};
use crate::answer::argument::{CURSOR, LIMIT};
use crate::answer::context::Context;
use crate::answer::declaration::{Declaration, Show};
use crate::answer::envelope::Question;
use crate::answer::refusal::Outcome;
use crate::answer::reply::{Remarks, Reply};
use crate::error::Result;
use crate::model::capability::TRIPS;
use crate::model::flag::Code;
use crate::model::id::natural_order;
use crate::model::rounding::minutes;
use crate::model::trip::Status;
use crate::model::words::{clip, count, list, number};
use crate::questions::figures::accounting::{Accounting, Accounts};
use crate::questions::figures::disclose::{about_lines, scan, unread_sheets};
use crate::questions::scope::dimension;
use crate::questions::scope::rows::Scope;
use crate::questions::scope::selection::{DATE_RANGE, ROUTE, Selection, with_filters};
use crate::store::grouping::{Grouping, Term};
use crate::store::row;
use crate::store::sql;

const KEPT_COLUMNS: &[(&str, &str)] = &[
    ("Trip", "trip_id"),
    ("Line", "source_line"),
    ("Delay", "arrival_delay_min"),
    ("Kept", "kept_trip_id"),
    ("Its line", "kept_source_line"),
    ("Its delay", "kept_arrival_delay_min"),
    ("Its source", "kept_source"),
];

const TOOL: Declaration = Declaration {
    name: "get_data_quality_report",
    command: "quality",
    title: "Account for every row",
    description: "Accounts for every row of the export: how many are clean, flagged or duplicate, each flagged row \
                  with its reason, which copy of each duplicate was kept, corrections, skipped lines, faults by \
                  device, and oddities that exclude nothing. Use it when asked what was left out or whether the \
                  data can be trusted.",
    example: "--route 33",
    arguments: || with_filters(&[ROUTE, DATE_RANGE], &[LIMIT, CURSOR]),
    needs: &[TRIPS],
    shows: &[
        Show::List {
            title: "Flagged rows",
            path: "flagged_trips",
            columns: &[
                ("Trip", "trip_id"),
                ("Route", "route_id"),
                ("Line", "source_line"),
                ("Reason", "reason"),
            ],
        },
        Show::List {
            title: "Duplicates",
            path: "duplicate_resolution",
            columns: KEPT_COLUMNS,
        },
        Show::List {
            title: "Superseded rows",
            path: "corrections",
            columns: KEPT_COLUMNS,
        },
        Show::List {
            title: "Flags",
            path: "flag_counts",
            columns: &[
                ("Rows", "row_count"),
                ("With", "code"),
                ("Effect", "severity"),
                ("Remedy", "remedy"),
            ],
        },
        Show::List {
            title: "Faults by device",
            path: "faults_by_device",
            columns: &[
                ("Device", "device_id"),
                ("Flagged", "flagged_count"),
                ("Rows", "rows_read"),
            ],
        },
        Show::List {
            title: "Skipped lines",
            path: "skipped_lines",
            columns: &[
                ("Source", "source"),
                ("Line", "source_line"),
                ("Lines", "line_count"),
                ("Kind", "kind"),
            ],
        },
    ],
};

#[derive(Serialize, JsonSchema)]
pub struct Quality {
    #[serde(flatten)]
    pub accounting: Accounting,
    /// Rows by flag, warnings too. A row may have several.
    flag_counts: Vec<FlagCount>,
    flagged_trips: Vec<Flagged>,
    duplicate_resolution: Vec<Replaced>,
    /// Rows that a later export replaced.
    corrections: Vec<Replaced>,
    observations: Observations,
    /// Devices with a flagged row, most first.
    faults_by_device: Vec<DeviceFaults>,
    /// Lines of the exports that held no trip, whatever the route or dates.
    skipped_line_count: u64,
    skipped_lines: Vec<Skipped>,
}

#[derive(Serialize, JsonSchema)]
struct FlagCount {
    code: String,
    severity: String,
    row_count: u64,
    /// A setting of ingest that may be at fault.
    #[serde(skip_serializing_if = "Option::is_none")]
    remedy: Option<&'static str>,
}

#[derive(Serialize, JsonSchema)]
struct Flagged {
    row_id: i64,
    trip_id: Option<String>,
    service_date: Option<String>,
    route_id: Option<String>,
    vehicle_plate: Option<String>,
    device_id: Option<String>,
    flags: Vec<String>,
    reason: String,
    source: String,
    source_line: u32,
}

#[derive(Serialize, JsonSchema)]
struct Replaced {
    row_id: i64,
    trip_id: Option<String>,
    service_date: Option<String>,
    route_id: Option<String>,
    arrival_delay_min: Option<f64>,
    source: String,
    source_line: u32,
    kept_row_id: i64,
    kept_trip_id: Option<String>,
    kept_arrival_delay_min: Option<f64>,
    kept_source: String,
    kept_source_line: u32,
}

/// These exclude nothing, and count rows of every status.
#[derive(Serialize, Deserialize, JsonSchema)]
struct Observations {
    /// Pairs of trips that one vehicle was scheduled to run at the same time.
    vehicle_overlap_pairs: u64,
    /// Groups of rows that share a route, date and scheduled departure.
    shared_slot_groups: u64,
}

#[derive(Serialize, JsonSchema)]
struct DeviceFaults {
    device_id: String,
    flagged_count: u64,
    rows_read: u64,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Skipped {
    source: String,
    source_line: u32,
    line_count: u32,
    kind: String,
    /// Empty, unless a release before 0.3 sealed it.
    #[serde(rename(deserialize = "raw_text"))]
    text: String,
}

#[derive(Default, Serialize, Deserialize)]
pub struct AccountForRows {
    #[serde(flatten)]
    pub selection: Selection,
}

impl Question for AccountForRows {
    const TOOL: Declaration = TOOL;
    type Body = Quality;

    fn answer(&self, cx: &Context<'_>) -> Outcome<Reply<Quality>> {
        let scope = Scope::choose(cx, &self.selection)?;
        let ([by_device], disclosures) =
            scan(cx, &scope, [Grouping::counted([dimension::DEVICE.term()])])?;
        let Accounts { total, groups } = by_device.accounts(cx, "faults_by_device.*")?;
        let mut remarks = Remarks::default();
        remarks.extend(about_lines(cx));
        let mut page = |field, status: Status, total: u64| {
            remarks.is_page_of(field, total as usize);
            let page = detail::page_within(cx, total);
            let of_status = scope.narrowed(
                Term::new("status", "{} = :status"),
                &[(":status", status.to_string().into())],
            );
            match page.limit {
                0 => Ok(Vec::new()),
                _ => detail::rows(
                    cx,
                    &of_status,
                    Order::AsSealed,
                    page,
                    &format!("{field}.*"),
                    |row| row,
                ),
            }
        };
        let flagged = page("flagged_trips", Status::Flagged, total.flagged_count)?;
        let duplicates = page(
            "duplicate_resolution",
            Status::Duplicate,
            total.duplicate_count,
        )?;
        let superseded = page("corrections", Status::Superseded, total.superseded_count)?;
        let quality = Quality {
            accounting: total,
            flag_counts: flag_counts(cx, &scope)?,
            flagged_trips: flagged.into_iter().map(Flagged::of).collect(),
            duplicate_resolution: duplicates.into_iter().filter_map(Replaced::of).collect(),
            corrections: superseded.into_iter().filter_map(Replaced::of).collect(),
            observations: observations(cx, &scope)?,
            faults_by_device: remarks.page_of(
                cx.page,
                "faults_by_device",
                faults_by_device(groups),
            ),
            skipped_line_count: cx.meta.count("skipped_line_count"),
            skipped_lines: skipped_lines(cx, &mut remarks)?,
        };
        remarks.extend(quality.observations.in_words(&scope));
        remarks.extend(unread_sheets(cx));
        Ok(disclosures.reply(cx, remarks, summary(cx, &scope, &quality), quality)?)
    }
}

fn summary(cx: &Context<'_>, scope: &Scope<'_>, quality: &Quality) -> String {
    let rows = quality.accounting.in_words(&scope.when());
    let mut text = format!("{} has {rows}.", scope.subject());
    if quality.accounting.flagged_count > 0 {
        let excluding = quality
            .flag_counts
            .iter()
            .filter(|flag| flag.severity == "exclude");
        let each = excluding.map(|flag| {
            let fault =
                Code::from_name(&flag.code).map_or(flag.code.as_str(), |code| code.in_brief());
            format!("{} with {fault}", number(flag.row_count))
        });
        text += &format!(" The flagged rows are {}.", list(each, 12));
    } else if quality.accounting.rows_read > 0 {
        text += " None is flagged.";
    }
    if let Some(worst) = quality.faults_by_device.first()
        && worst.flagged_count > 1
        && cx.page.offset == 0
    {
        text += &format!(
            " Device {} wrote {} of the flagged rows.",
            clip(&worst.device_id),
            number(worst.flagged_count)
        );
    }
    text
}

impl Observations {
    fn in_words(&self, scope: &Scope<'_>) -> Option<String> {
        let rows = if scope.is_filtered() {
            "Before any filter, these routes and dates"
        } else {
            "These rows"
        };
        let kinds = [
            (
                self.vehicle_overlap_pairs,
                "pair",
                "that one bus was due to run at once",
            ),
            (
                self.shared_slot_groups,
                "group",
                "due to leave together on one route, perhaps from opposite ends",
            ),
        ];
        let found = kinds.iter().filter(|(found, ..)| *found > 0);
        let each =
            found.map(|(found, noun, which)| format!("{} of trips {which}", count(*found, noun)));
        let each = Vec::from_iter(each).join(", and ");
        (!each.is_empty()).then(|| format!("{rows} include {each}. All of them still count."))
    }
}

impl Flagged {
    fn of(row: Detail) -> Self {
        Self {
            row_id: row.row_id,
            trip_id: row.trip_id.map(Into::into),
            service_date: row.service_date.map(Into::into),
            route_id: row.route_id.map(Into::into),
            vehicle_plate: row.vehicle_plate.map(Into::into),
            device_id: row.device_id.map(Into::into),
            flags: row.flags,
            reason: row.reason.unwrap_or_default(),
            source: row.source.into(),
            source_line: row.source_line,
        }
    }
}

impl Replaced {
    fn of(row: Detail) -> Option<Self> {
        let kept = row.kept?;
        Some(Self {
            row_id: row.row_id,
            trip_id: row.trip_id.map(Into::into),
            service_date: row.service_date.map(Into::into),
            route_id: row.route_id.map(Into::into),
            arrival_delay_min: row.arrival_delay_min,
            source: row.source.into(),
            source_line: row.source_line,
            kept_row_id: kept.row_id,
            kept_trip_id: kept.trip_id,
            kept_arrival_delay_min: kept.delay_s.map(minutes),
            kept_source: kept.source,
            kept_source_line: kept.source_line,
        })
    }
}

fn flag_counts(cx: &Context<'_>, scope: &Scope<'_>) -> Result<Vec<FlagCount>> {
    scope
        .spanned()
        .rows(cx, sql!("trips/flag_counts.sql"), &[], &[], |row| {
            let code: String = row.get("key")?;
            Ok(FlagCount {
                remedy: Code::from_name(&code).and_then(Code::remedy),
                code,
                severity: row.get("severity")?,
                row_count: row.get("row_count")?,
            })
        })
}

fn observations(cx: &Context<'_>, scope: &Scope<'_>) -> Result<Observations> {
    cx.row(sql!("trips/observations.sql"), &scope.numbers(), row::read)
}

fn faults_by_device(devices: Vec<(String, Accounting)>) -> Vec<DeviceFaults> {
    let faults = |(device_id, rows): (String, Accounting)| DeviceFaults {
        device_id,
        flagged_count: rows.flagged_count,
        rows_read: rows.rows_read,
    };
    let mut faulty: Vec<_> = devices.into_iter().map(faults).collect();
    faulty.retain(|device| device.flagged_count > 0);
    faulty.sort_by(|a, b| {
        b.flagged_count
            .cmp(&a.flagged_count)
            .then_with(|| natural_order(&a.device_id, &b.device_id))
    });
    faulty
}

fn skipped_lines(cx: &Context<'_>, remarks: &mut Remarks) -> Result<Vec<Skipped>> {
    let mut total = 0;
    let lines = cx.rows(
        sql!("trips/skipped_lines.sql"),
        &cx.page.parameters(),
        |row| {
            total = row.get("total")?;
            row::read(row)
        },
    )?;
    remarks.is_page_of("skipped_lines", total);
    Ok(lines)
}
