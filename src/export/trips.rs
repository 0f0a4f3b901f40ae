//! Rows of every status as a table, with a column for each kept one.

use super::cell::{self, Cell, Column, Failure, Kind, Sink};
use super::target::{Target, Written, notes};
use super::trip_stream;
use crate::answer::context::{CallOptions, Context, read};
use crate::answer::envelope::ask;
use crate::answer::page::Page;
use crate::answer::refusal::Outcome;
use crate::model::kept::thousandths;
use crate::questions::scope::dimension::Dimension;
use crate::questions::scope::selection::Selection;
use crate::questions::trips::detail::Detail;
use crate::questions::trips::list::ListTrips;
use crate::store::dataset::Dataset;
use crate::store::kept::KeptColumn;

fn own_columns(time: Kind) -> Vec<Column> {
    cell::columns(&[
        ("row_id", Kind::Whole),
        ("trip_id", Kind::Text),
        ("service_date", Kind::Date),
        ("route_id", Kind::Text),
        ("status", Kind::Text),
        ("vehicle_plate", Kind::Text),
        ("device_id", Kind::Text),
        ("scheduled_departure", time),
        ("actual_departure", time),
        ("scheduled_arrival", time),
        ("actual_arrival", time),
        ("utc_offset_min", Kind::Whole),
        ("departure_delay_s", Kind::Whole),
        ("arrival_delay_s", Kind::Whole),
        ("is_late", Kind::Truth),
        ("booked_seats", Kind::Whole),
        ("capacity", Kind::Whole),
        ("flags", Kind::Text),
        ("exception_ids", Kind::Text),
        ("source", Kind::Text),
        ("source_line", Kind::Whole),
    ])
}

/// Whether [`write`] could have written `header`, of a file that keeps the columns `kept`.
pub fn is_header(header: &[&str], kept: &[&str]) -> bool {
    let own = own_columns(Kind::Instant);
    let is_kept = |name: &&str| kept.contains(name) || name.starts_with("kept_");
    header
        .split_at_checked(own.len())
        .is_some_and(|(first, rest)| {
            own.iter().map(|column| &column.name).eq(first) && rest.iter().all(is_kept)
        })
}

pub fn write(data: &Dataset, selection: Selection, target: &Target<'_>) -> Outcome<Written> {
    let mut columns = own_columns(time_kind(data));
    let kinds = |cx: &Context<'_>| {
        data.kept
            .iter()
            .map(|column| Ok(kind_of(cx, column)?))
            .collect()
    };
    let kinds: Vec<Kind> = read(data, &CallOptions::bulk(), data.policy, Page::WHOLE, kinds)?.0;
    for (kept, &kind) in data.kept.iter().zip(&kinds) {
        let is_taken = columns.iter().any(|column| column.name == kept.name);
        columns.push(Column {
            name: if is_taken {
                format!("kept_{}", kept.name)
            } else {
                kept.name.clone()
            },
            kind,
        });
    }
    each_trip(data, selection, target, "Trips", &columns, |trip, sink| {
        let [due_out, left, due_in, arrived] = trip.moments();
        let flags = trip.flags.join(", ");
        let exception_ids = trip
            .exception_ids
            .iter()
            .map(u32::to_string)
            .collect::<Vec<_>>()
            .join(", ");
        let own = [
            Cell::Whole(trip.row_id),
            Cell::text(trip.trip_id.as_deref()),
            Cell::date(trip.service_date.as_deref()),
            Cell::text(trip.route_id.as_deref()),
            Cell::Text(trip.status.name()),
            Cell::text(trip.vehicle_plate.as_deref()),
            Cell::text(trip.device_id.as_deref()),
            Cell::time(due_out),
            Cell::time(left),
            Cell::time(due_in),
            Cell::time(arrived),
            Cell::whole(due_out.or(due_in).and_then(|moment| moment.offset_min)),
            Cell::whole(
                due_out
                    .zip(left)
                    .map(|(due, left)| left.unix_s - due.unix_s),
            ),
            Cell::whole(trip.arrival_delay_s),
            trip.is_late.map_or(Cell::Empty, Cell::Truth),
            Cell::whole(trip.booked_seats),
            Cell::whole(trip.capacity),
            Cell::text(Some(&flags)),
            Cell::text(Some(&exception_ids)),
            Cell::Text(&trip.source),
            Cell::Whole(trip.source_line.into()),
        ];
        let kept = data.kept.iter().zip(&kinds).map(|(column, kind)| {
            match (trip.kept_value(&column.name), kind) {
                (Some(value), Kind::Real) => thousandths(value)
                    .map_or(Cell::Empty, |number| Cell::Real(number as f64 / 1000.0)),
                (value, _) => Cell::text(value),
            }
        });
        sink.row(&own.into_iter().chain(kept).collect::<Vec<_>>())
            .map(|()| true)
    })
}

pub fn time_kind(data: &Dataset) -> Kind {
    if data.sealed.meta.parsed("wall_clock") == Some(true) {
        Kind::WallClock
    } else {
        Kind::Instant
    }
}

/// An id such as `007` stays text, and so does a number that thousandths cannot hold.
fn kind_of(cx: &Context<'_>, column: &KeptColumn) -> Outcome<Kind> {
    let is_plain = |value: &String| {
        let (whole, fraction) = value.split_once(['.', ',']).unwrap_or((value, ""));
        (whole == "0" || !whole.starts_with('0')) && fraction.len() <= 3
    };
    let is_number = column.is_number()
        && !column.name.ends_with("_id")
        && Dimension::kept(column).values(cx)?.iter().all(is_plain);
    Ok(if is_number { Kind::Real } else { Kind::Text })
}

/// Streams the rows to `write`, which says whether it wrote one.
pub fn each_trip(
    data: &Dataset,
    selection: Selection,
    target: &Target<'_>,
    title: &str,
    columns: &[Column],
    mut write: impl FnMut(&Detail, &mut dyn Sink) -> Result<bool, Failure> + Send,
) -> Outcome<Written> {
    let question = ListTrips {
        selection,
        ..ListTrips::default()
    };
    let totals = ask(&question, data, Page::first(0))?;
    let mut sink = target.open(title, columns, totals.body.total, &totals.envelope)?;
    let mut rows = 0;
    trip_stream::in_batches(data, &question, 0, &mut |batch| {
        for trip in batch {
            rows += u64::from(write(trip, sink.as_mut()).map_err(|error| target.failure(error))?);
        }
        Ok(())
    })?;
    sink.finish().map_err(|error| target.failure(error))?;
    Ok(Written {
        rows,
        notes: notes(&totals.envelope),
    })
}
