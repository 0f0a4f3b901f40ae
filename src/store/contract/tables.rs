//! The rows of the contract tables, as one JSON value. Ingest inserts them, the seal check compares them, and for
//! a draft they stand in for the tables.

use std::collections::{BTreeMap, BTreeSet};

use rusqlite::Connection;
use serde_json::{Value, json};

use super::{Numbered, Terms};
use crate::error::Result;
use crate::model::contract::clause::{Aim, Clause};
use crate::model::contract::money::{Caps, Sum};
use crate::store::{rows, schema};

pub const TABLES: [&str; 8] = [
    "contracts",
    "contract_periods",
    "contract_parties",
    "contract_clauses",
    "contract_bands",
    "contract_conditions",
    "contract_buses",
    "contract_rates",
];

/// Gives the rows of `table` from `:terms`, which [`Terms::as_json`] fills.
pub fn select(connection: &Connection, table: &str) -> rusqlite::Result<String> {
    let query = "SELECT printf('CAST(value ->> %Q AS %s) AS %s', name, type, name) FROM pragma_table_info(?) ORDER BY cid";
    let cells: Vec<String> = rows(connection, query, [table], |row| row.get(0))?;
    Ok(format!(
        "SELECT {} FROM json_each(:terms, '$.{table}')",
        cells.join(", ")
    ))
}

/// The tables that must stand in for the file's, each with its query: every one for a draft, and else those that an
/// older format has otherwise.
pub fn stand_ins(file: &Connection, is_draft: bool) -> Result<Vec<(&'static str, String)>> {
    let today = schema::in_memory(None)?;
    let mut tables = Vec::new();
    for table in TABLES {
        let rows = select(&today, table)?;
        if is_draft || rows != select(file, table)? {
            tables.push((table, rows));
        }
    }
    Ok(tables)
}

impl Terms {
    pub fn write(&self, connection: &Connection) -> Result<()> {
        let json = self.as_json();
        for table in TABLES {
            connection.execute(
                &format!("INSERT INTO {table} {}", select(connection, table)?),
                [&json],
            )?;
        }
        Ok(())
    }

    pub fn as_json(&self) -> String {
        let mut tables = BTreeMap::<&str, Vec<Value>>::new();
        let mut add = |table, row| tables.entry(table).or_default().push(row);
        for (contract_no, sourced) in (1..).zip(&self.contracts) {
            let contract = &sourced.contract;
            let fees = contract.fees.as_ref().map(|fees| &fees.value);
            let row = json!({
                "contract_no": contract_no,
                "source_id": sourced.source_id,
                "name": contract.name,
                "currency": contract.currency.code,
                "decimals": contract.currency.decimals,
                "party": contract.party.value,
                "first_date": contract.from,
                "last_date": contract.to,
                "fee_minor": fees.and_then(|fees| fees.others),
                "text": contract.text,
            });
            add("contracts", with_caps(row, contract.caps));
            let numbers = contract.clauses.iter().flat_map(Clause::by_party);
            let named = numbers.flat_map(|numbers| &numbers.named);
            let mut parties: BTreeMap<_, _> = named.map(|(party, _)| (party, None)).collect();
            parties.extend(
                fees.into_iter()
                    .flat_map(|fees| &fees.named)
                    .map(|(party, fee)| (party, Some(fee))),
            );
            for (party, fee) in parties {
                add(
                    "contract_parties",
                    json!({ "contract_no": contract_no, "party": party, "fee_minor": fee }),
                );
            }
        }
        for Numbered {
            number,
            contract_no,
            item: period,
            ..
        } in self.periods()
        {
            let row = json!({
                "period_no": number,
                "contract_no": contract_no,
                "period": period.name,
                "first_date": period.dates.from,
                "last_date": period.dates.to,
                "day_count": period.dates.day_count(),
                "full_day_count": period.full_day_count,
            });
            add("contract_periods", row);
        }
        for Numbered {
            number,
            contract_no,
            item: clause,
            ..
        } in self.clauses()
        {
            add("contract_clauses", clause_row(number, contract_no, clause));
            for (band_no, band) in (1..).zip(&clause.bands) {
                let row = json!({
                    "clause_no": number,
                    "band_no": band_no,
                    "outcome": band.breach,
                    "from_s": band.delays_s.as_ref().map(|delays_s| delays_s.start()),
                    "to_s": band.delays_s.as_ref().map(|delays_s| delays_s.end()),
                    "amount_minor": band.amount_minor,
                });
                add("contract_bands", row);
            }
            for condition in &clause.limits.conditions {
                for value in &condition.values {
                    let row = json!({
                        "clause_no": number,
                        "is_without": condition.is_without,
                        "name": condition.name,
                        "value": value,
                    });
                    add("contract_conditions", row);
                }
            }
            if let Some(rate) = &clause.rate {
                let named = rate.minor.named.iter().chain(&rate.assured.named);
                for party in BTreeSet::from_iter(named.map(|(party, _)| party)) {
                    let row = json!({
                        "clause_no": number,
                        "party": party,
                        "rate_minor": rate.minor.of_named(party),
                        "assured_units": rate.assured.of_named(party),
                    });
                    add("contract_rates", row);
                }
            }
            for (party, bus_count) in &clause.buses.named {
                add(
                    "contract_buses",
                    json!({ "clause_no": number, "party": party, "bus_count": bus_count }),
                );
            }
        }
        json!(tables).to_string()
    }
}

