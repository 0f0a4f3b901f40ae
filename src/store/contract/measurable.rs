//! A clause that the file cannot measure would come to zero, and look like good service.

use super::File;
use crate::error::Result;
use crate::model::capability::{
    CANCELLATIONS, DEPARTURES, DERIVED, SERVICE_DELIVERED, STOPS, VEHICLES, WHOLE_TRIPS,
};
use crate::model::contract::Contract;
use crate::model::contract::clause::{Breach, Clause, End, Subject, Unmeasured};
use crate::model::day::DateRange;
use crate::model::kept::KM;
use crate::model::words::quoted;
use crate::store::source::SourceKind;

/// `dates` are those of the file's on which it holds.
pub fn check(
    file: &File<'_>,
    contract: &Contract,
    clause: &Clause,
    dates: DateRange,
) -> Result<()> {
    let obstacle = of_stops(file, clause)?
        .or(of_distance(file, clause)?)
        .or_else(|| of_archive(file, clause))
        .or_else(|| of_export(file, clause))
        .map(String::from)
        .or_else(|| of_timetable(file, contract, clause, dates));
    obstacle.map_or(Ok(()), |why| {
        Err(contract.fault(
            clause.line,
            format!(
                "clause {} cannot be measured: {why}, or remove the clause.",
                quoted(&clause.id)
            ),
        ))
    })
}

fn of_stops(file: &File<'_>, clause: &Clause) -> Result<Option<&'static str>> {
    const HAS_TIMEPOINTS: &str = "SELECT EXISTS (SELECT 1 FROM stop_visits WHERE is_timepoint)";
    let capabilities = file.meta.capabilities();
    Ok(if !clause.subject.is_of_visits() {
        None
    } else if !capabilities.has(STOPS) || !capabilities.has(WHOLE_TRIPS) {
        Some("the export does not have a row for each stop along the way. Ingest one that has")
    } else if clause.timepoints_only
        && !file
            .connection
            .query_row(HAS_TIMEPOINTS, [], |row| row.get::<_, bool>(0))?
    {
        Some(
            "neither the export nor a timetable marks any stop as a timepoint. Ingest one that does",
        )
    } else {
        None
    })
}

fn of_distance(file: &File<'_>, clause: &Clause) -> Result<Option<&'static str>> {
    if !clause.subject.is_by_km() {
        return Ok(None);
    }
    const HAS_KM: &str = "SELECT EXISTS (SELECT 1 FROM kept_values JOIN kept_columns USING (column_no) WHERE name = ? AND thousandths > 0)";
    let has_km: bool = file.connection.query_row(HAS_KM, [KM], |row| row.get(0))?;
    Ok((!has_km).then_some(
        "no trip has a distance. Ingest with --keep COLUMN=km, or with a --lookup that has the columns route and km",
    ))
}

fn of_archive(file: &File<'_>, clause: &Clause) -> Option<&'static str> {
    let counts_unseen = clause.counts(Breach::Absent)
        || clause.counts(Breach::Unmeasured)
        || clause.unmeasured == Unmeasured::Against;
    (counts_unseen && file.meta.capabilities().has(DERIVED)).then_some(
        "a trip that a realtime archive did not see may only have fallen in a gap in the \
         recording. Ingest an export",
    )
}

fn of_export(file: &File<'_>, clause: &Clause) -> Option<&'static str> {
    let capabilities = file.meta.capabilities();
    if (clause.reads() == Some(End::Departure) || clause.grace_ppm.is_some())
        && !capabilities.has(DEPARTURES)
    {
        Some("the export has no scheduled and actual departures. Ingest one that has")
    } else if clause.subject == Subject::BusDay && !capabilities.has(VEHICLES) {
        Some("the export names no vehicles. Ingest one that does")
    } else if (clause.needs_cancellations() || clause.counts_listed_buses())
        && !capabilities.has(CANCELLATIONS)
        && !has_statuses(file)
    {
        Some(
            "not every export marks cancellations, and a trip with no arrival is unobserved, not \
             cancelled. Ingest exports with a status column",
        )
    } else {
        None
    }
}

/// Every export has a column that could say "cancelled". In a good month, none does.
fn has_statuses(file: &File<'_>) -> bool {
    let mut exports = file
        .sources
        .iter()
        .filter(|source| source.kind == SourceKind::Trips);
    exports.all(|source| source.notes().could_mark_cancellations)
}

fn of_timetable(
    file: &File<'_>,
    contract: &Contract,
    clause: &Clause,
    dates: DateRange,
) -> Option<String> {
    if !clause.counts(Breach::Absent) {
        return None;
    }
    if !file.meta.capabilities().has(SERVICE_DELIVERED) {
        return Some(
            "a trip that the export left out shows only against a timetable. Ingest with --gtfs"
                .into(),
        );
    }
    let mut names = clause
        .limits
        .conditions
        .iter()
        .map(|condition| condition.name.as_str());
    if let Some(name) = names.find(|name| !["route", "date", &contract.party.value].contains(name))
    {
        return Some(format!(
            "a trip that is absent from the export has no {}. Limit it by route instead",
            quoted(name)
        ));
    }
    // A night trip may have the date before or after its service day.
    let end = |key, slack| file.meta.day(key).map(|day| day.plus(slack));
    let compared = end("feed_first_compared_date", -1).zip(end("feed_last_compared_date", 1));
    let is_covered = compared.is_some_and(|(from, to)| from <= dates.from && dates.to <= to);
    (!is_covered).then(|| {
        format!(
            "the timetable does not cover all of {dates}. Ingest one that does, limit the clause \
             with from and to"
        )
    })
}
