//! Takes sources back out of a sealed file, as they were before rows were compared.

use nonmax::{NonMaxI16, NonMaxU16};
use rusqlite::Connection;

use super::exceptions::{Exception, ExceptionTerms};
use super::ledger::{Flag, Ledger, Link, Origin, Row, SkippedLine, stored_day, stored_time};
use super::notes::Note;
use crate::error::Result;
use crate::model::contract::dealings::{Decision, Waiver};
use crate::model::day::Day;
use crate::model::flag::{Code, Severity};
use crate::model::trip::{Field, Status};
use crate::store::public_reasons;
use crate::store::row;
use crate::store::rows;
use crate::store::statement::named;

/// Empty for NULL.
fn text<'a>(row: &'a rusqlite::Row<'_>, column: usize) -> rusqlite::Result<&'a str> {
    Ok(row.get_ref(column)?.as_str_or_null()?.unwrap_or_default())
}

/// Every export in the file.
pub fn ledger(connection: &Connection) -> Result<Ledger> {
    let mut ledger = Ledger::default();
    add_trips(connection, &mut ledger)?;
    add_labels(connection, &mut ledger)?;
    ledger.skipped = skipped_lines(connection)?;
    ledger.calls = super::visits::from_sealed::calls(connection)?;
    if connection.table_exists(None, "trip_links")? {
        add_links(connection, &mut ledger)?;
    }
    Ok(ledger)
}

/// Each with its row's id. Two codes are left out, to be worked out afresh with the new rows and timetable.
fn flags(connection: &Connection) -> rusqlite::Result<Vec<(i64, Flag)>> {
    let query = "SELECT row_id, code, severity, column_name, iif(code = 'malformed_row', '', raw_text) FROM flags
                 WHERE code NOT IN ('conflicting_trip_id', 'short_of_timetable')
                 ORDER BY row_id, flag_no";
    rows(connection, query, [], |row| {
        let flag = Flag::new(
            named(row, 1, Code::from_name)?,
            Field::from_name(text(row, 3)?),
            text(row, 4)?,
        );
        Ok((
            row.get::<_, i64>(0)?,
            flag.with_severity(named(row, 2, Severity::from_name)?),
        ))
    })
}

fn add_trips(connection: &Connection, ledger: &mut Ledger) -> Result<()> {
    let mut all_flags = flags(connection)?.into_iter().peekable();
    let mut flags = Vec::new();
    let query = "SELECT scheduled_departure_unix, actual_departure_unix, scheduled_arrival_unix, actual_arrival_unix,
                        row_id, trip_id, service_date, route_id, vehicle_plate, device_id, utc_offset_min,
                        booked_seats, capacity, source_id, source_line, declared
                 FROM trips ORDER BY row_id";
    rows(connection, query, [], |row| {
        let row_id: i64 = row.get(4)?;
        while let Some((_, flag)) = all_flags.next_if(|&(of_row, _)| of_row <= row_id) {
            flags.push(flag);
        }
        let time = |column| {
            row.get::<_, Option<i64>>(column)
                .map(|time| time.and_then(stored_time))
        };
        let seats = |column| {
            row.get::<_, Option<u16>>(column)
                .map(|seats| seats.and_then(NonMaxU16::new))
        };
        let trip = Row {
            trip_id: text(row, 5)?.into(),
            times: [time(0)?, time(1)?, time(2)?, time(3)?],
            day: Day::parse(text(row, 6)?).and_then(stored_day),
            route: ledger.routes.number(text(row, 7)?),
            vehicle: ledger.vehicles.number(text(row, 8)?),
            device: ledger.devices.number(text(row, 9)?),
            offset_min: row.get::<_, Option<i16>>(10)?.and_then(NonMaxI16::new),
            booked_seats: seats(11)?,
            capacity: seats(12)?,
            source: row.get(13)?,
            line: row.get(14)?,
            declared: Status::from_name(text(row, 15)?),
            status: Status::Clean,
            first_flag: None,
        };
        ledger.push(trip, &mut flags);
        Ok(())
    })?;
    Ok(())
}

fn add_labels(connection: &Connection, ledger: &mut Ledger) -> Result<()> {
    let query = "SELECT route_id, l.route_label, row_count FROM route_labels AS l JOIN routes USING (route_no)";
    rows(connection, query, [], |row| {
        let route = ledger.routes.number(text(row, 0)?);
        ledger
            .labels
            .insert((route, text(row, 1)?.into()), row.get::<_, u32>(2)?.into());
        Ok(())
    })?;
    Ok(())
}

fn skipped_lines(connection: &Connection) -> rusqlite::Result<Vec<SkippedLine>> {
    let query = "SELECT source_id, source_line, line_count, kind FROM skipped_lines";
    rows(connection, query, [], row::read)
}

fn add_links(connection: &Connection, ledger: &mut Ledger) -> Result<()> {
    let query = "SELECT source_id, source_line, scheduled_trip_id, stop_id
                 FROM trip_links JOIN trips USING (row_id)";
    rows(connection, query, [], |row| {
        let origin = Origin {
            source: row.get(0)?,
            line: row.get(1)?,
        };
        let link = Link {
            scheduled_trip_id: text(row, 2)?.into(),
            stop_id: text(row, 3)?.into(),
        };
        ledger.links.insert(origin, link);
        Ok(())
    })?;
    Ok(())
}

pub fn exceptions(connection: &Connection, source: u16) -> Result<Vec<Exception>> {
    let mut public = public_reasons::read(connection)?;
    let mut all = Vec::new();
    for (table, is_waiver) in [("exceptions", false), ("waivers", true)] {
        if !connection.table_exists(None, table)? {
            continue;
        }
        let query = format!("SELECT * FROM {table} WHERE source_id = ? ORDER BY exception_id");
        all.extend(rows(connection, &query, [source], |row| {
            let day = |column| {
                row.get::<_, Option<String>>(column)
                    .map(|text| Day::parse(&text?))
            };
            let waiver = || -> rusqlite::Result<Waiver> {
                Ok(Waiver {
                    status: named(row, "status", Decision::from_name)?,
                    party: row.get("party")?,
                    clause: row.get("clause")?,
                    hours: Option::zip(row.get("from_minute")?, row.get("minutes")?),
                })
            };
            let terms = ExceptionTerms {
                trip_ids: row.get("trip_ids")?,
                vehicle: row.get("vehicle_plate")?,
                route: row.get("route_id")?,
                first_date: day("first_date")?,
                last_date: day("last_date")?,
                reason: row.get("reason")?,
                approver: row.get("approver")?,
                public_reason: public.remove(&row.get::<_, u32>("exception_id")?),
                waiver: is_waiver.then(waiver).transpose()?,
            };
            Ok(Exception {
                source,
                line: row.get("source_line")?,
                terms,
            })
        })?);
    }
    Ok(all)
}

pub fn notes(connection: &Connection, source: u16) -> Result<Vec<Note>> {
    let query = "SELECT source_line, note FROM notes WHERE source_id = ? ORDER BY source_line";
    Ok(rows(connection, query, [source], |row| {
        Ok(Note {
            source,
            line: row.get(0)?,
            text: row.get(1)?,
        })
    })?)
}
