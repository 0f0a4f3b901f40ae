//! Ingest and the seal check share one derivation of each table, so here each is worked out another way.

use crate::support::export::HEADER;
use crate::support::{Folder, messy};

/// A table's rows, and plain SQL that gives them from `trips`.
const TABLES: [(&str, &str); 4] = [
    (
        "SELECT vehicle_plate, overlap_pairs FROM vehicles WHERE overlap_pairs > 0",
        "SELECT vehicle_plate, count(*) FROM pairs WHERE both_stand GROUP BY 1",
    ),
    (
        "SELECT * FROM observations",
        "SELECT route_no, day_no, sum(earlier), sum(elsewhere), sum(shared) FROM (
             SELECT later_route AS route_no, later_day AS day_no, 1 AS earlier, 0 AS elsewhere, 0 AS shared FROM pairs
             UNION ALL SELECT route_no, day_no, 0, 1, 0 FROM pairs WHERE route_no <> later_route
             UNION ALL SELECT route_no, day_no, 0, 0, 1 FROM placed WHERE route_no AND day_no AND start NOT NULL
                       GROUP BY route_no, day_no, start HAVING count(*) > 1)
         GROUP BY 1, 2",
    ),
    (
        "SELECT * FROM unplaced",
        "SELECT route_no, day_no, count(*) FROM placed WHERE status = 'flagged' AND NOT (route_no AND day_no) GROUP BY 1, 2",
    ),
    (
        "SELECT key, value FROM meta WHERE key IN ('rows_read', 'flagged_count', 'late_count', 'first_service_date', 'last_clean_date')",
        "SELECT 'rows_read', '' || count(*) FROM trips
         UNION SELECT 'flagged_count', '' || sum(status = 'flagged') FROM trips
         UNION SELECT 'late_count', '' || sum(status = 'clean' AND arrival_delay_s >= 600) FROM trips
         UNION SELECT 'first_service_date', min(service_date) FROM trips
         UNION SELECT 'last_clean_date', max(service_date) FROM trips WHERE status = 'clean'",
    ),
];

const STEPS: &str = "
WITH placed AS MATERIALIZED (
    SELECT row_id, status, vehicle_plate, scheduled_departure_unix AS start, scheduled_arrival_unix AS finish,
           coalesce(route_no, 0) AS route_no, coalesce(unixepoch(service_date) / 86400, 0) AS day_no,
           status NOT IN ('duplicate', 'superseded') AS stands
    FROM trips LEFT JOIN routes USING (route_id)
),
pairs AS (
    SELECT a.*, b.route_no AS later_route, b.day_no AS later_day, a.stands AND b.stands AS both_stand
    FROM placed AS a JOIN placed AS b USING (vehicle_plate)
    WHERE a.start < a.finish AND b.start < b.finish AND (a.start, a.row_id) < (b.start, b.row_id) AND b.start < a.finish
)";

#[test]
fn overlaps_and_counts_are_what_plain_sql_gives() {
    for seed in 0..2 {
        let export = format!("{HEADER}\n{}\n", messy::rows(seed, 600).join("\n"));
        let folder = Folder::with_export(export, &["--accept-faults"]);
        let connection = rusqlite::Connection::open(folder.unlock()).unwrap();
        let count = |query: &str| -> i64 {
            let query = format!("{STEPS} SELECT count(*) FROM ({query})");
            connection.query_row(&query, [], |row| row.get(0)).unwrap()
        };
        for (stored, derived) in TABLES {
            let derived = format!("SELECT * FROM ({derived})");
            assert!(count(stored) > 0, "{stored} has no row");
            assert_eq!(count(&format!("{stored} EXCEPT {derived}")), 0, "{stored}");
            assert_eq!(count(&format!("{derived} EXCEPT {stored}")), 0, "{stored}");
        }
    }
}
