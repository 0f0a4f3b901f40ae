//! The doubt `missing_departures`.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::search::{self, Census, ROUTE_ID, Weekly, once};
use crate::answer::context::Context;
use crate::answer::reply::Doubt;
use crate::error::Result;
use crate::model::capability::SERVICE_DELIVERED;
use crate::model::day::{DateRange, Day};
use crate::model::doubt::DoubtCode;
use crate::model::doubt::absences::{self, Absence, HABIT_WEEKS, MEMORY_WEEKS, fewest_to_doubt};
use crate::model::id::natural_order;
use crate::model::words::{clip, count, list, number, route_in_words};
use crate::store::sql;

const DEPARTURES_NAMED: usize = 3;

/// For one route, or for each.
pub fn of_routes(cx: &Context<'_>, route: Option<&str>, dates: DateRange) -> Result<Vec<Doubt>> {
    let mut doubts = Vec::new();
    if !has_history(cx, dates) {
        return Ok(doubts);
    }
    let (census, shortfalls) = (Census::of(cx, ROUTE_ID)?, Shortfalls::of(cx)?);
    for (place, short) in &shortfalls.by_route {
        let id = &census.names[*place].text;
        if route.is_some_and(|route| route != id) {
            continue;
        }
        let is_whole = |end: Day| dates.contains(end) && dates.contains(end.plus(-6));
        let whole_weeks = census.weeks[*place]
            .iter()
            .filter(|(end, _)| is_whole(*end));
        let rows = whole_weeks.map(|(_, rows)| rows).sum();
        if in_weeks_of(short, dates) >= fewest_to_doubt(rows) {
            doubts.extend(Missing::of(cx, ROUTE_ID)?.doubt(cx, id, dates));
        }
    }
    Ok(doubts)
}

/// Among the departures that the party was the last to run.
pub fn of_party(
    cx: &Context<'_>,
    column: &'static str,
    party: &str,
    dates: DateRange,
) -> Result<Option<Doubt>> {
    if !has_history(cx, dates)
        || in_weeks_of(&Shortfalls::of(cx)?.in_all, dates) < fewest_to_doubt(0)
    {
        return Ok(None);
    }
    Ok(Missing::of(cx, column)?.doubt(cx, party, dates))
}

fn has_history(cx: &Context<'_>, dates: DateRange) -> bool {
    (cx.meta.dates()).is_some_and(|held| held.from.plus(7 * HABIT_WEEKS) <= dates.to)
}

fn in_weeks_of(weekly: &Weekly, dates: DateRange) -> u64 {
    let onwards = &weekly[weekly.partition_point(|(end, _)| *end < dates.from)..];
    let weeks = onwards
        .iter()
        .take_while(|(end, _)| *end <= dates.to.plus(6));
    weeks.map(|(_, rows)| rows).sum()
}

/// How many fewer rows a route has in a week than in the fullest of the weeks before. With none, there is no search.
#[derive(Default)]
struct Shortfalls {
    /// Each with its place in the census, in order of id.
    by_route: Vec<(usize, Weekly)>,
    in_all: Weekly,
}

impl Shortfalls {
    fn of(cx: &Context<'_>) -> Result<Arc<Self>> {
        let census = Census::of(cx, ROUTE_ID)?;
        let last_held = cx.meta.dates().map(|held| held.to);
        cx.data.memo.get(|| {
            let mut found = Self::default();
            let mut in_all = BTreeMap::<Day, u64>::new();
            for (place, weeks) in census.weeks.iter().enumerate() {
                let mut short = Weekly::new();
                for (number, &(latest, _)) in weeks.iter().enumerate() {
                    let next = weeks.get(number + 1);
                    let ends = (1..=MEMORY_WEEKS).map(|later| latest.plus(7 * later));
                    let is_due = |end: &Day| Some(*end) <= next.map(|next| next.0).or(last_held);
                    for end in ends.take_while(is_due) {
                        let before = weeks[..=number].iter().rev();
                        let recent =
                            before.take_while(|(earlier, _)| end <= earlier.plus(7 * MEMORY_WEEKS));
                        let full = recent.map(|(_, rows)| *rows).max().unwrap_or(0);
                        let rows = next.filter(|next| next.0 == end).map_or(0, |next| next.1);
                        if rows < full {
                            short.push((end, full - rows));
                            *in_all.entry(end).or_default() += full - rows;
                        }
                    }
                }
                found
                    .by_route
                    .extend((!short.is_empty()).then_some((place, short)));
            }
            let id = |(place, _): &(usize, Weekly)| census.names[*place].text.as_str();
            found.by_route.sort_by(|a, b| natural_order(id(a), id(b)));
            found.in_all.extend(in_all);
            Ok(found)
        })
    }
}

/// By route or party, for those that have any absence.
struct Missing(BTreeMap<String, Record>);

#[derive(Default, Clone)]
struct Record {
    /// In order of route and date.
    absences: Vec<Absence>,
    rows_by_day_and_route: BTreeMap<(Day, u32), u64>,
}

