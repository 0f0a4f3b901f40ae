//! The service days that an export can be held to.

use std::collections::BTreeSet;

use super::matching::Match;
use crate::model::clock::{Clock, LONGEST_SILENCE_DAYS};
use crate::model::day::{DateRange, Day};

/// A trip that leaves before this may belong to the evening before.
const NIGHT_S: i64 = 4 * 3600;

/// The days of the calendar for which the export has a row, and the short gaps between such days. A trip after
/// midnight brings in neither the day that it ends nor the next. An unmatched one is moved to a day that is in.
pub fn compared(matches: &mut [Match<'_>], clock: Clock, calendar: DateRange) -> BTreeSet<Day> {
    let local_day = |found: &Match<'_>, earlier_s: i64| {
        let minute = found.trip.departure_min.or(found.trip.arrival_min)?;
        Some(clock.day(60 * i64::from(minute) - earlier_s))
    };
    let is_of_its_day = |found: &&Match<'_>| {
        found.day == found.trip.day
            || [0, NIGHT_S]
                .iter()
                .all(|&earlier_s| local_day(found, earlier_s) == Some(found.day))
    };
    let mut days = BTreeSet::new();
    days.extend(
        matches
            .iter()
            .filter(|found| found.run.is_some())
            .filter(is_of_its_day)
            .map(|found| found.day),
    );
    let matched = days.clone();
    for found in matches
        .iter_mut()
        .filter(|found| found.run.is_none() && !matched.contains(&found.day))
    {
        let nearby = [0, NIGHT_S].map(|earlier_s| local_day(found, earlier_s));
        found.day = nearby
            .into_iter()
            .flatten()
            .find(|day| matched.contains(day))
            .unwrap_or(found.day);
        days.insert(found.day);
    }
    let gaps = days
        .iter()
        .zip(days.iter().skip(1))
        .map(|(&from, &to)| DateRange { from, to });
    let short_gaps: Vec<_> = gaps
        .filter(|gap| gap.day_count() - 2 <= LONGEST_SILENCE_DAYS)
        .collect();
    days.extend(short_gaps.into_iter().flat_map(DateRange::days));
    days.retain(|&day| calendar.contains(day));
    days
}
