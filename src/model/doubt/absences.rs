//! Regular departures that have no row, apart from those that a holiday or a new timetable explains.
//! docs/verdicts.md gives the rule in words.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};

use super::run::Run;
use crate::model::day::Day;

/// A departure is regular after this many weeks, and withdrawn after as many without it.
pub const HABIT_WEEKS: i32 = 3;
/// How long it stays regular without showing that again.
pub const MEMORY_WEEKS: i32 = 8;
const MOST_NOVEL_PCT: usize = 3;
const MOST_HOLIDAYS_A_WEEK: usize = 3;
/// The runs from which a departure is judged to be usually late.
const RECENT_RUNS: usize = 15;

#[derive(Debug, Clone, Copy)]
pub struct Absence {
    pub route: u32,
    /// Of the departure's last run on that weekday.
    pub name: u32,
    pub day: Day,
    pub minute: u16,
    /// The departure is gone for over a week, or to the end of the file.
    is_steady: bool,
    was_usually_late: bool,
}

/// The fewest that raise a doubt among `due` departures.
pub fn fewest_to_doubt(due: u64) -> u64 {
    2 + due / 50
}

/// `runs` are in order of route and date. So is the result.
pub fn find(runs: &[Run]) -> Vec<Absence> {
    let mut network = HashMap::<Day, NetworkDay>::default();
    for alike in runs.chunk_by(|a, b| (a.route, a.day) == (b.route, b.day)) {
        network.entry(alike[0].day).or_default().due += u32::from(alike[0].route != 0);
    }
    let file_days = BTreeSet::from_iter(network.keys().copied());
    let mut found = Vec::new();
    let mut streaks = vec![(0, Day(0), 0); 7 * 1440];
    for runs in runs.chunk_by(|a, b| a.route == b.route) {
        if runs[0].route != 0 && has_a_habit(runs, &mut streaks) {
            found.extend(Route::of(runs).absences(&file_days, &mut network));
        }
    }
    let holidays = rare(
        network
            .iter()
            .filter(|(_, day)| day.is_reduced())
            .map(|(&day, _)| day),
    );
    found.retain(|absence| {
        let is_withdrawn = absence.is_steady
            && !absence.was_usually_late
            && network[&absence.day].has_new_timetable();
        !is_withdrawn && !holidays.contains(&absence.day)
    });
    found
}

/// For speed: on a route with no fixed timetable, no minute has a run on one weekday for weeks together.
/// `streaks` has, for each minute of the week, the route and day of its last run, and for how many weeks it had run.
fn has_a_habit(runs: &[Run], streaks: &mut [(u32, Day, i32)]) -> bool {
    runs.iter().any(|run| {
        let place = run
            .minute
            .map(|minute| 7 * usize::from(minute) + run.day.weekday());
        let Some(streak) = place.and_then(|place| streaks.get_mut(place)) else {
            return false;
        };
        let (route, day, weeks) = *streak;
        let weeks = match run.day.0 - day.0 {
            0 if route == run.route => weeks,
            7 if route == run.route => weeks + 1,
            _ => 1,
        };
        *streak = (run.route, run.day, weeks);
        weeks >= HABIT_WEEKS
    })
}

/// Counts of routes on one date.
#[derive(Default)]
struct NetworkDay {
    due: u32,
    /// Those that lack a quarter of their departures.
    reduced: u32,
    /// Those that lack a departure steadily.
    cut: u32,
    /// These three count departures, on the routes that lack any.
    ran: usize,
    absent: usize,
    absent_usually_late: usize,
}

impl NetworkDay {
    fn is_reduced(&self) -> bool {
        let is_widespread = match self.due {
            1 => self.absent > self.ran,
            _ => self.reduced >= 2 && 2 * self.reduced >= self.due,
        };
        // A holiday does not pick out the late departures.
        is_widespread && 5 * self.absent_usually_late < 4 * self.absent
    }

    fn has_new_timetable(&self) -> bool {
        self.cut >= 3 && 2 * self.cut >= self.due
    }
}

/// Those of `days` that are few enough in their week to be holidays.
fn rare(days: impl Iterator<Item = Day>) -> HashSet<Day> {
    let mut days: Vec<Day> = days.collect();
    days.sort_unstable();
    days.chunk_by(|a, b| a.week() == b.week())
        .filter(|week| week.len() <= MOST_HOLIDAYS_A_WEEK)
        .flatten()
        .copied()
        .collect()
}

struct Route<'a> {
    /// Each day's runs are in order of time.
    days: BTreeMap<Day, &'a [Run]>,
    /// By minute, and by place among the day's runs in that minute.
    departures: HashMap<(u16, usize), Departure<'a>>,
}

