//! A party's own workbook, come back with claims written in it. Whatever else it says, they are only claimed.

use super::terms::{Exception, ExceptionFile, ExceptionTerms};
use crate::error::Result;
use crate::ingest::read::batch::Record;
use crate::ingest::read::input::Input;
use crate::ingest::side_table::{Dates, SideTable};
use crate::model::contract::clause::Breach;
use crate::model::contract::dealings::{CLAIM_HEADING, Decision, Waiver};
use crate::model::id::squash;
use crate::model::words::clip_to;

const MAX_CLAIM_CHARS: usize = 500;

pub fn is_header(record: Record<'_>) -> bool {
    record
        .cells()
        .any(|cell| squash(cell) == squash(CLAIM_HEADING))
}

pub fn read(input: &Input, source: u16, table: &SideTable) -> Result<ExceptionFile> {
    let headings = [
        CLAIM_HEADING,
        "Party",
        "Date",
        "Trip",
        "Route",
        "Vehicle",
        "Clause",
        "Outcome",
    ];
    let places = headings.map(|name| {
        table
            .header
            .iter()
            .position(|cell| squash(cell) == squash(name))
    });
    let dates = Dates::among(table.rows.iter().map(|row| row.cell(places[2])), None);
    let mut exceptions = Vec::new();
    for row in table
        .rows
        .iter()
        .filter(|row| !row.cell(places[0]).is_empty())
    {
        let at_line = |why: &str| input.problem(format!("line {}: {why}", row.line));
        let given =
            places.map(|place| Some(row.cell(place).to_owned()).filter(|text| !text.is_empty()));
        let [
            Some(claim),
            party @ Some(_),
            Some(date),
            trip_ids,
            route,
            vehicle,
            clause,
            outcome,
        ] = given
        else {
            return Err(at_line(
                "a claim has lost its party or its date. Write it on a row of the statement as that was sent.",
            ));
        };
        let [first_date, last_date] = dates.bounds([&date, "", ""]).map_err(|why| at_line(&why))?;
        // A claim on a trip is for all that it costs. Any other is for its own clause.
        let is_of_a_trip = trip_ids.is_some();
        let is_of_buses = outcome.as_deref() == Some(Breach::BusDay.name());
        let terms = ExceptionTerms {
            trip_ids,
            vehicle: vehicle.filter(|_| !is_of_a_trip && !is_of_buses),
            route,
            first_date,
            last_date,
            reason: clip_to(&claim, MAX_CLAIM_CHARS),
            approver: String::new(),
            public_reason: None,
            waiver: Some(Waiver {
                status: Decision::Claimed,
                party,
                clause: clause.filter(|_| !is_of_a_trip),
                hours: None,
            }),
        };
        exceptions.push(Exception {
            source,
            line: row.line,
            terms,
        });
    }
    Ok(ExceptionFile {
        exceptions,
        date_order: None,
        unread: table.unread(|place| places.contains(&Some(place))),
    })
}
