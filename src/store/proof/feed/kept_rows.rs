//! `gtfs_files.rows_kept` is the number of rows in each file's table.

use std::collections::BTreeMap;

use rusqlite::Connection;

use crate::model::words::quoted;
use crate::store::proof::mismatch::{Proved, require};
use crate::store::proof::scan::{Contents, each_row};
use crate::store::versions::{Version, Versions};

/// The files whose table is `gtfs_` and their own name. A file of an earlier format lacks some of those tables.
const COUNTED: &str = "agency stops routes calendar calendar_dates frequencies transfers fare_attributes fare_rules \
                       feed_info attributions translations areas stop_areas networks route_networks timeframes \
                       rider_categories fare_media fare_products fare_leg_rules";

/// Large tables, which other proofs show to be numbered without a gap.
const NUMBERED: [(&str, &str); 3] = [
    (
        "shapes",
        "SELECT coalesce(max(point_no), 0) FROM gtfs_shape_points",
    ),
    ("trips", "SELECT coalesce(max(trip_no), 0) FROM gtfs_trips"),
    (
        "stop_times",
        "SELECT coalesce(max(stop_time_no), 0) FROM gtfs_stop_times",
    ),
];

/// Of several versions, the table holds every one's rows of these files,
const OF_EVERY_VERSION: &str = "shapes.txt trips.txt stop_times.txt frequencies.txt transfers.txt";
/// only some of their rows of these, and of any other file the latest one's.
const MERGED: &str = "agency.txt stops.txt routes.txt calendar.txt calendar_dates.txt";

pub fn check(contents: &Contents<'_>, connection: &Connection) -> Proved {
    let has_table = |file: &&str| {
        contents
            .tables
            .iter()
            .any(|table| table.name == format!("gtfs_{file}"))
    };
    let counted = COUNTED
        .split_whitespace()
        .filter(has_table)
        .map(|file| (file, format!("SELECT count(*) FROM gtfs_{file}")));
    let mut unstated = BTreeMap::<String, i128>::new();
    for (file, query) in counted.chain(NUMBERED.map(|(file, query)| (file, query.to_owned()))) {
        let row_count: i64 = connection.query_row(&query, [], |row| row.get(0))?;
        unstated.insert(format!("{file}.txt"), row_count.into());
    }
    let versions = Versions::read(connection).unwrap_or_default();
    let prefixes = Vec::from_iter(versions.all().iter().map(Version::file_prefix));
    let is_among = |file: &str, list: &str| list.split(' ').any(|known| known == file);
    each_row(
        connection,
        "gtfs_files",
        "file_no, file, coalesce(rows_kept, 0)",
        |row| {
            let name = row.get_ref(1)?.as_str()?;
            let earlier = prefixes.iter().find_map(|prefix| name.strip_prefix(prefix));
            if earlier.is_none_or(|file| is_among(file, OF_EVERY_VERSION) || is_among(file, MERGED))
            {
                *unstated.entry(earlier.unwrap_or(name).into()).or_default() -=
                    i128::from(row.get::<_, i64>(2)?);
            }
            Ok(())
        },
    )?;
    for (file, row_count) in unstated {
        require!(
            row_count == 0 || (row_count < 0 && !prefixes.is_empty() && is_among(&file, MERGED)),
            "gtfs_files",
            "rows_kept of {} is not what its table gives",
            quoted(&file)
        );
    }
    Ok(())
}
