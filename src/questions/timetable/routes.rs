//! Which lines have this name, call here, or run on this day?

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::shared::excluded::excluded_rows;
use super::shared::find_stop::{self, STOP};
use super::shared::lines::{Line, Lines, WHOLE_LINE};
use super::shared::modes::{self, MODE};
use super::shared::places::routes_calling_at;
use super::shared::routes::Route;
use super::shared::stop_search::{DEFAULT_RADIUS_M, StopSearch, around};
use super::shared::stops::StopName;
use super::shared::towns;
use super::shared::versions;
use super::shared::when::{self, Asked, DATE};
use crate::answer::argument::{Argument, CURSOR, LIMIT, arguments};
use crate::answer::context::Context;
use crate::answer::declaration::{Declaration, Object, Show};
use crate::answer::envelope::Question;
use crate::answer::refusal::{Halt, Outcome};
use crate::answer::reply::{Remarks, Reply};
use crate::error::{Result, misuse};
use crate::model::capability::TIMETABLE;
use crate::model::day::{Day, time_text};
use crate::model::geo::Point;
use crate::model::mode::Mode;
use crate::model::place_name::{plain, route_key};
use crate::model::words::{count, list, quoted};
use crate::store::meta::Meta;
use crate::store::sql;
use crate::store::statement::json_list;

/// How many lines the summary names.
const NAMED: usize = 12;

const TOOL: Declaration = Declaration {
    name: "find_routes",
    command: "routes",
    title: "Find the timetable's lines",
    description: "Lists the timetable's lines, narrowed by any of: words of the name or number, a stop or a town that \
                  they call at, a mode, a service day on which they run. A line with several route ids is listed once. \
                  Gives each one's number of trips and the span of its day, and where only one line is found, its \
                  stops. It says nothing about lateness.",
    example: "--date 2026-06-15",
    arguments: FindRoutes::arguments,
    needs: &[TIMETABLE],
    shows: &[
        Show::List {
            title: "",
            path: "routes",
            columns: &[
                ("Line", "route_short_name"),
                ("Name", "route_long_name"),
                ("Mode", "mode"),
                ("Trips", "trip_count"),
                ("First leaves", "first_departure"),
                ("Last arrives", "last_arrival"),
                ("Agency", "agency_name"),
            ],
        },
        Show::List {
            title: "Stops",
            path: "stops",
            columns: &[("Stop", "stop_id"), ("Name", "stop_name")],
        },
    ],
};

#[derive(Serialize, JsonSchema)]
pub struct RouteList {
    total: usize,
    /// Of all the lines found.
    trip_count: u64,
    routes: Vec<Found>,
    /// Where one line is found, the stops of its longest trip.
    stops: Vec<StopName>,
}

#[derive(Serialize, JsonSchema)]
struct Found {
    #[serde(flatten)]
    route: Route,
    mode: Option<Mode>,
    route_color: Option<String>,
    agency_name: Option<String>,
    /// On the date if one was given, else of all its services; each repeat of a headway counts.
    trip_count: u64,
    /// As the timetable writes it, so it may pass 24:00.
    first_departure: Option<String>,
    last_arrival: Option<String>,
    /// Names the whole line in another call; route_id may be only one of route_ids.
    line_id: String,
    route_ids: Vec<String>,
}

/// A row of `route_service.sql`, or several together.
#[derive(Clone, Copy)]
struct Service {
    trip_count: u64,
    first_s: i64,
    last_s: i64,
}

impl Service {
    fn with(self, other: Self) -> Self {
        Self {
            trip_count: self.trip_count + other.trip_count,
            first_s: self.first_s.min(other.first_s),
            last_s: self.last_s.max(other.last_s),
        }
    }
}

/// The stops of the `place` argument.
struct Area {
    calling_points: Vec<u32>,
    spoken: String,
}

arguments! {
    #[derive(Default, Serialize, Deserialize)]
    pub struct FindRoutes {
        name: Option<String> = Argument::text(
            "The route's id or number, or words of its name."
        ).with_flag("query").positional(),
        stop: Option<String> = STOP,
        place: Option<String> = Argument::text(
            "A town or district as the stops' names give it, or a point as \"lat,lon\"."
        ),
        radius_m: Option<f64> = Argument::number(
            1.0, 50_000.0,
            "Metres around that point, in a straight line (default 500)."
        ).with_flag("radius"),
        mode: Option<String> = MODE,
        date: Option<String> = DATE.meaning(
            "Only lines with a trip on this service day: 2026-06-15, today, tomorrow or a weekday. Without it, any day."
        ),
        ..[LIMIT, CURSOR],
    }
}

