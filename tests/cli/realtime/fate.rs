//! Whether a trip was seen, cancelled or altered, in feeds that are each worked out by hand.

use serde_json::json;

use super::street::{EIGHT, fates, ingest, recorded, sealed, visits};
use super::updates::{finished, predicting};
use super::wire::{Message, delayed, new, snapshot, stop, trip, update};
use crate::support::{Folder, assert_has, repo};

const WEEK_S: i64 = 7 * 86_400;

fn statuses(folder: &Folder) -> String {
    folder.select("SELECT group_concat(trip_id || ' ' || substr(service_date, 9) || ' ' || status, ', ' ORDER BY row_id) FROM trips")
}

fn cancelling(id: &str, at: i64) -> Message {
    snapshot(at, &[update(trip(id).number(4, 3), None, &[])])
}

#[test]
fn a_feed_that_falls_back_on_the_timetable_shows_no_arrival() {
    // The bus is 200 s late until its tracker dies after A. The feed then walks the trip to its end on time.
    let at_step = |step: i64| {
        let now = EIGHT + 30 * step;
        let delay_s = if step < 8 { 200 } else { 0 };
        let ahead = (1..=5).filter(|sequence| EIGHT + 120 * (sequence - 1) + delay_s > now);
        let ahead = Vec::from_iter(ahead.map(|sequence| delayed(sequence, delay_s)));
        snapshot(
            now,
            &Vec::from_iter((!ahead.is_empty()).then(|| update(trip("day"), None, &ahead))),
        )
    };
    assert_eq!(
        visits(&sealed(&Vec::from_iter((0..20).map(at_step))), "day"),
        "200p ? ? ? ?"
    );

    // A bus that catches up its last 50 s is on time, and not lost.
    let catching_up = predicting(&trip("day"), EIGHT, |sequence, time| {
        stop(sequence, time - 50 * i64::from(sequence == 5))
    });
    assert_eq!(visits(&sealed(&catching_up), "day"), "50p 50p 50p 50p 0p");

    // Nor does the timetable replace what was reported.
    let reverted = snapshot(
        EIGHT + 3000,
        &[update(trip("day"), None, &[stop(5, EIGHT + 480)])],
    );
    assert_eq!(
        visits(
            &sealed(&[finished(trip("day"), EIGHT, 700), reverted]),
            "day"
        ),
        "0r ? ? ? 700r"
    );
}

#[test]
fn a_trip_that_is_listed_long_before_it_runs_is_not_yesterdays() {
    let early = |at| snapshot(at, &[update(trip("loop"), None, &[delayed(5, 30)])]);
    let folder = recorded(&[
        early(EIGHT - 8 * 3600 + 60),
        finished(trip("day"), EIGHT, 5),
    ]);
    let daily = "service_id,monday,tuesday,wednesday,thursday,friday,saturday,sunday,start_date,end_date\nthu,1,1,1,1,1,1,1,20260101,20261231";
    folder.write("gtfs/calendar.txt", daily);
    ingest(&folder, "--realtime feed").ok();
    assert_eq!(statuses(&folder), "day 15 clean");

    // A cancellation with no date is still in the feed at 2 the next morning, and at 7.
    for (number, hours) in [0, 5, 13, 18, 23].into_iter().enumerate() {
        folder.write(
            &format!("later/{number}.pb"),
            cancelling("next", EIGHT + 1800 + 3600 * hours),
        );
    }
    ingest(&folder, "--realtime feed later").ok();
    assert_eq!(statuses(&folder), "day 15 clean, next 15 cancelled");
}

#[test]
fn a_withdrawn_cancellation_is_unmeasured_and_one_after_the_arrival_is_nothing() {
    let folder = sealed(&[
        cancelling("next", EIGHT - 3600),
        snapshot(EIGHT - 3570, &[]),
        finished(trip("day"), EIGHT, 5),
        cancelling("day", EIGHT + 1300),
        cancelling("day", EIGHT + WEEK_S),
    ]);
    assert_eq!(
        statuses(&folder),
        "day 15 clean, next 15 flagged, day 22 cancelled"
    );
    assert_eq!(fates(&folder, "trip_update"), "3 used, 1 withdrawn");
}

#[test]
fn pings_overrule_a_cancellation_only_by_showing_the_run() {
    for (metres, expected) in [(4000, "day 15 clean"), (2500, "day 15 cancelled")] {
        let folder = recorded(&[cancelling("day", EIGHT + 200)]);
        let ping = |step: i64| {
            format!(
                "{},{},-1,day\n",
                EIGHT + 30 * step,
                super::street::latitude((250 * step).clamp(0, metres))
            )
        };
        folder.write(
            "feed/pings.csv",
            format!(
                "time,lat,lon,trip_id\n{}",
                String::from_iter((-1..19).map(ping))
            ),
        );
        ingest(&folder, "--realtime feed").ok();
        assert_eq!(statuses(&folder), expected);
    }
}

