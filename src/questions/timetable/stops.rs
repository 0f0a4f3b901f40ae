//! Which stop is meant, or which are near?

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::shared::find_stop::by_key;
use super::shared::stop_search::{self, MAX_MATCHES};
use super::shared::stops::{Stop, StopName};
use crate::answer::argument::{Argument, CURSOR, Kind, LIMIT};
use crate::answer::context::Context;
use crate::answer::declaration::{Declaration, Show};
use crate::answer::envelope::Question;
use crate::answer::refusal::Outcome;
use crate::answer::reply::{Remarks, Reply};
use crate::error::{Result, misuse};
use crate::model::capability::TIMETABLE;
use crate::model::geo::Point;
use crate::model::id::fold;
use crate::model::place_name::plain;
use crate::model::words::{agree, count, list, quoted};
use crate::store::sql;

const DEFAULT_RADIUS_M: f64 = 500.0;
/// How many of a place's platforms and routes are named.
const MOST_NAMED: usize = 30;

const TOOL: Declaration = Declaration {
    name: "search_stops",
    command: "stops",
    title: "Find stops by name or near a point",
    description: "Finds the timetable's stops by name, id or code, forgiving letter case, accents and word order; \
                  or within a radius of a point, nearest first; or both. A station is listed once, with its \
                  platforms. Use it to get the stop id that the other timetable tools take.",
    example: "market",
    arguments: || {
        vec![
            Argument::new(
                "name",
                "query",
                Kind::Text,
                "Words of the stop's name, or their beginnings; or its id or code.",
            )
            .positional(),
            Argument::new(
                "lat",
                "lat",
                Kind::Number(-90.0, 90.0),
                "Latitude of the point to search around, in degrees.",
            ),
            Argument::new(
                "lon",
                "lon",
                Kind::Number(-180.0, 180.0),
                "Longitude of that point.",
            ),
            Argument::new(
                "radius_m",
                "radius",
                Kind::Number(1.0, 50_000.0),
                "Metres from the point, in a straight line (default 500).",
            ),
            LIMIT,
            CURSOR,
        ]
    },
    needs: &[TIMETABLE],
    shows: &[Show::List {
        title: "",
        path: "stops",
        columns: &[
            ("Stop", "stop_id"),
            ("Name", "stop_name"),
            ("Metres", "distance_m"),
            ("Routes", "route_ids"),
            ("Platforms", "platform_ids"),
            ("Latitude", "lat"),
            ("Longitude", "lon"),
        ],
    }],
};

#[derive(Serialize, JsonSchema)]
pub struct StopList {
    total: usize,
    /// False where the name is so common that the search stopped early.
    is_complete: bool,
    stops: Vec<Place>,
}

#[derive(Serialize, JsonSchema)]
struct Place {
    #[serde(flatten)]
    name: StopName,
    stop_code: Option<String>,
    is_station: bool,
    lat: Option<f64>,
    lon: Option<f64>,
    distance_m: Option<u32>,
    zone_id: Option<String>,
    /// Null where the feed does not say.
    wheelchair_boarding: Option<bool>,
    platform_count: usize,
    platform_ids: Vec<String>,
    route_count: usize,
    route_ids: Vec<String>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct SearchStops {
    name: Option<String>,
    lat: Option<f64>,
    lon: Option<f64>,
    radius_m: Option<f64>,
}

impl Question for SearchStops {
    const TOOL: Declaration = TOOL;
    type Body = StopList;

