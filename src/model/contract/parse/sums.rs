//! Amounts, percentages and caps. Their bounds keep every product in sql/contract/ within 64 bits.

use crate::model::contract::fields::{Field, Fields, Read};
use crate::model::contract::money::{Caps, PCT_DECIMALS, Sum, WHOLE_PPM};
use crate::model::kept::fold_value;
use crate::model::words::number;

const MAX_FEE_MINOR: i64 = 1_000_000_000_000;
const MAX_RATE_MINOR: i64 = 1_000_000_000;

#[derive(Clone, Copy)]
pub struct Sums {
    pub decimals: u32,
    pub has_fee: bool,
}

impl Sums {
    /// A fee, a cap or a step.
    pub fn large(self, field: Field<'_>) -> Read<i64> {
        self.up_to(field, MAX_FEE_MINOR)
    }

    /// For one trip or bus-day.
    pub fn rate(self, field: Field<'_>) -> Read<i64> {
        self.up_to(field, MAX_RATE_MINOR)
    }

    fn up_to(self, field: Field<'_>, most_minor: i64) -> Read<i64> {
        let most = number((most_minor / 10_i64.pow(self.decimals)) as u64);
        field.number(
            self.decimals,
            0..=most_minor,
            &format!(
                "an amount from 0 to {most}, with at most {} decimals",
                self.decimals
            ),
        )
    }

    /// An amount under `fixed`, or a percentage of the fee under `share`.
    pub fn either(self, fields: &Fields<'_>, fixed: &str, share: &str) -> Read<Option<Sum>> {
        let read = |(field, is_share): (Field<'_>, bool)| match is_share {
            false => self.large(field).map(Sum::Minor),
            true if self.has_fee => percentage(field).map(Sum::PpmOfFee),
            true => field.fault(format!(
                "is a share of the fee, and the contract has none. Give amount or amounts under \
                 [fee], or use {fixed}."
            )),
        };
        fields.either(fixed, share)?.map(read).transpose()
    }

    pub fn caps(self, fields: &Fields<'_>, has_bonus: bool) -> Read<Caps> {
        Ok(Caps {
            deduction: self.either(fields, "cap", "cap_pct")?,
            bonus: if has_bonus {
                self.either(fields, "bonus_cap", "bonus_cap_pct")?
            } else {
                None
            },
        })
    }
}

pub fn percentage(field: Field<'_>) -> Read<i64> {
    field.number(
        PCT_DECIMALS,
        0..=WHOLE_PPM,
        "a percentage from 0 to 100, with at most 4 decimals",
    )
}

/// A table of parties, each with a number.
pub fn by_party(
    table: Field<'_>,
    read: impl Fn(Field<'_>) -> Read<i64>,
) -> Read<Vec<(String, i64)>> {
    const FORM: &str = "a number for each party, such as { Alpha = 10, \"Beta Buses\" = 12 }";
    let mut seen = std::collections::BTreeSet::new();
    let mut parties = Vec::new();
    for field in table.table(table.key, FORM)?.all() {
        if !seen.insert(fold_value(field.key)) {
            return field.fault("is named twice: letter case and spaces do not count. Keep one.");
        }
        parties.push((field.name()?, read(field)?));
    }
    if parties.is_empty() {
        table.unreadable(FORM)
    } else {
        Ok(parties)
    }
}
