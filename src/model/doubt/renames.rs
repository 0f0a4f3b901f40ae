//! Two routes, or two parties, that are probably one. docs/verdicts.md gives the rule in words.

use foldhash::{HashMap, HashSet};

use super::near_names::{self, Likeness};
use super::run::Run;
use crate::model::day::{DateRange, Day};
use crate::model::stats::Share;

/// The days on each side of a handover that are set against each other.
const HANDOVER_DAYS: i32 = 28;
/// The most days from one name's last trip to its successor's first.
const LONGEST_PAUSE_DAYS: i32 = 7;
const FEWEST_HANDED_OVER: usize = 5;

/// A route or a party. Its runs have its place in the list, plus one.
#[derive(Debug, Clone)]
pub struct Name {
    pub text: String,
    pub dates: DateRange,
    /// Over rows of every status but duplicate and superseded.
    pub share: Share,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sign {
    Spelling,
    /// The second took over the first one's buses and departures.
    Handover,
    /// The second has little but late trips, on the first one's buses.
    LateTrips,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rename {
    /// Places among the names: the larger or earlier one, and then the other.
    pub names: [usize; 2],
    pub sign: Sign,
    /// The route that the second ran most.
    pub route: u32,
}

/// What the names, their dates and their shares make worth a look at the rows.
pub struct Suspects<'a> {
    names: &'a [Name],
    are_routes: bool,
    alike: Vec<([usize; 2], Likeness)>,
    newcomers: Vec<usize>,
    mostly_late: Vec<usize>,
}

fn is_most(part: usize, whole: usize) -> bool {
    whole > 0 && 5 * part >= 4 * whole
}

impl Name {
    fn is_mostly_late(&self, fewest: u64) -> bool {
        self.share.late >= fewest && is_most(self.share.late as usize, self.share.total as usize)
    }

