//! The dates that a call asks about, checked against the file's.

use crate::answer::argument::unreadable;
use crate::answer::caveat::Caveat;
use crate::answer::refusal::{Outcome, Refusal};
use crate::error::Error;
use crate::model::day::DateRange;
use crate::store::meta::Meta;

pub struct Dates {
    /// As asked for, which may reach outside the data.
    pub range: DateRange,
    pub caveats: Vec<Caveat>,
}

impl Dates {
    /// From the argument `name`.
    pub fn parse(meta: &Meta, name: &str, text: &str) -> Outcome<Self> {
        let Some(held) = meta.dates() else {
            return Err(Refusal::new(
                "No row of the file has a usable date.",
                format!("Ask without {name}."),
            )
            .into());
        };
        let latest = held.to;
        let range = DateRange::parse(text, Some(latest)).ok_or_else(|| {
            Error::Usage(format!(
                "{} The file covers {held}.",
                unreadable(name, text, DateRange::FORMS)
            ))
        })?;
        let mut dates = Self::check(meta, range)?;
        if DateRange::parse(text, None).is_none() {
            let caveat = format!(
                "\"{text}\" is taken as {range}, counted from the file's last trip on {latest}."
            );
            dates.caveats.insert(0, caveat.into());
        }
        if text.contains(',') && range.day_count() > 2 {
            let caveat = format!(
                "Two dates with a comma are taken as the range {range}. For single days, give where a date= for each."
            );
            dates.caveats.insert(0, caveat.into());
        }
        Ok(dates)
    }

    /// Refuses dates wholly outside the data, and notes those partly outside.
    pub fn check(meta: &Meta, range: DateRange) -> Outcome<Self> {
        let held = meta.dates().unwrap_or(range);
        let Some(covered) = range.overlap(held) else {
            let reason = format!("The file has no trips for {range}. It covers {held}.");
            return Err(Refusal::new(
                reason,
                format!("Ask about {held}, or ingest an export for those dates."),
            )
            .into());
        };
        let caveat = (covered != range).then(|| {
            format!("The file covers only {covered} of the dates asked for, {range}.").into()
        });
        Ok(Self {
            range,
            caveats: Vec::from_iter(caveat),
        })
    }
}
