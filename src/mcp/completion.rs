//! Offers the file's routes, stops and parties, and the queries' paths, while an argument is typed.

use rmcp::model::{ArgumentInfo, CompletionInfo};

use crate::error::Result;
use crate::model::capability::STOPS;
use crate::model::id::{natural_order, route_key, squash};
use crate::store::dataset::Dataset;
use crate::store::{rows, sql, sql_files};

pub fn complete(argument: &ArgumentInfo, data: &Dataset) -> Result<CompletionInfo> {
    let typed = &argument.value;
    let mut offers = match argument.name.as_str() {
        "route_id" => routes(data, &route_key(typed)),
        "stop" if data.capabilities.has(STOPS) => stops(data, &squash(typed))?,
        "party" => parties(data, &squash(typed)),
        "path" => sql_files()
            .into_iter()
            .map(|file| file.0)
            .filter(|path| path.contains(typed))
            .collect(),
        _ => Vec::new(),
    };
    let total = offers.len();
    offers.truncate(CompletionInfo::MAX_VALUES);
    let has_more = total > offers.len();
    Ok(CompletionInfo::with_pagination(offers, Some(total as u32), has_more).unwrap_or_default())
}

fn routes(data: &Dataset, typed: &str) -> Vec<String> {
    let routes = data.routes.all.iter();
    let fitting = routes.filter(|route| route.keys.iter().any(|key| key.contains(typed)));
    fitting.map(|route| route.id.to_string()).collect()
}

/// By name where they have one, which the tools take to mean both sides of the street.
fn stops(data: &Dataset, typed: &str) -> Result<Vec<String>> {
    let all: Vec<[String; 2]> = data.with_connection(|connection| {
        Ok(rows(
            connection,
            sql!("stops/all_stops.sql").text,
            [],
            |row| Ok([row.get("stop_id")?, row.get("stop_name")?]),
        )?)
    })?;
    let fitting = all
        .into_iter()
        .filter(|names| names.iter().any(|name| squash(name).contains(typed)));
    let mut names =
        Vec::from_iter(fitting.map(|[id, name]| if name.is_empty() { id } else { name }));
    names.sort_by(|a, b| natural_order(a, b));
    names.dedup();
    Ok(names)
}

fn parties(data: &Dataset, typed: &str) -> Vec<String> {
    let all = data.terms.iter().flat_map(|terms| &terms.parties);
    all.filter(|party| squash(party).contains(typed))
        .cloned()
        .collect()
}
