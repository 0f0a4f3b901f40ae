//! Each visit belongs to a trip and has the status that its times allow, and the visits account for their exports' rows.

use foldhash::{HashMap, HashSet};
use rusqlite::Connection;

use super::mismatch::{Proved, mismatch, require};
use super::scan::{Contents, RowByRow, each_batch, each_row, place_of};
use super::trips::Export;
use crate::model::archive::Basis;
use crate::model::capability::{STOPS, WHOLE_TRIPS};
use crate::model::trip::Status;
use crate::model::visit::{Fault, ID_SPAN, StopRole, VisitStatus};
use crate::store::derive::visit;
use crate::store::pages::read::Values;

const TABLE: &str = "stop_visits";

struct Visit {
    id: i64,
    status: VisitStatus,
    source_id: i64,
    has_line: bool,
    /// It counts towards waits, if nothing else.
    is_seen: bool,
}

pub fn check(contents: &Contents<'_>, connection: &Connection, export: &Export) -> Proved {
    if contents.meta.count("format_version") == 1 {
        return Ok(());
    }
    let mut stops = HashSet::<Box<[u8]>>::default();
    each_row(connection, "stops", "stop_id", |row| {
        Ok(_ = stops.insert(row.get_ref(0)?.as_bytes()?.into()))
    })?;
    let [visit_leaves, direction_leaves] =
        [TABLE, "trip_directions"].map(|table| contents.leaves(table));
    let visit_leaves = visit_leaves?;
    let direction_leaves = direction_leaves?;
    let mut directed = RowByRow::new(contents.scan(
        "trip_directions",
        &direction_leaves,
        |values| Ok(values.integer()),
    ));

    let mut by_status = [0_u64; VisitStatus::ALL.len()];
    let mut lines_by_source = HashMap::<i64, i64>::default();
    let mut trips_by_length = [0_u64; 2];
    let mut last_id = 0;
    let mut has_stops = false;
    each_batch(
        contents.scan(TABLE, &visit_leaves, |values| {
            Visit::read(values, &stops, export)
        }),
        |visits| {
            for visit in visits {
                let order = visit.id % ID_SPAN;
                require!(
                    order == 1 || visit.id == last_id + 1,
                    TABLE,
                    "the visit before {} is missing",
                    visit.id
                );
                if order == 1 {
                    let row_id = visit.id / ID_SPAN;
                    require!(
                        directed.next_if(|id| *id == Some(row_id))?.is_some(),
                        "trip_directions",
                        "row {row_id} of trips is missing"
                    );
                }
                last_id = visit.id;
                has_stops |= visit.is_seen;
                trips_by_length[0] += u64::from(order == 1);
                trips_by_length[1] += u64::from(order == 3);
                by_status[visit.status as usize] += 1;
                *lines_by_source.entry(visit.source_id).or_default() += i64::from(visit.has_line);
            }
            Ok(())
        },
    )?;
    require!(
        directed.next_if(|_| true)?.is_none(),
        "trip_directions",
        "there is a row that has no visits"
    );

    for (status, visits) in VisitStatus::ALL.iter().zip(by_status) {
        contents.require_meta(
            &format!("{status}_visit_count"),
            Some(visits).filter(|&visits| visits > 0),
        )?;
    }
    contents.require_capability(STOPS, has_stops)?;
    contents.require_capability(
        WHOLE_TRIPS,
        has_stops && 2 * trips_by_length[1] > trips_by_length[0],
    )?;
    each_row(
        connection,
        "sources",
        "source_id, kind = 'trips', rows_read, trip_count",
        |row| {
            let id: i64 = row.get(0)?;
            let accounted = lines_by_source.get(&id).copied().unwrap_or(row.get(3)?);
            require!(
                !row.get::<_, bool>(1)? || row.get::<_, i64>(2)? == accounted,
                "sources",
                "rows_read of source {id} is not what trips or stop_visits gives"
            );
            Ok(())
        },
    )
}

impl Visit {
    /// In the column order of `migrations/`.
    fn read(values: &mut Values<'_>, stops: &HashSet<Box<[u8]>>, export: &Export) -> Proved<Self> {
        fn named<T>(text: Option<&[u8]>, names: &[&str], all: &[T]) -> Option<T>
        where
            T: Copy,
        {
            Some(
                all[names
                    .iter()
                    .position(|name| Some(name.as_bytes()) == text)?],
            )
        }

        let id = values.integer().unwrap_or_default();
        require!(
            values.text().is_none_or(|stop| stops.contains(stop)),
            "stops",
            "the stop of visit {id} is missing"
        );
        let call_no = values.integer();
        let [due_out, left, due_in, arrived] = [(); 4].map(|()| values.integer());
        let status = named(values.text(), VisitStatus::NAMES, VisitStatus::ALL);
        let fault = values
            .text()
            .map(|text| named(Some(text), Fault::NAMES, Fault::ALL));
        let basis = values
            .text()
            .map(|text| named(Some(text), Basis::NAMES, Basis::ALL));
        let [_, is_skipped, is_repeat] = [(); 3].map(|()| values.integer() == Some(1));
        let role = named(values.text(), StopRole::NAMES, StopRole::ALL);
        let [_, source_id, line, uncertainty_s] = [(); 4].map(|()| values.integer());
        let (Some(status), Some(&(trip, trip_source)), Some(_)) =
            (status, export.for_visits.get(place_of(id / ID_SPAN)), role)
        else {
            mismatch!(
                TABLE,
                "visit {id} is of no row of trips, or has no known status or role"
            );
        };
        let is_seen = left.or(arrived).is_some();
        let derived = |declared| {
            let visit = visit::Visit {
                trip,
                declared,
                is_repeat,
                is_skipped,
                has_fault: fault.is_some(),
                is_seen,
            };
            visit.status()
        };
        // A flagged trip's status does not show what was declared of it.
        let may_be_declared = |own: &Status| trip == *own || trip == Status::Flagged;
        let declared = [Status::Cancelled, Status::NotInService]
            .into_iter()
            .filter(may_be_declared);
        let fits = [None]
            .into_iter()
            .chain(declared.map(Some))
            .any(|declared| derived(declared) == status)
            && fault != Some(None)
            && (status != VisitStatus::Clean || due_out.or(due_in).is_some());
        require!(
            fits,
            TABLE,
            "visit {id} is {status}, which is not what its times and its trip give"
        );
        require!(
            basis.is_some() == is_seen
                && basis != Some(None)
                && uncertainty_s.is_some_and(|seconds| seconds >= 0)
                    == (basis > Some(Some(Basis::Export)))
                && source_id == Some(trip_source.into())
                && (Some(1)..=Some(id % ID_SPAN)).contains(&call_no)
                && (line.is_some() || !is_seen),
            TABLE,
            "the basis, source, line or call_no of visit {id} is not one that ingest writes"
        );
        Ok(Self {
            id,
            status,
            source_id: trip_source.into(),
            has_line: line.is_some(),
            is_seen: status == VisitStatus::Clean || fault == Some(Some(Fault::HeadwayOnly)),
        })
    }
}
