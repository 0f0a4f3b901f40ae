//! The figures that the auditor's SQL must give. They come from the tools, which do not run that SQL.

use serde::Serialize;
use serde_json::{Value, json};

use crate::answer::tool::Object;
use crate::error::Result;
use crate::questions::scope::audit;
use crate::questions::trips::{break_down, quality};
use crate::report::{Inquiry, has_rows, items};
use crate::store::Sql;

/// An audit query, and its columns that the tools also give.
type Query = (Sql, &'static [&'static str]);

const FIGURES: Query = (
    audit::FIGURES,
    &[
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
    ],
);
const STATUSES: Query = (
    audit::STATUSES,
    &[
        "rows_read",
        "clean_count",
        "flagged_count",
        "duplicate_count",
        "cancelled_count",
        "not_in_service_count",
        "superseded_count",
    ],
);

/// One file of `expected/`, and how to work it out again.
#[derive(Serialize)]
pub struct Expected {
    pub name: &'static str,
    by: &'static str,
    is_adjusted: bool,
    query_name: &'static str,
    query: &'static str,
    columns: &'static [&'static str],
    #[serde(skip)]
    rows: Vec<Value>,
}

impl Expected {
    /// Each of `groups` is a key, and the part of an answer that has its figures.
    fn new(
        name: &'static str,
        by: &'static str,
        (sql, columns): Query,
        groups: &[(&Value, &Value)],
    ) -> Self {
        let row = |&(key, figures): &(&Value, &Value)| {
            let cells = columns
                .iter()
                .map(|&column| (column.to_owned(), figures[column].clone()));
            Value::from(
                [("key".to_owned(), key.clone())]
                    .into_iter()
                    .chain(cells)
                    .collect::<Object>(),
            )
        };
        let rows = groups
            .iter()
            .filter(|group| !group.0.is_null())
            .map(row)
            .collect();
        Self {
            name,
            by,
            is_adjusted: false,
            query_name: sql.name,
            query: sql.text,
            columns,
            rows,
        }
    }

    /// A group that no exception touches keeps its official figures; one that is wholly excepted has no rows left.
    fn adjusted(name: &'static str, by: &'static str, groups: &[(&Value, &Value)]) -> Self {
        let adjusted = groups
            .iter()
            .map(|&(key, figures)| (key, figures.get("adjusted").unwrap_or(figures)));
        let left: Vec<_> = adjusted.filter(|group| has_rows(group.1)).collect();
        Self {
            is_adjusted: true,
            ..Self::new(name, by, FIGURES, &left)
        }
    }

    /// A row to a line, for people to read too.
    pub fn as_json(&self) -> String {
        format!(
            "[\n{}\n]\n",
            self.rows
                .iter()
                .map(Value::to_string)
                .collect::<Vec<_>>()
                .join(",\n")
        )
    }
}

/// None for a file with no trips.
pub fn tables(inquiry: Inquiry<'_>) -> Result<Vec<Expected>> {
    let (ranking, all) = (inquiry.ranking()?, json!("all"));
    if !has_rows(&ranking["network"]) {
        return Ok(Vec::new());
    }
    let accounting = inquiry.ask(&quality::TOOL, json!({ "limit": 1 }))?;
    let by_day = inquiry.whole(&break_down::TOOL, json!({ "by": "day" }), &["groups"])?;
    let network = [(&all, &ranking["network"])];
    let routes = items(&ranking["ranked"])
        .iter()
        .chain(items(&ranking["unranked"]));
    let routes: Vec<_> = routes.map(|route| (&route["route_id"], route)).collect();
    let days: Vec<_> = items(&by_day["groups"])
        .iter()
        .map(|day| (&day["key"], day))
        .collect();
    let mut tables = vec![
        Expected::new("rows", "all", STATUSES, &[(&all, &accounting)]),
        Expected::new("network", "all", FIGURES, &network),
        Expected::new("routes", "route", FIGURES, &routes),
        Expected::new("days", "day", FIGURES, &days),
    ];
    if ranking["network"].get("adjusted").is_some() {
        tables.push(Expected::adjusted("network-adjusted", "all", &network));
        tables.push(Expected::adjusted("routes-adjusted", "route", &routes));
    }
    Ok(tables)
}
