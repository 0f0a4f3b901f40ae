//! What was left out, and why.

use rusqlite::named_params;
use schemars::JsonSchema;
use serde::Serialize;

use crate::answer::argument::{CURSOR, LIMIT};
use crate::answer::ask::Ask;
use crate::answer::refusal::Outcome;
use crate::answer::tool::{Show, Tool, body, schema_of};
use crate::error::Result;
use crate::model::capability::TRIPS;
use crate::model::trip::Status;
use crate::model::words::{clip, count, list, number};
use crate::questions::scope::detail::detail;
use crate::questions::scope::disclose::note_unread_sheets;
use crate::questions::scope::filters::{DATE_RANGE, ROUTE};
use crate::questions::scope::scope::Scope;
use crate::questions::scope::tally::{Accounting, Counts, Groups};
use crate::questions::scope::{audit, fleet};
use crate::store::cache::block::Column;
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

pub const TOOL: Tool = Tool {
    name: "get_data_quality_report",
    command: "quality",
    title: "Account for every row",
    description: "Accounts for every row of the export: how many are clean, flagged or duplicate, each flagged row \
                  with its reason, which copy of each duplicate was kept, corrections, skipped lines, faults by \
                  device, and oddities that exclude nothing. Use it when asked what was left out or whether the \
                  data can be trusted.",
    example: "--route 33",
    arguments: &[ROUTE, DATE_RANGE, LIMIT, CURSOR],
    needs: &[TRIPS],
    shows: &[
        Show::List {
            title: "Flagged rows",
            path: "flagged_trips",
            columns: &[
                ("Trip", "trip_id"),
                ("Route", "route_id"),
                ("Line", "source_line"),
                ("Flags", "flags"),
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
                ("Code", "code"),
                ("Severity", "severity"),
                ("Rows", "row_count"),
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
                ("Text", "text"),
            ],
        },
    ],
    answer: |ask| body(answer(ask)?),
    body_schema: schema_of::<Quality>,
};

