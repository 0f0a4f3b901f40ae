//! A file's contracts and deductions as named values, for `diff` to compare.

use std::collections::BTreeMap;

use super::figures::whole_file;
use crate::answer::page::Page;
use crate::error::Result;
use crate::store::dataset::Dataset;

/// A contract is known by its first date, as it is at ingest.
pub fn terms(data: &Dataset) -> Result<BTreeMap<String, String>> {
    let mut all = BTreeMap::new();
    for contract in data.terms.iter().flat_map(|terms| terms.contracts()) {
        let since = contract
            .from
            .map(|from| format!(" (from {from})"))
            .unwrap_or_default();
        let mut add = |name: &str, value: String| all.insert(format!("{name}{since}"), value);
        let until = contract
            .to
            .map(|to| format!(", until {to}"))
            .unwrap_or_default();
        let caps = contract.caps_in_words();
        add(
            "contract",
            format!(
                "{}: by {}, for each {}{until}.{caps}",
                contract.name, contract.party.value, contract.period
            ),
        );
        if let Some(fees) = &contract.fees {
            for (party, fee) in &fees.value.named {
                add(&format!("fee of {party}"), contract.currency.spoken(*fee));
            }
            if let Some(fee) = fees.value.others {
                add("fee", contract.currency.spoken(fee));
            }
        }
        for clause in &contract.clauses {
            add(
                &format!("clause {}", clause.id),
                contract.clause_in_words(clause, None),
            );
        }
    }
    Ok(all)
}

pub fn deductions(data: &Dataset) -> Result<BTreeMap<String, String>> {
    let (found, _) = whole_file(data, Page::first(0))?;
    Ok(found
        .into_iter()
        .map(|own| (format!("{}, {}", own.party, own.period), own.deduction))
        .collect())
}
