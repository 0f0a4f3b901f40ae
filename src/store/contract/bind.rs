//! Checks contracts against the file that they are to judge.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use rusqlite::Connection;

use super::{File, Sourced, Terms, measurable};
use crate::error::{Result, fail};
use crate::model::aliases::Aliases;
use crate::model::capability::TRIPS;
use crate::model::contract::Contract;
use crate::model::contract::clause::{Clause, Condition};
use crate::model::contract::parse::parse;
use crate::model::contract::period::Period;
use crate::model::day::DateRange;
use crate::model::kept::spelling;
use crate::model::words::{agree, clip, list, quoted};
use crate::store::kept::KeptColumn;
use crate::store::source::Source;
use crate::store::{aliases, formats, rows, sql};

/// A name that trips have values under.
struct Column<'a> {
    name: String,
    aliases: &'a Aliases,
    sql: &'static str,
    /// By their key. `None` for dates, which are never spelt two ways.
    spellings: Option<BTreeMap<String, String>>,
}

/// As they were sealed, each under the name of its source. A file of format 1 has none.
pub fn sealed_contracts(connection: &Connection, sources: &[Source]) -> Result<Vec<Sourced>> {
    if !connection.table_exists(None, "contracts")? {
        return Ok(Vec::new());
    }
    let texts: Vec<(u16, String)> = rows(
        connection,
        "SELECT source_id, text FROM contracts",
        [],
        |row| Ok((row.get(0)?, row.get(1)?)),
    )?;
    let read = |(source_id, text): (u16, String)| {
        let name = sources
            .iter()
            .find(|source| source.id == source_id)
            .map_or("a contract", |source| &source.name);
        Ok(Sourced {
            source_id,
            contract: parse(&text, name)?,
        })
    };
    texts.into_iter().map(read).collect()
}

