//! An edit to anything that is derived from the timetable is caught, though the file is sealed anew.

use crate::proof_support::{assert_caught, assert_each_caught, assert_gives_nothing};
use crate::seal::seal_anew;
use crate::support::Folder;
use crate::timetable_support::Feed;

#[test]
fn no_face_gives_a_figure_after_an_edit_to_either_side_of_the_pattern_cache() {
    for edit in [
        "UPDATE gtfs_stop_times SET departure_s = departure_s + 1 WHERE stop_time_no = 2",
        "UPDATE gtfs_pattern_times SET packed = CAST(x'00000000' || substr(packed, 5) AS BLOB)",
    ] {
        let folder = assert_caught("gtfs_pattern_times", edit);
        assert_gives_nothing(&folder, "gtfs_pattern_times");
    }
}

#[test]
fn patterns_must_follow_from_the_stop_times() {
    assert_each_caught(
        "
gtfs_patterns: UPDATE gtfs_stop_times SET pickup_type = 1 WHERE stop_time_no = 1
gtfs_patterns: UPDATE gtfs_stop_times SET drop_off_type = 1 WHERE stop_time_no = 2
gtfs_patterns: UPDATE gtfs_stop_times SET stop_no = stop_no % 5 + 1 WHERE stop_time_no = 2
gtfs_patterns: UPDATE gtfs_patterns SET calls = substr(calls, 5) WHERE pattern_no = 1
gtfs_patterns: UPDATE gtfs_patterns SET calls = CAST(calls || x'00' AS BLOB) WHERE pattern_no = 1
gtfs_patterns: UPDATE gtfs_patterns SET service_no = service_no + 1 WHERE pattern_no = 1
gtfs_patterns: UPDATE gtfs_patterns SET trip_no = 1 WHERE pattern_no = 1
gtfs_patterns: UPDATE gtfs_patterns SET end_s = end_s - 1 WHERE pattern_no = 1
gtfs_patterns: UPDATE gtfs_patterns SET first_run_no = first_run_no + 1 WHERE pattern_no = 2
gtfs_patterns: UPDATE gtfs_patterns SET last_run_no = 9223372036854775807
gtfs_patterns: UPDATE gtfs_transfers SET from_trip_no = (SELECT trip_no FROM gtfs_trips WHERE trip_id = 'SLOW')
gtfs_patterns: UPDATE gtfs_trips SET route_no = route_no % 5 + 1 WHERE trip_id = 'SLOW'
gtfs_pattern_times: DELETE FROM gtfs_pattern_times WHERE pattern_no = 2
gtfs_pattern_times: INSERT INTO gtfs_pattern_times VALUES (999, x'')
gtfs_pattern_times: UPDATE gtfs_pattern_times SET packed = zeroblob(length(packed))
gtfs_pattern_times: UPDATE gtfs_pattern_times SET packed = CAST(substr(packed, 1, length(packed) - 4) || x'00000000' AS BLOB)
gtfs_pattern_stops: DELETE FROM gtfs_pattern_stops WHERE pattern_no = 1 AND position = 0
gtfs_pattern_stops: UPDATE gtfs_pattern_stops SET can_board = 1 - can_board WHERE pattern_no = 1
gtfs_pattern_stops: UPDATE gtfs_pattern_stops SET stop_no = 99 WHERE pattern_no = 1",
    );
}

#[test]
fn runs_must_be_the_departures_of_trips_and_headways() {
    assert_each_caught(
        "
gtfs_runs: UPDATE gtfs_runs SET end_s = end_s + 60 WHERE run_no = 1
gtfs_runs: UPDATE gtfs_runs SET shift_s = shift_s + 60, start_s = start_s + 60, end_s = end_s + 60 WHERE run_no = 1
gtfs_runs: UPDATE gtfs_runs SET headway_s = NULL
gtfs_runs: UPDATE gtfs_runs SET trip_no = 999 WHERE run_no = 1
gtfs_runs: INSERT INTO gtfs_runs SELECT 999, trip_no, shift_s, start_s, end_s, headway_s FROM gtfs_runs LIMIT 1
gtfs_runs: UPDATE gtfs_frequencies SET end_s = end_s + 1200
gtfs_runs: UPDATE gtfs_frequencies SET end_s = end_s - 1200
gtfs_runs: UPDATE gtfs_frequencies SET end_s = 4000000000, headway_secs = 1
gtfs_runs: DELETE FROM gtfs_runs WHERE run_no >= (SELECT max(first_run_no) FROM gtfs_patterns);
 DELETE FROM gtfs_patterns WHERE pattern_no = (SELECT max(pattern_no) FROM gtfs_patterns)
gtfs_frequencies: UPDATE gtfs_frequencies SET headway_secs = 0
gtfs_stop_times: UPDATE gtfs_stop_times SET stop_sequence = 99 WHERE stop_time_no = 1
gtfs_stop_times: UPDATE gtfs_stop_times SET stop_no = 999 WHERE stop_time_no = 1",
    );
}

