//! The parts of GTFS-Realtime that are read, with the field numbers of its reference.

#![allow(missing_docs, reason = "the reference explains each field")]

use std::borrow::Cow;

use prost::Message;

/// A trip of a thousand stops takes a twentieth of this.
pub const MAX_ENTITY_BYTES: usize = 1 << 20;
/// A whole country's trip updates take about half of this.
pub const MAX_SNAPSHOT_BYTES: usize = 128 << 20;

/// It should be UTF-8. Read as bytes, a label that is not spoils nothing else.
pub type Text = Vec<u8>;

pub fn text(bytes: &[u8]) -> Cow<'_, str> {
    let bytes = bytes.trim_ascii();
    match str::from_utf8(bytes) {
        Ok(text) => text.into(),
        Err(_) => {
            encoding_rs::WINDOWS_1252
                .decode_without_bom_handling(bytes)
                .0
        }
    }
}

/// A value of one of the reference's enums, written as its number or as its place among `names`. Any other is the default, 0.
pub fn enum_value(names: &[&str], written: &str) -> i32 {
    let written = match written {
        "" => return 0,
        _ if written.eq_ignore_ascii_case("cancelled") => "canceled",
        _ => written,
    };
    let named = || {
        names
            .iter()
            .position(|name| name.eq_ignore_ascii_case(written))
    };
    whole(written)
        .or_else(|| named()?.try_into().ok())
        .unwrap_or(0)
}

/// Data frames write whole numbers as `1.0`, and some feeds give times to a fraction of a second.
pub fn whole<T: TryFrom<i64>>(written: &str) -> Option<T> {
    let with_fraction = || {
        written
            .parse()
            .ok()
            .filter(|number: &f64| number.is_finite())
    };
    let number = written
        .parse()
        .ok()
        .or_else(|| Some(with_fraction()? as i64));
    number?.try_into().ok()
}

pub const DIFFERENTIAL: i32 = 1;
pub const INCREMENTALITIES: &[&str] = &["FULL_DATASET", "DIFFERENTIAL"];

/// `TripDescriptor.ScheduleRelationship`.
pub mod trip_is {
    pub const NAMES: &[&str] = &[
        "SCHEDULED",
        "ADDED",
        "UNSCHEDULED",
        "CANCELED",
        "4",
        "REPLACEMENT",
        "DUPLICATED",
        "DELETED",
        "NEW",
    ];
    pub const ADDED: i32 = 1;
    pub const UNSCHEDULED: i32 = 2;
    pub const CANCELED: i32 = 3;
    pub const REPLACEMENT: i32 = 5;
    pub const DUPLICATED: i32 = 6;
    pub const DELETED: i32 = 7;
    pub const NEW: i32 = 8;
}

/// `StopTimeUpdate.ScheduleRelationship`.
pub mod stop_is {
    pub const NAMES: &[&str] = &["SCHEDULED", "SKIPPED", "NO_DATA", "UNSCHEDULED"];
    pub const SKIPPED: i32 = 1;
    pub const NO_DATA: i32 = 2;
}

#[derive(Message)]
pub struct FeedHeader {
    #[prost(bytes = "vec", tag = "1")]
    pub gtfs_realtime_version: Text,
    #[prost(int32, tag = "2")]
    pub incrementality: i32,
    #[prost(uint64, tag = "3")]
    pub timestamp: u64,
}

impl FeedHeader {
    pub fn has_version(&self) -> bool {
        matches!(
            self.gtfs_realtime_version[..],
            [b'0'..=b'9'] | [b'0'..=b'9', b'.', ..]
        )
    }
}

#[derive(Message)]
pub struct FeedEntity {
    #[prost(bool, tag = "2")]
    pub is_deleted: bool,
    #[prost(message, optional, tag = "3")]
    pub trip_update: Option<TripUpdate>,
    #[prost(message, optional, tag = "4")]
    pub vehicle: Option<VehiclePosition>,
    #[prost(message, optional, tag = "8")]
    pub trip_modifications: Option<TripModifications>,
}

#[derive(Message)]
pub struct TripModifications {
    #[prost(message, repeated, tag = "1")]
    pub selected_trips: Vec<SelectedTrips>,
    #[prost(bytes = "vec", repeated, tag = "3")]
    pub service_dates: Vec<Text>,
    #[prost(message, repeated, tag = "4")]
    pub modifications: Vec<Modification>,
}

