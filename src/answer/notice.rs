//! What every answer says of its file: what that lacks, and what has changed in it.

use super::context::Notice;
use super::refusal::Refusal;
use super::reply::Remarks;
use crate::model::day::DateRange;
use crate::model::words::{agree, count, list, quoted};
use crate::store::set_aside::SetAside;

const DATED_SHOWN: usize = 3;
const NAMES_SHOWN: usize = 5;

pub fn add(
    notice: &Notice,
    set_aside: &[SetAside],
    refusal: Option<&Refusal>,
    summary: &mut String,
    remarks: &mut Remarks,
) {
    let mut caveats = notice.caveats.clone();
    let others = Vec::from_iter(set_aside.iter().filter(|file| !file.may_hold_trips));
    let lacking = set_aside
        .iter()
        .filter(|file| file.may_cover(remarks.dates.unwrap_or(DateRange::ALL)));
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

    let is_touched = |dates: &[DateRange]| remarks.dates.is_some_and(|own| own.meets_any(dates));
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

    if let Some(instead_of_flag) = &notice.instead_of_flag {
        let refused = refusal
            .into_iter()
            .flat_map(|own| [&own.reason, &own.what_is_possible]);
        let said = refused
            .chain(&caveats)
            .chain(remarks.caveats.iter().map(|own| &own.statement));
        let mut remedies = Vec::from_iter(said.filter_map(|sentence| instead_of_flag(sentence)));
        remedies.sort();
        remedies.dedup();
        remarks.extend(remedies);
    }
    remarks
        .caveats
        .splice(..0, caveats.into_iter().map(Into::into));
    if let Some(lead) = &notice.lead {
        *summary = format!("{lead} {summary}");
    }
}

fn with_dates(file: &SetAside) -> String {
    match file.dates.as_deref() {
        None | Some([]) => quoted(&file.name),
        Some(dates) => format!("{} ({})", quoted(&file.name), list(dates, 3)),
    }
}
