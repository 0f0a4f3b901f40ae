//! Snapshots as JSON. Each is written again in protocol buffers, an entity at a time, so that all forms are read alike.

use std::borrow::Cow;
use std::cell::Cell;
use std::fmt;
use std::io::{self, BufRead};

use serde::de::{self, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::message::*;
use super::stream::{Halt, Metered, Take};

/// Of one entity, with its indentation.
const MAX_JSON_ENTITY_BYTES: u64 = 4 << 20;

/// Whether a file that starts so holds snapshots, and not rows.
pub fn starts_snapshot(start: &[u8]) -> bool {
    let start = String::from_utf8_lossy(start).to_lowercase();
    let mut parts = start.split('"');
    let is_json = parts.next().is_some_and(|before| before.contains('{'));
    is_json && matches!(parts.next(), Some("header" | "entity" | "entities"))
}

/// One snapshot, a list of them, or several one after another.
pub(super) fn read(mut text: impl BufRead, take: &mut Take<'_>) -> Result<(), Halt> {
    let left = Cell::new(0);
    let mut writer = Writer {
        take,
        left: &left,
        header: None,
        entities: Vec::new(),
        halt: None,
    };
    let mut is_damaged = false;
    loop {
        match skip_to_value(&mut text, is_damaged) {
            Ok(true) => {}
            Err(_) if !is_damaged => return (writer.take)(None).map_err(Halt::Failed),
            _ => return Ok(()),
        }
        left.set(MAX_JSON_ENTITY_BYTES);
        let mut json = serde_json::Deserializer::from_reader(Metered {
            inner: &mut text,
            left: &left,
        });
        is_damaged = Part(&mut writer, Level::Snapshots)
            .deserialize(&mut json)
            .is_err();
        if let Some(halt) = writer.halt.take() {
            return Err(halt);
        }
        if is_damaged {
            writer.header = None;
            writer.entities.clear();
            (writer.take)(None).map_err(Halt::Failed)?;
        }
    }
}

/// Whether there is another. After damage, the next is one that starts a line.
fn skip_to_value(text: &mut impl BufRead, is_damaged: bool) -> io::Result<bool> {
    if is_damaged {
        text.skip_until(b'\n')?;
    }
    loop {
        match text.fill_buf()?.first() {
            None => return Ok(false),
            Some(b'{') => return Ok(true),
            Some(_) if is_damaged => drop(text.skip_until(b'\n')?),
            Some(byte) if byte.is_ascii_whitespace() => text.consume(1),
            Some(_) => return Ok(true),
        }
    }
}

struct Writer<'a, 'take> {
    take: &'a mut Take<'take>,
    left: &'a Cell<u64>,
    header: Option<FeedHeader>,
    entities: Vec<u8>,
    halt: Option<Halt>,
}

impl Writer<'_, '_> {
    fn end_snapshot(&mut self) -> Result<(), Halt> {
        let mut snapshot = Vec::new();
        if self.header.is_some() || !self.entities.is_empty() {
            let header = self
                .header
                .take()
                .unwrap_or_else(|| header(Json(&Value::Null)));
            push_field(&mut snapshot, HEADER, &header);
            snapshot.append(&mut self.entities);
        }
        (self.take)(Some(&snapshot)).map_err(Halt::Failed)
    }

    fn add_entity(&mut self, value: &Value) -> Result<(), Halt> {
        push_field(&mut self.entities, ENTITY, &entity(Json(value)));
        match self.entities.len() > MAX_SNAPSHOT_BYTES {
            true => Err(Halt::TooLarge),
            false => Ok(()),
        }
    }

    /// Stops the parser if `outcome` is a halt.
    fn go_on<E: de::Error>(&mut self, outcome: Result<(), Halt>) -> Result<(), E> {
        self.left.set(MAX_JSON_ENTITY_BYTES);
        self.halt = outcome.err();
        self.halt
            .as_ref()
            .map_or(Ok(()), |_| Err(E::custom("halted")))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Level {
    Snapshots,
    /// Some services put the snapshot under `response`, beside a status.
    Response,
    Entities,
}

/// One object of its level, a list of them, or null.
struct Part<'a, 'writer, 'take>(&'a mut Writer<'writer, 'take>, Level);

impl<'de> DeserializeSeed<'de> for Part<'_, '_, '_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        json.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Part<'_, '_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("GTFS-Realtime")
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        while list.next_element_seed(Part(self.0, self.1))?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<(), A::Error> {
        let Self(writer, level) = self;
        if level == Level::Entities {
            let value = Value::deserialize(de::value::MapAccessDeserializer::new(object))?;
            let added = writer.add_entity(&value);
            return writer.go_on(added);
        }
        while let Some(key) = object.next_key::<String>()? {
            match key.to_ascii_lowercase().as_str() {
                "header" => writer.header = Some(header(Json(&object.next_value()?))),
                "entity" | "entities" => object.next_value_seed(Part(writer, Level::Entities))?,
                "response" => object.next_value_seed(Part(writer, Level::Response))?,
                _ => drop(object.next_value::<IgnoredAny>()?),
            }
        }
        if level == Level::Response {
            return Ok(());
        }
        let ended = writer.end_snapshot();
        writer.go_on(ended)
    }
}

/// A value whose keys may be in snake, camel or Pascal case, and whose numbers may be quoted.
#[derive(Clone, Copy)]
struct Json<'a>(&'a Value);

