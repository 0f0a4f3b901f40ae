//! Stops and stations, and finding the one that a person means.

use rusqlite::Row;
use rusqlite::types::Value;
use schemars::JsonSchema;
use serde::Serialize;

use super::stop_search::{self, MAX_MATCHES};
use crate::answer::argument::{Argument, Kind};
use crate::answer::ask::Ask;
use crate::answer::refusal::{Outcome, Refusal};
use crate::error::Result;
use crate::model::geo::Point;
use crate::model::id::fold;
use crate::model::place_name::plain;
use crate::model::words::{clip, inert, quoted};
use crate::store::sql;

pub const STOP: Argument = Argument::new(
    "stop",
    "stop",
    Kind::Text,
    "A stop or station: its id, its code or its name. A station stands for all its platforms.",
);
pub const FROM: Argument = Argument::new(
    "from_stop",
    "from",
    Kind::Text,
    "Where it starts: a stop or station's id, code or name.",
)
.positional();
pub const TO: Argument = Argument::new(
    "to_stop",
    "to",
    Kind::Text,
    "Where it ends: a stop or station's id, code or name.",
)
.positional();

const CANDIDATES_SHOWN: usize = 20;

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct StopName {
    pub stop_id: String,
    pub stop_name: Option<String>,
}

impl StopName {
    /// From two columns, the first of them `column`.
    pub fn read(row: &Row<'_>, column: usize) -> rusqlite::Result<Self> {
        Ok(Self {
            stop_id: row.get(column)?,
            stop_name: row.get(column + 1)?,
        })
    }

    /// For a sentence. A name is free text from the feed, so it stands in quotes.
    pub fn spoken(&self) -> String {
        let id = inert(&clip(&self.stop_id));
        self.stop_name.as_ref().map_or_else(
            || format!("stop {id}"),
            |name| format!("{} ({id})", quoted(name)),
        )
    }
}

#[derive(Debug, Clone)]
pub struct Stop {
    pub stop_no: u32,
    pub name: StopName,
    pub code: Option<String>,
    pub point: Option<Point>,
    pub zone_id: Option<String>,
    pub location_type: u8,
    pub parent_no: Option<u32>,
    pub wheelchair_boarding: Option<u8>,
    pub timezone: Option<String>,
    /// The first and last of the transfer rules that start here.
    pub transfers: Option<(u32, u32)>,
}

impl Stop {
    pub fn numbered(ask: &Ask<'_>, stop_no: u32) -> Result<Self> {
        ask.row(sql!("timetable/stop.sql"), [stop_no], |row| {
            Ok(Self {
                stop_no,
                name: StopName::read(row, 0)?,
                code: row.get(2)?,
                point: Point::new(row.get(4)?, row.get(5)?),
                zone_id: row.get(6)?,
                location_type: row.get(7)?,
                parent_no: row.get(8)?,
                wheelchair_boarding: row.get(9)?,
                timezone: row.get(10)?,
                transfers: row.get::<_, Option<u32>>(11)?.zip(row.get(12)?),
            })
        })
    }

    pub fn is_station(&self) -> bool {
        self.location_type == 1
    }

    /// The stops inside it.
    pub fn platforms(&self, ask: &Ask<'_>) -> Result<Vec<(u32, StopName)>> {
        if !self.is_station() {
            return Ok(Vec::new());
        }
        ask.rows(sql!("timetable/platforms.sql"), [self.stop_no], |row| {
            Ok((row.get(0)?, StopName::read(row, 1)?))
        })
    }

    /// Where vehicles call for it: its platforms, or itself.
    pub fn calling_points(&self, ask: &Ask<'_>) -> Result<Vec<u32>> {
        let platforms = self.platforms(ask)?.into_iter().map(|platform| platform.0);
        Ok(platforms
            .chain((!self.is_station()).then_some(self.stop_no))
            .collect())
    }

    /// The numbers and ids of the routes that call there.
    pub fn routes(&self, ask: &Ask<'_>) -> Result<Vec<(u32, String)>> {
        ask.rows(sql!("timetable/stop_routes.sql"), [self.stop_no], |row| {
            row.try_into()
        })
    }

