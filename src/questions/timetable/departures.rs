//! What leaves this stop next?

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::shared::calls::{Call, Service};
use super::shared::excluded::excluded_rows;
use super::shared::find_stop::{self, STOP};
use super::shared::routes::{self, ROUTE};
use super::shared::stops::StopName;
use super::shared::when::{DATE, TIME, Window};
use crate::answer::argument::{Argument, CURSOR, Kind, LIMIT};
use crate::answer::context::Context;
use crate::answer::declaration::{Declaration, Show};
use crate::answer::envelope::Question;
use crate::answer::refusal::Outcome;
use crate::answer::reply::{Remarks, Reply};
use crate::error::Result;
use crate::model::capability::TIMETABLE;
use crate::model::day::{Day, time_text};
use crate::model::rounding::minutes;
use crate::model::words::{clip, count, inert, list};
use crate::store::sql;

const DEFAULT_WINDOW_MIN: i64 = 24 * 60;

const TOOL: Declaration = Declaration {
    name: "get_departures",
    command: "departures",
    title: "What leaves a stop next?",
    description: "Lists the timetabled departures from a stop or station, from a date and time on, soonest first. \
                  It applies the calendar and its holidays, headways, trips past midnight and clock changes. \
                  Trips that end there or take no one on are left out. These are not live times.",
    example: "\"Central Depot\" 2026-06-15 08:00",
    arguments: || {
        vec![
            STOP.positional().required(),
            DATE.positional().required(),
            TIME.positional(),
            ROUTE,
            Argument::new(
                "window_min",
                "window",
                Kind::Integer(1, 10_080),
                "How many minutes ahead to look (default 1440).",
            ),
            LIMIT,
            CURSOR,
        ]
    },
    needs: &[TIMETABLE],
    shows: &[Show::List {
        title: "",
        path: "departures",
        columns: &[
            ("Leaves", "departure"),
            ("Route", "route_id"),
            ("To", "headsign"),
            ("Trip", "trip_id"),
            ("Stop", "stop_id"),
            ("Platform", "platform_code"),
            ("Every, min", "headway_min"),
        ],
    }],
};

#[derive(Serialize, JsonSchema)]
pub struct Board {
    #[serde(flatten)]
    stop: StopName,
    timezone: &'static str,
    from: String,
    until: String,
    /// Departures from `from` to before `until`, on all pages.
    total: usize,
    departures: Vec<Departure>,
}

#[derive(Serialize, JsonSchema)]
struct Departure {
    /// Local time, with its UTC offset.
    departure: String,
    wait_min: f64,
    /// As the timetable writes it for service_date, so it may pass 24:00.
    timetable_time: String,
    #[serde(flatten)]
    service: Service,
    stop_id: String,
    platform_code: Option<String>,
    approximate: bool,
    /// What a rider must do to be picked up, if anything.
    #[serde(skip_serializing_if = "Option::is_none")]
    pickup: Option<&'static str>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Due {
    instant: i64,
    trip_id: String,
    day: Day,
    run_no: u32,
    position: u32,
}

#[derive(Default, Serialize, Deserialize)]
pub struct NextDepartures {
    stop: String,
    date: String,
    time: Option<String>,
    route_id: Option<String>,
    window_min: Option<i64>,
}

impl Question for NextDepartures {
    const TOOL: Declaration = TOOL;
    type Body = Board;

    fn answer(&self, cx: &Context<'_>) -> Outcome<Reply<Board>> {
        let mut remarks = Remarks::default();

        let window_min = self.window_min.unwrap_or(DEFAULT_WINDOW_MIN);
        let window = Window::of(
            cx,
            &mut remarks,
            &self.date,
            self.time.as_deref(),
            60 * window_min,
        )?;
        let stop = find_stop::find(cx, &self.stop).map_err(|halt| halt.about(remarks.dates))?;
        let route = routes::optional(cx, self.route_id.as_deref())
            .map_err(|halt| halt.about(remarks.dates))?;

        let mut due = Vec::new();
        for (day, origin, mut parameters) in window.service_days() {
            parameters.push((":stop_no", stop.stop_no.into()));
            parameters.push((
                ":route_no",
                route.as_ref().map(|route| route.route_no).into(),
            ));
            due.extend(
                cx.rows(sql!("timetable/departures.sql"), &parameters, |row| {
                    let (leaves_s, trip_id, run_no, position): (i64, _, _, _) = row.try_into()?;
                    Ok(Due {
                        instant: origin + leaves_s,
                        trip_id,
                        day,
                        run_no,
                        position,
                    })
                })?,
            );
        }
        due.sort_unstable();

        let on_route = route
            .map(|route| format!(" on {}", route.spoken()))
            .unwrap_or_default();
        let span = if window_min % 60 == 0 {
            count(window_min as u64 / 60, "hour")
        } else {
            format!("{window_min} min")
        };
        let next = |due: &Due| {
            format!(
                "{} (trip {})",
                window.spoken(due.instant),
                inert(&clip(&due.trip_id))
            )
        };
        let (name, when) = (
            stop.name.spoken(),
            format!("in the {span} from {}", window.start_in_words()),
        );
        let summary = match due.len() as u64 {
            0 => format!("Nothing is timetabled to leave {name}{on_route} {when}."),
            total => format!(
                "{name} has {}{on_route} {when}. Next: {}.",
                count(total, "departure"),
                list(due.iter().take(3).map(next), 3)
            ),
        };
        remarks.extend(stop.other_timezone(cx));
        remarks.extend(excluded_rows(cx));
        let total = due.len();
        let departures = remarks
            .page_of(cx.page, "departures", due)
            .into_iter()
            .map(|due| departure(cx, &mut remarks, window, &due));
        let found = Board {
            stop: stop.name,
            timezone: window.clock.0.name(),
            from: window.clock.iso(window.from),
            until: window.clock.iso(window.until),
            total,
            departures: departures.collect::<Result<_>>()?,
        };
        Ok(remarks.reply(summary, found))
    }
}

fn departure(
    cx: &Context<'_>,
    remarks: &mut Remarks,
    window: Window,
    due: &Due,
) -> Result<Departure> {
    let call = Call::read(cx, due.day, due.run_no, due.position)?;
    remarks.extend(call.caveats());
    Ok(Departure {
        departure: window.clock.iso(due.instant),
        wait_min: minutes(due.instant - window.from),
        timetable_time: time_text(call.departure_s),
        service: call.service,
        stop_id: call.stop.stop_id,
        platform_code: call.platform_code,
        approximate: call.approximate,
        pickup: call.pickup,
    })
}
