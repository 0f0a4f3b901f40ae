//! Which way does this route go?

use std::collections::BinaryHeap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::shared::excluded::excluded_rows;
use super::shared::lines::{self, Chosen, Hints, Line};
use super::shared::routes::ROUTE;
use super::shared::versions;
use crate::answer::argument::{Argument, arguments};
use crate::answer::context::Context;
use crate::answer::declaration::{Declaration, Show};
use crate::answer::envelope::Question;
use crate::answer::refusal::{Outcome, Refusal};
use crate::answer::reply::{Remarks, Reply};
use crate::model::capability::{SHAPES, TIMETABLE};
use crate::model::geo::Point;
use crate::model::rounding::tenths;
use crate::model::words::{count, number, quoted};
use crate::store::{row, sql};

const DEFAULT_POINTS: i64 = 200;

const TOOL: Declaration = Declaration {
    name: "get_route_shape",
    command: "shape",
    title: "The path that a route follows",
    description: "Gives a route's path as a GeoJSON line, with its length, and lists the other shapes that the route's \
                  trips follow. Without shape_id it draws the most used one. A long line is thinned to max_points, \
                  and the answer says how far that moved it.",
    example: "12 --max-points 50",
    arguments: RouteShape::arguments,
    needs: &[TIMETABLE, SHAPES],
    shows: &[
        Show::Facts(&[
            ("Route", "route_id"),
            ("Shape", "shape_id"),
            ("Length, km", "length_km"),
            ("Points", "point_count"),
        ]),
        Show::List {
            title: "The route's shapes",
            path: "shapes",
            columns: &[
                ("Shape", "shape_id"),
                ("Direction", "direction_id"),
                ("To", "headsign"),
                ("Trips", "trip_count"),
            ],
        },
    ],
};

#[derive(Serialize, JsonSchema)]
pub struct Path {
    route_id: String,
    shape_id: String,
    /// Of the whole line, before any thinning.
    length_km: f64,
    point_count: usize,
    /// The farthest that a point left out lies from the line given.
    max_error_m: u64,
    shapes: Vec<Shape>,
    geometry: LineString,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Shape {
    shape_id: String,
    direction_id: Option<i64>,
    trip_count: u64,
    headsign: Option<String>,
    #[serde(skip_serializing)]
    first_point_no: u32,
    #[serde(skip_serializing)]
    last_point_no: u32,
}

#[derive(Serialize, JsonSchema)]
struct LineString {
    r#type: &'static str,
    /// Longitude, then latitude.
    coordinates: Vec<[f64; 2]>,
}

arguments! {
    #[derive(Default, Serialize, Deserialize)]
    pub struct RouteShape {
        route_id: String = ROUTE.positional(),
        direction_id: Option<i64> = Argument::integer(
            0, 1,
            "Only shapes of trips in this direction."
        ).with_flag("direction"),
        shape_id: Option<String> = Argument::text("One of the route's shapes.").with_flag("shape"),
        max_points: Option<i64> = Argument::integer(2, 800, "The most points to give (default 200)."),
    }
}

impl Question for RouteShape {
    const TOOL: Declaration = TOOL;
    type Body = Path;

