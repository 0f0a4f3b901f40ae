//! A contract from its TOML. All that can be known wrong without the trips is caught here.

mod clauses;
mod limits;
mod sums;

use self::sums::{Sums, by_party};
use super::clause::{Clause, ClauseKind, Unmeasured};
use super::fields::{Fault, Fields, Read};
use super::money::{Caps, Currency};
use super::period::Length;
use super::{Contract, Fees, Placed};
use crate::error::{Error, Result, fail};
use crate::model::kept::column_name;
use crate::model::toml_text;
use crate::model::words::{clip, quoted};

pub const MAX_BYTES: usize = 256 << 10;
const MAX_CLAUSES: usize = 200;

/// `file` is what messages call it.
pub fn parse(text: &str, file: &str) -> Result<Contract> {
    if text.len() > MAX_BYTES {
        fail!(
            "{} is over {} KiB, which no contract may be. Check that it is the right file.",
            clip(file),
            MAX_BYTES >> 10
        );
    }
    let read = || {
        let table = toml_text::parse(text).map_err(|fault| Fault {
            message: fault.message + " docs/contracts.md has an example.",
            ..fault
        })?;
        contract(
            &Fields::new(table.get_ref(), text, 1, "a contract"),
            text,
            file,
        )
    };
    read().map_err(|Fault { line, message }| {
        Error::Failed(format!("{}, line {line}: {message}", clip(file)))
    })
}

fn contract(fields: &Fields<'_>, text: &str, file: &str) -> Read<Contract> {
    let name = fields.required("name", "\"Owners' agreement\"")?.words()?;
    let currency = currency(fields)?;
    let party = fields.required("party", "\"operator\"")?;
    let period = fields.required("period", "\"month\"")?;
    let (from, to) = limits::dates(fields)?;
    let length = period.choice(Length::ALL)?;
    if length == Length::FourWeeks && from.is_none() {
        return period.fault(
            "of four_weeks needs a first day to count from. Add a line such as: from = 2026-06-01",
        );
    }
    let party_name = column_name(&party.words()?);
    if ["date", "device"].contains(&party_name.as_str()) {
        return party.unreadable("route, vehicle or a kept column such as operator");
    }
    let has_rate = fields.get(ClauseKind::Rate.name()).is_some();
    let (fees, caps) = fee(fields, currency.decimals, has_rate)?;
    let sums = Sums {
        decimals: currency.decimals,
        has_fee: fees.is_some() || has_rate,
    };
    let clauses = all_clauses(fields, sums)?;
    let letterhead = letterhead(fields)?;
    fields.finish()?;
    if !(1..=MAX_CLAUSES).contains(&clauses.len()) {
        return fields.fault(format!("needs from 1 to {MAX_CLAUSES} clauses, each a [[trip_charge]], [[bus_day_charge]], [[target]] or [[rate]]."));
    }
    Ok(Contract {
        file: file.into(),
        text: text.into(),
        name,
        currency,
        party: Placed {
            line: party.line(),
            value: party_name,
        },
        period: length,
        from,
        to,
        fees,
        caps,
        clauses,
        letterhead,
    })
}

fn letterhead(fields: &Fields<'_>) -> Read<super::Letterhead> {
    let words = |key| fields.optional(key, |field| field.words());
    let days = fields.optional("dispute_days", |field| {
        field.number(0, 1..=366, "a whole number of days, from 1 to 366")
    })?;
    Ok(super::Letterhead {
        issuer: words("issuer")?,
        number_prefix: words("number_prefix")?,
        dispute_days: days.map(|days| days as i32),
        dispute_contact: words("dispute_contact")?,
    })
}

fn currency(fields: &Fields<'_>) -> Read<Currency> {
    let code =
        fields
            .required("currency", "\"INR\"")?
            .parsed("three letters, such as INR", |code| {
                (code.len() == 3 && code.bytes().all(|byte| byte.is_ascii_alphabetic()))
                    .then(|| code.to_uppercase())
            })?;
    let decimals = fields.optional("decimals", |field| field.number(0, 0..=3, "0, 1, 2 or 3"))?;
    Ok(Currency {
        code,
        decimals: decimals.unwrap_or(2) as u32,
    })
}

fn fee(contract: &Fields<'_>, decimals: u32, has_rate: bool) -> Read<(Option<Placed<Fees>>, Caps)> {
    let Some(fields) =
        contract.optional("fee", |field| field.table("[fee]", "a table, headed [fee]"))?
    else {
        return Ok((None, Caps::default()));
    };
    let mut sums = Sums {
        decimals,
        has_fee: false,
    };
    let others = fields.optional("amount", |field| sums.large(field))?;
    let amounts = fields.get("amounts");
    let named = amounts
        .map(|field| by_party(field, |fee| sums.large(fee)))
        .transpose()?;
    let has_amounts = others.is_some() || named.is_some();
    sums.has_fee = has_amounts || has_rate;
    let caps = sums.caps(&fields, true)?;
    fields.finish()?;
    let fees = Placed {
        line: amounts.map_or(fields.line, |field| field.line()),
        value: Fees {
            named: named.unwrap_or_default(),
            others,
        },
    };
    Ok((has_amounts.then_some(fees), caps))
}

/// In the order of the file.
fn all_clauses(contract: &Fields<'_>, sums: Sums) -> Read<Vec<Clause>> {
    let unmeasured = clauses::treatment(contract)?.unwrap_or(Unmeasured::Held);
    let mut all = Vec::new();
    for &kind in ClauseKind::ALL {
        for item in contract
            .get(kind.name())
            .into_iter()
            .flat_map(|field| field.items())
        {
            let called = format!("[[{kind}]]");
            all.push(clauses::read(
                kind,
                item.table(&called, &format!("tables, each headed {called}"))?,
                sums,
                unmeasured,
            )?);
        }
    }
    all.sort_by_key(|clause| clause.line);
    for (place, clause) in all.iter().enumerate() {
        if let Some(first) = all[..place]
            .iter()
            .find(|first| first.id.eq_ignore_ascii_case(&clause.id))
        {
            return Err(Fault {
                line: clause.line,
                message: format!(
                    "clause {} is on line {} too. Give each its own number, such as 4.1a and 4.1b.",
                    quoted(&clause.id),
                    first.line
                ),
            });
        }
    }
    Ok(all)
}
