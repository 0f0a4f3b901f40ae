//! What a feed may or may not bring.

use crate::model::capability::Capability;

pub const TIMETABLE: Capability = Capability {
    name: "timetable",
    without: "Stops, departures and journeys cannot be told: the file holds no timetable (ingest --gtfs).",
};
pub const SHAPES: Capability = Capability {
    name: "shapes",
    without: "A route's path cannot be told: no trip of the feed has a shape.",
};
pub const TRANSFERS: Capability = Capability {
    name: "transfers",
    without: "Transfer rules cannot be told: the feed has none.",
};
pub const FARES: Capability = Capability {
    name: "fares",
    without: "Fares cannot be told: the feed has none in fare_attributes.txt.",
};
pub const SERVICE_DELIVERED: Capability = Capability {
    name: "service_delivered",
    without: "Trips that the export left out cannot be told: that takes both an export and a timetable.",
};

pub const OF_FEEDS: [Capability; 4] = [SHAPES, TRANSFERS, FARES, SERVICE_DELIVERED];
