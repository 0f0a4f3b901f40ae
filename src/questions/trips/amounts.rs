//! A kept number, such as kilometres, summed as scheduled, operated and lost.

use foldhash::HashMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::answer::context::Context;
use crate::answer::refusal::{Outcome, Refusal};
use crate::model::words::{count, quoted};
use crate::questions::figures::measures::Keys;
use crate::questions::figures::tally::{Tally, part};
use crate::questions::scope::kept;
use crate::questions::scope::rows::Scope;
use crate::store::grouping::{Grouping, Term};
use crate::store::row;
use crate::store::sql;

#[derive(Clone, Copy, Default, Serialize, JsonSchema, Deserialize)]
pub struct Amounts {
    /// Over clean, flagged and cancelled trips.
    scheduled: f64,
    /// Over those that were not cancelled.
    operated: f64,
    /// The part of operated that is on flagged trips.
    unmeasured: f64,
    /// Over cancelled trips; null where the export does not mark them.
    lost: Option<f64>,
    /// Trips that have no value, and add nothing.
    lacking_count: u64,
}

pub struct Summed {
    name: String,
    pub total: Amounts,
    pub groups: HashMap<Keys, Amounts>,
}

/// Of the kept column `name`, by at most two `keys`, for the `wanted` groups or for all.
pub fn sum(
    cx: &Context<'_>,
    scope: &Scope<'_>,
    name: &str,
    keys: &[Term],
    wanted: Option<&[Keys]>,
) -> Outcome<Summed> {
    let column = kept::column(cx, name).ok_or_else(|| kept::unknown(cx, "sum", &[], name))?;
    if let Some(text) = &column.first_text {
        let reason = format!(
            "{} cannot be summed: {} is not a number.",
            column.name,
            quoted(text)
        );
        return Err(Refusal::new(
            reason,
            "Write each value as 32 or 31.5, with no unit or thousands mark, and ingest again.",
        )
        .into());
    }
    let sum_by = |keys: &[Term], wanted, path: &str| {
        let no_key = Term::new("route_id", "NULL");
        let padded = keys
            .iter()
            .cloned()
            .chain(std::iter::repeat(no_key))
            .take(2);
        let grouping = Grouping::counted(padded.chain([Term::column(column.slot())]));
        let parameters = [
            (":column_no", (column.number as i64).into()),
            (":all", keys.is_empty().then(|| "all".to_owned()).into()),
            part(path),
        ];
        let tally = Tally::new(scope, grouping).wanting(wanted);
        tally.rows(cx, sql!("trips/amounts.sql"), &parameters, |row| {
            let amounts = row::read(row)?;
            let keys: Keys = [row.get("key")?, row.get("key_2")?];
            Ok((keys, amounts))
        })
    };
    Ok(Summed {
        name: column.name.clone(),
        total: sum_by(&[], None, "overall.sum")?
            .pop()
            .unwrap_or_default()
            .1,
        groups: sum_by(keys, wanted, "groups.*.sum")?.into_iter().collect(),
    })
}

impl Summed {
    /// Sentences, each with a space before it.
    pub fn in_words(&self) -> String {
        let Amounts {
            scheduled,
            operated,
            lost,
            lacking_count,
            ..
        } = self.total;
        let fate = match lost {
            Some(lost) => format!("{operated} operated and {lost} lost to cancellations"),
            None => "and what was lost cannot be told, as the export marks no cancellations".into(),
        };
        let lacking = (lacking_count > 0).then(|| {
            format!(
                " That leaves out {} with no value.",
                count(lacking_count, "trip")
            )
        });
        format!(
            " In {}: {scheduled} scheduled, {fate}.{}",
            self.name,
            lacking.unwrap_or_default()
        )
    }
}
