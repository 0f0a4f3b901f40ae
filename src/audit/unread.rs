//! What a source holds besides what was sealed. It may name people, so a pack has it only when told to.

use std::collections::BTreeSet;

use crate::model::words::{list, quoted};
use crate::store::source::Source;

const NAMES_SHOWN: usize = 20;

/// In words, for the file that `source` was read from; `None` if all of it was read.
pub fn unread_in(sources: &[Source], source: &Source) -> Option<String> {
    let of_file = sources.iter().filter(|other| other.sha256 == source.sha256);
    let notes = Vec::from_iter(of_file.map(Source::notes));
    let columns = BTreeSet::from_iter(notes.iter().flat_map(|notes| &notes.unused_columns));
    let mut sheets = BTreeSet::from_iter(notes.iter().flat_map(|notes| &notes.other_sheets));
    for read in notes.iter().filter_map(|notes| notes.sheet.as_ref()) {
        sheets.remove(read);
    }
    let named = |noun: &str, names: BTreeSet<&String>| {
        let ending = if names.len() == 1 { "" } else { "s" };
        let listed = list(names.iter().map(|name| quoted(name)), NAMES_SHOWN);
        (!names.is_empty()).then(|| format!("the {noun}{ending} {listed}"))
    };
    let has_other_text = notes.iter().any(|notes| notes.has_other_text);
    let parts = [
        named("column", columns),
        named("sheet", sheets),
        has_other_text.then(|| "text outside its table".into()),
    ];
    let parts = Vec::from_iter(parts.into_iter().flatten());
    (!parts.is_empty()).then(|| parts.join("; "))
}
