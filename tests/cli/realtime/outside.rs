//! Three operators' archives, against figures computed without tripseal.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::Read;

use prost::Message;

use crate::support::outside::data;
use crate::support::{Folder, assert_has};

fn sealed(city: &str, archive: &str) -> Folder {
    let [feed, archive] = ["gtfs.zip", archive].map(|name| data(&format!("{city}/{name}")));
    let folder = Folder::ingested(&["--gtfs", &feed, "--realtime", &archive]);
    folder.run(&["verify", "--source", &feed, &archive]).ok();
    folder
}

fn rows<T: serde::de::DeserializeOwned>(folder: &Folder, columns: &str, condition: &str) -> Vec<T> {
    let query = format!(
        "SELECT json_group_array(json_array({columns}))
         FROM stop_visits AS v JOIN trips USING (row_id) JOIN gtfs_trips USING (trip_id)
         JOIN gtfs_stop_times ON stop_time_no = first_stop_time_no + stop_order - 1
         WHERE v.status = 'clean' AND {condition}"
    );
    serde_json::from_str(&folder.select::<String>(&query)).unwrap()
}

/// The product reads times, and never the delays beside them.
#[derive(Message)]
struct Feed {
    #[prost(message, repeated, tag = "2")]
    entities: Vec<Entity>,
}

#[derive(Message)]
struct Entity {
    #[prost(message, required, tag = "3")]
    update: Update,
}

#[derive(Message)]
struct Update {
    #[prost(message, required, tag = "1")]
    trip: Trip,
    #[prost(message, repeated, tag = "2")]
    stops: Vec<Stop>,
}

#[derive(Message)]
struct Trip {
    #[prost(string, tag = "1")]
    id: String,
    #[prost(string, tag = "3")]
    date: String,
}

#[derive(Message)]
struct Stop {
    #[prost(uint32, tag = "1")]
    sequence: u32,
    #[prost(message, optional, tag = "2")]
    arrival: Option<Event>,
    #[prost(message, optional, tag = "3")]
    departure: Option<Event>,
}

#[derive(Message)]
struct Event {
    #[prost(int32, tag = "1")]
    delay: i32,
}

#[test]
#[ignore = "needs the outside data"]
fn in_auckland_every_delay_is_the_feeds_own() {
    const ARCHIVE: &str = "tripupdates-2016-05-19.zip";
    let folder = sealed("auckland", ARCHIVE);
    assert_has!(folder.json(&["along"]), { "measured_count": 2034, "on_time_count": 901, "unmeasured_count": 904 });

    let mut zip =
        zip::ZipArchive::new(File::open(data(&format!("auckland/{ARCHIVE}"))).unwrap()).unwrap();
    let mut stated = HashMap::new();
    for member in 0..zip.len() {
        let mut bytes = Vec::new();
        zip.by_index(member)
            .unwrap()
            .read_to_end(&mut bytes)
            .unwrap();
        for Entity { update } in Feed::decode(&bytes[..]).unwrap().entities {
            for stop in update.stops {
                for (by_arrival, event) in [(1, stop.arrival), (0, stop.departure)] {
                    stated.extend(event.map(|event| {
                        (
                            (update.trip.id.clone(), stop.sequence, by_arrival),
                            event.delay,
                        )
                    }));
                }
            }
        }
    }
    let visits: Vec<(String, u32, u8, i32)> = rows(
        &folder,
        "trip_id, stop_sequence, by_arrival, delay_s",
        "basis = 'reported'",
    );
    assert_eq!(visits.len(), 2034);
    for (trip_id, sequence, by_arrival, delay_s) in visits {
        assert_eq!(stated[&(trip_id, sequence, by_arrival)], delay_s);
    }
}

