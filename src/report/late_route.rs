//! The answers behind one late route's section.

use serde_json::{Value, json};

use super::inquiry::Inquiry;
use crate::error::Result;
use crate::questions::timetable::delivered;
use crate::questions::trips::{challenge, compare, explain, route, trips};

const TRIPS_IN_FULL: usize = 10;
const TRIPS_IN_BRIEF: usize = 3;

/// `standing` is the route's entry in the ranking.
pub fn section(
    inquiry: Inquiry<'_>,
    standing: &Value,
    is_full: bool,
    has_baseline: bool,
) -> Result<Value> {
    let route_id = &standing["route_id"];
    let about = || json!({ "route_id": route_id });
    let challenge = inquiry.ask(
        &challenge::TOOL,
        json!({ "route_id": route_id, "limit": 1 }),
    )?;
    let most = if is_full {
        TRIPS_IN_FULL
    } else {
        TRIPS_IN_BRIEF
    };
    let worst =
        json!({ "route_id": route_id, "late_only": true, "worst_first": true, "limit": most });
    let worst = inquiry.ask(&trips::TOOL, worst)?;
    let change = (is_full && has_baseline)
        .then(|| inquiry.ask(&compare::TOOL, about()))
        .transpose()?;
    Ok(json!({
        "is_full": is_full,
        "performance": inquiry.ask(&route::TOOL, about())?,
        "explanation": inquiry.ask(&explain::TOOL, about())?,
        "trips": worst["trips"],
        "challenge": challenge,
        "change": change,
        "delivery": inquiry.ask(&delivered::TOOL, json!({ "route_id": route_id, "limit": 1 }))?,
    }))
}
