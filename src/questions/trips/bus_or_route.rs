//! Bus or route? Takes the bus most to blame, and looks at it elsewhere and at other buses here.

use std::cmp::Reverse;

use schemars::JsonSchema;
use serde::Serialize;

use crate::answer::context::Context;
use crate::answer::reply::Remarks;
use crate::error::Result;
use crate::model::capability::VEHICLES;
use crate::model::id::natural_order;
use crate::model::named_enum;
use crate::model::policy::Policy;
use crate::model::stats::{Share, newcombe, pooled};
use crate::model::words::{clip, count};
use crate::questions::figures::counts::LateShare;
use crate::questions::figures::measures::Measures;
use crate::questions::figures::tally::Tally;
use crate::questions::scope::dimension;
use crate::questions::scope::rows::Scope;
use crate::store::grouping::Grouping;
use crate::store::routes::Route;
use crate::store::sql;

named_enum! {
    PointsTo {
        Route = "route",
        Bus = "bus",
        Both = "both",
        BusOnThisRoute = "bus_on_this_route",
        CannotBeTold = "cannot_be_told",
        NothingToExplain = "nothing_to_explain",
    }
}

#[derive(Serialize, JsonSchema)]
pub struct BusOrRoute {
    points_to: PointsTo,
    explanation: String,
    #[serde(flatten)]
    sides: Option<Sides>,
}

#[derive(Serialize, JsonSchema)]
struct Sides {
    /// The bus furthest over the target on this route, else the one with the most late trips.
    vehicle_plate: String,
    this_bus_here: LateShare,
    this_bus_elsewhere: LateShare,
    other_buses_here: LateShare,
    other_buses_elsewhere: LateShare,
}

impl BusOrRoute {
    /// For a summary, with a space before it, or nothing.
    pub fn sentence(&self) -> String {
        self.sides
            .as_ref()
            .map(|_| format!(" {}", self.explanation))
            .unwrap_or_default()
    }
}

pub fn weigh(
    cx: &Context<'_>,
    scope: &Scope<'_>,
    route: &Route,
    all: &Measures,
    remarks: &mut Remarks,
) -> Result<BusOrRoute> {
    let policy = cx.policy;
    let by_bus = Tally::of(cx, scope, Grouping::counted([dimension::VEHICLE.term()]))?;
    let mut buses = by_bus.counts::<String>(cx, "each bus here")?;
    buses.sort_by(|a, b| natural_order(&a.key, &b.key));
    let buses = || buses.iter().map(|bus| (&bus.key, bus.evidence.share()));
    // The bus that runs most of a route has many late trips even when it is punctual. On a punctual route,
    // though, some bus of many is over the target by chance.
    let excess = |late: u64, clean| {
        if policy.meets_target(all.share()) {
            0
        } else {
            late.saturating_sub(policy.late_allowed(clean))
        }
    };
    let worst =
        buses()
            .filter(|bus| bus.1.late > 0)
            .min_by_key(|&(_, Share { late, total: clean })| {
                (Reverse((excess(late, clean), late)), clean)
            });
    let without_sides = |points_to, explanation: &str| {
        Ok(BusOrRoute {
            points_to,
            explanation: explanation.into(),
            sides: None,
        })
    };
    let (number, here) = match worst {
        _ if all.late_count == 0 => {
            return without_sides(PointsTo::NothingToExplain, "No trip was late.");
        }
        None if cx.data.capabilities.has(VEHICLES) => {
            return without_sides(PointsTo::CannotBeTold, "No late trip names its bus.");
        }
        None => return without_sides(PointsTo::CannotBeTold, VEHICLES.without),
        Some(worst) => worst,
    };
    let others = buses().filter(|bus| bus.0 != number).map(|bus| bus.1);
    let others = pooled(&others.collect::<Vec<_>>());
    let parameters = [
        (":bus", number.clone().into()),
        (":this_route", route.id.to_string().into()),
    ];
    let every_route = scope.of(cx, None)?.binding(&parameters);
    let by_side = Grouping::counted([dimension::VEHICLE.term().within("{} = :bus")])
        .only([dimension::ROUTE.term().within("{} <> :this_route")]);
    let sides = Tally::of(cx, &every_route, by_side)?
        .counts::<bool>(cx, "this bus and others elsewhere")?;
    let [elsewhere, others_elsewhere] = [true, false].map(|is_this| {
        sides
            .iter()
            .find(|side| side.key == is_this)
            .map(|side| side.evidence.share())
            .unwrap_or_default()
    });
    let points_to = conclude(
        &policy,
        all.share(),
        [here, elsewhere],
        [others, others_elsewhere],
    );
    let sides = Sides {
        vehicle_plate: number.clone(),
        this_bus_here: here.into(),
        this_bus_elsewhere: elsewhere.into(),
        other_buses_here: others.into(),
        other_buses_elsewhere: others_elsewhere.into(),
    };
    let explanation = explain(points_to, &sides, &policy);
    let overlap_pairs: u64 = cx.row(sql!("trips/vehicle_overlaps.sql"), &parameters, |row| {
        row.get("overlap_pairs")
    })?;
    if overlap_pairs > 0
        && !matches!(
            points_to,
            PointsTo::CannotBeTold | PointsTo::NothingToExplain
        )
    {
        remarks.caveat(format!(
            "{} has overlapping trips: in {} in the file it is scheduled in two places at once, so the export may \
             name the wrong bus.",
            clip(&sides.vehicle_plate),
            count(overlap_pairs, "pair")
        ));
    }
    Ok(BusOrRoute {
        points_to,
        explanation,
        sides: Some(sides),
    })
}

