//! Did the timetable change between two periods? Compared departure by departure, so that a different mix
//! of peak and off-peak trips is not mistaken for padding, and padding of the peak alone is not averaged away.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use crate::answer::context::Context;
use crate::error::Result;
use crate::model::day::Day;
use crate::model::id::natural_order;
use crate::model::rounding::minutes;
use crate::model::stats::Share;
use crate::model::words::{clip, count};
use crate::questions::figures::counts::Counts;
use crate::questions::figures::tally::Tally;
use crate::questions::scope::rows::Scope;
use crate::store::grouping::{Grouping, Term};
use crate::store::sql;
use crate::store::statement::json_list;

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
    has_clean_trip: bool,
}

impl RouteSlots {
    fn place(&self, minute: i32) -> Result<usize, usize> {
        self.slots.binary_search_by_key(&minute, |slot| slot.minute)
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

/// A period's scheduled run times, by route.
#[derive(Debug, Default)]
pub struct Schedule(BTreeMap<String, RouteSlots>);

impl Schedule {
    /// A trip that was cancelled or not observed still shows the timetable.
    pub fn groupings() -> [Grouping; 2] {
        let slots =
            Grouping::counted(["route_id", "local_minute", "scheduled_run_s"].map(Term::column));
        [
            slots
                .clone()
                .only([Term::new("status", "{} IN ('clean', 'cancelled')")]),
            slots.only([
                Term::new("status", "{} = 'flagged'"),
                Term::new("arrival_delay_s", "{} IS NULL"),
            ]),
        ]
    }

    pub fn read(cx: &Context<'_>, tallies: [&Tally<'_>; 2]) -> Result<Self> {
        let mut schedule = Self::default();
        for tally in tallies {
            tally.rows(cx, sql!("trips/departure_times.sql"), &[], |row| {
                let route = schedule.0.entry(row.get("route_id")?).or_default();
                route.has_clean_trip |= row.get::<_, bool>("has_clean_trip")?;
                if let (Some(minute), Some(run_s @ 0..)) =
                    (row.get("minute")?, row.get::<_, Option<i64>>("run_s")?)
                {
                    let trips: i64 = row.get("trip_count")?;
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
                    slot.trips += trips;
                    slot.total_s += trips * run_s;
                    slot.shortest_s = slot.shortest_s.min(run_s);
                    slot.longest_s = slot.longest_s.max(run_s);
                }
                Ok(())
            })?;
        }
        Ok(schedule)
    }

    pub fn has_run_times(&self) -> bool {
        self.0.values().any(|route| !route.slots.is_empty())
    }

    pub fn changes_since(&self, before: &Self) -> Changes {
        let changed = self
            .0
            .iter()
            .filter_map(|(id, route)| Some((id.clone(), route.changed_since(before.0.get(id)?)?)));
        let mut changed: Vec<_> = changed.filter(|(_, slots)| !slots.is_empty()).collect();
        changed.sort_by(|a, b| natural_order(&a.0, &b.0));
        Changes(changed)
    }

    pub fn routes_in_only_one(&self, other: &Self) -> u64 {
        let has = |schedule: &Self, id: &str| {
            schedule.0.get(id).is_some_and(|route| route.has_clean_trip)
        };
        let only =
            |a: &Self, b: &Self| a.0.keys().filter(|id| has(a, id) && !has(b, id)).count() as u64;
        only(self, other) + only(other, self)
    }
}

/// The departures whose run time changed, by route.
pub struct Changes(Vec<(String, Vec<ChangedSlot>)>);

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
    pub fn by_route(&self) -> Vec<ScheduleChange> {
        let mut changed: Vec<_> = self.0.iter().collect();
        changed.sort_by_cached_key(|(_, slots)| {
            -slots
                .iter()
                .map(|slot| slot.trips * slot.mean_change_s.abs())
                .sum::<i64>()
        });
        changed
            .into_iter()
            .filter_map(|(id, slots)| ScheduleChange::of(id, slots))
            .collect()
    }

    /// Each of `days`' late share, had `scope`'s trips been allowed only the old run times.
    pub fn rejudge(
        &self,
        cx: &Context<'_>,
        scope: &Scope<'_>,
        days: &[Counts<Day>],
    ) -> Result<Vec<Share>> {
        let mut by_day: BTreeMap<Day, Share> = days
            .iter()
            .map(|day| (day.key, day.evidence.share()))
            .collect();
        for (id, slots) in &self.0 {
            let changes: Vec<_> = slots
                .iter()
                .map(|slot| (slot.minute, slot.old_run_s, slot.mean_change_s))
                .collect();
            let of_route = scope.of(cx, cx.data.routes.with_id(id))?;
            of_route.rows(
                cx,
                sql!("trips/on_old_timetable.sql"),
                &[],
                &[(":changes", json_list(changes))],
                |row| {
                    let day = by_day.entry(row.get("key")?).or_default();
                    day.late = day.late.saturating_add_signed(row.get("more_late_count")?);
                    Ok(())
                },
            )?;
        }
        Ok(by_day.into_values().filter(|day| day.total > 0).collect())
    }
}
