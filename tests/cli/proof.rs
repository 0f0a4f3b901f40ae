//! An edit to anything that is derived from the trips is caught, though the file is sealed anew.

use crate::proof_support::{assert_caught, assert_each_caught, assert_gives_nothing, rich};
use crate::support::export::{Trip, export, lines, trip};
use crate::support::{Folder, messy};

/// Makes every trip of route 12 punctual in `trips`, and keeps `meta` in step.
const PUNCTUAL: &str = "
    UPDATE meta SET value = value - 6 WHERE key = 'late_count';
    UPDATE trips SET arrival_delay_s = 0, actual_arrival_unix = scheduled_arrival_unix WHERE route_id = 'R-12'";

#[test]
fn no_face_gives_a_figure_after_an_edit_to_either_side_of_the_cache_or_to_a_look_up() {
    for (table, edit) in [
        ("trip_packs", PUNCTUAL),
        (
            "trip_packs",
            "UPDATE trip_packs SET packed = (SELECT packed FROM trip_packs ORDER BY 1 LIMIT 1)",
        ),
        (
            "routes",
            "UPDATE routes SET last_row_id = last_row_id - 1 WHERE route_id = 'R-12'",
        ),
        (
            "meta",
            "UPDATE meta SET value = '0' WHERE key = 'late_count'",
        ),
        (
            "trips",
            "UPDATE trips SET arrival_delay_s = 0 WHERE route_id = 'R-12'",
        ),
    ] {
        assert_gives_nothing(&assert_caught(table, edit), table);
    }
}

#[test]
fn rows_must_agree_with_themselves_and_stand_in_order() {
    assert_each_caught(
        "
trips: UPDATE trips SET actual_arrival_unix = actual_arrival_unix + 1 WHERE trip_id = 'T-005'
trips: UPDATE trips SET actual_arrival_unix = NULL, arrival_delay_s = NULL WHERE trip_id = 'T-005'
trips: UPDATE trips SET service_date = '2026-6-15' WHERE trip_id = 'T-005'
trips: UPDATE trips SET service_date = '2026-06-31' WHERE trip_id = 'T-131'
trips: UPDATE trips SET service_date = NULL, status = 'duplicate' WHERE trip_id = 'T-058'
trips: UPDATE trips SET service_date = '2026-06-14' WHERE trip_id = 'T-023'
trips: UPDATE trips SET scheduled_departure_unix = scheduled_departure_unix - 86400 WHERE trip_id = 'T-023'
trips: UPDATE trips SET route_id = 'R-04' WHERE trip_id = 'T-058'
trips: UPDATE trips SET route_id = NULL WHERE trip_id = 'T-058'
trips: UPDATE trips SET scheduled_departure_unix = 9223372036854775807 WHERE trip_id = 'T-058'
trips: UPDATE trips SET declared = 'cancelled' WHERE trip_id = 'T-058'
trips: DELETE FROM trips WHERE trip_id = 'T-058'
trips: UPDATE trips SET row_id = row_id + 1 WHERE row_id = (SELECT max(row_id) FROM trips)",
    );
}

#[test]
fn statuses_must_agree_with_flags_duplicates_and_corrections() {
    assert_each_caught(
        "
trips: UPDATE trips SET status = 'flagged' WHERE trip_id = 'T-005'
trips: UPDATE trips SET status = 'clean' WHERE trip_id = 'T-037'
trips: UPDATE trips SET repaired = 0
trips: UPDATE trips SET conflict_group = 77 WHERE trip_id = 'T-037'
trips: UPDATE flags SET severity = 'warn' WHERE trip_id = 'T-037'
trips: DELETE FROM flags WHERE trip_id = 'T-039'
flags: UPDATE flags SET trip_id = 'T-005' WHERE trip_id = 'T-037'
flags: UPDATE flags SET code = 'excused' WHERE trip_id = 'T-037'
flags: INSERT INTO flags VALUES (9999, 1, NULL, 'missing_id', 'exclude', NULL, '')
trip_packs: DELETE FROM flags WHERE code = 'assumed_offset' AND trip_id = 'Z-1'
duplicates: DELETE FROM duplicates
duplicates: UPDATE duplicates SET kept_trip_id = 'T-005'
duplicates: UPDATE duplicates SET (kept_row_id, kept_trip_id) = (SELECT row_id, trip_id FROM trips WHERE trip_id = 'T-005')
corrections: DELETE FROM corrections
corrections: UPDATE corrections SET by_row_id = 9999
corrections: UPDATE corrections SET row_id = (SELECT row_id FROM trips WHERE trip_id = 'T-005')
 WHERE row_id = (SELECT min(row_id) FROM corrections)",
    );
}

