//! Writes GTFS-Realtime by the reference's field numbers, with none of the product's code.

#[derive(Clone, Default)]
pub struct Message(pub Vec<u8>);

impl Message {
    fn varint(mut self, mut value: u64) -> Self {
        while value >= 0x80 {
            self.0.push(value as u8 | 0x80);
            value >>= 7;
        }
        self.0.push(value as u8);
        self
    }

    pub fn number(self, field: u64, value: i64) -> Self {
        self.varint(field << 3).varint(value as u64)
    }

    pub fn with(self, field: u64, contents: impl AsRef<[u8]>) -> Self {
        let mut own = self
            .varint(field << 3 | 2)
            .varint(contents.as_ref().len() as u64);
        own.0.extend(contents.as_ref());
        own
    }

    fn float(self, field: u64, value: f64) -> Self {
        let mut own = self.varint(field << 3 | 5);
        own.0.extend((value as f32).to_le_bytes());
        own
    }
}

impl AsRef<[u8]> for Message {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

pub fn new() -> Message {
    Message::default()
}

pub fn snapshot(at: i64, entities: &[Message]) -> Message {
    let header = new().with(1, new().with(1, "2.0").number(3, at));
    entities
        .iter()
        .fold(header, |all, entity| all.with(2, entity))
}

pub fn trip(id: &str) -> Message {
    new().with(1, id)
}

/// With no `heard_at`, the update does not say when the bus last reported.
pub fn update(trip: Message, heard_at: Option<i64>, stops: &[Message]) -> Message {
    let update = stops
        .iter()
        .fold(new().with(1, trip), |all, stop| all.with(2, stop));
    new().with(1, "e").with(
        3,
        heard_at
            .into_iter()
            .fold(update, |update, at| update.number(4, at)),
    )
}

/// It arrives and leaves at `time`.
pub fn stop(sequence: i64, time: i64) -> Message {
    let event = new().number(2, time);
    new().number(1, sequence).with(2, &event).with(3, &event)
}

pub fn delayed(sequence: i64, delay_s: i64) -> Message {
    let event = new().number(1, delay_s);
    new().number(1, sequence).with(2, &event).with(3, &event)
}

pub fn position(trip: Message, bus: &str, at: i64, lat: f64, lon: f64) -> Message {
    let position = new()
        .with(1, trip)
        .with(2, new().float(1, lat).float(2, lon))
        .number(5, at)
        .with(8, new().with(1, bus));
    new().with(1, "e").with(4, position)
}