impl File<'_> {
    pub fn sealed_terms(&self) -> Result<Option<Terms>> {
        let mut contracts = sealed_contracts(self.connection, self.sources)?;
        let joins_renewals = formats::read_as_sealed(
            self.meta.count("format_version"),
            contracts.iter_mut().map(|own| &mut own.contract),
        );
        self.bind(contracts, joins_renewals)
    }

    /// For contracts that are new to this file: it also looks for a party that has no fee.
    pub fn accept(&self, contracts: Vec<Sourced>) -> Result<Option<Terms>> {
        let terms = self.bind(contracts, true)?;
        if let Some(terms) = &terms {
            terms
                .contracts()
                .try_for_each(|contract| self.require_fees(terms, contract))?;
        }
        Ok(terms)
    }

    fn bind(&self, mut contracts: Vec<Sourced>, joins_renewals: bool) -> Result<Option<Terms>> {
        put_in_order(&mut contracts)?;
        let Some(first) = contracts.first().map(|first| first.contract.clone()) else {
            return Ok(None);
        };
        let Some(held) = self
            .meta
            .dates()
            .filter(|_| self.meta.capabilities().has(TRIPS))
        else {
            fail!(
                "{} has no dated trips to judge. Ingest it with an export.",
                clip(&first.file)
            );
        };
        let aliases = aliases::read(self.connection)?;
        let mut columns = BTreeMap::new();
        for Sourced { contract, .. } in &mut contracts {
            self.find_columns(contract, &aliases, &mut columns)?;
            let mut clauses = std::mem::take(&mut contract.clauses);
            for clause in &mut clauses {
                let dates = dates_judged(contract, clause, held);
                if let Some(dates) = dates {
                    measurable::check(self, contract, clause, dates)?;
                }
                respell_clause(contract, clause, &columns, dates.is_some())?;
            }
            contract.clauses = clauses;
        }
        let of_parties = &columns[&first.party.value];
        let mut parties = of_parties.spellings.clone().unwrap_or_default();
        // One that has no trip in the file takes the spelling that comes first.
        for party in contracts
            .iter_mut()
            .flat_map(|sourced| sourced.contract.named_parties_mut())
        {
            *party = parties
                .entry(of_parties.key(party))
                .or_insert_with(|| aliases.resolve(&of_parties.name, party).into())
                .clone();
        }
        for Sourced { contract, .. } in &contracts {
            name_each_party_once(contract)?;
        }
        let periods = periods(&contracts, held, joins_renewals);
        if periods.is_empty() {
            fail!(
                "{} holds on none of the trips' dates, {held}. Correct its from and to, or leave it out.",
                clip(&first.file)
            );
        }
        Ok(Some(Terms {
            contracts,
            periods,
            columns: columns
                .into_iter()
                .map(|(name, column)| (name, column.sql))
                .collect(),
            parties: parties.into_values().collect(),
        }))
    }

    fn find_columns<'a>(
        &self,
        contract: &Contract,
        aliases: &'a Aliases,
        columns: &mut BTreeMap<String, Column<'a>>,
    ) -> Result<()> {
        let conditions = contract
            .clauses
            .iter()
            .flat_map(|clause| &clause.limits.conditions);
        let names = conditions.map(|condition| (&condition.name, condition.line));
        for (name, line) in [(&contract.party.value, contract.party.line)]
            .into_iter()
            .chain(names)
        {
            if let Entry::Vacant(slot) = columns.entry(name.clone()) {
                slot.insert(
                    self.column(name, aliases)?
                        .map_err(|why| contract.fault(line, why))?,
                );
            }
        }
        Ok(())
    }

    /// Or else why there is none.
    fn column<'a>(&self, name: &str, aliases: &'a Aliases) -> Result<Result<Column<'a>, String>> {
        let mut column = Column {
            name: name.into(),
            aliases,
            sql: "service_date",
            spellings: None,
        };
        let kept = KeptColumn::read_all(self.connection)?;
        let (sql, query) = match (name, kept.iter().find(|column| column.name == name)) {
            ("date", _) => return Ok(Ok(column)),
            ("route", _) => ("route_id", "SELECT route_id FROM routes".into()),
            ("vehicle", _) => ("vehicle_plate", "SELECT vehicle_plate FROM vehicles".into()),
            ("device", _) => ("device_id", "SELECT device_id FROM devices".into()),
            (_, Some(column)) => (
                column.slot(),
                format!(
                    "SELECT value FROM kept_values WHERE column_no = {}",
                    column.number
                ),
            ),
            (_, None) => {
                let names = ["route", "vehicle"]
                    .into_iter()
                    .chain(kept.iter().map(|column| &*column.name));
                return Ok(Err(format!(
                    "the trips have no column {}. They have {}. Name one of those, or ingest \
                     with --keep or --lookup to add it.",
                    quoted(name),
                    list(names, 20)
                )));
            }
        };
        let values: Vec<String> = rows(self.connection, &query, [], |row| row.get(0))?;
        if values.is_empty() {
            return Ok(Err(format!(
                "no trip has a {}, so none can be told by it. Ingest an export that gives it.",
                clip(name)
            )));
        }
        let spellings = values.into_iter().map(|value| (column.key(&value), value));
        column.spellings = Some(spellings.collect());
        Ok(Ok(Column { sql, ..column }))
    }

    fn require_fees(&self, terms: &Terms, contract: &Contract) -> Result<()> {
        let Some(fees) = contract
            .fees
            .as_ref()
            .filter(|fees| fees.value.others.is_none())
        else {
            return Ok(());
        };
        let named: std::collections::BTreeSet<&String> =
            fees.value.named.iter().map(|(party, _)| party).collect();
        // Reading every trip is needed only to see whether some other party ran any under this contract.
        if terms.parties.iter().all(|party| named.contains(party)) {
            return Ok(());
        }
        let party = match terms.party_column() {
            own @ ("route_id" | "vehicle_plate") => own.into(),
            slot => format!("{{scope/kept_value({slot})}}"),
        };
        let query = sql!("contract/parties.sql").fill("party", &party).text()?;
        let dates = [contract.from, contract.to].map(|day| day.map(|day| day.to_string()));
        let mut lacking: Vec<String> = rows(self.connection, &query, dates, |row| {
            row.get::<_, Option<String>>(0)
        })?
        .into_iter()
        .flatten()
        .collect();
        lacking.extend(
            contract
                .clauses
                .iter()
                .flat_map(|clause| &clause.buses.named)
                .map(|(party, _)| party.clone()),
        );
        lacking.retain(|party| !named.contains(party));
        lacking.sort_unstable();
        lacking.dedup();
        if lacking.is_empty() {
            return Ok(());
        }
        Err(contract.fault(
            fees.line,
            format!(
                "the {} {} {} no fee. Add each to amounts, or give an amount under [fee] for all who are not named.",
                clip(&contract.party.value),
                list(lacking.iter().map(|party| quoted(party)), 10),
                agree(lacking.len() as u64, "has", "have"),
            ),
        ))
    }
}

/// Two spellings of one party, or a party and its alias, could give it two fees.
fn name_each_party_once(contract: &Contract) -> Result<()> {
    let of_fees = contract
        .fees
        .iter()
        .map(|fees| (fees.line, &fees.value.named));
    let of_buses = contract.clauses.iter().flat_map(|clause| {
        clause
            .by_party()
            .map(|numbers| (clause.line, &numbers.named))
    });
    for (line, named) in of_fees.chain(of_buses) {
        let mut seen = std::collections::BTreeSet::new();
        if let Some((party, _)) = named.iter().find(|(party, _)| !seen.insert(party)) {
            let why = "is named twice, by an alias or in another spelling. Keep one.";
            return Err(contract.fault(line, format!("{} {why}", quoted(party))));
        }
    }
    Ok(())
}

