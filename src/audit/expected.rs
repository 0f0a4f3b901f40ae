//! The figures that the auditor's SQL must give: what the tools answered, beside the statements that they ran.

use serde::Serialize;
use serde_json::{Value, json};

use crate::answer::context::{CallOptions, read};
use crate::answer::declaration::object;
use crate::answer::envelope::{Answer, ask};
use crate::answer::page::Page;
use crate::answer::script::{Replay, Script};
use crate::error::{Result, fail};
use crate::model::capability::{STOPS, TRIPS};
use crate::questions::contract::figures as contract;
use crate::questions::describe::Description;
use crate::questions::figures::measures::{Figures, Measures};
use crate::questions::figures::tally::{Tally, part};
use crate::questions::scope::dimension::{ROUTE, WEEK};
use crate::questions::scope::rows::Scope;
use crate::questions::scope::selection::Selection;
use crate::questions::stops::performance::StopPerformance;
use crate::questions::trips::break_down::BreakDown;
use crate::questions::trips::rank::RankRoutes;
use crate::store::dataset::Dataset;
use crate::store::grouping::Grouping;
use crate::store::sql;
use crate::store::threads::side_by_side;

const FIGURES: &[&str] = &[
    "verdict",
    "trip_count",
    "late_count",
    "late_pct",
    "median_delay_min",
    "p90_delay_min",
    "max_delay_min",
    "near_miss_count",
    "flagged_count",
    "flagged_or_excluded_count",
    "cancelled_count",
    "on_time_of_scheduled_pct",
    "on_time_pct",
    "not_on_time_count",
    "measured_verdict",
    "unmeasured_count",
    "coverage_pct",
];
const STATUSES: &[&str] = &[
    "rows_read",
    "clean_count",
    "flagged_count",
    "duplicate_count",
    "cancelled_count",
    "not_in_service_count",
    "superseded_count",
];

/// One file of `expected/`, and how to work it out again.
#[derive(Serialize)]
pub struct Expected {
    pub name: &'static str,
    /// Where the statement's rows stand in the answer.
    part: String,
    /// The SQL that names each of them.
    key: &'static str,
    #[serde(flatten)]
    step: Replay,
    columns: &'static [&'static str],
    #[serde(skip)]
    rows: Vec<String>,
}

impl Expected {
    /// Each of `groups` is a key and its figures. `script` ran the statement that gives `part`.
    fn new<K: Into<Value>, T: Serialize>(
        name: &'static str,
        script: &Script,
        part: &str,
        columns: &'static [&'static str],
        groups: impl IntoIterator<Item = (K, T)>,
    ) -> Result<Self> {
        let row = |(key, figures): (K, T)| {
            let mut cells = object(&figures)?;
            cells.retain(|column, _| columns.contains(&column.as_str()));
            cells.shift_insert(0, "key".into(), key.into());
            Ok(serde_json::to_string(&cells)?)
        };
        let Some(step) = script.giving(part) else {
            fail!("no statement gave {part}. That is a bug; please report it.")
        };
        Ok(Self {
            name,
            part: part.into(),
            key: "key",
            step,
            columns,
            rows: groups.into_iter().map(row).collect::<Result<_>>()?,
        })
    }

    /// A row to a line, for people to read too.
    pub fn as_json(&self) -> String {
        format!("[\n{}\n]\n", self.rows.join(",\n"))
    }
}

/// None for a file with no trips.
pub fn all(data: &Dataset, description: &Answer<Description>) -> Result<Vec<Expected>> {
    if !data.capabilities.has(TRIPS) {
        return Ok(Vec::new());
    }
    let (of_trips, statements) = side_by_side(|| of_trips(data, description), || statements(data));
    let [plain, adjusted] = of_trips?;
    let between = statements?.into_iter().chain(visits(data)?);
    Ok(plain.into_iter().chain(between).chain(adjusted).collect())
}

/// The official figures, and those after exceptions.
fn of_trips(data: &Dataset, description: &Answer<Description>) -> Result<[Vec<Expected>; 2]> {
    let Answer {
        body: mut ranking,
        script,
        ..
    } = ask(&RankRoutes::default(), data, Page::WHOLE)?;
    let by_day = ask(
        &BreakDown::by("day", &Selection::default()),
        data,
        Page::WHOLE,
    )?;
    let days = by_day
        .body
        .groups
        .iter()
        .filter_map(|day| Some((day.key.as_deref()?, &day.figures.asked)));
    let standings = ranking.take_standings();
    let routes = || {
        standings
            .iter()
            .map(|route| (route.route_id(), route.figures()))
    };
    let network = &ranking.network;
    let official = vec![
        Expected::new(
            "rows",
            &description.script,
            "answer",
            STATUSES,
            [("all", &description.body.accounting)],
        )?,
        Expected::new(
            "network",
            &script,
            "network",
            FIGURES,
            [("all", &network.asked)],
        )?,
        Expected::new(
            "routes",
            &script,
            "ranked|unranked.*",
            FIGURES,
            routes().map(|(id, figures)| (id, &figures.asked)),
        )?,
        Expected::new("days", &by_day.script, "groups.*", FIGURES, days)?,
        route_weeks(data)?,
    ];
    let mut all = Vec::new();
    if network.adjusted.is_some() {
        all.push(Expected::new(
            "network-adjusted",
            &script,
            "network.adjusted",
            FIGURES,
            adjusted(("all", network)),
        )?);
        all.push(Expected::new(
            "routes-adjusted",
            &script,
            "ranked|unranked.*.adjusted",
            FIGURES,
            routes().filter_map(adjusted),
        )?);
    }
    Ok([official, all])
}