/// The second trip is made to pass the first at B, in its stop times and in the cache alike.
#[test]
fn no_run_of_a_pattern_may_overtake_another() {
    let feed = Feed::small().trip("R1,ALL,T2", "A 08:05, B 08:11, C 08:30");
    let folder = feed.sealed();
    let word = |seconds: i32| format!("x'{:08x}'", seconds.swap_bytes());
    folder.edit(&format!(
        "UPDATE gtfs_stop_times SET arrival_s = arrival_s - 120, departure_s = departure_s - 120 WHERE stop_time_no = 5;
         UPDATE gtfs_pattern_times SET packed = CAST(replace(packed, {}, {}) AS BLOB)",
        word(360),
        word(240)
    ));
    seal_anew(&folder);
    folder
        .run(&["verify"])
        .fails(4, &["gtfs_patterns", "overtakes"]);
}

#[test]
fn ranges_and_look_ups_must_follow_from_the_feed() {
    assert_each_caught(
        "
gtfs_trips: UPDATE gtfs_trips SET last_stop_time_no = last_stop_time_no + 1 WHERE trip_id = 'SLOW'
gtfs_trips: UPDATE gtfs_trips SET first_stop_time_no = 1, last_stop_time_no = 2 WHERE trip_id = 'EMPTY'
gtfs_routes: UPDATE gtfs_routes SET last_pattern_no = last_pattern_no + 1 WHERE route_no = 1
gtfs_routes: UPDATE gtfs_routes SET first_pattern_no = NULL, last_pattern_no = NULL WHERE route_no = 1
gtfs_stops: UPDATE gtfs_stops SET first_transfer_no = NULL WHERE stop_id = 'DEPOT'
gtfs_stops: UPDATE gtfs_stops SET first_transfer_no = 1, last_transfer_no = 1 WHERE stop_id = 'LAKE'
gtfs_shapes: UPDATE gtfs_shapes SET first_point_no = first_point_no + 1 WHERE shape_no = 1
gtfs_fare_origins: UPDATE gtfs_fare_origins SET last_rule_no = first_rule_no
gtfs_fare_origins: DELETE FROM gtfs_fare_origins WHERE origin_id = '2'
gtfs_fare_attributes: UPDATE gtfs_fare_attributes SET has_rules = 0
gtfs_fare_attributes: UPDATE gtfs_fare_attributes SET has_rules = 1
gtfs_platforms: DELETE FROM gtfs_platforms
gtfs_platforms: INSERT INTO gtfs_platforms VALUES (1, 2)
gtfs_stop_bands: UPDATE gtfs_stops SET lat_e7 = lat_e7 + 100000 WHERE stop_id = 'LAKE'
gtfs_stop_bands: INSERT INTO gtfs_stop_bands VALUES (1, 1, 1)
gtfs_stop_keys: UPDATE gtfs_stops SET stop_name = 'Sea View' WHERE stop_id = 'LAKE'
gtfs_stop_keys: DELETE FROM gtfs_stop_keys WHERE key = 'cafe' AND kind = 'word'
gtfs_calendar_dates: UPDATE gtfs_calendar_dates SET date = date + 1
gtfs_services: DELETE FROM gtfs_services WHERE service_no = 1
gtfs_files: DELETE FROM gtfs_faults
gtfs_files: UPDATE gtfs_files SET rows_kept = rows_kept - 1, rows_excluded = rows_excluded + 1 WHERE file = 'trips.txt'",
    );
}

