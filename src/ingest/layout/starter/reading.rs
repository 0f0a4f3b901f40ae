//! One way to read a departure or an arrival, tried on the rows.

use std::ops::RangeInclusive;

use super::column::{ACTUAL, ARRIVAL, Column, DELAY, DEPARTURE, FORECAST, Kind, SCHEDULED};
use super::line::Choice;
use crate::ingest::layout::profile::Encoding;
use crate::ingest::parse::number;
use crate::ingest::parse::time::is_zero;
use crate::model::day::DAY_S;

const MINUTE_S: i64 = 60;
const HOUR_S: i64 = 3600;
/// What four delays in five lie within.
const LIKELY_S: RangeInclusive<i64> = -30 * MINUTE_S..=3 * HOUR_S;
const LIKELY_MEDIAN_S: RangeInclusive<i64> = -20 * MINUTE_S..=45 * MINUTE_S;
/// Where both names say what their columns are, it is enough that most lie within this.
const POSSIBLE_S: RangeInclusive<i64> = -2 * HOUR_S..=6 * HOUR_S;

/// A scheduled time, and the actual time or delay that goes with it.
pub struct Reading<'a> {
    pub scheduled: &'a Column<'a>,
    pub actual: &'a Column<'a>,
    /// Of `actual`.
    encoding: Encoding,
    /// For each row.
    pub delays_s: Vec<Option<i64>>,
    /// How many of the two names say which is scheduled and which actual.
    pub named_roles: i32,
    /// Above zero where the names say arrival, and below where they say departure.
    pub side: i32,
    /// Its scheduled times look more like a timetable's than its actual ones do.
    pub is_rounder: bool,
}

fn median(values: impl Iterator<Item = i64>) -> Option<i64> {
    let mut values = Vec::from_iter(values);
    values.sort_unstable();
    values.get(values.len() / 2).copied()
}

/// How long after `from` each row's `to` is.
fn gaps_s(from: &Column<'_>, to: &Column<'_>) -> Vec<Option<i64>> {
    let less = |offset_s: i64| {
        from.clocks.iter().zip(&to.clocks).map(move |(from, to)| {
            Some(((*to)? - (*from)? - offset_s + DAY_S / 2).rem_euclid(DAY_S) - DAY_S / 2)
        })
    };
    // Between UTC and a local clock lies some number of half hours. Ingest will ask for the zone.
    let usual_s = (from.is_instant != to.is_instant).then(|| median(less(0).flatten()));
    let half_hours = (usual_s.flatten().unwrap_or(0) + HOUR_S / 4).div_euclid(HOUR_S / 2);
    less(half_hours * HOUR_S / 2).collect()
}

pub fn usual_gap_s(from: &Column<'_>, to: &Column<'_>) -> Option<i64> {
    median(gaps_s(from, to).into_iter().flatten())
}

/// Timetables keep to whole minutes, and mostly to every fifth. In thousandths.
fn roundness(column: &Column<'_>) -> usize {
    let clocks = || column.clocks.iter().flatten();
    let score = |clock: &i64| 1000 * (usize::from(clock % 60 == 0) + usize::from(clock % 300 == 0));
    clocks().map(score).sum::<usize>() / clocks().count().max(1)
}

