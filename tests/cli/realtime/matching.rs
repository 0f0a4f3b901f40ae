//! Which trip a report is about.

use super::street::{EIGHT, fates, ingest, latitude, recorded, sealed, street};
use super::updates::finished;
use super::wire::{new, trip};
use crate::support::{Folder, assert_has, assert_says, words};

fn delays(folder: &Folder) -> String {
    folder.select("SELECT group_concat(trip_id || ' ' || coalesce(arrival_delay_s, '?'), ', ' ORDER BY row_id) FROM trips")
}

#[test]
fn a_trip_is_found_by_another_spelling_or_by_its_route_and_start() {
    for named in [
        trip("DAY"),
        trip("agency:day"),
        trip("day_20260115"),
        trip("4711").with(5, "r").with(2, "08:00:00"),
        new().with(5, "9").with(2, "08:00"),
        new().with(5, "r").with(2, "2026-01-15T09:00:00+01:00"),
    ] {
        assert_eq!(delays(&sealed(&[finished(named, EIGHT, 700)])), "day 700");
    }
    let night = new().with(5, "r").with(2, "00:30:00").with(3, "20260116");
    assert_eq!(
        delays(&sealed(&[finished(night, EIGHT + 59_400, 70)])),
        "night 70"
    );
}

#[test]
fn weaker_evidence_never_takes_a_trip_from_stronger() {
    let folder = sealed(&[
        finished(trip("day"), EIGHT, 700),
        finished(
            trip("relief").with(5, "r").with(2, "08:00:00"),
            EIGHT + 900,
            -880,
        ),
        // A late bus whose feed moves its start is not the next trip.
        finished(trip("day").with(5, "r").with(2, "08:20:00"), EIGHT, 701),
        finished(trip("next-day"), EIGHT, 1),
        finished(trip("next-2").with(2, "08:21:00"), EIGHT + 1260, 1),
    ]);
    assert_eq!(delays(&folder), "day 701");
    assert_eq!(
        fates(&folder, "trip_update"),
        "1 outranked, 1 several_trips, 1 unknown_trip, 2 used"
    );
}

#[test]
fn a_late_bus_on_a_block_finishes_one_trip_before_it_starts_the_next() {
    // `day` is due from 08:00 to 08:08, `next` back from 08:20 to 08:28, and `again` leaves at 08:40.
    for (departures_s, expected) in [
        (&[900, 1440, 2400][..], "day 15, next 4, again 0"),
        (&[2400], "again 0"),
    ] {
        let folder = street();
        let blocks = "route_id,service_id,trip_id,block_id\nr,thu,day,K\nr,thu,next,K\nr,thu,again,K\nr,thu,night,\nr,thu,often,\nr,thu,loop,";
        folder.write("gtfs/trips.txt", blocks);
        let again = "again,08:40:00,08:40:00,A,1\nagain,08:44:00,08:44:00,C,2\nagain,08:48:00,08:48:00,E,3\n";
        folder.write(
            "gtfs/stop_times.txt",
            [folder.read("gtfs/stop_times.txt"), again.into()].concat(),
        );
        let ping = |step: i64| {
            let legs = departures_s.iter().zip([1, -1, 1]);
            let metres = legs
                .map(|(left_s, way)| way * (250 * (step - left_s / 30)).clamp(0, 4000))
                .sum();
            format!("{},{},-1,bus,k\n", EIGHT + 30 * step, latitude(metres))
        };
        folder.write(
            "pings.csv",
            format!(
                "time,lat,lon,vehicle,block_id\n{}",
                String::from_iter((0..110).map(ping))
            ),
        );
        ingest(&folder, "--realtime pings.csv").ok();
        let minutes = "SELECT group_concat(trip_id || ' ' || ((arrival_delay_s + 30) / 60), ', ' ORDER BY row_id) FROM trips";
        assert_eq!(folder.select::<String>(minutes), expected);
        folder.run(&["verify"]).ok();
    }
}

#[test]
fn inspect_shows_how_an_archive_would_be_matched_even_if_it_would_be_refused() {
    let folder = recorded(&[
        finished(trip("day"), EIGHT, 5),
        finished(trip("x:next"), EIGHT + 1200, 5),
        finished(new().with(5, "r").with(2, "12:00:00"), EIGHT + 14_400, 5),
        finished(trip("other"), EIGHT, 1),
    ]);
    let before = folder.listing();
    let inspect =
        |arguments: &str| folder.json(&words(&format!("inspect --gtfs gtfs {arguments}")));
    let found = inspect("--realtime feed");
    assert_has!(found["archive"], { "refusal": null, "trip_count": 3, "arrival_count": 3 });
    assert_has!(found["archive"]["matched"], [
        { "by": "trip_id", "report_count": 1 }, { "by": "route_and_start", "report_count": 1 }, { "by": "respelt_trip_id", "report_count": 1 },
    ]);
    assert_has!(found["archive"]["items"][2], { "fate": "unknown_trip", "item_count": 1, "example_trip_id": "other" });
    assert_says(
        &inspect("--realtime feed/3.pb")["archive"]["refusal"],
        &["only 0%", "in force"],
    );
    let shown = folder
        .run(&words("inspect --gtfs gtfs --realtime feed/3.pb"))
        .ok();
    assert_says(&shown, &["Would be refused", "other"]);
    assert_eq!(folder.listing(), before);

    // A witness's ping that names no trip goes by the export's bus.
    let row = "day,r,bus,2026-01-15T08:00:00Z,2026-01-15T08:08:00Z,2026-01-15T08:09:00Z";
    folder.write("trips.csv", format!("trip_id,route_id,vehicle_plate,scheduled_departure,scheduled_arrival,actual_arrival\n{row}"));
    folder.write(
        "pings.csv",
        format!("time,lat,lon,vehicle\n{},51.01,-1,bus", EIGHT + 60),
    );
    assert_has!(inspect("trips.csv --realtime pings.csv")["archive"]["matched"], [{ "by": "vehicle_in_export" }]);
}

#[test]
fn a_routes_name_needs_no_accents_as_in_an_export() {
    let named = new().with(5, "linea azul").with(2, "08:00:00");
    let folder = recorded(&[finished(named, EIGHT, 40)]);
    folder.write(
        "gtfs/routes.txt",
        "route_id,route_short_name,route_type\nr,Línea Azul,3",
    );
    ingest(&folder, "--realtime feed").ok();
    assert_eq!(delays(&folder), "day 40");
}
