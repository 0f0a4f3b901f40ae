//! What a sealed file can answer, as `meta.capabilities` records it.

use std::collections::BTreeMap;

/// Something that a file has or lacks.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Capability {
    pub name: &'static str,
    /// What cannot be answered without it, and why.
    pub without: &'static str,
}

pub const TRIPS: Capability = Capability {
    name: "trips",
    without: "Lateness cannot be told: the file holds no trip export.",
};
pub const DEPARTURES: Capability = Capability {
    name: "departures",
    without: "Where minutes were lost cannot be told: no scheduled and actual departures were read.",
};
pub const VEHICLES: Capability = Capability {
    name: "vehicles",
    without: "Bus against route cannot be told: no vehicles were read from the export.",
};
pub const DEVICES: Capability = Capability {
    name: "devices",
    without: "Faults cannot be traced to a tracker: no devices were read from the export.",
};
pub const SEATS: Capability = Capability {
    name: "seats",
    without: "Riders on late trips cannot be told: no booked seats were read from the export.",
};
pub const LOAD: Capability = Capability {
    name: "load",
    without: "Load cannot be told: no seats with a capacity were read from the export.",
};
pub const CANCELLATIONS: Capability = Capability {
    name: "cancellations",
    without: "Cancellations cannot be told: not every export was read as marking them, and a trip with no arrival \
              may still have run.",
};

/// What a trip export may or may not bring.
pub const OF_EXPORTS: [Capability; 6] = [DEPARTURES, VEHICLES, DEVICES, SEATS, LOAD, CANCELLATIONS];

#[derive(
    Debug, Clone, Default, PartialEq, serde::Serialize, serde::Deserialize, schemars::JsonSchema,
)]
#[serde(transparent)]
pub struct Capabilities(BTreeMap<String, bool>);

impl Capabilities {
    pub fn set(&mut self, capability: Capability, holds: bool) {
        self.0.insert(capability.name.to_owned(), holds);
    }

    pub fn first_lacking(&self, needs: &[Capability]) -> Option<Capability> {
        needs.iter().copied().find(|&need| !self.has(need))
    }

    pub fn has(&self, capability: Capability) -> bool {
        self.0.get(capability.name) == Some(&true)
    }
}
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
    without: "Fares cannot be told: the feed has none in fare_leg_rules.txt or fare_attributes.txt.",
};
pub const SERVICE_DELIVERED: Capability = Capability {
    name: "service_delivered",
    without: "Trips that the export left out cannot be told: that takes both an export and a timetable.",
};

pub const OF_FEEDS: [Capability; 4] = [SHAPES, TRANSFERS, FARES, SERVICE_DELIVERED];

pub const STOPS: Capability = Capability {
    name: "stops",
    without: "Punctuality at stops along the way, and riders' waits, cannot be told: that takes an export with a row per \
              stop, or a realtime feed or GPS sealed with no export.",
};
pub const WHOLE_TRIPS: Capability = Capability {
    name: "whole_trips",
    without: "Punctuality along a whole route cannot be told: most trips have rows for only one or two stops.",
};

pub const CONTRACT: Capability = Capability {
    name: "contract",
    without: "There are no deductions to give: the file holds no contract (ingest --contract).",
};

pub const ARCHIVE: Capability = Capability {
    name: "archive",
    without: "What a realtime archive covers cannot be told: the file holds none (ingest --realtime).",
};
pub const DERIVED: Capability = Capability {
    name: "derived",
    without: "No trip's times were derived from a realtime archive.",
};
pub const WITNESS: Capability = Capability {
    name: "witness",
    without: "Whether the buses' positions bear the export out cannot be told: that takes an export, --gtfs and --realtime.",
};