#[test]
fn delivery_must_follow_from_the_matches_the_trips_and_the_calendar() {
    assert_each_caught(
        "
gtfs_delivery: UPDATE gtfs_delivery SET timetabled = observed + flagged
gtfs_delivery: UPDATE gtfs_delivery SET observed = observed + flagged, flagged = 0
gtfs_delivery: UPDATE gtfs_delivery SET retimed = 1
gtfs_delivery: UPDATE gtfs_delivery SET last_match_no = first_match_no
gtfs_delivery: DELETE FROM gtfs_delivery WHERE route_no = 1
gtfs_delivery: DELETE FROM gtfs_delivery WHERE first_match_no IS NULL
gtfs_delivery: UPDATE gtfs_matches SET matched_by = 'trip_id' WHERE run_no NOT NULL
gtfs_delivery: UPDATE gtfs_calendar SET friday = 0
gtfs_delivery: DELETE FROM gtfs_matches WHERE match_no = (SELECT max(match_no) FROM gtfs_matches)
gtfs_matches: UPDATE gtfs_matches SET match_no = match_no + 1000
gtfs_matches: UPDATE gtfs_matches SET row_id = (SELECT row_id FROM gtfs_matches WHERE match_no = 1)
gtfs_matches: UPDATE gtfs_matches SET run_no = 1 WHERE run_no NOT NULL
gtfs_matches: UPDATE gtfs_matches SET run_no = NULL
gtfs_compared_dates: UPDATE gtfs_compared_dates SET matched = timetabled
gtfs_compared_dates: UPDATE gtfs_compared_dates SET weekday = 6
gtfs_compared_dates: DELETE FROM gtfs_compared_dates WHERE date = 20260617
gtfs_compared_dates: INSERT INTO gtfs_compared_dates VALUES (20300101, 1, 0, 0, 0)
gtfs_route_links: UPDATE gtfs_route_links SET route_no = 99",
    );
}

#[test]
fn the_feeds_counts_in_meta_must_follow_from_its_tables() {
    let keys = "stop_count route_count trip_count stop_time_count rows_read rows_excluded warnings latest_time_s \
                first_date last_date start_date end_date date date_inferred timezone version sha256 \
                first_compared_date last_compared_date";
    for key in keys.split_whitespace() {
        assert_caught(
            "meta",
            &format!("UPDATE meta SET value = value || '0' WHERE key = 'feed_{key}'"),
        );
    }
    for name in [
        "timetable",
        "shapes",
        "transfers",
        "fares",
        "service_delivered",
    ] {
        let edit = format!(
            "UPDATE meta SET value = json_remove(value, '$.{name}') WHERE key = 'capabilities'"
        );
        assert_caught("meta", &edit);
    }
}

#[test]
fn a_file_with_no_timetable_holds_nothing_of_one() {
    for (table, edit) in [
        (
            "gtfs_services",
            "INSERT INTO gtfs_services VALUES (1, 'ALL')",
        ),
        ("meta", "INSERT INTO meta VALUES ('feed_trip_count', '7')"),
    ] {
        let folder = Folder::sample();
        folder.edit(edit);
        seal_anew(&folder);
        folder.run(&["verify"]).fails(4, &[table]);
    }
}

#[test]
fn rules_and_headways_that_were_all_excluded_are_accepted() {
    let folder = Feed::small()
        .trip("R1,ALL,T2", "A 09:00, B 09:10")
        .file(
            "frequencies",
            &[
                "trip_id,start_time,end_time,headway_secs",
                "T2,09:00:00,08:00:00,600",
            ],
        )
        .file(
            "fare_attributes",
            &["fare_id,price,currency_type,payment_method", "F,1,EUR,0"],
        )
        .file("fare_rules", &["fare_id,route_id", "F,NO-SUCH-ROUTE"])
        .sealed();
    assert_eq!(folder.select::<i64>("SELECT count(*) FROM gtfs_runs"), 1);
    assert_eq!(
        folder.select::<i64>("SELECT has_rules FROM gtfs_fare_attributes"),
        1
    );
    folder.run(&["verify"]).ok();
}

#[test]
fn the_tables_of_fares_v2_and_extra_fields_must_fit_the_feed() {
    assert_each_caught(
        "
gtfs_files: INSERT INTO gtfs_fare_products VALUES (2, 'free', NULL, NULL, NULL, '0', 'INR', 2)
gtfs_files: INSERT INTO gtfs_translations VALUES (2, 'stops', 'stop_name', 'en', 'HILL', NULL, NULL, 'Airport', 2)
gtfs_route_extras: INSERT INTO gtfs_route_extras (route_no) VALUES (999)",
    );
}