/// A trip moved from one week to another leaves its route's figures as they were.
fn route_weeks(data: &Dataset) -> Result<Expected> {
    const PART: &str = "each route by week";
    let (weeks, script) = read(data, &CallOptions::bulk(), data.policy, Page::WHOLE, |cx| {
        let scope = Scope::choose_all(cx)?;
        let tally = Tally::new(&scope, Grouping::counted([ROUTE.term(), WEEK.term()]));
        tally.rows(cx, sql!("figures/counts.sql"), &[part(PART)], |row| {
            let key = row
                .get::<_, Option<String>>("key")?
                .zip(row.get::<_, Option<String>>("key_2")?);
            let figures = json!({
                "trip_count": row.get::<_, u64>("trip_count")?,
                "late_count": row.get::<_, u64>("late_count")?,
                "verdict": row.get::<_, String>("verdict")?,
            });
            Ok(key.map(|(route, week)| (format!("{route} {week}"), figures)))
        })
    })?;
    let expected = Expected::new(
        "route-weeks",
        &script,
        PART,
        &["trip_count", "late_count", "verdict"],
        weeks.into_iter().flatten(),
    )?;
    Ok(Expected {
        key: "key || ' ' || key_2",
        ..expected
    })
}

/// Each route's visits to stops.
fn visits(data: &Dataset) -> Result<Option<Expected>> {
    const COLUMNS: &[&str] = &[
        "measured_count",
        "on_time_count",
        "early_count",
        "late_count",
        "unmeasured_count",
        "flagged_count",
        "skipped_count",
        "median_delay_s",
    ];
    if !data.capabilities.has(STOPS) {
        return Ok(None);
    }
    let answer = ask(&StopPerformance::default(), data, Page::WHOLE)?;
    let routes = answer.body.routes.iter();
    let routes = routes.map(|route| (route.route_id.as_str(), &route.figures));
    let expected = Expected::new("visits", &answer.script, "answer", COLUMNS, routes)?;
    Ok(Some(Expected {
        part: "answer by stop or route".into(),
        ..expected
    }))
}

#[derive(Serialize)]
struct LineFigures<'a> {
    payable: &'a Option<String>,
    held: &'a str,
    deduction: &'a str,
    deduction_after_exceptions: &'a Option<String>,
    deduction_at_least: &'a str,
    deduction_at_most: &'a str,
    count: u64,
    amount: &'a str,
}

/// A row for each line, as the query gives them.
fn statements(data: &Dataset) -> Result<Option<Expected>> {
    const COLUMNS: &[&str] = &[
        "payable",
        "held",
        "deduction",
        "deduction_after_exceptions",
        "deduction_at_least",
        "deduction_at_most",
        "count",
        "amount",
    ];
    if data.terms.is_none() {
        return Ok(None);
    }
    let (statements, script) = contract::whole_file(data, Page::WHOLE)?;
    let rows = statements.iter().flat_map(|own| {
        own.lines.iter().chain(&own.earnings).map(|line| {
            let figures = LineFigures {
                payable: &own.payable,
                held: &own.held,
                deduction: &own.deduction,
                deduction_after_exceptions: &own.deduction_after_exceptions,
                deduction_at_least: &own.deduction_at_least,
                deduction_at_most: &own.deduction_at_most,
                count: line.count,
                amount: &line.amount,
            };
            (
                format!("{} {} {}", own.party, own.period, line.clause),
                figures,
            )
        })
    });
    let expected = Expected::new("statements", &script, contract::PART, COLUMNS, rows)?;
    Ok(Some(Expected {
        key: "party || ' ' || period || ' ' || clause",
        ..expected
    }))
}

/// A group that no exception touches keeps its official figures; one that is wholly excepted has no rows left.
fn adjusted<'a>((key, figures): (&'a str, &'a Figures)) -> Option<(&'a str, &'a Measures)> {
    let left = figures.adjusted.as_deref().unwrap_or(&figures.asked);
    (left.row_count() > 0).then_some((key, left))
}
