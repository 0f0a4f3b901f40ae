//! What must hold for any bytes at all in an archive. The fuzz target and the property tests share this.

use rusqlite::Connection;

use super::duties::Duties;
use super::gather::Gatherer;
use super::rows;
use super::schedule::Schedule;
use super::snapshots;
use super::stream::Halt;
use super::table::Layout;
use super::times::Times;
use crate::error::Result;
use crate::ingest::layout::profile::PingColumns;
use crate::ingest::read::delimited::DelimitedReader;
use crate::model::archive::Item;
use crate::model::policy::Policy;

/// Parts the files of one input. Each is read as snapshots, joined or in JSON, and as the rows of each of these tables.
pub const BETWEEN: u8 = 0xff;
const HEADERS: [&str; 2] = [
    "timestamp,lat,lon,vehicle,trip_id,block_id,route_id,start_time",
    "feed_timestamp,trip_id,start_time,schedule_relationship,stop_sequence,stop_id,arrival_time,departure_delay,stop_time_update",
];

/// Trip `a` is a loop with a shape, and is block `k`. Trip `b` has none, runs past midnight, and repeats at a headway.
const TIMETABLE: &str = "
    INSERT INTO gtfs_agency (agency_timezone, source_line) VALUES ('Europe/London', 1);
    INSERT INTO gtfs_routes (route_id, source_line) VALUES ('r', 1);
    INSERT INTO gtfs_calendar VALUES (1, 1, 1, 1, 1, 1, 1, 1, 19700101, 21051231, 1);
    INSERT INTO gtfs_patterns VALUES (1, 1, 1, NULL, 1, 1, 0, 0, x'');
    INSERT INTO gtfs_stops (stop_id, lat_e7, lon_e7, source_line)
    VALUES ('x', 510000000, 0, 1), ('y', 510100000, 0, 1), ('z', NULL, NULL, 1);
    INSERT INTO gtfs_shapes VALUES (1, 's', 1, 3);
    INSERT INTO gtfs_shape_points VALUES (1, 1, 1, 510000000, 0, NULL, 1), (2, 1, 2, 510100000, 0, NULL, 1), (3, 1, 3, 510000000, 0, NULL, 1);
    INSERT INTO gtfs_trips (trip_id, route_no, service_no, shape_no, source_line, first_stop_time_no, last_stop_time_no, block_id)
    VALUES ('a', 1, 1, 1, 1, 1, 3, 'k'), ('b', 1, 1, NULL, 1, 4, 6, NULL);
    INSERT INTO gtfs_frequencies VALUES (1, 2, 0, 90000, 600, 0, 1);
    INSERT INTO gtfs_stop_times (trip_no, stop_sequence, stop_no, arrival_s, departure_s, source_line)
    VALUES (1, 1, 1, 0, 0, 1), (1, 2, 2, 120, 120, 1), (1, 3, 1, 240, 240, 1),
           (2, 1, 1, 86000, 86000, 1), (2, 5, 3, 86400, 86400, 1), (2, 9, 2, 86800, 86800, 1);";

thread_local! {
    static FEED: rusqlite::Result<Connection> = Connection::open_in_memory().and_then(|feed| {
        feed.execute_batch(include_str!("../../../migrations/V2__timetable.sql"))?;
        feed.execute_batch(TIMETABLE).map(|()| feed)
    });
}

/// Nothing panics, every item has one fate, and the files give the same visits in either order. Gives how many have a time.
pub fn snapshots(bytes: &[u8]) -> usize {
    let each = || bytes.split(|&byte| byte == BETWEEN).chain([bytes]);
    let [forwards, backwards] = FEED.with(|feed| match feed {
        Ok(feed) => [visits(feed, each()), visits(feed, each().rev())]
            .map(|found| found.unwrap_or_else(|error| panic!("{error}"))),
        Err(error) => panic!("{error}"),
    });
    assert_eq!(forwards, backwards);
    forwards.len()
}

