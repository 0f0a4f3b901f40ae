//! Reads the sealed comparison of the export with the timetable.

use rusqlite::types::Value;
use schemars::JsonSchema;
use serde::Serialize;

use super::audit;
use super::when::{calendar_dates, is_vouched_for};
use crate::answer::ask::Ask;
use crate::answer::refusal::{Outcome, Refusal};
use crate::error::Result;
use crate::model::clock::LONGEST_SILENCE_DAYS;
use crate::model::clock::{date_number, day_of};
use crate::model::day::{DateRange, Day};
use crate::model::words::{clip, count, list, number};
use crate::store::sql;

#[derive(Debug, Clone, Copy, Default, Serialize, JsonSchema)]
pub struct Counts {
    /// The sum of the next five.
    pub timetabled_count: u64,
    pub observed_count: u64,
    /// In the export, but flagged or only as a duplicate.
    pub flagged_count: u64,
    /// The export itself says so.
    pub cancelled_count: u64,
    pub not_in_service_count: u64,
    /// No row of the export matches. Whether they ran is not known.
    pub absent_count: u64,
    /// Trips of the export that the timetable lacks.
    pub untimetabled_count: u64,
    pub matched_by_trip_id: u64,
    /// Or by arrival, for a row with no scheduled departure.
    pub matched_by_route_and_departure: u64,
    /// Matched by id, but scheduled differently in the two.
    pub retimed_count: u64,
}

impl Counts {
    pub fn matched(&self) -> u64 {
        self.matched_by_trip_id + self.matched_by_route_and_departure
    }

    pub fn add(&mut self, other: &Self) {
        self.timetabled_count += other.timetabled_count;
        self.observed_count += other.observed_count;
        self.flagged_count += other.flagged_count;
        self.cancelled_count += other.cancelled_count;
        self.not_in_service_count += other.not_in_service_count;
        self.absent_count += other.absent_count;
        self.untimetabled_count += other.untimetabled_count;
        self.matched_by_trip_id += other.matched_by_trip_id;
        self.matched_by_route_and_departure += other.matched_by_route_and_departure;
        self.retimed_count += other.retimed_count;
    }
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct RouteDay {
    #[serde(skip)]
    pub route_no: u32,
    /// The timetable's; null for routes of the export that it lacks.
    pub route_id: Option<String>,
    pub service_date: Day,
    #[serde(flatten)]
    pub counts: Counts,
    #[serde(skip)]
    match_numbers: (u32, u32),
}

impl RouteDay {
    pub fn match_range(&self) -> [(&'static str, Value); 2] {
        [
            (":first_match_no", self.match_numbers.0.into()),
            (":last_match_no", self.match_numbers.1.into()),
        ]
    }
}

/// The timetable's routes that an answer is about.
pub struct Subject {
    /// For a sentence.
    pub name: String,
    pub route_numbers: Vec<u32>,
    /// Other routes of the export, which the timetable does not tell from the one asked about.
    pub counted_with: Vec<String>,
}

impl Subject {
    /// Number 0 holds the routes that the timetable lacks.
    pub fn network(ask: &Ask<'_>) -> Self {
        let route_numbers = (0..=ask.data.sealed.meta.count("feed_route_count") as u32).collect();
        Self {
            name: "The network".into(),
            route_numbers,
            counted_with: Vec::new(),
        }
    }

