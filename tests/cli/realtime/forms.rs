//! One feed in every form in which it is kept: joining, splitting, repeating or encoding it afresh changes no time.

use fastrand::Rng;
use serde_json::{Value, json};

use super::sealing::gzipped;
use super::street::{EIGHT, fates, ingest, street, visits};
use super::updates::predicting;
use super::wire::{Message, new, stop, trip};
use crate::support::Folder;

/// Two buses with drifting forecasts, in a feed whose habits are drawn at random, and a cancelled trip.
fn feed(random: &mut Rng) -> Vec<Value> {
    let [keeps_past, names_bus, has_timestamps, by_delay, by_id] = [(); 5].map(|()| random.bool());
    let skipped = random.i64(2..9);
    let mut delays_s = [random.i64(-30..400), random.i64(-30..400)];
    let mut snapshots = Vec::new();
    for now in (EIGHT - 60..EIGHT + 2400).step_by(random.usize(25..70)) {
        let cancelled = json!({ "trip": { "trip_id": "loop", "schedule_relationship": 3 } });
        let mut updates = vec![cancelled];
        for ((id, due_out, calls), delay_s) in
            [("day", EIGHT, "ABCDE"), ("next", EIGHT + 1200, "EDCBA")]
                .into_iter()
                .zip(&mut delays_s)
        {
            *delay_s += random.i64(-10..15);
            let call = |(sequence, stop_id): (i64, char)| {
                let time = due_out + 120 * (sequence - 1) + *delay_s;
                let mut event = if by_delay {
                    json!({ "delay": *delay_s })
                } else {
                    json!({ "time": time })
                };
                event["uncertainty"] = json!(if time > now + 300 { 60 } else { 0 });
                let mut call = json!({ "arrival": event, "departure": event, "schedule_relationship": i32::from(sequence == skipped) });
                call["stop_id"] = json!(stop_id);
                call["stop_sequence"] = json!((!by_id || by_delay).then_some(sequence));
                (time > now - 100 * i64::from(keeps_past)).then_some(call)
            };
            let calls = Vec::from_iter((1..).zip(calls.chars()).filter_map(call));
            updates.extend((!calls.is_empty()).then(|| {
                json!({
                    "trip": { "trip_id": id, "start_date": "20260115" },
                    "vehicle": { "id": names_bus.then_some(id) },
                    "timestamp": has_timestamps.then_some(now - 5),
                    "stop_time_update": calls,
                })
            }));
        }
        let entities = Vec::from_iter(
            updates
                .into_iter()
                .map(|update| json!({ "trip_update": update })),
        );
        snapshots.extend((random.u8(..10) > 0).then(|| json!({ "header": { "gtfs_realtime_version": "2.0", "timestamp": now }, "entity": entities })));
    }
    snapshots
}

/// By the reference's field numbers. `owner` is the field that holds `object`.
fn wire(owner: &str, object: &Value) -> Message {
    let mut message = new();
    for (key, value) in object.as_object().unwrap() {
        let field = match (owner, key.as_str()) {
            ("header", "timestamp") => 3,
            ("trip", "schedule_relationship") | (_, "timestamp" | "stop_id") => 4,
            (_, "schedule_relationship") => 5,
            (_, "entity" | "stop_time_update" | "arrival" | "time") => 2,
            (_, "trip_update" | "vehicle" | "start_date" | "departure" | "uncertainty") => 3,
            _ => 1,
        };
        for value in value
            .as_array()
            .map_or(std::slice::from_ref(value), Vec::as_slice)
        {
            message = match value {
                Value::Object(_) => message.with(field, wire(key, value)),
                Value::String(text) => message.with(field, text),
                Value::Number(number) => message.number(field, number.as_i64().unwrap()),
                _ => message,
            };
        }
    }
    message
}

/// With keys in camel case, numbers quoted and enums named, and each object's keys the other way round.
fn camel(value: &Value) -> Value {
    let field = |(key, value): (&String, &Value)| {
        let mut words = key.split('_');
        let first = words.next().unwrap().to_owned();
        let value = match (key.as_str(), value.as_u64()) {
            ("schedule_relationship", Some(number)) => {
                json!(["SCHEDULED", "SKIPPED", "", "CANCELED"][number as usize])
            }
            _ => camel(value),
        };
        (
            words.fold(first, |all, word| {
                all + &word[..1].to_uppercase() + &word[1..]
            }),
            value,
        )
    };
    match value {
        Value::Object(object) => object.iter().rev().map(field).collect(),
        Value::Array(list) => list.iter().map(camel).collect(),
        Value::Number(number) => json!(number.to_string()),
        other => other.clone(),
    }
}

/// The header, and a row for each stop of each update.
fn flattened(snapshots: &[Value]) -> (String, Vec<String>) {
    const OF_UPDATE: [&str; 5] = [
        "trip/trip_id",
        "trip/start_date",
        "trip/schedule_relationship",
        "vehicle/id",
        "timestamp",
    ];
    const OF_STOP: [&str; 9] = [
        "stop_sequence",
        "stop_id",
        "schedule_relationship",
        "arrival/time",
        "arrival/delay",
        "arrival/uncertainty",
        "departure/time",
        "departure/delay",
        "departure/uncertainty",
    ];
    let cells = |object: &Value, paths: &[&str]| {
        let cell = |path: &&str| {
            object
                .pointer(&format!("/{path}"))
                .unwrap_or(&Value::Null)
                .to_string()
        };
        Vec::from_iter(paths.iter().map(cell)).join(",")
    };
    let mut rows = Vec::new();
    for snapshot in snapshots {
        for entity in snapshot["entity"].as_array().unwrap() {
            let update = &entity["trip_update"];
            for call in update["stop_time_update"]
                .as_array()
                .unwrap_or(&vec![Value::Null])
            {
                rows.push(format!(
                    "{},{},{}\n",
                    snapshot["header"]["timestamp"],
                    cells(update, &OF_UPDATE),
                    cells(call, &OF_STOP)
                ));
            }
        }
    }
    let header = format!(
        "header.timestamp,trip_update.{},stop_time_update.{}\n",
        OF_UPDATE.join(",trip_update."),
        OF_STOP.join(",stop_time_update.")
    );
    (header.replace('/', "."), rows)
}

