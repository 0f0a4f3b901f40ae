//! A route's departures in two periods, paired up. A departure is a minute of the day and a run time.

use std::collections::BTreeMap;

const MIN_CHANGE_S: i64 = 60;
/// A new departure this near to one that has gone is the same one, moved.
const LONGEST_MOVE_MIN: i64 = 30;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Departure {
    pub minute: i64,
    pub run_s: i64,
}

/// One route in one period.
#[derive(Debug, Default)]
pub struct Slots {
    /// How many trips had each.
    pub trips: BTreeMap<Departure, i64>,
    pub has_clean_trip: bool,
}

/// A departure against its former self.
#[derive(Debug, Clone, Copy)]
pub struct Change {
    pub departure: Departure,
    pub trips: i64,
    pub longer_s: i64,
    pub later_s: i64,
}

impl Change {
    pub fn is_resized(&self) -> bool {
        self.longer_s.abs() >= MIN_CHANGE_S
    }
}

impl Slots {
    fn near(&self, minute: i64, reach: i64) -> impl Iterator<Item = (Departure, i64)> {
        let edge = |minute, run_s| Departure { minute, run_s };
        let near = self
            .trips
            .range(edge(minute - reach, i64::MIN)..=edge(minute + reach, i64::MAX));
        near.map(|(&departure, &trips)| (departure, trips))
    }

    fn mean_run_s(&self) -> Option<i64> {
        let total_s: i64 = self
            .trips
            .iter()
            .map(|(departure, trips)| departure.run_s * trips)
            .sum();
        total_s.checked_div(self.trips.values().sum())
    }

    /// More trips in a minute than there were `days` means two departures, not one whose run time varies.
    fn is_shared(&self, minute: i64, days: i64) -> bool {
        self.near(minute, 0).count() > 1
            && self.near(minute, 0).map(|(_, trips)| trips).sum::<i64>() > days
    }

    /// What `own` was in `before`. `days` are this period's and that one's.
    fn former(&self, own: Departure, before: &Self, days: [i64; 2]) -> Option<Departure> {
        let is_gone = |old: &Departure| !self.trips.contains_key(old);
        let is_shared =
            self.is_shared(own.minute, days[0]) || before.is_shared(own.minute, days[1]);
        let usual = before
            .near(own.minute, 0)
            .max_by_key(|&(_, trips)| trips)
            .map(|(old, _)| old);
        let usual = usual.filter(|_| !is_shared);
        if before.trips.contains_key(&own) {
            return usual.filter(is_gone).or(Some(own));
        }
        let gone = before
            .near(own.minute, LONGEST_MOVE_MIN)
            .map(|(old, _)| old)
            .filter(is_gone);
        let unlikeness = |old: &Departure| {
            let apart = (old.minute - own.minute).abs();
            (
                apart > 0,
                (old.run_s - own.run_s).abs() >= MIN_CHANGE_S,
                apart,
            )
        };
        usual.or_else(|| gone.min_by_key(unlikeness))
    }

    /// Every departure of each minute at which one changed. Where none has a former self, the whole route's mean
    /// run time stands in for each.
    pub fn changes_since(&self, before: &Self, days: [i64; 2]) -> Vec<Change> {
        let each = |change: &dyn Fn(Departure) -> Option<[i64; 2]>| -> Vec<Change> {
            let with_change = |(&departure, &trips): (&Departure, &i64)| {
                change(departure).map(|[longer_s, later_s]| Change {
                    departure,
                    trips,
                    longer_s,
                    later_s,
                })
            };
            self.trips.iter().filter_map(with_change).collect()
        };
        let mut changes = each(&|own| {
            self.former(own, before, days)
                .map(|old| [own.run_s - old.run_s, 60 * (own.minute - old.minute)])
        });
        if changes.is_empty() {
            let longer_s = self
                .mean_run_s()
                .zip(before.mean_run_s())
                .map(|(now, before)| now - before);
            changes = each(&|_| Some([longer_s?, 0]));
        }
        let minutes = changes.chunk_by(|a, b| a.departure.minute == b.departure.minute);
        let changed = minutes.filter(|minute| {
            minute
                .iter()
                .any(|change| change.is_resized() || change.later_s != 0)
        });
        changed.flatten().copied().collect()
    }
}