#[test]
fn an_altered_trip_numbers_its_stops_afresh() {
    let call = |sequence, id: &str, after_s| stop(sequence, EIGHT + after_s).with(4, id);
    let calls = [
        call(1, "A", 10),
        call(2, "new", 200),
        call(3, "D", 400),
        call(4, "E", 520),
    ];
    let at_ten = |named| sealed(&[snapshot(EIGHT + 600, &[update(named, None, &calls)])]);
    assert_eq!(
        visits(&at_ten(trip("day").number(4, 5)), "day"),
        "10r skipped skipped 40r 40r"
    );
    assert_eq!(
        visits(&at_ten(new().with(7, new().with(2, "day"))), "day"),
        "10r ? ? 40r 40r"
    );
}

#[test]
fn buses_that_bunch_are_held_to_the_headway_and_not_to_their_own_starts() {
    let run = |minute: i64| {
        let named = trip("often").with(2, format!("10:{minute:02}:00"));
        finished(named, EIGHT + 7200 + 60 * minute, 5)
    };
    let folder = sealed(&[0, 2, 20, 22, 40].map(run));
    // Gaps of 2, 18, 2 and 18 minutes make riders wait 8.2, where gaps of 10 would make it 5.
    assert_has!(folder.json(&["headways", "9", "--stop", "A"]), { "scheduled_wait_s": 300.0, "actual_wait_s": 492.0 });
}

fn modified(id: &str) -> Message {
    new().with(7, new().with(1, "works").with(2, id))
}

/// On Thursday the 15th, `day` leaves out the stops from `first` to `last`, and is then `delay_s` behind.
fn detour(first: i64, last: i64, delay_s: i64) -> Message {
    let [first, last] = [first, last].map(|sequence| new().number(1, sequence));
    let change = new().with(1, first).with(2, last).number(3, delay_s);
    let detour = new()
        .with(1, new().with(1, "day"))
        .with(3, "20260115")
        .with(4, change);
    snapshot(EIGHT - 3600, &[new().with(1, "works").with(8, detour)])
}

/// With `next` seen to arrive, so that the archive is never refused.
fn beside_another(snapshots: &[Message]) -> Folder {
    sealed(&[snapshots, &[finished(trip("next"), EIGHT + 1200, 5)]].concat())
}

#[test]
fn a_stop_that_a_detour_leaves_out_takes_no_time_from_a_plain_update() {
    let plain = predicting(&trip("day"), EIGHT, stop);
    let cut_short = sealed(&[&plain[..], &[detour(4, 5, 0)]].concat());
    assert_eq!(visits(&cut_short, "day"), "50p 50p 50p ? ?");
    assert_eq!(statuses(&cut_short), "day 15 flagged");

    let as_json = |date: &str| {
        let folder = recorded(&plain);
        let detour = json!({
            "selectedTrips": [{ "tripIds": ["day"] }], "serviceDates": [date],
            "modifications": [{
                "startStopSelector": { "stopId": "B" }, "endStopSelector": { "stopId": "D" },
                "replacementStops": [{ "stopId": "C" }],
            }],
        });
        let feed = json!({ "header": { "timestamp": EIGHT }, "entity": [{ "id": "works", "tripModifications": detour }] });
        folder.write("feed/detours.json", feed.to_string());
        ingest(&folder, "--realtime feed").ok();
        visits(&folder, "day")
    };
    assert_eq!(as_json("20260115"), "50p ? 50p ? 50p");
    assert_eq!(as_json("20260122"), "50p 50p 50p 50p 50p");

    // The detour itself was not recorded, and the trip's other update ends at C.
    let calls = [
        stop(1, EIGHT + 50).with(4, "A"),
        stop(2, EIGHT + 290).with(4, "C"),
    ];
    let twin = snapshot(EIGHT + 300, &[update(modified("day"), None, &calls)]);
    assert!(visits(&sealed(&[&plain[..], &[twin]].concat()), "day").ends_with("? ?"));
}

#[test]
fn an_altered_trip_with_no_bus_that_repeats_its_new_timetable_was_not_seen() {
    // E is due at 08:08, and by the new timetable at 08:11.
    let at_e = |named: Message, event: Message| {
        let call = new().number(1, 5).with(2, event).with(4, "E");
        snapshot(EIGHT + 900, &[update(named, None, &[call])])
    };
    let time = |after_s: i64| new().number(2, EIGHT + 660 + after_s);
    for (after_s, expected) in [(0, "? ? ? ? ?"), (20, "? ? ? ? 200r")] {
        let replaced = trip("day").number(4, 5);
        for snapshots in [
            vec![at_e(replaced, time(after_s).number(4, EIGHT + 660))],
            vec![at_e(modified("day"), time(after_s).number(1, after_s))],
            vec![at_e(modified("day"), time(after_s)), detour(2, 3, 180)],
            vec![at_e(trip("day"), time(after_s)), detour(2, 3, 180)],
        ] {
            assert_eq!(visits(&beside_another(&snapshots), "day"), expected);
        }
    }
}

