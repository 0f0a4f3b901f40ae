//! Did the timetable change between two periods? Compared departure by departure, so that a different mix
//! of peak and off-peak trips is not mistaken for padding, and padding of the peak alone is not averaged away.

use schemars::JsonSchema;
use serde::Serialize;

use crate::answer::ask::Ask;
use crate::error::Result;
use crate::model::rounding::minutes;
use crate::model::stats::Share;
use crate::model::trip::Status;
use crate::model::words::{clip, count};
use crate::questions::scope::routes::Routes;
use crate::questions::scope::scan::Trip;
use crate::questions::scope::scope::Scope;
use crate::questions::scope::tally::Groups;
use crate::store::cache::block::Column;

const MIN_CHANGE_S: i64 = 60;
/// A new departure this near to one that has gone is the same one, moved.
const LONGEST_MOVE_MIN: i32 = 30;

/// The scheduled run times of a route's trips that leave in one minute of the day.
#[derive(Debug, Clone, Copy)]
struct Slot {
    minute: i32,
    trips: i64,
    total_s: i64,
    shortest_s: i64,
    longest_s: i64,
}

impl Slot {
    /// Not by the mean: Sundays may be allowed less than Mondays, and one period have more Sundays.
    fn changes_s(&self, old: &Self) -> [i64; 2] {
        [
            self.shortest_s - old.shortest_s,
            self.longest_s - old.longest_s,
        ]
    }

    fn differs_from(&self, old: &Self) -> bool {
        self.changes_s(old)
            .iter()
            .any(|change_s| change_s.abs() >= MIN_CHANGE_S)
    }
}

fn mean_s(slots: &[Slot]) -> Option<i64> {
    let sum = |of: fn(&Slot) -> i64| slots.iter().map(of).sum::<i64>();
    sum(|slot| slot.total_s).checked_div(sum(|slot| slot.trips))
}

#[derive(Debug, Clone, Copy)]
struct ChangedSlot {
    minute: i32,
    trips: i64,
    mean_change_s: i64,
    /// Of its shortest and its longest run time, so that a change partway through a period shows in full.
    changes_s: [i64; 2],
    /// Where all its trips had the same.
    old_run_s: Option<i64>,
}

#[derive(Debug, Default)]
struct RouteSlots {
    /// In order of minute.
    slots: Vec<Slot>,
    /// The place after the last one added to, which is nearly always the next wanted.
    next: usize,
    has_clean_trip: bool,
}

impl RouteSlots {
    fn place(&self, minute: i32) -> Result<usize, usize> {
        match self.slots.get(self.next) {
            Some(slot) if slot.minute == minute => Ok(self.next),
            _ => self.slots.binary_search_by_key(&minute, |slot| slot.minute),
        }
    }

    /// What `slot` was in `before`.
    fn former<'a>(&self, slot: &Slot, before: &'a Self) -> Option<&'a Slot> {
        if let Ok(place) = before.place(slot.minute) {
            return Some(&before.slots[place]);
        }
        let distance = |old: &Slot| (old.minute - slot.minute).abs();
        let first = before
            .slots
            .partition_point(|old| old.minute < slot.minute - LONGEST_MOVE_MIN);
        let near = before.slots[first..]
            .iter()
            .take_while(|old| distance(old) <= LONGEST_MOVE_MIN);
        let gone = near.filter(|old| self.place(old.minute).is_err());
        gone.min_by_key(|old| (slot.differs_from(old), distance(old)))
    }

    /// Where no departure has a former self, the whole route's mean stands in for each.
    fn changed_since(&self, before: &Self) -> Option<Vec<ChangedSlot>> {
        let changed = |slot: &Slot, mean_change_s, changes_s, old_run_s| ChangedSlot {
            minute: slot.minute,
            trips: slot.trips,
            mean_change_s,
            changes_s,
            old_run_s,
        };
        let pairs: Vec<_> = self
            .slots
            .iter()
            .filter_map(|slot| Some((slot, self.former(slot, before)?)))
            .collect();
        if pairs.is_empty() {
            let change_s = mean_s(&self.slots)? - mean_s(&before.slots)?;
            return (change_s.abs() >= MIN_CHANGE_S).then(|| {
                self.slots
                    .iter()
                    .map(|slot| changed(slot, change_s, [change_s; 2], None))
                    .collect()
            });
        }
        let differing = pairs
            .into_iter()
            .filter(|(slot, old)| slot.differs_from(old));
        let each = differing.map(|(slot, old)| {
            let old_run_s = (old.shortest_s == old.longest_s).then_some(old.shortest_s);
            changed(
                slot,
                slot.total_s / slot.trips - old.total_s / old.trips,
                slot.changes_s(old),
                old_run_s,
            )
        });
        Some(each.collect())
    }
}

/// A period's scheduled run times, by route number.
#[derive(Debug, Default)]
pub struct Schedule(Groups<RouteSlots>);

#[inline(always)]
fn departure_and_run(trip: Trip<'_>) -> Option<(i32, i64)> {
    Some((
        trip.get(Column::LocalMinute)?,
        trip.get(Column::ScheduledRunS)?.into(),
    ))
}