    pub fn note_timezone(&self, ask: &mut Ask<'_>) {
        let agency = ask.data.sealed.meta.feed_clock().0.name();
        if let Some(own) = self.timezone.as_ref().filter(|&own| own != agency) {
            ask.caveat(format!(
                "Times are in the agency's zone, {agency}; {} is in {own}.",
                self.name.spoken()
            ));
        }
    }
}

pub fn by_key(kind: &str, key: String) -> [(&'static str, Value); 2] {
    [(":kind", kind.to_owned().into()), (":key", key.into())]
}

/// The stop in the argument `name`, if it was given.
pub fn argument(ask: &Ask<'_>, name: &str) -> Outcome<Option<Stop>> {
    ask.arguments
        .text(name)
        .map(|text| find(ask, text))
        .transpose()
}

/// The stop in a required argument.
pub fn required(ask: &Ask<'_>, name: &str) -> Outcome<Stop> {
    find(ask, ask.arguments.text(name).unwrap_or_default())
}

/// An id wins over a code, a code over a whole name, and that over some words of a name.
fn find(ask: &Ask<'_>, text: &str) -> Outcome<Stop> {
    let mut found = Vec::new();
    for (kind, key) in [
        ("id", fold(text)),
        ("code", fold(text)),
        ("name", plain(text)),
    ] {
        let stops: Vec<(u32, String)> = ask.rows(
            sql!("timetable/stops_by_key.sql"),
            &by_key(kind, key.clone())[..],
            |row| row.try_into(),
        )?;
        // GTFS ids may differ by letter case alone.
        let exact = stops.iter().find(|stop| stop.1 == text);
        found = exact.map_or_else(
            || stops.iter().map(|stop| stop.0).collect(),
            |stop| vec![stop.0],
        );
        if let ("name", &[place_no]) = (kind, found.as_slice()) {
            found = part_named(ask, place_no, &key)?;
        }
        if !found.is_empty() {
            break;
        }
    }
    if found.is_empty() {
        found = stop_search::by_words(ask, &plain(text))?;
    }
    let reason = match found.as_slice() {
        [only] => return Ok(served(ask, *only)?),
        [] => {
            found = stop_search::by_near_spelling(ask, &plain(text))?;
            format!("No stop matches {}.", quoted(text))
        }
        several if several.len() > MAX_MATCHES => {
            format!("{} could mean over {MAX_MATCHES} stops.", quoted(text))
        }
        several => format!("{} could mean {} stops.", quoted(text), several.len()),
    };
    let candidates = found
        .iter()
        .take(CANDIDATES_SHOWN)
        .map(|&stop_no| candidate(ask, stop_no));
    let refusal = Refusal::new(
        reason,
        "Ask again with a stop's id; see candidates, or use search_stops.",
    );
    Err(refusal
        .with_candidates(candidates.collect::<Result<Vec<_>>>()?)
        .into())
}

/// The place, unless `name` is only that of some of its platforms.
fn part_named(ask: &Ask<'_>, place_no: u32, name: &str) -> Result<Vec<u32>> {
    let (place, is_named) = (Stop::numbered(ask, place_no)?, |stop: &StopName| {
        stop.stop_name.as_deref().map(plain).as_deref() == Some(name)
    });
    let (named, others): (Vec<_>, Vec<_>) = place
        .platforms(ask)?
        .into_iter()
        .partition(|platform| is_named(&platform.1));
    let is_whole = is_named(&place.name) || others.is_empty();
    Ok(if is_whole {
        vec![place_no]
    } else {
        named.into_iter().map(|platform| platform.0).collect()
    })
}

/// An entrance or a boarding area stands for the station or platform that it belongs to.
fn served(ask: &Ask<'_>, stop_no: u32) -> Result<Stop> {
    let stop = Stop::numbered(ask, stop_no)?;
    stop.parent_no
        .filter(|_| stop.location_type > 1)
        .map_or(Ok(stop), |parent_no| Stop::numbered(ask, parent_no))
}

/// Stops with one name are told apart by what calls there.
fn candidate(ask: &Ask<'_>, stop_no: u32) -> Result<(String, String)> {
    let stop = Stop::numbered(ask, stop_no)?;
    let routes = crate::model::words::list(stop.routes(ask)?.into_iter().map(|route| route.1), 3);
    let routes = if routes.is_empty() {
        "no service".into()
    } else {
        routes
    };
    Ok((
        stop.name.stop_id,
        format!("{} ({routes})", stop.name.stop_name.unwrap_or_default()),
    ))
}
