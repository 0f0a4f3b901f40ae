//! The contracts of a sealed file. Their text is sealed, and every `contract*` table follows from it.

pub mod bind;
pub mod dealings;
mod measurable;
pub mod tables;

use std::collections::BTreeMap;

use rusqlite::Connection;

use super::meta::Meta;
use super::source::Source;
use crate::model::contract::Contract;
use crate::model::contract::clause::Clause;
use crate::model::contract::period::Period;

/// The file that contracts are to judge.
pub struct File<'a> {
    pub connection: &'a Connection,
    pub meta: &'a Meta,
    pub sources: &'a [Source],
}

/// Contracts that were checked against one file, and spell each name as its trips do.
#[derive(Debug)]
pub struct Terms {
    /// In order of date; at least one. They agree in currency and in what names a party.
    contracts: Vec<Sourced>,
    periods: Vec<(usize, Period)>,
    /// For each name that they use, the column of sql/scope/described.sql.
    columns: BTreeMap<String, &'static str>,
    /// Those of the trips, and then any others that are named.
    pub parties: Vec<String>,
}

#[derive(Debug, Clone)]
pub struct Sourced {
    /// 0 for a draft.
    pub source_id: u16,
    pub contract: Contract,
}

/// A period or a clause, with its number in the tables, and its contract's.
pub struct Numbered<'a, T> {
    pub number: usize,
    pub contract_no: usize,
    pub contract: &'a Contract,
    pub item: &'a T,
}

// Deriving these would ask the same of `T`.
impl<T> Copy for Numbered<'_, T> {}
impl<T> Clone for Numbered<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl Terms {
    pub fn first(&self) -> &Contract {
        &self.contracts[0].contract
    }

    pub fn sourced(&self) -> &[Sourced] {
        &self.contracts
    }

    pub fn contracts(&self) -> impl Iterator<Item = &Contract> {
        self.contracts.iter().map(|sourced| &sourced.contract)
    }

    pub fn periods(&self) -> impl Iterator<Item = Numbered<'_, Period>> {
        (1..)
            .zip(&self.periods)
            .map(|(number, (place, item))| self.numbered(number, *place, item))
    }

    pub fn clauses(&self) -> impl Iterator<Item = Numbered<'_, Clause>> {
        let each = self.contracts().enumerate();
        let clauses = each.flat_map(|(place, contract)| {
            contract.clauses.iter().map(move |clause| (place, clause))
        });
        (1..)
            .zip(clauses)
            .map(|(number, (place, item))| self.numbered(number, place, item))
    }

    fn numbered<'a, T>(&'a self, number: usize, place: usize, item: &'a T) -> Numbered<'a, T> {
        Numbered {
            number,
            contract_no: place + 1,
            contract: &self.contracts[place].contract,
            item,
        }
    }

    /// `name` must be their party or in one of their conditions.
    pub fn column(&self, name: &str) -> &'static str {
        self.columns[name]
    }

    pub fn party_column(&self) -> &'static str {
        self.column(&self.first().party.value)
    }
}
