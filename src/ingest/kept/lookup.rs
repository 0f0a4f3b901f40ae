//! Reads a look-up file: a key, optional dates, and the columns that it gives.

use std::collections::BTreeMap;

use super::choice::Keep;
use super::personal::may_be_personal;
use crate::error::Result;
use crate::ingest::parse::date::DateOrder;
use crate::ingest::parse::is_null_marker;
use crate::ingest::read::batch::Record;
use crate::ingest::read::input::Input;
use crate::ingest::side_table::{DATE_COLUMNS, Dates, Expected, SideTable, Unread};
use crate::model::id::squash;
use crate::model::kept::{MAX_COLUMNS, MAX_VALUE_CHARS, column_name, fault_in_name};
use crate::model::lookup::{Entry, LookupKey};
use crate::model::words::quoted;

const VEHICLE: &[&str] = &[
    "vehicle",
    "vehicle_plate",
    "vehicle_id",
    "vehicle_no",
    "vehicle_number",
    "plate",
    "registration",
    "bus",
    "bus_id",
    "bus_no",
    "fleet_number",
];
const ROUTE: &[&str] = &[
    "route",
    "route_id",
    "route_no",
    "route_number",
    "line",
    "line_id",
];
const TRIP: &[&str] = &["trip_id"];
const KEYS: [&[&str]; 6] = [
    VEHICLE,
    ROUTE,
    TRIP,
    DATE_COLUMNS[0],
    DATE_COLUMNS[1],
    DATE_COLUMNS[2],
];

const EXPECTED: Expected = Expected {
    rows_are: "entries",
    max_rows: 100_000,
    is_header,
    without_header: "a look-up is a table with a column vehicle, route, trip_id or date, optional from and to, and \
         the columns to keep. No such header was found.",
};

pub struct LookupFile {
    pub entries: Vec<Entry>,
    pub row_count: usize,
    /// The order that was given, if any date needed one.
    pub date_order: Option<DateOrder>,
    /// The heading of each column that is kept only because it was named, by its name.
    pub asked_for: BTreeMap<String, String>,
    pub unread: Unread,
}

fn place_of(header: &[&str], names: &[&str]) -> Option<usize> {
    names
        .iter()
        .find_map(|name| header.iter().position(|cell| squash(cell) == squash(name)))
}

pub fn is_header(record: Record<'_>) -> bool {
    let cells: Vec<&str> = record.cells().filter(|cell| !cell.is_empty()).collect();
    cells.len() > 1 && KEYS.iter().any(|names| place_of(&cells, names).is_some())
}

/// The places of the columns that are kept only when they are named.
fn personal_columns(table: &SideTable) -> Vec<usize> {
    let header = Vec::from_iter(table.header.iter().map(String::as_str));
    let keys = KEYS.map(|names| place_of(&header, names));
    let is_personal = |&place: &usize| {
        let values = table.rows.iter().map(|row| row.cell(Some(place)));
        !header[place].is_empty()
            && !keys.contains(&Some(place))
            && may_be_personal(header[place], values)
    };
    (0..header.len()).filter(is_personal).collect()
}

fn asks_for(keep: &Keep, heading: &str) -> bool {
    !keep.name.is_empty() && squash(&keep.column) == squash(heading)
}

/// Lets the exports lack each of `keeps` that is meant for this look-up.
pub fn claim(input: &Input, keeps: &mut [Keep]) -> Result<()> {
    if !keeps.is_empty() {
        let table = SideTable::read(input, &EXPECTED)?;
        let personal = personal_columns(&table);
        for keep in keeps {
            keep.is_inherited |= personal
                .iter()
                .any(|&place| asks_for(keep, &table.header[place]));
        }
    }
    Ok(())
}

