//! Finds a route by what a person calls it.

use std::cmp::Reverse;

use ecow::EcoString;

use super::value_name::refuse_negation;
use crate::answer::context::Context;
use crate::answer::refusal::{Outcome, Refusal};
use crate::model::aliases::ROUTE;
use crate::model::id::{fold, route_key};
use crate::model::words::{clip, count, list, quoted};
use crate::store::routes::Route;

/// What people call all routes together, as [`route_key`] writes it.
const NETWORK: [&str; 6] = [
    "all",
    "allroutes",
    "everyroute",
    "network",
    "thenetwork",
    "wholenetwork",
];

/// An exact id or alias wins; otherwise exactly one route must match loosely.
pub fn find<'a>(cx: &Context<'a>, name: &str) -> Outcome<&'a Route> {
    let routes = &cx.data.routes;
    if let Some(route) = routes.with_id(cx.data.aliases.resolve(ROUTE, name)) {
        return Ok(route);
    }
    refuse_negation("route", name)?;
    let key = route_key(name);
    let after_route = fold(name).strip_prefix("route").map(route_key);
    let fits = |own: &EcoString| {
        !own.is_empty() && (*own == key || Some(own.as_str()) == after_route.as_deref())
    };
    let mut matches: Vec<&Route> = routes
        .all
        .iter()
        .filter(|route| route.keys.iter().any(fits))
        .collect();
    let reason = match matches.as_slice() {
        [only] => return Ok(only),
        [] if NETWORK.contains(&key.as_str()) && !routes.all.is_empty() => {
            let possible = "For the whole network's verdict, call rank_routes. Where route_id is optional, leave it out.";
            return Err(
                Refusal::new(format!("{} is not one route.", quoted(name)), possible).into(),
            );
        }
        [] => {
            let likeness = |own: &EcoString| {
                (
                    own.contains(key.as_str()),
                    (strsim::jaro_winkler(&clip(own), &clip(&key)) * 1000.0) as u32,
                )
            };
            matches = routes.all.iter().collect();
            matches.sort_by_cached_key(|route| Reverse(route.keys.iter().map(likeness).max()));
            format!(
                "No route matches {}. The file has {}.",
                quoted(name),
                count(routes.all.len() as u64, "route")
            )
        }
        several => format!(
            "{} could mean {}.",
            quoted(name),
            list(several.iter().map(|route| route.name()), 10)
        ),
    };
    let candidates = matches.iter().map(|route| {
        (
            route.id.as_str(),
            route.label.as_deref().unwrap_or_default(),
        )
    });
    Err(
        Refusal::new(reason, "Ask again with a route's exact id; see candidates.")
            .with_candidates(candidates)
            .into(),
    )
}
