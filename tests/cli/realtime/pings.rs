//! Times from positions, each worked out by hand.

use super::street::{EIGHT, fates, ingest, latitude, sealed, street, visits};
use super::wire::{position, snapshot, trip};
use crate::support::{Folder, assert_has};

/// Seconds after 08:00, and metres up the street.
type Track = Vec<(i64, i64)>;

/// It leaves A at 08:00 and does 10 m/s without stopping, so it is 30 m past each stop 3 s after it.
fn steady() -> Track {
    (-2..=15)
        .map(|step| (30 * step, (300 * step).clamp(0, 4000)))
        .collect()
}

/// It is due at each stop 20 s later than it gets there. At E, the pings have it go the last 100 m in 30 s.
const STEADY: &str = "3i -17i -37i -57i -69i";

fn rows(trip_id: &str, bus: &str, track: &[(i64, i64)]) -> String {
    track
        .iter()
        .map(|(after_s, metres)| {
            format!(
                "{},{trip_id},{bus},{},-1\n",
                EIGHT + after_s,
                latitude(*metres)
            )
        })
        .collect()
}

fn with_pings(rows: &str) -> Folder {
    let folder = street();
    folder.write(
        "pings.csv",
        format!("timestamp,trip_id,vehicle_id,lat,lon\n{rows}"),
    );
    folder
}

fn of_table(rows: &str) -> Folder {
    let folder = with_pings(rows);
    ingest(&folder, "--realtime pings.csv").ok();
    folder
}

#[test]
fn a_stop_is_timed_between_the_pings_on_either_side() {
    let folder = of_table(&rows("day", "7", &steady()));
    assert_eq!(visits(&folder, "day"), STEADY);
    // The further ping, and 10 s for the 30 m. At A the tracker may have been frozen for a minute, and E counts from the
    // first ping within 150 m.
    assert_eq!(
        folder.select::<String>("SELECT group_concat(uncertainty_s, ' ') FROM stop_visits"),
        "73 27 33 37 40"
    );

    let as_snapshot = |&(after_s, metres): &(i64, i64)| {
        snapshot(
            EIGHT + after_s + 5,
            &[position(
                trip("day"),
                "7",
                EIGHT + after_s,
                latitude(metres),
                -1.0,
            )],
        )
    };
    assert_eq!(
        visits(
            &sealed(&steady().iter().map(as_snapshot).collect::<Vec<_>>()),
            "day"
        ),
        STEADY
    );
}

#[test]
fn nothing_is_extrapolated_or_timed_across_a_gap() {
    let mut track = steady();
    track.retain(|&(after_s, _)| (60..=120).contains(&after_s) || (270..=360).contains(&after_s));
    assert_eq!(
        visits(&of_table(&rows("day", "7", &track)), "day"),
        "? -17i ? -57i ?"
    );
}

#[test]
fn pings_that_jump_stall_or_sit_at_zero_are_set_aside() {
    let mut track = steady();
    track[4].1 = 3500;
    // Frozen at 1,500 m from 150 s to 270 s.
    (8..=11).for_each(|place| track[place].1 = 1500);
    let faults = format!(
        "{0},day,7,0,0\n{0},day,7,51.031,-1.008\nsoon,day,7,51,-1\n{0},day\n{0},,7,51,-1\n",
        EIGHT + 345
    );
    let folder =
        of_table(&(rows("day", "7", &track) + &rows("day", "7", &[(0, 0), (20_000, 0)]) + &faults));
    assert_eq!(visits(&folder, "day"), "3i -17i ? -57i -69i");
    let fates = fates(&folder, "ping");
    for fate in [
        "1 far_from_schedule",
        "1 jumped",
        "1 no_position",
        "1 no_time",
        "1 no_trip",
        "1 off_route",
        "1 repeated",
        "4 stalled",
        "1 unreadable",
    ] {
        assert!(fates.contains(fate), "{fate} is not in {fates}");
    }
    assert_eq!(
        folder.select::<i64>("SELECT sum(item_count) FROM archive_items"),
        25
    );
}

