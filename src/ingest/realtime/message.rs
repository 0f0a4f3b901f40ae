//! The parts of GTFS-Realtime that are read, with the field numbers of its reference.

#![allow(missing_docs, reason = "the reference explains each field")]

use prost::Message;

/// A trip of a thousand stops takes a twentieth of this.
const MAX_ENTITY_BYTES: usize = 1 << 20;

pub const DIFFERENTIAL: i32 = 1;

/// `TripDescriptor.ScheduleRelationship`.
pub mod trip_is {
    pub const ADDED: i32 = 1;
    pub const UNSCHEDULED: i32 = 2;
    pub const CANCELED: i32 = 3;
    pub const DUPLICATED: i32 = 6;
    pub const DELETED: i32 = 7;
    pub const NEW: i32 = 8;
}

/// `StopTimeUpdate.ScheduleRelationship`.
pub mod stop_is {
    pub const SKIPPED: i32 = 1;
    pub const NO_DATA: i32 = 2;
}

#[derive(Message)]
pub struct FeedHeader {
    #[prost(string, tag = "1")]
    pub gtfs_realtime_version: String,
    #[prost(int32, tag = "2")]
    pub incrementality: i32,
    #[prost(uint64, tag = "3")]
    pub timestamp: u64,
}

#[derive(Message)]
pub struct FeedEntity {
    #[prost(bool, tag = "2")]
    pub is_deleted: bool,
    #[prost(message, optional, tag = "3")]
    pub trip_update: Option<TripUpdate>,
    #[prost(message, optional, tag = "4")]
    pub vehicle: Option<VehiclePosition>,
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
    #[prost(message, optional, tag = "6")]
    pub trip_properties: Option<TripProperties>,
}

#[derive(Message)]
pub struct TripProperties {
    #[prost(string, tag = "1")]
    pub trip_id: String,
}

#[derive(Message)]
pub struct StopTimeUpdate {
    #[prost(uint32, optional, tag = "1")]
    pub stop_sequence: Option<u32>,
    #[prost(message, optional, tag = "2")]
    pub arrival: Option<StopTimeEvent>,
    #[prost(message, optional, tag = "3")]
    pub departure: Option<StopTimeEvent>,
    #[prost(string, tag = "4")]
    pub stop_id: String,
    #[prost(int32, tag = "5")]
    pub schedule_relationship: i32,
}

#[derive(Clone, Copy, Message)]
pub struct StopTimeEvent {
    #[prost(int32, optional, tag = "1")]
    pub delay: Option<i32>,
    #[prost(int64, tag = "2")]
    pub time: i64,
    #[prost(int32, tag = "3")]
    pub uncertainty: i32,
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
    #[prost(string, tag = "1")]
    pub trip_id: String,
    #[prost(string, tag = "2")]
    pub start_time: String,
    #[prost(string, tag = "3")]
    pub start_date: String,
    #[prost(int32, tag = "4")]
    pub schedule_relationship: i32,
    #[prost(string, tag = "5")]
    pub route_id: String,
    #[prost(uint32, optional, tag = "6")]
    pub direction_id: Option<u32>,
}

#[derive(Message)]
pub struct VehicleDescriptor {
    #[prost(string, tag = "1")]
    pub id: String,
    #[prost(string, tag = "2")]
    pub label: String,
    #[prost(string, tag = "3")]
    pub license_plate: String,
}

impl VehicleDescriptor {
    pub fn names(&self) -> [&str; 3] {
        [&self.id, &self.label, &self.license_plate].map(|name| name.trim())
    }
}

/// A `FeedMessage`. Its entities are decoded one at a time, because two bytes of one can take hundreds in memory.
pub struct Snapshot<'a> {
    pub header: FeedHeader,
    bytes: &'a [u8],
}

const HEADER: usize = 1;
const ENTITY: usize = 2;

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
        let is_version = |text: &str| text.starts_with(|first: char| first.is_ascii_digit());
        is_version(&header.gtfs_realtime_version).then_some(Self { header, bytes })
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

/// Takes one field off the front: its number and its bytes.
fn next_field<'a>(rest: &mut &'a [u8]) -> Option<(usize, &'a [u8])> {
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

/// Seconds since 1970, from those or from their thousandths, millionths or billionths.
pub fn unix_seconds(number: u64) -> Option<u32> {
    const SINCE_1990: std::ops::Range<u64> = 631_152_000..4_200_000_000;
    [1, 1_000, 1_000_000, 1_000_000_000]
        .into_iter()
        .map(|unit| number / unit)
        .find(|seconds| SINCE_1990.contains(seconds))
        .map(|seconds| seconds as u32)
}
