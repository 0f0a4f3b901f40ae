//! The files and fields of the GTFS Schedule reference that are imported, each in the order of its table.

use self::Need::{Decisive, Descriptive, Expected, Required};
use super::value::Kind::{self, *};
use super::value::Space;

/// The revision of the reference that this follows.
pub const REVISION: &str = "2026-04-27";

/// What an empty or unreadable value does to its row.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Need {
    /// Either excludes the row.
    Required,
    /// May be empty. Unreadable, it excludes the row, which would mean something else without it.
    Decisive,
    /// The reference requires it but no answer rests on it, so either is a warning.
    Expected,
    /// May be empty. Unreadable, it is a warning.
    Descriptive,
}

#[derive(Debug)]
pub struct Field(pub &'static str, pub Kind, pub Need);

impl Field {
    pub fn name(&self) -> &'static str {
        self.0
    }

    pub fn kind(&self) -> Kind {
        self.1
    }
}

#[derive(Debug)]
pub struct Spec {
    pub file: &'static str,
    pub table: &'static str,
    /// No feed is sealed without it.
    pub required: bool,
    /// How many of the first fields identify a row.
    pub key_fields: usize,
    pub extras: Option<Extras>,
    pub fields: &'static [Field],
}

/// The last fields of a file, which its table lacks because a released table never changes.
#[derive(Debug)]
pub struct Extras {
    pub table: &'static str,
    pub field_count: usize,
}

impl Spec {
    /// How many of the first fields go into [`Self::table`].
    pub fn main_field_count(&self) -> usize {
        self.fields.len() - self.extras.as_ref().map_or(0, |extras| extras.field_count)
    }

    pub fn place(&self, field: &str) -> Option<usize> {
        self.fields.iter().position(|known| known.name() == field)
    }
}

pub const FLAG: Kind = Whole(0, 1);
pub const COUNT: Kind = Whole(0, u32::MAX);

pub const AGENCY: Spec = Spec {
    file: "agency.txt",
    table: "gtfs_agency",
    required: true,
    key_fields: 1,
    extras: Some(Extras {
        table: "gtfs_agency_extras",
        field_count: 1,
    }),
    fields: &[
        Field("agency_id", Text, Descriptive),
        Field("agency_name", Text, Expected),
        Field("agency_url", Url, Expected),
        Field("agency_timezone", Timezone, Required),
        Field("agency_lang", Text, Descriptive),
        Field("agency_phone", Text, Descriptive),
        Field("agency_fare_url", Url, Descriptive),
        Field("agency_email", Text, Descriptive),
        Field("cemv_support", Whole(0, 2), Descriptive),
    ],
};

pub const STOPS: Spec = Spec {
    file: "stops.txt",
    table: "gtfs_stops",
    required: true,
    key_fields: 1,
    extras: Some(Extras {
        table: "gtfs_stop_extras",
        field_count: 3,
    }),
    fields: &[
        Field("stop_id", Text, Required),
        Field("stop_code", Text, Descriptive),
        Field("stop_name", Text, Descriptive),
        Field("stop_desc", Text, Descriptive),
        Field("stop_lat", Degrees(90), Descriptive),
        Field("stop_lon", Degrees(180), Descriptive),
        Field("zone_id", Text, Descriptive),
        Field("stop_url", Url, Descriptive),
        Field("location_type", Whole(0, 4), Decisive),
        Field("parent_station", Text, Descriptive),
        Field("stop_timezone", Timezone, Descriptive),
        Field("wheelchair_boarding", Whole(0, 2), Descriptive),
        Field("platform_code", Text, Descriptive),
        Field("tts_stop_name", Text, Descriptive),
        Field("level_id", Text, Descriptive),
        Field("stop_access", FLAG, Descriptive),
    ],
};