#[test]
fn a_modified_trips_numbers_place_no_stop() {
    let numbered = snapshot(
        EIGHT + 1500,
        &[update(modified("day"), None, &[stop(5, EIGHT + 1400)])],
    );
    let folder = beside_another(&[numbered]);
    assert_eq!(statuses(&folder), "day 15 flagged, next 15 clean");
    assert_eq!(fates(&folder, "trip_update"), "1 unknown_stops, 1 used");

    // Two stops are added, so the loop's first call at B has the number that its second has in the timetable.
    let noon = EIGHT + 4 * 3600;
    let calls = [
        (1, "A", 10),
        (2, "X", 100),
        (3, "Y", 200),
        (4, "B", 300),
        (5, "C", 420),
        (6, "B", 540),
        (7, "A", 660),
    ];
    let calls = calls.map(|(sequence, id, after_s)| stop(sequence, noon + after_s).with(4, id));
    let folder = sealed(&[snapshot(
        noon + 900,
        &[update(modified("loop"), None, &calls)],
    )]);
    assert_eq!(visits(&folder, "loop"), "10r 180r 180r 180r 180r");
}

#[test]
fn a_modified_trips_cancellation_has_the_date_of_its_selector() {
    let cancelled = |date: &str, at| {
        let named = new()
            .with(7, new().with(2, "day").with(4, date))
            .number(4, 3);
        snapshot(at, &[update(named, None, &[])])
    };
    let folder = recorded(&[
        cancelled("20260115", EIGHT),
        cancelled("20260116", EIGHT + 86_400 - 3600),
    ]);
    let two_days = "service_id,monday,tuesday,wednesday,thursday,friday,saturday,sunday,start_date,end_date\nthu,0,0,0,1,1,0,0,20260101,20261231";
    folder.write("gtfs/calendar.txt", two_days);
    ingest(&folder, "--realtime feed").ok();
    assert_eq!(statuses(&folder), "day 15 cancelled, day 16 cancelled");
}

/// Buses are promised every 10 minutes from 10:00 to 11:00, so riders should wait 5. The contract charges 1,000 for each
/// whole 6 s of excess over a minute.
#[test]
fn an_excess_wait_clause_judges_buses_that_promise_only_a_headway() {
    let named =
        |minute: i64| trip("often").with(2, format!("{}:{:02}:00", 10 + minute / 60, minute % 60));
    let run = |minute: i64| {
        let left = EIGHT + 7200 + 60 * minute;
        let calls =
            Vec::from_iter((1..=5).map(|sequence| stop(sequence, left + 120 * (sequence - 1) + 5)));
        snapshot(
            left + 600,
            &[update(named(minute), Some(left + 600), &calls)],
        )
    };
    let cancelled = snapshot(EIGHT + 9000, &[update(named(30).number(4, 3), None, &[])]);
    let but_one = [0, 10, 20, 40, 50, 60].map(run);
    for (snapshots, wait_s, sure_wait_s, deduction, held) in [
        // Gaps of 4 and 16 minutes: (16 + 256) / 40 = 6.8, which is 48 s too many, whichever bus of a pair is out of place.
        (
            [0, 4, 20, 24, 40, 44, 60].map(run).to_vec(),
            408.0,
            408.0,
            "8000.00",
            "0.00",
        ),
        (
            [0, 16, 20, 36, 40, 56, 60].map(run).to_vec(),
            408.0,
            408.0,
            "8000.00",
            "0.00",
        ),
        // 16, 10, 4, 10, 10 and 10: 672 / 120 = 5.6, which is within the target.
        (
            [0, 16, 26, 30, 40, 50, 60].map(run).to_vec(),
            336.0,
            336.0,
            "0.00",
            "0.00",
        ),
        // Four gaps of 10 and one of 20: 800 / 120 minutes, or 40 s too many. If the bus may have run unseen, that is held.
        (
            [&but_one[..], &[cancelled]].concat(),
            400.0,
            400.0,
            "6000.00",
            "0.00",
        ),
        (but_one.to_vec(), 400.0, 300.0, "0.00", "6000.00"),
    ] {
        let folder = recorded(&snapshots);
        folder.write(
            "gtfs/frequencies.txt",
            "trip_id,start_time,end_time,headway_secs,exact_times\noften,10:00:00,11:10:00,600,0",
        );
        let contract = std::fs::read_to_string(repo("tests/cases/defaults/wait.toml")).unwrap();
        folder.write("contract.toml", contract.replace("operator", "route"));
        ingest(&folder, "--realtime feed --contract contract.toml").ok();
        assert_has!(folder.json(&["headways", "9", "--stop", "A"]), {
            "due_count": 7, "scheduled_wait_s": 300.0, "actual_wait_s": wait_s, "sure_wait_s": sure_wait_s,
        });
        assert_has!(folder.json(&["statement"])["statements"], [{ "deduction": deduction, "held": held }]);
    }
}