impl<'a> Json<'a> {
    fn get(self, name: &str) -> Self {
        let is_name = |key: &str| {
            let [key, name] = [key, name].map(|text| text.bytes().filter(|&byte| byte != b'_'));
            key.map(|byte| byte.to_ascii_lowercase()).eq(name)
        };
        let found = self
            .0
            .as_object()
            .into_iter()
            .flatten()
            .find(|(key, _)| is_name(key));
        Self(found.map_or(&Value::Null, |(_, value)| value))
    }

    fn given(self) -> Option<Self> {
        self.0.is_object().then_some(self)
    }

    /// A list of one may be written as that one.
    fn each(self) -> impl Iterator<Item = Self> {
        let listed = self.0.as_array().into_iter().flatten().map(Self);
        listed.chain(self.given())
    }

    fn written(self) -> Cow<'a, str> {
        match self.0 {
            Value::String(text) => text.trim().into(),
            Value::Number(_) | Value::Bool(_) => self.0.to_string().into(),
            _ => "".into(),
        }
    }

    fn text(self, name: &str) -> Text {
        self.get(name).written().into_owned().into()
    }

    fn texts(self, name: &str) -> Vec<Text> {
        let each = self.get(name).each();
        each.map(|own| own.written().into_owned().into()).collect()
    }

    fn number<T: TryFrom<i64>>(self, name: &str) -> Option<T> {
        let value = self.get(name);
        value
            .0
            .as_i64()
            .map_or_else(|| whole(&value.written()), |number| number.try_into().ok())
    }

    fn one_of(self, name: &str, names: &[&str]) -> i32 {
        enum_value(names, &self.get(name).written())
    }
}

fn header(json: Json<'_>) -> FeedHeader {
    FeedHeader {
        gtfs_realtime_version: "2.0".into(),
        incrementality: json.one_of("incrementality", INCREMENTALITIES),
        timestamp: json.number("timestamp").unwrap_or(0),
    }
}

fn entity(json: Json<'_>) -> FeedEntity {
    FeedEntity {
        is_deleted: json.one_of("is_deleted", &["false", "true"]) == 1,
        trip_update: json.get("trip_update").given().map(trip_update),
        vehicle: json.get("vehicle").given().map(vehicle_position),
        trip_modifications: json
            .get("trip_modifications")
            .given()
            .map(trip_modifications),
    }
}

