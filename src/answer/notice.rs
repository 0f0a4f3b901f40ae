//! What every answer says of its file: what that lacks, and what has changed in it.

use std::collections::BTreeSet;

use serde_json::Value;

use super::caveat::Caveat;
use super::context::Notice;
use super::declaration::Object;
use super::reply::Doubt;
use super::reply::Remarks;
use crate::model::day::DateRange;
use crate::model::words::{agree, count, list, quoted};
use crate::store::dataset::Dataset;
use crate::store::set_aside::SetAside;

const DATED_SHOWN: usize = 3;
const NAMES_SHOWN: usize = 5;

pub fn add(
    notice: &Notice,
    data: &Dataset,
    is_refusal: bool,
    summary: &mut String,
    remarks: &mut Remarks,
) {
    let set_aside = &data.set_aside;
    let asked = remarks.dates.map(|dates| open_ended(dates, data));
    let asked = asked.or(is_refusal.then_some(DateRange::ALL));
    let mut caveats = notice.caveats.clone();
    let others = Vec::from_iter(set_aside.iter().filter(|file| !file.may_hold_trips));
    let lacking = set_aside
        .iter()
        .filter(|file| file.may_cover(asked.unwrap_or(DateRange::ALL)));
    let lacking = Vec::from_iter(lacking);
    if !lacking.is_empty() {
        let files = lacking.len() as u64;
        *summary += &format!(
            " Trips may be missing: {} could not be read.",
            count(files, "file")
        );
        caveats.push(format!(
            "This answer lacks whatever trips {} {}, as {} could not be read.",
            list(lacking.into_iter().map(with_dates), NAMES_SHOWN),
            agree(files, "holds", "hold"),
            agree(files, "it", "they")
        ));
    }
    if !others.is_empty() {
        let names = list(others.iter().map(|file| quoted(&file.name)), NAMES_SHOWN);
        caveats.push(format!(
            "This answer takes no account of {names}, which could not be sealed."
        ));
    }

    let is_touched = |dates: &[DateRange]| asked.is_some_and(|own| own.meets_any(dates));
    let mut dated = notice.dated.iter().filter(|note| is_touched(&note.dates));
    caveats.extend(
        dated
            .by_ref()
            .take(DATED_SHOWN)
            .map(|note| note.text.clone()),
    );
    match dated.count() as u64 {
        0 => {}
        more => caveats.push(format!(
            "These dates had {}; get_history lists them.",
            count(more, "other change")
        )),
    }

    remarks
        .caveats
        .splice(..0, caveats.into_iter().map(Into::into));
    if let Some(lead) = &notice.lead {
        *summary = format!("{lead} {summary}");
    }
}

/// An answer that runs to the file's last day, or over all of it, would have run further had the file held more.
fn open_ended(dates: DateRange, data: &Dataset) -> DateRange {
    match data.sealed.meta.dates() {
        Some(held) if dates.contains(held.to) && dates.contains(held.from) => DateRange::ALL,
        Some(held) if dates.contains(held.to) => DateRange {
            to: DateRange::ALL.to,
            ..dates
        },
        _ => dates,
    }
}

/// For each flag that the answer advises, what a reader with no command line does instead.
pub fn add_remedies(notice: &Notice, body: &Object, doubts: &[Doubt], caveats: &mut Vec<Caveat>) {
    let Some(instead_of_flag) = &notice.instead_of_flag else {
        return;
    };
    let items = body.values().filter_map(Value::as_array).flatten();
    let advice = items.filter_map(|item| item.get("remedy"));
    let advice = advice.chain(
        ["reason", "what_is_possible"]
            .into_iter()
            .filter_map(|field| body.get(field)),
    );
    let doubts = doubts.iter().map(|doubt| doubt.explanation.as_str());
    let stated = caveats.iter().map(|caveat| caveat.statement.as_str());
    let said = advice.filter_map(Value::as_str).chain(doubts).chain(stated);
    let remedies = BTreeSet::from_iter(said.filter_map(|sentence| instead_of_flag(sentence)));
    caveats.extend(remedies.into_iter().map(Into::into));
}

fn with_dates(file: &SetAside) -> String {
    match file.dates.as_deref() {
        None | Some([]) => quoted(&file.name),
        Some(dates) => format!("{} ({})", quoted(&file.name), list(dates, 3)),
    }
}
