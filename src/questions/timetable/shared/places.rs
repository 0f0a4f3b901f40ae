//! Places as riders know them: a station, or the platforms of one name that stand close together.

use std::sync::Arc;

use rusqlite::types::Value;

use super::stops::{Stop, StopName, own_clock};
use crate::answer::context::Context;
use crate::error::Result;
use crate::model::geo::Point;
use crate::model::place_name::plain;
use crate::model::words::{count, quoted};
use crate::store::sql;
use crate::store::statement::json_list;

/// Before a stop's id, it names that stop's whole place.
pub const WHOLE_PLACE: &str = "place:";
/// From the southernmost stop of a place. Stops of one name all along a road are not one place.
const CLOSE_M: f64 = 300.0;
/// More than [`CLOSE_M`] of latitude.
const CLOSE_E7: i32 = 30_000;

/// The stops and stations that are one place with others.
pub struct Namesakes {
    /// By stop number: the lowest number in its place, or 0 if it stands alone.
    firsts: Vec<u32>,
    /// Each as the first of its place and its own number, in order.
    members: Vec<[u32; 2]>,
}

struct Named {
    name: String,
    parent_no: Option<u32>,
    point: Point,
    stop_no: u32,
}

impl Namesakes {
    pub fn of(cx: &Context<'_>) -> Result<Arc<Self>> {
        cx.data.memo.get(|| {
            let mut stops = cx.look_up(sql!("timetable/named_stops.sql"), [], |row| {
                Ok(Named {
                    stop_no: row.get(0)?,
                    parent_no: row.get(4)?,
                    name: plain(row.get_ref(1)?.as_str()?),
                    point: Point {
                        lat_e7: row.get(2)?,
                        lon_e7: row.get(3)?,
                    },
                })
            })?;
            let mut firsts = vec![0; stops.last().map_or(0, |last| last.stop_no as usize + 1)];
            stops.retain(|stop| stop.point.is_known() && !stop.name.is_empty());
            stops.sort_by(|a, b| {
                (&a.name, a.parent_no, a.point.lat_e7).cmp(&(&b.name, b.parent_no, b.point.lat_e7))
            });
            let mut members = Vec::new();
            for place in stops
                .chunk_by(|a, b| a.name == b.name && a.parent_no == b.parent_no)
                .flat_map(close_together)
                .filter(|place| place.len() > 1)
            {
                let first = place
                    .iter()
                    .map(|stop| stop.stop_no)
                    .min()
                    .unwrap_or_default();
                for stop in place {
                    firsts[stop.stop_no as usize] = first;
                    members.push([first, stop.stop_no]);
                }
            }
            members.sort_unstable();
            Ok(Self { firsts, members })
        })
    }

    /// The number that stands for the place of `stop_no`.
    pub fn first(&self, stop_no: u32) -> u32 {
        self.firsts
            .get(stop_no as usize)
            .copied()
            .filter(|&first| first > 0)
            .unwrap_or(stop_no)
    }

    /// All of its place, in order.
    fn with(&self, stop_no: u32) -> Vec<u32> {
        let first = self.first(stop_no);
        let start = self.members.partition_point(|member| member[0] < first);
        let found: Vec<u32> = self.members[start..]
            .iter()
            .take_while(|member| member[0] == first)
            .map(|member| member[1])
            .collect();
        if found.is_empty() {
            vec![stop_no]
        } else {
            found
        }
    }
}

/// `stops` run from south to north.
fn close_together(stops: &[Named]) -> Vec<Vec<&Named>> {
    let mut places = Vec::<Vec<&Named>>::new();
    for stop in stops {
        let mut in_reach = places.iter_mut().rev().take_while(|place| {
            stop.point.lat_e7.saturating_sub(place[0].point.lat_e7) <= CLOSE_E7
        });
        match in_reach.find(|place| place[0].point.metres_to(stop.point) <= CLOSE_M) {
            Some(place) => place.push(stop),
            None => places.push(vec![stop]),
        }
    }
    places
}

pub struct Place {
    /// The stop or station that stands for it.
    pub stop: Stop,
    /// Its stops and stations, in order; `stop` is among them.
    pub members: Vec<Stop>,
    /// Where vehicles call for it.
    pub calling_points: Vec<u32>,
}

impl Place {
    /// That stop or station, and no namesake.
    pub fn only(cx: &Context<'_>, stop: Stop) -> Result<Self> {
        Ok(Self {
            calling_points: stop.calling_points(cx)?,
            members: vec![stop.clone()],
            stop,
        })
    }

    pub fn whole(cx: &Context<'_>, stop_no: u32) -> Result<Self> {
        let stop = Stop::numbered(cx, stop_no)?;
        let mut members = Vec::new();
        let mut calling_points = Vec::new();
        for member_no in Namesakes::of(cx)?.with(stop_no) {
            let member = if member_no == stop_no {
                stop.clone()
            } else {
                Stop::numbered(cx, member_no)?
            };
            calling_points.extend(member.calling_points(cx)?);
            members.push(member);
        }
        Ok(Self {
            stop,
            members,
            calling_points,
        })
    }

    /// What names all of it in a call.
    pub fn id(&self) -> String {
        match self.members.as_slice() {
            [first, _, ..] => format!("{WHOLE_PLACE}{}", first.name.stop_id),
            _ => self.stop.name.stop_id.clone(),
        }
    }

    pub fn spoken(&self) -> String {
        StopName {
            stop_id: self.id(),
            ..self.stop.name.clone()
        }
        .spoken()
    }

    /// The stops inside it. A stop that stands alone has none.
    pub fn platforms(&self, cx: &Context<'_>) -> Result<Vec<StopName>> {
        let mut platforms = Vec::new();
        for member in &self.members {
            platforms.extend(member.platforms(cx)?.into_iter().map(|(_, name)| name));
            platforms.extend(
                (self.members.len() > 1 && !member.is_station()).then(|| member.name.clone()),
            );
        }
        Ok(platforms)
    }

    /// For the `:stop_nos` of a query.
    pub fn stop_list(&self) -> Value {
        json_list(&self.calling_points)
    }

    pub fn route_nos(&self, cx: &Context<'_>) -> Result<Vec<u32>> {
        routes_calling_at(cx, &self.calling_points)
    }

    /// For an answer about one platform of a place, which misses what calls at the others.
    pub fn part_caveat(&self, cx: &Context<'_>) -> Result<Option<String>> {
        let stop_count = Namesakes::of(cx)?.with(self.stop.stop_no).len();
        Ok((stop_count > self.members.len()).then(|| {
            let whole = quoted(&format!("{WHOLE_PLACE}{}", self.stop.name.stop_id));
            format!(
                "{} is one of {} of that name there. {whole} names them all.",
                self.spoken(),
                count(stop_count as u64, "stop")
            )
        }))
    }

    pub fn zone_caveat(&self, cx: &Context<'_>) -> Option<String> {
        let zone = self.stop.timezone.as_deref();
        own_clock(cx, zone)?;
        Some(format!(
            "Times are in the agency's zone, {}. {} is in {}; the fields that end in _at_stop give its own clock.",
            cx.meta.text("feed_timezone")?,
            self.spoken(),
            zone?
        ))
    }
}

/// In order of number.
pub fn routes_calling_at(cx: &Context<'_>, stop_nos: &[u32]) -> Result<Vec<u32>> {
    cx.look_up(
        sql!("timetable/stop_routes.sql"),
        [json_list(stop_nos)],
        |row| row.get(0),
    )
}
