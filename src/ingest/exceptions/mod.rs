//! Disclosed exceptions: who asked for what to be set aside.

pub mod claims;
pub mod coverage;
mod other_columns;
mod terms;

pub use self::terms::{Exception, ExceptionFile, ExceptionTerms};
use super::parse::date::DateOrder;
use super::read::input::Input;
use super::side_table::{DATE_COLUMNS, Dates, Expected, Line, SideTable};
use crate::error::Result;
use crate::model::contract::dealings::{CLAIM_HEADING, Decision, Waiver};
use crate::model::id::squash;
use crate::model::times::Window;
use crate::model::words::{list, quoted};

const MAX_EXCEPTIONS: usize = 10_000;

/// Each column with its other names. Nothing here can set a time, a status or a figure.
const COLUMNS: [&[&str]; 13] = [
    &["trip_ids", "trip_id", "trips", "trip"],
    &[
        "vehicle",
        "vehicle_plate",
        "vehicle_id",
        "vehicle_no",
        "bus",
        "bus_no",
    ],
    &["route", "route_id", "route_no"],
    DATE_COLUMNS[0],
    DATE_COLUMNS[1],
    DATE_COLUMNS[2],
    &["reason"],
    &["approver", "approved_by"],
    &["public_reason"],
    &["status", "decision"],
    &["party", "operator", "owner"],
    &["clause"],
    &["time_of_day", "hours"],
];

pub fn read(input: &Input, source: u16, date_order: Option<DateOrder>) -> Result<ExceptionFile> {
    let expected = Expected {
        rows_are: "exceptions",
        max_rows: MAX_EXCEPTIONS,
        is_header: |record| {
            record.cells().any(|cell| squash(cell) == "reason") || claims::is_header(record)
        },
        without_header: "an exceptions file is a table with the columns reason and approver, and a scope: trip_ids, vehicle, \
                         route or dates. No such header was found.",
    };
    let table = SideTable::read(input, &expected)?;
    if table
        .header
        .iter()
        .any(|heading| squash(heading) == squash(CLAIM_HEADING))
    {
        return claims::read(input, source, &table);
    }
    let at_line = |line: u32, why: String| input.problem(format!("line {line}: {why}"));
    let places @ [_, _, _, dates, from, to, ..] =
        bind(&table).map_err(|why| at_line(table.header_line, why))?;
    let date_cells = table
        .rows
        .iter()
        .flat_map(|row| [dates, from, to].map(|place| row.cell(place)));
    let dates = Dates::among(date_cells, date_order);
    let exception = |row: &Line| {
        let terms = terms(places.map(|place| row.cell(place)), &dates)
            .map_err(|why| at_line(row.line, why))?;
        Ok(Exception {
            source,
            line: row.line,
            terms,
        })
    };
    Ok(ExceptionFile {
        unread: table.unread(|place| places.contains(&Some(place))),
        exceptions: table.rows.iter().map(exception).collect::<Result<_>>()?,
        date_order: date_order.filter(|_| dates.need_an_order),
    })
}

fn bind(table: &SideTable) -> Result<[Option<usize>; 13], String> {
    let header = &table.header;
    let mut places = [None; 13];
    for (place, name) in header
        .iter()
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
                let cells = Vec::from_iter(table.rows.iter().map(|row| row.cell(Some(place))));
                if other_columns::may_limit(name, &cells, &COLUMNS.concat(), header) {
                    return Err(format!(
                        "column {} is unknown, and seems meant to limit an exception. Only {} are read. Give it \
                         one of those names; or, if it limits nothing, add \"note\" to its heading.",
                        quoted(name),
                        list(COLUMNS.map(|names| names[0]), COLUMNS.len())
                    ));
                }
            }
        }
    }
    Ok(places)
}

fn terms(
    [
        trip_ids,
        vehicle,
        route,
        dates,
        from,
        to,
        reason,
        approver,
        public_reason,
        status,
        party,
        clause,
        hours,
    ]: [&str; 13],
    spelling: &Dates,
) -> Result<ExceptionTerms, String> {
    let waiver = waiver([status, party, clause, hours])?;
    let is_a_claim = waiver
        .as_ref()
        .is_some_and(|waiver| waiver.status == Decision::Claimed);
    for (name, text) in [("reason", reason), ("approver", approver)] {
        if text.is_empty() && !(is_a_claim && name == "approver") {
            return Err(format!(
                "the {name} is empty. Every exception needs a scope, a reason and an approver."
            ));
        }
    }
    let given = |text: &str| Some(text.to_owned()).filter(|text| !text.is_empty());
    let [first_date, last_date] = spelling.bounds([dates, from, to])?;
    let ids: Vec<&str> = trip_ids
        .split([';', ','])
        .map(str::trim)
        .filter(|id| !id.is_empty())
        .collect();
    let terms = ExceptionTerms {
        trip_ids: given(&ids.join(";")),
        vehicle: given(vehicle),
        route: given(route),
        first_date,
        last_date,
        reason: reason.into(),
        approver: approver.into(),
        public_reason: given(public_reason),
        waiver,
    };
    if terms.trip_ids.is_none()
        && vehicle.is_empty()
        && route.is_empty()
        && party.is_empty()
        && first_date.or(last_date).is_none()
    {
        return Err("the scope is empty. Give trip_ids, a vehicle, a route or dates.".into());
    }
    Ok(terms)
}

/// `None` for an exception that is approved, and has none of these limits.
fn waiver([status, party, clause, hours]: [&str; 4]) -> Result<Option<Waiver>, String> {
    let given = |text: &str| Some(text.to_owned()).filter(|text| !text.is_empty());
    let status = match status {
        "" => Decision::Approved,
        _ => Decision::from_name(&squash(status)).ok_or_else(|| {
            format!(
                "the status {} is not approved, claimed or rejected. Write one of those.",
                quoted(status)
            )
        })?,
    };
    let window = |text: String| {
        Window::parse(&text).ok_or_else(|| {
            format!(
                "time_of_day takes {}; not {}.",
                Window::FORMS,
                quoted(&text)
            )
        })
    };
    let waiver = Waiver {
        status,
        party: given(party),
        clause: given(clause),
        hours: given(hours)
            .map(window)
            .transpose()?
            .map(|own| (own.from_minute, own.minutes)),
    };
    let is_plain = status == Decision::Approved && [party, clause, hours] == [""; 3];
    Ok((!is_plain).then_some(waiver))
}
