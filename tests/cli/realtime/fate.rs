//! Whether a trip was seen, cancelled or altered, in feeds that are each worked out by hand.

use super::street::{EIGHT, fates, ingest, recorded, sealed, visits};
use super::updates::{finished, predicting};
use super::wire::{Message, delayed, new, snapshot, stop, trip, update};
use crate::support::{Folder, assert_has};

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