    fn answer(&self, cx: &Context<'_>) -> Outcome<Reply<StopList>> {
        let mut remarks = Remarks::default();

        let name = self.name.as_deref();
        let radius_m = self.radius_m;
        let mut is_complete = true;
        let (found, wanted): (Vec<(u32, Option<f64>)>, _) = match (name, self.lat, self.lon) {
            (Some(name), None, None) if radius_m.is_none() => {
                let found = by_name(cx, &mut remarks, name, &mut is_complete)?;
                (
                    found.into_iter().map(|stop_no| (stop_no, None)).collect(),
                    format!("named like {}", quoted(name)),
                )
            }
            (_, Some(lat), Some(lon)) => {
                let (radius_m, words, mut found) = (
                    radius_m.unwrap_or(DEFAULT_RADIUS_M),
                    name.map(plain),
                    Vec::new(),
                );
                for (stop_no, metres) in
                    stop_search::around(cx, Point::from_degrees(lat, lon), radius_m)?
                {
                    if words
                        .as_ref()
                        .map_or(Ok(true), |words| stop_search::has_words(cx, stop_no, words))?
                    {
                        found.push((stop_no, Some(metres)));
                    }
                }
                let named = name
                    .map(|name| format!("named like {} and ", quoted(name)))
                    .unwrap_or_default();
                (found, format!("{named}within {radius_m} m of {lat}, {lon}"))
            }
            _ => misuse!(
                "search_stops needs name, or both lat and lon; radius_m goes with those two."
            ),
        };
        let total = found.len() as u64;
        let first = found
            .first()
            .map(|first| Stop::numbered(cx, first.0))
            .transpose()?;
        let summary = match first.map(|stop| stop.name.spoken()) {
            None => format!(
                "No stop is {wanted}.{}",
                suggestion(cx, name.filter(|_| self.lat.is_none()))?
            ),
            Some(first) => format!(
                "{}{} {} {wanted}{} {first}.",
                if is_complete { "" } else { "At least " },
                count(total, "stop"),
                agree(total, "is", "are"),
                agree(total, ":", "; the first is")
            ),
        };
        let stops = remarks
            .page_of(cx.page, "stops", found)
            .into_iter()
            .map(|(stop_no, metres)| place(cx, stop_no, metres));
        let found = StopList {
            total: total as usize,
            is_complete,
            stops: stops.collect::<Result<_>>()?,
        };
        Ok(remarks.reply(summary, found))
    }
}

/// Whole ids, codes and names come first.
fn by_name(
    cx: &Context<'_>,
    remarks: &mut Remarks,
    name: &str,
    is_complete: &mut bool,
) -> Result<Vec<u32>> {
    let (words, mut found) = (plain(name), Vec::<u32>::new());
    for key in [
        by_key("id", fold(name)),
        by_key("code", fold(name)),
        by_key("name", words.clone()),
    ] {
        found.extend(cx.rows(sql!("timetable/stops_by_key.sql"), &key, |row| {
            row.get::<_, u32>(0)
        })?);
    }
    let partial = stop_search::by_words(cx, &words)?;
    if partial.len() > MAX_MATCHES {
        *is_complete = false;
        remarks.caveat(format!(
            "Over {MAX_MATCHES} stops match, and the search stopped there. Add a word, or a point."
        ));
    }
    for word in words.split_whitespace() {
        cx.note(
            &sql!("timetable/stops_by_word.sql").into(),
            &[(":word", word.to_owned().into())],
        );
    }
    found.extend(partial);
    let mut seen = foldhash::HashSet::default();
    found.retain(|&stop_no| seen.insert(stop_no));
    Ok(found)
}

fn suggestion(cx: &Context<'_>, name: Option<&str>) -> Result<String> {
    let near = stop_search::by_near_spelling(cx, &plain(name.unwrap_or_default()))?;
    let names = near
        .iter()
        .take(3)
        .map(|&stop_no| Ok(Stop::numbered(cx, stop_no)?.name.spoken()));
    let names = list(names.collect::<Result<Vec<_>>>()?, 3);
    Ok(if names.is_empty() {
        names
    } else {
        format!(" Spelled nearly so: {names}.")
    })
}

fn place(cx: &Context<'_>, stop_no: u32, metres: Option<f64>) -> Result<Place> {
    cx.note(
        &sql!("timetable/stop.sql").into(),
        &[(":stop_no", stop_no.into())],
    );
    let stop = Stop::numbered(cx, stop_no)?;
    let (platforms, routes) = (stop.platforms(cx)?, stop.routes(cx)?);
    Ok(Place {
        is_station: stop.is_station(),
        name: stop.name,
        stop_code: stop.code,
        lat: stop.point.map(Point::lat),
        lon: stop.point.map(Point::lon),
        distance_m: metres.map(|metres| metres.round() as u32),
        zone_id: stop.zone_id,
        wheelchair_boarding: stop
            .wheelchair_boarding
            .filter(|&known| known > 0)
            .map(|known| known == 1),
        platform_count: platforms.len(),
        platform_ids: platforms
            .into_iter()
            .take(MOST_NAMED)
            .map(|platform| platform.1.stop_id)
            .collect(),
        route_count: routes.len(),
        route_ids: routes
            .into_iter()
            .take(MOST_NAMED)
            .map(|route| route.1)
            .collect(),
    })
}
