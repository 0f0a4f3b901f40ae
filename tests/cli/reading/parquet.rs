//! Parquet's types, as pyarrow and fastparquet write them. Each file has five trips that arrive 15 minutes late.

use super::{case, delays, trips};
use crate::support::{Folder, assert_has, column};

fn sealed(name: &str, flags: &[&str]) -> Folder {
    Folder::ingested(&[&[&*case(&format!("parquet/{name}.parquet"))], flags].concat())
}

#[test]
fn an_evening_is_filed_by_the_zone_that_its_writer_noted() {
    for name in ["zoned", "zoned-int96", "zoned-offset", "zoned-fastparquet"] {
        let trips = trips(&sealed(name, &[]));
        assert_eq!(column(&trips, "service_date"), ["2026-06-15"; 5], "{name}");
        assert_has!(trips[0], { "status": "clean", "actual_arrival": "2026-06-15T18:45:00-07:00" });
    }
}

/// Only the file that is signed as Spark's holds these times in UTC.
#[test]
fn int96_is_an_instant_only_where_its_writer_says_so() {
    for name in ["plain", "brotli", "int96", "int96-bare", "int96-spark"] {
        let folder = sealed(name, &["--timezone", "Europe/London"]);
        assert_eq!(delays(&folder), [Some(15.0); 5], "{name}");
        let arrived: String =
            folder.select("SELECT datetime(min(actual_arrival_unix), 'unixepoch') FROM trips");
        assert_eq!(arrived, "2026-06-15 07:45:00", "{name}");
    }
}

#[test]
fn ids_read_as_they_would_in_text() {
    assert_has!(trips(&sealed("decimal", &[]))[0], { "trip_id": "101", "route_id": "7", "booked_seats": 30 });
    assert_has!(trips(&sealed("uuid", &[]))[0], { "trip_id": "a1b2c3d4-e5f6-4a8b-9c8d-9e0fa0b1a280" });
}

/// Two trips, whose ids are bytes that are not text. The first has no bus, and each delay is a duration.
#[test]
fn a_struct_gives_a_column_for_each_of_its_fields() {
    let folder = Folder::new();
    folder.write(
        "nested.toml",
        r#"[columns]
        trip_id = "trip.id"
        route_id = "trip.route.id"
        vehicle_plate = "bus.plate"
        scheduled_arrival = "arrival.due"
        actual_arrival = { column = "arrival.delay", encoding = "delay_seconds" }"#,
    );
    let export = case("parquet/nested.parquet");
    folder
        .run(&["ingest", &export, "--profile", "nested.toml"])
        .ok();
    assert_has!(super::trip(&folder, "ff01"), {
        "route_id": "70", "vehicle_plate": null, "actual_arrival": "2026-06-15T18:45:00-07:00",
    });
    assert_has!(super::trip(&folder, "fe01"), { "route_id": "7.5", "vehicle_plate": "AB1", "arrival_delay_min": -2 });
}