fn visits<'a>(feed: &Connection, files: impl Iterator<Item = &'a [u8]>) -> Result<Vec<String>> {
    let mut schedule = Schedule::read(feed)?;
    let times = Times::on(schedule.clock);
    let mut gatherer = Gatherer::new(&mut schedule, Duties::default())?;
    for bytes in files {
        if let Err(Halt::Failed(error)) =
            snapshots::read(bytes, &mut |snapshot| gatherer.snapshot(snapshot))
        {
            return Err(error);
        }
        for header in HEADERS {
            let text = format!("{header}\n{}", String::from_utf8_lossy(bytes));
            let batch = DelimitedReader::new(b',', None)
                .read(text, true)
                .unwrap_or_default();
            let columns = PingColumns::default();
            if let Some(header) = batch.records().next()
                && let Ok(layout) = Layout::bind(header, &columns, times)
            {
                layout.give(&batch, header, &mut gatherer)?;
            }
        }
    }
    let found = gatherer.finish(&|_| {})?;
    for &item in Item::ALL {
        let with_a_fate = found
            .account
            .fates()
            .filter(|fate| fate.0 == item)
            .map(|fate| fate.2);
        assert_eq!(found.account.read_count(item), with_a_fate.sum::<u64>());
    }
    let ledger = rows::ledger(
        1,
        found.sightings,
        found.added,
        &mut schedule,
        &Policy::default().rows,
    )?;
    let timed = ledger
        .rows
        .iter()
        .flat_map(|row| ledger.calls_of(row))
        .filter(|call| call.passed().is_some());
    Ok(timed.map(|call| format!("{call:?}")).collect())
}

#[cfg(test)]
mod tests {
    use prost::Message;

    use super::*;
    use crate::ingest::realtime::message::*;

    /// Two minutes after midnight on 15 January 2026.
    const NOW: u64 = 1_768_435_320;

    /// Of trip `a`: it has left its first stop, and is `step` tenths of the way to its second.
    fn snapshot(step: u8) -> Vec<u8> {
        let trip = || TripDescriptor {
            trip_id: "a".into(),
            ..Default::default()
        };
        let stop = |sequence, time: u64| StopTimeUpdate {
            stop_sequence: Some(sequence),
            departure: Some(StopTimeEvent {
                time: time as i64,
                ..Default::default()
            }),
            ..Default::default()
        };
        let entity = FeedEntity {
            trip_modifications: None,
            is_deleted: false,
            trip_update: Some(TripUpdate {
                trip: trip(),
                stop_time_update: vec![stop(1, NOW - 60), stop(2, NOW + 300)],
                ..Default::default()
            }),
            vehicle: Some(VehiclePosition {
                trip: trip(),
                position: Position {
                    latitude: 51.0 + f32::from(step) / 1000.0,
                    longitude: 0.0,
                },
                ..Default::default()
            }),
        };
        let header = FeedHeader {
            gtfs_realtime_version: "2.0".into(),
            incrementality: 0,
            timestamp: NOW + 10 * u64::from(step),
        };
        [
            vec![0x0a],
            header.encode_length_delimited_to_vec(),
            vec![0x12],
            entity.encode_length_delimited_to_vec(),
            vec![BETWEEN],
        ]
        .concat()
    }

    /// The same trip on the next three days: as JSON, as flattened updates, and as the pings of its block.
    fn other_forms() -> Vec<u8> {
        let [json_at, table_at, pings_at] = [1, 2, 3].map(|days| NOW + days * 86_400);
        let json = format!(
            r#"{{"header":{{"timestamp":"{json_at}"}},"entity":[{{"tripUpdate":{{"trip":{{"tripId":"a"}},"stopTimeUpdate":[{{"stopId":"x","departure":{{"delay":9}}}}]}}}}]}}"#
        );
        let table = format!(
            "{table_at},a,,SCHEDULED,1,x,,9,\n{table_at},a,,,,,,,\"[{{\"\"stop_id\"\":\"\"y\"\"}}]\"\n"
        );
        let ping = |step: u64| format!("{},51.00{step},0,bus,,k,,\n", pings_at - 120 + 10 * step);
        [json, table, (0..8).map(ping).collect()]
            .map(String::into_bytes)
            .join(&BETWEEN)
    }

    #[test]
    fn no_damage_to_snapshots_causes_a_panic_or_loses_an_item() {
        let whole: Vec<u8> = (0..8).flat_map(snapshot).chain(other_forms()).collect();
        assert_eq!(snapshots(&whole), 4);
        let mut random = fastrand::Rng::with_seed(17);
        for _ in 0..300 {
            let mut bytes = whole.clone();
            for _ in 0..random.usize(1..20) {
                bytes[random.usize(..whole.len())] ^= 1 << random.u8(..8);
            }
            snapshots(&bytes[..random.usize(whole.len() / 2..=whole.len())]);
        }
    }
}
