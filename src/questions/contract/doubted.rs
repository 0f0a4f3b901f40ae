//! Which statements rest on rows that may not all be there.

use std::collections::BTreeMap;

use super::query::StatementQuery;
use crate::answer::context::Context;
use crate::answer::reply::Doubt;
use crate::error::Result;
use crate::questions::figures::doubts;

/// By party and period, each reason to think that its rows are missing or under another name. A file that was set
/// aside may hold any party's; every answer names it, so it adds no reason here.
pub fn find(
    cx: &Context<'_>,
    query: &StatementQuery<'_>,
) -> Result<BTreeMap<(String, usize), Vec<Doubt>>> {
    let terms = query.terms;
    let mut all = BTreeMap::new();
    for party in terms
        .parties
        .iter()
        .filter(|party| query.party.is_none_or(|own| own == *party))
    {
        for period in terms
            .periods()
            .filter(|own| (query.first_judged..=query.dates.to).contains(&own.item.dates.from))
        {
            let found = doubts::of_party(cx, terms.party_column(), party, period.item.dates)?;
            let mut set_aside = cx.data.set_aside.iter();
            if !found.is_empty() || set_aside.any(|file| file.may_cover(period.item.dates)) {
                all.insert((party.clone(), period.number), found);
            }
        }
    }
    Ok(all)
}
