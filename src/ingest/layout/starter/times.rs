//! Chooses the four times among the readings that make sense of the rows.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::column::{ACTUAL, ARRIVAL, Column, DEPARTURE, Kind, SCHEDULED};
use super::line::{Choice, Line, Toml};
use super::reading::{Reading, is_delay, time_choice, usual_gap_s};
use crate::model::trip::Field;

/// Every pair is tried, so a very wide table is cut short.
const MOST_COLUMNS: usize = 24;
/// A departure that is up to this long after its row's arrival is onward from there, as on a station's board.
const LONGEST_STAND_S: i64 = 3 * 3600;

const DEPARTURES: [Field; 2] = [Field::ScheduledDeparture, Field::ActualDeparture];
const ARRIVALS: [Field; 2] = [Field::ScheduledArrival, Field::ActualArrival];

#[derive(Default)]
pub struct Times<'a> {
    pub lines: BTreeMap<Field, Line<Choice<'a>>>,
    /// Of each row's arrival, by the likeliest reading.
    pub delays_s: Vec<Option<i64>>,
}

struct Chooser<'a> {
    /// The likeliest first.
    readings: Vec<Reading<'a>>,
    has_row_per_stop: bool,
}

/// `trips` numbers each row's trip, where there is a row per stop.
pub fn choose<'a>(columns: &'a [Column<'a>], trips: Option<&[usize]>) -> Times<'a> {
    let is_clock = |column: &&Column<'_>| {
        matches!(column.kind, Kind::Time(_)) && trips.is_none_or(|trips| moves_on(column, trips))
    };
    let candidates = columns
        .iter()
        .filter(|column| is_clock(column) || is_delay(column));
    let candidates = Vec::from_iter(candidates.take(MOST_COLUMNS));
    let clocks = Vec::from_iter(candidates.iter().copied().filter(is_clock));
    let mut readings = Vec::new();
    for scheduled in &clocks {
        for actual in &candidates {
            readings.extend(Reading::each(scheduled, actual));
        }
    }
    readings.sort_by_cached_key(|reading| {
        let median_s = reading.median_s().unwrap_or(0);
        let by_kind = (reading.rank(), !reading.is_of_delays(), reading.is_rounder);
        (Reverse(by_kind), median_s.abs(), median_s < 0)
    });
    let chooser = Chooser {
        readings,
        has_row_per_stop: trips.is_some(),
    };
    let mut times = chooser.times();
    chooser.add_lone_departures(&clocks, &mut times);
    times
}

/// A stop's time changes along its trip. One that does not is the trip's own, such as its start.
fn moves_on(column: &Column<'_>, trips: &[usize]) -> bool {
    let mut by_trip = BTreeMap::<usize, Vec<i64>>::new();
    for (&trip, clock) in trips.iter().zip(&column.clocks) {
        by_trip.entry(trip).or_default().extend(clock);
    }
    let several = by_trip.values().filter(|clocks| clocks.len() > 1);
    let (still, moving): (Vec<_>, Vec<_>) =
        several.partition(|clocks| clocks.iter().all(|clock| *clock == clocks[0]));
    still.len() <= moving.len()
}

