//! Sums over many visits to stops, in one pass. SQLite still chooses the visits, but would take five sorts to sum them.

mod counted;
mod gaps;
mod quantiles;
mod timed;
mod visit;

use rusqlite::Rows;

use self::counted::Counted;
use self::gaps::Gaps;
use self::timed::Timed;
use self::visit::{Absent, Texts, Visit};
use crate::model::visit::StopWindow;
use crate::store::cache::stand_in::StandIn;

/// Each has its files in sql/stops/, which say what it is.
#[derive(Clone, Copy, PartialEq)]
pub enum Measure {
    Counted,
    Timed,
    Gaps,
}

pub struct Request {
    pub is_one_route: bool,
    pub is_stop_named: bool,
    pub window: StopWindow,
}

/// `rows` are those of sql/stops/each_visit.sql, and `absent` those of each_absent.sql. Gives a stand-in for each of `measures`.
pub fn tally<const N: usize>(
    mut rows: Rows<'_>,
    absent: Option<Rows<'_>>,
    measures: [Measure; N],
    request: &Request,
) -> rusqlite::Result<[StandIn; N]> {
    let mut texts = Texts::default();
    let mut counted = Counted::default();
    let mut timed = Timed::default();
    let mut gaps = Gaps::default();
    if let Some(mut absent) = absent {
        while let Some(row) = absent.next()? {
            gaps.add_absent(Absent::read(row, &mut texts)?);
        }
    }
    let mut before: Option<Visit> = None;
    while let Some(row) = rows.next()? {
        let trip = before.as_ref().map(|visit| visit.trip);
        let visit = Visit::read(row, trip, &mut texts, request.is_one_route)?;
        for measure in measures {
            match (measure, &before) {
                (Measure::Counted, _) => counted.add(&visit, request.window),
                (Measure::Gaps, _) => gaps.add(&visit, request.is_stop_named),
                (Measure::Timed, Some(before)) if before.trip.row_id == visit.trip.row_id => {
                    timed.add(before, &visit);
                }
                (Measure::Timed, _) => {}
            }
        }
        before = Some(visit);
    }
    Ok(measures.map(|measure| match measure {
        Measure::Counted => counted.finish(&texts),
        Measure::Timed => timed.finish(&texts),
        Measure::Gaps => gaps.finish(&texts),
    }))
}
