//! An exceptions file may have columns of its own, such as Remarks, which are not read. One that seems meant to limit
//! its exceptions is refused, since they would then excuse more than was agreed.

use crate::model::id::squash;
use crate::model::kept::column_name;

/// What an exception may be limited to, or whether it holds. "hidden" must not seem to work.
const LIMITS: &str = "trip trips journey vehicle bus buses plate registration route line date dates day week month \
                      period from until till start end time direction stop depot operator owner valid active \
                      approved accepted decision hidden";
/// With one of these, a heading is about the paperwork: "Date raised", "Depot remarks".
const PAPERWORK: &str = "remark remarks note notes comment comments description details evidence contact by on at \
                         approval entered raised logged created updated modified submitted received reported";
const REFUSALS: &str = "rejected denied declined refused withdrawn pending";

fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|known| known == word)
}

/// `known` are all the headings that are read, and `header` is the file's.
pub fn may_limit(heading: &str, cells: &[&str], known: &[&str], header: &[String]) -> bool {
    let name = column_name(heading);
    let words = Vec::from_iter(name.split('_'));
    let is_paperwork = words.iter().any(|word| is_among(word, PAPERWORK))
        || (words.contains(&"approved") && words.contains(&"date"));
    // Beside a column "Route", "Route name" adds nothing.
    let is_label = name.strip_suffix("_name").is_some_and(|of| {
        known.contains(&of) && header.iter().any(|other| column_name(other) == of)
    });
    let is_misspelt = known.iter().any(|known| {
        let slips = [0, 0, 0, 0, 1, 1].get(known.len()).unwrap_or(&2);
        name.len() < 40 && strsim::damerau_levenshtein(&name, known) <= *slips
    });
    let seems_a_limit = is_misspelt || words.iter().any(|word| is_among(word, LIMITS));
    let has_refusal = cells.iter().any(|cell| is_among(&squash(cell), REFUSALS));
    (seems_a_limit && !is_paperwork && !is_label && cells.iter().any(|cell| !cell.is_empty()))
        || (has_refusal && !words.contains(&"note"))
}
