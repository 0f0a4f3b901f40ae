//! The doubts, repairs and exceptions that touch the statements on a page.

use std::collections::BTreeSet;

use super::figures::PartyStatement;
use super::query::StatementQuery;
use super::reasons;
use crate::answer::context::Context;
use crate::answer::reply::{Doubt, Remarks};
use crate::error::Result;
use crate::model::contract::dealings::Decision;
use crate::model::words::{clip, number, quoted};
use crate::questions::figures::disclose::{self, scan};
use crate::questions::figures::doubts;
use crate::questions::figures::doubts::shown::Shown;
use crate::questions::scope::rows::Scope;

const MOST_NOTES: usize = 12;

/// The doubts about each of these parties' times, and what else touched their trips.
pub fn add(
    cx: &Context<'_>,
    query: &StatementQuery<'_>,
    shown: &[PartyStatement],
    remarks: &mut Remarks,
) -> Result<()> {
    let mut parties: Vec<&str> = shown.iter().map(|own| own.party.as_str()).collect();
    parties.dedup();
    let mut found: Vec<Doubt> = shown.iter().flat_map(|own| own.doubts.clone()).collect();
    found.dedup_by(|a, b| a.explanation == b.explanation);
    let scopes = Vec::from_iter(parties.iter().zip(query.scopes_of(cx, &parties)?));
    let of_parties = |cx: &Context<'_>, scopes: &[(&&str, Scope<'_>)]| {
        let mut found = Vec::new();
        for (party, scope) in scopes {
            let among = |doubt: Doubt| Doubt {
                explanation: format!("among the trips of {}, {}", clip(party), doubt.explanation),
                ..doubt
            };
            found.extend(doubts::of(cx, scope)?.into_iter().map(among));
        }
        Ok(found)
    };
    let (some, others) = scopes.split_at(scopes.len().div_ceil(2));
    let row_count = others.iter().map(|(_, scope)| scope.row_count()).sum();
    let (some, others) = cx.both(
        row_count,
        |cx| of_parties(cx, some),
        |cx| of_parties(cx, others),
    )?;
    found.extend(some.into_iter().chain(others));
    for own in shown {
        let column = query.terms.party_column();
        for doubt in doubts::of_party(cx, column, &own.party, own.dates)? {
            if found
                .iter()
                .all(|known| known.explanation != doubt.explanation)
            {
                found.push(doubt);
            }
        }
    }
    remarks.doubts = Some(found);

    let scope = query
        .party
        .map_or_else(|| query.scope.clone(), |party| query.scope_of(party));
    let ([], of_rows) = scan(cx, &scope, [])?;
    remarks.extend(of_rows.caveats(cx));
    remarks.extend(Shown::of(&scope, &[]).aliases(cx)?);
    let ids: BTreeSet<u32> = shown
        .iter()
        .flat_map(|own| &own.exception_ids)
        .copied()
        .collect();
    if !ids.is_empty() {
        remarks.exceptions = disclose::exceptions(cx, None)?;
        remarks
            .exceptions
            .retain(|exception| ids.contains(&exception.exception_id));
        if let Some(party) = query.party {
            let private = match query.known {
                Some(known) => known.private.clone(),
                None => reasons::private(cx, query.terms)?.into(),
            };
            reasons::limit_to(cx, query.terms, party, &private, &mut remarks.exceptions)?;
        }
    }
    // An exception's scope may name another party's trips, so it is not repeated here.
    for exception in remarks.exceptions.clone().iter().take(3) {
        let (id, reason, approver) = (
            exception.exception_id,
            quoted(&exception.reason),
            quoted(&exception.approver),
        );
        remarks.caveat(match exception.status.as_deref().and_then(Decision::from_name) {
            Some(Decision::Claimed) => format!("Exception {id} is only claimed, for the reason {reason}. It changes no pay until it is approved."),
            Some(Decision::Rejected) => format!("Exception {id}, for the reason {reason}, was rejected by {approver}."),
            _ => format!("Exception {id} was approved by {approver}, for the reason {reason}. Pay follows the amounts after exceptions."),
        });
    }
    Ok(())
}

/// Keeps the envelope small, since only the answer's own fields are cut to fit.
pub fn shorten(cx: &Context<'_>, remarks: &mut Remarks) {
    if cx.conditions.bulk {
        return;
    }
    let doubts = remarks.doubts.get_or_insert_default();
    let lengths = [
        ("doubts", doubts.len()),
        ("exceptions", remarks.exceptions.len()),
    ];
    doubts.truncate(MOST_NOTES);
    disclose::shorten_exceptions(&mut remarks.exceptions, MOST_NOTES);
    for (field, length) in lengths
        .into_iter()
        .filter(|(_, length)| *length > MOST_NOTES)
    {
        remarks.caveat(format!(
            "{field} holds {MOST_NOTES} of {}. A party's own page has all of its.",
            number(length as u64)
        ));
    }
}
