//! `gtfs_files.rows_kept` is the number of rows in each file's table.

use std::collections::BTreeMap;

use rusqlite::Connection;

use crate::model::words::quoted;
use crate::store::proof::mismatch::{Proved, require};
use crate::store::proof::scan::{Contents, each_row};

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
    each_row(
        connection,
        "gtfs_files",
        "file_no, file, coalesce(rows_kept, 0)",
        |row| {
            *unstated.entry(row.get(1)?).or_default() -= i128::from(row.get::<_, i64>(2)?);
            Ok(())
        },
    )?;
    for (file, row_count) in unstated {
        require!(
            row_count == 0,
            "gtfs_files",
            "rows_kept of {} is not what its table gives",
            quoted(&file)
        );
    }
    Ok(())
}
