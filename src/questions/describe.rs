//! What is in the file, and what it cannot answer.

use schemars::JsonSchema;
use serde::Serialize;

use crate::answer::argument::{CURSOR, LIMIT};
use crate::answer::ask::Ask;
use crate::answer::refusal::Outcome;
use crate::answer::tool::{Show, Tool, body, schema_of};
use crate::model::capability::{Capabilities, OF_EXPORTS, TRIPS};
use crate::model::policy::{Boundary, Corrections, OddOffset};
use crate::model::words::count;
use crate::questions::scope::audit;
use crate::questions::scope::disclose::{Exception, all_exceptions, note_unread_sheets};
use crate::questions::scope::filters::DATE_RANGE;
use crate::questions::scope::routes::Route;
use crate::questions::scope::scope::Scope;
use crate::questions::scope::tally::{Accounting, Counts, Groups};
use crate::store::source::{Source, SourceKind};

/// True of every export.
const NEVER: [&str; 2] = [
    "Why a trip was late cannot be told: the export has times, not causes.",
    "Punctuality at stops along the way, and riders' waits, cannot be told: only each trip's two ends are measured.",
];

pub const TOOL: Tool = Tool {
    name: "describe_dataset",
    command: "describe",
    title: "What the sealed file holds",
    description: "Says what the sealed file holds: dates, routes, row counts, sources, the sealed settings, \
                  disclosed exceptions, and what cannot be answered from it and why. Call it first when unsure \
                  which routes or dates exist.",
    example: "--json",
    arguments: &[DATE_RANGE, LIMIT, CURSOR],
    needs: &[],
    shows: &[
        Show::List {
            title: "Routes",
            path: "routes",
            columns: &[
                ("Route", "route_id"),
                ("Label", "route_label"),
                ("Rows", "rows_read"),
                ("Clean", "clean_count"),
            ],
        },
        Show::List {
            title: "Sources",
            path: "sources",
            columns: &[
                ("Name", "name"),
                ("Kind", "kind"),
                ("Rows", "rows_read"),
                ("SHA-256", "sha256"),
            ],
        },
        Show::List {
            title: "How they were read",
            path: "readings",
            columns: &[],
        },
        Show::List {
            title: "Exceptions",
            path: "all_exceptions",
            columns: &[
                ("No.", "exception_id"),
                ("Scope", "scope"),
                ("Rows", "row_count"),
                ("Approver", "approver"),
                ("Reason", "reason"),
            ],
        },
        Show::List {
            title: "Cannot be answered",
            path: "cannot_answer",
            columns: &[],
        },
    ],
    answer: |ask| body(answer(ask)?),
    body_schema: schema_of::<Description>,
};

#[derive(Serialize, JsonSchema)]
pub struct Description {
    #[serde(flatten)]
    accounting: Accounting,
    route_count: usize,
    routes: Vec<RouteRows>,
    settings: Settings,
    capabilities: Capabilities,
    cannot_answer: Vec<&'static str>,
    sources: Vec<SourceRows>,
    /// How a profile or --map read them; empty where the standard columns were read as they stand.
    readings: Vec<String>,
    all_exceptions: Vec<Exception>,
    note_count: u64,
}

#[derive(Serialize, JsonSchema)]
struct RouteRows {
    route_id: String,
    route_label: Option<String>,
    rows_read: u64,
    clean_count: u64,
}

#[derive(Serialize, JsonSchema)]
struct Settings {
    late_threshold_min: f64,
    boundary: Boundary,
    target_pct: f64,
    target_is_default: bool,
    min_trips: u64,
    max_delay_hours: f64,
    odd_offset: OddOffset,
    timezone: Option<&'static str>,
    corrections: Corrections,
}

#[derive(Serialize, JsonSchema)]
struct SourceRows {
    name: String,
    kind: SourceKind,
    sha256: String,
    /// More than trip_row_count where the export has a row per stop.
    rows_read: u64,
    /// Of every status.
    trip_row_count: u64,
    skipped_line_count: u64,
}

fn answer(ask: &mut Ask<'_>) -> Outcome<Description> {
    let scope = Scope::of(ask)?;
    let (data, policy) = (ask.data, ask.policy);
    let (mut by_route, mut counts) = (Groups::<Counts>::default(), Counts::default());
    scope.scan(ask, |trip| {
        _ = by_route
            .at(Some(trip.route_no as i32))
            .add(trip, policy.late_from_s())
    })?;
    by_route.keyed().for_each(|(_, route)| counts.merge(route));
    let routes: Vec<_> = by_route
        .keyed()
        .filter_map(|(number, counts)| Some((data.routes.numbered(number as u32)?, counts)))
        .collect();
    let (route_count, accounting) = (routes.len(), counts.accounting());

    let has_trips = data.capabilities.has(TRIPS);
    let lacking = OF_EXPORTS
        .iter()
        .filter(|&&capability| !data.capabilities.has(capability))
        .map(|capability| capability.without);
    ask.summary = if has_trips {
        format!(
            "The file covers {}{}: {accounting}. Late means {}, judged against {}.",
            count(route_count as u64, "route"),
            scope.when(ask),
            policy.late_in_words(),
            policy.target_in_words()
        )
    } else {
        "The file holds no trip export.".into()
    };
    note_unread_sheets(ask)?;
    audit::select(ask, &scope);
    audit::grouped(ask, "all", "answer", &[audit::STATUSES]);
    audit::grouped(ask, "route", "routes.*", &[audit::STATUSES]);

    let route_rows = |(route, counts): (&Route, &Counts)| RouteRows {
        route_id: route.id.to_string(),
        route_label: route.label(),
        rows_read: counts.rows(),
        clean_count: counts.share().1,
    };
    let source_rows = |source: Source| SourceRows {
        name: source.name,
        kind: source.kind,
        sha256: source.sha256,
        rows_read: source.rows_read,
        trip_row_count: source.trip_count,
        skipped_line_count: source.skipped_lines,
    };
    let sources = Source::read_all(ask.connection)?;
    Ok(Description {
        accounting,
        route_count,
        routes: ask
            .page_of("routes", routes)
            .into_iter()
            .map(route_rows)
            .collect(),
        settings: Settings {
            late_threshold_min: policy.threshold_min(),
            boundary: policy.boundary,
            target_pct: policy.target_pct(),
            target_is_default: policy.target_is_default,
            min_trips: policy.min_trips,
            max_delay_hours: policy.rows.max_delay_s as f64 / 3600.0,
            odd_offset: policy.rows.odd_offset,
            timezone: policy.rows.timezone.map(|zone| zone.name()),
            corrections: policy.corrections,
        },
        capabilities: data.capabilities.clone(),
        cannot_answer: if has_trips {
            lacking.chain(NEVER).collect()
        } else {
            vec![TRIPS.without]
        },
        readings: ask.page_of("readings", Source::readings(&sources)),
        sources: ask
            .page_of("sources", sources)
            .into_iter()
            .map(source_rows)
            .collect(),
        all_exceptions: ask.page_of("all_exceptions", all_exceptions(ask)?),
        note_count: data.sealed.meta.count("note_count"),
    })
}
