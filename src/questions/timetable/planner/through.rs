//! Where a vehicle goes on as another trip, and a rider may stay on board.

use foldhash::{HashMap, HashSet};

use super::grouped::Grouped;
use super::heading::Heading;
use super::network::{Network, bounded};
use super::running_day::RunningDay;
use crate::answer::context::Context;
use crate::error::Result;
use crate::store::sql;

/// A block says only that two trips share a vehicle. Riders are taken to stay on if it goes on this soon,
const LONGEST_STAND_S: i32 = 15 * 60;
/// and from this near.
const FURTHEST_M: f64 = 200.0;

#[derive(Clone, Copy)]
struct Run {
    pattern: u32,
    run_no: u32,
    trip_no: u32,
    start_s: i32,
    end_s: i32,
}

/// What the feed says of its vehicles, on any day.
#[derive(Default)]
struct Vehicles {
    /// Each in order of time.
    blocks: Vec<Vec<Run>>,
    in_seat: Vec<[Run; 2]>,
    /// Pairs of trip numbers.
    barred: HashSet<[u32; 2]>,
}

#[derive(Clone, Copy)]
pub struct DayRun {
    pub pattern: u32,
    /// A place in the service's days.
    pub day: u32,
    pub run_no: u32,
}

/// The links between the runs of some days.
pub struct Through {
    /// In the rider's order.
    pub links: Vec<[DayRun; 2]>,
    /// By heading: places in `links`, by the number of the run that a search is on.
    by_run: [Grouped<u32>; 2],
    /// By heading, and then by pattern.
    goes_on: [Vec<bool>; 2],
}

impl Vehicles {
    fn read(cx: &Context<'_>, network: &Network) -> Result<Self> {
        let mut vehicles = Self::default();
        let patterns = &network.patterns;
        let mut block_id = String::new();
        cx.look_up(sql!("timetable/block_runs.sql"), [], |row| {
            let id = row.get_ref(0)?.as_str()?;
            if id != block_id || vehicles.blocks.is_empty() {
                id.clone_into(&mut block_id);
                vehicles.blocks.push(Vec::new());
            }
            let run_no = row.get(1)?;
            let pattern = patterns.partition_point(|pattern| pattern.runs.end <= run_no);
            if let Some(block) = vehicles
                .blocks
                .last_mut()
                .filter(|_| pattern < patterns.len())
            {
                block.push(Run {
                    pattern: pattern as u32,
                    run_no,
                    trip_no: row.get(2)?,
                    start_s: bounded(row.get(3)?),
                    end_s: bounded(row.get(4)?),
                });
            }
            Ok(())
        })?;

        // A trip that a rule names has a pattern to itself.
        let once = (0..).zip(patterns).filter(|(_, own)| own.runs.len() == 1);
        let named: HashMap<u32, Run> = once
            .filter_map(|(pattern, own)| {
                let run = Run {
                    pattern,
                    run_no: own.runs.start,
                    trip_no: own.trip_no?,
                    start_s: own.start_s,
                    end_s: own.end_s,
                };
                Some((run.trip_no, run))
            })
            .collect();
        cx.look_up(sql!("timetable/linked_trips.sql"), [], |row| {
            let trips: [u32; 2] = [row.get(0)?, row.get(1)?];
            if !row.get::<_, bool>("may_stay")? {
                vehicles.barred.insert(trips);
            } else if let [Some(&from), Some(&to)] = trips.map(|trip_no| named.get(&trip_no)) {
                vehicles.in_seat.push([from, to]);
            }
            Ok(())
        })?;
        Ok(vehicles)
    }

    /// Where transfers.txt links a trip, that wins over its block.
    fn links(&self, network: &Network, days: &[RunningDay]) -> Vec<[DayRun; 2]> {
        let runs_on = |run: &Run, day: usize| {
            let service_no = network.pattern(run.pattern).service_no;
            days.get(day).is_some_and(|day| day.runs(service_no))
        };
        let on = |run: &Run, day: usize| DayRun {
            pattern: run.pattern,
            day: day as u32,
            run_no: run.run_no,
        };
        let mut links = Vec::new();
        let mut linked = [HashSet::default(), HashSet::default()];
        for (day, [from, to]) in (0..days.len()).flat_map(|day| {
            let pairs = self.in_seat.iter();
            pairs.map(move |pair| (day, pair))
        }) {
            // A trip that starts before the other ends is the next service day's.
            let next = day + usize::from(to.start_s < from.end_s);
            if runs_on(from, day)
                && runs_on(to, next)
                && days[day].origin + from.end_s <= days[next].origin + to.start_s
            {
                links.push([on(from, day), on(to, next)]);
                linked[0].insert((from.run_no, day));
                linked[1].insert((to.run_no, next));
            }
        }
        for day in 0..days.len() {
            for block in &self.blocks {
                let running = block.iter().filter(|run| runs_on(run, day));
                for (from, to) in running.clone().zip(running.skip(1)) {
                    if (0..=LONGEST_STAND_S).contains(&(to.start_s - from.end_s))
                        && !self.barred.contains(&[from.trip_no, to.trip_no])
                        && !linked[0].contains(&(from.run_no, day))
                        && !linked[1].contains(&(to.run_no, day))
                        && are_near(network, meeting_stops(network, [from.pattern, to.pattern]))
                    {
                        links.push([on(from, day), on(to, day)]);
                    }
                }
            }
        }
        links
    }
}

/// The last stop of one pattern, and the first of the next.
pub fn meeting_stops(network: &Network, [from, to]: [u32; 2]) -> [u32; 2] {
    [network.calls(from).last(), network.calls(to).first()]
        .map(|call| call.map_or(0, |call| call.stop_no()))
}

fn are_near(network: &Network, stops: [u32; 2]) -> bool {
    let [from, to] = stops.map(|stop_no| network.stop(stop_no));
    let points = from.point.zip(to.point);
    stops[0] == stops[1]
        || (from.parent_no.is_some() && from.parent_no == to.parent_no)
        || points.is_some_and(|(from, to)| from.metres_to(to) <= FURTHEST_M)
}

impl Through {
    pub fn on(cx: &Context<'_>, network: &Network, days: &[RunningDay]) -> Result<Self> {
        let vehicles = cx.data.memo.get(|| Vehicles::read(cx, network))?;
        let links = vehicles.links(network, days);
        let by_run = [0, 1].map(|end| {
            let run_nos = links.iter().map(move |link| link[end].run_no);
            Grouped::new(run_nos.zip(0..))
        });
        let goes_on = [0, 1].map(|end| {
            let mut goes_on = vec![false; network.patterns.len()];
            for link in &links {
                goes_on[link[end].pattern as usize] = true;
            }
            goes_on
        });
        Ok(Self {
            links,
            by_run,
            goes_on,
        })
    }

    /// Whether any run of it does.
    #[inline]
    pub fn goes_on(&self, pattern: u32, heading: Heading) -> bool {
        self.goes_on[heading as usize][pattern as usize]
    }

    /// Each run that a search may stay on board for, after the place of its link.
    pub fn after(&self, run: DayRun, heading: Heading) -> impl Iterator<Item = (usize, DayRun)> {
        let places = self.by_run[heading as usize].of(run.run_no).iter();
        places.filter_map(move |&place| {
            let [own, next] = heading.ordered(self.links[place as usize]);
            (own.day == run.day).then_some((place as usize, next))
        })
    }
}
