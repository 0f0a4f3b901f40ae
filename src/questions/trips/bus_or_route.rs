//! Bus or route? Neither is blamed unless chance cannot explain it.

use std::cmp::Reverse;

use schemars::JsonSchema;
use serde::Serialize;

use super::fleet::{Bus, Fleet};
use crate::answer::context::Context;
use crate::answer::reply::Remarks;
use crate::error::Result;
use crate::model::capability::VEHICLES;
use crate::model::named_enum;
use crate::model::policy::Policy;
use crate::model::rounding::p_value;
use crate::model::stats::days::Days;
use crate::model::stats::{Independent, SIGNIFICANCE, Share, newcombe};
use crate::model::words::{clip, count};
use crate::questions::figures::counts::LateShare;
use crate::questions::figures::disclose::Disclosures;
use crate::questions::figures::doubts;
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
    /// How the explanation starts.
    #[serde(skip)]
    finding: &'static str,
    points_to: PointsTo,
    explanation: String,
    #[serde(flatten)]
    sides: Option<Sides>,
}

#[derive(Serialize, JsonSchema)]
struct Sides {
    /// The bus that stands out, else the one furthest over the target, else the one with the most late trips.
    /// Being named here is no blame.
    vehicle_plate: String,
    this_bus_here: LateShare,
    this_bus_elsewhere: LateShare,
    other_buses_here: LateShare,
    other_buses_elsewhere: LateShare,
    /// Its late trips here, were it late as often as all buses at the same hours.
    expected_late_count: f64,
    /// The chance that the worst of so many equal buses would look this bad.
    bus_test_p: f64,
}

impl BusOrRoute {
    /// For a summary, with a space before it, or nothing.
    pub fn sentence(&self) -> String {
        match self.points_to {
            _ if self.sides.is_none() => String::new(),
            // A bus is never blamed without the evidence.
            PointsTo::Bus | PointsTo::Both | PointsTo::BusOnThisRoute => {
                format!(" {}", self.explanation)
            }
            _ => format!(" {}.", self.finding),
        }
    }

    fn without_sides(points_to: PointsTo, explanation: &'static str) -> Self {
        Self {
            points_to,
            finding: explanation,
            explanation: explanation.into(),
            sides: None,
        }
    }
}

pub fn weigh(
    cx: &Context<'_>,
    scope: &Scope<'_>,
    route: &Route,
    all: &Measures,
    remarks: &mut Remarks,
    disclosures: &mut Disclosures<'_>,
) -> Result<BusOrRoute> {
    if all.late_count == 0 {
        return Ok(BusOrRoute::without_sides(
            PointsTo::NothingToExplain,
            "No trip was late.",
        ));
    }
    let policy = &cx.policy;
    let fleet = Fleet::read(cx, scope)?;
    let culprit = fleet
        .standing_out()
        .filter(|bus| !policy.meets_target(bus.by_hour.share()));
    let Some(bus) = culprit.or_else(|| most_late(policy, &fleet, all.share())) else {
        let why = if cx.data.capabilities.has(VEHICLES) {
            "No late trip names its bus."
        } else {
            VEHICLES.without
        };
        return Ok(BusOrRoute::without_sides(PointsTo::CannotBeTold, why));
    };
    let parameters = [
        (":bus", bus.plate.clone().into()),
        (":this_route", route.id.to_string().into()),
    ];
    let is_this_bus = dimension::VEHICLE.term().within("{} = :bus");
    let every_route = scope.of(cx, None)?.binding(&parameters);
    let by_side = Grouping::counted([is_this_bus.clone()])
        .only([dimension::ROUTE.term().within("{} <> :this_route")]);
    let elsewhere =
        Tally::new(&every_route, by_side).counts::<bool>(cx, "this bus and others elsewhere")?;
    let side = |is_this| {
        elsewhere
            .iter()
            .find(|side| side.key == is_this)
            .map(|side| side.evidence.share())
    };
    let sides = Sides {
        vehicle_plate: bus.plate.clone(),
        this_bus_here: bus.by_hour.share().into(),
        this_bus_elsewhere: side(true).unwrap_or_default().into(),
        other_buses_here: fleet.days(Some(bus)).share.into(),
        other_buses_elsewhere: side(false).unwrap_or_default().into(),
        expected_late_count: (10.0 * bus.by_hour.expected()).round() / 10.0,
        bus_test_p: p_value(fleet.chance(&bus.plate, &bus.by_hour)),
    };
    let case = Case {
        policy,
        fleet: &fleet,
        bus,
        elsewhere: sides.this_bus_elsewhere.share(),
        is_filtered: scope.is_filtered(),
    };
    let (points_to, finding) = match culprit {
        Some(_) => case.against_the_bus(),
        None => case.against_the_route(all.share()),
    };
    if culprit.is_some() {
        // One tracker's wrong clock does not show in the whole route's times.
        let own = doubts::of(cx, &scope.narrowed(is_this_bus, &parameters))?;
        disclosures.doubt_too(own, &format!("On {}", clip(&bus.plate)));
    }
    if points_to != PointsTo::NothingToExplain {
        let pairs: u64 = cx.row(sql!("trips/vehicle_overlaps.sql"), &parameters, |row| {
            row.get("overlap_pairs")
        })?;
        remarks.extend((pairs > 0).then(|| {
            format!(
                "{} has overlapping trips: in {} in the file it is scheduled in two places at \
                 once, so the export may name the wrong bus.",
                clip(&bus.plate),
                count(pairs, "pair")
            )
        }));
    }
    let explanation = match points_to {
        PointsTo::NothingToExplain => format!("{finding}."),
        _ => format!(
            "{finding}: {}.",
            sides.in_words(culprit.is_some(), scope.is_filtered())
        ),
    };
    Ok(BusOrRoute {
        points_to,
        finding,
        explanation,
        sides: Some(sides),
    })
}

