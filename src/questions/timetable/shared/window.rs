//! The stretch of time that a call looks at, and the service days that reach into it.

use super::when::{check_day, covered_dates, service_day};
use crate::answer::context::Context;
use crate::answer::refusal::Outcome;
use crate::answer::reply::Remarks;
use crate::model::clock::Clock;
use crate::model::day::{DAY_S, DateRange, Day};
use crate::model::moment::Moment;
use crate::model::words::count;
use crate::store::statement::Parameter;

#[derive(Clone, Copy)]
pub struct Window {
    pub clock: Clock,
    /// The date as it was asked.
    pub day: Day,
    /// The time that was asked: `from` or `until`.
    asked: i64,
    pub from: i64,
    pub until: i64,
    latest_time_s: i64,
}

/// A service day that could have a trip under way.
pub struct ServiceDay {
    pub day: Day,
    /// The instant that its times count from.
    pub origin: i64,
    /// By which the SQL tells what runs on it, within the window.
    pub parameters: Vec<Parameter>,
}

impl Window {
    /// From `moment` on; with a negative `length_s`, up to it.
    pub fn of(
        cx: &Context<'_>,
        remarks: &mut Remarks,
        moment: Moment,
        length_s: i64,
    ) -> Outcome<Self> {
        let clock = cx.meta.feed_clock();
        let day = moment.day;
        let asked = moment.instant(clock);
        let latest_time_s = cx.meta.parsed("feed_latest_time_s").unwrap_or(DAY_S);
        let covered = covered_dates(cx.meta);
        let from = asked.min(asked + length_s);
        let until = asked.max(asked + length_s);

        // The last service day may run on past midnight.
        let still_running = covered
            .map(|held| held.to)
            .filter(|&last| day > last && from <= clock.origin(last) + latest_time_s);
        check_day(cx, remarks, still_running.unwrap_or(day))?;

        if clock.readings(moment.local_s()).count() != 1 {
            remarks.caveat(format!(
                "The clocks change at the time asked for; it is taken as {}.",
                clock.iso(asked)
            ));
        }
        if clock.offset_s(from) != clock.offset_s(until) {
            remarks.caveat("The clocks change in this period, so an hour is skipped or comes twice. Go by the order given.");
        }
        let dates = DateRange {
            from: clock.day(from),
            to: clock.day(asked.max(until - 1)),
        };
        if let Some(held) = covered.filter(|held| dates.to > held.to) {
            remarks.caveat(format!(
                "The calendar ends on {}; what runs on later service days is not known.",
                held.to
            ));
        }
        if let Some(held) = covered.filter(|held| dates.from < held.from) {
            remarks.caveat(format!(
                "The calendar starts on {}; what runs on earlier service days is not known.",
                held.from
            ));
        }
        remarks.dates = Some(dates);
        Ok(Self {
            clock,
            day,
            asked,
            from,
            until,
            latest_time_s,
        })
    }

    /// In order.
    pub fn service_days(self) -> impl Iterator<Item = ServiceDay> {
        let days = DateRange {
            from: self.clock.day(self.from - self.latest_time_s).plus(-1),
            to: self.clock.day(self.until).plus(1),
        };
        days.days().filter_map(move |day| {
            let origin = self.clock.origin(day);
            let times = [
                (":from_s", (self.from - origin).into()),
                (":until_s", (self.until - origin).into()),
            ];
            (origin <= self.until && origin + self.latest_time_s >= self.from).then(|| ServiceDay {
                day,
                origin,
                parameters: [service_day(Some(day)), times].concat(),
            })
        })
    }

    /// A time for a sentence, with the time by a stop's own clock if that differs.
    pub fn spoken(self, instant: i64, own_clock: Option<Clock>) -> String {
        let time = self.clock.spoken(instant, self.day);
        match own_clock.filter(|own| own.offset_s(instant) != self.clock.offset_s(instant)) {
            Some(own) => format!(
                "{time} ({} at the stop)",
                own.spoken(instant, self.clock.day(instant))
            ),
            None => time,
        }
    }

    /// `08:00 on 2026-06-15`.
    pub fn asked_in_words(self) -> String {
        self.clock
            .spoken(self.asked, self.clock.day(self.asked).plus(-1))
    }

    /// `24 hours`, or `90 min`.
    pub fn length_in_words(self) -> String {
        match (self.until - self.from) / 60 {
            minutes if minutes % 60 == 0 => count(minutes as u64 / 60, "hour"),
            minutes => format!("{minutes} min"),
        }
    }
}

/// The agency's.
pub fn zone_name(cx: &Context<'_>) -> String {
    cx.meta.text("feed_timezone").unwrap_or("UTC").to_owned()
}