fn trip_modifications(json: Json<'_>) -> TripModifications {
    let selector = |json: Json<'_>| StopSelector {
        stop_sequence: json.number("stop_sequence"),
        stop_id: json.text("stop_id"),
    };
    let replacement = |json: Json<'_>| ReplacementStop {
        stop_id: json.text("stop_id"),
    };
    let modification = |json: Json<'_>| Modification {
        start_stop_selector: selector(json.get("start_stop_selector")),
        end_stop_selector: json.get("end_stop_selector").given().map(selector),
        propagated_modification_delay: json.number("propagated_modification_delay").unwrap_or(0),
        replacement_stops: json
            .get("replacement_stops")
            .each()
            .map(replacement)
            .collect(),
    };
    let selected = |json: Json<'_>| SelectedTrips {
        trip_ids: json.texts("trip_ids"),
    };
    TripModifications {
        selected_trips: json.get("selected_trips").each().map(selected).collect(),
        service_dates: json.texts("service_dates"),
        modifications: json.get("modifications").each().map(modification).collect(),
    }
}

fn trip_update(json: Json<'_>) -> TripUpdate {
    let lists = ["stop_time_update", "stop_time_updates"].map(|name| json.get(name));
    TripUpdate {
        trip: trip(json.get("trip")),
        stop_time_update: lists
            .into_iter()
            .flat_map(Json::each)
            .map(stop_time_update)
            .collect(),
        vehicle: vehicle(json.get("vehicle")),
        timestamp: json.number("timestamp").unwrap_or(0),
        delay: json.number("delay"),
        trip_properties: json
            .get("trip_properties")
            .given()
            .map(|copy| TripProperties {
                trip_id: copy.text("trip_id"),
                start_date: copy.text("start_date"),
            }),
    }
}

/// Of a table that keeps a trip's stops as a list in one cell.
pub fn stop_time_updates(cell: &str) -> Option<Vec<StopTimeUpdate>> {
    let list = serde_json::from_str(cell).ok()?;
    Some(Json(&list).each().map(stop_time_update).collect())
}

fn stop_time_update(json: Json<'_>) -> StopTimeUpdate {
    let event = |name| {
        json.get(name).given().map(|event| StopTimeEvent {
            delay: event.number("delay"),
            time: event.number("time").unwrap_or(0),
            uncertainty: event.number("uncertainty").unwrap_or(0),
            scheduled_time: event.number("scheduled_time").unwrap_or(0),
        })
    };
    StopTimeUpdate {
        stop_sequence: json.number("stop_sequence"),
        arrival: event("arrival"),
        departure: event("departure"),
        stop_id: json.text("stop_id"),
        schedule_relationship: json.one_of("schedule_relationship", stop_is::NAMES),
        stop_time_properties: json.get("stop_time_properties").given().map(|own| {
            StopTimeProperties {
                assigned_stop_id: own.text("assigned_stop_id"),
            }
        }),
    }
}

fn vehicle_position(json: Json<'_>) -> VehiclePosition {
    let degrees = |name| {
        json.get("position")
            .get(name)
            .written()
            .parse()
            .unwrap_or(f32::NAN)
    };
    VehiclePosition {
        trip: trip(json.get("trip")),
        position: Position {
            latitude: degrees("latitude"),
            longitude: degrees("longitude"),
        },
        timestamp: json.number("timestamp").unwrap_or(0),
        vehicle: vehicle(json.get("vehicle")),
    }
}

fn trip(json: Json<'_>) -> TripDescriptor {
    TripDescriptor {
        trip_id: json.text("trip_id"),
        start_time: json.text("start_time"),
        start_date: json.text("start_date"),
        schedule_relationship: json.one_of("schedule_relationship", trip_is::NAMES),
        route_id: json.text("route_id"),
        direction_id: json.number("direction_id"),
        modified_trip: json
            .get("modified_trip")
            .given()
            .map(|modified| ModifiedTripSelector {
                affected_trip_id: modified.text("affected_trip_id"),
                start_time: modified.text("start_time"),
                start_date: modified.text("start_date"),
            }),
    }
}

fn vehicle(json: Json<'_>) -> VehicleDescriptor {
    VehicleDescriptor {
        id: json.text("id"),
        label: json.text("label"),
        license_plate: json.text("license_plate"),
    }
}