#[test]
#[ignore = "needs the outside data"]
fn in_kingston_forecasts_are_not_counted() {
    let mut named = HashSet::new();
    for file in std::fs::read_dir(data("kingston/tripupdates")).unwrap() {
        let mut bytes = Vec::new();
        flate2::read::GzDecoder::new(File::open(file.unwrap().path()).unwrap())
            .read_to_end(&mut bytes)
            .unwrap();
        named.extend(
            Feed::decode(&bytes[..])
                .unwrap()
                .entities
                .into_iter()
                .map(|entity| format!("{}:{}", entity.update.trip.id, entity.update.trip.date)),
        );
    }
    let visits: Vec<(String, u8)> = rows(
        &sealed("kingston", "tripupdates"),
        "trip_id || ':' || replace(service_date, '-', ''), delay_s BETWEEN -60 AND 300",
        "1",
    );
    let on_time = |visits: &[(String, u8)]| visits.iter().filter(|visit| visit.1 == 1).count();
    println!(
        "rate: Kingston, {} of {} visits on time",
        on_time(&visits),
        visits.len()
    );

    // The outside figure, 3,198 visits and 69.3%, is of the trips that are named by the timetable's ids.
    let (by_id, by_start): (Vec<_>, Vec<_>) = visits
        .into_iter()
        .partition(|visit| named.contains(&visit.0));
    assert!(
        (3100..3300).contains(&by_id.len())
            && (67..71).contains(&(100 * on_time(&by_id) / by_id.len()))
    );
    // The others have ids of a later timetable. But for one trip, their first part is still the same, which the product does not go by.
    let first_part = |id: &String| id.split(':').next().unwrap().to_owned();
    let first_parts = HashSet::<String>::from_iter(named.iter().map(first_part));
    let alike = by_start
        .iter()
        .filter(|visit| first_parts.contains(&first_part(&visit.0)));
    assert_eq!((alike.count(), by_start.len()), (416, 422));
}

#[test]
#[ignore = "needs the outside data"]
fn auckland_is_read_as_it_was_published_in_json() {
    let [feed, archive] =
        ["gtfs.zip", "tripupdates-json.zip"].map(|name| data(&format!("auckland/{name}")));
    let folder = Folder::ingested(&["--gtfs", &feed, "--realtime", &archive, "--accept-faults"]);
    assert_has!(folder.json(&["along"]), { "measured_count": 108, "on_time_count": 43 });
}

#[test]
#[ignore = "needs the outside data"]
fn kingston_joined_is_kingston_apart() {
    let [feed, apart] = ["gtfs.zip", "tripupdates"].map(|name| data(&format!("kingston/{name}")));
    let folder = Folder::new();
    let files = std::fs::read_dir(&apart)
        .unwrap()
        .map(|file| std::fs::read(file.unwrap().path()).unwrap());
    folder.write("joined.pb.gz", files.collect::<Vec<_>>().concat());
    let [apart, joined] = [&apart, "joined.pb.gz"].map(|archive| {
        folder
            .run(&["ingest", "--force", "--gtfs", &feed, "--realtime", archive])
            .ok();
        rows::<(String, u32, i64, u32)>(
            &folder,
            "trip_id, stop_sequence, passed_unix, uncertainty_s",
            "1",
        )
    });
    assert!(apart.len() > 2000 && apart == joined);
}

#[test]
#[ignore = "needs the outside data"]
fn in_washington_departures_agree_with_the_stop_counter() {
    let unpacked =
        flate2::read::GzDecoder::new(File::open(data("wmata/vehicle_positions.csv.gz")).unwrap());
    let mut counters = HashMap::<String, Vec<(i64, u32)>>::new();
    for row in csv::Reader::from_reader(unpacked)
        .deserialize::<HashMap<String, String>>()
        .map(Result::unwrap)
    {
        if let Ok(sequence) = row["vehicle.current_stop_sequence"].parse::<f64>() {
            counters
                .entry(row["vehicle.trip.trip_id"].clone())
                .or_default()
                .push((row["vehicle.timestamp"].parse().unwrap(), sequence as u32));
        }
    }
    counters
        .values_mut()
        .for_each(|pings| pings.sort_unstable());

    let [flattened, tides] =
        ["vehicle_positions.csv.gz", "tides_vehicle_locations.csv.gz"].map(|name| {
            rows::<(String, u32, String, i64)>(
                &sealed("wmata", name),
                "trip_id, stop_sequence, position, passed_unix",
                "1",
            )
        });
    assert!(flattened == tides);
    let last_stops = tides.iter().filter(|visit| visit.2 == "end").count();
    let is_near = |(trip_id, sequence, _, at): &(String, u32, String, i64)| {
        let [before, after] = counters[trip_id]
            .array_windows()
            .rfind(|[a, b]| a.1 <= *sequence && *sequence < b.1)?;
        Some((before.0 - 30..=after.0 + 30).contains(at))
    };
    let compared: Vec<bool> = tides
        .iter()
        .filter(|visit| visit.2 == "middle")
        .filter_map(is_near)
        .collect();
    let near = compared.iter().filter(|&&is_near| is_near).count();
    println!(
        "rate: WMATA, {} visits, {last_stops} last stops, {near} of {} near the counter",
        tides.len(),
        compared.len()
    );
    assert!(
        tides.len() >= 5526
            && last_stops >= 93
            && compared.len() > 5000
            && 100 * near >= 98 * compared.len()
    );
}
