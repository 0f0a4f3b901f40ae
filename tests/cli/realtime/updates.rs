//! Times from TripUpdates, each worked out by hand.

use super::street::{EIGHT, fates, ingest, recorded, sealed, visits};
use super::wire::{Message, delayed, new, snapshot, stop, trip, update};
use crate::support::{assert_has, assert_says};

/// The feed every 30 s, while a trip due out at `due_out` runs 50 s late. Each stop leaves it once the bus has passed.
pub fn predicting(
    named: &Message,
    due_out: i64,
    listed: impl Fn(i64, i64) -> Message,
) -> Vec<Message> {
    let at_step = |step: i64| {
        let now = due_out + 30 * step;
        let times = (1..=5).map(|sequence| (sequence, due_out + 120 * (sequence - 1) + 50));
        let ahead: Vec<Message> = times
            .filter(|stop| stop.1 > now)
            .map(|(sequence, time)| listed(sequence, time))
            .collect();
        snapshot(
            now,
            &Vec::from_iter((!ahead.is_empty()).then(|| update(named.clone(), None, &ahead))),
        )
    };
    (0..20).map(at_step).collect()
}

/// One snapshot, ten minutes on, that gives both ends as past.
pub fn finished(named: Message, due_out: i64, delay_s: i64) -> Message {
    let now = due_out + 600 + delay_s;
    snapshot(
        now,
        &[update(
            named,
            Some(now),
            &[stop(1, due_out), stop(5, due_out + 480 + delay_s)],
        )],
    )
}

#[test]
fn a_forecast_counts_only_where_its_stop_is_seen_to_leave_the_feed() {
    let whole = predicting(&trip("day"), EIGHT, stop);
    let folder = sealed(&whole);
    assert_eq!(visits(&folder, "day"), "50p 50p 50p 50p 50p");
    // The last snapshot to list a stop was 20 s before the bus was due, and the next 10 s after.
    assert_eq!(
        folder.select::<String>("SELECT group_concat(DISTINCT uncertainty_s) FROM stop_visits"),
        "20"
    );

    // The recorder is off while the bus passes C, and for good before it reaches E.
    let folder = sealed(&[&whole[..9], &whole[13..16]].concat());
    assert_eq!(visits(&folder, "day"), "50p 50p ? 50p ?");
    assert_eq!(
        folder.select::<String>("SELECT code FROM flags"),
        "arrival_not_seen"
    );

    // The tracker dies just before C, and the feed drops the trip.
    let folder = sealed(&[&whole[..10], &[snapshot(EIGHT + 300, &[])]].concat());
    assert_eq!(visits(&folder, "day"), "50p 50p ? ? ?");
}

#[test]
fn a_forecast_does_not_become_an_observation_by_growing_old() {
    let all: Vec<Message> = (1..=5)
        .map(|sequence| stop(sequence, EIGHT + 120 * (sequence - 1) + 5))
        .collect();
    for heard_at in [None, Some(EIGHT - 600)] {
        let frozen =
            |step: i64| snapshot(EIGHT + 30 * step, &[update(trip("day"), heard_at, &all)]);
        let folder = recorded(&(-2..30).map(frozen).collect::<Vec<_>>());
        ingest(&folder, "--realtime feed")
            .fails(1, &["32 trip updates set aside as forecast_only"]);
    }
}

#[test]
fn delays_need_no_times_and_hold_for_the_stops_that_follow() {
    let folder = sealed(&predicting(&trip("day"), EIGHT, |sequence, _| {
        delayed(sequence, 50)
    }));
    assert_eq!(visits(&folder, "day"), "50p 50p 50p 50p 50p");

    // B is never listed, and takes A's delay.
    let listing = |at, sequence, delay_s| {
        snapshot(
            EIGHT + at,
            &[update(trip("day"), None, &[delayed(sequence, delay_s)])],
        )
    };
    let folder = sealed(&[listing(90, 1, 91), listing(170, 3, 100)]);
    assert_eq!(visits(&folder, "day"), "91p ? ? ? ?");
    let folder = sealed(&[listing(91, 1, 91), listing(100, 2, 100), listing(190, 4, 0)]);
    assert_eq!(visits(&folder, "day"), "91r 100p ? ? ?");
}

