//! What routes' own trips show of how their times were got.

use crate::answer::context::Context;
use crate::error::Result;
use crate::model::doubt::{Sighting, Sign};
use crate::questions::scope::rows::Scope;
use crate::store::grouping::Term;
use crate::store::row::{self, Row};
use crate::store::sql;
use crate::store::statement::{Sql, json_list};

/// For these signs, plain counts only name suspects. Each query looks at the routes that the one before it leaves.
const CLOSER_LOOKS: [(Sign, &[Sql]); 3] = [
    (Sign::SameDelay, &[sql!("figures/same_delay.sql")]),
    (
        Sign::Stretched,
        &[
            sql!("figures/may_be_stretched.sql"),
            sql!("figures/stretched.sql"),
        ],
    ),
    (Sign::Moved, &[sql!("figures/moved.sql")]),
];

#[derive(Clone)]
pub struct Seen {
    pub route_id: String,
    pub sighting: Sighting,
}

struct OfWholeFile(Vec<Seen>);

/// They go by the sealed threshold, so those of the whole file are worked out once.
pub fn of(cx: &Context<'_>, scope: &Scope<'_>) -> Result<Vec<Seen>> {
    if scope.route.is_some() || scope.dates.is_some() || scope.is_filtered() {
        return find(cx, scope);
    }
    Ok(cx
        .data
        .memo
        .get(|| find(cx, scope).map(OfWholeFile))?
        .0
        .clone())
}

fn find(cx: &Context<'_>, scope: &Scope<'_>) -> Result<Vec<Seen>> {
    let by_route = [Term::column("route_id")];
    let mut seen = scope.rows(cx, sql!("figures/doubts.sql"), &by_route, &[], read)?;
    for (sign, looks) in CLOSER_LOOKS {
        let mut suspects = Vec::from_iter(seen.extract_if(.., |seen| seen.sighting.sign == sign));
        for &look in looks {
            if !suspects.is_empty() {
                let routes = suspects
                    .iter()
                    .filter_map(|seen| cx.data.routes.with_id(&seen.route_id));
                let routes = Vec::from_iter(routes);
                let ids = json_list(Vec::from_iter(routes.iter().map(|route| route.id.as_str())));
                let is_suspect = Term::new(
                    "route_id",
                    "{} IN (SELECT value FROM json_each(:suspect_routes))",
                );
                let theirs = scope.narrowed(is_suspect, &[(":suspect_routes", ids)]);
                suspects = theirs.within(routes.iter().map(|route| route.rows)).rows(
                    cx,
                    look,
                    &by_route,
                    &[],
                    read,
                )?;
            }
        }
        seen.extend(suspects);
    }
    Ok(seen)
}

pub fn read(row: &Row<'_>) -> rusqlite::Result<Seen> {
    let sighting = row::read(row)?;
    Ok(Seen {
        route_id: row.get("key")?,
        sighting,
    })
}
