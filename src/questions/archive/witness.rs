//! Do the buses' own positions bear the export out?

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::unmeasured;
use crate::answer::argument::{CURSOR, LIMIT};
use crate::answer::context::Context;
use crate::answer::declaration::{Declaration, Show};
use crate::answer::envelope::Question;
use crate::answer::refusal::{Outcome, Refusal};
use crate::answer::reply::{Remarks, Reply};
use crate::model::capability::{WHOLE_TRIPS, WITNESS};
use crate::model::trip::iso_time;
use crate::model::words::{agree, clip, count, number};
use crate::questions::figures::disclose::scan;
use crate::questions::scope::rows::Scope;
use crate::questions::scope::selection::{DATE_RANGE, ROUTE, Selection, WHERE, WITHOUT};
use crate::store::row::{self, Row};
use crate::store::sql;

const TOOL: Declaration = Declaration {
    name: "check_against_positions",
    command: "witness",
    title: "Do the buses' positions bear the export out?",
    description: "Lists the trips whose times in the export are contradicted by the buses' own positions, and those \
                  that ran but are missing or cancelled in it. The export stays official.",
    example: "12 --date-range \"this week\"",
    arguments: || vec![ROUTE, DATE_RANGE, WHERE, WITHOUT, LIMIT, CURSOR],
    needs: &[WITNESS],
    shows: &[
        Show::List {
            title: "Positions minus export, s",
            path: "trips",
            columns: &[
                ("Trip", "trip_id"),
                ("Date", "service_date"),
                ("Route", "route_id"),
                ("Arrival", "arrival/gap_s"),
                ("Give or take", "arrival/uncertainty_s"),
                ("Departure", "departure/gap_s"),
                ("Stop", "stop_id"),
                ("There", "at_stop/gap_s"),
                ("Late in export", "is_late"),
                ("By positions", "is_late_by_positions"),
                ("Line", "source_line"),
            ],
        },
        Show::List {
            title: "Ran, but not measured in the export",
            path: "unmeasured",
            columns: &[
                ("Trip", "trip_id"),
                ("Date", "service_date"),
                ("Route", "route_id"),
                ("In the export", "in_export"),
                ("Delay, min", "delay_min"),
                ("Late", "is_late_by_positions"),
                ("Bus", "witness_vehicle"),
            ],
        },
    ],
};

#[derive(Serialize, JsonSchema)]
struct Compared {
    in_export: String,
    by_positions: String,
    /// Above 0, it was later than the export says.
    gap_s: i64,
    uncertainty_s: u32,
    basis: String,
    is_contradicted: bool,
}

