//! What leaves this stop next?

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::shared::calls::{Call, Service};
use super::shared::excluded::excluded_rows;
use super::shared::find_stop::{self, STOP};
use super::shared::lines::{self, Hints};
use super::shared::modes::{self, MODE};
use super::shared::places::Place;
use super::shared::punctuality::Punctuality;
use super::shared::routes::{ROUTE, Routes};
use super::shared::stops::StopName;
use super::shared::versions;
use super::shared::when::{Asked, DATE, TIME};
use super::shared::window::{Window, zone_name};
use crate::answer::argument::{Argument, CURSOR, LIMIT, arguments};
use crate::answer::context::Context;
use crate::answer::declaration::{Declaration, Object, Show};
use crate::answer::envelope::Question;
use crate::answer::refusal::{Halt, Outcome};
use crate::answer::reply::{Remarks, Reply};
use crate::error::Result;
use crate::model::capability::TIMETABLE;
use crate::model::day::{Day, time_text};
use crate::model::mode::Mode;
use crate::model::rounding::minutes;
use crate::model::words::{count, list};
use crate::store::meta::Meta;
use crate::store::sql;
use crate::store::statement::json_list;

/// How many departures the summary names.
const NAMED: usize = 3;
const DEFAULT_WINDOW_MIN: i64 = 24 * 60;

