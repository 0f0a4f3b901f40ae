//! Disclosed exceptions: who asked for what to be set aside, and which rows that covers.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::ledger::{Ledger, Row};
use super::parse::date::{DateOrder, WrittenDate};
use super::parse::time::time;
use super::read::batch::Record;
use super::read::container::Container;
use super::read::input::Input;
use super::read::workbook::UNCALCULATED;
use crate::error::{Error, Result};
use crate::model::day::{DateRange, Day};
use crate::model::id::{fold, squash};
use crate::model::words::{list, quoted};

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

pub fn read(input: &Input, source: u16) -> Result<Vec<Exception>> {
    let container = Container::open(input, None)?;
    let parts = container
        .parts
        .iter()
        .map(|part| Ok((part, container.heads(part)?)))
        .collect::<Result<Vec<_>>>()?;
    let tables = parts.iter().filter_map(|(part, heads)| {
        heads.iter().find_map(|(delimiter, head)| {
            let header = head
                .records()
                .find(|record| record.cells().any(|cell| squash(cell) == "reason"))?;
            Some((*part, *delimiter, header))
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

    let (mut exceptions, mut problem) = (Vec::new(), None);
    container.stream(part, delimiter, header.width(), &mut |batch| {
        for record in
            batch.records().filter(|record| record.line > header.line && !record.joined().is_empty())
        {
            let fits = !record.open_quote && record.cells().skip(header.width()).all(str::is_empty);
            let terms = match () {
                () if exceptions.len() == MAX_EXCEPTIONS => {
                    Err(format!("there are more than {MAX_EXCEPTIONS} exceptions."))
                }
                () if record.cells().any(|cell| cell == UNCALCULATED) => {
                    Err("it has a formula that was never calculated. Open the workbook in a spreadsheet, and save it.".into())
                }
                () if !fits => {
                    Err("its cells do not match the header. Put quotes around text with a comma.".into())
                }
                () => terms(places.map(|place| place.map_or("", |place| record.cell(place)))),
            };
            match terms {
                Ok(terms) => exceptions.push(Exception { source, line: record.line, terms }),
                Err(why) => {
                    problem = Some(input.problem(format!("line {}: {why}", record.line)));
                    return std::ops::ControlFlow::Break(());
                }
            }
        }
        std::ops::ControlFlow::Continue(())
    })?;
    problem.map_or(Ok(exceptions), Err)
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
) -> Result<Terms, String> {
    for (name, text) in [("reason", reason), ("approver", approver)] {
        if text.is_empty() {
            return Err(format!(
                "the {name} is empty. Every exception needs a scope, a reason and an approver."
            ));
        }
    }
    let given = |text: &str| Some(text.to_owned()).filter(|text| !text.is_empty());
    let range = |text: &str| {
        let one_day = || match time(text)?.date? {
            known @ WrittenDate::Known(_) => known
                .in_order(DateOrder::Ymd)
                .map(|day| DateRange { from: day, to: day }),
            WrittenDate::Numbers(_) | WrittenDate::MonthBetween(_) => None,
        };
        let unreadable = || {
            format!(
                "{} is not a date or a range. Write 2026-06-15 or 2026-06-15..2026-06-19.",
                quoted(text)
            )
        };
        given(text)
            .map(|_| {
                DateRange::parse(text, None)
                    .or_else(one_day)
                    .ok_or_else(unreadable)
            })
            .transpose()
    };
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

/// Which exceptions cover which rows.
#[derive(Debug, Default)]
pub struct Coverage {
    pub exceptions: Vec<Exception>,
    pub row_counts: Vec<u64>,
    /// Each distinct set of exception ids, and its number from 1.
    pub sets: BTreeMap<Vec<u32>, u32>,
    /// For each exception, a trip id that it names but no row in its scope has.
    unmatched_ids: Vec<Option<String>>,
    /// By place in the ledger; empty where there are no exceptions.
    set_of_row: Vec<u32>,
}

struct Scope<'a> {
    terms: &'a Terms,
    trip_ids: Option<HashSet<String>>,
    vehicle: Option<u32>,
}

impl Scope<'_> {
    fn covers(&self, row: &Row) -> bool {
        let day = row.service_day();
        self.vehicle.is_none_or(|vehicle| vehicle == row.vehicle)
            && self
                .terms
                .first_date
                .is_none_or(|first| day.is_some_and(|day| day >= first))
            && self
                .terms
                .last_date
                .is_none_or(|last| day.is_some_and(|day| day <= last))
            && self
                .trip_ids
                .as_ref()
                .is_none_or(|ids| ids.contains(&fold(&row.trip_id)))
    }
}

impl Coverage {
    /// An exception that is given again, as a running list of them would, counts once.
    pub fn new(mut exceptions: Vec<Exception>, ledger: &Ledger) -> Self {
        let mut seen = HashSet::default();
        exceptions.retain(|exception| seen.insert(exception.terms.clone()));
        let mut coverage = Self {
            row_counts: vec![0; exceptions.len()],
            ..Self::default()
        };
        let mut by_row: HashMap<u32, Vec<u32>> = HashMap::default();
        for (id, exception) in (1..).zip(&exceptions) {
            let terms = &exception.terms;
            // A name that the exports lack matches no row.
            let number =
                |names: &super::names::Names, name: &String| names.find(name).unwrap_or(u32::MAX);
            let scope = Scope {
                terms,
                trip_ids: terms
                    .trip_ids
                    .as_ref()
                    .map(|ids| ids.split(';').map(fold).collect()),
                vehicle: terms
                    .vehicle
                    .as_ref()
                    .map(|plate| number(&ledger.vehicles, plate)),
            };
            let places = terms.route.as_ref().map_or(0..ledger.rows.len(), |route| {
                let route = number(&ledger.routes, route);
                ledger.rows.partition_point(|row| row.route < route)
                    ..ledger.rows.partition_point(|row| row.route <= route)
            });
            let mut unmatched = scope.trip_ids.clone().unwrap_or_default();
            for place in places.filter(|&place| scope.covers(&ledger.rows[place])) {
                by_row.entry(place as u32).or_default().push(id);
                coverage.row_counts[id as usize - 1] += 1;
                if !unmatched.is_empty() {
                    unmatched.remove(&fold(&ledger.rows[place].trip_id));
                }
            }
            let mut named = terms.trip_ids.iter().flat_map(|ids| ids.split(';'));
            coverage.unmatched_ids.push(
                named
                    .find(|id| unmatched.contains(&fold(id)))
                    .map(Into::into),
            );
        }
        if !by_row.is_empty() {
            let number_of = |place: u32| {
                let next = coverage.sets.len() as u32 + 1;
                by_row
                    .remove(&place)
                    .map_or(0, |set| *coverage.sets.entry(set).or_insert(next))
            };
            coverage.set_of_row = (0..ledger.rows.len() as u32).map(number_of).collect();
        }
        Self {
            exceptions,
            ..coverage
        }
    }

    #[inline]
    pub fn set_of(&self, place: usize) -> Option<u32> {
        self.set_of_row.get(place).copied().filter(|&set| set != 0)
    }

    /// A new exception that covers nothing is nearly always a misspelt id.
    pub fn check_each_covers_something(&self, source: u16, input: &Input) -> Result<(), Error> {
        for (place, exception) in self
            .exceptions
            .iter()
            .enumerate()
            .filter(|(_, exception)| exception.source == source)
        {
            let idle = match &self.unmatched_ids[place] {
                Some(trip_id) => format!("trip id {}", quoted(trip_id)),
                None if self.row_counts[place] == 0 => "this exception".into(),
                None => continue,
            };
            return Err(input.problem(format!(
                "line {}: {idle} covers no row. Write ids as the export does and check the dates, or remove it.",
                exception.line
            )));
        }
        Ok(())
    }
}
