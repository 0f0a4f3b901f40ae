//! The date and time that a call asks about.

use rusqlite::types::Value;

use crate::answer::argument::{Argument, unreadable};
use crate::answer::context::Context;
use crate::answer::declaration::Object;
use crate::answer::refusal::{Outcome, Refusal};
use crate::answer::reply::Remarks;
use crate::error::{Result, misuse};
use crate::model::clock::date_number;
use crate::model::day::{DateRange, Day, time_text};
use crate::model::moment::{Moment, time_of_day};
use crate::store::meta::Meta;
use crate::store::sql;

pub const DATE: Argument = Argument::text("A date in the agency's time zone: 2026-06-15, today, tomorrow or a weekday, with or without a time. Without it, now.").named("date");
pub const TIME: Argument = Argument::text("A time on that date by the agency's clock, as 08:00 or 8am (default 00:00). 24:30 is half past midnight after it.").named("time");

/// A call's `date` and `time`.
#[derive(Clone, Copy)]
pub struct Asked<'a> {
    pub date: Option<&'a str>,
    pub time: Option<&'a str>,
}

impl Asked<'_> {
    /// The arguments that mean the same on any day. There are none where the date is written out already.
    pub fn pinned(self, meta: &Meta, now: i64) -> Result<Object> {
        let moment = self.moment_at(meta, now)?;
        if self.date.and_then(Day::parse) == Some(moment.day) {
            return Ok(Object::new());
        }
        let clock = meta.feed_clock();
        let time = moment.time_s.filter(|_| !moment.is_repeat).map(time_text);
        let time = time
            .as_deref()
            .map(|time| time.strip_suffix(":00").unwrap_or(time));
        let date = if moment.is_repeat {
            clock.iso(moment.instant(clock))
        } else {
            moment.day.to_string()
        };
        Ok(Object::from_iter([
            (DATE.name.into(), date.into()),
            (TIME.name.into(), time.into()),
        ]))
    }

    /// Of arguments that have been [pinned](Self::pinned), so that the present plays no part.
    pub fn moment(self, meta: &Meta) -> Result<Moment> {
        self.moment_at(meta, 0)
    }

    pub fn moment_at(self, meta: &Meta, now: i64) -> Result<Moment> {
        let date = self
            .date
            .unwrap_or(if self.time.is_some() { "today" } else { "now" });
        let mut moment = Moment::parse(date, meta.feed_clock(), now)
            .ok_or_else(|| unreadable(DATE.name, date, Moment::FORMS))?;
        if let Some(time) = self.time {
            if moment.time_s.is_some() {
                misuse!(
                    "date holds a time already. Give the time in date or in time, not in both."
                );
            }
            moment.time_s = Some(time_of_day(time).ok_or_else(|| {
                unreadable(
                    TIME.name,
                    time,
                    "HH:MM or HH:MM:SS, up to 47:59, or a time such as 8:30am",
                )
            })?);
        }
        Ok(moment)
    }
}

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

/// The calendar's dates, and those that feed_info.txt adds: on these, no trip means no service.
pub fn covered_dates(meta: &Meta) -> Option<DateRange> {
    let held = calendar_dates(meta)?;
    Some(DateRange {
        from: meta
            .day("feed_start_date")
            .map_or(held.from, |start| start.min(held.from)),
        to: meta
            .day("feed_end_date")
            .map_or(held.to, |end| end.max(held.to)),
    })
}

/// Refuses a day that the feed does not cover, and notes one that the publisher does not vouch for.
pub fn check_day(cx: &Context<'_>, remarks: &mut Remarks, day: Day) -> Outcome<()> {
    let meta = cx.meta;
    let Some(held) = covered_dates(meta) else {
        return Err(Refusal::new(
            "The feed's calendar runs no trip on any date.",
            "Ingest a current feed.",
        )
        .into());
    };
    if !held.contains(day) {
        let reason = format!("The timetable does not cover {day}. It runs from {held}.");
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
        let is_declared = is_vouched_for(meta, day)
            && meta
                .day("feed_start_date")
                .and(meta.day("feed_end_date"))
                .is_some();
        let meaning = match is_declared {
            true => "feed_info.txt covers that date, so the feed states that there is no service",
            false => "That may be a day off, or a day that the feed does not describe",
        };
        remarks.caveat(format!(
            "No service of the feed runs anywhere on {day}. {meaning}."
        ));
    }
    remarks.dates = Some(DateRange { from: day, to: day });
    Ok(())
}
