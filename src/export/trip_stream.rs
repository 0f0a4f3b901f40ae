//! A list of trips that may have millions of rows, a few at a time.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, mpsc};

use crate::answer::context::{Conditions, read};
use crate::answer::page::Page;
use crate::answer::refusal::or_refusal;
use crate::answer::watch::Watch;
use crate::error::{Error, Result};
use crate::questions::trips::detail::Detail;
use crate::questions::trips::list::ListTrips;
use crate::store::dataset::Dataset;

const BATCH: usize = 2048;

/// One thread reads while this one writes.
pub fn in_batches(
    data: &Dataset,
    question: &ListTrips,
    offset: usize,
    mut write: impl FnMut(&[Detail]) -> Result<()>,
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
        let written = batches
            .into_iter()
            .try_for_each(|batch: Vec<Detail>| write(&batch));
        is_abandoned.store(written.is_err(), Relaxed);
        written.and(
            reading
                .join()
                .unwrap_or_else(|_| Err(Error::Failed("the list stopped unexpectedly.".into()))),
        )
    })
}