pub const ROUTES: Spec = Spec {
    file: "routes.txt",
    table: "gtfs_routes",
    required: true,
    key_fields: 1,
    extras: Some(Extras {
        table: "gtfs_route_extras",
        field_count: 4,
    }),
    fields: &[
        Field("route_id", Text, Required),
        Field("agency_id", Reference(Space::Agency), Descriptive),
        Field("route_short_name", Text, Descriptive),
        Field("route_long_name", Text, Descriptive),
        Field("route_desc", Text, Descriptive),
        // Many feeds use the extended types, which are numbered in hundreds.
        Field("route_type", Whole(0, 1799), Expected),
        Field("route_url", Url, Descriptive),
        Field("route_color", Colour, Descriptive),
        Field("route_text_color", Colour, Descriptive),
        Field("route_sort_order", COUNT, Descriptive),
        Field("network_id", Text, Descriptive),
        Field("continuous_pickup", Whole(0, 3), Descriptive),
        Field("continuous_drop_off", Whole(0, 3), Descriptive),
        Field("cemv_support", Whole(0, 2), Descriptive),
    ],
};

pub const CALENDAR: Spec = Spec {
    file: "calendar.txt",
    table: "gtfs_calendar",
    required: false,
    key_fields: 1,
    extras: None,
    fields: &[
        Field("service_id", Text, Required),
        Field("monday", FLAG, Required),
        Field("tuesday", FLAG, Required),
        Field("wednesday", FLAG, Required),
        Field("thursday", FLAG, Required),
        Field("friday", FLAG, Required),
        Field("saturday", FLAG, Required),
        Field("sunday", FLAG, Required),
        Field("start_date", Date, Required),
        Field("end_date", Date, Required),
    ],
};

pub const CALENDAR_DATES: Spec = Spec {
    file: "calendar_dates.txt",
    table: "gtfs_calendar_dates",
    required: false,
    key_fields: 2,
    extras: None,
    fields: &[
        Field("service_id", Text, Required),
        Field("date", Date, Required),
        Field("exception_type", Whole(1, 2), Required),
    ],
};

pub const SHAPES: Spec = Spec {
    file: "shapes.txt",
    table: "gtfs_shape_points",
    required: false,
    key_fields: 2,
    extras: None,
    fields: &[
        Field("shape_id", Text, Required),
        Field("shape_pt_sequence", COUNT, Required),
        Field("shape_pt_lat", Degrees(90), Required),
        Field("shape_pt_lon", Degrees(180), Required),
        Field("shape_dist_traveled", Distance, Descriptive),
    ],
};

pub const TRIPS: Spec = Spec {
    file: "trips.txt",
    table: "gtfs_trips",
    required: true,
    key_fields: 1,
    extras: Some(Extras {
        table: "gtfs_trip_extras",
        field_count: 3,
    }),
    fields: &[
        Field("trip_id", Text, Required),
        Field("route_id", Reference(Space::Route), Required),
        Field("service_id", Reference(Space::Service), Required),
        Field("trip_headsign", Text, Descriptive),
        Field("trip_short_name", Text, Descriptive),
        Field("direction_id", FLAG, Descriptive),
        Field("block_id", Text, Descriptive),
        Field("shape_id", Reference(Space::Shape), Descriptive),
        Field("wheelchair_accessible", Whole(0, 2), Descriptive),
        Field("bikes_allowed", Whole(0, 2), Descriptive),
        Field("cars_allowed", Whole(0, 2), Descriptive),
        Field("safe_duration_factor", Amount, Descriptive),
        Field("safe_duration_offset", Amount, Descriptive),
    ],
};

pub const STOP_TIMES: Spec = Spec {
    file: "stop_times.txt",
    table: "gtfs_stop_times",
    required: true,
    key_fields: 2,
    extras: None,
    fields: &[
        Field("trip_id", Reference(Space::Trip), Required),
        Field("stop_sequence", COUNT, Required),
        Field("stop_id", Reference(Space::Stop), Required),
        Field("arrival_time", Time, Decisive),
        Field("departure_time", Time, Decisive),
        Field("stop_headsign", Text, Descriptive),
        Field("pickup_type", Whole(0, 3), Decisive),
        Field("drop_off_type", Whole(0, 3), Decisive),
        Field("shape_dist_traveled", Distance, Descriptive),
        Field("timepoint", FLAG, Descriptive),
    ],
};

