//! What one party may read of each exception's reason, which may have been written about another.

use std::collections::BTreeMap;

use crate::answer::context::Context;
use crate::answer::reply::Exception;
use crate::error::Result;
use crate::model::kept::column_name;
use crate::store::contract::Terms;
use crate::store::{public_reasons, sql};

/// By its id, the one party that an exception reaches, where there is only one.
pub type Private = BTreeMap<u32, String>;

pub fn private(cx: &Context<'_>, terms: &Terms) -> Result<Private> {
    let query = sql!("contract/private_exceptions.sql")
        .fill("party", &super::likeness::value_of(terms.party_column()))
        .when("waivers", cx.data.dealings.has_waivers);
    Ok(Private::from_iter(cx.rows(query, &[], |row| {
        Ok((row.get("exception_id")?, row.get("party")?))
    })?))
}

/// Each reason becomes its public one. With none, it stays only where it concerns `party` alone.
pub fn limit_to(
    cx: &Context<'_>,
    terms: &Terms,
    party: &str,
    private: &Private,
    exceptions: &mut [Exception],
) -> Result<()> {
    let as_words = |text: &str| format!("_{}_", column_name(text));
    // A party that is a number, as a route may be, cannot be told from any other number.
    let others = terms
        .parties
        .iter()
        .filter(|other| *other != party && other.contains(char::is_alphabetic));
    let others = Vec::from_iter(others.map(|other| as_words(other)));
    let mut public = public_reasons::read(cx.connection)?;
    for exception in exceptions {
        let words = as_words(&exception.reason).replace(&as_words(party), "_");
        if let Some(reason) = public.remove(&exception.exception_id) {
            exception.reason = reason;
        } else if private
            .get(&exception.exception_id)
            .is_none_or(|own| own != party)
            || others.iter().any(|other| words.contains(other))
        {
            exception.reason = Exception::WITHHELD.into();
        }
    }
    Ok(())
}
