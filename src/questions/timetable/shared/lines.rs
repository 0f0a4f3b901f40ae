//! Lines as riders know them. Feeds often give one line several route ids.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rusqlite::types::Value;

use super::routes::{Route, Routes, choose_one, spoken_name};
use crate::answer::context::Context;
use crate::answer::refusal::Outcome;
use crate::error::Result;
use crate::model::id::fold;
use crate::model::mode::Modes;
use crate::model::words::{count, quoted};
use crate::store::sql;
use crate::store::statement::json_list;

/// Before a route's id, it names that route's whole line.
pub const WHOLE_LINE: &str = "line:";
/// A tenth of a degree. One agency may have a line 1 in each of several towns.
const SAME_AREA_E7: i64 = 1_000_000;

/// Routes of one agency, name and mode that run in the same area.
#[derive(Clone)]
pub struct Line {
    /// The one with the lowest number.
    pub first: Route,
    pub route_nos: Vec<u32>,
}

pub struct Lines {
    pub routes: Arc<Routes>,
    /// In order of their first routes.
    pub all: Vec<Line>,
    /// Places in `all`, by route number.
    places: BTreeMap<u32, usize>,
}

impl Lines {
    pub fn of(cx: &Context<'_>) -> Result<Arc<Self>> {
        cx.data.memo.get(|| {
            let routes = Routes::of(cx)?;
            let mut alike = BTreeMap::<_, Vec<&Route>>::new();
            for route in &routes.0 {
                alike
                    .entry((route.agency_no, fold(route.name()), route.mode()))
                    .or_default()
                    .push(route);
            }
            let mut all = Vec::new();
            for namesakes in alike.into_values() {
                all.extend(by_area(cx, &namesakes)?);
            }
            all.sort_by_key(|line| line.first.route_no);
            let places = all
                .iter()
                .enumerate()
                .flat_map(|(place, line)| {
                    line.route_nos
                        .iter()
                        .map(move |&route_no| (route_no, place))
                })
                .collect();
            Ok(Self {
                routes,
                all,
                places,
            })
        })
    }

    /// The lines that any of `routes` belongs to.
    pub fn having<'a>(&self, routes: impl IntoIterator<Item = &'a Route>) -> Vec<&Line> {
        let places: BTreeSet<usize> = routes
            .into_iter()
            .filter_map(|route| self.places.get(&route.route_no).copied())
            .collect();
        places.into_iter().map(|place| &self.all[place]).collect()
    }
}

impl Line {
    /// What names all of it in a call.
    pub fn id(&self) -> String {
        let prefix = if self.route_nos.len() > 1 {
            WHOLE_LINE
        } else {
            ""
        };
        format!("{prefix}{}", self.first.route_id)
    }

    pub fn spoken(&self) -> String {
        spoken_name(self.first.name())
    }

    /// For the `:route_nos` of a query.
    pub fn route_list(&self) -> Value {
        json_list(&self.route_nos)
    }

    /// `bus, "Talbus"`: what tells it from another of its name.
    pub fn facts(&self, cx: &Context<'_>) -> Result<String> {
        let agency: Option<String> =
            cx.look_up_one(sql!("timetable/route.sql"), [self.first.route_no], |row| {
                row.get("agency_name")
            })?;
        let mode = self.first.mode().map(|mode| mode.to_string());
        let facts: Vec<String> = mode
            .into_iter()
            .chain(agency.as_deref().map(quoted))
            .collect();
        Ok(facts.join(", "))
    }
}

/// South, north, west and east.
#[derive(Clone, Copy)]
struct Extent([i64; 4]);

impl Extent {
    fn of(cx: &Context<'_>, route: &Route) -> Result<Option<Self>> {
        cx.look_up_one(
            sql!("timetable/route_extent.sql"),
            [route.route_no],
            |row| {
                let edges = [row.get(0)?, row.get(1)?, row.get(2)?, row.get(3)?];
                Ok(edges
                    .iter()
                    .all(Option::is_some)
                    .then(|| Self(edges.map(Option::unwrap_or_default))))
            },
        )
    }