pub const FREQUENCIES: Spec = Spec {
    file: "frequencies.txt",
    table: "gtfs_frequencies",
    required: false,
    key_fields: 2,
    extras: None,
    fields: &[
        Field("trip_id", Reference(Space::Trip), Required),
        Field("start_time", Time, Required),
        Field("end_time", Time, Required),
        Field("headway_secs", Whole(1, 3_600_000), Required),
        Field("exact_times", FLAG, Descriptive),
    ],
};

pub const TRANSFERS: Spec = Spec {
    file: "transfers.txt",
    table: "gtfs_transfers",
    required: false,
    key_fields: 6,
    extras: None,
    fields: &[
        Field("from_stop_id", Reference(Space::Stop), Decisive),
        Field("to_stop_id", Reference(Space::Stop), Decisive),
        Field("from_route_id", Reference(Space::Route), Decisive),
        Field("to_route_id", Reference(Space::Route), Decisive),
        Field("from_trip_id", Reference(Space::Trip), Decisive),
        Field("to_trip_id", Reference(Space::Trip), Decisive),
        Field("transfer_type", Whole(0, 5), Decisive),
        Field("min_transfer_time", COUNT, Decisive),
    ],
};

pub const FARE_ATTRIBUTES: Spec = Spec {
    file: "fare_attributes.txt",
    table: "gtfs_fare_attributes",
    required: false,
    key_fields: 1,
    extras: None,
    fields: &[
        Field("fare_id", Text, Required),
        Field("price", Price, Required),
        Field("currency_type", Currency, Required),
        Field("payment_method", FLAG, Expected),
        Field("transfers", Whole(0, 2), Decisive),
        Field("agency_id", Reference(Space::Agency), Decisive),
        Field("transfer_duration", COUNT, Descriptive),
    ],
};

pub const FARE_RULES: Spec = Spec {
    file: "fare_rules.txt",
    table: "gtfs_fare_rules",
    required: false,
    key_fields: 5,
    extras: None,
    fields: &[
        Field("origin_id", Text, Decisive),
        Field("destination_id", Text, Decisive),
        Field("fare_id", Reference(Space::Fare), Required),
        Field("route_id", Reference(Space::Route), Decisive),
        Field("contains_id", Text, Decisive),
    ],
};

pub const FEED_INFO: Spec = Spec {
    file: "feed_info.txt",
    table: "gtfs_feed_info",
    required: false,
    key_fields: 0,
    extras: None,
    fields: &[
        Field("feed_publisher_name", Text, Expected),
        Field("feed_publisher_url", Url, Expected),
        Field("feed_lang", Text, Expected),
        Field("default_lang", Text, Descriptive),
        Field("feed_start_date", Date, Descriptive),
        Field("feed_end_date", Date, Descriptive),
        Field("feed_version", Text, Descriptive),
        Field("feed_contact_email", Text, Descriptive),
        Field("feed_contact_url", Url, Descriptive),
    ],
};

pub const ATTRIBUTIONS: Spec = Spec {
    file: "attributions.txt",
    table: "gtfs_attributions",
    required: false,
    // The id is optional, so only the whole row tells one credit from another.
    key_fields: 11,
    extras: None,
    fields: &[
        Field("attribution_id", Text, Descriptive),
        Field("organization_name", Text, Required),
        Field("agency_id", Reference(Space::Agency), Descriptive),
        Field("route_id", Reference(Space::Route), Descriptive),
        Field("trip_id", Reference(Space::Trip), Descriptive),
        Field("is_producer", FLAG, Descriptive),
        Field("is_operator", FLAG, Descriptive),
        Field("is_authority", FLAG, Descriptive),
        Field("attribution_url", Url, Descriptive),
        Field("attribution_email", Text, Descriptive),
        Field("attribution_phone", Text, Descriptive),
    ],
};

pub const TRANSLATIONS: Spec = Spec {
    file: "translations.txt",
    table: "gtfs_translations",
    required: false,
    key_fields: 6,
    extras: None,
    fields: &[
        Field("table_name", Text, Required),
        Field("field_name", Text, Required),
        Field("language", Text, Required),
        Field("record_id", Text, Decisive),
        Field("record_sub_id", Text, Decisive),
        Field("field_value", Text, Decisive),
        Field("translation", Text, Required),
    ],
};
