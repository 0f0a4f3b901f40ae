//! A list of trips that may have millions of rows, a few at a time.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, Receiver, Sender};

use crate::answer::context::{CallOptions, Context, read};
use crate::answer::page::Page;
use crate::answer::refusal::or_refusal;
use crate::answer::watch::Watch;
use crate::error::Result;
use crate::questions::trips::detail::Detail;
use crate::questions::trips::list::ListTrips;
use crate::store::dataset::Dataset;
use crate::store::grouping::RowRun;
use crate::store::threads::side_by_side;

const BATCH: usize = 2048;

type Write<'a> = &'a mut (dyn FnMut(&[Detail]) -> Result<()> + Send);

/// Two threads read parts of the file, and hand `write` to each other. Another order, or an offset, takes one.
pub fn in_batches<'w>(
    data: &Dataset,
    question: &ListTrips,
    offset: usize,
    write: Write<'w>,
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
    let take_turns = |reader: i64, own_turn: Receiver<Write<'w>>, next_turn: Sender<Write<'w>>| {
        let is_abandoned = Arc::new(AtomicBool::new(false));
        let watched = is_abandoned.clone();
        let conditions = &CallOptions {
            watch: Watch::new(move || watched.load(Relaxed)),
            ..CallOptions::bulk()
        };
        let firsts = (1 + reader * length..=last).step_by((readers * length) as usize);
        let parts = firsts.map(|first| RowRun {
            first,
            last: first + length - 1,
        });
        let (mut batch, mut written) = (Vec::new(), Ok(()));
        let add = |trip: Option<Detail>| match trip {
            _ if is_abandoned.load(Relaxed) => {}
            Some(trip) if batch.len() < BATCH => batch.push(trip),
            trip => {
                // No turn comes where the other thread has failed, and it says why.
                let mut write = own_turn.recv().ok();
                written = write.as_mut().map_or(Ok(()), |write| write(&batch));
                match write.filter(|_| written.is_ok()) {
                    Some(write) => _ = next_turn.send(write),
                    None => is_abandoned.store(true, Relaxed),
                }
                batch.clear();
                batch.extend(trip);
            }
        };
        let each = |cx: &Context<'_>| cx.unnoted(|cx| or_refusal(question.each(cx, parts, add)));
        let listed = read(data, conditions, policy, page, each).map(drop);
        if is_abandoned.load(Relaxed) {
            written
        } else {
            listed
        }
    };
    let (to_first, first) = mpsc::channel();
    let _ = to_first.send(write);
    if readers == 1 {
        return take_turns(0, first, to_first);
    }
    let (to_second, second) = mpsc::channel();
    let (one, other) = side_by_side(
        || take_turns(0, first, to_second),
        || take_turns(1, second, to_first),
    );
    one.and(other)
}
