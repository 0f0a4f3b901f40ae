//! Under `--corrections later-wins` the order of the exports decides which version of a trip stands. An order that a
//! shell or a folder may have got wrong stops ingest.

use std::collections::{BTreeMap, BTreeSet};

use super::ledger::Row;
use super::read::file_name::{file_order, without_endings};
use crate::error::{Result, fail};
use crate::model::words::shell_word;

/// An export's dates, in days since 1970.
#[derive(Clone, Copy)]
struct Span {
    first: u16,
    last: u16,
    row_count: u64,
}

/// `names` are those of the exports that were named together, by source. `corrections` are by place in `rows`.
pub fn check(
    names: &BTreeMap<u16, String>,
    rows: &[Row],
    corrections: &[(u32, u32)],
) -> Result<()> {
    let sources = |&(old, new): &(u32, u32)| [old, new].map(|place| rows[place as usize].source);
    let pairs: BTreeSet<[u16; 2]> = corrections.iter().map(sources).collect();
    if pairs.is_empty() {
        return Ok(());
    }
    let spans = spans(rows);
    for [old, new] in pairs {
        let Some((old_name, new_name)) = names.get(&old).zip(names.get(&new)) else {
            continue;
        };
        let is_named_later = file_order(old_name, new_name).is_gt();
        // A shell sorts week10 before week9, and "week9 fixed.csv" before "week9.csv".
        let sign = if is_named_later
            && (old_name < new_name || old_name.starts_with(without_endings(new_name)))
        {
            "name"
        } else if !is_named_later && looks_older(spans.get(&new), spans.get(&old)) {
            "dates"
        } else {
            continue;
        };
        let [old_name, new_name] = [old_name, new_name].map(|name| shell_word(name));
        fail!(
            "{new_name} comes after {old_name}, so its trips would win, but by its {sign} it is the older export. \
             Give them in the order {new_name} {old_name}, or name them so that they sort in that order. If it really \
             is the later, seal {old_name} first, and ingest that sealed file with {new_name}."
        );
    }
    Ok(())
}

/// A short list of corrections may reach back as far as it likes.
fn looks_older(span: Option<&Span>, other: Option<&Span>) -> bool {
    span.zip(other).is_some_and(|(span, other)| {
        span.first < other.first && span.last < other.last && 2 * span.row_count >= other.row_count
    })
}

fn spans(rows: &[Row]) -> BTreeMap<u16, Span> {
    let mut spans = BTreeMap::new();
    for row in rows.iter().filter(|row| row.day.is_some()) {
        let day = row.day_no();
        let span = spans.entry(row.source).or_insert(Span {
            first: day,
            last: day,
            row_count: 0,
        });
        span.first = span.first.min(day);
        span.last = span.last.max(day);
        span.row_count += 1;
    }
    spans
}