pub fn read(
    input: &Input,
    source: u16,
    date_order: Option<DateOrder>,
    keeps: &[Keep],
) -> Result<LookupFile> {
    let table = SideTable::read(input, &EXPECTED)?;
    let at_line = |line: u32, why: String| input.problem(format!("line {line}: {why}"));
    let header: Vec<&str> = table.header.iter().map(String::as_str).collect();
    let keys @ [vehicle, route, trip, dates, from, to] = KEYS.map(|names| place_of(&header, names));
    let key = match (vehicle, route) {
        (None, None) if trip.is_some() => LookupKey::Trip,
        _ if trip.is_some() => {
            let why = "it has a trip_id and also a vehicle or a route, and a look-up has one key. Remove that other column.";
            return Err(at_line(table.header_line, why.into()));
        }
        (Some(_), Some(_)) => {
            let why = "it has both a vehicle and a route, and a look-up has one key. Rename the column \
                 that is to be kept.";
            return Err(at_line(table.header_line, why.into()));
        }
        (Some(_), None) => LookupKey::Vehicle,
        (None, Some(_)) => LookupKey::Route,
        (None, None) => LookupKey::Date,
    };
    let mut names = header.clone();
    let mut asked_for = BTreeMap::new();
    for place in personal_columns(&table) {
        let heading = header[place].to_owned();
        let keep = keeps.iter().find(|keep| asks_for(keep, &heading));
        names[place] = keep.map_or("", |keep| &keep.name);
        asked_for.extend(keep.map(|keep| (keep.name.clone(), heading)));
    }
    let unread = table.unread(|place| !names[place].is_empty());
    let columns = given_columns(&names, &keys).map_err(|why| at_line(table.header_line, why))?;
    if columns.is_empty() {
        let remedy = match unread.unused_columns.first() {
            Some(heading) => format!(
                "{} may be about a person, and is kept only if --keep names it.",
                quoted(heading)
            ),
            None => "Add a column such as depot or day_type.".into(),
        };
        return Err(at_line(
            table.header_line,
            format!("it has a key but nothing to keep. {remedy}"),
        ));
    }
    if table.rows.is_empty() {
        return Err(input.problem("it has a header but no entries."));
    }

    let date_cells = table
        .rows
        .iter()
        .flat_map(|row| [dates, from, to].map(|place| row.cell(place)));
    let spelling = Dates::among(date_cells, date_order);
    let mut entries = Vec::new();
    for row in &table.rows {
        let fault = |why: String| at_line(row.line, why);
        let [first_date, last_date] = spelling
            .bounds([dates, from, to].map(|place| row.cell(place)))
            .map_err(fault)?;
        let subject = row.cell(vehicle.or(route).or(trip));
        if subject.is_empty() && (key != LookupKey::Date || first_date.or(last_date).is_none()) {
            return Err(fault(format!(
                "the {key} is empty. Fill it in, or remove the line."
            )));
        }
        if first_date
            .zip(last_date)
            .is_some_and(|(first, last)| first > last)
        {
            return Err(fault("from is after to. Swap them.".into()));
        }
        for (place, name) in &columns {
            let value = Some(row.cell(Some(*place)))
                .filter(|cell| !is_null_marker(cell))
                .unwrap_or_default();
            if value.chars().count() > MAX_VALUE_CHARS {
                return Err(fault(format!(
                    "the {name} is longer than the limit of {MAX_VALUE_CHARS} characters. Shorten it."
                )));
            }
            entries.push(Entry {
                source,
                line: row.line,
                name: name.clone(),
                key,
                subject: subject.into(),
                first_date,
                last_date,
                value: value.into(),
            });
        }
    }
    Ok(LookupFile {
        entries,
        row_count: table.rows.len(),
        date_order: date_order.filter(|_| spelling.need_an_order),
        asked_for,
        unread,
    })
}

/// Every column but the `keys`, with the name that it is kept under, in order of that.
fn given_columns(header: &[&str], keys: &[Option<usize>]) -> Result<Vec<(usize, String)>, String> {
    let mut columns: Vec<(usize, String)> = Vec::new();
    for (place, heading) in header
        .iter()
        .enumerate()
        .filter(|(place, heading)| !heading.is_empty() && !keys.contains(&Some(*place)))
    {
        let name = column_name(heading);
        let is_repeated = columns.iter().any(|(_, earlier)| *earlier == name);
        if let Some(fault) =
            fault_in_name(&name).or(is_repeated.then(|| "an earlier column has it".into()))
        {
            return Err(format!(
                "column {} cannot be kept under that name: {fault}. Rename it.",
                quoted(heading)
            ));
        }
        columns.push((place, name));
    }
    columns.sort_by(|(_, a), (_, b)| a.cmp(b));
    match columns.len() {
        0..=MAX_COLUMNS => Ok(columns),
        _ => Err(format!(
            "it has more than the limit of {} columns to keep. Remove some.",
            MAX_COLUMNS
        )),
    }
}