#[derive(Message)]
pub struct SelectedTrips {
    #[prost(bytes = "vec", repeated, tag = "1")]
    pub trip_ids: Vec<Text>,
}

#[derive(Message)]
pub struct Modification {
    #[prost(message, required, tag = "1")]
    pub start_stop_selector: StopSelector,
    #[prost(message, optional, tag = "2")]
    pub end_stop_selector: Option<StopSelector>,
    #[prost(int32, tag = "3")]
    pub propagated_modification_delay: i32,
    #[prost(message, repeated, tag = "4")]
    pub replacement_stops: Vec<ReplacementStop>,
}

#[derive(Message)]
pub struct StopSelector {
    #[prost(uint32, optional, tag = "1")]
    pub stop_sequence: Option<u32>,
    #[prost(bytes = "vec", tag = "2")]
    pub stop_id: Text,
}

#[derive(Message)]
pub struct ReplacementStop {
    #[prost(bytes = "vec", tag = "2")]
    pub stop_id: Text,
}

#[derive(Message)]
pub struct TripUpdate {
    #[prost(message, required, tag = "1")]
    pub trip: TripDescriptor,
    #[prost(message, repeated, tag = "2")]
    pub stop_time_update: Vec<StopTimeUpdate>,
    #[prost(message, required, tag = "3")]
    pub vehicle: VehicleDescriptor,
    #[prost(uint64, tag = "4")]
    pub timestamp: u64,
    #[prost(int32, optional, tag = "5")]
    pub delay: Option<i32>,
    #[prost(message, optional, tag = "6")]
    pub trip_properties: Option<TripProperties>,
}

#[derive(Message)]
pub struct TripProperties {
    #[prost(bytes = "vec", tag = "1")]
    pub trip_id: Text,
    #[prost(bytes = "vec", tag = "2")]
    pub start_date: Text,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Message)]
pub struct StopTimeUpdate {
    #[prost(uint32, optional, tag = "1")]
    pub stop_sequence: Option<u32>,
    #[prost(message, optional, tag = "2")]
    pub arrival: Option<StopTimeEvent>,
    #[prost(message, optional, tag = "3")]
    pub departure: Option<StopTimeEvent>,
    #[prost(bytes = "vec", tag = "4")]
    pub stop_id: Text,
    #[prost(int32, tag = "5")]
    pub schedule_relationship: i32,
    #[prost(message, optional, tag = "6")]
    pub stop_time_properties: Option<StopTimeProperties>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Message)]
pub struct StopTimeProperties {
    #[prost(bytes = "vec", tag = "1")]
    pub assigned_stop_id: Text,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Message)]
pub struct StopTimeEvent {
    #[prost(int32, optional, tag = "1")]
    pub delay: Option<i32>,
    #[prost(int64, tag = "2")]
    pub time: i64,
    #[prost(int32, tag = "3")]
    pub uncertainty: i32,
    #[prost(int64, tag = "4")]
    pub scheduled_time: i64,
}

impl StopTimeUpdate {
    /// The first time that it gives.
    pub fn instant(&self) -> Option<u32> {
        [self.arrival, self.departure]
            .into_iter()
            .find_map(|event| instant(event?.time))
    }
}

#[derive(Message)]
pub struct VehiclePosition {
    #[prost(message, required, tag = "1")]
    pub trip: TripDescriptor,
    #[prost(message, required, tag = "2")]
    pub position: Position,
    #[prost(uint64, tag = "5")]
    pub timestamp: u64,
    #[prost(message, required, tag = "8")]
    pub vehicle: VehicleDescriptor,
}

#[derive(Message)]
pub struct Position {
    #[prost(float, tag = "1")]
    pub latitude: f32,
    #[prost(float, tag = "2")]
    pub longitude: f32,
}

#[derive(Message)]
pub struct TripDescriptor {
    #[prost(bytes = "vec", tag = "1")]
    pub trip_id: Text,
    #[prost(bytes = "vec", tag = "2")]
    pub start_time: Text,
    #[prost(bytes = "vec", tag = "3")]
    pub start_date: Text,
    #[prost(int32, tag = "4")]
    pub schedule_relationship: i32,
    #[prost(bytes = "vec", tag = "5")]
    pub route_id: Text,
    #[prost(uint32, optional, tag = "6")]
    pub direction_id: Option<u32>,
    #[prost(message, optional, tag = "7")]
    pub modified_trip: Option<ModifiedTripSelector>,
}

