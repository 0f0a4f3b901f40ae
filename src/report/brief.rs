//! Chooses what the report says, and gathers the answers that say it.

use serde_json::{Value, json};

use super::heatmap::Heatmap;
use super::inquiry::{Inquiry, items};
use super::{late_route, scale};
use crate::error::{Error, Result};
use crate::model::day::{DateRange, Day};
use crate::model::words::clip_to;
use crate::questions::describe;
use crate::questions::scope::disclose::SEE_THE_RULE;
use crate::questions::timetable::delivered;
use crate::questions::trips::{break_down, compare, quality};

/// As many as leave room on the first page for both charts of them.
const FRONT_ROUTES: usize = 10;
/// Late routes after these get a few lines each, so that a large network's report stays a brief.
const FULL_SECTIONS: usize = 8;
/// Of each kind. The page shows fewer of a list that it cannot show whole.
const EXCLUDED_ROWS_LISTED: usize = 30;

pub fn gather(inquiry: Inquiry<'_>, ranking: Value) -> Result<Value> {
    let heatmap = Heatmap::of(inquiry)?;
    let change = change(inquiry, &ranking["dates"])?;
    let delays = inquiry.ask(&break_down::TOOL, json!({ "by": "delay" }))?;
    let quality = inquiry.ask(&quality::TOOL, json!({ "limit": EXCLUDED_ROWS_LISTED }))?;
    let dataset = inquiry.whole(
        &describe::TOOL,
        Value::Null,
        &["sources", "readings", "all_exceptions"],
    )?;

    let has_timetable = delivered::TOOL.lacks(&inquiry.data.capabilities).is_none();
    let delivery = has_timetable.then(|| delivery(inquiry)).transpose()?;

    let mut routes: Vec<Value> = [items(&ranking["ranked"]), items(&ranking["unranked"])].concat();
    // A route that cannot be judged stands above those with nothing late, so that it never reads as good news.
    routes.sort_by_key(|route| {
        (
            route["rank"].is_null(),
            route["rank"].is_null() && !is_late(route),
        )
    });
    let has_baseline = change["refusal"].is_null();
    let (mut caveats, mut sections) = (caveats(&[&ranking, &quality]), 0);
    for route in &mut routes {
        route["strip"] = match heatmap.strip(inquiry, &route["route_id"]) {
            // An id can be longer than any argument. That costs the route its detail, not everyone the report.
            Err(Error::Usage(why)) => {
                let name = clip_to(route["route_id"].as_str().unwrap_or_default(), 24);
                caveats.push(format!(
                    "Route {name} is counted, but cannot be looked into: {why}"
                ));
                route["strip"] = json!([]);
                continue;
            }
            strip => strip?,
        };
        if is_late(route) {
            sections += 1;
            route["section"] =
                late_route::section(inquiry, route, sections <= FULL_SECTIONS, has_baseline)?;
            route["section"]["number"] = sections.into();
        }
    }
    let front = &routes[..routes.len().min(FRONT_ROUTES)];
    let settings = &dataset["settings"];
    Ok(json!({
        "version": env!("CARGO_PKG_VERSION"),
        "is_whole_file": inquiry.date_range.is_none(),
        "dates": ranking["dates"],
        "provenance": ranking["provenance"],
        "network": ranking["network"],
        "lead": heatmap.network["summary"],
        "exceptions": items(&ranking["exceptions"]),
        "caveats": caveats,
        "late_in_words": inquiry.data.policy.late_in_words(),
        "target_in_words": inquiry.data.policy.target_in_words(),
        "front": front,
        "share_scale": scale::of_shares(front, &settings["target_pct"]),
        "routes": routes,
        "heatmap": heatmap.frame(),
        "histogram": scale::of_histogram(items(&delays["histogram"]), &settings["late_threshold_min"]),
        "gap": delays["threshold_gap"],
        "change": change,
        "delivery": delivery,
        "quality": quality,
        "dataset": dataset,
    }))
}

/// The routes with the most absent trips come first. Only the first page is asked for: the rest is their trips.
fn delivery(inquiry: Inquiry<'_>) -> Result<Value> {
    let mut delivery = inquiry.ask(&delivered::TOOL, Value::Null)?;
    if let Some(Value::Array(routes)) = delivery.get_mut("routes") {
        routes.retain(|route| route["absent_count"] != 0);
        routes.sort_by_key(|route| std::cmp::Reverse(route["absent_count"].as_u64()));
    }
    Ok(delivery)
}

/// Whether a route needs explaining: it missed the target, or may have.
fn is_late(route: &Value) -> bool {
    match route["verdict"].as_str() {
        Some("met_target") => false,
        Some("too_few_trips") => route["late_count"] != 0 || route["trip_count"] == 0,
        _ => true,
    }
}

/// The period against the one before. Where the file has none, its last week against the week before that.
fn change(inquiry: Inquiry<'_>, dates: &Value) -> Result<Value> {
    let [Some(from), Some(to)] = ["from", "to"].map(|end| dates[end].as_str().and_then(Day::parse))
    else {
        return Ok(json!({ "refusal": "No row of the file has a usable date." }));
    };
    let compare = |range: &str| {
        Inquiry {
            date_range: Some(range),
            ..inquiry
        }
        .ask(&compare::TOOL, Value::Null)
    };
    let mut comparison = compare(
        inquiry
            .date_range
            .unwrap_or(&DateRange { from, to }.as_argument()),
    )?;
    let refusal = comparison["reason"].clone();
    if !refusal.is_null() && from < to.week().from {
        comparison = compare(
            &DateRange {
                from: to.week().from,
                to,
            }
            .as_argument(),
        )?;
    }
    if comparison["refused"] == true {
        return Ok(json!({ "refusal": refusal }));
    }
    Ok(json!({ "refusal": refusal, "comparison": comparison }))
}

/// Each once, pointing to the report's own sections instead of to tools.
fn caveats(answers: &[&Value]) -> Vec<String> {
    let mut found = Vec::new();
    let all = answers
        .iter()
        .flat_map(|answer| items(&answer["caveats"]))
        .filter_map(Value::as_str);
    for caveat in all.filter(|caveat| !caveat.ends_with("pass next_cursor as cursor for more.")) {
        let caveat = caveat
            .replace(SEE_THE_RULE, "“The seal” gives the rule")
            .replace(quality::TOOL.name, "“Excluded rows”")
            .replace(describe::TOOL.name, "“Exceptions”");
        if !found.contains(&caveat) {
            found.push(caveat);
        }
    }
    found
}
