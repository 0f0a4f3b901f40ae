//! One scheduled trip that several buses ran counts once, by the bus that finished it.

use super::rules::excuse_times;
use crate::ingest::ledger::{Flag, Ledger, Row};
use crate::model::flag::Code;
use crate::model::id::{compare_folded, fold};
use crate::model::trip::{Field, Status};

/// Sets the other buses' rows apart. `ledger` is one export's.
pub fn settle(ledger: &mut Ledger) {
    if ledger.links.is_empty() {
        return;
    }
    let scheduled_trip = |(place, row): (usize, &Row)| {
        let id = &ledger.links.get(&row.origin())?.scheduled_trip_id;
        (!id.is_empty() && row.declared != Some(Status::NotInService))
            .then_some(((row.day?, fold(id)), place))
    };
    let mut linked: Vec<_> = ledger
        .rows
        .iter()
        .enumerate()
        .filter_map(scheduled_trip)
        .collect();
    linked.sort_unstable();
    let mut handed_over: Vec<usize> = Vec::new();
    for same_id in linked
        .chunk_by(|a, b| a.0 == b.0)
        .filter(|rows| rows.len() > 1)
    {
        let mut places: Vec<usize> = same_id.iter().map(|&(_, place)| place).collect();
        let row = |place: &usize| &ledger.rows[*place];
        places.sort_by_key(|place| progress(row(place)));
        let is_pair = places.len() == 2;
        for legs in places.chunk_by(|a, b| is_one_run(row(a), row(b), is_pair)) {
            let finisher = row(&legs[legs.len() - 1]);
            handed_over.extend(
                legs.iter()
                    .filter(|leg| compare_folded(&row(leg).trip_id, &finisher.trip_id).is_ne()),
            );
        }
    }
    for place in handed_over {
        let id = ledger.links[&ledger.rows[place].origin()]
            .scheduled_trip_id
            .clone();
        ledger.amend(place, |row, flags| {
            row.declared = Some(Status::NotInService);
            flags.retain(|flag| !matches!(flag.code, Code::ShortOfLastStop | Code::MayStopShort));
            flags.push(Flag::new(
                Code::HandedOver,
                Some(Field::ScheduledTripId),
                &id,
            ));
            excuse_times(flags);
        });
    }
}

/// The last in this order finished the trip: it was due in last, and then set out last.
fn progress(row: &Row) -> impl Ord {
    let arrived = row.time(Field::ActualArrival);
    (
        row.time(Field::ScheduledArrival),
        row.declared.is_none(),
        row.time(Field::ActualDeparture).or(arrived),
        arrived,
        &row.trip_id,
    )
}

/// A trip that the timetable repeats at a headway has one id for many runs, so the scheduled times must meet too.
fn is_one_run(earlier: &Row, later: &Row, is_pair: bool) -> bool {
    let meet = |from, to| {
        earlier
            .time(from)
            .is_some_and(|time| Some(time) == later.time(to))
    };
    meet(Field::ScheduledArrival, Field::ScheduledArrival)
        || meet(Field::ScheduledDeparture, Field::ScheduledDeparture)
        || (is_pair && meet(Field::ScheduledArrival, Field::ScheduledDeparture))
}