#[derive(Serialize, JsonSchema)]
struct Contradicted {
    row_id: i64,
    trip_id: String,
    service_date: String,
    route_id: String,
    vehicle_plate: Option<String>,
    /// The bus whose positions these are.
    witness_vehicle: Option<String>,
    departure: Option<Compared>,
    arrival: Option<Compared>,
    /// Of the stops between its ends.
    contradicted_stop_count: u32,
    /// The one of those that differs most, and the departure from it.
    stop_id: Option<String>,
    at_stop: Option<Compared>,
    is_late: bool,
    is_late_by_positions: Option<bool>,
    source_id: u16,
    source_line: u32,
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct Testimony {
    /// Clean trips.
    trip_count: u64,
    /// Those with a time that the positions have too.
    witnessed_count: u64,
    /// Of those, the ones that are borne out as far as they were seen, which was not to their arrival.
    unseen_arrival_count: u64,
    /// Their departures from stops between the ends that were compared too.
    witnessed_visit_count: u64,
    contradicted_count: u64,
    /// Of the contradicted, those on time in the export and late by the positions.
    hidden_late_count: u64,
    #[serde(skip_deserializing)]
    trips: Vec<Contradicted>,
    /// Left out with `where` or `without`.
    #[serde(flatten, skip_deserializing)]
    unmeasured_totals: Option<unmeasured::Totals>,
    #[serde(skip_deserializing)]
    unmeasured: Vec<unmeasured::Trip>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct CheckPositions {
    #[serde(flatten)]
    pub selection: Selection,
}

impl Question for CheckPositions {
    const TOOL: Declaration = TOOL;
    type Body = Testimony;

    fn answer(&self, cx: &Context<'_>) -> Outcome<Reply<Testimony>> {
        let scope = Scope::choose(cx, &self.selection)?;
        let ([], disclosures) = scan(cx, &scope, [])?;
        let totals = scope.rows(
            cx,
            sql!("archive/witnessed.sql"),
            &[],
            &[],
            row::read::<Testimony>,
        )?;
        let mut found = totals.into_iter().next().unwrap_or_default();
        let mut remarks = Remarks::default();
        match unmeasured::find(cx, &scope)? {
            Some((totals, trips)) => {
                found.unmeasured_totals = Some(totals);
                found.unmeasured = remarks.page_of(cx.page, "unmeasured", trips);
            }
            None => remarks.caveat(
                "Trips that are missing from the export are not looked for here, because they have no values to filter by.",
            ),
        }
        let unmeasured_count = found.unmeasured_totals.unwrap_or_default().unmeasured_count;
        if found.witnessed_count + unmeasured_count == 0 {
            let reason = format!(
                "{} has no measured trip{} whose times the positions show.",
                scope.subject(),
                scope.when()
            );
            return Err(Refusal::new(
                reason,
                "get_archive_coverage shows when the archive was recording.",
            )
            .into());
        }
        found.trips = scope.rows(
            cx,
            sql!("archive/contradicted.sql"),
            &[],
            &cx.page.parameters(),
            contradicted,
        )?;
        remarks.is_page_of("trips", found.contradicted_count as usize);
        if found.contradicted_count > 0 {
            remarks.caveat(
                "A listed time is further from the positions than their uncertainty and a minute more, or 3 minutes at a stop \
                 along the way. That shows that the two disagree, not why: a tracker may have been on the wrong trip. The \
                 export stays official.",
            );
        }
        if cx.data.capabilities.has(WHOLE_TRIPS) && found.witnessed_visit_count == 0 {
            remarks.caveat(
                "No stop along the way was compared. That takes the timetable's stop ids, in an export that was sealed \
                 with the positions or before them.",
            );
        }
        if unmeasured_count > 0 {
            remarks.caveat(
                "A trip that the export does not measure is in no figure. It may be there under another id and time, or in \
                 the next export; or a tracker may have been on the wrong trip.",
            );
        }
        Ok(disclosures.reply_about_rows(cx, remarks, found.summary(&scope), found)?)
    }
}

fn contradicted(row: &Row<'_>) -> rusqlite::Result<Contradicted> {
    let offset_min = row.get("utc_offset_min")?;
    let compared = |end: &str| -> rusqlite::Result<_> {
        let column = |name: &str| format!("{end}_{name}");
        let Some(gap_s) = row.get(&*column("gap_s"))? else {
            return Ok(None);
        };
        Ok(Some(Compared {
            in_export: iso_time(row.get(&*format!("actual_{end}_unix"))?, offset_min),
            by_positions: iso_time(row.get(&*column("unix"))?, offset_min),
            gap_s,
            uncertainty_s: row.get(&*column("uncertainty_s"))?,
            basis: row.get(&*column("basis"))?,
            is_contradicted: row.get(&*column("differs"))?,
        }))
    };
    let text = |column| {
        row.get::<_, Option<String>>(column)
            .map(|text| text.as_deref().map(clip))
    };
    Ok(Contradicted {
        row_id: row.get("row_id")?,
        trip_id: text("trip_id")?.unwrap_or_default(),
        service_date: text("service_date")?.unwrap_or_default(),
        route_id: text("route_id")?.unwrap_or_default(),
        vehicle_plate: text("vehicle_plate")?,
        witness_vehicle: text("witness_vehicle")?,
        departure: compared("departure")?,
        arrival: compared("arrival")?,
        contradicted_stop_count: row
            .get::<_, Option<u32>>("contradicted_stop_count")?
            .unwrap_or(0),
        stop_id: text("stop_id")?,
        at_stop: compared("stop")?,
        is_late: row.get("arrived_late")?,
        is_late_by_positions: row.get("is_late_by_witness")?,
        source_id: row.get("source_id")?,
        source_line: row.get("source_line")?,
    })
}

impl Testimony {
    fn summary(&self, scope: &Scope<'_>) -> String {
        let mut text = format!(
            "The buses' positions contradict {} of the {} that they show{}. {} has {}.",
            number(self.contradicted_count),
            count(self.witnessed_count, "trip"),
            scope.when(),
            scope.subject(),
            count(self.trip_count, "measured trip"),
        );
        if self.contradicted_count > 0 {
            text += &format!(
                " {} {} on time in the export and late by the positions.",
                count(self.hidden_late_count, "contradicted trip"),
                agree(self.hidden_late_count, "is", "are")
            );
        }
        if self.unseen_arrival_count > 0 {
            text += &format!(
                " The positions do not show the arrival of {}.",
                count(self.unseen_arrival_count, "other trip")
            );
        }
        text += &self.unmeasured_totals.unwrap_or_default().in_words();
        text
    }
}
