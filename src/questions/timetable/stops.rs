//! Which stop is meant, or which are near?

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::shared::lines::Lines;
use super::shared::modes::{self, MODE};
use super::shared::places::Place;
use super::shared::stop_search::{DEFAULT_RADIUS_M, MAX_MATCHES, StopSearch, around, by_key};
use super::shared::stops::{Stop, StopName};
use crate::answer::argument::{Argument, CURSOR, LIMIT, arguments};
use crate::answer::context::Context;
use crate::answer::declaration::{Declaration, Show};
use crate::answer::envelope::Question;
use crate::answer::refusal::Outcome;
use crate::answer::reply::{Remarks, Reply};
use crate::error::{Result, misuse};
use crate::model::capability::TIMETABLE;
use crate::model::geo::Point;
use crate::model::id::fold;
use crate::model::mode::Mode;
use crate::model::place_name::plain;
use crate::model::spelling::{Fit, Wording};
use crate::model::words::{agree, count, list, quoted};
use crate::store::sql;

/// How many of a place's platforms and routes are named.
const MOST_NAMED: usize = 30;

const TOOL: Declaration = Declaration {
    name: "search_stops",
    command: "stops",
    title: "Find stops by name or near a point",
    description: "Finds the timetable's stops by name, id or code, forgiving letter case, accents, word order and usual \
                  abbreviations; or within a radius of a point, nearest first; or both. A station is listed once with \
                  its platforms, and so are stops of one name that stand together. The other timetable tools take \
                  its place_id.",
    example: "market",
    arguments: SearchStops::arguments,
    needs: &[TIMETABLE],
    shows: &[Show::List {
        title: "",
        path: "stops",
        columns: &[
            ("Stop", "place_id"),
            ("Name", "stop_name"),
            ("Metres", "distance_m"),
            ("Modes", "modes"),
            ("Lines", "lines"),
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
    stops: Vec<Found>,
}

#[derive(Serialize, JsonSchema)]
struct Found {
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
    /// Names all its platforms in another call; stop_id may be only one of them.
    place_id: String,
    lines: Vec<String>,
    modes: BTreeSet<Mode>,
}

arguments! {
    #[derive(Default, Serialize, Deserialize)]
    pub struct SearchStops {
        name: Option<String> = Argument::text(
            "Words of the stop's name, or their beginnings; or its id or code."
        ).with_flag("query").positional(),
        lat: Option<f64> = Argument::number(-90.0, 90.0, "Latitude of the point to search around, in degrees."),
        lon: Option<f64> = Argument::number(-180.0, 180.0, "Longitude of that point."),
        radius_m: Option<f64> = Argument::number(
            1.0, 50_000.0,
            "Metres from the point, in a straight line (default 500)."
        ).with_flag("radius"),
        mode: Option<String> = MODE.meaning(
            "Only stops that this kind of vehicle calls at, such as train for railway stations."
        ),
        ..[LIMIT, CURSOR],
    }
}

impl Question for SearchStops {
    const TOOL: Declaration = TOOL;
    type Body = StopList;

    fn answer(&self, cx: &Context<'_>) -> Outcome<Reply<StopList>> {
        let mut remarks = Remarks::default();
        let modes = modes::optional(self.mode.as_deref())?;
        let search = StopSearch::new(cx, modes.as_ref())?;
        let name = self.name.as_deref();
        let mut wanted = Vec::from_iter(name.map(|name| format!("named like {}", quoted(name))));
        let matches = match (name, self.lat, self.lon) {
            (Some(name), None, None) if self.radius_m.is_none() => by_name(cx, &search, name)?,
            (_, Some(lat), Some(lon)) => {
                let radius_m = self.radius_m.unwrap_or(DEFAULT_RADIUS_M);
                wanted.push(format!("within {radius_m} m of {lat}, {lon}"));
                by_point(cx, &search, Point::from_degrees(lat, lon), radius_m, name)?
            }
            _ => misuse!(
                "search_stops needs name, or both lat and lon; radius_m goes with those two."
            ),
        };
        wanted.extend(
            modes
                .as_ref()
                .map(|modes| format!("served by {}", modes.spoken())),
        );
        let wanted = list(wanted, 3);

        let Matches { hits, is_complete } = matches;
        if !is_complete {
            remarks.caveat(format!("Over {MAX_MATCHES} stops match, and the search stopped there. Add a word, or a point."));
        }
        let total = hits.len() as u64;
        let summary = match hits.first() {
            None => format!(
                "No stop is {wanted}.{}",
                suggestion(cx, &search, name.filter(|_| self.lat.is_none()))?
            ),
            Some(first) => format!(
                "{}{} {} {wanted}{} {}.",
                if is_complete { "" } else { "At least " },
                count(total, "stop"),
                agree(total, "is", "are"),
                agree(total, ":", "; the first is"),
                first.place(cx)?.spoken()
            ),
        };
        let lines = Lines::of(cx)?;
        let stops = remarks
            .page_of(cx.page, "stops", hits)
            .into_iter()
            .map(|hit| describe(cx, &lines, &hit));
        let found = StopList {
            total: total as usize,
            is_complete,
            stops: stops.collect::<Result<_>>()?,
        };
        Ok(remarks.reply(summary, found))
    }
}

struct Matches {
    hits: Vec<Hit>,
    is_complete: bool,
}

struct Hit {
    stop_no: u32,
    metres: Option<f64>,
    /// Its own id or code was given, so its namesakes are not meant.
    is_alone: bool,
}

impl Hit {
    fn place(&self, cx: &Context<'_>) -> Result<Place> {
        match self.is_alone {
            true => Place::only(cx, Stop::numbered(cx, self.stop_no)?),
            false => Place::whole(cx, self.stop_no),
        }
    }
}

/// Whole ids, codes and names come first.
fn by_name(cx: &Context<'_>, search: &StopSearch<'_>, name: &str) -> Result<Matches> {
    let mut hits = Vec::new();
    let hit = |is_alone| {
        move |stop_no| Hit {
            stop_no,
            metres: None,
            is_alone,
        }
    };
    for (kind, key) in [
        ("id", fold(name)),
        ("code", fold(name)),
        ("name", plain(name)),
    ] {
        let found: Vec<u32> = cx.rows(
            sql!("timetable/stops_by_key.sql"),
            &by_key(kind, key),
            |row| row.get(0),
        )?;
        let is_alone = kind != "name" && found.len() == 1;
        hits.extend(found.into_iter().map(hit(is_alone)));
    }
    hits.extend(search.by_other_name(name)?.into_iter().map(hit(false)));
    let partial = search.by_words(name, Fit::Start, MAX_MATCHES)?;
    for word in plain(name).split_whitespace() {
        cx.note(
            &sql!("timetable/stops_by_word.sql").into(),
            &[(":word", word.to_owned().into())],
        );
    }
    let is_complete = partial.len() <= MAX_MATCHES;
    hits.extend(partial.into_iter().map(hit(false)));
    Ok(Matches {
        hits: search.one_per_place(hits, |hit| hit.stop_no)?,
        is_complete,
    })
}

/// A place is as far away as its nearest stop.
fn by_point(
    cx: &Context<'_>,
    search: &StopSearch<'_>,
    centre: Point,
    radius_m: f64,
    name: Option<&str>,
) -> Result<Matches> {
    let wordings = name.map(|name| Wording::all(name, Fit::Start));
    let mut hits = Vec::new();
    for near in search.one_per_place(around(cx, centre, radius_m)?, |near| near.stop_no)? {
        if wordings.as_ref().map_or(Ok(true), |wordings| {
            search.has_words(near.stop_no, wordings)
        })? {
            hits.push(Hit {
                stop_no: near.stop_no,
                metres: Some(near.metres),
                is_alone: false,
            });
        }
    }
    Ok(Matches {
        hits,
        is_complete: true,
    })
}

fn suggestion(cx: &Context<'_>, search: &StopSearch<'_>, name: Option<&str>) -> Result<String> {
    let near = search.by_near_spelling(name.unwrap_or_default())?;
    let names = near
        .iter()
        .take(3)
        .map(|&stop_no| Ok(Place::whole(cx, stop_no)?.spoken()));
    let names = list(names.collect::<Result<Vec<_>>>()?, 3);
    Ok(if names.is_empty() {
        names
    } else {
        format!(" Spelled nearly so: {names}.")
    })
}

fn describe(cx: &Context<'_>, lines: &Lines, hit: &Hit) -> Result<Found> {
    cx.note(
        &sql!("timetable/stop.sql").into(),
        &[(":stop_no", hit.stop_no.into())],
    );
    let place = hit.place(cx)?;
    let place_id = place.id();
    let platforms = place.platforms(cx)?;
    let route_nos = place.route_nos(cx)?;
    let routes = lines.routes.each(&route_nos);
    let stop = place.stop;
    Ok(Found {
        is_station: stop.is_station(),
        name: stop.name,
        stop_code: stop.code,
        lat: stop.point.map(Point::lat),
        lon: stop.point.map(Point::lon),
        distance_m: hit.metres.map(|metres| metres.round() as u32),
        zone_id: stop.zone_id,
        wheelchair_boarding: stop
            .wheelchair_boarding
            .filter(|&known| known > 0)
            .map(|known| known == 1),
        platform_count: platforms.len(),
        platform_ids: platforms
            .into_iter()
            .take(MOST_NAMED)
            .map(|platform| platform.stop_id)
            .collect(),
        route_count: route_nos.len(),
        route_ids: routes
            .clone()
            .take(MOST_NAMED)
            .map(|route| route.route_id.clone())
            .collect(),
        place_id,
        lines: lines
            .having(routes.clone())
            .into_iter()
            .take(MOST_NAMED)
            .map(|line| line.first.name().to_owned())
            .collect(),
        modes: routes.filter_map(|route| route.mode()).collect(),
    })
}