#[test]
fn the_cache_must_hold_each_row_once_as_trips_has_it() {
    assert_each_caught(
        "
trip_packs: UPDATE trips SET booked_seats = booked_seats + 1 WHERE trip_id = 'T-058'
trip_packs: UPDATE trips SET capacity = NULL WHERE trip_id = 'T-058'
trip_packs: UPDATE trips SET trip_id = 'T-999' WHERE trip_id = 'T-058'
trip_packs: UPDATE trips SET utc_offset_min = 0 WHERE trip_id = 'T-058'
trip_packs: UPDATE trips SET device_id = 'D-11' WHERE trip_id = 'T-058'
trip_packs: UPDATE trips SET actual_departure_unix = NULL WHERE trip_id = 'T-058'
trip_packs: DELETE FROM trip_packs WHERE route_no = 2
trip_packs: INSERT INTO trip_packs SELECT 9999, route_no, first_day_no, last_day_no, packed FROM trip_packs LIMIT 1
trip_packs: UPDATE trip_packs SET route_no = 3 WHERE route_no = 2
trip_packs: UPDATE trip_packs SET first_day_no = first_day_no + 1 WHERE route_no = 2
trip_packs: UPDATE trip_packs SET last_day_no = last_day_no - 1 WHERE route_no = 2
trip_packs: UPDATE trip_packs SET packed = zeroblob(72) WHERE route_no = 2
trip_packs: UPDATE trip_packs SET packed = x'' WHERE route_no = 2
trip_packs: UPDATE trip_packs SET packed = CAST(packed || x'00' AS BLOB) WHERE route_no = 2",
    );
}

/// After its row count, a block of one row is five bytes for each column: a width of 0, and the value.
#[test]
fn every_column_of_the_cache_is_compared() {
    let last_block = "SELECT packed FROM trip_packs ORDER BY first_row_id DESC";
    let block: Vec<u8> = rich().select(last_block);
    assert_eq!(block[..2], [1, 0]);
    for value in (3..block.len()).step_by(5) {
        let mut edited = block.clone();
        edited[value] ^= 1;
        let digits: String = edited.iter().map(|byte| format!("{byte:02x}")).collect();
        let edit =
            format!("UPDATE trip_packs SET packed = x'{digits}' WHERE packed = ({last_block})");
        assert_caught("trip_packs", &edit);
    }
}

#[test]
fn kept_values_must_be_of_their_columns_and_follow_from_the_look_ups() {
    assert_each_caught(
        "
trip_packs: UPDATE kept_trips SET kept_1 = NULL WHERE row_id = (SELECT min(row_id) FROM kept_trips WHERE kept_1)
kept_trips: UPDATE kept_trips SET kept_2 = kept_3
kept_trips: UPDATE kept_trips SET kept_9 = 1 WHERE row_id = 1
kept_trips: DELETE FROM kept_trips WHERE row_id = 5
kept_trips: INSERT INTO kept_trips (row_id) VALUES (9999)
kept_trips: UPDATE lookups SET first_date = NULL
kept_trips: UPDATE kept_values SET value = 'Hybrid' WHERE value = 'Diesel'
kept_values: UPDATE kept_values SET value = 'DIESEL' WHERE value = 'Electric'
kept_values: UPDATE kept_values SET thousandths = 1 WHERE value = '36'
kept_values: UPDATE kept_values SET value_no = value_no + 100
kept_columns: UPDATE kept_columns SET column_no = 17 WHERE name = 'seats'
kept_columns: UPDATE kept_columns SET name = 'Ask me' WHERE column_no = 1
lookups: UPDATE lookups SET subject = 'BUS-0011'
lookups: UPDATE kept_columns SET lookup_key = NULL
sources: DELETE FROM lookups WHERE source_line = 3",
    );
}