const TOOL: Declaration = Declaration {
    name: "get_departures",
    command: "departures",
    title: "What leaves a stop next?",
    description: "Lists the timetabled departures from a stop or station, from now or a date and time, soonest first. \
                  It applies the calendar and its holidays, headways, trips past midnight and clock changes. \
                  Trips that end there or take no one on are left out. These are not live times.",
    example: "\"Central Depot\" 2026-06-15 08:00",
    arguments: NextDepartures::arguments,
    needs: &[TIMETABLE],
    shows: &[Show::List {
        title: "",
        path: "departures",
        columns: &[
            ("Leaves", "departure"),
            ("At the stop", "departure_at_stop"),
            ("Line", "route_name"),
            ("Mode", "mode"),
            ("To", "headsign"),
            ("Late %", "punctuality/late_pct"),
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
    timezone: String,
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
    mode: Option<Mode>,
    /// By the stop's own clock, where its zone is not the agency's.
    #[serde(skip_serializing_if = "Option::is_none")]
    departure_at_stop: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    punctuality: Option<Punctuality>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Due {
    instant: i64,
    trip_id: String,
    day: Day,
    run_no: u32,
    position: u32,
}

arguments! {
    #[derive(Default, Serialize, Deserialize)]
    pub struct NextDepartures {
        stop: String = STOP.positional(),
        date: Option<String> = DATE.positional(),
        time: Option<String> = TIME.positional(),
        route_id: Option<String> = ROUTE,
        mode: Option<String> = MODE,
        window_min: Option<i64> = Argument::integer(
            1, 10_080,
            "How many minutes ahead to look (default 1440)."
        ).with_flag("window"),
        ..[LIMIT, CURSOR],
    }
}

impl Question for NextDepartures {
    const TOOL: Declaration = TOOL;
    type Body = Board;

    fn pinned(&self, meta: &Meta, now: i64) -> Result<Object> {
        self.asked().pinned(meta, now)
    }

    fn answer(&self, cx: &Context<'_>) -> Outcome<Reply<Board>> {
        let mut remarks = Remarks::default();
        let modes = modes::optional(self.mode.as_deref())?;
        let window_s = 60 * self.window_min.unwrap_or(DEFAULT_WINDOW_MIN);
        let window = Window::of(cx, &mut remarks, self.asked().moment(cx.meta)?, window_s)?;
        let dates = remarks.dates;
        let about = |halt: Halt| halt.about(dates);
        let place = find_stop::find(cx, &self.stop, modes.as_ref()).map_err(about)?;

        let mut which = modes::by(modes.as_ref());
        let mut route_nos = None;
        if modes.is_some() || self.route_id.is_some() {
            let mut wanted = place.route_nos(cx)?;
            if let Some(text) = &self.route_id {
                let chosen = lines::find(
                    cx,
                    text,
                    Hints {
                        modes: modes.as_ref(),
                        calling: Some(&wanted),
                    },
                )
                .map_err(about)?;
                which += &format!(" on line {}", chosen.line.spoken());
                remarks.extend(chosen.caveat);
                wanted = chosen.line.route_nos;
            }
            let routes = Routes::of(cx)?;
            route_nos = Some(
                routes
                    .each(&wanted)
                    .filter(|route| route.is_by(modes.as_ref()))
                    .map(|route| route.route_no)
                    .collect(),
            );
        }
        let due = due(cx, window, &place, route_nos)?;

        let on_page = due.iter().skip(cx.page.offset).take(cx.page.limit);
        let shown = due.iter().take(NAMED).chain(on_page.clone());
        let punctuality =
            Punctuality::of_runs(cx, &mut remarks, shown.map(|due| due.run_no).collect())?;
        let next = due
            .iter()
            .take(NAMED)
            .map(|due| due.spoken(cx, window, punctuality.get(&due.run_no)));
        let next = next.collect::<Result<Vec<_>>>()?;
        let name = place.spoken();
        let when = format!(
            "in the {} from {}",
            window.length_in_words(),
            window.asked_in_words()
        );
        let summary = match due.len() as u64 {
            0 => format!("Nothing is timetabled to leave {name}{which} {when}."),
            total => format!(
                "Next from {name}{which}: {}. It has {} {when}.",
                list(next, NAMED),
                count(total, "departure")
            ),
        };
        remarks.extend(place.part_caveat(cx)?);
        remarks.extend(place.zone_caveat(cx));
        remarks.extend(excluded_rows(cx));
        let version = versions::named(cx, remarks.dates);
        remarks.extend(version);
        remarks.is_page_of("departures", due.len());

        let departures = on_page.map(|due| {
            departure(
                cx,
                &mut remarks,
                window,
                due,
                punctuality.get(&due.run_no).copied(),
            )
        });
        let found = Board {
            stop: place.stop.name,
            timezone: zone_name(cx),
            from: window.clock.iso(window.from),
            until: window.clock.iso(window.until),
            total: due.len(),
            departures: departures.collect::<Result<_>>()?,
        };
        Ok(remarks.reply(summary, found))
    }
}

impl NextDepartures {
    fn asked(&self) -> Asked<'_> {
        Asked {
            date: self.date.as_deref(),
            time: self.time.as_deref(),
        }
    }
}

impl Due {
    fn call(&self, cx: &Context<'_>) -> Result<Call> {
        Call::read(cx, self.day, self.run_no, self.position)
    }

    /// `08:12 (line S9 to "Spandau", late on 2 of its 5 measured trips)`.
    fn spoken(
        &self,
        cx: &Context<'_>,
        window: Window,
        record: Option<&Punctuality>,
    ) -> Result<String> {
        let call = self.call(cx)?;
        let record = record.map(|record| format!(", {}", record.spoken()));
        Ok(format!(
            "{} ({}{})",
            window.spoken(self.instant, call.own_clock),
            call.service.spoken(),
            record.unwrap_or_default()
        ))
    }
}

/// Soonest first.
fn due(
    cx: &Context<'_>,
    window: Window,
    place: &Place,
    route_nos: Option<Vec<u32>>,
) -> Result<Vec<Due>> {
    let scope = [
        (":stop_nos", place.stop_list()),
        (":route_nos", route_nos.map(json_list).into()),
    ];
    let mut due = Vec::new();
    for day in window.service_days() {
        let parameters = [&day.parameters[..], &scope].concat();
        due.extend(
            cx.rows(sql!("timetable/departures.sql"), &parameters, |row| {
                Ok(Due {
                    instant: day.origin + row.get::<_, i64>(0)?,
                    trip_id: row.get(1)?,
                    day: day.day,
                    run_no: row.get(2)?,
                    position: row.get(3)?,
                })
            })?,
        );
    }
    due.sort_unstable();
    Ok(due)
}

fn departure(
    cx: &Context<'_>,
    remarks: &mut Remarks,
    window: Window,
    due: &Due,
    punctuality: Option<Punctuality>,
) -> Result<Departure> {
    let call = due.call(cx)?;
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
        mode: call.mode,
        departure_at_stop: call.own_clock.map(|clock| clock.iso(due.instant)),
        punctuality,
    })
}
