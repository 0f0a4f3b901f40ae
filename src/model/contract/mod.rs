//! A contract: data that says what punctuality costs each party. docs/contracts.md describes its file.

pub mod clause;
mod fields;
pub mod money;
pub mod parse;
pub mod period;
pub mod words;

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
    /// Wherever it gives a party a fee or a number of buses.
    pub fn named_parties_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let of_fees = self.fees.iter_mut().flat_map(|fees| &mut fees.value.named);
        let of_buses = self
            .clauses
            .iter_mut()
            .flat_map(|clause| &mut clause.buses.named);
        of_fees.chain(of_buses).map(|(party, _)| party)
    }

    pub fn fault(&self, line: usize, message: impl std::fmt::Display) -> Error {
        Error::Failed(format!("{}, line {line}: {message}", clip(&self.file)))
    }
}
