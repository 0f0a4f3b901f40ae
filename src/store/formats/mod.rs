//! What is known of the files that earlier releases sealed.

use crate::model::contract::Contract;
use crate::model::contract::clause::Breach;

/// The time zone database of format 1, whose files do not name theirs.
pub const FIRST_TZDB: &str = "2025b";

/// From format 1. Each release so far brought a format and rules of the same number.
const RELEASES: [Release; 2] = [
    Release {
        name: "0.1",
        last_migration: 2,
    },
    Release {
        name: "0.2",
        last_migration: 8,
    },
];

/// The built-in profiles of those releases, by the first half of the SHA-256 of their text.
pub const BUILT_IN_PROFILES: [(&str, &str); 8] = [
    ("bafb3f3da1930129e38bc5df91f3a970", "mav"),
    ("d00b1fd5697144c0492601e3fd9ef35b", "mbta-crossings"),
    ("21b5395eef37bf0629303e918254bfa4", "runtime"),
    ("7eaf6b2e310c7bcd20211eb4116fd451", "standard"),
    ("c428628cec65e57d0212031d404fb42a", "tides-stop-visits"),
    ("5b1dec4e355bd2e2a68464fd3ec29e17", "tides-stop-visits"),
    ("803d9cb8adf0f2d8cd9cb57fb9350955", "tides-trips-performed"),
    ("f612f77f4b7a4fbe6e0d689ec7a862d2", "tides-trips-performed"),
];

pub struct Release {
    pub name: &'static str,
    pub last_migration: i64,
}

/// The earlier release of that format, or of those rules. `None` for today's.
pub fn earlier_release(version: u64) -> Option<&'static Release> {
    RELEASES.get(usize::try_from(version.checked_sub(1)?).ok()?)
}

/// How a file is read where its format offered no choice.
pub fn implied_setting(format: u64, key: &str) -> Option<&'static str> {
    match (format, key) {
        (1, "cancelled" | "unmeasured") => Some("doubtful"),
        (1, "stop_early_s") => Some("60"),
        (1, "stop_late_s") => Some("300"),
        _ => None,
    }
}

/// Gives contracts the defaults that their file was sealed with, and says whether a renewal left a period whole.
pub fn read_as_sealed<'a>(format: u64, contracts: impl Iterator<Item = &'a mut Contract>) -> bool {
    if format != 2 {
        return true;
    }
    for clause in contracts.flat_map(|contract| &mut contract.clauses) {
        if clause.implies_cancelled {
            clause.bands.retain(|band| band.breach != Breach::Cancelled);
        }
    }
    false
}
