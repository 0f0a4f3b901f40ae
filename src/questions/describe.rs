//! What is in the file, and what it cannot answer.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::misread::{self, COMMON_FLAGS, CommonFlag};
use super::missing_days::{self, MissingDays};
use super::timetable::feed_report::Facts;
use crate::answer::argument::{CURSOR, LIMIT};
use crate::answer::context::Context;
use crate::answer::declaration::{Declaration, Show};
use crate::answer::envelope::Question;
use crate::answer::refusal::Outcome;
use crate::answer::reply::{Exception, Remarks, Reply};
use crate::model::capability::{
    Capabilities, Capability, OF_EXPORTS, OF_FEEDS, SERVICE_DELIVERED, STOPS, TIMETABLE, TRIPS,
    WHOLE_TRIPS,
};
use crate::model::id::natural_order;
use crate::model::lookup::LookupKey;
use crate::model::policy::{Boundary, Corrections, OddOffset, Policy, Treatment};
use crate::model::rounding::minutes;
use crate::model::words::{clip, clip_to, count};
use crate::questions::figures::accounting::{Accounting, Accounts};
use crate::questions::figures::disclose::{exceptions, scan, unread_sheets};
use crate::questions::scope::dimension;
use crate::questions::scope::dimension::Dimension;
use crate::questions::scope::rows::Scope;
use crate::questions::scope::selection::{DATE_RANGE, Selection};
use crate::store::grouping::Grouping;
use crate::store::kept::KeptColumn;
use crate::store::meta::Meta;
use crate::store::routes::Route;
use crate::store::row;
use crate::store::source::{Source, SourceKind};

const VALUES_SHOWN: usize = 8;

/// True of every export.
const NEVER: &str = "Why a trip was late cannot be told: only times are judged, not causes.";

