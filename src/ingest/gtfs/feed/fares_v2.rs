//! Reads the files of Fares v2, and checks the ids by which they refer to each other.

use foldhash::HashSet;

use super::fare_spec::*;
use super::fault::Code;
use super::file::FeedFile;
use super::spec::Spec;
use crate::error::Result;

pub fn read(
    keyed: impl Fn(&'static Spec) -> Result<FeedFile>,
    routes: &FeedFile,
) -> Result<Vec<FeedFile>> {
    let areas = keyed(&AREAS)?;
    let mut stop_areas = keyed(&STOP_AREAS)?;
    warn_of_unknown(&mut stop_areas, "area_id", areas.all_texts("area_id"));

    let networks = keyed(&NETWORKS)?;
    let mut route_networks = keyed(&ROUTE_NETWORKS)?;
    warn_of_unknown(
        &mut route_networks,
        "network_id",
        networks.all_texts("network_id"),
    );

    let mut timeframes = keyed(&TIMEFRAMES)?;
    timeframes.exclude_where(|table, row| {
        let end_s = table["end_time"].get(row)?;
        (end_s <= table["start_time"].at(row)).then_some((Code::EndsBeforeStart, "end_time"))
    });

    let riders = keyed(&RIDER_CATEGORIES)?;
    let media = keyed(&FARE_MEDIA)?;
    let mut products = keyed(&FARE_PRODUCTS)?;
    warn_of_unknown(
        &mut products,
        "rider_category_id",
        riders.all_texts("rider_category_id"),
    );
    warn_of_unknown(
        &mut products,
        "fare_media_id",
        media.all_texts("fare_media_id"),
    );

    let mut rules = keyed(&FARE_LEG_RULES)?;
    let network_ids = networks
        .all_texts("network_id")
        .chain(routes.all_texts("network_id"));
    warn_of_unknown(&mut rules, "network_id", network_ids);
    warn_of_unknown(
        &mut rules,
        "fare_product_id",
        products.all_texts("fare_product_id"),
    );
    for field in ["from_area_id", "to_area_id"] {
        warn_of_unknown(&mut rules, field, areas.all_texts("area_id"));
    }
    for field in ["from_timeframe_group_id", "to_timeframe_group_id"] {
        warn_of_unknown(
            &mut rules,
            field,
            timeframes.all_texts("timeframe_group_id"),
        );
    }
    // The column changes what an empty network or area means, even where it is empty itself.
    if rules.has_column("rule_priority") {
        rules["rule_priority"] = rules
            .rows()
            .map(|row| Some(rules["rule_priority"].at(row)))
            .collect();
    }
    Ok(vec![
        areas,
        stop_areas,
        networks,
        route_networks,
        timeframes,
        riders,
        media,
        products,
        rules,
    ])
}

fn warn_of_unknown<'a>(
    table: &mut FeedFile,
    field: &'static str,
    known: impl Iterator<Item = &'a str>,
) {
    let known: HashSet<&str> = known.chain([""]).collect();
    table.warn_where(|table, row| {
        (!known.contains(table.text(field, row))).then_some((Code::UnknownReference, field))
    });
}
