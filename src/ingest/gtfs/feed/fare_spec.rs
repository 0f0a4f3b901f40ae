//! The files of Fares v2 that price a single ride, each in the order of its table.

use super::spec::Need::{Decisive, Descriptive, Expected, Required};
use super::spec::{COUNT, FLAG, Field, Spec};
use super::value::Kind::*;
use super::value::Space;

pub const AREAS: Spec = Spec {
    file: "areas.txt",
    table: "gtfs_areas",
    required: false,
    key_fields: 1,
    extras: None,
    fields: &[
        Field("area_id", Text, Required),
        Field("area_name", Text, Descriptive),
    ],
};

pub const STOP_AREAS: Spec = Spec {
    file: "stop_areas.txt",
    table: "gtfs_stop_areas",
    required: false,
    key_fields: 2,
    extras: None,
    fields: &[
        Field("stop_id", Reference(Space::Stop), Required),
        Field("area_id", Text, Required),
    ],
};

pub const NETWORKS: Spec = Spec {
    file: "networks.txt",
    table: "gtfs_networks",
    required: false,
    key_fields: 1,
    extras: None,
    fields: &[
        Field("network_id", Text, Required),
        Field("network_name", Text, Descriptive),
    ],
};

pub const ROUTE_NETWORKS: Spec = Spec {
    file: "route_networks.txt",
    table: "gtfs_route_networks",
    required: false,
    key_fields: 1,
    extras: None,
    fields: &[
        Field("route_id", Reference(Space::Route), Required),
        Field("network_id", Text, Required),
    ],
};

pub const TIMEFRAMES: Spec = Spec {
    file: "timeframes.txt",
    table: "gtfs_timeframes",
    required: false,
    key_fields: 4,
    extras: None,
    fields: &[
        Field("timeframe_group_id", Text, Required),
        Field("service_id", Reference(Space::Service), Required),
        Field("start_time", Time, Decisive),
        Field("end_time", Time, Decisive),
    ],
};

pub const RIDER_CATEGORIES: Spec = Spec {
    file: "rider_categories.txt",
    table: "gtfs_rider_categories",
    required: false,
    key_fields: 1,
    extras: None,
    fields: &[
        Field("rider_category_id", Text, Required),
        Field("rider_category_name", Text, Expected),
        Field("is_default_fare_category", FLAG, Descriptive),
        Field("eligibility_url", Url, Descriptive),
    ],
};

pub const FARE_MEDIA: Spec = Spec {
    file: "fare_media.txt",
    table: "gtfs_fare_media",
    required: false,
    key_fields: 1,
    extras: None,
    fields: &[
        Field("fare_media_id", Text, Required),
        Field("fare_media_name", Text, Descriptive),
        Field("fare_media_type", Whole(0, 4), Expected),
    ],
};

pub const FARE_PRODUCTS: Spec = Spec {
    file: "fare_products.txt",
    table: "gtfs_fare_products",
    required: false,
    key_fields: 3,
    extras: None,
    fields: &[
        Field("fare_product_id", Text, Required),
        Field("rider_category_id", Text, Decisive),
        Field("fare_media_id", Text, Decisive),
        Field("fare_product_name", Text, Descriptive),
        Field("amount", Amount, Required),
        Field("currency", Currency, Required),
    ],
};

pub const FARE_LEG_RULES: Spec = Spec {
    file: "fare_leg_rules.txt",
    table: "gtfs_fare_leg_rules",
    required: false,
    // Wider than the reference's key: excluding two rules that differ would let a third apply in their place.
    key_fields: 8,
    extras: None,
    fields: &[
        Field("network_id", Text, Decisive),
        Field("from_area_id", Text, Decisive),
        Field("to_area_id", Text, Decisive),
        Field("from_timeframe_group_id", Text, Decisive),
        Field("to_timeframe_group_id", Text, Decisive),
        Field("fare_product_id", Text, Required),
        Field("leg_group_id", Text, Descriptive),
        Field("rule_priority", COUNT, Decisive),
    ],
};