    fn ends_just_before(&self, day: Day) -> bool {
        (0..=LONGEST_PAUSE_DAYS).contains(&(day.0 - self.dates.to.0))
    }
}

impl<'a> Suspects<'a> {
    /// `names` have the most trips first.
    pub fn among(names: &'a [Name], are_routes: bool) -> Self {
        let texts: Vec<&str> = names.iter().map(|name| name.text.as_str()).collect();
        let is_late = |place: usize| names[place].is_mostly_late(2 + u64::from(are_routes));
        let mut alike = near_names::pairs(&texts, are_routes);
        // Route 12 and route 12A are two.
        alike.retain(|&([a, b], likeness)| {
            !are_routes || likeness != Likeness::Extended || is_late(a) != is_late(b)
        });
        let start = names.iter().map(|name| name.dates.from).min();
        let ends: HashSet<Day> = names.iter().map(|name| name.dates.to).collect();
        let is_newcomer = |&place: &usize| {
            let first = names[place].dates.from;
            let follows_an_end =
                (0..=LONGEST_PAUSE_DAYS).any(|days| ends.contains(&first.plus(-days)));
            start < Some(first) && (follows_an_end || !are_routes && start <= Some(first.plus(-7)))
        };
        Self {
            names,
            are_routes,
            alike,
            newcomers: (0..names.len()).filter(is_newcomer).collect(),
            mostly_late: (0..names.len()).filter(|&place| is_late(place)).collect(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.alike.is_empty() && self.newcomers.is_empty() && self.mostly_late.is_empty()
    }

    /// Those that the file's `runs` bear out, each pair once.
    pub fn confirmed(&self, runs: &[Run]) -> Vec<Rename> {
        let rows = Rows::of(runs, self.names.len());
        let spelt = (self.alike.iter())
            .filter(|&&(pair, likeness)| self.are_related(&rows, pair, likeness))
            .map(|&(pair, _)| (pair, Sign::Spelling));
        let handed_over = (self.newcomers.iter())
            .filter_map(|&new| Some(([self.predecessor(&rows, new)?, new], Sign::Handover)));
        let late = (self.mostly_late.iter())
            .filter_map(|&late| Some(([self.lender(&rows, late)?, late], Sign::LateTrips)));
        let mut seen = HashSet::default();
        (spelt.chain(handed_over).chain(late))
            .filter(|&([a, b], _)| seen.insert([a.min(b), a.max(b)]))
            .map(|(names, sign)| Rename {
                names,
                sign,
                route: commonest(rows.by_name[names[1]].iter().map(|run| run.route)).unwrap_or(0),
            })
            .collect()
    }

    /// Patel and Patil, with their own buses on their own routes at one time, are two.
    fn are_related(&self, rows: &Rows<'_>, pair: [usize; 2], likeness: Likeness) -> bool {
        let [a, b] = pair.map(|place| &rows.fleets[place]);
        let shares_a_bus = !a.buses.is_disjoint(&b.buses);
        let lacks_buses = a.buses.is_empty() || b.buses.is_empty();
        let shares_a_route = !a.routes.is_disjoint(&b.routes);
        let [first, second] = pair.map(|place| self.names[place].dates);
        let take_turns = first.overlap(second).is_none();
        match likeness {
            Likeness::SameNumber => true,
            Likeness::Close => shares_a_bus || lacks_buses || shares_a_route || take_turns,
            Likeness::Extended => shares_a_bus || shares_a_route && (lacks_buses || take_turns),
        }
    }

    /// A party keeps to its routes. A route's departures are only its times.
    fn departure(&self, run: &Run) -> (u32, Option<u16>) {
        (if self.are_routes { 0 } else { run.route }, run.minute)
    }

    fn predecessor(&self, rows: &Rows<'_>, new: usize) -> Option<usize> {
        let first = self.names[new].dates.from;
        let after = rows.between(new, first, first.plus(HANDOVER_DAYS - 1));
        let since = first.plus(-HANDOVER_DAYS);
        let has_ended = |old: usize| self.names[old].ends_just_before(first);
        let fits = |&old: &usize| {
            let before = rows.between(old, since, first.plus(-1));
            let buses: HashSet<u32> = before.iter().map(|run| run.vehicle).collect();
            let departures: HashSet<_> = before.iter().map(|run| self.departure(run)).collect();
            let taken: Vec<&Run> = (after.iter().copied())
                .filter(|run| {
                    buses.contains(&run.vehicle) && departures.contains(&self.departure(run))
                })
                .collect();
            let kept: HashSet<_> = taken.iter().map(|run| self.departure(run)).collect();
            // A weekend route does not succeed a weekday one.
            let is_weekend = |run: &&Run| run.day.weekday() >= 5;
            let is_like = |own: &&Run| before.iter().any(|run| is_weekend(run) == is_weekend(own));
            let is_succession =
                has_ended(old) && 2 * kept.len() >= departures.len() && taken.iter().any(is_like);
            taken.len() >= FEWEST_HANDED_OVER
                && is_most(taken.len(), after.len())
                && (is_succession || !self.are_routes && self.takes_turns(rows, [old, new], &taken))
        };
        if self.are_routes {
            return (0..self.names.len())
                .filter(|&old| old != new && has_ended(old))
                .find(fits);
        }
        rows.keeper_of_buses(new, &after).filter(fits)
    }

    /// The old party had the buses to itself for a week, and has them again. So they were not sold.
    fn takes_turns(&self, rows: &Rows<'_>, [old, new]: [usize; 2], taken: &[&Run]) -> bool {
        let first = self.names[new].dates.from;
        let buses: HashSet<u32> = taken.iter().map(|run| run.vehicle).collect();
        let later = rows.between(old, first.plus(1), first.plus(HANDOVER_DAYS));
        self.names[old].dates.from <= first.plus(-7)
            && later.iter().any(|run| buses.contains(&run.vehicle))
    }

    /// The name whose buses `late` runs on, and that is far less often late.
    fn lender(&self, rows: &Rows<'_>, late: usize) -> Option<usize> {
        let dates = self.names[late].dates;
        let own = rows.between(late, dates.from, dates.to);
        let other = rows.keeper_of_buses(late, &own)?;
        let Share { late, total } = self.names[other].share;
        // Routes share buses as a matter of course, so the departures must be the other's too, on days that it lacks them.
        let fills_its_gaps = || {
            let runs = &rows.by_name[other];
            let minutes: HashSet<_> = runs.iter().map(|run| run.minute).collect();
            let ran: HashSet<_> = runs.iter().map(|run| (run.day, run.minute)).collect();
            let fills = |run: &&&Run| {
                minutes.contains(&run.minute) && !ran.contains(&(run.day, run.minute))
            };
            is_most(own.iter().filter(fills).count(), own.len())
        };
        (5 * late < 2 * total && (!self.are_routes || fills_its_gaps())).then_some(other)
    }
}

/// The lowest, of those that tie.
fn commonest<T: Ord + Copy>(items: impl Iterator<Item = T>) -> Option<T> {
    let mut items: Vec<T> = items.collect();
    items.sort_unstable();
    let groups = items.chunk_by(|a, b| a == b).rev();
    groups.max_by_key(|group| group.len()).map(|group| group[0])
}

#[derive(Default, Clone)]
struct Fleet {
    buses: HashSet<u32>,
    routes: HashSet<u32>,
}

struct Rows<'a> {
    /// By place among the names, as `fleets` is.
    by_name: Vec<Vec<&'a Run>>,
    fleets: Vec<Fleet>,
    /// For each bus, the names that ran it.
    users: HashMap<u32, Vec<usize>>,
}

impl<'a> Rows<'a> {
    fn of(runs: &'a [Run], name_count: usize) -> Self {
        let mut rows = Self {
            by_name: vec![Vec::new(); name_count],
            fleets: vec![Fleet::default(); name_count],
            users: HashMap::default(),
        };
        for run in runs.iter().filter(|run| run.name != 0) {
            let place = run.name as usize - 1;
            rows.by_name[place].push(run);
            rows.fleets[place].routes.insert(run.route);
            if run.vehicle != 0 && rows.fleets[place].buses.insert(run.vehicle) {
                rows.users.entry(run.vehicle).or_default().push(place);
            }
        }
        rows
    }

    /// The name's plain runs on these dates.
    fn between(&self, name: usize, from: Day, to: Day) -> Vec<&'a Run> {
        let runs = self.by_name[name].iter().copied();
        runs.filter(|run| run.is_plain && (from..=to).contains(&run.day))
            .collect()
    }

    /// The one other name that has the buses of most of these `runs` of `name`. Buses in a pool have no keeper.
    fn keeper_of_buses(&self, name: usize, runs: &[&Run]) -> Option<usize> {
        let keeper = |run: &&Run| match self.users.get(&run.vehicle)?[..] {
            [a, b] => Some(if a == name { b } else { a }),
            _ => None,
        };
        let likeliest = commonest(runs.iter().filter_map(keeper))?;
        let kept = runs.iter().filter(|run| keeper(run) == Some(likeliest));
        is_most(kept.count(), runs.len()).then_some(likeliest)
    }
}