/// The bus that runs most of a route has many late trips even when it is punctual. On a punctual route,
/// though, some bus of many is over the target by chance.
fn most_late<'a>(policy: &Policy, fleet: &'a Fleet, route: Share) -> Option<&'a Bus> {
    fleet
        .buses
        .iter()
        .filter(|bus| bus.by_hour.share().late > 0)
        .min_by_key(|bus| {
            let Share { late, total } = bus.by_hour.share();
            let excess = if policy.meets_target(route) {
                0
            } else {
                late.saturating_sub(policy.late_allowed(total))
            };
            (Reverse((excess, late)), total)
        })
}

struct Case<'a> {
    policy: &'a Policy,
    fleet: &'a Fleet,
    bus: &'a Bus,
    elsewhere: Share,
    /// The route may have other buses than those of the fleet.
    is_filtered: bool,
}

impl Case<'_> {
    fn misses_beyond_chance(&self, days: Days) -> bool {
        self.fleet.is_enough(days.share.total)
            && days.chance_at(self.policy.allowed()) <= SIGNIFICANCE
    }

    fn does_well_elsewhere(&self) -> bool {
        let here = self.fleet.days_of(self.bus).share;
        self.fleet.is_enough(self.elsewhere.total)
            && self.policy.meets_target(self.elsewhere)
            && newcombe(
                Independent::of(here, 1.0),
                Independent::of(self.elsewhere, 1.0),
            )
            .low > 0.0
    }

    /// Of a bus that stands out.
    fn against_the_bus(&self) -> (PointsTo, &'static str) {
        if self.misses_beyond_chance(self.fleet.days(Some(self.bus))) {
            (PointsTo::Both, "That points to both the bus and the route")
        } else if self.does_well_elsewhere() {
            (
                PointsTo::BusOnThisRoute,
                "That points to this bus's duty on this route, not to either alone",
            )
        } else {
            (
                PointsTo::Bus,
                "The evidence points to the bus, not the route",
            )
        }
    }

    /// Where none does.
    fn against_the_route(&self, route: Share) -> (PointsTo, &'static str) {
        let others = self.fleet.days(Some(self.bus)).share;
        let has_others = self.fleet.is_enough(others.total);
        let is_not_the_bus = if has_others {
            !self.policy.meets_target(others)
        } else {
            !self.is_filtered && self.does_well_elsewhere()
        };
        let unsure = |why| (PointsTo::CannotBeTold, why);
        if !self.policy.meets_target(self.bus.by_hour.share()) && self.fleet.is_confounded(self.bus)
        {
            unsure(
                "The bus and the time of day cannot be told apart, as other buses seldom run its hours",
            )
        } else if self.policy.meets_target(route) {
            (
                PointsTo::NothingToExplain,
                "The late share is within the target, so it points to neither bus nor route",
            )
        } else if !self.misses_beyond_chance(self.fleet.days(None)) {
            unsure("Bus or route cannot be told, as chance could explain it")
        } else if is_not_the_bus {
            (
                PointsTo::Route,
                "The evidence points to the route, not the bus",
            )
        } else if has_others {
            unsure(
                "Bus or route cannot be told, as no bus differs from the others by more than chance",
            )
        } else {
            unsure("Bus or route cannot be told without other buses here to compare")
        }
    }
}

impl Sides {
    fn in_words(&self, stands_out: bool, is_filtered: bool) -> String {
        let [not_elsewhere, no_others] = match is_filtered {
            true => [
                "has no trip elsewhere among those asked about",
                "the filter leaves no other bus here",
            ],
            false => ["ran no other route", "no other bus ran this route"],
        };
        let side = |share: LateShare, none: &str, some: &str| {
            if share.trip_count == 0 {
                none.into()
            } else {
                some.replace("{}", &share.to_string())
            }
        };
        let mut text = format!(
            "{} was late on {} here and {}, and {}",
            clip(&self.vehicle_plate),
            self.this_bus_here,
            side(self.this_bus_elsewhere, not_elsewhere, "on {} elsewhere"),
            side(self.other_buses_here, no_others, "other buses here on {}"),
        );
        if stands_out {
            text += &format!(
                "; at its hours, {} would be usual",
                self.expected_late_count
            );
        }
        text
    }
}
