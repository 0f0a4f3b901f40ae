//! The date and time that a call asks about.

use rusqlite::types::Value;

use crate::answer::argument::{Argument, Kind, unreadable};
use crate::answer::context::Context;
use crate::answer::refusal::{Outcome, Refusal};
use crate::answer::reply::Remarks;
use crate::error::Result;
use crate::model::clock::{Clock, date_number, day_of, parse_time};
use crate::model::day::{DAY_S, DateRange, Day};
use crate::store::meta::Meta;
use crate::store::sql;

pub const DATE: Argument = Argument::new(
    "date",
    "date",
    Kind::Text,
    "A calendar date in the agency's time zone, as 2026-06-15.",
);
pub const TIME: Argument = Argument::new(
    "time",
    "time",
    Kind::Text,
    "A time on that date by the agency's clock, as 08:00 (default 00:00). 24:30 is half past midnight after it.",
);

/// The dates that the feed's calendar speaks for.
pub fn calendar_dates(meta: &Meta) -> Option<DateRange> {
    Some(DateRange {
        from: meta.day("feed_first_date")?,
        to: meta.day("feed_last_date")?,
    })
}

/// Whether `day` is within the dates of feed_info.txt, where it gives any.
pub fn is_vouched_for(meta: &Meta, day: Day) -> bool {
    meta.day("feed_start_date").is_none_or(|start| day >= start)
        && meta.day("feed_end_date").is_none_or(|end| day <= end)
}

/// The parameters by which the SQL tells whether a service runs.
pub fn service_day(day: Option<Day>) -> [(&'static str, Value); 2] {
    [
        (":date", day.map(date_number).into()),
        (":weekday", day.map(|day| day.weekday() as i64).into()),
    ]
}

pub fn parse_date(text: &str) -> Result<Day> {
    let compact = || day_of(text.parse().ok().filter(|_| text.len() == 8)?);
    Day::parse(text)
        .or_else(compact)
        .ok_or_else(|| unreadable("date", text, "a real date, as 2026-06-15"))
}

/// Refuses a day outside the calendar, and notes one that the publisher does not vouch for.
pub fn check_day(cx: &Context<'_>, remarks: &mut Remarks, day: Day) -> Outcome<()> {
    let meta = cx.meta;
    let Some(held) = calendar_dates(meta) else {
        return Err(Refusal::new(
            "The feed's calendar runs no trip on any date.",
            "Ingest a current feed.",
        )
        .into());
    };
    if !held.contains(day) {
        let reason = format!("The timetable does not cover {day}. Its calendar runs from {held}.");
        let mut refusal = Refusal::new(
            reason,
            format!("Ask about a date from {held}, or ingest another feed."),
        );
        refusal
            .known
            .insert("valid_dates".into(), serde_json::json!(held));
        return Err(refusal.into());
    }
    if !is_vouched_for(meta, day) {
        remarks.caveat(format!(
            "{day} is in the calendar, but outside the dates that feed_info.txt vouches for."
        ));
    }
    if !cx.look_up_one(
        sql!("timetable/any_service.sql"),
        &service_day(Some(day))[..],
        |row| row.get::<_, bool>(0),
    )? {
        remarks.caveat(format!(
            "No service of the feed runs anywhere on {day}. That may be a day off, or a day that the feed does not \
             describe."
        ));
    }
    remarks.dates = Some(DateRange { from: day, to: day });
    Ok(())
}

/// A stretch of time, from the call's `date` and `time`.
#[derive(Clone, Copy)]
pub struct Window {
    pub clock: Clock,
    /// The date as it was asked.
    pub day: Day,
    pub from: i64,
    pub until: i64,
    latest_time_s: i64,
}

impl Window {
    pub fn of(
        cx: &Context<'_>,
        remarks: &mut Remarks,
        date: &str,
        time: Option<&str>,
        length_s: i64,
    ) -> Outcome<Self> {
        let meta = cx.meta;
        let clock = meta.feed_clock();
        let day = parse_date(date)?;
        let time = time.unwrap_or("0:00");
        let time_s = parse_time(time)
            .or_else(|| parse_time(&format!("{time}:00")))
            .filter(|&s| s < 2 * DAY_S);
        let time_s =
            time_s.ok_or_else(|| unreadable("time", time, "HH:MM or HH:MM:SS, up to 47:59"))?;
        let local_s = day.midnight_s() + time_s;
        let from = clock.instant(local_s);
        let latest_time_s = meta.parsed("feed_latest_time_s").unwrap_or(DAY_S);

        // The last service day may run on past midnight.
        let last = calendar_dates(meta).map(|held| held.to);
        let still_running =
            last.filter(|&last| day > last && from <= clock.origin(last) + latest_time_s);
        check_day(cx, remarks, still_running.unwrap_or(day))?;
        if clock.readings(local_s).count() != 1 {
            remarks.caveat(format!(
                "The clocks change at the time asked for; it is taken as {}.",
                clock.iso(from)
            ));
        }
        let (until, final_day) = (from + length_s, clock.day(from + length_s - 1));
        if clock.offset_s(from) != clock.offset_s(until) {
            remarks.caveat("The clocks change in this period, so an hour is skipped or comes twice. Go by the order given.");
        }
        if let Some(last) = last.filter(|&last| final_day > last) {
            remarks.caveat(format!(
                "The calendar ends on {last}; what runs on later service days is not known."
            ));
        }
        remarks.dates = Some(DateRange {
            from: clock.day(from),
            to: final_day,
        });
        Ok(Self {
            clock,
            day,
            from,
            until,
            latest_time_s,
        })
    }

    /// Each service day that could have a trip under way, with its origin and the SQL's parameters for it.
    pub fn service_days(self) -> impl Iterator<Item = (Day, i64, Vec<(&'static str, Value)>)> {
        let (first, last) = (
            self.clock.day(self.from - self.latest_time_s),
            self.clock.day(self.until),
        );
        let days = DateRange {
            from: first.plus(-1),
            to: last.plus(1),
        }
        .days();
        let origins = days.map(move |day| (day, self.clock.origin(day)));
        origins
            .filter(move |&(_, origin)| {
                origin <= self.until && origin + self.latest_time_s >= self.from
            })
            .map(move |(day, origin)| {
                let times = [
                    (":from_s", (self.from - origin).into()),
                    (":until_s", (self.until - origin).into()),
                ];
                (day, origin, [service_day(Some(day)), times].concat())
            })
    }

    /// A time for a sentence.
    pub fn spoken(self, instant: i64) -> String {
        self.clock.spoken(instant, self.day)
    }

    /// `08:00 on 2026-06-15`.
    pub fn start_in_words(self) -> String {
        self.clock
            .spoken(self.from, self.clock.day(self.from).plus(-1))
    }
}