fn times(folder: &Folder, archive: &str) -> String {
    ingest(folder, &format!("--realtime {archive}")).ok();
    folder.select(
        "SELECT group_concat(concat_ws(' ', trip_id, t.status, vehicle_plate, v.status, v.actual_arrival_unix, v.actual_departure_unix, basis, uncertainty_s), char(10))
         FROM stop_visits AS v JOIN trips AS t USING (row_id)",
    )
}

#[test]
fn no_form_of_an_archive_changes_a_time() {
    let mut timed = 0;
    for seed in 0..10 {
        let mut random = Rng::with_seed(seed);
        let mut snapshots = feed(&mut random);
        let folder = street();
        for (number, snapshot) in snapshots.iter().enumerate() {
            folder.write(&format!("apart/{number}.pb"), wire("", snapshot));
        }
        let expected = times(&folder, "apart");
        timed += folder.select::<i64>("SELECT count(passed_unix) FROM stop_visits");

        snapshots.extend_from_within(..random.usize(..20));
        random.shuffle(&mut snapshots);
        let joined = |part: &[Value], form: &dyn Fn(&Value) -> Vec<u8>| {
            Vec::from_iter(part.iter().flat_map(form))
        };
        let plain = |snapshot: &Value| wire("", snapshot).0;
        let header_last = |snapshot: &Value| {
            plain(&json!({ "entity": snapshot["entity"], "header": snapshot["header"] }))
        };
        let with_length = |snapshot: &Value| new().with(1, plain(snapshot)).0[1..].to_vec();
        let (header, mut rows) = flattened(&snapshots);
        random.shuffle(&mut rows);
        let (some_rows, other_rows) = rows.split_at(random.usize(..rows.len()));
        let (some, others) = snapshots.split_at(random.usize(1..snapshots.len()));
        let utf_16 = |text: String| Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
        for (name, bytes) in [
            ("joined/all.pb", joined(&snapshots, &plain)),
            (
                "split/a.pb.gz",
                joined(some, &|snapshot| gzipped(&plain(snapshot))),
            ),
            ("split/b", joined(others, &header_last)),
            ("marked/a.pb", joined(some, &with_length)),
            (
                "marked/b.pb",
                joined(others, &|snapshot| [plain(snapshot), b"\n".into()].concat()),
            ),
            (
                "json/a.jsonl",
                joined(some, &|snapshot| format!("{}\n", camel(snapshot)).into()),
            ),
            ("json/b.json", serde_json::to_vec_pretty(others).unwrap()),
            ("wrapped/a.txt", utf_16(format!("\u{feff}{}", json!(some)))),
            (
                "wrapped/b.json",
                joined(others, &|snapshot| {
                    json!({ "status": "OK", "response": snapshot })
                        .to_string()
                        .into()
                }),
            ),
            ("table/a.csv", (header.clone() + &some_rows.concat()).into()),
            (
                "table/b.csv.gz",
                gzipped((header.clone() + &other_rows.concat()).as_bytes()),
            ),
        ] {
            folder.write(name, bytes);
        }
        for archive in ["joined", "split", "marked", "json", "wrapped", "table"] {
            assert_eq!(times(&folder, archive), expected, "{archive}, seed {seed}");
        }
    }
    assert!(timed > 50, "only {timed} of 100 visits had a time");
}

#[test]
fn damage_in_a_joined_file_costs_only_its_own_snapshot() {
    let mut snapshots = Vec::from_iter(
        predicting(&trip("day"), EIGHT, stop)
            .into_iter()
            .map(|snapshot| snapshot.0),
    );
    snapshots[3].truncate(40);
    snapshots[7].extend(b"<html>502 Bad Gateway</html>");
    let folder = street();
    folder.write("day.pb", snapshots.concat());
    ingest(&folder, "--realtime day.pb").ok();
    assert_eq!(fates(&folder, "snapshot"), "2 unreadable, 18 used");
    assert_eq!(visits(&folder, "day"), "50p 50p 50p 50p 50p");

    let arrived = json!({ "StopSequence": 5, "Arrival": { "Time": EIGHT + 500 } });
    let whole = json!({
        "Header": { "Timestamp": EIGHT as f64 + 600.5 },
        "Entities": [{ "TripUpdate": { "Trip": { "TripId": "day" }, "StopTimeUpdates": arrived }, "Vehicle": null }],
    });
    folder.write(
        "day.jsonl",
        format!("{{\"header\": <html>\n{{\"error\": 429}}\n{whole}\n"),
    );
    ingest(&folder, "--realtime day.jsonl").ok();
    assert_eq!(fates(&folder, "snapshot"), "2 unreadable, 1 used");
    assert_eq!(visits(&folder, "day"), "? ? ? ? 20r");
}

#[test]
fn flattened_updates_need_the_time_of_their_snapshot() {
    let folder = street();
    folder.write(
        "updates.csv",
        format!("trip_id,stop_sequence,arrival_time\nday,5,{EIGHT}\n"),
    );
    ingest(&folder, "--realtime updates.csv").fails(1, &["trip updates", "feed_timestamp"]);
}
