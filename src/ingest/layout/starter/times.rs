//! Guesses which columns hold the four times.

use super::column::{ACTUAL, ARRIVAL, Column, DELAY, DEPARTURE, Kind, SCHEDULED};
use crate::ingest::layout::profile::Encoding;
use crate::ingest::parse::number;
use crate::model::day::DAY_S;
use crate::model::trip::Field;

/// Two columns that are usually further apart than this are not one event's scheduled and actual times.
const LARGEST_USUAL_DELAY_S: i64 = 45 * 60;

pub struct TimeGuess<'a> {
    pub field: Field,
    pub column: &'a Column<'a>,
    pub encoding: Encoding,
}

/// A scheduled time, and the actual time or delay that goes with it.
struct Event<'a> {
    scheduled: &'a Column<'a>,
    actual: &'a Column<'a>,
}

/// The median of how long after `from` a row's `to` is.
fn usual_gap_s(from: &Column<'_>, to: &Column<'_>) -> Option<i64> {
    let gap = |(from, to): (Option<i64>, Option<i64>)| {
        Some((to? - from? + DAY_S / 2).rem_euclid(DAY_S) - DAY_S / 2)
    };
    let mut gaps: Vec<i64> = from.clocks().zip(to.clocks()).filter_map(gap).collect();
    gaps.sort_unstable();
    gaps.get(gaps.len() / 2).copied()
}

/// Timetables keep to whole minutes, and mostly to every fifth. In thousandths.
fn roundness(column: &Column<'_>) -> usize {
    let score = |clock: i64| 1000 * (usize::from(clock % 60 == 0) + usize::from(clock % 300 == 0));
    column.clocks().flatten().map(score).sum::<usize>() / column.clocks().flatten().count().max(1)
}

/// 1 or -1 where a name says one thing or its opposite.
fn leaning(column: &Column<'_>, towards: &'static str, away: &'static str) -> i32 {
    i32::from(column.suggests(towards)) - i32::from(column.suggests(away))
}

impl<'a> Event<'a> {
    /// How well the names fit; `None` if they, or the values, rule it out.
    fn merit(&self) -> Option<impl Ord + use<>> {
        let [scheduled, actual] = [self.scheduled, self.actual];
        let sides = [scheduled, actual].map(|column| leaning(column, ARRIVAL, DEPARTURE));
        let roles = [
            leaning(scheduled, SCHEDULED, ACTUAL),
            leaning(actual, ACTUAL, SCHEDULED),
        ];
        if sides[0] * sides[1] < 0 || roles.contains(&-1) || scheduled.place == actual.place {
            return None;
        }
        let is_delay = actual.kind == Kind::Other;
        let gap_s = if is_delay {
            0
        } else {
            usual_gap_s(scheduled, actual)?
        };
        let named = roles[0] + roles[1] + sides[0] * sides[1];
        let is_rounder = is_delay || roundness(scheduled) > roundness(actual) + 200;
        let is_less_round = !is_delay && roundness(actual) > roundness(scheduled) + 200;
        (gap_s.abs() <= LARGEST_USUAL_DELAY_S || named > 1).then_some((
            !is_delay,
            named,
            is_rounder,
            !is_less_round,
            -gap_s.abs(),
            gap_s >= 0,
        ))
    }

    fn side(&self) -> i32 {
        leaning(self.scheduled, ARRIVAL, DEPARTURE) + leaning(self.actual, ARRIVAL, DEPARTURE)
    }

    fn guesses(&self, fields: [Field; 2]) -> impl Iterator<Item = TimeGuess<'a>> + use<'a> {
        fields
            .into_iter()
            .zip([self.scheduled, self.actual])
            .map(|(field, column)| {
                let is_in_seconds = || {
                    column.suggests("s sec secs second sek")
                        || (!column.suggests("min mins minute")
                            && !column.is_mostly(|cell| {
                                number::decimal(cell).is_some_and(|delay| delay.abs() < 120.0)
                            }))
                };
                let encoding = match column.kind {
                    Kind::Time(encoding) => encoding,
                    _ if is_in_seconds() => Encoding::DelaySeconds,
                    _ => Encoding::DelayMinutes,
                };
                TimeGuess {
                    field,
                    column,
                    encoding,
                }
            })
    }
}

pub fn guess<'a>(columns: &'a [Column<'a>]) -> Vec<TimeGuess<'a>> {
    /// Every pair is tried, so a very wide table is cut short.
    const MOST_COLUMNS: usize = 24;
    let is_time = |column: &&Column<'_>| matches!(column.kind, Kind::Time(_));
    let is_delay = |column: &&Column<'_>| {
        column.suggests(DELAY) && column.is_mostly(|cell| number::decimal(cell).is_some())
    };
    let actuals = || {
        columns
            .iter()
            .filter(|column| is_time(column) || is_delay(column))
            .take(MOST_COLUMNS)
    };
    let pairs = actuals()
        .filter(is_time)
        .flat_map(|scheduled| actuals().map(move |actual| Event { scheduled, actual }));
    let mut pairs: Vec<_> = pairs
        .filter_map(|event| Some((event.merit()?, event)))
        .collect();
    pairs.sort_by(|a, b| b.0.cmp(&a.0));
    let mut events = pairs.into_iter().map(|(_, event)| event);
    let Some(best) = events.next() else {
        return Vec::new();
    };
    // Where a stop has one scheduled time, it serves for both its arrival and its departure.
    let is_apart = |other: &Event<'_>| {
        let are_opposite = best.side() * other.side() < 0;
        let shared = [other.scheduled, other.actual]
            .map(|column| [best.scheduled.place, best.actual.place].contains(&column.place));
        best.side() * other.side() <= 0
            && (shared == [false; 2]
                || (shared == [true, false]
                    && are_opposite
                    && other.scheduled.place == best.scheduled.place))
    };
    let other = events.find(is_apart);
    let is_best_earlier = |other: &Event<'_>| match best.side() - other.side() {
        0 => usual_gap_s(best.scheduled, other.scheduled) > Some(0),
        leaning => leaning < 0,
    };
    let (departure, arrival) = match other {
        Some(other) if is_best_earlier(&other) => (Some(best), other),
        other => (other, best),
    };
    let departures = departure
        .iter()
        .flat_map(|event| event.guesses([Field::ScheduledDeparture, Field::ActualDeparture]));
    departures
        .chain(arrival.guesses([Field::ScheduledArrival, Field::ActualArrival]))
        .collect()
}