impl Question for FindRoutes {
    const TOOL: Declaration = TOOL;
    type Body = RouteList;

    fn pinned(&self, meta: &Meta, now: i64) -> Result<Object> {
        let mut pinned = self
            .asked()
            .map_or(Ok(Object::new()), |asked| asked.pinned(meta, now))?;
        pinned.retain(|name, _| name == DATE.name);
        Ok(pinned)
    }

    fn answer(&self, cx: &Context<'_>) -> Outcome<Reply<RouteList>> {
        let mut remarks = Remarks::default();
        let modes = modes::optional(self.mode.as_deref())?;
        let day = self
            .asked()
            .map(|asked| asked.moment(cx.meta))
            .transpose()?
            .map(|moment| moment.day);
        remarks.dates = when::calendar_dates(cx.meta);
        day.map_or(Ok(()), |day| when::check_day(cx, &mut remarks, day))
            .map_err(|halt| halt.about(remarks.dates))?;
        let dates = remarks.dates;
        let about = |halt: Halt| halt.about(dates);
        let stop = find_stop::optional(cx, self.stop.as_deref(), modes.as_ref()).map_err(about)?;
        let area = self.area(cx, &mut remarks).map_err(about)?;
        let stop_lists = [
            stop.as_ref().map(|stop| &stop.calling_points),
            area.as_ref().map(|area| &area.calling_points),
        ];

        let lines = Lines::of(cx)?;
        let mut routes: Vec<&Route> = lines
            .routes
            .0
            .iter()
            .filter(|route| route.is_by(modes.as_ref()))
            .collect();
        for stop_nos in stop_lists.into_iter().flatten() {
            let calling = routes_calling_at(cx, stop_nos)?;
            routes.retain(|route| calling.binary_search(&route.route_no).is_ok());
        }
        let candidates = self.named(&lines, routes);
        let services = services(cx, &candidates, stop_lists, day)?;
        let service = |line: &Line| {
            line.route_nos
                .iter()
                .filter_map(|route_no| services.get(route_no).copied())
                .reduce(Service::with)
        };
        let found: Vec<&Line> = candidates
            .into_iter()
            .filter(|line| {
                (day.is_none() && cx.data.versions.all().is_empty()) || service(line).is_some()
            })
            .collect();

        let total = found.len();
        let trip_count = services.values().map(|service| service.trip_count).sum();
        let conditions = [
            Some(modes::by(modes.as_ref())),
            self.name
                .as_deref()
                .map(|name| format!(" named like {}", quoted(name))),
            stop.as_ref()
                .map(|stop| format!(" calling at {}", stop.spoken())),
            area.map(|area| format!(" calling {}", area.spoken)),
            day.map(|day| format!(" running on {day}")),
        ];
        let conditions: String = conditions.into_iter().flatten().collect();
        let summary = match total {
            0 => format!("The timetable has no line{conditions}."),
            1 => format!(
                "Line {} is the timetable's only one{conditions}, with {}.",
                found[0].spoken(),
                count(trip_count, "trip")
            ),
            _ => format!(
                "The timetable has {}{conditions}, with {}: {}.",
                count(total as u64, "line"),
                count(trip_count, "trip"),
                list(told_apart(cx, &found)?, NAMED)
            ),
        };
        if let Some(stop) = &stop {
            remarks.extend(stop.part_caveat(cx)?);
        }
        remarks.extend(excluded_rows(cx));
        remarks.extend(versions::named(cx, day.and(dates)));
        let stops = match found.as_slice() {
            [only] => cx.rows(
                sql!("timetable/route_stops.sql"),
                &[
                    &[(":route_nos", only.route_list())][..],
                    &versions::services(cx, day),
                ]
                .concat(),
                |row| StopName::read(row, 0),
            )?,
            _ => Vec::new(),
        };
        let routes = remarks
            .page_of(cx.page, "routes", found)
            .into_iter()
            .map(|line| describe(cx, &lines, line, service(line)));
        let found = RouteList {
            total,
            trip_count,
            routes: routes.collect::<Result<_>>()?,
            stops,
        };
        Ok(remarks.reply(summary, found))
    }
}

