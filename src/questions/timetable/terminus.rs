//! Where a call says that a journey starts or ends.

use super::itinerary::Waypoint;
use super::planner::ends::End;
use super::shared::find_stop;
use super::shared::places::Place;
use super::shared::stop_search::around;
use super::shared::stops::{Stop, StopName, own_clock};
use crate::answer::context::Context;
use crate::answer::refusal::{Outcome, Refusal};
use crate::error::Result;
use crate::model::geo::Point;
use crate::model::mode::Modes;

pub const MAX_POINT_WALK_M: f64 = 5000.0;

pub enum Terminus {
    Place(Box<Place>),
    Point(Point),
}

impl Terminus {
    /// A stop's id wins over a point that is written the same.
    pub fn find(cx: &Context<'_>, text: &str, modes: Option<&Modes>) -> Outcome<Self> {
        Ok(match Point::parse(text) {
            Some(point) if find_stop::by_id_or_code(cx, text)?.is_empty() => Self::Point(point),
            _ => Self::Place(find_stop::find(cx, text, modes)?.into()),
        })
    }

    pub fn check_apart(&self, other: &Self) -> Outcome<()> {
        let is_same = match (self, other) {
            (Self::Place(one), Self::Place(other)) => {
                one.stop.stop_no == other.stop.stop_no
                    || one
                        .calling_points
                        .iter()
                        .any(|own| other.calling_points.contains(own))
            }
            (Self::Point(one), Self::Point(other)) => one == other,
            _ => false,
        };
        if is_same {
            let reason = format!(
                "{} and {} are the same place.",
                self.spoken(),
                other.spoken()
            );
            return Err(Refusal::new(reason, "Name two different stops.").into());
        }
        Ok(())
    }

    pub fn end(&self, point_walk_m: f64) -> End<'_> {
        match self {
            Self::Place(place) => End::Stops(&place.calling_points),
            Self::Point(point) => End::Point {
                point: *point,
                max_walk_m: point_walk_m,
            },
        }
    }

    pub fn waypoint(&self, cx: &Context<'_>) -> Waypoint {
        match self {
            Self::Place(place) => Waypoint {
                name: place.stop.name.clone(),
                own_clock: own_clock(cx, place.stop.timezone.as_deref()),
            },
            Self::Point(point) => Waypoint {
                name: StopName {
                    stop_id: point.to_string(),
                    stop_name: Some(point.to_string()),
                },
                own_clock: None,
            },
        }
    }

    pub fn spoken(&self) -> String {
        match self {
            Self::Place(place) => place.spoken(),
            Self::Point(point) => point.to_string(),
        }
    }
}

/// For a point with no stop in reach.
pub fn too_far(cx: &Context<'_>, point: Point, walk_m: f64) -> Result<Refusal> {
    let reason = format!("No stop is within {walk_m} m of {point}.");
    Ok(match around(cx, point, MAX_POINT_WALK_M)?.first() {
        Some(nearest) => {
            let name = Stop::numbered(cx, nearest.stop_no)?.name.spoken();
            Refusal::new(
                format!(
                    "{reason} The nearest is {name}, {} m away.",
                    nearest.metres.ceil()
                ),
                "Ask again with that stop, or with a larger max_point_walk_m.",
            )
        }
        None => Refusal::new(
            reason,
            "Check that the latitude comes first. search_stops can look further around a point.",
        ),
    })
}