impl Schedule {
    /// A trip that was cancelled or not observed still shows the timetable.
    #[inline]
    pub fn add(&mut self, trip: Trip<'_>) {
        match trip.status {
            Status::Clean | Status::Cancelled => {}
            Status::Flagged if trip.get(Column::ArrivalDelayS).is_none() => {}
            _ => return,
        }
        let route = self.0.at(Some(trip.route_no as i32));
        route.has_clean_trip |= trip.status == Status::Clean;
        let Some((minute, run_s)) = departure_and_run(trip).filter(|&(_, run_s)| run_s >= 0) else {
            return;
        };
        let place = route.place(minute).unwrap_or_else(|place| {
            route.slots.insert(
                place,
                Slot {
                    minute,
                    trips: 0,
                    total_s: 0,
                    shortest_s: run_s,
                    longest_s: run_s,
                },
            );
            place
        });
        let slot = &mut route.slots[place];
        (slot.trips, slot.total_s) = (slot.trips + 1, slot.total_s + run_s);
        (slot.shortest_s, slot.longest_s) = (slot.shortest_s.min(run_s), slot.longest_s.max(run_s));
        route.next = place + 1;
    }

    pub fn has_run_times(&self) -> bool {
        self.0.keyed().any(|(_, route)| !route.slots.is_empty())
    }

    pub fn changes_since(&self, before: &Self) -> Changes {
        let mut changes = Groups::default();
        for (number, route) in self.0.keyed() {
            let changed = before
                .0
                .get(number)
                .and_then(|before| route.changed_since(before));
            if let Some(changed) = changed.filter(|changed| !changed.is_empty()) {
                *changes.at(Some(number)) = changed;
            }
        }
        Changes(changes)
    }

    pub fn routes_in_only_one(&self, other: &Self) -> u64 {
        let has = |schedule: &Self, number| {
            schedule
                .0
                .get(number)
                .is_some_and(|route| route.has_clean_trip)
        };
        let only = |a: &Self, b: &Self| {
            a.0.keyed()
                .filter(|&(number, _)| has(a, number) && !has(b, number))
                .count() as u64
        };
        only(self, other) + only(other, self)
    }
}

/// The departures whose run time changed, by route number.
pub struct Changes(Groups<Vec<ChangedSlot>>);

#[derive(Debug, Serialize, JsonSchema)]
pub struct ScheduleChange {
    route_id: String,
    /// Times of day at which the run time changed. The other fields are over these alone.
    departure_count: u64,
    /// The mean; positive where trips are now allowed longer.
    change_min: f64,
    least_change_min: f64,
    most_change_min: f64,
}

impl ScheduleChange {
    fn of(route_id: &str, slots: &[ChangedSlot]) -> Option<Self> {
        let changes_s = || slots.iter().flat_map(|slot| slot.changes_s);
        let total_s: i64 = slots
            .iter()
            .map(|slot| slot.trips * slot.mean_change_s)
            .sum();
        Some(Self {
            route_id: route_id.into(),
            departure_count: slots.len() as u64,
            change_min: minutes(total_s.checked_div(slots.iter().map(|slot| slot.trips).sum())?),
            least_change_min: minutes(changes_s().min()?),
            most_change_min: minutes(changes_s().max()?),
        })
    }
}

impl std::fmt::Display for ScheduleChange {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} by {:+}", clip(&self.route_id), self.least_change_min)?;
        if self.most_change_min != self.least_change_min {
            write!(f, " to {:+}", self.most_change_min)?;
        }
        write!(
            f,
            " min at {}",
            count(self.departure_count, "departure time")
        )
    }
}

impl Changes {
    /// The route with the most minutes moved comes first.
    pub fn by_route(&self, routes: &Routes) -> Vec<ScheduleChange> {
        let mut changed: Vec<_> = self.0.keyed().collect();
        changed.sort_by_cached_key(|(_, slots)| {
            -slots
                .iter()
                .map(|slot| slot.trips * slot.mean_change_s.abs())
                .sum::<i64>()
        });
        changed
            .into_iter()
            .filter_map(|(number, slots)| {
                ScheduleChange::of(&routes.numbered(number as u32)?.id, slots)
            })
            .collect()
    }

    fn padding_s(&self, trip: Trip<'_>) -> Option<i64> {
        let (slots, (minute, run_s)) =
            (self.0.get(trip.route_no as i32)?, departure_and_run(trip)?);
        let slot = slots[slots
            .binary_search_by_key(&minute, |slot| slot.minute)
            .ok()?];
        Some(
            slot.old_run_s
                .map_or(slot.mean_change_s, |old_run_s| run_s - old_run_s),
        )
    }

    /// Each day's late share, had `scope`'s trips been allowed only the old run times.
    pub fn rejudge(&self, ask: &Ask<'_>, scope: &Scope<'_>) -> Result<Vec<Share>> {
        let (late_from_s, mut by_day) = (
            i64::from(ask.policy.late_from_s()),
            Groups::<Share>::default(),
        );
        scope.scan_again(ask, |trip| {
            let Some(delay_s) = trip.scored_delay_s() else {
                return;
            };
            let is_late = i64::from(delay_s) + self.padding_s(trip).unwrap_or(0) >= late_from_s;
            let (late, trips) = by_day.at(trip.get(Column::Day));
            (*late, *trips) = (*late + u64::from(is_late), *trips + 1);
        })?;
        Ok(by_day.keyed().map(|(_, share)| *share).collect())
    }
}
