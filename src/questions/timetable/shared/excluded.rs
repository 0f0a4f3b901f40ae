//! An excluded row of the feed may be the very trip, stop or rule that was asked about.

use crate::answer::caveat::{Caveat, Pointer};
use crate::answer::context::Context;
use crate::model::words::count;

pub fn excluded_rows(cx: &Context<'_>) -> Option<Caveat> {
    let excluded = cx.meta.count("feed_rows_excluded");
    let rows = count(excluded, "row");
    (excluded > 0).then(|| {
        Pointer::FeedFaults.after(format!(
            "Ingest excluded {rows} of the feed, which could change this"
        ))
    })
}
