//! `gtfs_stop_keys`: each stop's id, code, name and words.

use rusqlite::Connection;

use crate::model::id::fold;
use crate::model::place_name::plain;
use crate::store::rows;

/// Gives `take` each row's kind, key and stop, in no order, and some more than once.
pub fn each(
    connection: &Connection,
    mut take: impl FnMut(&'static str, &str, i64),
) -> rusqlite::Result<()> {
    let mut add = |kind, key: &str, stop_no| {
        if !key.is_empty() {
            take(kind, key, stop_no);
        }
    };
    let query = "SELECT stop_no, coalesce(parent_no, stop_no), coalesce(location_type, 0) <= 1,
                        stop_id, coalesce(stop_code, ''), coalesce(stop_name, '')
                 FROM gtfs_stops";
    rows(connection, query, [], |row| {
        let (stop_no, place_no) = (row.get(0)?, row.get(1)?);
        add("id", &fold(row.get_ref(3)?.as_str()?), stop_no);
        // Entrances and the like are not places that anything calls at.
        if row.get(2)? {
            add("code", &fold(row.get_ref(4)?.as_str()?), stop_no);
            let name = plain(row.get_ref(5)?.as_str()?);
            add("name", &name, place_no);
            name.split(' ').for_each(|word| add("word", word, place_no));
        }
        Ok(())
    })
    .map(drop)
}
