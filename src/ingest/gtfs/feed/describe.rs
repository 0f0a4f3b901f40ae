//! What `meta` says of the feed. It is read from the written tables, so a carried feed says the same.

use rusqlite::Connection;

use super::spec::REVISION;
use crate::error::Result;
use crate::model::capability::TRIPS;
use crate::model::capability::{FARES, SERVICE_DELIVERED, SHAPES, TIMETABLE, TRANSFERS};
use crate::model::clock::day_of;
use crate::model::day::Day;
use crate::model::words::{clip, list};
use crate::store::derive::calendar::Calendar;
use crate::store::meta::Meta;
use crate::store::rows;
use crate::store::source::Source;

/// Keys of `meta`, each with the query that gives its value.
const FACTS: [(&str, &str); 10] = [
    (
        "feed_timezone",
        "SELECT min(agency_timezone) FROM gtfs_agency",
    ),
    (
        "feed_version",
        "SELECT min(feed_version) FROM gtfs_feed_info",
    ),
    ("feed_stop_count", "SELECT count(*) FROM gtfs_stops"),
    ("feed_route_count", "SELECT count(*) FROM gtfs_routes"),
    ("feed_trip_count", "SELECT count(*) FROM gtfs_trips"),
    (
        "feed_stop_time_count",
        "SELECT max(stop_time_no) FROM gtfs_stop_times",
    ),
    ("feed_rows_read", "SELECT sum(rows_read) FROM gtfs_files"),
    (
        "feed_rows_excluded",
        "SELECT sum(rows_excluded) FROM gtfs_files",
    ),
    ("feed_warnings", "SELECT sum(warnings) FROM gtfs_files"),
    ("feed_latest_time_s", "SELECT max(end_s) FROM gtfs_patterns"),
];

pub fn describe(
    connection: &Connection,
    source: &Source,
    license: Option<&str>,
    meta: &mut Meta,
) -> Result<()> {
    let value = |query: &str| {
        connection.query_row(&format!("SELECT CAST(({query}) AS TEXT)"), [], |row| {
            row.get::<_, Option<String>>(0)
        })
    };
    let date = |query| value(query).map(|date| -> Option<Day> { day_of(date?.parse().ok()?) });
    for (key, query) in FACTS {
        meta.set_optional(key, value(query)?);
    }
    meta.set("feed_sha256", &source.sha256);
    if meta.text("source_sha256").is_none() {
        meta.set("source_sha256", &source.sha256);
    }
    if meta.text("feed_spec_revision").is_none() {
        meta.set("feed_spec_revision", REVISION);
    }
    // With no export beside it, the file's licence can only be the feed's.
    let of_file = meta
        .text("license")
        .filter(|_| !meta.capabilities().has(TRIPS))
        .map(str::to_owned);
    meta.set_optional("feed_license", license.or(of_file.as_deref()));

    let dates = Calendar::read(connection)?.dates();
    let start = date("SELECT feed_start_date FROM gtfs_feed_info")?;
    meta.set_optional("feed_first_date", dates.map(|dates| dates.from));
    meta.set_optional("feed_last_date", dates.map(|dates| dates.to));
    meta.set_optional("feed_start_date", start);
    meta.set_optional(
        "feed_end_date",
        date("SELECT feed_end_date FROM gtfs_feed_info")?,
    );
    meta.set_optional("feed_date", start.or(dates.map(|dates| dates.from)));
    meta.set("feed_date_inferred", start.is_none());
    credit(connection, source, license, meta)?;

    let holds = |query| value(query).map(|found| found.is_some());
    meta.set_capability(TIMETABLE, true);
    meta.set_capability(
        SHAPES,
        holds("SELECT 1 FROM gtfs_runs JOIN gtfs_trips USING (trip_no) WHERE shape_no")?,
    );
    meta.set_capability(TRANSFERS, holds("SELECT 1 FROM gtfs_transfers")?);
    let has_v2 = holds("SELECT 1 FROM gtfs_files WHERE file = 'fare_leg_rules.txt' AND rows_read")?;
    meta.set_capability(
        FARES,
        has_v2 || holds("SELECT 1 FROM gtfs_fare_attributes")?,
    );
    meta.set_capability(SERVICE_DELIVERED, meta.capabilities().has(TRIPS));
    Ok(())
}

/// The provider is the feed's publisher, else its agencies.
fn credit(
    connection: &Connection,
    source: &Source,
    license: Option<&str>,
    meta: &mut Meta,
) -> Result<()> {
    let names = |query| {
        let names = rows(connection, query, [], |row| {
            Ok(clip(row.get_ref(0)?.as_str()?))
        });
        names.map(|names| (!names.is_empty()).then(|| list(names, 5)))
    };
    let publisher =
        names("SELECT feed_publisher_name FROM gtfs_feed_info WHERE feed_publisher_name NOT NULL")?;
    let agencies = names(
        "SELECT DISTINCT agency_name FROM gtfs_agency WHERE agency_name NOT NULL ORDER BY 1",
    )?;
    let credited = names("SELECT DISTINCT organization_name FROM gtfs_attributions ORDER BY 1")?;
    let provider = publisher
        .or(agencies)
        .unwrap_or_else(|| source.name.clone());
    let credited = credited
        .map(|names| format!(", with credit to {names}"))
        .unwrap_or_default();
    let license = license.filter(|&license| Some(license) != meta.text("license"));
    let license = license
        .map(|license| format!(" ({})", clip(license)))
        .unwrap_or_default();
    meta.set(
        "attribution",
        format!("Timetable by {provider}{credited}{license}"),
    );
    meta.set("feed_provider", provider);
    Ok(())
}
