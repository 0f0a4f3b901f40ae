//! Which routes have this name, call here, or run on this day?

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::shared::excluded::excluded_rows;
use super::shared::find_stop::{self, STOP};
use super::shared::routes::Route;
use super::shared::stops::StopName;
use super::shared::when::{self, DATE};
use crate::answer::argument::{Argument, CURSOR, Kind, LIMIT};
use crate::answer::context::Context;
use crate::answer::declaration::{Declaration, Show};
use crate::answer::envelope::Question;
use crate::answer::refusal::Outcome;
use crate::answer::reply::{Remarks, Reply};
use crate::error::Result;
use crate::model::capability::TIMETABLE;
use crate::model::day::time_text;
use crate::model::place_name::{plain, route_key};
use crate::model::words::{count, list, quoted};
use crate::store::sql;

const TOOL: Declaration = Declaration {
    name: "find_routes",
    command: "routes",
    title: "Find the timetable's routes",
    description: "Lists the timetable's routes, narrowed by any of: words of the name or number, a stop that they \
                  call at, a service day on which they run. Gives each one's number of trips and the span of its \
                  day, and where only one route is found, its stops. It says nothing about lateness.",
    example: "--date 2026-06-15",
    arguments: || {
        vec![
            Argument::new(
                "name",
                "query",
                Kind::Text,
                "The route's id or number, or words of its name.",
            )
            .positional(),
            STOP,
            Argument {
                help: "Only routes with a trip on this service day, as 2026-06-15.",
                ..DATE
            },
            LIMIT,
            CURSOR,
        ]
    },
    needs: &[TIMETABLE],
    shows: &[
        Show::List {
            title: "",
            path: "routes",
            columns: &[
                ("Route", "route_id"),
                ("Number", "route_short_name"),
                ("Name", "route_long_name"),
                ("Mode", "mode"),
                ("Trips", "trip_count"),
                ("First leaves", "first_departure"),
                ("Last arrives", "last_arrival"),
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
    /// Of all the routes found.
    trip_count: u64,
    routes: Vec<Found>,
    /// Where one route is found, the stops of its longest trip.
    stops: Vec<StopName>,
}

#[derive(Serialize, JsonSchema)]
struct Found {
    #[serde(flatten)]
    route: Route,
    route_type: Option<u16>,
    mode: Option<&'static str>,
    route_color: Option<String>,
    agency_name: Option<String>,
    /// On the date if one was given, else of all its services; each repeat of a headway counts.
    trip_count: u64,
    /// As the timetable writes it, so it may pass 24:00.
    first_departure: Option<String>,
    last_arrival: Option<String>,
}

/// A row of `route_service.sql`.
type Service = (u64, Option<i64>, Option<i64>);

#[derive(Default, Serialize, Deserialize)]
pub struct FindRoutes {
    name: Option<String>,
    stop: Option<String>,
    date: Option<String>,
}

impl Question for FindRoutes {
    const TOOL: Declaration = TOOL;
    type Body = RouteList;

    fn answer(&self, cx: &Context<'_>) -> Outcome<Reply<RouteList>> {
        let mut remarks = Remarks::default();

        let name = self.name.as_deref();
        let day = self.date.as_deref().map(when::parse_date).transpose()?;
        remarks.dates = when::calendar_dates(cx.meta);
        day.map_or(Ok(()), |day| when::check_day(cx, &mut remarks, day))
            .map_err(|halt| halt.about(remarks.dates))?;
        let stop = find_stop::optional(cx, self.stop.as_deref())
            .map_err(|halt| halt.about(remarks.dates))?;

        let mut routes = Route::all(cx)?;
        if let Some((key, words)) = name.map(|name| (route_key(name), plain(name))) {
            routes.retain(|route| route.is_called(&key) || route.has_words(&words));
            routes.sort_by_key(|route| !route.is_called(&key));
        }
        if let Some(calling) = stop.as_ref().map(|stop| stop.routes(cx)).transpose()? {
            routes.retain(|route| calling.iter().any(|calling| calling.0 == route.route_no));
        }
        let mut found = Vec::new();
        for route in routes {
            let scope = [
                (":route_no", route.route_no.into()),
                (":stop_no", stop.as_ref().map(|stop| stop.stop_no).into()),
            ];
            let parameters = [scope, when::service_day(day)].concat();
            let service: Service =
                cx.row(sql!("timetable/route_service.sql"), &parameters, |row| {
                    row.try_into()
                })?;
            found.extend((day.is_none() || service.0 > 0).then_some((route, service)));
        }

        let (total, trip_count) = (
            found.len(),
            found.iter().map(|(_, service)| service.0).sum(),
        );
        let conditions = [
            name.map(|name| format!(" named like {}", quoted(name))),
            stop.map(|stop| format!(" calling at {}", stop.name.spoken())),
            day.map(|day| format!(" running on {day}")),
        ];
        let conditions: String = conditions.into_iter().flatten().collect();
        let summary = match total {
            0 => format!("The timetable has no route{conditions}."),
            _ => format!(
                "The timetable has {}{conditions}, with {}: {}.",
                count(total as u64, "route"),
                count(trip_count, "trip"),
                list(found.iter().map(|(route, _)| route.spoken()), 8)
            ),
        };
        remarks.extend(excluded_rows(cx));
        let stops = match found.as_slice() {
            [(only, _)] => {
                let route = [(":route_no", only.route_no.into())];
                cx.rows(sql!("timetable/route_stops.sql"), &route, |row| {
                    StopName::read(row, 0)
                })?
            }
            _ => Vec::new(),
        };
        let routes = remarks
            .page_of(cx.page, "routes", found)
            .into_iter()
            .map(|(route, service)| describe(cx, route, service));
        let found = RouteList {
            total,
            trip_count,
            routes: routes.collect::<Result<_>>()?,
            stops,
        };
        Ok(remarks.reply(summary, found))
    }
}

fn describe(
    cx: &Context<'_>,
    route: Route,
    (trip_count, first_s, last_s): Service,
) -> Result<Found> {
    let (route_type, route_color, agency_name): (Option<u16>, _, _) =
        cx.look_up_one(sql!("timetable/route.sql"), [route.route_no], |row| {
            row.try_into()
        })?;
    let (first_departure, last_arrival, mode) = (
        first_s.map(time_text),
        last_s.map(time_text),
        route_type.and_then(mode),
    );
    Ok(Found {
        route,
        route_type,
        mode,
        route_color,
        agency_name,
        trip_count,
        first_departure,
        last_arrival,
    })
}

/// The reference's own types; an extended one is given only as its number.
fn mode(route_type: u16) -> Option<&'static str> {
    const MODES: [&str; 8] = [
        "tram",
        "metro",
        "rail",
        "bus",
        "ferry",
        "cable tram",
        "aerial lift",
        "funicular",
    ];
    match route_type {
        11 => Some("trolleybus"),
        12 => Some("monorail"),
        _ => MODES.get(usize::from(route_type)).copied(),
    }
}
