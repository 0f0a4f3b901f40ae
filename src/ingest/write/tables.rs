//! The smaller tables, written through SQLite in key order so that equal input gives equal bytes.

use std::collections::BTreeMap;

use rusqlite::Connection;

use super::derived::Derived;
use crate::error::Result;
use crate::ingest::ledger::Ledger;
use crate::ingest::settled::Settled;
use crate::model::flag::Code;
use crate::model::trip::Status;
use crate::store::insert;

pub fn write(settled: &Settled, derived: &Derived, connection: &Connection) -> Result<()> {
    row_findings(settled, connection)?;
    skipped_lines(&settled.ledger, connection)?;
    look_ups(&settled.ledger, derived, connection)?;
    disclosures(settled, connection)
}

fn row_findings(settled: &Settled, connection: &Connection) -> Result<()> {
    let rows = &settled.ledger.rows;
    let trip_id = |place: usize| Some(rows[place].trip_id.as_str()).filter(|id| !id.is_empty());
    let with_flags = (0..rows.len())
        .filter(|&place| rows[place].first_flag.is_some() || rows[place].status == Status::Flagged);
    let flags = with_flags.flat_map(|place| {
        (1..).zip(settled.flags(place)).map(move |(number, flag)| {
            let column = flag.field.map(|field| field.name());
            (
                place + 1,
                number,
                trip_id(place),
                flag.code.name(),
                flag.severity.name(),
                column,
                flag.text.to_string(),
            )
        })
    });
    insert(connection, "flags", flags)?;
    insert(
        connection,
        "rules",
        Code::ALL
            .iter()
            .map(|code| (code.name(), code.severity().name(), code.explanation())),
    )?;
    let duplicates = settled.resolution.duplicates.iter();
    let duplicates = duplicates.map(|&(copy, kept)| {
        (
            copy + 1,
            trip_id(copy as usize),
            kept + 1,
            trip_id(kept as usize),
        )
    });
    insert(connection, "duplicates", duplicates)?;
    insert(
        connection,
        "corrections",
        settled
            .resolution
            .corrections
            .iter()
            .map(|(old, new)| (old + 1, new + 1)),
    )
}

fn skipped_lines(ledger: &Ledger, connection: &Connection) -> Result<()> {
    let skipped = ledger
        .skipped
        .iter()
        .map(|run| (run.source, run.line, run.line_count, run.kind.name(), ""));
    insert(connection, "skipped_lines", skipped)
}

fn look_ups(ledger: &Ledger, derived: &Derived, connection: &Connection) -> Result<()> {
    let labels: BTreeMap<_, _> = ledger
        .labels
        .iter()
        .map(|((route, label), rows)| ((*route, label.as_str()), *rows))
        .collect();
    let routes = ledger.routes.iter().map(|(route, id)| {
        let own = labels.range((route, "")..(route + 1, ""));
        let label = own
            .rev()
            .max_by_key(|(_, rows)| **rows)
            .map(|((_, label), _)| *label);
        let before = |route: u32| ledger.rows.partition_point(|row| row.route < route);
        (route, id, label, before(route) + 1, before(route + 1))
    });
    insert(connection, "routes", routes)?;
    insert(
        connection,
        "route_labels",
        labels
            .iter()
            .map(|((route, label), rows)| (route, label, rows)),
    )?;
    let vehicles = ledger
        .vehicles
        .iter()
        .map(|(number, plate)| (number, plate, derived.overlap_pairs[number as usize]));
    insert(connection, "vehicles", vehicles)?;
    insert(connection, "devices", ledger.devices.iter())?;

    insert(connection, "observations", derived.observations.rows())?;
    insert(connection, "unplaced", derived.counts.unplaced())
}

fn disclosures(settled: &Settled, connection: &Connection) -> Result<()> {
    let coverage = &settled.coverage;
    let exceptions = (1..)
        .zip(&coverage.exceptions)
        .zip(&coverage.row_counts)
        .map(|((id, exception), rows)| {
            let terms = &exception.terms;
            let [first, last] =
                [terms.first_date, terms.last_date].map(|day| day.map(|day| day.to_string()));
            let source = exception.source;
            let line = exception.line;
            (
                id,
                source,
                line,
                &terms.trip_ids,
                &terms.vehicle,
                &terms.route,
                first,
                last,
                &terms.reason,
                &terms.approver,
                rows,
            )
        });
    insert(connection, "exceptions", exceptions)?;
    let public = (1_u32..).zip(&coverage.exceptions);
    let public =
        public.filter_map(|(id, exception)| Some((id, exception.terms.public_reason.as_ref()?)));
    insert(connection, "public_reasons", public)?;
    insert(
        connection,
        "exception_sets",
        coverage
            .sets
            .iter()
            .flat_map(|(ids, set)| ids.iter().map(move |id| (set, id))),
    )?;
    insert(
        connection,
        "notes",
        settled
            .notes
            .iter()
            .map(|note| (note.source, note.line, &note.text)),
    )
}