impl<'a> Chooser<'a> {
    fn times(&self) -> Times<'a> {
        let mut times = Times::default();
        let Some(best) = self.readings.first() else {
            return times;
        };
        let other = self
            .readings
            .iter()
            .find(|other| self.is_other_end(best, other));
        let (departure, arrival) = match other {
            Some(other) if self.is_departure(best, other) => (Some(best), other),
            Some(other) => (Some(other), best),
            // A stop's one time is both its arrival and its departure.
            None => (self.has_row_per_stop.then_some(best), best),
        };
        let departure = departure.filter(|out| !self.is_onward(out.scheduled, arrival.scheduled));
        let lines = |own: &Reading<'a>, other| self.lines(own, other, best.is_rounder);
        if let Some(departure) = departure {
            let lines = lines(departure, other.and(Some(arrival)));
            times.lines.extend(DEPARTURES.into_iter().zip(lines));
        }
        let mut arrivals = lines(arrival, other.and(departure));
        if arrival.side < 0 && !self.has_row_per_stop {
            arrivals = arrival.choices().map(|choice| Line::Open {
                why: "only a departure was found. Name the arrival, or judge trips by this",
                choices: vec![choice],
            });
        }
        times.lines.extend(ARRIVALS.into_iter().zip(arrivals));
        times.delays_s.clone_from(&arrival.delays_s);
        times
    }

    /// Whether one may be the departure and the other the arrival.
    fn is_other_end(&self, best: &Reading<'_>, other: &Reading<'_>) -> bool {
        let [own, others] = [best, other].map(Reading::columns);
        let are_opposite = best.side * other.side < 0;
        if others.iter().any(|place| own.contains(place)) {
            // A stop may have one scheduled time for both, or one actual time.
            let has_one_of_its_own = (own[0] == others[0]) != (own[1] == others[1]);
            return self.has_row_per_stop && are_opposite && has_one_of_its_own;
        }
        // Where no name says which is scheduled, the columns keep one order.
        let is_in_order = other.named_roles > 0
            || other.is_rounder
            || (own[0] < own[1]) == (others[0] < others[1]);
        let is_as_well_named = best.side * other.side == 0 && other.named_roles >= best.named_roles;
        is_in_order && !other.may_be_durations() && (are_opposite || is_as_well_named)
    }

    /// A trip leaves before it arrives, but a bus arrives at a stop before it leaves.
    fn is_departure(&self, own: &Reading<'_>, other: &Reading<'_>) -> bool {
        let is_earlier = || {
            let gap_s = usual_gap_s(own.scheduled, other.scheduled).filter(|&gap_s| gap_s != 0);
            gap_s.or_else(|| usual_gap_s(own.actual, other.actual)) >= Some(0)
        };
        match own.side - other.side {
            0 => is_earlier() != self.has_row_per_stop,
            leaning => leaning < 0,
        }
    }

    fn is_onward(&self, departure: &Column<'_>, arrival: &Column<'_>) -> bool {
        let stand_s = usual_gap_s(arrival, departure);
        !self.has_row_per_stop && stand_s.is_some_and(|s| (0..LONGEST_STAND_S).contains(&s))
    }

    /// For its scheduled time and its actual one. Each is open where another column would do as well.
    fn lines(
        &self,
        own: &Reading<'a>,
        other_end: Option<&Reading<'a>>,
        is_order_known: bool,
    ) -> [Line<Choice<'a>>; 2] {
        let [scheduled, actual] = own.choices();
        let open = |why, choices| Line::Open { why, choices };
        if own.named_roles == 0 && !own.is_rounder && !is_order_known {
            let why = "nothing shows which of these is the timetable's";
            return [
                open(why, vec![scheduled.clone(), actual.clone()]),
                open(why, vec![actual, scheduled]),
            ];
        }
        if own.may_be_durations() {
            let why = "this may be a length of time, and no time of day";
            return [scheduled, actual].map(|choice| open(why, vec![choice]));
        }
        let rivals = self
            .readings
            .iter()
            .filter(|rival| is_rival(own, rival, other_end));
        let rivals = Vec::from_iter(rivals.map(Reading::choices));
        let line = |role: usize, own: Choice<'a>| {
            let mut choices = vec![own];
            for rival in &rivals {
                if choices
                    .iter()
                    .all(|known| known.toml() != rival[role].toml())
                {
                    choices.push(rival[role].clone());
                }
            }
            match choices.len() {
                1 => Line::Guess(choices.remove(0)),
                _ => open("each of these makes sense, and they disagree", choices),
            }
        };
        let actual = match line(1, actual) {
            Line::Guess(only) if own.may_be_forecast() => {
                open("this may be a forecast, and no observation", vec![only])
            }
            line => line,
        };
        [line(0, scheduled), actual]
    }

    /// A departure may have only its scheduled time, or only its actual one.
    fn add_lone_departures(&self, clocks: &[&'a Column<'a>], times: &mut Times<'a>) {
        let column =
            |times: &Times<'a>, field| Some(times.lines.get(&field)?.settled()?.columns[0]);
        for ((departure, arrival), role) in DEPARTURES.into_iter().zip(ARRIVALS).zip([1, -1]) {
            let Some(arrival) = column(times, arrival) else {
                continue;
            };
            let fits = |own: &&&Column<'_>| {
                own.leaning(DEPARTURE, ARRIVAL) == 1
                    && own.leaning(SCHEDULED, ACTUAL) == role
                    && own.place != arrival.place
                    && !self.is_onward(own, arrival)
            };
            if !times.lines.contains_key(&departure)
                && let Some(own) = clocks.iter().find(fits)
            {
                times.lines.insert(departure, Line::Guess(time_choice(own)));
            }
        }
    }
}

/// Whether `rival` reads the same end as `own` does, with names as good, and gets other delays.
fn is_rival(own: &Reading<'_>, rival: &Reading<'_>, other_end: Option<&Reading<'_>>) -> bool {
    let columns = own.columns();
    let is_free = |(role, place): (usize, usize)| {
        place == columns[role]
            || (place != columns[1 - role]
                && other_end.is_none_or(|other| !other.columns().contains(&place)))
    };
    rival.rank() == own.rank()
        && rival.side * own.side >= 0
        && rival.is_of_delays() == own.is_of_delays()
        && rival.columns().into_iter().enumerate().all(is_free)
        && rival.differs_from(own)
}