    fn is_near(self, other: Self) -> bool {
        let reaches = |Self([south, _, west, _]), Self([_, north, _, east])| {
            south - north <= SAME_AREA_E7 && west - east <= SAME_AREA_E7
        };
        reaches(self, other) && reaches(other, self)
    }
}

/// A route with no trips has no area, and goes with the first line.
fn by_area(cx: &Context<'_>, namesakes: &[&Route]) -> Result<Vec<Line>> {
    let mut areas = Vec::<Vec<(&Route, Extent)>>::new();
    let mut unplaced = Vec::new();
    for &route in namesakes {
        cx.conditions.watch.check()?;
        let extent = if namesakes.len() > 1 {
            Extent::of(cx, route)?
        } else {
            None
        };
        let Some(extent) = extent else {
            unplaced.push(route);
            continue;
        };
        let near = areas.extract_if(.., |area| {
            area.iter().any(|(_, other)| extent.is_near(*other))
        });
        let joined = near.reduce(|mut joined, area| {
            joined.extend(area);
            joined
        });
        let mut area = joined.unwrap_or_default();
        area.push((route, extent));
        areas.push(area);
    }
    let mut groups: Vec<Vec<&Route>> = areas
        .into_iter()
        .map(|area| area.into_iter().map(|(route, _)| route).collect())
        .collect();
    match groups.first_mut() {
        Some(first) => first.extend(unplaced),
        None => groups.push(unplaced),
    }
    let line = |mut routes: Vec<&Route>| {
        routes.sort_by_key(|route| route.route_no);
        Some(Line {
            first: (*routes.first()?).clone(),
            route_nos: routes.iter().map(|route| route.route_no).collect(),
        })
    };
    Ok(groups.into_iter().filter_map(line).collect())
}

/// What else the call says of the line, which narrows the candidates before a name is called ambiguous.
#[derive(Default, Clone, Copy)]
pub struct Hints<'a> {
    pub modes: Option<&'a Modes>,
    /// The routes that call at the stop.
    pub calling: Option<&'a [u32]>,
}

pub struct Chosen {
    pub line: Line,
    /// Set where one route id of a longer line was named.
    pub caveat: Option<String>,
}

/// A route's own id means that route alone; a name means its whole line.
pub fn find(cx: &Context<'_>, text: &str, hints: Hints<'_>) -> Outcome<Chosen> {
    let lines = Lines::of(cx)?;
    let with_id = |id: &str| lines.routes.0.iter().find(|route| route.route_id == id);
    if let Some(route) = with_id(text).filter(|route| route.name() != text) {
        let whole = lines
            .having([route])
            .into_iter()
            .find(|line| line.route_nos.len() > 1);
        let caveat = whole.map(|line| {
            format!(
                "Line {} has {}, and this is one of them. {} names them all.",
                line.spoken(),
                count(line.route_nos.len() as u64, "route id"),
                quoted(&line.id())
            )
        });
        return Ok(Chosen {
            line: Line {
                first: route.clone(),
                route_nos: vec![route.route_no],
            },
            caveat,
        });
    }
    let mut routes = match text.strip_prefix(WHOLE_LINE).and_then(with_id) {
        Some(route) => vec![route],
        None => lines.routes.matching(text),
    };
    let narrowings: [&dyn Fn(&Route) -> bool; 2] = [&|route| route.is_by(hints.modes), &|route| {
        hints
            .calling
            .is_none_or(|calling| calling.contains(&route.route_no))
    }];
    for fits in narrowings {
        if routes.iter().any(|route| fits(route)) {
            routes.retain(|route| fits(route));
        }
    }
    match lines.having(routes).as_slice() {
        [] => Err(lines.routes.none_matches(text).into()),
        [only] => Ok(Chosen {
            line: (*only).clone(),
            caveat: None,
        }),
        several => {
            let reason = format!(
                "{} could mean {} lines of the timetable.",
                quoted(text),
                several.len()
            );
            let candidates = several.iter().take(20).map(|line| {
                Ok((
                    line.id(),
                    format!("{} ({})", line.first.label(), line.facts(cx)?),
                ))
            });
            Err(choose_one(reason, candidates.collect::<Result<Vec<_>>>()?.into_iter()).into())
        }
    }
}
