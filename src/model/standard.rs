//! Published definitions of "on time", as `data/standards.toml` declares them, and how ours compares with each.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::capability::WHOLE_TRIPS;
use crate::error::{Error, Result};
use crate::model::capability::{CANCELLATIONS, Capabilities, DEPARTURES};
use crate::model::named_enum;

const BUILT_IN: &str = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/data/standards.toml"));

named_enum! {
    /// From the closest comparison to none.
    Grade {
        Direct = "DIRECT",
        Proxy = "PROXY",
        RankOnly = "RANK-ONLY",
        Context = "CONTEXT",
        Blocked = "BLOCKED",
    }
}

named_enum! {
    Measure {
        Punctuality = "punctuality",
        Headway = "headway",
        RiderJourney = "rider_journey",
    }
}

named_enum! {
    Points {
        Ends = "ends",
        EndsAndMidpoints = "ends_and_midpoints",
        AlongTheRoute = "along_the_route",
    }
}

named_enum! {
    Cancellations {
        CountAgainst = "count_against",
        LeftOut = "left_out",
        NotStated = "not_stated",
    }
}

/// Seconds after the scheduled time; both ends are on time, and one left out is open.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct OnTimeWindow {
    pub earliest_s: Option<i32>,
    pub latest_s: Option<i32>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Standard {
    pub id: String,
    pub name: String,
    #[serde(default, skip_serializing)]
    pub aliases: Vec<String>,
    pub measure: Measure,
    pub points: Points,
    pub arrival: Option<OnTimeWindow>,
    pub departure: Option<OnTimeWindow>,
    /// For the stops between the ends, where it is not the departure's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub midpoint: Option<OnTimeWindow>,
    /// Stops that are known not to be timepoints do not count.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub timing_points: bool,
    pub cancellations: Cancellations,
    /// Null where none is published.
    pub target_pct: Option<f64>,
    pub source: String,
    pub note: Option<String>,
    /// Who made this declaration, from which the grade follows.
    pub graded_by: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Crosswalk {
    standard: Vec<Standard>,
}

/// How a file's measurement compares with a standard's.
pub struct Grading {
    /// The weakest that any difference allows.
    pub grade: Grade,
    /// The gravest first.
    pub differences: Vec<&'static str>,
}

impl Standard {
    pub fn built_in() -> Result<Vec<Self>> {
        Self::parse(BUILT_IN, "built-in")
    }

    pub fn parse(text: &str, origin: &str) -> Result<Vec<Self>> {
        let invalid =
            |why: String| Error::Failed(format!("standards {origin}: {}", why.trim_end()));
        let standards = toml::from_str::<Crosswalk>(text)
            .map_err(|error| invalid(error.to_string()))?
            .standard;
        for standard in &standards {
            if standard.measure == Measure::Punctuality
                && standard.arrival.or(standard.departure).is_none()
            {
                return Err(invalid(format!(
                    "{} needs an `arrival` or a `departure` window.",
                    standard.id
                )));
            }
            if standard
                .target_pct
                .is_some_and(|target| !(0.0..=100.0).contains(&target))
            {
                return Err(invalid(format!(
                    "{} needs a `target_pct` from 0 to 100.",
                    standard.id
                )));
            }
        }
        Ok(standards)
    }

    /// Whether it is scored on visits to stops, and not on each trip's two ends.
    pub fn is_scored_at_stops(&self, capabilities: &Capabilities) -> bool {
        self.points != Points::Ends && capabilities.has(WHOLE_TRIPS)
    }

    pub fn grade(&self, capabilities: &Capabilities) -> Grading {
        let lacks_stops = !capabilities.has(WHOLE_TRIPS);
        let lacks_cancellations = !capabilities.has(CANCELLATIONS);
        let differences = [
            (
                self.measure == Measure::RiderJourney,
                Grade::Blocked,
                "it times each rider's journey, and the export has no riders' journeys",
            ),
            (
                self.departure.is_some() && !capabilities.has(DEPARTURES),
                Grade::Blocked,
                "it judges departures, and none were read from the export",
            ),
            (
                self.measure == Measure::Headway && !self.is_scored_at_stops(capabilities),
                Grade::Context,
                "it measures riders' waits from the gaps between buses at stops on frequent routes, while the export \
                 gives each trip's lateness against a timetable",
            ),
            (
                self.measure == Measure::Punctuality
                    && self.points == Points::AlongTheRoute
                    && lacks_stops,
                Grade::RankOnly,
                "it is measured at stops all along the route, and the export has only each trip's two ends",
            ),
            (
                self.points == Points::EndsAndMidpoints && lacks_stops,
                Grade::Proxy,
                "it also counts midpoints, and the export has only each trip's two ends",
            ),
            (
                self.cancellations == Cancellations::CountAgainst && lacks_cancellations,
                Grade::Proxy,
                "it counts cancellations as not on time, and cancellations are unknown in this export",
            ),
            (
                self.measure == Measure::Punctuality
                    && self.cancellations == Cancellations::NotStated,
                Grade::Proxy,
                "its treatment of cancellations is not known, and they are left out here",
            ),
        ];
        let found = differences.iter().filter(|(holds, ..)| *holds);
        let weakest = found.clone().map(|&(_, grade, _)| grade).max();
        Grading {
            grade: weakest.unwrap_or(Grade::Direct),
            differences: found.map(|&(.., words)| words).collect(),
        }
    }
}
