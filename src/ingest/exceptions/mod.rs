//! Disclosed exceptions: who asked for what to be set aside.

pub mod coverage;
mod dates;

use std::ops::ControlFlow;

use self::dates::Dates;
use super::parse::date::DateOrder;
use super::read::batch::Record;
use super::read::container::{Container, Decoding};
use super::read::input::Input;
use super::read::workbook::cell::UNCALCULATED;
use crate::error::Result;
use crate::model::day::Day;
use crate::model::id::squash;
use crate::model::words::{list, number, quoted};

const MAX_EXCEPTIONS: usize = 10_000;

/// Each column with its other names. Nothing here can set a time, a status or a figure.
const COLUMNS: [&[&str]; 8] = [
    &["trip_ids", "trip_id", "trips", "trip"],
    &["vehicle", "vehicle_plate", "vehicle_id"],
    &["route", "route_id"],
    &["dates", "date", "date_range", "service_date"],
    &["from", "date_from", "first_date", "start_date"],
    &["to", "date_to", "last_date", "end_date"],
    &["reason"],
    &["approver", "approved_by"],
];

#[derive(Debug, Clone)]
pub struct Exception {
    pub source: u16,
    pub line: u32,
    pub terms: Terms,
}

/// A row is covered when it matches every part of the scope that is given.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Terms {
    pub trip_ids: Option<String>,
    pub vehicle: Option<String>,
    pub route: Option<String>,
    pub first_date: Option<Day>,
    pub last_date: Option<Day>,
    pub reason: String,
    pub approver: String,
}

pub struct ExceptionFile {
    pub exceptions: Vec<Exception>,
    /// The order that was given, if any date needed one.
    pub date_order: Option<DateOrder>,
}

pub fn read(
    input: &Input,
    source: u16,
    date_order: Option<DateOrder>,
    is_first_rules: bool,
) -> Result<ExceptionFile> {
    let container = Container::open(
        input,
        Decoding {
            encoding: None,
            is_first_rules,
        },
    )?;
    let parts = container
        .parts
        .iter()
        .map(|part| Ok((part, container.heads(part)?)))
        .collect::<Result<Vec<_>>>()?;
    let tables = parts.iter().filter_map(|(part, heads)| {
        heads.iter().find_map(|head| {
            let header = head
                .records
                .records()
                .find(|record| record.cells().any(|cell| squash(cell) == "reason"))?;
            Some((*part, head.delimiter, header))
        })
    });
    let tables: Vec<_> = tables.collect();
    if tables.len() > 1 {
        let names = list(tables.iter().map(|table| container.describe(table.0)), 20);
        return Err(input.problem(format!(
            "{names} each hold exceptions. Put them in one table, or in a file each."
        )));
    }
    let Some(&(part, delimiter, header)) = tables.first() else {
        return Err(input.problem(
            "an exceptions file is a table with the columns reason and approver, and a scope: trip_ids, vehicle, \
             route or dates. No such header was found.",
        ));
    };
    let places =
        bind(header).map_err(|why| input.problem(format!("line {}: {why}", header.line)))?;

    let at_line = |line: u32, why: String| input.problem(format!("line {line}: {why}"));
    let mut rows = Vec::new();
    let mut problem = None;
    container.stream(part, delimiter, header.width(), &mut |batch| {
        for record in batch
            .records()
            .filter(|record| record.line > header.line && !record.joined().is_empty())
        {
            if let Some(why) = fault(record, header.width(), rows.len()) {
                problem = Some(at_line(record.line, why));
                return ControlFlow::Break(());
            }
            rows.push((
                record.line,
                places.map(|place| place.map_or("", |place| record.cell(place)).to_owned()),
            ));
        }
        ControlFlow::Continue(())
    })?;
    let dates = Dates::among(
        rows.iter()
            .flat_map(|(_, [_, _, _, dates, from, to, ..])| [dates, from, to]),
        date_order,
    );
    let exception = |(line, cells): &(u32, [String; 8])| {
        let terms = terms(cells.each_ref().map(String::as_str), &dates)
            .map_err(|why| at_line(*line, why))?;
        Ok(Exception {
            source,
            line: *line,
            terms,
        })
    };
    let exceptions = rows.iter().map(exception).collect::<Result<_>>()?;
    problem.map_or(
        Ok(ExceptionFile {
            exceptions,
            date_order: date_order.filter(|_| dates.need_an_order),
        }),
        Err,
    )
}

fn fault(record: Record<'_>, width: usize, rows_before: usize) -> Option<String> {
    let fits = !record.open_quote && record.cells().skip(width).all(str::is_empty);
    match () {
  () if rows_before == MAX_EXCEPTIONS => Some(format!("there are more than the limit of {} exceptions in a file. Split it.", number(MAX_EXCEPTIONS as u64))),
  () if record.cells().any(|cell| cell == UNCALCULATED) => Some("it has a formula that was never calculated. Open the workbook in a spreadsheet, and save it.".into()),
  () if !fits => Some("its cells do not match the header. Put quotes around text with a comma.".into()),
  () => None,
 }
}

/// An unknown column is refused: a misspelt scope would widen the exception, and "hidden" must not seem to work.
fn bind(header: Record<'_>) -> Result<[Option<usize>; 8], String> {
    let mut places = [None; 8];
    for (place, name) in header
        .cells()
        .enumerate()
        .filter(|(_, name)| !name.is_empty())
    {
        let column = COLUMNS
            .iter()
            .position(|names| names.iter().any(|known| squash(known) == squash(name)));
        match column.map(|column| places[column].replace(place)) {
            Some(None) => {}
            Some(Some(_)) => {
                return Err(format!(
                    "column {} says the same as an earlier one. Remove one.",
                    quoted(name)
                ));
            }
            None => {
                let known = list(COLUMNS.map(|names| names[0]), 8);
                return Err(format!(
                    "column {} is unknown. An exception has only {known}.",
                    quoted(name)
                ));
            }
        }
    }
    Ok(places)
}

fn terms(
    [trip_ids, vehicle, route, dates, from, to, reason, approver]: [&str; 8],
    spelling: &Dates,
) -> Result<Terms, String> {
    for (name, text) in [("reason", reason), ("approver", approver)] {
        if text.is_empty() {
            return Err(format!(
                "the {name} is empty. Every exception needs a scope, a reason and an approver."
            ));
        }
    }
    let given = |text: &str| Some(text.to_owned()).filter(|text| !text.is_empty());
    let range = |text: &str| given(text).map(|_| spelling.range(text)).transpose();
    let (dates, from, to) = (range(dates)?, range(from)?, range(to)?);
    if dates.is_some() && from.or(to).is_some() {
        return Err("it has both dates and from or to. Keep one.".into());
    }
    let ids: Vec<&str> = trip_ids
        .split([';', ','])
        .map(str::trim)
        .filter(|id| !id.is_empty())
        .collect();
    let terms = Terms {
        trip_ids: given(&ids.join(";")),
        vehicle: given(vehicle),
        route: given(route),
        first_date: dates.or(from).map(|range| range.from),
        last_date: dates.or(to).map(|range| range.to),
        reason: reason.into(),
        approver: approver.into(),
    };
    if terms.trip_ids.is_none()
        && vehicle.is_empty()
        && route.is_empty()
        && dates.or(from).or(to).is_none()
    {
        return Err("the scope is empty. Give trip_ids, a vehicle, a route or dates.".into());
    }
    Ok(terms)
}
