//! All that is derived from a timetable's rows, and from setting the export against them.

mod courses;
mod delivery;
mod kept_rows;
mod matches;
mod patterns;
mod runs;
mod stop_keys;

use rusqlite::Connection;

use self::courses::Courses;
use super::mismatch::{Proved, require};
use super::scan::{Contents, each_row, find_nothing, side_by_side};
use super::trips::Export;
use crate::model::capability::{OF_FEEDS, SERVICE_DELIVERED, TIMETABLE, TRIPS};
use crate::store::derive::calendar::Calendar;
use crate::store::sql;

pub fn check(contents: &Contents<'_>, connections: [&mut Connection; 2], export: Export) -> Proved {
    let capabilities = contents.meta.capabilities();
    if !capabilities.has(TIMETABLE) {
        return check_absent(contents, connections[0]);
    }
    contents.require_capability(SERVICE_DELIVERED, capabilities.has(TRIPS))?;
    let [first, second] = connections;
    let (patterns, small_tables) = side_by_side(
        [first, second],
        |connection| {
            let courses = Courses::read(contents, connection)?;
            patterns::check(contents, connection, &courses)
        },
        |connection| {
            let queries = [
                sql!("proof/feed_numbers.sql"),
                sql!("proof/feed_ranges.sql"),
                sql!("proof/feed_look_ups.sql"),
                sql!("proof/feed_files.sql"),
            ];
            find_nothing(connection, &queries)?;
            kept_rows::check(contents, connection)?;
            if contents.meta.count("format_version") > 1 {
                find_nothing(connection, &[sql!("proof/feed_extras.sql")])?;
            }
            if contents
                .tables
                .iter()
                .any(|table| table.name == "gtfs_versions")
            {
                find_nothing(connection, &[sql!("proof/feed_versions.sql")])?;
            }
            stop_keys::check(connection)
        },
    );
    let patterns = patterns?;
    small_tables?;
    find_nothing(first, &[sql!("proof/feed_meta.sql")])?;
    let calendar = Calendar::read(first)?;
    delivery::check(contents, first, &calendar, &patterns, export)
}

fn check_absent(contents: &Contents<'_>, connection: &Connection) -> Proved {
    for capability in OF_FEEDS {
        contents.require_capability(capability, false)?;
    }
    for table in contents.tables {
        if table.name.starts_with("gtfs_") {
            let query = format!("SELECT 1 FROM {}", table.name);
            require!(
                !connection.prepare(&query)?.exists([])?,
                &table.name,
                "there are rows, though no timetable is among the sources"
            );
        }
    }
    each_row(connection, "meta", "key", |row| {
        match row.get_ref(0)?.as_str()? {
            key if key.starts_with("feed_") => contents.require_meta(key, None::<&str>),
            _ => Ok(()),
        }
    })
}