/// Its runs, in order, one a day.
#[derive(Default)]
struct Departure<'a>(Vec<&'a Run>);

/// A day's runs that have a time, each with the key of its departure.
fn keyed(day: &[Run]) -> impl Iterator<Item = ((u16, usize), &Run)> {
    let same_minute = day.chunk_by(|a, b| a.minute == b.minute);
    same_minute
        .flat_map(|runs| runs.iter().enumerate())
        .filter_map(|(place, run)| Some(((run.minute?, place), run)))
}

impl<'a> Route<'a> {
    fn of(runs: &'a [Run]) -> Self {
        let days = || runs.chunk_by(|a, b| a.day == b.day);
        let mut departures = HashMap::<_, Departure>::default();
        for (key, run) in days().flat_map(keyed) {
            departures.entry(key).or_default().0.push(run);
        }
        Self {
            days: days().map(|runs| (runs[0].day, runs)).collect(),
            departures,
        }
    }

    fn runs_on(&self, day: Day) -> &'a [Run] {
        self.days.get(&day).copied().unwrap_or_default()
    }

    /// Those that this route alone cannot explain. Its absences are also counted into `network`.
    fn absences(
        &self,
        file_days: &BTreeSet<Day>,
        network: &mut HashMap<Day, NetworkDay>,
    ) -> Vec<Absence> {
        let mut all: Vec<Absence> = (self.departures.values())
            .flat_map(|departure| departure.absences(self, file_days))
            .collect();
        all.sort_unstable_by_key(|absence| (absence.day, absence.minute, absence.name));
        let by_day = || all.chunk_by(|a, b| a.day == b.day);
        for absent in by_day() {
            let ran = self.runs_on(absent[0].day).len();
            let day = network.entry(absent[0].day).or_default();
            day.due += u32::from(ran == 0);
            day.reduced += u32::from(4 * absent.len() >= ran + absent.len());
            day.ran += ran;
            day.absent += absent.len();
            day.absent_usually_late += absent
                .iter()
                .filter(|absence| absence.was_usually_late)
                .count();
            day.cut += u32::from(absent.iter().any(|absence| absence.is_steady));
        }
        let days = by_day().map(|absent| absent[0].day);
        let holidays = rare(days.filter(|&day| self.has_weekend_service(day)));
        let novelties = LazyCell::new(|| self.novelties());
        by_day()
            .filter(|absent| !holidays.contains(&absent[0].day))
            .filter(|absent| self.is_settled(absent[0].day, &novelties))
            .flat_map(|absent| self.without_the_moved(absent))
            .collect()
    }

    /// The day of each run, after the route's first week, whose departure has not run on that weekday lately. In order.
    fn novelties(&self) -> Vec<Day> {
        let start = self.days.keys().next().map(|first| first.plus(7));
        let is_novel = |(key, run): &((u16, usize), &Run)| {
            let departure = &self.departures[key];
            Some(run.day) >= start
                && !(1..=MEMORY_WEEKS).any(|weeks| departure.ran_on(run.day.plus(-7 * weeks)))
        };
        let runs = self.days.values().flat_map(|runs| keyed(runs));
        runs.filter(is_novel).map(|(_, run)| run.day).collect()
    }

    /// Where departures keep coming, as an airline's do, they also keep going, and none is regular.
    fn is_settled(&self, day: Day, novelties: &[Day]) -> bool {
        let (from, until) = (day.plus(-7 * MEMORY_WEEKS), day.plus(7));
        let before = |day: Day| novelties.partition_point(|&novel| novel < day);
        let runs: usize = self
            .days
            .range(from..until)
            .map(|(_, runs)| runs.len())
            .sum();
        100 * (before(until) - before(from)) <= MOST_NOVEL_PCT * runs
    }

    /// It ran just what it ran on the last two Saturdays, or Sundays.
    fn has_weekend_service(&self, day: Day) -> bool {
        let minutes = |day| self.runs_on(day).iter().map(|run| run.minute);
        let monday = day.week().from;
        let is_like = |back: i32| minutes(day).eq(minutes(monday.plus(-back)));
        self.days.contains_key(&day) && (is_like(1) && is_like(8) || is_like(2) && is_like(9))
    }

    /// A new departure shows a new timetable, and stands in for the nearest one that is only away for the day.
    fn without_the_moved(&self, absent: &[Absence]) -> Vec<Absence> {
        let day = absent[0].day;
        let runs = self.runs_on(day);
        let is_new = |(key, _): &((u16, usize), &Run)| self.departures[key].is_new_on(day);
        let new: Vec<u16> = keyed(runs).filter(is_new).map(|(key, _)| key.0).collect();
        let mut left = absent.to_vec();
        left.retain(|absence| new.is_empty() || !absence.is_steady);
        for minute in new {
            let nearest = (0..left.len()).min_by_key(|&place| left[place].minute.abs_diff(minute));
            nearest.map(|place| left.remove(place));
        }
        // A row that lacks its time is not missing.
        let untimed = runs.iter().filter(|run| run.minute.is_none()).count();
        left.truncate(left.len().saturating_sub(untimed));
        left
    }
}