/// Each with the place of the contract in force on its first day. A renewal on the same terms cuts no period.
fn periods(contracts: &[Sourced], held: DateRange, joins_renewals: bool) -> Vec<(usize, Period)> {
    let mut periods = Vec::new();
    for run in contracts.chunk_by(|a, b| joins_renewals && b.contract.renews(&a.contract)) {
        let (first, last) = (&run[0].contract, &run[run.len() - 1].contract);
        for period in first.period.periods(first.from, last.to, held) {
            let begun =
                contracts.partition_point(|own| own.contract.from <= Some(period.dates.from));
            periods.push((begun.saturating_sub(1), period));
        }
    }
    periods
}

/// One with no last date ends the day before the next starts.
fn put_in_order(contracts: &mut [Sourced]) -> Result<()> {
    contracts.sort_by_key(|sourced| sourced.contract.from);
    for place in 1..contracts.len() {
        let next = contracts[place].contract.clone();
        let earlier = &mut contracts[place - 1].contract;
        let names = format!("{} and {}", clip(&earlier.file), clip(&next.file));
        if (&earlier.currency, &earlier.party.value) != (&next.currency, &next.party.value) {
            fail!(
                "{names} differ in currency, decimals or party, which one file's contracts must \
                 share. Seal a file for each."
            );
        }
        let Some(from) = next
            .from
            .filter(|&from| earlier.from < Some(from) && earlier.to < Some(from))
        else {
            fail!(
                "{names} hold on the same dates. Give the later one a from that is after the other's from and to."
            );
        };
        earlier.to = earlier.to.or(Some(from.plus(-1)));
    }
    Ok(())
}

/// Those of the file's on which it holds.
fn dates_judged(contract: &Contract, clause: &Clause, held: DateRange) -> Option<DateRange> {
    let from = [contract.from, clause.limits.from]
        .into_iter()
        .flatten()
        .fold(held.from, Ord::max);
    let to = [contract.to, clause.limits.to]
        .into_iter()
        .flatten()
        .fold(held.to, Ord::min);
    (from <= to).then_some(DateRange { from, to })
}

/// A misspelt value would make a clause charge nothing, or excuse nothing, without a word.
fn respell_clause(
    contract: &Contract,
    clause: &mut Clause,
    columns: &BTreeMap<String, Column<'_>>,
    is_in_force: bool,
) -> Result<()> {
    let must_match = is_in_force && !clause.limits.may_match_nothing;
    for Condition {
        line, name, values, ..
    } in &mut clause.limits.conditions
    {
        let column = &columns[name];
        for value in values.iter_mut() {
            if !column.respell(value) && must_match {
                return Err(contract.fault(
                    *line,
                    format!(
                        "no trip has the {} {}; the nearest is {}. Correct it, or add \
                         may_match_nothing = true to the clause.",
                        clip(name),
                        quoted(value),
                        quoted(column.nearest(value))
                    ),
                ));
            }
        }
        values.sort_unstable();
        values.dedup();
    }
    let line = clause.line;
    for party in clause.named_parties_mut() {
        let column = &columns[&contract.party.value];
        // It would be charged for every bus on every day, or the party that was meant would go unpaid.
        if !column.respell(party) && must_match {
            return Err(contract.fault(
                line,
                format!(
                    "the clause names {}, which has no trip; the nearest is {}. Correct it, or add \
                     may_match_nothing = true to the clause.",
                    quoted(party),
                    quoted(column.nearest(party))
                ),
            ));
        }
    }
    Ok(())
}

impl Column<'_> {
    fn key(&self, value: &str) -> String {
        self.aliases.key(&self.name, &spelling(value))
    }

    /// Gives whether any trip has it.
    fn respell(&self, value: &mut String) -> bool {
        let Some(spellings) = &self.spellings else {
            return true;
        };
        spellings
            .get(&self.key(value))
            .map(|spelling| value.clone_from(spelling))
            .is_some()
    }

    fn nearest(&self, value: &str) -> &str {
        let folded = self.key(value);
        let spellings = self.spellings.iter().flatten();
        let nearest = spellings.min_by_key(|(own, _)| strsim::osa_distance(&clip(own), &folded));
        nearest.map_or("", |(_, spelling)| spelling)
    }
}
