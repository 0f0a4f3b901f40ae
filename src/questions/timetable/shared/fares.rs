//! Which fares the feed's rules allow.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::places::{Place, routes_calling_at};
use super::routes::{Route, Routes};
use super::stops::Stop;
use super::versions;
use crate::answer::context::Context;
use crate::answer::reply::Remarks;
use crate::error::Result;
use crate::model::rounding::minutes;
use crate::store::pattern_cache::Call;
use crate::store::row;
use crate::store::sql;
use crate::store::statement::json_list;

pub const SOME_UNPRICED: &str =
    "Some trips between the two have no fare in the feed; route_ids says where each fare holds.";

#[derive(Default, Serialize, JsonSchema)]
pub struct Fare {
    pub fare_id: String,
    /// A decimal number, exactly as the feed writes it.
    pub price: String,
    pub currency: String,
    payment: Option<&'static str>,
    /// Null for any number; under Fares v2, also where the feed's rules for changes are not imported.
    pub changes_allowed: Option<u8>,
    valid_for_min: Option<f64>,
    /// The routes that make the ride with no change, and on which this fare holds.
    route_ids: BTreeSet<String>,
    /// What riders call those routes.
    lines: BTreeSet<String>,
    #[serde(flatten)]
    pub product: Option<Product>,
    #[serde(skip)]
    agency_no: Option<u32>,
    #[serde(skip)]
    has_rules: bool,
}

/// What Fares v2 adds.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Product {
    #[serde(rename(deserialize = "fare_product_name"))]
    pub fare_name: Option<String>,
    /// Null for any rider.
    pub rider_category: Option<String>,
    /// Whether it is for any rider, or for the category that the feed puts first.
    pub is_default_rider: bool,
    /// What it is paid with.
    pub fare_medium: Option<String>,
}

/// A way to go with no change.
pub struct DirectRide {
    pub route: Route,
    /// From where the rider gets on to where they get off.
    pub stops: Vec<Stop>,
}

/// All that fare rules can tell about a ride. A zone is empty where its stop has none.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Ride {
    route_no: u32,
    origin: String,
    destination: String,
    zones: BTreeSet<String>,
}

pub fn all(cx: &Context<'_>) -> Result<BTreeMap<u32, Fare>> {
    let fares = cx.rows(sql!("timetable/fares.sql"), &[], |row| {
        let payment = |is_before| {
            if is_before {
                "before boarding"
            } else {
                "on board"
            }
        };
        let fare = Fare {
            fare_id: row.get("fare_id")?,
            price: row.get("price")?,
            currency: row.get("currency_type")?,
            payment: row.get::<_, Option<bool>>("payment_method")?.map(payment),
            changes_allowed: row.get("transfers")?,
            valid_for_min: row.get::<_, Option<i64>>("transfer_duration")?.map(minutes),
            agency_no: row.get("agency_no")?,
            has_rules: row.get("has_rules")?,
            ..Fare::default()
        };
        Ok((row.get("fare_no")?, fare))
    })?;
    Ok(fares.into_iter().collect())
}

pub fn rides(
    cx: &Context<'_>,
    from: &Place,
    to: &Place,
    route_nos: Option<&[u32]>,
) -> Result<Vec<DirectRide>> {
    let ends = [
        (":from_stop_nos", from.stop_list()),
        (":to_stop_nos", to.stop_list()),
        (":route_nos", route_nos.map(json_list).into()),
    ];
    let direct: Vec<(u32, u32, usize, usize)> = cx.rows(
        sql!("timetable/rides.sql"),
        &[&ends[..], &versions::services(cx, None)].concat(),
        |row| (&**row).try_into(),
    )?;
    let routes = Routes::of(cx)?;
    let mut rides = Vec::new();
    for (pattern_no, route_no, first, last) in direct {
        let calls: Vec<Call> =
            cx.look_up_one(sql!("timetable/pattern_calls.sql"), [pattern_no], |row| {
                Ok(Call::unpack(row.get_ref(0)?.as_blob()?)
                    .take(last + 1)
                    .skip(first)
                    .collect())
            })?;
        let stops = calls
            .into_iter()
            .map(|call| Stop::numbered(cx, call.stop_no()))
            .collect::<Result<_>>()?;
        rides.extend(routes.numbered(route_no).map(|route| DirectRide {
            route: route.clone(),
            stops,
        }));
    }
    Ok(rides)
}

impl Ride {
    fn of(ride: &DirectRide) -> Self {
        let zone = |stop: Option<&Stop>| {
            stop.and_then(|stop| stop.zone_id.clone())
                .unwrap_or_default()
        };
        Self {
            route_no: ride.route.route_no,
            origin: zone(ride.stops.first()),
            destination: zone(ride.stops.last()),
            zones: ride
                .stops
                .iter()
                .filter_map(|stop| stop.zone_id.clone())
                .collect(),
        }
    }
}