    /// What a route of the export stands for, if anything.
    pub fn linked_to(ask: &Ask<'_>, route_id: &str) -> Result<Option<Self>> {
        let route_numbers: Vec<u32> =
            ask.rows(sql!("timetable/route_links.sql"), [route_id], |row| {
                row.get(0)
            })?;
        let counted_with: Vec<String> = ask.rows(
            sql!("timetable/routes_linked_alike.sql"),
            [route_id],
            |row| row.get(0),
        )?;
        let mut name = clip(route_id);
        if !counted_with.is_empty() {
            name += &format!(
                " (with {}, the same route in the timetable)",
                list(counted_with.iter().map(|id| clip(id)), 5)
            );
        }
        Ok((!route_numbers.is_empty()).then_some(Self {
            name,
            route_numbers,
            counted_with,
        }))
    }
}

/// `dates` without the ends at which the export and the timetable were not compared.
pub fn compared_part(ask: &Ask<'_>, dates: DateRange) -> DateRange {
    let [from, to] = ["feed_first_compared_date", "feed_last_compared_date"]
        .map(|key| ask.data.sealed.meta.day(key));
    from.zip(to)
        .and_then(|(from, to)| dates.overlap(DateRange { from, to }))
        .unwrap_or(dates)
}

fn date_parameters(dates: DateRange) -> [(&'static str, Value); 2] {
    [
        (":first_date", date_number(dates.from).into()),
        (":last_date", date_number(dates.to).into()),
    ]
}

/// Visits each of the routes' days, in order, and gives their sum. Refuses where the export and the
/// timetable are not of one service, over all routes or over these.
pub fn compare(
    ask: &mut Ask<'_>,
    routes: &[u32],
    dates: DateRange,
    mut visit: impl FnMut(RouteDay),
) -> Outcome<Counts> {
    check_dates(ask, dates)?;
    let routes = [(
        ":routes",
        Value::from(serde_json::json!(routes).to_string()),
    )];
    let (parameters, mut total) = (
        [&routes[..], &date_parameters(dates)].concat(),
        Counts::default(),
    );
    ask.rows(sql!("timetable/delivery.sql"), &parameters[..], |row| {
        let count = |column| {
            row.get::<_, Option<u32>>(column)
                .map(Option::unwrap_or_default)
        };
        let [
            timetabled,
            observed,
            flagged,
            cancelled,
            not_in_service,
            by_id,
        ] = [
            count(3)?,
            count(4)?,
            count(5)?,
            count(6)?,
            count(7)?,
            count(8)?,
        ]
        .map(u64::from);
        let matched = observed + flagged + cancelled + not_in_service;
        let counts = Counts {
            timetabled_count: timetabled,
            observed_count: observed,
            flagged_count: flagged,
            cancelled_count: cancelled,
            not_in_service_count: not_in_service,
            absent_count: timetabled.saturating_sub(matched),
            untimetabled_count: count(10)?.into(),
            matched_by_trip_id: by_id,
            matched_by_route_and_departure: matched.saturating_sub(by_id),
            retimed_count: count(9)?.into(),
        };
        total.add(&counts);
        let service_date = day_of(row.get(2)?).ok_or(rusqlite::Error::InvalidColumnIndex(2))?;
        let match_numbers = (count(11)?, count(12)?);
        visit(RouteDay {
            route_no: row.get(0)?,
            route_id: row.get(1)?,
            service_date,
            counts,
            match_numbers,
        });
        Ok(())
    })?;
    check_same_service(
        total.timetabled_count,
        total.matched(),
        total.untimetabled_count,
    )?;
    audit(ask, sql!("timetable/delivery_audit.sql"), &parameters);
    Ok(total)
}

fn check_dates(ask: &mut Ask<'_>, dates: DateRange) -> Outcome<()> {
    let (days, timetabled, matched, untimetabled, silent): (u64, u64, u64, u64, u64) = ask.row(
        sql!("timetable/compared_dates.sql"),
        &date_parameters(dates)[..],
        |row| row.try_into(),
    )?;
    let calendar =
        calendar_dates(&ask.data.sealed.meta).map_or("no date".into(), |held| held.to_string());
    if days == 0 {
        let reason = format!(
            "The export and the timetable have no day in common in {dates}. The timetable covers {calendar}."
        );
        return Err(Refusal::new(
            reason,
            "Ingest the feed that was in force on the export's dates.",
        )
        .into());
    }
    let left_out = (dates.day_count() as u64).saturating_sub(days);
    if left_out > 0 {
        ask.caveat(format!(
            "The export was not set against the timetable on {} of {dates}: those outside its calendar \
             ({calendar}), any run of more than {LONGEST_SILENCE_DAYS} days with no row, and a day with only the night \
             trips of the day before.",
            count(left_out, "day")
        ));
    }
    if ![dates.from, dates.to]
        .iter()
        .all(|&day| is_vouched_for(&ask.data.sealed.meta, day))
    {
        ask.caveat(format!(
            "Some or all of {dates} is outside the dates that feed_info.txt vouches for, so this may not be the \
             timetable that was in force."
        ));
    }
    if silent > 0 {
        ask.caveat(format!(
            "The export has no row at all on {} of {dates}, whose trips are all counted as absent. It may not be \
             meant to cover them.",
            count(silent, "day")
        ));
    }
    check_same_service(timetabled, matched, untimetabled)
}

/// Either may cover only a part of the other, so the smaller sets the bar: half of its trips must match.
fn check_same_service(timetabled: u64, matched: u64, untimetabled: u64) -> Outcome<()> {
    let exported = matched + untimetabled;
    if 2 * matched >= timetabled.min(exported) {
        return Ok(());
    }
    let reason = format!(
        "Only {} of the export's {} and the timetable's {} match, by trip id or by route and scheduled time. \
         That is too few for the two to be the same service.",
        number(matched),
        count(exported, "trip"),
        number(timetabled)
    );
    Err(Refusal::new(
        reason,
        "Ingest this operator's feed for these dates. Each can still be asked about alone.",
    )
    .into())
}
