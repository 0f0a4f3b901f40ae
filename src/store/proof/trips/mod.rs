//! All that is derived from `trips`, proved in one pass over its rows, and a second for the overlaps.

mod cache;
mod exceptions;
mod flags;
mod kept;
mod look_ups;
mod overlaps;
mod route_days;
mod row;
mod totals;

use rusqlite::Connection;

use self::cache::CacheProof;
use self::exceptions::Exceptions;
use self::flags::Flags;
use self::kept::Kept;
use self::look_ups::{LookUps, Route};
use self::overlaps::Stretches;
use self::route_days::check_table;
use self::row::Dates;
use self::totals::Totals;
use super::mismatch::{Proved, require};
use super::scan::{Contents, each_batch};
use crate::model::capability::SERVICE_DELIVERED;
use crate::model::trip::Status;
use crate::store::derive::observations::Observations;
use crate::store::derive::trip::Trip;

/// What the timetable's matches are held against.
pub struct Export {
    pub routes: Vec<Route>,
    /// Each row's status, or `None` if it has no date. Empty in a file with no timetable.
    pub dated_statuses: Vec<Option<Status>>,
    /// Each row's status and source. Empty in a file with no visits.
    pub for_visits: Vec<(Status, u16)>,
}

pub fn check(contents: &Contents<'_>, connection: &Connection) -> Proved<Export> {
    let look_ups = LookUps::read(connection)?;
    let mut exceptions = Exceptions::read(connection, &look_ups)?;
    let mut flag_query = Flags::prepare(connection)?;
    let mut flags = Flags::read(&mut flag_query, contents.policy.rows.odd_offset)?;
    let mut cache = CacheProof::new(connection);
    let kept = Kept::read(contents, connection, &look_ups)?;
    let mut kept_rows = kept.rows(contents);
    let mut totals = Totals::new(&look_ups, &contents.policy);
    let mut observations = Observations::default();
    let mut stretches = Stretches::default();
    let mut dated_statuses = Vec::new();
    let mut for_visits = Vec::new();
    let has_visits = contents.meta.visit_counts().next().is_some();
    let is_compared = contents.meta.capabilities().has(SERVICE_DELIVERED);
    let mut last = Position::default();

    let leaves = contents.leaves("trips")?;
    let scan = contents.scan("trips", &leaves, {
        let look_ups = &look_ups;
        let mut dates = Dates::default();
        move |values| Trip::read(values, look_ups, &mut dates)
    });
    each_batch(scan, |mut trips| {
        for trip in &mut trips {
            last = last.advance_to(trip)?;
            trip.has_assumed_offset = flags.check_row(trip)?.has_assumed_offset;
            exceptions.check_row(trip)?;
            totals.add(trip);
            observations.add(trip);
            stretches.add(trip);
            for_visits.extend(has_visits.then_some((trip.status, trip.source_id)));
            if is_compared {
                dated_statuses.push(trip.day.map(|_| trip.status));
            }
        }
        cache.check_rows(
            &trips,
            &kept.check_rows(&trips, &mut kept_rows)?,
            kept.width(),
        )
    })?;
    flags.finish()?;
    cache.finish()?;
    require!(
        kept_rows.next_if(|_| true)?.is_none(),
        "kept_trips",
        "there are rows that trips lacks"
    );
    totals.check(contents, connection, &look_ups)?;
    exceptions.check_counts()?;
    overlaps::check(contents, &leaves, &stretches, &look_ups, &mut observations)?;
    let columns = "overlaps_earlier, overlaps_elsewhere, shared_slots";
    check_table(connection, "observations", columns, observations.rows())?;
    Ok(Export {
        routes: look_ups.route_ranges,
        dated_statuses,
        for_visits,
    })
}

/// What orders the rows. A row that lacks any part comes before those that have it.
#[derive(Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Position {
    route_no: u32,
    day_no: i32,
    first_scheduled: Option<u32>,
    row_id: i64,
}

impl Position {
    /// Answers find a date's rows by binary search, which holds only in this order.
    #[inline]
    fn advance_to(self, trip: &Trip) -> Proved<Self> {
        let next = Self {
            route_no: trip.route_no,
            day_no: trip.day_no(),
            first_scheduled: trip.first_scheduled(),
            row_id: trip.row_id,
        };
        require!(
            next.row_id == self.row_id + 1,
            "trips",
            "row {} stands where row {} should",
            next.row_id,
            self.row_id + 1
        );
        require!(
            self < next,
            "trips",
            "row {} is out of the order of route, date and scheduled time",
            next.row_id
        );
        Ok(next)
    }
}