#[test]
fn a_layover_is_neither_an_early_start_nor_a_late_arrival() {
    // It calls at A, waits at a stand up the street, and comes back. At the end it stands at E for ten minutes.
    let mut track = vec![(-600, 0), (-570, 200)];
    track.extend((-18..-3).map(|step| (30 * step, 400)));
    track.push((-90, 200));
    let to_the_stand = track[..17].to_vec();
    track.extend(steady());
    track.extend((16..36).map(|step| (30 * step, 4000)));
    assert_eq!(visits(&of_table(&rows("day", "7", &track)), "day"), STEADY);
    assert_eq!(
        visits(&of_table(&rows("day", "7", &to_the_stand)), "day"),
        "? ? ? ? ?"
    );
}

#[test]
fn a_bus_that_takes_its_next_trips_id_early_still_arrives() {
    let track = steady();
    let folder = of_table(&(rows("day", "7", &track[..14]) + &rows("next", "7", &track[14..])));
    assert_eq!(visits(&folder, "day"), STEADY);
}

#[test]
fn a_bus_swapped_in_mid_trip_finishes_it() {
    // The first breaks down at 1,500 m and goes on reporting. The second sets out from there 10 minutes later.
    let broken: Track = (-2..40)
        .map(|step| (30 * step, (300 * step).clamp(0, 1500)))
        .collect();
    let relief: Track = steady()[7..]
        .iter()
        .map(|&(after_s, metres)| (after_s + 600, metres))
        .collect();
    let folder = of_table(&(rows("day", "7", &broken) + &rows("day", "8", &relief)));
    assert_eq!(visits(&folder, "day"), "3i -17i 563i 543i 531i");
    assert_eq!(
        folder.select::<String>("SELECT vehicle_plate FROM trips"),
        "8"
    );

    // Two that both run all of it cannot be told apart.
    let behind: Track = steady()
        .iter()
        .map(|&(after_s, metres)| (after_s + 600, metres))
        .collect();
    assert_eq!(
        visits(
            &of_table(&(rows("day", "7", &steady()) + &rows("day", "8", &behind))),
            "day"
        ),
        "? ? ? ? ?"
    );
}

#[test]
fn a_loop_is_timed_on_its_first_lap_and_each_call_on_its_own_side() {
    // Out to C and back at 10 m/s, three minutes at A, and round again under the same id.
    let lap = |from_s: i64| {
        (-3..=26).map(move |step: i64| {
            (
                from_s + 20 * step,
                (2000 - (200 * step - 2000).abs()).max(0),
            )
        })
    };
    let track: Track = lap(14_400).chain(lap(15_000)).collect();
    assert_eq!(
        visits(&of_table(&rows("loop", "7", &track)), "loop"),
        "3i -17i -37i -57i -83i"
    );
}

#[test]
fn any_layout_is_read_through_a_profile() {
    let folder = street();
    let row = |&(after_s, metres): &(i64, i64)| {
        let clock = 8 * 3600 + after_s;
        let north = latitude(metres).to_string().replace('.', ",");
        format!(
            "15.01.2026;{:02}:{:02}:{:02};day;7;{north};-1\n",
            clock / 3600,
            clock / 60 % 60,
            clock % 60
        )
    };
    folder.write(
        "log.csv",
        "Tag;Zeit;Fahrt;Wagen;Nord;Ost\n".to_owned()
            + &steady().iter().map(row).collect::<String>(),
    );
    ingest(&folder, "--realtime log.csv").fails(
        1,
        &["log.csv", "a column for the time", "\"Zeit\"", "[pings]"],
    );
    folder.write("log.toml", "[pings]\ntime = ['Tag', 'Zeit']\npattern = '%d.%m.%Y %H:%M:%S'\nlatitude = 'Nord'\nlongitude = 'Ost'\nvehicle = 'Wagen'\ntrip_id = 'Fahrt'");
    ingest(&folder, "--realtime log.csv --profile log.toml").ok();
    assert_eq!(visits(&folder, "day"), STEADY);
    folder.run(&["verify", "--source", "log.csv", "gtfs"]).ok();
}

