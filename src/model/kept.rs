//! The operator's own columns: what they may be called, and when two values are one.

use super::id::{fold, squash, tidy, trim};

pub const MAX_COLUMNS: usize = 16;
/// Different values in one column.
pub const MAX_VALUES: usize = 100_000;
pub const MAX_VALUE_CHARS: usize = 500;
const MAX_NAME_CHARS: usize = 40;

pub const OPERATOR: &str = "operator";
pub const DEPOT: &str = "depot";
pub const DIRECTION: &str = "direction";
pub const KM: &str = "km";
pub const DELAY_REASON: &str = "delay_reason";

/// Kept without being asked for: each name, and then its synonyms, the likeliest first.
pub const STANDARD: [&[&str]; 5] = [
    &[
        OPERATOR,
        "operator_name",
        "operator_code",
        "operator_id",
        "owner",
        "bus_owner",
        "vehicle_owner",
        "contractor",
        "vendor",
        "carrier",
    ],
    &[
        DEPOT,
        "depot_name",
        "depot_code",
        "depot_id",
        "garage",
        "garage_id",
        "yard",
    ],
    &[DIRECTION, "direction_id", "direction_name", "dir"],
    &[
        KM,
        "kms",
        "scheduled_km",
        "km_scheduled",
        "planned_km",
        "trip_km",
        "route_km",
        "distance_km",
        "length_km",
        "trip_length_km",
        "kilometres",
        "kilometers",
    ],
    &[
        DELAY_REASON,
        "delay_cause",
        "reason_for_delay",
        "late_reason",
        "delay_code",
        "reason",
    ],
];

/// What `where` and `break_down` know already, and what every list of trips has.
const TAKEN: [&str; 17] = [
    "route",
    "vehicle",
    "device",
    "date",
    "day",
    "week",
    "month",
    "weekday",
    "hour",
    "time_of_day",
    "departure",
    "delay",
    "route_id",
    "vehicle_plate",
    "device_id",
    "service_date",
    "row_id",
];

/// `Driver ID` as `driver_id`.
pub fn column_name(heading: &str) -> String {
    let folded = fold(heading);
    let words =
        folded.split(|c: char| c.is_whitespace() || c.is_control() || c.is_ascii_punctuation());
    words
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join("_")
}

/// Why no kept column can have this name.
pub fn fault_in_name(name: &str) -> Option<String> {
    match name.chars().count() {
        0 => Some("it has no letter or digit".into()),
        length if length > MAX_NAME_CHARS => {
            Some(format!("a name is limited to {MAX_NAME_CHARS} characters"))
        }
        _ => TAKEN
            .contains(&name)
            .then(|| format!("tripseal has a {name} of its own")),
    }
}

/// The standard column that `name` is, or is a synonym of.
pub fn standard_name(name: &str) -> Option<&'static str> {
    let is_it = |synonym: &&str| squash(synonym) == squash(name);
    STANDARD
        .iter()
        .find(|names| names.iter().any(is_it))
        .map(|names| names[0])
}

/// Whether a column of this heading is kept without being named. A bare "reason" is often free text about a person.
pub fn is_kept_unasked(heading: &str) -> bool {
    standard_name(heading).is_some() && squash(heading) != "reason"
}

/// With every run of spaces made one.
pub fn spelling(value: &str) -> String {
    tidy(trim(value))
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
}

/// The form in which two values are compared.
pub fn fold_value(value: &str) -> String {
    fold(&spelling(value))
}

/// `31.25` or `31,25` in thousandths. `1,250` could be either of two numbers, so it is none.
pub fn thousandths(value: &str) -> Option<i64> {
    let is_ambiguous = value
        .split_once(',')
        .is_some_and(|(whole, rest)| rest.len() == 3 && whole != "0");
    let is_plain = value
        .bytes()
        .all(|byte| byte.is_ascii_digit() || b"-.,".contains(&byte));
    let scaled = (is_plain && !is_ambiguous)
        .then(|| super::rounding::scaled(&value.replace(',', "."), 1000.0))??;
    // Small enough that a hundred million of them can be added up.
    (scaled.abs() < 10_000_000_000).then_some(scaled)
}