impl Missing {
    fn of(cx: &Context<'_>, column: &'static str) -> Result<Arc<Self>> {
        let census = Census::of(cx, column)?;
        once(cx, column, |cx| {
            let runs = census.runs(cx)?;
            let mut records = vec![Record::default(); census.names.len() + 1];
            for absence in unexplained(cx, absences::find(&runs))? {
                records[absence.name as usize].absences.push(absence);
            }
            for alike in runs.chunk_by(|a, b| (a.name, a.route, a.day) == (b.name, b.route, b.day))
            {
                let (run, record) = (alike[0], &mut records[alike[0].name as usize]);
                if !record.absences.is_empty() {
                    let rows = record.rows_by_day_and_route.entry((run.day, run.route));
                    *rows.or_default() += alike.len() as u64;
                }
            }
            let mut by_name: BTreeMap<_, _> = census.by_name(records).collect();
            by_name.retain(|_, record| !record.absences.is_empty());
            Ok(Self(by_name))
        })
    }

    fn doubt(&self, cx: &Context<'_>, name: &str, dates: DateRange) -> Option<Doubt> {
        let record = self.0.get(name)?;
        let mut absent: Vec<&Absence> = record.absences.iter().collect();
        absent.retain(|absence| dates.contains(absence.day));
        let mut rows = HashMap::<u32, u64>::default();
        for (&(_, route), own) in record
            .rows_by_day_and_route
            .range((dates.from, 0)..=(dates.to, u32::MAX))
        {
            *rows.entry(route).or_default() += own;
        }
        let is_many = |missing: u64, rows: u64| missing >= fewest_to_doubt(missing + rows);
        let (missing, all_rows) = (absent.len() as u64, rows.values().sum::<u64>());
        // A large party could otherwise hide much of one route.
        let is_many_of_a_route = (absent.chunk_by(|a, b| a.route == b.route)).any(|own| {
            is_many(
                own.len() as u64,
                rows.get(&own[0].route).copied().unwrap_or(0),
            )
        });
        if !is_many(missing, all_rows) && !is_many_of_a_route {
            return None;
        }
        absent.sort_by_key(|absence| (absence.day, absence.minute));
        let describe = |absence: &&Absence| {
            let route = match search::route_id(cx, absence.route) {
                own if own == name => String::new(),
                other => format!(" of {}", route_in_words(other)),
            };
            let (hour, minute) = (absence.minute / 60, absence.minute % 60);
            format!("the {hour:02}:{minute:02}{route} on {}", absence.day)
        };
        Some(Doubt {
            route_id: clip(search::route_id(cx, absent[0].route)),
            party: None,
            code: DoubtCode::MissingDepartures,
            explanation: format!(
                "{} of {} have no row, though earlier weeks show them to be regular: {}. They may have been left out of \
                 the export, or withdrawn. No figure counts them.",
                number(missing),
                count(missing + all_rows, "departure"),
                list(absent.iter().map(describe), DEPARTURES_NAMED),
            ),
            suspect_count: missing,
            trip_count: missing + all_rows,
        })
    }
}

/// Without those that an exception for the whole date covers, or that the sealed timetable shows were not due.
fn unexplained(cx: &Context<'_>, mut absences: Vec<Absence>) -> Result<Vec<Absence>> {
    let route_no = |id: &str| cx.data.routes.with_id(id).map_or(0, |route| route.number);
    // With no route, for all of them.
    let mut excused = HashMap::<Option<u32>, Vec<DateRange>>::default();
    cx.rows(sql!("doubts/excused_dates.sql"), &[], |row| {
        let route = row.get_ref("route_id")?.as_str_or_null()?.map(route_no);
        let (from, to) = (row.get("first_date")?, row.get("last_date")?);
        excused
            .entry(route)
            .or_default()
            .push(DateRange { from, to });
        Ok(())
    })?;
    let mut absent_on = HashMap::<u32, HashSet<Day>>::default();
    if cx.data.capabilities.has(SERVICE_DELIVERED) {
        cx.rows(sql!("doubts/timetabled.sql"), &[], |row| {
            let days = absent_on.entry(route_no(row.get_ref("route_id")?.as_str()?));
            days.or_default()
                .extend(row.get::<_, Option<Day>>("absent_on")?);
            Ok(())
        })?;
    }
    let [first, last] =
        ["feed_first_compared_date", "feed_last_compared_date"].map(|key| cx.meta.day(key));
    absences.retain(|&Absence { route, day, .. }| {
        let mut ranges = [None, Some(route)]
            .into_iter()
            .filter_map(|route| excused.get(&route))
            .flatten();
        let is_complete = (first..=last).contains(&Some(day))
            && absent_on
                .get(&route)
                .is_some_and(|days| !days.contains(&day));
        !is_complete && !ranges.any(|dates| dates.contains(day))
    });
    Ok(absences)
}