impl Departure<'_> {
    fn runs_before(&self, day: Day) -> usize {
        self.0.partition_point(|run| run.day < day)
    }

    fn ran_on(&self, day: Day) -> bool {
        let run = self.0.get(self.runs_before(day));
        run.is_some_and(|run| run.day == day)
    }

    fn is_new_on(&self, day: Day) -> bool {
        let ran = |weeks_ago: i32| self.ran_on(day.plus(-7 * weeks_ago));
        !(ran(3) || ran(4) || ran(1) && ran(2))
    }

    /// It ran on this weekday three weeks running.
    fn is_habit_by(&self, day: Day) -> bool {
        (0..HABIT_WEEKS).all(|weeks| self.ran_on(day.plus(-7 * weeks)))
    }

    /// It is a habit, and hardly missed its other weekdays, as an extra bus would.
    fn is_regular_by(&self, day: Day, route: &Route<'_>) -> bool {
        if !self.is_habit_by(day) {
            return false;
        }
        let first = day.plus(1 - 7 * HABIT_WEEKS);
        let runs = &self.0[self.runs_before(first)..self.runs_before(day.plus(1))];
        let is_due = |day: &Day| runs.iter().any(|run| run.day.weekday() == day.weekday());
        let due = route.days.range(first..=day).filter(|(day, _)| is_due(day));
        100 * runs.len() >= 85 * due.count()
    }

    fn absences(&self, route: &Route<'_>, file_days: &BTreeSet<Day>) -> Vec<Absence> {
        let mut found = Vec::new();
        // For speed: without a fixed timetable, most departures are never a habit.
        if !self.0.iter().any(|run| self.is_habit_by(run.day)) {
            return found;
        }
        // Each is the number of runs before a gap that lasted.
        let mut withdrawals = HashSet::default();
        for (place, run) in self.0.iter().enumerate() {
            let weeks_on = (1..=MEMORY_WEEKS).map(|weeks| run.day.plus(7 * weeks));
            let absent: Vec<Day> = weeks_on
                .take_while(|&day| !self.ran_on(day))
                .filter(|day| file_days.contains(day))
                .collect();
            let was_regular = |weeks: i32| self.is_regular_by(run.day.plus(-7 * weeks), route);
            if absent.is_empty() || !(0..MEMORY_WEEKS).any(was_regular) {
                continue;
            }
            let recent = &self.0[(place + 1).saturating_sub(RECENT_RUNS)..=place];
            let late = recent.iter().filter(|run| run.is_late).count();
            if absent.len() >= HABIT_WEEKS as usize {
                withdrawals.extend(absent.iter().map(|&day| self.runs_before(day)));
            }
            found.extend(absent.into_iter().map(|day| Absence {
                route: run.route,
                name: run.name,
                day,
                minute: run.minute.unwrap_or_default(),
                is_steady: self.is_steadily_absent(day),
                was_usually_late: 3 * late > 2 * recent.len(),
            }));
        }
        found.retain(|absence| {
            let is_withdrawn = withdrawals.contains(&self.runs_before(absence.day));
            (absence.was_usually_late || !is_withdrawn)
                && !self.is_yet_to_run(absence, route, file_days)
        });
        found
    }

    /// It has run before `day`.
    fn is_steadily_absent(&self, day: Day) -> bool {
        let next = self.runs_before(day);
        let gap = |run: &&Run| run.day.0 - self.0[next - 1].day.0;
        self.0.get(next).is_none_or(|run| gap(run) > 7)
    }

    /// The export may have been made part of the way through its last day.
    fn is_yet_to_run(
        &self,
        absence: &Absence,
        route: &Route<'_>,
        file_days: &BTreeSet<Day>,
    ) -> bool {
        let latest = route.runs_on(absence.day).last().and_then(|run| run.minute);
        file_days.last() == Some(&absence.day)
            && latest < Some(absence.minute)
            && (1..=3).any(|days| self.ran_on(absence.day.plus(-days)))
    }
}