#[test]
fn a_loop_is_followed_by_its_stop_ids_alone() {
    let by_id = |sequence: i64, time| {
        let event = new().number(2, time);
        new()
            .with(4, &"ABCBA"[sequence as usize - 1..][..1])
            .with(2, &event)
            .with(3, &event)
    };
    assert_eq!(
        visits(
            &sealed(&predicting(&trip("loop"), EIGHT + 4 * 3600, by_id)),
            "loop"
        ),
        "50p 50p 50p 50p 50p"
    );
}

#[test]
fn a_trip_is_found_after_midnight_by_headway_and_by_its_route() {
    let half_past_midnight = EIGHT + 16 * 3600 + 1800;
    // With no date, its service day, or the calendar's.
    for named in [
        trip("night"),
        trip("night").with(3, "20260115"),
        trip("night").with(3, "20260116"),
    ] {
        let folder = sealed(&[finished(named, half_past_midnight, 70)]);
        assert_eq!(
            folder.select::<String>("SELECT service_date || ' ' || arrival_delay_s FROM trips"),
            "2026-01-15 70"
        );
    }
    let ten = EIGHT + 7200;
    let folder = sealed(&[
        finished(trip("often").with(2, "10:00:00"), ten, 10),
        finished(
            trip("often").with(2, "10:11:00").number(4, 2),
            ten + 660,
            700,
        ),
        finished(trip("often"), ten + 1200, 0),
        finished(
            new()
                .with(5, "r")
                .number(6, 0)
                .with(2, "08:00:00")
                .with(3, "20260115"),
            EIGHT,
            30,
        ),
    ]);
    assert_eq!(
        folder.select::<String>(
            "SELECT group_concat(trip_id || ' ' || coalesce(arrival_delay_s, status), ', ') FROM trips"
        ),
        "day 30, often@10:00:00 not_in_service, often@10:11:00 not_in_service"
    );
    assert_eq!(fates(&folder, "trip_update"), "1 no_start_time, 3 used");
    assert_has!(folder.json(&["delivered"]), { "observed_count": 1, "not_in_service_count": 2, "untimetabled_count": 0 });
}

#[test]
fn cancelled_added_and_skipped() {
    let skipped = |sequence| new().number(1, sequence).number(5, 1);
    let folder = sealed(&[
        snapshot(
            EIGHT - 900,
            &[
                update(trip("day").number(4, 3), None, &[]),
                update(trip("next").number(4, 3), None, &[]),
            ],
        ),
        // The first is put back, and misses out C.
        snapshot(
            EIGHT + 600,
            &[
                update(
                    trip("day"),
                    None,
                    &[stop(1, EIGHT), skipped(3), stop(5, EIGHT + 500)],
                ),
                update(trip("next").number(4, 3), None, &[]),
            ],
        ),
        snapshot(
            EIGHT + 630,
            &[
                update(
                    trip("extra").number(4, 1).with(5, "r"),
                    None,
                    &[stop(1, EIGHT)],
                ),
                update(trip("next").number(4, 3), None, &[]),
            ],
        ),
        snapshot(
            EIGHT + 15_000,
            &[update(
                trip("loop"),
                None,
                &[stop(1, EIGHT + 14_410), skipped(5)],
            )],
        ),
    ]);
    assert_eq!(visits(&folder, "day"), "0r ? skipped ? 20r");
    assert_eq!(
        folder.select::<String>("SELECT group_concat(trips.trip_id || ' ' || status || coalesce(' ' || code, ''), ', ' ORDER BY row_id) FROM trips LEFT JOIN flags USING (row_id)"),
        "extra not_in_service unscheduled_trip, day clean, next cancelled, loop flagged short_of_last_stop"
    );
    assert_has!(folder.json(&["route", "9"]), { "trip_count": 1, "cancelled_count": 1 });
}

