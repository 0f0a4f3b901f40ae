//! `trips --csv`. The list may have millions of rows, so they go straight from the query to the output.

use std::borrow::Cow;

use ecow::EcoString;

use super::csv::encode;
use super::terminal::Terminal;
use crate::error::Result;
use crate::export::flat::disarmed;
use crate::export::trip_stream;
use crate::questions::trips::detail::Detail;
use crate::questions::trips::list::ListTrips;
use crate::store::dataset::Dataset;

pub fn write(
    terminal: &mut Terminal,
    data: &Dataset,
    question: &ListTrips,
    offset: usize,
) -> Result<()> {
    trip_stream::in_batches(data, question, offset, &mut |batch| {
        terminal.raw(&encode(|writer| {
            batch.iter().try_for_each(|trip| write_row(writer, trip))
        })?);
        terminal.finish()
    })
}

/// The cells that the same row would have by way of JSON.
fn write_row(writer: &mut csv::Writer<Vec<u8>>, trip: &Detail) -> csv::Result<()> {
    fn text(text: &Option<EcoString>) -> Option<Cow<'_, str>> {
        text.as_deref().map(disarmed)
    }
    let exception_ids: Vec<String> = trip.exception_ids.iter().map(u32::to_string).collect();
    writer.serialize((
        (
            trip.row_id,
            text(&trip.trip_id),
            &trip.service_date,
            text(&trip.route_id),
            trip.status,
        ),
        (text(&trip.vehicle_plate), text(&trip.device_id)),
        (
            &trip.scheduled_departure,
            &trip.actual_departure,
            &trip.scheduled_arrival,
            &trip.actual_arrival,
        ),
        (
            trip.arrival_delay_s,
            trip.arrival_delay_min,
            trip.departure_delay_min,
            trip.is_late,
        ),
        (
            trip.booked_seats,
            trip.capacity,
            disarmed(&trip.flags.join(", ")),
            trip.reason.as_deref().map(disarmed),
        ),
        (
            trip.repaired.then_some(true),
            trip.kept_row_id,
            trip.kept_trip_id.as_deref().map(disarmed),
            exception_ids.join(", "),
        ),
        (
            disarmed(&trip.source),
            trip.source_line,
            disarmed(&Vec::from_iter(trip.kept_values.iter().map(ToString::to_string)).join(", ")),
        ),
    ))
}