#[derive(Serialize, JsonSchema)]
struct Quality {
    #[serde(flatten)]
    accounting: Accounting,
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
#[derive(Serialize, JsonSchema)]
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

#[derive(Serialize, JsonSchema)]
struct Skipped {
    source: String,
    source_line: u32,
    line_count: u32,
    kind: String,
    text: String,
}

fn answer(ask: &mut Ask<'_>) -> Outcome<Quality> {
    let scope = Scope::of(ask)?;
    let (late_from_s, page) = (ask.policy.late_from_s(), ask.page);
    let (mut counts, mut by_device) = (Counts::default(), Groups::<(u64, u64)>::default());
    let mut on_page: [Vec<i64>; Status::ALL.len()] = Default::default();
    scope.scan(ask, |trip| {
        if trip.status != Status::Clean && page.holds(counts.of(trip.status) as usize) {
            on_page[trip.status as usize].push(trip.row_id);
        }
        counts.add(trip, late_from_s);
        let (flagged, rows) = by_device.at(trip.get(Column::DeviceNo));
        (*flagged, *rows) = (
            *flagged + u64::from(trip.status == Status::Flagged),
            *rows + 1,
        );
    })?;
    for (field, status) in [
        ("flagged_trips", Status::Flagged),
        ("duplicate_resolution", Status::Duplicate),
        ("corrections", Status::Superseded),
    ] {
        ask.is_page_of(field, counts.of(status) as usize);
    }
    let replaced_rows = |status: Status| {
        on_page[status as usize]
            .iter()
            .map(|&row_id| replaced(ask, row_id))
            .collect::<Result<_>>()
    };
    let quality = Quality {
        accounting: counts.accounting(),
        flag_counts: flag_counts(ask, &scope)?,
        flagged_trips: on_page[Status::Flagged as usize]
            .iter()
            .map(|&row_id| flagged(ask, row_id))
            .collect::<Result<_>>()?,
        duplicate_resolution: replaced_rows(Status::Duplicate)?,
        corrections: replaced_rows(Status::Superseded)?,
        observations: observations(ask, &scope)?,
        faults_by_device: faults_by_device(ask, &by_device)?,
        skipped_line_count: ask.data.sealed.meta.count("skipped_line_count"),
        skipped_lines: skipped_lines(ask)?,
    };
    summarise(ask, &scope, &quality);
    note_unread_sheets(ask)?;
    audit::select(ask, &scope);
    audit::grouped(ask, "device", "faults_by_device.*", &[audit::STATUSES]);
    audit::grouped(
        ask,
        "all",
        "answer",
        &[audit::STATUSES, sql!("audit/quality.sql")],
    );
    Ok(quality)
}

fn summarise(ask: &mut Ask<'_>, scope: &Scope<'_>, quality: &Quality) {
    ask.summary = format!(
        "{}{} has {}.",
        scope.subject(),
        scope.when(ask),
        quality.accounting
    );
    let excluding = quality
        .flag_counts
        .iter()
        .filter(|flag| flag.severity == "exclude");
    if quality.accounting.flagged_count > 0 {
        ask.summary += &format!(
            " Flags: {}.",
            list(
                excluding.map(|flag| format!("{} {}", number(flag.row_count), flag.code)),
                12
            )
        );
    }
    if let Some(worst) = quality
        .faults_by_device
        .first()
        .filter(|worst| worst.flagged_count > 1 && ask.page.offset == 0)
    {
        ask.summary += &format!(
            " Device {} wrote {} of the flagged rows.",
            clip(&worst.device_id),
            number(worst.flagged_count)
        );
    }
    let Observations {
        vehicle_overlap_pairs: pairs,
        shared_slot_groups: groups,
    } = quality.observations;
    if pairs + groups > 0 {
        ask.caveat(format!(
            "These rows include {} of trips with overlapping schedules on one vehicle, and {} sharing a route and departure \
             time. Neither excludes a row.",
            count(pairs, "pair"),
            count(groups, "group")
        ));
    }
}

fn flagged(ask: &Ask<'_>, row_id: i64) -> Result<Flagged> {
    let row = detail(ask, row_id)?;
    Ok(Flagged {
        row_id,
        trip_id: row.trip_id,
        service_date: row.service_date,
        route_id: row.route_id,
        vehicle_plate: row.vehicle_plate,
        device_id: row.device_id,
        flags: row.flags,
        reason: row.reason.unwrap_or_default(),
        source: row.source,
        source_line: row.source_line,
    })
}

fn replaced(ask: &Ask<'_>, row_id: i64) -> Result<Replaced> {
    let row = detail(ask, row_id)?;
    let kept = detail(ask, row.kept_row_id.unwrap_or(row_id))?;
    Ok(Replaced {
        row_id,
        trip_id: row.trip_id,
        service_date: row.service_date,
        route_id: row.route_id,
        arrival_delay_min: row.arrival_delay_min,
        source: row.source,
        source_line: row.source_line,
        kept_row_id: kept.row_id,
        kept_trip_id: kept.trip_id,
        kept_arrival_delay_min: kept.arrival_delay_min,
        kept_source: kept.source,
        kept_source_line: kept.source_line,
    })
}

fn flag_counts(ask: &Ask<'_>, scope: &Scope<'_>) -> Result<Vec<FlagCount>> {
    let (first_row, last_row) = scope.row_ids();
    let (first_date, last_date) = scope
        .dates
        .map(|dates| (dates.from.to_string(), dates.to.to_string()))
        .unzip();
    let parameters = named_params! {
        ":first_row_id": first_row, ":last_row_id": last_row, ":first_date": first_date, ":last_date": last_date,
    };
    ask.rows(sql!("read/flag_counts.sql"), parameters, |row| {
        Ok(FlagCount {
            code: row.get(0)?,
            severity: row.get(1)?,
            row_count: row.get(2)?,
        })
    })
}

fn observations(ask: &Ask<'_>, scope: &Scope<'_>) -> Result<Observations> {
    let (first_route, last_route) = scope
        .route
        .map_or((0, u32::MAX), |route| (route.number, route.number));
    let (first_day, last_day) = scope.day_numbers();
    let (earlier, elsewhere, slots): (u64, u64, u64) = ask.row(
        sql!("read/observations.sql"),
        (first_route, last_route, first_day, last_day),
        |row| row.try_into(),
    )?;
    // Over every route, a pair that spans two is counted already, at its later trip.
    let elsewhere = if scope.route.is_some() { elsewhere } else { 0 };
    Ok(Observations {
        vehicle_overlap_pairs: earlier + elsewhere,
        shared_slot_groups: slots,
    })
}

fn faults_by_device(
    ask: &mut Ask<'_>,
    by_device: &Groups<(u64, u64)>,
) -> Result<Vec<DeviceFaults>> {
    let mut faulty: Vec<_> = by_device
        .keyed()
        .filter(|(_, (flagged, _))| *flagged > 0)
        .collect();
    faulty.sort_by_key(|(_, (flagged, _))| std::cmp::Reverse(*flagged));
    let page = ask.page_of("faults_by_device", faulty).into_iter();
    page.map(|(number, &(flagged_count, rows_read))| {
        Ok(DeviceFaults {
            device_id: fleet::device_id(ask, number)?,
            flagged_count,
            rows_read,
        })
    })
    .collect()
}

fn skipped_lines(ask: &mut Ask<'_>) -> Result<Vec<Skipped>> {
    let mut total = 0;
    let lines = ask.rows(
        sql!("read/skipped_lines.sql"),
        (ask.page.limit, ask.page.offset),
        |row| {
            total = row.get(5)?;
            Ok(Skipped {
                source: row.get(0)?,
                source_line: row.get(1)?,
                line_count: row.get(2)?,
                kind: row.get(3)?,
                text: row.get(4)?,
            })
        },
    )?;
    ask.is_page_of("skipped_lines", total);
    Ok(lines)
}
