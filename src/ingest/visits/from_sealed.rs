//! Takes visits back out of a sealed file, as they were before trips were compared.

use rusqlite::{Connection, Row};

use super::calls::{Call, Calls};
use crate::error::Result;
use crate::ingest::ledger::{Origin, stored_time};
use crate::model::archive::{Basis, Evidence};
use crate::model::visit::{Fault, StopRole};
use crate::store::rows;
use crate::store::statement::named;

pub fn calls(connection: &Connection) -> Result<Calls> {
    match connection.table_exists(None, "stop_visits")? {
        true => with_times(connection),
        false => without_times(connection),
    }
}

/// From a query's first two columns.
fn origin(row: &Row<'_>) -> rusqlite::Result<Origin> {
    Ok(Origin {
        source: row.get(0)?,
        line: row.get(1)?,
    })
}

/// Format 1 kept only each stop row's line and role.
fn without_times(connection: &Connection) -> Result<Calls> {
    let mut calls = Calls::default();
    let query = "SELECT t.source_id, t.source_line, s.source_line, role
                 FROM stop_rows AS s JOIN trips AS t USING (row_id) ORDER BY 1, 3";
    rows(connection, query, [], |row| {
        let role = named(row, 3, StopRole::from_name)?;
        let call = Call::untimed(row.get(2)?, role, Some(Fault::SealedWithoutTimes));
        calls.by_trip.entry(origin(row)?).or_default().push(call);
        Ok(())
    })?;
    Ok(calls)
}

fn with_times(connection: &Connection) -> Result<Calls> {
    let mut calls = Calls::default();
    rows(
        connection,
        "SELECT stop_id, coalesce(stop_name, '') FROM stops",
        [],
        |row| Ok(calls.stop(row.get_ref(0)?.as_str()?, row.get_ref(1)?.as_str()?)),
    )?;
    // The stops that only a timetable has are worked out afresh.
    let query = "SELECT t.source_id, t.source_line, v.source_line, role,
                        v.scheduled_departure_unix, v.actual_departure_unix,
                        v.scheduled_arrival_unix, v.actual_arrival_unix,
                        coalesce(stop_id, ''), coalesce(fault, ''), is_terminus, is_timepoint,
                        is_skipped, is_repeat, coalesce(basis, 'export'), coalesce(uncertainty_s, 0)
                 FROM stop_visits AS v JOIN trips AS t USING (row_id)
                 WHERE v.source_line NOT NULL ORDER BY visit_id";
    rows(connection, query, [], |row| {
        let time = |column| {
            row.get::<_, Option<i64>>(column)
                .map(|time| time.and_then(stored_time))
        };
        let call = Call {
            line: row.get(2)?,
            role: named(row, 3, StopRole::from_name)?,
            times: [time(4)?, time(5)?, time(6)?, time(7)?],
            stop: calls.stops.number(row.get_ref(8)?.as_str()?),
            fault: Fault::from_name(row.get_ref(9)?.as_str()?)
                .filter(|fault| !fault.is_of_the_trip()),
            is_terminus: row.get(10)?,
            is_timepoint: row.get(11)?,
            is_skipped: row.get(12)?,
            is_repeat: row.get(13)?,
            evidence: Evidence::new(named(row, 14, Basis::from_name)?, row.get(15)?),
        };
        calls.by_trip.entry(origin(row)?).or_default().push(call);
        Ok(())
    })?;
    Ok(calls)
}