#[derive(Message)]
pub struct ModifiedTripSelector {
    #[prost(bytes = "vec", tag = "2")]
    pub affected_trip_id: Text,
    #[prost(bytes = "vec", tag = "3")]
    pub start_time: Text,
    #[prost(bytes = "vec", tag = "4")]
    pub start_date: Text,
}

impl TripDescriptor {
    /// Either way the timetable's trip does not run. They differ in what riders are told.
    pub fn is_cancelled(&self) -> bool {
        matches!(
            self.schedule_relationship,
            trip_is::CANCELED | trip_is::DELETED
        )
    }

    /// It runs with stops or times of its own, and numbers its stops afresh.
    pub fn is_altered(&self) -> bool {
        self.schedule_relationship == trip_is::REPLACEMENT || self.modified().is_some()
    }

    /// The id, start date and start time of the timetable's trip.
    pub fn names(&self) -> [&Text; 3] {
        match self.modified() {
            Some(own) => [&own.affected_trip_id, &own.start_date, &own.start_time],
            None => [&self.trip_id, &self.start_date, &self.start_time],
        }
    }

    pub fn modified(&self) -> Option<&ModifiedTripSelector> {
        self.modified_trip
            .as_ref()
            .filter(|modified| !modified.affected_trip_id.is_empty())
    }
}

#[derive(Message)]
pub struct VehicleDescriptor {
    #[prost(bytes = "vec", tag = "1")]
    pub id: Text,
    #[prost(bytes = "vec", tag = "2")]
    pub label: Text,
    #[prost(bytes = "vec", tag = "3")]
    pub license_plate: Text,
}

impl VehicleDescriptor {
    pub fn names(&self) -> [Cow<'_, str>; 3] {
        [&self.id, &self.label, &self.license_plate].map(|name| text(name))
    }
}

/// A `FeedMessage`. Its entities are decoded one at a time, because two bytes of one can take hundreds in memory.
pub struct Snapshot<'a> {
    pub header: FeedHeader,
    bytes: &'a [u8],
}

pub const HEADER: usize = 1;
pub const ENTITY: usize = 2;

impl<'a> Snapshot<'a> {
    /// `None` for one that is cut short, or is something else.
    pub fn open(bytes: &'a [u8]) -> Option<Self> {
        let mut header = FeedHeader::default();
        let mut rest = bytes;
        while !rest.is_empty() {
            if let (HEADER, contents) = next_field(&mut rest)? {
                header.merge(contents).ok()?;
            }
        }
        header.has_version().then_some(Self { header, bytes })
    }

    /// `None` for each that cannot be read.
    pub fn entities(&self) -> impl Iterator<Item = Option<FeedEntity>> {
        let mut rest = self.bytes;
        std::iter::from_fn(move || next_field(&mut rest))
            .filter(|field| field.0 == ENTITY)
            .map(|(_, bytes)| {
                (bytes.len() <= MAX_ENTITY_BYTES).then(|| FeedEntity::decode(bytes).ok())?
            })
    }
}

/// Adds a header or an entity to a snapshot that came in another form.
pub fn push_field(snapshot: &mut Vec<u8>, field: usize, contents: &impl Message) {
    snapshot.push((field << 3 | 2) as u8);
    snapshot.extend(contents.encode_length_delimited_to_vec());
}

/// Takes one field off the front: its number and its bytes.
pub fn next_field<'a>(rest: &mut &'a [u8]) -> Option<(usize, &'a [u8])> {
    let mut varint = || prost::decode_length_delimiter(&mut *rest).ok();
    let key = varint()?;
    let length = match key & 7 {
        0 => varint().map(|_| 0)?,
        1 => 8,
        2 => varint()?,
        5 => 4,
        _ => return None,
    };
    Some((key >> 3, rest.split_off(..length)?))
}

pub fn instant(time: i64) -> Option<u32> {
    unix_seconds(time.try_into().ok()?)
}

/// Seconds since 1970, from those or from their thousandths, millionths or billionths.
pub fn unix_seconds(number: u64) -> Option<u32> {
    const SINCE_1990: std::ops::Range<u64> = 631_152_000..4_200_000_000;
    [1, 1_000, 1_000_000, 1_000_000_000]
        .into_iter()
        .map(|unit| number / unit)
        .find(|seconds| SINCE_1990.contains(seconds))
        .map(|seconds| seconds as u32)
}