#[test]
fn swapped_coordinates_are_refused() {
    let folder = street();
    folder.write(
        "pings.csv",
        format!(
            "timestamp,trip_id,vehicle_id,lon,lat\n{}",
            rows("day", "7", &steady())
        ),
    );
    ingest(&folder, "--realtime pings.csv").fails(1, &["only 0%", "swapped"]);
}

#[test]
fn pings_with_no_trip_id_go_by_the_exports_vehicle_and_times() {
    // The bus left on time, stood for 15 minutes at 1,500 m, and reached E at 08:21:51.
    let held_up = |step: i64| {
        (
            30 * step,
            (300 * step).clamp(0, 1500) + (300 * (step - 35)).clamp(0, 2500),
        )
    };
    let folder = with_pings(&rows(
        "",
        "bus-7",
        &(-2..50).map(held_up).collect::<Track>(),
    ));
    ingest(&folder, "--realtime pings.csv").fails(1, &["no_trip", "add an export"]);

    let export = |arrived: &str, zone: &str| {
        let times = ["08:00:00", "08:00:00", "08:08:00", arrived]
            .map(|clock| format!("2026-01-15T{clock}{zone}"))
            .join(",");
        folder.write("trips.csv", format!("trip_id,route_id,vehicle_plate,scheduled_departure,actual_departure,scheduled_arrival,actual_arrival\nT1,9,BUS-7,{times}"));
        ingest(&folder, "trips.csv --realtime pings.csv")
    };
    // The arrival is good to 40 s, and a minute more is allowed.
    export("08:20:11", "Z").ok();
    assert_has!(folder.json(&["witness"]), { "witnessed_count": 1, "contradicted_count": 0 });
    export("08:20:10", "Z").ok();
    assert_has!(folder.json(&["witness"]), { "contradicted_count": 1, "hidden_late_count": 0 });
    export("08:09:00", "Z").ok();
    assert_has!(folder.json(&["witness"]), { "hidden_late_count": 1, "trips": [{
        "trip_id": "T1", "is_late": false, "is_late_by_positions": true, "departure": { "is_contradicted": false },
        "arrival": { "by_positions": "2026-01-15T08:21:51+00:00", "gap_s": 771, "uncertainty_s": 40, "basis": "interpolated" },
    }] });
    assert_has!(folder.json(&["route", "9"]), { "late_count": 0, "doubts": [{ "code": "differs_from_positions", "suspect_count": 1 }] });
    export("08:09:00", "").fails(1, &["--timezone Europe/London"]);
}

#[test]
fn a_ping_may_name_its_trip_in_either_column_or_by_the_exports_own_id() {
    let folder = street();
    let header = "timestamp,trip_id_scheduled,trip_id_performed,vehicle_id,lat,lon";
    folder.write(
        "pings.csv",
        format!("{header}\n{}", rows(",day", "7", &steady())),
    );
    ingest(&folder, "--realtime pings.csv").fails(1, &["added_trip", "trip_id_performed"]);
    folder.write("pings.toml", "[pings]\ntrip_id = 'trip_id_performed'");
    ingest(&folder, "--realtime pings.csv --profile pings.toml").ok();
    assert_eq!(visits(&folder, "day"), STEADY);

    folder.write(
        "pings.csv",
        format!("{header}\n{}", rows(",T1", "7", &steady())),
    );
    let times = ["08:00", "08:08", "08:07"]
        .map(|clock| format!("2026-01-15T{clock}:00Z"))
        .join(",");
    folder.write("trips.csv", format!("trip_id,route_id,device_id,scheduled_departure,scheduled_arrival,actual_arrival\nT1,9,7,{times}"));
    ingest(&folder, "trips.csv --realtime pings.csv").ok();
    assert_has!(folder.json(&["witness"]), { "witnessed_count": 1, "unseen_arrival_count": 0, "contradicted_count": 0 });
}