/// The numbers of the fares that hold for some ride. Each learns its routes.
pub fn price_rides(
    cx: &Context<'_>,
    remarks: &mut Remarks,
    rides: &[DirectRide],
    fares: &mut BTreeMap<u32, Fare>,
) -> Result<BTreeSet<u32>> {
    let mut valid = BTreeSet::new();
    let distinct: BTreeMap<Ride, &Route> = rides
        .iter()
        .map(|ride| (Ride::of(ride), &ride.route))
        .collect();
    for (ride, route) in distinct {
        // For each fare with a rule that fits, the zones that the ride must pass: all of them and no others.
        let mut must_pass = BTreeMap::<u32, BTreeSet<String>>::new();
        for rule in rules_between(cx, &ride.origin, &ride.destination)? {
            if rule.allows(ride.route_no) {
                must_pass
                    .entry(rule.fare_no)
                    .or_default()
                    .extend(rule.passes);
            }
        }
        let mut is_priced = false;
        for (&fare_no, fare) in fares.iter_mut() {
            let fits_rules = must_pass
                .get(&fare_no)
                .is_some_and(|zones| zones.is_empty() || *zones == ride.zones);
            if (fits_rules || !fare.has_rules) && fare.is_of(route.agency_no) {
                fare.holds_on(route);
                valid.insert(fare_no);
                is_priced = true;
            }
        }
        if !is_priced {
            remarks.caveat(SOME_UNPRICED);
        }
    }
    Ok(valid)
}

/// A row of fare_rules.txt.
#[derive(Deserialize)]
struct Rule {
    fare_no: u32,
    /// `None` for any route.
    route_no: Option<u32>,
    /// A zone that the ride must pass.
    #[serde(rename = "contains_id")]
    passes: Option<String>,
}

impl Rule {
    fn allows(&self, route_no: u32) -> bool {
        self.route_no.is_none_or(|own| own == route_no)
    }
}

fn rules_between(cx: &Context<'_>, origin: &str, destination: &str) -> Result<Vec<Rule>> {
    let zones = [
        (":origin_id", origin.to_owned().into()),
        (":destination_id", destination.to_owned().into()),
    ];
    cx.rows(sql!("timetable/fare_rules.sql"), &zones, row::read)
}

/// Where a journey starts or ends: the zone of a platform, and a route that calls there with its agency.
struct End {
    zone: String,
    route_no: u32,
    agency_no: Option<u32>,
}

fn ends(cx: &Context<'_>, place: &Place) -> Result<Vec<End>> {
    let routes = Routes::of(cx)?;
    let mut ends = Vec::new();
    for &stop_no in &place.calling_points {
        let zone = Stop::numbered(cx, stop_no)?.zone_id.unwrap_or_default();
        let calling = routes_calling_at(cx, &[stop_no])?;
        ends.extend(routes.each(&calling).map(|route| End {
            zone: zone.clone(),
            route_no: route.route_no,
            agency_no: route.agency_no,
        }));
    }
    Ok(ends)
}

/// The numbers of the fares that allow a change, and that nothing at either end rules out.
pub fn with_a_change(
    cx: &Context<'_>,
    [from, to]: [&Place; 2],
    fares: &BTreeMap<u32, Fare>,
) -> Result<BTreeSet<u32>> {
    let starts = ends(cx, from)?;
    let finishes = ends(cx, to)?;
    let mut possible = BTreeSet::new();
    for start in starts.chunk_by(|a, b| a.zone == b.zone) {
        for finish in finishes.chunk_by(|a, b| a.zone == b.zone) {
            let mut by_fare = BTreeMap::<u32, Vec<Rule>>::new();
            for rule in rules_between(cx, &start[0].zone, &finish[0].zone)? {
                by_fare.entry(rule.fare_no).or_default().push(rule);
            }
            let holds = |(fare_no, fare): &(&u32, &Fare)| {
                let rules = by_fare.get(fare_no).map_or(&[][..], Vec::as_slice);
                fare.changes_allowed != Some(0)
                    && [start, finish]
                        .iter()
                        .all(|side| side.iter().any(|end| fare.holds_at(end, rules)))
            };
            possible.extend(fares.iter().filter(holds).map(|(&fare_no, _)| fare_no));
        }
    }
    Ok(possible)
}

impl Fare {
    pub fn priced(fare_id: String, price: String, currency: String) -> Self {
        Self {
            fare_id,
            price,
            currency,
            ..Self::default()
        }
    }

    pub fn holds_on(&mut self, route: &Route) {
        self.route_ids.insert(route.route_id.clone());
        self.lines.insert(route.name().to_owned());
    }

    fn is_of(&self, agency_no: Option<u32>) -> bool {
        agency_no
            .zip(self.agency_no)
            .is_none_or(|(its, own)| its == own)
    }

    /// `rules` are its own that allow the journey's two end zones.
    fn holds_at(&self, end: &End, rules: &[Rule]) -> bool {
        let allows = |rule: &Rule| {
            rule.allows(end.route_no) && rule.passes.as_ref().is_none_or(|zone| *zone == end.zone)
        };
        self.is_of(end.agency_no) && (!self.has_rules || rules.iter().any(allows))
    }
}