#[test]
fn look_ups_must_follow_from_the_rows() {
    assert_each_caught(
        "
routes: UPDATE routes SET first_row_id = first_row_id + 1 WHERE route_id = 'R-12'
routes: UPDATE routes SET route_id = 'R-13' WHERE route_id = 'R-12'
routes: UPDATE routes SET route_id = 'A' WHERE route_id = 'R-12'; UPDATE trips SET route_id = 'A' WHERE route_id = 'R-12'
routes: INSERT INTO routes SELECT max(route_no) + 1, 'ZZ', NULL, 1, 1 FROM routes
routes: UPDATE routes SET route_label = 'Express' WHERE route_id = 'R-12'
routes: DELETE FROM route_labels
route_labels: UPDATE route_labels SET row_count = 1000
route_labels: INSERT INTO route_labels VALUES (99, 'Ghost', 1)
vehicles: UPDATE vehicles SET overlap_pairs = overlap_pairs + 1 WHERE vehicle_no = 1
vehicles: UPDATE vehicles SET vehicle_no = vehicle_no + 100
vehicles: UPDATE trips SET vehicle_plate = lower(vehicle_plate) WHERE trip_id = 'T-058'
vehicles: UPDATE vehicles SET vehicle_plate = 'b0' WHERE vehicle_plate = 'B1';
 UPDATE trips SET vehicle_plate = 'b0' WHERE vehicle_plate = 'B1'
devices: DELETE FROM devices WHERE device_id = 'D-11'
devices: INSERT INTO devices SELECT max(device_no) + 1, 'ZZ' FROM devices
observations: UPDATE observations SET overlaps_earlier = overlaps_earlier + 1
observations: UPDATE observations SET overlaps_elsewhere = overlaps_elsewhere + 1
observations: UPDATE observations SET shared_slots = 0
observations: DELETE FROM observations
unplaced: UPDATE unplaced SET row_count = row_count + 1
unplaced: INSERT INTO unplaced VALUES (99, 0, 1)
unplaced: DELETE FROM unplaced",
    );
}

#[test]
fn exceptions_must_cover_the_rows_that_their_scopes_give() {
    assert_each_caught(
        "
exceptions: UPDATE exceptions SET row_count = row_count - 1 WHERE exception_id = 2
exception_sets: UPDATE exceptions SET trip_ids = 'T-005' WHERE exception_id = 1
exception_sets: UPDATE exceptions SET trip_ids = trip_ids || ';T-058' WHERE exception_id = 1
exception_sets: UPDATE exceptions SET vehicle_plate = 'BUS-0011' WHERE exception_id = 2
exception_sets: UPDATE exceptions SET first_date = NULL WHERE exception_id = 2
exception_sets: UPDATE exceptions SET route_id = NULL WHERE exception_id = 3
exception_sets: UPDATE exceptions SET last_date = '2026-06-17' WHERE exception_id = 3
exception_sets: DELETE FROM exception_sets WHERE exception_id = 3
exception_sets: INSERT INTO exception_sets VALUES (99, 1)
exception_sets: INSERT INTO exception_sets VALUES (1, 99)
exception_sets: UPDATE trips SET exception_set = NULL WHERE trip_id = 'T-005'
exception_sets: UPDATE trips SET exception_set = 1 WHERE trip_id = 'T-058'",
    );
}

#[test]
fn counts_in_meta_and_sources_must_follow_from_the_rows() {
    let keys = "rows_read clean_count cancelled_count repaired_count exception_count note_count source_rows_read \
                skipped_line_count first_service_date last_service_date last_clean_date export_date wall_clock \
                source_sha256";
    for key in keys.split_whitespace() {
        assert_caught(
            "meta",
            &format!("UPDATE meta SET value = value || '0' WHERE key = '{key}'"),
        );
    }
    assert_each_caught(
        "
meta: UPDATE meta SET value = '1200' WHERE key = 'late_threshold_s'
meta: UPDATE meta SET value = '10001' WHERE key = 'target_basis_points'
meta: UPDATE meta SET value = '0' WHERE key = 'format_version'
meta: UPDATE meta SET value = json_set(value, '$.seats', json('false')) WHERE key = 'capabilities'
meta: UPDATE meta SET value = json_set(value, '$.cancellations', json('true')) WHERE key = 'capabilities'
sources: UPDATE sources SET trip_count = trip_count + 1 WHERE source_id = 1
meta: UPDATE sources SET rows_read = rows_read + 1 WHERE source_id = 1
sources: UPDATE trips SET source_id = 99 WHERE trip_id = 'T-058'
sources: DELETE FROM skipped_lines
sources: DELETE FROM notes",
    );
}