fn clause_row(clause_no: usize, contract_no: usize, clause: &Clause) -> Value {
    let limits = &clause.limits;
    let named = |is_without| {
        limits
            .conditions
            .iter()
            .filter(|condition| condition.is_without == is_without)
            .count()
    };
    let mut row = json!({
        "clause_no": clause_no,
        "contract_no": contract_no,
        "clause": clause.id,
        "source_line": clause.line,
        "kind": clause.kind,
        "subject": clause.subject,
        "reads": clause.reads(),
        "grace_ppm": clause.grace_ppm,
        "first_date": limits.from,
        "last_date": limits.to,
        "weekdays": limits.weekdays.bits(),
        "from_minute": limits.window.map(|window| window.from_minute),
        "minutes": limits.window.map(|window| window.minutes),
        "where_count": named(false),
        "without_count": named(true),
        "timepoints_only": clause.timepoints_only,
        "bus_count": clause.buses.each,
        "unmeasured": clause.unmeasured,
        "holds_absent": clause.holds_absent,
    });
    if let Some(rate) = &clause.rate {
        row["rate_minor"] = rate.minor.each.into();
        row["assured_units"] = rate.assured.each.into();
        row["shortfall_ppm"] = rate.shortfall_ppm.into();
        row["excess_ppm"] = rate.excess_ppm.into();
    }
    if let Some(target) = clause.target {
        row["min_trips"] = target.min_trips.into();
        let aim = match target.aim {
            Aim::Share {
                target_ppm,
                bonus_from_ppm,
                step_ppm,
            } => [
                ("target_ppm", target_ppm),
                ("bonus_from_ppm", bonus_from_ppm),
                ("step_ppm", step_ppm),
            ],
            Aim::Wait {
                target_s,
                bonus_below_s,
                step_s,
            } => [
                ("target_s", target_s),
                ("bonus_below_s", bonus_below_s),
                ("step_s", step_s),
            ],
        };
        for (name, value) in aim {
            row[name] = value.into();
        }
        row["part_steps"] = target.part_steps.into();
        set_sum(&mut row, "penalty", target.penalty);
        set_sum(&mut row, "bonus", target.bonus);
    }
    with_caps(row, clause.caps)
}

fn with_caps(mut row: Value, caps: Caps) -> Value {
    set_sum(&mut row, "cap", caps.deduction);
    set_sum(&mut row, "bonus_cap", caps.bonus);
    row
}

fn set_sum(row: &mut Value, name: &str, sum: Option<Sum>) {
    row[format!("{name}_minor")] = sum.and_then(Sum::minor).into();
    row[format!("{name}_ppm")] = sum.and_then(Sum::ppm).into();
}