/// The units that a column of delays may be in.
fn delay_encodings(column: &Column<'_>) -> &'static [Encoding] {
    use Encoding::{DelayMinutes, DelaySeconds};
    let is_mostly =
        |test: fn(f64) -> bool| column.is_mostly(|cell| number::decimal(cell).is_some_and(test));
    match () {
        () if !column.suggests(DELAY) || column.suggests("reason code cause grund") => &[],
        () if !is_mostly(f64::is_finite) => &[],
        () if column.suggests("s sec secs second sek") => &[DelaySeconds],
        // In seconds, hardly a bus would be a minute off.
        () if column.suggests("min mins minute") || is_mostly(|delay| delay.abs() < 60.0) => {
            &[DelayMinutes]
        }
        () if is_mostly(|delay| delay % 60.0 == 0.0) => &[DelaySeconds],
        () => &[DelayMinutes, DelaySeconds],
    }
}

pub fn is_delay(column: &Column<'_>) -> bool {
    !delay_encodings(column).is_empty()
}

impl<'a> Reading<'a> {
    /// Those of the two columns that neither their names nor their rows rule out.
    pub fn each(scheduled: &'a Column<'a>, actual: &'a Column<'a>) -> Vec<Self> {
        let sides = [scheduled, actual].map(|column| column.leaning(ARRIVAL, DEPARTURE));
        let roles = [
            scheduled.leaning(SCHEDULED, ACTUAL),
            match actual.kind {
                Kind::Time(_) => actual.leaning(ACTUAL, SCHEDULED),
                _ => 1,
            },
        ];
        if sides[0] * sides[1] < 0 || roles.contains(&-1) || scheduled.place == actual.place {
            return Vec::new();
        }
        let reading = |encoding, delays_s| Self {
            scheduled,
            actual,
            encoding,
            delays_s,
            named_roles: roles[0] + roles[1],
            side: sides[0] + sides[1],
            is_rounder: roundness(scheduled) > roundness(actual) + 200,
        };
        let of_delays = |&encoding: &Encoding| {
            let unit_s = match encoding {
                Encoding::DelayMinutes => 60.0,
                _ => 1.0,
            };
            let delay_s = |cell: &&str| number::duration_s(cell, unit_s);
            reading(encoding, actual.cells.iter().map(delay_s).collect())
        };
        let mut readings = match actual.kind {
            Kind::Time(encoding) => vec![reading(encoding, gaps_s(scheduled, actual))],
            _ => delay_encodings(actual).iter().map(of_delays).collect(),
        };
        readings.retain(Self::makes_sense);
        readings
    }

    fn makes_sense(&self) -> bool {
        let delays_s = || self.delays_s.iter().flatten();
        let within = |range: RangeInclusive<i64>| delays_s().filter(|s| range.contains(s)).count();
        let rows = delays_s().count();
        match self.named_roles {
            2 if !self.is_of_delays() => 2 * within(POSSIBLE_S) > rows,
            _ => {
                5 * within(LIKELY_S) >= 4 * rows
                    && self
                        .median_s()
                        .is_some_and(|s| LIKELY_MEDIAN_S.contains(&s))
            }
        }
    }

    pub fn median_s(&self) -> Option<i64> {
        median(self.delays_s.iter().flatten().copied())
    }

    pub fn is_of_delays(&self) -> bool {
        self.actual.kind == Kind::Other
    }

    pub fn may_be_forecast(&self) -> bool {
        self.actual.suggests(FORECAST) && !self.actual.suggests(ACTUAL)
    }

    /// Two run times are as close to each other as two clocks are, but all would fall in the small hours.
    pub fn may_be_durations(&self) -> bool {
        let column = self.scheduled;
        let is_small = |clock: &i64| *clock < 4 * HOUR_S;
        self.side == 0
            && !column.is_instant
            && column.kind != Kind::Time(Encoding::Since1900)
            && !(column.kind == Kind::Time(Encoding::Auto) && column.has_dates())
            && column.clocks.iter().flatten().all(is_small)
    }

    /// How well its names speak for it.
    pub fn rank(&self) -> (bool, i32) {
        let named = self.named_roles + i32::from(self.side.abs() == 2);
        (!self.may_be_durations(), named)
    }

    pub fn columns(&self) -> [usize; 2] {
        [self.scheduled.place, self.actual.place]
    }

    /// Whether the choice between them would change the delay of over one row in ten.
    pub fn differs_from(&self, other: &Self) -> bool {
        let rows = || {
            let rows = self.delays_s.iter().zip(&other.delays_s);
            rows.filter_map(|(own, other)| own.zip(*other))
        };
        let differing = rows().filter(|(own, other)| (own - other).abs() >= MINUTE_S);
        10 * differing.count() > rows().count()
    }

    /// The scheduled time, and the actual one.
    pub fn choices(&self) -> [Choice<'a>; 2] {
        let actual = Choice {
            encoding: self.encoding,
            null: self.zero_for_nothing(),
            ..Choice::of(vec![self.actual])
        };
        [time_choice(self.scheduled), actual]
    }

    /// The zero among its actual times, if a bus that was not due near midnight has it.
    fn zero_for_nothing(&self) -> Option<&'a str> {
        let is_far = |due: i64| !LIKELY_S.contains(&-due) && !LIKELY_S.contains(&(DAY_S - due));
        let mut rows = self.actual.cells.iter().zip(&self.scheduled.clocks);
        let (&cell, _) = rows.find(|(cell, due)| is_zero(cell) && due.is_some_and(is_far))?;
        (!self.is_of_delays()).then_some(cell)
    }
}

pub fn time_choice<'a>(column: &'a Column<'a>) -> Choice<'a> {
    Choice {
        encoding: match column.kind {
            Kind::Time(encoding) => encoding,
            _ => Encoding::Auto,
        },
        ..Choice::of(vec![column])
    }
}