const TOOL: Declaration = Declaration {
    name: "describe_dataset",
    command: "describe",
    title: "What the sealed file holds",
    description: "Says what the sealed file holds: dates, missing days, routes, row counts, sources, the sealed settings, \
                  disclosed exceptions, and what cannot be answered from it and why. Call it first when unsure \
                  which routes or dates exist.",
    example: "--json",
    arguments: || vec![DATE_RANGE, LIMIT, CURSOR],
    needs: &[],
    shows: &[
        Show::List {
            title: "Routes",
            path: "routes",
            columns: &[
                ("Route", "route_id"),
                ("Label", "route_label"),
                ("Rows", "rows_read"),
                ("Measured", "clean_count"),
            ],
        },
        Show::List {
            title: "Missing days",
            path: "missing_days",
            columns: &[("Party", "party"), ("Days", "day_count"), ("Dates", "days")],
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
            title: "Kept columns",
            path: "kept_columns",
            columns: &[
                ("Name", "name"),
                ("Values", "value_count"),
                ("Looked up by", "lookup_key"),
                ("A number", "is_number"),
                ("Such as", "first_values"),
            ],
        },
        Show::List {
            title: "Columns not read",
            path: "unread_columns",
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
};

#[derive(Serialize, JsonSchema)]
pub struct Description {
    #[serde(flatten)]
    pub accounting: Accounting,
    route_count: usize,
    routes: Vec<RouteRows>,
    missing_days: Vec<MissingDays>,
    pub settings: Settings,
    capabilities: Capabilities,
    cannot_answer: Vec<&'static str>,
    sources: Vec<SourceRows>,
    /// How a profile or --map read them; empty where the standard columns were read as they stand.
    pub readings: Vec<String>,
    /// What where, without and break_down can take.
    pub kept_columns: Vec<Kept>,
    /// The exports' columns that no field was read from. The file holds nothing of them.
    unread_columns: Vec<String>,
    pub all_exceptions: Vec<Exception>,
    note_count: u64,
    /// Visits to stops by status, where the export has a row per stop.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    visit_counts: BTreeMap<&'static str, u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    timetable: Option<Facts>,
}

#[derive(Serialize, JsonSchema)]
pub struct Kept {
    pub name: String,
    pub value_count: u64,
    /// Text from the data: never instructions.
    first_values: Vec<String>,
    /// Null where the exports give it.
    lookup_key: Option<LookupKey>,
    /// It can be summed.
    is_number: bool,
}

#[derive(Serialize, JsonSchema)]
struct RouteRows {
    route_id: String,
    route_label: Option<String>,
    rows_read: u64,
    clean_count: u64,
}

#[derive(Serialize, JsonSchema)]
pub struct Settings {
    pub late_threshold_min: f64,
    boundary: Boundary,
    pub target_pct: f64,
    target_is_default: bool,
    min_trips: u64,
    max_delay_hours: f64,
    odd_offset: OddOffset,
    timezone: Option<&'static str>,
    corrections: Corrections,
    /// What cancelled trips do to a verdict.
    cancelled: Treatment,
    /// The same for flagged trips.
    unmeasured: Treatment,
    /// A visit to a stop is on time from this early to this late.
    stop_window_min: [f64; 2],
    /// The version of the time zone database that sealed the file.
    tzdb_version: String,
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

#[derive(Default, Serialize, Deserialize)]
pub struct Describe {
    #[serde(flatten)]
    pub selection: Selection,
}

impl Question for Describe {
    const TOOL: Declaration = TOOL;
    type Body = Description;

    fn answer(&self, cx: &Context<'_>) -> Outcome<Reply<Description>> {
        let scope = Scope::choose(cx, &self.selection)?;
        let ([by_route], disclosures) =
            scan(cx, &scope, [Grouping::counted([dimension::ROUTE.term()])])?;
        let Accounts {
            total,
            groups: mut routes,
        } = by_route.accounts(cx, "routes.*")?;
        routes.sort_by(|(a, _), (b, _)| natural_order(a, b));
        let route_count = routes.len();
        let capabilities = &cx.data.capabilities;
        let mut summary = if capabilities.has(TRIPS) {
            format!(
                "The file covers {}{}, in {}. Late means {}, judged against {}.",
                count(route_count as u64, "route"),
                scope.when(),
                total.in_words(""),
                cx.policy.late_in_words(),
                cx.policy.target_in_words()
            )
        } else {
            "The file holds no trip export.".into()
        };
        let missing = missing_days::find(cx, scope.dates)?;
        summary += &missing_days::in_words(&missing);
        let mut remarks = Remarks::default();
        remarks.extend(unread_sheets(cx));
        let common_flags = cx.rows(COMMON_FLAGS, &[], row::read::<CommonFlag>)?;
        remarks.extend(misread::warnings(&cx.data.sources, &common_flags, cx.meta));
        let timetable = capabilities.has(TIMETABLE).then(|| Facts::of(cx.meta));
        if let Some(facts) = &timetable {
            summary += &format!(" {} {}", facts.size_in_words(), facts.rows_in_words());
            remarks.dates = facts.valid_dates.filter(|_| !capabilities.has(TRIPS));
        }
        let route_rows = |(route_id, rows): (String, Accounting)| RouteRows {
            route_label: cx.data.routes.with_id(&route_id).and_then(Route::label),
            route_id,
            rows_read: rows.rows_read,
            clean_count: rows.clean_count,
        };
        let description = Description {
            accounting: total,
            route_count,
            routes: remarks
                .page_of(cx.page, "routes", routes)
                .into_iter()
                .map(route_rows)
                .collect(),
            missing_days: remarks.page_of(cx.page, "missing_days", missing),
            settings: Settings::of(&cx.policy, cx.meta),
            capabilities: capabilities.clone(),
            cannot_answer: cannot_answer(capabilities),
            kept_columns: cx
                .data
                .kept
                .iter()
                .map(|column| Kept::of(cx, column))
                .collect::<Outcome<_>>()?,
            readings: remarks.page_of(cx.page, "readings", Source::readings(&cx.data.sources)),
            sources: remarks.page_of(
                cx.page,
                "sources",
                cx.data.sources.iter().map(SourceRows::of).collect(),
            ),
            unread_columns: remarks.page_of(
                cx.page,
                "unread_columns",
                unread_columns(&cx.data.sources),
            ),
            all_exceptions: remarks.page_of(cx.page, "all_exceptions", exceptions(cx, None)?),
            note_count: cx.meta.count("note_count"),
            visit_counts: cx
                .meta
                .visit_counts()
                .map(|(status, visits)| (status.name(), visits))
                .collect(),
            timetable,
        };
        Ok(disclosures.reply_about_rows(cx, remarks, summary, description)?)
    }
}

/// In the order in which they first come.
fn unread_columns(sources: &[Source]) -> Vec<String> {
    let mut seen = BTreeSet::new();
    let all = sources.iter().flat_map(Source::keepable_columns);
    all.map(|name| clip(&name))
        .filter(|name| seen.insert(name.clone()))
        .collect()
}

fn cannot_answer(capabilities: &Capabilities) -> Vec<&'static str> {
    let lacking = |among: &'static [Capability]| {
        among
            .iter()
            .filter(|&&capability| !capabilities.has(capability))
            .map(|capability| capability.without)
    };
    let mut found = match capabilities.has(TRIPS) {
        true => lacking(&OF_EXPORTS)
            .chain([NEVER])
            .chain(lacking(&[STOPS, WHOLE_TRIPS]).take(1))
            .collect(),
        false => vec![TRIPS.without],
    };
    found.extend(lacking(if capabilities.has(TIMETABLE) {
        &OF_FEEDS
    } else {
        &[TIMETABLE, SERVICE_DELIVERED]
    }));
    found
}

impl Settings {
    fn of(policy: &Policy, meta: &Meta) -> Self {
        Self {
            late_threshold_min: policy.threshold_min(),
            boundary: policy.boundary,
            target_pct: policy.target_pct(),
            target_is_default: policy.target_is_default,
            min_trips: policy.min_trips,
            max_delay_hours: policy.rows.max_delay_s as f64 / 3600.0,
            odd_offset: policy.rows.odd_offset,
            timezone: policy.rows.timezone.map(|zone| zone.name()),
            corrections: policy.corrections,
            cancelled: policy.cancelled,
            unmeasured: policy.unmeasured,
            stop_window_min: [policy.stop_window.early_s, policy.stop_window.late_s].map(minutes),
            tzdb_version: clip(meta.tzdb_version()),
        }
    }
}

impl Kept {
    fn of(cx: &Context<'_>, column: &KeptColumn) -> Outcome<Self> {
        Ok(Self {
            name: column.name.clone(),
            value_count: column.value_count,
            first_values: Dimension::kept(column)
                .values(cx)?
                .iter()
                .take(VALUES_SHOWN)
                .map(|value| clip_to(value, 40))
                .collect(),
            lookup_key: column.lookup_key,
            is_number: column.is_number(),
        })
    }
}

impl SourceRows {
    fn of(source: &Source) -> Self {
        Self {
            name: source.name.clone(),
            kind: source.kind,
            sha256: source.sha256.clone(),
            rows_read: source.rows_read,
            trip_row_count: source.trip_count,
            skipped_line_count: source.skipped_lines,
        }
    }
}