#[test]
fn definitions_must_be_those_of_the_migrations() {
    let redefined = |name: &str, old: &str, new: &str| {
        format!(
            "PRAGMA writable_schema = ON;
             UPDATE sqlite_schema SET sql = replace(sql, '{old}', '{new}') WHERE name = '{name}'"
        )
    };
    assert_caught(
        "settings",
        &redefined("settings", "threshold + exclusive", "threshold + 600"),
    );
    assert_caught(
        "route_summary",
        &redefined("route_summary", "delay >=", "delay >"),
    );
    assert_caught("trips", &redefined("trips", "+ 1440)", "+ 1380)"));
    assert_each_caught(
        "
trips: CREATE INDEX hide ON trips (route_id)
meta: CREATE TRIGGER keep BEFORE DELETE ON meta BEGIN SELECT 1; END
extra: CREATE TABLE extra (x INTEGER PRIMARY KEY)
sqlite_schema: DROP VIEW trips_local
refinery_schema_history: ALTER TABLE refinery_schema_history ADD COLUMN huge BLOB AS (zeroblob(1000000000))",
    );
}

#[test]
fn the_same_rows_on_other_pages_are_accepted() {
    let folder = rich();
    let seal = folder.seal();
    for rearrange in [
        "CREATE TABLE copy AS SELECT * FROM trips; DROP TABLE copy",
        "CREATE TEMP TABLE gone AS SELECT * FROM gtfs_stop_times WHERE stop_time_no % 3 = 0;
         DELETE FROM gtfs_stop_times WHERE stop_time_no % 3 = 0;
         INSERT INTO gtfs_stop_times SELECT * FROM gone ORDER BY stop_no",
        "PRAGMA page_size = 512; VACUUM",
        "PRAGMA page_size = 65536; PRAGMA auto_vacuum = FULL; VACUUM",
    ] {
        folder.edit(rearrange);
        folder.run(&["verify", "--expect", &seal]).ok();
    }
}

#[test]
fn whatever_ingest_writes_from_messy_exports_is_accepted() {
    let exceptions = "trip_ids,vehicle,route,from,to,reason,approver
                      ,b1,,,,Recall,Ops
                      ,B2,r-1,2026-12-28,,Works,Ops
                      ,,,,2026-12-30,Snow,Ops";
    for seed in 0..6 {
        let folder = Folder::new();
        let rows = messy::rows(seed, 2600);
        folder.write("first.csv", lines(&rows[..1800]));
        folder.write("second.csv", lines(&rows[1500..]));
        folder.write("exceptions.csv", exceptions);
        let odd_offset = ["flag", "trust", "wall-clock"][seed as usize % 3];
        let corrections = ["conflict", "later-wins"][seed as usize % 2];
        for command in [
            &format!(
                "ingest first.csv --db first.db --accept-faults --odd-offset {odd_offset} --corrections {corrections}"
            ),
            "verify --db first.db",
            "ingest first.db second.csv --exceptions exceptions.csv --accept-faults",
            "verify",
        ] {
            folder.run(&command.split(' ').collect::<Vec<_>>()).ok();
        }
    }
}

#[test]
fn a_row_of_1_january_1970_is_flagged_and_has_no_date() {
    let export = "trip_id,route_id,scheduled_departure,scheduled_arrival,actual_arrival
                  A,R,1970-01-02T01:00:00+14:00,1970-01-02T02:00:00+14:00,1970-01-02T02:05:00+14:00";
    let folder = Folder::with_export(
        export,
        &["--timezone", "Europe/London", "--odd-offset", "trust"],
    );
    assert!(folder.select::<bool>("SELECT status = 'flagged' AND service_date IS NULL FROM trips"));
    folder.run(&["verify"]).ok();
}

/// Trips that last for days overlap others that the seal check reads much later.
#[test]
fn overlaps_are_counted_over_any_span_of_time() {
    let mut random = fastrand::Rng::with_seed(5);
    let trips: Vec<Trip> = (0..1500)
        .map(|number| Trip {
            id: format!("T{number}"),
            vehicle: format!("B{}", random.u8(..4)),
            run_min: [60, 200, 20_000][random.usize(..3)],
            delay_s: Some(number),
            ..trip(
                ["A", "B", "C"][random.usize(..3)],
                random.i64(0..90),
                random.i64(0..9),
                0,
            )
        })
        .collect();
    let start = |trip: &Trip| 1440 * trip.day + trip.departure_min;
    let overlap = |a: &Trip, b: &Trip| {
        a.vehicle == b.vehicle && start(a) < start(b) + b.run_min && start(b) < start(a) + a.run_min
    };
    let pairs: usize = (0..trips.len())
        .map(|place| {
            trips[..place]
                .iter()
                .filter(|other| overlap(other, &trips[place]))
                .count()
        })
        .sum();
    let folder = Folder::with_export(export(&trips), &[]);
    assert_eq!(
        folder.select::<usize>("SELECT sum(overlap_pairs) FROM vehicles"),
        pairs
    );
    folder.run(&["verify"]).ok();
}
