//! Time zones.

use chrono::{DateTime, Offset, TimeZone};

pub type Zone = chrono_tz::Tz;

/// By its IANA name, in any case.
pub fn zone_named(name: &str) -> Option<Zone> {
    chrono_tz::TZ_VARIANTS
        .into_iter()
        .find(|zone| zone.name().eq_ignore_ascii_case(name))
}

pub fn zone_offset_min(zone: Zone, unix_s: i64) -> Option<i16> {
    let utc = DateTime::from_timestamp(unix_s, 0)?.naive_utc();
    Some((zone.offset_from_utc_datetime(&utc).fix().local_minus_utc() / 60) as i16)
}
