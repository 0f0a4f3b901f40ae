//! What Fares v2 charges for a single ride. Where a rule that fits goes beyond that, it refuses.

use serde::Deserialize;
use std::collections::{BTreeMap, BTreeSet};

use super::fares::{DirectRide, Fare, SOME_UNPRICED};
use super::routes::Route;
use super::stops::{Stop, own_clock};
use super::when::service_day;
use crate::answer::context::Context;
use crate::answer::refusal::{Halt, Outcome, Refusal};
use crate::answer::reply::Remarks;
use crate::error::Result;
use crate::model::day::{DAY_S, Day};
use crate::store::row;
use crate::store::sql;
use crate::store::statement::json_list;

/// All that the rules can tell about a ride. `None` is not known, and fits any rule.
#[derive(Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
struct FareTerms {
    network_id: Option<String>,
    from_areas: Option<String>,
    to_areas: Option<String>,
}

#[derive(Deserialize)]
struct LegRule {
    #[serde(rename = "fare_product_id")]
    product_id: String,
    #[serde(rename = "from_timeframe_group_id")]
    from_timeframe: Option<String>,
    #[serde(rename = "to_timeframe_group_id")]
    to_timeframe: Option<String>,
    #[serde(rename = "source_line")]
    line: u32,
    /// Only the highest of those that fit hold.
    rank: i64,
    has_unread_condition: bool,
}

pub fn beyond_support(what: &str) -> Halt {
    let reason = format!(
        "The feed's fares are in Fares v2, and {what}. tripseal cannot work that out, and gives no older fare in its place."
    );
    Refusal::new(
        reason,
        "get_fare with no stops lists the products. Ask the agency which one holds.",
    )
    .into()
}

/// The fares that hold for some ride that starts at `instant`.
pub fn price_rides(
    cx: &Context<'_>,
    remarks: &mut Remarks,
    rides: &[DirectRide],
    instant: Option<i64>,
) -> Outcome<Vec<Fare>> {
    let mut routes_by_product = BTreeMap::<String, Vec<&Route>>::new();
    let mut seen = BTreeSet::new();
    for ride in rides {
        let [first, .., last] = ride.stops.as_slice() else {
            continue;
        };
        if !seen.insert([ride.route.route_no, first.stop_no, last.stop_no]) {
            continue;
        }
        let rules = leg_rules(cx, terms(cx, ride.route.route_no, Some([first, last]))?)?;
        let product_ids = decide(cx, rules, first, instant)?;
        if product_ids.is_empty() {
            remarks.caveat(SOME_UNPRICED);
        }
        for product_id in product_ids {
            routes_by_product
                .entry(product_id)
                .or_default()
                .push(&ride.route);
        }
    }
    let mut fares = products(cx, routes_by_product.keys())?;
    for (product_id, routes) in &routes_by_product {
        let mut own = fares
            .iter_mut()
            .filter(|fare| fare.fare_id == *product_id)
            .peekable();
        if own.peek().is_none() {
            remarks.caveat(
                "A rule that fits names a product with no usable price, which is left out.",
            );
        }
        own.for_each(|fare| routes.iter().for_each(|route| fare.holds_on(route)));
    }
    Ok(fares)
}

/// The fares that some rule gives on any of `route_nos`, or anywhere.
pub fn list(cx: &Context<'_>, route_nos: Option<&[u32]>) -> Result<Vec<Fare>> {
    let networks: BTreeSet<FareTerms> = match route_nos {
        Some(route_nos) => route_nos
            .iter()
            .map(|&route_no| terms(cx, route_no, None))
            .collect::<Result<_>>()?,
        None => [FareTerms::default()].into(),
    };
    let mut product_ids = BTreeSet::new();
    for terms in networks {
        product_ids.extend(
            leg_rules(cx, terms)?
                .into_iter()
                .map(|rule| rule.product_id),
        );
    }
    products(cx, product_ids.iter())
}

fn terms(cx: &Context<'_>, route_no: u32, ends: Option<[&Stop; 2]>) -> Result<FareTerms> {
    let parameters = [
        (":route_no", route_no.into()),
        (":from_stop_no", ends.map(|[from, _]| from.stop_no).into()),
        (":to_stop_no", ends.map(|[_, to]| to.stop_no).into()),
    ];
    cx.row(sql!("timetable/fare_terms.sql"), &parameters, row::read)
}

fn leg_rules(cx: &Context<'_>, terms: FareTerms) -> Result<Vec<LegRule>> {
    let parameters = [
        (":network_id", terms.network_id.into()),
        (":from_areas", terms.from_areas.into()),
        (":to_areas", terms.to_areas.into()),
    ];
    cx.rows(sql!("timetable/leg_rules.sql"), &parameters, row::read)
}

/// The products of the rules that hold, among those that fit the ride's network and areas.
fn decide(
    cx: &Context<'_>,
    mut rules: Vec<LegRule>,
    start: &Stop,
    instant: Option<i64>,
) -> Outcome<Vec<String>> {
    if let Some(instant) =
        instant.filter(|_| rules.iter().any(|rule| rule.from_timeframe.is_some()))
    {
        let holding = timeframes(cx, start, instant)?;
        rules.retain(|rule| {
            rule.from_timeframe
                .as_ref()
                .is_none_or(|timeframe| holding.contains(timeframe))
        });
    }
    let highest = rules.iter().map(|rule| rule.rank).max();
    rules.retain(|rule| Some(rule.rank) == highest);
    for rule in &rules {
        let which = format!("the rule on line {} of fare_leg_rules.txt", rule.line);
        if rule.from_timeframe.is_some() && instant.is_none() {
            let reason =
                format!("Under Fares v2 the fare depends on when the ride starts, by {which}.");
            return Err(Refusal::new(
                reason,
                "Ask again with the date and time of the departure, or with date \"now\".",
            )
            .into());
        }
        if rule.to_timeframe.is_some() {
            return Err(beyond_support(&format!(
                "{which} depends on when the ride ends"
            )));
        }
        if rule.has_unread_condition {
            return Err(beyond_support(&format!(
                "{which} fills a column that is not in the GTFS reference"
            )));
        }
    }
    Ok(rules.into_iter().map(|rule| rule.product_id).collect())
}

fn timeframes(cx: &Context<'_>, stop: &Stop, instant: i64) -> Result<Vec<String>> {
    let clock = own_clock(cx, stop.timezone.as_deref()).unwrap_or_else(|| cx.meta.feed_clock());
    let local_s = instant + clock.offset_s(instant);
    let parameters = [
        &service_day(Some(Day::containing(local_s)))[..],
        &[(":time_s", local_s.rem_euclid(DAY_S).into())],
    ]
    .concat();
    cx.rows(sql!("timetable/timeframes.sql"), &parameters, |row| {
        row.get(0)
    })
}

fn products<'a>(
    cx: &Context<'_>,
    product_ids: impl Iterator<Item = &'a String>,
) -> Result<Vec<Fare>> {
    let wanted = [(":product_ids", json_list(product_ids.collect::<Vec<_>>()))];
    cx.rows(sql!("timetable/fare_products.sql"), &wanted, |row| {
        let mut fare = Fare::priced(row.get(0)?, row.get(1)?, row.get(2)?);
        fare.product = Some(row::read(row)?);
        Ok(fare)
    })
}