    fn answer(&self, cx: &Context<'_>) -> Outcome<Reply<Path>> {
        let mut remarks = Remarks::default();

        let Chosen { line, caveat } = lines::find(cx, &self.route_id, Hints::default())?;
        remarks.extend(caveat);
        let shapes = cx.rows(
            sql!("timetable/route_shapes.sql"),
            &[
                &[(":route_nos", line.route_list())][..],
                &versions::services(cx, None),
            ]
            .concat(),
            row::read::<Shape>,
        )?;
        let shape = self.choose(&line, &shapes)?;
        let range = [
            (":first_point_no", shape.first_point_no.into()),
            (":last_point_no", shape.last_point_no.into()),
        ];
        let points = cx.rows(sql!("timetable/shape_points.sql"), &range, |row| {
            Ok(Point {
                lat_e7: row.get(0)?,
                lon_e7: row.get(1)?,
            })
        })?;
        let metres: f64 = points
            .windows(2)
            .map(|step| step[0].metres_to(step[1]))
            .sum();
        let length_km = tenths(metres.round() as i64, 1000);
        let (kept, max_error_m) = thin(&points, self.max_points.unwrap_or(DEFAULT_POINTS) as usize);
        let summary = format!(
            "Line {} follows shape {} on {} of its {} with a shape. It is {length_km} km long, in {}.",
            line.spoken(),
            quoted(&shape.shape_id),
            number(
                shapes
                    .iter()
                    .filter(|other| other.shape_id == shape.shape_id)
                    .map(|other| other.trip_count)
                    .sum()
            ),
            count(shapes.iter().map(|shape| shape.trip_count).sum(), "trip"),
            count(points.len() as u64, "point")
        );
        if kept.len() < points.len() {
            remarks.caveat(format!(
                "The line is thinned to {} points, and is within {max_error_m} m of the rest.",
                kept.len()
            ));
        }
        remarks.extend(excluded_rows(cx));
        remarks.extend(versions::named(cx, None));
        let coordinates = kept
            .into_iter()
            .map(|place| [points[place].lon(), points[place].lat()])
            .collect();
        let found = Path {
            route_id: line.first.route_id,
            shape_id: shape.shape_id.clone(),
            length_km,
            point_count: points.len(),
            max_error_m,
            shapes,
            geometry: LineString {
                r#type: "LineString",
                coordinates,
            },
        };
        Ok(remarks.reply(summary, found))
    }
}

impl RouteShape {
    /// The most used one that fits the call.
    fn choose<'a>(&self, line: &Line, shapes: &'a [Shape]) -> Outcome<&'a Shape> {
        let is_wanted = |shape: &&Shape| {
            self.shape_id
                .as_deref()
                .is_none_or(|id| id == shape.shape_id)
                && self
                    .direction_id
                    .is_none_or(|direction| Some(direction) == shape.direction_id)
        };
        let Some(shape) = shapes.iter().find(is_wanted) else {
            let such = if shapes.is_empty() { "a" } else { "such a" };
            let reason = format!("No trip of line {} has {such} shape.", line.spoken());
            let refusal = Refusal::new(
                reason,
                "Ask for one of the candidates, if any. find_routes gives a route's stops.",
            );
            let candidates = shapes.iter().map(|shape| {
                (
                    &shape.shape_id,
                    shape.headsign.as_deref().unwrap_or_default(),
                )
            });
            return Err(refusal.with_candidates(candidates).into());
        };

        Ok(shape)
    }
}

/// Keeps the ends, then again and again the point farthest from the line so far. Gives the places of
/// the points kept, and the metres by which the farthest of the others is missed.
fn thin(points: &[Point], most: usize) -> (Vec<usize>, u64) {
    if points.len() <= most {
        return ((0..points.len()).collect(), 0);
    }
    let farthest = |from: usize, to: usize| {
        let millimetres =
            |place: usize| (points[place].metres_off(points[from], points[to]) * 1000.0) as u64;
        (from + 1..to)
            .map(|place| (millimetres(place), place, from, to))
            .max()
    };
    let mut kept = vec![0, points.len() - 1];
    let mut gaps = BinaryHeap::from_iter(farthest(0, points.len() - 1));
    while kept.len() < most {
        let Some((_, place, from, to)) = gaps.pop() else {
            break;
        };
        kept.push(place);
        gaps.extend(farthest(from, place).into_iter().chain(farthest(place, to)));
    }
    kept.sort_unstable();
    (
        kept,
        gaps.peek()
            .map_or(0, |(millimetres, ..)| millimetres.div_ceil(1000)),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thinning_keeps_the_corner_and_reports_the_bump() {
        // A ten-thousandth of a degree is 11.1 m.
        let line = [
            (0.0, 0.0),
            (0.0001, 0.005),
            (0.0, 0.01),
            (0.005, 0.01),
            (0.01, 0.01),
        ];
        assert_eq!(
            thin(&line.map(|(lat, lon)| Point::from_degrees(lat, lon)), 3),
            (vec![0, 2, 4], 12)
        );
    }
}