fn conclude(
    policy: &Policy,
    route: Share,
    [here, elsewhere]: [Share; 2],
    [others, others_elsewhere]: [Share; 2],
) -> PointsTo {
    let is_late =
        |share: Share| (share.total >= policy.min_trips).then(|| !policy.meets_target(share));
    // Where every bus is late, that this one is says nothing about it.
    let is_like_the_rest =
        is_late(others_elsewhere) == Some(true) && newcombe(elsewhere, others_elsewhere).low <= 0.0;
    match (is_late(here), is_late(elsewhere), is_late(others)) {
        _ if policy.meets_target(route) && is_late(here) != Some(true) => {
            PointsTo::NothingToExplain
        }
        (_, Some(true), Some(true)) if !policy.meets_target(here) && !is_like_the_rest => {
            PointsTo::Both
        }
        // The route is late without this bus.
        (_, _, Some(true)) => PointsTo::Route,
        (Some(true), Some(false), None) => PointsTo::Route,
        (Some(true), Some(false), Some(false)) => PointsTo::BusOnThisRoute,
        (Some(true), Some(true), _) if !is_like_the_rest => PointsTo::Bus,
        (Some(true), Some(true), Some(false)) => PointsTo::BusOnThisRoute,
        _ => PointsTo::CannotBeTold,
    }
}

fn explain(points_to: PointsTo, sides: &Sides, policy: &Policy) -> String {
    let side = |share: LateShare, none: &str, some: &str| {
        if share.trip_count == 0 {
            none.into()
        } else {
            some.replace("{}", &share.to_string())
        }
    };
    let mut evidence = format!(
        "{} was late on {} here and {}, and {}",
        clip(&sides.vehicle_plate),
        sides.this_bus_here,
        side(
            sides.this_bus_elsewhere,
            "ran no other route",
            "on {} elsewhere"
        ),
        side(
            sides.other_buses_here,
            "no other bus ran this route",
            "other buses here on {}"
        ),
    );
    let is_late = |share: LateShare| !policy.meets_target(share.share());
    if is_late(sides.this_bus_elsewhere) && is_late(sides.other_buses_elsewhere) {
        evidence += &format!(
            "; elsewhere, other buses were late on {}",
            sides.other_buses_elsewhere
        );
    }
    match points_to {
        PointsTo::Route => format!("That points to the route, not the bus: {evidence}."),
        PointsTo::Bus => format!("That points to the bus, not the route: {evidence}."),
        PointsTo::Both => format!("That points to both the bus and the route: {evidence}."),
        PointsTo::BusOnThisRoute => {
            format!(
                "That points to this bus's duty on this route, not to either alone: {evidence}."
            )
        }
        PointsTo::CannotBeTold => {
            format!(
                "Bus or route cannot be told: {evidence}; each side needs {} trips.",
                policy.min_trips
            )
        }
        PointsTo::NothingToExplain => {
            "The late share is within the target, so it points to neither bus nor route.".into()
        }
    }
}
