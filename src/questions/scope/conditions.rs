//! `where` and `without`: lists of `name=value`.

use std::collections::BTreeMap;

use serde_json::json;

use super::dates::Dates;
use super::dimension::{DAY, DEVICE, Dimension, Filter, ROUTE, VEHICLE};
use super::{kept, route_name, value_name};
use crate::answer::argument::unreadable;
use crate::answer::context::Context;
use crate::answer::refusal::Outcome;
use crate::model::id::squash;
use crate::model::words::{clip, list, quoted};
use crate::store::grouping::RowRun;

const BUILT_IN: [&str; 4] = ["route", "vehicle", "device", "date"];
const VALUES_NAMED: usize = 5;

/// The values given for one name, which are alternatives.
struct Condition<'a> {
    dimension: Dimension<'a>,
    /// As the rows have them; empty text stands for no value.
    values: Vec<String>,
    words: Vec<String>,
}

pub fn only(cx: &Context<'_>, texts: &[String]) -> Outcome<Vec<Filter>> {
    let conditions = read(cx, "where", texts)?;
    let filter = |condition: &Condition| {
        // A row that lacks a route or a date may still be among these, which NULL says.
        let value = if condition.values.contains(&String::new()) {
            "coalesce({}, '')"
        } else {
            "{}"
        };
        Filter {
            route_runs: route_runs(cx, condition),
            ..condition.filter(
                &format!("{value} IN"),
                ":where",
                &conditions,
                Some(format!("with {}", condition.in_words())),
            )
        }
    };
    Ok(conditions.values().map(filter).collect())
}

/// Where the rows of the routes that `where` names are; `None` if it names none.
fn route_runs(cx: &Context<'_>, condition: &Condition) -> Option<Vec<RowRun>> {
    if condition.dimension.name != ROUTE.name {
        return None;
    }
    let runs = condition
        .values
        .iter()
        .map(|id| Some(cx.data.routes.with_id(id)?.rows));
    let mut runs: Vec<RowRun> = runs.collect::<Option<_>>()?;
    runs.sort_by_key(|run| run.first);
    runs.dedup_by_key(|run| run.first);
    Some(runs)
}

/// Gives with them what they leave out, in words.
pub fn without(cx: &Context<'_>, texts: &[String]) -> Outcome<(Vec<Filter>, String)> {
    let conditions = read(cx, "without", texts)?;
    let filters = conditions.values().map(|condition| {
        condition.filter("coalesce({}, '') NOT IN", ":without", &conditions, None)
    });
    let words: Vec<String> = conditions.values().map(Condition::in_words).collect();
    Ok((
        filters.collect(),
        format!("trips with {}", words.join(", or with ")),
    ))
}

/// Each name, as a contract would write it, with its values.
pub fn by_name(
    cx: &Context<'_>,
    argument: &str,
    texts: &[String],
) -> Outcome<Vec<(String, Vec<String>)>> {
    let named = |(column, condition): (&str, Condition<'_>)| match column {
        "service_date" => ("date".into(), condition.values),
        _ => (condition.dimension.name.into(), condition.values),
    };
    Ok(read(cx, argument, texts)?.into_iter().map(named).collect())
}

/// By column.
fn read<'a>(
    cx: &Context<'a>,
    argument: &str,
    texts: &[String],
) -> Outcome<BTreeMap<&'static str, Condition<'a>>> {
    let mut conditions = BTreeMap::new();
    let mut known_values = BTreeMap::new();
    for text in texts {
        let Some((name, value)) = text
            .split_once('=')
            .map(|(name, value)| (name.trim(), value.trim()))
        else {
            return Err(unreadable(
                argument,
                text,
                "name=value, such as depot=East or date=2026-07-08",
            )
            .into());
        };
        if let Some(name) = name.strip_suffix('!') {
            value_name::refuse_negation(name.trim(), &format!("!{value}"))?;
        }
        let dimension = dimension_named(cx, argument, name)?;
        let column = dimension.term().column;
        let (values, words) = match column {
            _ if value.is_empty() => (vec![String::new()], "none".into()),
            "service_date" => {
                let range = Dates::parse(cx.meta, "date", value)?.range;
                let held = cx.meta.dates().and_then(|held| range.overlap(held));
                (
                    held.into_iter()
                        .flat_map(|held| held.days())
                        .map(|day| day.to_string())
                        .collect(),
                    range.to_string(),
                )
            }
            "route_id" => {
                let route = route_name::find(cx, value)?;
                (vec![route.id.to_string()], clip(&route.id))
            }
            _ => {
                if !known_values.contains_key(column) {
                    known_values.insert(column, dimension.values(cx)?);
                }
                let found = dimension.find(cx, &known_values[column], value)?;
                let words = if dimension.kept.is_some() {
                    quoted(&found)
                } else {
                    clip(&found)
                };
                (vec![found], words)
            }
        };
        let condition = conditions.entry(column).or_insert(Condition {
            dimension,
            values: Vec::new(),
            words: Vec::new(),
        });
        condition.values.extend(values);
        condition.words.push(words);
    }
    Ok(conditions)
}

fn dimension_named<'a>(cx: &Context<'a>, argument: &str, name: &str) -> Outcome<Dimension<'a>> {
    Ok(match squash(name).as_str() {
        "route" | "routeid" => ROUTE,
        "vehicle" | "vehicleplate" => VEHICLE,
        "device" | "deviceid" => DEVICE,
        "date" | "servicedate" | "day" => DAY,
        _ => kept::column(cx, name)
            .map(Dimension::kept)
            .ok_or_else(|| kept::unknown(cx, argument, &BUILT_IN, name))?,
    })
}

impl Condition<'_> {
    /// `parameter` holds the values of `all` the conditions, as JSON.
    fn filter(
        &self,
        test: &str,
        parameter: &'static str,
        all: &BTreeMap<&str, Self>,
        words: Option<String>,
    ) -> Filter {
        let term = self.dimension.term();
        let values: BTreeMap<_, _> = all
            .iter()
            .map(|(column, own)| (column, &own.values))
            .collect();
        Filter {
            term: term.within(&format!(
                "{test} (SELECT value FROM json_each({parameter}, '$.{}'))",
                term.column
            )),
            parameters: vec![(parameter, json!(values).to_string().into())],
            words,
            route_runs: None,
        }
    }

    /// `depot "East" or "West"`.
    fn in_words(&self) -> String {
        let name = if self.dimension.name == DAY.name {
            "date"
        } else {
            self.dimension.name
        };
        match self.words.len() {
            1 if self.values == [""] => format!("no {name}"),
            ..=VALUES_NAMED => format!("{name} {}", self.words.join(" or ")),
            _ => format!("{name} among {}", list(&self.words, VALUES_NAMED)),
        }
    }
}
