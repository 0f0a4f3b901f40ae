//! A contract: data that says what punctuality costs each party. docs/contracts.md describes its file.

pub mod clause;
pub mod dealings;
mod fields;
mod incentive;
pub mod money;
pub mod parse;
pub mod period;
pub mod words;

use std::collections::BTreeSet;

use self::clause::Clause;
use self::money::{Caps, Currency};
use self::period::Length;
use super::day::Day;
use super::words::clip;
use crate::error::Error;

#[derive(Debug, Clone)]
pub struct Contract {
    /// What messages call its file.
    pub file: String,
    pub text: String,
    pub name: String,
    pub currency: Currency,
    /// What names a trip's party: `route`, `vehicle` or a kept column.
    pub party: Placed<String>,
    pub period: Length,
    pub from: Option<Day>,
    pub to: Option<Day>,
    pub fees: Option<Placed<Fees>>,
    /// On all clauses together.
    pub caps: Caps,
    pub clauses: Vec<Clause>,
    pub letterhead: Letterhead,
}

/// What a statement's page says of who sent it, and how to answer. It changes no amount.
#[derive(Debug, Clone, Default)]
pub struct Letterhead {
    pub issuer: Option<String>,
    /// Starts each statement's number.
    pub number_prefix: Option<String>,
    /// After the period's last day.
    pub dispute_days: Option<i32>,
    pub dispute_contact: Option<String>,
}

/// For each period, in minor units.
#[derive(Debug, Clone)]
pub struct Fees {
    pub named: Vec<(String, i64)>,
    pub others: Option<i64>,
}

/// A value, and its line in the contract's file.
#[derive(Debug, Clone)]
pub struct Placed<T> {
    pub line: usize,
    pub value: T,
}

impl Contract {
    /// Wherever it gives a party a number of its own.
    pub fn named_parties_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let of_fees = self.fees.iter_mut().flat_map(|fees| &mut fees.value.named);
        let of_clauses = self.clauses.iter_mut().flat_map(Clause::named_parties_mut);
        of_fees.map(|(party, _)| party).chain(of_clauses)
    }

    /// It starts the day after `earlier` ends, on the same terms.
    pub fn renews(&self, earlier: &Self) -> bool {
        let terms = |contract: &Self| {
            let clauses = contract.clauses.iter();
            let clauses = clauses.map(|own| (own.id.clone(), contract.clause_in_words(own, None)));
            let fees = contract.fees.as_ref().map(|fees| {
                let named = BTreeSet::from_iter(fees.value.named.clone());
                (named, fees.value.others)
            });
            (
                contract.period,
                contract.caps_in_words(),
                fees,
                BTreeSet::from_iter(clauses),
            )
        };
        earlier.to.map(|to| to.plus(1)) == self.from && terms(self) == terms(earlier)
    }

    pub fn fault(&self, line: usize, message: impl std::fmt::Display) -> Error {
        Error::Failed(format!("{}, line {line}: {message}", clip(&self.file)))
    }
}
