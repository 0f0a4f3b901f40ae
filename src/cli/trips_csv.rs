//! `trips --csv`. The list may have millions of rows, so they go straight from the query to the output.

use std::borrow::Cow;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, mpsc};

use super::csv::encode;
use super::terminal::Terminal;
use crate::answer::context::Conditions;
use crate::answer::envelope::read;
use crate::answer::page::Page;
use crate::answer::refusal::or_refusal;
use crate::answer::watch::Watch;
use crate::error::{Error, Result};
use crate::export::flat::disarmed;
use crate::questions::trips::detail::Detail;
use crate::questions::trips::list::ListTrips;
use crate::store::dataset::Dataset;

const BATCH: usize = 2048;

/// One thread reads while this one writes.
pub fn write(
    terminal: &mut Terminal,
    data: &Dataset,
    question: &ListTrips,
    offset: usize,
) -> Result<()> {
    let policy = data
        .policy
        .at_threshold(question.selection.late_threshold_min);
    let page = Page {
        offset,
        ..Page::WHOLE
    };
    let is_abandoned = Arc::new(AtomicBool::new(false));
    let watched = is_abandoned.clone();
    let conditions = Conditions {
        watch: Watch::new(move || watched.load(Relaxed)),
        ..Conditions::bulk()
    };
    let (sender, batches) = mpsc::sync_channel(2);
    std::thread::scope(|scope| {
        let reading = scope.spawn(move || {
            let mut batch = Vec::with_capacity(BATCH);
            let found = read(data, &conditions, policy, page, |cx| {
                or_refusal(question.each(cx, |trip| {
                    batch.push(trip);
                    if batch.len() == BATCH {
                        let _ =
                            sender.send(std::mem::replace(&mut batch, Vec::with_capacity(BATCH)));
                    }
                }))
            });
            let _ = sender.send(batch);
            found.map(drop)
        });
        let written = batches.into_iter().try_for_each(|batch: Vec<Detail>| {
            terminal.raw(&encode(|writer| {
                batch.iter().try_for_each(|trip| write_row(writer, trip))
            })?);
            terminal.finish()
        });
        is_abandoned.store(written.is_err(), Relaxed);
        written.and(
            reading
                .join()
                .unwrap_or_else(|_| Err(Error::Failed("the list stopped unexpectedly.".into()))),
        )
    })
}

/// The cells that the same row would have by way of JSON.
fn write_row(writer: &mut csv::Writer<Vec<u8>>, trip: &Detail) -> csv::Result<()> {
    fn text(text: &Option<String>) -> Option<Cow<'_, str>> {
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
            text(&trip.reason),
        ),
        (
            trip.repaired.then_some(true),
            trip.kept_row_id,
            text(&trip.kept_trip_id),
            exception_ids.join(", "),
        ),
        (
            disarmed(&trip.source),
            trip.source_line,
            disarmed(&trip.kept_values.join(", ")),
        ),
    ))
}
