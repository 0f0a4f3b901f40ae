//! The parts of sql/figures/signs.sql that set a trip against others due out in the same minute of the day.

use std::cmp::Reverse;

use super::block::NULL;
use super::sums::count;
use crate::model::day::Day;

const MINUTES: usize = 1440;
const LEAST_STRETCH_S: i64 = 120;

/// A route's clean trips, by column, in order of date.
#[derive(Default)]
pub struct Trips {
    pub days: Vec<i32>,
    pub minutes: Vec<i32>,
    pub runs_s: Vec<i32>,
    pub delays_s: Vec<i32>,
    /// How late each left.
    pub lefts_s: Vec<i32>,
}

/// Trips that have another's date, minute and both delays.
pub fn repeated(trips: &Trips) -> i64 {
    let later = trips.minutes.iter().zip(&trips.days).skip(1);
    let pairs = trips.minutes.iter().zip(&trips.days).zip(later);
    let ties = count(pairs, |((minute, day), (next_minute, next_day))| {
        (day == next_day) & (minute >= next_minute)
    });
    // Where each day's minutes only rise, none comes twice.
    if ties == 0 {
        return 0;
    }
    let mut repeated = 0;
    let mut end = 0;
    let mut of_day = Vec::new();
    for day in trips.days.chunk_by(i32::eq) {
        end += day.len();
        of_day.clear();
        of_day.extend(
            (end - day.len()..end)
                .map(|row| [trips.minutes[row], trips.delays_s[row], trips.lefts_s[row]]),
        );
        of_day.sort_unstable();
        repeated += count(of_day.array_windows(), |[a, b]| a == b);
    }
    repeated
}

#[derive(Default)]
pub struct BySlot {
    pub moved: i64,
    pub stretched: i64,
    pub saved: i64,
    /// A bit for each weekday with a stretched trip.
    pub weekdays: u8,
}

#[derive(Clone, Copy)]
struct Slot {
    trips: u32,
    left_early: u32,
    shortest_s: u32,
    longest_s: i32,
}

pub fn moved_and_stretched(trips: &Trips, late_from_s: i32) -> BySlot {
    let mut slots = [Slot {
        trips: 0,
        left_early: 0,
        shortest_s: u32::MAX,
        longest_s: NULL,
    }; MINUTES + 1];
    let place = |minute: i32| (minute as usize).min(MINUTES);
    for ((&minute, &run_s), &left_s) in trips.minutes.iter().zip(&trips.runs_s).zip(&trips.lefts_s)
    {
        let slot = &mut slots[place(minute)];
        slot.trips += 1;
        slot.left_early += u32::from(left_s.wrapping_neg() >= 300);
        // Unsigned, NULL is longer than any run.
        slot.shortest_s = slot.shortest_s.min(run_s as u32);
        slot.longest_s = slot.longest_s.max(run_s);
    }
    let busiest = slots.iter().map(|slot| slot.trips).fold(0, u32::max);
    let moved = slots
        .iter()
        .filter(|slot| slot.left_early == slot.trips && slot.trips <= busiest / 3);
    let mut found = BySlot {
        moved: moved.map(|slot| i64::from(slot.trips)).sum(),
        ..BySlot::default()
    };

    let is_uneven =
        |slot: &Slot| i64::from(slot.longest_s) - i64::from(slot.shortest_s) >= LEAST_STRETCH_S;
    if slots.iter().any(is_uneven) {
        let uneven = (0..trips.days.len()).filter(|&row| {
            trips.runs_s[row] != NULL && is_uneven(&slots[place(trips.minutes[row])])
        });
        let mut uneven: Vec<Trip> = uneven.map(|row| Trip::at(trips, row)).collect();
        uneven.sort_by_key(|trip| trip.slot);
        for slot in uneven.chunk_by_mut(|a, b| a.slot == b.slot) {
            found.add_stretched(slot, late_from_s.into());
        }
    }
    found
}

struct Trip {
    /// Its minute, and whether it is at a weekend.
    slot: (i32, bool),
    day: Day,
    run_s: i64,
    delay_s: i64,
}

impl Trip {
    fn at(trips: &Trips, row: usize) -> Self {
        let day = Day(trips.days[row].max(0));
        Self {
            slot: (trips.minutes[row], day.weekday() >= 5),
            day,
            run_s: trips.runs_s[row].into(),
            delay_s: trips.delays_s[row].into(),
        }
    }
}

impl BySlot {
    /// `slot` is in order of date.
    fn add_stretched(&mut self, slot: &mut [Trip], late_from_s: i64) {
        if slot.array_windows().any(|[a, b]| a.day == b.day) {
            return;
        }
        slot.sort_by_key(|trip| trip.run_s);
        let Some(usual) = slot
            .chunk_by(|a, b| a.run_s == b.run_s)
            .min_by_key(|alike| Reverse(alike.len()))
        else {
            return;
        };
        let usual_s = usual[0].run_s;
        let longer = &slot[slot.partition_point(|trip| trip.run_s < usual_s + LEAST_STRETCH_S)..];
        let takes_turns = longer
            .iter()
            .any(|trip| trip.day < usual[usual.len() - 1].day)
            && longer.iter().any(|trip| trip.day > usual[0].day);
        for trip in longer.iter().filter(|_| takes_turns) {
            self.stretched += 1;
            self.saved += i64::from(
                trip.delay_s < late_from_s && trip.delay_s + trip.run_s - usual_s >= late_from_s,
            );
            self.weekdays |= 1 << trip.day.weekday();
        }
    }
}
