//! Reads the sealed comparison of the export with the timetable.

use rusqlite::types::Value;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::when::{calendar_dates, is_vouched_for};
use crate::answer::caveat::{Caveat, Pointer};
use crate::answer::context::Context;
use crate::answer::refusal::{Outcome, Refusal, or_refusal};
use crate::answer::reply::Remarks;
use crate::error::Result;
use crate::model::capability::{DERIVED, SERVICE_DELIVERED};
use crate::model::clock::{LONGEST_SILENCE_DAYS, date_number, day_of};
use crate::model::day::{DateRange, Day};
use crate::model::words::{agree, clip, count, list, number, route_in_words};
use crate::store::routes::Route;
use crate::store::row::{self, Row};
use crate::store::sql;
use crate::store::statement::{Parameter, json_list};

#[derive(Debug, Clone, Copy, Default, Serialize, JsonSchema, Deserialize)]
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
}

#[derive(Serialize, JsonSchema)]
pub struct RouteTotal {
    /// The timetable's; null for routes of the export that it lacks.
    pub route_id: Option<String>,
    #[serde(flatten)]
    pub counts: Counts,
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
    first_match_no: u32,
    #[serde(skip)]
    last_match_no: u32,
}

impl RouteDay {
    pub fn match_range(&self) -> [(&'static str, Value); 2] {
        [
            (":first_match_no", self.first_match_no.into()),
            (":last_match_no", self.last_match_no.into()),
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
    pub fn network(cx: &Context<'_>) -> Self {
        let route_numbers = (0..=cx.meta.count("feed_route_count") as u32).collect();
        Self {
            name: "The network".into(),
            route_numbers,
            counted_with: Vec::new(),
        }
    }

    /// What a route of the export stands for, if anything.
    pub fn linked_to(cx: &Context<'_>, route_id: &str) -> Result<Option<Self>> {
        let route = [(":export_route_id", route_id.to_owned().into())];
        let route_numbers: Vec<u32> =
            cx.rows(sql!("timetable/route_links.sql"), &route, |row| row.get(0))?;
        let counted_with: Vec<String> =
            cx.rows(sql!("timetable/routes_linked_alike.sql"), &route, |row| {
                row.get(0)
            })?;
        let mut name = route_in_words(route_id);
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
pub fn compared_part(cx: &Context<'_>, dates: DateRange) -> DateRange {
    let [from, to] =
        ["feed_first_compared_date", "feed_last_compared_date"].map(|key| cx.meta.day(key));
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

/// A subject's timetabled trips on some dates, where the export and the timetable are of one service.
pub struct Delivery {
    parameters: Vec<Parameter>,
    pub counts: Counts,
    pub observed_pct: Option<f64>,
    pub absent_pct: Option<f64>,
}

impl Delivery {
    /// Refuses where they are not, over all routes or over these. `path` is where its counts stand in the answer.
    pub fn of(
        cx: &Context<'_>,
        remarks: &mut Remarks,
        subject: &Subject,
        dates: DateRange,
        path: &str,
    ) -> Outcome<Self> {
        check_dates(cx, remarks, dates)?;
        let own = [
            (":routes", json_list(&subject.route_numbers)),
            (":part", path.to_owned().into()),
        ];
        let mut delivery = Self {
            parameters: [own, date_parameters(dates)].concat(),
            counts: Counts::default(),
            observed_pct: None,
            absent_pct: None,
        };
        let total = delivery
            .by(cx, "all", |row, counts| {
                Ok((counts, row.get("observed_pct")?, row.get("absent_pct")?))
            })?
            .pop();
        (delivery.counts, delivery.observed_pct, delivery.absent_pct) = total.unwrap_or_default();
        let counts = delivery.counts;
        check_same_service(
            counts.timetabled_count,
            counts.matched(),
            counts.untimetabled_count,
        )?;
        Ok(delivery)
    }

    pub fn by_route(&self, cx: &Context<'_>) -> Result<Vec<RouteTotal>> {
        self.by(cx, "route", |row, counts| {
            Ok(RouteTotal {
                route_id: row.get("key")?,
                counts,
            })
        })
    }

    /// In order of route and date.
    pub fn each_day(&self, cx: &Context<'_>, mut visit: impl FnMut(RouteDay)) -> Result<()> {
        self.by(cx, "day", |row, counts| {
            let match_no = |column| {
                row.get::<_, Option<u32>>(column)
                    .map(Option::unwrap_or_default)
            };
            visit(RouteDay {
                route_no: row.get("route_no")?,
                route_id: row.get("key")?,
                service_date: day_of(row.get("date")?)
                    .ok_or(rusqlite::Error::InvalidColumnName("date".into()))?,
                counts,
                first_match_no: match_no("first_match_no")?,
                last_match_no: match_no("last_match_no")?,
            });
            Ok(())
        })?;
        Ok(())
    }

    fn by<T>(
        &self,
        cx: &Context<'_>,
        by: &str,
        mut read: impl FnMut(&Row<'_>, Counts) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        let parameters = [&self.parameters[..], &[(":by", by.to_owned().into())]].concat();
        cx.rows(sql!("timetable/delivery.sql"), &parameters, |row| {
            read(row, row::read(row)?)
        })
    }
}

/// What an answer about `route`, or the network, must say of the trips that the export left out in `periods`.
pub fn absent_trips(
    cx: &Context<'_>,
    route: Option<&Route>,
    periods: &[DateRange],
) -> Result<Vec<Caveat>> {
    const UNKNOWN: &str = "Whether the export left trips out cannot be told.";
    if periods.is_empty() || !cx.data.capabilities.has(SERVICE_DELIVERED) {
        return Ok(Vec::new());
    }
    let subject = route.map_or_else(
        || Ok(Some(Subject::network(cx))),
        |route| Subject::linked_to(cx, &route.id),
    )?;
    let Some(subject) = subject else {
        return Ok(vec![
            format!("{UNKNOWN} The timetable has no route that matches this one.").into(),
        ]);
    };
    let mut remarks = Remarks::default();
    for &dates in periods {
        let delivery = Delivery::of(cx, &mut remarks, &subject, dates, "for the caveats");
        match or_refusal(delivery)? {
            Ok(Delivery { counts, .. }) => remarks.extend(absence(cx, &subject, dates, counts)),
            Err(refusal) => remarks.caveat(format!("{UNKNOWN} {}", refusal.reason)),
        }
    }
    Ok(remarks.caveats)
}

fn absence(
    cx: &Context<'_>,
    subject: &Subject,
    dates: DateRange,
    counts: Counts,
) -> Option<Caveat> {
    let absent = counts.absent_count;
    let source = match cx.data.capabilities.has(DERIVED) {
        true => "archive, perhaps for a gap in it,",
        false => "export",
    };
    let statement = format!(
        "{} had {} for {}, of which {} {} absent from the {source} and so not measured; whether {} ran is not known",
        subject.name,
        count(counts.timetabled_count, "timetabled trip"),
        compared_part(cx, dates),
        number(absent),
        agree(absent, "is", "are"),
        agree(absent, "it", "they")
    );
    (absent > 0).then(|| Pointer::AbsentTrips.after(statement))
}

/// The dates on which the export was set against the timetable, over all routes.
#[derive(Deserialize)]
struct Compared {
    #[serde(rename = "date_count")]
    day_count: u64,
    /// Days with timetabled trips and no row.
    #[serde(rename = "silent_date_count")]
    silent_day_count: u64,
    timetabled: u64,
    matched: u64,
    untimetabled: u64,
}

impl Compared {
    fn read(row: &Row<'_>) -> rusqlite::Result<Self> {
        row::read(row)
    }
}

fn check_dates(cx: &Context<'_>, remarks: &mut Remarks, dates: DateRange) -> Outcome<()> {
    let compared = cx.row(
        sql!("timetable/compared_dates.sql"),
        &date_parameters(dates),
        Compared::read,
    )?;
    let calendar = calendar_dates(cx.meta).map_or("no date".into(), |held| held.to_string());
    if compared.day_count == 0 {
        let reason = format!(
            "The export and the timetable have no day in common in {dates}. The timetable covers {calendar}."
        );
        return Err(Refusal::new(
            reason,
            "Ingest the feed that was in force on the export's dates.",
        )
        .into());
    }
    let left_out = (dates.day_count() as u64).saturating_sub(compared.day_count);
    if left_out > 0 {
        remarks.caveat(format!(
            "The export was not set against the timetable on {} of {dates}: those outside its \
             calendar ({calendar}), any run of more than {LONGEST_SILENCE_DAYS} days with no row, \
             and a day with only the night trips of the day before.",
            count(left_out, "day")
        ));
    }
    if ![dates.from, dates.to]
        .iter()
        .all(|&day| is_vouched_for(cx.meta, day))
    {
        remarks.caveat(format!(
            "Some or all of {dates} is outside the dates that feed_info.txt vouches for, so this \
             may not be the timetable that was in force."
        ));
    }
    if compared.silent_day_count > 0 {
        remarks.caveat(format!(
            "The export has no row at all on {} of {dates}, whose trips are all counted as \
             absent. It may not be meant to cover them.",
            count(compared.silent_day_count, "day")
        ));
    }
    check_same_service(compared.timetabled, compared.matched, compared.untimetabled)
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