#[test]
fn answers_say_that_they_are_derived_and_count_what_is_too_close_to_call() {
    // On four Thursdays, the last stop is forecast 30 s ahead and then leaves the feed.
    let unsure = |(week, delay_s): (i64, i64)| {
        let arrived = EIGHT + week * 7 * 86_400 + 480 + delay_s;
        [
            snapshot(
                arrived - 30,
                &[update(trip("day"), None, &[stop(5, arrived)])],
            ),
            snapshot(arrived, &[]),
        ]
    };
    // Late is from 600 s, and each is good to 30 s: 570 could be late, and 629 on time.
    let snapshots: Vec<Message> = (0..).zip([569, 570, 629, 630]).flat_map(unsure).collect();
    let folder = sealed(&snapshots);
    let answer = folder.json(&["route", "9"]);
    assert_has!(answer, { "trip_count": 4, "late_count": 2, "too_close_count": 2 });
    // At a target of half, that is 1 on time at worst and 3 at best.
    ingest(&folder, "--realtime feed --target 50 --min-trips 4").ok();
    let challenge = folder.json(&["challenge", "9"]);
    assert_has!(challenge, { "verdict": "undetermined", "holds_for_thresholds": { "from_s": 541, "to_s": 600 } });
    assert_has!(folder.json(&["route", "9", "--threshold", "9"]), { "verdict": "missed_target" });
    assert_has!(folder.json(&["route", "9", "--threshold", "10.5"]), { "verdict": "met_target" });
    assert_says(&answer["summary"], &["derived", "2 trips are too close"]);
    assert_has!(folder.json(&["route", "9", "--threshold", "5"]), { "too_close_count": 0 });
    assert_says(
        &folder.json(&["along"])["caveats"],
        &["derived from a realtime archive"],
    );
}

#[test]
fn a_gap_in_the_archive_is_no_missed_trip() {
    let folder = sealed(&predicting(&trip("day"), EIGHT, stop));
    let coverage = folder.json(&["coverage"]);
    assert_has!(coverage, { "timetabled_count": 10, "recorded_count": 1, "in_gap_count": 9, "seen_count": 1, "arrival_count": 1 });
    assert_has!(coverage["hours"], [
        { "hour": "08:00", "timetabled_count": 2, "in_gap_count": 1, "seen_count": 1 },
        { "hour": "10:00", "timetabled_count": 6, "in_gap_count": 6, "seen_count": 0 },
        { "hour": "12:00" }, { "hour": "24:00" },
    ]);
    assert_has!(coverage["recordings"], [{ "from": "2026-01-15T08:00:00+00:00", "to": "2026-01-15T08:10:00+00:00" }]);
    assert_says(&folder.json(&["delivered"])["caveats"], &["no missed trip"]);
    ingest(&folder, "--realtime feed --unmeasured against").fails(2, &["gap in the archive"]);
    for event in ["absent", "unmeasured"] {
        folder.write("contract.toml", format!("name = 'x'\ncurrency = 'GBP'\nparty = 'route'\nperiod = 'month'\n[[trip_charge]]\nclause = '1'\nevent = '{event}'\namount = 5"));
        ingest(&folder, "--realtime feed --contract contract.toml")
            .fails(1, &["gap in the recording"]);
    }
}

#[test]
fn damaged_and_foreign_snapshots_are_counted_and_skipped() {
    let good = finished(trip("day"), EIGHT, 5);
    let folder = sealed(&[
        good.clone(),
        good.clone(),
        Message(good.0[..good.0.len() - 3].to_vec()),
        Message(b"<html>502 Bad Gateway</html>".to_vec()),
        Message(vec![0x1f, 0x8b, 8, 0]),
        Message(Vec::new()),
        new().with(1, new().with(1, "2.0")),
        new().with(1, new().with(1, "2.0").number(2, 1).number(3, EIGHT)),
        snapshot(EIGHT, &[new().with(1, "alert").with(5, "")]),
    ]);
    assert_eq!(
        fates(&folder, "snapshot"),
        "1 differential, 1 no_buses, 1 no_time, 1 repeated, 4 unreadable, 1 used"
    );
    assert_eq!(visits(&folder, "day"), "0r ? ? ? 5r");
}

#[test]
fn an_archive_that_does_not_fit_is_refused_with_the_share_that_did() {
    let folder = recorded(&[
        finished(trip("day"), EIGHT, 5),
        finished(trip("day").with(3, "20260120"), EIGHT + 5 * 86_400, 0),
        finished(trip("other"), EIGHT, 1),
        finished(trip("another"), EIGHT, 2),
    ]);
    ingest(&folder, "--realtime feed")
        .fails(1, &["only 25%", "1 of 4", "\"another\"", "--accept-faults"]);
    assert!(!folder.path("trips.db").exists());
    ingest(&folder, "feed/0.pb").fails(2, &["Put --realtime before it"]);
    ingest(&folder, "--realtime feed --accept-faults").ok();
    assert_eq!(
        fates(&folder, "trip_update"),
        "1 not_that_day, 2 unknown_trip, 1 used"
    );
    folder
        .run(&[
            "ingest",
            "trips.db",
            "--realtime",
            "absent",
            "--db",
            "other.db",
        ])
        .fails(1, &["absent"]);
}
