//! A list of trips that may have millions of rows, a few at a time.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, mpsc};

use crate::answer::context::{CallOptions, Context, read};
use crate::answer::page::Page;
use crate::answer::refusal::or_refusal;
use crate::answer::watch::Watch;
use crate::error::{Error, Result};
use crate::questions::trips::detail::Detail;
use crate::questions::trips::list::ListTrips;
use crate::store::dataset::Dataset;
use crate::store::grouping::RowRun;

const BATCH: usize = 2048;

/// Some trips, and whether they end a part of the file.
type Batch = (Vec<Detail>, bool);

/// Two threads read parts of the file by turns, while this one writes. Another order, or an offset, takes one.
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
    let last = data.sealed.meta.count("rows_read") as i64;
    let (readers, length) = match offset == 0 && !question.worst_first {
        true => (2, BATCH as i64),
        false => (1, last.max(1)),
    };
    let is_abandoned = Arc::new(AtomicBool::new(false));
    let watched = is_abandoned.clone();
    let conditions = &CallOptions {
        watch: Watch::new(move || watched.load(Relaxed)),
        ..CallOptions::bulk()
    };
    let send_parts = |reader: i64,
                      sender: mpsc::SyncSender<Batch>,
                      written: mpsc::Receiver<Vec<Detail>>| {
        let firsts = (1 + reader * length..=last).step_by((readers * length) as usize);
        let parts = firsts.map(|first| RowRun {
            first,
            last: first + length - 1,
        });
        let (mut batch, mut done_with) = (Vec::new(), Vec::new());
        let add = |trip: Option<Detail>| {
            // Memory is got quickest where as much was just freed, by the same thread.
            if done_with.pop().is_none() {
                done_with = written.try_recv().unwrap_or_default();
            }
            let is_end = trip.is_none();
            batch.extend(trip);
            if is_end || batch.len() > BATCH {
                let _ = sender.send((std::mem::take(&mut batch), is_end));
            }
        };
        let each = |cx: &Context<'_>| cx.unnoted(|cx| or_refusal(question.each(cx, parts, add)));
        read(data, conditions, policy, page, each).map(drop)
    };
    std::thread::scope(|scope| {
        let start = |reader| {
            let (sender, batches) = mpsc::sync_channel(2);
            let (hand_back, written) = mpsc::sync_channel(4);
            (
                scope.spawn(move || send_parts(reader, sender, written)),
                (batches, hand_back),
            )
        };
        let (threads, queues): (Vec<_>, Vec<_>) = (0..readers).map(start).unzip();
        let (mut written, mut turn) = (Ok(()), 0);
        while written.is_ok()
            && let Ok((batch, is_end)) = queues[turn].0.recv()
        {
            written = write(&batch);
            let _ = queues[turn].1.try_send(batch);
            turn = (turn + usize::from(is_end)) % queues.len();
        }
        is_abandoned.store(written.is_err(), Relaxed);
        drop(queues);
        let stopped = |_| Err(Error::Failed("the list stopped unexpectedly.".into()));
        let read = threads
            .into_iter()
            .map(|thread| thread.join().unwrap_or_else(stopped));
        read.fold(written, Result::and)
    })
}