impl FindRoutes {
    fn asked(&self) -> Option<Asked<'_>> {
        self.date.as_deref().map(|date| Asked {
            date: Some(date),
            time: None,
        })
    }

    fn area(&self, cx: &Context<'_>, remarks: &mut Remarks) -> Outcome<Option<Area>> {
        let point = self.place.as_deref().and_then(Point::parse);
        if self.radius_m.is_some() && point.is_none() {
            misuse!("radius_m goes with a place that is a point, as \"52.52,13.37\".");
        }
        let (stop_nos, spoken) = match (point, &self.place) {
            (Some(point), _) => {
                let radius_m = self.radius_m.unwrap_or(DEFAULT_RADIUS_M);
                let near = StopSearch::new(cx, None)?
                    .one_per_place(around(cx, point, radius_m)?, |near| near.stop_no)?;
                (
                    near.iter().map(|near| near.stop_no).collect(),
                    format!("within {radius_m} m of {point}"),
                )
            }
            (None, Some(town)) => {
                let stop_nos = towns::find(cx, town)?;
                remarks.caveat(format!(
                    "A feed has no towns: {} stands for the {} that it names.",
                    quoted(town),
                    count(stop_nos.len() as u64, "stop")
                ));
                (stop_nos, format!("in {}", quoted(town)))
            }
            (None, None) => return Ok(None),
        };
        Ok(Some(Area {
            calling_points: towns::calling_points(cx, &stop_nos)?,
            spoken,
        }))
    }

    /// The lines of `routes` that fit the name, those that have it whole first.
    fn named<'a>(&self, lines: &'a Lines, mut routes: Vec<&Route>) -> Vec<&'a Line> {
        let Some(name) = self.name.as_deref() else {
            return lines.having(routes);
        };
        let name = name.strip_prefix(WHOLE_LINE).unwrap_or(name);
        let key = route_key(name);
        let words = plain(name);
        routes.retain(|route| route.is_called(&key) || route.has_words(&words));
        let mut found = lines.having(routes);
        found.sort_by_key(|line| {
            !lines
                .routes
                .each(&line.route_nos)
                .any(|route| route.is_called(&key))
        });
        found
    }
}

/// By route number: the trips of `lines` that call at the stop and in the area, and run on `day`.
fn services(
    cx: &Context<'_>,
    lines: &[&Line],
    [at_stop, in_area]: [Option<&Vec<u32>>; 2],
    day: Option<Day>,
) -> Result<BTreeMap<u32, Service>> {
    let route_nos: Vec<&u32> = lines.iter().flat_map(|line| &line.route_nos).collect();
    let scope = [
        (":route_nos", json_list(route_nos)),
        (":stop_nos", at_stop.map(json_list).into()),
        (":place_stop_nos", in_area.map(json_list).into()),
    ];
    let parameters = [
        &scope[..],
        &when::service_day(day),
        &versions::services(cx, day),
    ]
    .concat();
    let services = cx.rows(sql!("timetable/route_service.sql"), &parameters, |row| {
        let service = Service {
            trip_count: row.get("trip_count")?,
            first_s: row.get("first_departure_s")?,
            last_s: row.get("last_arrival_s")?,
        };
        Ok((row.get("route_no")?, service))
    })?;
    Ok(services.into_iter().collect())
}

/// Each line's name. Where the summary would say one twice, its mode and agency too.
fn told_apart(cx: &Context<'_>, lines: &[&Line]) -> Result<Vec<String>> {
    let named = &lines[..lines.len().min(NAMED)];
    let spoken = |(place, line): (usize, &&Line)| {
        let namesakes = named
            .iter()
            .filter(|other| other.first.name() == line.first.name());
        Ok(match place < NAMED && namesakes.count() > 1 {
            true => format!("{} ({})", line.spoken(), line.facts(cx)?),
            false => line.spoken(),
        })
    };
    lines.iter().enumerate().map(spoken).collect()
}

fn describe(
    cx: &Context<'_>,
    lines: &Lines,
    line: &Line,
    service: Option<Service>,
) -> Result<Found> {
    let (route_color, agency_name) =
        cx.look_up_one(sql!("timetable/route.sql"), [line.first.route_no], |row| {
            row.try_into()
        })?;
    Ok(Found {
        route: line.first.clone(),
        mode: line.first.mode(),
        route_color,
        agency_name,
        trip_count: service.map_or(0, |service| service.trip_count),
        first_departure: service.map(|service| time_text(service.first_s)),
        last_arrival: service.map(|service| time_text(service.last_s)),
        line_id: line.id(),
        route_ids: lines
            .routes
            .each(&line.route_nos)
            .map(|route| route.route_id.clone())
            .collect(),
    })
}
